//! Which changes are announced as events: those since we began to look, never what we found there.

use ahash::RandomState;
use kubesift_engine::{Finding, Resource};

use super::objects::Namespace;
use super::snapshot::Snapshot;
use super::watches::Progress;
use super::{ExceptionState, Id, State};
use crate::events::Event;
use crate::reports::Content;

/// Hashes of the findings that failed in an object's last report, sorted.
pub(super) type Failing = Box<[u32]>;

/// What fails in a report, and an event for the part that is not `known`. With nothing known, the
/// object was there before us.
pub(super) fn compare(content: &Content<'_>, known: Option<&[u32]>) -> (Failing, Option<Event>) {
    // By ID, which outlives a snapshot, and without the image, so that a release is no news.
    let hasher = RandomState::with_seeds(0, 0, 0, 0);
    let hash = |Finding { check, container, key, .. }: &Finding| {
        let container = container.as_ref().map(|container| &container.name);
        hasher.hash_one((&content.catalog[*check].id, container, key)) as u32
    };
    let findings = content.subject.findings.iter().filter(|finding| finding.exception.is_none());
    let mut failing = Failing::from_iter(findings.clone().map(hash));
    failing.sort_unstable();
    let event = known.and_then(|known| {
        let gained = Vec::from_iter(findings.filter(|it| known.binary_search(&hash(it)).is_err()));
        Event::gained(&content.subject.resource, &gained, content.catalog)
    });
    (failing, event)
}

impl State {
    /// Sends an event, if this replica leads. It leaves with the next [`State::settle`].
    pub(crate) fn announce(&mut self, event: Event) {
        self.events.push(event);
    }

    /// A namespace as its watch last showed it.
    pub(crate) fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.objects.namespace(Id::new(None, name))
    }

    /// Whether it is among the objects that we follow, and has been deleted.
    pub(crate) fn has_lost(&self, Resource { kind, namespace, uid, .. }: &Resource) -> bool {
        let namespace = namespace.as_deref();
        self.watches.progress_of(kind) == Some(Progress::Listed)
            && self.settings.selects(namespace)
            && uid.as_ref().is_some_and(|uid| self.objects.get(Id::new(namespace, uid)).is_none())
    }

    /// Announces the exception objects that are invalid or expired, and were not in `former`.
    pub(super) fn announce_lapses(&mut self, former: &Snapshot, snapshot: &Snapshot) {
        for (&id, remark) in &snapshot.remarks {
            let was = former.remarks.get(&id).and_then(|remark| remark.state);
            let Some(state) = remark.state.filter(|&state| was != Some(state)) else { continue };
            let (status, object) = (self.statuses.get(id), self.sources.exceptions.get(&id));
            // Its status tells of one that was like this before its kind could be listed.
            let Some((status, object)) = status.filter(|it| !it.says(state)).zip(object) else {
                continue;
            };
            let (reason, message) = match state {
                ExceptionState::Expired => ("ExceptionExpired", "has expired, and excepts nothing"),
                _ => ("ExceptionInvalid", "is invalid, and excepts nothing"),
            };
            let cause = remark.message.as_ref().map(|cause| format!(": {cause}"));
            let regarding = Resource {
                api_version: (*status.kind.api_version).into(),
                kind: (*status.kind.kind).into(),
                namespace: object.namespace.clone(),
                name: object.name.clone(),
                uid: status.uid.clone(),
                ..Resource::default()
            };
            let message = format!("{message}{}", cause.unwrap_or_default());
            self.announce(Event::warning(&regarding, reason, &message));
        }
    }
}
