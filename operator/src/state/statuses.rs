//! The status of each exception object, written when it changes and at a bounded rate.

use ahash::{AHashMap, AHashSet};
use jiff::{SignedDuration, Timestamp};
use kubesift_engine::Resource;
use kubesift_engine::value::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::snapshot::Snapshot;
use super::{Id, Target, Write};
use crate::api::{ApiKind, Method};
use crate::queue::Priority;

/// How long changes to counts gather, so that a busy exception gets one write for many.
pub(super) const GATHER: SignedDuration = SignedDuration::from_secs(5);

/// What the operator makes of the exception.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExceptionStatus {
    pub state: ExceptionState,
    /// How many findings in reports it covers.
    pub findings: i64,
    /// What is wrong with it.
    pub message: Option<String>,
    /// The generation that this describes.
    pub observed_generation: i64,
}

/// Active covers findings, and Unused is valid but covers none. Expired and Invalid except nothing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum ExceptionState {
    Active,
    Unused,
    Expired,
    Invalid,
}

/// An exception object's status as stored, and where to write it.
#[derive(Debug)]
pub(super) struct Status {
    pub kind: &'static ApiKind,
    namespace: Option<Box<str>>,
    pub uid: Option<Box<str>>,
    path: Box<str>,
    generation: i64,
    stored: Option<ExceptionStatus>,
}

impl Status {
    pub fn of(object: Value<'_>, kind: &'static ApiKind, resource: &Resource) -> Self {
        let path = kind.object_path(resource.namespace.as_deref(), &resource.name) + "/status";
        let generation = object.at(&["metadata", "generation"]).and_then(Value::as_int);
        let stored = object.field("status").and_then(|it| serde_json::from_value(json!(it)).ok());
        let (namespace, uid) = (resource.namespace.clone(), resource.uid.clone());
        let generation = generation.unwrap_or_default();
        Self { kind, namespace, uid, path: path.into(), generation, stored }
    }

    /// Whether what is stored gives this state for the exception as it is now.
    pub fn says(&self, state: ExceptionState) -> bool {
        let stored = self.stored.as_ref();
        stored.is_some_and(|it| (it.state, it.observed_generation) == (state, self.generation))
    }
}

#[derive(Debug, Default)]
pub(super) struct Statuses {
    by_id: AHashMap<Id, Status>,
    /// How many findings each covers, if any.
    counts: AHashMap<Id, i64>,
    /// Just edited, so that their authors are waiting.
    edited: Vec<Id>,
    /// Those to look at when the gathering ends.
    gathered: AHashSet<Id>,
    gather_until: Option<Timestamp>,
}

impl Statuses {
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.by_id.keys().copied()
    }

    pub fn put(&mut self, id: Id, status: Status, is_edit: bool) {
        self.by_id.insert(id, status);
        if is_edit {
            self.edited.push(id);
        } else {
            self.gathered.insert(id);
        }
    }

    pub fn get(&self, id: Id) -> Option<&Status> {
        self.by_id.get(&id)
    }

    pub fn remove(&mut self, id: Id) {
        self.by_id.remove(&id);
    }

    /// Has every status looked at again, for a new snapshot.
    pub fn review(&mut self) {
        self.gathered.extend(self.by_id.keys());
    }

    /// Replaces one report's part in the counts.
    pub fn recount(&mut self, former: &[Id], current: &[Id]) {
        if former == current {
            return;
        }
        for (ids, step) in [(current, 1), (former, -1)] {
            for &id in ids {
                let count = self.counts.entry(id).or_default();
                *count += step;
                if *count == 0 {
                    self.counts.remove(&id);
                }
                self.gathered.insert(id);
            }
        }
    }

    /// Adds the statuses whose time has come to `due`.
    pub fn collect_due(
        &mut self,
        snapshot: &Snapshot,
        now: Timestamp,
        due: &mut Vec<(Target, Priority)>,
    ) {
        due.extend(self.edited.drain(..).map(|id| (Target::Status(id), Priority::Fresh)));
        if self.gather_until.take_if(|until| *until <= now).is_some() {
            let gathered = std::mem::take(&mut self.gathered).into_iter();
            let differing = gathered.filter(|&id| self.change(id, snapshot).is_some());
            due.extend(differing.map(|id| (Target::Status(id), Priority::Bulk)));
        } else if !self.gathered.is_empty() {
            self.gather_until.get_or_insert(now + GATHER);
        }
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.gather_until
    }

    /// The status that an exception should have.
    pub fn wanted(&self, id: Id, snapshot: &Snapshot) -> Option<ExceptionStatus> {
        let findings = self.counts.get(&id).copied().unwrap_or_default();
        let in_use = if findings > 0 { ExceptionState::Active } else { ExceptionState::Unused };
        let remark = snapshot.remarks.get(&id);
        Some(ExceptionStatus {
            state: remark.and_then(|remark| remark.state).unwrap_or(in_use),
            findings,
            message: remark.and_then(|remark| remark.message.clone()),
            observed_generation: self.by_id.get(&id)?.generation,
        })
    }

    fn change(&self, id: Id, snapshot: &Snapshot) -> Option<(&Status, ExceptionStatus)> {
        let (status, wanted) = (self.by_id.get(&id)?, self.wanted(id, snapshot)?);
        (status.stored.as_ref() != Some(&wanted)).then_some((status, wanted))
    }

    pub fn write(&self, id: Id, snapshot: &Snapshot) -> Option<Write> {
        let (Status { kind, namespace, path, .. }, wanted) = self.change(id, snapshot)?;
        let body = json!({"status": wanted});
        Some(Write {
            kind,
            namespace: namespace.clone(),
            method: Method::PATCH,
            path: path.to_string(),
            body,
        })
    }

    pub fn written(&mut self, id: Id, write: &Write) {
        if let Some(status) = self.by_id.get_mut(&id) {
            status.stored = ExceptionStatus::deserialize(&write.body["status"]).ok();
        }
    }
}
