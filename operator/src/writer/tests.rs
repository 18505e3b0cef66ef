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

#[tokio::test]
async fn compliance_and_collectors_go_before_the_statuses_of_exceptions() {
    let (world, _) = backlog();
    let mut writer = Writer::new(Api::scripted(axum::Router::new()), 100, Counters::default());
    let Some(Target::Report(id)) = world.state.targets().next() else { panic!() };
    let targets = [Target::Status(id), Target::Compliance(id), Target::Job(id)];
    targets.into_iter().for_each(|target| writer.push(target, Priority::Bulk));
    let sent = std::iter::from_fn(|| Some(writer.statuses.pop(after(1), |_| Some(()))?.0));
    assert_eq!(Vec::from_iter(sent), [targets[1], targets[2], targets[0]]);
}
