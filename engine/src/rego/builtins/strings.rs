//! Strings. A result that is part of an argument borrows it.

use super::budget;
use super::operand::{OrUndefined, int, items, object, require, string};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

/// Two string arguments, with one pass over both paid for.
#[inline]
fn pair<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Result<(&'a str, &'a str), Stop> {
    let (first, second) = (string(args[0])?, string(args[1])?);
    context.spend((first.len() + second.len()) / 16)?;
    Ok((first, second))
}

/// A string and a possible prefix or suffix, which alone decides the cost.
#[inline]
pub fn affix<'a>(
    context: &Context<'a>,
    args: &[Value<'a>],
    apply: impl Fn(&'a str, &'a str) -> Value<'a>,
) -> Outcome<'a> {
    let (text, affix) = (string(args[0])?, string(args[1])?);
    budget::scan(context, affix.len())?;
    Ok(apply(text, affix))
}

pub fn trim_prefix<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    affix(context, args, |text, start| Value::String(text.strip_prefix(start).unwrap_or(text)))
}

pub fn trim_suffix<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    affix(context, args, |text, end| Value::String(text.strip_suffix(end).unwrap_or(text)))
}

pub fn contains<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, part) = (string(args[0])?, string(args[1])?);
    context.spend(text.len() / 64 + part.len() / 8)?;
    Ok(Value::Bool(memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()))
}

pub fn count<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, part) = pair(context, args)?;
    text.matches(part).try_fold(0, |count, _| context.spend(1).map(|()| count + 1)).map(Value::Int)
}

pub fn concat<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (separator, parts) = (string(args[0])?, items(args[1])?);
    context.spend(parts.len())?;
    let lengths = parts.iter().map(|part| Ok(string(*part)?.len() + separator.len()));
    let length = lengths.sum::<Result<usize, Stop>>()?;
    if let [only] = parts {
        return Ok(*only);
    }
    let mut joined = budget::text(context, length)?;
    for (index, part) in parts.iter().enumerate() {
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(string(*part)?);
    }
    Ok(budget::finish(joined))
}

pub fn split<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, separator) = pair(context, args)?;
    let mut parts = context.arena.list();
    let add = |part| context.spend(1).map(|()| parts.push(Value::String(part)));
    match separator.as_bytes() {
        [] => text.split_inclusive(|_| true).try_for_each(add)?,
        [byte] => {
            let ends = memchr::memchr_iter(*byte, text.as_bytes()).chain([text.len()]);
            let mut start = 0;
            ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).try_for_each(add)?;
        }
        _ => text.split(separator).try_for_each(add)?,
    }
    Ok(Value::array(parts))
}

pub fn replace<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let ((text, old), new) = (pair(context, args)?, string(args[2])?);
    if !text.contains(old) {
        return Ok(args[0]);
    }
    let mut replaced = budget::text(context, text.len())?;
    for (index, kept) in text.split(old).enumerate() {
        context.spend(1)?;
        budget::append(context, &mut replaced, if index == 0 { "" } else { new })?;
        budget::append(context, &mut replaced, kept)?;
    }
    Ok(budget::finish(replaced))
}

/// At each position the first key that matches is replaced, and replacements are not read again.
pub fn replace_n<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (entries, mut rest) = (object(args[0])?, string(args[1])?);
    let pairs = entries.iter().map(|(old, new)| Ok((string(*old)?, string(*new)?)));
    let mut pairs = pairs.collect::<Result<Vec<_>, Stop>>()?;
    let between = if let [("", _), ..] = pairs[..] { pairs.remove(0).1 } else { "" };
    let mut replaced = budget::text(context, rest.len())?;
    loop {
        context.spend(1 + pairs.len() / 4)?;
        budget::append(context, &mut replaced, between)?;
        let Some(next) = rest.chars().next() else { return Ok(budget::finish(replaced)) };
        let unchanged = &rest[..next.len_utf8()];
        let mut chosen = (unchanged, unchanged);
        for pair in pairs.iter().filter(|pair| pair.0.starts_with(next)) {
            budget::scan(context, pair.0.len())?;
            if rest.starts_with(pair.0) {
                chosen = *pair;
                break;
            }
        }
        budget::append(context, &mut replaced, chosen.1)?;
        rest = &rest[chosen.0.len()..];
    }
}

pub fn index_of<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, part) = pair(context, args)?;
    require(!part.is_empty())?;
    Ok(Value::Int(text.find(part).map_or(-1, |at| text[..at].chars().count() as i64)))
}

/// Matches may overlap.
pub fn indexes_of<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (mut rest, part) = pair(context, args)?;
    let first = part.chars().next().or_undefined()?;
    let (mut indexes, mut passed) = (context.arena.list(), 0);
    while let Some(at) = rest.find(part) {
        budget::decode(context, 8 + part.len())?;
        passed += rest[..at].chars().count() as i64 + 1;
        indexes.push(Value::Int(passed - 1));
        rest = &rest[at + first.len_utf8()..];
    }
    Ok(Value::array(indexes))
}

