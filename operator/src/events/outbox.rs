//! The events that wait to be sent: merged by object and reason, paced, and bounded.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use kubesift_engine::{Digest, Resource};
use serde_json::json;

use super::{Event, cut};
use crate::api::{ApiError, ApiKind, Method};
use crate::metrics::Counters;
use crate::queue::{Priority, Queue};
use crate::reports::naming;
use crate::state::Write;
use crate::writer::drop_reason;

static EVENT: ApiKind = ApiKind::namespaced("v1", "Event", "events");

pub(super) const MOST_WAITING: usize = 1000;
const MOST_PER_SECOND: u32 = 25;

/// Few, since all that are under way fail when their namespace is deleted.
const AT_ONCE: usize = 2;

/// The least time between two writes about one object for one reason.
pub(super) const SPACING: Duration = Duration::from_secs(2);

/// An event, and how often it has happened since it was last written.
#[derive(Debug)]
pub(crate) struct Parcel {
    /// Of its object and reason.
    key: Digest,
    event: Event,
    count: u32,
    first: Timestamp,
    last: Timestamp,
}

/// An `Event` object in the cluster, whose count a repeat raises.
#[derive(Debug)]
struct Series {
    name: String,
    count: u32,
}

pub(crate) struct Outbox {
    queue: Queue<Digest>,
    waiting: AHashMap<Digest, Parcel>,
    under_way: usize,
    series: AHashMap<Digest, Series>,
    counters: Counters,
    /// The statuses of the failures that are logged already.
    logged: AHashSet<Option<u16>>,
}

impl Parcel {
    fn absorb(&mut self, later: Self) {
        if !self.event.message.starts_with(&later.event.message) {
            let message = format!("{}; before that, {}", later.event.message, self.event.message);
            self.event.message = cut(&message);
        }
        (self.count, self.last) = (self.count.saturating_add(later.count), later.last);
    }

    fn series_key(&self) -> Digest {
        Digest::of_parts(&[self.key.as_bytes(), self.event.message.as_bytes()])
    }

    /// The same at each attempt, so that a lost answer makes no second event.
    fn name(&self) -> String {
        let Resource { kind, name, .. } = &self.event.regarding;
        let time = self.first.as_nanosecond().to_le_bytes();
        let digest = Digest::of_parts(&[self.key.as_bytes(), &time]);
        let suffix = digest.as_bytes()[..8].iter().fold(0, |all, &it| all << 8 | u64::from(it));
        format!("{}.{suffix:016x}", naming::report_name(kind, name))
    }

    fn write(&self, series: Option<&Series>) -> Write {
        let (Event { regarding, reason, message }, home) = (&self.event, self.event.namespace());
        let last = format!("{:.0}", self.last);
        let (method, path, body) = match series {
            Some(Series { name, count }) => {
                let body = json!({"count": count + self.count, "lastTimestamp": last});
                (Method::PATCH, EVENT.object_path(Some(home), name), body)
            }
            None => {
                let body = json!({
                    "apiVersion": EVENT.api_version,
                    "kind": EVENT.kind,
                    "metadata": {"name": self.name(), "namespace": home},
                    "involvedObject": {
                        "apiVersion": regarding.api_version,
                        "kind": regarding.kind,
                        "namespace": regarding.namespace,
                        "name": regarding.name,
                        "uid": regarding.uid,
                    },
                    "type": "Warning",
                    "reason": reason,
                    "message": message,
                    "count": self.count,
                    "firstTimestamp": format!("{:.0}", self.first),
                    "lastTimestamp": last,
                    "source": {"component": "kubesift"},
                    "reportingComponent": "kubesift",
                });
                (Method::POST, EVENT.path(Some(home)), body)
            }
        };
        Write { kind: &EVENT, namespace: Some(home.into()), method, path, body }
    }
}

impl Outbox {
    pub fn new(per_second: u32, counters: Counters) -> Self {
        Self {
            queue: Queue::new(per_second.min(MOST_PER_SECOND), AT_ONCE),
            waiting: AHashMap::new(),
            under_way: 0,
            series: AHashMap::new(),
            counters,
            logged: AHashSet::new(),
        }
    }

