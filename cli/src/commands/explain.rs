//! `kubesift explain`: a check's page or, given objects, what became of its findings.

use anyhow::Result;
use jiff::Timestamp;
use kubesift_engine::Problem;
use kubesift_engine::exceptions::explain::Explainer;
use kubesift_engine::exceptions::find_check;
use kubesift_engine::report::json;

use crate::Status;
use crate::output::{self, check_pages, explanations};
use crate::setup::{PolicyArgs, RunArgs};
use crate::survey::{self, ObjectArgs, Survey};

#[derive(Debug, clap::Args)]
#[command(mut_arg("targets", |paths| paths.help(PATHS_HELP)))]
pub struct Args {
    /// A check's ID or alias, in any letter case
    check: String,

    /// The format
    #[arg(short, long, ignore_case = true, default_value = "table")]
    format: Format,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

const PATHS_HELP: &str = "Manifests, to say why each of their findings is or is not excepted";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    if args.objects.names_any() {
        let (scope, now) = (args.objects.scope(), run.now());
        return survey::run(&scope, &args.policy.checks, &args.policy.exceptions, now, |it| {
            explain(it, args, now)
        });
    }
    let mut errors = Vec::new();
    let checks = args.policy.checks.compile(&mut errors);
    // These come first, since a module that did not compile may be why its check is unknown.
    output::print_problems(&errors, checks.warnings());
    let check = &checks.catalog()[find_check(checks.catalog(), &args.check)?];
    output::print(|out, palette| match args.format {
        Format::Table => check_pages::write_page(check, palette, out),
        Format::Json => json::write_checks(&[check], out),
    })?;
    Ok(status(&errors))
}

fn explain(survey: Survey<'_>, args: &Args, now: Timestamp) -> Result<Status> {
    let (set, matching) = (survey.exceptions, survey.matching);
    let comments = Vec::from_iter(survey.inspected.iter().flatten().map(|it| it.inline.clone()));
    let report = survey.finish();
    output::print_problems(&report.errors, &report.warnings);
    let index = find_check(&report.catalog, &args.check)?;
    let check = &report.catalog[index];
    if !check.enabled {
        let help = format!("pass `--enable {}`, and a `--severity` that includes it", check.id);
        return Err(Problem::new(format!("`{}` did not run", check.id)).with_help(help).into());
    }
    let explainer = Explainer::new(set, index, now);
    let all = explainer.explain(&report.objects, &comments, matching);
    output::print(|out, palette| match args.format {
        Format::Table => explanations::write_table(check, &all, &report, palette, out),
        Format::Json => explanations::write_json(&all, &report, out),
    })?;
    Ok(status(&report.errors))
}

fn status(errors: &[Problem]) -> Status {
    if errors.is_empty() { Status::Clean } else { Status::Trouble }
}
