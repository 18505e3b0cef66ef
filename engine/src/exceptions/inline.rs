//! `# kubesift:ignore:ID` and `# trivy:ignore:ID` comments, which cover what is below them.
//!
//! They need the document, so they apply while it is at hand and not through the index.

use std::sync::Arc;

use ahash::AHashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::model::CheckSet;
use super::{directive, terms};
use crate::finding::CONTAINER_LISTS;
use crate::manifest::{Comment, Document};
use crate::report::Diagnostic;
use crate::value::Value;
use crate::{Catalog, ExceptionFormat, FieldPath, Finding, Provenance, Step};

/// What one document's comments say.
#[derive(Clone, Debug, Default)]
pub struct InlineExceptions {
    /// Those that are well-formed and have not expired, in source order.
    pub exceptions: Vec<InlineException>,
    /// A comment at the top of a List gives the same ones for each item.
    pub diagnostics: Vec<Diagnostic>,
    /// How many are for other scanners.
    pub foreign: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineException {
    pub checks: CheckSet,
    /// It covers the findings at or below this field; the root stands for the document.
    pub field: FieldPath,
    /// The containers that the field is or lists. What they inherit lies outside it.
    pub containers: Vec<Box<str>>,
    /// If the field is a text in a list, that list and the text: a finding may point at the list
    /// and have the text as its key.
    pub item: Option<(FieldPath, Box<str>)>,
    /// The comment, without the rest of its line.
    pub text: Box<str>,
    pub provenance: Arc<Provenance>,
}

/// One of the ways that a finding can lie within a comment's reach.
#[derive(PartialEq, Eq, Hash)]
enum Scope<'a> {
    Field(&'a str),
    Container(&'a str),
    Item(&'a str, &'a str),
}

impl InlineExceptions {
    pub fn read(
        document: &Document<'_>,
        file: Option<&Arc<str>>,
        catalog: &Catalog,
        now: Timestamp,
    ) -> Self {
        let mut all = Self::default();
        for comment in document.comments() {
            all.add(&comment, document.value, file, catalog, now);
        }
        all
    }

    /// Whether the document has no comment that is meant as an exception.
    pub fn is_empty(&self) -> bool {
        self.exceptions.is_empty() && self.diagnostics.is_empty() && self.foreign == 0
    }

    /// For a rendered document, whose lines are not those of its file.
    pub(crate) fn forget_positions(&mut self) {
        for exception in &mut self.exceptions {
            Arc::make_mut(&mut exception.provenance).position = None;
        }
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.problem.position = None);
    }

    fn add(
        &mut self,
        comment: &Comment<'_>,
        object: Value<'_>,
        file: Option<&Arc<str>>,
        catalog: &Catalog,
        now: Timestamp,
    ) {
        let text = comment.text.trim_start_matches(['#', ' ']);
        let words = text.split_whitespace();
        let position = Some(comment.position);
        let shown = Box::<str>::from(format!("# {}", comment.text));
        let with_text = |found: Diagnostic| Diagnostic {
            problem: found.problem.with_excerpt(Box::clone(&shown)),
            ..found
        };
        let first = words.clone().next().unwrap_or_default();
        if directive::parse(first).is_none() {
            let fault = directive::near_miss(text, catalog);
            let fault = fault.map(|fault| terms::placed(fault, file, position));
            return self.diagnostics.extend(fault.map(with_text));
        }
        let prose = words.clone().filter(|word| directive::parse(word).is_none());
        let reason =
            prose.clone().filter(|word| !word.starts_with("exp:")).collect::<Vec<_>>().join(" ");
        let reason = reason.trim_start_matches(['#', '-', ':', ' ']);
        let reason = Some(reason.strip_prefix("reason:").unwrap_or(reason));
        for (is_ours, text) in words.filter_map(directive::parse) {
            let (id, options) =
                text.split_once(':').map_or((text, None), |(id, rest)| (id, Some(rest)));
            let checks = directive::checks(id, catalog);
            if checks.is_err() && !is_ours && !id.is_empty() && terms::is_foreign(catalog, id) {
                self.foreign += 1;
                continue;
            }
            let exception = checks.and_then(|checks| {
                // Commented out with its container, it would pass to the next one.
                if comment.text.starts_with('#') {
                    return Err(directive::commented_out());
                } else if comment.is_orphaned {
                    return Err(directive::orphaned());
                }
                if let Some(option) = options.filter(|option| !option.starts_with("exp:")) {
                    return Err(terms::unknown_word(option));
                }
                let expires = terms::expiry_among(options.into_iter().chain(prose.clone()))?;
                let format = ExceptionFormat::InlineComment;
                let provenance = terms::provenance(format, id, file, position, reason, expires);
                let field = comment.field.as_ref().ok_or_else(directive::stray)?;
                Ok(InlineException::new(checks, field, object, shown.clone(), provenance))
            });
            match exception {
                Ok(exception) => match terms::expired(&exception.provenance, now) {
                    Some(expired) => self.diagnostics.push(with_text(expired)),
                    None => self.exceptions.push(exception),
                },
                Err(fault) => {
                    self.diagnostics.push(with_text(terms::placed(fault, file, position)))
                }
            }
        }
    }

    /// Gives each finding the first comment that covers it.
    pub fn apply(&self, findings: &mut [Finding]) {
        let mut covers = Vec::new();
        self.covers(findings, |finding, exception| covers.push((finding, exception)));
        covers.sort_unstable();
        for (finding, exception) in covers {
            let provenance = &self.exceptions[exception].provenance;
            findings[finding].exception.get_or_insert_with(|| Arc::clone(provenance));
        }
    }

    /// Gives every finding's index with that of every comment that covers it, perhaps twice.
    pub fn covers(&self, findings: &[Finding], mut found: impl FnMut(usize, usize)) {
        if self.exceptions.is_empty() {
            return;
        }
        let mut by_scope = AHashMap::<_, SmallVec<[usize; 2]>>::new();
        for (number, exception) in self.exceptions.iter().enumerate() {
            exception.scopes().for_each(|scope| by_scope.entry(scope).or_default().push(number));
        }
        for (index, finding) in findings.iter().enumerate() {
            for &number in scopes_of(finding).filter_map(|scope| by_scope.get(&scope)).flatten() {
                if self.exceptions[number].checks.contains(finding.check) {
                    found(index, number);
                }
            }
        }
    }
}

impl InlineException {
    fn new(
        checks: CheckSet,
        field: &FieldPath,
        object: Value<'_>,
        text: Box<str>,
        provenance: Arc<Provenance>,
    ) -> Self {
        let steps: Vec<_> = field.steps().collect();
        let value = steps.iter().try_fold(object, |value, step| match step {
            Step::Key(key) => value.field(key),
            Step::Index(index) => value.as_items()?.get(*index).copied(),
        });
        let value = value.unwrap_or(Value::Null);
        let containers = match steps.as_slice() {
            [.., Step::Key(list), Step::Index(_)] if CONTAINER_LISTS.contains(&&**list) => &[value],
            [.., Step::Key(list)] if CONTAINER_LISTS.contains(&&**list) => {
                value.as_items().unwrap_or_default()
            }
            _ => &[],
        };
        let containers =
            containers.iter().filter_map(|container| container.field("name")?.as_str());
        let item = match (steps.as_slice(), value) {
            ([list @ .., Step::Index(_)], Value::String(text)) => {
                Some((FieldPath::new(list.iter().cloned()), text.into()))
            }
            _ => None,
        };
        let containers = containers.map(Box::from).collect();
        Self { checks, field: field.clone(), containers, item, text, provenance }
    }

    fn scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        let containers = self.containers.iter().map(|name| Scope::Container(name));
        let item = self.item.as_ref().map(|(list, text)| Scope::Item(list.as_str(), text));
        containers.chain(item).chain([Scope::Field(self.field.as_str())])
    }
}

fn scopes_of(finding: &Finding) -> impl Iterator<Item = Scope<'_>> {
    let field = finding.field.as_str();
    let container = finding.container.as_ref().map(|container| Scope::Container(&container.name));
    let item = finding.key.as_ref().map(|key| Scope::Item(field, key));
    finding.field.prefixes().map(Scope::Field).chain(container).chain(item)
}
