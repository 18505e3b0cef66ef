//! Keeps users' text as text where a terminal or a CI log would act on it.

use std::borrow::Cow;

/// `text` on one line, with an escape such as `\n` or `\u{1b}` for each character that a terminal
/// or a CI runner would act on.
pub fn visible(text: &str) -> Cow<'_, str> {
    if is_plain(text) || pieces(text).all(|(_, hazard)| hazard.is_none()) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for (plain, hazard) in pieces(text) {
        shown.push_str(plain);
        match hazard {
            Some(hazard @ ('\n' | '\r' | '\t')) => shown.extend(hazard.escape_default()),
            Some(hazard) => shown.extend(hazard.escape_unicode()),
            None => {}
        }
    }
    shown.into()
}

/// The start of `text`, up to `most` characters, with `…` in place of the rest.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// A quick proof that a text has no hazard, which holds for most.
#[inline]
pub(super) fn is_plain(text: &str) -> bool {
    all_bytes(text, is_ordinary) && !text.trim_ascii_start().starts_with("::")
}

/// As `text.bytes().all(test)`, but in blocks that become vector instructions. The last block
/// overlaps the others, since a loop over the odd bytes would cost more than all the rest.
#[inline(always)]
pub(super) fn all_bytes(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let all = |bytes: &[u8]| bytes.iter().fold(true, |all, &byte| all & test(byte));
    let bytes = text.as_bytes();
    match bytes.last_chunk::<16>() {
        Some(last) => all(last) && bytes.as_chunks::<16>().0.iter().all(|block| all(block)),
        None => all(bytes),
    }
}

/// Splits `text` into harmless runs, each with the hazardous character that ends it.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<char>)> {
    // GitHub's runner takes a line that starts with `::` for a command.
    let indent = text.len() - text.trim_start().len();
    let command_at = text[indent..].starts_with("::").then_some(indent);
    let mut hazards = text
        .char_indices()
        .filter(move |&(at, character)| Some(at) == command_at || acts(&text[..at], character));
    let mut start = Some(0);
    std::iter::from_fn(move || {
        let from = start?;
        let hazard = hazards.next();
        start = hazard.map(|(at, character)| at + character.len_utf8());
        let end = hazard.map_or(text.len(), |(at, _)| at);
        Some((&text[from..end], hazard.map(|(_, character)| character)))
    })
}

/// Whether a byte is harmless anywhere in a line.
pub(super) fn is_ordinary(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'#')
}

/// Whether `character` does more than show itself when it follows `before`.
fn acts(before: &str, character: char) -> bool {
    match character {
        // GitHub's and Azure's runners act on these anywhere in a line.
        '[' => before.ends_with("##") || before.ends_with("##vso"),
        // Marks that reorder text, hide in it or break its line.
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_act_is_escaped() {
        for harmless in ["", "a::b", "# c[0]", "naïve 名前", r"C:\dir"] {
            assert!(matches!(visible(harmless), Cow::Borrowed(same) if same == harmless));
        }
        assert_eq!(visible("a\n\x1b[2J\u{9b}\u{202e}"), r"a\n\u{1b}[2J\u{9b}\u{202e}");
        assert_eq!(visible("\t ::error::x"), r"\t \u{3a}:error::x");
        assert_eq!(visible("a ###[error] ##vso[x]"), r"a ###\u{5b}error] ##vso\u{5b}x]");
    }

    #[test]
    fn a_hazard_is_seen_at_every_place() {
        for (before, after) in (0..40).flat_map(|before| (0..40).map(move |after| (before, after)))
        {
            let (before, after) = ("a".repeat(before), "b".repeat(after));
            assert_eq!(visible(&format!("{before}\n{after}")), format!("{before}\\n{after}"));
        }
    }

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(shortened("ééé", 3), "ééé");
        assert_eq!(shortened("éééé", 3), "ééé…");
    }
}
