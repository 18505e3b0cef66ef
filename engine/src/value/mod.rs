//! Rego values: `Copy` handles into an [`Arena`].
//!
//! An object and all that checks derive from it share one arena, so passing a value costs no
//! reference count and freeing everything is one reset.

mod arena;
mod json;
mod order;
mod owned;
mod tagged;

pub use arena::{Arena, List};
pub use owned::OwnedValue;

/// A key and its value.
pub type Entry<'a> = (Value<'a>, Value<'a>);

/// Where a value's contents start in memory, and their length.
pub type Address = (usize, usize);

/// A Rego value. Every number has one form, so equal values hash alike.
#[derive(Clone, Copy, Debug)]
// With a whole word for the tag, a value moves as three words and not in pieces around a `bool`.
#[repr(u64)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Finite, and never a whole number that fits `Int`: see [`Value::float`].
    Float(f64),
    /// The decimal digits, with any sign, of an integer that does not fit `Int`; or a literal such
    /// as `2e308` that is too large for a float.
    BigInt(&'a str),
    String(&'a str),
    Array(&'a [Value<'a>]),
    /// Sorted by key, with no key twice.
    Object(&'a [Entry<'a>]),
    /// Sorted, with no member twice.
    Set(&'a [Value<'a>]),
}

/// Up to this size a scan that compares lengths first beats a binary search.
const SCAN_LIMIT: usize = 16;

/// 2^63, the first whole float past `i64`.
const INT_RANGE: f64 = 9_223_372_036_854_775_808.0;

impl<'a> Value<'a> {
    /// The number `float`, unless it is infinite or not a number.
    pub fn float(float: f64) -> Option<Self> {
        if float.fract() == 0.0 && (-INT_RANGE..INT_RANGE).contains(&float) {
            Some(Self::Int(float as i64))
        } else {
            float.is_finite().then_some(Self::Float(float))
        }
    }

    /// The value of an object's string key.
    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        let Self::Object(entries) = self else { return None };
        field_index(entries, name).map(|index| entries[index].1)
    }

    /// The value at a path of string keys.
    pub fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |value, name| value.field(name))
    }

    /// What Rego's `self.a.b` gives: unlike [`Self::at`], it looks into sets too.
    #[inline(always)]
    pub fn follow(self, names: &[impl AsRef<str>]) -> Option<Self> {
        let mut value = &self;
        for name in names {
            value = match *value {
                Self::Object(entries) => &entries[field_index(entries, name.as_ref())?].1,
                Self::Set(members) => {
                    &members[members
                        .binary_search_by(|member| member.compare(Value::String(name.as_ref())))
                        .ok()?]
                }
                _ => return None,
            };
        }
        Some(*value)
    }

    /// What Rego's `self[key]` gives.
    #[inline]
    pub fn get(self, key: Value<'_>) -> Option<Self> {
        match (self, key) {
            (Self::Object(_), Value::String(name)) => self.field(name),
            (Self::Object(entries), _) => {
                let index = entries.binary_search_by(|entry| entry.0.compare(key)).ok()?;
                Some(entries[index].1)
            }
            (Self::Array(items), Value::Int(index)) => {
                items.get(usize::try_from(index).ok()?).copied()
            }
            (Self::Set(members), Value::String(text)) if members.len() <= SCAN_LIMIT => {
                members.iter().find(|member| member.is_string(text)).copied()
            }
            (Self::Set(members), _) => {
                Some(members[members.binary_search_by(|member| member.compare(key)).ok()?])
            }
            _ => None,
        }
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    #[inline(always)]
    fn is_string(&self, text: &str) -> bool {
        matches!(self, Self::String(own) if same_text(own, text))
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(flag) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    /// Any number, rounded to the nearest float.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            Self::BigInt(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The items of an array or the members of a set.
    pub fn as_items(self) -> Option<&'a [Value<'a>]> {
        if let Self::Array(items) | Self::Set(items) = self { Some(items) } else { None }
    }

    pub fn as_entries(self) -> Option<&'a [Entry<'a>]> {
        if let Self::Object(entries) = self { Some(entries) } else { None }
    }

    /// Tells this very string or collection from an equal one; none if it has no memory.
    pub fn address(self) -> Option<Address> {
        let (start, length) = match self {
            Self::String(text) => (text.as_ptr().addr(), text.len()),
            Self::Array(items) | Self::Set(items) => (items.as_ptr().addr(), items.len()),
            Self::Object(entries) => (entries.as_ptr().addr(), entries.len()),
            _ => return None,
        };
        (length > 0).then_some((start, length))
    }

    /// The name that Rego's `type_name` gives.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::Float(_) | Self::BigInt(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
            Self::Set(_) => "set",
        }
    }

    /// The keys and values that Rego's `self[key]` iterates over; none for a scalar.
    #[inline]
    pub fn children(self) -> impl ExactSizeIterator<Item = Entry<'a>> + DoubleEndedIterator {
        let length = match self {
            Self::Array(items) | Self::Set(items) => items.len(),
            Self::Object(entries) => entries.len(),
            _ => 0,
        };
        (0..length).map(move |index| match self {
            Self::Array(items) => (Self::Int(index as i64), items[index]),
            Self::Set(members) => (members[index], members[index]),
            Self::Object(entries) => entries[index],
            _ => (Self::Null, Self::Null),
        })
    }
}

/// Where the string key `name` is among an object's entries.
#[inline]
pub fn field_index(entries: &[Entry<'_>], name: &str) -> Option<usize> {
    if entries.len() <= SCAN_LIMIT {
        entries.iter().position(|entry| entry.0.is_string(name))
    } else {
        search_field(entries, name)
    }
}

#[inline(never)]
fn search_field(entries: &[Entry<'_>], name: &str) -> Option<usize> {
    entries.binary_search_by(|entry| entry.0.compare(Value::String(name))).ok()
}

/// `a == b`. Keys are short, and for them two overlapping words beat a call to `memcmp`.
#[inline(always)]
fn same_text(a: &str, b: &str) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..16 => same_ends::<8>(a, b),
            16..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}
