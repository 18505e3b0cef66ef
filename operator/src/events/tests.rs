//! What is written for events, and what is counted in its place.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use kubesift_engine::Resource;

use super::outbox::{MOST_WAITING, SPACING};
use super::{Event, MESSAGE_BYTES, Outbox};
use crate::api::{ApiError, Method};
use crate::metrics::Counters;
use crate::state::Write;

struct Post {
    outbox: Outbox,
    counters: Counters,
    now: Instant,
}

impl Post {
    fn new() -> Self {
        let counters = Counters::default();
        Self { outbox: Outbox::new(100, counters.clone()), counters, now: Instant::now() }
    }

    fn push(&mut self, name: &str, message: &str) {
        let (kind, name) = ("ClusterRole".into(), name.into());
        let regarding = Resource { kind, name, ..Resource::default() };
        self.outbox.push(Event::warning(&regarding, "Tested", message), Timestamp::now());
    }

    /// All that is sent in this time, each answered with `code`.
    fn run(&mut self, time: Duration, code: u16) -> Vec<Write> {
        let (end, mut writes) = (self.now + time, Vec::new());
        let mut error = ApiError::default();
        error.code = Some(code);
        while let Some(due) = self.outbox.wake_at(self.now).filter(|&due| due < end) {
            self.now = self.now.max(due);
            if let Some((parcel, write)) = self.outbox.pop(self.now, |_, _| None) {
                self.outbox.take_answer(parcel, &write, (code >= 400).then_some(&error), self.now);
                writes.push(write);
            }
        }
        self.now = end;
        writes
    }

    fn dropped(&self, reason: &'static str) -> u64 {
        self.counters.dropped("events", reason).get()
    }
}

const MOMENT: Duration = Duration::from_millis(100);
const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn any_object_and_message_make_a_valid_event() {
    let mut post = Post::new();
    post.push(&"system:Ünusual/".repeat(30), &"é\n".repeat(1000));
    let Write { path, body, .. } = post.run(MINUTE, 201).remove(0);
    assert_eq!(path, "/api/v1/namespaces/default/events");
    let name = body["metadata"]["name"].as_str().unwrap();
    let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    assert!(name.len() <= 253 && name.bytes().all(is_plain), "{name}");
    let message = body["message"].as_str().unwrap();
    assert!(message.len() <= MESSAGE_BYTES && message.ends_with('…') && !message.contains('\n'));
    assert_eq!(post.outbox.wake_at(post.now), None);
}

#[test]
fn repeats_are_spaced_and_raise_a_count() {
    let mut post = Post::new();
    post.push("a", "same");
    let name = post.run(MOMENT, 201)[0].body["metadata"]["name"].clone();
    (0..500).for_each(|_| post.push("a", "same"));
    assert!(post.run(SPACING - 2 * MOMENT, 200).is_empty());
    let [repeat] = &post.run(MINUTE, 200)[..] else { panic!("not one write") };
    assert_eq!((&repeat.method, &repeat.body["count"]), (&Method::PATCH, &501.into()));
    assert!(repeat.path.ends_with(name.as_str().unwrap()));

    post.push("a", "same");
    assert_eq!(post.run(MOMENT, 404).len(), 1);
    assert_eq!(post.run(MINUTE, 201)[0].method, Method::POST, "the first one has lapsed");

    post.push("a", "one");
    post.push("a", "two");
    assert_eq!(post.run(MINUTE, 201)[0].body["message"], "two; before that, one");
}

#[test]
fn a_flood_is_paced_and_bounded_and_each_event_is_accounted_for() {
    let mut post = Post::new();
    (0..5000).for_each(|number| post.push(&number.to_string(), "flood"));
    assert_eq!((post.outbox.depth(), post.dropped("queue_full")), (MOST_WAITING, 4000));
    let sent = post.run(Duration::from_secs(2), 201).len();
    assert!((50..=60).contains(&sent), "{sent}");
    assert!(post.outbox.pop(post.now + MOMENT, |_, _| Some("not_found")).is_none());
    assert_eq!((post.outbox.depth(), post.dropped("not_found")), (0, 1000 - sent as u64));
}

#[test]
fn only_passing_faults_are_retried() {
    let mut post = Post::new();
    for code in [403, 404, 422] {
        post.push("a", "final");
        assert_eq!(post.run(MINUTE, code).len(), 1);
    }
    assert_eq!((post.dropped("refused"), post.dropped("not_found")), (2, 1));

    post.push("a", "passing");
    let attempts = post.run(MINUTE, 503);
    assert!((5..15).contains(&attempts.len()), "{}", attempts.len());
    let [last] = &post.run(MINUTE, 409)[..] else { panic!("not one write") };
    assert_eq!(last.body, attempts[0].body);
    assert_eq!((post.outbox.depth(), post.counters.event_writes.get()), (0, 1));
}
