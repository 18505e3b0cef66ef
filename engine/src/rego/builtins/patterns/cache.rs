//! Compiled patterns, kept per thread in front of one shared store.
//!
//! A hit takes no lock. Each thread has a clone of the `Regex`, which shares the compiled form and
//! has scratch memory of its own, so that threads do not contend when they match.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ahash::AHashMap;
use regex::{Regex, RegexBuilder};

use super::Translation;
use super::matches::Meter;
use crate::rego::context::{Context, Stop};

/// The most bytes that one compiled pattern may take.
const SIZE_LIMIT: usize = 32 << 20;

/// The most that a store holds, in states. A typical pattern takes a four-thousandth of it.
const CAPACITY: usize = 1 << 20;

/// What a pattern weighs besides its states.
const BASE_WEIGHT: usize = 256;

/// What all threads share of a pattern.
#[derive(Clone)]
struct Shared {
    regex: Regex,
    names: Arc<[String]>,
    size: usize,
}

pub(super) struct Compiled {
    key: Box<[u8]>,
    pub regex: Regex,
    /// The name of each group after the whole match, or an empty string.
    pub names: Arc<[String]>,
    /// Made when a long run of matches first needs it.
    pub meter: RefCell<Option<Box<Meter>>>,
    size: usize,
}

impl Compiled {
    /// Pays for one pass over some bytes. A large pattern may be too much for the fast engines.
    #[inline]
    pub fn pay(&self, context: &Context<'_>, bytes: usize) -> Result<(), Stop> {
        context.spend(3 + bytes.saturating_mul(1 + self.size / 128) / 8)
    }
}

/// A map that starts afresh when it is full. A malformed pattern is kept as `None`.
struct Store<T> {
    entries: AHashMap<Box<[u8]>, Option<T>>,
    weight: usize,
}

impl<T> Store<T> {
    fn new() -> Self {
        Self { entries: AHashMap::new(), weight: 0 }
    }

    fn insert(&mut self, key: &[u8], value: Option<T>, size: usize) {
        let weight = BASE_WEIGHT + key.len() / 8 + size;
        if self.weight + weight > CAPACITY {
            *self = Self::new();
        }
        self.weight += weight;
        self.entries.insert(key.into(), value);
    }
}

static SHARED: LazyLock<Mutex<Store<Shared>>> = LazyLock::new(|| Mutex::new(Store::new()));

thread_local! {
    static LOCAL: RefCell<Store<Rc<Compiled>>> = RefCell::new(Store::new());
    /// The pattern that was used last. A loop asks for it again, and then nothing need be hashed.
    static LAST: Cell<Option<Rc<Compiled>>> = const { Cell::new(None) };
}

/// The pattern that `key` stands for. A malformed one is undefined.
#[inline(always)]
pub(super) fn compiled(
    context: &Context<'_>,
    key: &[u8],
    translate: impl FnOnce() -> Option<Translation>,
) -> Result<Rc<Compiled>, Stop> {
    context.spend(2 + key.len() / 32)?;
    let found = match LAST.take() {
        Some(last) if *last.key == *key => last,
        _ => stored(context, key, translate)?,
    };
    LAST.set(Some(Rc::clone(&found)));
    Ok(found)
}

#[inline(never)]
fn stored(
    context: &Context<'_>,
    key: &[u8],
    translate: impl FnOnce() -> Option<Translation>,
) -> Result<Rc<Compiled>, Stop> {
    if let Some(hit) = LOCAL.with_borrow(|local| local.entries.get(key).cloned()) {
        return hit.ok_or(Stop::Undefined);
    }
    let shared = || SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    let size = |found: &Option<Shared>| found.as_ref().map_or(0, |found| found.size);
    let known = shared().entries.get(key).cloned();
    let found = match known {
        Some(found) => found,
        None => {
            context.spend(key.len() * 50)?;
            let found = translate().map(|translation| build(context, translation)).transpose()?;
            shared().insert(key, found.clone(), size(&found));
            found
        }
    };
    let (own_key, meter) = (key.into(), RefCell::default());
    let own = |Shared { regex, names, size }| Compiled { key: own_key, regex, names, meter, size };
    let (size, found) = (size(&found), found.map(own).map(Rc::new));
    LOCAL.with_borrow_mut(|local| local.insert(key, found.clone(), size));
    found.ok_or(Stop::Undefined)
}

fn build(context: &Context<'_>, translation: Translation) -> Result<Shared, Stop> {
    let Translation { source, names, size } = translation;
    context.spend(size.saturating_mul(20).saturating_add(1000))?;
    // Go would run this pattern, so calling it malformed could hide a finding.
    let regex = RegexBuilder::new(&source).size_limit(SIZE_LIMIT).build();
    let regex = regex.map_err(|_| context.fault("a pattern is too large or nested too deeply"))?;
    Ok(Shared { regex, names: names.into(), size })
}
