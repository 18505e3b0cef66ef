//! Kubernetes events: made from data in hand, so that none costs a lookup.
//!
//! To send one, pass it to `State::announce`. The `Outbox` merges, paces and bounds them.

mod outbox;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use kubesift_engine::report::text::visible;
use kubesift_engine::{Catalog, Finding, Labels, Resource};
pub(crate) use outbox::{Outbox, Parcel};

/// The most that the API allows in an event's message.
const MESSAGE_BYTES: usize = 1024;

/// Where the events of cluster-scoped objects go. The API server accepts no other.
const CLUSTER_NAMESPACE: &str = "default";

/// Something that has just happened to a stored object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub regarding: Resource,
    pub reason: &'static str,
    pub message: String,
}

impl Event {
    /// An event about any object. `regarding` needs its `api_version`, `kind`, `name` and `uid`,
    /// and its `namespace` if it has one. `reason` is a word such as `NodeSkipped`.
    pub fn warning(regarding: &Resource, reason: &'static str, message: &str) -> Self {
        let regarding = Resource {
            labels: Labels::default(),
            controller: None,
            declines_token: false,
            ..regarding.clone()
        };
        Self { regarding, reason, message: cut(&visible(message)) }
    }

    /// One event for all that an object has gained, worst first. None if that is nothing.
    pub(crate) fn gained(
        regarding: &Resource,
        findings: &[&Finding],
        catalog: &Catalog,
    ) -> Option<Self> {
        let rank = |finding: &Finding| (Reverse(catalog[finding.check].severity), finding.check);
        let worst = findings.iter().min_by_key(|finding| rank(finding))?;
        let check = &catalog[worst.check];
        let container = worst.container.as_ref().map(|it| format!(" in container `{}`", it.name));
        let (id, severity, container) = (&check.id, check.severity, container.unwrap_or_default());
        let mut message = format!("now fails {id} ({severity}){container}: {}", worst.message);
        let ranks = BTreeSet::from_iter(findings.iter().map(|finding| rank(finding)));
        let others = Vec::from_iter(ranks.iter().skip(1).map(|&(_, check)| &*catalog[check].id));
        if !others.is_empty() {
            message = format!("{message}; also {}", others.join(", "));
        }
        Some(Self::warning(regarding, "NewFinding", &message))
    }

    /// The namespace that it is written to.
    fn namespace(&self) -> &str {
        self.regarding.namespace.as_deref().unwrap_or(CLUSTER_NAMESPACE)
    }
}

fn cut(message: &str) -> String {
    if message.len() <= MESSAGE_BYTES {
        return message.to_owned();
    }
    format!("{}…", &message[..message.floor_char_boundary(MESSAGE_BYTES - '…'.len_utf8())])
}
