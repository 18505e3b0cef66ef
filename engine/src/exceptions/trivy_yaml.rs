//! Lowers `.trivyignore.yaml`.

use std::cell::LazyCell;
use std::sync::Arc;

use ahash::AHashMap;

use super::glob::Syntax;
use super::load::Loaded;
use super::model::{Condition, Exception, Subject};
use super::strict::{Node, Origin, Strict};
use super::{rule, terms};
use crate::manifest::Document;
use crate::report::Diagnostic;
use crate::value::Value;
use crate::{Catalog, ExceptionFormat, spelling};

const OURS: &str = "misconfigurations";
const SECTIONS: [&str; 4] = [OURS, "vulnerabilities", "secrets", "licenses"];
const ENTRY_KEYS: [&str; 4] = ["id", "paths", "expired_at", "statement"];
/// An entry that loses one of these is wider than its text.
const LIMITING_KEYS: [&str; 2] = ["paths", "expired_at"];

/// Whether a document is meant as such a file, even with a misspelt section.
pub(super) fn is_ignore_file(document: Value<'_>) -> bool {
    document.field("kind").is_none() && has_key_like(document, &SECTIONS)
}

fn has_key_like(mapping: Value<'_>, names: &[&str]) -> bool {
    mapping.children().any(|(key, _)| is_like(key, names))
}

fn has_key_unlike(mapping: Value<'_>, names: &[&str]) -> bool {
    mapping.children().any(|(key, _)| !is_like(key, names))
}

fn is_like(key: Value<'_>, names: &[&str]) -> bool {
    let names = names.iter().map(|name| (*name, ()));
    key.as_str().is_some_and(|key| spelling::nearest(key, names).is_some())
}

pub(super) fn read(
    document: &Document<'_>,
    file: &Arc<str>,
    catalog: &Catalog,
    loaded: &mut Loaded,
) {
    let locate = |field: &_| Some(document.position(field));
    let strict = Strict::new(Origin { file: Some(file), locate: &locate });
    let root = strict.root(document.value);
    root.fields(&SECTIONS);
    let duplicates: AHashMap<_, _> =
        document.duplicate_keys().iter().map(|key| (key.position, key)).collect();
    for (&position, key) in &duplicates {
        strict.report(terms::duplicate(key), Some(position));
    }
    let others = SECTIONS[1..].iter().filter_map(|section| document.value.field(section));
    loaded.foreign += others.map(|section| section.children().len()).sum::<usize>();
    let section =
        root.get(OURS).filter(|node| !matches!(node.value, Value::Null | Value::Array([])));
    let entries: Vec<_> = section.iter().flat_map(Node::items).collect();
    loaded.diagnostics.extend(strict.finish(Some(())).err().into_iter().flatten());

    // An entry's key that has lost its indentation belongs to the last entry, which is too wide.
    let whole = entries.len().saturating_sub(has_key_unlike(document.value, &SECTIONS).into());
    let cut = cut_by_dashes(&entries, catalog);
    for (index, entry) in entries.iter().enumerate() {
        if limits_without_id(entry.value, catalog).next().is_some() {
            loaded.push(strict.finish(entry.report(stray_dash())));
            continue;
        }
        let id = entry.value.field("id").and_then(Value::as_str);
        if id.is_some_and(|id| !id.trim().is_empty() && terms::is_foreign(catalog, id.trim())) {
            loaded.foreign += 1;
            continue;
        }
        // Positions also find a duplicate that an alias brings in.
        let has_duplicate = !duplicates.is_empty()
            && entry
                .children()
                .filter_map(|(_, key)| key.position())
                .any(|at| duplicates.contains_key(&at));
        let is_whole = index < whole && !cut[index] && !has_duplicate;
        loaded.push(strict.finish(exception(entry, file, catalog).filter(|_| is_whole)));
    }
}

