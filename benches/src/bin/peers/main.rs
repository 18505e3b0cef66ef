//! Times kubesift beside its peers in one run, and prints each figure with its target.

mod bench;
mod exceptions;
mod interfaces;
mod limits;
mod measure;
mod opa;
mod operator;
mod plots;
mod record;
mod serve;
mod sources;
mod threads;
mod trivy;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::bench::Bench;
use crate::record::Record;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Needs trivy, opa, conftest, taskset and GNU time on PATH. Exits with 1 if a target is missed.
#[derive(Parser)]
struct Args {
    /// What to measure [default: all]
    suites: Vec<Suite>,

    /// A folder with one manifest in each file [default: 860 generated ones]
    #[arg(long)]
    corpus: Option<PathBuf>,

    /// The kubesift to time [default: built now, with --release]
    #[arg(long)]
    binary: Option<PathBuf>,

    /// The share of their counts and waits that `formats`, `interfaces` and the operator's suites
    /// run with, for a trial
    #[arg(long, value_name = "FRACTION", default_value_t = 1.0)]
    scale: f64,

    /// Keep each suite's figures in this folder, in place of its earlier ones
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    /// Measure nothing, and print the figures that --save has kept in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["save", "corpus", "binary", "scale"])]
    load: Option<PathBuf>,

    /// Write the plots of docs/performance.md to this folder, from these figures and any others
    /// that --save has kept
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,

    /// Makes this process the child that `operator-replay` measures
    #[arg(long, hide = true)]
    replay_pods: Option<usize>,

    #[command(flatten)]
    interfaces: interfaces::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// The corpus and one small file, beside Trivy
    Trivy,
    /// 5,000 files in each output format, beside Trivy
    Formats,
    /// Each command, input form, output format and endpoint; needs helm and kustomize
    Interfaces,
    /// The same Rego, beside OPA
    Opa,
    /// One thread against two
    Threads,
    /// Matching and loading 100,000 exceptions
    Exceptions,
    /// Rego exceptions beside conftest, and Trivy's ignore files beside Trivy
    Sources,
    /// Linting 10,000 and 100,000 exceptions
    Lint,
    /// The sidecar beside OPA's server
    Serve,
    /// Inputs past the limits
    Limits,
    /// The operator with 5,000 workloads; needs etcd, the Kubernetes servers and kubectl
    Operator,
    /// The operator with 5,000 against 50,000 objects; needs the same
    OperatorScale,
    /// The operator's state with 15,000 against 150,000 replayed Pods
    OperatorReplay,
    /// Ten floods of Pods in namespaces that are deleted; needs what `operator` does
    Flood,
    /// The admission webhook with 10,000 exceptions; needs the same, and openssl
    Admission,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    if let Some(pods) = args.replay_pods {
        return operator::replay(pods).map(|()| ExitCode::SUCCESS);
    }
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    let mut records = match &args.load {
        Some(folder) => print_saved(folder, suites)?,
        None => measure(&args, suites)?,
    };
    let missed_a_target = records.iter().any(Record::missed_a_target);
    if let Some(folder) = &args.plots {
        if let Some(saved) = args.save.as_ref().or(args.load.as_ref()) {
            records = load(saved, Suite::value_variants())?;
        }
        plots::write(&records, folder)?;
    }
    Ok(ExitCode::from(u8::from(missed_a_target)))
}

fn measure(args: &Args, suites: &[Suite]) -> Result<Vec<Record>> {
    ensure!(args.scale > 0.0 && args.scale <= 1.0, "`--scale` must be above 0, and at most 1");
    let mut bench = Bench::new(args.binary.clone(), args.corpus.as_deref())?;
    let mut records = Vec::new();
    for &suite in suites {
        // One suite that fails does not cost the rest of a long run.
        if let Err(error) = suite.run(&mut bench, args) {
            bench.print_failure(&suite.name()?, &error);
        }
        let measured = std::mem::take(&mut bench.record);
        let record = Record { suite: suite.name()?, scale: args.scale, ..measured };
        args.save.as_deref().map(|folder| record.save(folder)).transpose()?;
        records.push(record);
    }
    Ok(records)
}

/// Those of the suites that were saved.
fn load(folder: &Path, suites: &[Suite]) -> Result<Vec<Record>> {
    let records = suites.iter().map(|suite| Record::load(folder, &suite.name()?));
    records.filter_map(Result::transpose).collect()
}

fn print_saved(folder: &Path, suites: &[Suite]) -> Result<Vec<Record>> {
    let records = load(folder, suites)?;
    ensure!(!records.is_empty(), "`{}` holds no figures of these suites", folder.display());
    for Record { suite, scale, figures, series } in &records {
        println!("\n{suite}, at scale {scale}");
        figures.iter().for_each(|figure| println!("{figure}"));
        series.iter().for_each(|series| println!("{series}"));
    }
    Ok(records)
}

impl Suite {
    fn name(self) -> Result<String> {
        Ok(self.to_possible_value().context("the suite has no name")?.get_name().to_owned())
    }

    fn run(self, bench: &mut Bench, args: &Args) -> Result<()> {
        let scale = operator::Scale(args.scale);
        match self {
            Self::Trivy => trivy::corpus(bench)?,
            Self::Formats => trivy::formats(bench, scale)?,
            Self::Interfaces => interfaces::all(bench, scale, &args.interfaces)?,
            Self::Opa => opa::same_rego(bench)?,
            Self::Threads => threads::scaling(bench)?,
            Self::Exceptions => exceptions::native(bench)?,
            Self::Sources => sources::beside_peers(bench)?,
            Self::Lint => exceptions::lint(bench)?,
            Self::Serve => serve::beside_opa(bench)?,
            Self::Limits => limits::refusals(bench)?,
            Self::Operator => operator::at_work_and_rest(bench, scale),
            Self::OperatorScale => operator::on_a_server(bench, scale),
            Self::Flood => operator::floods(bench, scale),
            Self::Admission => operator::reviews(bench, scale),
            Self::OperatorReplay => operator::replayed(bench, scale),
        }
        Ok(())
    }
}
