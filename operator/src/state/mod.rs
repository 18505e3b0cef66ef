//! The operator as a state machine: watch events in, writes out. It does no I/O and has no clock.
//!
//! ```text
//! watches ─┬─ policy ──▶ Snapshot ─────────────┐
//!          ├─ objects ─▶ evaluated ─▶ judged ◀─┘ ─▶ content ─▶ ledger ──▶ report writes
//!          ├─ ledger (stored reports) ───────────────────┼────────┘
//!          └─ statuses ◀── how many findings each covers ┘ ─────────────▶ status writes
//! ```
//!
//! The `fleet` writes Jobs and turns their results into objects, and `standards` sums up every
//! report's content for the compliance statuses.
//!
//! Its driver passes changes to [`State::apply`], then calls [`State::settle`], and again at
//! [`State::wake_at`]. That yields watches to start and stop, and the targets that may need a
//! write. [`State::write`] says which write, if any, when a target's turn comes.

mod content;
mod fleet;
mod gauges;
mod intake;
mod judge;
mod ledger;
mod news;
mod objects;
mod policy;
mod snapshot;
mod standards;
mod statuses;
mod stops;
#[cfg(test)]
pub(crate) mod tests;
mod view;
mod watches;

use std::sync::Arc;

use ahash::AHashMap;
use fleet::Fleet;
pub use gauges::{Gauges, ReportRow};
use jiff::Timestamp;
use kubesift_engine::Digest;
use kubesift_engine::cache::Cache;
use ledger::Ledger;
use objects::Objects;
pub use policy::Files;
use policy::Sources;
use snapshot::Snapshot;
use standards::Standards;
use statuses::Statuses;
pub use statuses::{ExceptionState, ExceptionStatus};
pub(crate) use view::{Owner, Policy, View};
pub use watches::WatchCommand;
use watches::{Role, Watches};

use crate::api::{ApiKind, Method};
use crate::events::Event;
use crate::queue::Priority;
use crate::settings::Settings;

/// Jobs and compliance reports are few, and must not wait minutes behind the statuses of thousands
/// of exceptions.
const FEW: Priority = Priority::Fresh;

/// Identifies an object by its namespace and its UID or name. An owner reference gives the ID of
/// an object in the same namespace, so it can never reach another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(Digest);

impl Id {
    fn new(namespace: Option<&str>, key: &str) -> Self {
        Self(Digest::of_parts(&[namespace.unwrap_or_default().as_bytes(), key.as_bytes()]))
    }
}

/// Something in the cluster that the operator keeps up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Report(Id),
    Status(Id),
    /// A node's collector.
    Job(Id),
    Compliance(Id),
}

/// A request that brings a target up to date.
#[derive(Clone, Debug)]
pub struct Write {
    pub kind: &'static ApiKind,
    /// Nothing is sent while this is terminating.
    pub namespace: Option<Box<str>>,
    pub method: Method,
    pub path: String,
    pub body: serde_json::Value,
}

/// What the driver has to do.
#[derive(Debug, Default)]
pub struct Effects {
    pub watches: Vec<WatchCommand>,
    pub due: Vec<(Target, Priority)>,
    pub events: Vec<Event>,
}

pub struct State {
    settings: Arc<Settings>,
    /// What the cluster serves, for kinds that are not built in.
    served: Vec<ApiKind>,
    cache: Cache,
    watches: Watches,
    sources: Sources,
    /// None until the first is in effect.
    snapshot: Option<Arc<Snapshot>>,
    /// A newer snapshot, which waits for the lists that it needs.
    pending: Option<Arc<Snapshot>>,
    objects: Objects,
    ledger: Ledger,
    statuses: Statuses,
    fleet: Fleet,
    standards: Standards,
    /// The objects whose reports must be drafted again.
    redraft: AHashMap<Id, Priority>,
    due: Vec<(Target, Priority)>,
    events: Vec<Event>,
    /// What admission reads, if it is on.
    view: Option<Arc<View>>,
}

