//! One copy of the short texts that most findings and objects repeat.

use std::cell::RefCell;

use ahash::RandomState;
use arcstr::ArcStr;

const PLACES: usize = 16_384;

/// Longer texts seldom repeat, and would be kept alive for nothing.
const MAX_BYTES: usize = 200;

/// Fixed, because a collision only costs a copy.
const HASHER: RandomState = RandomState::with_seeds(
    0x243f_6a88_85a3_08d3,
    0x1319_8a2e_0370_7344,
    0xa409_3822_299f_31d0,
    0x082e_fa98_ec4e_6c89,
);

thread_local! {
    /// The last text with each hash. Threads keep their own, so they share no reference count.
    static RECENT: RefCell<Vec<Option<ArcStr>>> = RefCell::new(vec![None; PLACES]);
}

/// A copy of `text`: the one that this thread made last time, if it is still known.
pub fn intern(text: &str) -> ArcStr {
    if text.is_empty() || text.len() > MAX_BYTES {
        return text.into();
    }
    RECENT.with_borrow_mut(|recent| match &mut recent[HASHER.hash_one(text) as usize % PLACES] {
        Some(known) if known == text => known.clone(),
        place => place.insert(text.into()).clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_share_memory_and_collisions_keep_their_text() {
        assert!(ArcStr::ptr_eq(&intern("has no CPU limit"), &intern("has no CPU limit")));
        for text in (0..3 * PLACES).map(|number| number.to_string()) {
            assert_eq!(intern(&text), text);
        }
    }
}
