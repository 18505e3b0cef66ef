//! Compliance and infra reports on a real API server, under our CRDs and trivy-operator's.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use kubesift_engine::compliance::Spec;
use kubesift_testbed::{ControlPlane, Operator, has_check, wait_for};
use serde_json::{Value, json};

use crate::rig::{BINARY, REPORTS};

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn every_spec_gets_a_status_that_either_schema_keeps_whole() -> Result<()> {
    let plane = ControlPlane::start()?;
    let account = plane.install_chart(&json!({}))?;
    let container = json!({"name": "app", "image": "app:1", "command": ["kube-scheduler"]});
    let pod = json!({"metadata": {"name": "kube-scheduler-a"}, "spec": {"hostPID": true, "containers": [container]}});
    wait_for("a Pod", || plane.create("/api/v1/namespaces/kube-system/pods", &pod).ok())?;
    let path = format!("{REPORTS}/clustercompliancereports");
    let control = |id, check| json!({"id": id, "name": "a \"b\"", "severity": "LOW", "checks": [{"id": check}]});
    let compliance = json!({
        "id": "own", "title": "Own", "description": "two\nlines", "version": "1", "platform": "k8s",
        "type": "own", "relatedResources": [],
        "controls": [control("1", "AVD-KCV-0040"), control("2", "KSV017"), control("3", "KCV-0001")],
    });
    let own = json!({
        "apiVersion": "aquasecurity.github.io/v1alpha1", "kind": "ClusterComplianceReport",
        "metadata": {"name": "own"},
        "spec": {"cron": "* * * * *", "reportType": "all", "compliance": compliance},
    });
    plane.create(&path, &own)?;

    let start = || {
        let mut command = Command::new(BINARY);
        command.args(["operator", "--kubeconfig"]).arg(&account.kubeconfig);
        command
            .arg(format!("--compliance-specs={}", Vec::from_iter(Spec::builtin_names()).join(",")));
        command.env("OPERATOR_TARGET_NAMESPACES", "kube-system");
        command.env("OPERATOR_METRICS_CLUSTER_COMPLIANCE_INFO_ENABLED", "true");
        Operator::start(&mut command, plane.folder())
    };
    let all_seven = || {
        wait_for("seven statuses", || {
            let reports = plane.get(&path).ok()?["items"].as_array()?.clone();
            (reports.iter().filter(|it| it["status"].is_object()).count() == 7).then_some(reports)
        })
    };
    let operator = start()?;
    let reports = all_seven().with_context(|| operator.process.log())?;
    operator.settle()?;
    let infra = "namespaces/kube-system/infraassessmentreports/pod-kube-scheduler-a";
    assert!(has_check(&plane.get(&format!("{REPORTS}/{infra}"))?, "AVD-KCV-0040"));
    assert!(operator.metric("trivy_resource_infraassessments{") > 0);
    assert_eq!(
        operator.metric(
            r#"trivy_cluster_compliance{title="Own",description="two\nlines",status="Pass"}"#
        ),
        1
    );
    assert_eq!(operator.metric(r#"trivy_compliance_info{title="Own""#), 3);
    let status = &reports
        [reports.iter().position(|it| it["metadata"]["name"] == "own").context("lost")?]["status"];
    assert_eq!(status["summary"], json!({"passCount": 1, "failCount": 1}));
    assert_eq!(
        status["detailReport"]["results"][0]["checks"][0]["target"],
        "kube-system/pod-kube-scheduler-a"
    );
    let row = plane.kubectl(&["get", "clustercompliancereports", "own", "--no-headers"], "")?;
    assert_eq!(Vec::from_iter(row.split_whitespace().take(5)), ["own", "1", "1", "0", "1"]);
    drop(operator);

    let Some(shared) = std::env::var_os("KUBESIFT_SHARED") else { return Ok(()) };
    let folder = Path::new(&shared).join("schemas/trivy-operator");
    let folder = folder.to_str().context("not UTF-8")?;
    plane.kubectl(&["delete", "crd", "clustercompliancereports.aquasecurity.github.io"], "")?;
    plane.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", folder], "")?;
    wait_for("their CRD", || plane.create(&path, &own).ok())?;
    let operator = start()?;
    let dateless = |mut report: Value| {
        report["status"]["updateTimestamp"].take();
        (report["spec"].take(), report["status"].take())
    };
    let theirs = all_seven().with_context(|| operator.process.log())?;
    assert!(theirs.into_iter().map(dateless).eq(reports.into_iter().map(dateless)));
    Ok(())
}
