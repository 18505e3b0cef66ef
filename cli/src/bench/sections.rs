//! A result in words and rows, which the terminal and the page both show.

use std::slice;

use super::plot::figure;
use super::results::{
    Churn, Comparison, Counts, Measure, Phase, Point, Results, Sampled, Scaling, Verdict, hit_rate,
};

pub const MEBIBYTE: f64 = (1 << 20) as f64;

/// Its text may be users', and is not yet escaped.
pub struct Section {
    pub title: &'static str,
    /// Those that start with [`NUMERIC`] are of figures.
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

const NUMERIC: char = '#';

impl Section {
    /// Each column's heading, and whether it holds figures.
    pub fn headings(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.columns.iter().map(|it| (it.trim_start_matches(NUMERIC), it.starts_with(NUMERIC)))
    }
}

pub fn headline(results: &Results) -> String {
    format!(
        "{} in {}: {} a second, {} at the peak",
        counted(results.workload.objects, "object"),
        time(results.total.seconds.median),
        figure(results.objects_per_second.round()),
        memory(results.total.peak_bytes.median),
    )
}

/// What was measured, in a few lines.
pub fn setting(results: &Results) -> Vec<String> {
    let Results { workload, kubesift_version, .. } = results;
    let Counts { files, checks, exceptions, failed, excepted, errors, .. } = results.study.counts;
    let source = workload.generated.map(|it| format!(" generated from seed {}", it.seed));
    let mut lines = vec![
        format!(
            "{}{}, {} and {}: {}, {} of them excepted.",
            counted(files, "file"),
            source.unwrap_or_default(),
            counted(checks, "check"),
            counted(exceptions, "exception"),
            counted(failed + excepted, "finding"),
            figure(excepted as f64),
        ),
        format!(
            "Medians of {} whole audits with {} output, on {}; kubesift {kubesift_version}, {}.",
            results.total.seconds.runs.len(),
            workload.audit_format,
            counted(workload.threads, "thread"),
            workload.platform,
        ),
    ];
    if errors > 0 {
        let errors = counted(errors, "error");
        lines.push(format!("The audit has {errors}, so these figures are of the rest alone."));
    }
    lines
}

/// The verdict on a baseline comes last, where a reader of a terminal looks.
pub fn all(results: &Results) -> Vec<Section> {
    let mut sections = vec![stages(results), slowest_checks(results), unindexed(results)];
    sections.push(churn(results.study.churn.as_ref()));
    sections.extend(results.scaling.as_ref().map(scaling));
    sections.extend(results.baseline.as_deref().map(baseline));
    sections
}

fn stages(results: &Results) -> Section {
    let whole = &results.total.seconds;
    let row = |name: &str, it: &Sampled| {
        vec![name.to_owned(), time(it.median), time(it.spread()), percent(it.median / whole.median)]
    };
    let rows = results.stages.iter().map(|stage| row(stage.name, &stage.seconds));
    Section {
        title: "Stages",
        columns: &["Stage", "#Time", "#Spread", "#Share"],
        rows: rows.chain([row("Whole process", whole)]).collect(),
        notes: vec![format!(
            "Reading alone takes {}. The whole process uses {} of CPU.",
            time(results.reading_alone.median),
            time(results.total.cpu_seconds.median),
        )],
    }
}

fn slowest_checks(results: &Results) -> Section {
    let costs = results.study.slowest_checks.iter();
    Section {
        title: "Slowest checks",
        columns: &["Check", "#Per object", "Title"],
        rows: costs
            .map(|it| vec![it.id.clone(), time(it.seconds_per_object), it.title.clone()])
            .collect(),
        notes: vec![
            "Each ran alone, so its time includes work that checks share in an audit.".into(),
        ],
    }
}

fn unindexed(results: &Results) -> Section {
    let (listed, all) =
        (&results.study.unindexed_exceptions, results.study.counts.unindexed_exceptions);
    let rows = listed.iter().map(|it| {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        vec![format!("{}{line}", it.file.as_deref().unwrap_or_default()), it.message.clone()]
    });
    let mut notes = match all - listed.len() {
        0 if all == 0 => vec!["None.".to_owned()],
        0 => Vec::new(),
        more => vec![format!("And {} more, which `kubesift lint` lists.", figure(more as f64))],
    };
    for help in listed.iter().filter_map(|it| Some(format!("To fix: {}.", it.help.as_ref()?))) {
        if !notes.contains(&help) {
            notes.push(help);
        }
    }
    let rego = results.study.rego_exception_seconds.map(time);
    notes.extend(rego.map(|time| format!("All Rego exceptions together take {time} per object.")));
    Section {
        title: "Unindexed exceptions",
        columns: &["Where", "What"],
        rows: rows.collect(),
        notes,
    }
}

fn churn(churn: Option<&Churn>) -> Section {
    let row = |phase: &Phase| {
        let [events, evaluations, writes] =
            [phase.events, phase.evaluations, phase.report_writes].map(|it| figure(it as f64));
        let hits = hit_rate(slice::from_ref(phase)).map_or_else(|| "-".to_owned(), percent);
        vec![phase.name.clone(), events, evaluations, hits, writes, time(phase.seconds)]
    };
    let note = match churn {
        None => "Not replayed, because a check runs out of its budget.".to_owned(),
        Some(Churn { hit_rate: None, .. }) => "The operator audits none of these kinds.".to_owned(),
        Some(Churn { objects, hit_rate: Some(rate), phases }) => format!(
            "It watches {}. After the first list: a hit rate of {}, and {}.",
            counted(*objects, "object"),
            percent(*rate),
            counted(
                phases.iter().skip(1).map(|it| it.report_writes as usize).sum(),
                "report write"
            ),
        ),
    };
    let phases = churn.filter(|it| it.hit_rate.is_some()).into_iter().flat_map(|it| &it.phases);
    Section {
        title: "Churn, replayed through the operator",
        columns: &["Phase", "#Events", "#Evaluations", "#Cache hits", "#Report writes", "#Time"],
        rows: phases.map(row).collect(),
        notes: vec![note],
    }
}

fn scaling(scaling: &Scaling) -> Section {
    let rows = |points: &[Point]| {
        let row = |(number, it): (usize, &Point)| {
            let before = number.checked_sub(1).map(|before| points[before].seconds);
            let growth = before.map(|before| format!("{:.1}x", it.seconds / before));
            let [objects, exceptions] = [it.objects, it.exceptions].map(|it| figure(it as f64));
            vec![
                objects,
                exceptions,
                time(it.seconds),
                growth.unwrap_or_default(),
                memory(it.peak_bytes),
            ]
        };
        Vec::from_iter(points.iter().enumerate().map(row))
    };
    Section {
        title: "Scaling",
        columns: &["#Objects", "#Exceptions", "#Time", "#Growth", "#Peak memory"],
        rows: [rows(&scaling.by_objects), rows(&scaling.by_exceptions)].concat(),
        notes: vec!["Generated objects and exceptions, with the same checks and flags.".into()],
    }
}

fn baseline(comparisons: &[Comparison]) -> Section {
    let row = |it: &Comparison| {
        let (name, show): (_, fn(f64) -> String) = match it.measure {
            Measure::Seconds => ("Time", time),
            Measure::CpuSeconds => ("CPU time", time),
            Measure::PeakBytes => ("Peak memory", memory),
        };
        let verdict = match it.verdict {
            Verdict::Improved => "better",
            Verdict::Unchanged => "within the noise",
            Verdict::Regressed => "REGRESSION",
        };
        let change = format!("{:+}%", (100.0 * (it.now / it.before - 1.0)).round() as i64);
        let noise = percent(it.noise / it.before);
        vec![name.to_owned(), show(it.before), show(it.now), change, noise, verdict.to_owned()]
    };
    Section {
        title: "Against the baseline",
        columns: &["Measure", "#Before", "#Now", "#Change", "#Noise", "Verdict"],
        rows: comparisons.iter().map(row).collect(),
        notes: Vec::new(),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", figure(count as f64), if count == 1 { "" } else { "s" })
}

fn time(seconds: f64) -> String {
    let (factor, unit) = match seconds {
        1.0.. => (1.0, "s"),
        1e-3.. => (1e3, "ms"),
        1e-6.. => (1e6, "µs"),
        _ => (1e9, "ns"),
    };
    format!("{} {unit}", figure(seconds * factor))
}

fn memory(bytes: f64) -> String {
    format!("{} MiB", figure(bytes / MEBIBYTE))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
