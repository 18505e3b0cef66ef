//! Every built-in check on its own examples, through us and through Trivy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{CheckSources, Checks, Finding};

use crate::support::{NOW, value};

struct Example {
    check: String,
    text: &'static str,
    data: &'static str,
    fails: bool,
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for check in kubesift_policies::CHECKS {
        let id = check.module.rego.lines().find_map(|line| line.strip_prefix("#   id: ")).unwrap();
        for (stream, fails) in [(check.fail, true), (check.pass, false)] {
            let example = |text| Example { check: id.into(), text, data: check.data, fails };
            examples.extend(stream.split("\n---\n").map(example));
        }
    }
    examples
}

fn all_checks(data: &str) -> Checks {
    let ids: BTreeSet<_> = examples().into_iter().map(|example| example.check).collect();
    let data = value(if data.is_empty() { "{}" } else { data });
    let (checks, errors) = Checks::compile(&CheckSources {
        data,
        enable: Vec::from_iter(ids),
        ..CheckSources::default()
    });
    assert_eq!(errors, []);
    checks
}

fn described(finding: &Finding) -> String {
    let container =
        finding.container.iter().map(|container| format!(" container={}", container.name));
    let key = finding.key.iter().map(|key| format!(" key={key}"));
    container.chain(key).fold(finding.field.to_string(), |text, part| text + &part)
}

#[test]
fn examples_give_exactly_their_findings() {
    let mut by_data = BTreeMap::new();
    for Example { check, text, data, fails } in examples() {
        let checks = by_data.entry(data).or_insert_with(|| all_checks(data));
        let (object, index) = (value(text), checks.catalog().resolve(&check).unwrap());
        let evaluation = checks.evaluate(object.get(), NOW);
        assert_eq!(evaluation.failures, [], "{text}");
        let mut found: Vec<_> =
            evaluation.findings.iter().filter(|f| f.check == index).map(described).collect();
        let mut expected: Vec<_> =
            text.lines().filter_map(|line| line.strip_prefix("# finding: ")).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{check} on\n{text}");
        assert_eq!(!found.is_empty(), fails, "{check} on\n{text}");

        let (arena, kind) =
            (Arena::new(), object.get().field("kind").and_then(Value::as_str).unwrap());
        let projected = checks.read_set(kind).project(object.get(), &arena);
        assert_eq!(checks.evaluate(projected, NOW), evaluation, "the read set of\n{text}");
    }
}

#[test]
fn the_first_objects_of_a_kind_get_the_verdict_of_later_ones() {
    let (checks, objects) = (all_checks(""), examples());
    let objects = Vec::from_iter(objects.iter().map(|example| value(example.text)));
    for kind in BTreeSet::from_iter(objects.iter().map(|it| it.get().field("kind").unwrap())) {
        let bare = value(&format!("kind: {kind}"));
        (0..33).for_each(|_| drop(checks.evaluate(bare.get(), NOW)));
    }
    for batch in objects.chunks(30) {
        let unplanned = Checks::compile(checks.sources()).0;
        for object in batch {
            let planned = checks.evaluate(object.get(), NOW);
            assert_eq!(unplanned.evaluate(object.get(), NOW), planned, "{object:?}");
        }
    }
}

#[test]
fn every_check_is_described() {
    let checks = all_checks("");
    assert_eq!(
        checks.catalog().iter().filter(|(_, check)| check.id.starts_with("KSV-")).count(),
        79
    );
    for (index, check) in checks.catalog().iter() {
        assert!(
            ![&check.title, &check.description, &check.remediation]
                .iter()
                .any(|text| text.is_empty()),
            "{check:?}"
        );
        assert_ne!(check.severity, kubesift_engine::Severity::Unknown);
        assert_eq!(checks.catalog().resolve(&check.id), Ok(index));
    }
}

#[test]
#[ignore = "needs trivy"]
fn trivy_differs_only_where_an_example_says_so() {
    // Trivy runs a kind's checks on the whole batch, so each batch holds one kind.
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for example in examples().into_iter().filter(|example| example.check.starts_with("K")) {
        let kind = value(example.text).get().field("kind").unwrap().to_string();
        batches.entry((kind, example.data)).or_default().push(example);
    }
    let mut surprises = Vec::new();
    for ((_, data), batch) in batches {
        let failed = trivy_failures(&batch, data);
        for (number, example) in batch.iter().enumerate() {
            let agrees = failed.contains(&(format!("{number}.yaml"), example.check.clone()))
                == example.fails;
            if agrees == example.text.contains("# trivy differs: ") {
                surprises.push(format!("{}:\n{}", example.check, example.text));
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

/// The files and checks that Trivy fails.
fn trivy_failures(batch: &[Example], data: &str) -> BTreeSet<(String, String)> {
    let (manifests, settings) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (number, example) in batch.iter().enumerate() {
        fs::write(manifests.path().join(format!("{number}.yaml")), format!("{}\n", example.text))
            .unwrap();
    }
    let data = value(if data.is_empty() { "{}" } else { data });
    let version = data.get().at(&["k8s", "version"]).and_then(Value::as_str);
    fs::write(settings.path().join("data.json"), data.get().to_string()).unwrap();
    // Given any data, Trivy drops the version.
    let has_data = version.is_none() && data.get().children().len() > 0;
    let data_flag = has_data.then(|| format!("--config-data={}", settings.path().display()));
    let offline = "config --quiet --skip-check-update --skip-version-check --disable-telemetry \
        --cache-backend memory --misconfig-scanners kubernetes --include-deprecated-checks --format json";
    let output = Command::new("trivy")
        .args(offline.split_whitespace())
        .args(["--k8s-version", version.unwrap_or(kubesift_engine::checks::NEWEST_KUBE_VERSION)])
        .args(data_flag)
        .arg(manifests.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let items = |list: &serde_json::Value| list.as_array().cloned().unwrap_or_default();
    let text = |text: &serde_json::Value| text.as_str().unwrap().to_owned();
    let of_file = |file: serde_json::Value| {
        items(&file["Misconfigurations"])
            .into_iter()
            .map(move |found| (text(&file["Target"]), text(&found["ID"])))
    };
    items(&report["Results"]).into_iter().flat_map(of_file).collect()
}
