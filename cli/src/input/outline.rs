//! Finds the line of a source file that a rendered field came from, or admits that it cannot.

use std::sync::OnceLock;

use kubesift_engine::manifest::{self, Comment, Document, Node};
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{FieldPath, Position, Step};

/// Stands for the output of a template's action.
pub(super) const WILDCARD: char = '\0';

/// The keys, items and scalars that are written out in a source file.
#[derive(Debug)]
pub(super) struct Outline {
    /// None for an item of a list, and for a document.
    pub key: Option<String>,
    /// Its value if that is a scalar, with a [`WILDCARD`] for each part that rendering fills in.
    pub pattern: Option<String>,
    pub position: Position,
    pub children: Vec<Outline>,
    /// A document's inline ignores, which kustomize drops.
    comments: Vec<SourceComment>,
    /// The indices of its children, sorted by key or, for an item, by each name or value in it.
    labels: OnceLock<Vec<(Box<str>, usize)>>,
}

#[derive(Debug)]
struct SourceComment {
    text: String,
    position: Position,
    /// The path in the source, whose indices may not be those of the rendered object.
    field: Option<FieldPath>,
    is_orphaned: bool,
}

impl Outline {
    pub fn new(key: Option<&str>, pattern: Option<String>, position: Position) -> Self {
        let (key, labels) = (key.map(str::to_owned), OnceLock::new());
        Self { key, pattern, position, children: Vec::new(), comments: Vec::new(), labels }
    }

