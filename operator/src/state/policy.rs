//! The sources of checks and exceptions, and how a change to them takes effect.

use std::collections::BTreeSet;
use std::sync::Arc;

use ahash::AHashMap;
use jiff::{SignedDuration, Timestamp};
use kubesift_engine::cache::CLOCK_TICK_SECONDS;
use kubesift_engine::policies_config::PoliciesConfig;
use kubesift_engine::rego::SourceFile;
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{CheckSources, Problem, Resource, WORKLOAD_KINDS};

use super::snapshot::Snapshot;
use super::watches::{Progress, Role};
use super::{Id, State};
use crate::api::{ApiKind, Selection};
use crate::nodes::NODE_INFO;
use crate::queue::Priority;
use crate::reports::REPORT_KINDS;
use crate::settings::Data;

/// Changes gather for this long, and for [`GATHER_PER_OBJECT`] more, so that a burst of them costs
/// a few snapshots and matching again never takes most of the time.
const GATHER: SignedDuration = SignedDuration::from_millis(50);
const GATHER_PER_OBJECT: SignedDuration = SignedDuration::from_micros(20);

/// The checks and exceptions that the command line names.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub checks: CheckSources,
    pub exceptions: Vec<SourceFile>,
    /// The files of checks and data that could not be read.
    pub check_problems: Vec<Problem>,
    pub exception_problems: Vec<Problem>,
}

/// An `AuditException` or `ClusterAuditException`, without what a write of its status changes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct ExceptionObject {
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub json: Box<str>,
}

impl ExceptionObject {
    pub fn of<'a>(object: Value<'a>, resource: Resource, arena: &'a Arena) -> Self {
        let pick = |object: Value<'a>, keys: &[&str]| {
            let is_picked = |key: Value<'_>| key.as_str().is_some_and(|key| keys.contains(&key));
            arena.collect(object.children().filter(|&(key, _)| is_picked(key)))
        };
        let metadata =
            pick(object.field("metadata").unwrap_or(Value::Null), &["name", "namespace"]);
        let mut fields = pick(object, &["apiVersion", "kind", "spec"]);
        fields.push((Value::String("metadata"), Value::object(metadata)));
        let json = Value::object(fields).to_string().into();
        Self { namespace: resource.namespace, name: resource.name, json }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sources {
    pub files: Files,
    pub audit_config: Data,
    pub policies: PoliciesConfig,
    pub exceptions: AHashMap<Id, ExceptionObject>,
    /// The names of checks in compliance specs.
    pub spec_checks: BTreeSet<String>,
    /// Whether the last snapshot is out of date, and then whether its checks may be.
    changed: Option<bool>,
    gather_until: Option<Timestamp>,
    /// When the last snapshot lapses: an exception expires, or Rego reads the clock.
    lapses: Option<Timestamp>,
}

impl Sources {
    pub fn new(files: Files) -> Self {
        Self { files, changed: Some(true), ..Self::default() }
    }

    pub fn touch(&mut self, checks_too: bool) {
        self.changed = self.changed.max(Some(checks_too));
    }

    pub fn has_changed(&self) -> bool {
        self.changed.is_some()
    }

    pub fn set_files(&mut self, files: Files) {
        self.files = files;
        self.touch(true);
    }

    pub fn set_audit_config(&mut self, data: Data) {
        if std::mem::replace(&mut self.audit_config, data) != self.audit_config {
            self.touch(true);
        }
    }

    pub fn set_policies(&mut self, policies: PoliciesConfig) {
        if std::mem::replace(&mut self.policies, policies) != self.policies {
            self.touch(true);
        }
    }

    pub fn set_spec_checks(&mut self, names: BTreeSet<String>) {
        if std::mem::replace(&mut self.spec_checks, names) != self.spec_checks {
            self.touch(true);
        }
    }

    /// True if this is a change.
    pub fn set_exception(&mut self, id: Id, exception: Option<ExceptionObject>) -> bool {
        if self.exceptions.get(&id) == exception.as_ref() {
            return false;
        }
        match exception {
            Some(exception) => self.exceptions.insert(id, exception),
            None => self.exceptions.remove(&id),
        };
        self.touch(false);
        true
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.gather_until.into_iter().chain(self.lapses).min()
    }
}

impl State {
    /// Makes a new snapshot if one is due, and puts it into effect once its lists are done.
    pub(super) fn refresh_snapshot(&mut self, now: Timestamp) {
        let waits_for = |state: &Self, wanted: fn(&Role) -> bool| {
            state.watches.iter().any(|it| it.progress == Progress::Waiting && wanted(&it.role))
        };
        if waits_for(self, Role::is_policy) {
            return;
        }
        let latest = self.pending.as_ref().or(self.snapshot.as_ref()).cloned();
        if self.sources.has_changed() {
            let size = self.objects.len() + self.sources.exceptions.len();
            let gather = GATHER + GATHER_PER_OBJECT * i32::try_from(size).unwrap_or(i32::MAX);
            self.sources.gather_until.get_or_insert(now + gather);
        }
        if latest.is_none() || self.sources.wake_at().is_some_and(|due| due <= now) {
            self.propose(latest.as_deref(), now);
        }
        if !waits_for(self, |_| true)
            && let Some(snapshot) = self.pending.take()
        {
            self.activate(snapshot);
        }
    }

