//! A diagnostic before its source line is looked up, and the words that diagnostics share.

use std::fmt::{Display, Write};

use crate::exceptions::CheckSet;
use crate::report::{Diagnostic, Level};
use crate::{Catalog, ExceptionFormat, Provenance};

/// How many items of a list a message spells out.
pub const MOST_LISTED: usize = 5;

/// The part of an entry that a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Checks,
    Match,
    Kinds,
    Exclude,
    Expiry,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub diagnostic: Diagnostic,
    /// The keys that lead from the diagnostic's position to the field to show.
    pub field: &'static [&'static str],
}

impl Claim {
    /// A warning whose message goes on from the exception's name with `what`.
    pub fn new(
        rule: &'static str,
        about: &Provenance,
        part: Part,
        what: impl Display,
        help: impl Into<String>,
    ) -> Self {
        let problem = about.problem(format!("exception `{}` {what}", name(about)));
        let field: &[_] = match (about.format, part) {
            (ExceptionFormat::Native, Part::Whole) => &["metadata", "name"],
            (ExceptionFormat::Native, Part::Checks) => &["spec", "checks"],
            (ExceptionFormat::Native, Part::Match) => &["spec", "match"],
            (ExceptionFormat::Native, Part::Kinds) => &["spec", "match", "kinds"],
            (ExceptionFormat::Native, Part::Exclude) => &["spec", "exclude"],
            (ExceptionFormat::Native, Part::Expiry) => &["spec", "expires"],
            (ExceptionFormat::TrivyIgnoreYaml, Part::Match) => &["paths"],
            (ExceptionFormat::TrivyIgnoreYaml, Part::Expiry) => &["expired_at"],
            _ => &[],
        };
        let problem = problem.with_help(help);
        Self { diagnostic: Diagnostic { rule, level: Level::Warning, problem }, field }
    }

    pub fn at_level(mut self, level: Level) -> Self {
        self.diagnostic.level = level;
        self
    }

    pub fn rule(&self) -> &'static str {
        self.diagnostic.rule
    }
}

impl From<Diagnostic> for Claim {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, field: &[] }
    }
}

fn name(exception: &Provenance) -> String {
    match &exception.namespace {
        Some(namespace) => format!("{namespace}/{}", exception.name),
        None => exception.name.to_string(),
    }
}

/// Another exception's name and place.
pub fn cite(other: &Provenance) -> String {
    match (&other.file, other.position) {
        (Some(file), Some(at)) => format!("`{}` ({file}:{})", name(other), at.line),
        (Some(file), None) => format!("`{}` ({file})", name(other)),
        (None, _) => format!("`{}`", name(other)),
    }
}

/// The first few items, each in backticks, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(MOST_LISTED).map(|item| format!("`{item}`")).collect();
    let (mut text, more) = (shown.join(", "), items.count());
    if more > 0 {
        let _ = write!(text, " and {more} more");
    }
    text
}

pub fn check_names(checks: &CheckSet, catalog: &Catalog) -> String {
    match checks {
        CheckSet::All => "every check".to_owned(),
        CheckSet::Only(checks) => listed(checks.iter().map(|&check| &catalog[check].id)),
    }
}

pub fn objects(count: usize) -> String {
    format!("{count} object{}", if count == 1 { "" } else { "s" })
}
