//! The state machine's promises, counted in evaluations, lists and writes.

mod hiding;
mod news;
mod nodes;
mod standards;
pub mod world;

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use world::{WIDGET, Work, World};

use crate::api::ApiKind;
use crate::reports::{Format, naming, trivy};
use crate::settings::{AUDIT_CONFIG_MAP, Flags, POLICIES_CONFIG_MAP};

const PRIVILEGED: &str = "AVD-KSV-0017";
const WRITABLE_ROOT: &str = "AVD-KSV-0014";
const REPORT: &str = "ConfigAuditReport";
const WEB: &str = "replicaset-web-1";

fn work(evaluations: u64, writes: &[&str]) -> Work {
    Work { evaluations, lists: 0, writes: writes.iter().map(|&write| write.into()).collect() }
}

pub fn container(name: &str) -> Json {
    json!({"name": name, "image": "shop/app:1", "securityContext": {"privileged": true}})
}

pub fn workload(kind: &str, name: &str, owner: Option<&Json>) -> Json {
    let pod = json!({"containers": [container("app")]});
    let spec = if kind == "Pod" { pod } else { json!({"replicas": 1, "template": {"spec": pod}}) };
    let annotations = json!({"deployment.kubernetes.io/revision": "1"});
    let mut metadata = json!({"name": name, "namespace": "shop", "annotations": annotations});
    if let Some(owner) = owner {
        let (kind, own) = (&owner["kind"], &owner["metadata"]);
        metadata["ownerReferences"] =
            json!([{"kind": kind, "name": own["name"], "uid": own["uid"], "controller": true}]);
    }
    json!({"kind": kind, "metadata": metadata, "spec": spec})
}

/// The Pod as the API server stores it.
pub fn with_token(mut pod: Json) -> Json {
    let path = "/var/run/secrets/kubernetes.io/serviceaccount";
    pod["spec"]["containers"][0]["volumeMounts"] =
        json!([{"name": "kube-api-access-x7k2p", "mountPath": path}]);
    let sources = json!([{"serviceAccountToken": {"path": "token"}}]);
    pod["spec"]["volumes"] =
        json!([{"name": "kube-api-access-x7k2p", "projected": {"sources": sources}}]);
    pod
}

pub fn exception(namespace: Option<&str>, check: &str, matching: Json) -> Json {
    let spec = json!({"checks": [check], "match": matching, "reason": "known"});
    let (kind, metadata) = match namespace {
        Some(namespace) => ("AuditException", json!({"name": "own", "namespace": namespace})),
        None => ("ClusterAuditException", json!({"name": "wide"})),
    };
    json!({"kind": kind, "metadata": metadata, "spec": spec})
}

fn config_map(name: &str, data: Json) -> Json {
    json!({"kind": "ConfigMap", "metadata": {"name": name, "namespace": "own"}, "data": data})
}

/// The Deployment `web` with its ReplicaSet and a Pod, and the Pod `lone`, not yet audited.
fn shop(flags: Flags) -> World {
    let mut world = World::new(flags);
    let deployment = world.put(workload("Deployment", "web", None));
    let replica_set = world.put(workload("ReplicaSet", "web-1", Some(&deployment)));
    world.put(workload("Pod", "web-1-a", Some(&replica_set)));
    world.put(workload("Pod", "lone", None));
    world
}

fn audited_shop() -> World {
    let mut world = shop(Flags::default());
    let first = world.run(60);
    assert_eq!(first.evaluations, 4);
    assert_eq!(first.writes, ["POST pod-lone", "POST replicaset-web-1"]);
    world
}

/// The messages of a check in a report.
fn messages(world: &World, report: &str, check: &str) -> Vec<String> {
    let report = world.get(REPORT, report).unwrap();
    let entries = report["report"]["checks"].as_array().unwrap().iter();
    let entries = entries.filter(|entry| entry["checkID"] == check);
    entries.map(|entry| entry["messages"][0].as_str().unwrap().to_owned()).collect()
}

fn fails(world: &World, report: &str, check: &str) -> bool {
    !messages(world, report, check).is_empty()
}

