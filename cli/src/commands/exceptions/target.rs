//! Where a command's text goes: stdout, or a file that is not replaced unless asked.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use kubesift_engine::exceptions::Destination;
use kubesift_engine::{Problem, Report};

use crate::output::file::{self, Existing};
use crate::output::{self, counted, names_a_format};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct TargetArgs {
    /// Write to this file instead of stdout, making its folder if need be
    #[arg(short, long, value_name = "PATH")]
    #[arg(value_parser = PathBufValueParser::new().try_map(plain_path))]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

/// Refuses kubectl's `-o FORMAT` and the audit's `-o FORMAT=PATH`, which would name a stray file.
fn plain_path(path: PathBuf) -> Result<PathBuf, String> {
    let text = path.to_string_lossy();
    if text.split('=').next().is_some_and(names_a_format) {
        return Err(format!("this takes only a path; for a file of this name, write `./{text}`"));
    }
    Ok(path)
}

impl TargetArgs {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Spares the user the work before [`Self::write`] would refuse.
    pub fn validate(&self) -> Result<()> {
        match self.file().filter(|path| path.exists()).map(file::probe).transpose()?.flatten() {
            Some(_) if !self.force => {
                let message = format!("`{}` exists already", self.name());
                Err(Problem::new(message).with_help("pass `--force` to replace it").into())
            }
            _ => Ok(()),
        }
    }

    pub fn name(&self) -> String {
        self.file().map_or("stdout".into(), Path::to_string_lossy).into_owned()
    }

    /// What goes to stdout is taken to be saved in the working directory.
    pub fn destination(&self) -> Destination {
        let file = self.file().unwrap_or(Path::new("exceptions.yaml"));
        let directory = env::current_dir().unwrap_or_default();
        Destination::new(&file.to_string_lossy(), &directory.to_string_lossy())
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let Some(path) = self.file() else {
            return output::print(|out, _| out.write_all(text.as_bytes()));
        };
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make `{}`", folder.display()))?;
        }
        let existing = if self.force { Existing::Replace } else { Existing::Refuse };
        file::write(path, existing, |out| out.write_all(text.as_bytes()))
    }
}

/// Prints a report's problems. Exceptions made from part of the input would pass for all of it.
pub fn require_complete(report: &Report) -> Result<()> {
    output::print_problems(&report.errors, &report.warnings);
    if report.errors.is_empty() {
        return Ok(());
    }
    let errors = counted(report.errors.len(), "error");
    let problem = Problem::new(format!("nothing was written, because of {errors}"));
    Err(problem.with_help("fix what is listed above, or leave those inputs out").into())
}
