//! What work costs, and the ways through a value that pay as they go.
//!
//! Values share their parts, so one that takes a kilobyte can have more leaves than could ever be
//! visited. Whatever descends into a value therefore pays per node and counts its depth.

use std::cmp::Ordering;

use crate::rego::context::{Context, Stop};
use crate::value::{List, Value};

/// Deeper than any manifest that is read, and shallow enough for a thread's stack.
pub const MAX_DEPTH: usize = 512;

const FEW_MEMBERS: usize = 12;

/// A string that grows in the arena.
pub type Text<'a> = bumpalo::collections::String<'a>;

/// Pays for searching, comparing or copying bytes in bulk.
#[inline]
pub fn scan(context: &Context<'_>, bytes: usize) -> Result<(), Stop> {
    context.spend(bytes / 32)
}

/// Pays for handling bytes one by one.
#[inline]
pub fn decode(context: &Context<'_>, bytes: usize) -> Result<(), Stop> {
    context.spend(bytes / 4)
}

/// Pays for room for `length` items.
#[inline]
pub fn list<'a, T>(context: &Context<'a>, length: usize) -> Result<List<'a, T>, Stop> {
    let bytes = length.saturating_mul(size_of::<T>());
    allocate(context, bytes)?;
    Ok(List::with_capacity_in(length, context.arena.bump()))
}

/// Pays for room for `length` bytes.
#[inline]
pub fn text<'a>(context: &Context<'a>, length: usize) -> Result<Text<'a>, Stop> {
    allocate(context, length)?;
    Ok(Text::with_capacity_in(length, context.arena.bump()))
}

/// Pays for one more piece of a text.
#[inline]
pub fn append(context: &Context<'_>, text: &mut Text<'_>, piece: &str) -> Result<(), Stop> {
    if text.capacity() - text.len() < piece.len() {
        allocate(context, text.len() + piece.len())?;
    }
    text.push_str(piece);
    Ok(())
}

#[inline]
pub fn finish(text: Text<'_>) -> Value<'_> {
    Value::String(text.into_bump_str())
}

#[inline]
pub fn allocate(context: &Context<'_>, bytes: usize) -> Result<(), Stop> {
    // Small requests are left to the memory check that comes with steps.
    if bytes > 4096 {
        context.reserve(bytes)?;
    }
    scan(context, bytes)
}

/// Pays for a node at `depth`, and gives the depth of its children.
#[inline]
pub fn descend(context: &Context<'_>, depth: usize) -> Result<usize, Stop> {
    if depth > MAX_DEPTH {
        return Err(context.fault(format!("a value is nested more than {MAX_DEPTH} deep")));
    }
    context.spend(1)?;
    Ok(depth + 1)
}

/// Pays for a visit to all of `value`, and gives the bytes that an unshared copy would take.
pub fn weigh(context: &Context<'_>, value: Value<'_>) -> Result<usize, Stop> {
    weigh_at(context, value, 0)
}

fn weigh_at(context: &Context<'_>, value: Value<'_>, depth: usize) -> Result<usize, Stop> {
    let depth = descend(context, depth)?;
    let mut bytes = size_of::<Value<'_>>();
    match value {
        Value::String(text) | Value::BigInt(text) => {
            scan(context, text.len())?;
            bytes += text.len();
        }
        Value::Array(items) | Value::Set(items) => {
            for item in items {
                bytes += weigh_at(context, *item, depth)?;
            }
        }
        Value::Object(entries) => {
            for (key, item) in entries {
                bytes += weigh_at(context, *key, depth)? + weigh_at(context, *item, depth)?;
            }
        }
        _ => {}
    }
    Ok(bytes)
}

/// Pays for sorting `items`.
pub fn sorting(context: &Context<'_>, items: &[Value<'_>]) -> Result<(), Stop> {
    let bytes = weigh(context, Value::Array(items))?;
    scan(context, bytes.saturating_mul(items.len().max(1).ilog2() as usize))
}

/// [`Value::set`], paid for. A few members are put in order one by one, since comparing two up to
/// their first difference costs far less than weighing them.
#[inline]
pub fn set<'a>(context: &Context<'a>, members: List<'a, Value<'a>>) -> Result<Value<'a>, Stop> {
    if members.len() < 2 {
        Ok(Value::Set(members.into_bump_slice()))
    } else {
        sort(context, members)
    }
}

fn sort<'a>(context: &Context<'a>, mut members: List<'a, Value<'a>>) -> Result<Value<'a>, Stop> {
    if members.len() > FEW_MEMBERS {
        sorting(context, &members)?;
        return Ok(Value::set(members));
    }
    let mut sorted = 0;
    'members: for next in 0..members.len() {
        let (member, mut place) = (members[next], sorted);
        while place > 0 {
            match compare(context, members[place - 1], member)? {
                Ordering::Less => break,
                Ordering::Equal => continue 'members,
                Ordering::Greater => place -= 1,
            }
        }
        members[place..=next].rotate_right(1);
        sorted += 1;
    }
    Ok(Value::Set(&members.into_bump_slice()[..sorted]))
}

/// [`Value::get`], paid for.
#[inline]
pub fn lookup<'a>(
    context: &Context<'_>,
    collection: Value<'a>,
    key: Value<'_>,
) -> Result<Option<Value<'a>>, Stop> {
    match key {
        Value::String(name) => scan(context, name.len())?,
        _ => drop(weigh(context, key)?),
    }
    Ok(collection.get(key))
}

/// [`Value::compare`], paid for up to the first difference.
#[inline]
pub fn compare(context: &Context<'_>, a: Value<'_>, b: Value<'_>) -> Result<Ordering, Stop> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Ok(a.cmp(&b)),
        _ => compare_at(context, a, b, 0),
    }
}

#[inline]
pub fn equal(context: &Context<'_>, a: Value<'_>, b: Value<'_>) -> Result<bool, Stop> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => {
            Ok(a.len() == b.len() && scan(context, a.len()).map(|()| a == b)?)
        }
        _ => Ok(compare(context, a, b)?.is_eq()),
    }
}

fn compare_at(
    context: &Context<'_>,
    a: Value<'_>,
    b: Value<'_>,
    depth: usize,
) -> Result<Ordering, Stop> {
    let depth = descend(context, depth)?;
    let at = |a, b| compare_at(context, a, b, depth);
    match (a, b) {
        (Value::Array(a), Value::Array(b)) | (Value::Set(a), Value::Set(b)) => {
            compare_slices(a, b, |a, b| at(*a, *b))
        }
        (Value::Object(a), Value::Object(b)) => compare_slices(a, b, |a, b| match at(a.0, b.0)? {
            Ordering::Equal => at(a.1, b.1),
            order => Ok(order),
        }),
        (Value::String(left), Value::String(right)) => {
            scan(context, left.len().min(right.len()))?;
            Ok(left.cmp(right))
        }
        (Value::BigInt(digits), _) | (_, Value::BigInt(digits)) => {
            decode(context, digits.len())?;
            Ok(a.compare(b))
        }
        _ => Ok(a.compare(b)),
    }
}

fn compare_slices<A, B>(
    a: &[A],
    b: &[B],
    compare: impl Fn(&A, &B) -> Result<Ordering, Stop>,
) -> Result<Ordering, Stop> {
    if !std::ptr::addr_eq(a.as_ptr(), b.as_ptr()) {
        for (a, b) in a.iter().zip(b) {
            let order = compare(a, b)?;
            if order.is_ne() {
                return Ok(order);
            }
        }
    }
    Ok(a.len().cmp(&b.len()))
}
