//! The flags of every command: its time and its threads.

use std::num::NonZeroUsize;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

/// Room for the deepest Rego that the engine runs. Only what is used becomes resident.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    /// The time at which exceptions expire and checks run: a date, or an RFC 3339 time
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub now: Option<Timestamp>,

    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
}

impl RunArgs {
    pub fn now(self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }

    /// Starts the threads. The caller becomes one of them, so it needs a stack of [`STACK_BYTES`].
    pub fn start_threads(self) -> Result<()> {
        let threads = self.threads.map_or(0, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        Ok(pool.use_current_thread().build_global()?)
    }
}

pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    let midnight = || Date::strptime("%F", text).and_then(|date| date.to_zoned(TimeZone::UTC));
    let time = text.parse().or_else(|_| midnight().map(|midnight| midnight.timestamp()));
    time.map_err(|_| {
        "write a date such as 2030-06-30, or a time such as 2030-06-30T12:00:00Z".to_owned()
    })
}
