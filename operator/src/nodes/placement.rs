//! Decides, before any Job exists, whether the collector may and can run on a node.

use kubesift_engine::Problem;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::node::{Node, Taint};
use super::selector::{Selector, is_label};
use crate::settings::{Data, STARTUP_CONFIG_MAP, list, pairs_in};

const EXCLUDE_NODES: &str = "nodeCollector.excludeNodes";
const TOLERATIONS: &str = "nodeCollector.tolerations";
const SCAN_TOLERATIONS: &str = "scanJob.tolerations";
const SKIP_LABELS: &str = "skipResourceByLabels";

/// What trivy-operator's ConfigMap says of the collector's Pod. Its affinity and node selector for
/// image scans never apply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Placement {
    excluded: Selector,
    skip_labels: Vec<String>,
    pub(super) tolerations: Vec<Toleration>,
    pub(super) annotations: Data,
    pub(super) priority_class: Option<String>,
    pub(super) pull_secrets: Vec<String>,
    /// Why the settings are not known. Guessing could put a Job on an excluded node.
    fault: Option<Problem>,
}

/// With a misspelt `key` dropped, one would tolerate every taint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
    toleration_seconds: Option<i64>,
}

/// Why a node gets no Job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Skip {
    /// One word, for metrics.
    pub reason: &'static str,
    /// With what would include the node.
    pub message: String,
    /// Whether the node is none of our concern, and not just out of reach.
    pub is_out_of_scope: bool,
}

impl Placement {
    pub fn of(data: &Data) -> Self {
        Self::read(data).unwrap_or_else(Self::unknown)
    }

    pub fn unknown(fault: Problem) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    fn read(data: &Data) -> Result<Self, Problem> {
        let text = |key: &str| data.get(key).map(|text| text.trim()).filter(|it| !it.is_empty());
        let excluded = pairs_in(data, EXCLUDE_NODES)?;
        let is_unfit = |(key, value): &&(String, _)| !is_label(key, std::slice::from_ref(value));
        if let Some((key, value)) = excluded.iter().find(is_unfit) {
            return Err(Problem::new(format!("`{key}={value}` in `{EXCLUDE_NODES}` is no label")));
        }
        let stated = [TOLERATIONS, SCAN_TOLERATIONS].into_iter().find_map(|key| {
            let wrong =
                |why| Problem::new(format!("`{key}` is no JSON list of tolerations: {why}"));
            Some(tolerations(text(key)?).map_err(wrong))
        });
        Ok(Self {
            excluded: Selector::of_pairs(excluded),
            skip_labels: list(data.get(SKIP_LABELS)),
            tolerations: stated.transpose()?.unwrap_or_default(),
            annotations: pairs_in(data, "scanJob.annotations")?.into_iter().collect(),
            priority_class: text("scanJob.podPriorityClassName").map(str::to_owned),
            pull_secrets: list(data.get("node.collector.imagePullSecret")),
            fault: None,
        })
    }

    /// None for a node that can be collected. Lasting reasons come before passing ones.
    pub fn skip(&self, node: &Node, selector: &Selector) -> Option<Skip> {
        let skip = |reason, is_out_of_scope, message: &str| {
            Some(Skip { reason, message: message.to_owned(), is_out_of_scope })
        };
        let labels = &node.resource.labels;
        if !matches!(&*node.system, "linux" | "") {
            let message = format!("it runs `{}`, and the collector reads only Linux", node.system);
            return skip("os", true, &message);
        }
        if !selector.matches(labels) {
            let message = "`--node-selector` does not match it; widen that, or label the node";
            return skip("selector", true, message);
        }
        if let Some(fault) = &self.fault {
            let message = format!("{fault}; mend the ConfigMap `{STARTUP_CONFIG_MAP}`");
            return skip("settings", false, &message);
        }
        if !self.excluded.is_empty() && self.excluded.matches(labels) {
            let message = format!("its labels match `{EXCLUDE_NODES}`; remove them from that");
            return skip("excluded", true, &message);
        }
        if let Some(key) = self.skip_labels.iter().find(|key| labels.get(key).is_some()) {
            let message = format!("its label `{key}` is in `{SKIP_LABELS}`; remove it from that");
            return skip("excluded", true, &message);
        }
        if node.is_terminating {
            return skip("terminating", true, "it is being deleted");
        }
        if node.is_cordoned {
            return skip("cordoned", false, "it is cordoned; `kubectl uncordon` includes it");
        }
        if !node.is_ready {
            return skip("not_ready", false, "it is not ready, and is collected when it is");
        }
        if node.system.is_empty() {
            return skip("os", false, "it names no system; label it `kubernetes.io/os=linux`");
        }
        // The first that matches says how soon a Pod is evicted.
        let is_tolerated = |taint: &Taint| {
            let first = self.tolerations.iter().find(|it| it.tolerates(taint));
            first.is_some_and(|it| it.toleration_seconds.is_none_or(|seconds| seconds > 0))
        };
        let taints = node.taints.iter().filter(|taint| !is_tolerated(taint));
        let taints = Vec::from_iter(taints.map(|Taint { key, value, effect }| {
            format!("`{key}{}{value}:{effect}`", if value.is_empty() { "" } else { "=" })
        }));
        if taints.is_empty() {
            return None;
        }
        let taints = taints.join(", ");
        skip("taint", false, &format!("it is tainted {taints}; tolerate that in `{TOLERATIONS}`"))
    }
}

/// Refuses what the API server would refuse in a Job.
fn tolerations(json: &str) -> Result<Vec<Toleration>, String> {
    // A key that YAML leaves empty is null, which to Kubernetes is unset.
    let read = |mut fields: Map<String, Json>| {
        fields.retain(|_, value| !value.is_null());
        serde_json::from_value(fields.into())
    };
    let all = serde_json::from_str(json)
        .and_then(|all: Option<Vec<_>>| all.into_iter().flatten().map(read).collect());
    let all: Vec<Toleration> = all.map_err(|error| error.to_string())?;
    for Toleration { key, operator, value, effect, toleration_seconds } in &all {
        return Err(match (&**operator, &**effect) {
            _ if !key.is_empty() && !is_label(key, std::slice::from_ref(value)) => {
                format!("no taint can have the key `{key}` and the value `{value}`")
            }
            ("Exists", _) if !value.is_empty() => "`Exists` takes no value".to_owned(),
            ("Equal" | "", _) if key.is_empty() => "one with no key needs `Exists`".to_owned(),
            (_, effect) if effect != "NoExecute" && toleration_seconds.is_some() => {
                "`tolerationSeconds` needs the effect `NoExecute`".to_owned()
            }
            ("Exists" | "Equal" | "", "NoSchedule" | "PreferNoSchedule" | "NoExecute" | "") => {
                continue;
            }
            ("Exists" | "Equal" | "", _) => format!("`{effect}` is no effect"),
            _ => format!("the operator `{operator}` is neither `Equal` nor `Exists`"),
        });
    }
    Ok(all)
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == *taint.effect)
            && (self.key.is_empty() || self.key == *taint.key)
            && (self.operator == "Exists" || self.value == *taint.value)
    }
}
