//! Finds and reads what is audited: files, folders, standard input, charts and overlays.

mod data;
mod files;
mod helm;
mod kustomization;
mod kustomize;
mod outline;
mod plan;
mod program;
mod reader;
mod sources;
mod template;
mod untracked;
mod values;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

use kubesift_engine::manifest::Document;
use kubesift_engine::{FieldPath, Position, Problem};

pub use data::{is_data_file, load_data, with_data_by_folder};
pub use files::{TextFile, is_stream, read_files, read_text};
use outline::Outline;
pub use reader::read;

/// What to audit, and how to render it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct InputArgs {
    /// Files, folders, charts or overlays, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub targets: Vec<PathBuf>,

    /// In folders, pass over what Git does not track
    #[arg(long)]
    pub skip_untracked: bool,

    /// A values file for each chart
    #[arg(long, value_name = "FILE", help_heading = "Charts and overlays")]
    pub values: Vec<PathBuf>,

    /// A value for each chart, as `helm --set` takes it
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Charts and overlays")]
    pub set: Vec<String>,

    /// Let overlays fetch remote bases, and charts remote schemas
    #[arg(long, help_heading = "Charts and overlays")]
    pub allow_remote: bool,
}

/// The shared flags that charts are rendered with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Such as `1.34.0`. Without one, helm chooses.
    pub kube_version: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

/// Where an object was written.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The file, template or overlay's source, as the user would write it.
    pub file: &'a Arc<str>,
    /// Whether it belongs to a chart's dependency or a remote base, which the user did not write.
    pub is_dependency: bool,
    lines: Lines<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Lines<'a> {
    Exact,
    /// The object was rendered, from this part of the file if that is known.
    Rendered(Option<&'a Outline>),
}

impl Origin<'_> {
    /// Whether the document's own positions, those of its comments too, hold for the file.
    pub fn is_exact(&self) -> bool {
        matches!(self.lines, Lines::Exact)
    }

    /// Where a field of the object is in the file, unless rendering hides that.
    pub fn position(&self, object: &Document<'_>, field: &FieldPath) -> Option<Position> {
        match self.lines {
            Lines::Exact => Some(object.position(field)),
            Lines::Rendered(outline) => outline?.locate(object.root(), field),
        }
    }
}

/// What was made of each object, by file and position, and what went wrong.
#[derive(Debug)]
pub struct Read<T> {
    pub items: Vec<T>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// How many files held objects.
    pub files: usize,
    /// How many files held no manifest.
    pub skipped_files: usize,
}

/// A document that helm or kustomize printed.
struct Rendered {
    /// The template or file that it came from.
    source: PathBuf,
    is_dependency: bool,
    text: String,
}
