//! Wall time and peak memory of whole processes, and the time of work in this one.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
pub use kubesift::bench::timed;

/// Work is repeated for this long, and at least three times.
const SECONDS: f64 = 2.0;

/// The same, where there are many measurements to make.
pub const BRIEF_SECONDS: f64 = 0.2;

/// A process that takes longer than this runs only once.
pub const SLOW_SECONDS: f64 = 4.0;

pub struct Run {
    words: Vec<OsString>,
    /// Where it runs.
    folder: PathBuf,
    /// Where what it prints goes.
    scratch: PathBuf,
    /// The highest exit status that is no failure.
    status: i32,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    /// The median wall time.
    pub seconds: f64,
    pub mebibytes: f64,
    /// CPU time over wall time. The CPU time comes in steps of 10 ms.
    pub cores: f64,
}

impl Run {
    pub fn new(words: Vec<OsString>, folder: &Path) -> Self {
        Self { words, folder: folder.to_owned(), scratch: folder.to_owned(), status: 1 }
    }

    pub fn inside(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    /// With a file piped to its standard input.
    pub fn fed(self, file: &str) -> Self {
        let shell = ["sh", "-c", r#"cat "$0" | "$@""#, file].map(OsString::from);
        Self { words: shell.into_iter().chain(self.words).collect(), ..self }
    }

    pub fn with_errors(self) -> Self {
        Self { status: 2, ..self }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.folder);
        command
    }

    pub fn output(&self) -> Result<Vec<u8>> {
        self.time(self.command())?;
        self.last_output()
    }

    /// What was printed by whichever program ran last.
    pub fn last_output(&self) -> Result<Vec<u8>> {
        Ok(fs::read(self.scratch.join("stdout"))?)
    }

    pub fn measure(&self) -> Result<Measurement> {
        self.measure_within(SECONDS, SLOW_SECONDS)
    }

    pub fn measure_briefly(&self) -> Result<Measurement> {
        self.measure_within(BRIEF_SECONDS, SLOW_SECONDS)
    }

    pub fn measure_once(&self) -> Result<Measurement> {
        self.measure_within(0.0, 0.0)
    }

    /// The first run, under GNU time, gives the memory and the CPU time, and warms the file cache.
    /// Unless it takes longer than `slow`, more runs follow for about `seconds`.
    fn measure_within(&self, seconds: f64, slow: f64) -> Result<Measurement> {
        let usage = self.scratch.join("usage");
        let mut watched = Command::new("time");
        watched
            .args(["--quiet", "--format=%M %U %S", "--output"])
            .arg(&usage)
            .args(&self.words)
            .current_dir(&self.folder);
        let first = self.time(watched)?;
        let usage = fs::read_to_string(usage)?;
        let figures: Vec<f64> =
            usage.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let [kibibytes, user, system] = figures[..] else { bail!("GNU time printed `{usage}`") };
        let seconds = if first > slow {
            first
        } else {
            median_within(seconds, || self.time(self.command()))?
        };
        Ok(Measurement { seconds, mebibytes: kibibytes / 1024.0, cores: (user + system) / first })
    }

    fn time(&self, mut command: Command) -> Result<f64> {
        let (stdout, stderr) = (self.scratch.join("stdout"), self.scratch.join("stderr"));
        // A new file, since some file systems flush one that was truncated when it is closed.
        _ = fs::remove_file(&stdout);
        command.stdin(Stdio::null()).stdout(File::create(stdout)?).stderr(File::create(&stderr)?);
        let (status, seconds) = timed(|| command.status());
        let status = status.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let is_expected = status.code().is_some_and(|code| code <= self.status);
        ensure!(
            is_expected,
            "{:?} ended with {status}: {}",
            self.words,
            fs::read_to_string(stderr)?
        );
        Ok(seconds)
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.1} ms, {:.0} MiB", self.seconds * 1e3, self.mebibytes)
    }
}

pub fn median(sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    median_within(SECONDS, sample)
}

pub fn median_within(seconds: f64, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < 3 || samples.len() < 101 && start.elapsed().as_secs_f64() < seconds {
        samples.push(sample()?);
    }
    samples.sort_by(f64::total_cmp);
    Ok(samples[samples.len() / 2])
}
