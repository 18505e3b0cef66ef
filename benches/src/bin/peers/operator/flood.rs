//! Rounds of 1,000 violating Pods in a namespace that is deleted meanwhile.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use kubesift_benches::flood::{failed_writes, flood};
use kubesift_testbed::sum_of_series;

use super::stage::Stage;
use super::{Scale, attempt, print_count};
use crate::bench::{Bench, Target};

const ROUNDS: usize = 10;

/// Memory is compared with this round's, by which maps and the allocator have grown to the load.
const WARM_ROUND: usize = 3;

pub fn floods(bench: &mut Bench, scale: Scale) {
    attempt(bench, "Flood", |bench| rounds(bench, scale));
}

fn rounds(bench: &mut Bench, scale: Scale) -> Result<()> {
    let mut stage = Stage::new(bench, scale)?;
    stage.operator = Some(stage.start_operator(&[])?);
    stage.wait_for_reports()?;
    let (mut failed, mut lines, mut seconds, mut resident) = (0, 0, 0.0, Vec::new());
    for round in 0..ROUNDS {
        let namespace = format!("flood-{round}");
        stage.plane.create_namespace(&namespace)?;
        stage.requests()?;
        let logged = stage.operator()?.process.log().lines().count();
        let deleted = flood(&stage.plane, &namespace, scale.of(1000))?.deleted;
        seconds = (came_to_rest(&stage)? - deleted).as_secs_f64().max(seconds);
        // The namespace controller would let five seconds pass first.
        stage.plane.delete(&format!("/api/v1/namespaces/{namespace}/pods"))?;
        came_to_rest(&stage)?;
        failed = failed_writes(&stage.requests()?).max(failed);
        lines = (stage.operator()?.process.log().lines().count() - logged).max(lines);
        resident.push(stage.usage()?.resident_mebibytes);
    }
    let [reports, events, dropped] = ["report_writes", "event_writes", "dropped"]
        .map(|name| stage.metric(&format!("kubesift_{name}_total")).unwrap_or_default());
    let detail =
        format!("in all, {reports} reports and {events} events written, {dropped} dropped");
    print_count(bench, "Flood, worst round: failed writes", failed as u64, 20, &detail);
    print_count(bench, "Flood, worst round: log lines", lines as u64, 10, "");
    let detail = "from the deletion of the namespace";
    bench.print("Flood, worst round: at rest after", seconds, "s", Target::AtMost(5.0), detail);
    let name = format!("Flood: resident in round {ROUNDS}, of round {WARM_ROUND}");
    let growth = resident[ROUNDS - 1] / resident[WARM_ROUND - 1];
    bench.print(&name, growth, "x", Target::AtMost(1.1), &format!("{resident:.1?} MiB"));
    Ok(())
}

/// When the operator began a whole second with nothing evaluated, written or waiting.
fn came_to_rest(stage: &Stage) -> Result<Instant> {
    const WORK: [&str; 5] =
        ["queue_depth", "evaluations", "report_writes", "event_writes", "write_errors"];
    let start = Instant::now();
    let (mut since, mut before) = (start, None);
    while since.elapsed() < Duration::from_secs(1) {
        ensure!(start.elapsed() < Duration::from_secs(60), "still busy: {before:?} of {WORK:?}");
        let metrics = stage.metrics()?;
        let work = WORK.map(|name| sum_of_series(&metrics, &format!("kubesift_{name}")));
        if before.replace(work) != Some(work) || work[0] > 0 {
            since = Instant::now();
        }
        sleep(Duration::from_millis(50));
    }
    Ok(since)
}
