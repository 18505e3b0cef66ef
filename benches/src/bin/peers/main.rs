//! Times kubesift beside its peers in one run, and prints each figure with its target.

mod bench;
mod exceptions;
mod interfaces;
mod limits;
mod measure;
mod opa;
mod operator;
mod serve;
mod sources;
mod threads;
mod trivy;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::bench::Bench;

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
    let scale = operator::Scale(args.scale);
    let mut bench = Bench::new(args.binary, args.corpus.as_deref())?;
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    for suite in suites {
        match suite {
            Suite::Trivy => trivy::corpus(&mut bench)?,
            Suite::Formats => trivy::formats(&mut bench, scale)?,
            Suite::Interfaces => interfaces::all(&mut bench, scale, &args.interfaces)?,
            Suite::Opa => opa::same_rego(&mut bench)?,
            Suite::Threads => threads::scaling(&mut bench)?,
            Suite::Exceptions => exceptions::native(&mut bench)?,
            Suite::Sources => sources::beside_peers(&mut bench)?,
            Suite::Lint => exceptions::lint(&mut bench)?,
            Suite::Serve => serve::beside_opa(&mut bench)?,
            Suite::Limits => limits::refusals(&mut bench)?,
            Suite::Operator => operator::at_work_and_rest(&mut bench, scale),
            Suite::OperatorScale => operator::on_a_server(&mut bench, scale),
            Suite::Flood => operator::floods(&mut bench, scale),
            Suite::Admission => operator::reviews(&mut bench, scale),
            Suite::OperatorReplay => operator::replayed(&mut bench, scale),
        }
    }
    Ok(ExitCode::from(u8::from(bench.missed_a_target)))
}
