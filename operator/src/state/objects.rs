//! The watched objects, reduced to what is read of them, and who owns whom.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ahash::{AHashMap, AHashSet};
use jiff::{SignedDuration, Timestamp};
use kubesift_engine::cache::{Cache, Cached, Revision};
use kubesift_engine::checks::{CheckFailure, FailureCause};
use kubesift_engine::rego::ReadSet;
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Labels, Resource};
use rayon::prelude::*;

use super::Id;
use super::intake::OBJECTS_PER_TASK;
use super::judge::Judgement;
use super::news::Failing;
use super::snapshot::Snapshot;
use super::stops::evaluate_without;
use crate::api::{ApiKind, depth};
use crate::cluster::is_idle_revision;
use crate::nodes::job;
use crate::queue::Priority;
use crate::settings::Settings;

/// Real chains have at most three owners. This bounds a cycle.
pub(super) const MOST_OWNERS: usize = 8;

/// What is kept of one kind's objects.
#[derive(Debug)]
pub(super) struct Kept {
    pub kind: ApiKind,
    pub read_set: ReadSet,
}

/// All that can change an object's report. An update that leaves it equal causes no work.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Facts {
    pub resource: Resource,
    /// The fields that checks and exceptions read, as JSON.
    json: Box<str>,
    /// A Deployment's or ReplicaSet's, or the same on OpenShift.
    pub revision: Option<i64>,
    pub is_idle_revision: bool,
    /// When its deletion began.
    pub terminating_since: Option<Timestamp>,
    pub is_skipped: bool,
}

impl Facts {
    /// The object as far as checks and exceptions read it.
    pub fn value<'a>(&self, kept: &Kept, arena: &'a Arena) -> Value<'a> {
        // It was read once already, and has only shrunk since.
        kept.kind.read(&self.json, arena).unwrap_or(Value::Null)
    }
}

/// An object as it arrives.
pub(super) struct Reduced {
    facts: Arc<Facts>,
    kept: Arc<Kept>,
    generation: Option<i64>,
}

impl Reduced {
    pub fn of<'a>(
        object: Value<'a>,
        resource: Resource,
        kept: &'a Arc<Kept>,
        settings: &Settings,
        arena: &'a Arena,
    ) -> Self {
        let metadata = object.field("metadata").unwrap_or(Value::Null);
        let annotation = |key| metadata.at(&["annotations", key]).and_then(Value::as_str);
        let label = |key| resource.labels.get(key);
        // Anyone can set these, so they count only where our own Jobs and trivy-operator's run.
        let is_tooling = || match label("app.kubernetes.io/managed-by") {
            Some("trivy-operator" | "KubeEnforcer") => true,
            Some("kubesift") if label(job::LABEL).is_some() => true,
            None if label("app") == Some("kube-bench") => true,
            _ => annotation("control-plane.alpha.kubernetes.io/leader").is_some(),
        };
        let is_skipped = settings.skip_labels.iter().any(|key| label(key).is_some())
            || resource.namespace.as_deref() == Some(&settings.namespace) && is_tooling();
        // Binding a Pod to a node changes its `spec`, and not its generation.
        let generation = metadata.field("generation").filter(|_| &*resource.kind != "Pod");
        // For Rego that reads all of `metadata`, every update would otherwise be a change.
        let stable = metadata.children().filter(|(key, _)| key.as_str() != Some("resourceVersion"));
        let stable = (Value::String("metadata"), arena.object(stable));
        let visible = kept.read_set.project(arena.object(object.children().chain([stable])), arena);
        let facts = Facts {
            json: visible.to_string().into(),
            revision: annotation("deployment.kubernetes.io/revision")
                .or_else(|| annotation("openshift.io/deployment-config.latest-version"))
                .and_then(|number| number.parse().ok())
                .or_else(|| object.at(&["status", "latestVersion"])?.as_int()),
            is_idle_revision: is_idle_revision(object),
            terminating_since: terminating_since(metadata),
            is_skipped,
            resource,
        };
        Self {
            facts: facts.into(),
            kept: Arc::clone(kept),
            generation: generation.and_then(Value::as_int),
        }
    }
}

/// The timestamp is the end of the grace period, which the object's author chooses.
fn terminating_since(metadata: Value<'_>) -> Option<Timestamp> {
    let end: Timestamp = metadata.field("deletionTimestamp")?.as_str()?.parse().ok()?;
    let grace = metadata.field("deletionGracePeriodSeconds").and_then(Value::as_int);
    end.checked_sub(SignedDuration::from_secs(grace.unwrap_or(0))).ok()
}

#[derive(Debug)]
pub(super) struct Object {
    pub facts: Arc<Facts>,
    pub kept: Arc<Kept>,
    generation: Option<i64>,
    /// The controller that it claims.
    pub controller: Option<Id>,
    pub cached: Option<Cached>,
    pub judgement: Judgement,
    /// Reports copy labels and compliance counts passes, so both may change though the judgement
    /// does not.
    pub has_new_facts: bool,
    /// None until the first report of one that was there before us.
    pub failing: Option<Failing>,
}

