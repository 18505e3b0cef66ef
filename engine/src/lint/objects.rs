//! The objects that a lint tries exceptions on.

use crate::audit::Inspected;
use crate::exceptions::{InlineExceptions, MatchOptions};
use crate::{Audited, CheckIndex};

/// Objects and their findings, before owners and the set of exceptions have applied.
#[derive(Debug)]
pub struct Objects<'a> {
    pub audited: &'a [Audited],
    pub traces: &'a Traces,
    pub matching: &'a MatchOptions,
    /// Whether every object was read and every check ran on it. If not, any entry may be needed.
    pub is_complete: bool,
    /// Whether some checks were left out on purpose, so that `*` may be there for them.
    pub skips_checks: bool,
}

/// What the exceptions that need an object's text or value made of it, each with its index.
#[derive(Debug, Default)]
pub struct Traces {
    pub comments: Vec<(usize, InlineExceptions)>,
    /// The check of each finding that a Rego exception covers, and that exception.
    pub(super) rego: Vec<(usize, CheckIndex, u32)>,
}

impl Traces {
    /// Call it before [`crate::audit::Audit::collect`], which then leaves comments to the lint.
    pub fn take(inspected: &mut [Inspected]) -> Self {
        let mut traces = Self::default();
        for (index, Inspected { audited, inline, rego, .. }) in inspected.iter_mut().enumerate() {
            traces.comments.extend(inline.take().map(|inline| (index, *inline)));
            let check = |finding: u32| audited.findings[finding as usize].check;
            traces.rego.extend(rego.covers.iter().map(|&(it, by)| (index, check(it), by)));
        }
        traces
    }

    pub fn has_comments(&self) -> bool {
        !self.comments.is_empty()
    }
}
