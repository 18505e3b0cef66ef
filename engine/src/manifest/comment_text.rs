//! Guesses what a comment is from its text: one that may ignore findings, or YAML that is off.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// What a directive starts with.
const TOOLS: [&str; 2] = ["kubesift", "trivy"];

/// Keys that label a remark, or address another tool.
const REMARKS: [&str; 22] = [
    "author",
    "because",
    "by",
    "docs",
    "expires",
    "fixme",
    "issue",
    "jira",
    "kubesift",
    "link",
    "noqa",
    "nosemgrep",
    "note",
    "owner",
    "reason",
    "ref",
    "renovate",
    "see",
    "ticket",
    "todo",
    "trivy",
    "why",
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
        (Some(key), _) => !REMARKS.contains(&key) && !key.ends_with("-by"),
        (None, Some(item)) => !item.contains(' ') || item.starts_with(['{', '[', '"', '\'', '&']),
        (None, None) => line == "-",
    }
}

/// The key that a line starts with, if it is spelt as a field's name, a label's or a ConfigMap's
/// key is. `Note:` and `OPS-12:` start prose.
fn key_of(line: &str) -> Option<&str> {
    let key = line.split_whitespace().next()?.strip_suffix(':')?.trim_matches(['"', '\'']);
    let is_name = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    let is_code = key.starts_with(|first: char| first.is_ascii_lowercase()) || key.contains('_');
    (is_name && is_code || key == "<<").then_some(key)
}
