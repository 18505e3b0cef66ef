//! Ways in which an object could end up with no report, or with an outdated one.

use serde_json::{Value as Json, json};

use super::world::{Work, World};
use super::{PRIVILEGED, REPORT, WEB, audited_shop, config_map, fails, shop, with_token, workload};
use crate::reports::{Format, naming};
use crate::settings::{AUDIT_CONFIG_MAP, Flags, POLICIES_CONFIG_MAP};

fn nested(levels: usize) -> Json {
    (0..levels).fold(json!({}), |inner, _| json!({"f:a": inner}))
}

fn harmless(mut workload: Json) -> Json {
    workload["spec"]["template"]["spec"]["containers"][0]["securityContext"] = json!({});
    workload
}

fn put_check(world: &mut World, kind: &str, condition: &str) {
    let module = format!("package mine\ndeny contains \"found\" if {condition}");
    let data = json!({"policy.mine.rego": module, "policy.mine.kinds": kind});
    world.put(config_map(POLICIES_CONFIG_MAP, data));
}

#[test]
fn deep_nesting_hides_nothing() {
    let mut world = audited_shop();
    let mut pod = workload("Pod", "deep", None);
    pod["metadata"]["managedFields"] = json!([{"fieldsV1": nested(150)}]);
    pod["spec"]["unread"] = nested(150);
    world.put(pod);
    assert_eq!(world.run(60).writes, ["POST pod-deep"]);
    assert!(fails(&world, "pod-deep", PRIVILEGED));
    assert!(!world.get(REPORT, "pod-deep").unwrap().to_string().contains("nested deeper"));

    put_check(&mut world, "Pod", "contains(json.marshal(input.spec.unread), \"{}\")");
    world.run(60);
    assert!(fails(&world, "pod-deep", "mine.deny") && !fails(&world, "pod-lone", "mine.deny"));

    world.edit(REPORT, WEB, |report| report["report"] = nested(150));
    assert_eq!(world.run(60).writes, ["PUT replicaset-web-1"]);
}

#[test]
fn a_finding_is_not_left_to_an_owner_that_has_no_report() {
    let mut world = World::new(Flags::default());
    let paused = world.put(workload("Deployment", "web", None));
    let replica_set = world.put(harmless(workload("ReplicaSet", "web-1", Some(&paused))));
    world.put(workload("Pod", "web-1-a", Some(&replica_set)));
    world.run(60);
    assert!(fails(&world, WEB, PRIVILEGED));
}

#[test]
fn only_an_owner_with_a_template_answers_for_the_token_of_a_pod() {
    let mut world = audited_shop();
    world.put(with_token(workload("Pod", "web-1-b", world.get("ReplicaSet", "web-1").as_ref())));
    assert!(world.run(60).writes.is_empty());

    let made_up = |kind| json!({"kind": kind, "metadata": {"name": "web-1", "uid": "none"}});
    let service = json!({"kind": "Service", "metadata": {"name": "web", "namespace": "shop"}});
    let lone = world.get("Pod", "lone").unwrap();
    let owners = [made_up("ReplicaSet"), made_up("Unknown"), world.put(service), lone];
    for (name, owner) in ["a", "b", "c", "d"].into_iter().zip(&owners) {
        world.put(with_token(workload("Pod", name, Some(owner))));
        world.run(60);
        assert!(fails(&world, &format!("pod-{name}"), "AVD-KSV-0036"), "{owner}");
    }
}

#[test]
fn the_token_of_a_pod_shows_once_its_template_declines_it() {
    let mut world = audited_shop();
    world.put(with_token(workload("Pod", "web-1-b", world.get("ReplicaSet", "web-1").as_ref())));
    world.run(60);
    assert!(!fails(&world, WEB, "AVD-KSV-0036"));
    world.edit("ReplicaSet", "web-1", |it| {
        it["spec"]["template"]["spec"]["automountServiceAccountToken"] = false.into();
    });
    world.run(60);
    assert!(fails(&world, WEB, "AVD-KSV-0036"));
}

#[test]
fn an_object_that_outlasts_its_deletion_is_audited_again() {
    let mut world = audited_shop();
    world.edit("Pod", "lone", |pod| {
        pod["metadata"]["deletionTimestamp"] = "2030-01-02T00:01:00Z".into();
        pod["metadata"]["deletionGracePeriodSeconds"] = 86_400.into();
    });
    world.delete(REPORT, "pod-lone");
    assert!(world.run(299).writes.is_empty());
    assert_eq!(world.run(1).writes, ["POST pod-lone"]);
    assert_eq!(world.get(REPORT, "pod-lone").unwrap()["metadata"].get("ownerReferences"), None);
    world.restart();
    assert!(world.run(60).writes.is_empty());
    world.delete("Pod", "lone");
    assert_eq!(world.run(60).writes, ["DELETE pod-lone"]);
}

#[test]
fn an_owner_that_is_being_deleted_hides_no_pod() {
    let mut world = audited_shop();
    let mut job = harmless(workload("Job", "held", None));
    job["metadata"]["deletionTimestamp"] = world.now.to_string().into();
    let job = world.put(job);
    world.put(workload("Pod", "behind", Some(&job)));
    assert!(world.run(29).writes.is_empty());
    assert_eq!(world.run(1).writes, ["POST pod-behind"]);
}

#[test]
fn a_new_check_sees_its_field_though_the_kind_could_not_be_listed_at_first() {
    let mut world = audited_shop();
    world.edit("ReplicaSet", "web-1", |it| it["spec"]["minReadySeconds"] = 7.into());
    world.forbidden = vec!["ReplicaSet"];
    put_check(&mut world, "ReplicaSet", "input.spec.minReadySeconds == 7");
    world.run(60);
    world.forbidden.clear();
    world.unobserved(|_| {});
    world.run(60);
    assert!(fails(&world, WEB, "mine.deny"));
}

#[test]
fn reports_stay_while_the_list_of_audited_kinds_cannot_be_read() {
    let mut world = shop(Flags::default());
    let kinds = json!({"trivy.supportedConfigAuditKinds": "RoleBinding"});
    world.put(config_map(AUDIT_CONFIG_MAP, kinds));
    world.put(json!({"kind": "RoleBinding", "metadata": {"name": "a", "namespace": "shop"}}));
    assert_eq!(world.run(60).writes, ["POST rolebinding-a"]);
    world.forbidden = vec!["ConfigMap"];
    world.restart();
    assert_eq!(world.run(60).writes, ["POST pod-lone", "POST replicaset-web-1"]);
}

#[test]
fn no_object_makes_its_report_too_large_to_store() {
    let report_formats = vec![Format::Trivy, Format::OpenReports];
    let mut world = World::new(Flags { report_formats, ..Flags::default() });
    world.mutate = |report| {
        let stored = report.to_string().replace('<', "\\u003c").len();
        assert!(stored < 1200 << 10 && report["metadata"].to_string().len() < 2000, "{stored}");
    };
    put_check(&mut world, "Role", "true");
    let (name, mut pod) = ("<".repeat(300_000), workload("Pod", "large", None));
    let container = |n| json!({"name": format!("c{n}"), "image": name[..1000]});
    pod["spec"]["containers"] = (0..40).map(container).collect();
    world.put(pod);
    world.put(json!({"kind": "Role", "metadata": {"name": name, "namespace": "shop"}}));
    assert_eq!(world.run(60).writes.len(), 4);
    assert!(world.get("RbacAssessmentReport", &naming::report_name("Role", &name)).is_some());
    assert_eq!(world.run(60), Work::default());
    world.delete("Role", &name);
    assert_eq!(world.run(60).writes.len(), 2);
}
