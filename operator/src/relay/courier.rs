//! Sends what the ledger has due, through the outbound queue, and decides what a failure means.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ahash::AHashMap;
use http::StatusCode;
use tokio::task::JoinSet;

use super::ledger::{Key, Ledger, Message, Subject};
use super::receiver::{Failure, Receiver};
use super::report::Head;
use super::watches::Watches;
use super::{Metrics, QUEUE};
use crate::api::{Api, ApiError};
use crate::metrics::Counters;
use crate::queue::{Priority, Queue, backoff};

/// How many requests may be under way.
const AT_ONCE: usize = 8;

/// After this many signs in a row that the receiver is down, every message waits.
const OUTAGE: u32 = 5;
const LONGEST_OUTAGE_PAUSE: Duration = Duration::from_secs(5);

const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Sent {
    key: Key,
    subject: Subject,
    outcome: Outcome,
}

enum Outcome {
    /// With the report, if it had to be read again.
    Posted(Result<(), Failure>, Option<String>),
    Unread(ApiError),
    /// The cluster is ahead of our watch. Sending its state now could put it out of order.
    Overtaken,
}

/// Lasts for one term as the leader. Dropping it ends the requests that are under way.
pub(super) struct Courier {
    api: Api,
    receiver: Arc<Receiver>,
    counters: Counters,
    metrics: Metrics,
    pub queue: Queue<Key>,
    under_way: JoinSet<Sent>,
    failures_in_a_row: u32,
    /// When each sort of failure was last logged.
    logged: AHashMap<&'static str, Instant>,
}

impl Courier {
    pub fn new(relay: &super::Driver) -> Self {
        Self {
            api: relay.api.clone(),
            receiver: Arc::clone(&relay.receiver),
            counters: relay.counters.clone(),
            metrics: relay.metrics.clone(),
            queue: Queue::new(relay.settings.flags.webhook_qps, AT_ONCE),
            under_way: JoinSet::new(),
            failures_in_a_row: 0,
            logged: AHashMap::new(),
        }
    }

    pub fn push(&mut self, keys: Vec<Key>, priority: Priority, ledger: &Ledger) {
        keys.into_iter().for_each(|key| self.queue.push(key, priority));
        // In a long outage, the names of dropped deletions would pile up.
        if self.queue.depth() > 2 * ledger.names() + AT_ONCE {
            self.queue.retain(|key| ledger.knows(key));
        }
    }

    /// Starts every request whose turn has come.
    pub fn send_due(&mut self, ledger: &Ledger, watches: &Watches) {
        while let Some((key, message)) = self.queue.pop(Instant::now(), |key| ledger.next(key)) {
            let kind = watches.kind(&key.plural);
            let path = kind.map(|kind| kind.object_path(key.namespace.as_deref(), &key.name));
            let (api, receiver) = (self.api.clone(), Arc::clone(&self.receiver));
            self.under_way.spawn(async move {
                let outcome = send(&api, &receiver, &message, path).await;
                Sent { key, subject: message.subject, outcome }
            });
        }
    }

    /// The next request to end; none if none is under way.
    pub async fn next_answer(&mut self) -> Option<Sent> {
        self.under_way.join_next().await?.ok()
    }

    pub fn take_answer(&mut self, Sent { key, subject, outcome }: Sent, ledger: &mut Ledger) {
        let (answer, read_again) = match outcome {
            Outcome::Posted(answer, read_again) => (answer, read_again),
            Outcome::Overtaken => return self.queue.finish(key),
            Outcome::Unread(error) => {
                self.warn("cannot read a report again for the webhook, and will retry", &error);
                return self.retry(key, error.retry_after);
            }
        };
        self.notice_outage(&answer);
        match answer {
            Ok(()) => _ = self.metrics.deliveries.inc(),
            Err(Failure::NoAnswer(error)) => {
                self.warn("cannot reach the report webhook, and will retry", &error);
                return self.retry(key, None);
            }
            Err(Failure::Status(status, pause))
                if status.is_server_error() || matches!(status.as_u16(), 408 | 429) =>
            {
                self.warn("the report webhook failed, and will be retried", &status);
                return self.retry(key, pause);
            }
            Err(Failure::Status(status, _)) if status.is_redirection() => {
                self.counters.dropped(QUEUE, "redirect").inc();
                self.warn("dropping reports: the webhook redirects, so give its new URL", &status);
            }
            Err(Failure::Status(status, _)) => {
                self.counters.dropped(QUEUE, "refused").inc();
                self.warn("dropping reports that the webhook refuses", &status);
            }
        }
        ledger.settle(&key, &subject, read_again.as_deref());
        self.queue.finish(key);
    }

    fn retry(&mut self, key: Key, at_least: Option<Duration>) {
        self.metrics.errors.inc();
        self.queue.retry(key, Instant::now(), at_least);
    }

    /// Spares a receiver that is down a request for each report that waits. A plain 500 is no such
    /// sign: it may concern only some reports, which must not hold up the others.
    fn notice_outage(&mut self, answer: &Result<(), Failure>) {
        let asked = match answer {
            Err(Failure::NoAnswer(_)) => None,
            Err(Failure::Status(status, asked)) if means_outage(*status) => *asked,
            _ => return self.failures_in_a_row = 0,
        };
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        if let Some(further) = self.failures_in_a_row.checked_sub(OUTAGE) {
            let pause = backoff(further).min(LONGEST_OUTAGE_PAUSE).max(asked.unwrap_or_default());
            self.queue.hold_until(Instant::now() + pause);
        }
    }

    pub fn warn(&mut self, message: &'static str, error: &dyn std::fmt::Display) {
        if self.logged.get(message).is_none_or(|time| time.elapsed() >= LOG_INTERVAL) {
            self.logged.insert(message, Instant::now());
            tracing::warn!(error = error.to_string(), "{message}");
        }
    }
}

fn means_outage(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 502..=504)
}

/// `path` is where the report can be read again.
async fn send(api: &Api, receiver: &Receiver, message: &Message, path: Option<String>) -> Outcome {
    let (version, path) = match (&message.report, &message.subject, path) {
        (Some(report), subject, _) => {
            let is_deleted = matches!(subject, Subject::Deleted(_));
            return Outcome::Posted(receiver.post(report, is_deleted).await, None);
        }
        (None, Subject::Live(version), Some(path)) => (version, path),
        _ => return Outcome::Overtaken,
    };
    let report = match api.get(&path).await {
        Ok(json) => String::from_utf8_lossy(&json).trim_end().to_owned(),
        Err(error) if error.is_not_found() && error.names_object => return Outcome::Overtaken,
        Err(error) => return Outcome::Unread(error),
    };
    match Head::of(&report) {
        Ok(head) if head.version == *version => {
            Outcome::Posted(receiver.post(&report, false).await, Some(report))
        }
        Ok(_) => Outcome::Overtaken,
        Err(error) => Outcome::Unread(error.into()),
    }
}
