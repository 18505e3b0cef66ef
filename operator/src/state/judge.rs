//! Decides whose report shows an object's findings, and which exceptions cover them.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kubesift_engine::cache::Compact;
use kubesift_engine::exceptions::{self, Lineage, MatchOptions, Matcher};
use kubesift_engine::value::Arena;
use kubesift_engine::{Finding, Provenance};
use rayon::prelude::*;

use super::intake::OBJECTS_PER_TASK;
use super::objects::Object;
use super::snapshot::Snapshot;
use super::watches::{Progress, Role};
use super::{Id, State};

/// How long an object waits for an owner or namespace that we have not seen. Watches run apart,
/// so an owner may be about to arrive, or have just gone with the garbage collector close behind.
/// A false claim hides an object no longer than this.
pub(super) const OWNER_WAIT: SignedDuration = SignedDuration::from_secs(30);

/// How long an object that is being deleted is left alone. A finalizer or a long grace period can
/// keep it at work for ever, so after that it is audited again.
const DELETION_WAIT: SignedDuration = SignedDuration::from_mins(5);

/// Where an object's findings are reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    Own,
    /// In this owner's report, as far as its owners do not have them too.
    Joins(Id),
    Nowhere,
    /// Its namespace is going, or its kind cannot be listed: its report is left alone.
    #[default]
    Unchanged,
    /// As `Unchanged`, until then.
    Waiting(Timestamp),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Judgement {
    pub place: Place,
    /// When its wait for an owner or namespace ends or ended.
    wait: Option<Timestamp>,
    /// Only if it has something to report.
    pub evaluation: Option<Arc<Compact>>,
    /// The places in `evaluation` of the findings to report.
    shown: Box<[u32]>,
    /// Every exception of those, by place. A finding's first is the one to report.
    covers: Box<[(u32, Arc<Provenance>)]>,
}

impl Judgement {
    /// The owner whose report this adds something to.
    pub fn contributes_to(&self) -> Option<Id> {
        match self.place {
            Place::Joins(subject) if self.evaluation.is_some() => Some(subject),
            _ => None,
        }
    }

    /// Each finding to report, and all the exceptions that cover it.
    pub fn findings(&self) -> impl Iterator<Item = (Finding, &[(u32, Arc<Provenance>)])> {
        self.shown.iter().filter_map(|&place| {
            let covers = &self.covers[self.covers.partition_point(|cover| cover.0 < place)..];
            let covers = &covers[..covers.partition_point(|cover| cover.0 == place)];
            let exception = covers.first().map(|(_, exception)| Arc::clone(exception));
            Some((
                Finding { exception, ..self.evaluation.as_ref()?.finding(place as usize) },
                covers,
            ))
        })
    }
}

