//! `kubesift man`: writes a man page for each command.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::{Cli, Status, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where the pages go, such as ~/.local/share/man/man1; it is made if it is missing
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args) -> Result<Status> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .with_context(|| format!("cannot write man pages to `{}`", folder.display()))?;
    output::print_note(format_args!("Wrote the man pages to {}.", folder.display()));
    Ok(Status::Clean)
}
