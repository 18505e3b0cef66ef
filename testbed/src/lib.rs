//! A real etcd, API server, controller manager and scheduler on free loopback ports.
//!
//! There is no kubelet, so Pods stay Pending. The programs, and `kubectl`, are found in
//! `KUBEBUILDER_ASSETS` or on `PATH`.

mod audit_log;
mod chart;
mod operator;
mod process;
mod receiver;
mod reports;
mod throttle;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
pub use audit_log::{AuditLog, Request, count};
pub use chart::{CHART, helm};
use kubesift_operator::api::{Api, Connection};
pub use kubesift_operator::api::{ApiError, Method};
pub use operator::{Operator, sum_of_series};
pub use process::{Process, free_ports, program, wait_for};
pub use receiver::{Answer, Delivery, Receiver, by_uid};
pub use reports::{Failure, ReportWatch, audited_failures, has_check};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// The operator's, by default.
pub const LEASE: &str =
    "/apis/coordination.k8s.io/v1/namespaces/kubesift/leases/trivyoperator-lock";

/// A running control plane. It stops when this is dropped, or when the process ends in any way.
pub struct ControlPlane {
    _controllers: [Process; 2],
    api_server: Mutex<Option<Process>>,
    _etcd: Process,
    api: Api,
    runtime: Runtime,
    site: Site,
}

/// Who a client is to the API server.
#[derive(Clone, Debug)]
pub struct Account {
    pub user: String,
    pub kubeconfig: PathBuf,
}

impl ControlPlane {
    /// Starts the four programs, and returns when Pods can be created in `default`.
    pub fn start() -> Result<Self> {
        let [etcd_port, peer_port, api_port] = free_ports()?;
        let site = Site { folder: tempfile::tempdir()?, etcd_port, api_port };
        let mut tokens = String::new();
        for user in ["admin", "control-plane"] {
            let token = format!("{:032x}", fastrand::u128(..));
            tokens += &format!("{token},{user},{user},system:masters\n");
            site.write_kubeconfig(user, &token)?;
        }
        fs::write(site.file("tokens.csv"), tokens)?;
        fs::write(site.file("audit-policy.yaml"), audit_log::POLICY)?;

        let etcd = site.start_etcd(peer_port)?;
        let api_server = site.start_api_server()?;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let admin = Connection { kubeconfig: Some(site.file("admin.kubeconfig")), context: None };
        let api = wait_for("the API server", || {
            let api = runtime.block_on(Api::connect(&admin)).ok()?;
            runtime.block_on(api.get("/readyz")).ok().map(|_| api)
        })
        .with_context(|| api_server.log())?;
        let plane = Self {
            _controllers: site.start_controllers()?,
            api_server: Mutex::new(Some(api_server)),
            _etcd: etcd,
            api,
            runtime,
            site,
        };
        plane.wait_for_controllers("default")?;
        Ok(plane)
    }

    /// A folder that lasts as long as the control plane.
    pub fn folder(&self) -> &Path {
        self.site.folder.path()
    }

    /// The account that may do anything, which this type's own requests use.
    pub fn admin(&self) -> Account {
        Account { user: "admin".into(), kubeconfig: self.site.file("admin.kubeconfig") }
    }

