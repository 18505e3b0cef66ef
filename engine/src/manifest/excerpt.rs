//! A field's source as reports may show it.
//!
//! An excerpt is put together from the field's own keys and scalars, never copied from the line, so
//! neither a comment nor a neighbour can slip into it.

use ahash::AHashSet;

use arcstr::ArcStr;

use super::{Document, Node};
use crate::intern::intern;
use crate::value::Value;
use crate::{FieldPath, Step};

const MOST_BYTES: usize = 120;
const MASK: &str = "***";

impl Document<'_> {
    /// The first line of a field or, if it is missing, of its nearest ancestor. The values of
    /// Secrets, ConfigMaps, `env` and annotations that copy an object are masked.
    pub fn excerpt(&self, field: &FieldPath) -> ArcStr {
        let (mut node, mut secrecy) = (self.root(), Secrecy::Open);
        let (mut is_block_item, mut exists) = (false, true);
        for step in field.steps() {
            let Some(child) = node.child(&step) else {
                exists = false;
                break;
            };
            is_block_item = matches!(step, Step::Index(_)) && !self.is_bracketed(node);
            (node, secrecy) = (child, secrecy.below(node, &step));
        }
        let mut line = String::from(if is_block_item { "- " } else { "" });
        self.write(node, secrecy, exists && !field.is_root(), &mut line);
        if line.len() > MOST_BYTES {
            line.truncate(line.floor_char_boundary(MOST_BYTES));
            line.push('…');
        }
        intern(line.trim_end())
    }

    fn is_bracketed(&self, collection: Node<'_>) -> bool {
        !collection.place.value.of(self.source.text).is_empty()
    }

    /// Writes a node's key and value. Unless `whole`, what a collection holds is left out, but for
    /// the first entry of one that has no key to be known by.
    fn write(&self, node: Node<'_>, secrecy: Secrecy, whole: bool, line: &mut String) {
        let (key, source) = (node.place.key.of(self.source.text), self.source.text);
        if !key.is_empty() {
            push_first_line(key, line);
            line.push_str(": ");
        }
        let (open, close) = match node.value {
            Value::Object(_) => ('{', '}'),
            Value::Array(_) => ('[', ']'),
            _ if self.is_secret(node, secrecy) => return line.push_str(MASK),
            Value::String(text) if node.place.value.of(source).contains('\n') => {
                return push_first_line(text, line);
            }
            _ => return push_first_line(node.place.value.of(source), line),
        };
        let is_whole = whole && self.is_bracketed(node) && node.place.children.len() <= MOST_BYTES;
        if is_whole || node.place.children.is_empty() {
            let mut children: Vec<_> = node.children().collect();
            children.sort_by_key(|(_, child)| child.position());
            line.push(open);
            for (index, (step, child)) in children.into_iter().enumerate() {
                if line.len() > MOST_BYTES {
                    return;
                }
                line.push_str(if index > 0 { ", " } else { "" });
                self.write(child, secrecy.below(node, &step), true, line);
            }
            line.push(close);
        } else if key.is_empty()
            && let Some((step, first)) = node.children().min_by_key(|(_, child)| child.position())
        {
            self.write(first, secrecy.below(node, &step), false, line);
        }
    }

    /// Through an alias, a scalar can be a secret in another field than the one that is shown.
    fn is_secret(&self, scalar: Node<'_>, secrecy: Secrecy) -> bool {
        let find_all = || {
            let mut secrets = AHashSet::new();
            find_secrets(self.source.root, Secrecy::Open, &mut secrets);
            secrets
        };
        secrecy != Secrecy::Open
            || (self.source.has_aliases
                && self.source.secrets.get_or_init(find_all).contains(&scalar.place.value.start))
    }
}

fn push_first_line(text: &str, line: &mut String) {
    let shown = &text[..text.floor_char_boundary(MOST_BYTES + 4)];
    let first = shown.split(['\n', '\r']).next().unwrap_or_default();
    line.push_str(first);
    if first.len() < shown.trim_end().len() {
        line.push_str(" …");
    }
}

fn find_secrets(node: Node<'_>, secrecy: Secrecy, secrets: &mut AHashSet<u32>) {
    if secrecy != Secrecy::Open && node.place.children.is_empty() {
        secrets.insert(node.place.value.start);
    }
    for (step, child) in node.children() {
        find_secrets(child, secrecy.below(node, &step), secrets);
    }
}

/// How much may be shown of a node. Only scalars that are `Open` are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Secrecy {
    Open,
    Env,
    /// An item of an `env` list, whose name is no secret.
    Variable,
    Masked,
}

impl Secrecy {
    fn below(self, parent: Node<'_>, step: &Step<'_>) -> Self {
        match (self, step) {
            (Self::Open, Step::Key(key)) if key == "env" => Self::Env,
            (Self::Open, Step::Key(key)) if holds_secrets(parent.value, key) => Self::Masked,
            (Self::Open, _) => Self::Open,
            (Self::Env, Step::Index(_)) => Self::Variable,
            (Self::Variable, Step::Key(key)) if key == "name" || key == "valueFrom" => Self::Open,
            _ => Self::Masked,
        }
    }
}

fn holds_secrets(parent: Value<'_>, key: &str) -> bool {
    let kind = || parent.field("kind").and_then(Value::as_str);
    match key {
        // Whatever the kind: items of typed Lists have none, and custom resources embed Secrets.
        "data" | "stringData" | "binaryData" | "kapp.k14s.io/original" => true,
        "apiVersion" | "kind" | "metadata" | "type" | "immutable" => false,
        _ => key.contains("last-applied") || matches!(kind(), Some("Secret" | "ConfigMap")),
    }
}
