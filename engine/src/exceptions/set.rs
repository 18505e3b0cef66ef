//! The immutable, indexed set of exceptions, and how it applies to a whole audit.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::facts::MatchOptions;
use super::index::{Index, IndexBuilder};
use super::load::{Builder, Loaded};
use super::matcher::{Goal, Matcher, Verdict};
use super::model::{CheckSet, Exception, Subject};
use super::owners::{Inventory, Lineage, Namespaces};
use super::paths::WorkingDirectory;
use super::rego::RegoExceptions;
use super::{preload, terms};
use crate::report::{Diagnostic, Level};
use crate::{Audited, Catalog, CheckIndex, Finding, Problem};

/// Fewer objects than this are not worth handing to another thread.
const OBJECTS_PER_TASK: usize = 256;

/// The built-in check on service account tokens.
pub(super) const TOKEN_CHECK: &str = "KSV-0036";

/// Exceptions of any format, indexed, as they hold at one time.
///
/// A faulty entry excepts nothing and becomes a diagnostic, and the others still apply. A set that
/// lives long must be built again at its [`next_expiry`](Self::next_expiry).
///
/// ```
/// use kubesift_engine::exceptions::ExceptionSet;
/// use kubesift_engine::{CheckSources, Checks};
///
/// let (checks, _) = Checks::compile(&CheckSources::default());
/// let mut builder = ExceptionSet::builder(checks.catalog(), "2030-01-01T00:00:00Z".parse()?);
/// builder.add_file(".trivyignore", "KSV-0017 exp:2030-06-30\nKSV-9999\n");
/// let set = builder.build();
///
/// assert_eq!(set.exceptions().len(), 1);
/// assert_eq!(set.diagnostics()[0].rule, "unknown-check");
/// assert_eq!(set.next_expiry(), Some("2030-06-30T00:00:00Z".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ExceptionSet {
    pub(super) exceptions: Vec<Exception>,
    /// The places of those that have not expired.
    live: Vec<u32>,
    index: OnceLock<Index<Candidate>>,
    pub(super) reads: Reads,
    pub(super) directory: WorkingDirectory,
    rego: Arc<RegoExceptions>,
    diagnostics: Vec<Diagnostic>,
    foreign: usize,
    next_expiry: Option<Timestamp>,
    /// See [`Self::is_injected_token`].
    token_check: Option<CheckIndex>,
}

/// What the index holds of an exception.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// The union of its [`check_bit`]s, which rules out most findings without reading more.
    pub checks: u64,
    pub exception: u32,
}

/// Which of the costlier subjects any live exception tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    pub labels: bool,
    pub namespace_labels: bool,
    pub files: bool,
}

pub(super) fn check_bit(check: CheckIndex) -> u64 {
    1 << (check.0 % u64::BITS)
}

