//! What is known about each check apart from its code, and how names resolve to checks.

use std::fmt;
use std::ops::Index;
use std::str::FromStr;
use std::sync::OnceLock;

use ahash::AHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The kinds that `Workload` stands for in a list of kinds.
pub const WORKLOAD_KINDS: [&str; 9] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "DeploymentConfig",
    "Job",
    "Pod",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

/// How bad a finding is, from least to most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    /// A custom check that states none.
    #[default]
    Unknown,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    /// Worst first.
    pub const ALL: [Self; 5] = [Self::Critical, Self::High, Self::Medium, Self::Low, Self::Unknown];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "UNKNOWN",
            Self::Low => "LOW",
            Self::Medium => "MEDIUM",
            Self::High => "HIGH",
            Self::Critical => "CRITICAL",
        }
    }

    /// Whether a finding fails a run that fails from `threshold` up. An unknown severity may be
    /// any, so it always does.
    pub fn reaches(self, threshold: Self) -> bool {
        self >= threshold || self == Self::Unknown
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |severity: &Self| severity.as_str().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            format!("unknown severity `{text}`: use CRITICAL, HIGH, MEDIUM, LOW or UNKNOWN")
        })
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// A check's metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Check {
    pub id: String,
    /// Other names for it. The first is the spelling of trivy-operator's reports.
    pub aliases: Vec<String>,
    pub severity: Severity,
    pub title: String,
    /// Why it matters.
    pub description: String,
    /// How to fix it.
    pub remediation: String,
    pub url: Option<String>,
    /// The kinds that it can fire on; empty for any kind.
    pub kinds: Vec<String>,
    /// The package that Rego exceptions know it by, without `data.`: Trivy's for a built-in check.
    pub package: String,
    /// The rules that yield its findings, such as `deny` or `warn_latest_tag`.
    pub rules: Vec<String>,
    /// Whether it runs. One that does not is listed so that exceptions can still name it.
    pub enabled: bool,
    /// Manifests that fail and pass; only built-in checks have them.
    #[serde(skip)]
    pub examples: Option<Examples>,
    pub builtin: bool,
}

/// YAML streams in which every document fails, or passes, one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Examples {
    pub fail: &'static str,
    pub pass: &'static str,
}

impl Check {
    pub fn applies_to(&self, kind: &str) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|own| own.eq_ignore_ascii_case(kind))
    }
}

/// A check's place in its [`Catalog`]. These sort as the checks' IDs do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CheckIndex(pub u32);

/// Why a name gives no check.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("no check is called `{0}`")]
    Unknown(String),
    #[error("`{0}` is an alias of several checks: {ids}", ids = .1.join(", "))]
    Ambiguous(String, Vec<String>),
}

/// Every known check, sorted by ID.
#[derive(Debug, Default)]
pub struct Catalog {
    checks: Vec<Check>,
    by_lowercase_name: OnceLock<AHashMap<String, SmallVec<[CheckIndex; 1]>>>,
}

impl Catalog {
    pub fn new(mut checks: Vec<Check>) -> Self {
        checks.sort_by(|a, b| a.id.cmp(&b.id));
        Self { checks, by_lowercase_name: OnceLock::new() }
    }

    /// The same checks, each switched on or off.
    pub fn with_enabled(mut self, enabled: impl Fn(CheckIndex, &Check) -> bool) -> Self {
        for (check, index) in self.checks.iter_mut().zip(0..) {
            check.enabled = enabled(CheckIndex(index), check);
        }
        self
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CheckIndex, &Check)> {
        self.checks.iter().enumerate().map(|(index, check)| (CheckIndex(index as u32), check))
    }

    /// The check with this ID or alias, in any letter case. An ID wins over an alias.
    pub fn resolve(&self, name: &str) -> Result<CheckIndex, NameError> {
        let names = self.by_lowercase_name.get_or_init(|| self.index_names());
        let found = names.get(&name.to_lowercase()).map_or(&[][..], |found| found);
        let by_id = found.iter().find(|&&index| self[index].id.eq_ignore_ascii_case(name));
        match (by_id, found) {
            (Some(&index), _) | (None, &[index]) => Ok(index),
            (None, []) => Err(NameError::Unknown(name.to_owned())),
            (None, several) => {
                let ids = several.iter().map(|&index| self[index].id.clone()).collect();
                Err(NameError::Ambiguous(name.to_owned(), ids))
            }
        }
    }

    /// The check whose ID or alias is most like a misspelt `name`.
    pub fn nearest(&self, name: &str) -> Option<&Check> {
        let names = self.checks.iter().flat_map(|check| names(check).map(move |own| (own, check)));
        // One digit makes another check, so a name that differs only in punctuation comes first.
        let bare = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let typed = bare(name);
        let same = self.checks.iter().find(|check| bare(&check.id) == typed);
        same.or_else(|| crate::spelling::nearest(name, names))
    }

    fn index_names(&self) -> AHashMap<String, SmallVec<[CheckIndex; 1]>> {
        let mut by_name = AHashMap::<_, SmallVec<_>>::new();
        for (index, check) in self.iter() {
            for name in names(check) {
                let found = by_name.entry(name.to_lowercase()).or_default();
                if !found.contains(&index) {
                    found.push(index);
                }
            }
        }
        by_name
    }
}

fn names(check: &Check) -> impl Iterator<Item = &str> {
    std::iter::once(&check.id).chain(&check.aliases).map(String::as_str)
}

impl Index<CheckIndex> for Catalog {
    type Output = Check;

    fn index(&self, index: CheckIndex) -> &Check {
        &self.checks[index.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_resolve_in_any_case_unless_shared() {
        let check = |id: &str, alias: &str| Check {
            id: id.into(),
            aliases: vec![alias.into(), "shared".into()],
            ..Check::default()
        };
        let catalog = Catalog::new(vec![check("KSV-0002", "KSV002"), check("KSV-0001", "KSV001")]);
        assert_eq!(catalog.resolve("ksv002"), Ok(CheckIndex(1)));
        assert!(matches!(catalog.resolve("Shared"), Err(NameError::Ambiguous(..))));
        assert!(matches!(catalog.resolve("KSV0002"), Err(NameError::Unknown(_))));
        assert_eq!(catalog.nearest("KSV0002").unwrap().id, "KSV-0002");
    }
}
