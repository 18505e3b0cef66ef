//! Finds the exceptions that cover one object's findings.

use std::sync::Arc;

use ahash::AHashSet;
use smallvec::SmallVec;

use super::facts::{Fact, Facts, MatchOptions, NAMESPACE_NAME_LABEL};
use super::index::Search;
use super::model::{Exception, Subject};
use super::owners::{self, Lineage, Object};
use super::paths::FileNames;
use super::preload;
use super::set::{Candidate, ExceptionSet, Reads, check_bit};
use crate::Finding;

/// How many findings share a search. Most objects need one, and an object with thousands of
/// containers or keys does not test each finding against the candidates of all the others.
const BATCH: usize = u32::BITS as usize;

/// What became of one finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The first exception that covers it, as a place in [`ExceptionSet::exceptions`]. None too
    /// for a finding that came with an exception of its own.
    pub exception: Option<u32>,
    /// Bit n is set if the nth owner, counting from 1, has the same finding or answers for it.
    holders: u16,
}

impl Verdict {
    /// Whether an owner has the same finding, so that a report on both shows it there alone.
    pub fn is_repeated(self) -> bool {
        self.holders != 0
    }

    /// How many owners lie between the object and the nearest one that has the same finding.
    pub fn nearest_holder(self) -> Option<usize> {
        self.is_repeated().then(|| self.holders.trailing_zeros() as usize - 1)
    }
}

/// Matches objects one after another, reusing its memory. Make one for each thread.
#[derive(Debug)]
pub struct Matcher<'s> {
    set: &'s ExceptionSet,
    options: &'s MatchOptions,
    targets: Arc<AHashSet<String>>,
    search: Search<'s, Candidate>,
    /// For the object and for each of its owners.
    files: Vec<FileNames>,
    /// Each with the place in the chain of the object that it was found for.
    candidates: Vec<(Candidate, usize)>,
    verdicts: Vec<Verdict>,
    tested: usize,
}

/// Which covers to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// The first for each finding.
    First,
    /// The first for each finding that no owner has.
    FirstOfUnrepeated,
    Every,
}

impl Clone for Matcher<'_> {
    fn clone(&self) -> Self {
        Self::with_targets(self.set, self.options, Arc::clone(&self.targets))
    }
}

impl<'s> Matcher<'s> {
    pub fn new(set: &'s ExceptionSet, options: &'s MatchOptions) -> Self {
        let targets = options.targets.iter().map(|target| set.directory.absolute(target));
        Self::with_targets(set, options, Arc::new(targets.collect()))
    }

    fn with_targets(
        set: &'s ExceptionSet,
        options: &'s MatchOptions,
        targets: Arc<AHashSet<String>>,
    ) -> Self {
        let (files, candidates, verdicts, tested) = Default::default();
        let search = set.index().search();
        Self { set, options, targets, search, files, candidates, verdicts, tested }
    }

    /// A verdict for each of the object's findings.
    pub fn verdicts(&mut self, lineage: &Lineage<'_>) -> &[Verdict] {
        self.run(lineage, Goal::First, &mut |_, _| {})
    }

    /// Like [`Self::verdicts`], and gives `found` every finding's index with every exception that
    /// covers it, perhaps more than once.
    pub fn covers(
        &mut self,
        lineage: &Lineage<'_>,
        mut found: impl FnMut(usize, u32),
    ) -> &[Verdict] {
        self.run(lineage, Goal::Every, &mut found)
    }

    /// The object as conditions see it, for [`Exception::miss`].
    pub fn facts<'a>(&'a mut self, lineage: &Lineage<'a>) -> Facts<'a> {
        let Object { resource, file, .. } = lineage.object;
        self.name_files(&[lineage.object]);
        Facts::new(resource, file.and(self.files.first()), lineage.namespace_labels, self.options)
    }

    /// How many candidates the index has given so far, a measure of how selective a set is.
    pub fn candidates_seen(&self) -> usize {
        self.tested
    }

