//! What is kept of a Node. A heartbeat changes none of it.

use kubesift_engine::Resource;
use kubesift_engine::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub resource: Resource,
    /// Empty if it does not say.
    pub system: Box<str>,
    pub is_ready: bool,
    pub is_cordoned: bool,
    pub is_terminating: bool,
    /// Those that keep Pods off.
    pub taints: Vec<Taint>,
    pub kubelet_version: Box<str>,
    pub boot_id: Box<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Taint {
    pub key: Box<str>,
    pub value: Box<str>,
    pub effect: Box<str>,
}

impl Node {
    pub fn of(object: Value<'_>, resource: Resource) -> Self {
        let info = |key| text(object, &["status", "nodeInfo", key]);
        let stated = info("operatingSystem");
        let systems = [resource.labels.get("kubernetes.io/os").unwrap_or_default(), stated];
        let known = systems.into_iter().filter(|system| !system.is_empty());
        let taints = items(object, &["spec", "taints"]).iter().map(|&taint| Taint {
            key: text(taint, &["key"]).into(),
            value: text(taint, &["value"]).into(),
            effect: text(taint, &["effect"]).into(),
        });
        let is_ready = |&it: &Value<'_>| [text(it, &["type"]), text(it, &["status"])] == READY;
        Self {
            // If the two disagree, it is not known to be Linux.
            system: known.min_by_key(|&system| system == "linux").unwrap_or_default().into(),
            is_ready: items(object, &["status", "conditions"]).iter().any(is_ready),
            is_cordoned: object.at(&["spec", "unschedulable"]) == Some(Value::Bool(true)),
            is_terminating: !text(object, &["metadata", "deletionTimestamp"]).is_empty(),
            taints: taints.filter(|taint| &*taint.effect != "PreferNoSchedule").collect(),
            kubelet_version: info("kubeletVersion").into(),
            boot_id: info("bootID").into(),
            resource,
        }
    }

    pub fn uid(&self) -> &str {
        self.resource.uid.as_deref().unwrap_or_default()
    }

    pub fn is_control_plane(&self) -> bool {
        let mut keys = self.resource.labels.iter().map(|(key, _)| key);
        keys.any(|key| {
            let role = key.strip_prefix("node-role.kubernetes.io/");
            matches!(role, Some("control-plane" | "master" | "etcd"))
        })
    }
}

const READY: [&str; 2] = ["Ready", "True"];

/// Empty if there is none.
pub(super) fn text<'a>(object: Value<'a>, path: &[&str]) -> &'a str {
    object.at(path).and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn items<'a>(object: Value<'a>, path: &[&str]) -> &'a [Value<'a>] {
    object.at(path).and_then(Value::as_items).unwrap_or_default()
}
