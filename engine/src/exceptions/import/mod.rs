//! Converts exceptions of every other format to native ones, and never widens one unannounced.

mod comments;
mod entries;
mod leeway;

use std::collections::BTreeMap;

use ahash::AHashMap;
use jiff::Timestamp;

use self::entries::Speller;
use self::leeway::Leeway;
use super::spec::{ExceptionSpec, Matching};
use super::write::{self, Destination, Draft};
use super::{
    CheckSet, ExceptionSet, InlineExceptions, Inventory, MatchOptions, Matcher, date, rule,
};
use crate::report::{Diagnostic, Level};
use crate::{Audited, Catalog, ExceptionFormat, Problem, Provenance};

const HEADING: &str = "Converted by `kubesift exceptions import`.";

/// What to convert, and for where.
#[derive(Debug)]
pub struct Request<'a> {
    pub set: &'a ExceptionSet,
    pub catalog: &'a Catalog,
    /// Objects with `set` and their comments applied.
    pub objects: &'a [Audited],
    /// The comments, each with its object's index.
    pub comments: &'a [(usize, InlineExceptions)],
    pub options: &'a MatchOptions,
    /// The folders that are audited, where Trivy's `paths` start.
    pub folders: &'a [String],
    /// The files that are audited alone, which Trivy's `paths` know by their base names.
    pub files: &'a [String],
    pub destination: &'a Destination,
    /// For entries that give none.
    pub reason: Option<&'a str>,
    pub now: Timestamp,
}

#[derive(Debug)]
pub struct Import {
    /// Native exceptions, in YAML.
    pub text: String,
    pub written: usize,
    /// How many were native already. They stay where they are.
    pub native: usize,
    /// What was left out, whole or in part, and why.
    pub unconverted: Vec<Problem>,
    /// How the written exceptions can reach further than their sources, on other objects.
    pub caveats: Vec<Problem>,
    /// The objects under `text` and the exceptions that were native already, and nothing else.
    pub after: Vec<Audited>,
}

/// The exceptions so far.
struct Conversion<'a> {
    request: &'a Request<'a>,
    drafts: Vec<Draft>,
    /// For each draft.
    sources: Vec<(&'a Provenance, Vec<Leeway>)>,
    unconverted: Vec<Problem>,
}

