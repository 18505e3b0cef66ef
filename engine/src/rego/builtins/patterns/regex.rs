//! The `regex` built-ins.

use std::rc::Rc;

use regex::Captures;

use super::cache::{Compiled, compiled};
use super::go_syntax;
use super::matches::Matches;
use crate::rego::builtins::budget::{self, Text};
use crate::rego::builtins::operand::{OrUndefined, int, require, string};
use crate::rego::context::{Context, Outcome, Stop};
use crate::value::Value;

/// What finding the bounds of one match costs.
const STEPS_PER_MATCH: usize = 8;

/// The compiled `pattern`, with a pass over `text` paid for.
#[inline(always)]
fn prepare(context: &Context<'_>, pattern: &str, text: &str) -> Result<Rc<Compiled>, Stop> {
    let compiled = compiled(context, pattern.as_bytes(), || go_syntax::translate(pattern))?;
    compiled.pay(context, text.len())?;
    Ok(compiled)
}

/// Finding groups needs a slower engine, which goes over the match again.
fn pay_for_groups(context: &Context<'_>, groups: &Captures<'_>) -> Result<(), Stop> {
    context.spend((STEPS_PER_MATCH + groups[0].len()).saturating_mul(groups.len()))
}

pub fn is_match<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    Pattern::new(string(args[0])?).is_match(context, string(args[1])?).map(Value::Bool)
}

/// A pattern to try on many texts. It is looked up once, when the first of them needs it.
pub struct Pattern<'p> {
    source: &'p str,
    compiled: Option<Rc<Compiled>>,
}

impl<'p> Pattern<'p> {
    pub fn new(source: &'p str) -> Self {
        Self { source, compiled: None }
    }

    #[inline]
    pub fn is_match(&mut self, context: &Context<'_>, text: &str) -> Result<bool, Stop> {
        if let Some(compiled) = &self.compiled {
            compiled.pay(context, text.len())?;
            return Ok(compiled.regex.is_match(text));
        }
        if let Some(found) = match_plain_text(self.source, text) {
            context.spend((self.source.len() + text.len()) / 16)?;
            return Ok(found);
        }
        Ok(self.compiled.insert(prepare(context, self.source, text)?).regex.is_match(text))
    }
}

/// Decides a pattern that is only text and anchors, which then need not be compiled.
fn match_plain_text(pattern: &str, text: &str) -> Option<bool> {
    let (after_start, starts) = pattern.strip_prefix('^').map_or((pattern, false), |p| (p, true));
    let (plain, ends) = after_start.strip_suffix('$').map_or((after_start, false), |p| (p, true));
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" -_/:=@,".contains(&byte);
    plain.bytes().all(is_plain).then(|| match (starts, ends) {
        (true, true) => text == plain,
        (true, false) => text.starts_with(plain),
        (false, true) => text.ends_with(plain),
        (false, false) => text.contains(plain),
    })
}

pub fn is_valid<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let Value::String(pattern) = args[0] else { return Ok(Value::Bool(false)) };
    context.spend(pattern.len() * 20)?;
    Ok(Value::Bool(go_syntax::translate(pattern).is_some()))
}

/// The most matches to find. A negative number asks for all.
fn limit(value: Value<'_>) -> Result<usize, Stop> {
    Ok(usize::try_from(int(value)?).unwrap_or(usize::MAX))
}

pub fn find_n<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (pattern, text, limit) = (string(args[0])?, string(args[1])?, limit(args[2])?);
    let compiled = prepare(context, pattern, text)?;
    let (mut matches, mut search) = (context.arena.list(), Matches::new(context, &compiled, text));
    while matches.len() < limit
        && let Some(found) = search.next_match()?
    {
        context.spend(STEPS_PER_MATCH)?;
        matches.push(Value::String(found.as_str()));
    }
    Ok(Value::array(matches))
}

pub fn find_groups_n<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (pattern, text, limit) = (string(args[0])?, string(args[1])?, limit(args[2])?);
    let compiled = prepare(context, pattern, text)?;
    // Room for the groups is made before a search, and most texts have no match.
    if !compiled.regex.is_match(text) {
        return Ok(Value::Array(&[]));
    }
    let (mut matches, mut search) = (context.arena.list(), Matches::new(context, &compiled, text));
    while matches.len() < limit
        && let Some(groups) = search.next_groups()?
    {
        pay_for_groups(context, &groups)?;
        let group = |index| Value::String(groups.get(index).map_or("", |group| group.as_str()));
        matches.push(context.arena.array((0..=compiled.names.len()).map(group)));
    }
    Ok(Value::array(matches))
}

