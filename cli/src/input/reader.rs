//! Carries out a plan on all threads, and gathers the objects and problems in order.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use kubesift_engine::Problem;
use kubesift_engine::manifest::{self, Document, Mapped};
use kubesift_engine::value::Arena;
use rayon::prelude::*;

use super::outline::Outline;
use super::plan::{self, Job, Work};
use super::sources::Sources;
use super::values::Values;
use super::{InputArgs, Lines, Options, Origin, Read, Rendered, files, helm, kustomize, template};
use crate::output::Progress;

/// Reads the targets in parallel, and calls `map` on each object while its arena lives.
pub fn read<T, F>(args: &InputArgs, options: &Options<'_>, map: F) -> Read<T>
where
    T: Send,
    F: for<'a> Fn(&Document<'a>, &'a Arena, &Origin<'_>) -> T + Sync,
{
    let plan = plan::plan(args);
    let counts_files = plan.jobs.len() > 1;
    let progress = match counts_files {
        true => Progress::start("files", Some(plan.jobs.len())),
        false => Progress::start("objects", None),
    };
    let reader = Reader {
        args,
        values: OnceLock::new(),
        options,
        hasher: std::hash::RandomState::new(),
        map: |object: &Document<'_>, arena: &Arena, origin: &Origin<'_>| {
            if !counts_files {
                progress.advance(1);
            }
            map(object, arena, origin)
        },
    };
    let run = |job| {
        let files = reader.run(job);
        progress.advance(usize::from(counts_files));
        files
    };
    let mut files: Vec<_> = plan.jobs.par_iter().flat_map_iter(run).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    gather(files, plan.errors, plan.warnings)
}

/// What came of one file. A rendered object has a digest, by which its repeats are known.
struct FileRead<T> {
    name: Arc<str>,
    mapped: Mapped<(T, Option<u64>)>,
}

struct Reader<'r, F> {
    args: &'r InputArgs,
    /// Read when the first chart needs them.
    values: OnceLock<Result<Values, Problem>>,
    options: &'r Options<'r>,
    hasher: std::hash::RandomState,
    map: F,
}

