//! `--profile`: which checks run, the status of each control, and how the outputs show it.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use jiff::Timestamp;
use kubesift_engine::compliance::{self, Assessor, Compliance, Outcome, Spec, Tally};
use kubesift_engine::value::Arena;
use kubesift_engine::{CheckSources, Checks, manifest};
use serde_json::{Value, json};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  hostPID: true
  containers:
    - {name: app, image: nginx, securityContext: {privileged: true}}
";

/// The exit status, and stdout followed by stderr, of an audit of `in.yaml`.
fn audit(input: &str, arguments: &str, files: &[(&str, &str)]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().chain(&[("in.yaml", input)]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubesift"));
    command.args(["audit", "in.yaml"]).args(arguments.split(' ')).current_dir(&folder);
    let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn report(input: &str, arguments: &str, files: &[(&str, &str)]) -> Value {
    let (_, text) = audit(input, &format!("--format json {arguments}"), files);
    serde_json::Deserializer::from_str(&text).into_iter().next().unwrap().unwrap()
}

fn control<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["controls"].as_array().unwrap().iter().find(|control| control["id"] == id).unwrap()
}

fn statuses<'a, const N: usize>(report: &'a Value, ids: [&str; N]) -> [&'a str; N] {
    ids.map(|id| control(report, id)["status"].as_str().unwrap())
}

fn found(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["check"].as_str().unwrap()).collect()
}

/// A user's own spec, with a control for each list of checks.
fn own_spec(controls: &[&[&str]]) -> String {
    let controls = controls.iter().zip(1..).map(|(checks, id)| {
        let checks = Vec::from_iter(checks.iter().map(|id| json!({"id": id})));
        json!({"id": id, "name": "<b>\u{1b}", "severity": "LOW", "checks": checks, "defaultStatus": "PASS"})
    });
    let compliance = json!({"id": "own<i>", "controls": Vec::from_iter(controls)});
    json!({"kind": "ClusterComplianceReport", "spec": {"compliance": compliance}}).to_string()
}

fn checks_of(profile: &str) -> Checks {
    let profile = Some(Arc::new(Spec::builtin(profile).unwrap()));
    let (checks, errors) = Checks::compile(&CheckSources { profile, ..CheckSources::default() });
    assert_eq!(errors, []);
    checks
}

#[test]
fn every_built_in_profile_loads_and_names_known_checks() {
    let sizes = Spec::builtin_names().map(|name| checks_of(name).profile().unwrap().controls.len());
    assert_eq!(Vec::from_iter(sizes), [11, 17, 51, 116, 27, 11, 17, 116]);
    let baseline = compliance::baseline_checks();
    for id in ["PSS-0001", "PSS-0004", "KSV-0010", "KSV-0022", "KSV-0027", "KSV-0104"] {
        assert!(baseline.iter().any(|own| own == id), "{id}");
    }
}

#[test]
fn a_profile_runs_its_own_checks_and_the_users() {
    let own = [("own.rego", "package own\ndeny contains \"no\" if input.kind == \"Pod\"\n")];
    let baseline = report(POD, "--profile PSS-Baseline --checks own.rego", &own);
    assert_eq!(found(&baseline), ["KSV-0010", "KSV-0017", "own.deny"]);
    let summary = json!({"passed": 9, "failed": 2, "excepted": 0, "notAssessed": 0});
    assert_eq!(baseline["profile"]["summary"], summary);
    let (_, table) = audit(POD, "--profile pss-baseline --checks own.rego", &own);
    insta::assert_snapshot!(table);

    let unconfined = POD.replace("privileged: true", "seccompProfile: {type: Unconfined}");
    let plain = report(&unconfined, "--fail-on LOW", &[]);
    assert!(plain.get("controls").is_none() && !found(&plain).contains(&"PSS-0003"));
}

#[test]
fn pod_security_follows_the_version() {
    let pod = |spec: &str, container: &str| {
        let head = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}";
        format!("{head}\nspec: {{containers: [{{name: a, image: b, {container}}}], {spec}}}")
    };
    let unmasked = pod("hostUsers: false", "securityContext: {procMount: Unmasked}");
    let probe = pod("", "livenessProbe: {tcpSocket: {host: db.example, port: 80}}");
    let windows = pod("os: {name: windows}", "securityContext: {runAsNonRoot: true}");
    let root = pod("hostUsers: false", "securityContext: {runAsUser: 0}");
    for (input, level, control, minor, around) in [
        (&unmasked, "baseline", "9", 35, ["failed", "passed"]),
        (&unmasked, "restricted", "9", 35, ["failed", "failed"]),
        (&probe, "baseline", "6", 34, ["passed", "failed"]),
        (&windows, "restricted", "13", 25, ["failed", "passed"]),
        (&root, "restricted", "15", 35, ["failed", "passed"]),
    ] {
        for (minor, status) in [minor - 1, minor].into_iter().zip(around) {
            let report =
                report(input, &format!("--profile pss-{level} --kube-version 1.{minor}"), &[]);
            assert_eq!(statuses(&report, [control]), [status], "{level} 1.{minor}: {input}");
        }
    }
}

