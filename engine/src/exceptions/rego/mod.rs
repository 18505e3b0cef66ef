//! Exceptions written in Rego: trivy-operator's, conftest's and Trivy's ignore policy.
//!
//! ```text
//! modules ─ load ─▶ a definition each ─ derive ─▶ conditions ─▶ Group: an index of trials
//!                                                                  │
//!                        object, findings ─▶ candidates ─ remainder runs ─▶ RegoMatches
//! ```
//!
//! They need the object, so they are matched while it is at hand. [`RegoExceptions::scan`] says
//! what they mean; the index only chooses what to run.

mod condition;
mod derive;
mod group;
mod load;
mod native;
mod operators;
mod plan;
mod policy;
mod reader;
mod runaways;

use std::sync::{Arc, Mutex, PoisonError};

use ahash::AHashMap;
use jiff::Timestamp;

pub use self::condition::{InputCondition, InputPath, View};
use self::group::{Definition, Failure, Group, Yields};
pub(super) use self::load::{RegoSources, is_module};
use self::policy::Policy;
pub use self::runaways::Runaways;
use super::CheckSet;
use crate::rego::ReadSet;
use crate::report::Diagnostic;
use crate::value::Value;
use crate::{Catalog, Finding, Problem, Provenance};

/// One definition of `exception` or `ignore`.
#[derive(Clone, Debug)]
pub struct RegoException {
    pub provenance: Arc<Provenance>,
    /// The checks that it may cover; none if it can never hold.
    pub checks: CheckSet,
    /// The kinds that its ConfigMap confines it to; none for any.
    pub kinds: Option<Arc<[String]>>,
    /// It holds only if one of these does.
    pub alternatives: Vec<Alternative>,
    pub reads_clock: bool,
}

/// One way in which a [`RegoException`] can hold.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// On the object or, for an ignore policy, on the finding as Trivy describes it.
    pub conditions: Arc<[InputCondition]>,
    /// Whether the conditions are enough, with no Rego left to decide.
    pub exact: bool,
    /// The checks whose findings it then covers, if those are constant and whole checks.
    pub checks: Option<CheckSet>,
}

/// What the Rego exceptions say of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegoMatches {
    /// Each finding's index with each exception that covers it, in order.
    pub covers: Vec<(u32, u32)>,
    /// The exceptions that did not run to their end, and why. They cover nothing of this object.
    pub faults: Vec<(u32, String)>,
}

/// All the Rego exceptions, compiled and indexed.
#[derive(Debug, Default)]
pub struct RegoExceptions {
    catalog: Arc<Catalog>,
    exceptions: Vec<RegoException>,
    diagnostics: Vec<Diagnostic>,
    foreign: usize,
    /// Those whose input is the object.
    groups: Vec<Group>,
    policy: Option<Policy>,
    read_sets: Mutex<AHashMap<Box<str>, Arc<ReadSet>>>,
}

impl RegoException {
    pub fn applies_to(&self, kind: &str) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|k| k.eq_ignore_ascii_case(kind)))
    }

    /// Whether the index spares it from running on every object.
    fn is_indexed(&self) -> bool {
        let is_keyed = |way: &Alternative| way.conditions.iter().any(InputCondition::is_selective);
        self.alternatives.iter().all(|way| way.exact || is_keyed(way))
    }

    /// A problem at its rule that says "exception `NAME`" and then `what`.
    pub fn problem(&self, what: &str) -> Problem {
        self.provenance.problem(format!("exception `{}` {what}", self.provenance.name))
    }
}

impl RegoMatches {
    pub fn is_empty(&self) -> bool {
        self.covers.is_empty() && self.faults.is_empty()
    }

    fn fail(&mut self, exception: u32, failure: Failure, runaways: &Runaways) {
        if failure.exhausted {
            runaways.add(exception);
        }
        self.faults.push((exception, failure.message));
    }
}

impl RegoExceptions {
    /// Every definition that compiled. [`RegoMatches`] refers to them by their places here.
    pub fn exceptions(&self) -> &[RegoException] {
        &self.exceptions
    }

    pub(super) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// How many rules of an ignore policy are for other scanners.
    pub(super) fn foreign(&self) -> usize {
        self.foreign
    }

    /// What covers the findings of an object, which may be cut down to [`Self::read_set`].
    pub fn matches(
        &self,
        object: Value<'_>,
        findings: &[Finding],
        now: Timestamp,
        runaways: &Runaways,
    ) -> RegoMatches {
        self.search(object, findings, now, runaways, true).0
    }

    /// As [`Self::matches`], by running every definition whole.
    pub fn scan(&self, object: Value<'_>, findings: &[Finding], now: Timestamp) -> RegoMatches {
        self.search(object, findings, now, &Runaways::default(), false).0
    }

