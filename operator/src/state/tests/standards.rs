//! The statuses of ClusterComplianceReports.

use std::sync::Arc;

use kubesift_engine::compliance::Spec;
use serde_json::{Value as Json, json};

use super::nodes::{self, collect, node, pod_ended_with};
use super::world::World;
use super::{PRIVILEGED, exception, shop, workload};
use crate::queue::Priority;
use crate::settings::Flags;
use crate::state::{Target, View};

const KIND: &str = "ClusterComplianceReport";
const BASELINE: &str = "k8s-pss-baseline-0.1";

fn with_spec(name: &str, flags: Flags) -> Flags {
    Flags { compliance_specs: vec![Spec::builtin(name).unwrap().into()], ..flags }
}

/// A detailed report with one control for each check.
fn own_spec(id: &str, checks: &[(&str, &str)]) -> Json {
    let control = |&(id, check): &(&str, &str)| json!({"id": id, "name": "own", "severity": "LOW", "checks": [{"id": check}]});
    let compliance = json!({"id": id, "controls": Json::from_iter(checks.iter().map(control))});
    let spec = json!({"reportType": "all", "compliance": compliance});
    json!({"kind": KIND, "metadata": {"name": id}, "spec": spec})
}

fn report(world: &World, name: &str) -> Json {
    let status = &world.get(KIND, name).unwrap()["status"];
    status.get("summaryReport").unwrap_or(&status["detailReport"]).clone()
}

fn outcome(world: &World, name: &str, control: &str) -> Json {
    let report = report(world, name);
    let mut outcomes = report["outcomes"].as_array().unwrap().iter();
    outcomes.find(|it| it["id"] == control).unwrap()["status"].clone()
}

#[test]
fn a_status_is_written_when_it_changes_and_once_for_a_burst() {
    let mut world = shop(with_spec(BASELINE, Flags::default()));
    let put = format!("PUT {BASELINE}");
    assert_eq!(world.run(60).writes.iter().filter(|it| it.ends_with(BASELINE)).count(), 2);
    assert_eq!(report(&world, BASELINE)["controlCheck"][2]["totalFail"], 2);
    assert_eq!(world.get(KIND, BASELINE).unwrap()["status"]["summary"]["failCount"], 1);
    assert_eq!(world.state.wake_at(), None);

    let mut harmless = workload("Pod", "harmless", None);
    harmless["spec"]["containers"][0]["securityContext"] = json!({});
    world.put(harmless);
    assert_eq!(world.run(60).writes, ["POST pod-harmless"]);
    for name in ["a", "b", "c"] {
        world.put(workload("Pod", name, None));
        assert_eq!(world.run(1).writes.len(), 1);
    }
    assert_eq!(world.run(60).writes, [&*put]);
    assert_eq!(report(&world, BASELINE)["controlCheck"][2]["totalFail"], 5);
    world.restart();
    assert!(world.run(60).writes.is_empty());

    world.edit(KIND, BASELINE, |it| it["status"]["summary"] = json!({"passCount": 11}));
    assert_eq!(world.run(60).writes, [&*put]);
    world.edit(KIND, BASELINE, |it| it["spec"]["compliance"]["title"] = "old".into());
    assert!(world.run(60).writes.contains(&format!("PATCH {BASELINE}")));
    world.put(exception(None, PRIVILEGED, json!({"namespaces": ["shop"]})));
    world.run(60);
    assert_eq!(outcome(&world, BASELINE, "3"), "excepted");
}

#[test]
fn compliance_and_collectors_go_before_the_statuses_of_exceptions() {
    let mut world = shop(nodes::flags());
    world.run(60);
    world.put(own_spec("own", &[("1", "KSV-0017")]));
    world.put(node("a"));
    let mut due = world.state.settle(world.now).due;
    due.extend(world.state.settle(world.now + jiff::SignedDuration::from_secs(1)).due);
    due.extend(world.state.targets());
    due.retain(|(target, _)| matches!(target, Target::Job(_) | Target::Compliance(_)));
    assert!(due.len() > 4 && due.iter().all(|it| it.1 == Priority::Fresh), "{due:?}");
}

