//! Renders a long list on all threads and writes it in order, holding only a little of it.

use std::io::{self, Write};

use rayon::prelude::*;

/// About how many records one task renders.
const RECORDS_PER_CHUNK: usize = 256;
const CHUNKS_PER_THREAD: usize = 4;

/// Room for a chunk of ordinary findings, so that a buffer seldom grows.
const CHUNK_BYTES: usize = RECORDS_PER_CHUNK * 500;

/// Writes what `render` appends for each group, in order. `records` says how big a group is.
pub fn write<T: Sync>(
    out: &mut dyn Write,
    groups: &[T],
    records: impl Fn(&T) -> usize,
    render: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    for_each_chunk(groups, records, render, |bytes| out.write_all(bytes))
}

/// Writes a JSON array. `render` starts each element with [`next_element`].
pub fn write_array<T: Sync>(
    out: &mut dyn Write,
    groups: &[T],
    records: impl Fn(&T) -> usize,
    render: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    out.write_all(b"[")?;
    let mut empty = true;
    for_each_chunk(groups, records, render, |bytes| match bytes {
        [_comma, rest @ ..] if empty => {
            empty = false;
            out.write_all(rest)
        }
        _ => out.write_all(bytes),
    })?;
    out.write_all(if empty { b"]" } else { b"\n  ]" })
}

/// Starts an element of [`write_array`] on a line of its own.
pub fn next_element(buffer: &mut Vec<u8>) {
    buffer.extend_from_slice(b",\n    ");
}

fn for_each_chunk<T: Sync>(
    groups: &[T],
    records: impl Fn(&T) -> usize,
    render: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
    mut emit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |chunk: &[T], buffer: &mut Vec<u8>| {
        buffer.clear();
        chunk.iter().try_for_each(|group| render(group, buffer))
    };
    let chunks = split(groups, records);
    if chunks.len() <= 1 {
        // A short report does not start the thread pool.
        let mut buffer = Vec::new();
        fill(groups, &mut buffer)?;
        return emit(&buffer);
    }
    // One wave of chunks is rendered while the one before is written, and their buffers take turns.
    let (mut rendering, mut ready) = (Vec::<Vec<u8>>::new(), Vec::<Vec<u8>>::new());
    for wave in chunks.chunks(CHUNKS_PER_THREAD * rayon::current_num_threads()) {
        rendering.resize_with(wave.len(), || Vec::with_capacity(CHUNK_BYTES));
        let mut rendered = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                let tasks = wave.par_iter().zip(&mut rendering);
                rendered = tasks.try_for_each(|(chunk, buffer)| fill(chunk, buffer));
            });
            ready.iter().try_for_each(|buffer| emit(buffer))
        })?;
        rendered?;
        std::mem::swap(&mut rendering, &mut ready);
    }
    ready.iter().try_for_each(|buffer| emit(buffer))
}

fn split<T>(groups: &[T], records: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut chunks = Vec::new();
    let (mut start, mut held) = (0, 0);
    for (index, group) in groups.iter().enumerate() {
        held += records(group).max(1);
        if held >= RECORDS_PER_CHUNK || index + 1 == groups.len() {
            chunks.push(&groups[start..=index]);
            (start, held) = (index + 1, 0);
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An array of those numbers below `end` that are `from` or more.
    fn array(from: usize, end: usize, threads: usize) -> Vec<usize> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let render = |&number: &usize, buffer: &mut Vec<u8>| {
            if number < from {
                return Ok(());
            }
            next_element(buffer);
            write!(buffer, "{number}")
        };
        let mut out = Vec::new();
        pool.install(|| write_array(&mut out, &Vec::from_iter(0..end), |_| 7, render)).unwrap();
        serde_json::from_slice(&out).unwrap()
    }

    #[test]
    fn arrays_keep_their_order_and_survive_empty_chunks() {
        for (from, end) in [(0, 0), (0, 1), (0, 5000), (3000, 5000), (5000, 5000)] {
            for threads in [1, 3] {
                assert_eq!(array(from, end, threads), Vec::from_iter(from..end));
            }
        }
    }
}
