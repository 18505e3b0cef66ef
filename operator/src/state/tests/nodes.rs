//! Which nodes get a Job and when, and what becomes of its result.

use serde_json::{Value as Json, json};

use super::world::World;
use super::{config_map, exception, workload};
use crate::nodes::CollectorFlags;
use crate::nodes::job::{ANNOTATION, name_for};
use crate::settings::{Flags, STARTUP_CONFIG_MAP};
use crate::state::Target;

const REPORT: &str = "ClusterInfraAssessmentReport";
const OPEN_UNIT: &str = "AVD-KCV-0069";

pub fn flags() -> Flags {
    let (image, selector) = (Some("kubesift:1".into()), "!spot".parse().unwrap());
    let collector = CollectorFlags { image, selector, ..CollectorFlags::default() };
    Flags { collector, ..Flags::default() }
}

pub fn node(name: &str) -> Json {
    let info = json!({"operatingSystem": "linux", "kubeletVersion": "v1.34.0", "bootID": "1"});
    let status = json!({"nodeInfo": info, "conditions": [{"type": "Ready", "status": "True"}]});
    json!({"kind": "Node", "metadata": {"name": name}, "status": status})
}

fn world_of(names: &[&str]) -> World {
    let mut world = World::new(flags());
    names.iter().for_each(|name| _ = world.put(node(name)));
    world
}

/// The Pod of the node's Job, as it is when the collector has ended well.
fn ended_pod(world: &World, node: &str) -> Json {
    let fixture = include_str!("../../../../fixtures/node/control-plane.json");
    pod_ended_with(world, node, serde_json::from_str(fixture).unwrap())
}

pub fn pod_ended_with(world: &World, node: &str, mut document: Json) -> Json {
    document["metadata"]["name"] = node.into();
    let mut pod = workload("Pod", node, Some(&world.get("Job", &name_for(node)).unwrap()));
    pod["metadata"]["namespace"] = "own".into();
    pod["metadata"]["labels"] =
        world.get("Job", &name_for(node)).unwrap()["spec"]["template"]["metadata"]["labels"].take();
    pod["spec"]["nodeName"] = node.into();
    let state = json!({"terminated": {"exitCode": 0, "message": document.to_string()}});
    pod["status"] = json!({"containerStatuses": [{"name": "collector", "state": state}]});
    pod
}

pub fn collect(world: &mut World, node: &str) -> Vec<String> {
    world.put(ended_pod(world, node));
    world.run(1).writes
}

fn job(method: &str, node: &str) -> String {
    format!("{method} {}", name_for(node))
}

fn fails(world: &World, node: &str) -> bool {
    world.get(REPORT, &format!("node-{node}")).unwrap()["report"].to_string().contains(OPEN_UNIT)
}

/// A world whose one node, `a`, has its report.
fn collected() -> World {
    let mut world = world_of(&["a"]);
    assert_eq!(world.run(1).writes, [job("POST", "a")]);
    assert_eq!(collect(&mut world, "a"), [job("DELETE", "a"), "POST node-a".into()]);
    world.delete("Pod", "a");
    world
}