pub fn substring<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, length) = (string(args[0])?, int(args[2])?);
    let start = usize::try_from(int(args[1])?).or_undefined()?;
    let rest = &text[byte_offset(context, text, start)?..];
    Ok(Value::String(match usize::try_from(length) {
        Ok(length) => &rest[..byte_offset(context, rest, length)?],
        Err(_) => rest,
    }))
}

/// Where the first `characters` of `text` end.
pub fn byte_offset(context: &Context<'_>, text: &str, characters: usize) -> Result<usize, Stop> {
    let bytes = characters.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return budget::scan(context, bytes).map(|()| bytes);
    }
    budget::decode(context, bytes)?;
    Ok(text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at))
}

pub fn reverse<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let text = string(args[0])?;
    collect(context, text.len(), text.chars().rev())
}

fn collect<'a>(
    context: &Context<'a>,
    bytes: usize,
    characters: impl Iterator<Item = char>,
) -> Outcome<'a> {
    context.spend(bytes / 2)?;
    let mut text = budget::text(context, bytes)?;
    text.extend(characters);
    Ok(budget::finish(text))
}

/// Go changes case one character at a time, so `ß` stays and `Σ` is never final.
#[inline]
fn change_case<'a>(
    context: &Context<'a>,
    text: &'a str,
    changes: impl Fn(&u8) -> bool,
    ascii: fn(&mut str),
    general: fn(char) -> char,
) -> Outcome<'a> {
    budget::scan(context, text.len())?;
    if !text.is_ascii() {
        return collect(context, text.len(), text.chars().map(general));
    }
    if !text.as_bytes().iter().any(changes) {
        return Ok(Value::String(text));
    }
    budget::allocate(context, text.len())?;
    let changed = context.arena.bump().alloc_str(text);
    ascii(changed);
    Ok(Value::String(changed))
}

pub fn lower<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let general = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
    let text = string(args[0])?;
    change_case(context, text, u8::is_ascii_uppercase, str::make_ascii_lowercase, general)
}

pub fn upper<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let general = |letter: char| {
        let mut capitals = letter.to_uppercase();
        let capital = match u32::from(letter) {
            _ if capitals.len() == 1 => capitals.next(),
            // Greek with a subscript iota has a one-letter capital besides the two-letter one.
            code @ 0x1F80..=0x1FAF => char::from_u32(code | 8),
            code @ (0x1FB3 | 0x1FC3 | 0x1FF3) => char::from_u32(code + 9),
            _ => None,
        };
        capital.unwrap_or(letter)
    };
    let text = string(args[0])?;
    change_case(context, text, u8::is_ascii_lowercase, str::make_ascii_uppercase, general)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Left,
    Right,
    Both,
}

pub fn trim<'a>(context: &Context<'a>, args: &[Value<'a>], ends: Ends) -> Outcome<'a> {
    let (mut text, cutset) = (string(args[0])?, string(args[1])?);
    // Once the budget is spent nothing more is cut, and the last line reports it.
    let cut = |letter| context.spend(1 + cutset.len() / 32).is_ok() && cutset.contains(letter);
    if ends != Ends::Right {
        text = text.trim_start_matches(cut);
    }
    if ends != Ends::Left {
        text = text.trim_end_matches(cut);
    }
    context.spend(0).map(|()| Value::String(text))
}

pub fn trim_space<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let text = string(args[0])?;
    let trimmed = text.trim();
    budget::decode(context, text.len() - trimmed.len())?;
    Ok(Value::String(trimmed))
}

/// Whether any of the strings `args[0]` has any of the affixes `args[1]`.
pub fn any_match<'a>(context: &Context<'a>, args: &[Value<'a>], end: Ends) -> Outcome<'a> {
    let (texts, affixes) = (one_or_many(context, &args[0])?, one_or_many(context, &args[1])?);
    let has = |text: &str, affix: &str| {
        if end == Ends::Left { text.starts_with(affix) } else { text.ends_with(affix) }
    };
    let affixes = affixes.iter().filter_map(|affix| affix.as_str());
    let mut texts = texts.iter().filter_map(|text| text.as_str());
    if texts.size_hint().1 <= Some(8) {
        return Ok(Value::Bool(texts.any(|text| affixes.clone().any(|affix| has(text, affix)))));
    }
    // In sorted order, the texts that have an affix come straight after it.
    let order = |a: &str, b: &str| {
        if end == Ends::Left { a.cmp(b) } else { a.bytes().rev().cmp(b.bytes().rev()) }
    };
    budget::sorting(context, items(args[0])?)?;
    let mut texts: Vec<_> = texts.collect();
    texts.sort_unstable_by(|a, b| order(a, b));
    Ok(Value::Bool(affixes.into_iter().any(|affix| {
        let next = texts.partition_point(|text| order(text, affix).is_lt());
        texts.get(next).is_some_and(|text| has(text, affix))
    })))
}

fn one_or_many<'v, 'a>(
    context: &Context<'a>,
    value: &'v Value<'a>,
) -> Result<&'v [Value<'a>], Stop> {
    let strings = value.as_items().unwrap_or(std::slice::from_ref(value));
    let bytes = strings.iter().map(|each| Ok(string(*each)?.len() + 16));
    budget::scan(context, bytes.sum::<Result<usize, Stop>>()?)?;
    Ok(strings)
}
