//! The queue of things to send: one place per key, a bounded rate, and backoff for retries.
//!
//! It holds keys alone. The caller builds a key's message when it is sent, so the latest state
//! wins. It has no clock either: the time is passed in.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;
use std::time::{Duration, Instant};

use ahash::AHashMap;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// How long to wait after this many failures in a row. Jitter keeps clients out of step.
pub(crate) fn backoff(failures: u32) -> Duration {
    let pause = FIRST_PAUSE * 2_u32.pow(failures.saturating_sub(1).min(16));
    pause.min(LONGEST_PAUSE).mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// One of many: a first audit, or a change to checks or exceptions.
    Bulk,
    /// Somebody has just made this change.
    Fresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Ready(Priority),
    /// With the priority of a push that came meanwhile.
    Sending(Option<Priority>),
    Pausing,
}

#[derive(Debug)]
struct Place {
    stage: Stage,
    failures: u32,
}

/// Keys that wait their turn. A key is never sent twice at once.
#[derive(Debug)]
pub struct Queue<K> {
    places: AHashMap<K, Place>,
    /// By priority. A key whose stage has moved on is skipped.
    ready: [VecDeque<K>; 2],
    pausing: BTreeMap<(Instant, u64), K>,
    pauses: u64,
    sending: usize,
    most_at_once: usize,
    interval: Duration,
    /// The earliest time of the next send.
    next_turn: Option<Instant>,
}

/// How many turns that went unused may be taken at once.
const BURST: u32 = 10;

impl<K: Clone + Eq + Hash> Queue<K> {
    pub fn new(per_second: u32, most_at_once: usize) -> Self {
        Self {
            places: AHashMap::new(),
            ready: Default::default(),
            pausing: BTreeMap::new(),
            pauses: 0,
            sending: 0,
            most_at_once,
            interval: Duration::from_secs(1) / per_second.max(1),
            next_turn: None,
        }
    }

    /// How many keys wait or are being sent.
    pub fn depth(&self) -> usize {
        self.places.len()
    }

    /// Asks for `key` to be sent. One that pauses after a failure keeps pausing.
    pub fn push(&mut self, key: K, priority: Priority) {
        match self.places.get_mut(&key).map(|place| &mut place.stage) {
            Some(Stage::Sending(again)) => *again = (*again).max(Some(priority)),
            Some(Stage::Ready(own)) if *own >= priority => {}
            Some(Stage::Pausing) => {}
            Some(Stage::Ready(_)) | None => self.make_ready(key, priority),
        }
    }

    /// The next key whose turn has come, and the message that `build` makes of it. A key with no
    /// message leaves the queue and costs no turn. Each send must end in [`Queue::finish`] or
    /// [`Queue::retry`].
    pub fn pop<M>(
        &mut self,
        now: Instant,
        mut build: impl FnMut(&K) -> Option<M>,
    ) -> Option<(K, M)> {
        while let Some(paused) = self.pausing.first_entry().filter(|it| it.key().0 <= now) {
            let key = paused.remove();
            self.make_ready(key, Priority::Bulk);
        }
        if self.sending >= self.most_at_once || self.next_turn.is_some_and(|turn| now < turn) {
            return None;
        }
        for priority in [Priority::Fresh, Priority::Bulk] {
            while let Some(key) = self.ready[priority as usize].pop_front() {
                let place = self.places.get_mut(&key);
                let Some(place) = place.filter(|place| place.stage == Stage::Ready(priority))
                else {
                    continue;
                };
                let Some(message) = build(&key) else {
                    self.places.remove(&key);
                    continue;
                };
                place.stage = Stage::Sending(None);
                self.sending += 1;
                let oldest = now.checked_sub(self.interval * (BURST - 1)).unwrap_or(now);
                self.next_turn = self.next_turn.max(Some(oldest)).map(|it| it + self.interval);
                return Some((key, message));
            }
        }
        None
    }

    /// Ends a send that succeeded, or that never can.
    pub fn finish(&mut self, key: K) {
        self.sending -= 1;
        if let Some(Place { stage: Stage::Sending(Some(again)), .. }) = self.places.remove(&key) {
            self.make_ready(key, again);
        }
    }

    /// Ends a send that failed, and tries it again after a growing pause of `at_least`.
    pub fn retry(&mut self, key: K, now: Instant, at_least: Option<Duration>) {
        self.sending -= 1;
        let Some(place) = self.places.get_mut(&key) else { return };
        *place = Place { stage: Stage::Pausing, failures: place.failures + 1 };
        let pause = backoff(place.failures).max(at_least.unwrap_or_default());
        self.pauses += 1;
        self.pausing.insert((now + pause, self.pauses), key);
    }

