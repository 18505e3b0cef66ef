//! What each check showed about each object, and the sums of that.

use std::sync::Arc;

use jiff::Timestamp;
use kubesift_policies::LIBRARIES;
use serde::Serialize;

use crate::checks::CheckFailure;
use crate::rego::{Context, Entry, Library, Limits, Machine, Program, SourceFile};
use crate::value::{Arena, Value};
use crate::{Catalog, Check, CheckIndex, Checks, Finding};

/// The folders of `subjects.rego` and of the libraries that it needs.
const SUBJECT_MODULES: [&str; 3] =
    ["profiles/", "kubesift/lib/controlplane/", "kubesift/lib/workload/"];

/// The entry points of that program, and the number of each.
const SUBJECT_RULES: [&str; 4] = ["conditional", "present", "on_every_node", "unreported"];
const CONDITIONAL: usize = 0;
const PRESENT: usize = 1;
const ON_EVERY_NODE: usize = 2;
const UNREPORTED: usize = 3;

/// How a check or a control came out. Of several, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Excepted,
    NotAssessed,
    Failed,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Excepted => "excepted",
            Self::NotAssessed => "not assessed",
            Self::Failed => "failed",
        }
    }
}

/// A number for each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub excepted: usize,
    pub not_assessed: usize,
}

impl Counts {
    pub fn iter(self) -> impl Iterator<Item = (Outcome, usize)> {
        [
            (Outcome::Passed, self.passed),
            (Outcome::Failed, self.failed),
            (Outcome::Excepted, self.excepted),
            (Outcome::NotAssessed, self.not_assessed),
        ]
        .into_iter()
    }

    pub(super) fn of(&mut self, outcome: Outcome) -> &mut usize {
        match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed => &mut self.failed,
            Outcome::Excepted => &mut self.excepted,
            Outcome::NotAssessed => &mut self.not_assessed,
        }
    }
}

/// One object's outcome for each check that concerns it. Most objects' are alike, so a caller that
/// keeps many can share them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Evidence {
    by_check: Box<[Option<Outcome>]>,
    /// Whether a finding with the key `unread` is the collector's, and not a user's own key.
    is_node: bool,
}

impl Evidence {
    pub fn iter(&self) -> impl Iterator<Item = (CheckIndex, Outcome)> {
        (0..).zip(&self.by_check).filter_map(|(index, &own)| Some((CheckIndex(index), own?)))
    }

    /// None if the check does not concern the object.
    pub fn outcome(&self, check: CheckIndex) -> Option<Outcome> {
        self.by_check[check.0 as usize]
    }

    /// Takes in the object's findings as exceptions and owners left them. A check whose findings
    /// all went to an owner counts there, and not here.
    pub fn settled(mut self, findings: &[Finding]) -> Self {
        for outcome in &mut self.by_check {
            outcome.take_if(|outcome| *outcome == Outcome::Failed);
        }
        for finding in findings {
            let outcome = match finding.exception {
                _ if self.is_node && finding.key.as_deref() == Some("unread") => {
                    Outcome::NotAssessed
                }
                Some(_) => Outcome::Excepted,
                None => Outcome::Failed,
            };
            let own = &mut self.by_check[finding.check.0 as usize];
            *own = Some(outcome).max(*own);
        }
        self
    }

    /// For a check whose results were thrown away.
    pub fn void(&mut self, check: CheckIndex) {
        if let Some(outcome) = &mut self.by_check[check.0 as usize] {
            *outcome = Outcome::NotAssessed;
        }
    }
}

/// Tells a check that passed an object from one that had nothing to look at.
#[derive(Debug)]
pub struct Assessor {
    catalog: Arc<Catalog>,
    subjects: Program,
    /// By check: whether it needs more than an object of its kind.
    conditional: Vec<bool>,
}

impl Assessor {
    pub fn new(checks: &Checks) -> Self {
        let modules = LIBRARIES
            .iter()
            .filter(|module| SUBJECT_MODULES.iter().any(|folder| module.path.starts_with(folder)))
            .map(|module| SourceFile::new(module.path, module.rego));
        let entries = SUBJECT_RULES.map(|rule| Entry::path(["profiles", "subjects", rule]));
        let subjects = Library::new(modules.collect()).compile(checks.data(), &entries);
        let catalog = checks.catalog().clone();
        let conditional = vec![false; catalog.iter().len()];
        let mut assessor = Self { catalog, subjects: subjects.specialise(None), conditional };
        for check in assessor.named_by(CONDITIONAL, None) {
            assessor.conditional[check.0 as usize] = true;
        }
        assessor
    }

