//! Keeps a report within what etcd stores, whatever its object holds. One that could not be
//! written would hide all its findings. Summaries count every finding.

use serde_json::Value as Json;

pub(super) const MOST_ENTRIES: usize = 500;

/// Of all entries together. etcd takes 1.5 MiB.
const MOST_BYTES: usize = 1 << 20;

/// In bytes.
const LONGEST_TEXT: usize = 1000;

/// The API server stores `<`, `&` and the like as `\u003c`.
const ESCAPE_BYTES: usize = 6;

pub(crate) fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

/// Keeps as many of the first entries as fit, with their texts cut.
pub(super) fn fit(entries: &mut Vec<Json>) {
    fit_among(entries, 1);
}

/// As [`fit`], for one of several `lists` that share a report.
pub(super) fn fit_among(entries: &mut Vec<Json>, lists: usize) {
    let mut bytes = 0;
    let fitting = entries.iter_mut().take(MOST_ENTRIES).map(cut_texts).take_while(|own| {
        bytes += own;
        bytes <= MOST_BYTES / lists
    });
    let count = fitting.count();
    entries.truncate(count);
}

/// Cuts every text, and gives about the most bytes that the value takes when stored.
pub(super) fn cut_texts(value: &mut Json) -> usize {
    match value {
        Json::String(text) => {
            text.truncate(cut(text).len());
            // U+2028 and U+2029, which are escaped too, start with 0xE2.
            let is_escaped =
                |byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\' | b'<' | b'>' | b'&' | 0xE2);
            text.len() + (ESCAPE_BYTES - 1) * text.bytes().filter(is_escaped).count()
        }
        Json::Array(items) => items.iter_mut().map(cut_texts).sum(),
        Json::Object(fields) => fields.iter_mut().map(|(key, it)| key.len() + cut_texts(it)).sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_that_share_a_report_fit_together() {
        let mut entries = vec![Json::from("<".repeat(2 * LONGEST_TEXT)); 10];
        fit_among(&mut entries, 50);
        assert_eq!(entries, vec![Json::from("<".repeat(LONGEST_TEXT)); 3]);
    }
}