pub fn split<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (pattern, text) = (string(args[0])?, string(args[1])?);
    let compiled = prepare(context, pattern, text)?;
    if text.is_empty() && !pattern.is_empty() {
        return Ok(Value::Array(&[Value::String("")]));
    }
    // An empty match at either end gives no empty part.
    let (mut parts, mut start, mut last_match) = (context.arena.list(), 0, 0);
    let mut search = Matches::new(context, &compiled, text);
    while let Some(found) = search.next_match()? {
        context.spend(STEPS_PER_MATCH)?;
        if found.end() != 0 {
            parts.push(Value::String(&text[start..found.start()]));
        }
        (start, last_match) = (found.end(), found.start());
    }
    if last_match != text.len() {
        parts.push(Value::String(&text[start..]));
    }
    Ok(Value::array(parts))
}

pub fn replace<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let (text, pattern, template) = (string(args[0])?, string(args[1])?, string(args[2])?);
    let compiled = prepare(context, pattern, text)?;
    if !compiled.regex.is_match(text) {
        return Ok(args[0]);
    }
    let (mut out, mut start) = (budget::text(context, text.len())?, 0);
    let mut search = Matches::new(context, &compiled, text);
    if template.contains('$') {
        while let Some(groups) = search.next_groups()? {
            pay_for_groups(context, &groups)?;
            budget::append(context, &mut out, &text[start..groups.get_match().start()])?;
            expand(context, &mut out, template, &groups, &compiled.names)?;
            start = groups.get_match().end();
        }
    } else {
        while let Some(found) = search.next_match()? {
            context.spend(STEPS_PER_MATCH)?;
            budget::append(context, &mut out, &text[start..found.start()])?;
            budget::append(context, &mut out, template)?;
            start = found.end();
        }
    }
    budget::append(context, &mut out, &text[start..])?;
    Ok(budget::finish(out))
}

/// Appends `template` with `$1`, `${1}`, `$name` and `$$` filled in.
fn expand(
    context: &Context<'_>,
    out: &mut Text<'_>,
    mut template: &str,
    groups: &Captures<'_>,
    names: &[String],
) -> Result<(), Stop> {
    budget::decode(context, template.len())?;
    while let Some((literal, after)) = template.split_once('$') {
        context.spend(2 + names.len())?;
        budget::append(context, out, literal)?;
        let Some((name, rest)) = group_name(after) else {
            out.push('$');
            template = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let group = match name.parse() {
            Ok(index) if name == "0" || !name.starts_with('0') => groups.get(index),
            _ => (1..).zip(names).filter(|(_, n)| *n == name).find_map(|(at, _)| groups.get(at)),
        };
        budget::append(context, out, group.map_or("", |group| group.as_str()))?;
        template = rest;
    }
    budget::append(context, out, template)
}

/// The name after a `$`, and what follows it.
fn group_name(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('{');
    let start = inside.unwrap_or(text);
    let rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let name = &start[..start.len() - rest.len()];
    let rest = if inside.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

/// Matches a template that is literal text, but for expressions between two delimiters.
pub fn template_match<'a>(context: &Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
    let delimiter = |value| string(value)?.parse().ok().filter(char::is_ascii).or_undefined();
    let (template, open, close) = (string(args[0])?, delimiter(args[2])?, delimiter(args[3])?);
    context.spend(template.len() * 20)?;
    let (mut pattern, mut depth, mut start) = (String::from("^"), 0_usize, 0);
    for (at, character) in template.char_indices() {
        if character == open {
            depth += 1;
            start = if depth == 1 { at + 1 } else { start };
        } else if character == close {
            depth = depth.checked_sub(1).or_undefined()?;
            if depth == 0 {
                go_syntax::translate(&format!("^{}$", &template[start..at])).or_undefined()?;
                pattern.extend(["(", &template[start..at], ")"]);
            }
        } else if depth == 0 {
            super::push_literal(&mut pattern, character);
        }
    }
    require(depth == 0)?;
    pattern.push('$');
    let text = string(args[1])?;
    Ok(Value::Bool(prepare(context, &pattern, text)?.regex.is_match(text)))
}
