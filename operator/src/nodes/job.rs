//! The collector's Job, what is kept of it and of its Pod, and the record of its result.

use jiff::{SignedDuration, Timestamp};
use kubesift_engine::value::Value;
use kubesift_engine::{Digest, Resource};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::node::{Node, items, text};
use super::{JOB, NODE, NODE_INFO, Placement};
use crate::reports::cut;
use crate::settings::Settings;

/// Holds an [`Order`] on a Job, and a [`Record`] on a report.
pub const ANNOTATION: &str = "kubesift.dev/collection";

/// Marks our Jobs and their Pods.
pub const LABEL: &str = "kubesift.dev/collector";

const PREFIX: &str = "kubesift-node-";
const CONTAINER: &str = "collector";

/// What the kubelet keeps of a termination message, and so the most that the collector writes.
const MOST_BYTES: usize = 4096;

/// Outlasts the longest pause between tries, so that a failure is still known after a restart.
const KEPT_SECONDS: i64 = 2 * 3600;

/// A node has one name for all its Jobs, so that it can never have two.
pub fn name_for(node: &str) -> String {
    PREFIX.to_owned() + &short_digest(node)
}

/// Stands for all the settings that go into a Job.
pub fn setup(placement: &Placement, settings: &Settings) -> String {
    short_digest(&format!("{} {}", settings.job_limits.timeout, template("", placement, settings)))
}

fn short_digest(text: &str) -> String {
    let digest = Digest::of_parts(&[text.as_bytes()]);
    digest.as_bytes().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// One try at collecting a node as it was then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub node: Box<str>,
    pub node_uid: Box<str>,
    pub kubelet_version: Box<str>,
    pub boot_id: Box<str>,
    /// See [`setup`].
    pub setup: String,
    pub started: Timestamp,
    pub deadline: Timestamp,
    /// How long the node waits for the next, if this one fails.
    pub pause_seconds: u16,
}

impl Order {
    pub fn pause(&self) -> SignedDuration {
        SignedDuration::from_secs(self.pause_seconds.into())
    }

    /// What has happened to the node since, that calls for another.
    pub fn change_in(&self, node: &Node) -> Option<&'static str> {
        if self.kubelet_version != node.kubelet_version {
            return Some("its kubelet changed");
        }
        (self.boot_id != node.boot_id).then_some("it has restarted")
    }
}

/// What a Job brought back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The Job's UID.
    pub job: Box<str>,
    pub order: Order,
    /// A NodeInfo, as JSON.
    pub document: Box<str>,
}

impl Record {
    /// The one in a node's report.
    pub fn of(report: Value<'_>) -> Option<Self> {
        let record: Self = annotation(report)?;
        is_node_info(&record.document, &record.order.node).then_some(record)
    }

    /// The document with the node's identity and labels, which exceptions match.
    pub fn subject(&self, node: &Node) -> String {
        let mut document: Json = serde_json::from_str(&self.document).unwrap_or_default();
        let Resource { name, uid, labels, .. } = &node.resource;
        let labels = Json::from_iter(labels.iter());
        document["metadata"] = json!({"name": name, "uid": uid, "labels": labels});
        // If the collector found no control plane there, its files went unread.
        if node.is_control_plane() {
            document["type"] = "master".into();
        }
        document.to_string()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub name: Box<str>,
    pub uid: Box<str>,
    /// None if it cannot be read.
    pub order: Option<Order>,
    pub is_terminating: bool,
}

impl Job {
    /// None for one that has no name of ours.
    pub fn of(object: Value<'_>, resource: &Resource) -> Option<Self> {
        resource.name.starts_with(PREFIX).then(|| Self {
            name: resource.name.clone(),
            uid: resource.uid.clone().unwrap_or_default(),
            order: annotation(object),
            is_terminating: !text(object, &["metadata", "deletionTimestamp"]).is_empty(),
        })
    }
}

/// The Pod of a Job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub name: Box<str>,
    pub job_name: Box<str>,
    pub job: Box<str>,
    /// Empty until it is bound.
    pub node: Box<str>,
    /// Once it has ended: its document, or what went wrong.
    pub end: Option<Result<Box<str>, String>>,
    /// What it waits for.
    pub hindrance: String,
}

impl Run {
    /// None unless its controller is a Job with a name of ours.
    pub fn of(pod: Value<'_>, resource: Resource) -> Option<Self> {
        let job =
            resource.controller.filter(|it| *it.kind == JOB.kind && it.name.starts_with(PREFIX))?;
        let node = text(pod, &["spec", "nodeName"]);
        let mut containers = items(pod, &["status", "containerStatuses"]).iter();
        let ours = containers.find(|&&status| text(status, &["name"]) == CONTAINER);
        let state = |name| ours?.at(&["state", name]);
        let end = match (state("terminated"), pod.field("status")) {
            (Some(ended), _) => Some(document(ended, node)),
            (_, Some(status)) if text(status, &["phase"]) == "Failed" => {
                Some(Err(format!("its Pod failed: {}", explanation(status))))
            }
            _ => None,
        };
        let mut conditions = items(pod, &["status", "conditions"]).iter().copied();
        let hindrance = state("waiting").or_else(|| {
            conditions.find(|&it| text(it, &["type"]) == "PodScheduled" && node.is_empty())
        });
        Some(Self {
            name: resource.name,
            job_name: job.name,
            job: job.uid,
            node: node.into(),
            end,
            hindrance: hindrance.map(explanation).unwrap_or_default(),
        })
    }
}

