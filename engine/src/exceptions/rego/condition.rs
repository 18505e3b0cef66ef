//! Conditions on the paths of a Rego input, and the values that an input gives them.

use std::fmt;
use std::sync::Arc;

use ahash::AHashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use crate::exceptions::Pattern;
use crate::rego::{Context, Limits, builtins};
use crate::value::{Arena, Value};

/// A list is checked against other conditions on its path only if it is this short.
const MOST_MERGED: usize = 64;

/// Helpers that each use the one before twice would double a way's conditions at every step.
const MOST_CONDITIONS: usize = 256;

/// The keys from `input` to a value. None stands for any item or entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputPath(pub Arc<[Option<Arc<str>>]>);

/// What is taken from a value to be matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum View {
    /// A string as it is.
    Text,
    Lower,
    Upper,
    /// The JSON of `null`, a boolean or an integer.
    Scalar,
    /// Nothing, from any value.
    Present,
}

/// Holds if some value at the path matches one of the patterns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputCondition {
    pub path: InputPath,
    pub view: View,
    /// One pattern, or several [`Pattern::Exact`] in order.
    pub patterns: Arc<[Pattern]>,
}

/// Conditions that all hold whenever something does.
#[derive(Clone, Debug)]
pub(super) struct Way {
    pub conditions: Vec<InputCondition>,
    /// Whether they are also enough.
    pub exact: bool,
}

impl InputPath {
    pub(super) fn then(&self, steps: impl IntoIterator<Item = Option<Arc<str>>>) -> Self {
        Self(self.0.iter().cloned().chain(steps).collect())
    }

    /// Whether it can lead to several values.
    pub fn is_wild(&self) -> bool {
        self.0.iter().any(Option::is_none)
    }

    /// Its keys, unless it is wild.
    pub fn keys(&self) -> Option<SmallVec<[&str; 4]>> {
        self.0.iter().map(Option::as_deref).collect()
    }
}

impl View {
    fn of<'a>(self, value: Value<'a>, arena: &'a Arena) -> Option<&'a str> {
        let through = |name| {
            let context = Context::new(arena, Timestamp::UNIX_EPOCH, Limits::default());
            (builtins::find(name)?.function)(&context, &[value]).ok()?.as_str()
        };
        match self {
            Self::Text => value.as_str(),
            Self::Lower => through("lower"),
            Self::Upper => through("upper"),
            Self::Scalar => is_scalar(value).then(|| &*arena.bump().alloc_str(&value.to_string())),
            Self::Present => Some(""),
        }
    }
}

pub(super) fn is_scalar(value: Value<'_>) -> bool {
    matches!(value, Value::Null | Value::Bool(_) | Value::Int(_))
}

impl InputCondition {
    pub(super) fn new(path: &InputPath, view: View, pattern: Pattern) -> Self {
        Self { path: path.clone(), view, patterns: Arc::new([pattern]) }
    }

    pub fn holds<'a>(&self, input: Value<'a>, arena: &'a Arena) -> bool {
        self.holds_below(&self.path.0, input, arena)
    }

    fn holds_below<'a>(&self, steps: &[Option<Arc<str>>], at: Value<'a>, arena: &'a Arena) -> bool {
        match steps.split_first() {
            None => self.view.of(at, arena).is_some_and(|text| self.matches(text)),
            Some((Some(key), rest)) => {
                at.field(key).is_some_and(|child| self.holds_below(rest, child, arena))
            }
            Some((None, rest)) => {
                at.children().any(|(_, child)| self.holds_below(rest, child, arena))
            }
        }
    }

    fn matches(&self, text: &str) -> bool {
        match &*self.patterns {
            [only] => only.matches(text),
            list => list.binary_search_by_key(&Some(text), Pattern::exact).is_ok(),
        }
    }

    /// Whether it has text for the index to find it by.
    pub fn is_selective(&self) -> bool {
        self.patterns.first().is_some_and(Pattern::is_selective)
    }

    /// Whether it only asks for a value that `other` needs too.
    fn follows_from(&self, other: &Self) -> bool {
        *self.patterns == [Pattern::ANY]
            && match self.view {
                View::Present => other.path.0.starts_with(&self.path.0),
                view => other.path == self.path && other.view == view,
            }
    }

    /// Drops the values that `other` rules out, and tells whether that leaves it nothing to add.
    fn narrow(&mut self, other: &Self) -> bool {
        if self.path != other.path || self.view != other.view || self.path.is_wild() {
            return false;
        }
        match (&*self.patterns, &*other.patterns) {
            (list @ [Pattern::Exact(_), ..], _) if list.len() <= MOST_MERGED => {
                let allowed = |own: &&Pattern| own.exact().is_some_and(|t| other.matches(t));
                self.patterns = list.iter().filter(allowed).cloned().collect();
                true
            }
            ([Pattern::Prefix(own)], [Pattern::Prefix(start)]) if own.len() >= start.len() => {
                if !own.starts_with(start.as_str()) {
                    self.patterns = Arc::default();
                }
                true
            }
            _ => false,
        }
    }
}