#[test]
fn nothing_happens_at_rest_or_for_what_is_not_read() {
    let mut world = audited_shop();
    assert_eq!(world.state.wake_at(), None);
    world.edit("Pod", "lone", |pod| pod["status"] = json!({"phase": "Running"}));
    world.edit("Pod", "lone", |pod| pod["spec"]["nodeName"] = "node-1".into());
    world.edit("Deployment", "web", |it| it["spec"]["replicas"] = 2.into());
    world.edit("ReplicaSet", "web-1", |it| it["spec"]["replicas"] = 2.into());
    assert_eq!(world.run(60), Work::default());

    let owner = world.get("ReplicaSet", "web-1");
    world.put(workload("Pod", "web-1-b", owner.as_ref()));
    world.edit("Pod", "web-1-b", |pod| pod["status"] = json!({"phase": "Pending"}));
    assert_eq!(world.run(60), work(1, &[]));
}

#[test]
fn a_restart_or_an_expired_watch_writes_only_what_changed() {
    let mut world = audited_shop();
    world.restart();
    assert!(world.run(60).writes.is_empty());
    world.unobserved(|_| {});
    assert_eq!(world.run(60), Work::default());

    world.unobserved(|world| {
        world.delete(REPORT, WEB);
        world.delete("Pod", "lone");
        let mut successor = workload("Pod", "lone", None);
        successor["spec"]["containers"][0]["securityContext"] = json!({});
        world.put(successor);
    });
    assert_eq!(world.run(60), work(1, &["POST replicaset-web-1", "PUT pod-lone"]));
    assert!(!fails(&world, "pod-lone", PRIVILEGED));
    let owner = &world.get(REPORT, "pod-lone").unwrap()["metadata"]["ownerReferences"][0];
    assert_eq!(owner["uid"], world.get("Pod", "lone").unwrap()["metadata"]["uid"]);
}

#[test]
fn a_report_is_repaired_and_keeps_what_others_added() {
    let mut world = audited_shop();
    let right = world.get(REPORT, WEB).unwrap();
    world.edit(REPORT, WEB, |report| {
        report["metadata"]["annotations"] = json!({"note": "seen"});
        report["metadata"]["labels"]["team"] = "shop".into();
    });
    assert_eq!(world.run(60), Work::default());
    world.edit(REPORT, WEB, |report| {
        report["report"]["checks"] = json!([]);
        report["metadata"]["labels"]["plugin-config-hash"] = "old".into();
    });
    assert_eq!(world.run(60), work(0, &["PUT replicaset-web-1"]));
    let Json::Object(repaired) = world.get(REPORT, WEB).unwrap() else { panic!() };
    assert_eq!(repaired["report"]["checks"], right["report"]["checks"]);
    assert_eq!(repaired["metadata"]["annotations"], json!({"note": "seen"}));
    let mut labels = right["metadata"]["labels"].clone();
    labels["team"] = "shop".into();
    assert_eq!(repaired["metadata"]["labels"], labels);
}

#[test]
fn a_report_loses_the_time_to_live_that_trivy_operator_gave_it() {
    let mut world = audited_shop();
    let left = json!({"note": "seen", trivy::TIME_TO_LIVE: "0s"});
    world.edit(REPORT, WEB, |report| report["metadata"]["annotations"] = left);
    assert_eq!(world.run(60), work(0, &["PUT replicaset-web-1"]));
    assert_eq!(world.get(REPORT, WEB).unwrap()["metadata"]["annotations"], json!({"note": "seen"}));
}

#[test]
fn a_label_goes_when_its_setting_does() {
    let mut world = audited_shop();
    let plain = world.get(REPORT, WEB).unwrap()["metadata"]["labels"].take();
    world.edit("ReplicaSet", "web-1", |it| it["metadata"]["labels"] = json!({"app": "web"}));
    world.edit(REPORT, WEB, |report| report["metadata"]["labels"]["theirs"] = "1".into());
    for (extra, copied, keys, writes) in [
        ("a=1,b=2", "app", &["a", "app", "b", "theirs"][..], 2),
        ("a=1,b=2", "app", &["a", "app", "b", "theirs"], 0),
        ("b=2", "", &["b", "theirs"], 2),
        ("", "", &["theirs"], 2),
    ] {
        let data = [("report.additionalLabels", extra), ("report.resourceLabels", copied)];
        let data = data.map(|(key, value)| (key.into(), value.into())).into();
        world.restart_with(|settings| settings.read_config_map(&data).unwrap());
        assert_eq!(world.run(60).writes.len(), writes);
        let labels = world.get(REPORT, WEB).unwrap()["metadata"]["labels"].take();
        let added = labels.as_object().unwrap().keys().filter(|key| plain.get(key).is_none());
        assert_eq!(BTreeSet::from_iter(added.map(String::as_str)), keys.iter().copied().collect());
    }
}