impl ExceptionSet {
    /// Starts a set that holds at `now`.
    pub fn builder(catalog: &Catalog, now: Timestamp) -> Builder<'_> {
        Builder::new(catalog, now)
    }

    pub(super) fn new(
        loaded: Loaded,
        rego: Arc<RegoExceptions>,
        directory: WorkingDirectory,
        token_check: Option<CheckIndex>,
        now: Timestamp,
    ) -> Self {
        let Loaded { exceptions, mut diagnostics, foreign } = loaded;
        diagnostics.extend_from_slice(rego.diagnostics());
        let (mut live, mut reads) = (Vec::with_capacity(exceptions.len()), Reads::default());
        for (number, exception) in (0..).zip(&exceptions) {
            if let Some(expired) = terms::expired(&exception.provenance, now) {
                diagnostics.push(expired);
                continue;
            }
            live.push(number);
            for condition in exception.all_conditions() {
                match condition.subject {
                    Subject::Label(_) => reads.labels = true,
                    Subject::NamespaceLabel(_) => reads.namespace_labels = true,
                    Subject::File | Subject::FileInTarget => reads.files = true,
                    _ => {}
                }
            }
        }
        diagnostics.sort_by(|a, b| a.problem.cmp(&b.problem));
        diagnostics.dedup();
        let expiries = exceptions.iter().filter_map(|exception| exception.provenance.expires);
        let next_expiry = expiries.filter(|&expires| expires > now).min();
        Self {
            exceptions,
            live,
            index: OnceLock::new(),
            reads,
            directory,
            diagnostics,
            foreign: foreign + rego.foreign(),
            rego,
            next_expiry,
            token_check,
        }
    }

    pub(super) fn index(&self) -> &Index<Candidate> {
        self.index.get_or_init(|| {
            let mut index = IndexBuilder::default();
            for &exception in &self.live {
                let Exception { checks, conditions, .. } = &self.exceptions[exception as usize];
                let checks = match checks {
                    CheckSet::All => u64::MAX,
                    CheckSet::Only(checks) => checks.iter().fold(0, |all, &it| all | check_bit(it)),
                };
                let positive = conditions.iter().filter(|condition| !condition.negated);
                let keyed = positive.map(|condition| (&condition.subject, &*condition.patterns));
                index.add(Candidate { checks, exception }, keyed);
            }
            index.build()
        })
    }

    /// A set of other exceptions, whose paths start where this one's do.
    pub(crate) fn with_exceptions(&self, exceptions: Vec<Exception>, now: Timestamp) -> Self {
        Self::new(
            Loaded { exceptions, ..Loaded::default() },
            Arc::default(),
            self.directory.clone(),
            self.token_check,
            now,
        )
    }

    /// Every well-formed exception in source order, expired ones too.
    pub fn exceptions(&self) -> &[Exception] {
        &self.exceptions
    }

    /// The exceptions written in Rego. They need the object, so [`Self::apply`] leaves them out.
    pub fn rego(&self) -> &Arc<RegoExceptions> {
        &self.rego
    }

    /// Whether its sources hold no entry for our checks, not even a broken one.
    pub fn is_empty(&self) -> bool {
        self.exceptions.is_empty()
            && self.rego.exceptions().is_empty()
            && self.diagnostics.is_empty()
    }

    /// What is wrong with the sources, by file and position.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The problems of one level, for a report's `errors` or `warnings`.
    pub fn problems(&self, level: Level) -> impl Iterator<Item = &Problem> {
        let of_level = self.diagnostics.iter().filter(move |found| found.level == level);
        of_level.map(|found| &found.problem)
    }

    /// How many entries were skipped because they are for other scanners.
    pub fn foreign(&self) -> usize {
        self.foreign
    }

    /// When the set stops being right and must be built again.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.next_expiry
    }

    pub fn reads(&self) -> Reads {
        self.reads
    }

    /// Whether a finding is of the token's mount that the API server adds to a Pod. No template has
    /// that, so it is no fault of a Pod whose owner's template is judged.
    pub fn is_injected_token(&self, finding: &Finding) -> bool {
        Some(finding.check) == self.token_check && finding.key.as_deref() == Some("injected")
    }

    /// Removes the findings that an object's owner has too, and gives each of the others that has
    /// no exception yet the first that covers it.
    pub fn apply(&self, objects: &mut [Audited], options: &MatchOptions) {
        let matcher = Matcher::new(self, options);
        let inventory = Inventory::new(objects, options);
        let is_owned = |object: &Audited| object.resource.controller.is_some();
        // An owned object is judged by its owners' findings, so before any finding is changed.
        let owned: Vec<usize> = (0..objects.len()).filter(|&i| is_owned(&objects[i])).collect();
        let judged: Vec<SmallVec<[Verdict; 16]>> = owned
            .par_iter()
            .with_min_len(OBJECTS_PER_TASK)
            .map_with(matcher.clone(), |matcher, &index| {
                let lineage = inventory.lineage(index);
                matcher.run(&lineage, Goal::FirstOfUnrepeated, &mut |_, _| {}).into()
            })
            .collect();
        let namespaces = inventory.namespaces;
        for (index, verdicts) in owned.into_iter().zip(judged) {
            self.record(&verdicts, &mut objects[index].findings);
            let mut verdicts = verdicts.iter();
            objects[index].findings.retain(|_| verdicts.next().is_some_and(|v| !v.is_repeated()));
        }
        if self.exceptions.is_empty() {
            return;
        }
        let groups = objects.par_chunks_mut(preload::OBJECTS);
        groups.with_min_len(OBJECTS_PER_TASK / preload::OBJECTS).for_each_with(
            matcher,
            |matcher, group| {
                preload::objects(group, self.reads);
                for object in group.iter_mut().filter(|o| !is_owned(o) && !o.findings.is_empty()) {
                    let verdicts = matcher.verdicts(&alone(object, &namespaces, options));
                    self.record(verdicts, &mut object.findings);
                }
            },
        );
    }

    /// Gives each finding the exception of its verdict.
    pub fn record(&self, verdicts: &[Verdict], findings: &mut [Finding]) {
        for (verdict, finding) in verdicts.iter().zip(findings) {
            if let Some(exception) = verdict.exception {
                finding.exception =
                    Some(Arc::clone(&self.exceptions[exception as usize].provenance));
            }
        }
    }
}

fn alone<'a>(
    object: &'a Audited,
    namespaces: &'a Namespaces,
    options: &MatchOptions,
) -> Lineage<'a> {
    let namespace_labels = namespaces.labels(&object.resource, options);
    Lineage { object: object.into(), owners: SmallVec::new(), namespace_labels }
}
