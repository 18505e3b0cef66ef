//! One self-contained page. The verdict and the errors are plain HTML; `report.js` draws the rest
//! from a table of distinct strings and rows of numbers.

mod controls;

use std::fmt::Display;
use std::hash::Hash;
use std::io::{self, Write};

use ahash::AHashMap;
use base64::prelude::{BASE64_STANDARD, Engine};
use kubesift_engine::report::json;
use kubesift_engine::report::text::visible;
use kubesift_engine::{Audited, Problem, Provenance, Report};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::markup::xml;
use super::{Palette, words};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (script, script_hash) = inline(include_str!("report.js"));
    let summary = report.summary();
    let headline = words::headline(&summary, Palette::PLAIN);
    let verdict = match (summary.errors, summary.failed) {
        (0, 0) => "clean",
        (0, _) => "failed",
        _ => "incomplete",
    };
    write_head(
        format_args!("kubesift: {headline}"),
        include_str!("report.css"),
        Some(&script_hash),
        out,
    )?;
    writeln!(
        out,
        r#"<header class="{verdict}">
<p class="product">kubesift audit</p>
<h1>{headline}</h1>
<p>{notes}</p>
</header>"#,
        notes = xml(words::footnotes(&summary).join(" ")),
    )?;
    write_problems("Errors", "errors", &report.errors, out)?;
    write_problems("Warnings", "warnings", &report.warnings, out)?;
    report.compliance.iter().try_for_each(|compliance| controls::write(report, compliance, out))?;
    out.write_all(include_bytes!("findings.html"))?;
    write!(out, r#"<script id="data" type="application/json">"#)?;
    write_data(report, out)?;
    writeln!(out, "</script>\n<script type=\"module\">{script}</script>\n</body>\n</html>")
}

/// All up to a page's content. The page can load nothing, and run no script but that of the hash.
pub fn write_head(
    title: impl Display,
    style: &str,
    script_hash: Option<&str>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (style, style_hash) = inline(style);
    let script =
        script_hash.map(|hash| format!("; script-src 'sha256-{hash}'")).unwrap_or_default();
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-{style_hash}'{script}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>"#
    )
}

/// An asset and its hash. Browsers hash it with LF line ends, whatever a checkout gave it.
fn inline(asset: &str) -> (String, String) {
    let asset = asset.replace('\r', "");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&asset));
    (asset, hash)
}

fn write_problems(title: &str, id: &str, all: &[Problem], out: &mut dyn Write) -> io::Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    writeln!(out, r#"<section id="{id}" class="problems"><h2>{title}</h2><ul tabindex="0">"#)?;
    for problem in all {
        write!(out, "<li>")?;
        if let Some(place) = words::exact_place(problem.file.as_deref(), problem.position) {
            write!(out, "<code>{}</code> ", xml(place))?;
        }
        writeln!(out, "{}</li>", xml(words::problem_line(problem)))?;
    }
    writeln!(out, "</ul></section>")
}

/// Numbers distinct values in the order that they first come.
struct Table<K, V> {
    numbers: AHashMap<K, u32>,
    values: Vec<V>,
}

impl<K: Hash + Eq, V> Table<K, V> {
    fn new() -> Self {
        Self { numbers: AHashMap::new(), values: Vec::new() }
    }

    fn number(&mut self, key: K, value: V) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}

/// Writes the `Data` that `report.js` describes.
fn write_data<'a>(report: &'a Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut strings, mut checks, mut exceptions) = (Table::new(), Table::new(), Table::new());
    let mut text = |text: Option<&'a str>| {
        let text = text.unwrap_or_default();
        strings.number(text, text)
    };
    let mut row = Vec::new();
    write!(out, r#"{{"objects":["#)?;
    for (index, object) in report.objects.iter().filter(|o| !o.findings.is_empty()).enumerate() {
        let Audited { resource, file, .. } = object;
        let (namespace, file) = (resource.namespace.as_deref(), file.as_deref());
        row.clear();
        row.extend([Some(&*resource.kind), namespace, Some(&resource.name), file].map(&mut text));
        for finding in &object.findings {
            let excuse = |own: &'a Provenance| exceptions.number(std::ptr::from_ref(own), own) + 1;
            row.extend([
                checks.number(finding.check, &report.catalog[finding.check]),
                finding.position.map_or(0, |at| at.line),
                finding.exception.as_deref().map_or(0, excuse),
                text(Some(&finding.message)),
                text(finding.container.as_ref().map(|container| &*container.name)),
                text(Some(finding.field.as_str())),
                text(finding.excerpt.as_deref().map(str::trim)),
            ]);
        }
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        write_json(&row, out)?;
    }
    let checks = checks.values.iter().map(|check| CheckData {
        id: visible(&check.id).into_owned(),
        severity: check.severity.as_str(),
        title: visible(&check.title).into_owned(),
        description: words::prose(&check.description).to_string(),
        remediation: words::prose(&check.remediation).to_string(),
        url: words::link(check),
    });
    write!(out, "],\n\"checks\":")?;
    write_json(&Vec::from_iter(checks), out)?;
    write!(out, ",\n\"exceptions\":")?;
    let excuses = exceptions.values.iter().map(|exception| json::AsText(words::excuse(exception)));
    write_json(&Vec::from_iter(excuses), out)?;
    write!(out, ",\n\"strings\":")?;
    write_json(&Vec::from_iter(strings.values.into_iter().map(visible)), out)?;
    write!(out, "}}")
}

#[derive(Serialize)]
struct CheckData<'a> {
    id: String,
    severity: &'static str,
    title: String,
    description: String,
    remediation: String,
    url: Option<&'a str>,
}

/// JSON with no `<`, which is the only way out of a script element.
fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let json = serde_json::to_vec(value)?;
    for (index, piece) in json.split(|&byte| byte == b'<').enumerate() {
        out.write_all(if index == 0 { b"" } else { br"\u003c" })?;
        out.write_all(piece)?;
    }
    Ok(())
}
