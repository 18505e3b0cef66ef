//! The validating admission webhook, on the same checks and exceptions as the reports.
//!
//! ```text
//! TLS ─▶ endpoint ─▶ review ─▶ verdict ─▶ wording
//!                                 └─ View ◀─ the state, which no request waits for
//! ```
//!
//! It has threads of its own. It cannot reach the API server, so no review, dry run or not,
//! causes a lookup, an event or any other write.

mod certificate;
mod endpoint;
mod metrics;
mod review;
mod template;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use jiff::SignedDuration;
use kubesift_engine::{Problem, Severity};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use self::endpoint::Endpoint;
pub(crate) use self::metrics::Metrics;
use self::verdict::Judge;
use crate::serve::{connections, workers};
use crate::settings::Settings;
use crate::state::View;

/// The accounts of Kubernetes' own workload controllers. The first is the one that they share
/// without `--use-service-account-credentials`.
pub const CONTROLLERS: [&str; 8] = [
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:cronjob-controller",
    "system:serviceaccount:kube-system:daemon-set-controller",
    "system:serviceaccount:kube-system:deployment-controller",
    "system:serviceaccount:kube-system:job-controller",
    "system:serviceaccount:kube-system:replicaset-controller",
    "system:serviceaccount:kube-system:replication-controller",
    "system:serviceaccount:kube-system:statefulset-controller",
];

const THREADS: usize = 2;

#[derive(Clone, Debug)]
pub struct Options {
    pub address: String,
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub rules: Rules,
    /// The stack of each thread that may run Rego.
    pub stack_bytes: usize,
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub mode: Mode,
    /// Findings below this severity are passed over.
    pub fail_on: Severity,
    /// The users whose owner references are believed.
    pub controllers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Warn,
    Deny,
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*text.trim().to_ascii_lowercase() {
            "warn" => Ok(Self::Warn),
            "deny" => Ok(Self::Deny),
            _ => Err("use `warn` or `deny`".to_owned()),
        }
    }
}

/// A webhook that is listening.
pub(crate) struct Webhook {
    /// For the state to keep up to date.
    pub view: Arc<View>,
    pub metrics: Metrics,
    serving: JoinHandle<()>,
    runtime: Runtime,
}

impl Webhook {
    /// Serves until SIGTERM or Ctrl-C. `clock_offset` is added to the clock's time.
    pub fn start(
        Options { address, certificate, key, rules, stack_bytes }: Options,
        settings: &Settings,
        clock_offset: SignedDuration,
    ) -> Result<Self, Problem> {
        if !settings.audit_enabled {
            let help = "set `OPERATOR_CONFIG_AUDIT_SCANNER_ENABLED` to `true`";
            return Err(Problem::new("admission needs the audit, which is off").with_help(help));
        }
        let (view, metrics) = (Arc::new(View::default()), Metrics::default());
        let tls = certificate::follow(certificate, key, metrics.certificate_errors.clone())?;
        let judge = Judge { rules, settings: settings.clone() };
        let endpoint = Endpoint::new(judge, Arc::clone(&view), tls, metrics.clone(), clock_offset);

        let runtime = workers::runtime(THREADS, stack_bytes)?;
        let listener = {
            let _context = runtime.enter();
            crate::endpoints::listen(&address, "choose another address with `--admission-addr`")?
        };
        let serving = runtime.spawn(connections::serve(listener, Arc::new(endpoint)));
        Ok(Self { view, metrics, serving, runtime })
    }

    /// After the signal to stop, waits until the reviews under way are answered.
    pub fn finish(self) {
        let _ = self.runtime.block_on(self.serving);
        self.runtime.shutdown_background();
    }
}
