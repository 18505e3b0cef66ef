//! Reads single files within the size limit, and names them for reports.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use kubesift_engine::Problem;
use kubesift_engine::manifest::{self, limits};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::value::{Arena, Value};
use rayon::iter::Either;
use rayon::prelude::*;

use super::walk::Walk;

/// The extensions of the manifests and data that are read in a folder.
pub(super) const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
pub(super) const NO_YAML_OR_JSON: &str = "there is no YAML or JSON file here";

/// How much of a stream is read before room is made for the rest.
const SHORT_STREAM_BYTES: usize = 4 << 20;

/// A decoded file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFile {
    /// Its path as the user would write it.
    pub name: Arc<str>,
    pub text: String,
}

impl From<TextFile> for SourceFile {
    fn from(TextFile { name, text }: TextFile) -> Self {
        Self::new(name, text)
    }
}

/// Reads a file, or standard input for `-`.
pub fn read_text(path: &Path) -> Result<TextFile, Problem> {
    let name = name(path);
    match read_bytes(path).and_then(|bytes| Ok(manifest::decode(&bytes)?.into_owned())) {
        Ok(text) => Ok(TextFile { name, text }),
        Err(problem) => Err(problem.in_file(name)),
    }
}

/// Reads each of `paths` that is a file and, from each that is a folder, the files at any depth
/// with one of the `extensions`, sorted. No file comes twice. A folder with no such file gets the
/// error `if_empty`, if that is given.
pub fn read_files(
    paths: &[PathBuf],
    extensions: &[&str],
    if_empty: Option<&str>,
) -> (Vec<TextFile>, Vec<Problem>) {
    let wanted = |path: &Path| has_extension(path, extensions);
    let walk = Walk::of(paths, &wanted);
    let (files, mut problems): (Vec<_>, Vec<_>) =
        walk.files.par_iter().partition_map(|file| match read_text(&file.path) {
            Ok(file) => Either::Left(file),
            Err(problem) => Either::Right(problem),
        });
    problems.extend(walk.errors);
    let empty = |folder: &PathBuf| Some(Problem::new(if_empty?).in_file(name(folder)));
    problems.extend(walk.empty_folders.iter().filter_map(empty));
    (files, problems)
}

/// A regular file, if it can be read. Whatever uses the file next reports its faults.
pub(super) fn peek(path: &Path) -> Option<TextFile> {
    path.is_file().then(|| read_text(path).ok())?
}

/// Visits the documents that [`peek`] finds.
pub(super) fn for_each_document(path: &Path, mut visit: impl FnMut(Value<'_>)) {
    let Some(file) = peek(path) else { return };
    manifest::documents(&file.text, &Arena::new()).flatten().for_each(|it| visit(it.value));
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let bytes = if is_stdin(path) {
        read_limited(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len()))
    };
    bytes.map_err(|error| unreadable(path, &error))?.ok_or_else(limits::too_large)
}

/// All of a stream whose size, if known, is `size`; nothing if it is past the limit.
pub(super) fn read_limited(mut stream: impl Read, size: u64) -> io::Result<Option<Vec<u8>>> {
    if size > limits::FILE_BYTES as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let expected = SHORT_STREAM_BYTES.max(size as usize + 1);
    if (&mut stream).take(expected as u64).read_to_end(&mut bytes)? == expected {
        // Untouched memory costs nothing, whereas growing by copies would double the peak.
        let rest = limits::FILE_BYTES + 1 - expected;
        bytes.try_reserve_exact(rest)?;
        stream.take(rest as u64).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() <= limits::FILE_BYTES).then_some(bytes))
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let reason = error.to_string().to_lowercase();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    Problem::new(format!("cannot be read: {reason}")).in_file(name(path))
}

pub(super) fn is_stdin(path: &Path) -> bool {
    matches!(path.to_str(), Some("-" | "/dev/stdin"))
}

/// Whether a path names something that can be read only once, such as a pipe.
pub fn is_stream(path: &Path) -> bool {
    is_stdin(path) || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Unlike [`Path::extension`], and like kubectl, this finds one in `.yaml` and `.trivyignore`.
pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_wanted = |own: &str| extensions.iter().any(|it| own.eq_ignore_ascii_case(it));
    name.rsplit_once('.').is_some_and(|(_, own)| is_wanted(own))
}

/// A path as reports show it: with `/` between its parts, and no `./`.
pub(super) fn name(path: &Path) -> Arc<str> {
    if is_stdin(path) {
        return "<stdin>".into();
    }
    let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    match tidy.to_string_lossy() {
        name if name.is_empty() => ".".into(),
        name => name.replace(std::path::MAIN_SEPARATOR, "/").into(),
    }
}

/// The way from one folder to another path, both of them canonical.
pub(super) fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// `folder` joined with `path`, less the detours through `..` where they change nothing.
pub(super) fn join(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = folder.to_path_buf();
    for part in path.components() {
        if part == Component::ParentDir && joined.file_name().is_some() && !joined.is_symlink() {
            joined.pop();
        } else {
            joined.push(part);
        }
    }
    joined
}
