//! The flag that names exceptions, and the files that are read for it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kubesift_engine::exceptions::{Builder, ExceptionSet};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::{Checks, Problem};

use crate::input;

/// Read from the working directory when `--exceptions` is not given.
pub const DEFAULT_EXCEPTIONS: [&str; 3] =
    [".kubesift/exceptions", ".trivyignore", ".trivyignore.yaml"];

const EXCEPTION_EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "rego", "trivyignore"];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Exceptions")]
pub struct ExceptionArgs {
    /// Exceptions: a file or a folder (repeatable) [default: .kubesift/exceptions/, .trivyignore
    /// and .trivyignore.yaml, where they exist]
    #[arg(long, value_name = "PATH")]
    pub exceptions: Vec<PathBuf>,

    /// A file among them that is not to be read, because it is about to be replaced.
    #[arg(skip)]
    pub without: Option<PathBuf>,
}

impl ExceptionArgs {
    /// The paths that were named or, if none was, the default ones that exist.
    pub fn paths(&self) -> Vec<PathBuf> {
        if self.exceptions.is_empty() {
            DEFAULT_EXCEPTIONS
                .iter()
                .map(Path::new)
                .filter(|path| path.is_symlink() || path.exists())
                .map(PathBuf::from)
                .collect()
        } else {
            self.exceptions.clone()
        }
    }

    /// Files that cannot be read join `errors`. The set holds the faults of those that can.
    pub fn load(&self, checks: &Checks, now: Timestamp, errors: &mut Vec<Problem>) -> ExceptionSet {
        exceptions_of(&self.files(errors), checks, now).build()
    }

    /// Those that cannot be read join `errors`.
    pub fn files(&self, errors: &mut Vec<Problem>) -> Vec<SourceFile> {
        let (mut files, problems) = input::read_files(&self.paths(), &EXCEPTION_EXTENSIONS, None);
        if let Some(without) = self.without.as_ref().and_then(|path| path.canonicalize().ok()) {
            files.retain(|file| {
                !Path::new(&*file.name).canonicalize().is_ok_and(|it| it == without)
            });
        }
        errors.extend(problems);
        files.into_iter().map(SourceFile::from).collect()
    }
}

/// The exceptions in `files`, for a caller that may have more to add.
pub fn exceptions_of<'c>(files: &[SourceFile], checks: &'c Checks, now: Timestamp) -> Builder<'c> {
    let directory = std::env::current_dir().unwrap_or_default();
    let mut builder = ExceptionSet::builder(checks.catalog(), now)
        .with_checks(checks)
        .in_directory(&directory.to_string_lossy());
    files.iter().for_each(|file| builder.add_file(&file.name, &file.text));
    builder
}
