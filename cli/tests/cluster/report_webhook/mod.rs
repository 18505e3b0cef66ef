//! The report webhook, with a receiver on loopback.

mod scene;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kubesift_testbed::{Delivery, Operator, by_uid, count, wait_for};
use scene::{KINDS, OWNERS, SBOMS, SECRET, Scene, VULNERABILITIES, definition};
use serde_json::{Value, json};

use crate::chart::{parse, render};

const ELECTED: [&str; 1] = ["--leader-elect"];

fn dropped(operator: &Operator, reason: &str) -> u64 {
    operator.metric(&format!(r#"kubesift_dropped_total{{queue="webhook",reason="{reason}"#))
}

fn signal(operator: &Operator, name: &str) -> Result<()> {
    let kill = format!("kill -{name} {}", operator.process.id());
    ensure!(Command::new("sh").args(["-c", &kill]).status()?.success());
    Ok(())
}

/// A watch shows a deleted report with the version of its deletion.
fn unversioned(mut reports: BTreeMap<String, Value>) -> BTreeMap<String, Value> {
    reports.values_mut().for_each(|report| report["metadata"]["resourceVersion"] = Value::Null);
    reports
}

fn deleted(deliveries: &[Delivery]) -> BTreeMap<String, Value> {
    by_uid(deliveries.iter().filter(|it| it.is_delete()).map(|it| &it.report))
}

fn fail_a_third(scene: &Scene) {
    let mut random = fastrand::Rng::with_seed(3);
    scene.receiver.answer_with(move || match random.u8(..9) {
        0 => (500, &[]),
        1 => (503, &[]),
        2 => (429, &[("retry-after", "1")]),
        _ => (200, &[]),
    });
}

/// Deletes a random half, every other one through its owner, and gives them.
fn delete_half(scene: &Scene, mut reports: Vec<Value>) -> Result<BTreeMap<String, Value>> {
    fastrand::Rng::with_seed(1).shuffle(&mut reports);
    let half = &reports[..reports.len() / 2];
    for pair in half.chunks(2) {
        scene.delete(&pair[0])?;
        let owner = pair[1]["metadata"]["ownerReferences"][0]["name"].as_str();
        scene.plane.delete(&format!("{OWNERS}/{}", owner.context("no owner")?))?;
    }
    let is_collected = || scene.stored().is_ok_and(|stored| stored.len() == half.len());
    wait_for("the garbage collector", || is_collected().then_some(()))?;
    Ok(by_uid(half))
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn exactly_the_deleted_reports_are_announced_though_a_third_of_requests_fail() -> Result<()> {
    let mut scene = Scene::new("half")?;
    fail_a_third(&scene);
    let operator = scene.operator(&[])?;
    let reports = scene.create_mixed(200, true)?;
    assert_eq!(scene.converge(&operator)?.len(), 200);

    let gone = delete_half(&scene, reports)?;
    let deliveries = scene.converge(&operator)?;
    assert_eq!(deliveries.len(), 100);
    assert_eq!(unversioned(deleted(&deliveries)), unversioned(gone));
    assert!(operator.metric("kubesift_webhook_errors_total") > 100);
    assert_eq!(dropped(&operator, ""), 0);
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn deletions_that_only_a_relist_shows_carry_their_last_state() -> Result<()> {
    let mut scene = Scene::new("relisted")?;
    fail_a_third(&scene);
    let reports = scene.create_mixed(200, true)?;
    let operator = scene.operator(&[])?;
    scene.converge(&operator)?;
    let reports = reports.iter().map(|report| scene.edit(report)).collect::<Result<_>>()?;
    scene.converge(&operator)?;

    // The first restart breaks the watches, and the second forgets what they missed.
    signal(&operator, "STOP")?;
    scene.plane.restart_api_server()?;
    let gone = delete_half(&scene, reports)?;
    let old = gone.values().find(|report| report["kind"] == *VULNERABILITIES.kind);
    let name = &old.context("none was deleted")?["metadata"]["name"];
    let successor = scene.create(&VULNERABILITIES, json!({"name": name}), "")?;
    scene.plane.restart_api_server()?;
    signal(&operator, "CONT")?;

    let deliveries = scene.converge(&operator)?;
    // Even the versions are equal, so no watch showed these deletions.
    assert_eq!(deleted(&deliveries), gone);
    assert_eq!(deliveries.len(), 101, "an unchanged report was sent again");
    let of_name = deliveries.iter().filter(|it| scene.path(&it.report) == scene.path(&successor));
    assert_eq!(Vec::from_iter(of_name.map(Delivery::is_delete)), [true, false]);
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn after_an_outage_with_a_thousand_changes_the_receiver_knows_the_cluster() -> Result<()> {
    let mut scene = Scene::new("outage")?;
    let operator = scene.operator(&[])?;
    let reports = scene.create_mixed(900, false)?;
    scene.converge(&operator)?;

    scene.receiver.stop();
    let mut log = scene.plane.audit_log(&scene.account)?;
    for report in &reports[..700] {
        scene.edit(report)?;
    }
    for report in &reports[600..] {
        scene.delete(report)?;
    }
    // Under the names of the last hundred that were deleted.
    for (report, kind) in reports[800..].iter().zip(KINDS.iter().cycle()) {
        scene.create(kind, json!({"name": report["metadata"]["name"]}), "")?;
    }
    let waiting = || operator.metric(r#"kubesift_queue_depth{queue="webhook"}"#);
    wait_for("every name to wait", || (waiting() == 900).then_some(()))?;
    scene.receiver.resume()?;

    let deliveries = scene.converge(&operator)?;
    assert_eq!((deliveries.len(), deleted(&deliveries).len()), (1000, 300));
    let mut updated = std::collections::BTreeSet::new();
    for delivery in &deliveries {
        let path = scene.path(&delivery.report);
        assert!(!updated.contains(&path), "a message came after its successor's: {path}");
        updated.extend((!delivery.is_delete()).then_some(path));
    }
    assert!(operator.metric("kubesift_webhook_errors_total") < 500, "it did not back off");
    assert!(operator.process.log().contains("cannot reach the report webhook"));
    assert_eq!(dropped(&operator, ""), 0);
    assert!(log.take()?.iter().all(|request| request.verb == "watch"));
    Ok(())
}

/// trivy-operator loads each report of a kind into one buffer, and announces that as deleted.
#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn a_deletion_never_announces_the_report_that_changed_last() -> Result<()> {
    let mut scene = Scene::new("bystander")?;
    let operator = scene.operator(&[])?;
    let create = |name| scene.create(&VULNERABILITIES, json!({"name": name}), "");
    let [first, second, old, bystander] = ["first", "second", "old", "bystander"].map(create);
    let (doomed, old, bystander) = ([first?, second?], old?, bystander?);
    scene.converge(&operator)?;

    scene.edit(&bystander)?;
    scene.converge(&operator)?;
    scene.delete(&doomed[0])?;
    // With this one in the buffer, trivy-operator announces nothing.
    let annotations = json!({"trivy-operator.aquasecurity.github.io/report-ttl": "0s"});
    let old =
        scene.plane.patch(&scene.path(&old), &json!({"metadata": {"annotations": annotations}}))?;
    scene.delete(&doomed[1])?;
    scene.delete(&old)?;
    let deliveries = scene.converge(&operator)?;
    assert_eq!(deliveries.len(), 3);
    assert_eq!(unversioned(deleted(&deliveries)), unversioned(by_uid(doomed.iter().chain([&old]))));
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn past_the_bound_updates_are_read_again_and_deletions_are_dropped_last() -> Result<()> {
    let mut scene = Scene::new("bounded")?;
    let operator = scene.operator(&["--webhook-buffer-mib=1"])?;
    let mut log = scene.plane.audit_log(&scene.account)?;
    scene.receiver.stop();
    // Each takes about 30 kB when compressed, so that some 34 fit.
    let create = |number| {
        let noise = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(40_000));
        scene.create(&VULNERABILITIES, json!({"name": format!("r{number}")}), &noise)
    };
    let reports: Vec<_> = (0..100).map(create).collect::<Result<_>>()?;
    reports[..25].iter().try_for_each(|report| scene.delete(report))?;
    wait_for("every name", || (operator.metric("kubesift_queue_depth") == 100).then_some(()))?;
    assert!((900_000..=1 << 20).contains(&operator.metric("kubesift_webhook_buffer_bytes")));
    scene.receiver.resume()?;
    let deliveries = scene.converge(&operator)?;
    assert_eq!(unversioned(deleted(&deliveries)), unversioned(by_uid(&reports[..25])));
    assert!(count(&log.take()?)["get vulnerabilityreports"] >= 40);
    assert_eq!(dropped(&operator, ""), 0);

    scene.receiver.stop();
    reports[25..].iter().try_for_each(|report| scene.delete(report))?;
    let seen = || dropped(&operator, "overflow") + operator.metric("kubesift_queue_depth");
    wait_for("drops", || (dropped(&operator, "overflow") >= 35 && seen() >= 75).then_some(()))?;
    scene.receiver.resume()?;
    operator.settle()?;
    let announced = deleted(&scene.receive()).len() as u64;
    assert!(announced >= 30, "{announced}");
    assert_eq!(announced + dropped(&operator, "overflow"), 75);
    assert_eq!(operator.metric("kubesift_webhook_buffer_bytes"), 0);
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn only_the_leader_sends_and_a_standby_covers_the_gap() -> Result<()> {
    let mut scene = Scene::new("leaders")?;
    let reports = scene.create_mixed(8, false)?;
    let first = scene.operator(&ELECTED)?;
    scene.converge(&first)?;
    let second = scene.operator(&ELECTED)?;
    let bytes = |operator: &Operator| operator.metric("kubesift_webhook_buffer_bytes");
    wait_for("the standby's list", || (bytes(&second) == bytes(&first)).then_some(()))?;
    scene.edit(&reports[0])?;
    scene.converge(&first)?;
    assert_eq!(second.metric("kubesift_webhook_deliveries_total"), 0);

    // One deletion dies with the leader, and one comes while nobody leads.
    scene.receiver.stop();
    scene.delete(&reports[1])?;
    drop(first);
    scene.delete(&reports[2])?;
    scene.plane.shorten_lease()?;
    scene.receiver.resume()?;
    let deliveries = scene.converge(&second)?;
    assert_eq!(
        (by_uid(deliveries.iter().map(|it| &it.report)).len(), deleted(&deliveries).len()),
        (8, 2)
    );

    // A leader that is told to stop tries once more.
    scene.receiver.answer_with(|| (503, &[("retry-after", "2")]));
    scene.delete(&reports[3])?;
    wait_for("a first try", || scene.receive().pop())?;
    signal(&second, "TERM")?;
    scene.receiver.answer_with(|| (200, &[]));
    wait_for("the last call", || scene.receive().pop().filter(Delivery::is_delete))?;
    drop(second);

    // With no replica running a deletion goes unseen, and a start sends all that exists.
    scene.delete(&reports[4])?;
    let third = scene.operator(&[])?;
    wait_for("the start", || (third.metric("kubesift_webhook_deliveries") >= 4).then_some(()))?;
    third.settle()?;
    let deliveries = scene.receive();
    assert_eq!(by_uid(deliveries.iter().map(|it| &it.report)), scene.stored()?);
    Ok(())
}

#[test]
#[ignore = "needs helm, etcd and the Kubernetes servers"]
fn our_own_reports_and_later_kinds_are_relayed_and_then_it_is_silent() -> Result<()> {
    let mut scene = Scene::new("later")?;
    let service = json!({"metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}});
    scene.plane.create("/api/v1/namespaces/later/services", &service)?;
    let mut log = scene.plane.audit_log(&scene.account)?;
    let operator =
        scene.start(scene.command()?.env("OPERATOR_CONFIG_AUDIT_SCANNER_ENABLED", "true"))?;
    operator.settle()?;
    let deliveries = scene.converge(&operator)?;
    assert!(deliveries.iter().any(|it| it.report["metadata"]["name"] == "service-web"));

    scene.plane.install_crds(&definition(&SBOMS))?;
    let sbom = scene.create(&SBOMS, json!({"name": "late"}), "")?;
    assert_eq!(scene.converge(&operator)?[0].report, sbom);
    scene.plane.kubectl(&["delete", "crd", &SBOMS.resource()], "")?;
    assert_eq!(unversioned(deleted(&scene.converge(&operator)?)), unversioned(by_uid([&sbom])));

    assert!(log.take()?.iter().all(|request| request.code != 403));
    std::thread::sleep(Duration::from_secs(6));
    assert_eq!((log.take()?, scene.receive().len()), (vec![], 0));
    assert_eq!(operator.metric("kubesift_unlisted"), 0);
    drop(operator);

    let [port] = kubesift_testbed::free_ports()?;
    let beside = scene
        .operator(&["--beside-trivy-operator", &format!("--metrics-addr=127.0.0.1:{port}")])?;
    std::thread::sleep(Duration::from_secs(2));
    assert!(beside.process.log().contains("leaving the report webhook to trivy-operator"));
    assert!(scene.receive().is_empty());
    Ok(())
}

#[test]
#[ignore = "needs helm, openssl, etcd and the Kubernetes servers"]
fn a_request_is_signed_waits_as_told_and_follows_no_redirect() -> Result<()> {
    let mut scene = Scene::new("requests")?;
    let mut answers = vec![(200, &[][..]), (429, &[("retry-after", "2")])];
    scene.receiver.answer_with(move || answers.pop().unwrap_or((307, &[("location", "/moved")])));
    let operator = scene.start(scene.command()?.env("OPERATOR_SEND_DELETED_REPORTS", "false"))?;
    let report = scene.create(&KINDS[2], json!({"name": "signed"}), "<ü\"\n")?;
    wait_for("a delivery", || (operator.metric("kubesift_webhook_deliveries") == 1).then_some(()))?;
    let [refused, taken] = &scene.receive()[..] else { panic!("not two requests") };
    assert!(taken.time - refused.time >= Duration::from_secs(2));
    assert_eq!((&taken.verb, &taken.report), (&None, &report));
    assert_eq!(taken.uri, *format!("/{SECRET}?a={SECRET}"));
    let header = |name: &str| taken.headers[name].to_str().unwrap_or_default();
    let headers = ["content-type", "authorization", "x-token"].map(header);
    assert_eq!(headers, ["application/json", "Basic bWU6aHVzaA==", SECRET]);
    let signed = scene.plane.folder().join("signed");
    std::fs::write(
        &signed,
        [header("x-kubesift-timestamp").as_bytes(), b".", &taken.body].concat(),
    )?;
    let digest = Command::new("openssl")
        .args(["dgst", "-sha256", "-r", "-hmac", SECRET])
        .arg(signed)
        .output()?;
    assert_eq!(
        header("x-kubesift-signature"),
        format!("sha256={}", str::from_utf8(&digest.stdout[..64])?)
    );
    assert_eq!(operator.metric("kubesift_webhook_buffer_bytes"), 0);

    for (reason, next) in [("redirect", 400), ("refused", 200)] {
        scene.edit(&report)?;
        wait_for(reason, || (dropped(&operator, reason) == 1).then_some(()))?;
        scene.receiver.answer_with(move || (next, &[]));
    }
    scene.delete(&report)?;
    operator.settle()?;
    assert_eq!(Vec::from_iter(scene.receive().iter().map(|it| it.status.as_u16())), [307, 400]);
    let help = String::from_utf8(scene.command()?.arg("--help").output()?.stdout)?;
    let output = help + &operator.process.log() + &operator.metrics();
    assert!(output.contains("307") && !output.contains(SECRET), "{output}");
    Ok(())
}

#[test]
#[ignore = "needs helm"]
fn the_chart_takes_secrets_only_by_reference_and_only_reads_others_reports() -> Result<()> {
    let reference = json!({"name": "webhook", "key": "url"});
    assert!(!render(&json!({}))?.contains("vulnerabilityreports"));
    let objects = parse(&render(&json!({"reportWebhook": {"urlFrom": reference}}))?)?;
    let rules = objects.iter().flat_map(|it| it["rules"].as_array()).flatten();
    let rules = Vec::from_iter(rules.map(Value::to_string));
    assert!(!rules.iter().any(|rule| rule.contains("\"secrets\"") || rule.contains('*')));
    let theirs = Vec::from_iter(rules.iter().filter(|rule| rule.contains("vulnerabilityreports")));
    assert!(theirs.len() == 2 && theirs.iter().all(|it| it.contains(r#"["get","list","watch"]"#)));

    for (values, words) in [
        (json!({"reportWebhook": {"url": "https://me:pw@hooks.example"}}), "url"),
        (json!({"reportWebhook": {"url": "https://hooks.example/?token=1"}}), "url"),
        (json!({"reportWebhook": {"url": "http://hooks", "urlFrom": reference}}), "not both"),
        (json!({"reportWebhook": {"hmacKeyFrom": reference}}), "no receiver"),
        (json!({"reportWebhook": {"url": "http://hooks"}, "mode": "beside"}), "its own"),
        (json!({"trivyOperator": {"env": {"WEBHOOK_BROADCAST_URL": "a"}}}), "reportWebhook"),
    ] {
        let refusal = render(&values).expect_err(words).to_string();
        assert!(refusal.contains(words) && !refusal.contains("pw@"), "{refusal}");
    }
    Ok(())
}
