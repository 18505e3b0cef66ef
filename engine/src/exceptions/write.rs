//! Writes native exceptions as YAML, with names that depend only on what each one says.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use ahash::AHashMap;
use jiff::Timestamp;

use super::native::{API_VERSION, CLUSTER_KIND};
use super::paths::{FileBases, WorkingDirectory};
use super::spec::{ExceptionSpec, Globs, Matching, Requirement, Selector};
use super::{Builder, ExceptionSet, glob};
use crate::Catalog;
use crate::report::text::visible;
use crate::report::{self, json};

/// With its digest, a name stays within the 63 characters of a label's value.
const LONGEST_STEM: usize = 50;

/// The file that exceptions are written for, which decides where their `files` start.
#[derive(Clone, Debug)]
pub struct Destination {
    file: String,
    working: String,
    directory: WorkingDirectory,
    project: WorkingDirectory,
}

/// An exception as it will be written, unless an earlier one has the same name.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    text: Box<str>,
    /// What sets it apart from others with the same `match`.
    salt: Box<str>,
    /// Where `match` and `exclude` are in the text.
    scope: Range<usize>,
    /// The end of its name, and where that is in the text.
    digest: u64,
    digest_at: usize,
}

impl Draft {
    /// `stem` is what its name starts with, in any spelling. Each of the `comments` is one line.
    pub fn new(stem: &str, salt: &str, comments: &[String], spec: &ExceptionSpec) -> Self {
        let scope = scope(spec).to_string();
        let (mut text, digest) = (String::with_capacity(512), digest(salt, &scope, 0));
        let digits = digits(digest);
        // Writing to a string cannot fail.
        let _ = write_head(&mut text, &format!("{}-{digits}", slug(stem)), comments);
        let digest_at = text.trim_end_matches(['"', '\n']).len() - digits.len();
        let _ = write_checks(&mut text, &spec.checks);
        let scope_at = text.len();
        text.push_str(&scope);
        let _ = write_terms(&mut text, spec);
        let scope = scope_at..scope_at + scope.len();
        Self { text: text.as_str().into(), salt: salt.into(), scope, digest, digest_at }
    }
}

impl Destination {
    /// `directory` is the absolute working directory.
    pub fn new(file: &str, directory: &str) -> Self {
        let (working, directory) = (directory.to_owned(), WorkingDirectory::new(directory));
        let project = directory.project_of(file).unwrap_or_else(|| directory.clone());
        Self { file: file.to_owned(), working, directory, project }
    }

    /// The entry of `files` for a path, which is empty for the folder where they start.
    pub(super) fn glob_for(&self, path: &str) -> String {
        let mut relative = String::new();
        self.project.write_relative(&self.directory.absolute(path), &mut relative);
        glob::escape(&relative).into_owned()
    }

    /// Whether its `files` start both at the working directory and at its own folder.
    pub(super) fn has_two_bases(&self) -> bool {
        FileBases::of(&self.file, &self.directory).are_several()
    }

    /// Reads `text` as an audit would, once it is in the file.
    pub(super) fn load<'c>(&self, text: &str, catalog: &'c Catalog, now: Timestamp) -> Builder<'c> {
        let mut builder = ExceptionSet::builder(catalog, now).in_directory(&self.working);
        builder.add_file(&self.file, text);
        builder
    }
}

/// The glob that matches `text` alone. A list takes no empty entry, but it takes empty braces.
pub(super) fn literal(text: &str) -> String {
    if text.is_empty() { "{}".to_owned() } else { glob::escape(text).into_owned() }
}

/// As [`literal`], for `kinds`, where a bare `Workload` would stand for other kinds.
pub(super) fn literal_kind(kind: &str) -> String {
    if kind.eq_ignore_ascii_case("workload") { format!("\\{kind}") } else { literal(kind) }
}

pub(super) fn only(glob: impl Into<String>) -> Globs {
    Globs(vec![glob.into()])
}

/// One document for each draft, below a comment.
pub(super) fn yaml(heading: &str, drafts: &[Draft]) -> String {
    let mut seen = AHashMap::with_capacity(drafts.len());
    let mut text = format!("# {heading}\n");
    text.reserve_exact(drafts.iter().map(|draft| draft.text.len()).sum());
    for draft in drafts {
        let digest_at = text.len() + draft.digest_at;
        text.push_str(&draft.text);
        let occurrence = *seen.entry(draft.digest).and_modify(|count| *count += 1).or_insert(0);
        if occurrence > 0 {
            let own = digits(digest(&draft.salt, &draft.text[draft.scope.clone()], occurrence));
            text.replace_range(digest_at..digest_at + own.len(), &own);
        }
    }
    text
}

