//! Exceptions in Rego, with the built-in checks' real names.

mod agreement;
mod config_map;
mod conversion;
mod faults;
mod policy;
mod selectivity;
mod sources;

use std::sync::LazyLock;

use kubesift_engine::audit::{Audit, AuditOptions};
use kubesift_engine::exceptions::{ExceptionSet, MatchOptions};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::value::{Arena, OwnedValue};
use kubesift_engine::{CheckSources, Checks, Finding, Report};
use serde_json::json;

use crate::support::now;

static BUILTIN: LazyLock<Checks> = LazyLock::new(|| Checks::compile(&CheckSources::default()).0);

const READ_ONLY: &str = "KSV-0014";
const HEADER: &str = "package builtin.kubernetes.KSV014\nimport data.lib.kubernetes\n";

fn custom(module: &str) -> Checks {
    let modules = vec![SourceFile::new("checks.rego", module.to_owned())];
    let sources = CheckSources { builtin: false, modules, ..CheckSources::default() };
    let (checks, errors) = Checks::compile(&sources);
    assert_eq!(errors, []);
    checks
}

fn load(checks: &Checks, files: &[(&str, &str)]) -> ExceptionSet {
    let mut builder = ExceptionSet::builder(checks.catalog(), now()).with_checks(checks);
    files.iter().for_each(|(name, text)| builder.add_file(name, text));
    builder.build()
}

/// The set of some rules in the package of `KSV-0014`. They start on line 3.
fn legacy(rules: &str) -> ExceptionSet {
    load(&BUILTIN, &[("read_only.rego", &format!("{HEADER}{rules}"))])
}

/// The set of one exception to `KSV-0014`, followed by its helpers.
fn with_body(body: &str, helpers: &str) -> ExceptionSet {
    legacy(&format!("exception contains [\"\"] if {{ {body} }}\n{helpers}"))
}

fn value(json: &serde_json::Value) -> OwnedValue {
    OwnedValue::build(|arena: &Arena| {
        kubesift_engine::manifest::documents(arena.bump().alloc_str(&json.to_string()), arena)
            .map(|document| document.unwrap().value)
            .next()
            .unwrap()
    })
}

fn workload(kind: &str, namespace: &str, name: &str) -> serde_json::Value {
    let spec =
        json!({"containers": [{"name": "app", "image": format!("images.example/{name}:1")}]});
    json!({
        "apiVersion": "v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "uid": name, "labels": {"app": name}},
        "spec": if kind == "Pod" { spec } else { json!({"template": {"spec": spec}}) },
    })
}

fn read_only() -> [Finding; 1] {
    [Finding::new(BUILTIN.catalog().resolve(READ_ONLY).unwrap())]
}

fn audit(checks: &Checks, set: &ExceptionSet, objects: &[serde_json::Value]) -> Report {
    let matching = MatchOptions::default();
    let options = AuditOptions { now: now(), excerpts: false, inline_exceptions: false, matching };
    let audit = Audit::new(checks, set, options);
    let inspected = objects.iter().map(|object| audit.inspect_value(value(object).get())).collect();
    audit.finish(inspected, Report::default())
}

/// `CHECK NAME` for each excepted finding.
fn excepted(report: &Report) -> Vec<String> {
    let covered = report.findings().filter(|(_, finding)| finding.exception.is_some());
    let mut names: Vec<_> = covered
        .map(|(object, own)| format!("{} {}", report.catalog[own.check].id, object.resource.name))
        .collect();
    names.dedup();
    names
}

/// What a set excepts of the Pods `web` in `shop` and `log` in `infra`.
fn on_two_pods(checks: &Checks, set: &ExceptionSet) -> Vec<String> {
    excepted(&audit(
        checks,
        set,
        &[workload("Pod", "shop", "web"), workload("Pod", "infra", "log")],
    ))
}