    fn name_files(&mut self, chain: &[Object<'_>]) {
        self.files.resize_with(self.files.len().max(chain.len()), FileNames::default);
        for (names, member) in self.files.iter_mut().zip(chain) {
            if let Some(file) = member.file {
                names.set(file, &self.set.directory, &self.targets);
            }
        }
    }

    pub(super) fn run(
        &mut self,
        lineage: &Lineage<'_>,
        goal: Goal,
        found: &mut dyn FnMut(usize, u32),
    ) -> &[Verdict] {
        let findings = lineage.object.findings;
        let chain = lineage.verified(self.options);
        self.verdicts.clear();
        self.verdicts.resize(findings.len(), Verdict::default());
        for (place, owner) in chain.iter().enumerate().skip(1) {
            let mark = |index: usize| self.verdicts[index].holders |= 1 << place;
            owners::shared(findings, owner.findings, mark);
        }
        if chain.get(1).is_some_and(|owner| owner.resource.makes_pods_with_token()) {
            for (verdict, finding) in self.verdicts.iter_mut().zip(findings) {
                verdict.holders |= u16::from(self.set.is_injected_token(finding)) << 1;
            }
        }
        if self.set.reads.files {
            self.name_files(&chain);
        }
        let Self { set, options, search, files, candidates, verdicts, tested, .. } = self;
        let facts = chain.iter().enumerate().map(|(place, member)| {
            let file = member.file.and(files.get(place));
            Facts::new(member.resource, file, lineage.namespace_labels, options)
        });
        let chain: SmallVec<[Facts<'_>; 3]> = facts.collect();

        for (number, batch) in findings.chunks(BATCH).enumerate() {
            let verdicts = &mut verdicts[number * BATCH..];
            let (mut open, mut checks) = (0u32, 0);
            for (index, finding) in batch.iter().enumerate() {
                let settled = goal != Goal::Every && finding.exception.is_some()
                    || goal == Goal::FirstOfUnrepeated && verdicts[index].is_repeated();
                if !settled {
                    open |= 1 << index;
                    checks |= check_bit(finding.check);
                }
            }
            candidates.clear();
            for (place, facts) in chain.iter().enumerate().take_while(|_| open != 0) {
                add_values(search, set.reads, facts, batch);
                search.candidates(|candidate| {
                    *tested += 1;
                    if candidate.checks & checks != 0 {
                        candidates.push((candidate, place));
                    }
                });
            }
            candidates.sort_unstable_by_key(|(candidate, place)| (candidate.exception, *place));
            preload::exceptions(
                candidates.iter().map(|(found, _)| &set.exceptions[found.exception as usize]),
            );
            for &(candidate, place) in candidates.iter() {
                let exception = &set.exceptions[candidate.exception as usize];
                for index in set_bits(open) {
                    let (finding, verdict) = (&batch[index], &mut verdicts[index]);
                    if candidate.checks & check_bit(finding.check) == 0
                        || !covers(exception, &chain, place, finding, *verdict)
                    {
                        continue;
                    }
                    if finding.exception.is_none() {
                        verdict.exception.get_or_insert(candidate.exception);
                    }
                    match goal {
                        Goal::Every => found(number * BATCH + index, candidate.exception),
                        _ => open &= !(1 << index),
                    }
                }
            }
        }
        verdicts
    }
}

/// Whether an exception for the object at `place` in the chain covers a finding of the first.
fn covers(
    exception: &Exception,
    chain: &[Facts<'_>],
    place: usize,
    finding: &Finding,
    verdict: Verdict,
) -> bool {
    let passes_on =
        || verdict.holders & 1 << place != 0 || exception.names_container(&chain[place], finding);
    // What excludes a Deployment must exclude its Pods, whose names it cannot know, and an owner's
    // exception must not cover a Pod that it excludes.
    let excludes_another = || {
        let mut others = chain.iter().enumerate().filter(|(other, _)| *other != place);
        others.any(|(_, facts)| exception.exclusion(facts, finding).is_some())
    };
    exception.miss(&chain[place], finding).is_none()
        && (place == 0 || passes_on())
        && !excludes_another()
}

pub(super) fn add_values(
    search: &mut Search<'_, Candidate>,
    reads: Reads,
    facts: &Facts<'_>,
    batch: &[Finding],
) {
    let mut add = |subject: Subject<&str>, value: &str| search.value(subject, value);
    add(Subject::Name, &facts.resource.name);
    add(Subject::Kind, &facts.kind);
    if reads.labels {
        facts.resource.labels.iter().for_each(|(key, value)| add(Subject::Label(key), value));
    }
    if let Fact::Value(namespace) = facts.namespace {
        add(Subject::Namespace, namespace);
        if let Some(labels) = facts.namespace_labels.filter(|_| reads.namespace_labels) {
            let labels = labels.iter().chain([(NAMESPACE_NAME_LABEL, namespace)]);
            labels.for_each(|(key, value)| add(Subject::NamespaceLabel(key), value));
        }
    }
    if let Some(file) = facts.file {
        add(Subject::File, &file.relative);
        add(Subject::File, &file.absolute);
        add(Subject::FileInTarget, file.in_target());
    }
    let mut seen = SmallVec::<[_; BATCH]>::new();
    for finding in batch {
        if let Some(key) = &finding.key {
            add(Subject::Key, key);
        }
        let Some(container) = &finding.container else { continue };
        if seen.iter().any(|&earlier| Arc::ptr_eq(earlier, container) || earlier == container) {
            continue;
        }
        seen.push(container);
        add(Subject::Container, &container.name);
        if let Some(image) = &container.image {
            add(Subject::Image, image);
        }
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
