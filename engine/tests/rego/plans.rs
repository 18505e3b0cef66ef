//! What the compiler knows about a kind before it sees an object.

use kubesift_engine::value::Arena;
use kubesift_engine::{CheckSources, Checks};

use crate::support::{NOW, compile, custom_checks, files, value};

#[test]
fn a_plan_keeps_only_the_checks_that_can_fire() {
    let (checks, errors) = custom_checks(&["package main
import data.lib.kubernetes
deny_pods contains c.name if some c in kubernetes.containers
deny_services contains \"x\" if { {\"Service\", \"Ingress\"}[kubernetes.kind]; input.spec }"]);
    assert_eq!(errors, [""; 0]);
    // Gatekeeper's wrapper hides the kind from `kubernetes.kind`, so those checks stay.
    assert_eq!(checks.live_checks("Service").len(), 2);

    let (checks, _) = custom_checks(&["package main
is(kind) if lower(input.kind) == kind
deny_pods contains \"x\" if { is(\"pod\"); input.spec }
deny_services contains \"x\" if { [\"Service\", \"Ingress\"][_] == input.kind }"]);
    let live = |kind| {
        checks.live_checks(kind).iter().map(|&c| checks.catalog()[c].id.clone()).collect::<Vec<_>>()
    };
    assert_eq!(live("Pod"), ["main.deny_pods"]);
    assert_eq!(live("Ingress"), ["main.deny_services"]);
    assert_eq!(live("Role"), [""; 0]);
}

#[test]
fn an_object_in_a_review_is_still_found() {
    let (checks, _) = custom_checks(&["package main
import data.lib.kubernetes
deny contains c.name if some c in kubernetes.containers"]);
    let pod = "{kind: Pod, spec: {containers: [{name: app}]}}";
    let findings = |object: &str| checks.evaluate(value(object).get(), NOW).findings.len();
    assert_eq!(findings("{kind: Service}"), 0);
    assert_eq!(findings(&format!("{{kind: Service, review: {{object: {pod}}}}}")), 1);
}

#[test]
fn constants_are_worked_out_before_any_input() {
    let rules =
        "package t\nsquares := {(n * n) | some n in numbers.range(1, 9)}\np if input.n in squares";
    let program = compile(&[rules], "data.t.p", "{}").unwrap().specialise(None);
    assert_eq!(program.rules.len(), 2, "the entry and `p`");
}

#[test]
fn built_in_checks_read_neither_replicas_nor_status() {
    let (checks, _) = Checks::compile(&CheckSources::default());
    let deployment = |replicas: u32, image: &str| {
        let object = value(&format!(
            "{{kind: Deployment, metadata: {{name: a, resourceVersion: '{replicas}'}}, status: {{ready: {replicas}}},
              spec: {{replicas: {replicas}, template: {{spec: {{containers: [{{image: {image}}}]}}}}}}}}"
        ));
        checks.read_set("Deployment").project(object.get(), &Arena::new()).to_string()
    };
    assert_eq!(deployment(1, "a"), deployment(2, "a"));
    assert_ne!(deployment(1, "a"), deployment(1, "b"));
    assert!(!checks.reads_clock("Deployment"));
}

#[test]
fn the_digest_follows_content_and_not_order() {
    let digest = |modules: &[&str]| {
        Checks::compile(&CheckSources { modules: files(modules), ..CheckSources::default() })
            .0
            .digest()
    };
    let (a, b) = ("package a\ndeny contains 1", "package b\ndeny contains 1");
    assert_eq!(digest(&[a, b]), digest(&[b, a]));
    assert_ne!(digest(&[a, b]), digest(&[a, "package b\ndeny contains 2"]));
}

#[test]
fn a_module_that_only_an_exception_uses_is_neither_idle_nor_in_the_digest() {
    let check = "package main\ndeny contains \"x\" if data.near.holds";
    let exception = "package main\nexception contains [\"\"] if data.far.holds";
    let compiled = |near: &str, far: &str| {
        let [near, far] = [("near", near), ("far", far)]
            .map(|(name, kind)| format!("package {name}\nholds if input.kind == \"{kind}\""));
        custom_checks(&[check, exception, &near, &far, "package idle\nholds := true"]).0
    };
    let checks = compiled("Pod", "Pod");
    let idle = Vec::from_iter(checks.warnings().iter().map(|it| it.file.as_deref()));
    assert_eq!(idle, [Some("m4.rego")]);
    assert_eq!(checks.digest(), compiled("Pod", "Job").digest());
    assert_ne!(checks.digest(), compiled("Job", "Pod").digest());
}
