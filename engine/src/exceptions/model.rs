//! The one form that exceptions from every source take, and what it means.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::facts::{Fact, Facts};
use super::pattern::{Pattern, Patterns};
use crate::{CheckIndex, Finding, Provenance};

/// Covers a finding of one of its checks if all its conditions hold and no exclusion may.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    pub checks: CheckSet,
    /// Those of an `AuditException` include its own namespace.
    pub conditions: Box<[Condition]>,
    /// Each excludes what meets all of its conditions.
    pub exclusions: Box<[Box<[Condition]>]>,
    pub provenance: Arc<Provenance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CheckSet {
    All,
    /// Sorted, with no check twice.
    Only(SmallVec<[CheckIndex; 4]>),
}

/// What a condition tests, roughly from what tells most objects apart to what tells fewest.
///
/// `K` lets a borrowed label key hash as an owned one does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject<K = SmolStr> {
    Name,
    /// The manifest's path, both from the working directory and from the root.
    File,
    /// The manifest's path from the folder that was audited, as Trivy's `paths` see it.
    FileInTarget,
    Image,
    Label(K),
    Container,
    Key,
    Namespace,
    NamespaceLabel(K),
    /// In lower case.
    Kind,
}

/// Holds if the subject has a value that matches one of the patterns or, if `negated`, has not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    pub subject: Subject,
    pub patterns: Patterns,
    pub negated: bool,
}

/// Whether a condition holds. The least of several is their conjunction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Undecided,
    Yes,
}

/// Why an exception does not cover a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss<'e> {
    OtherCheck,
    /// This condition does not hold, or cannot be decided.
    Condition(&'e Condition, Truth),
    /// This exclusion holds, or cannot be decided.
    Exclusion(&'e [Condition], Truth),
}

impl Exception {
    /// Whether it has not expired by `now`.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.provenance.expires.is_none_or(|expires| now < expires)
    }

    /// Its conditions, then those of its exclusions.
    pub(crate) fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().chain(self.exclusions.iter().flatten())
    }

    /// The first reason that it does not cover a finding of the object, expiry and owners aside.
    #[inline]
    pub fn miss(&self, facts: &Facts<'_>, finding: &Finding) -> Option<Miss<'_>> {
        if !self.checks.contains(finding.check) {
            return Some(Miss::OtherCheck);
        }
        for condition in &self.conditions {
            let truth = condition.test(facts, finding);
            if truth != Truth::Yes {
                return Some(Miss::Condition(condition, truth));
            }
        }
        self.exclusion(facts, finding)
    }

    /// The first exclusion that holds or may hold.
    pub(super) fn exclusion(&self, facts: &Facts<'_>, finding: &Finding) -> Option<Miss<'_>> {
        self.exclusions.iter().find_map(|conditions| {
            let truths = conditions.iter().map(|condition| condition.test(facts, finding));
            let truth = truths.min().unwrap_or(Truth::Yes);
            (truth != Truth::No).then_some(Miss::Exclusion(conditions, truth))
        })
    }

    /// Whether it picks out the finding's container or image. A bare `*` names nothing.
    pub(super) fn names_container(&self, facts: &Facts<'_>, finding: &Finding) -> bool {
        self.conditions.iter().any(|Condition { subject, patterns, negated }| {
            let names = |value| patterns.iter().any(|p| p.matches(value) && *p != Pattern::ANY);
            matches!(subject, Subject::Container | Subject::Image)
                && !negated
                && matches!(facts.get(subject, finding), Fact::Value(value) if names(value))
        })
    }
}

impl CheckSet {
    #[inline]
    pub fn contains(&self, check: CheckIndex) -> bool {
        match self {
            Self::All => true,
            Self::Only(checks) => checks.binary_search(&check).is_ok(),
        }
    }
}

impl FromIterator<CheckIndex> for CheckSet {
    fn from_iter<I: IntoIterator<Item = CheckIndex>>(checks: I) -> Self {
        let mut checks: SmallVec<_> = checks.into_iter().collect();
        checks.sort_unstable();
        checks.dedup();
        Self::Only(checks)
    }
}

impl Condition {
    pub fn any_of(subject: Subject, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        Self { subject, patterns: patterns.into_iter().collect(), negated: false }
    }

    #[inline]
    pub fn test(&self, facts: &Facts<'_>, finding: &Finding) -> Truth {
        let matches = |value| self.patterns.iter().any(|pattern| pattern.matches(value));
        let matched = match facts.get(&self.subject, finding) {
            Fact::Unknown => return Truth::Undecided,
            Fact::Inapplicable => return Truth::No,
            Fact::Absent => false,
            Fact::Value(value) => matches(value),
            Fact::Either(one, other) => matches(one) || matches(other),
        };
        if matched == self.negated { Truth::No } else { Truth::Yes }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Label(key) => return write!(formatter, "label `{key}`"),
            Self::NamespaceLabel(key) => return write!(formatter, "namespace label `{key}`"),
            Self::Name => "name",
            Self::File | Self::FileInTarget => "file",
            Self::Image => "image",
            Self::Container => "container",
            Self::Key => "key",
            Self::Namespace => "namespace",
            Self::Kind => "kind",
        })
    }
}