impl<T, F> Reader<'_, F>
where
    T: Send,
    F: for<'a> Fn(&Document<'a>, &'a Arena, &Origin<'_>) -> T + Sync,
{
    fn run(&self, job: &Job) -> Vec<FileRead<T>> {
        let read = match &job.work {
            Work::File { is_named } => self.file(&job.path, *is_named).map(|file| vec![file]),
            Work::Chart => self.chart(&job.path),
            Work::Overlay => kustomize::render(&job.path, self.args.allow_remote)
                .map(|documents| self.rendered(documents, Outline::of_manifests)),
        };
        read.unwrap_or_else(|problem| {
            let name = problem.file.clone().unwrap_or_else(|| files::name(&job.path));
            vec![FileRead { name, mapped: Mapped { errors: vec![problem], ..Mapped::default() } }]
        })
    }

    fn chart(&self, path: &Path) -> Result<Vec<FileRead<T>>, Problem> {
        let values = self.values.get_or_init(|| Values::read(self.args));
        let values = values.as_ref().map_err(Problem::clone)?;
        let documents = helm::render(path, values, self.args.allow_remote, self.options)?;
        let mut files = self.rendered(documents, template::outlines);
        if files.iter().all(|file| file.mapped.items.is_empty() && file.mapped.errors.is_empty()) {
            let problem = Problem::new("the chart renders no object")
                .with_help("turn its templates on with `--values` or `--set`");
            let mapped = Mapped { warnings: vec![problem], ..Mapped::default() };
            files = vec![FileRead { name: files::name(path), mapped }];
        }
        Ok(files)
    }

    fn file(&self, path: &Path, is_named: bool) -> Result<FileRead<T>, Problem> {
        let name = files::name(path);
        let bytes = files::read_bytes(path)?;
        // A shell hides the failure of a command that feeds a pipe.
        if bytes.trim_ascii().is_empty() && files::is_stream(path) {
            return Err(Problem::new("there is nothing to audit: the input is empty")
                .with_help("check the command that feeds it"));
        }
        let origin = Origin { file: &name, is_dependency: false, lines: Lines::Exact };
        let mut mapped = match manifest::decode(&bytes) {
            Ok(text) => manifest::map_objects(&text, |object, arena| {
                ((self.map)(object, arena, &origin), None)
            }),
            Err(problem) if is_named || manifest::resembles_manifest(&bytes) => {
                return Err(problem);
            }
            Err(problem) => Mapped { unreadable: vec![problem], ..Mapped::default() },
        };
        if is_named || !mapped.items.is_empty() || !mapped.errors.is_empty() {
            mapped.expect_manifests();
        } else {
            // Tools keep comments in their JSON, but few folders hold broken YAML on purpose.
            let is_yaml = !files::has_extension(path, &["json"]);
            let skipped = |mut problem: Problem| {
                problem.message.insert_str(0, "skipped, as it does not look like a manifest: ");
                problem
            };
            mapped.warnings =
                mapped.unreadable.drain(..).take(1).filter(|_| is_yaml).map(skipped).collect();
        }
        Ok(FileRead { name, mapped })
    }

    fn rendered(
        &self,
        mut documents: Vec<Rendered>,
        outline: fn(&str) -> Vec<Outline>,
    ) -> Vec<FileRead<T>> {
        documents.sort_by(|a, b| a.source.cmp(&b.source));
        let read_source = |documents: &[Rendered]| {
            let Rendered { ref source, is_dependency, .. } = documents[0];
            let name = files::name(source);
            let outlines = files::peek(source).map_or_else(Vec::new, |file| outline(&file.text));
            let sources = Sources::of(&outlines);
            let texts: Vec<_> = documents.iter().map(|document| &*document.text).collect();
            let mut mapped = manifest::map_objects(&texts.join("\n---\n"), |object, arena| {
                let outline = sources.find(object.root());
                let annotated = outline.and_then(|outline| outline.annotate(object, arena));
                let (object, lines) =
                    (annotated.as_ref().unwrap_or(object), Lines::Rendered(outline));
                let item = (self.map)(object, arena, &Origin { file: &name, is_dependency, lines });
                (item, Some(self.hasher.hash_one((&name, object.value))))
            });
            mapped.expect_manifests();
            for problem in mapped.errors.iter_mut().chain(&mut mapped.warnings) {
                problem.position = None;
                problem.message.insert_str(0, "once rendered, ");
            }
            FileRead { name, mapped }
        };
        documents.par_chunk_by(|a, b| a.source == b.source).map(read_source).collect()
    }
}

fn gather<T>(files: Vec<FileRead<T>>, errors: Vec<Problem>, warnings: Vec<Problem>) -> Read<T> {
    let items = Vec::with_capacity(files.iter().map(|file| file.mapped.items.len()).sum());
    let mut read = Read { items, errors, warnings, files: 0, skipped_files: 0 };
    let (mut digests, mut last_counted) = (HashSet::new(), None);
    for FileRead { name, mapped } in files {
        if mapped.items.is_empty() {
            read.skipped_files += usize::from(mapped.errors.is_empty());
        } else if last_counted.replace(name.clone()).as_ref() != Some(&name) {
            read.files += 1;
        }
        // Overlays that share a base render some of its objects alike.
        let is_new = |(_, digest): &(T, Option<u64>)| digest.is_none_or(|it| digests.insert(it));
        read.items.extend(mapped.items.into_iter().filter(is_new).map(|(item, _)| item));
        let in_file = |problem: Problem| problem.in_file(name.clone());
        read.errors.extend(mapped.errors.into_iter().map(in_file));
        read.warnings.extend(mapped.warnings.into_iter().map(in_file));
    }
    for problems in [&mut read.errors, &mut read.warnings] {
        problems.sort();
        problems.dedup();
    }
    read
}
