//! The nodes: whose turn it is to be collected, and their results as objects to audit.
//!
//! A node, its Job, that Job's Pods and its NodeInfo share one ID, made from the Job's name. A
//! change costs work for that node alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use kubesift_engine::rego::ReadSet;
use kubesift_engine::value::Arena;
use kubesift_engine::{Problem, Resource};
use serde_json::json;

use super::objects::{Kept, Reduced};
use super::watches::{Progress, Role};
use super::{FEW, Id, State, Target, Write};
use crate::api::Method;
use crate::events::Event;
use crate::nodes::job::{self, Job, Record, Run};
use crate::nodes::{JOB, Member, NODE_INFO, Node, Phase, Placement};
use crate::queue::Priority;

/// What the fleet is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Settings,
    Nodes,
    Jobs,
    Pods,
}

pub(super) enum Piece {
    Settings(Placement),
    Node(Node),
    Job(Job),
    Run(Run),
}

#[derive(Debug, Default)]
struct Seat {
    member: Member,
    /// None without a node.
    phase: Option<Phase>,
    /// Its place in the line for a slot.
    waits_since: Option<Timestamp>,
    /// When its turn passes on, if no Job could be created by then.
    turn_ends: Option<Timestamp>,
    timer: Option<Timestamp>,
    /// The Job and the Node that its NodeInfo was made from.
    audited: Option<(Box<str>, Resource)>,
    /// Whether it is of the control plane, if it should have a result and has no current one.
    gap: Option<bool>,
}

#[derive(Debug, Default)]
pub(super) struct Fleet {
    placement: Placement,
    seats: AHashMap<Id, Seat>,
    /// The seat and the name of each Pod.
    pods: AHashMap<Id, (Id, Box<str>)>,
    changed: AHashSet<Id>,
    timers: BTreeSet<(Timestamp, Id)>,
    line: BTreeSet<(Timestamp, Id)>,
    collecting: AHashSet<Id>,
    /// As of the last review.
    now: Timestamp,
    /// Whether a change of phase is news.
    is_primed: bool,
}

fn seat_of(node: &str) -> Id {
    Id::new(None, &job::name_for(node))
}

impl Piece {
    /// The ID of the watched object, whose name this is.
    pub fn id(&self, name: &str) -> Id {
        if let Self::Node(_) = self { seat_of(name) } else { Id::new(None, name) }
    }
}

impl Fleet {
    fn member(&mut self, id: Id) -> &mut Member {
        self.changed.insert(id);
        &mut self.seats.entry(id).or_default().member
    }

    pub fn put(&mut self, id: Id, piece: Piece) {
        match piece {
            Piece::Settings(placement) => {
                if std::mem::replace(&mut self.placement, placement) != self.placement {
                    self.review_all();
                }
            }
            Piece::Node(node) => {
                if self.seats.get(&id).is_none_or(|seat| seat.member.node.as_ref() != Some(&node)) {
                    self.member(id).node = Some(node);
                }
            }
            Piece::Job(job) => self.member(id).set_job(Some(job)),
            Piece::Run(run) => {
                self.remove(Part::Pods, id);
                let seat = Id::new(None, &run.job_name);
                self.pods.insert(id, (seat, run.name.clone()));
                self.member(seat).runs.push(run);
            }
        }
    }

    pub fn remove(&mut self, part: Part, id: Id) {
        match part {
            Part::Settings => self.put(id, Piece::Settings(Placement::default())),
            Part::Nodes => self.member(id).node = None,
            Part::Jobs => self.member(id).set_job(None),
            Part::Pods => {
                if let Some((seat, name)) = self.pods.remove(&id) {
                    self.member(seat).runs.retain(|run| run.name != name);
                }
            }
        }
    }

    pub fn restore(&mut self, record: Record, in_list: bool) {
        self.member(seat_of(&record.order.node)).restore(record, in_list);
    }

    /// Has every node looked at again.
    pub fn review_all(&mut self) {
        self.changed.extend(self.seats.keys());
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.seats.keys().copied()
    }

    pub fn record(&self, id: Id) -> Option<&Record> {
        self.seats.get(&id)?.member.record()
    }

    pub fn is_out_of_scope(&self, node: &str) -> bool {
        let phase = self.seats.get(&seat_of(node)).and_then(|seat| seat.phase.as_ref());
        phase.is_some_and(Phase::is_out_of_scope)
    }

    /// For each node that lacks a current result, whether it is of the control plane.
    pub fn gaps(&self) -> impl Iterator<Item = bool> {
        self.seats.values().filter_map(|seat| seat.gap)
    }

