//! A result as a terminal shows it.

use std::io::{self, Write};

use kubesift_engine::report::text::{shortened, visible};

use super::results::Results;
use super::sections::{self, Section};
use crate::output::Palette;

const LONGEST_CELL: usize = 120;

pub fn write(results: &Results, palette: Palette, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", palette.strong(sections::headline(results)))?;
    sections::setting(results).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for section in sections::all(results) {
        writeln!(out, "\n{}", palette.strong(section.title))?;
        if let [headings, rows @ ..] = &lines(&section)[..]
            && !rows.is_empty()
        {
            writeln!(out, "{}", palette.faint(headings))?;
            rows.iter().try_for_each(|row| writeln!(out, "{row}"))?;
        }
        for note in &section.notes {
            writeln!(out, "  {}", palette.faint(visible(note)))?;
        }
    }
    Ok(())
}

/// The headings and the rows, in aligned columns.
fn lines(section: &Section) -> Vec<String> {
    let mut lines = vec![String::new(); 1 + section.rows.len()];
    for (column, (heading, is_numeric)) in section.headings().enumerate() {
        let cells = [heading].into_iter().chain(section.rows.iter().map(|row| &*row[column]));
        let cells =
            Vec::from_iter(cells.map(|it| visible(&shortened(it, LONGEST_CELL)).into_owned()));
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or_default();
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line +=
                &if is_numeric { format!("  {cell:>width$}") } else { format!("  {cell:width$}") };
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}
