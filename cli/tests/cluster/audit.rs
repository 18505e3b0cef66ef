//! `kubesift audit --cluster`.

use anyhow::{Context, Result};
use kubesift_testbed::{ApiError, count, free_ports};
use serde_json::{Value, json};

use crate::rig::Rig;

/// The kind and status of each finding of a check on an object whose name starts so.
fn found<'a>(audit: &'a Value, check: &str, name: &str) -> Vec<(&'a str, &'a str)> {
    let text = |value: &'a Value| value.as_str().unwrap_or_default();
    let findings = audit["findings"].as_array().into_iter().flatten();
    findings
        .filter(|it| it["check"] == check && text(&it["resource"]["name"]).starts_with(name))
        .map(|it| (text(&it["resource"]["kind"]), text(&it["status"])))
        .collect()
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn it_only_reads_pages_and_never_a_secret() -> Result<()> {
    let rig = Rig::new("audited")?;
    for number in 0..501 {
        let account = json!({"metadata": {"name": format!("robot-{number}")}});
        rig.plane.create(&rig.path("api/v1", "serviceaccounts"), &account)?;
    }
    let check = rig.plane.folder().join("robots.rego");
    let module = r#"# METADATA
# custom:
#   id: OWN-1
#   input:
#     selector:
#       - {type: kubernetes, subtypes: [{kind: serviceaccount}, {kind: secret}]}
package own.robots

deny contains "is a robot" if startswith(input.metadata.name, "robot-")
"#;
    std::fs::write(&check, module)?;
    let mut log = rig.plane.audit_log(&rig.plane.admin())?;
    let arguments = ["--namespace=audited", "--checks", check.to_str().context("not UTF-8")?];
    let (audit, status) = rig.audit(&rig.plane.admin(), &arguments)?;

    assert_eq!((status, &audit["errors"]), (Some(1), &json!([])));
    assert_eq!(found(&audit, "OWN-1", "robot-").len(), 501);
    assert_eq!(found(&audit, "KSV-0014", "web"), [("Deployment", "excepted")]);
    assert_eq!(found(&audit, "KSV-0013", "store"), [("StatefulSet", "excepted")]);
    assert_eq!(found(&audit, "KSV-0017", "store"), [("StatefulSet", "failed")]);
    let requests = log.take()?;
    assert!(requests.iter().all(|it| !it.is_write() && it.resource != "secrets"), "{requests:?}");
    assert_eq!(count(&requests)["list serviceaccounts"], 2);
    Ok(())
}

#[test]
#[ignore = "needs etcd and the Kubernetes servers"]
fn a_forbidden_kind_is_an_error_and_the_rest_is_audited() -> Result<()> {
    let rig = Rig::new("forbidden")?;
    let (audit, status) = rig.audit(&rig.account, &[])?;
    assert_eq!(status, Some(2));
    let errors = audit["errors"].as_array().context("no errors")?;
    assert_eq!(errors.len(), 2, "{errors:?}");
    assert!(errors.iter().all(|error| error["message"].to_string().contains("rolebindings.rbac")));
    // The operator tells a missing permission from other refusals by these words of the server.
    let mut refusal = ApiError::default();
    (refusal.code, refusal.message) =
        (Some(403), serde_json::from_value(errors[0]["message"].clone())?);
    assert!(refusal.lacks_permission(), "{refusal}");
    assert!(found(&audit, "KSV-0017", "store").contains(&("StatefulSet", "failed")));
    Ok(())
}

#[test]
fn a_server_that_is_down_is_named() -> Result<()> {
    let (folder, [port]) = (tempfile::tempdir()?, free_ports()?);
    let kubeconfig = folder.path().join("config");
    let config = json!({
        "clusters": [{"name": "down", "cluster": {"server": format!("http://127.0.0.1:{port}")}}],
        "contexts": [{"name": "down", "context": {"cluster": "down"}}],
    });
    std::fs::write(&kubeconfig, config.to_string())?;
    for (context, expected) in [
        ("down", format!("cannot reach the cluster at `127.0.0.1:{port}`")),
        ("absent", "the kubeconfig has no context `absent`".to_owned()),
    ] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_kubesift"));
        command.args(["audit", "--cluster", "--context", context, "--kubeconfig"]).arg(&kubeconfig);
        command.env("HTTPS_PROXY", format!("http://127.0.0.1:{port}")).env("NO_PROXY", "127.0.0.1");
        let output = command.output()?;
        let errors = String::from_utf8(output.stderr)?;
        assert!(output.status.code() == Some(2) && errors.contains(&expected), "{errors}");
    }
    Ok(())
}
