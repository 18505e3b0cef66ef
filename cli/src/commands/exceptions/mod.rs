//! `kubesift exceptions`: the commands that write exceptions or compare them.

mod baseline;
mod diff;
mod import;
mod schema;
pub(super) mod target;

use anyhow::Result;

use crate::Status;
use crate::setup::RunArgs;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Convert ignore files, ignore policies, Rego exceptions and comments to native exceptions
    Import(import::Args),
    /// Except today's findings, so that an audit fails only on new ones
    Baseline(baseline::Args),
    /// Show which findings a change to the exceptions hides or reveals
    Diff(diff::Args),
    /// Print the JSON Schema of native exceptions, for editors
    Schema(schema::Args),
}

impl Command {
    pub fn run(&self, run: RunArgs) -> Result<Status> {
        match self {
            Self::Import(args) => import::run(args, run),
            Self::Baseline(args) => baseline::run(args, run),
            Self::Diff(args) => diff::run(args, run),
            Self::Schema(args) => schema::run(args),
        }
    }
}

/// Text for a field of an exception, which may not be empty.
fn parse_text(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned).ok_or("it is empty")
}
