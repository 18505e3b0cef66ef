//! Sends the writes that the state asks for, while this replica leads.

mod forbidden;
mod terminating;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use ahash::AHashSet;
use jiff::Timestamp;
use kubesift_engine::Resource;
use tokio::task::JoinSet;

use self::forbidden::Forbidden;
use self::terminating::Terminating;
use crate::api::{Api, ApiError, Bytes, Method};
use crate::events::{Event, Outbox, Parcel};
use crate::metrics::Counters;
use crate::queue::{Priority, Queue};
use crate::state::{State, Target, Write};

/// How many writes of a queue may be under way.
const AT_ONCE: usize = 8;

/// Statuses and Jobs have a queue of their own, so that thousands of them hold up no report.
const MOST_STATUSES_PER_SECOND: u32 = 50;

/// The pause after a refusal that only a person can lift, as by granting a permission.
const REFUSAL_PAUSE: Duration = Duration::from_secs(60);

/// Reasons for a drop, in the metrics.
const NAMESPACE_TERMINATING: &str = "namespace_terminating";
const NOT_FOUND: &str = "not_found";

/// What a write is for.
pub(crate) enum Message {
    Target(Target),
    Event(Box<Parcel>),
}

/// The reason to count for a write that is given up after this answer.
pub(crate) fn drop_reason(error: &ApiError) -> &'static str {
    match (error.namespace_terminating, error.is_not_found()) {
        (true, _) => NAMESPACE_TERMINATING,
        (false, true) => NOT_FOUND,
        (false, false) => "refused",
    }
}

/// A write and its answer.
pub(crate) type Sent = (Message, Write, Result<Bytes, ApiError>);

pub(crate) struct Writer {
    api: Api,
    counters: Counters,
    reports: Queue<Target>,
    statuses: Queue<Target>,
    events: Outbox,
    terminating: Terminating,
    forbidden: Forbidden,
    under_way: JoinSet<Sent>,
    /// The kinds whose failure is logged already.
    failing: AHashSet<(&'static str, bool)>,
}

impl Writer {
    pub fn new(api: Api, per_second: u32, counters: Counters) -> Self {
        Self {
            api,
            events: Outbox::new(per_second, counters.clone()),
            terminating: Terminating::default(),
            forbidden: Forbidden::default(),
            counters,
            reports: Queue::new(per_second, AT_ONCE),
            statuses: Queue::new(per_second.min(MOST_STATUSES_PER_SECOND), AT_ONCE),
            under_way: JoinSet::new(),
            failing: AHashSet::new(),
        }
    }

    fn queue(&mut self, target: Target) -> &mut Queue<Target> {
        match target {
            Target::Report(_) => &mut self.reports,
            Target::Status(_) | Target::Job(_) | Target::Compliance(_) => &mut self.statuses,
        }
    }

    pub fn push(&mut self, target: Target, priority: Priority) {
        self.queue(target).push(target, priority);
    }

    pub fn announce(&mut self, event: Event) {
        self.events.push(event, Timestamp::now());
    }

    pub fn depths(&self) -> Vec<(&'static str, usize)> {
        let held = self.forbidden.held().count();
        let reports = self.forbidden.held().filter(|it| matches!(it, Target::Report(_))).count();
        vec![
            ("reports", self.reports.depth() + reports),
            ("statuses", self.statuses.depth() + held - reports),
            ("events", self.events.depth()),
        ]
    }

    /// Starts every write whose turn has come. None goes on past `term_end`.
    pub fn send_due(&mut self, state: &State, term_end: Instant) {
        for (message, write) in self.take_due(state, Instant::now()) {
            let api = self.api.clone();
            self.under_way.spawn(async move {
                let body = write.body.to_string().into();
                let answer = tokio::select! {
                    biased;
                    () = tokio::time::sleep_until(term_end.into()) => Err(ApiError::transport(
                        "no answer before the Lease had to be renewed".into(),
                    )),
                    answer = api.send(write.method.clone(), &write.path, body) => answer,
                };
                (message, write, answer)
            });
        }
    }

