//! Objects.

use std::cmp::Ordering;

use super::operand::{array, object, require};
use super::{arrays, budget, sets};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::{Entry, Value};

pub fn get<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    object(args[0])?;
    let mut value = args[0];
    for key in array(args[1]).unwrap_or(&args[1..2]) {
        match budget::lookup(context, value, *key)? {
            Some(child) => value = child,
            None => return Ok(args[2]),
        }
    }
    Ok(value)
}

pub fn keys<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let entries = object(args[0])?;
    let mut keys = budget::list(context, entries.len())?;
    keys.extend(entries.iter().map(|entry| entry.0));
    Ok(Value::Set(keys.into_bump_slice()))
}

/// The entries of `args[0]` whose keys are, or are not, `listed` in `args[1]`.
pub fn select<'a>(context: &Context<'a>, args: &[Value<'a>], listed: bool) -> Outcome<'a> {
    let entries = object(args[0])?;
    let keys = match args[1] {
        Value::Object(_) | Value::Set(_) => args[1],
        _ => sets::cast_set(context, &args[1..])?,
    };
    let mut kept = budget::list(context, entries.len())?;
    for entry in entries {
        if budget::lookup(context, keys, entry.0)?.is_some() == listed {
            kept.push(*entry);
        }
    }
    Ok(if kept.len() == entries.len() { args[0] } else { Value::Object(kept.into_bump_slice()) })
}

pub fn union<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    merge(context, object(args[0])?, object(args[1])?, 0)
}

fn merge<'a>(
    context: &Context<'a>,
    mut left: &'a [Entry<'a>],
    mut right: &'a [Entry<'a>],
    depth: usize,
) -> Outcome<'a> {
    if let (only, []) | ([], only) = (left, right) {
        return Ok(Value::Object(only));
    }
    let depth = budget::descend(context, depth)?;
    let mut entries = budget::list(context, left.len() + right.len())?;
    while let ([a, ..], [b, ..]) = (left, right) {
        let order = budget::compare(context, a.0, b.0)?;
        entries.push(match (order, a.1, b.1) {
            (Ordering::Less, ..) => *a,
            (Ordering::Equal, Value::Object(under), Value::Object(over)) => {
                (a.0, merge(context, under, over, depth)?)
            }
            _ => *b,
        });
        left = &left[usize::from(order.is_le())..];
        right = &right[usize::from(order.is_ge())..];
    }
    entries.extend_from_slices_copy(&[left, right]);
    Ok(Value::Object(entries.into_bump_slice()))
}

pub fn union_n<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let objects = array(args[0])?;
    context.spend(objects.len())?;
    require(objects.iter().all(|each| each.as_entries().is_some()))?;
    merge_all(context, objects, 0)
}

/// Sorts all entries at once, since merging one object after another would be quadratic.
fn merge_all<'a>(context: &Context<'a>, objects: &[Value<'a>], depth: usize) -> Outcome<'a> {
    let depth = budget::descend(context, depth)?;
    let parts: Vec<_> = objects.iter().filter_map(|each| each.as_entries()).collect();
    let mut entries = arrays::join(context, &parts)?;
    budget::sorting(context, &entries.iter().map(|entry| entry.0).collect::<Vec<_>>())?;
    entries.sort_by_key(|entry| entry.0);
    let mut merged = budget::list(context, entries.len())?;
    for rivals in entries.chunk_by(|a, b| a.0 == b.0) {
        // A value that is no object replaces all before it.
        let objects = rivals.iter().rev().take_while(|entry| entry.1.as_entries().is_some());
        let (key, mut value) = rivals[rivals.len() - 1];
        if let last @ [_, _, ..] = &rivals[rivals.len() - objects.count()..] {
            let last: Vec<_> = last.iter().map(|entry| entry.1).collect();
            value = merge_all(context, &last, depth)?;
        }
        merged.push((key, value));
    }
    Ok(Value::Object(merged.into_bump_slice()))
}

pub fn subset<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let whole = match (args[0], args[1]) {
        (Value::Array([]), Value::Set(_)) => return Ok(Value::Bool(false)),
        (Value::Array(_), Value::Set(_)) => sets::cast_set(context, args)?,
        (Value::Object(_) | Value::Array(_) | Value::Set(_), part) => {
            require(args[0].type_name() == part.type_name())?;
            args[0]
        }
        _ => return Err(Stop::Undefined),
    };
    includes(context, whole, args[1], 0).map(Value::Bool)
}

fn includes<'a>(
    context: &Context<'a>,
    whole: Value<'a>,
    part: Value<'a>,
    depth: usize,
) -> Result<bool, Stop> {
    let depth = budget::descend(context, depth)?;
    match (whole, part) {
        (Value::Array(_), Value::Array([])) => Ok(true),
        (Value::Array(items), Value::Array(run)) => {
            for window in items.windows(run.len()) {
                if budget::equal(context, Value::Array(window), part)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        (Value::Object(_), Value::Object(_)) | (Value::Set(_), Value::Set(_)) => {
            for (key, wanted) in part.children() {
                match budget::lookup(context, whole, key)? {
                    Some(found) if includes(context, found, wanted, depth)? => {}
                    _ => return Ok(false),
                }
            }
            Ok(true)
        }
        _ => budget::equal(context, whole, part),
    }
}

/// The fields of Trivy's `result.new` in order, each with its default.
const RESULT: [Entry<'static>; 12] = [
    (Value::String("address"), Value::Null),
    (Value::String("cause"), Value::Null),
    (Value::String("endline"), Value::Int(0)),
    (Value::String("explicit"), Value::Bool(false)),
    (Value::String("filepath"), Value::String("")),
    (Value::String("fskey"), Value::String("")),
    (Value::String("managed"), Value::Bool(true)),
    (Value::String("msg"), Value::Null),
    (Value::String("parent"), Value::Null),
    (Value::String("resource"), Value::String("")),
    (Value::String("sourceprefix"), Value::String("")),
    (Value::String("startline"), Value::Int(0)),
];

/// Trivy's `result.new(msg, cause)`, with the cause kept so that the finding can be located.
pub fn new_result<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    context.spend(8)?;
    let (message, cause) = (args[0], args[1]);
    let metadata = cause.field("__defsec_metadata").unwrap_or(cause);
    let entries: &mut [Entry<'a>; 12] = context.arena.bump().alloc(RESULT);
    for (key, value) in entries.iter_mut() {
        *value = match key.as_str() {
            // Equal causes in two containers must stay two results, as their lines keep them in Trivy.
            Some("address") => Value::Int(cause.address().map_or(0, |(start, _)| start as i64)),
            Some("cause") => cause,
            Some("msg") => message,
            _ => metadata.get(*key).unwrap_or(*value),
        };
    }
    Ok(Value::Object(entries))
}
