//! `kubesift exceptions baseline`.

use std::path::Path;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use kubesift_engine::Problem;
use kubesift_engine::exceptions::baseline::{Baseline, Terms};

use super::parse_text;
use super::target::{TargetArgs, require_complete};
use crate::Status;
use crate::output::{self, counted};
use crate::setup::{self, ExceptionArgs, PolicyArgs, RunArgs};
use crate::survey::{self, ObjectArgs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Why the findings are excepted
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    #[arg(default_value = "It was there when the baseline was taken.")]
    reason: String,

    /// When the exceptions lapse: a date, an RFC 3339 time, a number of days such as 30d, or never
    #[arg(long, value_name = "WHEN", default_value = "90d", value_parser = parse_expiry)]
    expires: Expiry,

    /// Who answers for the findings
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    owner: Option<String>,

    /// Where the work on them is tracked
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    ticket: Option<String>,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, Debug)]
enum Expiry {
    Never,
    InDays(u16),
    At(Timestamp),
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    args.target.validate()?;
    let now = run.now();
    let terms = Terms {
        reason: args.reason.clone(),
        owner: args.owner.clone(),
        ticket: args.ticket.clone(),
        expires: args.expires.after(now)?,
    };
    // The baseline that is being replaced must not excuse what its successor has to cover.
    let without = args.target.file().map(Path::to_path_buf);
    let exceptions = ExceptionArgs { without, ..args.policy.exceptions.clone() };
    let baseline =
        survey::run(&args.objects.scope(), &args.policy.checks, &exceptions, now, |survey| {
            let (matching, report) = (survey.matching, survey.finish());
            require_complete(&report)?;
            Ok(Baseline::of(report, matching, &terms, &args.target.destination(), now)?)
        })?;
    args.target.write(&baseline.text)?;
    output::print_problems(&[], &baseline.warnings);
    output::print_note(format_args!(
        "Wrote {} for {} to {}.",
        counted(baseline.exceptions, "exception"),
        counted(baseline.findings, "finding"),
        args.target.name()
    ));
    Ok(Status::Clean)
}

impl Expiry {
    fn after(self, now: Timestamp) -> Result<Option<Timestamp>> {
        let expires = match self {
            Self::Never => return Ok(None),
            Self::At(time) => time,
            Self::InDays(days) => {
                let today = now.to_zoned(TimeZone::UTC).start_of_day()?;
                today.checked_add(Span::new().days(days))?.timestamp()
            }
        };
        if expires <= now {
            let problem = Problem::new("the baseline would have expired already");
            return Err(problem.with_help("give `--expires` a later date").into());
        }
        Ok(Some(expires))
    }
}

fn parse_expiry(text: &str) -> Result<Expiry, String> {
    match text.strip_suffix('d').map(str::parse) {
        _ if text.eq_ignore_ascii_case("never") => Ok(Expiry::Never),
        Some(Ok(days)) => Ok(Expiry::InDays(days)),
        _ => setup::parse_time(text).map(Expiry::At).map_err(|help| help + ", or 30d, or never"),
    }
}
