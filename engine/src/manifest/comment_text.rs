//! Guesses what a comment is from its text: one that may ignore findings, or YAML that is off.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// What a directive starts with.
const TOOLS: [&str; 2] = ["kubesift", "trivy"];

/// Keys that label a remark, or address another tool.
const REMARKS: [&str; 33] = [
    "author",
    "because",
    "by",
    "caution",
    "docs",
    "expires",
    "false-positive",
    "fixme",
    "fyi",
    "hack",
    "important",
    "issue",
    "jira",
    "justification",
    "kube-linter",
    "kubesift",
    "link",
    "nb",
    "noqa",
    "nosemgrep",
    "note",
    "owner",
    "rationale",
    "reason",
    "ref",
    "renovate",
    "see",
    "ticket",
    "todo",
    "trivy",
    "warning",
    "why",
    "xxx",
];

/// Whether a text is or holds a comment that has `:ignore:` or starts with a tool's name. The
/// second finds directives that are mistyped, which must not go unremarked.
pub(super) fn may_ignore(text: &str) -> bool {
    static MARKER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(":ignore:"));
    let bytes = text.as_bytes();
    let names_tool = |start: usize| {
        let rest = bytes[start..].trim_ascii_start();
        let starts =
            |tool: &str| Some(rest.get(..tool.len())?.eq_ignore_ascii_case(tool.as_bytes()));
        TOOLS.into_iter().any(|tool| starts(tool) == Some(true))
    };
    MARKER.find(bytes).is_some()
        || names_tool(0)
        || memchr::memchr_iter(b'#', bytes).any(|at| names_tool(at + 1))
}

/// Whether a line of comment reads as a field or an item of a list, and not as prose. At the top of
/// a document, where remarks of every sort stand, only the start of another object counts.
pub(super) fn is_commented_out(line: &str, at_top: bool) -> bool {
    let line = line.trim_start_matches(['#', ' ', '\t']);
    let line = line.split(" #").next().unwrap_or_default().trim_end();
    let item = line.strip_prefix("- ").map(str::trim_start);
    match (key_of(item.unwrap_or(line)), item) {
        (key, _) if at_top => matches!(key, Some("apiVersion" | "kind")),
        (Some(key), _) => !is_remark(key),
        (None, Some(item)) => !item.contains(' ') || item.starts_with(['{', '[', '"', '\'', '&']),
        (None, None) => line == "-",
    }
}

/// `approved-by` labels a remark, and `app.kubernetes.io/managed-by` an object.
fn is_remark(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    REMARKS.contains(&&*key) || key.ends_with("-by") && !key.contains(['.', '/'])
}

/// The key that a line starts with, if it is spelt as a field's name, a label's or a ConfigMap's
/// key is. `N.B.:` and `OPS-12:` start prose, and so does a capitalised word before several others.
fn key_of(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let written = words.next()?.strip_suffix(':')?;
    let key = written.trim_matches(['"', '\'']);
    let is_name = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    let letters = || key.bytes().filter(u8::is_ascii_alphabetic);
    let value = words.next();
    let is_one_value =
        value.is_some_and(|value| value.starts_with(['"', '\'']) || words.next().is_none());
    let is_spelt_as_code = match letters().next() {
        Some(b'a'..=b'z') => true,
        Some(_) if is_reference(key) => false,
        Some(_) => is_one_value || letters().all(|letter| letter.is_ascii_uppercase()),
        None => false,
    };
    let is_code = is_spelt_as_code
        || key.contains(['_', '.', '/'])
        || key != written
        || matches!(value, Some("|" | "|-" | "|+" | ">" | ">-" | ">+"));
    (is_name && is_code && !key.ends_with('.') || key == "<<").then_some(key)
}

/// Whether a word in capitals is a ticket's number or a check's ID, as `OPS-12` and `KSV014` are.
fn is_reference(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.ends_with('-') || word.len() - stem.len() >= 3
}
