//! `kubesift bench`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use kubesift_engine::Problem;

use super::exceptions::target::TargetArgs;
use crate::Status;
use crate::bench::baseline::{Baseline, FEWEST_RUNS};
use crate::bench::results::{self, Generated, Point, Results, Sampled, Scaling, Stage};
use crate::bench::results::{Study, Total, Workload};
use crate::bench::step::{Done, Runner, STAGES, Step, Subject, Task};
use crate::bench::{generate, html, table};
use crate::input::{self, InputArgs};
use crate::output::{self, Palette, Progress, counted};
use crate::setup::{ExceptionArgs, PolicyArgs, RunArgs};

const MOST_GENERATED: usize = 200_000;
const MOST_RUNS: usize = 1_000;

/// The bounds of the largest size in the scaling of users' own manifests.
const SCALING_BOUNDS: (usize, usize) = (1_000, 100_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    /// For programs, and for --baseline
    Json,
    /// One page, with plots of the scaling
    Html,
}

#[derive(Debug, clap::Args)]
#[command(mut_args(without_default_path))]
#[command(after_help = "Exit status: 0 measured, 1 a regression, 2 something could not be read.")]
pub struct Args {
    /// How many audits to time
    #[arg(long, value_name = "COUNT", default_value_t = 7)]
    #[arg(value_parser = count_within(FEWEST_RUNS, MOST_RUNS), allow_negative_numbers = true)]
    runs: usize,

    /// The format that the timed audits write, and discard
    #[arg(long, value_name = "FORMAT", default_value = "json", ignore_case = true)]
    audit_format: output::Format,

    /// Also time generated clusters of three sizes, as the HTML page always does
    #[arg(long)]
    scaling: bool,

    /// An earlier JSON result. Exit with status 1 if this one is worse by more than the noise
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// The namespace of manifests that state none
    #[arg(short, long)]
    namespace: Option<String>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    cluster: GenerateArgs,

    /// The result's format [default: table, or what the extension of --output says]
    #[arg(short, long, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "A generated cluster")]
#[group(conflicts_with = "targets")]
struct GenerateArgs {
    /// How many objects to generate
    #[arg(long, value_name = "COUNT", default_value_t = 5_000)]
    #[arg(value_parser = count_within(1, MOST_GENERATED), allow_negative_numbers = true)]
    objects: usize,

    /// How many exceptions to generate [default: one for five objects]
    #[arg(long, value_name = "COUNT")]
    #[arg(value_parser = count_within(0, MOST_GENERATED), allow_negative_numbers = true)]
    exception_count: Option<usize>,

    /// The same seed gives the same cluster
    #[arg(long, value_name = "NUMBER", default_value_t = 1, allow_negative_numbers = true)]
    seed: u64,

    /// Write the cluster to this new or empty folder, and measure nothing
    #[arg(long, value_name = "FOLDER", conflicts_with_all = [
        "runs", "audit_format", "scaling", "baseline", "namespace", "format", "TargetArgs",
        "CheckArgs", "ExceptionArgs",
    ])]
    write: Option<PathBuf>,
}

fn without_default_path(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "targets" => arg.help("Files, folders, charts or overlays [default: a generated cluster]"),
        "values" | "set" | "allow_remote" | "skip_untracked" => arg.requires("targets"),
        _ => arg,
    }
}

fn count_within(least: usize, most: usize) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let count = text.parse().ok().filter(|count| (least..=most).contains(count));
        count.ok_or_else(|| format!("write a whole number from {least} to {most}"))
    }
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    if let Some(step) = Step::of_this_process()? {
        return step.run(args.subject(run)).map(|()| Status::Clean);
    }
    if let Some(folder) = &args.cluster.write {
        return write_cluster(args.cluster.generated(), folder);
    }
    args.target.validate()?;
    args.refuse_unfit_inputs()?;
    let baseline = args.baseline.as_deref().map(|path| Baseline::parse(&input::read_text(path)?));
    let baseline = baseline.transpose()?;

    let runner = Runner::new()?;
    let generated = args.input.targets.is_empty().then(|| args.cluster.generated());
    let cluster = generated.map(|cluster| runner.generate(cluster)).transpose()?;
    // This also warms the file cache for the first timed run.
    let (workload, study): (Workload, Study) = runner.run(Task::Study, cluster.as_deref())?.answer;
    if workload.objects == 0 {
        return Ok(Status::Trouble);
    }
    let workload = Workload { generated, ..workload };
    baseline.as_ref().map(|baseline| baseline.require_same(&workload)).transpose()?;

    let mut results = measure(&runner, cluster.as_deref(), args.runs, workload, study)?;
    results.baseline = baseline.map(|baseline| baseline.compare(&results.total));
    if args.scaling || args.format() == Format::Html {
        results.scaling = Some(scaling(&runner, &results)?);
    }
    args.show(&results)?;
    Ok(match results.study.counts.errors {
        0 if results.has_regressed() => Status::Findings,
        0 => Status::Clean,
        _ => Status::Trouble,
    })
}

impl GenerateArgs {
    fn generated(&self) -> Generated {
        let Self { objects, seed, .. } = *self;
        Generated { objects, exceptions: self.exception_count.unwrap_or(objects / 5), seed }
    }
}

