//! Users' checks, in Trivy's conventions and conftest's.

use kubesift_engine::checks::FailureCause;
use kubesift_engine::checks::testing::{self, Verdict};
use kubesift_engine::value::OwnedValue;
use kubesift_engine::{CheckSources, Checks, Severity};

use crate::support::{NOW, custom_checks, files, value};

const POD: &str =
    "{kind: Pod, metadata: {name: web}, spec: {securityContext: {runAsUser: 0}, containers: [
    {name: a, image: 'a:1', securityContext: {privileged: true}},
    {name: b, image: 'b:1', securityContext: {privileged: true}}]}}";

/// Each finding as `ID container field: message`.
fn findings(checks: &Checks) -> Vec<String> {
    let evaluation = checks.evaluate(value(POD).get(), NOW);
    let line = |f: &kubesift_engine::Finding| {
        let container = f.container.as_ref().map_or("-", |container| &container.name);
        format!("{} {container} {}: {}", checks.catalog()[f.check].id, f.field, f.message)
    };
    evaluation.findings.iter().map(line).collect()
}

#[test]
fn each_conftest_rule_is_a_check() {
    let (checks, errors) = custom_checks(&["package main
deny[msg] { msg := \"set\" }
deny_keyed[msg] if msg := \"object\"
violation[{\"msg\": \"gatekeeper\"}] { true }
warn_flag { input.kind == \"Pod\" }
default deny_off = false
denying[msg] { msg := \"no check\" }"]);
    assert_eq!(errors, [""; 0]);
    assert_eq!(
        findings(&checks),
        [
            "main.deny - : set",
            "main.deny_keyed - : object",
            "main.violation - : gatekeeper",
            "main.warn_flag - : the check failed"
        ]
    );
    let severity = |id| checks.catalog()[checks.catalog().resolve(id).unwrap()].severity;
    assert_eq!(
        [severity("main.deny"), severity("main.warn_flag")],
        [Severity::High, Severity::Low]
    );
}

#[test]
fn a_cause_gives_the_container_and_field() {
    let (checks, _) = custom_checks(&[
        "# METADATA
# custom: {id: U1, severity: low}
package u
import data.lib.kubernetes
deny contains result.new(\"equal causes\", c.securityContext) if some c in input.spec.containers
deny_copy contains result.new(\"copy\", c) if { some c in kubernetes.containers; c.name == \"b\" }",
    ]);
    assert_eq!(
        findings(&checks),
        [
            "U1 a spec.containers[0].securityContext: equal causes",
            "U1 b spec.containers[1]: copy",
            "U1 b spec.containers[1].securityContext: equal causes",
        ]
    );
}

#[test]
fn selectors_choose_kinds_and_other_scanners_checks_are_reported() {
    let module = |package: &str, selector: &str| {
        format!(
            "package {package}\n__rego_metadata__ := {{\"id\": \"{package}\"}}\n__rego_input__ := {{\"selector\": [{selector}]}}\ndeny[m] {{ m := \"x\" }}"
        )
    };
    let (checks, errors) = custom_checks(&[
        &module("pods", r#"{"type": "kubernetes", "subtypes": [{"kind": "pod"}]}"#),
        &module("roles", r#"{"type": "kubernetes", "subtypes": [{"kind": "role"}]}"#),
        &module("docker", r#"{"type": "dockerfile"}"#),
        "package typo\ndenny[m] { m := \"x\" }",
    ]);
    assert_eq!((errors, findings(&checks)), (vec![], vec!["pods - : x".to_owned()]));
    let warnings: Vec<_> = checks.warnings().iter().map(ToString::to_string).collect();
    assert!(warnings[0].starts_with("m2.rego:1:1: `docker` never runs"), "{warnings:?}");
    assert!(warnings[1].starts_with("m3.rego:1:1: this module never runs"), "{warnings:?}");
}

#[test]
fn a_broken_library_fails_its_users_and_no_others() {
    let (checks, errors) = custom_checks(&[
        "package lib.broken\nallowed if {",
        "package a\nimport data.lib.broken\ndeny contains \"a\" if broken.allowed",
        "package b\ndeny contains \"b\"",
        "package c\ndeny contains m if { m := }",
    ]);
    assert_eq!(errors.len(), 2, "{errors:?}");
    assert_eq!(findings(&checks), ["b.deny - : b"]);
    let failures = checks.evaluate(value(POD).get(), NOW).failures;
    let failed: Vec<_> =
        failures.iter().map(|f| (&*checks.catalog()[f.check].id, f.cause)).collect();
    assert_eq!(failed, [("a.deny", FailureCause::Broken), ("c.deny", FailureCause::Broken)]);
}

#[test]
fn a_users_library_replaces_ours_for_their_modules_alone() {
    let modules = files(&[
        "package lib.kubernetes\nname := \"theirs\"",
        "package kubesift.lib.workload\ncontainers := []",
        "package u\nimport data.lib.kubernetes\ndeny contains kubernetes.name",
    ]);
    let (checks, errors) = Checks::compile(&CheckSources { modules, ..CheckSources::default() });
    assert_eq!(errors, []);
    let found = findings(&checks);
    assert!(found.contains(&"u.deny - : theirs".to_owned()));
    assert_eq!(found.iter().filter(|line| line.starts_with("KSV-0017")).count(), 2);
}

#[test]
fn tests_run_one_definition_at_a_time_and_name_failed_cases() {
    let module = "package t
test_twice if true
test_twice if false
test_clash if clash
todo_test_later if false
group.test_inside if false
test_even[name] if { some name, n in {\"two\": 2, \"three\": 3}; n % 2 == 0 }
clash := 1
clash := 2";
    let (results, problems) = testing::run(files(&[module]), &OwnedValue::default(), NOW, |_| true);
    assert_eq!(problems, []);
    let verdicts: Vec<_> =
        results.iter().map(|result| (&result.name[7..], result.verdict.clone())).collect();
    assert_eq!(
        verdicts,
        [
            ("test_twice", Verdict::Pass),
            ("test_twice#01", Verdict::Fail(vec![])),
            (
                "test_clash",
                Verdict::Error("`data.t.clash` (m0.rego:8) gives conflicting values".into())
            ),
            ("todo_test_later", Verdict::Skip),
            ("group.test_inside", Verdict::Fail(vec![])),
            ("test_even", Verdict::Fail(vec!["three".into()])),
        ]
    );
}

fn warnings(checks: &Checks) -> Vec<&str> {
    checks.warnings().iter().map(|warning| &*warning.message).collect()
}

#[test]
fn results_of_any_shape_keep_their_messages_and_settings_are_none() {
    let (checks, _) = custom_checks(&["package main
deny := {\"message\": \"one\", \"code\": 7}
deny_each[c.name] contains c.image if some c in input.spec.containers
default deny_unset := null
warn_threshold := 5"]);
    assert_eq!(
        findings(&checks),
        ["main.deny - : one", "main.deny_each - : a:1", "main.deny_each - : b:1"]
    );
}

#[test]
fn a_check_for_another_tools_input_is_reported_and_off() {
    let (checks, _) = custom_checks(&[
        "package gate\nviolation[m] { input.review.object.kind == input.parameters.kind; m := \"x\" }",
        "package all\ndeny contains f.path if { some f in input; f.contents.kind == \"Pod\" }",
        "package both\nimport data.lib.kubernetes\ndeny contains kubernetes.name",
        "package always\ndeny contains \"bare\" if not input.review",
    ]);
    let warnings = warnings(&checks);
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].starts_with("`gate.violation` never runs: it reads only `input.review`"));
    assert!(warnings[1].starts_with("`all.deny` never runs: it reads a list of files"));
    assert_eq!(findings(&checks), ["always.deny - : bare", "both.deny - : web"]);
}

#[test]
fn a_missing_library_or_a_misspelt_rule_of_one_is_reported() {
    let (checks, _) = custom_checks(&["package u
import data.lib.core
import data.lib.kubernetes
deny contains core.name if core.kind == \"Pod\"
deny contains kubernetes.object.kind if kubernetes.is_pods
deny contains \"optional data\" if data.settings.strict"]);
    assert_eq!(
        warnings(&checks),
        [
            "nothing defines `data.lib.core`, so it is always undefined",
            "nothing defines `data.lib.kubernetes.is_pods`, so it is always undefined"
        ]
    );
}

#[test]
fn what_other_tools_say_of_the_file_is_refused_with_its_line() {
    for (import, body, name) in [
        ("", "endswith(data.conftest.file.name, \"a\")", "`data.conftest.file`"),
        ("import data.conftest", "conftest.file.dir == \"a\"", "`data.conftest.file`"),
        ("import data.conftest.file", "count(file) > 0", "`data.conftest.file`"),
        ("", "object.get(data.conftest, [\"file\", \"name\"], 1)", "`data.conftest.file`"),
        ("", "c := data.conftest; c.file.name", "`data.conftest.file`"),
        ("", "k := \"file\"; data.conftest[k].name", "`data.conftest.file`"),
        ("import data.conftest as c", "count(c) > 0", "`data.conftest.file`"),
        ("", "input.spec[\"__defsec_metadata\"].startline > 0", "`__defsec_metadata`"),
    ] {
        let module = format!("package u\n{import}\ndeny contains \"x\" if {{\n{body}\n}}");
        let (_, errors) = custom_checks(&[&module]);
        let [error] = &errors[..] else { panic!("{body}: {errors:?}") };
        assert!(error.contains(":4:") && error.contains(name), "{error}");
    }
    let guarded = "package u\ndeny contains k if { input.spec[k]; k != \"__defsec_metadata\" }";
    assert_eq!(custom_checks(&[guarded]).1, [""; 0]);
    let other_key = "package u\nimport data.conftest\ndeny contains conftest.team\n\
        test_team if deny with data.conftest as {\"team\": \"a\"}";
    assert_eq!(custom_checks(&[other_key]).1, [""; 0]);
    let whole = "package u\ndeny contains c.team if c := data.conftest";
    assert_eq!(custom_checks(&[whole, "package conftest\nteam := \"a\""]).1, [""; 0]);
}

#[test]
fn metadata_above_a_rule_describes_its_check() {
    let (checks, errors) = custom_checks(&["package main
# METADATA
# title: Own
# custom: {id: R1, severity: critical}
deny_one contains \"x\"

# METADATA
# custom: {id: R2, severity: medium}
warn contains \"y\"

warn contains \"z\""]);
    assert_eq!(errors, [""; 0]);
    let check = |name| &checks.catalog()[checks.catalog().resolve(name).unwrap()];
    let one = check("main.deny_one");
    assert_eq!((&*one.id, &*one.title, one.severity), ("R1", "Own", Severity::Critical));
    assert_eq!(check("main.warn").severity, Severity::Medium);
}
