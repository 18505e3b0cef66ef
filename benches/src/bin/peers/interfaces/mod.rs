//! Each command, input form, output format and endpoint, at sizes that grow tenfold.

mod cases;
mod inputs;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
pub use cases::FORMATS;
use cases::{Action, Case};
use inputs::Inputs;
use kubesift_benches::serve_load::Load;

use crate::bench::{Bench, Target};
use crate::measure::{BRIEF_SECONDS, Measurement, SLOW_SECONDS, median_within};
use crate::operator::{Scale, Usage};
use crate::record::Series;
use crate::serve::Server;

/// A size that would take longer than this at the growth so far is left out.
const HOPELESS_SECONDS: f64 = 40.0;

const SERVER: &str = "kubesift serve --max-body-bytes 400000000 --timeout-seconds 60";

#[derive(clap::Args)]
#[command(next_help_heading = "The suite `interfaces`")]
pub struct Options {
    /// Only the cases whose names hold this text, such as `input/` or `lint` (repeatable)
    #[arg(long, value_name = "TEXT", value_delimiter = ',', conflicts_with = "save")]
    filter: Vec<String>,

    /// Keep the inputs in this folder, and use those that it already has
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

/// One case at one size.
struct Point {
    size: usize,
    bytes: u64,
    cost: Measurement,
}

pub fn all(bench: &mut Bench, scale: Scale, options: &Options) -> Result<()> {
    let inputs = Inputs::new(&options.keep.clone().unwrap_or_else(|| bench.path("inputs")))?;
    let mut cases = cases::all();
    let names = Vec::from_iter(cases.iter().map(|case| &*case.name)).join(", ");
    let filter = &options.filter;
    cases.retain(|case| filter.is_empty() || filter.iter().any(|text| case.name.contains(text)));
    ensure!(!cases.is_empty(), "the filter matches none of {names}");

    let mut measured = Vec::new();
    for case in &cases {
        println!("\n{}", case.name);
        let mut points = Vec::new();
        if let Err(error) = climb(bench, &inputs, case, scale, &mut points) {
            bench.print_failure(&case.name, &error);
        }
        judge(bench, case, &points);
        if let (Some(renderer), Some(largest)) = (case.renderer, points.last()) {
            compare_with_renderer(bench, &inputs, case, renderer, largest.size)?;
        }
        bench.record.series.push(series(case, &points));
        measured.push((case, points));
    }
    rank(&measured);
    Ok(())
}

/// Measures one size after another, and prints each.
fn climb(
    bench: &Bench,
    inputs: &Inputs,
    case: &Case,
    scale: Scale,
    points: &mut Vec<Point>,
) -> Result<()> {
    // All but the smallest stay ten times apart at any scale.
    let unit = case.sizes[1.min(case.sizes.len() - 1)];
    let mut sizes = Vec::from_iter(case.sizes.iter().map(|size| size * scale.of(unit) / unit));
    sizes[0] = sizes[0].max(1);
    sizes.dedup();
    for size in sizes {
        let expected = points.last().zip(growths(points).last());
        let expected = expected.map_or(0.0, |(last, growth)| last.cost.seconds * growth);
        ensure!(expected < HOPELESS_SECONDS, "{size} would take over {expected:.0} s");
        let names = case.inputs.iter().map(|&input| inputs.get(input, size));
        let names: Vec<_> = names.collect::<Result<_>>()?;
        let paths = Vec::from_iter(names.iter().map(|name| inputs.folder().join(name)));
        let (line, cost) = measure(bench, inputs, &case.action, &names, size)?;
        points.push(Point { size, bytes: bytes_in(&paths)?, cost });
        let Measurement { seconds, mebibytes, cores } = cost;
        let growth = growths(&points[points.len().saturating_sub(2)..]).last();
        println!(
            "  {size:>8} {:<16} {:>9.1} ms {mebibytes:>6.0} MiB {cores:>4.1} CPU/wall {:>6}  {line}",
            case.unit,
            seconds * 1e3,
            growth.map(|growth| format!("{growth:.1}x")).unwrap_or_default(),
        );
    }
    Ok(())
}

/// What was done, and what it cost.
fn measure(
    bench: &Bench,
    inputs: &Inputs,
    action: &Action,
    names: &[String],
    size: usize,
) -> Result<(String, Measurement)> {
    let run = |line: &str| bench.run(line).inside(inputs.folder());
    let body = || fs::read(inputs.folder().join(&names[0]));
    Ok(match action {
        Action::Run(line) => {
            let line = names.iter().fold(line.clone(), |line, name| line.replacen("{}", name, 1));
            let cost = run(&line).measure_briefly()?;
            (line, cost)
        }
        Action::Pipe(line) => {
            let cost = run(line).fed(&names[0]).measure_briefly()?;
            (format!("cat {} | {line}", names[0]), cost)
        }
        Action::Post(path) => (format!("POST {}", names[0]), requests(bench, path, &[body()?])?),
        Action::PostEach(path) => {
            let bodies = Vec::from_iter(body()?.split(|&byte| byte == b'\n').map(<[u8]>::to_vec));
            (format!("POST each line of {}", names[0]), requests(bench, path, &bodies)?)
        }
        Action::Get(path) => ("GET".to_owned(), requests(bench, path, &vec![Vec::new(); size])?),
    })
}

/// Each run has a new server, whose cache is empty. Its start is not part of the time.
fn requests(bench: &Bench, path: &str, bodies: &[Vec<u8>]) -> Result<Measurement> {
    let (mut mebibytes, mut cores) = (0.0, 0.0);
    let mut sample = || {
        let server = Server::start(bench, SERVER)?;
        let before = Usage::of(server.id())?;
        let (connections, duration) = (bodies.len().min(8), Duration::from_secs(60));
        let load = Load { connections, duration, ..Load::new(server.address, path, bodies) };
        let (answers, after) = (load.run()?, Usage::of(server.id())?);
        ensure!(answers.requests() == bodies.len(), "only {} were answered", answers.requests());
        let seconds = answers.elapsed.as_secs_f64();
        (mebibytes, cores) =
            (after.peak_mebibytes, (after.cpu_seconds - before.cpu_seconds) / seconds);
        Ok(seconds)
    };
    let first = sample()?;
    let seconds = if first > SLOW_SECONDS { first } else { median_within(BRIEF_SECONDS, sample)? };
    Ok(Measurement { seconds, mebibytes, cores })
}

fn bytes_in(paths: &[PathBuf]) -> Result<u64> {
    let entries = paths.iter().flat_map(walkdir::WalkDir::new);
    let size = |found: fs::Metadata| if found.is_file() { found.len() } else { 0 };
    entries.map(|entry| Ok(size(entry?.metadata()?))).sum()
}

/// The ratio of the times for each step of ten times the size, but that from 1.
fn growths(points: &[Point]) -> impl Iterator<Item = f64> {
    let tenfold = points.windows(2).filter(|pair| pair[1].size == 10 * pair[0].size);
    let tenfold = tenfold.filter(|pair| pair[0].size > 1);
    tenfold.map(|pair| pair[1].cost.seconds / pair[0].cost.seconds)
}

fn series(case: &Case, points: &[Point]) -> Series {
    let point = |it: &Point| (it.size, it.cost.seconds, it.cost.mebibytes);
    let (name, unit) = (case.name.clone(), case.unit.to_owned());
    Series { name, unit, points: points.iter().map(point).collect() }
}

fn judge(bench: &mut Bench, case: &Case, points: &[Point]) {
    let (Case { name, unit, .. }, Some(Point { size, cost, .. })) = (case, points.last()) else {
        return;
    };
    if let Some(worst) = growths(points).reduce(f64::max).filter(|_| case.renderer.is_none()) {
        let name = format!("{name}: ten times the {unit}");
        bench.print(&name, worst, "x", Target::AtMost(11.0), "");
    }
    if *unit == cases::OBJECTS {
        let name = format!("{name}: memory for {size}");
        bench.print(&name, cost.mebibytes, "MiB", Target::AtMost(512.0), "");
    }
    if case.must_split {
        bench.print(&format!("{name}: CPU/wall"), cost.cores, "", Target::AtLeast(1.5), "");
    }
}

/// What the renderer alone takes, as a share of the whole audit.
fn compare_with_renderer(
    bench: &mut Bench,
    inputs: &Inputs,
    Case { name, action, inputs: input, .. }: &Case,
    renderer: &str,
    size: usize,
) -> Result<()> {
    let Action::Run(audit) = action else { bail!("`{name}` runs no command") };
    let input = inputs.get(input[0], size)?;
    let run = |line: &str| bench.run(&line.replace("{}", &input)).inside(inputs.folder());
    let (ours, theirs) = (run(audit), run(renderer));
    bench.compare(&format!("{name}: the renderer's share"), &ours, &theirs, Target::AtLeast(0.67))
}

/// For each unit, the cases by what one more of it costs, the dearest first.
fn rank(measured: &[(&Case, Vec<Point>)]) {
    let slopes = measured.iter().filter_map(|(case, points)| {
        let [first, .., last] = &points[..] else { return None };
        let nanoseconds = (last.cost.seconds - first.cost.seconds) * 1e9;
        let bytes = last.bytes.checked_sub(first.bytes).filter(|&bytes| bytes > 0);
        let each = nanoseconds / (last.size - first.size) as f64;
        (each > 0.0).then(|| (*case, each, bytes.map(|bytes| nanoseconds / bytes as f64)))
    });
    let mut slopes = Vec::from_iter(slopes);
    slopes.sort_by(|a, b| a.0.unit.cmp(b.0.unit).then(b.1.total_cmp(&a.1)));
    for group in slopes.chunk_by(|a, b| a.0.unit == b.0.unit) {
        println!("\nThe gaps, by the cost of each of the {}", group[0].0.unit);
        let cheapest = group[group.len() - 1].1;
        for (Case { name, .. }, each, per_byte) in group {
            let per_byte = per_byte.map(|cost| format!("{cost:>8.1} ns a byte of input"));
            let (gap, per_byte) = (each / cheapest, per_byte.unwrap_or_default());
            println!("  {name:<28} {each:>10.1} ns {gap:>6.1}x the cheapest {per_byte}");
        }
    }
}
