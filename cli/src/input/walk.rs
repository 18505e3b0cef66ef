//! Lists the files under some paths, each once however many links lead to it.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::fs::{self, DirEntry, FileType};
use std::io;
use std::path::{Path, PathBuf};

use kubesift_engine::Problem;

use super::files;

#[derive(Debug)]
pub(super) struct Entry {
    /// The path as the user would write it.
    pub path: PathBuf,
    /// The path with every link resolved.
    pub real: PathBuf,
    /// Whether the user named it, rather than a folder that holds it.
    pub is_named: bool,
}

pub(super) struct Walk<'w> {
    /// In the order of the paths given, and sorted within a folder.
    pub files: Vec<Entry>,
    /// The real paths of the folders that the user named.
    pub named_folders: Vec<PathBuf>,
    pub errors: Vec<Problem>,
    wanted: &'w dyn Fn(&Path) -> bool,
    seen: HashSet<OsString>,
    /// Links are followed last, so that a file goes by its own name if it can.
    links: VecDeque<PathBuf>,
}

impl<'w> Walk<'w> {
    /// Lists the named files, and the `wanted` ones in the named folders.
    pub fn of(paths: &[PathBuf], wanted: &'w dyn Fn(&Path) -> bool) -> Self {
        Self::without(HashSet::new(), paths, wanted)
    }

    /// As [`Self::of`], but passes over the files and folders with these real paths.
    pub fn without(
        skipped: HashSet<OsString>,
        paths: &[PathBuf],
        wanted: &'w dyn Fn(&Path) -> bool,
    ) -> Self {
        let mut walk = Self {
            files: Vec::new(),
            named_folders: Vec::new(),
            errors: Vec::new(),
            wanted,
            seen: skipped,
            links: VecDeque::new(),
        };
        for path in paths {
            let first = walk.files.len();
            if let Err(error) = walk.target(path) {
                walk.errors.push(files::unreadable(path, &error));
            }
            while let Some(link) = walk.links.pop_front() {
                walk.link(link);
            }
            walk.files[first..].sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        }
        walk
    }

    fn target(&mut self, path: &Path) -> io::Result<()> {
        if files::is_stdin(path) {
            self.file(path.to_owned(), "-".into(), true);
        } else if fs::metadata(path)?.is_dir() {
            let real = path.canonicalize()?;
            self.named_folders.push(real.clone());
            self.folder(path, real);
        } else {
            // A pipe, as from `<(helm template .)`, has no real path.
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            self.file(path.to_owned(), real, true);
        }
        Ok(())
    }

    fn file(&mut self, path: PathBuf, real: PathBuf, is_named: bool) {
        if self.seen.insert(real.clone().into()) {
            self.files.push(Entry { path, real, is_named });
        }
    }

    fn folder(&mut self, path: &Path, real: PathBuf) {
        if !self.seen.insert(real.clone().into()) {
            return;
        }
        let describe = |entry: io::Result<DirEntry>| {
            entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))
        };
        let listing = fs::read_dir(path).and_then(|entries| entries.map(describe).collect());
        let mut entries: Vec<_> = match listing {
            Ok(entries) => entries,
            Err(error) => return self.errors.push(files::unreadable(path, &error)),
        };
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // A mounted ConfigMap keeps its files, old and new, in folders whose names start with `..`.
        let is_mounted = entries.iter().any(|(name, kind)| name == "..data" && kind.is_symlink());
        for (name, kind) in entries {
            let starts_with = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
            // Emacs's locks and macOS's attribute files take the extension of the file they serve.
            let is_litter = !kind.is_dir() && (starts_with(".#") || starts_with("._"));
            if name == ".git" || is_litter || (is_mounted && starts_with("..")) {
                continue;
            } else if kind.is_symlink() {
                self.links.push_back(path.join(name));
            } else {
                self.entry(path.join(&name), real.join(&name), kind);
            }
        }
    }

    fn entry(&mut self, path: PathBuf, real: PathBuf, kind: FileType) {
        if kind.is_dir() {
            self.folder(&path, real);
        } else if (self.wanted)(&path) && kind.is_file() {
            self.file(path, real, false);
        } else if (self.wanted)(&path) {
            let problem = Problem::new("cannot be read: it is not a regular file");
            let help = "a pipe or a device is read only if you name it";
            self.errors.push(problem.in_file(files::name(&path)).with_help(help));
        }
    }

    fn link(&mut self, path: PathBuf) {
        match path.canonicalize().and_then(|real| Ok((fs::metadata(&real)?.file_type(), real))) {
            Ok((kind, real)) => self.entry(path, real, kind),
            Err(error) if (self.wanted)(&path) => {
                self.errors.push(files::unreadable(&path, &error))
            }
            Err(_) => {}
        }
    }
}
