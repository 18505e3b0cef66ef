//! Cuts a large List into its items, so that it is never in memory as one value.
//!
//! The first `items` is taken for the List's own, and the rest of the text is read to confirm it.
//! In YAML the cuts are a guess from indentation. A wrong one falls inside quotes or brackets, or
//! parts an alias from its anchor; then an item cannot be read, and the List is read whole.

use std::ops::Range;

use memchr::memmem;
use serde::de::IgnoredAny;

use super::objects::{self, ItemType};
use super::split::{Cursor, Piece, Syntax};
use super::{Document, Fault, comments, limits};
use crate::value::{Arena, Value};
use crate::{FieldPath, Step};

const JSON_SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

pub(super) struct CutList<'a> {
    api_version: String,
    item_kind: String,
    pub items: Vec<Piece<'a>>,
}

impl<'a> CutList<'a> {
    pub fn new(list: &Piece<'a>) -> Option<Self> {
        let (all, items) = match list.syntax {
            Syntax::Yaml => yaml_items(list.text)?,
            Syntax::Json => json_items(list.text)?,
            _ => return None,
        };
        let text = format!("{} []\n{}", &list.text[..all.start], &list.text[all.end..]);
        if matches!(list.syntax, Syntax::Json) {
            serde_json::from_str::<IgnoredAny>(&text).ok()?;
        }
        let arena = Arena::new();
        let documents = Piece { text: &text, ..list.clone() }.read(&arena);
        let [Ok(header)] = &documents[..] else { return None };
        let emptied = header.root().field("items")?;
        let is_plain = emptied.place.value.start as usize == all.start + 1
            && emptied.value == Value::Array(&[])
            && header.duplicate_keys().is_empty()
            && !header.source.has_aliases
            && !comments::may_ignore(&text);
        let own_type = objects::type_of(header.root()).ok().filter(|_| is_plain)?;
        let mut cursor = Cursor::starting_at(list.text, list.origin);
        let piece = |range: Range<usize>| Piece {
            origin: cursor.seek(range.start),
            text: &list.text[range],
            syntax: list.syntax.clone(),
        };
        Some(Self {
            api_version: own_type.api_version.to_owned(),
            item_kind: own_type.kind.strip_suffix("List")?.to_owned(),
            items: items.into_iter().map(piece).collect(),
        })
    }

    pub fn item_type(&self) -> ItemType<'_> {
        ItemType { api_version: &self.api_version, kind: &self.item_kind }
    }
}

/// Reads one of a [`CutList`]'s items. In YAML it is a list of one.
pub(super) fn read_item<'a>(item: &Piece<'a>, arena: &'a Arena) -> Result<Document<'a>, Fault> {
    let miscut = || Fault::new("invalid YAML: expected one item of a List", item.origin);
    let mut documents = item.read(arena).into_iter();
    let document = documents.next().ok_or_else(miscut)??;
    if matches!(item.syntax, Syntax::Json) {
        return Ok(document);
    }
    let is_alone = documents.next().is_none() && document.value.children().len() == 1;
    let node = document.root().items().next().filter(|_| is_alone).ok_or_else(miscut)?;
    let prefix = FieldPath::new([Step::Index(0)]);
    Ok(Document { value: node.value, place: node.place, prefix, source: document.source })
}

/// Where the value of `items` is, and where each item.
type Cuts = (Range<usize>, Vec<Range<usize>>);

fn json_items(text: &str) -> Option<Cuts> {
    // The offset after some punctuation and the space around it.
    let past = |at: usize, punctuation: char| {
        let rest = text[at..].trim_start_matches(JSON_SPACE).strip_prefix(punctuation)?;
        Some(text.len() - rest.trim_start_matches(JSON_SPACE).len())
    };
    let key = "\"items\"";
    let start = memmem::find_iter(text.as_bytes(), key).find_map(|at| past(at + key.len(), ':'))?;
    let (mut items, mut next, mut end) = (Vec::new(), past(start, '['), start);
    while let Some(at) = next {
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        end = at + values.byte_offset();
        // Of too many, one past the limit is enough to refuse the List.
        items.truncate(limits::DOCUMENTS);
        items.push(at..end);
        next = past(end, ',');
    }
    Some((start..past(end, ']')?, items))
}

fn yaml_items(text: &str) -> Option<Cuts> {
    let starts_line = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    let start = memmem::find_iter(text.as_bytes(), "items:").find(starts_line)? + "items:".len();
    let mut lines = text[start..].split_inclusive('\n');
    let mut end = start + lines.next().filter(|rest| rest.trim_ascii().is_empty())?.len();
    let (mut starts, mut dash_indent, mut comments_start) = (Vec::new(), None, None);
    for line in lines {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        match content.as_bytes() {
            _ if dash_indent.is_some_and(|dash| indent > dash) => comments_start = None,
            [] | [b'\r' | b'\n', ..] => comments_start = None,
            // A comment right above an item belongs to it.
            [b'#', ..] => comments_start = comments_start.or(Some(end)),
            [b'-', b' ' | b'\r' | b'\n', ..] if *dash_indent.get_or_insert(indent) == indent => {
                starts.push(comments_start.take().unwrap_or(end));
            }
            _ if indent == 0 => break,
            _ => return None,
        }
        end += line.len();
        starts.truncate(limits::DOCUMENTS + 1);
    }
    let ends = starts.iter().copied().skip(1).chain([end]);
    Some((start..end, starts.iter().zip(ends).map(|(&start, end)| start..end).collect()))
}
