//! The admission webhook at 1,000 reviews a second: at rest, in a first audit and in a flood.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use kubesift_benches::admission::{Reviews, write_certificate};
use kubesift_benches::flood::flood;
use kubesift_testbed::{free_ports, sum_of_series};
use serde_json::{Value, json};

use super::population::{self, POLICIES};
use super::stage::Stage;
use super::{Scale, attempt};
use crate::bench::{Bench, Target};

const HISTOGRAM: &str = "kubesift_admission_duration_seconds";

/// Each percentile, and its limit at the client in milliseconds.
const LIMITS: [(&str, f64, f64); 2] = [("median", 50.0, 1.0), ("p99", 99.0, 5.0)];

pub fn reviews(bench: &mut Bench, scale: Scale) {
    attempt(bench, "Admission", |bench| phases(bench, scale));
}

fn phases(bench: &mut Bench, scale: Scale) -> Result<()> {
    let mut stage = Stage::new(bench, scale)?;
    let workloads = population::generate(scale.of(2_000), &[]);
    let made = population::policies_and_exceptions(&workloads, scale.of(10_000));
    let (policies, exceptions) = made.split_at(1);
    population::create(&stage, &[&workloads, policies].concat())?;
    stage.plane.create_namespace("flood")?;
    // As objects, their statuses would keep the operator from rest for minutes.
    let exceptions = Vec::from_iter(exceptions.iter().map(Value::to_string));
    bench.write("admission.yaml", &exceptions.join("\n---\n"))?;

    let ([port], [certificate, key]) = (free_ports()?, write_certificate(stage.plane.folder())?);
    let address = SocketAddr::from(([127, 0, 0, 1], port));
    stage.operator = Some(stage.start_operator(&[
        "--admission-mode=deny",
        &format!("--admission-addr={address}"),
        &format!("--tls-cert={}", certificate.display()),
        &format!("--tls-key={}", key.display()),
        &format!("--exceptions={}", bench.path("admission.yaml").display()),
    ])?);
    let rate = scale.of(1000) as u32;
    let duration = Duration::from_secs(1);
    let reviews = Reviews { address, authority: &certificate, namespace: "team-0", rate, duration };

    let first_audit = handling(&stage, reviews, || {
        // No review is answered before the lists end, so a new check has all evaluated again.
        let check = "package added\ndeny contains \"new\" if input.metadata.name == \"none\"";
        let data = json!({"policy.added.rego": check, "policy.added.kinds": "*"});
        stage.plane.patch(POLICIES, &json!({"data": data}))?;
        stage.wait_for_first_audit()
    })?;
    ensure!(stage.metric("kubesift_load_errors")? == 0, "{}", stage.operator()?.process.log());

    let before = stage.metrics()?;
    let client = Reviews { duration: Duration::from_secs(20), ..reviews }.measure()?;
    ensure!(client.refused == 0, "{} reviews got an HTTP error", client.refused);
    let at_rest = Handling { before, after: stage.metrics()? };
    let denied = at_rest.growth(&format!("{HISTOGRAM}_count{{verdict=\"refused\""));
    let detail = format!(
        "{:.0} a second, {} exceptions, {denied} of {} denied",
        client.per_second(),
        exceptions.len(),
        at_rest.count()
    );
    for (name, percent, most) in LIMITS {
        let figure = client.percentile(percent).as_secs_f64() * 1000.0;
        let name = format!("Admission at the client, {name}");
        bench.print(&name, figure, "ms", Target::AtMost(most), &detail);
    }

    let flooded =
        handling(&stage, reviews, || flood(&stage.plane, "flood", scale.of(1000)).map(drop))?;
    for (phase, own) in [("at rest", &at_rest), ("first audit", &first_audit), ("flood", &flooded)]
    {
        let (mean, count) = (own.mean(), own.count());
        let detail = format!(
            "a bucket's upper bound; mean {mean:.3} ms of {count}, {:.1}x that at rest",
            mean / at_rest.mean()
        );
        for (name, percent, most) in LIMITS {
            let name = format!("Admission's own time, {phase}, {name}");
            bench.print(&name, own.percentile(percent), "ms", Target::AtMost(2.0 * most), &detail);
        }
    }
    Ok(())
}

/// Sends `reviews` again and again while `work` lasts.
fn handling(
    stage: &Stage,
    reviews: Reviews<'_>,
    work: impl FnOnce() -> Result<()> + Send,
) -> Result<Handling> {
    let before = stage.metrics()?;
    std::thread::scope(|scope| {
        let work = scope.spawn(work);
        while !work.is_finished() {
            ensure!(reviews.measure()?.refused == 0, "a review got an HTTP error");
        }
        work.join().map_err(|_| anyhow!("a panic"))?
    })?;
    Ok(Handling { before, after: stage.metrics()? })
}

/// The operator's metrics around a phase. Times are in milliseconds.
struct Handling {
    before: String,
    after: String,
}

impl Handling {
    fn count(&self) -> u64 {
        self.growth(&format!("{HISTOGRAM}_count"))
    }

    fn growth(&self, series: &str) -> u64 {
        sum_of_series(&self.after, series) - sum_of_series(&self.before, series)
    }

    fn mean(&self) -> f64 {
        let sum = |metrics: &str| -> f64 {
            let lines =
                metrics.lines().filter(|line| line.starts_with(&format!("{HISTOGRAM}_sum")));
            lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
        };
        1000.0 * (sum(&self.after) - sum(&self.before)) / self.count() as f64
    }

    fn percentile(&self, percent: f64) -> f64 {
        let start = format!("{HISTOGRAM}_bucket{{le=\"");
        let bounds =
            self.after.lines().filter_map(|line| line.strip_prefix(&start)?.split('"').next());
        let rank = (percent / 100.0 * self.count() as f64).max(1.0);
        let enough =
            bounds.filter(|bound| self.growth(&format!("{start}{bound}\"")) as f64 >= rank);
        1000.0 * enough.filter_map(|bound| bound.parse().ok()).fold(f64::INFINITY, f64::min)
    }
}
