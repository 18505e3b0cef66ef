//! A result as one self-contained page, with no script.

use std::io::{self, Write};

use kubesift_engine::report::text::visible;

use super::plot::{self, Curve};
use super::results::{Point, Results, Scaling};
use super::sections::{self, MEBIBYTE, Section};
use crate::output::{html, xml};

/// The look of an audit's page, and what differs.
const STYLE: &str = concat!(include_str!("../output/html/report.css"), include_str!("page.css"));

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let headline = sections::headline(results);
    let tone = match results.study.counts.errors {
        0 if results.has_regressed() => "failed",
        0 => "plain",
        _ => "incomplete",
    };
    html::write_head(format_args!("kubesift bench: {headline}"), STYLE, None, out)?;
    writeln!(
        out,
        r#"<header class="{tone}">
<p class="product">kubesift bench</p>
<h1>{headline}</h1>"#
    )?;
    write_paragraphs(&sections::setting(results), out)?;
    writeln!(out, "</header>")?;
    let mut sections = sections::all(results);
    // On a page, a reader looks for the verdict at the top.
    if let Some(verdict) = sections.pop_if(|_| results.baseline.is_some()) {
        write_section(&verdict, out)?;
    }
    if let Some(scaling) = &results.scaling {
        writeln!(out, "<div class=\"plots\">\n{}</div>", plots(scaling).concat())?;
    }
    sections.iter().try_for_each(|section| write_section(section, out))?;
    writeln!(out, "</body>\n</html>")
}

fn plots(Scaling { by_objects, by_exceptions }: &Scaling) -> Vec<String> {
    let both = |unit: &str, points: &[Point], size: fn(&Point) -> usize| {
        let plot = |what: &str, y_unit, cost: fn(&Point) -> f64| {
            let points = points.iter().map(|point| (size(point) as f64, cost(point))).collect();
            let curve = Curve { name: what.to_owned(), points };
            plot::lines(&format!("{what} by generated {unit}"), unit, y_unit, &[curve])
        };
        [
            plot("Time", "ms", |point| point.seconds * 1e3),
            plot("Peak memory", "MiB", |point| point.peak_bytes / MEBIBYTE),
        ]
    };
    let objects = both("objects", by_objects, |point| point.objects);
    [objects, both("exceptions", by_exceptions, |point| point.exceptions)].concat()
}

fn write_section(section: &Section, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<section>\n<h2>{}</h2>", section.title)?;
    if !section.rows.is_empty() {
        writeln!(out, "<table>")?;
        write_row("th", section.headings().map(|(heading, _)| heading), section, out)?;
        for row in &section.rows {
            write_row("td", row.iter().map(String::as_str), section, out)?;
        }
        writeln!(out, "</table>")?;
    }
    write_paragraphs(&section.notes, out)?;
    writeln!(out, "</section>")
}

fn write_row<'c>(
    tag: &str,
    cells: impl Iterator<Item = &'c str>,
    section: &Section,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "<tr>")?;
    for (cell, (_, is_numeric)) in cells.zip(section.headings()) {
        let class = if is_numeric { r#" class="count""# } else { "" };
        write!(out, "<{tag}{class}>{}</{tag}>", xml(visible(cell)))?;
    }
    writeln!(out, "</tr>")
}

fn write_paragraphs(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    lines
        .iter()
        .try_for_each(|line| writeln!(out, r#"<p class="faint">{}</p>"#, xml(visible(line))))
}
