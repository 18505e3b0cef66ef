//! `kubesift audit`.

use anyhow::Result;
use kubesift_engine::Severity;

use crate::Status;
use crate::output::{self, OutputArgs};
use crate::setup::{PolicyArgs, RunArgs};
use crate::survey::{self, ObjectArgs, Scope};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,

    /// Exit with status 1 on a finding of this severity or worse
    #[arg(long, value_name = "SEVERITY", default_value = "LOW")]
    fail_on: Severity,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    args.output.validate()?;
    let scope = Scope { excerpts: args.output.needs_excerpts(), ..args.objects.scope() };
    let (checks, exceptions) = (&args.policy.checks, &args.policy.exceptions);
    let targets = scope.input.iter().flat_map(|input| input.targets.iter().chain(&input.values));
    args.output
        .spare(targets.chain(&checks.checks).chain(&checks.data).chain(&exceptions.paths()))?;
    let report = survey::run(&scope, checks, exceptions, run.now(), |survey| Ok(survey.finish()))?;
    output::write(&report, &args.output)?;
    let status = Status::of(&report, args.fail_on);
    // The process ends here, so freeing each finding first would be wasted time.
    std::mem::forget(report);
    Ok(status)
}