    /// Credentials for a service account that exists.
    pub fn service_account(&self, namespace: &str, name: &str) -> Result<Account> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let answer = self.create(&path, &json!({"spec": {"expirationSeconds": 86_400}}))?;
        let token = answer["status"]["token"].as_str().context("no token was issued")?;
        let kubeconfig = self.site.write_kubeconfig(&format!("{namespace}.{name}"), token)?;
        Ok(Account { user: format!("system:serviceaccount:{namespace}:{name}"), kubeconfig })
    }

    /// Follows an account's requests from now on.
    pub fn audit_log(&self, account: &Account) -> Result<AuditLog> {
        AuditLog::from_now(self.site.file("audit.log"), &account.user)
    }

    /// Kills the API server, and starts it again on the same port and data.
    pub fn restart_api_server(&self) -> Result<()> {
        let mut server = self.api_server.lock().unwrap_or_else(PoisonError::into_inner);
        *server = None;
        let server = server.insert(self.site.start_api_server()?);
        wait_for("the API server", || self.runtime.block_on(self.api.get("/readyz")).ok())
            .with_context(|| server.log())?;
        Ok(())
    }

    /// Lets the Lease of an operator that was killed lapse in a second. So a test can give it a
    /// term that a busy machine keeps, and need not wait that out.
    pub fn shorten_lease(&self) -> Result<()> {
        self.patch(LEASE, &json!({"spec": {"leaseDurationSeconds": 1}}))?;
        Ok(())
    }

    /// The API server's process ID, for measuring it.
    pub fn api_server_id(&self) -> Option<u32> {
        self.api_server.lock().ok()?.as_ref().map(Process::id)
    }

    /// Creates a namespace, and returns when Pods can be created in it.
    pub fn create_namespace(&self, name: &str) -> Result<()> {
        self.create("/api/v1/namespaces", &json!({"metadata": {"name": name}}))?;
        self.wait_for_controllers(name)
    }

    pub fn get(&self, path: &str) -> Result<Value, ApiError> {
        Ok(serde_json::from_slice(&self.runtime.block_on(self.api.get(path))?)?)
    }

    pub fn create(&self, path: &str, object: &Value) -> Result<Value, ApiError> {
        self.send(Method::POST, path, object)
    }

    /// Applies a JSON merge patch.
    pub fn patch(&self, path: &str, patch: &Value) -> Result<Value, ApiError> {
        self.send(Method::PATCH, path, patch)
    }

    /// Deletes at once, since no kubelet would finish a graceful deletion.
    pub fn delete(&self, path: &str) -> Result<Value, ApiError> {
        self.send(Method::DELETE, path, &json!({"gracePeriodSeconds": 0}))
    }

    pub fn send(&self, method: Method, path: &str, body: &Value) -> Result<Value, ApiError> {
        let answer = self.runtime.block_on(self.api.send(method, path, body.to_string().into()))?;
        Ok(serde_json::from_slice(&answer)?)
    }

    /// Applies a stream of manifests on the server's side.
    pub fn apply(&self, manifests: &str) -> Result<String> {
        self.kubectl(&["apply", "--server-side", "--validate=false", "-f", "-"], manifests)
    }

    /// Applies CustomResourceDefinitions, and returns when they are served.
    pub fn install_crds(&self, manifests: &str) -> Result<()> {
        self.apply(manifests)?;
        self.wait_for_crds()
    }

    fn wait_for_crds(&self) -> Result<()> {
        // kubectl fails at once on a CRD that has no conditions yet.
        let ask = || self.kubectl(&["wait", "--for=condition=Established", "crd", "--all"], "");
        wait_for("the CRDs", || ask().ok()).map(drop)
    }

    /// What kubectl prints when the admin runs it with `input` on stdin.
    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = program("kubectl")?;
        command.args([
            self.site.flag("kubeconfig", "admin.kubeconfig"),
            self.site.flag("cache-dir", "kubectl-cache"),
        ]);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let mut stdin = child.stdin.take().context("kubectl has no stdin")?;
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output()
        })?;
        ensure!(output.status.success(), "kubectl: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Waits for what the controller manager puts into every namespace.
    fn wait_for_controllers(&self, namespace: &str) -> Result<()> {
        for object in ["serviceaccounts/default", "configmaps/kube-root-ca.crt"] {
            let path = format!("/api/v1/namespaces/{namespace}/{object}");
            wait_for("the controller manager", || self.get(&path).ok())?;
        }
        Ok(())
    }
}

/// The files and ports that the programs share.
struct Site {
    folder: TempDir,
    etcd_port: u16,
    api_port: u16,
}

