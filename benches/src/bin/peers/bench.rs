//! What the suites share: a scratch folder, the programs, and the printing of figures.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kubesift_benches::{cluster, pipeline};
use tempfile::TempDir;

use crate::measure::Run;
pub use crate::record::Target;
use crate::record::{Figure, Record};

/// A comparison starts no further round after this many, or after this long.
const MOST_ROUNDS: usize = 9;
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(12);

pub struct Bench {
    /// What the suite at hand has measured.
    pub record: Record,
    /// One manifest each.
    pub corpus: Vec<String>,
    pub binary: PathBuf,
    scratch: TempDir,
}

pub fn workspace() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Makes the file's folder if need be.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}

impl Bench {
    pub fn new(binary: Option<PathBuf>, corpus: Option<&Path>) -> Result<Self> {
        let (built, scratch) = (binary.map_or_else(build, Ok)?, tempfile::tempdir()?);
        // A copy, as an installed program is: the file that a linker has just written maps slowly.
        let binary = scratch.path().join("kubesift");
        fs::copy(&built, &binary).with_context(|| format!("cannot copy {built:?}"))?;
        let corpus = corpus.map_or_else(|| Ok(cluster::manifests(860, 1)), read_corpus)?;
        Ok(Self { record: Record::default(), corpus, binary, scratch })
    }

    /// The path of a file in the folder where the programs run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        write_file(&self.path(name), text)
    }

    /// Makes these the only files of the folder `manifests`.
    pub fn write_manifests(&self, manifests: &[String]) -> Result<()> {
        _ = fs::remove_dir_all(self.path("manifests"));
        manifests
            .iter()
            .enumerate()
            .try_for_each(|(n, text)| self.write(&pipeline::file_name(n), text))
    }

    /// A program with its arguments, split at spaces.
    pub fn run(&self, line: &str) -> Run {
        let word =
            |word: &str| if word == "kubesift" { self.binary.clone().into() } else { word.into() };
        Run::new(line.split_whitespace().map(word).collect(), self.scratch.path())
    }

    /// Trivy, contacting nothing and keeping nothing.
    pub fn trivy(&self, arguments: &str) -> Run {
        let offline =
            "--skip-check-update --skip-version-check --disable-telemetry --cache-backend memory";
        self.run(&format!("trivy config --quiet {offline} --misconfig-scanners kubernetes --format json {arguments}"))
    }

    pub fn print(&mut self, name: &str, figure: f64, unit: &str, target: Target, detail: &str) {
        let [name, unit, detail] = [name, unit, detail].map(str::to_owned);
        let figure =
            Figure { name, value: figure.is_finite().then_some(figure), unit, target, detail };
        println!("{figure}");
        self.record.figures.push(figure);
    }

    /// Prints work that failed as a missed target.
    pub fn print_failure(&mut self, name: &str, error: &anyhow::Error) {
        self.print(name, f64::NAN, "", Target::AtLeast(0.0), &format!("not measured: {error:#}"));
    }

    /// Times two whole processes, and prints how many times as fast ours is. They take turns, so
    /// that a slow spell of the machine meets both, and the round with the median ratio counts.
    pub fn compare(&mut self, name: &str, ours: &Run, theirs: &Run, target: Target) -> Result<()> {
        let (start, mut rounds) = (Instant::now(), Vec::new());
        while rounds.len() < MOST_ROUNDS && start.elapsed() < TIME_FOR_ROUNDS {
            let (ours, theirs) = (ours.measure_briefly()?, theirs.measure_once()?);
            rounds.push((theirs.seconds / ours.seconds, ours, theirs));
        }
        rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (count, (ratio, ours, theirs)) = (rounds.len(), rounds[(rounds.len() - 1) / 2]);
        let (least, most) = (rounds[0].0, rounds[count - 1].0);
        let detail = format!("{ours} against {theirs}; {least:.1}x to {most:.1}x, rounds: {count}");
        self.print(name, ratio, "x", target, &detail);
        Ok(())
    }
}

fn build() -> Result<PathBuf> {
    let target = workspace().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "kubesift", "--target-dir"]).arg(&target);
    // With what `cargo run` says of this package, ring and all that uses it would be built again.
    for (name, _) in std::env::vars_os() {
        let starts = |start: &str| name.as_encoded_bytes().starts_with(start.as_bytes());
        if starts("CARGO_PKG_") || starts("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    ensure!(cargo.current_dir(workspace()).status()?.success(), "kubesift did not build");
    Ok(target.join("release/kubesift"))
}

/// One LimitRange or ResourceQuota makes Trivy run that kind's check on every file.
fn read_corpus(folder: &Path) -> Result<Vec<String>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut texts = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    texts.retain(|text| {
        !text.lines().any(|line| ["kind: LimitRange", "kind: ResourceQuota"].contains(&line))
    });
    Ok(texts)
}
