//! The `glob` built-ins. A glob runs as a regular expression.

use std::str::Chars;

use smallvec::SmallVec;

use super::cache::compiled;
use super::{Translation, push_literal};
use crate::rego::builtins::budget;
use crate::rego::builtins::operand::{OrUndefined, string};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

const SPECIAL: [char; 7] = ['*', '?', '\\', '[', ']', '{', '}'];

/// A byte that no text holds, which keeps the cache's keys for globs apart from others.
const KEY_SEPARATOR: u8 = 0xFF;

pub fn is_match<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (pattern, text) = (string(args[0])?, string(args[2])?);
    let delimiters: SmallVec<[char; 4]> = match args[1] {
        Value::Null => SmallVec::new(),
        Value::Array([]) => SmallVec::from_slice(&['.']),
        Value::Array(items) => {
            let delimiter = |item: &Value<'a>| string(*item)?.parse::<char>().or_undefined();
            items.iter().map(delimiter).collect::<Result<_, Stop>>()?
        }
        _ => return Err(Stop::Undefined),
    };
    budget::decode(context, (pattern.len() + 4).saturating_mul(1 + delimiters.len()))?;
    if let Some(found) = match_simple(pattern, &delimiters, text) {
        budget::decode(context, text.len().saturating_mul(delimiters.len()))?;
        return Ok(Value::Bool(found));
    }
    let mut key = SmallVec::<[u8; 128]>::from_slice(pattern.as_bytes());
    key.push(KEY_SEPARATOR);
    key.extend(delimiters.iter().flat_map(|delimiter| u32::from(*delimiter).to_le_bytes()));
    let compiled = compiled(context, &key, || translate(pattern, &delimiters))?;
    compiled.pay(context, text.len())?;
    Ok(Value::Bool(compiled.regex.is_match(text)))
}

/// Decides most globs whose only wildcards are stars, which then need not be compiled.
fn match_simple(pattern: &str, delimiters: &[char], text: &str) -> Option<bool> {
    if pattern.contains(['?', '\\', '[', '{']) {
        return None;
    }
    let Some((first, last)) = pattern.find('*').zip(pattern.rfind('*')) else {
        return Some(pattern == text);
    };
    let middle = text.strip_prefix(&pattern[..first]);
    match (middle.and_then(|rest| rest.strip_suffix(&pattern[last + 1..])), last - first) {
        (None, _) => Some(false),
        (Some(middle), 0) if delimiters.len() <= 8 => Some(!middle.contains(delimiters)),
        (Some(_), 1) => Some(true),
        _ => None,
    }
}

pub(super) fn translate(pattern: &str, delimiters: &[char]) -> Option<Translation> {
    let mut one = String::from(".");
    if !delimiters.is_empty() {
        let mut delimiters = delimiters.to_vec();
        delimiters.sort_unstable();
        delimiters.dedup();
        one = String::from("[^");
        delimiters.iter().for_each(|delimiter| push_literal(&mut one, *delimiter));
        one.push(']');
    }
    let (mut source, mut open_braces) = (String::from(r"(?s)\A"), 0_usize);
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        match next {
            '*' if eat(&mut rest, '*') => source.push_str(".*"),
            '*' => source.extend([&one, "*"]),
            '?' => source.push_str(&one),
            '[' => class(&mut rest, &mut source)?,
            '{' => {
                open_braces += 1;
                source.push_str("(?:");
            }
            ',' if open_braces > 0 => source.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                source.push(')');
            }
            '\\' => rest.next().into_iter().for_each(|next| push_literal(&mut source, next)),
            _ => push_literal(&mut source, next),
        }
    }
    source.extend(std::iter::repeat_n(')', open_braces));
    source.push_str(r"\z");
    Some(Translation { size: source.len(), source, names: Vec::new() })
}

fn eat(rest: &mut Chars<'_>, expected: char) -> bool {
    rest.as_str().starts_with(expected) && rest.next().is_some()
}

/// A class is either one range or a list of characters.
fn class(rest: &mut Chars<'_>, source: &mut String) -> Option<()> {
    source.push_str(if eat(rest, '!') { "[^" } else { "[" });
    if rest.as_str().starts_with(']') {
        return None;
    }
    if rest.clone().nth(1) == Some('-') {
        let (low, high) = (rest.next()?, rest.nth(1)?);
        (low <= high && eat(rest, ']')).then_some(())?;
        push_literal(source, low);
        source.push('-');
        push_literal(source, high);
    } else {
        while !eat(rest, ']') {
            eat(rest, '\\');
            push_literal(source, rest.next()?);
        }
    }
    source.push(']');
    Some(())
}

pub fn quote_meta<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let text = string(args[0])?;
    context.spend(text.len() / 2)?;
    let mut quoted = budget::text(context, text.len())?;
    for character in text.chars() {
        quoted.extend(SPECIAL.contains(&character).then_some('\\'));
        quoted.push(character);
    }
    Ok(budget::finish(quoted))
}
