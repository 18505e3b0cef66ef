//! Measures a running admission webhook on loopback, from the client's side of TLS.

use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};

use crate::serve_load::{Load, Measured};

/// Every review is made before the first is sent, and takes about 3 KB.
const MOST_REVIEWS: u64 = 200_000;

#[derive(Clone, Copy, Debug)]
pub struct Reviews<'a> {
    pub address: SocketAddr,
    /// A PEM file with the authority of the webhook's certificate.
    pub authority: &'a Path,
    /// One that the operator audits, or nothing would be evaluated.
    pub namespace: &'a str,
    /// Reviews a second.
    pub rate: u32,
    pub duration: Duration,
}

impl Reviews<'_> {
    /// Sends creates of Pods that no cache has seen, in this run or another. Every other one fails
    /// two high checks.
    pub fn measure(&self) -> Result<Measured> {
        let count = (self.duration.as_secs_f64() * f64::from(self.rate)).ceil() as u64;
        ensure!(count <= MOST_REVIEWS, "{count} reviews are more than {MOST_REVIEWS}");
        let first = u64::from(fastrand::u32(..)) << 20;
        let bodies = Vec::from_iter((first..first + count).map(|it| review(self.namespace, it)));
        let load = Load::new(self.address, "/validate", &bodies);
        let client = Client::trusting(self.authority)?;
        Load { rate: Some(self.rate), duration: self.duration, ..load }
            .run_over(|stream| client.secure(stream))
    }
}

/// The review of a Pod as the API server completes it. An odd `number` makes it privileged.
pub fn review(namespace: &str, number: u64) -> Vec<u8> {
    let (name, is_privileged) = (format!("review-{number:x}"), number % 2 == 1);
    let container = |name: &str, privileged: bool| {
        let size = json!({"cpu": "100m", "memory": "128Mi"});
        json!({
            "name": name,
            "image": format!("registry.example/{namespace}/{name}:{number}"),
            "imagePullPolicy": "IfNotPresent",
            "ports": [{"containerPort": 8080, "protocol": "TCP"}],
            "env": [{"name": "LOG_LEVEL", "value": "info"}],
            "resources": {"requests": size, "limits": size},
            "securityContext": {"privileged": privileged, "readOnlyRootFilesystem": !privileged},
            "terminationMessagePath": "/dev/termination-log",
            "volumeMounts": [{"name": "token", "mountPath": "/var/run/token", "readOnly": true}],
        })
    };
    let token = json!({"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}});
    let mut pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, "uid": name, "labels": {"app": name}},
        "spec": {
            "containers": [container("app", is_privileged), container("proxy", false)],
            "volumes": [{"name": "token", "projected": {"sources": [token]}}],
            "dnsPolicy": "ClusterFirst",
            "restartPolicy": "Always",
            "securityContext": {},
            "serviceAccountName": "default",
        },
        "status": {"phase": "Pending", "qosClass": "Guaranteed"},
    });
    let fields = fields_of(&json!({"spec": pod["spec"]}));
    pod["metadata"]["managedFields"] =
        json!([{"manager": "kubectl", "operation": "Update", "fieldsV1": fields}]);
    let request = json!({
        "uid": name,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "name": name,
        "namespace": namespace,
        "operation": "CREATE",
        "userInfo": {"username": "benchmark", "groups": ["system:authenticated"]},
        "object": pod,
        "oldObject": null,
        "dryRun": false,
    });
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    review.to_string().into()
}

/// The API server's record of who set what, which is a large part of every real review.
fn fields_of(value: &Value) -> Value {
    let entries = value.as_object().into_iter().flatten();
    let entries = entries.map(|(key, value)| (format!("f:{key}"), fields_of(value)));
    let items = value.as_array().into_iter().flatten();
    let items = items.map(|item| (format!("k:{}", json!({"name": item["name"]})), fields_of(item)));
    Value::Object(entries.chain(items).collect())
}

/// The client's side of TLS.
pub struct Client(Arc<ClientConfig>);

impl Client {
    /// Trusts only the certificates in a PEM file.
    pub fn trusting(authority: &Path) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        for certificate in CertificateDer::pem_file_iter(authority)? {
            roots.add(certificate?)?;
        }
        #[expect(
            deprecated,
            reason = "it has no post-quantum key exchange, but it is what kube uses"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self(Arc::new(config)))
    }

    /// Ends the handshake, so that no request's time includes it.
    pub fn secure(
        &self,
        mut stream: TcpStream,
    ) -> Result<StreamOwned<ClientConnection, TcpStream>> {
        let name = stream.peer_addr()?.ip().into();
        let mut connection = ClientConnection::new(Arc::clone(&self.0), name)?;
        connection.complete_io(&mut stream)?;
        Ok(StreamOwned::new(connection, stream))
    }
}

/// Has `openssl` write a certificate for 127.0.0.1, which is its own authority, and then its key.
pub fn write_certificate(folder: &Path) -> Result<[PathBuf; 2]> {
    let [certificate, key] = ["tls.crt", "tls.key"].map(|name| folder.join(name));
    let mut command = Command::new("openssl");
    command.args(["req", "-x509", "-nodes", "-days", "2", "-subj", "/CN=kubesift"]);
    command.args(["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]);
    command.args(["-addext", "subjectAltName=IP:127.0.0.1"]);
    command.args(["-addext", "basicConstraints=critical,CA:FALSE"]);
    command.arg("-out").arg(&certificate).arg("-keyout").arg(&key);
    let output = command.output().context("cannot run `openssl`")?;
    ensure!(output.status.success(), "openssl: {}", String::from_utf8_lossy(&output.stderr));
    Ok([certificate, key])
}
