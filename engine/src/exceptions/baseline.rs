//! The narrowest exceptions for the findings that fail today.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ahash::AHashMap;
use jiff::Timestamp;
use rayon::prelude::*;

use super::MatchOptions;
use super::pin::{Identity, Part};
use super::spec::{ExceptionSpec, Globs};
use super::terms::date;
use super::write::{self, Destination, Draft};
use crate::report::Level;
use crate::{Audited, CheckIndex, Problem, Report};

const HEADING: &str =
    "Findings that were there before. Remove a check from its list once it is fixed.";

/// What each exception of a baseline says of itself.
#[derive(Clone, Debug)]
pub struct Terms {
    pub reason: String,
    pub owner: Option<String>,
    pub ticket: Option<String>,
    pub expires: Option<Timestamp>,
}

#[derive(Debug)]
pub struct Baseline {
    /// Native exceptions, in YAML.
    pub text: String,
    pub exceptions: usize,
    pub findings: usize,
    /// The objects that no `match` can tell from another.
    pub warnings: Vec<Problem>,
}

/// One exception's `match`. It has files only where nothing else tells two objects apart.
type Pin<'a> = (Identity<'a>, Part<'a>, BTreeSet<&'a str>);

type Pinned<'a> = (Pin<'a>, Vec<CheckIndex>);

impl Baseline {
    /// Excepts what fails in a finished report, and loads the text to prove that it does.
    pub fn of(
        mut report: Report,
        options: &MatchOptions,
        terms: &Terms,
        destination: &Destination,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        let failed =
            |report: &Report| report.findings().filter(|(_, it)| it.exception.is_none()).count();
        let (pins, warnings) = pins(&report, options);
        let draft = |((object, part, files), checks): Pinned<'_>| {
            let mut spec = ExceptionSpec {
                checks: checks.iter().map(|&check| report.catalog[check].id.clone()).collect(),
                r#match: object.matching(),
                exclude: None,
                reason: Some(terms.reason.clone()),
                owner: terms.owner.clone(),
                ticket: terms.ticket.clone(),
                expires: terms.expires.map(date),
            };
            part.confine(&mut spec);
            let files = Vec::from_iter(files.iter().map(|file| destination.glob_for(file)));
            spec.r#match.files = (!files.is_empty()).then_some(Globs(files));
            let words = [Some("baseline"), Some(object.name), part.container, part.key];
            let stem = Vec::from_iter(words.into_iter().flatten()).join("-");
            Draft::new(&stem, "", &[], &spec)
        };
        let drafts: Vec<_> = pins.into_par_iter().map(draft).collect();
        let (text, findings) = (write::yaml(HEADING, &drafts), failed(&report));
        let exceptions = drafts.len();
        drop(drafts);

        let catalog = Arc::clone(&report.catalog);
        let set = destination.load(&text, &catalog, now).build();
        set.apply(&mut report.objects, options);
        match (set.problems(Level::Error).next(), failed(&report)) {
            (None, 0) => Ok(Self { text, exceptions, findings, warnings }),
            (Some(fault), _) => {
                Err(Problem::new(format!("the baseline would not load: {}", fault.message)))
            }
            (None, left) => {
                Err(Problem::new(format!("the baseline would leave {left} of the findings")))
            }
        }
    }
}

/// The checks to except for each pin, in order, and the warnings.
fn pins<'a>(report: &'a Report, options: &'a MatchOptions) -> (Vec<Pinned<'a>>, Vec<Problem>) {
    let mut namesakes = AHashMap::<_, Vec<_>>::new();
    for object in &report.objects {
        let own = Identity::of(&object.resource, options);
        namesakes.entry(Identity { namespace: None, ..own }).or_default().push((own, object));
    }
    let groups = Vec::from_iter(namesakes.into_values()).into_par_iter();
    let (pins, warnings): (Vec<_>, Vec<_>) = groups.map(|it| pins_of_namesakes(&it)).unzip();
    let mut pins = Vec::from_iter(pins.into_iter().flatten());
    pins.par_sort_unstable();
    (pins, Vec::from_iter(BTreeSet::from_iter(warnings.into_iter().flatten())))
}

/// An exception cannot ask for a manifest that states no namespace, so one for such a manifest
/// also reaches its namesakes in every namespace. Where they all have the finding, it stands for
/// them too. Where one has not, the files tell them apart.
fn pins_of_namesakes<'a>(all: &[(Identity<'a>, &'a Audited)]) -> (Vec<Pinned<'a>>, Vec<Problem>) {
    let namespaces = BTreeSet::from_iter(all.iter().map(|(own, _)| own.namespace));
    let placed = all.iter().filter(|(own, _)| own.namespace.is_some());
    let placed = BTreeSet::from_iter(placed.map(|(_, object)| object.file.as_deref()));
    let mut failures = Vec::new();
    for &(own, object) in all {
        let failed = object.findings.iter().filter(|it| it.exception.is_none());
        failures.extend(failed.map(|it| ((it.check, Part::of(it)), own.namespace, object)));
    }
    failures.sort_by_key(|failure| failure.0);

    let (mut pins, mut warnings) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for failing in failures.chunk_by(|a, b| a.0 == b.0) {
        let (check, part) = failing[0].0;
        let mut failed = BTreeSet::from_iter(failing.iter().map(|failure| failure.1));
        let mut files = BTreeSet::new();
        if failed.len() < namespaces.len() {
            for (_, _, unplaced) in failing.iter().filter(|failure| failure.1.is_none()) {
                let file = unplaced.file.as_deref();
                files.extend(file);
                warnings.extend(placed.contains(&file).then(|| ambiguous(unplaced)));
            }
        } else if failed.contains(&None) {
            failed = BTreeSet::from([None]);
        }
        // None comes first, and takes the files.
        for namespace in failed {
            let pin = (Identity { namespace, ..all[0].0 }, part, std::mem::take(&mut files));
            pins.entry(pin).or_default().push(check);
        }
    }
    (Vec::from_iter(pins), warnings)
}

fn ambiguous(Audited { resource, file, position, .. }: &Audited) -> Problem {
    let message = format!(
        "{} `{}` states no namespace, so its exceptions also reach its namesake in this file",
        resource.kind, resource.name
    );
    let help = "state its namespace, or pass `--namespace` here and to the audit";
    Problem { file: file.clone(), ..Problem::new(message).at(*position).with_help(help) }
}