impl Way {
    pub const ALWAYS: Self = Self { conditions: Vec::new(), exact: true };
    pub const MAYBE: Self = Self { conditions: Vec::new(), exact: false };

    pub fn when(condition: InputCondition) -> Self {
        Self { conditions: vec![condition], exact: true }
    }

    pub fn and(mut self, other: &Self) -> Self {
        let room = MOST_CONDITIONS.saturating_sub(self.conditions.len());
        self.conditions.extend(other.conditions.iter().take(room).cloned());
        self.exact &= other.exact && other.conditions.len() <= room;
        self
    }

    /// Whether [`Self::and`] may have left conditions out.
    pub fn is_full(&self) -> bool {
        self.conditions.len() >= MOST_CONDITIONS
    }

    pub fn loosened(self) -> Self {
        Self { exact: false, ..self }
    }

    /// The same without what is said twice; none if it contradicts itself.
    pub fn settled(self) -> Option<Self> {
        let mut kept: Vec<InputCondition> = Vec::with_capacity(self.conditions.len());
        for mut new in self.conditions {
            let covers = |own: &mut InputCondition, other: &InputCondition| {
                other.follows_from(own) || own.narrow(other)
            };
            if !kept.iter_mut().any(|old| covers(old, &new)) {
                kept.retain(|old| old.patterns.is_empty() || !covers(&mut new, old));
                kept.push(new);
            }
        }
        // Two conditions on any item may be met by two items, where Rego asked for one.
        let exact = self.exact && kept.iter().filter(|own| own.path.is_wild()).count() < 2;
        let possible = kept.iter().all(|own| !own.patterns.is_empty());
        possible.then_some(Self { conditions: kept, exact })
    }
}

/// The paths that conditions test, as a tree, so that an input is walked once for them all.
#[derive(Debug, Default)]
pub(super) struct Watched {
    /// Each with the number that the index knows it by.
    views: SmallVec<[(View, u32); 1]>,
    fields: AHashMap<Arc<str>, Watched>,
    each: Option<Box<Watched>>,
}

impl Watched {
    /// The number of a condition's path and view. `count` is how many have been given out.
    pub fn subject(&mut self, condition: &InputCondition, count: &mut u32) -> u32 {
        let node = condition.path.0.iter().fold(self, |node, step| match step {
            Some(key) => node.fields.entry(key.clone()).or_default(),
            None => node.each.get_or_insert_default(),
        });
        let known = node.views.iter().find(|(view, _)| *view == condition.view);
        known.map(|known| known.1).unwrap_or_else(|| {
            *count += 1;
            node.views.push((condition.view, *count));
            *count
        })
    }

    pub fn values<'a>(&self, at: Value<'a>, arena: &'a Arena, found: &mut impl FnMut(u32, &str)) {
        for &(view, subject) in &self.views {
            view.of(at, arena).into_iter().for_each(|text| found(subject, text));
        }
        let entries = at.as_entries().unwrap_or_default();
        // Either side may be huge: each exception may test a label of its own.
        if self.fields.len() <= entries.len() {
            let present = self.fields.iter().filter_map(|(key, node)| Some((node, at.field(key)?)));
            present.for_each(|(node, child)| node.values(child, arena, found));
        } else {
            let tested =
                entries.iter().filter_map(|e| Some((self.fields.get(e.0.as_str()?)?, e.1)));
            tested.for_each(|(node, child)| node.values(child, arena, found));
        }
        if let Some(each) = &self.each {
            at.children().for_each(|(_, child)| each.values(child, arena, found));
        }
    }
}

impl fmt::Display for InputPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_name = |key: &str| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        formatter.write_str("input")?;
        self.0.iter().try_for_each(|step| match step {
            Some(key) if is_name(key) && !key.is_empty() => write!(formatter, ".{key}"),
            Some(key) => write!(formatter, "[{}]", Value::String(key)),
            None => formatter.write_str("[_]"),
        })
    }
}

/// Such as ``` `input.kind` matches `Job` or `Pod` ```.
impl fmt::Display for InputCondition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        let path = &self.path;
        match self.view {
            View::Present => return write!(formatter, "`{path}` is set"),
            View::Lower => write!(formatter, "`lower({path})` matches"),
            View::Upper => write!(formatter, "`upper({path})` matches"),
            View::Text | View::Scalar => write!(formatter, "`{path}` matches"),
        }?;
        for (index, pattern) in self.patterns.iter().take(SHOWN).enumerate() {
            write!(formatter, "{} `{pattern}`", if index == 0 { "" } else { " or" })?;
        }
        match self.patterns.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(formatter, " or {more} more"),
        }
    }
}
