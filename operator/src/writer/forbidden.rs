//! The permissions that we lack. For each, one write is tried again and the others wait for it.

use ahash::{AHashMap, AHashSet};

use crate::api::{ApiKind, Method};
use crate::state::{State, Target, Write};

/// What a Role can grant.
type Permission = (&'static ApiKind, Option<Box<str>>, Method);

fn needed_by(write: &Write) -> Permission {
    (write.kind, write.namespace.clone(), write.method.clone())
}

#[derive(Debug, Default)]
pub(super) struct Forbidden {
    /// The one target for each permission that stays in its queue.
    probes: AHashMap<Target, Permission>,
    held: AHashMap<Permission, AHashSet<Target>>,
    /// Those whose probe has ended, to be queued again.
    pub released: Vec<Target>,
}

impl Forbidden {
    /// Takes a target's turn, with the write that it needs, and gives that write if it may go.
    pub fn admit(&mut self, target: Target, write: Option<Write>) -> Option<Write> {
        let needed = write.as_ref().filter(|_| !self.held.is_empty()).map(needed_by);
        if self.probes.get(&target) == needed.as_ref() {
            return write;
        }
        self.end_probe(target);
        let Some(held) = needed.and_then(|needed| self.held.get_mut(&needed)) else { return write };
        held.insert(target);
        None
    }

    /// True if the target is the probe, and false if it now waits for another.
    pub fn note_refusal(&mut self, target: Target, write: &Write, state: &State) -> bool {
        let needed = needed_by(write);
        let is_first = !self.held.contains_key(&needed);
        let held = self.held.entry(needed.clone()).or_default();
        if is_first || self.probes.contains_key(&target) {
            // Pods come and go for as long as nobody grants it.
            held.retain(|&other| state.knows(other));
            self.probes.insert(target, needed);
            return true;
        }
        held.insert(target);
        false
    }

    /// If the target is a probe, lets go of those that wait for it.
    pub fn end_probe(&mut self, target: Target) {
        let held = self.probes.remove(&target).and_then(|needed| self.held.remove(&needed));
        self.released.extend(held.into_iter().flatten());
    }

    pub fn held(&self) -> impl Iterator<Item = Target> {
        self.held.values().flatten().chain(&self.released).copied()
    }
}
