//! What one evaluation may use: an arena, a budget and a fixed time.

use std::cell::{Cell, RefCell};

use jiff::Timestamp;

use crate::value::{Arena, Value};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As a whole word it overlays a value's pointer, so an `Outcome` is not copied in odd pieces.
#[repr(u64)]
pub enum Stop {
    /// It is undefined. As in OPA, so is a built-in whose arguments are wrong.
    Undefined,
    /// Evaluation cannot go on. The [`Context`] holds the reason.
    Fault,
}

/// A value, or why there is none.
pub type Outcome<'a> = Result<Value<'a>, Stop>;

/// The most that one rule may spend on one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// A step is a loop turn, an operation, a call, or about 10 ns of a built-in's work.
    pub steps: u64,
    pub bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 10_000_000, bytes: 128 << 20 }
    }
}

/// Memory is measured once in this many steps.
const STEPS_PER_MEMORY_CHECK: u64 = 64;

#[derive(Debug)]
pub struct Context<'a> {
    pub arena: &'a Arena,
    /// What `time.now_ns` gives.
    pub now: Timestamp,
    limits: Limits,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    capacity_at_start: usize,
    fault: RefCell<Option<String>>,
    exhausted: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(arena: &'a Arena, now: Timestamp, limits: Limits) -> Self {
        Self {
            arena,
            now,
            limits,
            steps: Cell::new(0),
            next_check: Cell::new(STEPS_PER_MEMORY_CHECK),
            capacity_at_start: arena.capacity(),
            fault: RefCell::new(None),
            exhausted: Cell::new(false),
        }
    }

    /// Starts the budget afresh.
    pub fn renew(&mut self) {
        self.steps.set(0);
        self.next_check.set(STEPS_PER_MEMORY_CHECK);
        self.capacity_at_start = self.arena.capacity();
    }

    /// Whether the last fault came from a limit.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted.get()
    }

    /// Pays for work before it is done.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Stop> {
        let spent = self.steps.get().saturating_add(steps as u64);
        self.steps.set(spent);
        if spent < self.next_check.get() { Ok(()) } else { self.check_limits() }
    }

    /// Counts a step, and leaves the limits to the next loop turn or call.
    #[inline]
    pub fn tally(&self) {
        self.steps.set(self.steps.get().saturating_add(1));
    }

    /// Asks for memory before it is taken, wherever a result can dwarf its arguments.
    pub fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        let taken = self.arena.capacity() - self.capacity_at_start;
        if taken.saturating_add(bytes) > self.limits.bytes {
            let mebibytes = self.limits.bytes >> 20;
            return Err(self.exhaust(format!("evaluation needs more than {mebibytes} MiB")));
        }
        Ok(())
    }

    /// Stops the evaluation with an error.
    #[cold]
    pub fn fault(&self, reason: impl Into<String>) -> Stop {
        *self.fault.borrow_mut() = Some(reason.into());
        self.exhausted.set(false);
        Stop::Fault
    }

    #[cold]
    fn exhaust(&self, reason: String) -> Stop {
        let stop = self.fault(reason);
        self.exhausted.set(true);
        stop
    }

    /// The reason for the last [`Stop::Fault`].
    pub fn take_fault(&self) -> String {
        self.fault.take().unwrap_or_default()
    }

    #[cold]
    fn check_limits(&self) -> Result<(), Stop> {
        if self.steps.get() > self.limits.steps {
            return Err(
                self.exhaust(format!("evaluation takes more than {} steps", self.limits.steps))
            );
        }
        self.reserve(0)?;
        self.next_check.set(self.steps.get() + STEPS_PER_MEMORY_CHECK);
        Ok(())
    }
}
