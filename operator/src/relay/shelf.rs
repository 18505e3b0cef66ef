//! The reports that the relay holds in memory: compressed, and within a bound in bytes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What a report's place in the tables costs, besides its own bytes.
const OVERHEAD: usize = 512;

/// Higher levels take much longer, and reports shrink little more.
const DEFLATE_LEVEL: u8 = 3;

/// A report's JSON, deflated.
#[derive(Debug)]
pub(super) struct Packed(Box<[u8]>);

impl Packed {
    pub fn new(json: &str) -> Self {
        // A copy, since the compressor's buffer is as large as half its input.
        Self(miniz_oxide::deflate::compress_to_vec(json.as_bytes(), DEFLATE_LEVEL)[..].into())
    }

    pub fn json(&self) -> String {
        let bytes = miniz_oxide::inflate::decompress_to_vec(&self.0).expect("we deflated it");
        String::from_utf8(bytes).expect("it was text")
    }
}

/// Why a report is held. Past the bound, they are let go in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Its deletion might be noticed only on a relist, which does not show what was deleted.
    LastState,
    /// It waits to be sent, and the cluster has it too.
    Update,
    /// It waits to be sent, and the cluster no longer has it.
    Deleted,
}

/// Names one held report. Within a need the largest sort first, so that the fewest are let go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub need: Need,
    bytes: Reverse<usize>,
    serial: u64,
}

pub(super) struct Shelf<K> {
    held: BTreeMap<Ticket, (K, Packed)>,
    bytes: usize,
    most_bytes: usize,
    serial: u64,
}

impl<K> Shelf<K> {
    pub fn new(most_bytes: usize) -> Self {
        Self { held: BTreeMap::new(), bytes: 0, most_bytes, serial: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// This may pass the bound: call [`Shelf::evict`] until it gives nothing.
    pub fn put(&mut self, key: K, need: Need, report: Packed) -> Ticket {
        let bytes = report.0.len() + OVERHEAD;
        self.bytes += bytes;
        self.serial += 1;
        let ticket = Ticket { need, bytes: Reverse(bytes), serial: self.serial };
        self.held.insert(ticket, (key, report));
        ticket
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Packed> {
        self.held.get(&ticket).map(|(_, report)| report)
    }

    pub fn take(&mut self, ticket: Ticket) -> Option<(K, Packed)> {
        self.held.remove(&ticket).inspect(|_| self.bytes -= ticket.bytes.0)
    }

    /// Past the bound, takes out the report that is needed least.
    pub fn evict(&mut self) -> Option<(Ticket, K, Packed)> {
        let ticket = *self.held.keys().next().filter(|_| self.bytes > self.most_bytes)?;
        self.take(ticket).map(|(key, report)| (ticket, key, report))
    }
}
