//! `kubesift lint`.

use anyhow::Result;
use kubesift_engine::exceptions::rule;
use kubesift_engine::lint::{self, Objects, Traces};
use kubesift_engine::report::{Diagnostic, Level};
use kubesift_engine::{Problem, Report};

use crate::Status;
use crate::output::{self, OutputArgs};
use crate::setup::{CheckArgs, PolicyArgs, RunArgs};
use crate::survey::{self, AgainstArgs, Scope, Survey};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Exceptions to lint, as --exceptions takes them
    #[arg(value_name = "PATH")]
    paths: Vec<std::path::PathBuf>,

    /// Switch rules off, such as missing-reason,expiring
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    disable: Vec<&'static str>,

    /// Exit with status 1 on a problem of this level or worse
    #[arg(long, value_name = "LEVEL", default_value = "warning", ignore_case = true)]
    fail_on: FailOn,

    /// Warn of exceptions that expire within this many days
    #[arg(long, value_name = "DAYS", default_value_t = lint::DEFAULT_EXPIRING_DAYS)]
    expiring_within: u16,

    #[command(flatten)]
    against: AgainstArgs,

    #[command(flatten)]
    policy: PolicyArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    args.output.validate_for_diagnostics()?;
    let options = lint::Options {
        now: run.now(),
        expiring_days: args.expiring_within,
        disabled: args.disable.clone(),
    };
    let mut sources = args.policy.exceptions.clone();
    sources.exceptions.extend_from_slice(&args.paths);
    let scope = Scope { exception_texts: true, ..args.against.scope() };
    let lint = |survey: Survey<'_>| Ok(diagnose(survey, &args.policy.checks, &options));
    let (diagnostics, report) =
        survey::run(&scope, &args.policy.checks, &sources, options.now, lint)?;
    output::print_problems(&[], &report.warnings);
    output::write_diagnostics(&diagnostics, &report.errors, &args.output)?;

    let threshold = match args.fail_on {
        FailOn::Error => Level::Error,
        FailOn::Warning => Level::Warning,
    };
    Ok(if !report.errors.is_empty() || diagnostics.iter().any(|it| it.rule == rule::SYNTAX) {
        Status::Trouble
    } else if diagnostics.iter().any(|found| found.level >= threshold) {
        Status::Findings
    } else {
        Status::Clean
    })
}

/// The diagnostics, and a report of what kept the lint from looking at everything.
fn diagnose(
    survey: Survey<'_>,
    check_args: &CheckArgs,
    options: &lint::Options,
) -> (Vec<Diagnostic>, Report) {
    let Survey { checks, exceptions, exception_files, matching, audit, inspected, .. } = survey;
    let (mut report, mut diagnostics) = (survey.report, survey.cluster_faults);
    let (has_objects, mut traces) = (inspected.is_some(), Traces::default());
    if let Some(mut inspected) = inspected {
        if inspected.is_empty() && report.errors.is_empty() {
            let help = "name a manifest, or a folder that holds manifests";
            report.errors.push(Problem::new("there is no object to lint against").with_help(help));
        }
        traces = Traces::take(&mut inspected);
        report = audit.collect(inspected, report);
        lint::drop_diagnosed(exceptions.diagnostics().iter().chain(&diagnostics), &mut report);
    }
    let objects = has_objects.then(|| Objects {
        audited: &report.objects,
        traces: &traces,
        matching,
        // A cluster's warnings are of kinds that could not be listed.
        is_complete: report.errors.is_empty()
            && (!matching.from_cluster || report.warnings.is_empty()),
        skips_checks: !check_args.severity.is_empty(),
    });
    let outcome = lint::lint(exceptions, exception_files, checks, objects.as_ref(), options);

    let is_empty = exceptions.is_empty() && diagnostics.is_empty();
    if is_empty && !traces.has_comments() && report.errors.is_empty() {
        let message = match exceptions.foreign() {
            0 => "there is nothing to lint",
            _ => "there is nothing to lint: every entry is for another scanner",
        };
        let help = "name exceptions with `--exceptions`, or manifests that hold ignore comments \
            with `--against`";
        report.errors.push(Problem::new(message).with_help(help));
    }
    diagnostics.retain(|found| !options.disabled.contains(&found.rule));
    diagnostics.extend(outcome.diagnostics);
    (diagnostics, report)
}

fn parse_rule(name: &str) -> Result<&'static str, String> {
    lint::switchable_rule(name)
        .map_err(|problem| format!("{problem}; {}", problem.help.as_deref().unwrap_or_default()))
}
