//! A control plane whose chart has the webhook switched on, a receiver, and reports to change.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use kubesift_operator::api::ApiKind;
use kubesift_testbed::{Account, ControlPlane, Delivery, Operator, Receiver, by_uid, wait_for};
use serde_json::{Value, json};

use crate::rig::BINARY;

const AQUA: &str = "aquasecurity.github.io/v1alpha1";

/// The chart installs the first two, and trivy-operator would the others.
pub const KINDS: [ApiKind; 4] = [
    ApiKind::namespaced(AQUA, "ConfigAuditReport", "configauditreports"),
    ApiKind::cluster(AQUA, "ClusterRbacAssessmentReport", "clusterrbacassessmentreports"),
    ApiKind::namespaced(AQUA, "ExposedSecretReport", "exposedsecretreports"),
    VULNERABILITIES,
];
pub const VULNERABILITIES: ApiKind =
    ApiKind::namespaced(AQUA, "VulnerabilityReport", "vulnerabilityreports");

/// Installed only by the test that needs a CRD to come and go.
pub const SBOMS: ApiKind = ApiKind::namespaced(AQUA, "SbomReport", "sbomreports");

/// Part of the URL, of a header and of the key.
pub const SECRET: &str = "hush";

/// A ClusterRole can own reports of both scopes.
pub const OWNERS: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles";

static PLANE: LazyLock<Mutex<ControlPlane>> = LazyLock::new(|| Mutex::new(start().unwrap()));

fn start() -> Result<ControlPlane> {
    let plane = ControlPlane::start()?;
    let key = |key| json!({"name": "webhook", "key": key});
    plane.install_chart(&json!({"reportWebhook": {
        "urlFrom": key("url"),
        "headersFrom": key("headers"),
        "hmacKeyFrom": key("key"),
        "sendDeleted": true,
    }}))?;
    KINDS[2..].iter().try_for_each(|kind| plane.install_crds(&definition(kind)))?;
    Ok(plane)
}

pub fn definition(kind: &ApiKind) -> String {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = json!({"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let names = json!({"kind": kind.kind, "plural": kind.plural});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": kind.resource()},
        "spec": {"group": kind.group(), "scope": "Namespaced", "names": names, "versions": [version]},
    })
    .to_string()
}

pub struct Scene {
    pub plane: MutexGuard<'static, ControlPlane>,
    pub account: Account,
    pub namespace: &'static str,
    pub receiver: Receiver,
    /// What the receiver takes to exist, by UID.
    view: BTreeMap<String, Value>,
}

impl Scene {
    pub fn new(namespace: &'static str) -> Result<Self> {
        let plane = PLANE.lock().unwrap_or_else(PoisonError::into_inner);
        plane.create_namespace(namespace)?;
        for kind in ["clusterrbacassessmentreports", "clusterconfigauditreports"] {
            plane.delete(&format!("/apis/{AQUA}/{kind}"))?;
        }
        let account = plane.service_account("kubesift", "kubesift")?;
        Ok(Self { plane, account, namespace, receiver: Receiver::start()?, view: BTreeMap::new() })
    }

    /// The operator with the chart's account and variables, and with its own audit switched off.
    pub fn command(&self) -> Result<Command> {
        let url =
            format!("http://me:{SECRET}@127.0.0.1:{}/{SECRET}?a={SECRET}", self.receiver.port);
        let secret = json!({"url": url, "headers": format!("X-Token: {SECRET}\n"), "key": SECRET});
        let pod = self.plane.get("/apis/apps/v1/namespaces/kubesift/deployments/kubesift")?;
        let variables = pod["spec"]["template"]["spec"]["containers"][0]["env"].as_array();
        let mut command = Command::new(BINARY);
        command.args(["operator", "--kubeconfig"]).arg(&self.account.kubeconfig);
        for variable in variables.context("no variables")? {
            let key = variable["valueFrom"]["secretKeyRef"]["key"].as_str();
            let value = key.map_or(&variable["value"], |key| &secret[key]).as_str();
            command.env(variable["name"].as_str().context("no name")?, value.context("no value")?);
        }
        command.env("OPERATOR_TARGET_NAMESPACES", self.namespace);
        command.env("OPERATOR_CONFIG_AUDIT_SCANNER_ENABLED", "false");
        command.env("OPERATOR_CLUSTER_COMPLIANCE_ENABLED", "false");
        Ok(command)
    }

