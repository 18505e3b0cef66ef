//! The operator on a real control plane, and in a replay.

mod admission;
mod counts;
mod faults;
mod flood;
mod growth;
mod latency;
mod population;
mod probes;
mod replay;
mod stage;
mod usage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

pub use admission::reviews;
use anyhow::{Result, anyhow};
pub use flood::floods;
pub use growth::{on_a_server, replayed};
pub use replay::replay;
pub use usage::Usage;

use self::stage::Stage;
use crate::bench::{Bench, Target};

/// The share of the full counts and waits that a run has.
#[derive(Clone, Copy)]
pub struct Scale(pub f64);

impl Scale {
    pub fn of(self, full: usize) -> usize {
        (full as f64 * self.0).ceil() as usize
    }
}

type Step = fn(&mut Bench, &mut Stage) -> Result<()>;

/// The statuses of 10,000 exceptions take 200 s to write. The steps that this cannot disturb run
/// meanwhile.
const STEPS: [(&str, Step); 13] = [
    ("First audit", counts::first_audit),
    ("Status-only updates", counts::status_updates),
    ("Scale event", counts::scale_event),
    ("Exception edit", counts::exception_edit),
    ("New Rego exception", counts::new_rego_exception),
    ("Delete and recreate", latency::recreation),
    ("Restart after kill -9", counts::restart),
    ("A minute of 429s", faults::throttling),
    ("Change of leader", faults::change_of_leader),
    ("API server restart", faults::server_restart),
    ("Expired watches", faults::expired_watches),
    ("Edit to report", latency::edits),
    ("At rest", counts::rest),
];

pub fn at_work_and_rest(bench: &mut Bench, scale: Scale) {
    let Some(mut stage) = attempt(bench, "Set-up", |bench| population::full(bench, scale)) else {
        return;
    };
    for (name, step) in STEPS {
        attempt(bench, name, |bench| step(bench, &mut stage));
    }
}

/// Prints work that fails as a missed target, so that the rest of a long run still counts.
fn attempt<T>(
    bench: &mut Bench,
    name: &str,
    work: impl FnOnce(&mut Bench) -> Result<T>,
) -> Option<T> {
    let start = Instant::now();
    let outcome = catch_unwind(AssertUnwindSafe(|| work(bench)));
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked")));
    if let Err(error) = &outcome {
        bench.print_failure(name, error);
    }
    eprintln!("  ({name}: {:.0} s)", start.elapsed().as_secs_f64());
    outcome.ok()
}

fn print_count(bench: &mut Bench, name: &str, count: u64, most: u32, detail: &str) {
    bench.print(name, count as f64, "", Target::AtMost(most.into()), detail);
}
