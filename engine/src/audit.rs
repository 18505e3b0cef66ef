//! An audit from end to end: each object on its own, on any thread, then all of them together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jiff::Timestamp;

use crate::checks::{CheckFailure, Evaluation, FailureCause};
use crate::compliance::{Assessor, Compliance, Evidence, Tally};
use crate::exceptions::is_cluster_scoped;
use crate::exceptions::rego::{RegoMatches, Runaways};
use crate::exceptions::{ExceptionSet, InlineExceptions, MatchOptions};
use crate::manifest::{self, Document};
use crate::report::Level;
use crate::value::{Arena, Value};
use crate::{Audited, CheckIndex, Checks, FieldPath, Position, Problem, Report, Resource};

/// A check that runs out of its budget on this many objects is stopped for the rest of the audit.
const MAX_EXHAUSTIONS: u32 = 4;

/// What an [`Audit`] needs besides checks and exceptions.
#[derive(Clone, Debug)]
pub struct AuditOptions {
    /// The time that Rego sees, and by which the expiry of comments is judged.
    pub now: Timestamp,
    /// Whether findings carry their source line.
    pub excerpts: bool,
    /// Whether `# kubesift:ignore:` and `# trivy:ignore:` comments count.
    pub inline_exceptions: bool,
    pub matching: MatchOptions,
}

impl AuditOptions {
    /// With no excerpts, and so that a manifest cannot except its own findings.
    pub fn at(now: Timestamp) -> Self {
        Self { now, excerpts: false, inline_exceptions: false, matching: MatchOptions::default() }
    }
}

/// Where an object was written.
#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub file: Option<&'s Arc<str>>,
    /// A field's place in that file, which for rendered text is not its place in the document.
    pub locate: &'s dyn Fn(&FieldPath) -> Option<Position>,
    /// Whether the document's positions are the file's.
    pub is_exact: bool,
    /// Whether the user wrote it, and so its comments may except findings.
    pub is_own: bool,
}

/// One object after its own part of an audit.
#[derive(Debug)]
pub struct Inspected {
    pub audited: Audited,
    pub failures: Vec<CheckFailure>,
    /// Only with a profile.
    pub evidence: Option<Box<Evidence>>,
    /// Its comments that are exceptions, if it has any.
    pub inline: Option<Box<InlineExceptions>>,
    /// What the Rego exceptions say of it. Its findings have been given the first that covers them.
    pub rego: RegoMatches,
}

/// One run of checks and exceptions over objects that belong together.
///
/// Any number of threads may inspect objects at once. [`Audit::finish`] then needs all of the
/// results, because an exception can depend on an object's owner or its Namespace. The
/// [crate's documentation](crate#an-audit) has an example.
#[derive(Debug)]
pub struct Audit<'a> {
    checks: &'a Checks,
    exceptions: &'a ExceptionSet,
    options: AuditOptions,
    /// Only with a profile.
    assessor: Option<Assessor>,
    /// By check: how often it has run out of its budget.
    exhaustions: Vec<AtomicU32>,
    runaways: Runaways,
}

impl<'a> Audit<'a> {
    pub fn new(checks: &'a Checks, exceptions: &'a ExceptionSet, options: AuditOptions) -> Self {
        let exhaustions = checks.catalog().iter().map(|_| AtomicU32::new(0)).collect();
        let assessor = checks.profile().map(|_| Assessor::new(checks));
        Self { checks, exceptions, options, assessor, exhaustions, runaways: Runaways::default() }
    }

    /// Runs the checks on each object of a YAML or JSON text, in parallel. The file is counted in
    /// `report`, and whatever in it is broken or no manifest joins the report's errors.
    pub fn inspect_file(&self, name: &str, text: &str, report: &mut Report) -> Vec<Inspected> {
        let file = Arc::from(name);
        let mut mapped = manifest::map_objects(text, |document, _| {
            let locate = &|field: &_| Some(document.position(field));
            self.inspect(
                document,
                Source { file: Some(&file), locate, is_exact: true, is_own: true },
            )
        });
        mapped.expect_manifests();
        let in_file = |problem: Problem| problem.in_file(Arc::clone(&file));
        report.errors.extend(mapped.errors.into_iter().map(in_file));
        report.warnings.extend(mapped.warnings.into_iter().map(in_file));
        report.files += 1;
        mapped.items
    }

