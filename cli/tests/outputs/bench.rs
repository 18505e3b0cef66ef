//! `kubesift bench`. Nothing here depends on how long anything takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use kubesift::bench::results::{CheckCost, Results, Study, Unindexed};
use kubesift::bench::{html, plot, table};
use kubesift::output::Palette;
use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  template:
    spec:
      containers: [{name: app, image: 'web:1'}]
";

const CHECK: &str = r#"package main
deny contains msg if {
    some container in input.spec.template.spec.containers
    msg := sprintf("runs %s", [container.image])
}
exception contains [""] if count(input.metadata.name) == 99
"#;

const OWN: &str = "bench web.yaml --runs 3 --no-builtin-checks --checks check.rego";

fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("web.yaml"), DEPLOYMENT).unwrap();
    fs::write(folder.path().join("check.rego"), CHECK).unwrap();
    fs::create_dir(folder.path().join("tmp")).unwrap();
    folder
}

/// Stdout and stderr of a command that must end with this status, and leave no temporary file.
fn run(project: &TempDir, arguments: &str, status: i32) -> (String, String) {
    let (mut command, tmp) =
        (Command::new(env!("CARGO_BIN_EXE_kubesift")), project.path().join("tmp"));
    command.args(arguments.split(' ')).current_dir(project).env("TMPDIR", &tmp);
    let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(status), "{arguments}: {stdout}{stderr}");
    assert_eq!(fs::read_dir(tmp).unwrap().count(), 0);
    (stdout, stderr)
}

fn run_json(project: &TempDir, arguments: &str, status: i32) -> Value {
    serde_json::from_str(&run(project, &format!("{arguments} -f json"), status).0).unwrap()
}

fn assert_refused(project: &TempDir, arguments: &str, message: &str) {
    let (stdout, stderr) = run(project, arguments, 2);
    assert!(stdout.is_empty() && stderr.contains(message), "{arguments}: {stderr}");
}

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.filter_map(|entry| fs::read(entry.unwrap().path()).ok()).collect()
}

#[test]
fn the_written_cluster_is_the_measured_one_and_follows_its_seed() {
    let (project, size) = (project(), "--objects 30 --exception-count 12");
    for (folder, seed) in [("a", 5), ("b/c", 5), ("d", 6)] {
        run(&project, &format!("bench {size} --seed {seed} --write {folder}"), 0);
    }
    let [a, b, d] = ["a", "b", "d"].map(|name| contents(&project.path().join(name)));
    assert!(a.len() == 31 && a == b && a != d);

    let audit = run_json(&project, "audit a/manifests --exceptions a/exceptions.yaml", 1);
    // It is not meant for a generated cluster.
    fs::write(project.path().join(".trivyignore"), "KSV-0001\nKSV-0014\n").unwrap();
    let results = run_json(&project, &format!("bench {size} --seed 5 --runs 3"), 0);
    for count in ["files", "failed", "excepted"] {
        assert_eq!(results["counts"][count], audit["summary"][count]);
        assert_ne!(results["counts"][count], 0);
    }
    assert_eq!(results["counts"]["exceptions"], 12);
    assert_eq!(results["workload"]["objects"], 30);
    assert_eq!(results["slowestChecks"].as_array().unwrap().len(), 10);
    let runs =
        |sampled: &Value| serde_json::from_value::<[f64; 3]>(sampled["runs"].clone()).unwrap();
    let stages = results["stages"].as_array().unwrap().iter().map(|it| runs(&it["seconds"])[0]);
    assert!((stages.sum::<f64>() - runs(&results["total"]["seconds"])[0]).abs() < 1e-6);
    assert!(runs(&results["total"]["peakBytes"])[0] > 1e6);
}

#[test]
fn churn_costs_only_what_it_changes() {
    let results = run_json(&project(), OWN, 0);
    let work =
        |it: &Value| json!([it["events"], it["evaluations"], it["cacheHits"], it["reportWrites"]]);
    let phases = Vec::from_iter(results["churn"]["phases"].as_array().unwrap().iter().map(work));
    // A Namespace, the Deployment, its ReplicaSet and two Pods.
    let expected = json!([[5, 4, 0, 1], [5, 0, 4, 0], [4, 2, 0, 0], [7, 4, 0, 1], [5, 0, 4, 0]]);
    assert_eq!(json!(phases), expected);
    assert_eq!(results["slowestChecks"][0]["id"], "main.deny");
    let unindexed = &results["unindexedExceptions"][0];
    assert_eq!(json!([unindexed["file"], unindexed["line"]]), json!(["check.rego", 6]));
}

#[test]
fn a_report_that_changes_is_written_once() {
    let project = project();
    // Unlike a Deployment's, its report keeps its name through a rollout.
    let stateful_set = DEPLOYMENT.replace("Deployment", "StatefulSet");
    fs::write(project.path().join("web.yaml"), stateful_set).unwrap();
    let results = run_json(&project, OWN, 0);
    let phases = results["churn"]["phases"].as_array().unwrap();
    let writes = Vec::from_iter(phases.iter().map(|phase| &phase["reportWrites"]));
    assert_eq!(json!(writes), json!([1, 0, 0, 1, 0]));
}