#[test]
fn a_custom_kind_is_audited_for_as_long_as_its_crd_is_installed() {
    let mut world = World::new(Flags { audit_kinds: vec!["widget".into()], ..Flags::default() });
    world.run(60);
    let define = |world: &mut World, kind: &ApiKind, established: &str| {
        let version = |name, storage| json!({"name": name, "served": true, "storage": storage});
        let versions = [version("v1beta1", true), version("v1", false)];
        let names = json!({"kind": kind.kind, "plural": kind.plural});
        world.put(json!({
            "kind": ApiKind::DEFINITION.kind,
            "metadata": {"name": kind.resource()},
            "spec": {"group": kind.group(), "scope": "Namespaced", "names": names, "versions": versions},
            "status": {"conditions": [{"type": "Established", "status": established}]},
        }));
        world.run(60)
    };
    let other = ApiKind::namespaced("example.com/v1", "Other", "others");
    assert_eq!(define(&mut world, &other, "True"), Work::default());
    assert_eq!(define(&mut world, &WIDGET, "False"), Work::default());
    world.put(json!({"kind": WIDGET.kind, "metadata": {"name": "a", "namespace": "shop"}}));
    assert_eq!(
        define(&mut world, &WIDGET, "True"),
        Work { lists: 1, ..work(1, &["POST widget-a"]) }
    );
    let owner = world.get(REPORT, "widget-a").unwrap()["metadata"]["ownerReferences"][0].take();
    assert_eq!(owner["apiVersion"], *WIDGET.api_version);
    assert_eq!(define(&mut world, &WIDGET, "True"), Work::default());
    assert_eq!(world.state.wake_at(), None);

    world.delete(&ApiKind::DEFINITION.kind, &WIDGET.resource());
    world.run(60);
    assert_eq!(world.state.watches.progress_of(&WIDGET.kind), None);
}

#[test]
fn a_server_that_alters_reports_causes_no_loop() {
    let mut world = shop(Flags::default());
    world.mutate = |report| report["report"]["stamp"] = true.into();
    assert_eq!(world.run(60).writes.len(), 2);
}

#[test]
fn an_exception_evaluates_nothing_and_lapses_on_time() {
    let mut world = audited_shop();
    let mut wide = exception(None, "ksv017", json!({"kinds": ["Deployment"], "names": ["web"]}));
    wide["spec"]["expires"] = "2030-01-01T01:00:00Z".into();
    world.put(wide);
    assert_eq!(world.run(3539), work(0, &["PATCH wide", "PUT replicaset-web-1"]));
    assert!(!fails(&world, WEB, PRIVILEGED));
    let status =
        |world: &World| world.get("ClusterAuditException", "wide").unwrap()["status"].take();
    assert_eq!(
        (&status(&world)["state"], &status(&world)["findings"]),
        (&json!("Active"), &json!(1))
    );

    assert_eq!(world.run(1), work(0, &["PUT replicaset-web-1"]));
    assert!(fails(&world, WEB, PRIVILEGED));
    assert_eq!(world.run(60), work(0, &["PATCH wide"]));
    assert_eq!(status(&world)["state"], "Expired");
    world.restart();
    assert!(world.run(60).writes.is_empty());
}