    /// Gives no key before `time`.
    pub fn hold_until(&mut self, time: Instant) {
        self.next_turn = self.next_turn.max(Some(time));
    }

    /// Takes out the keys that are no longer wanted, unless they are being sent.
    pub fn retain(&mut self, is_wanted: impl Fn(&K) -> bool) {
        self.places.retain(|key, place| matches!(place.stage, Stage::Sending(_)) || is_wanted(key));
        self.ready.iter_mut().for_each(|keys| keys.retain(&is_wanted));
        self.pausing.retain(|_, key| is_wanted(key));
    }

    /// When [`Queue::pop`] may next give something, unless a send must end first.
    pub fn wake_at(&self, now: Instant) -> Option<Instant> {
        let has_ready = self.ready.iter().any(|keys| !keys.is_empty());
        let due = if has_ready { now } else { self.pausing.first_key_value()?.0.0 };
        (self.sending < self.most_at_once).then(|| due.max(self.next_turn.unwrap_or(due)))
    }

    fn make_ready(&mut self, key: K, priority: Priority) {
        let stage = Stage::Ready(priority);
        self.places.entry(key.clone()).or_insert(Place { stage, failures: 0 }).stage = stage;
        self.ready[priority as usize].push_back(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pop_all(queue: &mut Queue<u32>, now: Instant) -> Vec<u32> {
        std::iter::from_fn(|| Some(queue.pop(now, |_| Some(()))?.0)).collect()
    }

    #[test]
    fn each_key_goes_once_and_fresh_ones_first() {
        let (mut queue, now) = (Queue::new(100, 8), Instant::now());
        for key in [1, 2, 3, 1] {
            queue.push(key, Priority::Bulk);
        }
        queue.push(3, Priority::Fresh);
        assert_eq!(pop_all(&mut queue, now), [3, 1, 2]);
        assert_eq!(queue.wake_at(now), None);
    }

    #[test]
    fn a_push_during_a_send_waits_for_its_end() {
        let (mut queue, now) = (Queue::new(100, 8), Instant::now());
        queue.push(1, Priority::Bulk);
        assert_eq!(pop_all(&mut queue, now), [1]);
        queue.push(1, Priority::Fresh);
        assert!(pop_all(&mut queue, now).is_empty());
        queue.finish(1);
        assert_eq!(pop_all(&mut queue, now), [1]);
        queue.finish(1);
        assert_eq!(queue.depth(), 0);
    }

    #[test]
    fn the_rate_is_capped_and_keys_with_nothing_to_send_are_free() {
        let (mut queue, now) = (Queue::new(100, 1000), Instant::now());
        (0..1000).for_each(|key| queue.push(key, Priority::Bulk));
        assert_eq!(queue.pop(now, |key| (*key >= 500).then_some(())), Some((500, ())));
        let ticks = (0..=1000).map(|millis| now + Duration::from_millis(millis));
        let sent: usize = ticks.map(|tick| pop_all(&mut queue, tick).len()).sum();
        assert_eq!(sent + 1, 100 + BURST as usize);
    }

    #[test]
    fn a_hold_stops_every_key_and_unwanted_ones_leave() {
        let (mut queue, now) = (Queue::new(100, 2), Instant::now());
        (1..=4).for_each(|key| queue.push(key, Priority::Bulk));
        assert_eq!(pop_all(&mut queue, now), [1, 2]);
        queue.retry(1, now, None);
        queue.retain(|key| *key == 4);
        assert_eq!(queue.depth(), 2);
        queue.finish(2);
        let later = now + LONGEST_PAUSE;
        queue.hold_until(later);
        assert_eq!((pop_all(&mut queue, now), queue.wake_at(now)), (vec![], Some(later)));
        assert_eq!(pop_all(&mut queue, later + LONGEST_PAUSE), [4]);
    }

    #[test]
    fn retries_back_off_and_respect_the_server() {
        let (mut queue, mut now) = (Queue::new(100, 8), Instant::now());
        queue.push(1, Priority::Fresh);
        let mut pauses = Vec::new();
        for asked in [None, None, None, Some(Duration::from_secs(50))] {
            assert_eq!(pop_all(&mut queue, now), [1]);
            queue.retry(1, now, asked);
            queue.push(1, Priority::Fresh);
            assert!(pop_all(&mut queue, now).is_empty());
            let due = queue.wake_at(now).unwrap();
            pauses.push(due - now);
            now = due;
        }
        assert!(pauses.is_sorted() && pauses[3] == Duration::from_secs(50), "{pauses:?}");
    }
}