    /// How many nodes have each state and reason.
    pub fn counts(&self) -> BTreeMap<[&'static str; 2], i64> {
        let mut counts = BTreeMap::new();
        for phase in self.seats.values().filter_map(|seat| seat.phase.as_ref()) {
            *counts.entry([phase.name(), phase.reason()]).or_default() += 1;
        }
        counts
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.timers.first().map(|&(time, _)| time)
    }

    /// The nodes that the free slots are for.
    fn turns(&self, slots: usize) -> impl Iterator<Item = Id> {
        self.line.iter().take(slots.saturating_sub(self.collecting.len())).map(|&(_, id)| id)
    }
}

impl Seat {
    fn event(&self) -> Option<Event> {
        let node = &self.member.node.as_ref()?.resource;
        let (reason, why) = match self.phase.as_ref()? {
            Phase::Skipped(skip) => ("NodeSkipped", &skip.message),
            Phase::Failed { why, .. } => ("NodeCollectionFailed", why),
            _ => return None,
        };
        Some(Event::warning(node, reason, &format!("not collected: {why}")))
    }
}

/// Gives `id` another place, or none, in a set that is sorted by time.
fn move_in(
    set: &mut BTreeSet<(Timestamp, Id)>,
    id: Id,
    place: &mut Option<Timestamp>,
    to: Option<Timestamp>,
) {
    if let Some(former) = std::mem::replace(place, to) {
        set.remove(&(former, id));
    }
    set.extend(to.map(|time| (time, id)));
}

impl State {
    /// The events that a replica owes when it begins to lead: a standby announces nothing.
    pub fn standing_events(&self) -> impl Iterator<Item = Event> {
        self.fleet.seats.values().filter_map(Seat::event)
    }

    /// Moves on the nodes that changed or whose time has come, and hands out the free slots.
    pub(super) fn review_fleet(&mut self, now: Timestamp) {
        let fleet = &mut self.fleet;
        fleet.now = now;
        while let Some(&(_, id)) = fleet.timers.first().filter(|(time, _)| *time <= now) {
            fleet.timers.pop_first();
            fleet.changed.insert(id);
        }
        let is_listed = self.watches.is_listed(&Role::Fleet(Part::Nodes));
        let changed = if is_listed { std::mem::take(&mut fleet.changed) } else { AHashSet::new() };
        changed.iter().for_each(|&id| self.review_seat(id, now));
        self.fleet.is_primed = true;
        if changed.is_empty() || !self.may_write_jobs() {
            return;
        }
        let (fleet, limits) = (&mut self.fleet, &self.settings.job_limits);
        for id in Vec::from_iter(fleet.turns(limits.at_once)) {
            if let Some(seat) = fleet.seats.get_mut(&id).filter(|seat| seat.turn_ends.is_none()) {
                seat.turn_ends = Some(now + limits.timeout);
                move_in(&mut fleet.timers, id, &mut seat.timer, seat.turn_ends);
            }
            self.due.push((Target::Job(id), FEW));
        }
    }

    fn review_seat(&mut self, id: Id, now: Timestamp) {
        let fleet = &mut self.fleet;
        let Some(seat) = fleet.seats.get_mut(&id) else { return };
        let unknown = (!self.watches.is_listed(&Role::Fleet(Part::Settings)))
            .then(|| Placement::unknown(Problem::new("the settings cannot be listed and watched")));
        let placement = unknown.as_ref().unwrap_or(&fleet.placement);
        let phase = seat.member.advance(placement, &self.settings, now);
        if std::mem::replace(&mut seat.phase, phase) != seat.phase && fleet.is_primed {
            self.events.extend(seat.event());
        }

        // While a finalizer holds its last Job, a slot is of no use to it.
        let is_held = seat.member.job().is_some_and(|job| job.is_terminating);
        let is_waiting = matches!(seat.phase, Some(Phase::Waiting { .. })) && !is_held;
        let has_had_turn = seat.turn_ends.take_if(|end| !is_waiting || *end <= now).is_some();
        let since = is_waiting.then(|| seat.waits_since.filter(|_| !has_had_turn).unwrap_or(now));
        move_in(&mut fleet.line, id, &mut seat.waits_since, since);
        let end = seat.phase.as_ref().and_then(Phase::end).or(seat.turn_ends);
        let expiry = seat.member.expiry(&self.settings).filter(|&expiry| now < expiry);
        move_in(&mut fleet.timers, id, &mut seat.timer, end.into_iter().chain(expiry).min());
        match seat.phase {
            Some(Phase::Collecting { .. }) => fleet.collecting.insert(id),
            _ => fleet.collecting.remove(&id),
        };
        if seat.member.job().is_some() {
            self.due.push((Target::Job(id), FEW));
        }

        let (node, record) = (seat.member.node.as_ref(), seat.member.record());
        let is_wanted = seat.phase.as_ref().is_some_and(|phase| !phase.is_out_of_scope());
        let gap = node.filter(|_| is_wanted && expiry.is_none()).map(Node::is_control_plane);
        if std::mem::replace(&mut seat.gap, gap) != gap {
            self.standards.touch();
        }
        let result = node.zip(record);
        let source = result.map(|(node, record)| (record.job.clone(), node.resource.clone()));
        let is_changed = std::mem::replace(&mut seat.audited, source) != seat.audited;
        let subject = result.filter(|_| is_changed).map(|(node, record)| record.subject(node));
        if node.is_none() && seat.member.job().is_none() && seat.member.runs.is_empty() {
            fleet.seats.remove(&id);
        }
        if is_changed {
            self.set_node_info(id, subject.as_deref());
        }
    }

