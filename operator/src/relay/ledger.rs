//! What the receiver is still to be told, name by name. It does no I/O and has no clock.
//!
//! A name has at most one live report, behind the deleted ones that are not announced yet. Each
//! has its own body, so no message can carry another report's.

use std::collections::VecDeque;
use std::sync::Arc;

use ahash::{AHashMap, AHashSet};

use super::report::{Head, Name, Version, outline};
use super::shelf::{Need, Packed, Shelf, Ticket};

pub(super) type Key = Arc<Name>;

/// What a message tells the receiver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Live(Version),
    Deleted(Ticket),
}

#[derive(Debug)]
pub(super) struct Message {
    pub subject: Subject,
    /// None if it must be read from the cluster again.
    pub report: Option<String>,
}

/// What a change has led to.
#[derive(Debug, Default)]
pub(super) struct Effects {
    /// The names that have something to send.
    pub due: Vec<Key>,
    /// The deletions that now wait.
    pub deleted: Vec<Ticket>,
    /// How many last messages of deleted reports were given up, past the bound.
    pub dropped: u64,
    /// How many deletions will carry only an outline.
    pub outlined: u64,
}

#[derive(Default)]
struct Slot {
    /// Oldest first.
    deleted: VecDeque<Ticket>,
    live: Option<Live>,
}

struct Live {
    version: Version,
    is_sent: bool,
    is_withheld: bool,
    /// False from the start of a list until the list shows it.
    is_listed: bool,
    body: Body,
}

impl Live {
    fn is_due(&self) -> bool {
        !self.is_sent && !self.is_withheld
    }
}

enum Body {
    None,
    Outline(Box<str>),
    Held(Ticket),
}

impl Body {
    fn ticket(&self) -> Option<Ticket> {
        if let Self::Held(ticket) = self { Some(*ticket) } else { None }
    }
}

pub(super) struct Ledger {
    slots: AHashMap<Key, Slot>,
    shelf: Shelf<Key>,
    sends_deletions: bool,
    /// The plurals of the kinds that are being listed.
    listing: AHashSet<Box<str>>,
    effects: Effects,
}

impl Ledger {
    pub fn new(most_bytes: usize, sends_deletions: bool) -> Self {
        let (slots, listing, effects) = Default::default();
        Self { slots, shelf: Shelf::new(most_bytes), sends_deletions, listing, effects }
    }

    pub fn bytes(&self) -> usize {
        self.shelf.bytes()
    }

    pub fn names(&self) -> usize {
        self.slots.len()
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.slots.contains_key(key)
    }

    pub fn waiting_deletions(&self) -> usize {
        self.slots.values().map(|slot| slot.deleted.len()).sum()
    }

    pub fn take_effects(&mut self) -> Effects {
        std::mem::take(&mut self.effects)
    }

    /// Assumes that the receiver knows nothing. Live reports fall due as they are listed again.
    pub fn start_over(&mut self) {
        self.slots.retain(|key, slot| {
            // With no last state and nothing owed, its absence from a list would mean nothing.
            slot.live.take_if(|live| !self.sends_deletions && !live.is_due());
            slot.live.iter_mut().for_each(|live| live.is_sent = false);
            self.effects.due.extend((!slot.deleted.is_empty()).then(|| Arc::clone(key)));
            slot.live.is_some() || !slot.deleted.is_empty()
        });
    }

    pub fn is_listing(&self, plural: &str) -> bool {
        self.listing.contains(plural)
    }

    pub fn begin_list(&mut self, plural: &str) {
        self.listing.insert(plural.into());
        let slots = self.slots.iter_mut().filter(|(key, _)| *key.plural == *plural);
        slots.filter_map(|(_, slot)| slot.live.as_mut()).for_each(|live| live.is_listed = false);
    }

    /// Takes what the list did not show as deleted.
    pub fn end_list(&mut self, plural: &str) {
        self.listing.remove(plural);
        let missing = self.slots.iter().filter(|(key, slot)| {
            *key.plural == *plural && slot.live.as_ref().is_some_and(|live| !live.is_listed)
        });
        for key in Vec::from_iter(missing.map(|(key, _)| Arc::clone(key))) {
            self.retire(&key, None);
        }
    }

    pub fn apply(&mut self, plural: &Arc<str>, head: Head, json: &str) {
        let key = self.key(plural, &head);
        if self.live(&key).is_some_and(|live| live.version.uid != head.version.uid) {
            self.retire(&key, None);
        }
        let slot = self.slots.entry(Arc::clone(&key)).or_default();
        let (mut is_sent, mut packed) = (false, None);
        if let Some(old) = slot.live.take() {
            let held = old.body.ticket().and_then(|ticket| self.shelf.take(ticket));
            if old.version == head.version {
                (is_sent, packed) = (old.is_sent, held.map(|(_, packed)| packed));
            }
        }
        let live = slot.live.insert(Live {
            version: head.version,
            is_sent,
            is_withheld: head.is_superseded,
            is_listed: true,
            body: Body::None,
        });
        self.effects.due.extend(live.is_due().then(|| Arc::clone(&key)));
        self.hold(&key, || packed.or_else(|| Some(Packed::new(json))));
    }

