//! `kubesift exceptions import`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use kubesift_engine::exceptions::diff::Diff;
use kubesift_engine::exceptions::import::{self, Import, Request};
use kubesift_engine::lint::Traces;
use kubesift_engine::report::Level;
use kubesift_engine::{Problem, Report};

use super::parse_text;
use super::target::{TargetArgs, require_complete};
use crate::Status;
use crate::output::{self, changes, counted};
use crate::setup::{PolicyArgs, RunArgs};
use crate::survey::{self, AgainstArgs, Survey};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Exceptions to convert, as --exceptions takes them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The reason for entries that give none
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    reason: Option<String>,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    against: AgainstArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    args.target.validate()?;
    let mut sources = args.policy.exceptions.clone();
    sources.exceptions.extend_from_slice(&args.paths);
    // An earlier import that is being replaced must not stand in for this one in the proof.
    sources.without = args.target.file().map(Path::to_path_buf);
    let output = sources.without.as_ref().and_then(|path| path.canonicalize().ok());
    if output.is_some() && sources.paths().iter().any(|path| path.canonicalize().ok() == output) {
        let problem = Problem::new(format!("`{}` is one of the sources", args.target.name()));
        return Err(problem.with_help("write to another file, and remove this one then").into());
    }
    let now = run.now();
    survey::run(&args.against.scope(), &args.policy.checks, &sources, now, |it| {
        convert(it, args, now)
    })
}

fn convert(survey: Survey<'_>, args: &Args, now: Timestamp) -> Result<Status> {
    let Survey { checks, exceptions: set, matching, audit, inspected, mut report, .. } = survey;
    let (has_objects, mut comments) = (inspected.is_some(), Vec::new());
    match inspected {
        Some(mut inspected) => {
            comments = Traces::take(&mut inspected).comments;
            report = audit.finish(inspected, report);
        }
        None => {
            report.errors.extend(set.problems(Level::Error).cloned());
            report.warnings.extend(set.problems(Level::Warning).cloned());
            report.foreign_exceptions = set.foreign();
        }
    }
    let listed: HashSet<_> = import::faulty_entries(set.diagnostics()).collect();
    report.errors.retain(|error| !listed.contains(error));
    for (_, comments) in &comments {
        let warnings = comments.diagnostics.iter().filter(|found| found.level < Level::Error);
        report.warnings.extend(warnings.map(|found| found.problem.clone()));
        report.foreign_exceptions += comments.foreign;
    }
    require_complete(&report)?;

    let (files, folders) = targets(&matching.targets);
    let import = Import::of(&Request {
        set,
        catalog: checks.catalog(),
        objects: &report.objects,
        comments: &comments,
        options: matching,
        folders: &folders,
        files: &files,
        destination: &args.target.destination(),
        reason: args.reason.as_deref(),
        now,
    })?;
    if import.written == 0 && import.unconverted.is_empty() {
        let help = "name an ignore file, Rego or a ConfigMap of policies, or manifests that hold \
            ignore comments with `--against`";
        return Err(Problem::new("there is nothing to import").with_help(help).into());
    }
    if import.written > 0 {
        args.target.write(&import.text)?;
    }
    let diff = Diff::of(&report.objects, &import.after);
    // On the objects that were given, the proof has ruled the caveats out.
    output::print_problems(&import.unconverted, if has_objects { &[] } else { &import.caveats });
    changes::print_findings(&diff, checks.catalog());
    output::print_note(outcome(&import, &report, &args.target));
    output::print_note(match (has_objects, diff.is_empty()) {
        (false, _) => "Not tried on any manifest: `--against PATH` does that.".to_owned(),
        (true, true) => format!(
            "Before and after, the same findings are excepted: {} in {}.",
            diff.still_excepted,
            counted(report.objects.len(), "resource")
        ),
        (true, false) => changes::headline(&diff),
    });
    let is_exact = import.unconverted.is_empty() && diff.is_empty();
    Ok(if is_exact { Status::Clean } else { Status::Findings })
}

/// The audited files and folders. With none, Trivy is taken to have run on the working directory.
fn targets(named: &[String]) -> (Vec<String>, Vec<String>) {
    let on_disk = named.iter().filter(|target| *target != "-").cloned();
    let (files, mut folders): (Vec<_>, Vec<_>) = on_disk.partition(|it| Path::new(it).is_file());
    if files.is_empty() && folders.is_empty() {
        folders.push(".".to_owned());
    }
    (files, folders)
}

fn outcome(import: &Import, report: &Report, target: &TargetArgs) -> String {
    let mut line = match import.written {
        0 => "Wrote nothing.".to_owned(),
        count => format!("Wrote {} to {}.", counted(count, "exception"), target.name()),
    };
    for (count, before, after) in [
        (import.unconverted.len(), "Could not convert", ""),
        (import.native, "Left", " in place: native already"),
        (report.foreign_exceptions, "Skipped", " for other scanners"),
    ] {
        if count > 0 {
            line += &format!(" {before} {count}{after}.");
        }
    }
    line
}