#[test]
fn a_control_is_excepted_only_when_all_its_findings_are() {
    let exception = "\
apiVersion: kubesift.dev/v1alpha1
kind: ClusterAuditException
metadata: {name: app}
spec: {checks: [KSV-0017], match: {containers: [app]}, reason: It drives a device.}
";
    let (arguments, files) =
        ("--profile pss-baseline --exceptions e.yaml", [("e.yaml", exception)]);
    assert_eq!(statuses(&report(POD, arguments, &files), ["3"]), ["excepted"]);
    let two = format!("{POD}    - {{name: b, image: b, securityContext: {{privileged: true}}}}\n");
    assert_eq!(statuses(&report(&two, arguments, &files), ["3"]), ["failed"]);
}

#[test]
fn what_nothing_checked_is_not_assessed() {
    let cis = report(POD, "--profile k8s-cis-1.23", &[]);
    assert_eq!(statuses(&cis, ["1.1.1", "1.2.1", "3.1.1", "5.1.1"]), ["not-assessed"; 4]);
    assert_eq!(statuses(&cis, ["5.2.2", "5.2.4"]), ["failed", "passed"]);
    let scheduler = POD.replace("image: nginx", "command: [kube-scheduler, --profiling=false]");
    let cis = report(&scheduler, "--profile k8s-cis-1.23", &[]);
    assert_eq!(statuses(&cis, ["1.4.1", "1.4.2", "1.2.2"]), ["passed", "failed", "not-assessed"]);
    let off = report(POD, "--profile pss-baseline --severity MEDIUM", &[]);
    assert_eq!(control(&off, "3")["reason"], "KSV-0017 is off");

    let check = |id: &str, body: &str| {
        format!(
            "# METADATA\n# custom: {{id: {id}}}\npackage {id}\ndeny contains \"no\" if {body}\n"
        )
    };
    let (broken, idle) =
        (check("broken", "missing(1)"), check("idle", "input.kind == \"Service\""));
    let spec = own_spec(&[
        &[],
        &["broken"],
        &["idle"],
        &["KSV-0125"],
        &["KSV-0008", "KCV-0002"],
        &["KSV-9999"],
    ]);
    let files = [("own.json", &*spec), ("a.rego", &broken), ("b.rego", &idle)];
    let own = report(POD, "--profile own.json --checks a.rego --checks b.rego", &files);
    assert_eq!(statuses(&own, ["1", "2", "3", "4", "5", "6"]), ["not-assessed"; 6]);
    assert_eq!(control(&own, "2")["reason"], "broken could not check 1 object");
    assert!(own["errors"].to_string().contains("control `6`, no check is called `KSV-9999`"));
}

#[test]
fn a_node_is_assessed_for_the_keys_that_were_read() {
    let node = json!({
        "apiVersion": "v1", "kind": "NodeInfo", "metadata": {"name": "a"}, "errors": ["denied"],
        "info": {
            "kubeAPIServerSpecFilePermission": {"values": [600]},
            "kubeAPIServerSpecFileOwnership": {"values": ["a:a"]},
            "kubeEtcdSpecFilePermission": {"values": []},
            "etcdDataDirectoryPermissions": {"values": [], "error": 0},
            "kubeletHostnameOverrideArgumentSet": {"values": []},
        },
    });
    let ignored = [(".trivyignore", "KCV-0058\n")];
    for files in [&[][..], &ignored] {
        let cis = report(&node.to_string(), "--profile rke2-cis-1.24", files);
        assert_eq!(statuses(&cis, ["1.1.1", "1.1.2", "4.2.8"]), ["passed", "failed", "passed"]);
        assert_eq!(statuses(&cis, ["1.1.3", "1.1.7", "1.1.11", "4.2.5"]), ["not-assessed"; 4]);
    }
}

#[test]
fn a_key_that_a_node_lacks_does_not_pass_on_the_word_of_another() {
    let (file, setting) = ("kubeAPIServerSpecFilePermission", "kubeletHostnameOverrideArgumentSet");
    let node = |name: &str, role: Value, info: Value| {
        let metadata = json!({"name": name});
        json!({"apiVersion": "v1", "kind": "NodeInfo", "metadata": metadata, "type": role, "info": info})
    };
    let (none, unknown) = (json!({"values": []}), "not-assessed");
    let whole = node("a", "master".into(), json!({file: {"values": [600]}, setting: none}));
    for (role, info, expected) in [
        (json!("master"), json!({file: none, setting: none}), ["passed", "passed"]),
        (json!("master"), json!({setting: none}), [unknown, "passed"]),
        (json!("master"), json!({file: {}, setting: {}}), [unknown, unknown]),
        (Value::Null, json!({setting: none}), [unknown, "passed"]),
        (json!("worker"), json!({setting: none}), ["passed", "passed"]),
        (json!("worker"), json!({}), ["passed", unknown]),
    ] {
        let both = format!("{whole}\n---\n{}", node("b", role, info));
        let cis = report(&both, "--profile rke2-cis-1.24", &[]);
        assert_eq!(statuses(&cis, ["1.1.1", "4.2.8"]), expected, "{both}");
    }
}

