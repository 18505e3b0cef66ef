//! `kubesift operator`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kubesift_testbed::{LEASE, Method, wait_for};
use serde_json::{Value, json};

use crate::rig::{REPORTS, Rig};

const PRIVILEGED: &str = "AVD-KSV-0017";
const APPS: &str = "apis/apps/v1";
const EXCEPTIONS: &str = "/apis/kubesift.dev/v1alpha1/clusterauditexceptions";
const ONE_UPDATE: [&str; 1] = ["update configauditreports 1"];
const NONE: [&str; 0] = [];

fn pod(name: &str, privileged: bool) -> Value {
    let app =
        json!({"name": "app", "image": "app:1", "securityContext": {"privileged": privileged}});
    json!({"metadata": {"name": name}, "spec": {"subdomain": name, "containers": [app]}})
}

fn exception(name: &str, matching: Value) -> Value {
    json!({
        "apiVersion": "kubesift.dev/v1alpha1",
        "kind": "ClusterAuditException",
        "metadata": {"name": name},
        "spec": {"checks": ["KSV-0017"], "match": matching, "reason": "known"},
    })
}

fn wait_for_state(rig: &Rig, path: &str, state: &str) -> Result<Value> {
    wait_for(state, || {
        Some(rig.plane.get(path).ok()?["status"].take()).filter(|it| it["state"] == state)
    })
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn it_is_silent_until_something_that_is_read_changes() -> Result<()> {
    let mut rig = Rig::new("silent")?;
    let operator = rig.operator(&[])?;
    let own = wait_for_state(
        &rig,
        &rig.path("apis/kubesift.dev/v1alpha1", "auditexceptions/store"),
        "Active",
    )?;
    assert!(own["message"].to_string().contains("may not except KSV-0017"), "{own}");
    let mut evaluations = operator.settle()?;
    rig.assert_agrees_with_an_audit()?;
    let high = r#"trivy_resource_configaudits{namespace="silent",name="statefulset-store",resource_kind="StatefulSet",resource_name="store",severity="High"}"#;
    let store = rig.report("statefulset-store").context("no report")?;
    assert_eq!(store["report"]["summary"]["highCount"], operator.metric(high));
    let mut newly_evaluated = |expected: u64| {
        let has_seen_all =
            || operator.metric("kubesift_evaluations_total") >= evaluations + expected;
        wait_for("its evaluations", || has_seen_all().then_some(()))?;
        let total = operator.settle()?;
        let done = total - std::mem::replace(&mut evaluations, total);
        ensure!(done == expected, "{done} evaluations");
        Ok(())
    };

    rig.requests()?;
    let status = json!({"status": {"phase": "Running"}});
    rig.plane.patch(&rig.path("api/v1", "pods/store-0/status"), &status)?;
    std::thread::sleep(Duration::from_secs(6));
    newly_evaluated(0).context("at rest")?;
    assert_eq!(rig.requests()?, [].into(), "at rest");

    rig.plane.patch(&rig.path(APPS, "deployments/web/scale"), &json!({"spec": {"replicas": 5}}))?;
    rig.wait_for_pods(6)?;
    newly_evaluated(3).context("a scale event")?;
    assert_eq!(rig.requests()?, [].into(), "a scale event");

    let rules = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]});
    rig.plane.patch(&rig.path("apis/rbac.authorization.k8s.io/v1", "roles/deployer"), &rules)?;
    rig.wait_until("role-deployer", "AVD-KSV-0044", true)?;
    newly_evaluated(1).context("an edit of rules")?;
    assert_eq!(rig.writes()?, ["update rbacassessmentreports 1"]);

    let data = json!({"data": {"password": "correct-horse"}});
    rig.plane.create(&rig.path("api/v1", "configmaps"), &json!({"metadata": {"name": "env"}}))?;
    rig.wait_until("configmap-env", "AVD-KSV-0109", false)?;
    rig.plane.patch(&rig.path("api/v1", "configmaps/env"), &data)?;
    rig.wait_until("configmap-env", "AVD-KSV-0109", true)?;
    newly_evaluated(2).context("an edit of data")?;
    assert_eq!(rig.writes()?, ["create configauditreports 1", "update configauditreports 1"]);

    let job = rig.path("apis/batch/v1", "cronjobs");
    let mut template = json!({"spec": pod("nightly", false)["spec"]});
    template["spec"]["restartPolicy"] = "Never".into();
    let spec = json!({"schedule": "@yearly", "jobTemplate": {"spec": {"template": template}}});
    rig.plane.create(&job, &json!({"metadata": {"name": "nightly"}, "spec": spec}))?;
    rig.wait_until("cronjob-nightly", "AVD-KSV-0010", false)?;
    let spec = json!({"jobTemplate": {"spec": {"template": {"spec": {"hostPID": true}}}}});
    rig.plane.patch(&format!("{job}/nightly"), &json!({"spec": spec}))?;
    rig.wait_until("cronjob-nightly", "AVD-KSV-0010", true)?;
    newly_evaluated(2).context("an edit of a spec")?;

    rig.plane.create(&rig.path("api/v1", "pods"), &pod("lone", true))?;
    rig.wait_until("pod-lone", PRIVILEGED, true)?;
    rig.plane.delete(&rig.path("api/v1", "pods/lone"))?;
    let successor = rig.plane.create(&rig.path("api/v1", "pods"), &pod("lone", false))?;
    rig.wait_until("pod-lone", PRIVILEGED, false)?;
    newly_evaluated(2).context("deleted and made again")?;
    let report = rig.report("pod-lone").context("no report")?;
    assert_eq!(report["metadata"]["ownerReferences"][0]["uid"], successor["metadata"]["uid"]);

    rig.writes()?;
    let report = rig.path(REPORTS, "configauditreports/statefulset-store");
    rig.plane.patch(&report, &json!({"report": {"checks": []}}))?;
    rig.wait_until("statefulset-store", PRIVILEGED, true)?;
    rig.plane.delete(&report)?;
    rig.wait_until("statefulset-store", PRIVILEGED, true)?;
    newly_evaluated(0).context("a repair")?;
    assert_eq!(rig.writes()?, ["create configauditreports 1", "update configauditreports 1"]);
    assert_eq!(operator.process.log().lines().count(), 1, "{}", operator.process.log());

    drop(operator);
    rig.operator(&[])?.settle()?;
    assert_eq!(rig.writes()?, NONE, "a restart after kill -9");
    Ok(())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn exceptions_take_effect_live_and_evaluate_nothing() -> Result<()> {
    let mut rig = Rig::new("excepted")?;
    rig.plane.create(&rig.path("api/v1", "pods"), &pod("lone", true))?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join(".trivyignore");
    std::fs::write(&file, "")?;
    let operator = rig.operator(&["--exceptions", file.to_str().context("not UTF-8")?])?;
    let evaluations = operator.settle()?;
    rig.writes()?;

    let lapsing = exception("lapsing", json!({"namespaces": ["excepted"], "names": ["store"]}));
    rig.plane.create(EXCEPTIONS, &lapsing)?;
    rig.wait_until("statefulset-store", PRIVILEGED, false)?;
    assert_eq!(wait_for_state(&rig, &format!("{EXCEPTIONS}/lapsing"), "Active")?["findings"], 1);
    let expires = jiff::Timestamp::now() + Duration::from_secs(2);
    let expiry = json!({"spec": {"expires": expires.to_string()}});
    rig.plane.patch(&format!("{EXCEPTIONS}/lapsing"), &expiry)?;
    rig.wait_until("statefulset-store", PRIVILEGED, true)?;
    assert!(jiff::Timestamp::now() >= expires);

    rig.plane
        .create(EXCEPTIONS, &exception("misspelt", json!({"kinds": ["Pod"], "nmes": ["x"]})))?;
    let status = wait_for_state(&rig, &format!("{EXCEPTIONS}/misspelt"), "Invalid")?;
    assert!(status["message"].to_string().contains("nmes"), "{status}");
    rig.plane.delete(&format!("{EXCEPTIONS}/misspelt"))?;
    rig.plane.delete(&format!("{EXCEPTIONS}/lapsing"))?;
    assert!(rig.plane.create(EXCEPTIONS, &exception("empty", json!({}))).is_err());
    assert_eq!(operator.settle()?, evaluations);
    assert_eq!(rig.writes()?, ["update configauditreports 2"]);

    let module = r#"package builtin.kubernetes.KSV017
exception[rules] {
    input.spec.subdomain == "lone"
    rules := [""]
}"#;
    let data = json!({"policy.lone.rego": module, "policy.lone.kinds": "*"});
    let policies = json!({"metadata": {"name": "trivy-operator-policies-config"}, "data": data});
    rig.plane.create("/api/v1/namespaces/kubesift/configmaps", &policies)?;
    let widened = rig.wait_until("pod-lone", PRIVILEGED, false).and_then(|()| operator.settle());
    let writes = rig.writes();
    rig.plane.delete("/api/v1/namespaces/kubesift/configmaps/trivy-operator-policies-config")?;
    assert_eq!(widened?, evaluations);
    assert_eq!(writes?, ONE_UPDATE);
    rig.wait_until("pod-lone", PRIVILEGED, true)?;

    std::fs::write(&file, "KSV017\n")?;
    rig.wait_until("pod-lone", PRIVILEGED, false)?;
    assert_eq!(operator.settle()?, evaluations);
    assert_eq!(rig.writes()?, ["update configauditreports 3"]);
    Ok(())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn reports_stay_right_through_a_change_of_leader_and_of_api_server() -> Result<()> {
    let mut rig = Rig::new("failover")?;
    let elected = ["--leader-elect"];
    let first = rig.operator(&elected)?;
    rig.wait_until("statefulset-store", PRIVILEGED, true)?;
    first.settle()?;
    let second = rig.operator(&elected)?;
    rig.writes()?;
    rig.plane.create(&rig.path("api/v1", "pods"), &pod("early", true))?;
    rig.wait_until("pod-early", PRIVILEGED, true)?;
    second.settle()?;
    assert_eq!(second.metric("kubesift_leader") + second.metric("kubesift_report_writes"), 0);
    assert!(!second.metrics().contains("trivy_"));

    drop(first);
    rig.plane.shorten_lease()?;
    rig.plane.create(&rig.path("api/v1", "pods"), &pod("between", true))?;
    rig.wait_until("pod-between", PRIVILEGED, true)?;
    second.settle()?;
    assert_eq!(rig.writes()?, ["create configauditreports 2"]);

    // Once another holds the Lease, it stops writing until that one's term has lapsed.
    let taken = json!({"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}});
    rig.plane.patch(LEASE, &taken)?;
    wait_for("it to step down", || (second.metric("kubesift_leader") == 0).then_some(()))?;
    rig.plane.create(&rig.path("api/v1", "pods"), &pod("unled", true))?;
    second.settle()?;
    assert_eq!(rig.writes()?, NONE);
    rig.plane.delete(LEASE)?;
    rig.wait_until("pod-unled", PRIVILEGED, true)?;

    let before = rig.items(&rig.path(REPORTS, "configauditreports"));
    rig.plane.restart_api_server()?;
    rig.plane.create(&rig.path("api/v1", "pods"), &pod("late", true))?;
    rig.wait_until("pod-late", PRIVILEGED, true)?;
    second.settle()?;
    rig.assert_agrees_with_an_audit()?;
    let after = rig.items(&rig.path(REPORTS, "configauditreports"));
    assert!(before.iter().all(|report| after.contains(report)), "a report was touched");
    Ok(())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn no_write_is_lost_to_a_spell_of_429s() -> Result<()> {
    let rig = Rig::new("throttled")?;
    for number in 0..30 {
        rig.plane.create(&rig.path("api/v1", "pods"), &pod(&format!("p{number}"), true))?;
    }
    let mut log = rig.plane.audit_log(&rig.account)?;
    let operator = rig.plane.throttled(&rig.account, || {
        let operator = rig.operator(&[])?;
        wait_for("429s", || (operator.metric("kubesift_write_errors") > 0).then_some(()))?;
        Ok(operator)
    })?;
    operator.settle()?;
    rig.assert_agrees_with_an_audit()?;
    let refused = Vec::from_iter(log.take()?.into_iter().filter(|request| request.code == 429));
    assert!(["list", "create"].iter().all(|verb| refused.iter().any(|it| it.verb == *verb)));
    Ok(())
}

/// The schemas are those of trivy-operator, OpenReports and the Policy working group.
#[test]
#[ignore = "needs etcd, the Kubernetes servers and KUBESIFT_SHARED"]
fn every_format_is_valid_under_its_own_projects_schema() -> Result<()> {
    let mut rig = Rig::new("formats")?;
    let formats = ["--report-format=trivy,openreports,wgpolicy"];
    rig.operator(&formats)?.settle()?;
    let Some(shared) = std::env::var_os("KUBESIFT_SHARED") else { return Ok(()) };
    for folder in ["schemas/reports", "schemas/trivy-operator"] {
        let folder = Path::new(&shared).join(folder);
        let folder = folder.to_str().context("not UTF-8")?;
        rig.plane.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", folder], "")?;
    }
    let mut checked = 0;
    for kind in &kubesift_operator::reports::REPORT_KINDS {
        for mut report in rig.items(&kind.api.path(Some(rig.namespace))).into_iter().take(10) {
            let path = kind.api.path(Some(rig.namespace)) + "?dryRun=All&fieldValidation=Strict";
            report["metadata"] = json!({"name": "copy"});
            rig.plane.send(Method::POST, &path, &report)?;
            checked += 1;
        }
    }
    assert!(checked > 40, "{checked}");
    rig.writes()?;
    rig.operator(&formats)?.settle()?;
    assert_eq!(rig.writes()?, NONE, "the schemas dropped or added nothing");
    Ok(())
}