#[test]
fn labels_of_objects_and_namespaces_are_followed() {
    let mut world = audited_shop();
    let selector = json!({"matchLabels": {"tier": "edge"}});
    world.put(exception(
        None,
        PRIVILEGED,
        json!({"labels": selector, "namespaceLabels": selector}),
    ));
    world.edit("Deployment", "web", |it| it["metadata"]["labels"] = json!({"tier": "edge"}));
    assert_eq!(world.run(60).writes, ["PATCH wide"]);
    world.edit("Namespace", "shop", |it| it["metadata"]["labels"] = json!({"tier": "edge"}));
    assert_eq!(world.run(60), work(0, &["PATCH wide", "PUT replicaset-web-1"]));
    world.edit("Deployment", "web", |it| it["metadata"]["labels"] = json!({}));
    assert_eq!(world.run(0).writes, ["PUT replicaset-web-1"]);
}

#[test]
fn a_tenant_excepts_neither_the_baseline_nor_another_namespace() {
    let mut world = audited_shop();
    let everything = || json!({"names": ["*"]});
    let status = |world: &World| world.get("AuditException", "own").unwrap()["status"].take();
    world.put(exception(Some("bank"), "*", json!({"namespaces": ["shop"]})));
    assert_eq!(world.run(60).writes, ["PATCH own"]);
    assert_eq!(status(&world)["state"], "Unused");
    world.delete("AuditException", "own");

    world.put(exception(Some("shop"), PRIVILEGED, everything()));
    assert_eq!(world.run(60).writes, ["PATCH own"]);
    assert_eq!(status(&world)["state"], "Invalid");
    assert!(status(&world)["message"].as_str().unwrap().contains("may not except KSV-0017"));

    world.put(exception(Some("shop"), "*", everything()));
    world.run(60);
    assert!(fails(&world, WEB, PRIVILEGED) && !fails(&world, WEB, WRITABLE_ROOT));
}

#[test]
fn a_tenant_cannot_hide_behind_a_label_a_false_owner_or_a_name() {
    let mut world = audited_shop();
    let mut labelled = workload("Pod", "labelled", None);
    labelled["metadata"]["labels"] = json!({"app.kubernetes.io/managed-by": "trivy-operator"});
    world.put(labelled.clone());
    labelled["metadata"]["namespace"] = "own".into();
    world.put(labelled);
    let mut abroad = workload("Pod", "abroad", world.get("ReplicaSet", "web-1").as_ref());
    abroad["metadata"]["namespace"] = "bank".into();
    world.put(abroad);
    assert_eq!(world.run(29).writes, ["POST pod-labelled"]);
    assert_eq!(world.run(1).writes, ["POST pod-abroad"]);

    world.put(workload("Pod", "a.b", None));
    world.put(workload("Pod", &naming::hash("a.b"), None));
    assert_eq!(world.run(60).writes.len(), 2);
    world.restart();
    assert!(world.run(60).writes.is_empty());
}

#[test]
fn what_only_pods_have_joins_the_report_once() {
    let mut world = audited_shop();
    for name in ["web-1-b", "web-1-c"] {
        let mut pod = workload("Pod", name, world.get("ReplicaSet", "web-1").as_ref());
        pod["spec"]["initContainers"] = json!([container("proxy")]);
        world.put(pod);
    }
    assert_eq!(world.run(60), work(2, &["PUT replicaset-web-1"]));
    let expected = ["container `app`: runs privileged", "container `proxy`: runs privileged"];
    assert_eq!(messages(&world, WEB, PRIVILEGED), expected);
    world.delete("Pod", "web-1-b");
    assert_eq!(world.run(60), Work::default());
    world.delete("Pod", "web-1-c");
    assert_eq!(world.run(60), work(0, &["PUT replicaset-web-1"]));
}

#[test]
fn an_old_revision_keeps_its_report_until_its_last_pod_goes() {
    let mut world = audited_shop();
    world.edit("ReplicaSet", "web-1", |it| it["spec"]["replicas"] = 0.into());
    world.edit("Deployment", "web", |it| {
        it["metadata"]["annotations"]["deployment.kubernetes.io/revision"] = "2".into();
    });
    assert!(world.run(60).writes.is_empty());
    world.delete("Pod", "web-1-a");
    assert_eq!(world.run(60).writes, ["DELETE replicaset-web-1"]);
}