/// The limits that an entry may set, if it names no check to set them for. What is not understood,
/// such as `expires: DATE` or `deploy/*.yaml`, may be any limit.
fn limits_without_id(entry: Value<'_>, catalog: &Catalog) -> impl Iterator<Item = &'static str> {
    let is_stray = !has_id(entry, catalog);
    let may_be_any = move || match entry {
        Value::Null => false,
        // A key that is like `id` is not one here, and so it is not understood.
        Value::Object(_) | Value::Array(_) => has_key_unlike(entry, &ENTRY_KEYS[1..]),
        scalar => !looks_like_id(scalar, catalog),
    };
    let may_set = move |key: &&str| is_stray && (has_key_like(entry, &[*key]) || may_be_any());
    LIMITING_KEYS.into_iter().filter(may_set)
}

/// Many short words are one slip from `id`, so a misspelt one is known by its value too.
fn has_id(entry: Value<'_>, catalog: &Catalog) -> bool {
    entry.field("id").is_some()
        || entry.children().any(|(key, it)| is_like(key, &["id"]) && looks_like_id(it, catalog))
}

/// Whether a value names a check, or is spelt as `CVE-2024-3094` is and a folder such as `k8s` is not.
fn looks_like_id(value: Value<'_>, catalog: &Catalog) -> bool {
    let Some(text) = value.as_str().map(str::trim) else { return false };
    let is_spelt_so = text.starts_with(|first: char| first.is_ascii_uppercase())
        && text.ends_with(|last: char| last.is_ascii_digit())
        && text.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-'));
    is_spelt_so || catalog.resolve(text).is_ok()
}

/// For each entry, whether a stray dash may have cut a limit off it. The limit is taken to be for
/// the entry above. It may be for the one below if that above has its own, or if the file has an
/// entry that does not start with its `id`.
fn cut_by_dashes(entries: &[Node<'_, '_>], catalog: &Catalog) -> Vec<bool> {
    let starts_otherwise = |entry: &Node<'_, '_>| {
        let id = entry.get("id").and_then(|id| id.position());
        entry.children().any(|(_, key)| key.position() < id)
    };
    let ids_follow = LazyCell::new(|| entries.iter().any(starts_otherwise));
    let (mut cut, mut above, mut for_below) = (vec![false; entries.len()], None, Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        let lacks = |index: &usize, key| entries[*index].value.field(key).is_none();
        if has_id(entry.value, catalog) {
            cut[index] = for_below.drain(..).any(|key| lacks(&index, key));
            above = Some(index);
            continue;
        }
        for key in limits_without_id(entry.value, catalog) {
            let owner = above.filter(|above| lacks(above, key));
            if let Some(owner) = owner {
                cut[owner] = true;
            }
            if owner.is_none() || *ids_follow {
                for_below.push(key);
            }
        }
    }
    cut
}

fn stray_dash() -> Diagnostic {
    let message = "this entry has no `id`, so a neighbour that it may be part of excepts nothing";
    let help = "write one `-` for each entry, or name the check, as in `id: KSV-0014`";
    terms::fault(rule::MISSING_KEY, message.to_owned(), help)
}

fn exception(entry: &Node<'_, '_>, file: &Arc<str>, catalog: &Catalog) -> Option<Exception> {
    entry.fields(&ENTRY_KEYS)?;
    let paths = entry.get("paths").map(|paths| {
        let patterns = paths.patterns(|item, text| item.glob(text, Syntax::Path));
        Condition::any_of(Subject::FileInTarget, patterns)
    });
    let expires = entry.get("expired_at").and_then(|date| date.expiry());
    let reason = entry.get("statement").filter(|statement| statement.value != Value::Null);
    let reason = reason.and_then(|statement| statement.any_text());
    let id_node = entry.require("id", "name the check, as in `id: KSV-0014`")?;
    let id = id_node.text()?.trim();
    let check = id_node.accept(terms::check(catalog, id))?;
    let format = ExceptionFormat::TrivyIgnoreYaml;
    Some(Exception {
        checks: [check].into_iter().collect(),
        conditions: paths.into_iter().collect(),
        exclusions: Box::default(),
        provenance: terms::provenance(format, id, Some(file), entry.position(), reason, expires),
    })
}
