//! Kubernetes events, and what is sent into a namespace that is being deleted.

use std::time::Duration;

use anyhow::{Context, Result};
use kubesift_benches::flood::{failed_writes, flood};
use kubesift_testbed::{Request, wait_for};
use serde_json::{Value, json};

use crate::rig::Rig;

const EXCEPTION: &str = "/apis/kubesift.dev/v1alpha1/clusterauditexceptions/announced";

/// Waits until one of our events about an object has this count.
fn event(rig: &Rig, name: &str, count: u32) -> Result<Value> {
    let path =
        format!("/api/v1/events?fieldSelector=source%3Dkubesift,involvedObject.name%3D{name}");
    wait_for(name, || rig.items(&path).into_iter().find(|event| event["count"] == count))
}

fn event_writes(rig: &mut Rig) -> Result<Vec<String>> {
    let requests = rig.requests()?.into_iter().filter(|(request, _)| request.ends_with(" events"));
    Ok(requests.map(|(request, number)| format!("{request} {number}")).collect())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn only_changes_are_announced_and_by_the_leader_alone() -> Result<()> {
    let mut rig = Rig::new("announced")?;
    let elected = ["--leader-elect"];
    let first = rig.operator(&elected)?;
    rig.wait_until("statefulset-store", "AVD-KSV-0017", true)?;
    let second = rig.operator(&elected)?;
    first.settle()?;
    assert_eq!(event_writes(&mut rig)?, [""; 0], "the first audit");

    let role = rig.path("apis/rbac.authorization.k8s.io/v1", "roles/deployer");
    let wide = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]});
    rig.plane.patch(&role, &json!({"rules": []}))?;
    first.settle()?;
    for count in [1, 2] {
        rig.plane.patch(&role, &wide)?;
        event(&rig, "deployer", count)?;
        rig.wait_until("role-deployer", "AVD-KSV-0044", true)?;
        rig.plane.patch(&role, &json!({"rules": []}))?;
        rig.wait_until("role-deployer", "AVD-KSV-0044", false)?;
    }
    let listed = rig.plane.kubectl(&["-n=announced", "events", "--for=role/deployer"], "")?;
    assert!(listed.contains("NewFinding") && listed.contains("KSV-0044"), "{listed}");

    let (all, _) = EXCEPTION.rsplit_once('/').context("no name")?;
    let expires = (jiff::Timestamp::now() + Duration::from_secs(3)).to_string();
    let spec = json!({"checks": ["KSV-0017"], "match": {"names": ["none"]}, "expires": expires});
    let exception = json!({
        "apiVersion": "kubesift.dev/v1alpha1",
        "kind": "ClusterAuditException",
        "metadata": {"name": "announced"},
        "spec": spec,
    });
    let stored = rig.plane.create(all, &exception)?;
    let expired = event(&rig, "announced", 1)?;
    assert_eq!(
        [&expired["reason"], &expired["metadata"]["namespace"]],
        ["ExceptionExpired", "default"]
    );
    assert_eq!(expired["involvedObject"]["uid"], stored["metadata"]["uid"]);
    first.settle()?;
    assert_eq!(event_writes(&mut rig)?, ["create events 2", "patch events 1"]);

    drop(first);
    rig.plane.shorten_lease()?;
    wait_for("a new leader", || (second.metric("kubesift_leader") == 1).then_some(()))?;
    second.settle()?;
    drop(second);
    rig.operator(&[])?.settle()?;
    rig.plane.delete(EXCEPTION)?;
    assert_eq!(event_writes(&mut rig)?, [""; 0], "a change of leader and a restart");
    Ok(())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn a_flood_in_a_namespace_that_is_deleted_causes_few_failures_and_ends() -> Result<()> {
    let rig = Rig::new("flooded")?;
    let operator = rig.operator(&[])?;
    operator.settle()?;
    let mut log = rig.plane.audit_log(&rig.account)?;
    let lines = operator.process.log().lines().count();

    assert!(flood(&rig.plane, rig.namespace, 1000)?.created > 800);
    operator.settle()?;
    let requests = log.take()?;
    assert!(failed_writes(&requests) <= 20, "{requests:?}");
    assert!(requests.iter().all(|it| it.is_write() || it.verb == "watch"), "a lookup");
    let logged = operator.process.log();
    assert!(logged.lines().count() - lines <= 10, "{logged}");
    let dropped = r#"kubesift_dropped_total{queue="events",reason="namespace_terminating"}"#;
    assert!(operator.metric("kubesift_event_writes") > 0 && operator.metric(dropped) > 0);

    let namespace = format!("/api/v1/namespaces/{}", rig.namespace);
    wait_for("the namespace to go", || rig.plane.get(&namespace).err())?;
    operator.settle()?;
    // A cluster-wide exception and the compliance reports have lost the findings that were there.
    let is_other = |it: &Request| it.is_write() && !it.resource.ends_with("/status");
    assert_eq!(log.take()?.into_iter().find(is_other), None);
    Ok(())
}
