//! `kubesift completions`: prints a shell's completion script.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Status, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Status> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "kubesift", &mut script);
    output::print(|out, _| out.write_all(&script))?;
    Ok(Status::Clean)
}
