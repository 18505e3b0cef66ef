//! All that is known of one node's collection, and what that calls for. It has no clock.

use jiff::{SignedDuration, Timestamp};

use super::job::{self, Job, Order, Record, Run};
use super::placement::Skip;
use super::{Node, Placement};
use crate::settings::Settings;

const LONGEST_PAUSE_SECONDS: u16 = 3600;

/// A Pod that is not bound by then lacks room or was refused, and only keeps other nodes waiting.
const TIME_TO_BIND: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Skipped(Skip),
    /// For a free slot.
    Waiting {
        why: &'static str,
    },
    Collecting {
        deadline: Timestamp,
    },
    Collected {
        until: Timestamp,
    },
    Failed {
        why: String,
        until: Timestamp,
    },
}

impl Phase {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Skipped(_) => "skipped",
            Self::Waiting { .. } => "waiting",
            Self::Collecting { .. } => "collecting",
            Self::Collected { .. } => "collected",
            Self::Failed { .. } => "failed",
        }
    }

    /// Empty unless the node is skipped.
    pub fn reason(&self) -> &'static str {
        if let Self::Skipped(skip) = self { skip.reason } else { "" }
    }

    pub fn is_out_of_scope(&self) -> bool {
        matches!(self, Self::Skipped(skip) if skip.is_out_of_scope)
    }

    /// When it ends by itself.
    pub fn end(&self) -> Option<Timestamp> {
        match *self {
            Self::Collecting { deadline: end }
            | Self::Collected { until: end }
            | Self::Failed { until: end, .. } => Some(end),
            Self::Skipped(_) | Self::Waiting { .. } => None,
        }
    }
}

#[derive(Debug)]
struct Failure {
    job: Box<str>,
    order: Order,
    why: String,
    until: Timestamp,
}

/// Its parts come from different watches, in any order.
#[derive(Debug, Default)]
pub(crate) struct Member {
    pub node: Option<Node>,
    pub runs: Vec<Run>,
    /// The latest Job, which may be gone.
    job: Option<Job>,
    is_job_gone: bool,
    is_job_deleted_by_us: bool,
    record: Option<Record>,
    /// The Job whose record a stored report was last seen to hold.
    stored: Option<Box<str>>,
    failure: Option<Failure>,
}

impl Member {
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    /// Until when its result stands for the node. The second interval is time to collect it again.
    pub fn expiry(&self, settings: &Settings) -> Option<Timestamp> {
        let (node, order) = (self.node.as_ref()?, &self.record.as_ref()?.order);
        let end = order.started.checked_add(settings.flags.collector.interval * 2).ok();
        end.filter(|_| order.change_in(node).is_none())
    }

    /// The Job that exists.
    pub fn job(&self) -> Option<&Job> {
        self.job.as_ref().filter(|_| !self.is_job_gone)
    }

    pub fn has_seen_job(&self, uid: &str) -> bool {
        self.job.as_ref().is_some_and(|job| *job.uid == *uid)
    }

    pub fn set_job(&mut self, job: Option<Job>) {
        self.is_job_gone = job.is_none();
        if let Some(job) = job {
            self.is_job_deleted_by_us &= self.has_seen_job(&job.uid);
            self.job = Some(job);
        }
    }

    pub fn note_deletion(&mut self, uid: &str) {
        self.is_job_deleted_by_us |= self.has_seen_job(uid);
    }

    /// The API server would not create its next Job.
    pub fn note_refusal(
        &mut self,
        error: &str,
        placement: &Placement,
        settings: &Settings,
        now: Timestamp,
    ) {
        let Some(order) = self.next_order(placement, settings, now) else { return };
        let job = self.job.as_ref().map(|job| job.uid.clone()).unwrap_or_default();
        let (why, until) = (format!("its Job was refused: {error}"), now + order.pause());
        self.failure = Some(Failure { job, order, why, until });
    }

    /// Takes the record of a stored report only for what we cannot have seen: what came before a
    /// list, or the end of a Job that we know. Any other is an edit, and the report is repaired.
    pub fn restore(&mut self, record: Record, in_list: bool) {
        self.stored = Some(record.job.clone());
        let is_newer = self
            .record
            .as_ref()
            .is_none_or(|own| own.job != record.job && own.order.started <= record.order.started);
        if is_newer && (in_list || self.has_seen_job(&record.job)) {
            (self.record, self.failure) = (Some(record), None);
        }
    }

