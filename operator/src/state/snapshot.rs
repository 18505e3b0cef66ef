//! Checks and exceptions, compiled and immutable.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ahash::AHashMap;
use jiff::Timestamp;
use kubesift_engine::checks::{self, Checks};
use kubesift_engine::compliance::{Assessor, resolve};
use kubesift_engine::exceptions::ExceptionSet;
use kubesift_engine::exceptions::rego::Runaways;
use kubesift_engine::rego::ReadSet;
use kubesift_engine::report::Level;
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Catalog, Check, CheckSources, Finding, Problem, Resource, Severity};
use serde::de::DeserializeSeed;

use super::objects::Object;
use super::policy::Sources;
use super::stops::Stops;
use super::{ExceptionState, Id};
use crate::settings::{POLICIES_CONFIG_MAP, Scope, Settings};
use crate::tenants::TenantLimits;

pub(super) struct Snapshot {
    pub scope: Scope,
    pub compiled: Arc<Compiled>,
    pub exceptions: ExceptionSet,
    /// What there is to say of exception objects.
    pub remarks: AHashMap<Id, Remark>,
    /// What could not be loaded, exception objects aside.
    pub problems: BTreeSet<Problem>,
    pub runaways: Runaways,
    /// Handed on while the checks stay the same, as their findings are.
    pub stops: Arc<Stops>,
}

/// The checks, which an edit of an exception object leaves as it is.
pub(super) struct Compiled {
    /// Those of reports and admission.
    pub checks: Checks,
    /// Those and the ones that only compliance specs need, if there are any. Its catalog differs
    /// only in what is on.
    wider: Option<Checks>,
    assessor: OnceLock<Assessor>,
    problems: Vec<Problem>,
    /// A stand-in for each check that could not be loaded, and why, to fail in reports.
    pub unloaded: Vec<(Check, String)>,
}

pub(super) struct Remark {
    /// None for one that is in effect.
    pub state: Option<ExceptionState>,
    pub message: Option<String>,
}

impl Snapshot {
    /// Takes the Rego and scope of `reused`, if given. `is_blind` says that the ConfigMap of
    /// policies cannot be read.
    pub fn new(
        sources: &Sources,
        settings: &Settings,
        reused: Option<&Self>,
        is_blind: bool,
        now: Timestamp,
    ) -> Self {
        let (scope, compiled) = match reused {
            Some(reused) => (reused.scope.clone(), Arc::clone(&reused.compiled)),
            None => {
                let scope = settings.scope(&sources.audit_config);
                let compiled = Arc::new(Compiled::new(sources, &scope, is_blind));
                (scope, compiled)
            }
        };
        let catalog = compiled.checks.catalog();
        let mut builder = ExceptionSet::builder(catalog, now).with_checks(compiled.evaluated());
        if let Some(reused) = reused {
            builder = builder.reusing(Arc::clone(reused.exceptions.rego()));
        }
        for file in &sources.files.exceptions {
            builder.add_file(&file.name, &file.text);
        }

        let named = settings.flags.namespaced_exception_checks.as_deref();
        let (limits, mut problems) = TenantLimits::new(catalog, named);
        let mut objects = Vec::from_iter(&sources.exceptions);
        objects.sort_unstable_by_key(|(_, object)| (&object.namespace, &object.name));
        let (mut remarks, mut arena) = (AHashMap::new(), Arena::new());
        for (&id, object) in objects {
            arena.reset();
            let value = arena.deserialize(&mut serde_json::Deserializer::from_str(&object.json));
            let (state, faults) = match limits.read(value.unwrap_or(Value::Null)) {
                Ok((exception, _)) if !exception.is_live(now) => {
                    (Some(ExceptionState::Expired), Vec::new())
                }
                Ok((exception, warning)) => {
                    builder.add(exception);
                    (None, Vec::from_iter(warning))
                }
                Err(faults) => (Some(ExceptionState::Invalid), faults),
            };
            let message = faults.first().map(describe);
            if state.is_some() || message.is_some() {
                remarks.insert(id, Remark { state, message });
            }
        }

        let exceptions = builder.build();
        problems.extend_from_slice(&sources.files.exception_problems);
        problems.extend(exceptions.problems(Level::Error).cloned());
        let problems = problems.into_iter().chain(compiled.problems.iter().cloned()).collect();
        let (runaways, stops) = Default::default();
        Self { scope, compiled, exceptions, remarks, problems, runaways, stops }
    }

    pub fn catalog(&self) -> &Catalog {
        self.compiled.checks.catalog()
    }

