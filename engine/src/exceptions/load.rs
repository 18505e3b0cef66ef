//! Tells the formats of exceptions apart by their content, and gathers what they hold.

use std::sync::Arc;

use jiff::Timestamp;
use rayon::iter::Either;

use super::model::Exception;
use super::paths::{FileBases, WorkingDirectory};
use super::rego::{self, RegoExceptions, RegoSources};
use super::set::{ExceptionSet, TOKEN_CHECK};
use super::strict::{Origin, Strict};
use super::terms::{self, error, fault};
use super::{native, rule, trivy_list, trivy_yaml};
use crate::manifest::{self, Document};
use crate::policies_config::PoliciesConfig;
use crate::rego::SourceFile;
use crate::report::Diagnostic;
use crate::value::{Arena, Value};
use crate::{Catalog, Checks, Problem};

/// Gathers exceptions. Of several that cover a finding, the one added first is reported.
#[derive(Debug)]
pub struct Builder<'c> {
    catalog: &'c Catalog,
    now: Timestamp,
    directory: WorkingDirectory,
    loaded: Loaded,
    checks: Option<&'c Checks>,
    modules: RegoSources,
    compiled: Option<Arc<RegoExceptions>>,
}

/// An entry, or all that is wrong with it.
pub(super) type Entry = Result<Exception, Vec<Diagnostic>>;

#[derive(Debug, Default)]
pub(super) struct Loaded {
    pub exceptions: Vec<Exception>,
    pub diagnostics: Vec<Diagnostic>,
    /// How many entries are for other scanners.
    pub foreign: usize,
}

impl Loaded {
    pub fn push(&mut self, entry: Entry) {
        match entry {
            Ok(exception) => self.exceptions.push(exception),
            Err(faults) => self.diagnostics.extend(faults),
        }
    }
}

/// Reads one `AuditException` or `ClusterAuditException` that is in no file.
pub fn read_object(object: Value<'_>, catalog: &Catalog) -> Result<Exception, Vec<Diagnostic>> {
    let strict = Strict::new(Origin { file: None, locate: &|_| None });
    strict.finish(native::read(object, &strict, catalog, &FileBases::default()))
}

impl<'c> Builder<'c> {
    pub(super) fn new(catalog: &'c Catalog, now: Timestamp) -> Self {
        let (directory, loaded, checks, modules, compiled) = Default::default();
        Self { catalog, now, directory, loaded, checks, modules, compiled }
    }

    /// Lets it take Rego, which shares the checks' modules and data. The catalog must be theirs.
    pub fn with_checks(self, checks: &'c Checks) -> Self {
        Self { checks: Some(checks), ..self }
    }

    /// Takes the Rego exceptions of an earlier set with the same checks and modules.
    pub fn reusing(self, compiled: Arc<RegoExceptions>) -> Self {
        Self { compiled: Some(compiled), ..self }
    }

    pub fn add_policies(&mut self, config: &PoliciesConfig) {
        self.modules.add_policies(config);
        let errors =
            config.errors.iter().map(|problem| error(rule::INVALID_VALUE, problem.clone()));
        self.loaded.diagnostics.extend(errors);
    }

    /// Sets the absolute path that the names of exception files and manifests start from.
    pub fn in_directory(self, directory: &str) -> Self {
        Self { directory: WorkingDirectory::new(directory), ..self }
    }

    pub fn add(&mut self, exception: Exception) {
        self.loaded.exceptions.push(exception);
    }

    /// Adds a file of native exceptions, a `.trivyignore`, a `.trivyignore.yaml`, a Rego module
    /// or a ConfigMap of modules.
    pub fn add_file(&mut self, name: &str, text: &str) {
        let (file, text) = (Arc::from(name), text.trim_start_matches('\u{feff}'));
        if rego::is_module(name, text) {
            return self.modules.modules.push(SourceFile::new(file, text.to_owned()));
        }
        if trivy_list::is_list(name, text) {
            return trivy_list::read(text, &file, self.catalog, &mut self.loaded);
        }
        let bases = FileBases::of(name, &self.directory);
        if !(text.contains("apiVersion") && self.add_objects(text, &file, &bases)) {
            self.add_documents(text, &file, &bases);
        }
    }