    fn take_due(&mut self, state: &State, now: Instant) -> Vec<(Message, Write)> {
        let released = std::mem::take(&mut self.forbidden.released);
        for target in self.terminating.release(state, now).into_iter().chain(released) {
            self.push(target, Priority::Bulk);
        }
        let (mut due, mut held) = (Vec::new(), Vec::new());
        let is_terminating = |namespace: &str| self.terminating.contains(namespace, state);
        let mut build = |target: &Target| {
            let write = self.forbidden.admit(*target, state.write(*target, Timestamp::now()))?;
            let Some(namespace) = write.namespace.as_ref().filter(|it| is_terminating(it)) else {
                return Some(write);
            };
            held.push((namespace.clone(), *target));
            None
        };
        for queue in [&mut self.reports, &mut self.statuses] {
            let popped = std::iter::from_fn(|| queue.pop(now, &mut build));
            due.extend(popped.map(|(target, write)| (Message::Target(target), write)));
        }
        let obstacle = |namespace: &str, regarding: &Resource| match is_terminating(namespace) {
            true => Some(NAMESPACE_TERMINATING),
            false => state.has_lost(regarding).then_some(NOT_FOUND),
        };
        let events = std::iter::from_fn(|| self.events.pop(now, obstacle));
        due.extend(events.map(|(parcel, write)| (Message::Event(parcel.into()), write)));
        for (namespace, target) in held {
            if self.terminating.hold(namespace, target) {
                self.count_drop(target, NAMESPACE_TERMINATING);
            }
        }
        due
    }

    fn count_drop(&self, target: Target, reason: &'static str) {
        let queue = if let Target::Report(_) = target { "reports" } else { "statuses" };
        self.counters.dropped(queue, reason).inc();
    }

    /// When [`Writer::send_due`] may next have something to do.
    pub fn wake_at(&self) -> Option<Instant> {
        let now = Instant::now();
        let turns =
            [self.reports.wake_at(now), self.statuses.wake_at(now), self.events.wake_at(now)];
        let released = (!self.forbidden.released.is_empty()).then_some(now);
        turns.into_iter().chain([self.terminating.wake_at(), released]).flatten().min()
    }

    /// The next write to end; none if none is under way.
    pub async fn next_answer(&mut self) -> Option<Sent> {
        self.under_way.join_next().await?.ok()
    }

    pub fn take_answer(&mut self, (message, write, answer): Sent, state: &mut State) {
        let error = answer.as_ref().err();
        // The only object that a create can miss is its namespace.
        let is_closed = |error: &ApiError| {
            error.namespace_terminating
                || write.method == Method::POST && error.is_not_found() && error.names_object
        };
        let closed = write.namespace.as_ref().filter(|_| error.is_some_and(is_closed));
        if let Some(namespace) = closed {
            self.terminating.note_refusal(namespace, state, Instant::now());
        }
        let target = match message {
            Message::Target(target) => target,
            Message::Event(parcel) => {
                return self.events.take_answer(*parcel, &write, error, Instant::now());
            }
        };
        if let Some(namespace) = closed {
            self.terminating.hold(namespace.clone(), target);
        }
        let lacks_permission = error.is_some_and(ApiError::lacks_permission);
        if !lacks_permission {
            self.forbidden.end_probe(target);
        }
        let kind = &*write.kind.kind;
        match answer {
            Ok(answer) => {
                self.failing.retain(|failing| failing.0 != kind);
                match target {
                    Target::Report(_) => self.counters.report_writes.inc(),
                    Target::Status(_) | Target::Compliance(_) => self.counters.status_writes.inc(),
                    Target::Job(_) => self.counters.job_writes.inc(),
                };
                state.written(target, &write, &String::from_utf8_lossy(&answer));
                self.queue(target).finish(target);
            }
            // Its namespace or the object itself is going, and a watch will say so.
            Err(error)
                if error.is_not_found() && error.names_object || error.namespace_terminating =>
            {
                if write.method != Method::DELETE {
                    self.count_drop(target, drop_reason(&error));
                }
                self.queue(target).finish(target);
            }
            Err(error) => {
                self.counters.write_errors.inc();
                let is_refusal =
                    !(error.is_passing() || error.is_conflict() || error.is_not_found());
                if !error.is_conflict() && self.failing.insert((kind, is_refusal)) {
                    let resource = write.kind.resource();
                    let help = lacks_permission.then_some(
                        "grant the operator's service account the verb that was refused",
                    );
                    tracing::warn!(
                        error = error.message,
                        help,
                        "cannot write `{resource}`, and will retry"
                    );
                }
                if is_refusal && state.refused(target, &write, &error.message)
                    || lacks_permission && !self.forbidden.note_refusal(target, &write, state)
                {
                    return self.queue(target).finish(target);
                }
                let pause = if is_refusal { Some(REFUSAL_PAUSE) } else { error.retry_after };
                self.queue(target).retry(target, Instant::now(), pause);
            }
        }
    }
}
