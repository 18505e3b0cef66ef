//! The words of an ignore comment, and the warnings for one that only looks like it.

use super::glob::{self, Syntax};
use super::model::CheckSet;
use super::rule;
use super::terms::{self, fault};
use crate::report::{Diagnostic, Level};
use crate::{Catalog, spelling};

const OUR_MARKER: &str = "kubesift:ignore:";
const TRIVY_MARKER: &str = "trivy:ignore:";
const TOOLS: [(&str, &str); 2] = [("kubesift", OUR_MARKER), ("trivy", TRIVY_MARKER)];

/// `ignore`, and what other tools say for it.
const VERBS: [&str; 7] = ["ignore", "allow", "disable", "except", "exclude", "skip", "suppress"];

/// Whether a word is our directive or Trivy's, and what follows the marker.
pub(super) fn parse(word: &str) -> Option<(bool, &str)> {
    let word = word.trim_start_matches('#');
    let ours = word.strip_prefix(OUR_MARKER).map(|rest| (true, rest));
    ours.or_else(|| Some((false, word.strip_prefix(TRIVY_MARKER)?)))
}

/// The checks that an ID names, in which `*` stands for any text.
pub(super) fn checks(id: &str, catalog: &Catalog) -> Result<CheckSet, Diagnostic> {
    if id.is_empty() {
        let help = "write the ID with no space before it, as in `kubesift:ignore:KSV-0014`";
        return Err(fault(rule::UNKNOWN_CHECK, "the comment names no check".to_owned(), help));
    }
    if id == "*" {
        return Ok(CheckSet::All);
    }
    terms::check(catalog, id).map(|check| [check].into_iter().collect()).or_else(|unknown| {
        let source = glob::escape(&id.to_lowercase()).replace("\\*", "*");
        let patterns = glob::parse(&source, Syntax::Text).unwrap_or_default();
        let matches =
            |name: &String| patterns.iter().any(|glob| glob.matches(&name.to_lowercase()));
        let named = catalog
            .iter()
            .filter(|(_, check)| matches(&check.id) || check.aliases.iter().any(matches));
        let named: Vec<_> = named.map(|(index, _)| index).collect();
        if id.contains('*') && !named.is_empty() {
            Ok(named.into_iter().collect())
        } else {
            Err(unknown)
        }
    })
}

/// The warning for a comment that starts with no directive and is still meant as one. Prose that
/// only mentions a tool or a directive gets none.
pub(super) fn near_miss(comment: &str, catalog: &Catalog) -> Option<Diagnostic> {
    if let Some((typed, marker)) = mistyped_marker(comment, catalog) {
        let why = format!("starts with `{typed}` in place of `{marker}`");
        return Some(idle(&why, &format!("write `{marker}` and the ID, with no space")));
    }
    // Behind another tool's directive, as in `# noqa # trivy:ignore:KSV014`.
    let words = comment.split_whitespace();
    let is_behind = |(before, word): (&str, &str)| {
        parse(word).is_some()
            && (before == "#" || word.starts_with('#') || before.contains(":ignore:"))
    };
    let help = "start the comment with it, or give it a line of its own";
    let is_late = words.clone().zip(words.skip(1)).any(is_behind);
    is_late.then(|| idle("has other text before its directive", help))
}

/// The start of a comment, such as `Trivy: ignore=`, and the marker that it stands for.
fn mistyped_marker<'c>(comment: &'c str, catalog: &Catalog) -> Option<(&'c str, &'static str)> {
    let (first, gap, mut rest) = word_and_gap(comment);
    let before = |rest: &str| comment[..comment.len() - rest.len()].trim_end();
    let names_check = |text: &str| {
        let id = text.split([' ', '\t', ':', ',']).next().unwrap_or_default();
        id == "*" || !terms::is_foreign(catalog, id)
    };
    let is_verb = |word| spelling::nearest(word, VERBS.map(|verb| (verb, ()))).is_some();
    let run_together = TOOLS.into_iter().find(|(tool, _)| {
        let parts = first.split_at_checked(tool.len());
        parts.is_some_and(|(own, verb)| own.eq_ignore_ascii_case(tool) && is_verb(verb))
    });
    if let Some((_, marker)) = run_together {
        return names_check(rest).then(|| (before(rest), marker));
    }
    let marker = spelling::nearest(first, TOOLS)?;
    let first_word = comment.split_whitespace().next()?;
    if let Some((_, id)) = first_word.split_once(":ignore:") {
        return Some((&first_word[..first_word.len() - id.len()], marker));
    } else if gap == ":" && names_check(rest) {
        return Some((before(rest), marker));
    }
    let (verb, after_verb);
    (verb, after_verb, rest) = word_and_gap(rest);
    let is_terse = gap == ":" || after_verb.starts_with([':', '=']);
    (is_verb(verb) && (is_terse || names_check(rest))).then(|| (before(rest), marker))
}

/// The letters that a text starts with, what parts them from the next word, and the rest.
fn word_and_gap(text: &str) -> (&str, &str, &str) {
    let after = text.trim_start_matches(char::is_alphabetic);
    let rest = after.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '*');
    (&text[..text.len() - after.len()], &after[..after.len() - rest.len()], rest)
}

pub(super) fn orphaned() -> Diagnostic {
    idle("is above YAML that is commented out", "remove it, or move it directly above its field")
}

pub(super) fn commented_out() -> Diagnostic {
    idle("is itself commented out", "remove it, or write it with one `#`")
}

pub(super) fn stray() -> Diagnostic {
    idle(
        "is beside no field",
        "put it directly above a container or field, at the same indentation",
    )
}

fn idle(why: &str, help: &str) -> Diagnostic {
    let message = format!("the comment {why}, so it excepts nothing");
    Diagnostic { level: Level::Warning, ..fault(rule::NEVER_MATCHES, message, help) }
}
