//! What every format has in common: check names, expiry dates and the faults in them.

use std::sync::Arc;

use jiff::civil::Date;
use jiff::{Timestamp, tz::Offset};

use super::rule;
use crate::manifest::DuplicateKey;
use crate::report::{Diagnostic, Level};
use crate::{
    Catalog, Check, CheckIndex, ExceptionFormat, NameError, Position, Problem, Provenance,
};

pub(super) fn fault(rule: &'static str, message: String, help: impl Into<String>) -> Diagnostic {
    error(rule, Problem::new(message).with_help(help))
}

pub(super) fn error(rule: &'static str, problem: Problem) -> Diagnostic {
    Diagnostic { rule, level: Level::Error, problem }
}

pub(super) fn check(catalog: &Catalog, name: &str) -> Result<CheckIndex, Diagnostic> {
    find_check(catalog, name).map_err(|problem| error(rule::UNKNOWN_CHECK, problem))
}

/// The check that a user's word names or, failing that, the one that may be meant.
pub fn find_check(catalog: &Catalog, name: &str) -> Result<CheckIndex, Problem> {
    catalog.resolve(name).map_err(|error| {
        let help = match &error {
            NameError::Ambiguous(..) => "name the check by its ID".to_owned(),
            NameError::Unknown(_) => {
                match renumbered(catalog, name).or_else(|| catalog.nearest(name)) {
                    Some(check) => format!("did you mean `{}`?", check.id),
                    None => "`kubesift checks` lists the checks".to_owned(),
                }
            }
        };
        Problem::new(error.to_string()).with_help(help)
    })
}

/// The check with the same letters and number: `KSV0017` is one edit from a dozen IDs.
pub(super) fn renumbered<'c>(catalog: &'c Catalog, name: &str) -> Option<&'c Check> {
    let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let id = format!("{}-{:04}", letters.trim_end_matches(['-', '_']), digits.parse::<u32>().ok()?);
    Some(&catalog[catalog.resolve(&id).ok()?])
}

/// Whether an ID in one of Trivy's formats is for another scanner, such as `CVE-2024-3094`.
pub(super) fn is_foreign(catalog: &Catalog, id: &str) -> bool {
    let upper = id.to_ascii_uppercase();
    let mut words = upper.split(|c: char| !c.is_ascii_alphanumeric());
    let first = words.find(|word| !word.is_empty() && *word != "AVD").unwrap_or_default();
    !first.starts_with("KSV")
        && !first.starts_with("KCV")
        && matches!(catalog.resolve(id), Err(NameError::Unknown(_)))
}

/// A date, which lapses at 00:00 UTC, or a time with its offset.
pub(super) fn expiry(text: &str) -> Result<Timestamp, Diagnostic> {
    // People write the last day of 9999 for "never", and timestamps end a day before it.
    let within_range = text.strip_prefix("9999-12-31").map(|rest| format!("9999-12-29{rest}"));
    let time = within_range.as_deref().unwrap_or(text);
    let parsed = match time.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => {
            time.parse().and_then(|date: Date| Offset::UTC.to_timestamp(date.into())).ok()
        }
        [_, _, _, _, b'-', ..] => time.parse().ok(),
        _ => None,
    };
    parsed.ok_or_else(|| {
        let help = "write a date as 2030-06-30, or a time as 2030-06-30T12:00:00Z";
        fault(rule::INVALID_DATE, format!("`{text}` is not a date"), help)
    })
}

/// A date where that says the same, else a time.
pub(crate) fn date(time: Timestamp) -> String {
    time.to_string().trim_end_matches("T00:00:00Z").to_owned()
}

/// The warning for an exception that has expired by `now`.
pub(super) fn expired(provenance: &Provenance, now: Timestamp) -> Option<Diagnostic> {
    let when = date(provenance.expires.filter(|&expires| expires <= now)?);
    let problem = provenance
        .problem(format!("exception `{}` expired on {when}", provenance.name))
        .with_help("fix the finding and remove the exception, or give it a later date");
    Some(Diagnostic { rule: rule::EXPIRED, level: Level::Warning, problem })
}

/// Help for a word that should have been one of `known`.
pub(crate) fn suggest(typed: &str, known: &[&str]) -> String {
    let is_part = |name: &&&str| typed.len() > 2 && name.starts_with(typed);
    let nearest = crate::spelling::nearest(typed, known.iter().map(|name| (*name, name)));
    match nearest.or_else(|| known.iter().find(is_part)) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}

pub(super) fn duplicate(key: &DuplicateKey) -> Diagnostic {
    let message = format!("`{}` is set here and on line {}", key.field, key.earlier.line);
    fault(rule::DUPLICATE_KEY, message, "remove one of the two, or put `---` between documents")
}

/// The provenance of an entry of Trivy's formats, which is known by the check that it names.
pub(super) fn provenance(
    format: ExceptionFormat,
    id: &str,
    file: Option<&Arc<str>>,
    position: Option<Position>,
    reason: Option<&str>,
    expires: Option<Timestamp>,
) -> Arc<Provenance> {
    Arc::new(Provenance {
        format,
        name: id.into(),
        namespace: None,
        file: file.cloned(),
        position,
        reason: reason.map(str::trim).filter(|reason| !reason.is_empty()).map(Box::from),
        owner: None,
        ticket: None,
        expires,
    })
}

/// The expiry among the words that follow an ID. Free text must not hide a misspelt one, which
/// would except for ever, and two dates must not let the later one count.
pub(super) fn expiry_among<'w>(
    words: impl IntoIterator<Item = &'w str>,
) -> Result<Option<Timestamp>, Diagnostic> {
    let mut earliest = None;
    for word in words {
        if let Some(date) = word.strip_prefix("exp:") {
            earliest = earliest.into_iter().chain([expiry(date)?]).min();
        } else if resembles_expiry(word) {
            return Err(unknown_word(word));
        }
    }
    Ok(earliest)
}

pub(super) fn resembles_expiry(word: &str) -> bool {
    word.split_once([':', '=']).is_some_and(|(key, value)| {
        let key = key.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase();
        let is_date =
            matches!(value.as_bytes(), [b'1' | b'2', b'0'..=b'9', _, _, b'-', _, _, b'-', ..]);
        key == "exp" || key.starts_with("expir") || is_date
    })
}

pub(super) fn unknown_word(word: &str) -> Diagnostic {
    let help = "write an expiry as `exp:2030-06-30`, and a reason after a `#`";
    fault(rule::UNKNOWN_KEY, format!("unknown option `{word}` after the ID"), help)
}

pub(super) fn placed(
    mut fault: Diagnostic,
    file: Option<&Arc<str>>,
    at: Option<Position>,
) -> Diagnostic {
    (fault.problem.file, fault.problem.position) = (file.cloned(), at);
    fault
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_day_of_9999_is_a_date() {
        for text in ["9999-12-31", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59-12:00"] {
            assert!(expiry(text).is_ok_and(|time| date(time).starts_with("9999-12")), "{text}");
        }
        assert!(expiry("9999-12-311").is_err());
    }
}
