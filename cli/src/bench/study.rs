//! What is found out once: the workload, the cost of each check, unindexed exceptions and churn.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use jiff::Timestamp;
use kubesift_engine::checks::FailureCause;
use kubesift_engine::exceptions::{ExceptionSet, rule};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::report::Diagnostic;
use kubesift_engine::value::{OwnedValue, Value};
use kubesift_engine::{Checks, Digest, lint};
use kubesift_operator::state::Files;
use rayon::prelude::*;

use super::churn;
use super::results::{CheckCost, Counts, Study, Unindexed, Workload};
use super::step::Subject;
use crate::cluster::ClusterArgs;
use crate::output;
use crate::survey::{self, Scope};

/// How many checks and exceptions are listed.
const LISTED: usize = 10;

/// How many objects the checks are timed on.
const SAMPLE: usize = 1_000;

/// The time for one pass of all checks over the sample. A slow check sees less of it.
const PASS: Duration = Duration::from_secs(1);
const PASSES: usize = 3;

/// Prints the audit's errors and warnings. The workload's `generated` is left to the caller.
pub fn run(subject: &Subject<'_>) -> Result<(Workload, Study)> {
    let no_cluster = ClusterArgs::default();
    let scope = Scope { exception_texts: true, ..subject.scope(&no_cluster) };
    survey::run(&scope, subject.checks, &subject.exceptions, subject.now, |survey| {
        let (checks, exceptions, files) =
            (survey.checks, survey.exceptions, survey.exception_files);
        let report = survey.finish();
        output::print_problems(&report.errors, &report.warnings);
        let (summary, now) = (report.summary(), subject.now);
        let unindexed = unindexed(exceptions, files, checks, now);
        let counts = Counts {
            files: summary.files,
            checks: checks.catalog().iter().filter(|(_, check)| check.enabled).count(),
            exceptions: exceptions.exceptions().len() + exceptions.rego().exceptions().len(),
            unindexed_exceptions: unindexed.len(),
            failed: summary.failed,
            excepted: summary.excepted,
            errors: summary.errors,
        };
        drop(report);

        let objects = if counts.files == 0 { Vec::new() } else { subject.read(OwnedValue::new) };
        let sample = sample(&objects);
        let (slowest_checks, has_runaway) = slowest_checks(checks, &sample, now);
        let has_rego = !exceptions.rego().exceptions().is_empty();
        let sources = Files {
            checks: checks.sources().clone(),
            exceptions: files.to_vec(),
            ..Files::default()
        };
        let study = Study {
            counts,
            slowest_checks,
            rego_exception_seconds: (has_rego && !has_runaway)
                .then(|| rego_exceptions(exceptions, checks, &sample, now)),
            unindexed_exceptions: unindexed.into_iter().take(LISTED).map(listed).collect(),
            churn: (!has_runaway)
                .then(|| churn::replay(&objects, subject.namespace, sources, now))
                .transpose()?,
        };
        Ok((workload(subject, &objects), study))
    })
}

fn workload(subject: &Subject<'_>, objects: &[OwnedValue]) -> Workload {
    let mut digests: Vec<_> = objects.par_iter().map(|object| Digest::of(object.get())).collect();
    digests.sort_unstable();
    let digest = Digest::of_parts(&Vec::from_iter(digests.iter().map(Digest::as_bytes)));
    let format = subject.format.to_possible_value();
    Workload {
        generated: None,
        objects: objects.len(),
        digest: digest.as_bytes()[..8].iter().map(|byte| format!("{byte:02x}")).collect(),
        audit_format: format.iter().map(|format| format.get_name()).collect(),
        threads: rayon::current_num_threads(),
        platform: format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH),
    }
}

/// In a random order, so that any first part of it is a fair sample too.
fn sample(objects: &[OwnedValue]) -> Vec<Value<'_>> {
    let mut sample = Vec::from_iter(objects.iter().map(OwnedValue::get));
    fastrand::Rng::with_seed(0).shuffle(&mut sample);
    sample.truncate(SAMPLE);
    sample
}

/// The seconds that `work` takes for an item, in a pass that ends with the items or the time.
fn seconds_each<T>(items: &[T], time: Duration, work: impl FnMut(&T)) -> f64 {
    let start = Instant::now();
    let in_time = items.iter().map(work).take_while(|()| start.elapsed() < time).count();
    start.elapsed().as_secs_f64() / (in_time + 1).min(items.len()).max(1) as f64
}

