//! One control plane that the tests take turns on, and the real binary as an operator on it.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use kubesift_testbed::{
    Account, AuditLog, ControlPlane, LEASE, Operator, audited_failures, count, has_check, wait_for,
};
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_kubesift");
pub const REPORTS: &str = "/apis/aquasecurity.github.io/v1alpha1";

/// Every request of the operator is counted, so only one test runs at a time.
static PLANE: LazyLock<Mutex<ControlPlane>> = LazyLock::new(|| Mutex::new(start().unwrap()));

fn start() -> Result<ControlPlane> {
    let plane = ControlPlane::start()?;
    let kinds = "Workload,Service,Role,ClusterRole,ConfigMap";
    plane.install_chart(&json!({
        "reports": {"formats": ["trivy", "openreports", "wgpolicy"]},
        "trivyOperator": {"trivyConfig": {"trivy.supportedConfigAuditKinds": kinds}},
    }))?;
    Ok(plane)
}

/// The control plane, with the sample manifests in a namespace of this test's own.
pub struct Rig {
    pub plane: MutexGuard<'static, ControlPlane>,
    pub namespace: &'static str,
    pub account: Account,
    log: AuditLog,
}

impl Rig {
    pub fn new(namespace: &'static str) -> Result<Self> {
        let plane = PLANE.lock().unwrap_or_else(PoisonError::into_inner);
        // An earlier test may have left one, which its successor would wait out.
        let _ = plane.delete(LEASE);
        plane.create_namespace(namespace)?;
        let samples = include_str!("../../../fixtures/cluster.yaml");
        plane.apply(&samples.replace(": shop", &format!(": {namespace}")))?;
        let account = plane.service_account("kubesift", "kubesift")?;
        let rig = Self { log: plane.audit_log(&account)?, plane, namespace, account };
        rig.wait_for_pods(3)?;
        Ok(rig)
    }

    /// A path in the test's namespace, such as `apis/apps/v1` and `deployments/web`.
    pub fn path(&self, api: &str, rest: &str) -> String {
        format!("/{}/namespaces/{}/{rest}", api.trim_start_matches('/'), self.namespace)
    }

    pub fn items(&self, path: &str) -> Vec<Value> {
        let list = self.plane.get(path).unwrap_or_default();
        list["items"].as_array().cloned().unwrap_or_default()
    }

    pub fn wait_for_pods(&self, number: usize) -> Result<()> {
        let pods = self.path("api/v1", "pods");
        wait_for("Pods", || (self.items(&pods).len() == number).then_some(()))
    }

    /// The Trivy-style report on the object of this kind whose name starts so.
    pub fn report(&self, prefix: &str) -> Option<Value> {
        let plural = if prefix.starts_with("role-") { "rbacassessment" } else { "configaudit" };
        let reports = self.items(&self.path(REPORTS, &format!("{plural}reports")));
        let name = |report: &Value| report["metadata"]["name"].as_str().map(str::to_owned);
        reports.into_iter().find(|report| name(report).is_some_and(|it| it.starts_with(prefix)))
    }

    /// Waits until a report exists, and has or lacks a check.
    pub fn wait_until(&self, prefix: &str, check: &str, fails: bool) -> Result<()> {
        wait_for(&format!("{check} in {prefix}"), || {
            (has_check(&self.report(prefix)?, check) == fails).then_some(())
        })
    }

    /// The operator's requests since the last call, watches and the Lease aside.
    pub fn requests(&mut self) -> Result<BTreeMap<String, usize>> {
        let mut requests = self.log.take()?;
        ensure!(requests.iter().all(|it| it.code != 403), "forbidden: {requests:?}");
        requests.retain(|request| request.verb != "watch" && request.resource != "leases");
        Ok(count(&requests))
    }

    /// The operator's writes of reports since the last call, as in `update configauditreports 1`.
    pub fn writes(&mut self) -> Result<Vec<String>> {
        let requests = self.requests()?.into_iter();
        let writes = requests.filter(|(it, _)| it.ends_with("reports") && !it.starts_with("list"));
        Ok(writes.map(|(request, number)| format!("{request} {number}")).collect())
    }

    /// What `kubesift audit --cluster --format json` gives, and its exit status.
    pub fn audit(&self, account: &Account, arguments: &[&str]) -> Result<(Value, Option<i32>)> {
        let mut command = Command::new(BINARY);
        command.args(["audit", "--cluster", "--format=json", "--kubeconfig"]);
        let output = command.arg(&account.kubeconfig).args(arguments).output()?;
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        Ok((serde_json::from_slice(&output.stdout).context(errors)?, output.status.code()))
    }

    /// Asserts that the namespace's reports hold the failed findings of a fresh audit, by top owner.
    pub fn assert_agrees_with_an_audit(&self) -> Result<()> {
        let (audit, _) = self.audit(&self.plane.admin(), &["--namespace", self.namespace])?;
        let audited = audited_failures(&audit)?;
        let reported = self.plane.reported_failures(&self.plane.reports(Some(self.namespace))?)?;
        assert!(audited.len() > 10);
        assert_eq!(reported, audited);
        Ok(())
    }

    /// Starts the operator with its own account on the test's namespace, and waits until it is ready.
    pub fn operator(&self, arguments: &[&str]) -> Result<Operator> {
        let mut command = Command::new(BINARY);
        command.args(["operator", "--kubeconfig"]).arg(&self.account.kubeconfig).args(arguments);
        command.env("OPERATOR_TARGET_NAMESPACES", self.namespace);
        Operator::start(&mut command, self.plane.folder())
    }
}
