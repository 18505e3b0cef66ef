//! Finds exceptions that are broken, needless or wider than they should be.
//!
//! ```text
//! ExceptionSet ─▶ possible ─▶ redundancy ─▶ usage, comments ─▶ hygiene ─▶ source ─▶ Diagnostic
//!       └─ rego ─▶   └── implication ──┘     (with objects)
//! ```
//!
//! `never-matches`, `duplicate`, `shadowed` and `unused` tell the user to remove an entry, so each
//! is claimed only with a proof, and all of a run's claims hold together.

mod claim;
mod comments;
mod gaps;
mod hygiene;
mod implication;
mod kinds;
mod legacy;
mod objects;
mod possible;
mod redundancy;
mod rego;
mod source;
mod usage;

use ahash::AHashSet;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use self::claim::Claim;
use self::implication::Entry;
pub use self::objects::{Objects, Traces};
use self::possible::Possible;
use self::usage::Usage;
use crate::exceptions::{CheckSet, ExceptionSet, rule};
use crate::rego::SourceFile;
use crate::report::Diagnostic;
use crate::{Checks, Problem, Report};

pub const DEFAULT_EXPIRING_DAYS: u16 = 30;

#[derive(Clone, Debug)]
pub struct Options {
    pub now: Timestamp,
    /// How many days before its date an exception counts as expiring.
    pub expiring_days: u16,
    /// Names that [`switchable_rule`] gave.
    pub disabled: Vec<&'static str>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// By file and position.
    pub diagnostics: Vec<Diagnostic>,
    /// How many pairs of exceptions were compared, a measure of the work done.
    pub comparisons: usize,
}

impl Options {
    pub fn at(now: Timestamp) -> Self {
        Self { now, expiring_days: DEFAULT_EXPIRING_DAYS, disabled: Vec::new() }
    }

    fn wants(&self, rule: &str) -> bool {
        !self.disabled.contains(&rule)
    }

    fn expiring_within(&self) -> SignedDuration {
        SignedDuration::from_hours(24 * i64::from(self.expiring_days))
    }
}

/// The rule of this name, if it can be switched off.
pub fn switchable_rule(name: &str) -> Result<&'static str, Problem> {
    match rule::ALL.iter().find(|&&known| known == name.trim()) {
        Some(&rule::SYNTAX) => Err(Problem::new("`syntax` cannot be switched off")
            .with_help("a file that cannot be read is never clean")),
        Some(known) => Ok(known),
        None => Err(Problem::new(format!("no lint rule is called `{name}`"))
            .with_help(crate::exceptions::suggest(name, rule::ALL))),
    }
}

/// Lints a set that was built from `files`, whose lines the diagnostics then show.
pub fn lint(
    set: &ExceptionSet,
    files: &[SourceFile],
    checks: &Checks,
    objects: Option<&Objects<'_>>,
    options: &Options,
) -> Outcome {
    let catalog = checks.catalog();
    let definitions = rego::definitions(set, catalog);
    let live = set.exceptions().par_iter().enumerate().filter(|(_, it)| it.is_live(options.now));
    let mut entries: Vec<_> = live.map(|(number, it)| Entry::new(number, it)).collect();
    let plain = entries.len();
    entries.extend(definitions.iter().flat_map(rego::Definition::entries));
    let (plain, ways) = entries.split_at(plain);
    let usage = objects.map(|it| Usage::measure(set, &definitions, checks, it, options.now));
    let possible = Possible::new(checks, objects);

    // By number, the one reason to remove each exception.
    let mut needless = vec![None; set.exceptions().len() + set.rego().exceptions().len()];
    let refuted = (plain.par_iter().filter_map(|it| Some((it.number, possible.refute(it)?))))
        .chain(definitions.par_iter().filter_map(|it| Some((it.number, it.refute(&possible)?))));
    for (number, claim) in refuted.collect::<Vec<_>>() {
        let is_used = usage.as_ref().is_some_and(|usage| usage.is_used(number));
        needless[number] = Some(claim).filter(|claim| options.wants(claim.rule()) && !is_used);
    }
    let comparisons = redundancy::find(&entries, &mut needless, options);

    let judge = |ways: &[Entry<'_>], checks: Option<&CheckSet>, further: [Option<Claim>; 3]| {
        let of_use = || usage.as_ref()?.judge(ways, checks?).filter(|it| options.wants(it.rule()));
        let main = needless[ways[0].number].clone().or_else(of_use);
        let said = main.as_ref().map(Claim::rule);
        let is_news = move |claim: &Claim| match (said, claim.rule()) {
            (Some(rule::NEVER_MATCHES), rule::UNKNOWN_KIND) => false,
            (said, rule) => said != Some(rule),
        };
        let about = &ways[0].exception.provenance;
        let of_terms = [hygiene::missing_reason(about), hygiene::expiring(about, options)];
        main.into_iter().chain(further.into_iter().chain(of_terms).flatten().filter(is_news))
    };
    let of_plain = plain.par_iter().flat_map_iter(|it| {
        let further =
            [hygiene::too_broad(it, catalog), possible.misspelt_kind(it), hygiene::unindexed(it)];
        judge(std::slice::from_ref(it), Some(&it.exception.checks), further)
    });
    let mut claims: Vec<_> = of_plain.collect();
    for (it, ways) in definitions.iter().zip(ways.chunk_by(|a, b| a.number == b.number)) {
        let further = [
            it.too_broad(catalog),
            it.misspelt_kind(&possible),
            legacy::changed_reach(it, catalog),
        ];
        // What reads the clock may be needed at another time.
        let checks = Some(&it.exception.checks).filter(|_| !it.exception.reads_clock);
        claims.extend(judge(ways, checks, further));
    }
    claims.extend(set.diagnostics().iter().cloned().map(Claim::from));
    if let (Some(objects), Some(usage)) = (objects, &usage) {
        let kept = entries.iter().filter(|it| it.is_exact && needless[it.number].is_none());
        claims.extend(comments::judge(
            objects,
            usage,
            kept.map(|it| it.exception),
            catalog,
            options,
        ));
    }
    claims.retain(|claim| options.wants(claim.rule()));

    // conftest's exceptions stand among its checks.
    let modules = checks.sources().modules.iter().filter(|it| it.name.ends_with(".rego"));
    let mut diagnostics = source::show(claims, modules.chain(files));
    diagnostics.par_sort_by(|a, b| (&a.problem, a.rule).cmp(&(&b.problem, b.rule)));
    diagnostics.dedup();
    Outcome { diagnostics, comparisons }
}

/// Removes from an audit's errors and warnings those that are reported as diagnostics.
pub fn drop_diagnosed<'d>(
    diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
    from: &mut Report,
) {
    let diagnosed: AHashSet<_> = diagnostics.into_iter().map(|found| &found.problem).collect();
    from.errors.retain(|problem| !diagnosed.contains(problem));
    from.warnings.retain(|problem| !diagnosed.contains(problem));
}
