//! Reports in every format, and the ways they reach a terminal or a file.

mod args;
pub mod changes;
pub mod check_pages;
mod console;
mod controls;
pub mod explanations;
pub mod file;
mod finding;
mod github;
pub(crate) mod html;
mod junit;
mod listing;
mod markdown;
mod markup;
mod problem;
mod progress;
mod sarif;
mod table;
mod words;

use std::io::{self, Write};

use anyhow::Result;
use kubesift_engine::report::{Diagnostic, json, openreports};
use kubesift_engine::{Problem, Report};

use args::{AUDITS_ONLY, Output, Target};
pub use args::{Format, OutputArgs, names_a_format};
pub use console::{Palette, print, print_fatal, print_note, print_problems};
use file::Existing;
use listing::Listing;
pub(crate) use markup::xml;
pub use problem::write_problem;
pub use progress::Progress;
pub use words::counted;

/// How the formats that people read should look.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub palette: Palette,
    pub show_excepted: bool,
}

/// Writes an audit's report to each output that the arguments name.
pub fn write(report: &Report, args: &OutputArgs) -> Result<()> {
    write_each(args, &report.errors, &report.warnings, |format, look, out| {
        render(report, format, look, out)
    })
}

/// Writes an audit's report in one format.
pub fn render(report: &Report, format: Format, look: Look, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => table::write(report, look, out),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(&Listing::of_report(report), out),
        Format::Junit => junit::write(&Listing::of_report(report), out),
        Format::Github => github::write(&Listing::of_report(report), out),
        Format::Markdown => markdown::write(&Listing::of_report(report), look, out),
        Format::Openreports => openreports::write(report, out),
        Format::Html => html::write(report, out),
    }
}

/// Writes a lint's result to each output. `errors` are what kept it from looking at everything.
pub fn write_diagnostics(
    diagnostics: &[Diagnostic],
    errors: &[Problem],
    args: &OutputArgs,
) -> Result<()> {
    write_each(args, errors, &[], |format, look, out| {
        render_diagnostics(diagnostics, errors, format, look, out)
    })
}

/// Writes a lint's result in one format.
pub fn render_diagnostics(
    diagnostics: &[Diagnostic],
    errors: &[Problem],
    format: Format,
    look: Look,
    out: &mut dyn Write,
) -> io::Result<()> {
    let listing = || Listing::of_diagnostics(diagnostics, errors);
    match format {
        Format::Table => table::write_diagnostics(diagnostics, errors, look.palette, out),
        Format::Json => json::write_diagnostics(diagnostics, errors, out),
        Format::Sarif => sarif::write(&listing(), out),
        Format::Junit => junit::write(&listing(), out),
        Format::Github => github::write(&listing(), out),
        Format::Markdown => markdown::write(&listing(), look, out),
        Format::Openreports | Format::Html => Err(io::Error::other(AUDITS_ONLY)),
    }
}

fn write_each(
    args: &OutputArgs,
    errors: &[Problem],
    warnings: &[Problem],
    render: impl Fn(Format, Look, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let outputs = args.outputs()?;
    let look = |palette| Look { palette, show_excepted: args.show_excepted };
    let mut result = Ok(());
    for Output { format, target } in &outputs {
        // One output that cannot be written does not cost the others.
        let written = match target {
            Target::Stdout => print(|out, palette| render(*format, look(palette), out)),
            Target::File(path) => file::write(path, Existing::Replace, |out| {
                render(*format, look(Palette::PLAIN), out)
            }),
        };
        if let Err(error) = written
            && let Err(earlier) = std::mem::replace(&mut result, Err(error))
        {
            print_fatal(&earlier);
        }
    }
    if !outputs.iter().any(Output::shows_problems) {
        print_problems(errors, warnings);
    }
    result
}
