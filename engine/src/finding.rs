//! What a check found wrong with an object, and the exception that excuses it.

use std::sync::Arc;

use arcstr::ArcStr;
use jiff::Timestamp;

use crate::{CheckIndex, FieldPath, Position, Problem};

/// The fields of a Pod's spec that list containers.
pub const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// The container that a finding concerns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Container {
    pub name: Box<str>,
    pub image: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub check: CheckIndex,
    /// Which of the check's `rules` yielded it.
    pub rule: u16,
    pub message: ArcStr,
    /// The offending field, which may be one that is missing.
    pub field: FieldPath,
    pub container: Option<Arc<Container>>,
    /// Which of several things it concerns: a ConfigMap key, a capability, a host path.
    pub key: Option<ArcStr>,
    /// Where the field is in its file or, if it is missing, its nearest ancestor.
    pub position: Option<Position>,
    /// The source at `position`, cut to the field and masked; kept only for reports that show it.
    pub excerpt: Option<ArcStr>,
    /// The exception that covers it; without one the finding fails.
    pub exception: Option<Arc<Provenance>>,
}

impl Finding {
    /// A finding of the check on the whole object, with no message.
    pub fn new(check: CheckIndex) -> Self {
        Self {
            check,
            rule: 0,
            message: ArcStr::new(),
            field: FieldPath::default(),
            container: None,
            key: None,
            position: None,
            excerpt: None,
            exception: None,
        }
    }

    /// What makes it the same finding on an owner, or before an update.
    pub fn identity(&self) -> (CheckIndex, Option<&Container>, Option<&str>) {
        (self.check, self.container.as_deref(), self.key.as_deref())
    }
}

/// The format that an exception was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ExceptionFormat {
    Native,
    TrivyIgnore,
    TrivyIgnoreYaml,
    TrivyIgnorePolicy,
    Rego,
    InlineComment,
}

/// Where an exception comes from, and why it exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Provenance {
    pub format: ExceptionFormat,
    pub name: Box<str>,
    /// The namespace of an `AuditException`.
    pub namespace: Option<Box<str>>,
    pub file: Option<Arc<str>>,
    pub position: Option<Position>,
    pub reason: Option<Box<str>>,
    pub owner: Option<Box<str>>,
    pub ticket: Option<Box<str>>,
    pub expires: Option<Timestamp>,
}

impl Provenance {
    /// A problem that points at the exception.
    pub(crate) fn problem(&self, message: String) -> Problem {
        Problem { file: self.file.clone(), ..Problem::new(message).at(self.position) }
    }
}