/// With the status 2 the collector still writes its document, which says what it could not read.
fn document(ended: Value<'_>, node: &str) -> Result<Box<str>, String> {
    let message = text(ended, &["message"]).trim();
    match ended.field("exitCode").and_then(Value::as_int).unwrap_or(-1) {
        0 | 2 if is_node_info(message, node) => Ok(message.into()),
        // The kubelet keeps the end of a message that is too long.
        0 | 2 if message.ends_with('}') && serde_json::from_str::<Json>(message).is_err() => {
            Err("the collector's result was cut short; keep sidecars out of its Pod".to_owned())
        }
        code @ (0 | 2) => Err(format!(
            "the collector ended with status {code} and no NodeInfo for this node; \
             `--collector-image` must be this version of kubesift"
        )),
        code => Err(format!("the collector ended with status {code}: {}", explanation(ended))),
    }
}

fn is_node_info(json: &str, node: &str) -> bool {
    json.len() <= MOST_BYTES
        && serde_json::from_str::<Json>(json).is_ok_and(|document| {
            document["kind"] == *NODE_INFO.kind
                && document["metadata"]["name"] == node
                && document["info"].as_object().is_some_and(|info| !info.is_empty())
        })
}

/// The `reason` and `message` of a status.
fn explanation(status: Value<'_>) -> String {
    let parts = ["reason", "message"].map(|key| cut(text(status, &[key])).trim());
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
}

fn annotation<T: serde::de::DeserializeOwned>(object: Value<'_>) -> Option<T> {
    serde_json::from_str(object.at(&["metadata", "annotations", ANNOTATION])?.as_str()?).ok()
}

/// The collector's Pod for a node. The scheduler binds it, so taints and room still count.
fn template(node: &str, placement: &Placement, settings: &Settings) -> Json {
    let flags = &settings.flags.collector;
    let labels = json!({"app.kubernetes.io/managed-by": "kubesift", LABEL: "node"});
    let pin = json!({"key": "metadata.name", "operator": "In", "values": [node]});
    let secrets = flags.pull_secrets.iter().chain(&placement.pull_secrets);
    let secrets = std::collections::BTreeSet::from_iter(secrets);
    let container = json!({
        "name": CONTAINER,
        "image": flags.image,
        "imagePullPolicy": "IfNotPresent",
        "args": [
            "collect-node",
            "--root=/host",
            format!("--node-name={node}"),
            "--output=/dev/termination-log",
        ],
        // The node's `/proc` comes with its `/`, so the Pod needs no `hostPID`.
        "volumeMounts": [
            {"name": "host", "mountPath": "/host", "readOnly": true, "recursiveReadOnly": "IfPossible"},
        ],
        "resources": {
            "requests": {"cpu": "10m", "memory": "32Mi"},
            "limits": {"cpu": "500m", "memory": "256Mi"},
        },
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
        },
    });
    let pod = json!({
        "restartPolicy": "Never",
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchFields": [pin]}],
        }}},
        "tolerations": placement.tolerations,
        "priorityClassName": placement.priority_class,
        "imagePullSecrets": Json::from_iter(secrets.into_iter().map(|name| json!({"name": name}))),
        "securityContext": {"runAsUser": 0, "runAsGroup": 0, "seccompProfile": {"type": "RuntimeDefault"}},
        "volumes": [{"name": "host", "hostPath": {"path": "/", "type": "Directory"}}],
        "containers": [container],
    });
    json!({"metadata": {"labels": labels, "annotations": placement.annotations}, "spec": pod})
}

/// The Job that carries out an order.
pub fn manifest(order: &Order, placement: &Placement, settings: &Settings) -> Json {
    let template = template(&order.node, placement, settings);
    json!({
        "apiVersion": JOB.api_version,
        "kind": JOB.kind,
        "metadata": {
            "name": name_for(&order.node),
            "namespace": settings.namespace,
            "labels": template["metadata"]["labels"],
            "annotations": {ANNOTATION: json!(order).to_string()},
            "ownerReferences": [{
                "apiVersion": NODE.api_version,
                "kind": NODE.kind,
                "name": order.node,
                "uid": order.node_uid,
            }],
        },
        "spec": {
            "backoffLimit": 0,
            // This deletes the Pod, which must say what it lacks for as long as the node pauses.
            "activeDeadlineSeconds": (settings.job_limits.timeout + order.pause()).as_secs(),
            "ttlSecondsAfterFinished": KEPT_SECONDS,
            "template": template,
        },
    })
}