    /// Reads Kubernetes objects on all threads. False if the text holds only other documents.
    fn add_objects(&mut self, text: &str, file: &Arc<str>, bases: &FileBases) -> bool {
        let catalog = self.catalog;
        let read =
            manifest::map_objects(text, |object, _| match PoliciesConfig::is_one(object.value) {
                true => Either::Left(PoliciesConfig::of_document(object, file, text)),
                false => Either::Right(entry(object, file, catalog, bases)),
            });
        if read.items.is_empty() && read.errors.is_empty() && !read.foreign.is_empty() {
            return false;
        }
        self.loaded.exceptions.reserve(read.items.len());
        for item in read.items {
            match item {
                Either::Left(config) => self.add_policies(&config),
                Either::Right(entry) => self.loaded.push(entry),
            }
        }
        read.errors.into_iter().chain(read.foreign).for_each(|problem| self.broken(problem, file));
        true
    }

    fn add_documents(&mut self, text: &str, file: &Arc<str>, bases: &FileBases) {
        for document in manifest::documents(text, &Arena::new()) {
            match document {
                Err(problem) => self.broken(problem, file),
                Ok(document) if matches!(document.value, Value::Null | Value::Object([])) => {}
                Ok(document) if trivy_yaml::is_ignore_file(document.value) => {
                    trivy_yaml::read(&document, file, self.catalog, &mut self.loaded);
                }
                Ok(document) => self.loaded.push(entry(&document, file, self.catalog, bases)),
            }
        }
    }

    fn broken(&mut self, problem: Problem, file: &Arc<str>) {
        self.loaded.diagnostics.push(error(rule::SYNTAX, problem.in_file(Arc::clone(file))));
    }

    pub fn build(self) -> ExceptionSet {
        let set = self.build_lazily();
        set.index();
        set
    }

    /// As [`Self::build`], but the index waits for the first match, for callers that may make none.
    pub fn build_lazily(mut self) -> ExceptionSet {
        let compile = || Some(Arc::new(RegoExceptions::compile(self.checks?, &self.modules)));
        let rego = self.compiled.take().or_else(compile).unwrap_or_else(|| {
            for module in std::mem::take(&mut self.modules.modules) {
                self.broken(Problem::new("Rego exceptions cannot be used here"), &module.name);
            }
            Arc::default()
        });
        let token = self.catalog.iter().find(|(_, check)| check.builtin && check.id == TOKEN_CHECK);
        ExceptionSet::new(self.loaded, rego, self.directory, token.map(|it| it.0), self.now)
    }
}

/// Reads a document that can only be a native exception or a mistake.
fn entry(document: &Document<'_>, file: &Arc<str>, catalog: &Catalog, bases: &FileBases) -> Entry {
    let locate = |field: &_| Some(document.position(field));
    let strict = Strict::new(Origin { file: Some(file), locate: &locate });
    if !native::is_native(document.value) {
        let message = match document.value.field("kind").and_then(Value::as_str) {
            Some(kind) => format!("a `{kind}` is not an exception"),
            None => "the document is in no known format of exceptions".to_owned(),
        };
        let help = "write an `AuditException`, a `ClusterAuditException` or a list of \
            `misconfigurations`; a plain list of IDs belongs in a file not named `.yaml`";
        return strict.finish(strict.root(document.value).report(fault(
            rule::UNKNOWN_FORMAT,
            message,
            help,
        )));
    }
    for duplicate in document.duplicate_keys() {
        strict.report(terms::duplicate(duplicate), Some(duplicate.position));
    }
    strict.finish(native::read(document.value, &strict, catalog, bases))
}