fn digest(salt: &str, scope: &str, occurrence: u32) -> u64 {
    (report::digest([salt, scope], occurrence) >> 80) as u64
}

fn digits(digest: u64) -> String {
    format!("{digest:012x}")
}

/// The start of a name that Kubernetes accepts.
fn slug(stem: &str) -> String {
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_STEM);
    if slug.is_empty() { "exception" } else { slug.trim_end_matches('-') }.to_owned()
}

fn write_head(out: &mut String, name: &str, comments: &[String]) -> fmt::Result {
    out.push_str("---\n");
    comments.iter().try_for_each(|comment| writeln!(out, "# {}", visible(comment)))?;
    writeln!(out, "apiVersion: {API_VERSION}\nkind: {CLUSTER_KIND}")?;
    writeln!(out, "metadata:\n  name: {}", scalar(name))
}

/// One on each line, so that fixing a finding removes one line.
fn write_checks(out: &mut String, checks: &[String]) -> fmt::Result {
    out.push_str("spec:\n  checks:\n");
    checks.iter().try_for_each(|check| writeln!(out, "    - {}", scalar(check)))
}

fn write_terms(out: &mut String, spec: &ExceptionSpec) -> fmt::Result {
    let ExceptionSpec { reason, owner, ticket, expires, .. } = spec;
    for (key, text) in
        [("reason", reason), ("owner", owner), ("ticket", ticket), ("expires", expires)]
    {
        text.iter().try_for_each(|text| writeln!(out, "  {key}: {}", scalar(text)))?;
    }
    Ok(())
}

/// `match` and `exclude`.
fn scope(spec: &ExceptionSpec) -> impl Display {
    fmt::from_fn(|out| {
        write_matching(out, "match", &spec.r#match)?;
        spec.exclude.iter().try_for_each(|exclude| write_matching(out, "exclude", exclude))
    })
}

fn write_matching(out: &mut dyn Write, name: &str, matching: &Matching) -> fmt::Result {
    let Matching { kinds, namespaces, names, containers, images, keys, files, .. } = matching;
    writeln!(out, "  {name}:")?;
    for (key, globs) in [
        ("kinds", kinds),
        ("namespaces", namespaces),
        ("names", names),
        ("containers", containers),
        ("images", images),
        ("keys", keys),
        ("files", files),
    ] {
        globs.iter().try_for_each(|globs| writeln!(out, "    {key}: {}", list(&globs.0)))?;
    }
    for (key, selector) in
        [("labels", &matching.labels), ("namespaceLabels", &matching.namespace_labels)]
    {
        selector.iter().try_for_each(|selector| write_selector(out, key, selector))?;
    }
    Ok(())
}

fn write_selector(out: &mut dyn Write, name: &str, selector: &Selector) -> fmt::Result {
    writeln!(out, "    {name}:")?;
    if let Some(labels) = &selector.match_labels {
        writeln!(out, "      matchLabels:")?;
        for (key, value) in labels {
            writeln!(out, "        {}: {}", scalar(key), scalar(value))?;
        }
    }
    if let Some(requirements) = &selector.match_expressions {
        writeln!(out, "      matchExpressions:")?;
        for Requirement { key, operator, values } in requirements {
            write!(out, "        - {{key: {}, operator: {operator:?}", scalar(key))?;
            values.iter().try_for_each(|values| write!(out, ", values: {}", list(values)))?;
            writeln!(out, "}}")?;
        }
    }
    Ok(())
}

fn list(items: &[String]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_str("[")?;
        for (index, item) in items.iter().enumerate() {
            write!(out, "{}{}", if index == 0 { "" } else { ", " }, scalar(item))?;
        }
        out.write_str("]")
    })
}

/// Bare only where every YAML reader takes it for this very text. A JSON string is YAML too.
fn scalar(text: &str) -> impl Display {
    const OTHER_TYPES: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && !text.ends_with(' ')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ._/-".contains(&byte))
        && !OTHER_TYPES.iter().any(|word| word.eq_ignore_ascii_case(text));
    fmt::from_fn(move |out| {
        if is_bare {
            return out.write_str(text);
        }
        let mut quoted = Vec::new();
        json::to_writer(&mut quoted, text).map_err(|_| fmt::Error)?;
        out.write_str(&String::from_utf8_lossy(&quoted))
    })
}
