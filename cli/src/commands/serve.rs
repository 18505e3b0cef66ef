//! `kubesift serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;
use kubesift_engine::Problem;
use kubesift_engine::manifest::limits::FILE_BYTES;
use kubesift_operator::files::WatchedFiles;
use kubesift_operator::serve::{self, Limits, Options, Policy, Token};

use crate::setup::{DEFAULT_EXCEPTIONS, PolicyArgs, RunArgs, STACK_BYTES};
use crate::{Status, input};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to listen. Any address but loopback needs --token-file
    #[arg(long, env = "KUBESIFT_ADDR", value_name = "ADDRESS", value_parser = parse_address)]
    #[arg(default_value = "127.0.0.1:8181")]
    addr: SocketAddr,

    /// A file with the bearer token that all requests but health probes must send
    #[arg(long, env = "KUBESIFT_TOKEN_FILE", value_name = "PATH")]
    token_file: Option<PathBuf>,

    /// The largest body to accept
    #[arg(long, env = "KUBESIFT_MAX_BODY_BYTES", value_name = "BYTES", default_value_t = 4 << 20)]
    #[arg(value_parser = value_parser!(u32).range(1..=FILE_BYTES as i64))]
    max_body_bytes: u32,

    /// How many bodies may be evaluated, or wait for that, at once
    #[arg(long, env = "KUBESIFT_MAX_REQUESTS", value_name = "COUNT", default_value_t = 256)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    max_requests: u16,

    /// How many connections to keep. One more closes the stalest
    #[arg(long, env = "KUBESIFT_MAX_CONNECTIONS", value_name = "COUNT", default_value_t = 512)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    max_connections: u16,

    /// The time allowed for each of a request's head, body, evaluation and answer
    #[arg(long, env = "KUBESIFT_TIMEOUT_SECONDS", value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    timeout_seconds: u64,

    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    // A default file that is made later is a change too.
    let exceptions = match &args.policy.exceptions.exceptions[..] {
        [] => &DEFAULT_EXCEPTIONS.map(PathBuf::from),
        named => named,
    };
    let paths = [&args.policy.checks.paths(), exceptions, args.token_file.as_slice()];
    let load = |now| {
        let mut errors = Vec::new();
        let checks = args.policy.checks.refreshed(&mut errors).compile(&mut errors);
        let exceptions = args.policy.exceptions.load(&checks, now, &mut errors);
        let sources = args.policy.exceptions.paths();
        let exception_sources = sources.iter().map(|it| it.display().to_string()).collect();
        let token = args.token_file.as_deref().map(read_token);
        Policy { checks, exceptions, exception_sources, errors, token }
    };
    serve::run(Options {
        address: args.addr,
        limits: Limits {
            body_bytes: args.max_body_bytes as usize,
            requests: args.max_requests.into(),
            connections: args.max_connections.into(),
            timeout: Duration::from_secs(args.timeout_seconds),
        },
        watched: WatchedFiles::new(paths.concat()),
        load: &load,
        start_time: run.now,
        threads: rayon::current_num_threads(),
        stack_bytes: STACK_BYTES,
    })?;
    Ok(Status::Clean)
}

fn read_token(path: &Path) -> Result<Token, Problem> {
    let file = input::read_text(path)?;
    Token::new(&file.text).map_err(|problem| problem.in_file(file.name))
}

/// As in Go, `:8181` means every interface. Of a name's addresses, IPv4 comes first.
fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let host = if text.starts_with(':') { "0.0.0.0" } else { "" };
    let found = format!("{host}{text}").to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| "write an address such as 127.0.0.1:8181 or [::1]:8181".to_owned())
}
