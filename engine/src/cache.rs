//! Findings remembered from before exceptions apply, so that nothing is evaluated twice.
//!
//! A key covers the checks and all that they can read of an object. There are two ways in:
//!
//! - [`Cache::evaluate`] is for objects whose sender may claim any UID and generation. It goes by
//!   content alone, and keeps a bounded number of bytes.
//! - [`Cache::evaluate_watched`] is for objects from our own watch. Its entries live with their
//!   objects, so none is evicted, and there are never more than the cluster has.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;

use crate::checks::{CheckFailure, Checks, Evaluation};
use crate::value::{Arena, Value};
use crate::{Container, Digest, Finding};

/// How long the findings of Rego that reads the clock are taken to hold.
pub const CLOCK_TICK_SECONDS: i64 = 60;

/// An [`Evaluation`] in little memory: equal parts of all evaluations are stored once.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Compact {
    findings: Box<[SharedFinding]>,
    failures: Box<[CheckFailure]>,
}

/// A finding apart from its container, which is what mostly differs between workloads.
type SharedFinding = (Arc<Finding>, Option<Arc<Container>>);

impl Compact {
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding> {
        (0..self.findings.len()).map(|index| self.finding(index))
    }

    pub fn finding(&self, index: usize) -> Finding {
        let (finding, container) = &self.findings[index];
        Finding { container: container.clone(), ..Finding::clone(finding) }
    }

    pub fn failures(&self) -> &[CheckFailure] {
        &self.failures
    }

    pub fn expand(&self) -> Evaluation {
        Evaluation { findings: self.findings().collect(), failures: self.failures.to_vec() }
    }

    /// About what it would take if it shared nothing.
    fn bytes(&self) -> usize {
        let findings = self.findings.iter().map(|(finding, container)| {
            let image = container.as_ref().and_then(|container| container.image.as_deref());
            let name = container.as_ref().map(|container| &*container.name);
            let texts = [Some(finding.field.as_str()), finding.key.as_deref(), image, name];
            let texts: usize = texts.into_iter().flatten().map(str::len).sum();
            size_of::<Finding>() + finding.message.len() + texts
        });
        let failures = self.failures.iter().map(|it| size_of_val(it) + it.message.len());
        size_of::<(Digest, Self)>() + findings.chain(failures).sum::<usize>()
    }
}

/// What the API server says of a watched object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// A digest of its UID.
    pub uid: Digest,
    /// None where it does not move with every change of `spec`.
    pub generation: Option<i64>,
}

/// The entry of a watched object.
#[derive(Clone, Debug)]
pub struct Cached {
    revision: Revision,
    checks: Digest,
    spec: Digest,
    /// Labels, annotations, rules, data: all that generation does not vouch for.
    rest: Digest,
    pub evaluation: Arc<Compact>,
}

#[derive(Debug)]
pub struct Cache {
    by_content: Mutex<Recent>,
    parts: Mutex<Parts>,
    evaluations: AtomicU64,
    hits: AtomicU64,
}

impl Default for Cache {
    fn default() -> Self {
        Self::new(32 << 20)
    }
}

impl Cache {
    /// A cache that keeps about `bytes` for [`Cache::evaluate`].
    pub fn new(bytes: usize) -> Self {
        Self {
            by_content: Mutex::new(Recent { half: bytes / 2, ..Recent::default() }),
            parts: Mutex::default(),
            evaluations: AtomicU64::new(0),
            hits: AtomicU64::new(0),
        }
    }

    /// How many objects checks have run on.
    pub fn evaluations(&self) -> u64 {
        self.evaluations.load(Ordering::Relaxed)
    }

    /// How many objects needed no evaluation.
    pub fn hits(&self) -> u64 {
        self.hits.load(Ordering::Relaxed)
    }

