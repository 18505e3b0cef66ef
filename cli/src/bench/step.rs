//! The steps of a benchmark, each of which runs in a new process with the benchmark's arguments.
//!
//! So an audit starts as cold as a user's does, and has a peak of memory of its own. Linux counts
//! a parent's peak towards its child's, which is why the parent does no heavy work itself.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use kubesift_engine::checks::NEWEST_KUBE_VERSION;
use kubesift_engine::value::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use wait4::Wait4;

use super::results::Generated;
use super::{generate, study, timed};
use crate::cluster::ClusterArgs;
use crate::input::{self, InputArgs};
use crate::output::{self, Format, Look};
use crate::setup::{CheckArgs, ExceptionArgs};
use crate::survey::{self, Scope};

/// The environment variable that makes a process a step.
const VARIABLE: &str = "KUBESIFT_BENCH_STEP";

/// What [`Task::Audit`] answers with the seconds of.
pub const STAGES: [&str; 5] = [
    "Compile checks",
    "Load exceptions",
    "Read and evaluate",
    "Match exceptions",
    "Write the report",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Generate(Generated),
    Study,
    Read,
    Audit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    task: Task,
    /// A generated cluster to take the place of the manifests that the arguments name.
    cluster: Option<PathBuf>,
    answer: PathBuf,
}

/// What is audited, and how.
#[derive(Debug)]
pub struct Subject<'a> {
    pub input: InputArgs,
    pub namespace: Option<&'a str>,
    pub checks: &'a CheckArgs,
    pub exceptions: ExceptionArgs,
    pub format: Format,
    pub now: Timestamp,
}

impl Step {
    /// It is no hidden flag, because shell completions would offer that.
    pub fn of_this_process() -> Result<Option<Self>> {
        let step = std::env::var(VARIABLE).ok().map(|text| serde_json::from_str(&text));
        step.transpose().with_context(|| format!("`{VARIABLE}` is for kubesift's own use"))
    }

    pub fn run(&self, mut subject: Subject<'_>) -> Result<()> {
        if let Some(cluster) = &self.cluster {
            let targets = vec![cluster.join(generate::MANIFESTS)];
            subject.input = InputArgs { targets, ..InputArgs::default() };
            subject.exceptions.exceptions.push(cluster.join(generate::EXCEPTIONS));
        }
        let answer = match self.task {
            Task::Generate(cluster) => {
                let folder = self.cluster.as_deref().context("there is no folder to write to")?;
                serde_json::to_vec(&generate::write(cluster, folder)?)
            }
            Task::Study => serde_json::to_vec(&study::run(&subject)?),
            Task::Read => serde_json::to_vec(&timed(|| subject.read(|_| ())).1),
            Task::Audit => serde_json::to_vec(&subject.audit()?),
        };
        Ok(fs::write(&self.answer, answer?)?)
    }
}

impl Subject<'_> {
    pub fn scope<'s>(&'s self, no_cluster: &'s ClusterArgs) -> Scope<'s> {
        Scope {
            excerpts: self.format.shows_source(),
            ..Scope::new(Some(self.input.clone()), no_cluster, self.namespace)
        }
    }

    /// What `map` makes of each object. What cannot be read is for an audit to report.
    pub fn read<T: Send>(&self, map: impl Fn(Value<'_>) -> T + Sync) -> Vec<T> {
        let kube_version = self.checks.kube_version.as_deref().or(Some(NEWEST_KUBE_VERSION));
        let options = input::Options { kube_version, namespace: self.namespace };
        input::read(&self.input, &options, |document, _, _| map(document.value)).items
    }

    /// Does what `kubesift audit` does.
    fn audit(&self) -> Result<[f64; STAGES.len()]> {
        let (start, no_cluster) = (Instant::now(), ClusterArgs::default());
        let (report, [checks, exceptions, objects, matching]) = survey::run(
            &self.scope(&no_cluster),
            self.checks,
            &self.exceptions,
            self.now,
            |survey| {
                let [checks, exceptions] =
                    [survey.compiling, survey.loading].map(|time| time.as_secs_f64());
                let objects = start.elapsed().as_secs_f64() - checks - exceptions;
                let (report, matching) = timed(|| survey.finish());
                Ok((report, [checks, exceptions, objects, matching]))
            },
        )?;
        let (written, writing) = timed(|| {
            output::print(|out, _| output::render(&report, self.format, Look::default(), out))
        });
        // As in an audit, the process ends here.
        std::mem::forget(report);
        written.map(|()| [checks, exceptions, objects, matching, writing])
    }
}

/// A step that has ended.
#[derive(Debug)]
pub struct Done<T> {
    pub answer: T,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: f64,
}

/// Starts steps. Their files go when this does.
#[derive(Debug)]
pub struct Runner(TempDir);

impl Runner {
    pub fn new() -> Result<Self> {
        let scratch = TempDir::with_prefix("kubesift-bench-");
        scratch.map(Self).context("cannot make a temporary folder")
    }

    /// The folder of a cluster, which is written if this has not been done.
    pub fn generate(&self, cluster: Generated) -> Result<PathBuf> {
        let folder = self.0.path().join(format!("{}-{}", cluster.objects, cluster.exceptions));
        if !folder.exists() {
            self.run::<()>(Task::Generate(cluster), Some(&folder))?;
        }
        Ok(folder)
    }

    pub fn run<T: DeserializeOwned>(&self, task: Task, cluster: Option<&Path>) -> Result<Done<T>> {
        let [answer, log] = ["answer", "log"].map(|name| self.0.path().join(name));
        let step = Step { task, cluster: cluster.map(Path::to_owned), answer };
        // New files, since some file systems flush one that was truncated when it is closed.
        [&step.answer, &log].iter().for_each(|file| _ = fs::remove_file(file));
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).env(VARIABLE, serde_json::to_string(&step)?);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        // The study tells the user what is wrong with the input, once.
        if task != Task::Study {
            command.stderr(File::create(&log)?);
        }
        let (ended, seconds) = timed(|| command.spawn()?.wait4());
        let wait4::ResUse { status, rusage } =
            ended.context("cannot start a process to measure")?;
        ensure!(
            status.success(),
            "a step of the benchmark ended with {status}\n{}",
            fs::read_to_string(log).unwrap_or_default()
        );
        Ok(Done {
            answer: serde_json::from_slice(&fs::read(step.answer)?)?,
            seconds,
            cpu_seconds: (rusage.utime + rusage.stime).as_secs_f64(),
            peak_bytes: rusage.maxrss as f64,
        })
    }
}
