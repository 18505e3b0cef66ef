//! Builds a document from a parser's events: keys, merges, aliases and the limits on them.

use std::cell::OnceCell;
use std::rc::Rc;

use ahash::AHashMap;

use super::document::{Place, Source, Span};
use super::{Comment, Document, DuplicateKey, Fault, Node, comments, limits};
use crate::value::{Arena, Value};
use crate::{FieldPath, Position, Step};

/// Where an event was read.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub position: Position,
    pub span: Span,
}

impl Mark {
    fn place(self) -> Place<'static> {
        Place { position: self.position, key: Span::default(), value: self.span, children: &[] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collection {
    Map,
    List,
}

/// A finished value.
#[derive(Clone, Copy)]
struct Built<'a> {
    value: Value<'a>,
    place: Place<'a>,
    /// The levels of collections in it.
    height: usize,
}

/// A child of a collection that is still open.
#[derive(Clone, Copy)]
struct Slot<'a> {
    key: &'a str,
    value: Value<'a>,
    place: Place<'a>,
    merged: bool,
}

#[derive(Clone, Copy)]
struct Key<'a> {
    name: &'a str,
    mark: Mark,
    merges: bool,
}

/// A collection that is still open.
struct Frame<'a> {
    collection: Collection,
    mark: Mark,
    first_slot: usize,
    /// The key whose value comes next.
    key: Option<Key<'a>>,
    height: usize,
    anchor: Option<usize>,
    weight_before: usize,
}