    /// What [`Checks::evaluate`] gives for any object.
    pub fn evaluate<'a>(
        &self,
        checks: &Checks,
        object: Value<'a>,
        arena: &'a Arena,
        now: Timestamp,
    ) -> Evaluation {
        let (checks_digest, visible) = view(checks, object, arena, now);
        let key = Digest::of_parts(&[checks_digest.as_bytes(), Digest::of(visible).as_bytes()]);
        let known = lock(&self.by_content).get(key);
        if let Some(known) = known {
            self.hits.fetch_add(1, Ordering::Relaxed);
            return known.expand();
        }
        let evaluation = self.counted(|| checks.evaluate(object, now));
        let compact = self.compact(&evaluation);
        lock(&self.by_content).insert(key, compact);
        evaluation
    }

    /// The entry that replaces `previous`, the last one for the same object. `run` evaluates it,
    /// if that is needed.
    pub fn evaluate_watched<'a>(
        &self,
        checks: &Checks,
        (object, revision): (Value<'a>, Revision),
        previous: Option<&Cached>,
        arena: &'a Arena,
        now: Timestamp,
        run: impl FnOnce() -> Evaluation,
    ) -> Cached {
        let (checks_digest, visible) = view(checks, object, arena, now);
        let previous = previous.filter(|previous| previous.checks == checks_digest);
        let spec = match previous {
            Some(same) if same.revision == revision && revision.generation.is_some() => same.spec,
            _ => Digest::of(visible.field("spec").unwrap_or(Value::Set(&[]))),
        };
        let rest = visible.children().filter(|(key, _)| key.as_str() != Some("spec"));
        let rest = Digest::of(arena.object(rest));
        let evaluation = match previous.filter(|known| (known.spec, known.rest) == (spec, rest)) {
            Some(known) => {
                self.hits.fetch_add(1, Ordering::Relaxed);
                Arc::clone(&known.evaluation)
            }
            None => self.compact(&self.counted(run)),
        };
        Cached { revision, checks: checks_digest, spec, rest, evaluation }
    }

    fn counted(&self, run: impl FnOnce() -> Evaluation) -> Evaluation {
        self.evaluations.fetch_add(1, Ordering::Relaxed);
        run()
    }

    fn compact(&self, evaluation: &Evaluation) -> Arc<Compact> {
        let mut parts = lock(&self.parts);
        let findings = evaluation.findings.iter().cloned().map(|mut finding| {
            let container = finding.container.take().map(Arc::unwrap_or_clone);
            (parts.findings.share(finding), container.map(|it| parts.containers.share(it)))
        });
        let compact =
            Compact { findings: findings.collect(), failures: evaluation.failures[..].into() };
        parts.evaluations.share(compact)
    }
}

/// A digest of what runs on this kind of object at this time, and what it can see of the object.
fn view<'a>(
    checks: &Checks,
    object: Value<'a>,
    arena: &'a Arena,
    now: Timestamp,
) -> (Digest, Value<'a>) {
    let kind = object.field("kind").and_then(Value::as_str).unwrap_or_default();
    let tick = if checks.reads_clock(kind) { now.as_second() / CLOCK_TICK_SECONDS } else { 0 };
    let digest = Digest::of_parts(&[&checks.digest(), kind.as_bytes(), &tick.to_le_bytes()]);
    (digest, checks.read_set(kind).project(object, arena))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What was used lately, in two halves. When the newer is full, the older is dropped.
#[derive(Debug, Default)]
struct Recent {
    newer: AHashMap<Digest, Arc<Compact>>,
    older: AHashMap<Digest, Arc<Compact>>,
    newer_bytes: usize,
    half: usize,
}

impl Recent {
    fn get(&mut self, key: Digest) -> Option<Arc<Compact>> {
        if let Some(revived) = self.older.remove(&key) {
            self.insert(key, revived);
        }
        self.newer.get(&key).cloned()
    }

    fn insert(&mut self, key: Digest, evaluation: Arc<Compact>) {
        let bytes = evaluation.bytes();
        if bytes > self.half {
            return;
        }
        if self.newer_bytes + bytes > self.half {
            (self.older, self.newer_bytes) = (std::mem::take(&mut self.newer), 0);
        }
        self.newer_bytes += bytes;
        self.newer.insert(key, evaluation);
    }
}

#[derive(Debug, Default)]
struct Parts {
    evaluations: Pool<Compact>,
    findings: Pool<Finding>,
    containers: Pool<Container>,
}

/// Hands out one copy of equal values. Those that nobody holds are dropped whenever it has doubled.
#[derive(Debug)]
struct Pool<T> {
    values: AHashSet<Arc<T>>,
    sweep_at: usize,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { values: AHashSet::new(), sweep_at: 0 }
    }
}

