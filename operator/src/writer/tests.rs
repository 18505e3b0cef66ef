//! What the writer sends first, and what it holds back from a namespace that is being deleted.

use serde_json::json;

use super::*;
use crate::settings::Flags;
use crate::state::tests::workload;
use crate::state::tests::world::World;

/// A writer with reports and events to send for 50 new Pods in `shop`.
fn backlog() -> (World, Writer) {
    let mut world = World::new(Flags::default());
    world.run(0);
    for number in 0..50 {
        world.put(workload("Pod", &format!("p{number}"), None));
    }
    let mut writer = Writer::new(Api::scripted(axum::Router::new()), 100, Counters::default());
    let effects = world.state.settle(world.now);
    effects.due.into_iter().for_each(|(target, priority)| writer.push(target, priority));
    effects.events.into_iter().for_each(|event| writer.announce(event));
    (world, writer)
}

fn after(seconds: u64) -> Instant {
    Instant::now() + Duration::from_secs(seconds)
}

fn refuse_all(world: &mut World, writer: &mut Writer) -> usize {
    let mut error = ApiError::default();
    (error.code, error.namespace_terminating) = (Some(403), true);
    let due = writer.take_due(&world.state, Instant::now());
    let sent = due.into_iter().map(|(message, write)| (message, write, Err(error.clone())));
    sent.map(|sent| writer.take_answer(sent, &mut world.state)).count()
}

fn assert_all_dropped(writer: &Writer, reason: &'static str) {
    assert_eq!(writer.counters.dropped("events", reason).get(), 50);
    assert!(writer.depths().iter().all(|&(_, depth)| depth == 0));
}

#[tokio::test]
async fn the_watch_closes_a_namespace() {
    let (mut world, mut writer) = backlog();
    world.edit("Namespace", "shop", |it| it["metadata"]["deletionTimestamp"] = "now".into());
    assert!(writer.take_due(&world.state, after(0)).is_empty());
    assert_all_dropped(&writer, NAMESPACE_TERMINATING);
    assert_eq!(writer.wake_at(), None);
}

#[tokio::test]
async fn one_refusal_closes_it_until_it_has_a_successor() {
    let (mut world, mut writer) = backlog();
    assert_eq!(refuse_all(&mut world, &mut writer), 10);
    assert!(writer.take_due(&world.state, after(1)).is_empty());
    assert_all_dropped(&writer, NAMESPACE_TERMINATING);
    assert_eq!(writer.counters.dropped("reports", NAMESPACE_TERMINATING).get(), 50);

    world.delete("Namespace", "shop");
    assert!(writer.take_due(&world.state, after(2)).is_empty());
    world.put(json!({"kind": "Namespace", "metadata": {"name": "shop"}}));
    assert_eq!(writer.take_due(&world.state, after(3)).len(), AT_ONCE);
    assert_eq!(writer.reports.depth(), 50);
}

#[tokio::test]
async fn a_refusal_that_no_watch_confirms_loses_no_report() {
    let (mut world, mut writer) = backlog();
    refuse_all(&mut world, &mut writer);
    assert!(writer.take_due(&world.state, after(1)).is_empty());
    let due = writer.wake_at().unwrap();
    assert_eq!(writer.take_due(&world.state, due).len(), AT_ONCE);
    assert_eq!(writer.reports.depth(), 50);
}

#[tokio::test]
async fn an_object_that_has_gone_gets_no_event() {
    let (mut world, mut writer) = backlog();
    (0..50).for_each(|number| world.delete("Pod", &format!("p{number}")));
    world.state.settle(world.now);
    assert!(writer.take_due(&world.state, after(0)).is_empty());
    assert_all_dropped(&writer, NOT_FOUND);
}

const NO_PERMISSION: &str = r#"configauditreports.aquasecurity.github.io is forbidden: User "u" cannot create resource "configauditreports" in API group "aquasecurity.github.io" in the namespace "shop""#;

/// Sends all that is due from `seconds` on, and gives the paths of the reports among it. Those
/// in `shop` get a 403 if there is a `refusal`.
fn send_reports(
    (world, writer): &mut (World, Writer),
    seconds: u64,
    refusal: Option<&str>,
) -> Vec<String> {
    let mut paths = Vec::new();
    for step in 0..20 {
        let now = after(seconds) + Duration::from_millis(100 * step);
        for (message, write) in writer.take_due(&world.state, now) {
            paths.extend(matches!(message, Message::Target(_)).then(|| write.path.clone()));
            let refusal = refusal.filter(|_| write.namespace.as_deref() == Some("shop"));
            let mut error = ApiError::default();
            (error.code, error.message) = (Some(403), refusal.unwrap_or_default().into());
            let answer = if refusal.is_some() { Err(error) } else { Ok(Bytes::new()) };
            writer.take_answer((message, write, answer), &mut world.state);
        }
    }
    paths
}

#[tokio::test]
async fn one_write_asks_for_a_missing_permission_and_the_others_follow_it() {
    let mut scene = backlog();
    assert_eq!(send_reports(&mut scene, 0, Some(NO_PERMISSION)).len(), AT_ONCE);
    assert_eq!((scene.1.reports.depth(), scene.1.depths()[0]), (1, ("reports", 50)));

    let mut abroad = workload("Pod", "abroad", None);
    abroad["metadata"]["namespace"] = "bank".into();
    scene.0.put(abroad);
    let due = scene.0.state.settle(scene.0.now).due;
    due.into_iter().for_each(|(target, priority)| scene.1.push(target, priority));
    let paths = send_reports(&mut scene, 5, Some(NO_PERMISSION));
    assert!(matches!(&paths[..], [path] if path.contains("/bank/")), "{paths:?}");

    assert!(send_reports(&mut scene, 30, Some(NO_PERMISSION)).is_empty());
    // Answers are dated by the real clock, so the probe is due again at each of the 20 steps.
    let probes = send_reports(&mut scene, 61, Some(NO_PERMISSION));
    assert_eq!((probes.len(), scene.1.reports.depth()), (20, 1));
    assert_eq!(send_reports(&mut scene, 122, None).len(), 50);
    assert_eq!(scene.1.depths()[0], ("reports", 0));
}

#[tokio::test]
async fn a_probe_that_needs_no_write_any_more_holds_up_no_other() {
    let mut scene = backlog();
    send_reports(&mut scene, 0, Some(NO_PERMISSION));
    let (world, writer) = &mut scene;
    let held = Vec::from_iter(writer.forbidden.held());
    let (probe, _) = world.state.targets().find(|(target, _)| !held.contains(target)).unwrap();
    let report = world.state.write(probe, world.now).unwrap().body;
    world.delete("Pod", report["metadata"]["ownerReferences"][0]["name"].as_str().unwrap());
    world.state.settle(world.now);
    assert_eq!(send_reports(&mut scene, 61, None).len(), 49);
}

#[tokio::test]
async fn a_refusal_by_a_quota_or_admission_holds_up_no_other_write() {
    for refusal in ["exceeded quota: none", r#"admission webhook "a" denied the request"#] {
        assert_eq!(send_reports(&mut backlog(), 0, Some(refusal)).len(), 50);
    }
}