#[test]
fn a_baseline_fails_a_regression_and_refuses_another_workload() {
    let project = project();
    assert!(run(&project, &format!("{OWN} -o base.json"), 0).0.contains("Whole process"));
    let saved: Value =
        serde_json::from_slice(&fs::read(project.path().join("base.json")).unwrap()).unwrap();
    let with = |edit: &dyn Fn(&mut Value)| {
        let mut baseline = saved.clone();
        for measure in baseline["total"].as_object_mut().unwrap().values_mut() {
            *measure = json!({"median": 1e12, "runs": [1e12, 1e12, 1e12]});
        }
        edit(&mut baseline);
        fs::write(project.path().join("edited.json"), baseline.to_string()).unwrap();
        format!("{OWN} --baseline edited.json")
    };
    assert!(!run(&project, &with(&|_| {}), 0).0.contains("REGRESSION"));
    let lean = with(&|it| it["total"]["peakBytes"] = json!({"median": 1, "runs": [1, 1, 1]}));
    let results = run_json(&project, &lean, 1);
    assert_eq!(results["baseline"][2]["verdict"], "regressed");

    assert_refused(&project, &with(&|it| it["benchVersion"] = 2.into()), "version 2, not 1");
    assert_refused(&project, &with(&|it| *it = json!({})), "no JSON result of `kubesift bench`");
    assert_refused(&project, &with(&|it| it["total"]["seconds"]["runs"] = json!([])), "3 or more");
    assert_refused(
        &project,
        &with(&|it| it["workload"]["threads"] = 999.into()),
        "`--threads 999`",
    );
    fs::write(project.path().join("web.yaml"), DEPLOYMENT.replace("web:1", "web:2")).unwrap();
    assert_refused(&project, &with(&|_| {}), "another workload: it had objects whose content");
}

#[test]
fn bad_flags_are_refused_and_no_file_is_replaced() {
    let project = project();
    fs::create_dir(project.path().join("empty")).unwrap();
    let before = contents(project.path());
    for (arguments, message) in [
        ("--objects 0", "from 1 to 200000"),
        ("--objects -5", "from 1 to 200000"),
        ("--objects 99999999999999999999", "from 1 to 200000"),
        ("--exception-count 200001", "from 0 to 200000"),
        ("--runs 0", "from 3 to 1000"),
        ("web.yaml --seed 2", "cannot be used with"),
        ("--write new --checks check.rego", "cannot be used with"),
        ("--write .", "is not empty"),
        ("--write web.yaml", "cannot write to `web.yaml`"),
        ("-o json", "takes only a path"),
        ("-o html=page.html", "takes only a path"),
        ("-o web.yaml", "exists already"),
        ("web.yaml -o web.yaml --force", "would replace the input"),
        ("-", "can be read only once"),
        ("empty --no-builtin-checks --checks check.rego", "nothing to audit"),
        ("--baseline absent.json", "absent.json"),
    ] {
        assert_refused(&project, &format!("bench {arguments}"), message);
    }
    assert!(contents(project.path()) == before);
}

#[test]
fn completions_offer_no_inner_flag() {
    assert!(!run(&project(), "completions bash", 0).0.contains("--step"));
}

#[test]
fn a_broken_manifest_is_an_error_and_the_rest_is_measured() {
    let project = project();
    fs::write(project.path().join("broken.yaml"), "apiVersion: v1\nkind: [Pod\n").unwrap();
    let (stdout, stderr) = run(&project, &format!("{OWN} broken.yaml"), 2);
    assert!(stdout.starts_with("1 object in") && stdout.contains("has 1 error"), "{stdout}");
    assert_eq!(stderr.matches("broken.yaml").count(), 1, "{stderr}");
}

#[test]
fn the_page_has_its_plots_and_needs_nothing_else() {
    let size = "--objects 1 --exception-count 0 --no-builtin-checks --checks check.rego";
    let page = run(&project(), &format!("bench {size} --runs 3 -f html"), 0).0;
    assert_eq!((page.matches("<svg").count(), page.matches("<circle").count()), (4, 12));
    assert!(["<script", "src=", "href=", "url(", "NaN"].iter().all(|it| !page.contains(it)));
}

#[test]
fn users_text_stays_text() {
    let hostile = || "</td></text><img src=x>\u{1b}[2J\nforged".to_owned();
    let study = Study {
        counts: kubesift::bench::results::Counts { unindexed_exceptions: 1, ..Default::default() },
        slowest_checks: vec![CheckCost {
            id: hostile(),
            title: hostile(),
            seconds_per_object: 1.0,
        }],
        unindexed_exceptions: vec![Unindexed {
            file: Some(hostile()),
            line: None,
            message: hostile(),
            help: Some(hostile()),
        }],
        ..Study::default()
    };
    let (results, mut page, mut text) =
        (Results { study, ..Results::default() }, Vec::new(), Vec::new());
    html::write(&results, &mut page).unwrap();
    table::write(&results, Palette::PLAIN, &mut text).unwrap();
    let [page, text] = [page, text].map(|it| String::from_utf8(it).unwrap());
    let svg =
        plot::bars(&hostile(), "x", &[plot::Bar { name: &hostile(), value: 1.0, target: None }]);
    assert_eq!(page.matches("&lt;img src=x&gt;").count(), 5);
    assert!(!page.contains("<img") && !svg.contains("<img"));
    assert!([page, text, svg].iter().all(|it| !it.contains('\u{1b}') && !it.contains("\nforged")));
}