    /// Runs the checks on an object that is in no file.
    pub fn inspect_value(&self, object: Value<'_>) -> Inspected {
        self.complete_value(object, self.evaluate(object))
    }

    /// The rest of [`Self::inspect_value`], for an evaluation that was made elsewhere.
    pub fn complete_value(&self, object: Value<'_>, evaluation: Evaluation) -> Inspected {
        self.with_rego(object, self.unlocated(object, evaluation))
    }

    /// Runs the checks on a document, and finds each finding's place in it.
    pub fn inspect(&self, document: &Document<'_>, source: Source<'_>) -> Inspected {
        self.locate(document, source, self.evaluate(document.value))
    }

    /// What the checks that have not been stopped say of an object.
    pub fn evaluate(&self, object: Value<'_>) -> Evaluation {
        let arena = Arena::new();
        let object = self.in_namespace(object, &arena).unwrap_or(object);
        let evaluation =
            self.checks.evaluate_only(object, self.options.now, |check| !self.is_stopped(check));
        for failure in evaluation.failures.iter().filter(|f| f.cause == FailureCause::Exhausted) {
            self.exhaustions[failure.check.0 as usize].fetch_add(1, Ordering::Relaxed);
        }
        evaluation
    }

    /// The object as `kubectl apply --namespace` would send it, if that differs.
    fn in_namespace<'v>(&'v self, object: Value<'v>, arena: &'v Arena) -> Option<Value<'v>> {
        let matching = &self.options.matching;
        let namespace = matching.namespace.as_deref().filter(|_| !matching.from_cluster)?;
        let resource = Resource::of(object);
        (resource.namespace.is_none() && !is_cluster_scoped(&resource)).then(|| {
            let metadata = object.field("metadata").unwrap_or(Value::Null);
            arena.with_field(
                object,
                "metadata",
                arena.with_field(metadata, "namespace", Value::String(namespace)),
            )
        })
    }

    /// The rest of [`Self::inspect`], for an evaluation that may come from a cache.
    pub fn locate(
        &self,
        document: &Document<'_>,
        source: Source<'_>,
        evaluation: Evaluation,
    ) -> Inspected {
        let mut inspected = self.unlocated(document.value, evaluation);
        let audited = &mut inspected.audited;
        audited.file = source.file.cloned();
        audited.position = (source.locate)(&FieldPath::default());
        for finding in &mut audited.findings {
            finding.position = (source.locate)(&finding.field);
            finding.excerpt = self.options.excerpts.then(|| document.excerpt(&finding.field));
        }
        if self.options.inline_exceptions && source.is_own {
            let mut inline = InlineExceptions::read(
                document,
                source.file,
                self.checks.catalog(),
                self.options.now,
            );
            if !source.is_exact {
                inline.forget_positions();
            }
            inline.apply(&mut audited.findings);
            inspected.inline = (!inline.is_empty()).then(|| Box::new(inline));
        }
        self.with_rego(document.value, inspected)
    }

    /// Rego exceptions need the object, so they cannot wait for the others.
    fn with_rego(&self, object: Value<'_>, mut inspected: Inspected) -> Inspected {
        let (rego, findings) = (self.exceptions.rego(), &mut inspected.audited.findings);
        inspected.rego = rego.matches(object, findings, self.options.now, &self.runaways);
        rego.record(&inspected.rego, findings);
        inspected
    }

    fn unlocated(
        &self,
        object: Value<'_>,
        Evaluation { findings, failures }: Evaluation,
    ) -> Inspected {
        let evidence = (self.assessor.as_ref())
            .map(|assessor| Box::new(assessor.evidence(self.checks, object, &findings, &failures)));
        let audited = Audited { resource: Resource::of(object), findings, ..Audited::default() };
        Inspected { audited, failures, evidence, inline: None, rego: RegoMatches::default() }
    }

    fn is_stopped(&self, check: CheckIndex) -> bool {
        self.exhaustions[check.0 as usize].load(Ordering::Relaxed) >= MAX_EXHAUSTIONS
    }

    /// Applies owners and exceptions, and adds all that went wrong to `report`, which holds what
    /// the caller knows: its own errors and warnings, and the counts of files.
    pub fn finish(self, mut inspected: Vec<Inspected>, report: Report) -> Report {
        let evidence =
            inspected.iter_mut().filter_map(|object| Some(*object.evidence.take()?)).collect();
        let mut report = self.collect(inspected, report);
        self.exceptions.apply(&mut report.objects, &self.options.matching);
        report.compliance = self.compliance(evidence, &report.objects);
        report
    }

    fn compliance(&self, evidence: Vec<Evidence>, objects: &[Audited]) -> Option<Compliance> {
        let (spec, catalog) = (self.checks.profile()?, self.checks.catalog());
        let checks = catalog.iter().map(|(index, _)| index);
        let stopped: Vec<_> = checks.filter(|&check| self.is_stopped(check)).collect();
        let mut tally = Tally::new(catalog);
        for (mut evidence, object) in evidence.into_iter().zip(objects) {
            stopped.iter().for_each(|&check| evidence.void(check));
            tally.add(&evidence.settled(&object.findings));
        }
        Some(Compliance::new(spec.clone(), catalog, &tally))
    }

    /// As [`Self::finish`], but before owners and the set of exceptions apply.
    pub fn collect(&self, mut inspected: Vec<Inspected>, mut report: Report) -> Report {
        report.catalog = self.checks.catalog().clone();
        report.warnings.extend_from_slice(self.checks.warnings());
        report.errors.extend(self.exceptions.problems(Level::Error).cloned());
        report.warnings.extend(self.exceptions.problems(Level::Warning).cloned());
        report.foreign_exceptions += self.exceptions.foreign();
        if inspected.is_empty() && report.errors.is_empty() {
            let help =
                "name a manifest, or a folder that holds `.yaml`, `.yml` or `.json` manifests";
            report.errors.push(Problem::new("there is nothing to audit").with_help(help));
        }
        self.settle_rego(&mut inspected, &mut report);
        let objects =
            inspected.into_iter().map(|object| self.gather(object, &mut report)).collect();
        report.objects = objects;
        self.drop_stopped_checks(&mut report);
        for problems in [&mut report.errors, &mut report.warnings] {
            problems.sort();
            problems.dedup();
        }
        report
    }

    /// Undoes the Rego exceptions that were stopped, and reports each that failed, once.
    fn settle_rego(&self, inspected: &mut [Inspected], report: &mut Report) {
        let (set, mut faults) = (self.exceptions.rego(), BTreeMap::new());
        for Inspected { audited, rego, .. } in inspected {
            set.retract(rego, &mut audited.findings, &self.runaways);
            for (exception, message) in &rego.faults {
                faults.entry(*exception).or_insert((&audited.resource, message, 0)).2 += 1;
            }
        }
        for (exception, (Resource { kind, name, .. }, message, count)) in faults {
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            let what = format!("could not run on {kind} `{name}`{others}: {message}");
            report.errors.push(set.exceptions()[exception as usize].problem(&what));
        }
        report.errors.extend(self.runaways.problems(set));
    }

    fn gather(
        &self,
        Inspected { audited, failures, inline, .. }: Inspected,
        report: &mut Report,
    ) -> Audited {
        let untold = |failure: &CheckFailure| {
            failure.cause != FailureCause::Broken && !self.is_stopped(failure.check)
        };
        for CheckFailure { check, message, .. } in failures.into_iter().filter(untold) {
            let (id, Resource { kind, name, .. }) = (&report.catalog[check].id, &audited.resource);
            let problem =
                Problem::new(format!("`{id}` could not check {kind} `{name}`: {message}"));
            report
                .errors
                .push(Problem { file: audited.file.clone(), ..problem.at(audited.position) });
        }
        if let Some(inline) = inline {
            report.foreign_exceptions += inline.foreign;
            for diagnostic in inline.diagnostics {
                let is_error = diagnostic.level == Level::Error;
                if is_error { &mut report.errors } else { &mut report.warnings }
                    .push(diagnostic.problem);
            }
        }
        audited
    }

    /// Which objects a stopped check had reached depends on the threads, but that it was stopped
    /// does not. So one error stands for all of its results.
    fn drop_stopped_checks(&self, report: &mut Report) {
        for (index, check) in
            self.checks.catalog().iter().filter(|(index, _)| self.is_stopped(*index))
        {
            report
                .objects
                .iter_mut()
                .for_each(|object| object.findings.retain(|f| f.check != index));
            let message = format!(
                "`{}` was stopped, and has no results: it ran out of steps or memory on {MAX_EXHAUSTIONS} objects",
                check.id
            );
            let help = "look for nested loops or a huge range in its Rego";
            report.errors.push(Problem::new(message).with_help(help));
        }
    }
}
