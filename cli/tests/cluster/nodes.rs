//! Nodes on the real scheduler and Job controller. The tests play the kubelet.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use kubesift_testbed::{Account, ControlPlane, Operator, count, has_check, wait_for};
use serde_json::{Value, json};

use crate::rig::{BINARY, REPORTS};

const JOBS: &str = "/apis/batch/v1/namespaces/kubesift/jobs";
const PODS: &str = "/api/v1/namespaces/kubesift/pods";
const OPEN_CONFIG: &str = "AVD-KCV-0077";
const CIS: &str = "k8s-cis-1.23";

struct Cluster {
    plane: ControlPlane,
    account: Account,
}

impl Cluster {
    fn start(node_collector: Value) -> Result<Self> {
        let plane = ControlPlane::start()?;
        let account = plane.install_chart(&json!({"nodeCollector": node_collector}))?;
        Ok(Self { plane, account })
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args([name, "--kubeconfig"]).arg(&self.account.kubeconfig);
        command
    }

    fn operator(&self, timeout: &str) -> Result<Operator> {
        let mut command = self.command("operator");
        command.args(["--collector-image=kubesift:test", "--leader-elect"]);
        command.env("OPERATOR_TARGET_NAMESPACES", "kubesift");
        command
            .env("OPERATOR_SCAN_JOB_TIMEOUT", timeout)
            .env("OPERATOR_SCAN_JOB_RETRY_AFTER", "1h");
        Operator::start(&mut command, self.plane.folder())
    }

    fn items(&self, path: &str) -> Vec<Value> {
        let list = self.plane.get(path).unwrap_or_default();
        list["items"].as_array().cloned().unwrap_or_default()
    }

    /// A ready Linux node, unless `changes` say otherwise.
    fn add_node(&self, name: &str, changes: Value) -> Result<()> {
        let labels = json!({"kubernetes.io/os": "linux", "kubernetes.io/hostname": name});
        let status = json!({
            "capacity": {"cpu": "4", "memory": "8Gi", "pods": "20"},
            "conditions": [{"type": "Ready", "status": "True"}],
            "nodeInfo": {"kubeletVersion": "v1.34.3", "bootID": "1"},
        });
        let node = json!({"metadata": {"name": name, "labels": labels}, "status": status});
        self.plane.create("/api/v1/nodes", &node)?;
        // Admission has tainted it as not ready.
        self.edit_node(name, json!({"spec": {"taints": null}}))?;
        self.edit_node(name, changes)
    }

    fn edit_node(&self, name: &str, patch: Value) -> Result<()> {
        Ok(self.plane.patch(&format!("/api/v1/nodes/{name}"), &patch).map(drop)?)
    }

    /// The next collector's Pod that the scheduler has bound, and that has not run.
    fn next_pod(&self) -> Result<Value> {
        wait_for("a bound Pod", || {
            let mut pods =
                self.items(&format!("{PODS}?labelSelector=kubesift.dev/collector")).into_iter();
            pods.find(|pod| {
                pod["spec"]["nodeName"].is_string() && pod["status"]["phase"] == "Pending"
            })
        })
    }

    /// Runs the next Pod's own command on a test tree, reports its end as a kubelet would, and
    /// waits for the Job to go. Gives the node's name.
    fn run_next_pod(&self) -> Result<String> {
        let (pod, root) = (self.next_pod()?, tempfile::tempdir()?);
        let (spec, log) = (&pod["spec"], root.path().join("termination-log"));
        let container = &spec["containers"][0];
        assert_eq!(container["volumeMounts"].as_array().map(Vec::len), Some(1), "no token");
        assert_eq!(container["volumeMounts"][0]["readOnly"], true);
        write_tree(root.path())?;
        let arguments = container["args"].as_array().context("no args")?.iter().map(|argument| {
            let argument = text(argument).replace("=/host", &format!("={}", root.path().display()));
            argument.replace(text(&container["terminationMessagePath"]), &log.to_string_lossy())
        });
        let code = Command::new(BINARY).args(arguments).output()?.status.code();
        assert_eq!(code, Some(2), "the tree has no systemd unit");

        let state = json!({"terminated": {"exitCode": code, "message": fs::read_to_string(log)?}});
        let ended = json!({"name": container["name"], "image": container["image"], "state": state});
        let status = json!({"status": {"phase": "Failed", "containerStatuses": [ended]}});
        let path = format!("{PODS}/{}", text(&pod["metadata"]["name"]));
        self.plane.patch(&format!("{path}/status"), &status)?;
        wait_for("the Pod to go", || self.plane.get(&path).err())?;
        Ok(text(&spec["nodeName"]).to_owned())
    }

