//! Compares the reports that should exist with those that do, by digest.

use std::cmp::Ordering;

use ahash::AHashMap;
use jiff::Timestamp;
use kubesift_engine::value::Arena;
use kubesift_engine::{Digest, Resource};
use rayon::prelude::*;
use serde_json::json;

use super::intake::OBJECTS_PER_TASK;
use super::judge::Place;
use super::snapshot::Snapshot;
use super::watches::{Progress, Role};
use super::{Id, State, Target, Write, news};
use crate::api::Method;
use crate::nodes::NODE;
use crate::queue::Priority;
use crate::reports::{ReportKind, Stored, naming};
use crate::settings::Settings;

/// Where a report is.
#[derive(Clone, Debug)]
pub(super) struct Address {
    pub kind: &'static ReportKind,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
}

impl Address {
    /// Where trivy-operator would put an object's report.
    fn usual(kind: &'static ReportKind, subject: &Resource) -> Self {
        Self { kind, namespace: subject.namespace.clone(), name: kind.name_for(subject).into() }
    }

    pub fn id(&self) -> Id {
        Id::new(self.namespace.as_deref(), &format!("{}/{}", self.kind.api.kind, self.name))
    }
}

#[derive(Debug)]
pub(super) struct Slot {
    pub address: Address,
    /// The object that should have its report here, and that report's digest.
    wanted: Option<(Id, Digest)>,
    stored: Option<Stored>,
    /// The newest resource version heard of, a deletion's too. Answers to our writes and the watch
    /// can overtake each other.
    version: Box<str>,
    /// The digests of what we last sent and of what was stored for it. They differ if an admission
    /// webhook or another schema alters reports, and writing again would never help.
    accepted: Option<(Digest, Digest)>,
}

/// How far to trust the resource version of a stored report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sighting {
    /// A list is the truth even if versions have gone back, as after a restore from backup.
    Listed,
    /// It counts if it is newer than what we know.
    Newer,
}

/// What an object that has reports holds.
#[derive(Debug, Default)]
struct Claim {
    slots: Box<[Id]>,
    /// The exception objects that cover its findings, each once for every finding.
    covering: Box<[Id]>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    slots: AHashMap<Id, Box<Slot>>,
    claims: AHashMap<Id, Claim>,
}

/// Resource versions are decimal numbers of any length.
pub(super) fn compare_versions(a: &str, b: &str) -> Ordering {
    (a.len(), a).cmp(&(b.len(), b))
}

impl Ledger {
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.slots.keys().copied()
    }

    pub fn has(&self, id: Id) -> bool {
        self.slots.contains_key(&id)
    }

    /// Each report that should exist, and its object.
    pub fn wanted(&self) -> impl Iterator<Item = (&Address, Id)> {
        self.slots.values().filter_map(|slot| Some((&slot.address, slot.wanted?.0)))
    }

    fn slot(&mut self, address: Address) -> &mut Slot {
        self.slots.entry(address.id()).or_insert_with(|| {
            let (wanted, stored, version, accepted) = Default::default();
            Box::new(Slot { address, wanted, stored, version, accepted })
        })
    }

    pub fn put(&mut self, address: Address, stored: Stored, sighting: Sighting) {
        self.slot(address).store(stored, sighting);
    }

    /// Notes that a report is gone, unless its `last` state shows that we have made a new one since.
    pub fn remove(&mut self, id: Id, last: Option<&Stored>) -> bool {
        let Some(slot) = self.slots.get_mut(&id) else { return true };
        if let Some(last) = last {
            if compare_versions(&last.version, &slot.version).is_lt() {
                return slot.stored.is_none();
            }
            slot.version.clone_from(&last.version);
        }
        slot.stored = None;
        self.drop_if_empty(id);
        true
    }

    /// Takes the answer to our write, and gives the report's kind if it now exists.
    pub fn written(
        &mut self,
        id: Id,
        write: &Write,
        answer: &str,
        settings: &Settings,
    ) -> Option<&'static ReportKind> {
        let slot = self.slots.get_mut(&id)?;
        if write.method == Method::DELETE {
            slot.stored.take_if(|stored| write.body["preconditions"]["uid"] == *stored.uid);
            self.drop_if_empty(id);
            return None;
        }
        let (kind, arena) = (slot.address.kind, Arena::new());
        let stored = Stored::of(kind.api.read_cut(answer, &arena).ok()?, kind, settings, &arena);
        slot.accepted = Some((Stored::digest_of(&write.body, settings), stored.digest));
        slot.store(stored, Sighting::Newer);
        slot.stored.is_some().then_some(kind)
    }

    fn release(&mut self, id: Id, subject: Id) {
        if let Some(slot) = self.slots.get_mut(&id) {
            slot.wanted.take_if(|wanted| wanted.0 == subject);
            self.drop_if_empty(id);
        }
    }

    fn drop_if_empty(&mut self, id: Id) {
        if self.slots.get(&id).is_some_and(|slot| slot.wanted.is_none() && slot.stored.is_none()) {
            self.slots.remove(&id);
        }
    }
}