    /// How many candidates the index gives for an object, a measure of how selective a set is.
    pub fn candidates(&self, object: Value<'_>, findings: &[Finding], now: Timestamp) -> usize {
        self.search(object, findings, now, &Runaways::default(), true).1
    }

    /// Gives each finding that has no exception yet the first that covers it.
    pub fn record(&self, matches: &RegoMatches, findings: &mut [Finding]) {
        for &(finding, exception) in &matches.covers {
            let provenance = &self.exceptions[exception as usize].provenance;
            findings[finding as usize].exception.get_or_insert_with(|| Arc::clone(provenance));
        }
    }

    /// Takes back what was recorded for exceptions that have been stopped since.
    pub fn retract(&self, matches: &mut RegoMatches, findings: &mut [Finding], by: &Runaways) {
        if by.is_empty() {
            return;
        }
        for &(finding, exception) in &matches.covers {
            let provenance = &self.exceptions[exception as usize].provenance;
            findings[finding as usize].exception.take_if(|own| Arc::ptr_eq(own, provenance));
        }
        matches.covers.retain(|cover| !by.is_stopped(cover.1));
        matches.faults.retain(|fault| !by.is_stopped(fault.0));
        self.record(matches, findings);
    }

    /// What they can observe of an object of this kind.
    pub fn read_set(&self, kind: &str) -> Arc<ReadSet> {
        let mut known = self.read_sets.lock().unwrap_or_else(PoisonError::into_inner);
        let read_set = known.entry(kind.into()).or_insert_with(|| {
            let mut read_set = ReadSet::default();
            read_set.insert(&["kind"]);
            for group in &self.groups {
                let applying = group.definitions.iter().filter(|own| self.of(own).applies_to(kind));
                let program =
                    group.program.specialise_entries(Some(kind), applying.map(|d| d.entry));
                read_set.union(&program.read_set());
            }
            Arc::new(read_set)
        });
        Arc::clone(read_set)
    }

    /// Whether what they cover on this kind can change with time alone.
    pub fn reads_clock(&self, kind: &str) -> bool {
        self.exceptions.iter().any(|own| own.reads_clock && own.applies_to(kind))
    }

    fn of(&self, definition: &Definition) -> &RegoException {
        &self.exceptions[definition.exception as usize]
    }

    fn search(
        &self,
        object: Value<'_>,
        findings: &[Finding],
        now: Timestamp,
        runaways: &Runaways,
        indexed: bool,
    ) -> (RegoMatches, usize) {
        let (mut matches, mut candidates) = (RegoMatches::default(), 0);
        if findings.is_empty() || self.exceptions.is_empty() {
            return (matches, candidates);
        }
        let kind = object.field("kind").and_then(Value::as_str).unwrap_or_default();
        // The scan takes nothing that was derived on trust.
        let concerns = |definition: &Definition, finding: &Finding| match indexed {
            true => self.of(definition).checks.contains(finding.check),
            false => definition.reader.checks(&self.catalog).contains(&finding.check),
        };
        let wanted = |definition: &Definition| {
            findings.iter().any(|finding| concerns(definition, finding))
                && self.of(definition).applies_to(kind)
                && !runaways.is_stopped(definition.exception)
        };
        for group in &self.groups {
            candidates += group.run(object, now, indexed, wanted, |definition, yields| {
                let own = (0..).zip(findings).filter(|(_, finding)| concerns(definition, finding));
                self.take(definition, yields, own, runaways, &mut matches);
            });
        }
        if let Some(policy) = &self.policy {
            let question = policy::Question { set: self, now, runaways, indexed };
            candidates += policy.ask(&question, findings, &mut matches);
            let applies = |exception: u32| self.exceptions[exception as usize].applies_to(kind);
            matches.covers.retain(|cover| applies(cover.1));
        }
        matches.covers.sort_unstable();
        matches.faults.sort_unstable();
        matches.faults.dedup_by_key(|fault| fault.0);
        (matches, candidates)
    }

    fn take<'f>(
        &self,
        definition: &Definition,
        yields: Yields<'_, '_>,
        findings: impl Iterator<Item = (u32, &'f Finding)>,
        runaways: &Runaways,
        matches: &mut RegoMatches,
    ) {
        let values = match yields {
            Ok(values) => values,
            Err(failure) => return matches.fail(definition.exception, failure, runaways),
        };
        let covered = findings.filter(|(_, finding)| {
            let check = &self.catalog[finding.check];
            let rule = check.rules.get(usize::from(finding.rule)).map_or("", String::as_str);
            values.iter().any(|value| definition.reader.excepts(*value, check, rule))
        });
        matches.covers.extend(covered.map(|(index, _)| (index, definition.exception)));
    }
}
