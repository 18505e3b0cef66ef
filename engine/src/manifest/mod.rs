//! Reads YAML and JSON into Rego values, with the types that kubectl gives them.
//!
//! [`decode`] turns bytes into text, which `split` cuts into pieces that can be read on their own.
//! `json`, `common` (the YAML that most manifests keep to) or `yaml` (any other) feeds a piece to the
//! `builder`, which makes a [`Document`]: a value and, beside it, where each part was written.
//! [`objects()`] and [`map_objects`] find the Kubernetes objects.

mod builder;
mod comment_text;
mod comments;
mod common;
mod decode;
mod document;
mod excerpt;
mod json;
pub mod limits;
mod list;
mod objects;
mod parallel;
mod scalar;
mod shape;
mod split;
#[cfg(test)]
mod tests;
mod yaml;

pub use comments::Comment;
pub use decode::decode;
pub use document::{Document, DuplicateKey, Node};
pub use objects::{objects, resembles_manifest};
pub use parallel::{Mapped, map_objects};

use crate::value::Arena;
use crate::{Position, Problem};

/// The documents of a YAML or JSON text, in order. Those that hold only comments are left out, and
/// a broken one does not hide the next.
pub fn documents<'a>(
    text: &'a str,
    arena: &'a Arena,
) -> impl Iterator<Item = Result<Document<'a>, Problem>> {
    split::pieces(text).flat_map(|piece| piece.read(arena)).map(|read| read.map_err(Problem::from))
}

/// Visits the readable documents that may have a part on one of these ascending `lines`, with only
/// one in memory at a time.
pub(crate) fn visit_documents_on(
    text: &str,
    mut lines: &[u32],
    mut visit: impl FnMut(&Document<'_>),
) {
    let (mut pieces, mut arena) = (split::pieces(text).peekable(), Arena::new());
    while let Some(piece) = pieces.next() {
        lines = &lines[lines.iter().take_while(|&&line| line < piece.origin.line).count()..];
        let Some(&wanted) = lines.first() else { return };
        if pieces.peek().is_none_or(|next| wanted <= next.origin.line) {
            piece.read(&arena).iter().flatten().for_each(&mut visit);
            arena.reset();
        }
    }
}

/// Why a document could not be read.
#[derive(Clone, Debug)]
struct Fault {
    problem: Box<Problem>,
    /// Whether it may be well-formed, and is only too big.
    over_limit: bool,
}

impl Fault {
    fn new(message: impl Into<String>, position: Position) -> Self {
        Self { problem: Box::new(Problem::new(message).at(position)), over_limit: false }
    }

    fn with_help(mut self, help: &str) -> Self {
        self.problem.help = Some(help.to_owned());
        self
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        *fault.problem
    }
}
