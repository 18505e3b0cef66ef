//! Turns what a check's rule yields into findings.

use std::cell::OnceCell;
use std::sync::Arc;

use ahash::AHashMap;
use arcstr::ArcStr;

use super::origin::Origins;
use crate::finding::CONTAINER_LISTS;
use crate::intern::intern;
use crate::value::Value;
use crate::{CheckIndex, Container, FieldPath, Finding, Step};

/// The most that one rule's findings on one object may take.
const MAX_BYTES: usize = 16 << 20;

/// A result that is an array has its message among this many last items.
const MAX_ITEMS: usize = 16;

pub struct Results<'o> {
    object: Value<'o>,
    findings: Vec<Finding>,
    /// By a hash of the name, so that findings share them.
    containers: AHashMap<u64, Arc<Container>>,
    origins: OnceCell<Origins<'o>>,
}

impl<'o> Results<'o> {
    pub fn new(object: Value<'o>) -> Self {
        Self {
            object,
            findings: Vec::with_capacity(32),
            containers: AHashMap::new(),
            origins: OnceCell::new(),
        }
    }

    /// Takes the set of results of a built-in check, which grows no faster than the object.
    pub fn add(&mut self, check: CheckIndex, rule: u16, results: Value<'_>) {
        for (_, result) in results.children() {
            let finding = self.finding(check, rule, result);
            self.findings.push(finding);
        }
    }

    /// Takes any rule's value: a collection of results, or just one. Past the limit it takes none.
    pub fn add_custom(
        &mut self,
        check: CheckIndex,
        rule: u16,
        value: Value<'_>,
    ) -> Result<(), String> {
        let (before, mut bytes) = (self.findings.len(), 0);
        let outcome = each_result(value, 0, &mut |result| {
            bytes += size_of::<Finding>() + result.map_or(0, text_bytes);
            if bytes > MAX_BYTES {
                return Err(format!("its findings take more than {} MiB", MAX_BYTES >> 20));
            }
            let finding = result.map(|result| self.finding(check, rule, result));
            self.findings.extend(finding);
            Ok(())
        });
        outcome.inspect_err(|_| self.findings.truncate(before))
    }

    pub fn finish(mut self) -> Vec<Finding> {
        fn identity(finding: &Finding) -> impl Ord + '_ {
            (
                finding.check,
                &finding.field,
                &finding.container,
                &finding.key,
                &finding.message,
                finding.rule,
            )
        }
        self.findings.sort_by(|a, b| identity(a).cmp(&identity(b)));
        self.findings.dedup();
        // The allocator would not shrink a block by less than half, and these are kept.
        let mut exact = Vec::with_capacity(self.findings.len());
        exact.append(&mut self.findings);
        exact
    }

    fn finding(&mut self, check: CheckIndex, rule: u16, result: Value<'_>) -> Finding {
        let field = match (result.field("field"), result.field("cause")) {
            (Some(Value::Array(steps)), _) => {
                FieldPath::new(steps.iter().map_while(|&step| Step::from_value(step)))
            }
            (_, Some(cause)) => self.origins.get_or_init(|| Origins::of(self.object)).path(cause),
            _ => FieldPath::default(),
        };
        let container = result.field("container").or_else(|| container_at(self.object, &field));
        Finding {
            check,
            rule,
            message: intern(message(result).unwrap_or("the check failed")),
            container: container.and_then(|container| self.container(container)),
            key: result.field("key").and_then(key_text),
            field,
            position: None,
            excerpt: None,
            exception: None,
        }
    }

    /// A result gives a container whole, or by its name.
    fn container(&mut self, container: Value<'_>) -> Option<Arc<Container>> {
        let name = match container {
            Value::Object(_) => container.field("name").and_then(Value::as_str).unwrap_or_default(),
            other => other.as_str()?,
        };
        let image = container.field("image").and_then(Value::as_str);
        let hash = self.containers.hasher().hash_one(name);
        let is_same =
            |known: &&Arc<Container>| &*known.name == name && known.image.as_deref() == image;
        if let Some(known) = self.containers.get(&hash).filter(is_same) {
            return Some(known.clone());
        }
        let container = Arc::new(Container { name: name.into(), image: image.map(Box::from) });
        self.containers.insert(hash, container.clone());
        Some(container)
    }
}

/// Visits each result in a rule's value, and none for each entry on the way that is no result.
fn each_result<'v>(
    value: Value<'v>,
    depth: usize,
    visit: &mut impl FnMut(Option<Value<'v>>) -> Result<(), String>,
) -> Result<(), String> {
    match value {
        Value::Bool(false) | Value::Null => visit(None),
        // A setting such as `warn_threshold := 5`, which conftest passes over too.
        _ if depth == 0 && value.as_float().is_some() => Ok(()),
        Value::Array(_) if depth > 0 => visit(Some(value)),
        Value::Set([]) => visit(None),
        Value::Set(results) | Value::Array(results) => {
            results.iter().try_for_each(|&result| visit(Some(result)))
        }
        // `deny[msg] if ...` builds an object in Rego v1, where its author meant a set.
        Value::Object(entries) if depth == 0 && message(value).is_none() => {
            entries.iter().try_for_each(|&(key, value)| match value {
                Value::Bool(true) => visit(Some(key)),
                _ => each_result(value, depth + 1, visit),
            })
        }
        result => visit(Some(result)),
    }
}

/// What a finding copies from its result.
fn text_bytes(result: Value<'_>) -> usize {
    let length = |value: Value<'_>| if let Value::String(text) = value { text.len() } else { 1 };
    let own = message(result).map_or(0, str::len);
    let Value::Object(_) = result else { return own };
    let steps = result.field("field").and_then(Value::as_items).unwrap_or_default();
    let container = result
        .field("container")
        .into_iter()
        .flat_map(|container| [Some(container), container.field("name"), container.field("image")]);
    let parts = container.chain([result.field("key")]).flatten().chain(steps.iter().copied());
    own + parts.map(|part| length(part) + 1).sum::<usize>()
}

fn message(result: Value<'_>) -> Option<&str> {
    fn own(result: Value<'_>) -> Option<&str> {
        match result {
            Value::Object(_) => result.field("msg").or_else(|| result.field("message"))?.as_str(),
            other => other.as_str(),
        }
    }
    // `result.new` may be given a result for its message, as `kubernetes.format` can yield.
    let of_item = |item| own(item).or_else(|| own(Value::field(item, "msg")?));
    match result {
        Value::Array(items) => items.iter().rev().take(MAX_ITEMS).copied().find_map(of_item),
        other => of_item(other),
    }
}

fn key_text(key: Value<'_>) -> Option<ArcStr> {
    key.as_str().map(intern).or_else(|| key.as_float().map(|_| intern(&key.to_string())))
}

/// The container that a field lies in.
fn container_at<'o>(object: Value<'o>, field: &FieldPath) -> Option<Value<'o>> {
    let (mut value, mut in_list) = (object, false);
    for step in field.steps() {
        value = match &step {
            Step::Key(key) => value.field(key)?,
            Step::Index(index) if in_list => return value.as_items()?.get(*index).copied(),
            Step::Index(index) => *value.as_items()?.get(*index)?,
        };
        in_list = matches!(&step, Step::Key(key) if CONTAINER_LISTS.contains(&&**key));
    }
    None
}
