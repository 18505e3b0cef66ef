//! The flags that choose checks, and the modules, data and profile that they name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kubesift_engine::compliance::Spec;
use kubesift_engine::policies_config::PoliciesConfig;
use kubesift_engine::rego::SourceFile;
use kubesift_engine::report::text::visible;
use kubesift_engine::{CheckSources, Checks, Problem, Severity, manifest};

use crate::input::{self, TextFile};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Checks")]
pub struct CheckArgs {
    /// Rego checks to add: a file, a folder or a ConfigMap of policies (repeatable)
    #[arg(long, value_name = "PATH")]
    pub checks: Vec<PathBuf>,

    /// YAML or JSON for checks to read as `data`: a file or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,

    /// Run only the checks given with --checks
    #[arg(long)]
    pub no_builtin_checks: bool,

    /// Run a profile's checks in place of the default ones: pss-baseline, pss-restricted,
    /// k8s-cis-1.23, eks-cis-1.4, rke2-cis-1.24, k8s-nsa-1.0, or a ClusterComplianceReport's file
    #[arg(long, value_name = "NAME|FILE", value_parser = parse_profile)]
    pub profile: Option<Profile>,

    /// Also run these checks, which are off by default
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    pub enable: Vec<String>,

    /// Run only checks of these severities, such as HIGH,CRITICAL
    #[arg(long, value_delimiter = ',')]
    pub severity: Vec<Severity>,

    /// The Kubernetes version to check for [default: the cluster's, else the newest known]
    #[arg(long, value_name = "VERSION", value_parser = parse_version)]
    pub kube_version: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Profile {
    spec: Arc<Spec>,
    /// None for a built-in one, and for a pipe, which can be read only once.
    file: Option<PathBuf>,
}

impl CheckArgs {
    /// Reads the files. What cannot be read joins `errors`.
    pub fn sources(&self, errors: &mut Vec<Problem>) -> CheckSources {
        let (data, problems) = input::load_data(&self.data);
        errors.extend(problems);
        let is_manifest = |path: &PathBuf| input::is_data_file(path);
        let (manifests, paths): (Vec<_>, Vec<_>) =
            self.checks.iter().cloned().partition(is_manifest);
        let (mut modules, mut kinds_by_file) = (read_modules(&paths, errors), BTreeMap::new());
        for config in read_policies(&manifests, errors) {
            config.add_to(&mut modules, &mut kinds_by_file);
            errors.extend(config.errors);
        }
        CheckSources {
            builtin: !self.no_builtin_checks,
            modules,
            kinds_by_file,
            data,
            kube_version: self.kube_version.clone(),
            enable: self.enable.clone(),
            severities: self.severity.clone(),
            profile: self.profile.as_ref().map(|profile| Arc::clone(&profile.spec)),
        }
    }

    /// The files and folders that a server follows.
    pub fn paths(&self) -> Vec<PathBuf> {
        let profile = self.profile.iter().flat_map(|profile| &profile.file);
        self.checks.iter().chain(&self.data).chain(profile).cloned().collect()
    }

    /// With the profile as its file is now. If that is faulty, it joins `errors`, and the profile
    /// stays as it was at the start.
    pub fn refreshed(&self, errors: &mut Vec<Problem>) -> Self {
        let mut refreshed = self.clone();
        if let Some(Profile { spec, file: Some(file) }) = &mut refreshed.profile {
            match read_profile(file) {
                Ok(current) => *spec = current.into(),
                Err(problem) => errors.push(problem),
            }
        }
        refreshed
    }

    pub fn compile(&self, errors: &mut Vec<Problem>) -> Checks {
        let (checks, problems) = Checks::compile(&self.sources(errors));
        errors.extend(problems);
        checks
    }
}

/// The Rego files under `paths`. A path with none is an error, since its checks would never run.
pub fn read_modules(paths: &[PathBuf], errors: &mut Vec<Problem>) -> Vec<SourceFile> {
    let if_empty = Some("there is no `.rego` file here");
    let (files, problems) = input::read_files(paths, &["rego"], if_empty);
    errors.extend(problems);
    files.into_iter().map(SourceFile::from).collect()
}

/// The ConfigMaps of Rego in these manifests. One with none is an error.
fn read_policies(manifests: &[PathBuf], errors: &mut Vec<Problem>) -> Vec<PoliciesConfig> {
    let (files, problems) = input::read_files(manifests, &[], None);
    errors.extend(problems);
    let mut configs = Vec::new();
    for TextFile { name, text } in files {
        let read = manifest::map_objects(&text, |object, _| {
            let is_one = PoliciesConfig::is_one(object.value);
            is_one.then(|| PoliciesConfig::of_document(object, &name, &text))
        });
        if read.errors.is_empty() && read.items.iter().all(Option::is_none) {
            let help = "give Rego, or a ConfigMap with `policy.NAME.rego` keys";
            errors
                .push(Problem::new("there is no check here").in_file(name.clone()).with_help(help));
        }
        errors.extend(read.errors.into_iter().map(|problem| problem.in_file(name.clone())));
        configs.extend(read.items.into_iter().flatten());
    }
    configs
}

fn read_profile(path: &Path) -> Result<Spec, Problem> {
    let file = input::read_text(path)?;
    Spec::parse(&file.text).map_err(|problem| problem.in_file(file.name))
}

/// A profile that cannot be read stops the command, since no other checks can stand in for it.
fn parse_profile(name: &str) -> Result<Profile, String> {
    let (path, builtin) = (Path::new(name), Spec::builtin(name));
    let file = (builtin.is_none() && path.is_file()).then(|| path.to_owned());
    let spec = match builtin {
        Some(spec) => Ok(spec),
        None if path.exists() => read_profile(path),
        None => Err(Problem::new("no profile or file has this name")
            .with_help(format!("use {}", Vec::from_iter(Spec::builtin_names()).join(", ")))),
    };
    spec.map(|spec| Profile { spec: spec.into(), file }).map_err(|problem| {
        let help = problem.help.as_deref().map(|help| format!("\n  help: {help}"));
        format!("{}{}", visible(&problem.to_string()), help.unwrap_or_default())
    })
}

/// Completes `1.34` to `1.34.0`, so that checks can compare it as a semantic version.
fn parse_version(text: &str) -> Result<String, String> {
    let text = text.trim().trim_start_matches('v');
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    match numbers.split('.').map(str::parse::<u32>).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok([major, minor]) => Ok(format!("{major}.{minor}.0{suffix}")),
        Ok([_, _, _]) => Ok(text.to_owned()),
        _ => Err("write a version such as 1.34 or 1.34.3".to_owned()),
    }
}