/// The API server makes this key for TLS before it reads any, so it can sign tokens too.
const KEY: &str = "certs/apiserver.key";

impl Site {
    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn flag(&self, flag: &str, file: &str) -> String {
        format!("--{flag}={}", self.file(file).display())
    }

    fn start(&self, name: &str, command: &Command) -> Result<Process> {
        Process::spawn(command, &self.file(&format!("{name}.log")))
    }

    fn write_kubeconfig(&self, name: &str, token: &str) -> Result<PathBuf> {
        let cluster = json!({
            "server": format!("https://127.0.0.1:{}", self.api_port),
            "certificate-authority": self.file("certs/apiserver.crt"),
        });
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "testbed",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": name}}],
            "users": [{"name": name, "user": {"token": token}}],
        });
        let path = self.file(&format!("{name}.kubeconfig"));
        fs::write(&path, kubeconfig.to_string())?;
        Ok(path)
    }

    fn start_etcd(&self, peer_port: u16) -> Result<Process> {
        let [client, peer] = [self.etcd_port, peer_port].map(|p| format!("http://127.0.0.1:{p}"));
        self.start(
            "etcd",
            program("etcd")?.args([
                self.flag("data-dir", "etcd"),
                format!("--listen-client-urls={client}"),
                format!("--advertise-client-urls={client}"),
                format!("--listen-peer-urls={peer}"),
                format!("--initial-advertise-peer-urls={peer}"),
                format!("--initial-cluster=default={peer}"),
            ]),
        )
    }

    fn start_api_server(&self) -> Result<Process> {
        let mut command = program("kube-apiserver")?;
        command.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged",
            // In megabytes. Readers keep an offset, so the log must never rotate.
            "--audit-log-maxsize=100000",
        ]);
        command.args([
            format!("--etcd-servers=http://127.0.0.1:{}", self.etcd_port),
            format!("--secure-port={}", self.api_port),
            self.flag("cert-dir", "certs"),
            self.flag("token-auth-file", "tokens.csv"),
            self.flag("service-account-key-file", KEY),
            self.flag("service-account-signing-key-file", KEY),
            self.flag("audit-policy-file", "audit-policy.yaml"),
            self.flag("audit-log-path", "audit.log"),
        ]);
        self.start("kube-apiserver", &command)
    }

    fn start_controllers(&self) -> Result<[Process; 2]> {
        let start = |name, own: &[&str]| {
            let mut command = program(name)?;
            command.arg(self.flag("kubeconfig", "control-plane.kubeconfig"));
            command.args(["--secure-port=0", "--leader-elect=false"]);
            command.args(["--kube-api-qps=500", "--kube-api-burst=1000"]);
            self.start(name, command.args(own))
        };
        // With no kubelet, the node lifecycle controller would evict every Pod.
        let controllers = "--controllers=*,-node-lifecycle-controller";
        let key = self.flag("service-account-private-key-file", KEY);
        let volumes = self.flag("flex-volume-plugin-dir", "volume-plugins");
        Ok([
            start("kube-controller-manager", &[controllers, &key, &volumes])?,
            start("kube-scheduler", &[])?,
        ])
    }
}

#[cfg(test)]
mod tests {
    use kubesift_operator::cluster::Cluster;

    use super::*;

    #[test]
    #[ignore = "needs etcd and the Kubernetes servers"]
    fn requests_are_counted_across_a_restart() -> Result<()> {
        let plane = ControlPlane::start()?;
        let account = plane.service_account("default", "default")?;
        let mut log = plane.audit_log(&account)?;
        plane.restart_api_server()?;

        let connection = Connection { kubeconfig: Some(account.kubeconfig), context: None };
        let unread = Cluster::connect(&connection, None)?.read_objects(&[], &mut |_, _| {});
        let requests = log.take()?;
        assert_eq!(count(&requests)["list pods"], 1);
        assert_eq!(requests.iter().filter(|it| it.code == 403).count(), unread.errors.len());
        Ok(())
    }
}
