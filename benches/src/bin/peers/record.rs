//! What a suite measured, and how that is saved so that suites can run one at a time.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::bench::write_file;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub suite: String,
    /// Below 1, the run was only a trial.
    pub scale: f64,
    pub figures: Vec<Figure>,
    pub series: Vec<Series>,
}

#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    /// None if it could not be measured.
    pub value: Option<f64>,
    pub unit: String,
    pub target: Target,
    pub detail: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

/// One case at several sizes.
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// What the sizes count.
    pub unit: String,
    /// The size, the seconds and the peak of memory in MiB.
    pub points: Vec<(usize, f64, f64)>,
}

impl Record {
    pub fn save(&self, folder: &Path) -> Result<()> {
        write_file(&path(folder, &self.suite), &serde_json::to_string_pretty(self)?)
    }

    /// None if the suite was not saved there.
    pub fn load(folder: &Path, suite: &str) -> Result<Option<Self>> {
        let path = path(folder, suite);
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        path.exists().then(read).transpose().with_context(|| format!("cannot read {path:?}"))
    }

    pub fn missed_a_target(&self) -> bool {
        !self.figures.iter().all(Figure::is_met)
    }
}

fn path(folder: &Path, suite: &str) -> PathBuf {
    folder.join(format!("{suite}.json"))
}

impl Figure {
    fn is_met(&self) -> bool {
        match self.target {
            Target::AtLeast(least) => self.value.is_some_and(|value| value >= least),
            Target::AtMost(most) => self.value.is_some_and(|value| value <= most),
            Target::None => true,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { name, unit, detail, .. }, value) = (self, self.value.unwrap_or(f64::NAN));
        let goal = match self.target {
            Target::AtLeast(least) => format!(">= {least}"),
            Target::AtMost(most) => format!("<= {most}"),
            Target::None => String::new(),
        };
        let decimals = if value < 100.0 { 2 } else { 0 };
        let verdict = if self.is_met() { "" } else { "MISSED" };
        write!(
            formatter,
            "{name:<52} {value:>8.decimals$} {unit:<3} {goal:<7} {verdict:<6} {detail}"
        )
    }
}

impl fmt::Display for Series {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, by {}", self.name, self.unit)?;
        self.points.iter().try_for_each(|(size, seconds, mebibytes)| {
            write!(formatter, "; {size}: {:.1} ms, {mebibytes:.0} MiB", seconds * 1e3)
        })
    }
}
