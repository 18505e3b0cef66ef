//! Cuts JSON that the API server stores but that is nested too deep for the parser.
//!
//! Anyone can nest an object's managed fields that deep, so refusing it would let them hide it.

/// A little under serde_json's limit.
pub(super) const MOST_LEVELS: usize = 120;

/// The string that stands where something was cut.
pub(super) const CUT: &str = "kubesift.dev/nested-too-deep";

/// Valid `json` with [`CUT`] for each array or object below [`MOST_LEVELS`].
pub(super) fn cut(json: &str) -> String {
    let (mut kept, mut level, mut in_string, mut is_escaped) = (String::new(), 0, false, false);
    for letter in json.chars() {
        let former = level;
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            '{' | '[' if !in_string => level += 1,
            '}' | ']' if !in_string => level = usize::saturating_sub(level, 1),
            _ => {}
        }
        if former.max(level) <= MOST_LEVELS {
            kept.push(letter);
        } else if former == MOST_LEVELS {
            kept.extend(["\"", CUT, "\""]);
        }
    }
    kept
}

/// Whether something was cut from this JSON.
pub(crate) fn is_cut(json: &str) -> bool {
    json.contains(CUT)
}

/// What is wrong with an object from which something was cut.
pub(crate) fn fault() -> String {
    format!("it is nested deeper than the limit of {MOST_LEVELS} levels")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_too_deep_goes() {
        let nest = |levels, core: &str| "[".repeat(levels) + core + &"]".repeat(levels);
        let text = r#""é]\"[\\""#;
        let json = nest(MOST_LEVELS, &format!("{text},{},1", nest(9000, text)));
        assert_eq!(cut(&json), nest(MOST_LEVELS, &format!("{text},\"{CUT}\",1")));
    }
}