    /// How many events wait or are being sent.
    pub fn depth(&self) -> usize {
        self.waiting.len() + self.under_way
    }

    pub fn wake_at(&self, now: Instant) -> Option<Instant> {
        self.queue.wake_at(now)
    }

    pub fn push(&mut self, event: Event, now: Timestamp) {
        let Resource { kind, name, uid, .. } = &event.regarding;
        let parts = [event.namespace(), kind, name, uid.as_deref().unwrap_or(""), event.reason];
        let key = Digest::of_parts(&parts.map(str::as_bytes));
        let parcel = Parcel { key, event, count: 1, first: now, last: now };
        if let Some(earlier) = self.waiting.get_mut(&key) {
            earlier.absorb(parcel);
        } else if self.depth() < MOST_WAITING {
            self.waiting.insert(key, parcel);
            self.queue.push(key, Priority::Fresh);
        } else {
            self.count_drop(&parcel, "queue_full");
        }
    }

    /// The next event whose turn has come, which must come back through [`Outbox::take_answer`].
    /// `obstacle` gets an event's namespace and object, and may give a reason to drop it.
    pub fn pop(
        &mut self,
        now: Instant,
        obstacle: impl Fn(&str, &Resource) -> Option<&'static str>,
    ) -> Option<(Parcel, Write)> {
        let dropped = RefCell::new(Vec::new());
        let next = self.queue.pop(now, |key| {
            let parcel = self.waiting.get(key)?;
            if let Some(reason) = obstacle(parcel.event.namespace(), &parcel.event.regarding) {
                dropped.borrow_mut().push((*key, reason));
                return None;
            }
            Some(parcel.write(self.series.get(&parcel.series_key())))
        });
        for (key, reason) in dropped.into_inner() {
            self.waiting.remove(&key).inspect(|parcel| self.count_drop(parcel, reason));
        }
        let (key, write) = next?;
        self.under_way += 1;
        Some((self.waiting.remove(&key)?, write))
    }

    pub fn take_answer(
        &mut self,
        mut parcel: Parcel,
        write: &Write,
        error: Option<&ApiError>,
        now: Instant,
    ) {
        self.under_way -= 1;
        let key = parcel.key;
        // A conflict is with our own earlier attempt, whose answer was lost.
        let Some(error) = error.filter(|error| !error.is_conflict()) else {
            self.counters.event_writes.inc();
            self.remember(&parcel);
            // The key rests as after a failure, and longer each time while it keeps coming back.
            return self.queue.retry(key, now, Some(SPACING));
        };
        // The API server forgets an event after an hour, and then a repeat starts a new one.
        let has_lapsed = error.is_not_found() && write.method == Method::PATCH;
        let is_foreseen = error.is_not_found() || error.namespace_terminating;
        if !is_foreseen && self.logged.insert(error.code) {
            let help = error.is_forbidden().then_some("grant `create` and `patch` on them");
            tracing::warn!(error = error.message, help, "cannot write `events`");
        }
        if has_lapsed {
            self.series.remove(&parcel.series_key());
        } else if error.is_passing() {
            self.counters.write_errors.inc();
        } else {
            self.count_drop(&parcel, drop_reason(error));
            return self.queue.finish(key);
        }
        if let Some(later) = self.waiting.remove(&key) {
            parcel.absorb(later);
        }
        self.waiting.insert(key, parcel);
        self.queue.retry(key, now, error.retry_after);
    }

    fn remember(&mut self, parcel: &Parcel) {
        let key = parcel.series_key();
        if self.series.len() >= MOST_WAITING && !self.series.contains_key(&key) {
            self.series.clear();
        }
        let new = || Series { name: parcel.name(), count: 0 };
        self.series.entry(key).or_insert_with(new).count += parcel.count;
    }

    fn count_drop(&self, parcel: &Parcel, reason: &'static str) {
        self.counters.dropped("events", reason).inc_by(parcel.count.into());
    }
}