pub(super) struct Builder<'a> {
    text: &'a str,
    arena: &'a Arena,
    frames: Vec<Frame<'a>>,
    slots: Vec<Slot<'a>>,
    root: Option<Built<'a>>,
    /// Each anchored value, and its weight.
    anchors: Option<AHashMap<usize, (Built<'a>, usize)>>,
    values: usize,
    /// How many values the document has once aliases are expanded; long strings count for more.
    weight: usize,
    aliased_weight: usize,
    duplicates: Vec<DuplicateKey>,
    comments: Vec<Comment<'a>>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, arena: &'a Arena) -> Self {
        Self {
            text,
            arena,
            frames: Vec::with_capacity(12),
            slots: Vec::with_capacity(32),
            root: None,
            anchors: None,
            values: 0,
            weight: 0,
            aliased_weight: 0,
            duplicates: Vec::new(),
            comments: Vec::new(),
        }
    }

    #[inline]
    pub fn scalar(
        &mut self,
        value: Value<'a>,
        mark: Mark,
        anchor: Option<usize>,
    ) -> Result<(), Fault> {
        let weight = 1 + value.as_str().map_or(0, str::len) / limits::BYTES_PER_VALUE;
        self.weight += weight;
        // Half of all scalars are keys like these, which need none of the tests in `key`.
        if let (Value::String(name), None, Some(frame)) = (value, anchor, self.frames.last_mut())
            && frame.collection == Collection::Map
            && frame.key.is_none()
            && name.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
        {
            frame.key = Some(Key { name, mark, merges: false });
            return Ok(());
        }
        let built = Built { value, place: mark.place(), height: 0 };
        self.remember(anchor, built, weight);
        self.add(built)
    }

    pub fn open(
        &mut self,
        collection: Collection,
        mark: Mark,
        anchor: Option<usize>,
    ) -> Result<(), Fault> {
        if self.frames.len() >= limits::DEPTH {
            return Err(limits::too_deep(mark.position));
        }
        self.frames.push(Frame {
            collection,
            mark,
            first_slot: self.slots.len(),
            key: None,
            height: 0,
            anchor,
            weight_before: self.weight,
        });
        self.weight += 1;
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), Fault> {
        let Some(&Frame { collection, first_slot, .. }) = self.frames.last() else { return Ok(()) };
        if collection == Collection::Map {
            self.sort_entries(first_slot)?;
        }
        let (bump, slots) = (self.arena.bump(), &self.slots[first_slot..]);
        let value = match collection {
            Collection::List => {
                Value::Array(bump.alloc_slice_fill_iter(slots.iter().map(|slot| slot.value)))
            }
            Collection::Map => Value::Object(bump.alloc_slice_fill_iter(
                slots.iter().map(|slot| (Value::String(slot.key), slot.value)),
            )),
        };
        let children = bump.alloc_slice_fill_iter(slots.iter().map(|slot| slot.place));
        self.slots.truncate(first_slot);
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        let place = Place { children, ..frame.mark.place() };
        let built = Built { value, place, height: frame.height + 1 };
        self.remember(frame.anchor, built, self.weight - frame.weight_before);
        self.add(built)
    }

    pub fn alias(&mut self, anchor: usize, position: Position) -> Result<(), Fault> {
        let Some(&(built, weight)) = self.anchors.as_ref().and_then(|all| all.get(&anchor)) else {
            return Err(Fault::new("an alias refers to the value that holds it", position));
        };
        let written = self.weight - self.aliased_weight;
        let limit = limits::ALIASED_VALUES
            .min(written.saturating_mul(limits::ALIAS_FACTOR).max(limits::ALIAS_ALLOWANCE));
        self.weight += weight;
        self.aliased_weight += weight;
        if self.aliased_weight > limit {
            return Err(limits::too_many_aliased(limit, position));
        }
        if self.frames.len() + built.height > limits::DEPTH {
            return Err(limits::too_deep(position));
        }
        self.add(Built { place: Place { position, ..built.place }, ..built })?;
        self.set_merges(false);
        Ok(())
    }

    /// Says whether the key that was just read is a merge key, where its text alone does not decide.
    pub fn set_merges(&mut self, merges: bool) {
        if let Some(Frame { key: Some(key), .. }) = self.frames.last_mut() {
            key.merges = merges;
        }
    }

    pub fn comment(&mut self, comment: Comment<'a>) {
        self.comments.push(comment);
    }

    /// The document, unless nothing was written in it.
    pub fn finish(mut self) -> Option<Document<'a>> {
        let Built { value, place, .. } = self.root?;
        if value == Value::Null && place.value.of(self.text).is_empty() {
            return None;
        }
        let root = Node { value, place: self.arena.bump().alloc(place) };
        self.duplicates.sort_by(|a, b| a.field.cmp(&b.field));
        let source = Source {
            text: self.text,
            root,
            has_aliases: self.aliased_weight > 0,
            duplicates: self.duplicates,
            comments: comments::attach(self.comments, root, self.text),
            secrets: OnceCell::new(),
        };
        let prefix = FieldPath::default();
        Some(Document { value, place: root.place, prefix, source: Rc::new(source) })
    }

    #[inline]
    fn remember(&mut self, anchor: Option<usize>, built: Built<'a>, weight: usize) {
        if let Some(anchor) = anchor {
            self.anchors.get_or_insert_default().insert(anchor, (built, weight));
        }
    }

    /// Makes a value the root, an item, a key or the value of a key: whichever comes next.
    #[inline]
    fn add(&mut self, built: Built<'a>) -> Result<(), Fault> {
        let Built { value, mut place, height } = built;
        let Some(frame) = self.frames.last_mut() else {
            self.root = Some(built);
            return Ok(());
        };
        frame.height = frame.height.max(height);
        let key = match (frame.collection, frame.key.take()) {
            (Collection::List, _) => "",
            (Collection::Map, None) => {
                frame.key = Some(key(built, self.text, self.arena)?);
                return Ok(());
            }
            (Collection::Map, Some(key)) if key.merges => return self.merge(built, key.mark),
            (Collection::Map, Some(Key { name, mark, .. })) => {
                (place.position, place.key) = (mark.position, mark.span);
                name
            }
        };
        self.values += 1;
        if self.values > limits::VALUES {
            return Err(limits::too_many_values(place.position));
        }
        self.slots.push(Slot { key, value, place, merged: false });
        Ok(())
    }

    /// As in kubectl, and against the YAML specification, merged keys replace those written above
    /// the `<<`. Of several maps, the first wins.
    fn merge(&mut self, built: Built<'a>, mark: Mark) -> Result<(), Fault> {
        let node = Node { value: built.value, place: self.arena.bump().alloc(built.place) };
        let maps =
            if node.value.as_items().is_some() { node.items().collect() } else { vec![node] };
        for map in maps.into_iter().rev() {
            if map.value.as_entries().is_none() {
                return Err(Fault::new("`<<` needs a map or a list of maps", mark.position));
            }
            self.slots.extend(map.entries().map(|(key, Node { value, place })| Slot {
                key,
                value,
                place: *place,
                merged: true,
            }));
        }
        Ok(())
    }

    /// Sorts the innermost map's entries, and keeps the last of those with equal keys.
    fn sort_entries(&mut self, first: usize) -> Result<(), Fault> {
        // The first byte decides most comparisons, with no call.
        let rank = |slot: &Slot<'a>| (slot.key.bytes().next(), slot.key);
        if self.slots[first..].is_sorted_by(|a, b| rank(a) < rank(b)) {
            return Ok(());
        }
        self.slots[first..].sort_by_key(rank);
        let mut last = first;
        for next in first + 1..self.slots.len() {
            if self.slots[last].key != self.slots[next].key {
                last += 1;
            } else if !self.slots[last].merged {
                self.note_duplicate(self.slots[last], self.slots[next].place.position)?;
            }
            if last != next {
                self.slots[last] = self.slots[next];
            }
        }
        self.slots.truncate(last + 1);
        Ok(())
    }

    fn note_duplicate(&mut self, lost: Slot<'a>, position: Position) -> Result<(), Fault> {
        if self.duplicates.len() == limits::DUPLICATE_KEYS {
            return Err(limits::too_many_duplicates(position));
        }
        let ancestors = self.frames.windows(2).map(|pair| match pair[0].key {
            Some(key) => Step::Key(key.name.into()),
            None => Step::Index(pair[1].first_slot - pair[0].first_slot),
        });
        let field = FieldPath::new(ancestors.chain([Step::Key(lost.key.into())]));
        self.duplicates.push(DuplicateKey { field, position, earlier: lost.place.position });
        Ok(())
    }
}

/// Keys become strings, as JSON needs them: `on` is the key `true`, and `0x10` the key `16`.
#[inline]
fn key<'a>(built: Built<'a>, text: &str, arena: &'a Arena) -> Result<Key<'a>, Fault> {
    let mark = Mark { position: built.place.position, span: built.place.value };
    let is_plain = |name| mark.span.of(text) == name;
    let name = match built.value {
        Value::String(name) if name.starts_with(is_false_space) && is_plain(name) => {
            return Err(Fault::new(
                "a key starts with a no-break or invisible space",
                mark.position,
            )
            .with_help("indent with ordinary spaces"));
        }
        Value::String(name) => name,
        Value::Null => return Err(Fault::new("a key is empty or null", mark.position)),
        Value::Array(_) | Value::Object(_) | Value::Set(_) => {
            return Err(Fault::new("a key is itself a map or a list", mark.position));
        }
        scalar => arena.bump().alloc_str(&scalar.to_string()),
    };
    Ok(Key { name, mark, merges: name == "<<" && is_plain(name) })
}

/// Text pasted from a page may be indented with these, which moves its keys to another map.
fn is_false_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || "\u{200b}\u{feff}".contains(character))
}
