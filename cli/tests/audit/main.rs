//! `audit`, `eval` and `test` as a user calls them: directly, from the manual, a hook or an action.

#[cfg(unix)]
mod integrations;
#[cfg(unix)]
mod manual;

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n  containers:\n  \
    - name: app\n    image: app:1\n    securityContext:\n      privileged: true\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn workspace() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The exit status, stdout and stderr.
fn run(folder: impl AsRef<Path>, line: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubesift"));
    let output = command.args(line.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn audit(folder: impl AsRef<Path>, arguments: &str) -> (i32, Json) {
    let (status, stdout, _) = run(folder, &format!("audit --format json {arguments}"));
    (status, serde_json::from_str(&stdout).unwrap())
}

fn findings<'r>(report: &'r Json, check: &str) -> Vec<&'r Json> {
    report["findings"].as_array().unwrap().iter().filter(|found| found["check"] == check).collect()
}

#[test]
fn a_finding_has_its_container_field_and_place() {
    let files = folder(&[("pod.yaml", POD)]);
    let (status, report) = audit(&files, "pod.yaml");
    let finding = findings(&report, "KSV-0017")[0];
    assert_eq!((status, &finding["container"]), (1, &json!("app")));
    assert_eq!(finding["field"], "spec.containers[0].securityContext.privileged");
    assert_eq!(finding["location"], json!({"file": "pod.yaml", "line": 9, "column": 7}));
}

#[test]
fn bad_input_is_an_error_and_the_rest_is_audited() {
    let stream = format!("apiVersion: v1\nkind: [Pod\n---\n{POD}");
    let files = folder(&[
        ("a.yaml", &stream),
        (".trivyignore", "KSV-9999\nKSV-0017\n"),
        ("c.rego", "package c\ndeny["),
    ]);
    let (status, report) = audit(&files, "a.yaml gone.yaml --checks c.rego");
    let places: Vec<_> = report["errors"]
        .as_array()
        .unwrap()
        .iter()
        .map(|e| (e["file"].as_str().unwrap(), e["line"].is_u64()))
        .collect();
    assert_eq!(
        (status, places),
        (2, vec![(".trivyignore", true), ("a.yaml", true), ("c.rego", true), ("gone.yaml", false)])
    );
    assert_eq!(findings(&report, "KSV-0017")[0]["status"], "excepted");
}

#[test]
fn nothing_to_audit_or_to_check_is_never_a_pass() {
    let files = folder(&[
        ("none/values.yaml", "replicas: 2"),
        ("pod.yaml", POD),
        ("lib.rego", "package lib"),
    ]);
    for arguments in [
        "none",
        "pod.yaml --no-builtin-checks",
        "pod.yaml --checks none",
        "pod.yaml --checks lib.rego --checks none",
        "pod.yaml --enable KSV-9999",
    ] {
        assert_eq!(audit(&files, arguments).0, 2, "{arguments}");
    }
}

#[test]
fn severities_choose_what_runs_and_what_fails() {
    let files = folder(&[("pod.yaml", POD)]);
    assert_eq!(audit(&files, "pod.yaml --fail-on high").0, 1);
    assert_eq!(audit(&files, "pod.yaml --fail-on critical").0, 0);
    let (_, report) = audit(&files, "pod.yaml --severity MEDIUM,HIGH --enable KSV034");
    assert_eq!([findings(&report, "KSV-0011").len(), findings(&report, "KSV-0034").len()], [0, 1]);
}

#[test]
fn an_exception_lapses_at_the_given_time() {
    let files = folder(&[("pod.yaml", POD), (".trivyignore", "KSV-0017 exp:2030-06-30")]);
    let status = |now: &str| {
        findings(&audit(&files, &format!("pod.yaml --now {now}")).1, "KSV-0017")[0]["status"]
            .clone()
    };
    assert_eq!([status("2030-06-29T23:59:59Z"), status("2030-06-30")], ["excepted", "failed"]);
}

#[test]
fn output_does_not_depend_on_the_threads() {
    let with = |threads| {
        run(workspace(), &format!("audit policies/rego --format json --threads {threads}"))
    };
    let one = with(1);
    assert!(one.1.lines().count() > 1000);
    assert_eq!(with(4), one);
}

#[test]
fn checks_in_trivys_style_give_the_findings_that_their_input_lists() {
    let pack = workspace().join("fixtures/checks/trivy-style");
    let (_, report) = audit(&pack, "input.yaml --checks . --no-builtin-checks --kube-version 1.34");
    let input = fs::read_to_string(pack.join("input.yaml")).unwrap();
    let mut expected: Vec<_> =
        input.lines().filter_map(|line| line.split_once("# finding: ")).map(|(_, id)| id).collect();
    let mut found: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| f["check"].as_str().unwrap())
        .collect();
    expected.sort();
    found.sort();
    assert_eq!((found, &report["errors"]), (expected, &json!([])));
}

#[test]
fn eval_prints_a_value_nothing_or_an_error() {
    let module = "package t\np contains x if some x in input.xs\nq := data.limit if input.gone\nr := x if some x in p";
    let files = folder(&[("m.rego", module), ("in.yaml", "xs: [2, 1, 2]")]);
    let eval = |rule: &str| run(&files, &format!("eval {rule} --module m.rego --input in.yaml"));
    assert_eq!(eval("data.t.p"), (0, "[\n  1,\n  2\n]\n".into(), String::new()));
    assert_eq!(eval("data.t.q"), (0, String::new(), String::new()));
    assert_eq!(
        eval("data.t.r"),
        (2, String::new(), "error: `data.t.r` (m.rego:4) gives conflicting values\n".into())
    );
}

#[test]
fn test_runs_a_packs_tests_with_its_data() {
    let (status, stdout, _) = run(workspace(), "test fixtures/checks/other-styles");
    assert_eq!((status, &*stdout), (0, "19 passed, 0 failed, 0 skipped\n"));

    let module = "package t\ntest_data if data.limits.cpu == 2\ntest_wrong if data.limits.cpu == 3";
    let files = folder(&[("t_test.rego", module), ("limits/data.yaml", "cpu: 2")]);
    let (status, stdout, _) = run(&files, "test");
    assert_eq!(
        (status, &*stdout),
        (1, "FAIL  data.t.test_wrong  t_test.rego:3\n1 passed, 1 failed, 0 skipped\n")
    );
    assert_eq!(run(&files, "test --run nothing").0, 2);
}

#[test]
fn checks_see_the_namespace_that_is_given_for_a_manifest_with_none() {
    let files = folder(&[("pod.yaml", &POD.replace(", namespace: shop", ""))]);
    let fired = |arguments| {
        let (_, report) = audit(&files, arguments);
        ["KSV-0037", "KSV-0110"].map(|check| findings(&report, check).len())
    };
    assert_eq!(fired("pod.yaml"), [0, 1]);
    assert_eq!(fired("pod.yaml --namespace shop"), [0, 0]);
    assert_eq!(fired("pod.yaml --namespace kube-system"), [1, 0]);
}

#[test]
fn a_report_never_replaces_a_named_input() {
    let files = folder(&[("pod.yaml", POD)]);
    assert_eq!(run(&files, "audit pod.yaml --output ./pod.yaml").0, 2);
    assert_eq!(fs::read_to_string(files.path().join("pod.yaml")).unwrap(), POD);
}
