//! An earlier result, and whether a new one is worse by more than the noise of both.

use std::sync::Arc;

use kubesift_engine::{Position, Problem};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::results::{Comparison, Generated, Measure, Sampled, Total, VERSION, Verdict, Workload};
use crate::input::TextFile;

/// Fewer runs have no spread to speak of.
pub const FEWEST_RUNS: usize = 3;

/// Noise is this many times the sum of both spreads: about four standard errors at seven runs.
const SPREADS: f64 = 1.5;

/// Runs in a row agree better than runs an hour apart, so their spread alone would cry wolf.
const LEAST_SHARE: f64 = 0.1;
const LEAST_SECONDS: f64 = 0.002;
const LEAST_BYTES: f64 = (4 << 20) as f64;

const RENEW: &str = "make one with `kubesift bench --output FILE.json`";

#[derive(Debug)]
pub struct Baseline {
    file: Arc<str>,
    saved: Saved,
}

#[derive(Debug, Deserialize)]
struct Saved {
    workload: Workload,
    total: Total,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    bench_version: u64,
}

impl Baseline {
    pub fn parse(file: &TextFile) -> Result<Self, Problem> {
        let refusal =
            |message: String| Problem::new(message).in_file(file.name.clone()).with_help(RENEW);
        let Versioned { bench_version: version } = deserialize(file)?;
        if version != VERSION {
            return Err(refusal(format!(
                "the baseline's format is version {version}, not {VERSION}"
            )));
        }
        let saved: Saved = deserialize(file)?;
        let is_sound = |it: &Sampled| {
            it.runs.len() >= FEWEST_RUNS && it.runs.iter().chain([&it.median]).all(|&run| run > 0.0)
        };
        if !measures(&saved.total).iter().all(|(_, sampled)| is_sound(sampled)) {
            return Err(refusal(format!(
                "each figure of a baseline needs {FEWEST_RUNS} or more runs, all above zero"
            )));
        }
        Ok(Self { file: file.name.clone(), saved })
    }

    pub fn require_same(&self, now: &Workload) -> Result<(), Problem> {
        let (before, now) = (traits(&self.saved.workload), traits(now));
        let Some((before, now)) = before.iter().zip(&now).find(|(before, now)| before != now)
        else {
            return Ok(());
        };
        let message = format!("the baseline is of another workload: it had {before}, not {now}");
        let help = "run with the baseline's manifests and flags, or make a new baseline";
        Err(Problem::new(message).in_file(self.file.clone()).with_help(help))
    }

    pub fn compare(&self, now: &Total) -> Vec<Comparison> {
        let pairs = measures(&self.saved.total).into_iter().zip(measures(now));
        pairs.map(|((measure, before), (_, now))| compare(measure, before, now)).collect()
    }
}

fn deserialize<T: DeserializeOwned>(file: &TextFile) -> Result<T, Problem> {
    serde_json::from_str(&file.text).map_err(|error| {
        let [line, column] = [error.line(), error.column()].map(|it| it.max(1) as u32);
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        Problem::new(format!("this is no JSON result of `kubesift bench`: {cause}"))
            .in_file(file.name.clone())
            .at(Position { line, column })
            .with_help(RENEW)
    })
}

fn traits(workload: &Workload) -> [String; 6] {
    let Workload { generated, objects, digest, audit_format, threads, platform } = workload;
    let source = match generated {
        Some(Generated { objects, exceptions, seed }) => {
            format!("`--objects {objects} --exception-count {exceptions} --seed {seed}`")
        }
        None => "your own manifests".to_owned(),
    };
    [
        source,
        format!("an object count of {objects}"),
        format!("objects whose content has the digest `{digest}`"),
        format!("`--audit-format {audit_format}`"),
        format!("`--threads {threads}`"),
        format!("the platform `{platform}`"),
    ]
}

fn measures(total: &Total) -> [(Measure, &Sampled); 3] {
    [
        (Measure::Seconds, &total.seconds),
        (Measure::CpuSeconds, &total.cpu_seconds),
        (Measure::PeakBytes, &total.peak_bytes),
    ]
}

fn compare(measure: Measure, before: &Sampled, now: &Sampled) -> Comparison {
    let least = if measure == Measure::PeakBytes { LEAST_BYTES } else { LEAST_SECONDS };
    let measured = SPREADS * (before.spread() + now.spread());
    let noise = measured.max(LEAST_SHARE * before.median).max(least);
    let verdict = match now.median - before.median {
        change if change > noise => Verdict::Regressed,
        change if change < -noise => Verdict::Improved,
        _ => Verdict::Unchanged,
    };
    Comparison { measure, before: before.median, now: now.median, noise, verdict }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_beyond_the_noise_of_both_counts() {
        let verdict = |before: [f64; 5], now: [f64; 5]| {
            let [before, now] = [before, now].map(Sampled::from_iter);
            compare(Measure::Seconds, &before, &now).verdict
        };
        let (steady, noisy) = ([1.0, 1.01, 0.99, 1.0, 1.0], [1.0, 1.3, 0.8, 0.7, 1.4]);
        assert_eq!(verdict(steady, [1.2; 5]), Verdict::Regressed);
        assert_eq!(verdict(steady, [0.8; 5]), Verdict::Improved);
        assert_eq!(verdict(steady, [1.09; 5]), Verdict::Unchanged);
        assert_eq!(verdict(noisy, [1.5; 5]), Verdict::Unchanged);
        assert_eq!(verdict(steady, noisy.map(|run| run + 0.5)), Verdict::Unchanged);
        assert_eq!(verdict(noisy, [2.0; 5]), Verdict::Regressed);
        // One disturbed run neither hides a regression nor makes one.
        assert_eq!(verdict([1.0, 1.0, 9.0, 1.0, 1.0], [1.2; 5]), Verdict::Regressed);
        assert_eq!(verdict(steady, [1.0, 1.0, 9.0, 1.0, 1.0]), Verdict::Unchanged);
        assert_eq!(verdict([0.005; 5], [0.006; 5]), Verdict::Unchanged);
    }
}
