//! The Helm chart: what it renders, and what installing and uninstalling it do to a cluster.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use kubesift_engine::manifest;
use kubesift_engine::value::Arena;
use kubesift_operator::api::ApiKind;
use kubesift_testbed::{CHART, ControlPlane, Process, helm, wait_for};
use serde_json::{Value, json};

use crate::rig::{BINARY, REPORTS};

const REGENERATE: &str = "KUBESIFT_REGENERATE=1 cargo test -p kubesift --test cluster chart";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub fn parse(yaml: &str) -> Result<Vec<Value>> {
    let arena = Arena::new();
    let documents = manifest::documents(yaml, &arena);
    documents.map(|document| Ok(serde_json::from_str(&document?.value.to_string())?)).collect()
}

pub fn render(values: &Value) -> Result<String> {
    helm(&["template", "kubesift", CHART, "--namespace=kubesift"], values)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

/// Each verb that the roles grant with each resource, as in `list pods`.
fn grants(objects: &[Value]) -> BTreeSet<String> {
    let rules = objects.iter().flat_map(|object| items(&object["rules"]));
    let pairs = rules.flat_map(|rule| {
        let with = move |verb| texts(&rule["resources"]).map(move |it| format!("{verb} {it}"));
        texts(&rule["verbs"]).flat_map(with)
    });
    pairs.collect()
}

/// Values that switch on all that is optional.
fn everything() -> Value {
    let rule = "deny contains data.own.message if input.kind == \"ReplicaSet\"";
    json!({
        "replicas": 2,
        "reports": {"formats": ["trivy", "openreports", "wgpolicy"]},
        "auditKinds": ["ConfigMap", "RoleBinding", "ClusterRoleBinding"],
        "customKinds": [{"kind": "ServiceAccount", "group": "", "resource": "serviceaccounts"}],
        "exceptions": {"root": {"checks": ["KSV-0012"], "match": {"names": ["*"]}, "expires": "2999-01-01"}},
        "exceptionFiles": {"old.trivyignore": "KSV-0001\n"},
        "namespacedExceptionChecks": [],
        "checks": {
            "modules": {"own.rego": format!("package mine\n{rule}\n")},
            "data": {"own": {"message": "from the values"}},
        },
        "trivyOperator": {
            "env": {"LEADER_ELECTION_ID": "own-lock", "METRICS_CONFIG_AUDIT_INFO_ENABLED": true},
            "config": {"report.additionalLabels": "from=values"},
        },
        "serviceMonitor": {"enabled": true, "labels": {"release": "monitoring"}},
    })
}

#[test]
fn the_charts_crds_are_what_the_command_prints() -> Result<()> {
    let print = |arguments: &[&str]| -> Result<String> {
        Ok(String::from_utf8(Command::new(BINARY).args(arguments).output()?.stdout)?)
    };
    let (own, all) = (print(&["crds"])?, print(&["crds", "--reports"])?);
    let reports = all.strip_prefix(&own).context("the report CRDs do not come last")?;
    for (name, text) in [("crds/kubesift.yaml", &*own), ("files/report-crds.yaml", reports)] {
        let path = Path::new(CHART).join(name);
        if std::env::var_os("KUBESIFT_REGENERATE").is_some() {
            fs::write(&path, text)?;
        }
        let stored = fs::read_to_string(path)?.replace('\r', "");
        assert!(stored.contains("kind:") && stored == text, "{name} is stale; run `{REGENERATE}`");
    }
    Ok(())
}

#[test]
fn the_chart_knows_the_operators_kinds_and_version() -> Result<()> {
    let read = |name| parse(&fs::read_to_string(Path::new(CHART).join(name))?);
    assert_eq!(read("Chart.yaml")?[0]["appVersion"], env!("CARGO_PKG_VERSION"));
    let known = &read("files/kinds.yaml")?[0];
    for kind in ApiKind::AUDITED {
        let entry = &known[kind.kind.to_lowercase()];
        assert_eq!([&entry["group"], &entry["resource"]], [kind.group(), &kind.plural]);
        assert_eq!(entry["cluster"] == true, !kind.namespaced);
    }
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn every_mode_lints_passes_our_audit_and_grants_nothing_dangerous() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let sidecar = json!({"mode": "sidecar", "targetNamespaces": ["shop"]});
    let beside = json!({"mode": "beside", "admission": {"enabled": true}});
    for values in [json!({}), everything(), beside, sidecar] {
        helm(&["lint", "--strict", CHART], &values)?;
        let rendered = render(&values)?;
        fs::write(folder.path().join("all.yaml"), &rendered)?;
        let audit = Command::new(BINARY).arg("audit").arg(folder.path()).output()?;
        assert!(audit.status.success(), "{}", String::from_utf8_lossy(&audit.stdout));

        for grant in grants(&parse(&rendered)?) {
            let reads = grant.starts_with("list ") || grant.starts_with("watch ");
            assert!(!grant.contains('*') && !grant.contains("secrets"), "{grant}");
            assert!(reads || !grant.ends_with("exceptions"), "{grant}");
        }
        // With no cluster to ask, a report CRD could overwrite one that exists.
        assert!(!rendered.contains("aggregate-to") && !rendered.contains("CustomResourceDef"));
    }
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn values_that_would_do_nothing_or_too_much_are_refused() {
    let custom =
        |resource| json!({"customKinds": [{"kind": "A", "group": "", "resource": resource}]});
    for (values, words) in [
        (json!({"replicaCount": 2}), "replicaCount"),
        (json!({"auditKinds": ["Secret"]}), "cannot grant the kind `secret`"),
        (custom("secrets"), "customKinds"),
        (custom("*"), "customKinds"),
        (json!({"exceptions": {"all": {"checks": ["*"], "match": {}}}}), "match"),
        (json!({"exceptionFiles": {"list.txt": "KSV-0001"}}), "list.txt"),
        (json!({"checks": {"modules": {"own": "package own"}}}), "own"),
        (json!({"trivyOperator": {"env": {"OPERATOR_NAMESPACE": "a"}}}), "OPERATOR_NAMESPACE"),
        (json!({"mode": "beside", "trivyOperator": {"config": {"a": "b"}}}), "its own"),
    ] {
        let refusal = render(&values).expect_err(words).to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// Runs the Deployment's container as a process: its arguments, variables and mounted files.
fn run_container(plane: &ControlPlane, kubeconfig: &Path) -> Result<Process> {
    let deployment = plane.get("/apis/apps/v1/namespaces/kubesift/deployments/kubesift")?;
    let (pod, root) = (&deployment["spec"]["template"]["spec"], plane.folder().join("root"));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let container = &pod["containers"][0];
    for (mount, volume) in items(&container["volumeMounts"]).zip(items(&pod["volumes"])) {
        assert_eq!(mount["name"], volume["name"]);
        let (folder, name) =
            (root.join(&text(&mount["mountPath"])[1..]), &volume["configMap"]["name"]);
        let map = plane.get(&format!("/api/v1/namespaces/kubesift/configmaps/{}", text(name)))?;
        fs::create_dir_all(&folder)?;
        for (file, content) in map["data"].as_object().context("no data")? {
            fs::write(folder.join(file), text(content))?;
        }
    }
    let mut command = Command::new(BINARY);
    command.args(texts(&container["args"]).map(|argument| match argument.split_once("=:") {
        Some((address_flag, _)) => format!("{address_flag}=0"),
        None => argument.replace("=/", &format!("={}/", root.display())),
    }));
    command.envs(items(&container["env"]).map(|it| (text(&it["name"]), text(&it["value"]))));
    Process::spawn(command.arg("--kubeconfig").arg(kubeconfig), &plane.folder().join("pod.log"))
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn a_release_works_with_its_own_rights_and_leaves_crds_and_exceptions_alone() -> Result<()> {
    let plane = ControlPlane::start()?;
    let stored = parse(&fs::read_to_string(Path::new(CHART).join("files/report-crds.yaml"))?)?;
    let mut theirs = stored[0].clone();
    theirs["spec"]["names"]["shortNames"] = json!(["theirs"]);
    let their_path = format!("{CRDS}/{}", theirs["metadata"]["name"].as_str().context("no name")?);
    plane.create(CRDS, &theirs)?;
    plane.create_namespace("shop")?;
    // The chart's Pods must be admitted under the strictest standard.
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    plane.create(
        "/api/v1/namespaces",
        &json!({"metadata": {"name": "kubesift", "labels": labels}}),
    )?;

    plane.install_chart(&json!({}))?;
    let crds = || Ok::<_, anyhow::Error>(items(&plane.get(CRDS)?["items"]).count());
    let at_first = crds()?;
    let mut values = everything();
    values["serviceMonitor"]["enabled"] = false.into();
    values["targetNamespaces"] = json!(["shop"]);
    let account = plane.install_chart(&values)?;
    let at_last = crds()?;
    assert!(at_last > at_first);
    let pods = || plane.get("/api/v1/namespaces/kubesift/pods").ok();
    wait_for("its Pods", || pods().filter(|pods| items(&pods["items"]).count() >= 2))?;

    plane.apply(include_str!("../../../fixtures/cluster.yaml"))?;
    let mut log = plane.audit_log(&account)?;
    let operator = run_container(&plane, &account.kubeconfig)?;
    let reports = wait_for("a report", || {
        let reports = plane.get(&format!("{REPORTS}/namespaces/shop/configauditreports")).ok()?;
        let parts = ["from the values", r#""from":"values""#, "KSV-0003"];
        Some(reports.to_string()).filter(|reports| parts.iter().all(|it| reports.contains(it)))
    });
    let reports = reports.with_context(|| operator.log())?;
    assert!(!reports.contains("KSV-0012") && !reports.contains("KSV-0001"));

    // It needs each right to read that it has, and no other right.
    let mut unused = grants(&parse(&render(&values)?)?);
    unused.retain(|grant| grant.starts_with("list ") || grant == "update leases");
    let all_used = wait_for("each right to be used", || {
        for request in log.take().ok()? {
            assert_ne!(request.code, 403, "{request:?}");
            unused.remove(&format!("{} {}", request.verb, request.resource));
        }
        unused.is_empty().then_some(())
    });
    all_used.with_context(|| format!("{unused:?}"))?;
    assert!(!operator.log().contains("WARN"), "{}", operator.log());
    drop(operator);

    let exceptions =
        || plane.kubectl(&["get", "auditexceptions,clusterauditexceptions", "-A", "-o=name"], "");
    let before = exceptions()?;
    plane.helm(&["rollback", "kubesift", "1"], &Value::Null)?;
    plane.helm(&["uninstall", "kubesift"], &Value::Null)?;
    assert!(plane.get("/api/v1/namespaces/kubesift/serviceaccounts/kubesift").is_err());
    assert!(!before.is_empty() && exceptions()? == before && crds()? == at_last);
    let kept = plane.get(&their_path)?;
    assert_eq!(kept["spec"]["names"]["shortNames"], json!(["theirs"]));
    assert!(kept["metadata"]["annotations"].is_null() && kept["metadata"]["generation"] == 1);

    becomes_a_sidecar(&plane)
}

/// The documented patches add our container to another Pod, and take it out again.
fn becomes_a_sidecar(plane: &ControlPlane) -> Result<()> {
    let kubectl = |arguments: &[&str]| plane.kubectl(&[arguments, &["-n=kubesift"]].concat(), "");
    kubectl(&["create", "deployment", "trivy-operator", "--image=trivy-operator:1"])?;
    for targets in [json!(["shop"]), json!([])] {
        let values = json!({"mode": "sidecar", "targetNamespaces": targets});
        plane.helm(&["upgrade", "--install", "kubesift", CHART], &values)?;
        for key in ["remove", "patch"] {
            let path = format!("-o=jsonpath={{.data.{key}}}");
            let patch = kubectl(&["get", "configmap", "kubesift-sidecar", &path])?;
            kubectl(&["patch", "deployment", "trivy-operator", "--patch", &patch])?;
        }
        let patched = plane.get("/apis/apps/v1/namespaces/kubesift/deployments/trivy-operator")?;
        let containers = &patched["spec"]["template"]["spec"]["containers"];
        let ours = items(containers).find(|it| it["name"] == "kubesift").context("not added")?;
        assert_eq!(items(containers).count(), 2);
        assert!(texts(&ours["args"]).any(|argument| argument == "--beside-trivy-operator"));
        assert_eq!(ours["env"].to_string().contains("shop"), targets != json!([]));
    }
    let lease = ["auth", "can-i", "update", "leases/kubesift-lock"];
    kubectl(&[&lease[..], &["--as=system:serviceaccount:kubesift:trivy-operator"]].concat())
        .map(drop)
}