    /// The outlines of the objects in plain YAML or JSON.
    pub fn of_manifests(text: &str) -> Vec<Self> {
        let arena = Arena::new();
        let keep = |comment: Comment<'_>| SourceComment {
            text: comment.text.to_owned(),
            position: comment.position,
            field: comment.field,
            is_orphaned: comment.is_orphaned,
        };
        let outline = |object: Document<'_>| Self {
            comments: object.comments().into_iter().map(keep).collect(),
            ..Self::of(None, object.root())
        };
        manifest::objects(text, &arena).flatten().map(outline).collect()
    }

    fn of(key: Option<&str>, node: Node<'_>) -> Self {
        let entries = node.entries().map(|(key, child)| Self::of(Some(key), child));
        let children = entries.chain(node.items().map(|item| Self::of(None, item))).collect();
        Self { children, ..Self::new(key, scalar_text(node.value), node.position()) }
    }

    /// Where a rendered field is written or, if it is missing, its nearest ancestor. There is no
    /// such place if it came from values, a helper or a patch.
    pub fn locate(&self, object: Node<'_>, field: &FieldPath) -> Option<Position> {
        let (mut outline, mut node) = (self, object);
        for step in field.steps() {
            let Some(child) = node.child(&step) else {
                // A line that sets the field is no place to report that something removed it.
                let is_written =
                    matches!(&step, Step::Key(key) if outline.entries(key).count() > 0);
                return (!is_written).then_some(outline.position);
            };
            outline = outline.child(node, &step, child)?;
            node = child;
        }
        Some(outline.position)
    }

    /// The rendered object with the source's comments, if there are any. A comment on a value that
    /// a patch changed or removed is left out.
    pub fn annotate<'a>(&self, object: &Document<'a>, arena: &'a Arena) -> Option<Document<'a>> {
        let carry = |comment: &SourceComment| {
            let field = match &comment.field {
                Some(field) => Some(self.rendered_path(object.root(), field)?),
                None => None,
            };
            let text = arena.bump().alloc_str(&comment.text);
            let mut carried = Comment::on(field, text, comment.position);
            carried.is_orphaned = comment.is_orphaned;
            Some(carried)
        };
        let comments = self.comments.iter().filter_map(carry);
        (!self.comments.is_empty()).then(|| object.with_comments(comments.collect()))
    }

    /// The rendered field that a field of the source became.
    fn rendered_path(&self, object: Node<'_>, field: &FieldPath) -> Option<FieldPath> {
        let (mut outline, mut node, mut steps) = (self, object, Vec::new());
        for step in field.steps() {
            let (written, other_indices) = match &step {
                Step::Key(key) => (only(outline.entries(key))?, 0..0),
                Step::Index(index) => {
                    (outline.children.get(*index)?, 0..node.value.children().len())
                }
            };
            let mut candidates = std::iter::once(step).chain(other_indices.map(Step::Index));
            let (step, child) = candidates.find_map(|step| {
                let child = node.child(&step)?;
                std::ptr::eq(outline.child(node, &step, child)?, written).then_some((step, child))
            })?;
            steps.push(step);
            (outline, node) = (written, child);
        }
        Some(FieldPath::new(steps))
    }

    /// What a child of the rendered `parent` was made from.
    fn child(&self, parent: Node<'_>, step: &Step<'_>, child: Node<'_>) -> Option<&Self> {
        match step {
            Step::Key(key) => only(self.entries(key).filter(|own| own.fits(child))),
            Step::Index(index) => self.item(parent, *index, child),
        }
    }

    /// A template's branches can write one key several times.
    pub fn entries(&self, key: &str) -> impl Iterator<Item = &Self> {
        self.labelled(key).filter(|child| child.key.is_some())
    }

    fn labelled(&self, label: &str) -> impl Iterator<Item = &Self> {
        let labels = self.labels.get_or_init(|| {
            let mut labels = Vec::new();
            for (index, child) in self.children.iter().enumerate() {
                let own = child.key.as_deref().or(child.literal());
                let names =
                    child.key.is_none().then(|| child.entries("name").filter_map(Self::literal));
                let all = own.into_iter().chain(names.into_iter().flatten());
                labels.extend(all.map(|label| (Box::from(label), index)));
            }
            labels.sort_unstable();
            labels.dedup();
            labels
        });
        let from = labels.partition_point(|(own, _)| **own < *label);
        let to = labels.partition_point(|(own, _)| **own <= *label);
        labels[from..to].iter().map(|&(_, index)| &self.children[index])
    }

    /// Its value, if that is a scalar and rendering fills in no part of it.
    pub fn literal(&self) -> Option<&str> {
        self.pattern.as_deref().filter(|pattern| !pattern.contains(WILDCARD))
    }

    /// An item is known by its name or value; failing that, by its index in a list of equal length.
    fn item(&self, list: Node<'_>, index: usize, item: Node<'_>) -> Option<&Self> {
        let name = item.field("name");
        let is_alike = |own: &&Self| own.key.is_none() && own.literal().is_none() == name.is_some();
        let label = scalar_text(name.unwrap_or(item).value);
        label.and_then(|label| only(self.labelled(&label).filter(is_alike))).or_else(|| {
            let is_as_long = list.value.children().len() == self.children.len();
            let own = self.children.get(index).filter(|own| is_as_long && own.key.is_none())?;
            let agrees = |(key, child)| {
                own.entries(key).next().is_none() || own.entries(key).any(|own| own.fits(child))
            };
            (own.fits(item) && item.entries().all(agrees)).then_some(own)
        })
    }

    /// Whether rendering could have made this into `node`.
    pub fn fits(&self, node: Node<'_>) -> bool {
        match (&self.pattern, scalar_text(node.value)) {
            (Some(pattern), Some(text)) => matches(pattern, &text),
            (Some(pattern), None) => pattern.contains(WILDCARD),
            (None, text) => text.is_none() || self.children.is_empty(),
        }
    }
}

pub(super) fn scalar_text(value: Value<'_>) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) | Value::Set(_) => None,
        Value::String(text) => Some(text.to_owned()),
        scalar => Some(scalar.to_string()),
    }
}

pub(super) fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(WILDCARD) else { return pattern == text };
    let (middle, last) = rest.rsplit_once(WILDCARD).unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let after = |text: &'_ str, part| text.find(part).map(|at| at + str::len(part));
    let consume = |text| {
        middle.split(WILDCARD).try_fold(text, |text: &str, part| Some(&text[after(text, part)?..]))
    };
    inner.and_then(consume).is_some()
}

pub(super) fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
