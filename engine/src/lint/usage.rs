//! What each exception does for some objects: `unused`, `undecided` and `too-broad`.

use std::collections::BTreeSet;

use ahash::AHashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::Objects;
use super::claim::{self, Claim, Part};
use super::gaps::Gaps;
use super::implication::Entry;
use super::rego::Definition;
use crate::exceptions::{
    CheckSet, Condition, Exception, ExceptionSet, Inventory, Lineage, MatchOptions, Matcher,
    Object, Subject, rule,
};
use crate::report::Level;
use crate::{Audited, Catalog, CheckIndex, Checks, ExceptionFormat, Finding, Provenance};

/// An entry is too broad once it reaches this many times the objects, or checks, that need it.
const EXCESS: usize = 5;

pub struct Usage<'a> {
    objects: &'a Objects<'a>,
    catalog: &'a Catalog,
    /// By an entry's number.
    tallies: Vec<Tally<'a>>,
}

/// What one exception did.
#[derive(Clone, Default)]
struct Tally<'a> {
    /// The checks whose findings it covers.
    checks: SmallVec<[CheckIndex; 4]>,
    /// The objects with such a finding that no owner has.
    excused: Count,
    /// The first few of their names.
    names: Vec<&'a str>,
    /// The objects on which it would cover a finding, whatever the container.
    reached: Count,
    /// What an object lacks that it might otherwise cover a finding of.
    doubt: Option<Gaps>,
}

impl<'a> Tally<'a> {
    fn add_check(&mut self, check: CheckIndex) {
        if let Err(at) = self.checks.binary_search(&check) {
            self.checks.insert(at, check);
        }
    }

    fn add_object(&mut self, index: usize, object: &'a Audited) {
        if self.excused.add(index) && self.names.len() < claim::MOST_LISTED {
            self.names.push(&object.resource.name);
        }
    }
}

/// Counts objects that come in order, each perhaps many times.
#[derive(Clone, Copy, Default)]
struct Count {
    total: usize,
    last: Option<usize>,
}

impl Count {
    /// Whether the object is new.
    fn add(&mut self, object: usize) -> bool {
        let is_new = self.last.replace(object) != Some(object);
        self.total += usize::from(is_new);
        is_new
    }
}