#[test]
fn a_repeated_finding_counts_once_and_never_as_a_pass() {
    let owner = "ownerReferences: [{kind: Pod, name: web, uid: a, controller: true}]";
    let both = [POD.replace("web", "web, uid: a"), POD.replace("web", &format!("b, {owner}"))];
    let report = report(&both.join("---\n"), "--profile pss-baseline", &[]);
    let check = &control(&report, "3")["checks"][0];
    assert_eq!((&check["failed"], &check["passed"]), (&json!(1), &json!(0)));
}

#[test]
fn a_users_spec_may_spell_checks_in_any_way_and_stays_text() {
    let spec = own_spec(&[&["avd-ksv-0017", "KSV017", "ksv0017", "AVD-KSV-017"]]);
    let files = [("own.json", &*spec)];
    let own = report(POD, "--profile own.json", &files);
    assert_eq!((found(&own), &own["errors"]), (vec!["KSV-0017"], &json!([])));
    assert_eq!(control(&own, "1")["checks"].as_array().unwrap().len(), 1);
    let (_, page) = audit(POD, "--profile own.json --format html", &files);
    assert!(page.contains(r#"<td class="severity failed">failed</td><td>1</td>"#));
    assert!(page.contains("<li>Pod web, container app: runs privileged"));
    assert!(!page.contains("<b>") && !page.contains("<i>"));
    assert!(!audit(POD, "--profile own.json", &files).1.contains('\x1b'));
}

#[test]
fn a_bad_profile_stops_the_audit_and_says_where() {
    let (status, text) = audit(POD, "--profile pss", &[]);
    assert!(status == 2 && text.contains("use pss-baseline, "), "{text}");
    let control = "    - {id: a, name: b, severity: LOW}\n";
    for (controls, expected) in [
        ("", "p.yaml:3:3: `spec.controls` is missing or empty"),
        (&control.replace("}", ", check: []}"), "did you mean `checks`?"),
        (&control.replace("id: a", "id: 1.10"), "p.yaml:4:8: `spec.controls[0].id` is a number"),
        (&control.replace("LOW", "BAD"), "unknown severity `BAD`"),
        (&control.repeat(2), "p.yaml:5:8: `spec.controls[1].id` is also an earlier control's"),
    ] {
        let spec = format!("spec:\n  id: own\n  controls:\n{controls}");
        let (status, text) = audit(POD, "--profile p.yaml", &[("p.yaml", &spec)]);
        assert!(status == 2 && text.contains(expected), "{text}");
    }
}

/// Ties the table in `subjects.rego` to what each check reads.
#[test]
fn a_control_plane_or_node_check_is_assessed_only_with_its_subject() {
    let checks = checks_of("k8s-cis-1.23");
    let (assessor, arena) = (Assessor::new(&checks), Arena::new());
    let examined = |text| {
        let object = manifest::documents(text, &arena).next().unwrap().unwrap().value;
        let kind = object.field("kind").unwrap().as_str().unwrap();
        let passed = |object| {
            let evidence = assessor.evidence(&checks, object, &[], &[]);
            Vec::from_iter(evidence.iter().filter(|it| it.1 == Outcome::Passed).map(|it| it.0))
        };
        assert_eq!(passed(checks.read_set(kind).project(object, &arena)), passed(object));
        passed(object)
    };
    let idle = [examined(POD), examined("{kind: NodeInfo, info: {}}")].concat();
    for (index, check) in checks.catalog().iter() {
        if check.enabled && check.id.starts_with("KCV") {
            assert!(!idle.contains(&index), "{}", check.id);
            assert!(examined(check.examples.unwrap().pass).contains(&index), "{}", check.id);
        }
    }
}

#[test]
fn a_tally_follows_objects_that_come_and_go() {
    let checks = checks_of("pss-baseline");
    let (assessor, arena, clean) =
        (Assessor::new(&checks), Arena::new(), POD.replace("true", "false"));
    let [bad, good] = [POD, &clean].map(|text| {
        let object = manifest::documents(text, &arena).next().unwrap().unwrap().value;
        let result = checks.evaluate(object, Timestamp::UNIX_EPOCH);
        assessor
            .evidence(&checks, object, &result.findings, &result.failures)
            .settled(&result.findings)
    });
    let status = |tally: &Tally| {
        let compliance =
            Compliance::new(checks.profile().unwrap().clone(), checks.catalog(), tally);
        compliance.controls().find(|(control, _)| control.id == "3").unwrap().1.status
    };
    let mut tally = Tally::new(checks.catalog());
    tally.add(&good);
    tally.add(&bad);
    assert_eq!(status(&tally), Outcome::Failed);
    tally.remove(&bad);
    assert_eq!(status(&tally), Outcome::Passed);
    tally.remove(&good);
    assert_eq!(status(&tally), Outcome::NotAssessed);
}
