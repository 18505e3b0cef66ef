//! Decides which files are read as they are, and which belong to a chart or an overlay.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kubesift_engine::Problem;

use super::files::{EXTENSIONS, NO_YAML_OR_JSON};
use super::kustomization::{self, Kustomizations};
use super::walk::{Entry, Walk};
use super::{InputArgs, files, helm, untracked};

pub(super) enum Work {
    File { is_named: bool },
    Chart,
    Overlay,
}

pub(super) struct Job {
    pub path: PathBuf,
    pub work: Work,
}

#[derive(Default)]
pub(super) struct Plan {
    pub jobs: Vec<Job>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// A chart's or an overlay's folder.
struct Folder {
    path: PathBuf,
    real: PathBuf,
    is_named: bool,
}

pub(super) fn plan(args: &InputArgs) -> Plan {
    let mut targets = if args.targets.is_empty() { vec![".".into()] } else { args.targets.clone() };
    // Files go first, to count as named even if a folder among the targets holds them too.
    targets.sort_by_cached_key(|target| target.is_dir());
    let wanted =
        |path: &Path| files::has_extension(path, &EXTENSIONS) || kustomization::is_named_so(path);
    let skipped = match args.skip_untracked.then(|| untracked::paths(&targets)).transpose() {
        Ok(skipped) => skipped.unwrap_or_default(),
        Err(problem) => return Plan { errors: vec![problem], ..Plan::default() },
    };
    let Walk { files, named_folders, empty_folders, errors, .. } =
        Walk::without(skipped, &targets, &wanted);
    let mut plan = Plan { errors, ..Plan::default() };
    // A folder that is the only target gets the error that there is nothing to audit.
    for folder in empty_folders.iter().filter(|_| targets.len() > 1) {
        let help = "check the path, and the step that should fill it";
        plan.warnings
            .push(Problem::new(NO_YAML_OR_JSON).in_file(files::name(folder)).with_help(help));
    }

    let (mut charts, mut overlays, mut plain) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        if file.path.file_name().is_some_and(|name| name == helm::CHART_FILE) {
            charts.extend(Folder::of(&file, &named_folders));
        } else if kustomization::is_named_so(&file.path) && !kustomization::is_object(&file.path) {
            overlays.extend(Folder::of(&file, &named_folders));
        } else if file.is_named && files::has_extension(&file.path, &["tgz"]) {
            plan.jobs.push(Job { path: file.path, work: Work::Chart });
        } else {
            plain.push(file);
        }
    }

    let mut consumed = HashSet::new();
    plan.add_charts(&charts, &mut consumed);
    if plan.jobs.is_empty() && !(args.values.is_empty() && args.set.is_empty()) {
        plan.warnings.push(Problem::new("`--values` and `--set` do nothing: no chart was found"));
    }
    overlays.retain(|overlay| overlay.is_named || !is_within(&overlay.real, &consumed));
    plan.add_overlays(&overlays, args.allow_remote, &mut consumed);
    for Entry { path, real, is_named } in plain {
        // A shell's `*.yaml` names a chart's values and an overlay's patches along with the rest.
        if !is_within(&real, &consumed) {
            plan.jobs.push(Job { path, work: Work::File { is_named } });
        }
    }
    plan
}

impl Plan {
    fn add_charts(&mut self, charts: &[Folder], consumed: &mut HashSet<PathBuf>) {
        consumed.extend(charts.iter().flat_map(|chart| helm::consumed(&chart.real)));
        for chart in charts {
            let is_dependency = !chart.is_named && is_within(&chart.real, consumed);
            if !is_dependency && !helm::is_library(&chart.path) {
                self.jobs.push(Job { path: chart.path.clone(), work: Work::Chart });
            }
        }
    }

    fn add_overlays(
        &mut self,
        all: &[Folder],
        allow_remote: bool,
        consumed: &mut HashSet<PathBuf>,
    ) {
        let mut kustomizations = Kustomizations::new(allow_remote);
        let mut buildable = Vec::new();
        for overlay in all {
            match kustomizations.check(&overlay.path) {
                Ok(true) => buildable.push(overlay),
                Ok(false) => {}
                Err(problem) => self.errors.push(problem),
            }
        }
        let used = kustomizations.used_by(buildable.iter().map(|overlay| &*overlay.real));
        let mut planned = HashSet::new();
        for overlay in buildable {
            let is_base = !overlay.is_named && used.bases.contains(&overlay.real);
            if !is_base && planned.insert(&overlay.real) {
                self.jobs.push(Job { path: overlay.path.clone(), work: Work::Overlay });
            }
        }
        consumed.extend(used.files);
    }
}

impl Folder {
    fn of(file: &Entry, named_folders: &[PathBuf]) -> Option<Self> {
        let path = Path::new(".").join(file.path.parent()?);
        let real = path.canonicalize().ok()?;
        Some(Self { is_named: file.is_named || named_folders.contains(&real), path, real })
    }
}

fn is_within(path: &Path, consumed: &HashSet<PathBuf>) -> bool {
    !consumed.is_empty() && path.ancestors().any(|ancestor| consumed.contains(ancestor))
}