impl<'a> Usage<'a> {
    pub fn measure(
        set: &ExceptionSet,
        definitions: &[Definition<'_>],
        checks: &'a Checks,
        objects: &'a Objects<'a>,
        now: Timestamp,
    ) -> Self {
        let count = set.exceptions().len() + set.rego().exceptions().len();
        let tallies = vec![Tally::default(); count];
        let mut usage = Self { objects, catalog: checks.catalog(), tallies };
        let inventory = Inventory::new(objects.audited, objects.matching);
        let lineages: Vec<_> = (0..objects.audited.len()).map(|it| inventory.lineage(it)).collect();
        usage.count_covers(set, &lineages);
        usage.count_reach(set, |number| number, checks, &lineages);

        // The objects' values are gone, so the outlines of Rego stand in for it.
        let ways = definitions.iter().flat_map(|it| it.ways.iter().map(|way| (it.number, way)));
        let whole = ways.clone().filter(|(number, way)| way.is_outlined && usage.is_used(*number));
        let (numbers, outlines): (Vec<_>, _) =
            whole.map(|(n, way)| (n, way.outline.clone())).unzip();
        usage.count_reach(&set.with_exceptions(outlines, now), |it| numbers[it], checks, &lineages);

        let all = set.exceptions().iter().enumerate().chain(ways.map(|(n, way)| (n, &way.outline)));
        let idle: Vec<_> = all.filter(|(n, it)| !usage.is_used(*n) && it.is_live(now)).collect();
        let gaps = BTreeSet::from_iter(lineages.iter().map(|it| Gaps::of(it, objects.matching)));
        gaps.into_iter().for_each(|gaps| usage.find_doubts(set, &idle, gaps, &lineages, now));
        usage
    }

    fn count_covers(&mut self, set: &ExceptionSet, lineages: &[Lineage<'_>]) {
        let Objects { audited, traces, matching, .. } = *self.objects;
        let (mut matcher, mut covers) = (Matcher::new(set, matching), Vec::new());
        for (index, (lineage, object)) in lineages.iter().zip(audited).enumerate() {
            let verdicts = matcher.covers(lineage, |finding, by| covers.push((finding, by)));
            for (finding, exception) in covers.drain(..) {
                let tally = &mut self.tallies[exception as usize];
                tally.add_check(object.findings[finding].check);
                if !verdicts[finding].is_repeated() {
                    tally.add_object(index, object);
                }
            }
        }
        for &(index, check, exception) in &traces.rego {
            let tally = &mut self.tallies[set.exceptions().len() + exception as usize];
            tally.add_check(check);
            tally.add_object(index, &audited[index]);
        }
    }

    /// Matches each object as if it failed every check that some exception is needed for.
    fn count_reach(
        &mut self,
        set: &ExceptionSet,
        number: impl Fn(usize) -> usize,
        checks: &Checks,
        lineages: &[Lineage<'_>],
    ) {
        if set.exceptions().is_empty() {
            return;
        }
        let needed: BTreeSet<_> = self.tallies.iter().flat_map(|it| it.checks.clone()).collect();
        let (mut matcher, mut by_kind) =
            (Matcher::new(set, self.objects.matching), AHashMap::new());
        for (index, lineage) in lineages.iter().enumerate().filter(|(_, it)| it.owners.is_empty()) {
            let kind = &*lineage.object.resource.kind;
            let findings: &Vec<Finding> = by_kind.entry(kind).or_insert_with(|| {
                let live = checks.live_checks(kind).into_iter();
                live.filter(|check| needed.contains(check)).map(Finding::new).collect()
            });
            let Lineage { object, namespace_labels, .. } = *lineage;
            let object = Object { findings, ..object };
            let failing = Lineage { object, owners: SmallVec::new(), namespace_labels };
            matcher.covers(&failing, |finding, exception| {
                let tally = &mut self.tallies[number(exception as usize)];
                if tally.checks.contains(&findings[finding].check) {
                    tally.reached.add(index);
                }
            });
        }
    }

    /// Marks those of the `idle` exceptions that might cover a finding of an object with these gaps.
    fn find_doubts(
        &mut self,
        set: &ExceptionSet,
        idle: &[(usize, &Exception)],
        gaps: Gaps,
        lineages: &[Lineage<'_>],
        now: Timestamp,
    ) {
        // Many that differ in their namespace alone become one.
        let (mut relaxed, mut places, mut members) = (Vec::new(), AHashMap::new(), Vec::new());
        for &(number, exception) in idle {
            let doubt = gaps.of_exception(exception);
            if doubt != Gaps::default() {
                let wider = gaps.relax(exception);
                let key = (&exception.checks, wider.conditions.clone(), wider.exclusions.clone());
                let place = *places.entry(key).or_insert_with(|| {
                    relaxed.push(wider);
                    relaxed.len() - 1
                });
                members.push((number, place, doubt));
            }
        }
        if relaxed.is_empty() {
            return;
        }
        let mut may_cover = vec![false; relaxed.len()];
        let (relaxed, matching) = (set.with_exceptions(relaxed, now), self.objects.matching);
        let mut matcher = Matcher::new(&relaxed, matching);
        for lineage in lineages.iter().filter(|lineage| Gaps::of(lineage, matching) == gaps) {
            matcher.covers(lineage, |_, exception| may_cover[exception as usize] = true);
        }
        for (number, _, doubt) in members.into_iter().filter(|&(_, place, _)| may_cover[place]) {
            self.tallies[number].doubt = Some(doubt);
        }
    }

    pub fn is_used(&self, number: usize) -> bool {
        !self.tallies[number].checks.is_empty()
    }

    /// Whether all findings of these checks are known.
    pub fn knows(&self, checks: &CheckSet) -> bool {
        self.objects.is_complete
            && match checks {
                CheckSet::All => !self.objects.skips_checks,
                CheckSet::Only(checks) => checks.iter().all(|&check| self.catalog[check].enabled),
            }
    }

    /// Of a cluster, `--namespace` reads a part, and an entry that reaches beyond may be needed.
    fn has_seen_reach_of(&self, entry: &Entry<'_>) -> bool {
        let MatchOptions { namespace, from_cluster, .. } = self.objects.matching;
        let confines = |it: &Condition| {
            it.subject == Subject::Namespace
                && it.patterns.iter().all(|pattern| pattern.exact() == namespace.as_deref())
        };
        !from_cluster || namespace.is_none() || entry.known().any(confines)
    }

    /// For an exception of these checks, which holds in these ways.
    pub fn judge(&self, ways: &[Entry<'_>], checks: &CheckSet) -> Option<Claim> {
        let (tally, about) = (&self.tallies[ways[0].number], &ways[0].exception.provenance);
        if let Some(gaps) = tally.doubt {
            let (lack, help) = match gaps {
                Gaps { namespace: true, .. } if about.format == ExceptionFormat::Rego => {
                    ("namespace is", "Rego sees only a namespace that the manifest states")
                }
                Gaps { namespace: true, .. } => ("namespace is", "pass `--namespace`"),
                Gaps { namespace_labels: true, .. } => {
                    ("namespace's labels are", "add the manifests of the object's Namespace")
                }
                _ => ("file is", "an object of a cluster has no file: pick it by name instead"),
            };
            let what = format!("excepts nothing here, but might on an object whose {lack} unknown");
            let claim = Claim::new(rule::UNDECIDED, about, Part::Match, what, help);
            return Some(claim.at_level(Level::Note));
        }
        if !self.knows(checks) || !ways.iter().all(|way| self.has_seen_reach_of(way)) {
            None
        } else if tally.checks.is_empty() {
            let what =
                format!("covers no finding of {}", claim::objects(self.objects.audited.len()));
            let help = "remove it, unless it is for objects that were not given";
            Some(Claim::new(rule::UNUSED, about, Part::Whole, what, help))
        } else {
            self.too_broad(checks, about, tally)
        }
    }

    fn too_broad(&self, checks: &CheckSet, about: &Provenance, tally: &Tally<'_>) -> Option<Claim> {
        let (reached, excused) = (tally.reached.total, tally.excused.total);
        if excused > 0 && reached >= EXCESS * excused {
            let what = format!("reaches {reached} objects, and is needed for only {excused}");
            let such_as = if excused > tally.names.len() { "those, such as " } else { "" };
            let names = claim::listed(BTreeSet::from_iter(&tally.names));
            let help = format!("narrow it to {such_as}{names}");
            return Some(Claim::new(rule::TOO_BROAD, about, Part::Match, what, help));
        }
        // Rego may choose its checks by a test, such as of their severity.
        spare_checks(checks, about, &tally.checks, self.catalog)
            .filter(|_| about.format == ExceptionFormat::Native)
    }
}

/// The claim on an entry that names far more checks than it is `needed` for.
pub fn spare_checks(
    checks: &CheckSet,
    about: &Provenance,
    needed: &[CheckIndex],
    catalog: &Catalog,
) -> Option<Claim> {
    let (named, count) = match checks {
        CheckSet::All if needed.len() <= claim::MOST_LISTED => ("every check".into(), usize::MAX),
        CheckSet::All => return None,
        CheckSet::Only(checks) => (format!("{} checks", checks.len()), checks.len()),
    };
    let what = format!("excepts {named}, and is needed for only {}", needed.len());
    let help = format!("name only {}", claim::listed(needed.iter().map(|&it| &catalog[it].id)));
    (count >= EXCESS * needed.len())
        .then(|| Claim::new(rule::TOO_BROAD, about, Part::Checks, what, help))
}
