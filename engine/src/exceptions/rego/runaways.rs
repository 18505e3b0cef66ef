//! Stops definitions that keep running out of their budget.
//!
//! Which objects a definition has reached by then depends on the threads, but that it is stopped
//! does not. So a stopped one counts for no object.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ahash::AHashMap;

use super::RegoExceptions;
use crate::Problem;

/// A definition is stopped once it has run out on this many inputs.
const MOST_EACH: u32 = 4;

/// All are stopped after this many in all, since thousands may share one helper that runs away.
const MOST_IN_ALL: u32 = 64;

/// How often each exception has run out of its budget, in one audit or one operator's snapshot.
#[derive(Debug, Default)]
pub struct Runaways {
    any: AtomicBool,
    counts: Mutex<AHashMap<u32, u32>>,
}

impl Clone for Runaways {
    fn clone(&self) -> Self {
        match self.is_empty() {
            true => Self::default(),
            false => Self { any: true.into(), counts: self.counts().clone().into() },
        }
    }
}

impl Runaways {
    pub(super) fn add(&self, exception: u32) {
        let mut counts = self.counts();
        let count = counts.entry(exception).or_default();
        *count = MOST_EACH.min(*count + 1);
        self.any.store(true, Ordering::Relaxed);
    }

    pub fn is_empty(&self) -> bool {
        !self.any.load(Ordering::Relaxed)
    }

    pub fn is_stopped(&self, exception: u32) -> bool {
        !self.is_empty() && {
            let counts = self.counts();
            counts.get(&exception) == Some(&MOST_EACH) || all_are_stopped(&counts)
        }
    }

    /// An error for each that is stopped, or one for all.
    pub fn problems(&self, set: &RegoExceptions) -> Vec<Problem> {
        let (counts, help) = (self.counts(), "look for nested loops or a huge range in the Rego");
        if all_are_stopped(&counts) {
            let message = format!(
                "the Rego exceptions were stopped, and except nothing: they ran out of steps or memory {MOST_IN_ALL} times"
            );
            return vec![Problem::new(message).with_help(help)];
        }
        let stopped = counts.iter().filter(|(_, count)| **count == MOST_EACH);
        let problem = |(&exception, _)| {
            let what = format!(
                "was stopped, and excepts nothing: it ran out of steps or memory {MOST_EACH} times"
            );
            set.exceptions()[exception as usize].problem(&what).with_help(help)
        };
        let mut problems: Vec<_> = stopped.map(problem).collect();
        problems.sort();
        problems
    }

    fn counts(&self) -> MutexGuard<'_, AHashMap<u32, u32>> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn all_are_stopped(counts: &AHashMap<u32, u32>) -> bool {
    counts.values().sum::<u32>() >= MOST_IN_ALL
}
