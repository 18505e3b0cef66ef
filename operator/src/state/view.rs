//! What admission may know of the state, readable from any thread while the state is busy.
//!
//! The maps are lock-free. The snapshot's lock is held only to swap or copy a pointer, and those
//! of its runaways only to read or raise a count.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use kubesift_engine::checks::Evaluation;
use kubesift_engine::exceptions::ExceptionSet;
use kubesift_engine::exceptions::rego::Runaways;
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Check, Checks, Labels, Resource, WORKLOAD_KINDS};
use tokio::sync::watch;

use super::objects::{Facts, Kept, MOST_OWNERS};
use super::snapshot::Snapshot;
use super::stops::with_failures;
use super::watches::Progress;
use super::{Id, State};
use crate::api::ApiKind;

#[derive(Default)]
pub(crate) struct View {
    policy: watch::Sender<Option<Policy>>,
    owners: papaya::HashMap<Id, Owner>,
    namespaces: papaya::HashMap<Id, Arc<Labels>>,
    /// For each workload kind, whether it is not watched or cannot be listed.
    blind: [AtomicBool; WORKLOAD_KINDS.len()],
}

/// The checks and exceptions that the reports are made with.
#[derive(Clone)]
pub(crate) struct Policy(Arc<Snapshot>);

/// A stored object that may control others.
#[derive(Clone)]
pub(crate) struct Owner {
    facts: Arc<Facts>,
    kept: Arc<Kept>,
}

impl View {
    /// None until checks, exceptions, namespaces and owners have all been listed.
    pub fn policy(&self) -> Option<Policy> {
        self.policy.borrow().clone()
    }

    pub fn namespace_labels(&self, name: &str) -> Option<Arc<Labels>> {
        self.namespaces.pin().get(&Id::new(None, name)).cloned()
    }

    /// Whether this is a workload kind whose objects no waiting would show us.
    pub fn is_blind_to(&self, kind: &str) -> bool {
        let mut kinds = WORKLOAD_KINDS.into_iter().zip(&self.blind);
        kinds.any(|(own, is_blind)| own == kind && is_blind.load(Ordering::Relaxed))
    }

    /// The stored controllers of an object, by UID and in its own namespace, nearest first. None
    /// in a cycle.
    pub fn owners(&self, resource: &Resource) -> Vec<Owner> {
        let known = self.owners.pin();
        let owner = |owned: &Resource| {
            known.get(&Id::new(owned.namespace.as_deref(), &owned.controller.as_ref()?.uid))
        };
        let chain = std::iter::successors(owner(resource), |owned| owner(owned.resource()));
        let chain: Vec<_> = chain.take(MOST_OWNERS + 1).cloned().collect();
        if chain.len() > MOST_OWNERS { Vec::new() } else { chain }
    }
}

impl Policy {
    pub fn checks(&self) -> &Checks {
        &self.0.compiled.checks
    }

    pub fn exceptions(&self) -> &ExceptionSet {
        &self.0.exceptions
    }

    /// What the `wanted` checks say of an object. Those that the audit has stopped fail without
    /// running, and nothing here stops one.
    pub fn evaluate(
        &self,
        object: Value<'_>,
        now: Timestamp,
        wanted: impl Fn(&Check) -> bool,
    ) -> Evaluation {
        let namespace = object.at(&["metadata", "namespace"]).and_then(Value::as_str);
        let (checks, stopped) = (self.checks(), self.0.stops.in_namespace(namespace));
        let runs = |check| wanted(&checks.catalog()[check]) && !stopped.contains(&check);
        with_failures(checks.evaluate_only(object, now, runs), &stopped, checks, object)
    }

    /// The Rego exceptions that the audit has stopped. It is a copy, so that no review stops one.
    pub fn runaways(&self) -> Runaways {
        self.0.runaways.clone()
    }

    /// A stand-in for each check that could not be loaded, and why.
    pub fn unloaded(&self) -> &[(Check, String)] {
        &self.0.compiled.unloaded
    }
}

impl Owner {
    pub fn resource(&self) -> &Resource {
        &self.facts.resource
    }

    /// The object as far as checks and exceptions read it.
    pub fn value<'a>(&self, arena: &'a Arena) -> Value<'a> {
        self.facts.value(&self.kept, arena)
    }
}

impl State {
    /// Keeps `view` up to date. Call this before the first change is applied.
    pub(crate) fn publish_to(&mut self, view: Arc<View>) {
        self.view = Some(view);
    }

    pub(super) fn publish_snapshot(&self) {
        if let Some(view) = &self.view {
            view.policy.send_replace(self.snapshot.clone().map(Policy));
        }
    }

    pub(super) fn publish_blind_spots(&self) {
        let Some(view) = &self.view else { return };
        for (kind, is_blind) in WORKLOAD_KINDS.into_iter().zip(&view.blind) {
            let progress = self.watches.progress_of(kind);
            is_blind.store(matches!(progress, None | Some(Progress::Failed)), Ordering::Relaxed);
        }
    }

    pub(super) fn publish_namespace(&self, id: Id) {
        let Some(view) = &self.view else { return };
        match self.objects.namespace(id) {
            Some(namespace) => {
                _ = view.namespaces.pin().insert(id, namespace.labels.clone().into())
            }
            None => _ = view.namespaces.pin().remove(&id),
        }
    }

    pub(super) fn publish_object(&self, id: Id) {
        let Some(view) = &self.view else { return };
        match self.objects.get(id) {
            Some(object) if may_control(&object.kept.kind) => {
                let (facts, kept) = (Arc::clone(&object.facts), Arc::clone(&object.kept));
                view.owners.pin().insert(id, Owner { facts, kept });
            }
            Some(_) => {}
            None => _ = view.owners.pin().remove(&id),
        }
    }
}

/// Workloads and custom kinds may. Pods, which are most of a cluster, are not worth the room.
fn may_control(kind: &ApiKind) -> bool {
    kind.kind != "Pod"
        && (WORKLOAD_KINDS.contains(&&*kind.kind) || !ApiKind::AUDITED.contains(kind))
}
