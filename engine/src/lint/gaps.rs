//! What is not known of an object, and what an exception might cover if it were.

use crate::exceptions::{Condition, Exception, Fact, Lineage, MatchOptions, Subject};

/// What is not known of an object.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gaps {
    pub namespace: bool,
    pub namespace_labels: bool,
    file: bool,
}

impl Gaps {
    pub fn of(lineage: &Lineage<'_>, matching: &MatchOptions) -> Self {
        let namespace = matching.namespace_of(lineage.object.resource);
        Self {
            namespace: namespace == Fact::Unknown,
            namespace_labels: namespace != Fact::Absent && lineage.namespace_labels.is_none(),
            file: lineage.object.file.is_none(),
        }
    }

    fn hide(self, condition: &Condition) -> bool {
        match condition.subject {
            Subject::Namespace => self.namespace,
            Subject::NamespaceLabel(_) => self.namespace_labels,
            Subject::File | Subject::FileInTarget => self.file,
            _ => false,
        }
    }

    /// Those of them that an exception's conditions fall into.
    pub fn of_exception(self, exception: &Exception) -> Self {
        let tests = |gap: Self| exception.all_conditions().any(|condition| gap.hide(condition));
        let none = Self::default();
        Self {
            namespace: tests(Self { namespace: self.namespace, ..none }),
            namespace_labels: tests(Self { namespace_labels: self.namespace_labels, ..none }),
            file: tests(Self { file: self.file, ..none }),
        }
    }

    /// The exception as it is if all that is not known turns out in its favour.
    pub fn relax(self, exception: &Exception) -> Exception {
        let conditions = exception.conditions.iter().filter(|condition| !self.hide(condition));
        let exclusions =
            exception.exclusions.iter().filter(|all| !all.iter().any(|c| self.hide(c)));
        let (conditions, exclusions) =
            (conditions.cloned().collect(), exclusions.cloned().collect());
        Exception { conditions, exclusions, ..exception.clone() }
    }
}