    /// Takes in a deletion that a watch has shown, with the report's last state.
    pub fn delete(&mut self, plural: &Arc<str>, head: Head, json: &str) {
        let key = self.key(plural, &head);
        if self.live(&key).is_some_and(|live| live.version.uid == head.version.uid) {
            self.retire(&key, Some(json));
        }
    }

    /// The oldest thing that the receiver does not know about this name.
    pub fn next(&self, key: &Key) -> Option<Message> {
        let slot = self.slots.get(key)?;
        let (subject, ticket) = match slot.deleted.front() {
            Some(&ticket) => (Subject::Deleted(ticket), Some(ticket)),
            None => {
                let live = slot.live.as_ref().filter(|live| live.is_due())?;
                (Subject::Live(live.version.clone()), live.body.ticket())
            }
        };
        let report = ticket.and_then(|ticket| self.shelf.get(ticket)).map(Packed::json);
        Some(Message { subject, report })
    }

    /// Notes that a message needs no more sending. `read_again` is its report, if it had none.
    pub fn settle(&mut self, key: &Key, subject: &Subject, read_again: Option<&str>) {
        match subject {
            Subject::Deleted(ticket) => {
                self.forget(*ticket);
                self.effects.due.extend(self.knows(key).then(|| Arc::clone(key)));
            }
            Subject::Live(version) => {
                let Some(live) = self.live(key).filter(|it| it.version == *version) else { return };
                live.is_sent = true;
                let held = live.body.ticket().and_then(|ticket| self.shelf.take(ticket));
                self.hold(key, || held.map(|it| it.1).or_else(|| read_again.map(Packed::new)));
            }
        }
    }

    /// Ends the wait of a deletion, if it still waits.
    pub fn forget(&mut self, ticket: Ticket) {
        if let Some((key, _)) = self.shelf.take(ticket) {
            self.unlink(&key, ticket);
        }
    }

    /// The key that the tables share already, if they have one.
    fn key(&self, plural: &Arc<str>, head: &Head) -> Key {
        let (namespace, name) = (head.namespace.clone(), head.name.clone());
        let name = Name { plural: Arc::clone(plural), namespace, name };
        self.slots.get_key_value(&name).map_or_else(|| Arc::new(name), |(key, _)| Arc::clone(key))
    }

    fn live(&mut self, key: &Key) -> Option<&mut Live> {
        self.slots.get_mut(key)?.live.as_mut()
    }

    /// Gives a live report, of which nothing is on the shelf, the body that it needs.
    fn hold(&mut self, key: &Key, body: impl FnOnce() -> Option<Packed>) {
        let Some(live) = self.slots.get_mut(key).and_then(|it| it.live.as_mut()) else { return };
        let need = if live.is_due() { Need::Update } else { Need::LastState };
        if need == Need::LastState && !self.sends_deletions {
            live.body = Body::None;
        } else if let Some(body) = body() {
            live.body = Body::Held(self.shelf.put(Arc::clone(key), need, body));
            self.keep_within_bound();
        }
    }

    /// Ends the life of a name's report. Without deletions, an unsent last state is still owed.
    fn retire(&mut self, key: &Key, last_state: Option<&str>) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        let Some(live) = slot.live.take() else { return };
        let held = live.body.ticket().and_then(|ticket| self.shelf.take(ticket));
        if self.sends_deletions || live.is_due() {
            let body = last_state.map(Packed::new).or(held.map(|it| it.1)).or_else(|| {
                let Body::Outline(outline) = &live.body else { return None };
                self.effects.outlined += 1;
                Some(Packed::new(outline))
            });
            match body.map(|body| self.shelf.put(Arc::clone(key), Need::Deleted, body)) {
                Some(ticket) => {
                    slot.deleted.push_back(ticket);
                    self.effects.deleted.push(ticket);
                    self.effects.due.push(Arc::clone(key));
                }
                None => self.effects.dropped += 1,
            }
        }
        if slot.deleted.is_empty() {
            self.slots.remove(key);
        }
        self.keep_within_bound();
    }

    fn keep_within_bound(&mut self) {
        let sends_deletions = self.sends_deletions;
        while let Some((ticket, key, packed)) = self.shelf.evict() {
            if ticket.need == Need::Deleted {
                self.effects.dropped += 1;
                self.unlink(&key, ticket);
            } else if let Some(live) = self.live(&key) {
                let outline = sends_deletions.then(|| outline(&packed.json()).ok()).flatten();
                live.body = outline.map_or(Body::None, Body::Outline);
            }
        }
    }

    fn unlink(&mut self, key: &Key, ticket: Ticket) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        if let Some(place) = slot.deleted.iter().position(|it| *it == ticket) {
            slot.deleted.remove(place);
        }
        if slot.deleted.is_empty() && slot.live.is_none() {
            self.slots.remove(key);
        }
    }
}