#[test]
fn what_only_a_spec_needs_is_in_no_report_and_not_at_admission() {
    let mut world = shop(Flags::default());
    let view = Arc::<View>::default();
    world.state.publish_to(Arc::clone(&view));
    world.edit("Pod", "lone", |pod| {
        pod["spec"]["containers"][0]["securityContext"]["capabilities"]["add"] = json!(["BPF"]);
    });
    world.run(60);
    let checks = [("1", "pss1"), ("2", "KCV-0001"), ("3", "KSV-9999"), ("4", "KSV-0010")];
    world.put(own_spec("own", &checks));
    assert_eq!(world.run(60).writes, ["PUT own"]);
    let outcomes = checks.map(|(id, _)| outcome(&world, "own", id));
    assert_eq!(outcomes, ["failed", "not-assessed", "not-assessed", "passed"]);
    let results = report(&world, "own")["results"].take();
    assert_eq!(results[0]["checks"][0]["target"], "shop/pod-lone");
    assert_eq!(results[1]["checks"], json!([]));
    let policy = view.policy().unwrap();
    let catalog = policy.checks().catalog();
    assert!(!catalog[catalog.resolve("PSS-0001").unwrap()].enabled);

    world.put(exception(None, "PSS-0001", json!({"names": ["lone"]})));
    assert_eq!(world.run(60).writes, ["PATCH wide", "PUT own"]);
    assert_eq!(world.get("ClusterAuditException", "wide").unwrap()["status"]["state"], "Active");
}

#[test]
fn what_went_unseen_keeps_a_control_from_passing() {
    let mut world = shop(nodes::flags());
    world.put(own_spec("own", &[("kubelet", "KCV-0079"), ("plane", "KCV-48"), ("pods", "KSV010")]));
    let outcomes = |world: &World| ["kubelet", "plane", "pods"].map(|id| outcome(world, "own", id));
    world.put(node("a"));
    world.run(10);
    assert_eq!(outcomes(&world), ["not-assessed", "not-assessed", "passed"]);
    collect(&mut world, "a");
    world.run(10);
    assert_eq!(outcomes(&world), ["passed"; 3]);

    world.put(node("worker"));
    world.run(10);
    assert_eq!(outcomes(&world), ["not-assessed", "passed", "passed"]);
    world.delete("Node", "worker");
    world.forbidden = vec!["DaemonSet"];
    world.restart();
    world.run(10);
    assert_eq!(outcomes(&world), ["passed", "passed", "not-assessed"]);
}

#[test]
fn a_node_answers_for_the_keys_of_its_role() {
    let mut world = shop(nodes::flags());
    world.put(own_spec("own", &[("kubelet", "KCV-0079"), ("plane", "KCV-0048")]));
    let outcomes = |world: &World| ["kubelet", "plane"].map(|id| outcome(world, "own", id));
    world.put(node("a"));
    world.run(10);
    collect(&mut world, "a");
    world.put(node("b"));
    world.run(10);
    let info = json!({"kubeletConfFilePermissions": {"values": [600]}});
    let document = json!({"kind": "NodeInfo", "type": "worker", "info": info});
    world.put(pod_ended_with(&world, "b", document));
    assert!(world.run(10).writes.contains(&"POST node-b".into()));
    assert_eq!(outcomes(&world), ["not-assessed", "passed"]);
    let role = json!({"node-role.kubernetes.io/control-plane": ""});
    world.edit("Node", "b", |node| node["metadata"]["labels"] = role);
    world.run(10);
    assert_eq!(outcomes(&world), ["not-assessed"; 2]);
}

#[test]
fn a_result_that_no_longer_stands_for_its_node_passes_nothing() {
    let changes: [fn(&mut World); 3] = [
        |world| world.edit("Node", "a", |it| it["status"]["nodeInfo"]["bootID"] = "2".into()),
        |world| _ = world.run(24 * 3600),
        |world| {
            world.forbidden = vec!["Node"];
            world.unobserved(|_| {});
        },
    ];
    for change in changes {
        let mut world = shop(nodes::flags());
        world.put(own_spec("own", &[("kubelet", "KCV-0079")]));
        world.put(node("a"));
        world.run(10);
        collect(&mut world, "a");
        world.edit("Node", "a", |node| node["spec"]["unschedulable"] = true.into());
        world.run(36 * 3600);
        assert_eq!(outcome(&world, "own", "kubelet"), "passed");
        change(&mut world);
        world.run(10);
        assert_eq!(outcome(&world, "own", "kubelet"), "not-assessed");
    }
}

#[test]
fn others_objects_keep_their_specs_and_a_broken_one_says_why() {
    let mut world = shop(with_spec(BASELINE, Flags::default()));
    world.edit("Pod", "lone", |pod| pod["spec"]["hostPID"] = true.into());
    let theirs = world.put(own_spec(BASELINE, &[("2", "avd-ksv-0008")]));
    world.put(own_spec("broken", &[]));
    world.run(60);
    assert_eq!(outcome(&world, BASELINE, "2"), "failed");
    assert_eq!(world.get(KIND, BASELINE).unwrap()["spec"], theirs["spec"]);
    assert!(report(&world, "broken")["error"].to_string().contains("controls"));

    let beside = Flags { beside_trivy_operator: true, ..Flags::default() };
    let mut world = World::new(with_spec(BASELINE, beside));
    world.put(own_spec("own", &[("1", PRIVILEGED)]));
    assert!(world.run(60).writes.is_empty());
}
