//! The commands `exceptions import`, `baseline`, `diff` and `schema`, and `explain` with objects.

mod baseline;
mod diff;
mod explain;
mod import;
mod schema;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A working directory to run the binary in.
struct Project(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.0.path().join(name)).unwrap();
    }

    /// Runs the binary on 1 January 2028, and demands an exit status.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Outcome {
        let outcome = self.attempt(arguments);
        assert_eq!(outcome.status, status, "{arguments}\n{}\n{}", outcome.stdout, outcome.stderr);
        outcome
    }

    fn attempt(&self, arguments: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubesift"));
        command.args(["--now", "2028-01-01"]).args(arguments.split_whitespace());
        let output = command.current_dir(&self.0).env_remove("CLICOLOR_FORCE").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Outcome { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// An audit's findings of one status.
    fn findings(&self, arguments: &str, status: &str) -> BTreeSet<String> {
        let report = self.attempt(&format!("audit --format json {arguments}")).json();
        assert_eq!(report["errors"], serde_json::json!([]));
        let all = report["findings"].as_array().unwrap();
        all.iter().filter(|finding| finding["status"] == status).map(brief).collect()
    }
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }
}

/// `KSV-0022 shop/web app SYS_TIME`, less the parts that a finding lacks.
fn brief(finding: &Value) -> String {
    let object = [&finding["resource"]["namespace"], &finding["resource"]["name"]];
    let object = Vec::from_iter(object.into_iter().filter_map(Value::as_str)).join("/").into();
    let parts = [&finding["check"], &object, &finding["container"], &finding["key"]];
    Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join(" ")
}

/// A Pod with one privileged container, `app`.
fn pod(metadata: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{{metadata}}}\nspec:\n  containers:\n  \
        - name: app\n    image: nginx\n    securityContext:\n      privileged: true\n"
    )
}

/// A native exception for KSV-0017, which finds privileged containers.
fn exception(name: &str, rest_of_spec: &str) -> String {
    format!(
        "---\napiVersion: kubesift.dev/v1alpha1\nkind: ClusterAuditException\n\
        metadata: {{name: {name}}}\nspec: {{checks: [KSV-0017], {rest_of_spec}}}\n"
    )
}

/// A Deployment `web`, and its Pod with a privileged container `proxy` that only the Pod has.
const OWNED: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: d1}
spec: {template: {spec: {containers: [{name: app, image: nginx}]}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-x1
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: d1, controller: true}]
spec:
  containers:
    - {name: app, image: nginx}
    - {name: proxy, image: envoy, securityContext: {privileged: true}}
";
