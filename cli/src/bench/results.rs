//! The result of a benchmark, as `--format json` prints it. Times are in seconds.

use serde::{Deserialize, Serialize};

/// Rises whenever a field that a baseline is read by changes its meaning.
pub const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub bench_version: u64,
    pub kubesift_version: &'static str,
    pub workload: Workload,
    pub total: Total,
    pub objects_per_second: f64,
    pub stages: Vec<Stage>,
    /// Reading the manifests with no check run on them.
    pub reading_alone: Sampled,
    #[serde(flatten)]
    pub study: Study,
    pub scaling: Option<Scaling>,
    pub baseline: Option<Vec<Comparison>>,
}

/// What must be equal for two results to be compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    pub generated: Option<Generated>,
    pub objects: usize,
    /// Of the objects' content, whatever their order and their files.
    pub digest: String,
    pub audit_format: String,
    pub threads: usize,
    pub platform: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Generated {
    pub objects: usize,
    pub exceptions: usize,
    pub seed: u64,
}

/// The cost of a whole process.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    pub seconds: Sampled,
    pub cpu_seconds: Sampled,
    pub peak_bytes: Sampled,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sampled {
    pub median: f64,
    pub runs: Vec<f64>,
}

impl Sampled {
    /// The range of the middle half of the runs.
    pub fn spread(&self) -> f64 {
        let (sorted, outer) = (sorted(&self.runs), self.runs.len() / 4);
        let middle = &sorted[outer..sorted.len() - outer];
        middle.last().zip(middle.first()).map_or(0.0, |(high, low)| high - low)
    }
}

impl FromIterator<f64> for Sampled {
    fn from_iter<I: IntoIterator<Item = f64>>(runs: I) -> Self {
        let runs = Vec::from_iter(runs);
        Self { median: sorted(&runs).get(runs.len() / 2).copied().unwrap_or_default(), runs }
    }
}

fn sorted(runs: &[f64]) -> Vec<f64> {
    let mut runs = runs.to_vec();
    runs.sort_by(f64::total_cmp);
    runs
}

#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub seconds: Sampled,
}

/// What is found out once, apart from the timed audits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Study {
    pub counts: Counts,
    pub slowest_checks: Vec<CheckCost>,
    /// What all Rego exceptions together add for each object, if there are any.
    pub rego_exception_seconds: Option<f64>,
    /// The first few. [`Counts::unindexed_exceptions`] says how many there are.
    pub unindexed_exceptions: Vec<Unindexed>,
    /// None if a check runs out of its budget.
    pub churn: Option<Churn>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub files: usize,
    pub checks: usize,
    pub exceptions: usize,
    pub unindexed_exceptions: usize,
    pub failed: usize,
    pub excepted: usize,
    pub errors: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckCost {
    pub id: String,
    pub title: String,
    pub seconds_per_object: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unindexed {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Churn {
    /// What the operator watches, the ReplicaSets and Pods of controllers included.
    pub objects: usize,
    /// Over all phases but the first list. None if no object changed.
    pub hit_rate: Option<f64>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Phase {
    pub name: String,
    pub events: u64,
    pub evaluations: u64,
    pub cache_hits: u64,
    pub report_writes: u64,
    pub seconds: f64,
}

/// The share of objects that needed no evaluation, if there were any.
pub fn hit_rate(phases: &[Phase]) -> Option<f64> {
    let hits: u64 = phases.iter().map(|phase| phase.cache_hits).sum();
    let all = hits + phases.iter().map(|phase| phase.evaluations).sum::<u64>();
    (all > 0).then(|| hits as f64 / all as f64)
}

/// Audits of generated clusters.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    pub by_objects: Vec<Point>,
    pub by_exceptions: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Point {
    pub objects: usize,
    pub exceptions: usize,
    pub seconds: f64,
    pub peak_bytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    Seconds,
    CpuSeconds,
    PeakBytes,
}

/// The medians of one measure in a baseline and now.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    pub measure: Measure,
    pub before: f64,
    pub now: f64,
    /// The largest difference that means nothing.
    pub noise: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Improved,
    Unchanged,
    Regressed,
}

impl Results {
    pub fn has_regressed(&self) -> bool {
        self.baseline.iter().flatten().any(|it| it.verdict == Verdict::Regressed)
    }
}