    /// Takes in what the Job has come to. None if there is no such node.
    pub fn advance(
        &mut self,
        placement: &Placement,
        settings: &Settings,
        now: Timestamp,
    ) -> Option<Phase> {
        let node = self.node.as_ref()?;
        // A node of the same name may be another machine.
        self.record.take_if(|record| *record.order.node_uid != *node.uid());
        self.failure.take_if(|failure| *failure.order.node_uid != *node.uid());
        let skip = placement.skip(node, &settings.flags.collector.selector);
        let deadline = self.harvest(skip.is_some(), now);
        let node = self.node.as_ref()?;
        if let Some(skip) = skip {
            // Nothing would keep it up to date.
            self.record.take_if(|_| skip.is_out_of_scope);
            // A node that comes back may have been repaired.
            self.failure.iter_mut().for_each(|failure| failure.until = now);
            return Some(Phase::Skipped(skip));
        }
        if let Some(deadline) = deadline {
            return Some(Phase::Collecting { deadline });
        }
        let why = match self.record.as_ref().map(|record| &record.order) {
            None => "it has not been collected",
            Some(order) => {
                let (change, interval) = (order.change_in(node), settings.flags.collector.interval);
                if change.is_none() && now.duration_since(order.started).abs() < interval {
                    return Some(Phase::Collected { until: order.started + interval });
                }
                change.unwrap_or("its result is old")
            }
        };
        // `kubesift nodes` is not told the collector's image, and so cannot compare the settings.
        let may_be_mended = |order: &Order| {
            order.change_in(node).is_some()
                || settings.collects_nodes() && order.setup != job::setup(placement, settings)
        };
        let is_pausing = |failure: &&Failure| now < failure.until && !may_be_mended(&failure.order);
        Some(match self.failure.as_ref().filter(is_pausing) {
            Some(Failure { why, until, .. }) => Phase::Failed { why: why.clone(), until: *until },
            None => Phase::Waiting { why },
        })
    }

    /// The order of the latest Job, if that is for this very node.
    fn order(&self) -> Option<(&Job, &Order)> {
        let (job, node) = (self.job.as_ref()?, self.node.as_ref()?);
        Some((job, job.order.as_ref().filter(|order| *order.node_uid == *node.uid())?))
    }

    fn has_result_of(&self, job: &Job) -> bool {
        self.record.as_ref().is_some_and(|record| record.job == job.uid)
    }

    /// Notes the Job's result or failure. Gives its deadline if it has neither yet.
    fn harvest(&mut self, is_skipped: bool, now: Timestamp) -> Option<Timestamp> {
        let (job, order) = self.order().filter(|(job, _)| !self.has_result_of(job))?;
        let own = || self.runs.iter().filter(|run| run.job == job.uid);
        let bound = || own().filter(|run| run.node == order.node);
        let end = bound().filter_map(|run| run.end.as_ref()).min_by_key(|end| end.is_err());
        let deadline = match (bound().next(), order.started.checked_add(TIME_TO_BIND)) {
            (None, Ok(sooner)) => order.deadline.min(sooner),
            _ => order.deadline,
        };
        let has_failed = self.failure.as_ref().is_some_and(|failure| failure.job == job.uid);
        let why = match end {
            Some(Ok(document)) => {
                let (job, order, document) = (job.uid.clone(), order.clone(), document.clone());
                (self.record, self.failure) = (Some(Record { job, order, document }), None);
                return None;
            }
            _ if has_failed || is_skipped || self.is_job_deleted_by_us => return None,
            _ if self.stored.as_ref() == Some(&job.uid) => return None,
            Some(Err(why)) => why.clone(),
            None if self.is_job_gone => "its Job was deleted before it had a result".to_owned(),
            None if now < deadline => return Some(deadline),
            None => {
                let cause = match own().next().map(|run| &*run.hindrance) {
                    None => {
                        "it has no Pod; its events say why, and its namespace must allow `hostPath`"
                    }
                    Some("") => "its Pod did not end",
                    Some(hindrance) => hindrance,
                };
                format!("its Job had no result in time: {cause}")
            }
        };
        let until = now.min(deadline) + order.pause();
        self.failure = Some(Failure { job: job.uid.clone(), order: order.clone(), why, until });
        None
    }

    /// The Job to delete. One that failed stays as evidence until the node `has_turn` again, and
    /// one that succeeded until a report holds its result.
    pub fn spent_job(&self, phase: Option<&Phase>, has_turn: bool) -> Option<&Job> {
        let job = self.job().filter(|job| !job.is_terminating && !self.is_job_deleted_by_us)?;
        let is_spent = match phase {
            _ if has_turn || self.order().is_none() => true,
            _ if self.has_result_of(job) => self.stored.as_ref() == Some(&job.uid),
            phase => matches!(phase, Some(Phase::Skipped(_))),
        };
        is_spent.then_some(job)
    }

    /// The order for its next Job.
    pub fn next_order(
        &self,
        placement: &Placement,
        settings: &Settings,
        now: Timestamp,
    ) -> Option<Order> {
        let (node, limits) = (self.node.as_ref()?, &settings.job_limits);
        let first = limits.retry_after.as_secs().try_into().unwrap_or(u16::MAX);
        let pause =
            self.failure.as_ref().map_or(first, |it| it.order.pause_seconds.saturating_mul(2));
        Some(Order {
            node: node.resource.name.clone(),
            node_uid: node.uid().into(),
            kubelet_version: node.kubelet_version.clone(),
            boot_id: node.boot_id.clone(),
            setup: job::setup(placement, settings),
            started: now,
            deadline: now + limits.timeout,
            pause_seconds: pause.min(LONGEST_PAUSE_SECONDS),
        })
    }
}