impl Args {
    fn subject(&self, run: RunArgs) -> Subject<'_> {
        Subject {
            input: self.input.clone(),
            namespace: self.namespace.as_deref(),
            checks: &self.policy.checks,
            exceptions: ExceptionArgs { exceptions: self.exception_paths(), without: None },
            format: self.audit_format,
            now: run.now(),
        }
    }

    /// The working directory's default exceptions are not meant for a generated cluster.
    fn exception_paths(&self) -> Vec<PathBuf> {
        match self.input.targets.is_empty() {
            true => self.policy.exceptions.exceptions.clone(),
            false => self.policy.exceptions.paths(),
        }
    }

    fn refuse_unfit_inputs(&self) -> Result<(), Problem> {
        let (input, checks, exceptions) =
            (&self.input, &self.policy.checks, self.exception_paths());
        let paths = [&input.targets, &input.values, &checks.paths(), &exceptions];
        let output = self.target.file().and_then(|file| file.canonicalize().ok());
        for path in paths.into_iter().flatten() {
            if input::is_stream(path) {
                let message = format!("`{}` can be read only once", path.display());
                return Err(Problem::new(message).with_help("save it to a file, and name that"));
            }
            if output.is_some() && path.canonicalize().ok() == output {
                let message = format!("the result would replace the input `{}`", path.display());
                return Err(Problem::new(message));
            }
        }
        Ok(())
    }

    fn format(&self) -> Format {
        self.format.unwrap_or(match self.target.file().and_then(output::Format::of_file) {
            Some(output::Format::Json) => Format::Json,
            Some(output::Format::Html) => Format::Html,
            _ => Format::Table,
        })
    }

    /// With a result that goes to a file, the terminal still gets the table.
    fn show(&self, results: &Results) -> Result<()> {
        if self.target.file().is_some() || self.format() == Format::Table {
            output::print(|out, palette| table::write(results, palette, out))?;
        }
        let mut text = Vec::new();
        match self.format() {
            Format::Table if self.target.file().is_none() => return Ok(()),
            Format::Table => table::write(results, Palette::PLAIN, &mut text)?,
            Format::Json => text = (serde_json::to_string_pretty(results)? + "\n").into(),
            Format::Html => html::write(results, &mut text)?,
        }
        self.target.write(&String::from_utf8(text)?)
    }
}

fn write_cluster(cluster: Generated, folder: &Path) -> Result<Status> {
    generate::write(cluster, folder)?;
    output::print_note(format_args!(
        "Wrote {} to `{}` and {} to `{}`.",
        counted(cluster.objects, "object"),
        folder.join(generate::MANIFESTS).display(),
        counted(cluster.exceptions, "exception"),
        folder.join(generate::EXCEPTIONS).display(),
    ));
    Ok(Status::Clean)
}

type Audits = Vec<Done<[f64; STAGES.len()]>>;

fn measure(
    runner: &Runner,
    cluster: Option<&Path>,
    runs: usize,
    workload: Workload,
    study: Study,
) -> Result<Results> {
    let progress = Progress::start("runs", Some(runs));
    let (mut audits, mut readings) = (Audits::new(), Vec::<f64>::new());
    for _ in 0..runs {
        audits.push(runner.run(Task::Audit, cluster)?);
        readings.push(runner.run(Task::Read, cluster)?.answer);
        progress.advance(1);
    }
    let stage = |(number, name)| Stage {
        name,
        seconds: audits.iter().map(|audit| audit.answer[number]).collect(),
    };
    let rest = audits.iter().map(|audit| audit.seconds - audit.answer.iter().sum::<f64>());
    let rest = Stage { name: "Start and exit", seconds: rest.collect() };
    let total = total(&audits);
    Ok(Results {
        bench_version: results::VERSION,
        kubesift_version: env!("CARGO_PKG_VERSION"),
        objects_per_second: workload.objects as f64 / total.seconds.median,
        stages: STAGES.into_iter().enumerate().map(stage).chain([rest]).collect(),
        reading_alone: Sampled::from_iter(readings),
        workload,
        total,
        study,
        scaling: None,
        baseline: None,
    })
}

fn total(audits: &Audits) -> Total {
    Total {
        seconds: audits.iter().map(|audit| audit.seconds).collect(),
        cpu_seconds: audits.iter().map(|audit| audit.cpu_seconds).collect(),
        peak_bytes: audits.iter().map(|audit| audit.peak_bytes).collect(),
    }
}

/// Goes up to the size of a generated cluster, or to ten times that of users' own.
fn scaling(runner: &Runner, results: &Results) -> Result<Scaling> {
    let beyond = |count: usize| (10 * count).clamp(SCALING_BOUNDS.0, SCALING_BOUNDS.1);
    let largest = results.workload.generated.unwrap_or(Generated {
        objects: beyond(results.workload.objects),
        exceptions: beyond(results.study.counts.exceptions),
        seed: 1,
    });
    let sizes = |largest: usize| [100, 10, 1].map(|divisor| largest.max(100) / divisor);
    let (objects, exceptions) = (sizes(largest.objects), sizes(largest.exceptions));
    let progress = Progress::start("sizes", Some(objects.len() + exceptions.len()));
    let point = |objects, exceptions| {
        let cluster = runner.generate(Generated { objects, exceptions, ..largest })?;
        let audits = (0..FEWEST_RUNS).map(|_| runner.run(Task::Audit, Some(&cluster)));
        let Total { seconds, peak_bytes, .. } = total(&audits.collect::<Result<_>>()?);
        progress.advance(1);
        Ok(Point { objects, exceptions, seconds: seconds.median, peak_bytes: peak_bytes.median })
    };
    Ok(Scaling {
        by_objects: objects.iter().map(|&count| point(count, 0)).collect::<Result<_>>()?,
        by_exceptions: exceptions.iter().map(|&it| point(objects[1], it)).collect::<Result<_>>()?,
    })
}