    /// A NodeInfo is kept whole, since no list could bring back a field that new Rego reads.
    fn set_node_info(&mut self, id: Id, json: Option<&str>) {
        let mut read_set = ReadSet::default();
        read_set.insert(&[]);
        let (kept, arena) = (Arc::new(Kept { kind: NODE_INFO.clone(), read_set }), Arena::new());
        match json.and_then(|json| NODE_INFO.read(json, &arena).ok()) {
            Some(object) => {
                let node = Reduced::of(object, Resource::of(object), &kept, &self.settings, &arena);
                self.objects.put(id, node, Priority::Bulk, false);
            }
            None => _ = self.objects.remove(id),
        }
        // The report holds the record, which is new even if the findings are not.
        self.redraft.insert(id, Priority::Bulk);
    }

    /// Whether we know what has been collected and what is under way, and can keep a result.
    fn may_write_jobs(&self) -> bool {
        let mut has_store = false;
        self.watches.iter().all(|watch| match watch.role {
            Role::Fleet(_) => watch.progress == Progress::Listed,
            Role::Reports(kind) if kind.is_for_nodes() => {
                has_store |= watch.progress == Progress::Listed;
                true
            }
            _ => true,
        }) && has_store
    }

    pub(super) fn job_write(&self, id: Id) -> Option<Write> {
        let (fleet, limits) = (&self.fleet, &self.settings.job_limits);
        let is_reviewed = self.may_write_jobs() && !fleet.changed.contains(&id);
        let seat = fleet.seats.get(&id).filter(|_| is_reviewed)?;
        let has_turn = fleet.turns(limits.at_once).any(|other| other == id);
        let namespace = Some(&*self.settings.namespace);
        let (method, path, body) = match seat.member.job() {
            Some(_) => {
                let Job { name, uid, .. } = seat.member.spent_job(seat.phase.as_ref(), has_turn)?;
                // By default, a Job leaves its Pods behind.
                let how = json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"});
                (Method::DELETE, JOB.object_path(namespace, name), how)
            }
            None => {
                let member = has_turn.then_some(&seat.member)?;
                let order = member.next_order(&fleet.placement, &self.settings, fleet.now)?;
                let job = job::manifest(&order, &fleet.placement, &self.settings);
                (Method::POST, JOB.path(namespace), job)
            }
        };
        Some(Write { kind: &JOB, namespace: namespace.map(Box::from), method, path, body })
    }

    /// Takes a refusal that only a person can lift. True if it was of a new Job: its node then
    /// fails with that reason, gives up its slot, and asks again after its own pause.
    pub fn refused(&mut self, target: Target, write: &Write, error: &str) -> bool {
        let (Target::Job(id), &Method::POST) = (target, &write.method) else { return false };
        let (placement, now) = (self.fleet.placement.clone(), self.fleet.now);
        self.fleet.member(id).note_refusal(error, &placement, &self.settings, now);
        true
    }

    /// A deleted Job stays until the watch tells of it, so that no older news can follow the next.
    pub(super) fn job_written(&mut self, id: Id, write: &Write, answer: &str) {
        let member = self.fleet.member(id);
        if let Some(uid) = write.body["preconditions"]["uid"].as_str() {
            return member.note_deletion(uid);
        }
        let arena = Arena::new();
        let job = JOB.read(answer, &arena).ok().and_then(|it| Job::of(it, &Resource::of(it)));
        if let Some(job) = job.filter(|job| !member.has_seen_job(&job.uid)) {
            member.set_job(Some(job));
            self.watches.add_member(&Role::Fleet(Part::Jobs), id);
        }
    }
}