impl State {
    pub fn new(settings: Arc<Settings>, served: Vec<ApiKind>, files: Files) -> Self {
        let mut watches = Watches::default();
        watches.start_fixed(&settings);
        let (standards, mut sources) = (Standards::new(&settings), Sources::new(files));
        sources.set_spec_checks(standards.check_names());
        Self {
            settings,
            served,
            cache: Cache::new(0),
            watches,
            sources,
            snapshot: None,
            pending: None,
            objects: Objects::default(),
            ledger: Ledger::default(),
            statuses: Statuses::default(),
            fleet: Fleet::default(),
            standards,
            redraft: AHashMap::new(),
            due: Vec::new(),
            events: Vec::new(),
            view: None,
        }
    }

    /// Replaces the checks and exceptions that come from files.
    pub fn set_files(&mut self, files: Files) {
        self.sources.set_files(files);
    }

    /// Whether everything has been listed and audited. Nothing is written before.
    pub fn is_ready(&self) -> bool {
        self.snapshot.is_some()
    }

    /// Works out all that follows from the changes so far, and from the time.
    pub fn settle(&mut self, now: Timestamp) -> Effects {
        self.refresh_snapshot(now);
        self.publish_blind_spots();
        if let Some(snapshot) = self.snapshot.clone() {
            self.review_fleet(now);
            self.objects.evaluate(&snapshot, &self.cache, now);
            let mut stopped = snapshot.stopped();
            self.judge(&snapshot, now);
            // What a Rego exception covered before it was stopped no longer counts.
            while std::mem::replace(&mut stopped, snapshot.stopped()) != stopped {
                self.objects.mark_all(false);
                self.judge(&snapshot, now);
            }
            self.draft_reports(&snapshot);
            if self.is_current() {
                self.statuses.collect_due(&snapshot, now, &mut self.due);
                self.review_standards(&snapshot, now);
            }
        }
        let (due, events) = (std::mem::take(&mut self.due), std::mem::take(&mut self.events));
        Effects { watches: self.watches.take_commands(), due, events }
    }

    /// When [`State::settle`] has work even if nothing changes. None at rest.
    pub fn wake_at(&self) -> Option<Timestamp> {
        let statuses = [self.statuses.wake_at(), self.standards.wake_at()];
        let statuses = statuses.into_iter().filter(|_| self.is_current());
        let others = [self.sources.wake_at(), self.objects.wake_at(), self.fleet.wake_at()];
        statuses.chain(others).flatten().min()
    }

    /// Every target, for a replica that has just begun to lead.
    pub fn targets(&self) -> impl Iterator<Item = (Target, Priority)> {
        let (reports, statuses) = (self.ledger.ids(), self.statuses.ids());
        let many = reports.map(Target::Report).chain(statuses.map(Target::Status));
        let (jobs, standards) = (self.fleet.ids(), self.standards.ids());
        let few = jobs.map(Target::Job).chain(standards.map(Target::Compliance));
        many.map(|target| (target, Priority::Bulk)).chain(few.map(|target| (target, FEW)))
    }

    /// False for a report that neither exists nor should.
    pub fn knows(&self, target: Target) -> bool {
        !matches!(target, Target::Report(id) if !self.ledger.has(id))
    }

    /// The request that the target needs now, if any.
    pub fn write(&self, target: Target, now: Timestamp) -> Option<Write> {
        let snapshot = self.snapshot.as_deref()?;
        match target {
            Target::Report(id) => self.report_write(id, snapshot, now),
            Target::Status(id) => self.statuses.write(id, snapshot).filter(|_| self.is_current()),
            Target::Job(id) => self.job_write(id),
            Target::Compliance(id) => self.standard_write(id, now),
        }
    }

    /// Takes the answer to a write that succeeded, so that it is not repeated before the watch
    /// tells of it.
    pub fn written(&mut self, target: Target, write: &Write, answer: &str) {
        match target {
            Target::Report(id) => {
                if let Some(kind) = self.ledger.written(id, write, answer, &self.settings) {
                    self.watches.add_member(&Role::Reports(kind), id);
                }
            }
            Target::Status(id) => self.statuses.written(id, write),
            Target::Job(id) => self.job_written(id, write, answer),
            Target::Compliance(id) => self.standard_written(id, write, answer),
        }
    }

    /// Whether the snapshot in effect holds the checks and exceptions as they are now.
    fn is_current(&self) -> bool {
        self.pending.is_none() && !self.sources.has_changed()
    }
}
