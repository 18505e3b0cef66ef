//! The report webhook: tells a receiver of every change to a report of trivy-operator's group.
//!
//! ```text
//! watches → ledger (what is owed, by name) → courier (the outbound queue) → receiver
//! ```
//!
//! It has its own watches and its own thread, and shares only the Lease with the audit. So it
//! relays whoever wrote a report, and a slow receiver delays nothing else.

mod courier;
mod ledger;
mod metrics;
mod receiver;
mod report;
mod shelf;
#[cfg(test)]
mod tests;
mod watches;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use courier::Courier;
use ledger::Ledger;
pub(crate) use metrics::Metrics;
pub(crate) use receiver::Receiver;
use report::Head;
use shelf::Ticket;
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use watches::Watches;

use crate::api::{Api, ApiKind, Change, Changes};
use crate::lease::{Term, is_running};
use crate::metrics::Counters;
use crate::queue::Priority;
use crate::settings::Settings;

/// The value of the label `queue` in metrics.
const QUEUE: &str = "webhook";

/// How long a standby remembers a deletion, beyond the time that a takeover needs. It cannot know
/// which ones the leader has delivered.
const STANDBY_MEMORY: Duration = Duration::from_secs(300);

/// How long sending goes on after the signal to stop.
const LAST_CALL: Duration = Duration::from_secs(5);

pub(crate) struct Relay {
    pub metrics: Metrics,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl Relay {
    /// `served` are the cluster's kinds, and `term` is none without an election.
    pub fn start(
        receiver: Receiver,
        api: &Api,
        settings: &Arc<Settings>,
        served: &[ApiKind],
        term: Option<watch::Receiver<Term>>,
        counters: &Counters,
    ) -> Self {
        let metrics = Metrics::default();
        let most_bytes = settings.flags.webhook_buffer_bytes;
        let driver = Driver {
            watches: Watches::new(api.clone(), settings.sole_namespace(), served),
            ledger: Ledger::new(most_bytes, receiver.wants_deletions),
            courier: None,
            remembered: VecDeque::new(),
            api: api.clone(),
            receiver: Arc::new(receiver),
            settings: Arc::clone(settings),
            counters: counters.clone(),
            metrics: metrics.clone(),
            term,
        };
        let (stop, stopped) = oneshot::channel();
        let thread =
            tokio::task::spawn_blocking(|| Handle::current().block_on(driver.run(stopped)));
        Self { metrics, stop, thread }
    }

    /// Sends what still waits, for a few seconds at most.
    pub fn finish(self) {
        drop(self.stop);
        let _ = Handle::current().block_on(self.thread);
    }
}

struct Driver {
    api: Api,
    receiver: Arc<Receiver>,
    settings: Arc<Settings>,
    counters: Counters,
    metrics: Metrics,
    term: Option<watch::Receiver<Term>>,
    watches: Watches,
    ledger: Ledger,
    /// None on a standby.
    courier: Option<Courier>,
    /// The deletions that were seen as a standby, and when to forget each.
    remembered: VecDeque<(Instant, Ticket)>,
}

impl Driver {
    async fn run(mut self, mut stop: oneshot::Receiver<()>) {
        self.stand_by();
        let mut deadline = None;
        loop {
            let wake_at = self.act().into_iter().chain(deadline).min();
            let is_idle = self.courier.as_ref().is_none_or(|courier| courier.queue.depth() == 0);
            if deadline.is_some_and(|deadline| is_idle || Instant::now() >= deadline) {
                break;
            }
            let answer = async { self.courier.as_mut()?.next_answer().await };
            let term_changed = async { self.term.as_mut()?.changed().await.ok() };
            let timer = async {
                tokio::time::sleep_until(wake_at?.into()).await;
                Some(())
            };
            tokio::select! {
                Some(changes) = self.watches.changes.recv() => self.take_changes(changes),
                Some(sent) = answer => {
                    if let Some(courier) = &mut self.courier {
                        courier.take_answer(sent, &mut self.ledger);
                    }
                    self.take_effects(Priority::Fresh);
                }
                _ = &mut stop, if deadline.is_none() => deadline = Some(Instant::now() + LAST_CALL),
                Some(()) = term_changed => {}
                Some(()) = timer => {}
            }
        }
        let unsent = self.ledger.waiting_deletions();
        if self.courier.is_some() && unsent > 0 {
            tracing::warn!("stopping before the webhook was told of {unsent} deleted reports");
        }
    }

