//! The JSON report: versioned, and with one finding on each line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

pub use super::views::{AsText, ExceptionJson, Location, ResourceJson};
use super::{Audited, Diagnostic, Level, Report, chunks, text};
use crate::compliance::{Compliance, ControlResult, Counts};
use crate::{Catalog, Check, Problem};

/// Raised when a field is removed or changes its meaning.
pub const SCHEMA_VERSION: u32 = 1;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n  \"schemaVersion\": {SCHEMA_VERSION},\n  \"summary\": ")?;
    to_writer(&mut *out, &report.summary())?;
    report.compliance.iter().try_for_each(|compliance| write_compliance(compliance, out))?;
    out.write_all(b",\n  \"findings\": ")?;
    let render = |object: &Audited, buffer: &mut _| push_findings(&report.catalog, object, buffer);
    chunks::write_array(out, &report.objects, |object| object.findings.len(), render)?;
    write_ending(report, out)
}

/// Writes a report's errors and warnings as the last fields of an object, and closes it.
pub fn write_ending(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_problems(out, "errors", &report.errors)?;
    write_problems(out, "warnings", &report.warnings)?;
    out.write_all(b"\n}\n")
}

fn write_compliance(compliance: &Compliance, out: &mut dyn Write) -> io::Result<()> {
    let spec = &compliance.spec;
    out.write_all(b",\n  \"profile\": ")?;
    let summary = compliance.summary();
    to_writer(&mut *out, &ProfileJson { id: &spec.id, title: &spec.title, summary })?;
    out.write_all(b",\n  \"controls\": ")?;
    write_list(out, &Vec::from_iter(compliance.controls()), |&(control, result)| ControlJson {
        id: &control.id,
        name: &control.name,
        severity: control.severity.as_str(),
        result,
    })
}

/// Writes a lint's result. `errors` are what kept it from looking at everything.
pub fn write_diagnostics(
    diagnostics: &[Diagnostic],
    errors: &[Problem],
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "{{\n  \"schemaVersion\": {SCHEMA_VERSION},\n  \"diagnostics\": ")?;
    write_list(out, diagnostics, |Diagnostic { rule, level, problem }| DiagnosticJson {
        rule,
        level: *level,
        message: &problem.message,
        help: problem.help.as_deref(),
        location: Location::new(problem.file.as_deref(), problem.position),
    })?;
    write_problems(out, "errors", errors)?;
    out.write_all(b"\n}\n")
}

/// Writes the list of checks.
pub fn write_checks(checks: &[&Check], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n  \"schemaVersion\": {SCHEMA_VERSION},\n  \"checks\": ")?;
    write_list(out, checks, |check| CheckJson {
        id: &check.id,
        aliases: &check.aliases,
        severity: check.severity.as_str(),
        title: &check.title,
        description: &check.description,
        remediation: &check.remediation,
        url: check.url.as_deref(),
        kinds: &check.kinds,
        package: &check.package,
        builtin: check.builtin,
        enabled: check.enabled,
    })?;
    out.write_all(b"\n}\n")
}

/// Writes an array with the `view` of each item on a line of its own.
pub fn write_list<'a, T: Sync, V: Serialize>(
    out: &mut dyn Write,
    items: &'a [T],
    view: impl Fn(&'a T) -> V + Sync,
) -> io::Result<()> {
    let render = |item: &&'a T, buffer: &mut Vec<u8>| {
        chunks::next_element(buffer);
        to_writer(buffer, &view(item))
    };
    chunks::write_array(out, &Vec::from_iter(items), |_| 1, render)
}

/// Writes compact JSON that is also safe to print to a terminal or a CI log.
pub fn to_writer(out: impl Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Inert))?)
}

