//! The ledger, against a model of a cluster and of a receiver.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::ledger::{Key, Ledger, Subject};
use super::report::{Head, Name};

const PLURAL: &str = "vulnerabilityreports";

struct World {
    ledger: Ledger,
    stored: BTreeMap<String, Value>,
    /// While it is false, the ledger learns of no change.
    is_watching: bool,
    due: BTreeSet<String>,
    /// Whether each was a deletion, and its report.
    received: Vec<(bool, Value)>,
    changes: u32,
    read_again: u32,
    dropped: u64,
    outlined: u64,
}

fn key(name: &str) -> Key {
    Arc::new(Name { plural: PLURAL.into(), namespace: None, name: name.into() })
}

impl World {
    fn new(most_bytes: usize, sends_deletions: bool) -> Self {
        Self {
            ledger: Ledger::new(most_bytes, sends_deletions),
            stored: BTreeMap::new(),
            is_watching: true,
            due: BTreeSet::new(),
            received: Vec::new(),
            changes: 0,
            read_again: 0,
            dropped: 0,
            outlined: 0,
        }
    }

    fn show(&mut self, report: &Value, change: fn(&mut Ledger, &Arc<str>, Head, &str)) {
        let json = report.to_string();
        if self.is_watching {
            change(&mut self.ledger, &PLURAL.into(), Head::of(&json).unwrap(), &json);
        }
    }

    fn write(&mut self, name: &str) -> Value {
        self.changes += 1;
        let number = json!(self.changes.to_string());
        let uid = self.stored.get(name).map_or(&number, |old| &old["metadata"]["uid"]);
        let report = json!({
            "metadata": {"name": name, "uid": uid, "resourceVersion": number},
            "report": {"summary": {"lowCount": self.changes}, "vulnerabilities": [name]},
        });
        self.stored.insert(name.into(), report.clone());
        self.show(&report, Ledger::apply);
        report
    }

    fn delete(&mut self, name: &str) {
        if let Some(report) = self.stored.remove(name) {
            self.show(&report, Ledger::delete);
        }
    }

    fn relist(&mut self) {
        self.is_watching = true;
        self.ledger.begin_list(PLURAL);
        self.stored.clone().values().for_each(|report| self.show(report, Ledger::apply));
        self.ledger.end_list(PLURAL);
    }

    /// Sends one message, with `meanwhile` happening before its answer. False if none is due.
    fn send(&mut self, meanwhile: impl FnOnce(&mut Self)) -> bool {
        let effects = self.ledger.take_effects();
        self.due.extend(effects.due.iter().map(|key| key.name.to_string()));
        self.dropped += effects.dropped;
        self.outlined += effects.outlined;
        let Some(name) = self.due.pop_first() else { return false };
        let Some(message) = self.ledger.next(&key(&name)) else { return true };
        let read_again = self.stored.get(&name).map(Value::to_string).filter(|json| {
            let version = Head::of(json).unwrap().version;
            message.report.is_none() && message.subject == Subject::Live(version)
        });
        self.read_again += u32::from(read_again.is_some());
        let Some(json) = message.report.as_ref().or(read_again.as_ref()) else { return true };
        let is_deleted = matches!(message.subject, Subject::Deleted(_));
        self.received.push((is_deleted, serde_json::from_str(json).unwrap()));
        meanwhile(self);
        self.ledger.settle(&key(&name), &message.subject, read_again.as_deref());
        true
    }

    fn deliver(&mut self) -> Vec<(bool, Value)> {
        while self.send(|_| {}) {}
        std::mem::take(&mut self.received)
    }
}

#[test]
fn a_successor_never_replaces_a_deletion() {
    for is_watching in [true, false] {
        let mut world = World::new(usize::MAX, true);
        world.write("a");
        let first = world.write("a");
        world.is_watching = is_watching;
        world.delete("a");
        world.write("a");
        let second = world.write("a");
        world.relist();
        assert_eq!(world.deliver(), [(true, first), (false, second)]);
        world.relist();
        assert_eq!(world.deliver(), []);
    }
}