impl Slot {
    fn store(&mut self, stored: Stored, sighting: Sighting) {
        if sighting == Sighting::Listed || compare_versions(&stored.version, &self.version).is_gt()
        {
            self.version.clone_from(&stored.version);
            self.stored = Some(stored);
        }
    }

    fn owner(&self) -> Option<Id> {
        let owner = self.stored.as_ref()?.owner.as_ref()?;
        Some(Id::new(self.address.namespace.as_deref(), &owner.uid))
    }
}

impl State {
    /// Works out the digests of the reports whose content may have changed.
    pub(super) fn draft_reports(&mut self, snapshot: &Snapshot) {
        let subjects = Vec::from_iter(std::mem::take(&mut self.redraft));
        let drafts: Vec<_> = (subjects.par_iter().with_min_len(OBJECTS_PER_TASK))
            .map(|&(id, _)| {
                let Some((content, covering)) = self.content(id, snapshot) else {
                    return Default::default();
                };
                let subject = &content.subject.resource;
                let reports = content.kinds(&self.settings).map(|kind| {
                    let draft = kind.draft("", &content, &self.settings);
                    (Address::usual(kind, subject), Stored::digest_of(&draft, &self.settings))
                });
                let known = self.objects.get(id).and_then(|object| object.failing.as_deref());
                let is_assessed = self.standards.is_in_use();
                let evidence = is_assessed.then(|| self.evidence(id, &content, snapshot)).flatten();
                (Vec::from_iter(reports), covering, Some(news::compare(&content, known)), evidence)
            })
            .collect();

        for ((subject, priority), (reports, covering, news, evidence)) in
            subjects.into_iter().zip(drafts)
        {
            self.standards.assess(subject, evidence);
            if let Some((object, (failing, event))) = self.objects.get_mut(subject).zip(news) {
                object.failing = Some(failing);
                self.events.extend(event);
            }
            let former = self.ledger.claims.remove(&subject).unwrap_or_default();
            self.statuses.recount(&former.covering, &covering);
            let mut slots = Vec::new();
            for (usual, digest) in reports {
                let address = self.address_for(subject, usual, &former.slots);
                slots.push(address.id());
                self.ledger.slot(address).wanted = Some((subject, digest));
            }
            for &id in former.slots.iter().filter(|id| !slots.contains(id)) {
                self.ledger.release(id, subject);
            }
            // It may have a report from before we started, which it should now lose.
            let resource = self.objects.get(subject).map(|object| &object.facts.resource);
            let usual = resource.filter(|_| slots.is_empty()).into_iter().flat_map(|resource| {
                let kinds = ReportKind::possible(resource, &self.settings);
                kinds.map(|kind| Address::usual(kind, resource).id())
            });
            let touched = usual.chain(slots.iter().chain(&former.slots).copied());
            let touched = touched.filter(|id| self.ledger.slots.contains_key(id));
            self.due.extend(touched.map(|id| (Target::Report(id), priority)));
            if !slots.is_empty() {
                let claim = Claim { slots: slots.into(), covering: covering.into() };
                self.ledger.claims.insert(subject, claim);
            }
        }
    }