#[test]
fn deleting_a_workload_or_a_namespace_writes_nothing() {
    let mut world = audited_shop();
    for (kind, name) in [("Deployment", "web"), ("ReplicaSet", "web-1"), (REPORT, WEB)] {
        world.delete(kind, name);
        assert_eq!(world.run(1), Work::default());
    }
    world.edit("Namespace", "shop", |it| it["metadata"]["deletionTimestamp"] = "now".into());
    world.delete(REPORT, "pod-lone");
    assert_eq!(world.run(60), Work::default());
}

#[test]
fn open_formats_record_exceptions_and_can_report_on_the_owner() {
    let report_formats = vec![Format::OpenReports, Format::WgPolicy];
    let mut world = shop(Flags { report_formats, report_on_owner: true, ..Flags::default() });
    world.delete("Pod", "lone");
    world.put(exception(None, PRIVILEGED, json!({"names": ["web"]})));
    let writes = world.run(0).writes;
    assert!(writes.len() == 3 && writes[1] == writes[2], "{writes:?}");
    for kind in ["Report", "PolicyReport"] {
        let report = world.get(kind, &writes[1]["POST ".len()..]).unwrap();
        assert_eq!(
            (&report["scope"]["kind"], &report["summary"]["skip"]),
            (&json!("Deployment"), &json!(1))
        );
        let last = report["results"].as_array().unwrap().last().unwrap();
        assert_eq!(last["properties"]["reason"], "known");
    }
}

#[test]
fn the_audited_kinds_change_live() {
    let mut world = audited_shop();
    let settings = json!({"name": "settings", "namespace": "shop"});
    world.put(json!({"kind": "ConfigMap", "metadata": settings, "data": {"colour": "red"}}));
    world
        .put(config_map(AUDIT_CONFIG_MAP, json!({"trivy.supportedConfigAuditKinds": "ConfigMap"})));
    let writes = world.run(60).writes;
    assert_eq!(
        writes[..3],
        ["DELETE pod-lone", "DELETE replicaset-web-1", "POST configmap-settings"]
    );
    world.edit("ConfigMap", "settings", |it| it["data"] = json!({"password": "correct-horse"}));
    assert_eq!(world.run(60), work(1, &["PUT configmap-settings"]));
}

#[test]
fn a_kind_that_cannot_be_listed_holds_up_no_other_and_loses_no_report() {
    let mut world = audited_shop();
    world.put(workload("Pod", "new", None));
    world.delete("Pod", "web-1-a");
    world.forbidden = vec!["ReplicaSet", "AuditException", "RbacAssessmentReport"];
    world.restart();
    assert_eq!(world.run(60).writes, ["POST pod-new"]);
    assert_eq!(world.state.gauges(false).unlisted.len(), 3);
}
#[test]
fn a_rego_exception_sees_a_field_that_nothing_read_before() {
    let mut world = audited_shop();
    world.edit("Pod", "lone", |pod| pod["spec"]["subdomain"] = "legacy".into());
    assert_eq!(world.run(60), Work::default());
    let module = r#"package builtin.kubernetes.KSV017
exception[rules] {
    input.spec.subdomain == "legacy"
    rules := [""]
}"#;
    let data = json!({"policy.legacy.rego": module, "policy.legacy.kinds": "*"});
    world.put(config_map(POLICIES_CONFIG_MAP, data));
    let done = world.run(60);
    assert_eq!((done.evaluations, done.writes), (0, vec!["PUT pod-lone".to_owned()]));
    assert!(done.lists > 0 && !fails(&world, "pod-lone", PRIVILEGED));
}

#[test]
fn a_rego_exception_for_a_deployment_reaches_its_replica_set() {
    let mut world = audited_shop();
    let module = r#"package builtin.kubernetes.KSV017
exception[[""]] { input.metadata.name == "web" }"#;
    let data = json!({"policy.web.rego": module, "policy.web.kinds": "Deployment"});
    world.put(config_map(POLICIES_CONFIG_MAP, data));
    assert_eq!(world.run(60), work(0, &["PUT replicaset-web-1"]));
    assert!(!fails(&world, WEB, PRIVILEGED) && fails(&world, WEB, WRITABLE_ROOT));

    let data = json!({"policy.web.rego": format!("{module} }}"), "policy.web.kinds": "Deployment"});
    world.put(config_map(POLICIES_CONFIG_MAP, data));
    assert_eq!(world.run(60), work(0, &["PUT replicaset-web-1"]));
    assert!(fails(&world, WEB, PRIVILEGED), "a broken exception excepts nothing");
    assert_eq!(world.state.gauges(false).load_errors, 1);
}