/// The errors that an import lists as not converted. What cannot be parsed is the caller's error.
pub fn faulty_entries(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Problem> {
    let errors = diagnostics.iter().filter(|found| found.level == Level::Error);
    errors.filter(|found| found.rule != rule::SYNTAX).map(|found| &found.problem)
}

impl Import {
    pub fn of(request: &Request<'_>) -> Result<Self, Problem> {
        let Request { set, catalog, objects, options, destination, now, .. } = *request;
        let (drafts, sources, unconverted) = Default::default();
        let mut conversion = Conversion { request, drafts, sources, unconverted };
        let (native, foreign): (Vec<_>, Vec<_>) =
            set.exceptions().iter().partition(|it| it.provenance.format == ExceptionFormat::Native);
        let speller = Speller::new(catalog, set.rego().exceptions());
        conversion.add_faults(set.diagnostics());
        for exception in foreign {
            conversion.add_entry(exception, &exception.provenance, &speller);
        }
        for rego in set.rego().exceptions() {
            match speller.require_usual_case(rego).and_then(|()| rego.to_native()) {
                Ok(all) if all.is_empty() => conversion.refuse(&rego.provenance, "it never holds"),
                Ok(all) => {
                    all.iter().for_each(|it| conversion.add_entry(it, &rego.provenance, &speller));
                }
                Err(why) => conversion.refuse(&rego.provenance, &why),
            }
        }
        for (object, comments) in request.comments {
            conversion.add_comments(&objects[*object], comments);
        }

        let load = |drafts: &[Draft]| {
            let text = write::yaml(HEADING, drafts);
            let mut builder = destination.load(&text, catalog, now);
            native.iter().for_each(|&exception| builder.add(exception.clone()));
            let set = builder.build_lazily();
            if let Some(fault) = set.problems(Level::Error).next() {
                return Err(Problem::new(format!("the import would not load: {}", fault.message)));
            }
            Ok((text, set))
        };
        let (mut text, mut converted) = load(&conversion.drafts)?;
        let mut after = objects.to_vec();
        if !objects.is_empty() {
            if conversion.drop_wider(&converted) {
                (text, converted) = load(&conversion.drafts)?;
            }
            after.iter_mut().flat_map(|it| &mut it.findings).for_each(|it| it.exception = None);
            converted.apply(&mut after, options);
        }

        let Conversion { drafts, sources, mut unconverted, .. } = conversion;
        let mut counts = BTreeMap::<Leeway, usize>::new();
        for leeway in sources.into_iter().flat_map(|(_, leeways)| leeways) {
            *counts.entry(leeway).or_default() += 1;
        }
        let caveats = counts.into_iter().map(|(leeway, count)| leeway.caveat(count)).collect();
        unconverted.sort();
        unconverted.dedup();
        Ok(Self { text, written: drafts.len(), native: native.len(), unconverted, caveats, after })
    }
}

impl<'a> Conversion<'a> {
    /// An exception with its source's reason and expiry.
    fn spec(&self, checks: &CheckSet, matching: Matching, source: &Provenance) -> ExceptionSpec {
        let id = |check: &_| self.request.catalog[*check].id.clone();
        ExceptionSpec {
            checks: match checks {
                CheckSet::All => vec!["*".to_owned()],
                CheckSet::Only(checks) => checks.iter().map(id).collect(),
            },
            r#match: matching,
            reason: source.reason.as_deref().or(self.request.reason).map(str::to_owned),
            expires: source.expires.map(date),
            ..ExceptionSpec::default()
        }
    }

    fn add(
        &mut self,
        stem: &str,
        spec: ExceptionSpec,
        source: &'a Provenance,
        mut leeways: Vec<Leeway>,
    ) {
        let has_two_bases =
            spec.r#match.files.is_some() && self.request.destination.has_two_bases();
        leeways.extend(has_two_bases.then_some(Leeway::TwoBases));
        let origin = source.file.as_ref().map(|file| match source.position {
            Some(at) => format!("From {file}:{}", at.line),
            None => format!("From {file}"),
        });
        let notes = leeways.iter().map(|leeway| format!("Unlike its source, {}.", leeway.effect()));
        let comments = Vec::from_iter(origin.into_iter().chain(notes));
        self.drafts.push(Draft::new(stem, &spec.checks.join(","), &comments, &spec));
        self.sources.push((source, leeways));
    }

    fn refuse(&mut self, source: &Provenance, why: &str) {
        let help = "keep it where it is, or write a native exception for it by hand";
        let problem = source.problem(format!("cannot convert `{}`: {why}", source.name));
        self.unconverted.push(problem.with_help(help));
    }

    fn add_faults(&mut self, diagnostics: &[Diagnostic]) {
        self.unconverted.extend(faulty_entries(diagnostics).map(|fault| Problem {
            message: format!("cannot convert a faulty entry: {}", fault.message),
            ..fault.clone()
        }));
    }

    /// Removes each draft that, as loaded, covers a finding that fails today. False if none does.
    fn drop_wider(&mut self, converted: &ExceptionSet) -> bool {
        let Request { objects, options, catalog, .. } = *self.request;
        let (inventory, mut matcher) =
            (Inventory::new(objects, options), Matcher::new(converted, options));
        let mut wider = AHashMap::new();
        for (index, object) in objects.iter().enumerate() {
            matcher.covers(&inventory.lineage(index), |finding, exception| {
                let (finding, draft) = (&object.findings[finding], exception as usize);
                if finding.exception.is_none() && draft < self.drafts.len() {
                    wider.entry(draft).or_insert((&object.resource, finding.check));
                }
            });
        }
        for (&draft, &(resource, check)) in &wider {
            let why = format!(
                "its native form would also except `{}` on {} `{}`",
                catalog[check].id, resource.kind, resource.name
            );
            self.refuse(self.sources[draft].0, &why);
        }
        let all =
            std::mem::take(&mut self.drafts).into_iter().zip(std::mem::take(&mut self.sources));
        let kept = all.enumerate().filter(|(draft, _)| !wider.contains_key(draft));
        (self.drafts, self.sources) = kept.map(|(_, both)| both).unzip();
        !wider.is_empty()
    }
}
