//! Finds a pattern's matches one after another, and pays for what each search reads.
//!
//! One search is linear, but it may read far past its match: `a.*z|a` reads the rest of `aaaa…` to
//! find each `a`. The `regex` crate does not say how far it read, so once the searches could have
//! cost more than a few passes, an automaton of the same pattern measures each before it runs.

use regex::{Captures, Match};
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};

use super::cache::Compiled;
use crate::rego::context::{Context, Stop};

/// Searches go unmeasured until they could have read the text this many times, and so many bytes.
const FREE_PASSES: usize = 16;
const FREE_BYTES: usize = 256 << 10;

pub(super) struct Matches<'m, 'a> {
    context: &'m Context<'a>,
    compiled: &'m Compiled,
    text: &'a str,
    /// Where the next search starts.
    from: usize,
    last_end: Option<usize>,
    free_bytes: usize,
}

impl<'m, 'a> Matches<'m, 'a> {
    pub fn new(context: &'m Context<'a>, compiled: &'m Compiled, text: &'a str) -> Self {
        let free_bytes = text.len().saturating_mul(FREE_PASSES).saturating_add(FREE_BYTES);
        Self { context, compiled, text, from: 0, last_end: None, free_bytes }
    }

    pub fn next_match(&mut self) -> Result<Option<Match<'a>>, Stop> {
        let Self { compiled, text, .. } = *self;
        self.search(|from| compiled.regex.find_at(text, from), |found| *found)
    }

    pub fn next_groups(&mut self) -> Result<Option<Captures<'a>>, Stop> {
        let Self { compiled, text, .. } = *self;
        self.search(|from| compiled.regex.captures_at(text, from), Captures::get_match)
    }

    /// As in Go, an empty match directly after another match is passed over.
    #[inline]
    fn search<T>(
        &mut self,
        find: impl Fn(usize) -> Option<T>,
        whole: impl Fn(&T) -> Match<'a>,
    ) -> Result<Option<T>, Stop> {
        while self.from <= self.text.len() {
            self.pay()?;
            let Some(found) = find(self.from) else { break };
            let end = whole(&found).end();
            if self.last_end.replace(end) != Some(end) {
                self.from = end;
                return Ok(Some(found));
            }
            self.from += self.text[end..].chars().next().map_or(1, char::len_utf8);
        }
        Ok(None)
    }

    fn pay(&mut self) -> Result<(), Stop> {
        self.free_bytes = self.free_bytes.saturating_sub(self.text.len() - self.from);
        if self.free_bytes > 0 {
            return Ok(());
        }
        let mut meter = self.compiled.meter.borrow_mut();
        if meter.is_none() {
            *meter = Meter::new(self.compiled.regex.as_str());
        }
        let read = meter.as_mut().and_then(|meter| meter.bytes_read(self.text, self.from));
        self.compiled.pay(self.context, read.unwrap_or(self.text.len() - self.from))
    }
}

/// Reads a text as a search does, to tell where that stops.
pub(super) struct Meter {
    automaton: DFA,
    states: Cache,
}

impl Meter {
    fn new(source: &str) -> Option<Box<Self>> {
        let config = DFA::config().skip_cache_capacity_check(true);
        let automaton = DFA::builder().configure(config).build(source).ok()?;
        Some(Box::new(Self { states: automaton.create_cache(), automaton }))
    }

    /// None if the search may read all the rest.
    fn bytes_read(&mut self, text: &str, from: usize) -> Option<usize> {
        let Self { automaton, states } = self;
        let mut state =
            automaton.start_state_forward(states, &Input::new(text).range(from..)).ok()?;
        for (read, &byte) in text.as_bytes()[from..].iter().enumerate() {
            state = automaton.next_state(states, state, byte).ok()?;
            if state.is_dead() {
                return Some(read);
            }
        }
        None
    }
}
