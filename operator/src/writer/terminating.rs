//! The namespaces that nothing is sent into, because they are being deleted.

use std::time::{Duration, Instant};

use ahash::{AHashMap, AHashSet};

use crate::state::{Id, State, Target};

/// How long a refusal is believed if the Namespace watch neither confirms nor supersedes it. It
/// may have come from a namespace that has a successor by now.
const BELIEF: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct Terminating {
    /// Those that the API server has named in a refusal: the UID that we knew, and until when.
    refused: AHashMap<Box<str>, (Option<Id>, Instant)>,
    /// Targets that were not written. Watches run apart, so they may belong to a successor.
    held: AHashMap<Box<str>, AHashSet<Target>>,
}

impl Terminating {
    pub fn contains(&self, namespace: &str, state: &State) -> bool {
        self.refused.contains_key(namespace)
            || state.namespace(namespace).is_some_and(|seen| seen.is_terminating)
    }

    pub fn note_refusal(&mut self, namespace: &str, state: &State, now: Instant) {
        let uid = state.namespace(namespace).map(|seen| seen.uid);
        self.refused.insert(namespace.into(), (uid, now + BELIEF));
    }

    /// True unless it was held already.
    pub fn hold(&mut self, namespace: Box<str>, target: Target) -> bool {
        self.held.entry(namespace).or_default().insert(target)
    }

    /// The held targets of namespaces that have gone or been replaced. Few still need a write.
    pub fn release(&mut self, state: &State, now: Instant) -> Vec<Target> {
        self.refused.retain(|namespace, &mut (uid, until)| {
            now < until && state.namespace(namespace).is_none_or(|seen| Some(seen.uid) == uid)
        });
        let open = self.held.keys().filter(|namespace| !self.contains(namespace, state));
        let open = Vec::from_iter(open.cloned());
        open.iter().filter_map(|namespace| self.held.remove(namespace)).flatten().collect()
    }

    pub fn wake_at(&self) -> Option<Instant> {
        self.refused.values().map(|&(_, until)| until).min()
    }
}