    /// The usual address, unless another object has it: names are hashed to 32 bits, and anyone can
    /// name an object after another's hash.
    fn address_for(&self, subject: Id, usual: Address, held: &[Id]) -> Address {
        let identity = |id| {
            let Resource { api_version, kind, name, .. } = &self.objects.get(id)?.facts.resource;
            Some((api_version, kind, name))
        };
        // One of the same name is its predecessor, whose deletion we are about to see.
        let is_rival = |other| identity(other).is_some_and(|it| Some(it) != identity(subject));
        let slot = self.ledger.slots.get(&usual.id());
        let holder = slot.and_then(|slot| slot.wanted.map(|wanted| wanted.0).or(slot.owner()));
        let uid = self.objects.get(subject).and_then(|it| it.facts.resource.uid.as_deref());
        let name = format!("{}-{}", usual.name, naming::hash(uid.unwrap_or_default())).into();
        let spare = Address { name, ..usual.clone() };
        if holder.is_some_and(is_rival) || held.contains(&spare.id()) { spare } else { usual }
    }

    /// Has every report looked at again. One that needs no write costs none.
    pub(super) fn review_reports(&mut self) {
        self.due.extend(self.ledger.ids().map(|id| (Target::Report(id), Priority::Bulk)));
    }

    pub(super) fn report_write(
        &self,
        id: Id,
        snapshot: &Snapshot,
        now: Timestamp,
    ) -> Option<Write> {
        let slot = self.ledger.slots.get(&id)?;
        let Address { kind, namespace, name } = &slot.address;
        if !self.watches.is_listed(&Role::Reports(kind)) {
            return None;
        }
        let (kind, namespace) = (*kind, namespace.as_deref());
        let write = |method, path, body| {
            Some(Write { kind: &kind.api, namespace: namespace.map(Box::from), method, path, body })
        };
        let Some((subject, wanted)) = slot.wanted else {
            let stored =
                slot.stored.as_ref().filter(|stored| self.is_stale(slot, stored, snapshot))?;
            let options = json!({"preconditions": {"uid": stored.uid}});
            return write(Method::DELETE, kind.api.object_path(namespace, name), options);
        };
        let is_right = |stored: &Stored| {
            stored.digest == wanted || slot.accepted == Some((wanted, stored.digest))
        };
        if slot.stored.as_ref().is_some_and(is_right) {
            return None;
        }
        let mut draft = kind.draft(name, &self.content(subject, snapshot)?.0, &self.settings);
        kind.stamp(&mut draft, now);
        let Some(stored) = &slot.stored else {
            return write(Method::POST, kind.api.path(namespace), draft);
        };
        stored.carry_into(&mut draft);
        write(Method::PUT, kind.api.object_path(namespace, name), draft)
    }

    /// Whether to delete a report that no object wants. Not knowing its object is never a reason:
    /// if that is gone, the garbage collector deletes the report.
    fn is_stale(&self, slot: &Slot, stored: &Stored, snapshot: &Snapshot) -> bool {
        stored.is_managed
            && match (slot.owner().and_then(|id| self.objects.get(id)), &stored.owner) {
                (Some(object), _) => {
                    !matches!(object.judgement.place, Place::Unchanged | Place::Waiting(_))
                }
                (None, Some(owner))
                    if *owner.kind == NODE.kind
                        && slot.address.kind.is_for_nodes()
                        && self.settings.collects_nodes() =>
                {
                    self.fleet.is_out_of_scope(&owner.name)
                }
                // Only if its kind is known not to be audited.
                (None, Some(owner)) => {
                    self.watches.is_listed(&Role::AuditConfig)
                        && !snapshot.scope.has_kind(&owner.kind)
                        && self.watches.progress_of(&owner.kind).is_none()
                }
                (None, None) => self.watches.object_kinds().all(|it| it.1 != Progress::Failed),
            }
    }
}
