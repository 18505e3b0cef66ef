//! Merges `--data` files into the document that Rego knows as `data`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kubesift_engine::manifest::{self, Node};
use kubesift_engine::value::{Arena, OwnedValue, Value};
use kubesift_engine::{FieldPath, Problem, Step};

use super::files::{EXTENSIONS, NO_YAML_OR_JSON, TextFile, has_extension, read_files};
use super::walk::Walk;

/// The maps of all YAML and JSON files under `paths`, merged at the root. Where two give one field
/// different values, that is an error and the first stays.
pub fn load_data(paths: &[PathBuf]) -> (OwnedValue, Vec<Problem>) {
    if paths.is_empty() {
        return (OwnedValue::default(), Vec::new());
    }
    // Checks that find no data tend to find nothing wrong.
    let (files, mut problems) = read_files(paths, &EXTENSIONS, Some(NO_YAML_OR_JSON));
    let arena = Arena::new();
    let mut roots = Vec::new();
    for file in &files {
        if file.text.trim().is_empty() {
            let problem = Problem::new("the data file is empty").in_file(file.name.clone());
            problems.push(problem.with_help("if it is meant to be, write `{}` in it"));
        }
        for document in manifest::documents(&file.text, &arena) {
            let found = match &document {
                Err(problem) => vec![problem.clone()],
                Ok(document) if document.value.as_entries().is_some() => {
                    roots.push((file, document.root()));
                    document.duplicate_keys().iter().map(|key| key.problem()).collect()
                }
                Ok(document) => vec![
                    Problem::new("a data file must hold a map")
                        .at(document.root().position())
                        .with_help("put the value under a key, which checks read as `data.KEY`"),
                ],
            };
            problems.extend(found.into_iter().map(|problem| problem.in_file(file.name.clone())));
        }
    }
    let data = merge(&roots, &mut Vec::new(), &arena, &mut problems);
    (OwnedValue::new(data), problems)
}

pub fn is_data_file(path: &Path) -> bool {
    path.is_file() && has_extension(path, &EXTENSIONS)
}

/// Adds the YAML and JSON under `paths` as OPA loads it: each file at the path of its subfolder.
/// Such folders often hold sample manifests too, so a conflict is only worth a warning.
pub fn with_data_by_folder(data: &OwnedValue, paths: &[PathBuf]) -> (OwnedValue, Vec<Problem>) {
    let mut by_folder = BTreeMap::<Vec<String>, Vec<PathBuf>>::new();
    for root in paths.iter().filter(|path| path.is_dir() || is_data_file(path)) {
        for file in Walk::of(std::slice::from_ref(root), &is_data_file).files {
            let inside = file.path.strip_prefix(root).unwrap_or(&file.path).parent();
            let folders = inside.into_iter().flatten().map(|name| name.to_string_lossy().into());
            by_folder.entry(folders.collect()).or_default().push(file.path);
        }
    }
    let mut problems = Vec::new();
    let merged = OwnedValue::build(|arena| {
        by_folder.iter().fold(arena.copy(data.get()), |data, (folders, files)| {
            let (loaded, found) = load_data(files);
            problems.extend(found);
            add_at(data, folders, arena.copy(loaded.get()), arena)
        })
    });
    (merged, problems)
}

fn add_at<'a>(map: Value<'a>, path: &[String], added: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let own = map.as_entries().unwrap_or_default().iter().copied();
    let Some((key, rest)) = path.split_first() else {
        return arena.object(added.children().chain(own));
    };
    let below = add_at(map.field(key).unwrap_or(Value::Null), rest, added, arena);
    arena.object(own.chain([(arena.string(key), below)]))
}

/// Merges the values that several files give the field at `path`.
fn merge<'a>(
    given: &[(&TextFile, Node<'a>)],
    path: &mut Vec<Step<'a>>,
    arena: &'a Arena,
    problems: &mut Vec<Problem>,
) -> Value<'a> {
    let are_maps = given.iter().all(|(_, node)| node.value.as_entries().is_some());
    if let [(first_file, first), others @ ..] = given
        && (others.is_empty() || !are_maps)
    {
        for (file, other) in others.iter().filter(|(_, other)| other.value != first.value) {
            let (field, first_name) = (FieldPath::new(path.iter().cloned()), &first_file.name);
            let problem = Problem::new(format!("`{field}` has another value in `{first_name}`"));
            let problem = problem.in_file(file.name.clone()).at(other.position());
            problems.push(problem.with_help("set it in one place"));
        }
        return first.value;
    }
    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for &(file, node) in given {
        node.entries().for_each(|(key, child)| by_key.entry(key).or_default().push((file, child)));
    }
    let mut entries = Vec::new();
    for (key, given) in by_key {
        path.push(Step::Key(key.into()));
        entries.push((Value::String(key), merge(&given, path, arena, problems)));
        path.pop();
    }
    arena.object(entries)
}
