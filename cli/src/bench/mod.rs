//! What `kubesift bench` generates, measures and shows.
//!
//! ```text
//! cluster, exceptions ─▶ generate ─▶ files ─┬─ step: an audit in each new process ─┬─▶ results
//!                                           └─ study: checks, exceptions, churn ───┘     │
//!                                              table, html ◀─ sections, plot ◀─ baseline ┘
//! ```

pub mod baseline;
pub mod churn;
pub mod cluster;
pub mod exceptions;
pub mod generate;
pub mod html;
pub mod plot;
pub mod replay;
pub mod results;
mod sections;
pub mod step;
pub mod study;
pub mod table;

use std::time::Instant;

/// The work's result, which is freed outside the time, and its seconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
