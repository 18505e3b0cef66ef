//! Lists the files under some paths, each once however many links lead to it.

use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, FileType};
use std::io;
use std::path::{Path, PathBuf};

use ahash::AHashSet;
use kubesift_engine::Problem;
use rayon::slice::ParallelSliceMut;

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
    /// The named folders with nothing wanted at any depth, as the user wrote them.
    pub empty_folders: Vec<PathBuf>,
    pub errors: Vec<Problem>,
    wanted: &'w dyn Fn(&Path) -> bool,
    seen: AHashSet<OsString>,
    /// The real paths of the folders that hold a wanted file or an error, at any depth.
    occupied: HashSet<PathBuf>,
    /// Each with the real path of its folder. They are followed last, so that a file goes by its
    /// own name if it can.
    links: VecDeque<(PathBuf, PathBuf)>,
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
            empty_folders: Vec::new(),
            errors: Vec::new(),
            wanted,
            seen: skipped.into_iter().collect(),
            occupied: HashSet::new(),
            links: VecDeque::new(),
        };
        for path in paths {
            let first = walk.files.len();
            let named_before = walk.named_folders.len();
            if let Err(error) = walk.target(path) {
                walk.errors.push(files::unreadable(path, &error));
            }
            walk.follow_links();
            if walk.named_folders.get(named_before).is_some_and(|it| !walk.occupied.contains(it)) {
                walk.empty_folders.push(path.clone());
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
            Err(error) => {
                self.occupy(&real);
                return self.errors.push(files::unreadable(path, &error));
            }
        };
        entries.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // A mounted ConfigMap keeps its files, old and new, in folders whose names start with `..`.
        let is_mounted = entries.iter().any(|(name, kind)| name == "..data" && kind.is_symlink());
        let mut is_occupied = false;
        self.seen.reserve(entries.len());
        for (name, kind) in entries {
            let starts_with = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
            // Emacs's locks and macOS's attribute files take the extension of the file they serve.
            let is_litter = !kind.is_dir() && (starts_with(".#") || starts_with("._"));
            if name == ".git" || is_litter || (is_mounted && starts_with("..")) {
                continue;
            } else if kind.is_symlink() {
                self.links.push_back((path.join(name), real.clone()));
            } else {
                is_occupied |= self.entry(child(path, &name), child(&real, &name), kind);
            }
        }
        if is_occupied {
            self.occupy(&real);
        }
    }

    /// Whether it is a wanted file, even one that has been listed or cannot be read.
    fn entry(&mut self, path: PathBuf, real: PathBuf, kind: FileType) -> bool {
        let is_wanted = !kind.is_dir() && (self.wanted)(&path);
        if kind.is_dir() {
            self.folder(&path, real);
        } else if is_wanted && kind.is_file() {
            self.file(path, real, false);
        } else if is_wanted {
            let problem = Problem::new("cannot be read: it is not a regular file");
            let help = "a pipe or a device is read only if you name it";
            self.errors.push(problem.in_file(files::name(&path)).with_help(help));
        }
        is_wanted
    }

    fn follow_links(&mut self) {
        // The real paths of a folder and of one that it has a link to.
        let mut linked = Vec::new();
        while let Some((path, folder)) = self.links.pop_front() {
            let target =
                path.canonicalize().and_then(|real| Ok((fs::metadata(&real)?.file_type(), real)));
            let is_wanted = match target {
                Ok((kind, real)) => {
                    linked.extend(kind.is_dir().then(|| (folder.clone(), real.clone())));
                    self.entry(path, real, kind)
                }
                Err(error) if (self.wanted)(&path) => {
                    self.errors.push(files::unreadable(&path, &error));
                    true
                }
                Err(_) => false,
            };
            if is_wanted {
                self.occupy(&folder);
            }
        }
        // A link that was found through another comes later, and decides for it.
        for (folder, target) in linked.iter().rev() {
            if self.occupied.contains(target) {
                self.occupy(folder);
            }
        }
    }

    fn occupy(&mut self, real: &Path) {
        for folder in real.ancestors() {
            if !self.occupied.insert(folder.to_owned()) {
                break;
            }
        }
    }
}

/// As [`Path::join`], with one allocation instead of two.
fn child(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
    path.extend([folder, Path::new(name)]);
    path
}
