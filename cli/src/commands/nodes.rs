//! `kubesift nodes`, and the flags that it shares with the operator.

use std::io::{self, Write};

use anyhow::Result;
use jiff::SignedDuration;
use kubesift_engine::report::text::visible;
use kubesift_operator::nodes::survey::{Row, Survey, survey};
use kubesift_operator::nodes::{CollectorFlags, Selector, duration};
use kubesift_operator::settings::{Flags, STARTUP_CONFIG_MAP};

use crate::Status;
use crate::cluster::ConnectionArgs;
use crate::output::{self, Palette};
use crate::setup::RunArgs;

#[derive(Debug, clap::Args)]
#[command(after_help = "Give it the operator's own values, or run it in the operator's Pod.")]
pub struct Args {
    /// The operator's namespace [default: the context's]
    #[arg(short, long, env = "OPERATOR_NAMESPACE", value_name = "NAME")]
    namespace: Option<String>,

    /// The list's format
    #[arg(short, long, ignore_case = true, default_value = "table")]
    format: Format,

    #[command(flatten)]
    schedule: ScheduleArgs,

    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

/// Which nodes are collected, and how often.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Nodes")]
pub struct ScheduleArgs {
    /// Collect only the nodes with these labels, such as `pool in (web,db),!spot`
    #[arg(long, env = "KUBESIFT_NODE_SELECTOR", value_name = "SELECTOR")]
    node_selector: Option<Selector>,

    /// How often to collect a node whose kubelet version and boot ID stay the same
    #[arg(long, env = "KUBESIFT_COLLECT_EVERY", value_name = "TIME", default_value = "24h")]
    #[arg(value_parser = duration)]
    collect_every: SignedDuration,
}

impl ScheduleArgs {
    pub fn flags(&self) -> CollectorFlags {
        let selector = self.node_selector.clone().unwrap_or_default();
        CollectorFlags { selector, interval: self.collect_every, ..CollectorFlags::default() }
    }
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    let flags = Flags { collector: args.schedule.flags(), ..Flags::default() };
    let variable = |name: &str| match name {
        "OPERATOR_NAMESPACE" => args.namespace.clone(),
        _ => std::env::var(name).ok(),
    };
    let Survey { namespace, has_config_map, nodes } =
        survey(&args.connection.connection(), flags, &variable, run.now())?;
    output::print(|out, palette| match args.format {
        Format::Table => write_table(&nodes, palette, out),
        Format::Json => {
            writeln!(out, "{}", serde_json::json!({"schemaVersion": 1, "nodes": nodes}))
        }
    })?;
    if !has_config_map {
        output::print_note(format_args!(
            "`{}` has no ConfigMap `{STARTUP_CONFIG_MAP}`, so no taint is tolerated and no node \
             excluded. If the operator runs elsewhere, give its `--namespace`.",
            visible(&namespace)
        ));
    }
    Ok(Status::Clean)
}

fn write_table(nodes: &[Row], palette: Palette, out: &mut dyn Write) -> io::Result<()> {
    let width = nodes.iter().map(|node| node.name.len()).fold("NODE".len(), usize::max);
    let head = format_args!("{:width$}  {:10}  {:20}  REASON", "NODE", "STATE", "COLLECTED");
    writeln!(out, "{}", palette.strong(head))?;
    nodes.iter().try_for_each(|Row { name, state, message, collected, .. }| {
        let collected = collected.map_or_else(|| "never".to_owned(), |time| format!("{time:.0}"));
        writeln!(out, "{name:width$}  {state:10}  {collected:20}  {}", visible(message))
    })
}