    /// The evidence of an evaluation, in which every finding fails until it is
    /// [settled](Evidence::settled). A NodeInfo must be whole. Of any other object it reads no more
    /// than the checks do.
    pub fn evidence(
        &self,
        checks: &Checks,
        object: Value<'_>,
        findings: &[Finding],
        failures: &[CheckFailure],
    ) -> Evidence {
        let kind = object.field("kind").and_then(Value::as_str).unwrap_or_default();
        let (mut live, mut present) = (None, None);
        let outcomes = self.catalog.iter().map(|(index, check)| {
            let examined = if !check.enabled || !check.applies_to(kind) {
                false
            } else if self.conditional[index.0 as usize] {
                present.get_or_insert_with(|| self.named_by(PRESENT, Some(object))).contains(&index)
            } else {
                // Ours state their kinds. One that cannot fire at this version still passes.
                (check.builtin && !check.kinds.is_empty())
                    || live
                        .get_or_insert_with(|| checks.live_checks(kind))
                        .binary_search(&index)
                        .is_ok()
            };
            examined.then_some(Outcome::Passed)
        });
        let mut by_check: Box<[_]> = outcomes.collect();
        let is_node = kind == "NodeInfo";
        let unreported = if is_node { self.named_by(UNREPORTED, Some(object)) } else { Vec::new() };
        for check in unreported.into_iter().filter(|&check| self.catalog[check].enabled) {
            by_check[check.0 as usize] = Some(Outcome::NotAssessed);
        }
        let failed = findings.iter().map(|finding| (finding.check, Outcome::Failed));
        let broken = failures.iter().map(|failure| (failure.check, Outcome::NotAssessed));
        for (check, outcome) in failed.chain(broken) {
            by_check[check.0 as usize] = Some(outcome);
        }
        Evidence { by_check, is_node }
    }

    /// The evidence of an object of this kind that could not be read.
    pub fn unread(&self, kind: &str) -> Evidence {
        let concerns = |check: &Check| check.enabled && check.applies_to(kind);
        let outcomes =
            self.catalog.iter().map(|(_, it)| concerns(it).then_some(Outcome::NotAssessed));
        Evidence { by_check: outcomes.collect(), is_node: false }
    }

    /// The evidence of a node that could not be read, and has none of a control plane's files.
    pub fn unread_worker(&self) -> Evidence {
        let (mut evidence, common) = (self.unread("NodeInfo"), self.named_by(ON_EVERY_NODE, None));
        for ((index, check), outcome) in self.catalog.iter().zip(&mut evidence.by_check) {
            outcome.take_if(|_| check.builtin && !common.contains(&index));
        }
        evidence
    }

    /// The built-in checks that a rule of `subjects.rego` names; none if it does not run.
    fn named_by(&self, entry: usize, object: Option<Value<'_>>) -> Vec<CheckIndex> {
        let arena = Arena::new();
        let context = Context::new(&arena, Timestamp::UNIX_EPOCH, Limits::default());
        let Ok(Some(Value::Set(ids))) = Machine::new(&self.subjects, object, context).entry(entry)
        else {
            return Vec::new();
        };
        let checks = ids.iter().filter_map(|id| self.catalog.resolve(id.as_str()?).ok());
        checks.filter(|&check| self.catalog[check].builtin).collect()
    }
}

/// For each check, how many objects had each outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally(Vec<Counts>);

impl Tally {
    pub fn new(catalog: &Catalog) -> Self {
        Self(vec![Counts::default(); catalog.iter().len()])
    }

    pub fn add(&mut self, evidence: &Evidence) {
        evidence.iter().for_each(|(check, outcome)| *self.0[check.0 as usize].of(outcome) += 1);
    }

    /// Takes away evidence that was added.
    pub fn remove(&mut self, evidence: &Evidence) {
        for (check, outcome) in evidence.iter() {
            let count = self.0[check.0 as usize].of(outcome);
            *count = count.saturating_sub(1);
        }
    }

    pub fn counts(&self, check: CheckIndex) -> Counts {
        self.0[check.0 as usize]
    }
}
