//! Inline ignore comments, and the fields that they are written on.

use std::cell::OnceCell;
use std::rc::Rc;

use ahash::AHashMap;

use super::builder::Mark;
use super::comment_text::is_commented_out;
pub(super) use super::comment_text::may_ignore;
use super::document::Source;
use super::{Document, Node};
use crate::{FieldPath, Position, Step};

/// A comment that may be meant to ignore findings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment<'a> {
    /// What follows the `#`, trimmed.
    pub text: &'a str,
    pub position: Position,
    /// The outermost field that starts on its line or directly below it: the root at the top of a
    /// document. None if it is beside no field, and so covers nothing.
    pub field: Option<FieldPath>,
    /// Whether it has no field because what it stands above is commented out.
    pub is_orphaned: bool,
    offset: usize,
    /// Its field or, without one, the item of a List that it lies in.
    home: FieldPath,
}

impl<'a> Comment<'a> {
    /// A comment that was written in another text, for [`Document::with_comments`].
    pub fn on(field: Option<FieldPath>, text: &'a str, position: Position) -> Self {
        let home = field.clone().unwrap_or_default();
        Self { text, position, home, field, is_orphaned: false, offset: 0 }
    }

    pub(super) fn new(text: &'a str, mark: Mark) -> Self {
        let offset = mark.span.start as usize;
        Self {
            text: text.trim(),
            position: mark.position,
            field: None,
            is_orphaned: false,
            offset,
            home: FieldPath::default(),
        }
    }

    fn path(&self) -> &str {
        self.home.as_str()
    }
}

impl<'a> Document<'a> {
    /// Its comments that may ignore findings, in order. One inside an anchored value comes once
    /// for each use of the value, and one at the top of a List comes for each item.
    pub fn comments(&self) -> Vec<Comment<'a>> {
        let all = &self.source.comments;
        if all.is_empty() {
            return Vec::new();
        }
        let depth = self.prefix.steps().count();
        let at_top = all.iter().take_while(|comment| depth > 0 && comment.path().is_empty());
        let relative = |comment: &Comment<'a>| Comment {
            field: comment.field.as_ref().map(|field| FieldPath::new(field.steps().skip(depth))),
            ..comment.clone()
        };
        let mut own: Vec<_> = at_top.chain(self.own(all, Comment::path)).map(relative).collect();
        own.sort_by_key(|comment| comment.position);
        own
    }

    /// The same document with other comments, such as those that rendering dropped from it.
    pub fn with_comments(&self, mut comments: Vec<Comment<'a>>) -> Self {
        comments.sort_by(|a, b| a.path().cmp(b.path()));
        let duplicates = self.duplicate_keys().to_vec();
        let source =
            Rc::new(Source { duplicates, comments, secrets: OnceCell::new(), ..*self.source });
        Self { prefix: FieldPath::default(), source, ..*self }
    }
}

/// Gives each comment its field, and sorts them by it.
pub(super) fn attach<'a>(
    mut comments: Vec<Comment<'a>>,
    root: Node<'a>,
    text: &str,
) -> Vec<Comment<'a>> {
    if comments.is_empty() {
        return comments;
    }
    comments.sort_by_key(|comment| comment.position);
    let mut below = None::<Below>;
    let mut target = |comment: &mut Comment<'_>| {
        let before = text[..comment.offset].rsplit(['\n', '\r']).next().unwrap_or_default();
        let at_top = comment.position < root.position();
        if !at_top && !before.trim().is_empty() {
            return Some(comment.position.line);
        }
        // Comments in one block share what is below it, so the block is scanned once.
        let block = below.filter(|below| below.line > comment.position.line);
        let Below { line, indent, last_commented_out } =
            *below.insert(block.unwrap_or_else(|| Below::of(comment, text, at_top)));
        comment.is_orphaned = last_commented_out > comment.position.line;
        if comment.is_orphaned {
            return None;
        } else if at_top {
            return Some(root.position().line);
        }
        // Indented further than the next field, it ends the block above and is not about that field.
        indent.is_some_and(|indent| before.len() <= indent).then_some(line)
    };
    let targets: Vec<_> = comments.iter_mut().map(&mut target).collect();
    let mut fields = targets.iter().flatten().map(|&line| (line, Vec::new())).collect();
    find_fields(root, None, &mut Vec::new(), &mut fields);
    let mut attached = Vec::new();
    for (comment, line) in comments.into_iter().zip(targets) {
        match line.map(|line| &fields[&line]).filter(|found| !found.is_empty()) {
            None => attached.push(Comment { home: item_around(root, comment.position), ..comment }),
            Some(found) => attached.extend(found.iter().map(|field| Comment {
                field: Some(field.clone()),
                home: field.clone(),
                ..comment
            })),
        }
    }
    attached.sort_by(|a, b| a.path().cmp(b.path()));
    attached
}

fn item_around(root: Node<'_>, position: Position) -> FieldPath {
    let Some(items) = root.field("items") else { return FieldPath::default() };
    let above = items.place.children.partition_point(|item| item.position < position);
    FieldPath::new([Step::Key("items".into()), Step::Index(above.saturating_sub(1))])
}

/// What follows a comment.
#[derive(Clone, Copy)]
struct Below {
    /// The first line that is no comment, and its indentation unless it is blank.
    line: u32,
    indent: Option<usize>,
    /// The last line before that one which is YAML that is commented out, or 0.
    last_commented_out: u32,
}

impl Below {
    /// At the top of a document, a blank line does not end a comment's reach.
    fn of(comment: &Comment<'_>, text: &str, at_top: bool) -> Self {
        let mut last_commented_out = 0;
        for (line, text) in (comment.position.line..).zip(text[comment.offset..].lines()).skip(1) {
            if !(text.trim_start().starts_with('#') || at_top && text.trim().is_empty()) {
                return Self { line, indent: text.find(|c| c != ' '), last_commented_out };
            } else if is_commented_out(text, at_top) {
                last_commented_out = line;
            }
        }
        Self { line: u32::MAX, indent: None, last_commented_out }
    }
}

/// Collects the outermost fields that start on each of the lines in `fields`.
fn find_fields<'a>(
    node: Node<'a>,
    parent_line: Option<u32>,
    path: &mut Vec<Step<'a>>,
    fields: &mut AHashMap<u32, Vec<FieldPath>>,
) {
    let line = node.position().line;
    if let Some(found) = fields.get_mut(&line).filter(|_| parent_line != Some(line)) {
        found.push(FieldPath::new(path.iter().cloned()));
    }
    for (step, child) in node.children() {
        path.push(step);
        find_fields(child, Some(line), path, fields);
        path.pop();
    }
}
