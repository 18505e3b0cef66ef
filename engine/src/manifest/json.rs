//! Reads JSON, whose syntax serde_json has checked, with the positions that serde_json lacks.

use super::builder::{Builder, Collection, Mark};
use super::document::Span;
use super::{Document, Fault};
use crate::Position;
use crate::value::{Arena, Value};

/// The one well-formed value in a text that starts at `origin`.
pub(super) fn read<'a>(
    text: &'a str,
    origin: Position,
    arena: &'a Arena,
) -> Result<Option<Document<'a>>, Fault> {
    let (bytes, is_ascii) = (text.as_bytes(), text.is_ascii());
    let mut builder = Builder::new(text, arena);
    // No token holds a line break, so a column is the distance from where its line would start
    // if each character were one byte.
    let (mut line, mut before_line) = (origin.line, origin.column.wrapping_neg());
    let mut start = 0;
    while let Some(&first) = bytes.get(start) {
        let mark = |end| {
            let column = (start as u32).wrapping_sub(before_line);
            Mark { position: Position { line, column }, span: Span::new(start, end) }
        };
        let mut end = start + 1;
        match first {
            b'\n' => (line, before_line) = (line + 1, start as u32),
            b' ' => end += bytes[end..].iter().take_while(|&&byte| byte == b' ').count(),
            b',' | b':' | b'\t' | b'\r' => {}
            b'{' => builder.open(Collection::Map, mark(end), None)?,
            b'[' => builder.open(Collection::List, mark(end), None)?,
            b'}' | b']' => builder.close()?,
            _ => {
                let is_verbatim;
                (end, is_verbatim) = token_end(bytes, start);
                let (token, mark) = (&text[start..end], mark(end));
                let value = match is_verbatim {
                    true => Value::String(&token[1..token.len() - 1]),
                    false => scalar(token, arena).map_err(|it| Fault::new(it, mark.position))?,
                };
                builder.scalar(value, mark, None)?;
                if !is_ascii {
                    let extra_bytes = token.len() - token.chars().count();
                    before_line = before_line.wrapping_add(extra_bytes as u32);
                }
            }
        }
        start = end;
    }
    Ok(builder.finish())
}

/// Where a scalar ends, and whether it is a string with no escape.
#[inline]
fn token_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let mut end = start + 1;
    if bytes[start] != b'"' {
        let continues = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        return (end + bytes[end..].iter().take_while(continues).count(), false);
    }
    while let Some(distance) = memchr::memchr2(b'"', b'\\', &bytes[end..]) {
        if bytes[end + distance] == b'"' {
            return (end + distance + 1, end == start + 1);
        }
        end += distance + 2;
    }
    (end, false)
}

fn scalar<'a>(token: &'a str, arena: &'a Arena) -> Result<Value<'a>, &'static str> {
    match token {
        "null" => Ok(Value::Null),
        "true" => Ok(Value::Bool(true)),
        "false" => Ok(Value::Bool(false)),
        _ if token.starts_with('"') => {
            // Read as bytes, a lone surrogate is no error, and is replaced as in kubectl.
            let mut reader = serde_json::Deserializer::from_str(token);
            serde::Deserializer::deserialize_bytes(&mut reader, Lossy(arena))
                .map_err(|_| "invalid JSON: invalid escape")
        }
        _ if token.contains(['.', 'e', 'E']) => {
            token.parse().ok().and_then(Value::float).ok_or("invalid JSON: number out of range")
        }
        _ => Ok(token.parse().map_or(Value::BigInt(token), Value::Int)),
    }
}

struct Lossy<'a>(&'a Arena);

impl<'a> serde::de::Visitor<'_> for Lossy<'a> {
    type Value = Value<'a>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value<'a>, E> {
        Ok(self.0.string(&String::from_utf8_lossy(bytes)))
    }
}