    fn report(&self, node: &str) -> Option<Value> {
        self.plane.get(&format!("{REPORTS}/clusterinfraassessmentreports/node-{node}")).ok()
    }

    fn wait_for_control(&self, id: &str, status: &str) -> Result<()> {
        wait_for(&format!("{id} to be {status}"), || {
            let report =
                self.plane.get(&format!("{REPORTS}/clustercompliancereports/{CIS}")).ok()?;
            let mut outcomes = report["status"]["summaryReport"]["outcomes"].as_array()?.iter();
            outcomes.any(|it| it["id"] == id && it["status"] == status).then_some(())
        })
    }

    fn wait_for_event(&self, node: &str, words: &str) -> Result<()> {
        let path = format!("/api/v1/events?fieldSelector=involvedObject.name={node}");
        wait_for(&format!("an event of {node} with {words}"), || {
            self.items(&path).iter().any(|it| text(&it["message"]).contains(words)).then_some(())
        })
    }

    /// Each node's state and reason, as `kubesift nodes` gives them.
    fn states(&self) -> Result<BTreeMap<String, String>> {
        let output = self.command("nodes").args(["-n=kubesift", "--format=json"]).output()?;
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        let list: Value = serde_json::from_slice(&output.stdout).context(errors)?;
        let nodes = list["nodes"].as_array().context("no nodes")?.iter();
        let state = |it: &Value| format!("{} {}", text(&it["state"]), text(&it["reason"]));
        Ok(nodes.map(|it| (text(&it["name"]).into(), state(it).trim().into())).collect())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A worker whose kubelet's configuration anyone may read.
fn write_tree(root: &Path) -> Result<()> {
    for (path, content) in [
        ("proc/700/cmdline", "kubelet\0--config=/var/lib/kubelet/config.yaml\0"),
        ("var/lib/kubelet/config.yaml", include_str!("../../../fixtures/node/kubelet-config.yaml")),
    ] {
        let path = root.join(path);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(&path, content)?;
        fs::set_permissions(path, Permissions::from_mode(0o644))?;
    }
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn eligible_nodes_get_one_job_each_and_their_reports_follow() -> Result<()> {
    let cluster = Cluster::start(json!({"excludeNodes": "pool=batch"}))?;
    let plane = &cluster.plane;
    let labels = |labels: Value| json!({"metadata": {"labels": labels}});
    let tainted = |value| json!({"spec": {"taints": [{"key": "pool", "value": value, "effect": "NoSchedule"}]}});
    cluster.add_node("plain", json!({}))?;
    cluster.add_node("ip-1.internal", labels(json!({"kubernetes.io/hostname": "plain"})))?;
    let skipped = [
        ("gpu", tainted("gpu"), "taint", "nodeCollector.tolerations"),
        ("db", tainted("db"), "taint", "pool=db:NoSchedule"),
        ("batch", labels(json!({"pool": "batch"})), "excluded", "nodeCollector.excludeNodes"),
        ("windows", labels(json!({"kubernetes.io/os": "windows"})), "os", "only Linux"),
        ("cordoned", json!({"spec": {"unschedulable": true}}), "cordoned", "uncordon"),
    ];
    for (name, changes, ..) in &skipped {
        cluster.add_node(name, changes.clone())?;
    }
    let mut log = plane.audit_log(&cluster.account)?;
    let mut writes = || -> Result<BTreeMap<String, usize>> {
        let mut requests = log.take()?;
        // `kubesift nodes` also tries the report formats that the account was not granted.
        requests.retain(|it| !matches!(&*it.resource, "clusterreports" | "clusterpolicyreports"));
        assert_eq!(requests.iter().find(|it| it.code == 403), None);
        requests.retain(|it| it.is_write() && it.resource != "leases");
        Ok(count(&requests))
    };
    let first = cluster.operator("5m")?;

    let mut collected = [cluster.run_next_pod()?, cluster.run_next_pod()?];
    collected.sort();
    assert_eq!(collected, ["ip-1.internal", "plain"]);
    let states = cluster.states()?;
    assert!(collected.iter().all(|name| states[name] == "collected"), "{states:?}");
    for (name, _, reason, words) in &skipped {
        cluster.wait_for_event(name, words)?;
        assert_eq!(states[*name], format!("skipped {reason}"));
        assert!(
            first.metric(&format!(r#"kubesift_nodes{{state="skipped",reason="{reason}"}}"#)) > 0
        );
    }
    let report = cluster.report("ip-1.internal").context("no report")?;
    assert!(has_check(&report, OPEN_CONFIG) && !has_check(&report, "AVD-KCV-0079"));
    assert_eq!(report["metadata"]["labels"]["trivy-operator.resource.kind"], "Node");
    cluster.wait_for_control("4.1.9", "failed")?;
    cluster.wait_for_control("4.2.1", "not-assessed")?;
    assert_eq!(writes()?["create jobs"], 2);

    let second = cluster.operator("5m")?;
    let tolerations = json!([{"key": "pool", "value": "gpu"}]);
    plane.install_chart(
        &json!({"nodeCollector": {"excludeNodes": "pool=batch", "tolerations": tolerations}}),
    )?;
    assert_eq!(cluster.run_next_pod()?, "gpu");
    cluster.edit_node("db", json!({"spec": {"taints": null}}))?;
    assert_eq!(cluster.run_next_pod()?, "db");
    plane.delete("/api/v1/nodes/cordoned")?;
    cluster.wait_for_control("4.2.1", "passed")?;
    cluster.wait_for_control("4.1.1", "not-assessed")?;
    std::thread::sleep(Duration::from_secs(6));
    first.settle()?;
    assert_eq!(writes()?["create jobs"], 2);

    let beat =
        json!([{"type": "Ready", "status": "True", "lastHeartbeatTime": "2030-01-01T00:00:00Z"}]);
    plane.patch("/api/v1/nodes/plain/status", &json!({"status": {"conditions": beat}}))?;
    let evaluations = first.settle()?;
    std::thread::sleep(Duration::from_secs(8));
    assert_eq!((first.settle()?, writes()?), (evaluations, [].into()), "at rest");

    let mut leader = first;
    for successor in [Some(second), None] {
        drop(leader);
        plane.shorten_lease()?;
        leader = successor.map_or_else(|| cluster.operator("10s"), Ok)?;
        wait_for("it to lead", || (leader.metric("kubesift_leader") == 1).then_some(()))?;
        leader.settle()?;
        let writes = writes()?;
        assert!(writes.keys().all(|it| it.ends_with("events")), "a new leader: {writes:?}");
    }

    let spec =
        json!({"checks": [OPEN_CONFIG], "match": {"kinds": ["NodeInfo"]}, "reason": "known"});
    let exception = json!({"apiVersion": "kubesift.dev/v1alpha1", "kind": "ClusterAuditException", "metadata": {"name": "nodes"}, "spec": spec});
    plane.create("/apis/kubesift.dev/v1alpha1/clusterauditexceptions", &exception)?;
    cluster.wait_for_control("4.1.9", "excepted")?;
    assert!(!has_check(&cluster.report("plain").context("no report")?, OPEN_CONFIG));
    assert!(!writes()?.contains_key("create jobs") && cluster.items(JOBS).is_empty());
    plane.delete("/api/v1/nodes/gpu")?;
    wait_for("its report to go", || cluster.report("gpu").is_none().then_some(()))?;

    // No kubelet takes the first Pod, and the second node gets the only slot all the same.
    for name in ["plain", "db"] {
        let restarted = json!({"status": {"nodeInfo": {"bootID": "2"}}});
        plane.patch(&format!("/api/v1/nodes/{name}/status"), &restarted)?;
        wait_for("a Job", || cluster.items(JOBS).pop())?;
    }
    cluster.wait_for_event("plain", "no result in time")?;
    wait_for("the next Job", || (cluster.items(JOBS).len() == 2).then_some(()))?;
    assert_eq!(cluster.states()?["plain"], "failed");
    assert_eq!(writes()?["create jobs"], 2);
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn a_refused_job_is_an_event_and_holds_up_no_other_node() -> Result<()> {
    let cluster = Cluster::start(json!({}))?;
    let quota = json!({"metadata": {"name": "none"}, "spec": {"hard": {"count/jobs.batch": "0"}}});
    cluster.plane.create("/api/v1/namespaces/kubesift/resourcequotas", &quota)?;
    // Until admission knows the quota's status, it refuses in other words.
    let trial = ["-n=kubesift", "create", "job", "trial", "--image=a:1", "--dry-run=server"];
    let refusal = || Some(cluster.plane.kubectl(&trial, "").err()?.to_string());
    wait_for("the quota", || refusal().filter(|it| it.contains("exceeded quota")))?;
    let nodes = ["one", "two"];
    nodes.iter().try_for_each(|node| cluster.add_node(node, json!({})))?;
    let operator = cluster.operator("5m")?;
    nodes.iter().try_for_each(|node| cluster.wait_for_event(node, "exceeded quota"))?;
    let log = operator.process.log();
    assert!(log.contains("exceeded quota") && !log.contains("grant"), "{log}");
    Ok(())
}