impl<T: Eq + Hash> Pool<T> {
    fn share(&mut self, value: T) -> Arc<T> {
        if let Some(known) = self.values.get(&value) {
            return Arc::clone(known);
        }
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Arc::strong_count(value) > 1);
            self.sweep_at = 2 * self.values.len() + 16;
        }
        let value = Arc::new(value);
        self.values.insert(Arc::clone(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeSeed;
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::CheckSources;
    use crate::rego::SourceFile;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn checks(condition: &str) -> Checks {
        let text = format!("package own\ndeny contains input.metadata.name if {condition}");
        let modules = vec![SourceFile::new("own.rego", text.to_owned())];
        let (checks, errors) =
            Checks::compile(&CheckSources { builtin: false, modules, ..CheckSources::default() });
        assert_eq!(errors, []);
        checks
    }

    fn object(name: &str, tier: &str, spec: Json) -> Json {
        let metadata = json!({"name": name, "uid": "1", "generation": 1, "labels": {"tier": tier}});
        json!({"kind": "Widget", "metadata": metadata, "spec": spec})
    }

    #[test]
    fn a_watched_object_is_evaluated_only_when_something_that_is_read_changes() {
        let (cache, arena) = (Cache::default(), Arena::new());
        let mut cached = None;
        let mut step = |checks: &Checks, generation, object: Json| {
            let revision = Revision { uid: Digest::of_parts(&[]), generation };
            let watched = (arena.deserialize(object).unwrap(), revision);
            let run = || checks.evaluate(watched.0, NOW);
            let entry = cache.evaluate_watched(checks, watched, cached.as_ref(), &arena, NOW, run);
            (cached.insert(entry).evaluation.findings().len(), cache.evaluations())
        };
        let own = checks("input.spec.tier == input.metadata.labels.tier");
        assert_eq!(step(&own, Some(1), object("a", "x", json!({"tier": "x"}))), (1, 1));
        assert_eq!(step(&own, Some(2), object("a", "x", json!({"tier": "x", "size": 2}))), (1, 1));
        assert_eq!(step(&own, Some(2), object("a", "y", json!({"tier": "x"}))), (0, 2));
        assert_eq!(step(&own, Some(3), object("a", "y", json!({"tier": "y"}))), (1, 3));
        assert_eq!(step(&own, None, object("a", "y", json!({"tier": "y"}))), (1, 3));
        assert_eq!(step(&own, None, object("a", "y", json!({"tier": "z"}))), (0, 4));
        let other = checks("input.spec.tier != input.metadata.labels.tier");
        assert_eq!(step(&other, None, object("a", "y", json!({"tier": "z"}))), (1, 5));
    }

    #[test]
    fn bodies_that_claim_one_uid_and_generation_get_their_own_findings() {
        let (cache, arena, checks) = (Cache::default(), Arena::new(), checks("input.spec.open"));
        for (open, size) in [(false, 1), (true, 1), (false, 2), (true, 2)] {
            let body = arena.deserialize(object("a", "", json!({"open": open, "size": size})));
            let body = body.unwrap();
            assert_eq!(cache.evaluate(&checks, body, &arena, NOW), checks.evaluate(body, NOW));
        }
        assert_eq!((cache.evaluations(), cache.hits()), (2, 2));
    }

    #[test]
    fn findings_that_depend_on_the_clock_last_one_tick() {
        let (cache, arena, checks) = (Cache::default(), Arena::new(), checks("time.now_ns() > 0"));
        let body = arena.deserialize(object("a", "", Json::Null)).unwrap();
        let found = [0, CLOCK_TICK_SECONDS].map(|second| {
            let now = Timestamp::from_second(second).unwrap();
            cache.evaluate(&checks, body, &arena, now).findings.len()
        });
        assert_eq!(found, [0, 1]);
    }

    #[test]
    fn memory_is_bounded_however_many_objects_pass() {
        let (cache, checks) = (Cache::new(16 << 10), checks("true"));
        for number in 0..3000 {
            let arena = Arena::new();
            let body = arena.deserialize(object(&number.to_string(), "", Json::Null)).unwrap();
            assert_eq!(cache.evaluate(&checks, body, &arena, NOW).findings.len(), 1);
        }
        let Recent { newer, older, .. } = &*lock(&cache.by_content);
        assert!(
            newer.values().chain(older.values()).map(|it| it.bytes()).sum::<usize>() <= 16 << 10
        );
        assert!(lock(&cache.parts).findings.values.len() < 1000);
    }
}