#[test]
fn without_deletions_an_unsent_last_state_is_sent_and_nothing_is_kept() {
    let mut world = World::new(usize::MAX, false);
    let sent = ["kept", "sent"].map(|name| (false, world.write(name)));
    assert_eq!(world.deliver(), sent);
    let brief = world.write("brief");
    world.delete("brief");
    world.delete("sent");
    assert_eq!(Vec::from_iter(world.deliver().into_iter().map(|it| it.1)), [brief]);
    assert_eq!((world.ledger.bytes(), world.ledger.names()), (0, 1));
}

#[test]
fn a_second_term_sends_all_that_exists_and_drops_nothing() {
    for sends_deletions in [true, false] {
        let mut world = World::new(usize::MAX, sends_deletions);
        let [gone, kept] = ["gone", "kept"].map(|name| world.write(name));
        world.deliver();
        world.is_watching = false;
        world.delete("gone");
        world.ledger.start_over();
        world.relist();
        let expected = sends_deletions.then_some((true, gone)).into_iter().chain([(false, kept)]);
        assert_eq!((world.deliver(), world.dropped), (expected.collect(), 0));
    }
}

#[test]
fn a_superseded_report_is_withheld_but_its_deletion_is_not() {
    let mut world = World::new(usize::MAX, true);
    let mut report = world.write("a");
    world.deliver();
    report["metadata"]["resourceVersion"] = "9".into();
    report["metadata"]["annotations"] =
        json!({"trivy-operator.aquasecurity.github.io/report-ttl": "0s"});
    world.show(&report, Ledger::apply);
    assert_eq!(world.deliver(), []);
    world.relist();
    world.delete("a");
    assert!(matches!(world.deliver()[..], [(true, _)]));
}

#[test]
fn past_the_bound_updates_are_read_again_and_deletions_go_last() {
    // Room for ten of these reports.
    let mut world = World::new(6500, true);
    let names = Vec::from_iter((10..40).map(|number| number.to_string()));
    names.iter().for_each(|name| _ = world.write(name));
    names[..10].iter().for_each(|name| world.delete(name));
    assert_eq!(world.deliver().len(), 30);
    assert_eq!((world.read_again, world.dropped), (20, 0));

    names[10..25].iter().for_each(|name| world.delete(name));
    assert_eq!((world.deliver().len(), world.dropped), (10, 5));

    world.is_watching = false;
    let mut outline = world.stored["39"].clone();
    outline["report"].as_object_mut().unwrap().remove("vulnerabilities");
    world.delete("39");
    world.relist();
    assert_eq!((world.deliver(), world.outlined), (vec![(true, outline)], 1));
}

#[test]
fn whatever_happens_the_receiver_ends_with_the_clusters_view() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let most_bytes = [usize::MAX, 4000][seed as usize % 2];
        let mut world = World::new(most_bytes, true);
        let mut change = |world: &mut World| {
            let name = random.u8(..8).to_string();
            match random.u8(..16) {
                0 => world.is_watching = false,
                1 => world.relist(),
                2..7 => world.delete(&name),
                _ => _ = world.write(&name),
            }
            assert!(world.ledger.bytes() <= most_bytes);
        };
        for _ in 0..30 {
            change(&mut world);
            world.send(&mut change);
        }
        world.relist();

        let (mut view, mut newest) = (BTreeMap::new(), BTreeMap::new());
        for (is_deleted, report) in world.deliver() {
            let text = |field: &str| report["metadata"][field].as_str().unwrap().to_owned();
            let age = (text("resourceVersion").parse::<u32>().unwrap(), is_deleted);
            assert!(newest.insert(text("name"), age) < Some(age), "out of order, seed {seed}");
            match is_deleted {
                true => view.remove(&text("uid")),
                false => view.insert(text("uid"), report.clone()),
            };
        }
        for report in world.stored.values() {
            let seen = view.remove(report["metadata"]["uid"].as_str().unwrap());
            assert_eq!(seen.as_ref(), Some(report), "seed {seed}");
        }
        assert!(view.len() as u64 <= world.dropped, "seed {seed}");
        assert!(world.dropped == 0 || most_bytes != usize::MAX);
        assert_eq!(world.ledger.names(), world.stored.len());
    }
}
