//! Every output format, from reports that are built by hand and from the binary.

mod bench;
mod browser;
mod commands;
mod formats;
mod hostile;
mod lint;
mod pages;
mod profiles;
mod samples;
mod schemas;
mod targets;

use clap::ValueEnum;
use kubesift::output::{self, Format, Look};
use kubesift_engine::Report;
use serde_json::Value;

fn render_with(report: &Report, format: Format, look: Look) -> String {
    let mut out = Vec::new();
    output::render(report, format, look, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// A report with its excepted findings listed.
fn render(report: &Report, format: Format) -> String {
    render_with(report, format, Look { show_excepted: true, ..Look::default() })
}

fn render_json(report: &Report, format: Format) -> Value {
    serde_json::from_str(&render(report, format)).unwrap()
}

fn render_lint(format: Format) -> String {
    let (diagnostics, errors) = samples::lint();
    let mut out = Vec::new();
    output::render_diagnostics(&diagnostics, &errors, format, Look::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn all_formats() -> impl Iterator<Item = Format> {
    Format::value_variants().iter().copied()
}
