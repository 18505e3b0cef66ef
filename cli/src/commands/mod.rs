//! The commands. Each has a file with its `Args` and a `run` that returns its [`Status`].

mod audit;
mod bench;
mod checks;
mod collect_node;
mod completions;
mod crds;
mod eval;
mod exceptions;
mod explain;
mod lint;
mod man;
mod nodes;
mod operator;
mod serve;
mod test;

use crate::Status;
use crate::setup::RunArgs;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Audit files, folders, charts, overlays, standard input or a cluster
    Audit(Box<audit::Args>),
    /// Import exceptions, take a baseline, or compare two sets
    #[command(subcommand)]
    Exceptions(Box<exceptions::Command>),
    /// List the checks
    Checks(checks::Args),
    /// Find exceptions that are broken, needless or too wide
    Lint(Box<lint::Args>),
    /// Show a check's page or, for manifests, why each finding is or is not excepted
    Explain(Box<explain::Args>),
    /// Print the value of a Rego rule as JSON, or nothing if it is undefined
    Eval(eval::Args),
    /// Run the `test_` rules of Rego modules
    Test(test::Args),
    /// Measure audits of your manifests, or of a generated cluster
    Bench(Box<bench::Args>),
    /// Print a node's file modes, owners and kubelet settings, for `audit` to read
    CollectNode(collect_node::Args),
    /// List a cluster's nodes, and whether the operator has collected each or why not
    Nodes(Box<nodes::Args>),
    /// Keep reports on a cluster's objects up to date
    Operator(Box<operator::Args>),
    /// Answer audits and lints over HTTP, as a sidecar
    Serve(Box<serve::Args>),
    /// Print the CustomResourceDefinitions that the operator uses
    Crds(crds::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Write a man page for each command
    Man(man::Args),
}

impl Command {
    /// An error is fatal: it is printed on stderr, and the status is [`Status::Trouble`].
    pub fn run(&self, run: RunArgs) -> anyhow::Result<Status> {
        match self {
            Self::Audit(args) => audit::run(args, run),
            Self::Exceptions(command) => command.run(run),
            Self::Checks(args) => checks::run(args),
            Self::Lint(args) => lint::run(args, run),
            Self::Explain(args) => explain::run(args, run),
            Self::Eval(args) => eval::run(args, run),
            Self::Test(args) => test::run(args, run),
            Self::Bench(args) => bench::run(args, run),
            Self::CollectNode(args) => collect_node::run(args),
            Self::Nodes(args) => nodes::run(args, run),
            Self::Operator(args) => operator::run(args, run),
            Self::Serve(args) => serve::run(args, run),
            Self::Crds(args) => crds::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
