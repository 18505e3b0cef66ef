//! Reads the YAML that most manifests keep to, several times faster than a full parser can.
//!
//! It knows block and flow collections, plain and one-line quoted scalars and `|`. At anything else,
//! be it an anchor, a tag or a mistake, it gives up, and `yaml` reads the document from its start.

use super::builder::{Builder, Collection, Mark};
use super::document::Span;
use super::{Comment, Document, comments, scalar};
use crate::Position;
use crate::value::{Arena, Value};

/// The one document of a text that starts at `origin`, or none if the full parser must read it.
pub(super) fn read<'a>(text: &'a str, origin: Position, arena: &'a Arena) -> Option<Document<'a>> {
    let bytes = text.as_bytes();
    let is_control = |byte: u8| byte < b' ' && byte != b'\n' && byte != b'\t' && byte != b'\r';
    let is_ascii = text.is_ascii();
    if bytes.iter().fold(false, |found, &byte| found | is_control(byte))
        || memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
        || (!is_ascii && text.contains('\u{feff}'))
    {
        return None;
    }
    let mut reader = Reader {
        text,
        arena,
        builder: Builder::new(text, arena),
        is_ascii,
        at: 0,
        known: (0, origin),
        line_start: 0,
        indent: None,
    };
    reader.find_content()?;
    reader.indent?;
    reader.block(None)?;
    reader.indent.is_none().then(|| reader.builder.finish())?
}

/// A scalar that has been read, and may yet turn out to be a key.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    mark: Mark,
    is_plain: bool,
}

/// Each method returns `None` to give up.
struct Reader<'a> {
    text: &'a str,
    arena: &'a Arena,
    builder: Builder<'a>,
    is_ascii: bool,
    at: usize,
    /// An offset on the current line, and its position.
    known: (usize, Position),
    line_start: usize,
    /// The indentation of the current line; none at the end of the text.
    indent: Option<usize>,
}

