//! Rego that would run for ever, fill memory or overflow the stack gets an error.

use std::fmt::Write;

use kubesift_engine::audit::{Audit, AuditOptions};
use kubesift_engine::exceptions::{ExceptionSet, MatchOptions};
use kubesift_engine::{Report, value::OwnedValue};

use crate::support::{NOW, answer, custom_checks, value};

const ENDLESS: &str = "package slow
deny contains \"slow\" if {
    input.metadata.name != \"quick\"
    xs := numbers.range(1, 5000)
    some a in xs; some b in xs
    count(numbers.range(a, a + b)) == 0
}
deny contains \"quick\" if input.metadata.name == \"quick\"";

fn audit(names: &[&str]) -> Report {
    let (checks, _) = custom_checks(&[ENDLESS, "package fine\ndeny contains \"fine\""]);
    let exceptions = ExceptionSet::builder(checks.catalog(), NOW).build();
    let options = AuditOptions {
        now: NOW,
        excerpts: false,
        inline_exceptions: false,
        matching: MatchOptions::default(),
    };
    let audit = Audit::new(&checks, &exceptions, options);
    let objects: Vec<OwnedValue> = names
        .iter()
        .map(|name| value(&format!("{{kind: Pod, metadata: {{name: {name}}}}}")))
        .collect();
    let inspected = objects.iter().map(|object| audit.inspect_value(object.get())).collect();
    audit.finish(inspected, Report::default())
}

fn messages(report: &Report) -> Vec<&str> {
    report.findings().map(|(_, finding)| &*finding.message).collect()
}

#[test]
fn a_check_past_its_budget_fails_for_that_object_alone() {
    let report = audit(&["big", "quick"]);
    assert_eq!(messages(&report), ["fine", "fine", "quick"]);
    assert!(
        report.errors[0].message.starts_with("`slow.deny` could not check Pod `big`: evaluation")
    );
}

#[test]
fn a_runaway_check_is_stopped_and_reported_once() {
    let mut names = vec!["big"; 1000];
    names[0] = "quick";
    let report = audit(&names);
    assert_eq!(messages(&report), ["fine"; 1000]);
    assert_eq!(report.errors.len(), 1);
    assert!(report.errors[0].message.starts_with("`slow.deny` was stopped"));
}

fn chain(length: usize, link: impl Fn(usize) -> String) -> String {
    (1..=length).fold(String::new(), |mut text, n| {
        writeln!(text, "{}", link(n)).unwrap();
        text
    })
}

/// With the stack that the command gives its threads.
fn error_of(rules: String) -> String {
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    thread.spawn(move || answer(&rules, r#"{"n": 1}"#, "{}").unwrap_err()).unwrap().join().unwrap()
}

#[test]
fn a_long_chain_of_rules_is_refused() {
    let rules = chain(5000, |n| format!("r{n} := r{} + 1", n - 1));
    assert!(error_of(format!("{rules}r0 := input.n\np := r5000")).contains("nest more than"));
}

#[test]
fn values_that_double_forever_are_refused() {
    let twins = chain(80, |n| format!("a{n} := [a{0}, a{0}]\nb{n} := [b{0}, b{0}]", n - 1));
    let error = error_of(format!("{twins}a0 := input.n\nb0 := input.n\np if a80 == b80"));
    assert!(error.contains("steps"), "{error}");
    for comparison in ["p := {a80: 1, b80: 2}", "p := {1: v | some v in [a80, b80]}"] {
        let error = error_of(format!("{twins}a0 := input.n\nb0 := input.n\n{comparison}"));
        assert!(error.contains("steps"), "{error}");
    }
    let strings = chain(60, |n| format!("s{n} := concat(\"\", [s{0}, s{0}])", n - 1));
    let error = error_of(format!("{strings}s0 := format_int(input.n, 10)\np := s60"));
    assert!(error.contains("MiB"), "{error}");
}

#[test]
fn the_work_inside_a_call_counts() {
    let tests = chain(2000, |n| format!("x != {n}"));
    let calls = "p if { some x in numbers.range(10000, 16000 + input.n); not f(x) }";
    assert!(error_of(format!("f(x) if {{\n{tests}}}\n{calls}")).contains("steps"));
}

#[test]
fn with_statements_that_multiply_are_refused() {
    let twice = |n| format!("r{n} if {{ r{0} with input.a as 1; r{0} with input.b as 1 }}", n - 1);
    let once = |n| format!("r{n} if r{} with input.a as 1", n - 1);
    for rules in [chain(20, twice) + "p := r20", chain(100, once) + "p := r100"] {
        assert!(error_of(format!("r0 if input.a\n{rules}")).contains("too many `with`"));
    }
}

#[test]
fn rules_that_no_check_uses_take_nothing_from_its_limits() {
    let check = "b := input.x\na := v if v := b with input.x as 1\n\
        deny contains \"real\" if a == 1 with input.y as 1\n";
    let twice = |n| format!("h{n} if {{ h{0} with input.a as 1; h{0} with input.b as 1 }}", n - 1);
    let unused = format!("h0 := input.q\n{}test_all if h15\n", chain(15, twice));
    for rules in [format!("{check}{unused}"), format!("{unused}{check}")] {
        let (checks, errors) = custom_checks(&[&format!("package main\n{rules}")]);
        assert!(errors[0].contains("too many `with`"), "{errors:?}");
        let evaluation = checks.evaluate(value("{kind: Pod}").get(), NOW);
        assert_eq!((evaluation.findings.len(), evaluation.failures), (1, vec![]));
    }
}

#[test]
fn findings_are_bounded_like_the_values_they_come_from() {
    let twins = chain(80, |n| format!("a{n} := [a{0}, a{0}]", n - 1));
    let (checks, _) = custom_checks(&[
        &format!("package deep\n{twins}a0 := input.size\ndeny contains a80"),
        "package wide
text := concat(\"\", [input.kind | some _ in numbers.range(1, 100000)])
deny := [text | some _ in numbers.range(1, 100)]",
    ]);
    let evaluation = checks.evaluate(value("{kind: Pod, size: 1}").get(), NOW);
    assert_eq!(evaluation.findings.len(), 1);
    assert_eq!(evaluation.failures[0].message, "its findings take more than 16 MiB");
}

#[test]
fn built_in_checks_finish_on_a_full_config_map() {
    let (checks, _) = kubesift_engine::Checks::compile(&Default::default());
    let many_keys = chain(100_000, |n| format!("  k{n}: val"));
    let many_matches = format!("  a: {}pwd=a", "pw=a,".repeat(200_000));
    for (data, findings) in [(many_keys, 0), (many_matches, 1)] {
        let head = "kind: ConfigMap\nmetadata: {name: a, namespace: b}";
        let evaluation = checks.evaluate(value(&format!("{head}\ndata:\n{data}")).get(), NOW);
        assert_eq!((evaluation.findings.len(), evaluation.failures), (findings, vec![]));
    }
}
