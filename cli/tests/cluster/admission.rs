//! The admission webhook, registered as the chart does it but at a loopback URL.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use kubesift_benches::admission::{Client, Reviews, review, write_certificate};
use kubesift_testbed::{ApiError, Operator, free_ports, wait_for};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::chart::{parse, render};
use crate::rig::Rig;

const WEBHOOKS: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
const EXCEPTIONS: &str = "apis/kubesift.dev/v1alpha1";
const APPS: &str = "apis/apps/v1";
const DENY: [&str; 2] = ["--admission-mode=deny", "--admission-controllers=control-plane"];

/// An operator that the API server asks about one namespace.
struct Gate<'r> {
    rig: &'r Rig,
    operator: Operator,
    address: SocketAddr,
    certificate: PathBuf,
    folder: TempDir,
}

impl<'r> Gate<'r> {
    fn open(rig: &'r Rig, arguments: &[&str]) -> Result<Self> {
        let (folder, [port]) = (tempfile::tempdir()?, free_ports()?);
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        let [certificate, key] = write_certificate(folder.path())?;
        let own = [
            format!("--admission-addr={address}"),
            format!("--tls-cert={}", certificate.display()),
            format!("--tls-key={}", key.display()),
        ];
        let operator = rig.operator(&[&own.each_ref().map(String::as_str), arguments].concat())?;

        // With `Fail`, an error of ours cannot pass for an admission.
        let admission = json!({"enabled": true, "failurePolicy": "Fail", "timeoutSeconds": 30});
        let values = json!({"admission": admission, "targetNamespaces": [rig.namespace]});
        let mut configuration = rendered(&values, "ValidatingWebhookConfiguration")?;
        configuration["metadata"]["name"] = rig.namespace.into();
        let webhook = &mut configuration["webhooks"][0];
        let authority = BASE64_STANDARD.encode(fs::read(&certificate)?);
        webhook["clientConfig"] =
            json!({"url": format!("https://{address}/validate"), "caBundle": authority});
        rig.plane.create(WEBHOOKS, &configuration)?;

        let gate = Self { rig, operator, address, certificate, folder };
        wait_for("the API server to ask", || {
            let _ = rig.plane.create(&gate.pods("?dryRun=All"), &pod("probe", false));
            (gate.reviews("") > 0).then_some(())
        })?;
        Ok(gate)
    }

    fn pods(&self, rest: &str) -> String {
        self.rig.path("api/v1", &format!("pods{rest}"))
    }

    fn create(&self, pod: &Value) -> Result<Value, ApiError> {
        self.rig.plane.create(&self.pods(""), pod)
    }

    /// How many reviews had a verdict that starts so.
    fn reviews(&self, verdict: &str) -> u64 {
        let series = format!("kubesift_admission_duration_seconds_count{{verdict=\"{verdict}");
        self.operator.metric(&series)
    }

    /// Creates an exception for both checks that a privileged container fails, and waits for it.
    fn except(&self, name: &str, mut matching: Value) -> Result<String> {
        matching["namespaces"] = json!([self.rig.namespace]);
        let all = format!("/{EXCEPTIONS}/clusterauditexceptions");
        let name = format!("{}-{name}", self.rig.namespace);
        let exception = json!({
            "apiVersion": "kubesift.dev/v1alpha1",
            "kind": "ClusterAuditException",
            "metadata": {"name": name},
            "spec": {"checks": ["KSV-0014", "KSV-0017"], "match": matching, "reason": "known"},
        });
        self.rig.plane.create(&all, &exception)?;
        let path = format!("{all}/{name}");
        wait_for("its status", || self.rig.plane.get(&path).ok()?.get("status").cloned())?;
        Ok(path)
    }

    /// The whole answer to a request on a new connection.
    fn send(&self, authority: &Path, announced: usize, body: &[u8]) -> Result<String> {
        let mut stream = Client::trusting(authority)?.secure(TcpStream::connect(self.address)?)?;
        write!(stream, "POST /validate HTTP/1.0\r\nContent-Length: {announced}\r\n\r\n")?;
        stream.write_all(body)?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer)?;
        Ok(answer)
    }
}

impl Drop for Gate<'_> {
    fn drop(&mut self) {
        let _ = self.rig.plane.delete(&format!("{WEBHOOKS}/{}", self.rig.namespace));
    }
}

fn rendered(values: &Value, kind: &str) -> Result<Value> {
    let objects = parse(&render(values)?)?;
    objects.into_iter().find(|object| object["kind"] == kind).with_context(|| kind.to_owned())
}

fn container(name: &str, privileged: bool) -> Value {
    let context = json!({"privileged": privileged, "readOnlyRootFilesystem": true});
    json!({"name": name, "image": "app:1", "securityContext": context})
}