impl Object {
    pub fn value<'a>(&self, arena: &'a Arena) -> Value<'a> {
        self.facts.value(&self.kept, arena)
    }

    pub fn namespace(&self) -> Option<Id> {
        self.facts.resource.namespace.as_deref().map(|name| Id::new(None, name))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Namespace {
    pub labels: Labels,
    pub uid: Id,
    pub is_terminating: bool,
}

impl Namespace {
    pub fn of(object: Value<'_>, resource: Resource) -> Self {
        let uid = Id::new(None, resource.uid.as_deref().unwrap_or_default());
        let deletion = object.at(&["metadata", "deletionTimestamp"]).and_then(Value::as_str);
        Self { labels: resource.labels, uid, is_terminating: deletion.is_some() }
    }
}

/// Sets of objects by another's ID. An empty set takes no room.
#[derive(Debug, Default)]
pub(super) struct Groups(AHashMap<Id, AHashSet<Id>>);

impl Groups {
    pub fn get(&self, group: Id) -> impl Iterator<Item = Id> {
        self.0.get(&group).into_iter().flatten().copied()
    }

    /// True if the group was empty.
    pub fn insert(&mut self, group: Id, member: Id) -> bool {
        let members = self.0.entry(group).or_default();
        members.insert(member) && members.len() == 1
    }

    /// True if the group is now empty.
    pub fn remove(&mut self, group: Id, member: Id) -> bool {
        let Entry::Occupied(mut members) = self.0.entry(group) else { return false };
        members.get_mut().remove(&member);
        members.get().is_empty() && members.remove().is_empty()
    }
}

#[derive(Debug, Default)]
pub(super) struct Objects {
    kinds: Vec<Arc<Kept>>,
    by_id: AHashMap<Id, Box<Object>>,
    /// By the controller that they claim, which need not exist.
    pub owned: Groups,
    in_namespace: Groups,
    /// By the object whose report they add something to.
    pub contributors: Groups,
    namespaces: AHashMap<Id, Namespace>,
    unevaluated: AHashSet<Id>,
    /// Those to be judged again, with all that they own.
    changed: AHashMap<Id, Priority>,
    /// Those to be judged again when their wait for an owner or namespace ends.
    pub waiting: BTreeSet<(Timestamp, Id)>,
    /// How many updates changed nothing that is read.
    pub unchanged: u64,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: Id) -> Option<&Object> {
        self.by_id.get(&id).map(|object| &**object)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut Object> {
        self.by_id.get_mut(&id).map(|object| &mut **object)
    }

    /// The known owners of an object, nearest first. None in a cycle.
    pub fn owners(&self, object: &Object) -> Vec<(Id, &Object)> {
        let owner = |owned: &Object| owned.controller.and_then(|id| Some((id, self.get(id)?)));
        let chain = std::iter::successors(owner(object), |(_, owned)| owner(owned));
        let chain: Vec<_> = chain.take(MOST_OWNERS + 1).collect();
        if chain.len() > MOST_OWNERS { Vec::new() } else { chain }
    }

    pub fn namespace(&self, id: Id) -> Option<&Namespace> {
        self.namespaces.get(&id)
    }

    pub fn kept(&self, kind: &ApiKind) -> Option<&Arc<Kept>> {
        self.kinds.iter().find(|kept| kept.kind == *kind)
    }

    /// Sets what is kept of the objects that arrive from now on.
    pub fn keep(&mut self, kind: &ApiKind, read_set: Option<ReadSet>) {
        self.kinds.retain(|kept| kept.kind != *kind);
        self.kinds.extend(read_set.map(|read_set| Arc::new(Kept { kind: kind.clone(), read_set })));
    }

    pub fn set_namespace(&mut self, id: Id, namespace: Option<Namespace>) {
        if self.namespaces.get(&id) != namespace.as_ref() {
            for member in self.in_namespace.get(id) {
                self.changed.entry(member).or_insert(Priority::Bulk);
            }
            match namespace {
                Some(namespace) => self.namespaces.insert(id, namespace),
                None => self.namespaces.remove(&id),
            };
        }
    }

    pub fn put(
        &mut self,
        id: Id,
        Reduced { facts, kept, generation }: Reduced,
        priority: Priority,
        is_new: bool,
    ) {
        let Resource { namespace, controller, .. } = &facts.resource;
        let controller = controller.as_ref().map(|it| Id::new(namespace.as_deref(), &it.uid));
        let former_controller = match self.by_id.entry(id) {
            Entry::Occupied(known) => {
                let known = known.into_mut();
                known.kept = kept;
                if known.facts == facts {
                    self.unchanged += 1;
                    return;
                }
                // A list may show another `spec` under the same generation: we keep more of it
                // now, or the cluster was restored from a backup.
                let is_vouched = priority == Priority::Fresh && !self.unevaluated.contains(&id);
                known.generation = generation.filter(|_| is_vouched);
                known.has_new_facts = true;
                known.facts = facts;
                std::mem::replace(&mut known.controller, controller)
            }
            Entry::Vacant(place) => {
                let (cached, judgement, has_new_facts) = Default::default();
                let object = Object {
                    facts,
                    kept,
                    generation,
                    controller,
                    cached,
                    judgement,
                    has_new_facts,
                    failing: is_new.then(Failing::default),
                };
                if let Some(namespace) = place.insert(Box::new(object)).namespace() {
                    self.in_namespace.insert(namespace, id);
                }
                None
            }
        };
        if former_controller != controller {
            self.change_controller(id, former_controller, controller);
        }
        self.unevaluated.insert(id);
        self.mark(id, priority);
    }

    /// Forgets an object, and gives the objects whose reports that changes.
    pub fn remove(&mut self, id: Id) -> [Option<Id>; 2] {
        let Some(object) = self.by_id.remove(&id) else { return [None; 2] };
        if let Some(namespace) = object.namespace() {
            self.in_namespace.remove(namespace, id);
        }
        self.change_controller(id, object.controller, None);
        self.mark(id, Priority::Fresh);
        let joined = object.judgement.contributes_to();
        if let Some(subject) = joined {
            self.contributors.remove(subject, id);
        }
        [Some(id), joined]
    }

    /// Whether an old ReplicaSet gets a report depends on whether it owns anything.
    fn change_controller(&mut self, id: Id, from: Option<Id>, to: Option<Id>) {
        let emptied = from.filter(|&owner| self.owned.remove(owner, id));
        let filled = to.filter(|&owner| self.owned.insert(owner, id));
        for owner in emptied.into_iter().chain(filled) {
            self.mark(owner, Priority::Bulk);
        }
    }

    fn mark(&mut self, id: Id, priority: Priority) {
        let marked = self.changed.entry(id).or_insert(priority);
        *marked = priority.max(*marked);
    }

    /// Has every object judged again and, if `evaluate`, offered to the checks first.
    pub fn mark_all(&mut self, evaluate: bool) {
        for &id in self.by_id.keys() {
            self.changed.entry(id).or_insert(Priority::Bulk);
            self.unevaluated.extend(evaluate.then_some(id));
        }
    }

    /// Brings the findings of changed objects up to date.
    pub fn evaluate(&mut self, snapshot: &Snapshot, cache: &Cache, now: Timestamp) {
        let ids = Vec::from_iter(std::mem::take(&mut self.unevaluated));
        let entries: Vec<_> = (ids.par_iter().with_min_len(OBJECTS_PER_TASK))
            .map_init(Arena::new, |arena, &id| {
                let object = self.get(id)?;
                arena.reset();
                let watched =
                    (object.value(arena), Revision { uid: id.0, generation: object.generation });
                let (checks, stops) = (snapshot.compiled.evaluated(), &snapshot.stops);
                let run = || {
                    let namespace = object.facts.resource.namespace.as_deref();
                    let stopped = stops.in_namespace(namespace);
                    let mut evaluation = evaluate_without(&stopped, checks, watched.0, now);
                    stops.note(id, namespace, &evaluation, checks);
                    // What was cut may have held a finding of any check.
                    if depth::is_cut(&object.facts.json) {
                        let live = checks.live_checks(&object.facts.resource.kind).into_iter();
                        evaluation.failures.extend(live.map(|check| CheckFailure {
                            check,
                            cause: FailureCause::Fault,
                            message: depth::fault(),
                        }));
                    }
                    evaluation
                };
                Some(cache.evaluate_watched(
                    checks,
                    watched,
                    object.cached.as_ref(),
                    arena,
                    now,
                    run,
                ))
            })
            .collect();
        for (id, cached) in ids.into_iter().zip(entries) {
            if let Some(object) = self.get_mut(id) {
                object.cached = cached;
            }
        }
        // Which objects a stopped check had reached depends on their order, so it fails on all.
        if snapshot.stops.has_grown() {
            for (&id, object) in &mut self.by_id {
                let namespace = object.facts.resource.namespace.as_deref();
                if !snapshot.stops.in_namespace(namespace).is_empty() {
                    object.cached = None;
                    self.unevaluated.insert(id);
                    self.changed.entry(id).or_insert(Priority::Bulk);
                }
            }
            self.evaluate(snapshot, cache, now);
        }
    }

    /// The objects to be judged again: those that changed, and all that they own.
    pub fn take_changed(&mut self, now: Timestamp) -> Vec<(Id, Priority)> {
        while let Some(&(_, id)) = self.waiting.first().filter(|(until, _)| *until <= now) {
            self.waiting.pop_first();
            self.mark(id, Priority::Bulk);
        }
        let mut open = Vec::from_iter(self.changed.iter().map(|(&id, &priority)| (id, priority)));
        let mut all = std::mem::take(&mut self.changed);
        while let Some((owner, priority)) = open.pop() {
            for id in self.owned.get(owner) {
                if all.get(&id).is_none_or(|&marked| marked < priority) {
                    all.insert(id, priority);
                    open.push((id, priority));
                }
            }
        }
        all.into_iter().collect()
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.waiting.first().map(|&(until, _)| until)
    }
}