    pub fn start(&self, command: &mut Command) -> Result<Operator> {
        Operator::start(command, self.plane.folder())
    }

    pub fn operator(&self, arguments: &[&str]) -> Result<Operator> {
        self.start(self.command()?.args(arguments))
    }

    pub fn path(&self, report: &Value) -> String {
        let kind = KINDS.into_iter().find(|kind| report["kind"] == *kind.kind).unwrap_or(SBOMS);
        kind.object_path(Some(self.namespace), report["metadata"]["name"].as_str().unwrap_or("?"))
    }

    /// Stores a report that differs from all others, with `metadata` and `text` in it.
    pub fn create(&self, kind: &ApiKind, metadata: Value, text: &str) -> Result<Value> {
        let own = format!("{} {}", metadata["name"], fastrand::u64(..));
        let scanner = json!({"name": own, "vendor": text, "version": "0"});
        let summary = json!({"criticalCount": 0, "highCount": 0, "mediumCount": 0, "lowCount": 0});
        let report = json!({
            "apiVersion": AQUA,
            "kind": kind.kind,
            "metadata": metadata,
            "report": {"scanner": scanner, "summary": summary, "checks": []},
        });
        Ok(self.plane.create(&kind.path(Some(self.namespace)), &report)?)
    }

    /// Reports of each kind in turn. Those of different kinds share their names.
    pub fn create_mixed(&self, count: usize, have_owners: bool) -> Result<Vec<Value>> {
        let create = |number: usize| {
            let mut metadata = json!({"name": format!("r{}", number / KINDS.len())});
            if have_owners {
                let name = format!("{}-{number}", self.namespace);
                let owner = self.plane.create(OWNERS, &json!({"metadata": {"name": name}}))?;
                metadata["ownerReferences"] = json!([{
                    "apiVersion": owner["apiVersion"],
                    "kind": owner["kind"],
                    "name": name,
                    "uid": owner["metadata"]["uid"],
                }]);
            }
            self.create(&KINDS[number % KINDS.len()], metadata, "")
        };
        (0..count).map(create).collect()
    }

    pub fn edit(&self, report: &Value) -> Result<Value> {
        let scanner = json!({"version": fastrand::u64(..).to_string()});
        Ok(self.plane.patch(&self.path(report), &json!({"report": {"scanner": scanner}}))?)
    }

    pub fn delete(&self, report: &Value) -> Result<()> {
        Ok(self.plane.delete(&self.path(report)).map(drop)?)
    }

    /// The reports in the cluster, by UID.
    pub fn stored(&self) -> Result<BTreeMap<String, Value>> {
        let mut reports = BTreeMap::new();
        for kind in KINDS.iter().chain([&SBOMS]) {
            let list = match self.plane.get(&kind.path(Some(self.namespace))) {
                Err(error) if error.is_not_found() => continue,
                list => list?,
            };
            reports.extend(by_uid(list["items"].as_array().context("no items")?));
        }
        Ok(reports)
    }

    /// Adds what the receiver has taken since the last call to its view, and gives all requests.
    pub fn receive(&mut self) -> Vec<Delivery> {
        let deliveries = self.receiver.take();
        for delivery in deliveries.iter().filter(|it| it.status.is_success()) {
            for (uid, report) in by_uid([&delivery.report]) {
                match delivery.is_delete() {
                    true => self.view.remove(&uid),
                    false => self.view.insert(uid, report),
                };
            }
        }
        deliveries
    }

    /// Waits until the receiver's view equals the cluster's and the operator rests. Gives the
    /// requests that it took.
    pub fn converge(&mut self, operator: &Operator) -> Result<Vec<Delivery>> {
        let (stored, mut deliveries) = (self.stored()?, Vec::new());
        let agreed = wait_for("the receiver to know the cluster's reports", || {
            deliveries.extend(self.receive());
            (self.view == stored).then_some(())
        });
        agreed.with_context(|| {
            format!("{} of {}: {}", self.view.len(), stored.len(), operator.process.log())
        })?;
        operator.settle()?;
        deliveries.extend(self.receive());
        ensure!(self.view == stored, "a late message spoilt the receiver's view");
        let output = operator.process.log() + &operator.metrics();
        ensure!(!output.contains(SECRET), "{output}");
        deliveries.retain(|delivery| delivery.status.is_success());
        Ok(deliveries)
    }
}