impl<'a> Reader<'a> {
    /// The byte at an offset. The text ends in line breaks without end.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn is_blank(&self, at: usize) -> bool {
        self.byte(at) <= b' '
    }

    #[inline]
    fn is_indicator(&self, indicator: u8) -> bool {
        self.byte(self.at) == indicator && self.is_blank(self.at + 1)
    }

    #[inline]
    fn is_at_line_end(&self) -> bool {
        matches!(self.byte(self.at), b'\n' | b'\r' | b'#')
    }

    /// Marks the next `length` bytes.
    #[inline]
    fn mark(&mut self, length: usize) -> Mark {
        let (from, mut position) = self.known;
        let passed =
            if self.is_ascii { self.at - from } else { self.text[from..self.at].chars().count() };
        position.column += passed as u32;
        self.known = (self.at, position);
        Mark { position, span: Span::new(self.at, self.at + length) }
    }

    #[inline]
    fn skip_spaces(&mut self) {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while matches!(self.byte(self.at), b' ' | b'\t') {
            self.at += 1;
        }
    }

    /// Reads a comment, or the first half of a CRLF.
    fn rest_of_line(&mut self) {
        let rest = &self.text[self.at..];
        let rest = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        if let Some(comment) = rest.strip_prefix('#').filter(|it| comments::may_ignore(it)) {
            let mark = self.mark(0);
            self.builder.comment(Comment::new(comment, mark));
        }
        self.at += rest.len();
    }

    #[inline]
    fn skip_line(&mut self) {
        if self.byte(self.at) != b'\n' {
            self.rest_of_line();
        }
        self.at = self.text.len().min(self.at + 1);
        self.line_start = self.at;
        self.known = (self.at, Position { line: self.known.1.line + 1, column: 1 });
    }

    /// From the start of a line, goes to the first thing that is no space or comment.
    fn find_content(&mut self) -> Option<()> {
        loop {
            self.skip_spaces();
            if self.at == self.text.len() {
                self.indent = None;
                return Some(());
            } else if !self.is_at_line_end() {
                self.indent = Some(self.at - self.line_start);
                return (self.byte(self.at) != b'\t').then_some(());
            }
            self.skip_line();
        }
    }

    /// Goes on to the next content, if nothing is left on this line.
    fn end_line(&mut self) -> Option<()> {
        self.skip_blanks();
        self.is_at_line_end().then(|| self.skip_line())?;
        self.find_content()
    }

    /// Reads a node that starts a line or follows a dash, in a collection indented by `parent`.
    fn block(&mut self, parent: Option<usize>) -> Option<()> {
        let indent = self.at - self.line_start;
        if self.is_indicator(b'-') {
            return self.list(indent);
        } else if matches!(self.byte(self.at), b'[' | b'{' | b'|' | b'>') {
            return self.inline(parent);
        }
        let token = self.token(false)?;
        if self.is_indicator(b':') { self.map(token, indent) } else { self.scalar(token, parent) }
    }

    fn list(&mut self, indent: usize) -> Option<()> {
        let mark = self.mark(0);
        self.builder.open(Collection::List, mark, None).ok()?;
        loop {
            self.at += 1;
            self.skip_spaces();
            if self.is_at_line_end() {
                self.end_line().filter(|()| self.indent > Some(indent))?;
            }
            self.block(Some(indent))?;
            if self.indent != Some(indent) || !self.is_indicator(b'-') {
                return self.close(indent);
            }
        }
    }

    fn map(&mut self, mut key: Token<'a>, indent: usize) -> Option<()> {
        let start = key.mark.span.start;
        let mark = Mark { span: Span { start, end: start }, ..key.mark };
        self.builder.open(Collection::Map, mark, None).ok()?;
        loop {
            self.emit(key)?;
            self.at += 1;
            self.skip_blanks();
            if self.is_at_line_end() {
                self.end_line()?;
                if self.indent > Some(indent) {
                    self.block(Some(indent))?;
                } else if self.indent == Some(indent) && self.is_indicator(b'-') {
                    self.list(indent)?;
                } else {
                    let mark = Mark { span: Span::default(), ..key.mark };
                    self.builder.scalar(Value::Null, mark, None).ok()?;
                }
            } else {
                self.inline(Some(indent))?;
            }
            if self.indent != Some(indent) {
                return self.close(indent);
            }
            key = self.token(false).filter(|_| self.is_indicator(b':'))?;
        }
    }

    fn close(&mut self, indent: usize) -> Option<()> {
        self.builder.close().ok().filter(|()| self.indent <= Some(indent))
    }

    /// Reads a value that cannot be a block collection.
    fn inline(&mut self, parent: Option<usize>) -> Option<()> {
        match self.byte(self.at) {
            b'[' | b'{' => self.flow().and_then(|()| self.end_line()),
            b'|' | b'>' => self.block_scalar(parent?),
            _ => self.token(false).and_then(|token| self.scalar(token, parent)),
        }
    }

    /// Finishes a value, which if plain may go on in the lines right below.
    fn scalar(&mut self, mut token: Token<'a>, parent: Option<usize>) -> Option<()> {
        let mut folded: Option<String> = None;
        loop {
            let (line, may_go_on) =
                (self.known.1.line, token.is_plain && self.byte(self.at) != b'#');
            self.end_line()?;
            if self.indent <= parent {
                break;
            }
            let is_adjacent = may_go_on && self.known.1.line == line + 1;
            let next = self.token(false).filter(|next| is_adjacent && next.is_plain)?;
            folded.get_or_insert_with(|| token.text.to_owned()).extend([" ", next.text]);
            token.mark.span.end = next.mark.span.end;
        }
        if let Some(folded) = folded {
            token.text = self.arena.bump().alloc_str(&folded);
        }
        self.emit(token)
    }

    #[inline]
    fn emit(&mut self, Token { text, mark, is_plain }: Token<'a>) -> Option<()> {
        let value =
            if is_plain { scalar::plain(text, self.arena).ok()? } else { Value::String(text) };
        self.builder.scalar(value, mark, None).ok()
    }

    /// Reads a scalar up to the end of its line at most, and the blanks after it.
    #[inline]
    fn token(&mut self, in_flow: bool) -> Option<Token<'a>> {
        let mut mark = self.mark(0);
        let start = self.at;
        let (text, is_plain) = match self.byte(start) {
            quote @ (b'"' | b'\'') => (self.quoted(quote)?, false),
            b'-' | b'.' if start == self.line_start || self.is_blank(start + 1) => return None,
            0..=b' ' | b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' => return None,
            b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => return None,
            _ => (self.plain(in_flow), true),
        };
        mark.span.end = self.at as u32;
        self.skip_blanks();
        Some(Token { text, mark, is_plain })
    }

    #[inline]
    fn plain(&mut self, in_flow: bool) -> &'a str {
        let (start, mut end) = (self.at, self.at + 1);
        loop {
            match self.byte(end) {
                b'\n' | b'\r' => break,
                b':' if self.is_blank(end + 1) => break,
                b'#' if self.is_blank(end - 1) => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                _ => end += 1,
            }
        }
        let text = self.text[start..end].trim_ascii_end();
        self.at = start + text.len();
        text
    }

    fn quoted(&mut self, quote: u8) -> Option<&'a str> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut unescaped = String::new();
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let run = &rest[..memchr::memchr3(quote, escape, b'\n', rest.as_bytes())?];
            self.at += run.len() + 1;
            let character = match (self.byte(self.at - 1), self.byte(self.at)) {
                (b'\\', b'n') => '\n',
                (b'\\', b't') => '\t',
                (b'\\', next @ (b'"' | b'\'' | b'\\')) | (b'\'', next @ b'\'') => next.into(),
                (b'\\' | b'\n', _) => return None,
                _ if unescaped.is_empty() => return Some(run),
                _ => return Some(self.arena.bump().alloc_str(&(unescaped + run))),
            };
            unescaped.push_str(run);
            unescaped.push(character);
            self.at += 1;
        }
    }

    /// Reads `|` or `>`, with or without `-`, and the lines below that are indented further than
    /// `parent`. Of folded text it takes only a single plain paragraph.
    fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let (folds, strips) = (self.byte(self.at) == b'>', self.byte(self.at + 1) == b'-');
        self.at += 1 + usize::from(strips);
        self.skip_blanks();
        self.is_at_line_end().then(|| self.skip_line())?;
        self.skip_spaces();
        let (indent, mut mark) = (self.at - self.line_start, self.mark(0));
        if indent <= parent || self.is_blank(self.at) {
            return None;
        }
        let mut text = String::new();
        self.at = self.line_start;
        for line in self.text[self.at..].lines() {
            let spaces = line.bytes().take(indent).take_while(|&byte| byte == b' ').count();
            if spaces < indent && spaces < line.len() {
                break;
            }
            text.extend([&line[spaces..], "\n"]);
            self.at += line.len();
            self.skip_line();
        }
        mark.span.end = self.at as u32;
        let lines = text.trim_end_matches('\n');
        let length = lines.len() + usize::from(!strips);
        if folds {
            if lines.split('\n').any(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
                return None;
            }
            text = lines.replace('\n', " ") + "\n";
        }
        self.builder.scalar(self.arena.string(&text[..length]), mark, None).ok()?;
        self.find_content()
    }

    fn flow(&mut self) -> Option<()> {
        let (collection, closer) = match self.byte(self.at) {
            b'{' => (Collection::Map, b'}'),
            b'[' => (Collection::List, b']'),
            _ => return self.token(true).and_then(|token| self.emit(token)),
        };
        let mark = self.mark(1);
        self.builder.open(collection, mark, None).ok()?;
        self.at += 1;
        while self.next_in_flow()? != closer {
            if collection == Collection::Map {
                let key = self.token(true).filter(|_| self.byte(self.at) == b':')?;
                self.emit(key)?;
                self.at += 1;
                self.next_in_flow()?;
            }
            self.flow()?;
            match self.next_in_flow()? {
                b',' => self.at += 1,
                next if next == closer => {}
                _ => return None,
            }
        }
        self.at += 1;
        self.builder.close().ok()
    }

    fn next_in_flow(&mut self) -> Option<u8> {
        self.skip_blanks();
        while self.is_at_line_end() {
            (self.at < self.text.len()).then(|| self.skip_line())?;
            self.skip_blanks();
        }
        Some(self.byte(self.at))
    }
}
