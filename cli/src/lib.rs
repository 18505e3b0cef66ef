//! The `kubesift` command: arguments, files and output formats.

pub mod bench;
pub mod cluster;
mod commands;
pub mod input;
mod node;
pub mod output;
pub mod setup;
pub mod survey;

use std::panic;
use std::process::ExitCode;
use std::thread::{self, JoinHandle};

use clap::Parser;
use kubesift_engine::{Report, Severity};

/// Audits Kubernetes configuration with Rego checks and narrow exceptions.
#[derive(Debug, Parser)]
#[command(name = "kubesift", version, max_term_width = 100, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    #[command(flatten)]
    run: setup::RunArgs,
}

const EXIT_STATUS: &str = "Exit status: 0 clean, 1 findings, 2 something could not be read, \
    compiled or evaluated, or nothing was found to audit.";

/// How a command ended. Of several, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    /// Findings, lint problems or failed tests.
    Findings = 1,
    /// Something could not be read, compiled, evaluated or written.
    Trouble = 2,
}

impl Status {
    /// The status of an audit that fails on findings from `fail_on` up.
    pub fn of(report: &Report, fail_on: Severity) -> Self {
        let mut failed = report.findings().filter(|(_, finding)| finding.exception.is_none());
        if !report.errors.is_empty() {
            Self::Trouble
        } else if failed.any(|(_, f)| report.catalog[f.check].severity.reaches(fail_on)) {
            Self::Findings
        } else {
            Self::Clean
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Runs the command that the process's arguments name.
pub fn run() -> Status {
    // Arguments are parsed on the working thread too, which then reuses the memory that they took.
    let working = thread::Builder::new().stack_size(setup::STACK_BYTES).spawn(|| {
        let cli = Cli::parse();
        cli.run.start_threads()?;
        cli.command.run(cli.run)
    });
    let join = |it: JoinHandle<_>| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
    working.map_err(anyhow::Error::from).and_then(join).unwrap_or_else(|error| {
        output::print_fatal(&error);
        Status::Trouble
    })
}