impl State {
    /// Judges the objects that changed, and notes the reports that this changes.
    pub(super) fn judge(&mut self, snapshot: &Snapshot, now: Timestamp) {
        let changed = self.objects.take_changed(now);
        let options = MatchOptions { from_cluster: true, ..MatchOptions::default() };
        let tools = || (Matcher::new(&snapshot.exceptions, &options), Arena::new());
        let judgements: Vec<_> = (changed.par_iter().with_min_len(OBJECTS_PER_TASK))
            .map_init(tools, |(matcher, arena), &(id, _)| {
                let object = self.objects.get(id)?;
                let owners = self.objects.owners(object);
                let wait = (self.lacks_surroundings(object, &owners))
                    .then(|| object.judgement.wait.unwrap_or(now + OWNER_WAIT));
                let place = match wait {
                    Some(until) if now < until => Place::Waiting(until),
                    _ => self.place(id, object, &owners, snapshot, now),
                };
                let mut judgement = Judgement { place, wait, ..Judgement::default() };
                if matches!(place, Place::Own | Place::Joins(_)) {
                    let mut chain = vec![with_findings(object)];
                    chain.extend(owners.iter().map(|&(_, owner)| with_findings(owner)));
                    // What an object shares with its owners is shown only in a report of its own.
                    let concerned = if place == Place::Own { chain.len() } else { 1 };
                    for (member, findings) in &mut chain[..concerned] {
                        snapshot.apply_rego(member, findings, arena, now);
                    }
                    let subject = owners.iter().position(|it| place == Place::Joins(it.0));
                    self.match_exceptions(&chain, subject, snapshot, matcher, &mut judgement);
                }
                Some(judgement)
            })
            .collect();

        for ((id, priority), judgement) in changed.into_iter().zip(judgements) {
            let (Some(object), Some(judgement)) = (self.objects.get_mut(id), judgement) else {
                continue;
            };
            let former = std::mem::replace(&mut object.judgement, judgement);
            let (place, joined) = (object.judgement.place, object.judgement.contributes_to());
            let has_new_facts = std::mem::take(&mut object.has_new_facts);
            if former == object.judgement && !has_new_facts {
                continue;
            }
            if let Place::Waiting(until) = former.place {
                self.objects.waiting.remove(&(until, id));
            }
            if let Place::Waiting(until) = place {
                self.objects.waiting.insert((until, id));
            }
            if let Some(subject) = former.contributes_to() {
                self.objects.contributors.remove(subject, id);
            }
            if let Some(subject) = joined {
                self.objects.contributors.insert(subject, id);
            }
            let own = (place == Place::Own || place != former.place).then_some(id);
            for subject in [own, former.contributes_to(), joined].into_iter().flatten() {
                let marked = self.redraft.entry(subject).or_insert(priority);
                *marked = priority.max(*marked);
            }
        }
    }

    /// Whether its namespace, or the top of its chain of owners, is one that we should know of
    /// and do not. An owner that is being deleted counts as gone.
    fn lacks_surroundings(&self, object: &Object, owners: &[(Id, &Object)]) -> bool {
        let top = owners.last().map_or(object, |(_, owner)| owner);
        let lacks_owner = top.facts.resource.controller.as_ref().is_some_and(|claimed| {
            self.watches.progress_of(&claimed.kind).is_some_and(|it| it != Progress::Failed)
        });
        let lacks_namespace = object.namespace().is_some_and(|id| {
            self.objects.namespace(id).is_none() && self.watches.is_listed(&Role::Namespaces)
        });
        let is_going = |(_, owner): &(Id, &Object)| owner.facts.terminating_since.is_some();
        lacks_owner || lacks_namespace || owners.iter().any(is_going)
    }

    fn place(
        &self,
        id: Id,
        object: &Object,
        owners: &[(Id, &Object)],
        snapshot: &Snapshot,
        now: Timestamp,
    ) -> Place {
        let on_owner = self.settings.flags.report_on_owner;
        if self.is_superseded(id, object, owners) {
            return Place::Nowhere;
        }
        let mut subject = (id, object);
        for &owner in owners.iter().take_while(|it| it.1.facts.terminating_since.is_none()) {
            match (&*subject.1.facts.resource.kind, &*owner.1.facts.resource.kind) {
                ("Pod", _) if owner.1.facts.resource.makes_pods() => subject = owner,
                ("Job", "CronJob") => subject = owner,
                ("ReplicaSet", "Deployment") | ("ReplicationController", "DeploymentConfig")
                    if on_owner =>
                {
                    subject = owner
                }
                _ => break,
            }
        }
        let namespace = object.namespace().and_then(|id| self.objects.namespace(id));
        let facts = &object.facts;
        let is_outdated = self.watches.progress_of(&facts.resource.kind) == Some(Progress::Failed);
        let spared = facts.terminating_since.and_then(|it| it.checked_add(DELETION_WAIT).ok());
        if subject.0 != id {
            Place::Joins(subject.0)
        } else if is_outdated || namespace.is_some_and(|it| it.is_terminating) {
            Place::Unchanged
        } else if let Some(until) = spared.filter(|&until| now < until) {
            Place::Waiting(until)
        } else if facts.is_skipped
            || !(snapshot.scope.has_kind(&facts.resource.kind) || self.fleet.record(id).is_some())
            || matches!(&*facts.resource.kind, "Deployment" | "DeploymentConfig") && !on_owner
        {
            Place::Nowhere
        } else {
            Place::Own
        }
    }

