//! Stops custom checks that keep running out of their budget. A stopped one fails without running.
//!
//! Tenants choose what a check runs on, so it is first stopped in their namespace alone. Whether it
//! is stopped does not depend on the order of objects. Built-in checks always end, and never stop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use kubesift_engine::checks::{CheckFailure, Evaluation, FailureCause};
use kubesift_engine::value::Value;
use kubesift_engine::{CheckIndex, Checks};

use super::Id;

/// On this many objects in a namespace, and on this many in all.
const MOST_IN_A_NAMESPACE: usize = 4;
const MOST_IN_ALL: usize = 64;

const STOPPED: &str = "it was stopped, because it keeps running out of steps or memory";

#[derive(Debug, Default)]
pub(super) struct Stops {
    overruns: Mutex<BTreeMap<CheckIndex, Overruns>>,
    any: AtomicBool,
    grown: AtomicBool,
}

/// The objects on which one check ran out, by namespace, and how many they are.
#[derive(Debug, Default)]
struct Overruns(AHashMap<Box<str>, AHashSet<Id>>, usize);

impl Overruns {
    fn stop(&self, namespace: &str) -> bool {
        self.1 >= MOST_IN_ALL
            || self.0.get(namespace).is_some_and(|objects| objects.len() >= MOST_IN_A_NAMESPACE)
    }
}

impl Stops {
    pub fn in_namespace(&self, namespace: Option<&str>) -> Vec<CheckIndex> {
        if !self.any.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let overruns = self.overruns();
        let stopped = overruns.iter().filter(|(_, it)| it.stop(namespace.unwrap_or_default()));
        stopped.map(|(&check, _)| check).collect()
    }

    /// Counts the checks that ran out on an object.
    pub fn note(&self, id: Id, namespace: Option<&str>, evaluation: &Evaluation, checks: &Checks) {
        let namespace = namespace.unwrap_or_default();
        for failure in evaluation.failures.iter().filter(|it| it.cause == FailureCause::Exhausted) {
            let (check, mut all) = (&checks.catalog()[failure.check], self.overruns());
            let overruns = all.entry(failure.check).or_default();
            if check.builtin || overruns.stop(namespace) {
                continue;
            }
            overruns.1 += usize::from(overruns.0.entry(namespace.into()).or_default().insert(id));
            if overruns.stop(namespace) {
                let namespace = (overruns.1 < MOST_IN_ALL).then_some(namespace);
                drop(all);
                self.any.store(true, Ordering::Relaxed);
                self.grown.store(true, Ordering::Relaxed);
                let help = "look for nested loops or a huge range in its Rego";
                tracing::warn!(namespace, help, "`{}` fails from now on: {STOPPED}", check.id);
            }
        }
    }

    /// Whether a check has been stopped since the last call.
    pub fn has_grown(&self) -> bool {
        self.grown.swap(false, Ordering::Relaxed)
    }

    fn overruns(&self) -> MutexGuard<'_, BTreeMap<CheckIndex, Overruns>> {
        self.overruns.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the checks say of an object, with a failure for each `stopped` one that concerns it.
pub(super) fn evaluate_without(
    stopped: &[CheckIndex],
    checks: &Checks,
    object: Value<'_>,
    now: Timestamp,
) -> Evaluation {
    let evaluation = checks.evaluate_only(object, now, |check| !stopped.contains(&check));
    with_failures(evaluation, stopped, checks, object)
}

/// Adds a failure for each `stopped` check that concerns the object.
pub(super) fn with_failures(
    mut evaluation: Evaluation,
    stopped: &[CheckIndex],
    checks: &Checks,
    object: Value<'_>,
) -> Evaluation {
    let kind = object.field("kind").and_then(Value::as_str).unwrap_or_default();
    let concerned = stopped.iter().filter(|check| checks.live_checks(kind).contains(check));
    evaluation.failures.extend(concerned.map(|&check| CheckFailure {
        check,
        cause: FailureCause::Exhausted,
        message: STOPPED.to_owned(),
    }));
    evaluation
}