#[test]
fn a_custom_check_follows_its_library_and_the_clock() {
    let mut world = audited_shop();
    let mut publish = |deadline: &str| {
        let check = "package mine\ndeny contains \"late\" if time.now_ns() >= data.lib.due.ns";
        let library = format!("package lib.due\nns := time.parse_rfc3339_ns(\"{deadline}\")");
        let data =
            json!({"policy.a.rego": check, "policy.a.kinds": "Pod", "library.due.rego": library});
        world.put(config_map(POLICIES_CONFIG_MAP, data));
        world.run(1).writes
    };
    assert_eq!(publish("2029-01-01T00:00:00Z"), ["PUT pod-lone", "PUT replicaset-web-1"]);
    assert_eq!(publish("2030-01-01T00:03:00Z").len(), 2);
    assert!(world.run(117).writes.is_empty() && !fails(&world, "pod-lone", "mine.deny"));
    assert_eq!(world.run(1).writes.len(), 2);
}

#[test]
fn a_broken_check_fails_in_the_reports_that_it_concerns() {
    let mut world = audited_shop();
    let mut publish = |module: &str| {
        let data = json!({"policy.mine.rego": module, "policy.mine.kinds": "ReplicaSet"});
        world.put(config_map(POLICIES_CONFIG_MAP, data));
        assert_eq!(world.run(60).writes, ["PUT replicaset-web-1"]);
        world.get(REPORT, WEB).unwrap()["report"]["checks"][0]["messages"][0].to_string()
    };
    for module in ["package mine\ndeny[", "package mine\ndeny[m] { m := nil() }", "pakage mine"] {
        let message = publish(module);
        assert!(message.contains("policy.mine.rego"), "{message}");
    }
    assert!(fails(&world, WEB, PRIVILEGED));
    world.delete("ConfigMap", POLICIES_CONFIG_MAP);
    assert_eq!(world.run(60).writes, ["PUT replicaset-web-1"]);
}

#[test]
fn a_runaway_check_is_stopped_in_its_namespace_and_still_fails_there() {
    let mut world = audited_shop();
    let module = "package mine\ndeny contains \"endless\" if {
        input.spec.subdomain == \"trap\"
        count(numbers.range(1, input.spec.priority)) == 0
    }";
    let data = json!({"policy.mine.rego": module, "policy.mine.kinds": "Pod"});
    world.put(config_map(POLICIES_CONFIG_MAP, data.clone()));
    let put = |world: &mut World, namespace: &str, name: &str, subdomain: &str| {
        let mut pod = workload("Pod", name, None);
        pod["metadata"]["namespace"] = namespace.into();
        (pod["spec"]["subdomain"], pod["spec"]["priority"]) = (subdomain.into(), i32::MAX.into());
        world.put(pod);
        world.run(60);
    };
    let is_stopped = |world: &World, report| {
        world.get(REPORT, report).unwrap().to_string().contains("it was stopped")
    };
    (0..3).for_each(|number| put(&mut world, "shop", &format!("p{number}"), "trap"));
    assert!(!is_stopped(&world, "pod-p0") && fails(&world, "pod-p0", "mine.deny"));
    put(&mut world, "shop", "p3", "trap");
    put(&mut world, "shop", "later", "other");
    put(&mut world, "bank", "abroad", "other");
    assert!(["pod-p0", "pod-lone", "pod-later"].into_iter().all(|it| is_stopped(&world, it)));
    assert!(fails(&world, "pod-later", PRIVILEGED) && !fails(&world, "pod-abroad", "mine.deny"));
    world.restart();
    assert!(world.run(60).writes.is_empty());

    let mut mended = data;
    mended["policy.mine.rego"] = module.replace("input.spec.priority", "2").into();
    world.put(config_map(POLICIES_CONFIG_MAP, mended));
    world.run(60);
    assert!(!fails(&world, "pod-p0", "mine.deny"));
}
