//! The plots of `docs/performance.md`.

use std::path::Path;

use anyhow::Result;
use kubesift::bench::plot::{self, Bar, Curve};

use crate::bench::write_file;
use crate::record::{Record, Series, Target};

/// The file, the title, and the suites whose ratios it shows.
const RATIOS: [(&str, &str, &[&str]); 5] = [
    ("trivy", "How many times better than Trivy", &["trivy", "formats"]),
    ("opa", "How many times as fast as OPA", &["opa", "serve"]),
    ("exceptions", "Ratios with 100,000 exceptions", &["exceptions", "lint"]),
    ("sources", "How many times as fast with a peer's exceptions", &["sources"]),
    ("operator", "The operator with ten times the objects", &["operator-scale", "operator-replay"]),
];

/// The file, what the cases are, how their names start, and what their sizes count.
const GROWTH: [(&str, &str, &[&str], &str); 4] = [
    ("inputs", "each input form", &["input/"], "objects"),
    ("formats", "each output format", &["format/", "input/documents"], "objects"),
    ("commands", "other commands", &["command/", "rego/", "exceptions/", "serve/"], "objects"),
    ("exception-count", "many exceptions", &[""], "exceptions"),
];

/// Writes each plot that the records have figures for.
pub fn write(records: &[Record], folder: &Path) -> Result<()> {
    let write = |name: &str, svg: String| {
        let path = folder.join(format!("performance-{name}.svg"));
        println!("Wrote {}", path.display());
        write_file(&path, &svg)
    };
    let titled = |title: &str, suites: &[&str]| {
        let is_trial = of(records, suites).any(|record| record.scale != 1.0);
        format!("{title}{}", if is_trial { " (a trial at another scale)" } else { "" })
    };
    for (name, title, suites) in RATIOS {
        let bars = Vec::from_iter(of(records, suites).flat_map(ratios));
        if !bars.is_empty() {
            write(name, plot::bars(&titled(title, suites), "x", &bars))?;
        }
    }
    for (name, cases, starts, unit) in GROWTH {
        let is_shown =
            |it: &&Series| it.unit == unit && starts.iter().any(|start| it.name.starts_with(start));
        let shown = Vec::from_iter(records.iter().flat_map(|it| &it.series).filter(is_shown));
        let plot = |what: &str, y_unit, cost: fn(f64, f64) -> f64| {
            let curve = |it: &&Series| Curve {
                name: it.name.clone(),
                points: it
                    .points
                    .iter()
                    .map(|&(size, time, memory)| (size as f64, cost(time, memory)))
                    .collect(),
            };
            let title = titled(&format!("{what} for {cases}"), &["interfaces"]);
            plot::lines(&title, unit, y_unit, &Vec::from_iter(shown.iter().map(curve)))
        };
        if !shown.is_empty() {
            write(&format!("{name}-time"), plot("Time", "ms", |seconds, _| seconds * 1e3))?;
            write(&format!("{name}-memory"), plot("Peak memory", "MiB", |_, mebibytes| mebibytes))?;
        }
    }
    Ok(())
}

fn of<'r>(records: &'r [Record], suites: &[&str]) -> impl Iterator<Item = &'r Record> {
    records.iter().filter(|record| suites.contains(&&*record.suite))
}

fn ratios(record: &Record) -> impl Iterator<Item = Bar<'_>> {
    record.figures.iter().filter(|figure| figure.unit == "x").filter_map(|figure| {
        let target = match figure.target {
            Target::AtLeast(target) | Target::AtMost(target) => Some(target),
            Target::None => None,
        };
        Some(Bar { name: &figure.name, value: figure.value?, target })
    })
}
