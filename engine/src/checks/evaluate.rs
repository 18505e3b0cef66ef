//! Runs checks on an object, and gathers their findings and failures.

use std::cell::Cell;

use jiff::Timestamp;

use super::result::Results;
use super::{CheckFailure, Evaluation, FailureCause, Unit};
use crate::CheckIndex;
use crate::rego::{Context, Limits, Machine};
use crate::value::{Arena, Value};

/// Past this size the scratch arena is given back, so that dear checks do not add up.
const MAX_KEPT_SCRATCH: usize = 16 << 20;

/// The same between our checks. Their shared rules go with the arena, and on the largest object
/// that a cluster stores each check would otherwise work those out again.
const MAX_SHARED_SCRATCH: usize = 128 << 20;

/// Ours cannot run away, and must finish on the largest object that a cluster stores.
const BUILT_IN_LIMITS: Limits = Limits { steps: 200_000_000, bytes: 512 << 20 };

thread_local! {
    static SCRATCH: Cell<Arena> = Cell::default();
}

pub(super) fn evaluate(
    units: &[Unit],
    object: Value<'_>,
    now: Timestamp,
    wanted: &dyn Fn(CheckIndex) -> bool,
) -> Evaluation {
    let (mut results, mut failures) = (Results::new(object), Vec::new());
    let mut scratch = SCRATCH.take();
    for unit in units {
        let (limits, most_scratch) = match unit.builtin {
            true => (BUILT_IN_LIMITS, MAX_SHARED_SCRATCH),
            false => (Limits::default(), MAX_KEPT_SCRATCH),
        };
        let mut entries =
            unit.entries.iter().enumerate().filter(|(_, (check, _))| wanted(*check)).peekable();
        while entries.peek().is_some() {
            let mut machine =
                Machine::new(&unit.program, Some(object), Context::new(&scratch, now, limits));
            for (entry, &(check, rule)) in entries.by_ref() {
                match machine.entry(entry) {
                    Ok(None | Some(Value::Set([]))) => {}
                    Ok(Some(value)) if unit.builtin => results.add(check, rule, value),
                    Ok(Some(value)) => {
                        if let Err(message) = results.add_custom(check, rule, value) {
                            let cause = FailureCause::Exhausted;
                            failures.push(CheckFailure { check, cause, message });
                        }
                    }
                    Err(message) => {
                        let cause = match unit.program.broken(entry) {
                            Some(_) => FailureCause::Broken,
                            None if machine.context.is_exhausted() => FailureCause::Exhausted,
                            None => FailureCause::Fault,
                        };
                        failures.push(CheckFailure { check, cause, message });
                    }
                }
                if scratch.capacity() > most_scratch {
                    break;
                }
            }
            if scratch.capacity() > MAX_KEPT_SCRATCH {
                scratch = Arena::new()
            } else {
                scratch.reset()
            }
        }
    }
    SCRATCH.set(scratch);
    Evaluation { findings: results.finish(), failures }
}