#[test]
fn each_skip_has_its_reason_and_no_job() {
    let taint = |effect| json!([{"key": "pool", "value": "gpu", "effect": effect}]);
    let tolerating = |key: &str, list: Json| json!({key: list.to_string()});
    let (own, scans) = ("nodeCollector.tolerations", "scanJob.tolerations");
    let (tainted, plain) = (json!({"spec": {"taints": taint("NoExecute")}}), json!({}));
    let labelled = |labels| json!({"metadata": {"name": "a", "labels": labels}});
    let excluding = |text| json!({"nodeCollector.excludeNodes": text});
    let briefly = |seconds| {
        let toleration =
            json!({"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds});
        tolerating(own, json!([toleration]))
    };
    let pool = || labelled(json!({"pool": "gpu"}));
    for (parts, data, reason) in [
        (labelled(json!({"kubernetes.io/os": "windows"})), plain.clone(), "os"),
        (labelled(json!({"spot": ""})), plain.clone(), "selector"),
        (json!({"spec": {"unschedulable": true}}), plain.clone(), "cordoned"),
        (json!({"status": {}}), plain.clone(), "not_ready"),
        (pool(), excluding(" pool = gpu ,"), "excluded"),
        (pool(), excluding("pool=gpu,pool=db"), "excluded"),
        (pool(), excluding("pool=gpu,zone=a"), ""),
        (pool(), excluding("pool: gpu"), "settings"),
        (pool(), excluding("\"pool=gpu\""), "settings"),
        (pool(), json!({"scanJob.affinity": "{", "scanJob.nodeSelector": "{\"a\": \"b\"}"}), ""),
        (tainted.clone(), plain.clone(), "taint"),
        (json!({"spec": {"taints": taint("PreferNoSchedule")}}), plain.clone(), ""),
        (tainted.clone(), tolerating(own, taint("NoExecute")), ""),
        (tainted.clone(), tolerating(own, taint("NoSchedule")), "taint"),
        (tainted.clone(), tolerating(own, json!([{"key": "pool", "value": "db"}])), "taint"),
        (tainted.clone(), tolerating(scans, json!([{"operator": "Exists"}])), ""),
        (tainted.clone(), json!({own: "[]", scans: r#"[{"operator": "Exists"}]"#}), "taint"),
        (tainted.clone(), tolerating(own, json!([{"kye": "a", "operator": "Exists"}])), "settings"),
        (tainted.clone(), tolerating(own, json!([{"operator": "Exists", "value": null}])), ""),
        (tainted.clone(), tolerating(own, json!([{"key": "pool=gpu"}])), "settings"),
        (tainted.clone(), briefly(300), ""),
        (tainted.clone(), briefly(0), "taint"),
    ] {
        let (mut world, mut node) = (world_of(&[]), node("a"));
        parts.as_object().unwrap().iter().for_each(|(key, part)| node[key] = part.clone());
        world.put(node);
        world.put(config_map(STARTUP_CONFIG_MAP, data.clone()));
        let (writes, is_skipped) = (world.run(1).writes, !reason.is_empty());
        let state = if is_skipped { "skipped" } else { "collecting" };
        assert_eq!(
            world.state.gauges(false).nodes,
            [([state, reason], 1)].into(),
            "{parts} {data}"
        );
        assert_eq!(writes.is_empty(), is_skipped);
        assert_eq!(world.state.standing_events().count(), usize::from(is_skipped));
    }
}

#[test]
fn a_stuck_job_frees_its_slot_and_backs_off_alone() {
    let mut world = world_of(&["a"]);
    assert_eq!(world.run(1).writes, [job("POST", "a")]);
    let mut pod = ended_pod(&world, "a");
    pod["status"]["containerStatuses"][0]["state"] = json!({"waiting": {"reason": "ErrImagePull"}});
    world.put(pod);
    world.put(node("b"));
    assert!(world.run(298).writes.is_empty());
    assert_eq!(world.run(1).writes, [job("POST", "b")]);
    assert!(matches!(&world.events[..], [event] if event.message.contains("ErrImagePull")));
    collect(&mut world, "b");

    let again = [job("DELETE", "a"), job("POST", "a")];
    assert!(world.run(28).writes.is_empty());
    assert_eq!(world.run(1).writes, again);
    world.restart();
    assert!(world.run(119).writes.is_empty(), "the pause doubles, across a restart too");
    assert_eq!(world.run(1).writes, again);
    let seconds = &world.get("Job", &name_for("a")).unwrap()["spec"]["activeDeadlineSeconds"];
    assert_eq!(*seconds, 300 + 120, "its Pod outlasts the pause");
}

#[test]
fn a_change_that_may_mend_a_failure_ends_its_pause_once() {
    let changes: [fn(&mut World); 4] = [
        |world| world.edit("Node", "a", |it| it["status"]["nodeInfo"]["bootID"] = "2".into()),
        |world| {
            world.edit("Node", "a", |node| node["spec"]["unschedulable"] = true.into());
            world.run(0);
            world.edit("Node", "a", |node| node["spec"]["unschedulable"] = false.into());
        },
        |world| {
            let data = json!({"node.collector.imagePullSecret": "registry"});
            world.put(config_map(STARTUP_CONFIG_MAP, data));
        },
        |world| world.restart_with(|it| it.flags.collector.image = Some("kubesift:2".into())),
    ];
    for change in changes {
        let mut world = world_of(&["a"]);
        assert_eq!(world.run(61).writes, [job("POST", "a")]);
        world.edit("Node", "a", |node| node["metadata"]["labels"] = json!({"zone": "1"}));
        world.put(config_map(STARTUP_CONFIG_MAP, json!({"skipResourceByLabels": "other"})));
        assert!(world.run(1).writes.is_empty(), "neither can mend anything");
        change(&mut world);
        assert!(world.run(0).writes.contains(&job("POST", "a")));
        assert!(world.run(119).writes.is_empty(), "the pause still doubles");
    }
}

#[test]
fn a_node_with_no_room_frees_its_slot_in_a_minute() {
    let mut world = world_of(&["a"]);
    world.run(1);
    let mut pod = ended_pod(&world, "a");
    pod["spec"]["nodeName"] = Json::Null;
    pod["status"] = json!({"conditions": [{"type": "PodScheduled", "message": "Too many pods"}]});
    world.put(pod);
    world.put(node("b"));
    assert!(world.run(58).writes.is_empty());
    assert_eq!(world.run(1).writes, [job("POST", "b")]);
    assert!(matches!(&world.events[..], [event] if event.message.contains("Too many pods")));
}

#[test]
fn a_job_that_a_finalizer_holds_takes_no_slot() {
    let mut world = world_of(&["a"]);
    world.run(1);
    world.edit("Job", &name_for("a"), |job| job["metadata"]["deletionTimestamp"] = "now".into());
    assert!(world.run(100).writes.is_empty());
    world.put(node("b"));
    assert_eq!(world.run(1).writes, [job("POST", "b")]);
}

#[test]
fn a_refused_job_says_why_and_frees_its_slot() {
    let mut world = world_of(&[]);
    world.run(1);
    world.put(node("a"));
    let mut due = world.state.settle(world.now).due.into_iter().map(|(target, _)| target);
    let target = due.find(|target| matches!(target, Target::Job(_))).unwrap();
    let write = world.state.write(target, world.now).unwrap();
    assert!(world.state.refused(target, &write, "exceeded quota"));
    world.put(node("b"));
    assert_eq!(world.run(1).writes, [job("POST", "b")]);
    assert!(matches!(&world.events[..], [event] if event.message.contains("exceeded quota")));
    collect(&mut world, "b");
    assert!(world.run(27).writes.is_empty());
    assert_eq!(world.run(1).writes, [job("POST", "a")]);
}

#[test]
fn a_result_that_was_cut_is_a_failure() {
    let mut world = world_of(&["a"]);
    world.run(1);
    let mut pod = ended_pod(&world, "a");
    let message = &mut pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"];
    *message = message.as_str().unwrap()[100..].into();
    world.put(pod);
    assert!(world.run(20).writes.is_empty());
    assert!(matches!(&world.events[..], [event] if event.message.contains("cut short")));
}

#[test]
fn only_its_own_pod_on_that_node_gives_a_result() {
    let forgeries: [fn(&mut Json); 5] = [
        |pod| pod["spec"]["nodeName"] = "b".into(),
        |pod| pod["metadata"]["ownerReferences"][0]["uid"] = "another".into(),
        |pod| pod["metadata"]["namespace"] = "shop".into(),
        |pod| pod["status"]["containerStatuses"][0]["name"] = "injected".into(),
        |pod| pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"] = "{}".into(),
    ];
    for forge in forgeries {
        let mut world = world_of(&["a"]);
        world.run(1);
        let mut pod = ended_pod(&world, "a");
        forge(&mut pod);
        world.put(pod);
        assert!(world.run(20).writes.is_empty());
    }

    let mut world = collected();
    world.edit(REPORT, "node-a", |report| {
        let record = &mut report["metadata"]["annotations"][ANNOTATION];
        *record = record.as_str().unwrap().replace("644", "600").replace("uid-", "other-").into();
    });
    assert_eq!(world.run(1).writes, ["PUT node-a"]);
    assert!(fails(&world, "a"));
}

#[test]
fn a_result_outlasts_a_restart_and_follows_exceptions() {
    let mut world = collected();
    let owner = world.get(REPORT, "node-a").unwrap()["metadata"]["ownerReferences"][0].take();
    assert_eq!(owner["kind"], "Node");
    assert_eq!(owner["uid"], world.get("Node", "a").unwrap()["metadata"]["uid"]);
    world.restart();
    assert!(world.run(600).writes.is_empty() && fails(&world, "a"));

    world.put(exception(None, OPEN_UNIT, json!({"labels": {"matchLabels": {"pool": "old"}}})));
    world.edit("Node", "a", |node| node["metadata"]["labels"] = json!({"pool": "old"}));
    let writes = world.run(60).writes;
    assert!(writes.iter().all(|it| it == "PUT node-a" || it == "PATCH wide"), "{writes:?}");
    assert!(!fails(&world, "a"));
    world.delete(REPORT, "node-a");
    assert_eq!(world.run(60).writes, ["POST node-a"]);
}

#[test]
fn a_node_is_collected_again_when_it_changes_and_daily() {
    let mut world = collected();
    world.edit("Node", "a", |it| it["status"]["conditions"][0]["lastHeartbeatTime"] = "now".into());
    assert!(world.run(60).writes.is_empty());
    for key in ["kubeletVersion", "bootID"] {
        world.edit("Node", "a", |node| node["status"]["nodeInfo"][key] = "2".into());
        assert_eq!(world.run(0).writes, [job("POST", "a")]);
        assert_eq!(collect(&mut world, "a"), [job("DELETE", "a"), "PUT node-a".into()]);
        world.delete("Pod", "a");
    }
    assert!(world.run(24 * 3600 - 2).writes.is_empty());
    assert_eq!(world.run(1).writes, [job("POST", "a")]);
}

#[test]
fn a_report_stays_through_a_cordon_but_not_an_exclusion_or_another_machine() {
    let mut world = collected();
    world.edit("Node", "a", |node| node["spec"]["unschedulable"] = true.into());
    assert!(world.run(60).writes.is_empty());
    assert!(matches!(&world.events[..], [event] if event.reason == "NodeSkipped"));
    world.edit("Node", "a", |node| node["metadata"]["labels"] = json!({"spot": "yes"}));
    assert_eq!(world.run(60).writes, ["DELETE node-a"]);

    let mut world = collected();
    world.delete("Node", "a");
    world.put(node("a"));
    world.restart();
    assert_eq!(world.run(60).writes, [job("POST", "a")]);
    world.edit("Node", "a", |node| node["spec"]["unschedulable"] = true.into());
    assert_eq!(world.run(60).writes, [job("DELETE", "a")]);
}

#[test]
fn no_job_is_created_blind() {
    for kind in ["ConfigMap", "Job", "Pod", REPORT] {
        let mut world = world_of(&["a"]);
        world.forbidden = vec![kind];
        assert!(world.run(600).writes.is_empty(), "{kind}");
    }
}

#[test]
fn control_plane_findings_have_a_report_of_their_own() {
    let mut world = World::new(Flags::default());
    let mut pod = workload("Pod", "scheduler.x", None);
    pod["spec"]["containers"][0]["command"] = json!(["kube-scheduler"]);
    world.put(pod);
    assert_eq!(world.run(60).writes.len(), 2);
    let infra = world.get("InfraAssessmentReport", "pod-scheduler.x").unwrap().to_string();
    assert!(infra.contains("AVD-KCV-0040") && !infra.contains("KSV"));
    let name = crate::reports::naming::report_name("Pod", "scheduler.x");
    let config = world.get("ConfigAuditReport", &name).unwrap().to_string();
    assert!(config.contains("AVD-KSV-0017") && !config.contains("KCV"));
}