/// Escapes more than JSON demands: see [`text`].
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, s: &str) -> io::Result<()> {
        if text::is_plain(s) {
            return out.write_all(s.as_bytes());
        }
        for (plain, hazard) in text::pieces(s) {
            out.write_all(plain.as_bytes())?;
            if let Some(hazard) = hazard {
                write!(out, "\\u{:04x}", u32::from(hazard))?;
            }
        }
        Ok(())
    }
}

/// Findings are nearly all of a report, so they are written without serde's work for each key.
fn push_findings(catalog: &Catalog, object: &Audited, buffer: &mut Vec<u8>) -> io::Result<()> {
    let mut first_resource = None;
    for finding in &object.findings {
        let check = &catalog[finding.check];
        chunks::next_element(buffer);
        push_text(buffer, r#"{"check":"#, &check.id)?;
        push_text(buffer, r#","severity":"#, check.severity.as_str())?;
        buffer.extend_from_slice(match finding.exception {
            None => br#","status":"failed","resource":"#,
            Some(_) => br#","status":"excepted","resource":"#,
        });
        if let Some(written) = first_resource.clone() {
            buffer.extend_from_within(written);
        } else {
            let start = buffer.len();
            to_writer(&mut *buffer, &ResourceJson::from(&object.resource))?;
            first_resource = Some(start..buffer.len());
        }
        if let Some(container) = &finding.container {
            push_text(buffer, r#","container":"#, &container.name)?;
            if let Some(image) = &container.image {
                push_text(buffer, r#","image":"#, image)?;
            }
        }
        if let Some(key) = &finding.key {
            push_text(buffer, r#","key":"#, key)?;
        }
        push_text(buffer, r#","field":"#, finding.field.as_str())?;
        push_text(buffer, r#","message":"#, &finding.message)?;
        if let Some(file) = &object.file {
            push_text(buffer, r#","location":{"file":"#, file)?;
            if let Some(position) = object.position_of(finding) {
                push_number(buffer, r#","line":"#, position.line);
                push_number(buffer, r#","column":"#, position.column);
            }
            buffer.push(b'}');
        }
        if let Some(exception) = &finding.exception {
            buffer.extend_from_slice(br#","exception":"#);
            to_writer(&mut *buffer, &ExceptionJson::from(&**exception))?;
        }
        buffer.push(b'}');
    }
    Ok(())
}

#[inline]
fn push_text(buffer: &mut Vec<u8>, label: &str, value: &str) -> io::Result<()> {
    buffer.extend_from_slice(label.as_bytes());
    if !text::all_bytes(value, |byte| text::is_ordinary(byte) & (byte != b'"') & (byte != b'\\')) {
        return to_writer(buffer, value);
    }
    buffer.push(b'"');
    buffer.extend_from_slice(value.as_bytes());
    buffer.push(b'"');
    Ok(())
}

fn push_number(buffer: &mut Vec<u8>, label: &str, value: u32) {
    buffer.extend_from_slice(label.as_bytes());
    buffer.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

fn write_problems(out: &mut dyn Write, name: &str, problems: &[Problem]) -> io::Result<()> {
    write!(out, ",\n  \"{name}\": ")?;
    write_list(out, problems, |problem| ProblemJson {
        message: &problem.message,
        location: Location::new(problem.file.as_deref(), problem.position),
        help: problem.help.as_deref(),
    })
}

#[derive(Serialize)]
struct ProblemJson<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Option<Location<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct DiagnosticJson<'a> {
    rule: &'a str,
    level: Level,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location<'a>>,
}

#[derive(Serialize)]
struct ProfileJson<'a> {
    id: &'a str,
    title: &'a str,
    summary: Counts,
}

#[derive(Serialize)]
struct ControlJson<'a> {
    id: &'a str,
    name: &'a str,
    severity: &'static str,
    #[serde(flatten)]
    result: &'a ControlResult,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    id: &'a str,
    aliases: &'a [String],
    severity: &'static str,
    title: &'a str,
    description: &'a str,
    remediation: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    kinds: &'a [String],
    package: &'a str,
    builtin: bool,
    enabled: bool,
}