/// Each check runs alone. Also says whether one ran out of its budget.
fn slowest_checks(checks: &Checks, sample: &[Value<'_>], now: Timestamp) -> (Vec<CheckCost>, bool) {
    let enabled = Vec::from_iter(checks.catalog().iter().filter(|(_, check)| check.enabled));
    let mut has_runaway = false;
    let seconds = net_seconds(enabled.len(), sample.len(), |only, time| {
        let only = only.map(|number| enabled[number].0);
        seconds_each(sample, time, |&object| {
            let found = black_box(checks.evaluate_only(object, now, |check| Some(check) == only));
            has_runaway |= found.failures.iter().any(|it| it.cause == FailureCause::Exhausted);
        })
    });
    let costs = enabled.iter().zip(seconds).map(|((_, check), seconds_per_object)| CheckCost {
        id: check.id.clone(),
        title: check.title.clone(),
        seconds_per_object,
    });
    let mut costs = Vec::from_iter(costs);
    costs.sort_by(|a, b| b.seconds_per_object.total_cmp(&a.seconds_per_object));
    costs.truncate(LISTED);
    (costs, has_runaway)
}

/// What each check adds to an object's time. `cost` times one check, or none, within a limit.
fn net_seconds(
    checks: usize,
    objects: usize,
    mut cost: impl FnMut(Option<usize>, Duration) -> f64,
) -> Vec<f64> {
    // Quick checks go first and leave their time to slow ones, which an equal share would judge by
    // the first object that they are slow on. This rough pass also makes the plans.
    let rough = (0..checks).map(|check| (check, cost(Some(check), PASS / checks as u32)));
    let mut order = Vec::from_iter(rough);
    order.sort_by(|a, b| a.1.total_cmp(&b.1));

    // The quickest pass counts. A check's passes lie apart, so that one disturbance spoils only one.
    let (mut overhead, mut least) = (f64::INFINITY, vec![f64::INFINITY; checks]);
    for _ in 0..PASSES {
        overhead = overhead.min(cost(None, Duration::MAX));
        let mut left = PASS;
        for (done, &(check, _)) in order.iter().enumerate() {
            let share = left / (checks - done) as u32;
            let seconds = cost(Some(check), share);
            left -= share.min(Duration::from_secs_f64(seconds * objects as f64));
            least[check] = least[check].min(seconds);
        }
    }
    least.into_iter().map(|seconds| (seconds - overhead).max(0.0)).collect()
}

fn rego_exceptions(
    set: &ExceptionSet,
    checks: &Checks,
    sample: &[Value<'_>],
    now: Timestamp,
) -> f64 {
    let found = sample.iter().map(|&object| (object, checks.evaluate(object, now).findings));
    let runaways = Default::default();
    let found = Vec::from_iter(found);
    let pass = |_| {
        seconds_each(&found, PASS, |(object, findings)| {
            black_box(set.rego().matches(*object, findings, now, &runaways));
        })
    };
    (0..PASSES).map(pass).fold(f64::INFINITY, f64::min)
}

fn unindexed(
    set: &ExceptionSet,
    files: &[SourceFile],
    checks: &Checks,
    now: Timestamp,
) -> Vec<Diagnostic> {
    let disabled = rule::ALL.iter().copied().filter(|&rule| rule != rule::UNINDEXED).collect();
    let options = lint::Options { disabled, ..lint::Options::at(now) };
    lint::lint(set, files, checks, None, &options).diagnostics
}

fn listed(Diagnostic { problem, .. }: Diagnostic) -> Unindexed {
    Unindexed {
        file: problem.file.as_deref().map(str::to_owned),
        line: problem.position.map(|at| at.line),
        message: problem.message,
        help: problem.help,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_that_is_slow_on_a_few_objects_is_judged_by_all() {
        // A made-up clock: the first of 200 checks takes 10 ms on one object in a hundred.
        let cost = |only: Option<usize>, time: Duration| {
            let (mut spent, mut seen) = (0.0, 0);
            while seen < SAMPLE && spent < time.as_secs_f64() {
                spent += if only == Some(0) && seen % 100 == 0 { 0.01 } else { 1e-7 };
                seen += 1;
            }
            spent / seen as f64
        };
        let seconds = net_seconds(200, SAMPLE, cost);
        assert!((seconds[0] - 1e-4).abs() < 1e-6, "{}", seconds[0]);
        assert!(seconds[1..].iter().all(|&it| it == 0.0));
    }
}