    pub fn reads_clock(&self, kind: &str) -> bool {
        self.compiled.evaluated().reads_clock(kind) || self.exceptions.rego().reads_clock(kind)
    }

    /// What must be kept of an object of this kind.
    pub fn read_set(&self, kind: &str) -> ReadSet {
        let mut read_set = ReadSet::clone(&self.compiled.evaluated().read_set(kind));
        read_set.union(&self.exceptions.rego().read_set(kind));
        read_set
    }

    /// Gives an object's findings the Rego exceptions that cover them.
    pub fn apply_rego(
        &self,
        object: &Object,
        findings: &mut [Finding],
        arena: &mut Arena,
        now: Timestamp,
    ) {
        let rego = self.exceptions.rego();
        if findings.is_empty() || rego.exceptions().is_empty() {
            return;
        }
        arena.reset();
        let matches = rego.matches(object.value(arena), findings, now, &self.runaways);
        rego.record(&matches, findings);
        for (exception, reason) in &matches.faults {
            let Resource { kind, name, .. } = &object.facts.resource;
            let what = format!("could not run on {kind} `{name}`: {reason}");
            let problem = rego.exceptions()[*exception as usize].problem(&what);
            tracing::warn!(error = problem.to_string(), "not excepted");
        }
    }

    /// The Rego exceptions that keep running out of their budget, and so except nothing.
    pub fn stopped(&self) -> Vec<Problem> {
        self.runaways.problems(self.exceptions.rego())
    }
}

impl Compiled {
    fn new(sources: &Sources, scope: &Scope, is_blind: bool) -> Self {
        let mut own = sources.files.checks.clone();
        own.builtin &= scope.builtin_checks;
        if own.severities.is_empty() {
            own.severities.clone_from(&scope.severities);
        }
        sources.policies.add_to(&mut own.modules, &mut own.kinds_by_file);
        let mut problems = sources.files.check_problems.clone();
        if is_blind {
            problems.push(Problem::new("cannot read this ConfigMap").in_file(POLICIES_CONFIG_MAP));
        }
        let (checks, faults) = Checks::compile(&own);
        let lost = problems.iter().chain(faults.iter().filter(|it| !is_accounted_for(it, &checks)));
        let unloaded = lost.map(|problem| (stand_in(problem, &own), describe(problem))).collect();
        problems.extend(faults.into_iter().chain(sources.policies.errors.iter().cloned()));

        let catalog = checks.catalog();
        let named = sources.spec_checks.iter().filter_map(|name| resolve(catalog, name).ok());
        let off = named.map(|check| &catalog[check]).filter(|check| !check.enabled);
        let off = Vec::from_iter(off.map(|check| check.id.clone()));
        let wider = (!off.is_empty()).then(|| {
            own.enable.extend(off);
            // A check that does not compile fails on each object, and so is not assessed.
            Checks::compile(&own).0
        });
        Self { checks, wider, assessor: OnceLock::new(), unloaded, problems }
    }

    /// The checks that run on watched objects.
    pub fn evaluated(&self) -> &Checks {
        self.wider.as_ref().unwrap_or(&self.checks)
    }

    pub fn assessor(&self) -> &Assessor {
        self.assessor.get_or_init(|| Assessor::new(self.evaluated()))
    }
}

/// Whether a fault is in a known check's package. Then that check fails by itself, or the module
/// is an exception, which excepts nothing.
fn is_accounted_for(fault: &Problem, checks: &Checks) -> bool {
    let module = checks.sources().modules.iter().find(|it| fault.file.as_ref() == Some(&it.name));
    let mut lines = module.into_iter().flat_map(|module| module.text.lines());
    let package = lines.find_map(|line| line.trim().strip_prefix("package "));
    package == Some("namespace.exceptions")
        || checks.catalog().iter().any(|(_, check)| Some(&*check.package) == package)
}

/// A check named after the module that should have held one. Its severity may have been any, and
/// reports count only known ones, so it is high.
fn stand_in(problem: &Problem, sources: &CheckSources) -> Check {
    let stated = problem.file.as_ref().and_then(|file| sources.kinds_by_file.get(file));
    Check {
        id: problem.file.as_deref().unwrap_or("kubesift").to_owned(),
        severity: Severity::High,
        kinds: checks::kinds(stated.into_iter().flatten().map(String::as_str)),
        title: "A check could not be loaded".to_owned(),
        ..Check::default()
    }
}

fn describe(problem: &Problem) -> String {
    match &problem.help {
        Some(help) => format!("{problem}; {help}"),
        None => problem.to_string(),
    }
}