    fn propose(&mut self, latest: Option<&Snapshot>, now: Timestamp) {
        let keeps_checks = self.sources.changed.take() != Some(true);
        let is_blind = self.settings.audit_enabled && !self.watches.is_listed(&Role::Policies);
        let reused = latest.filter(|_| keeps_checks);
        let mut snapshot = Snapshot::new(&self.sources, &self.settings, reused, is_blind, now);
        let digest = snapshot.compiled.evaluated().digest();
        if let Some(same) = latest.filter(|latest| latest.compiled.evaluated().digest() == digest) {
            snapshot.stops = Arc::clone(&same.stops);
        }
        for problem in &snapshot.problems {
            if latest.is_none_or(|latest| !latest.problems.contains(problem)) {
                tracing::warn!(error = problem.to_string(), help = problem.help, "not loaded");
            }
        }
        if !keeps_checks {
            self.plan_watches(&snapshot);
        }
        let next_tick = (now.as_second() / CLOCK_TICK_SECONDS + 1) * CLOCK_TICK_SECONDS;
        let tick = Timestamp::from_second(next_tick).ok().filter(|_| self.reads_clock(&snapshot));
        self.sources.lapses = snapshot.exceptions.next_expiry().into_iter().chain(tick).min();
        self.sources.gather_until = None;
        self.pending = Some(Arc::new(snapshot));
    }

    /// Watches the kinds that a snapshot needs, and lists again those of which it reads more.
    fn plan_watches(&mut self, snapshot: &Snapshot) {
        // Only some clusters have every kind that `Workload` stands for.
        let named = snapshot.scope.kinds.iter().filter(|name| !WORKLOAD_KINDS.contains(&&***name));
        let mut lacks_kind = false;
        for name in named.filter(|name| self.resolve(name).is_empty()) {
            tracing::warn!(
                kind = name,
                "not audited: it is a Secret or a report, or its CRD is not installed yet"
            );
            lacks_kind = true;
        }
        if lacks_kind && self.watches.iter().all(|watch| watch.role != Role::Definitions) {
            self.watches.start(Role::Definitions, Selection::new(&ApiKind::DEFINITION, None));
        }
        for kind in self.kinds_for(snapshot) {
            let kept = self.objects.kept(&kind).map(|kept| &kept.read_set);
            let mut read_set = snapshot.read_set(&kind.kind);
            if !kept.is_some_and(|kept| kept.covers(&read_set)) {
                kept.inspect(|kept| read_set.union(kept));
                self.objects.keep(&kind, Some(read_set));
                let selection = Selection::new(&kind, self.settings.sole_namespace());
                self.watches.start(Role::Objects(kind), selection);
            }
        }
    }

    /// Notes the kind that a CRD serves, if any. One that is known keeps its version.
    pub(super) fn set_definition(&mut self, id: Id, kind: Option<ApiKind>) {
        let known = self.served.iter().position(|known| Id::new(None, &known.resource()) == id);
        let changed = match (known, kind) {
            (None, Some(kind)) => {
                self.served.push(kind.clone());
                kind
            }
            (Some(place), None) => self.served.remove(place),
            _ => return,
        };
        let latest = self.pending.as_ref().or(self.snapshot.as_ref());
        if latest.is_some_and(|latest| latest.scope.has_kind(&changed.kind)) {
            self.sources.touch(true);
        }
    }

    fn reads_clock(&self, snapshot: &Snapshot) -> bool {
        self.watches.object_kinds().any(|(kind, _)| snapshot.reads_clock(&kind.kind))
            || self.settings.collects_nodes() && snapshot.reads_clock(&NODE_INFO.kind)
    }

    /// Any audited workload needs all the others, as its owners or for what they add.
    fn kinds_for(&self, snapshot: &Snapshot) -> Vec<ApiKind> {
        let has_workloads = WORKLOAD_KINDS.iter().any(|kind| snapshot.scope.has_kind(kind));
        let workloads = WORKLOAD_KINDS.into_iter().filter(|_| has_workloads);
        let names = snapshot.scope.kinds.iter().map(String::as_str).chain(workloads);
        names.flat_map(|name| self.resolve(name)).collect()
    }

    fn resolve(&self, name: &str) -> Vec<ApiKind> {
        let is_named = |kind: &ApiKind| kind.kind.eq_ignore_ascii_case(name);
        match ApiKind::AUDITED.into_iter().find(is_named) {
            Some(built_in) => vec![built_in],
            // Reports on reports would never end.
            None if REPORT_KINDS.iter().any(|report| is_named(&report.api)) => Vec::new(),
            None => self.served.iter().filter(|kind| is_named(kind)).cloned().collect(),
        }
    }

    fn activate(&mut self, snapshot: Arc<Snapshot>) {
        let former = self.snapshot.replace(Arc::clone(&snapshot));
        self.publish_snapshot();
        former.as_ref().inspect(|former| self.announce_lapses(former, &snapshot));
        let keeps_checks =
            former.is_some_and(|former| Arc::ptr_eq(&former.compiled, &snapshot.compiled));
        self.objects.mark_all(!keeps_checks || self.reads_clock(&snapshot));
        self.statuses.review();
        if keeps_checks {
            return;
        }
        self.standards.start_over(snapshot.catalog());
        let wanted = self.kinds_for(&snapshot);
        let watched = self.watches.object_kinds().map(|(kind, _)| kind.clone());
        for kind in Vec::from_iter(watched.filter(|kind| !wanted.contains(kind))) {
            self.objects.keep(&kind, None);
            let role = Role::Objects(kind);
            self.watches.stop(&role).into_iter().for_each(|id| self.remove(&role, id));
        }
        // Titles, severities and load errors may have changed where findings have not.
        self.redraft.extend(self.ledger.wanted().map(|(_, subject)| (subject, Priority::Bulk)));
        self.review_reports();
    }
}
