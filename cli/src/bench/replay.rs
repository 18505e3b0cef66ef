//! Drives the operator's state as its watches and its writer would, with no API server.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kubesift_engine::Problem;
use kubesift_operator::api::{Change, WatchId};
use kubesift_operator::settings::{Flags, Settings};
use kubesift_operator::state::{Files, Gauges, State, Target, WatchCommand};

use super::timed;

/// As many objects as a page of a list holds.
const PAGE: usize = 200;

/// Longer than the state waits for an owner. What is due later, such as an exception's expiry, is
/// no part of settling.
const PATIENCE: SignedDuration = SignedDuration::from_secs(45);

pub trait Cluster {
    /// The JSON of each object of a kind.
    fn list(&self, kind: &str) -> impl Iterator<Item = String>;
}

/// An operator with the default settings.
pub struct Replay {
    state: State,
    now: Timestamp,
    /// By kind.
    watches: BTreeMap<String, WatchId>,
    /// The last `resourceVersion` given out. To the state, one that repeats is no news.
    version: u64,
    /// How many objects the watches have shown.
    pub events: u64,
    pub report_writes: u64,
    /// Spent in the state, and not on making its input.
    pub seconds: f64,
}

impl Replay {
    pub fn new(files: Files, now: Timestamp) -> Result<Self, Problem> {
        let settings = Settings::new(Flags::default(), "kubesift", &|_| None)?;
        let state = State::new(Arc::new(settings), Vec::new(), files);
        Ok(Self {
            state,
            now,
            watches: BTreeMap::new(),
            version: 0,
            events: 0,
            report_writes: 0,
            seconds: 0.0,
        })
    }

    pub fn gauges(&self) -> Gauges {
        self.state.gauges(false)
    }

    /// Answers lists and writes until the state is at rest.
    pub fn settle(&mut self, cluster: &impl Cluster) {
        let horizon = self.now.checked_add(PATIENCE).unwrap_or(self.now);
        loop {
            let effects = self.drive(State::settle);
            if effects.watches.is_empty() && effects.due.is_empty() {
                match self.state.wake_at().filter(|&next| next < horizon) {
                    Some(next) => self.now = next.max(self.now) + SignedDuration::from_nanos(1),
                    None => return,
                }
            }
            for command in effects.watches {
                let WatchCommand::Start(watch, selection) = command else { continue };
                // A watch of one name is for the operator's own ConfigMaps, which stay absent.
                if selection.name.is_some() {
                    self.apply(watch, [Change::Listing, Change::Listed].into_iter());
                } else {
                    self.watches.insert(selection.kind.kind.to_string(), watch);
                    self.relist(&selection.kind.kind, cluster);
                }
            }
            effects.due.into_iter().for_each(|(target, _)| self.write(target));
        }
    }

    /// Lists a kind from the start, as after a lost connection.
    pub fn relist(&mut self, kind: &str, cluster: &impl Cluster) {
        let objects = cluster.list(kind).map(|json| Change::Applied(json.into()));
        self.send(kind, [Change::Listing].into_iter().chain(objects).chain([Change::Listed]));
    }

    /// Does nothing if the kind is not watched.
    pub fn send(&mut self, kind: &str, changes: impl Iterator<Item = Change>) {
        if let Some(&watch) = self.watches.get(kind) {
            self.apply(watch, changes);
        }
    }

    fn apply(&mut self, watch: WatchId, changes: impl Iterator<Item = Change>) {
        let mut changes = changes.peekable();
        while changes.peek().is_some() {
            let page = Vec::from_iter(changes.by_ref().take(PAGE));
            let is_event = |it: &&Change| matches!(it, Change::Applied(_) | Change::Deleted(_));
            self.events += page.iter().filter(is_event).count() as u64;
            self.drive(|state, _| state.apply(watch, page));
        }
    }

    fn write(&mut self, target: Target) {
        let Some(write) = self.drive(|state, now| state.write(target, now)) else { return };
        self.report_writes += u64::from(matches!(target, Target::Report(_)));
        let mut answer = write.body.clone();
        if let Some(metadata) = answer.get_mut("metadata") {
            self.version += 1;
            metadata["resourceVersion"] = self.version.to_string().into();
        }
        let answer = answer.to_string();
        self.drive(|state, _| state.written(target, &write, &answer));
    }

    fn drive<T>(&mut self, work: impl FnOnce(&mut State, Timestamp) -> T) -> T {
        let (outcome, seconds) = timed(|| work(&mut self.state, self.now));
        self.seconds += seconds;
        outcome
    }
}
