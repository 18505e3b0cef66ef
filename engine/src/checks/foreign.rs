//! Finds checks written for another tool's `input`, which would pass every object in silence.

use jiff::Timestamp;

use super::custom::Draft;
use crate::rego::{Context, Library, Limits, Machine, Program, ReadSet};
use crate::value::{Arena, Value};

/// The index of each draft that reads only what no Kubernetes object has, and what that is.
pub(super) fn inputs(
    library: &Library,
    program: &Program,
    drafts: &[Draft],
) -> Vec<(usize, &'static str)> {
    let (mut review, mut combined) = (ReadSet::default(), ReadSet::default());
    ["review", "parameters"].into_iter().for_each(|name| review.insert(&[name]));
    ["contents", "path"].into_iter().for_each(|name| combined.insert_in_each(name));
    let shapes = [
        ("review", review, "only `input.review` and `input.parameters`, which Gatekeeper supplies"),
        ("contents", combined, "a list of files from `input`, which `combine` supplies"),
    ];
    let is_mentioned = |key: &str| {
        let has_key = |text: &str| {
            text.match_indices(key).any(|(at, _)| text[..at].ends_with(['.', '"', '`']))
        };
        (0..library.len()).any(|module| has_key(&library.file(module).text))
    };
    let shapes: Vec<_> = shapes.into_iter().filter(|(word, ..)| is_mentioned(word)).collect();
    if shapes.is_empty() {
        return Vec::new();
    }

    // What a helper returns counts as read if it is an entry point, so only the checks stay such.
    let kept = drafts.iter().flat_map(|draft| &draft.entries).map(|&entry| program.entries[entry]);
    let program = Program { entries: kept.collect(), ..program.clone() };
    let (observations, arena) = (program.observations(), Arena::new());
    let context = Context::new(&arena, Timestamp::UNIX_EPOCH, Limits::default());
    // To such a rule every object looks like the empty one.
    let mut machine = Machine::new(&program, Some(Value::Object(&[])), context);
    let mut is_silent = |entry| {
        let value = machine.entry(entry);
        matches!(value, Ok(None | Some(Value::Bool(false) | Value::Set([]) | Value::Object([]))))
    };
    let reads = observations.entries_that(|read, _| *read != ReadSet::default());
    let mut found = Vec::new();
    for (_, shape, description) in shapes {
        let reads_more = observations.entries_that(|read, clock| clock || !shape.covers(read));
        let mut next = 0;
        for (index, draft) in drafts.iter().enumerate() {
            let mut own = next..next + draft.entries.len();
            next = own.end;
            if own.all(|entry| reads[entry] && !reads_more[entry] && is_silent(entry)) {
                found.push((index, description));
            }
        }
    }
    found
}