fn pod(name: &str, privileged: bool) -> Value {
    let spec = json!({"containers": [container("app", privileged)]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

#[track_caller]
fn refusal(outcome: Result<Value, ApiError>) -> String {
    let error = outcome.expect_err("it was admitted");
    assert!(error.is_forbidden() && error.message.contains("denied the request"), "{error}");
    error.message
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn it_warns_by_default_on_a_standby_too_and_outlasts_bad_reviews_and_certificates() -> Result<()> {
    let rig = Rig::new("warned")?;
    let leader = rig.operator(&["--leader-elect"])?;
    wait_for("a leader", || (leader.metric("kubesift_leader") == 1).then_some(()))?;
    let gate = Gate::open(&rig, &["--leader-elect"])?;
    assert_eq!(gate.operator.metric("kubesift_leader"), 0);
    let create = |name, privileged| {
        let arguments = ["create", "--warnings-as-errors", "--namespace=warned", "--filename=-"];
        rig.plane.kubectl(&arguments, &pod(name, privileged).to_string())
    };
    create("sound", false)?;
    let printed = create("loud", true).expect_err("no warning").to_string();
    assert!(printed.contains("Warning: KSV-0017 (HIGH) in container `app` at spec."), "{printed}");
    rig.plane.get(&gate.pods("/loud"))?;

    let first = gate.folder.path().join("first.crt");
    fs::copy(&gate.certificate, &first)?;
    let client = Client::trusting(&first)?;
    let mut stalled = client.secure(TcpStream::connect(gate.address)?)?;
    stalled.write_all(b"POST /validate HTTP/1.1\r\nContent-Length: 100\r\n\r\n{")?;
    let malformed = gate.send(&first, 7, b"hunter2")?;
    assert!(malformed.contains(" 400 ") && malformed.contains("not valid JSON"), "{malformed}");
    let oversized = gate.send(&first, 21 << 20, b"")?;
    assert!(oversized.contains(" 413 ") && oversized.contains("larger than 20 MiB"), "{oversized}");
    let (address, duration) = (gate.address, Duration::from_secs(1));
    let reviews = Reviews { address, authority: &first, namespace: "warned", rate: 100, duration };
    let before = gate.reviews("");
    let measured = reviews.measure()?;
    assert_eq!((measured.refused, gate.reviews("") - before), (0, measured.requests() as u64));

    let body = review("warned", 1);
    let is_served = |authority: &Path| {
        gate.send(authority, body.len(), &body).is_ok_and(|answer| answer.contains("KSV-0017"))
    };
    let [next, _] = write_certificate(&tempfile::tempdir_in(gate.folder.path())?.keep())?;
    fs::copy(&next, &gate.certificate)?;
    let errors = || gate.operator.metric("kubesift_admission_certificate_errors_total");
    wait_for("a certificate without its key to be refused", || (errors() > 0).then_some(()))?;
    assert!(is_served(&first) && !is_served(&next));
    fs::copy(next.with_extension("key"), gate.certificate.with_extension("key"))?;
    wait_for("the next certificate", || is_served(&next).then_some(()))?;
    assert!(!is_served(&first));
    assert!(!gate.operator.process.log().contains("hunter2"));
    Ok(())
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn it_refuses_what_is_added_and_locks_nothing_out() -> Result<()> {
    let rig = Rig::new("denied")?;
    let mut held = pod("held", true);
    held["metadata"]["finalizers"] = json!(["example.com/hold"]);
    rig.plane.create(&rig.path("api/v1", "pods"), &held)?;
    let (gate, plane) = (Gate::open(&rig, &DENY)?, &rig.plane);

    gate.create(&pod("sound", false))?;
    let message = refusal(gate.create(&pod("loud", true)));
    for part in ["KSV-0017", "`app`", "securityContext.privileged", "ClusterAuditException"] {
        assert!(message.contains(part), "{message}");
    }
    refusal(plane.create(&gate.pods("?dryRun=All"), &pod("loud", true)));

    let image = json!([{"name": "app", "image": "app:2"}]);
    let patch = json!({"spec": {"containers": image}}).to_string();
    let patched = plane.kubectl(&["-n", "denied", "patch", "pod", "held", "-p", &patch], "");
    assert!(patched.expect_err("a new image").to_string().contains("KSV-0017"));
    plane.patch(&gate.pods("/held/status"), &json!({"status": {"phase": "Running"}}))?;
    plane.delete(&gate.pods("/held"))?;
    plane.patch(&gate.pods("/held"), &json!({"metadata": {"finalizers": null}}))?;
    assert!(plane.get(&gate.pods("/held")).is_err_and(|error| error.is_not_found()));

    gate.except("tool", json!({"names": ["tool"], "containers": ["app"]}))?;
    gate.create(&pod("tool", true))?;
    let debug = |name: &str, privileged| {
        let patch = json!({"spec": {"ephemeralContainers": [container("debug", privileged)]}});
        plane.patch(&gate.pods(&format!("/{name}/ephemeralcontainers")), &patch)
    };
    assert!(refusal(debug("tool", true)).contains("`debug`"));
    debug("tool", false)?;

    let roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles";
    let mut wide = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]});
    plane.patch(&format!("{roles}/kubesift.kubesift?dryRun=All"), &wide)?;
    wide["metadata"] = json!({"generateName": "wide-"});
    refusal(plane.create(&format!("{roles}?dryRun=All"), &wide));
    Ok(())
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn an_owner_counts_for_its_controller_alone_and_after_its_exception_expires() -> Result<()> {
    let rig = Rig::new("owned")?;
    let (gate, plane) = (Gate::open(&rig, &DENY)?, &rig.plane);
    let exception =
        gate.except("agents", json!({"kinds": ["Deployment"], "names": ["agent-*"]}))?;

    // Each ReplicaSet and Pod is made at once, often before the operator has seen its owner.
    for number in 0..10 {
        let name = format!("agent-{number}");
        let labels = json!({"app": name});
        let template = json!({"metadata": {"labels": labels}, "spec": pod("", true)["spec"]});
        let spec = json!({"selector": {"matchLabels": labels}, "template": template});
        plane.create(
            &rig.path(APPS, "deployments"),
            &json!({"metadata": {"name": name}, "spec": spec}),
        )?;
    }
    rig.wait_for_pods(13)?;
    // A busy machine may delay a watch past a review's wait, and then its controller tries again.
    let late = gate.reviews("refused");
    let waited = gate.operator.metric("kubesift_admission_waits");
    assert!(late == 0 || late < waited, "no wait helped: {late} of {waited} were refused");
    assert_eq!(gate.reviews("error"), 0);

    let real = rig.items(&gate.pods("?labelSelector=app%3Dagent-0")).pop().context("no Pod")?;
    let mut claimant = pod("claimant", true);
    claimant["metadata"]["ownerReferences"] = real["metadata"]["ownerReferences"].clone();
    refusal(gate.create(&claimant));
    let name = real["metadata"]["name"].as_str().context("no name")?;
    let debug = json!({"spec": {"ephemeralContainers": [container("debug", true)]}});
    refusal(plane.patch(&gate.pods(&format!("/{name}/ephemeralcontainers")), &debug));

    plane.patch(&exception, &json!({"spec": {"expires": "2001-01-01"}}))?;
    let has_expired = || Some(plane.get(&exception).ok()?["status"]["state"] == "Expired");
    wait_for("the expiry", || has_expired()?.then_some(()))?;
    let warned = gate.reviews("warned");
    plane.delete(&gate.pods(&format!("/{name}")))?;
    plane.patch(&rig.path(APPS, "deployments/agent-1/scale"), &json!({"spec": {"replicas": 2}}))?;
    rig.wait_for_pods(14)?;
    assert!(gate.reviews("warned") >= warned + 2);
    assert_eq!(gate.reviews("refused"), late + 2);
    Ok(())
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn what_the_api_server_adds_to_a_pod_stops_neither_its_controller_nor_its_orphaning() -> Result<()>
{
    let rig = Rig::new("completed")?;
    let (plane, all) = (&rig.plane, rig.path(APPS, "replicasets"));
    for (name, asks_for_token) in [("asking", Some(true)), ("silent", None)] {
        let (labels, mut spec) = (json!({"app": name}), pod("", false)["spec"].take());
        spec["hostNetwork"] = true.into();
        spec["automountServiceAccountToken"] = asks_for_token.into();
        spec["containers"][0]["ports"] = json!([{"containerPort": 9100}]);
        let template = json!({"metadata": {"labels": labels}, "spec": spec});
        let spec =
            json!({"replicas": 0, "selector": {"matchLabels": labels}, "template": template});
        plane.create(&all, &json!({"metadata": {"name": name}, "spec": spec}))?;
    }
    let gate = Gate::open(&rig, &[DENY[0], DENY[1], "--fail-on=MEDIUM"])?;
    let refused = gate.reviews("refused");
    for name in ["asking", "silent"] {
        plane.patch(&format!("{all}/{name}/scale"), &json!({"spec": {"replicas": 1}}))?;
    }
    rig.wait_for_pods(5)?;
    // Without an owner, the mount of the token counts against the Pod.
    plane.kubectl(
        &["-n=completed", "delete", "rs/silent", "--cascade=orphan", "--timeout=60s"],
        "",
    )?;
    assert_eq!(gate.reviews("refused"), refused);
    Ok(())
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn a_thousand_refusals_cause_no_request_and_no_log_line() -> Result<()> {
    let rig = Rig::new("refused")?;
    let gate = Gate::open(&rig, &DENY)?;
    // An exception's count is written a few seconds after the reports.
    std::thread::sleep(Duration::from_secs(6));
    gate.operator.settle()?;
    let (mut requests, log) = (rig.plane.audit_log(&rig.account)?, gate.operator.process.log());
    let (plane, pods) = (&*rig.plane, gate.pods(""));
    let nameless = json!({"metadata": {"generateName": "flood-"}, "spec": pod("", true)["spec"]});
    std::thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| (0..100).for_each(|_| _ = refusal(plane.create(&pods, &nameless))));
        }
    });
    gate.operator.settle()?;
    assert_eq!(gate.reviews("refused"), 1000);
    let mut requests = requests.take()?;
    requests.retain(|request| request.verb != "watch");
    assert_eq!((requests, gate.operator.process.log()), (Vec::new(), log));
    Ok(())
}

#[test]
#[ignore = "needs etcd, the Kubernetes servers, helm and openssl"]
fn a_profile_refuses_at_every_severity_and_follows_its_file() -> Result<()> {
    let (rig, file) = (Rig::new("profiled")?, tempfile::NamedTempFile::new()?);
    let extend = |base: &str| {
        let control =
            json!({"id": "own", "name": "Own", "severity": "LOW", "checks": [{"id": "KSV-0017"}]});
        let spec = json!({"id": "own", "title": "Own", "extends": base, "controls": [control]});
        fs::write(&file, json!({"spec": spec}).to_string())
    };
    extend("pss-baseline")?;
    let gate = Gate::open(&rig, &[DENY[0], &format!("--profile={}", file.path().display())])?;
    let create = || rig.plane.create(&gate.pods("?dryRun=All"), &pod("plain", false));
    create()?;
    extend("pss-restricted")?;
    let message = refusal(Err(wait_for("the new profile", || create().err())?));
    assert!(message.contains("(LOW)"), "{message}");
    fs::write(&file, "spec: [")?;
    wait_for("the fault", || (gate.operator.metric("kubesift_load_errors") > 0).then_some(()))?;
    assert!(refusal(create()).contains("could not run"));
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn the_chart_fails_open_exempts_itself_and_mounts_its_certificate() -> Result<()> {
    assert!(!render(&json!({}))?.contains("admission"));
    let generated = json!({"admission": {"enabled": true}, "checks": {"profile": "pss-baseline"}});
    let arguments = rendered(&generated, "Deployment")?.to_string();
    assert!(arguments.contains("--profile=pss-baseline") && !arguments.contains("--fail-on"));
    let configuration = rendered(&generated, "ValidatingWebhookConfiguration")?;
    let webhook = &configuration["webhooks"][0];
    assert_eq!([&webhook["failurePolicy"], &webhook["sideEffects"]], ["Ignore", "None"]);
    assert_eq!(webhook["timeoutSeconds"], 3);
    let exempt = &webhook["namespaceSelector"]["matchExpressions"][0];
    assert_eq!(exempt["values"], json!(["kubesift", "kube-system"]));
    assert!(exempt["operator"] == "NotIn" && webhook.get("objectSelector").is_none());

    let managed =
        json!({"admission": {"enabled": true, "certificate": {"source": "cert-manager"}}});
    for values in [&generated, &managed] {
        let objects = parse(&render(values)?)?;
        let of_kind = |kind: &'static str| objects.iter().filter(move |it| it["kind"] == kind);
        let pod = &of_kind("Deployment").next().context("no Pod")?["spec"]["template"]["spec"];
        let secret = &pod["volumes"][0]["secret"]["secretName"];
        let made = of_kind("Secret").map(|it| &it["metadata"]["name"]);
        let issued = of_kind("Certificate").map(|it| &it["spec"]["secretName"]);
        assert_eq!(made.chain(issued).filter(|name| *name == secret).count(), 1);
        assert!(objects.iter().all(|object| !object["rules"].to_string().contains("secrets")));
        for secret in of_kind("Secret") {
            let own = of_kind("ValidatingWebhookConfiguration").next().context("no webhook")?;
            assert_eq!(own["webhooks"][0]["clientConfig"]["caBundle"], secret["data"]["ca.crt"]);
        }
    }
    Ok(())
}
