//! Collecting nodes: which can run the collector, its Job, and what came of it. Only `survey` does I/O.
//!
//! ```text
//! Node ─▶ Placement ─▶ Order ─▶ Job ─▶ its Pod's termination message ─▶ Record ─▶ the node's report
//! ```
//!
//! All that must outlast the operator is in the cluster: the order in an annotation of the Job,
//! and the record in one of the report.

pub(crate) mod job;
mod member;
mod node;
mod placement;
mod selector;
pub mod survey;

use jiff::SignedDuration;
use kubesift_engine::Problem;
pub(crate) use member::{Member, Phase};
pub(crate) use node::Node;
pub(crate) use placement::Placement;
pub use selector::Selector;

use crate::api::ApiKind;

pub(crate) static NODE: ApiKind = ApiKind::cluster("v1", "Node", "nodes");
pub(crate) static JOB: ApiKind = ApiKind::namespaced("batch/v1", "Job", "jobs");
pub(crate) static POD: ApiKind = ApiKind::namespaced("v1", "Pod", "pods");

/// What checks and exceptions see of a node. No server has this kind.
pub(crate) static NODE_INFO: ApiKind = ApiKind::cluster("v1", "NodeInfo", "nodeinfos");

/// What the command line says.
#[derive(Clone, Debug)]
pub struct CollectorFlags {
    /// Without one, no node is collected.
    pub image: Option<String>,
    pub pull_secrets: Vec<String>,
    pub selector: Selector,
    /// How long a result lasts if its node does not change.
    pub interval: SignedDuration,
}

impl Default for CollectorFlags {
    fn default() -> Self {
        let (image, pull_secrets, selector) = Default::default();
        Self { image, pull_secrets, selector, interval: SignedDuration::from_hours(24) }
    }
}

/// What trivy-operator's variables say of Jobs.
#[derive(Clone, Debug)]
pub struct JobLimits {
    pub timeout: SignedDuration,
    /// The pause after a node's first failure.
    pub retry_after: SignedDuration,
    pub at_once: usize,
}

impl JobLimits {
    /// `text` gives a variable by its name after `OPERATOR_`.
    pub(crate) fn new(text: impl Fn(&'static str) -> Option<String>) -> Result<Self, Problem> {
        let wrong = |name: &str, value: &str, help: String| {
            Problem::new(format!("`OPERATOR_{name}` cannot be `{value}`")).with_help(help)
        };
        let time = |name, default: &str| {
            let value = text(name).unwrap_or_else(|| default.to_owned());
            duration(&value).map_err(|help| wrong(name, &value, help))
        };
        let name = "CONCURRENT_NODE_COLLECTOR_LIMIT";
        let value = text(name).unwrap_or_else(|| "1".to_owned());
        let at_once = value.parse().ok().filter(|&count| count > 0);
        Ok(Self {
            timeout: time("SCAN_JOB_TIMEOUT", "5m")?,
            retry_after: time("SCAN_JOB_RETRY_AFTER", "30s")?,
            at_once: at_once.ok_or_else(|| wrong(name, &value, "use 1 or more".to_owned()))?,
        })
    }
}

/// Reads a duration as Go writes it.
pub fn duration(text: &str) -> Result<SignedDuration, String> {
    let range = SignedDuration::from_secs(1)..=SignedDuration::from_hours(24 * 366);
    let parsed = text.trim().parse().ok().filter(|duration| range.contains(duration));
    parsed.ok_or_else(|| "use a time from a second to a year, such as `90s`, `5m` or `24h`".into())
}