    /// Whether it is a ReplicaSet of an earlier revision with nothing left running.
    fn is_superseded(&self, id: Id, object: &Object, owners: &[(Id, &Object)]) -> bool {
        // A Deployment gets its new revision only after the ReplicaSet does.
        let is_current = |(_, owner): &(Id, &Object)| object.facts.revision >= owner.facts.revision;
        (self.settings.only_current_revisions || self.settings.flags.report_on_owner)
            && object.facts.is_idle_revision
            && self.objects.owned.get(id).next().is_none()
            && !owners.first().is_some_and(is_current)
    }

    /// `chain` is the object and its owners, each with its findings. `subject` is the place among
    /// those owners of the one whose report it joins.
    fn match_exceptions(
        &self,
        chain: &[(&Object, Vec<Finding>)],
        subject: Option<usize>,
        snapshot: &Snapshot,
        matcher: &mut Matcher<'_>,
        judgement: &mut Judgement,
    ) {
        let [(object, findings), owners @ ..] = chain else { return };
        let namespace = object.namespace().and_then(|id| self.objects.namespace(id));
        let lineage = Lineage {
            object: as_member(&chain[0]),
            owners: owners.iter().map(as_member).collect(),
            namespace_labels: namespace.map(|namespace| &namespace.labels),
        };
        let mut indexed = Vec::new();
        let verdicts =
            matcher.covers(&lineage, |place, exception| indexed.push((place, exception)));
        indexed.sort_unstable();
        indexed.dedup();

        let (mut shown, mut covers) = (Vec::new(), Vec::new());
        for (place, (finding, verdict)) in findings.iter().zip(verdicts).enumerate() {
            // An owner above the subject may have no report at all, as a Deployment has none.
            if verdict.nearest_holder().zip(subject).is_some_and(|(holder, top)| holder <= top) {
                continue;
            }
            let by_rego = finding.exception.as_ref().or_else(|| inherited(finding, owners));
            let own = indexed[indexed.partition_point(|cover| cover.0 < place)..].iter();
            let own = own.take_while(|cover| cover.0 == place);
            let own =
                own.map(|cover| &snapshot.exceptions.exceptions()[cover.1 as usize].provenance);
            covers.extend(by_rego.into_iter().chain(own).map(|it| (place as u32, Arc::clone(it))));
            shown.push(place as u32);
        }
        let evaluation = object.cached.as_ref().map(|cached| &cached.evaluation);
        let has_news = |all: &&Arc<Compact>| !shown.is_empty() || !all.failures().is_empty();
        judgement.evaluation = evaluation.filter(has_news).cloned();
        (judgement.shown, judgement.covers) = (shown.into(), covers.into());
    }
}

fn with_findings(object: &Object) -> (&Object, Vec<Finding>) {
    (object, object.cached.iter().flat_map(|cached| cached.evaluation.findings()).collect())
}

fn as_member<'a>((object, findings): &'a (&Object, Vec<Finding>)) -> exceptions::Object<'a> {
    exceptions::Object { resource: &object.facts.resource, file: None, findings }
}

/// The Rego exception of the same finding on an owner.
fn inherited<'a>(
    finding: &Finding,
    owners: &'a [(&Object, Vec<Finding>)],
) -> Option<&'a Arc<Provenance>> {
    let is_same = |other: &&Finding| other.identity() == finding.identity();
    let excepted = owners.iter().flat_map(|owner| &owner.1).filter(|it| it.exception.is_some());
    excepted.filter(is_same).find_map(|other| other.exception.as_ref())
}
