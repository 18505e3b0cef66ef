//! Cuts a text into pieces that can be read on their own, where kubectl cuts it.

use std::ops::Range;

use memchr::memmem;
use serde::de::IgnoredAny;
use smallvec::{SmallVec, smallvec};

use super::{Document, Fault, comments, common, json, yaml};
use crate::Position;
use crate::value::Arena;

/// What a piece holds: nearly always one document.
pub(super) type Documents<'a> = SmallVec<[Result<Document<'a>, Fault>; 1]>;

#[derive(Clone, Debug)]
pub(super) enum Syntax {
    Yaml,
    /// One value, known to be well-formed.
    Json,
    /// It starts as JSON and is none, so it is YAML in flow style or else has this fault.
    YamlOr(Fault),
    Broken(Fault),
}

#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub origin: Position,
    pub syntax: Syntax,
}

impl<'a> Piece<'a> {
    pub fn read(&self, arena: &'a Arena) -> Documents<'a> {
        match &self.syntax {
            Syntax::Yaml => self.read_yaml(arena),
            Syntax::Json => {
                json::read(self.text, self.origin, arena).transpose().into_iter().collect()
            }
            Syntax::YamlOr(fault) => {
                let documents = self.read_yaml(arena);
                let broken = matches!(documents.last(), Some(Err(fault)) if !fault.over_limit);
                if broken { smallvec![Err(fault.clone())] } else { documents }
            }
            Syntax::Broken(fault) => smallvec![Err(fault.clone())],
        }
    }

    fn read_yaml(&self, arena: &'a Arena) -> Documents<'a> {
        let Self { text, origin, .. } = *self;
        if let Some(offset) = hidden_line_break(text) {
            let position = Cursor::starting_at(text, origin).seek(offset);
            let message = "an invisible character here ends the line for kubectl, not for editors";
            let fault = Fault::new(message, position).with_help("remove it");
            return smallvec![Err(fault)];
        }
        let document = common::read(text, origin, arena);
        document.map_or_else(|| yaml::read(text, origin, arena), |it| smallvec![Ok(it)])
    }
}

/// YAML 1.1 has three more line breaks than 1.2, with which a comment could hide a field from us.
fn hidden_line_break(text: &str) -> Option<usize> {
    memchr::memchr2_iter(0xC2, 0xE2, text.as_bytes()).find(|&at| {
        let after = text[at..].strip_prefix(['\u{85}', '\u{2028}', '\u{2029}']);
        after.is_some_and(|after| !after.is_empty() && !after.starts_with(['\r', '\n']))
    })
}

/// Turns ascending offsets into positions, in one pass over the text.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    position: Position,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::starting_at(text, Position { line: 1, column: 1 })
    }

    pub fn starting_at(text: &'a str, position: Position) -> Self {
        Self { text: text.as_bytes(), offset: 0, position }
    }

    #[inline]
    pub fn seek(&mut self, offset: usize) -> Position {
        let mut passed = &self.text[self.offset..offset];
        // A vectorised search pays only over more than a token or two.
        if passed.len() > 64
            && let Some(last_break) = memchr::memrchr(b'\n', passed)
        {
            self.position.line += memchr::memchr_iter(b'\n', &passed[..last_break]).count() as u32;
            passed = &passed[last_break..];
        }
        for &byte in passed {
            match byte {
                b'\n' => self.position = Position { line: self.position.line + 1, column: 1 },
                _ => self.position.column += u32::from(byte & 0xC0 != 0x80),
            }
        }
        self.offset = offset;
        self.position
    }
}

pub(super) fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut cursor = Cursor::new(text);
    sections(text).flat_map(move |section| {
        let origin = cursor.seek(section.start);
        // Files that were joined keep their byte order marks.
        let text = text[section].trim_start_matches('\u{feff}');
        let is_json = text.trim_ascii_start().starts_with(['{', '[']);
        let yaml = (!is_json).then_some(Piece { text, origin, syntax: Syntax::Yaml });
        yaml.into_iter().chain(is_json.then(|| json_values(text, origin)).into_iter().flatten())
    })
}

/// The ranges between the lines that start with `---`.
fn sections(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut dashes = memmem::find_iter(text.as_bytes(), "---");
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let start = next_start.take()?;
        for end in dashes.by_ref() {
            let before = text[..end].strip_suffix('\u{feff}').unwrap_or(&text[..end]);
            if end < start || !(before.is_empty() || before.ends_with('\n')) {
                continue;
            }
            let line = text[end..].split_inclusive('\n').next().unwrap_or_default();
            let resume = match line[3..].trim_start().chars().next() {
                None => end + line.len(),
                Some('#') => end + 3,
                Some(_) if line[3..].starts_with([' ', '\t']) => end,
                Some(_) => continue,
            };
            if !is_preamble(&before[start.min(before.len())..], start == 0) {
                next_start = Some(resume);
                return Some(start..before.len().max(start));
            }
        }
        Some(start..text.len())
    })
    .filter(|section| !section.is_empty())
}

/// Whether a text belongs to the document after it: directives, or an ignore comment at the top.
fn is_preamble(text: &str, at_top: bool) -> bool {
    let is_comment = |line: &str| line.trim_start().chars().next().is_none_or(|c| c == '#');
    text.lines()
        .next_back()
        .is_some_and(|line| line.starts_with("%YAML") || line.starts_with("%TAG"))
        || (at_top && text.lines().all(is_comment) && comments::may_ignore(text))
}

/// The values of a JSON stream. After a broken one, it resumes at a line that starts with `{`.
fn json_values(text: &str, origin: Position) -> impl Iterator<Item = Piece<'_>> {
    let mut cursor = Cursor::starting_at(text, origin);
    let mut next_start = 0;
    std::iter::from_fn(move || {
        let is_first = next_start == 0;
        let rest = text[next_start..].trim_start_matches([' ', '\t', '\r', '\n', '\u{feff}']);
        let start = text.len() - rest.len();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let outcome = values.next()?;
        let position = cursor.seek(start);
        let (length, syntax) = match outcome {
            Ok(_) => (values.byte_offset(), Syntax::Json),
            Err(error) => {
                let (offset, message) = describe(&error, rest);
                let fault = Fault::new(message, cursor.clone().seek(start + offset));
                let from = offset.saturating_sub(1);
                let next = memmem::find(&rest.as_bytes()[from..], b"\n{");
                (next.map_or(rest.len(), |at| from + at + 1), Syntax::Broken(fault))
            }
        };
        next_start = start + length;
        let after = text[next_start..].trim_ascii_start();
        let is_quoted = |value: &str| {
            value.trim_start_matches(['{', '[', ' ', '\t', '\r', '\n']).starts_with('"')
        };
        let whole_syntax = match syntax {
            _ if !is_first => None,
            Syntax::Json if after.starts_with(['#', ':', '.']) => Some(Syntax::Yaml),
            Syntax::Broken(_) if !is_quoted(rest) => Some(Syntax::Yaml),
            Syntax::Broken(ref fault) if after.is_empty() => Some(Syntax::YamlOr(fault.clone())),
            _ => None,
        };
        if let Some(syntax) = whole_syntax {
            next_start = text.len();
            return Some(Piece { text, origin, syntax });
        }
        Some(Piece { text: &rest[..length], origin: position, syntax })
    })
}

/// The offset and the text of a syntax error, which quotes no input.
fn describe(error: &serde_json::Error, text: &str) -> (usize, String) {
    let lines_above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = (lines_above.map(str::len).sum::<usize>() + error.column()).saturating_sub(1);
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    (offset.min(text.len()), format!("invalid JSON: {reason}"))
}
