//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// What to do about a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Refuse,
}

/// Writes `content` to `path`, which changes only once all of it is there. A symbolic link is
/// followed, and a device or a pipe is written to as it is.
pub fn write(
    path: &Path,
    existing: Existing,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let Some(file) = regular_file(path)? else {
            return unless_closed(buffered(File::options().append(true).open(path)?, content));
        };
        let draft = draft_of(&file)?;
        buffered(draft.as_file(), content)?;
        match existing {
            Existing::Replace => draft.persist(file)?,
            Existing::Refuse => draft.persist_noclobber(file)?,
        };
        Ok(())
    };
    attempt().with_context(|| cannot_write(path))
}

/// Fails where [`write()`] would, and changes nothing. Gives the file that `path` stands for,
/// unless it is a device or a pipe.
pub fn probe(path: &Path) -> Result<Option<PathBuf>> {
    let attempt = || regular_file(path)?.map(|file| draft_of(&file).map(|_| file)).transpose();
    attempt().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write `{}`", path.display())
}

pub(super) fn buffered(
    out: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(32 * 1024, out);
    content(&mut out)?;
    out.flush()
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(super) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// The regular file, present or not, at the end of `path`'s links; none for a stream.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("it names a folder"));
    }
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok(None);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            _ => error,
        })?;
        // An open descriptor, as behind `/dev/stderr`, is a stream even if it leads to a file.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A temporary file beside `file`, with the permissions that `file` has or would get.
fn draft_of(file: &Path) -> io::Result<NamedTempFile> {
    let folder = file.parent().ok_or(ErrorKind::NotFound)?;
    let create = |path: &Path| File::create_new(path);
    let draft = tempfile::Builder::new().prefix(".kubesift-").make_in(folder, create)?;
    if let Ok(found) = fs::metadata(file) {
        draft.as_file().set_permissions(found.permissions())?;
    }
    Ok(draft)
}
