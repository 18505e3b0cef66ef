//! Whole audits beside Trivy.

use anyhow::{Result, ensure};
use kubesift_benches::cluster;

use crate::bench::{Bench, Target};
use crate::interfaces::FORMATS;
use crate::operator::Scale;

pub fn corpus(bench: &mut Bench) -> Result<()> {
    bench.write_manifests(&bench.corpus)?;
    let ours = bench.run("kubesift audit manifests --format json").measure()?;
    let theirs = bench.trivy("manifests").measure()?;
    let (name, detail) =
        (format!("Trivy, {} files", bench.corpus.len()), format!("{ours} against {theirs}"));
    bench.print(
        &format!("{name}: time"),
        theirs.seconds / ours.seconds,
        "x",
        Target::AtLeast(300.0),
        &detail,
    );
    bench.print(
        &format!("{name}: memory"),
        theirs.mebibytes / ours.mebibytes,
        "x",
        Target::AtLeast(8.0),
        "",
    );

    bench.write("pod.yaml", cluster::SMALL_POD)?;
    let (ours, theirs) =
        (bench.run("kubesift audit pod.yaml --format json"), bench.trivy("pod.yaml"));
    bench.compare("Trivy, one small file", &ours, &theirs, Target::AtLeast(100.0))
}

/// Trivy needs minutes, so one run of it, with JSON, stands beside each of our formats.
pub fn formats(bench: &mut Bench, scale: Scale) -> Result<()> {
    let count = scale.of(5000);
    bench.write_manifests(&cluster::manifests(count, 2))?;
    let trivy = bench.trivy("--timeout 1h manifests");
    let theirs = trivy.measure_once()?;
    let report: serde_json::Value = serde_json::from_slice(&trivy.last_output()?)?;
    let audited = report["Results"].as_array().map_or(0, Vec::len);
    ensure!(10 * audited >= 9 * count, "Trivy audited {audited} of {count} files");
    for format in FORMATS {
        let ours = bench.run(&format!("kubesift audit manifests --format {format}")).measure()?;
        let target = Target::AtLeast(if format == "json" { 500.0 } else { 300.0 });
        let (name, detail) = (
            format!("Trivy's JSON, {count} files, our {format}"),
            format!("{ours} against {theirs}"),
        );
        bench.print(&name, theirs.seconds / ours.seconds, "x", target, &detail);
    }
    Ok(())
}
