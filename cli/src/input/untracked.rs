//! Asks Git what it does not track, so that an audit can keep to what a commit holds.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use kubesift_engine::Problem;

use super::files;

/// The real paths of the untracked files and folders, ignored ones too, in the working directory's
/// repository. The `targets` are not among them: what the user names is audited.
pub(super) fn paths(targets: &[PathBuf]) -> Result<HashSet<OsString>, Problem> {
    let failure = |cause: &dyn std::fmt::Display| {
        Problem::new(format!("cannot tell which files Git tracks: {cause}"))
            .with_help("run this inside a Git repository, or leave out `--skip-untracked`")
    };
    let here = Path::new(".").canonicalize().map_err(|error| failure(&error))?;
    let output = Command::new("git")
        .args(["ls-files", "-z", "--others", "--directory", "--", ":/"])
        .output()
        .map_err(|error| failure(&format_args!("cannot run `git`: {error}")))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(failure(&message.lines().next().unwrap_or_default()));
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let real = |name| files::join(&here, Path::new(name)).into_os_string();
    let mut paths: HashSet<_> = listing.split_terminator('\0').map(real).collect();
    for target in targets.iter().filter_map(|target| target.canonicalize().ok()) {
        paths.remove(target.as_os_str());
    }
    Ok(paths)
}