    /// Does all that is due, and says when to come back.
    fn act(&mut self) -> Option<Instant> {
        let now = Instant::now();
        while let Some((_, ticket)) = self.remembered.pop_front_if(|(until, _)| *until <= now) {
            self.ledger.forget(ticket);
        }
        let term = self.term.as_ref().map(|term| *term.borrow());
        match (self.courier.is_some(), term.is_none_or(is_running)) {
            (false, true) => self.lead(),
            (true, false) => self.stand_by(),
            _ => {}
        }
        self.metrics.bytes.set(self.ledger.bytes() as i64);
        let Some(courier) = &mut self.courier else {
            return self.remembered.front().map(|(until, _)| *until);
        };
        courier.send_due(&self.ledger, &self.watches);
        self.metrics.depth.set(courier.queue.depth() as i64);
        courier.queue.wake_at(Instant::now()).into_iter().chain(term.flatten()).min()
    }

    /// We cannot know what an earlier leader has delivered, so everything is sent.
    fn lead(&mut self) {
        self.courier = Some(Courier::new(self));
        self.remembered.clear();
        self.ledger.start_over();
        self.watches.restart();
        self.take_effects(Priority::Fresh);
    }

    /// A standby watches only for deletions: a list at its takeover shows it all else.
    fn stand_by(&mut self) {
        let was_leading = self.courier.take().is_some();
        self.metrics.depth.set(0);
        if !self.receiver.wants_deletions {
            self.watches.stop();
        } else if !was_leading && self.term.is_some() {
            self.watches.restart();
        }
    }

    fn take_changes(&mut self, changes: Changes) {
        for (plural, changes) in self.watches.sort(changes) {
            for change in changes {
                match &change {
                    Change::Listing => self.ledger.begin_list(&plural),
                    Change::Listed => self.ledger.end_list(&plural),
                    Change::Applied(json) | Change::Deleted(json) => match Head::of(json) {
                        Ok(head) if !self.settings.selects(head.namespace.as_deref()) => {}
                        Ok(head) if matches!(change, Change::Deleted(_)) => {
                            self.ledger.delete(&plural, head, json);
                        }
                        Ok(head) => self.ledger.apply(&plural, head, json),
                        Err(_) => {
                            self.counters.dropped(QUEUE, "unreadable").inc();
                            tracing::warn!("cannot read the metadata of one of `{plural}`");
                        }
                    },
                    Change::Failed(_) => {}
                }
                let is_listing = self.ledger.is_listing(&plural);
                self.take_effects(if is_listing { Priority::Bulk } else { Priority::Fresh });
            }
        }
        self.metrics.set_unlisted(self.watches.unlisted());
    }

    fn take_effects(&mut self, priority: Priority) {
        let effects = self.ledger.take_effects();
        for (reason, count) in [("overflow", effects.dropped), ("last_state", effects.outlined)] {
            if count > 0 {
                self.counters.dropped(QUEUE, reason).inc_by(count);
            }
        }
        let Some(courier) = &mut self.courier else {
            let until = Instant::now() + self.settings.flags.lease_duration + STANDBY_MEMORY;
            return self.remembered.extend(effects.deleted.into_iter().map(|it| (until, it)));
        };
        if effects.dropped + effects.outlined > 0 {
            let message =
                "dropping deleted reports, or their findings: raise `--webhook-buffer-mib`";
            courier.warn(message, &"the webhook's buffer is full");
        }
        courier.push(effects.due, priority, &self.ledger);
    }
}
