//! Regular expressions with Go's meaning, and globs with OPA's.

mod cache;
pub(super) mod glob;
mod go_syntax;
mod matches;
pub(super) mod overlap;
pub(super) mod regex;

/// A Go regular expression in the syntax of the `regex` crate; none if Go would reject it.
pub fn translate_regex(pattern: &str) -> Option<String> {
    go_syntax::translate(pattern).map(|translation| translation.source)
}

/// A glob of `glob.match` as an anchored expression in the syntax of the `regex` crate; none if it
/// is malformed. `delimiters` are as OPA takes them: `.` for an empty array, and none for `null`.
pub fn translate_glob(pattern: &str, delimiters: &[char]) -> Option<String> {
    glob::translate(pattern, delimiters).map(|translation| translation.source)
}

/// A pattern in the syntax of the `regex` crate.
#[derive(Default)]
struct Translation {
    source: String,
    /// The name of each group after the whole match, or an empty string.
    names: Vec<String>,
    /// About how many states it compiles to.
    size: usize,
}

/// Appends a character so that it stands for itself, in a class or outside one.
fn push_literal(source: &mut String, character: char) {
    if regex_syntax::is_meta_character(character) {
        source.push('\\');
    }
    source.push(character);
}
