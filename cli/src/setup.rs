//! The flags that several commands share, and the checks and exceptions that they name.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use kubesift_engine::compliance::Spec;
use kubesift_engine::exceptions::{Builder, ExceptionSet};
use kubesift_engine::policies_config::PoliciesConfig;
use kubesift_engine::rego::SourceFile;
use kubesift_engine::report::text::visible;
use kubesift_engine::{CheckSources, Checks, Problem, Severity, manifest};

use crate::input::{self, TextFile};

/// Read from the working directory when `--exceptions` is not given.
pub const DEFAULT_EXCEPTIONS: [&str; 3] =
    [".kubesift/exceptions", ".trivyignore", ".trivyignore.yaml"];

const EXCEPTION_EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "rego", "trivyignore"];

/// Room for the deepest Rego that the engine runs. Only what is used becomes resident.
pub const STACK_BYTES: usize = 64 << 20;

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

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    /// The time at which exceptions expire and checks run: a date, or an RFC 3339 time
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub now: Option<Timestamp>,

    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
}

impl RunArgs {
    pub fn now(self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }

    /// Starts the threads, and runs `work` on one of them.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let threads = self.threads.map_or(0, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .build_global()?;
        Ok(rayon::scope(|_| work()))
    }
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

/// A profile that cannot be read stops the command, since no other checks can stand in for it.
fn read_profile(path: &Path) -> Result<Spec, Problem> {
    let file = input::read_text(path)?;
    Spec::parse(&file.text).map_err(|problem| problem.in_file(file.name))
}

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

pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    let midnight = || Date::strptime("%F", text).and_then(|date| date.to_zoned(TimeZone::UTC));
    let time = text.parse().or_else(|_| midnight().map(|midnight| midnight.timestamp()));
    time.map_err(|_| {
        "write a date such as 2030-06-30, or a time such as 2030-06-30T12:00:00Z".to_owned()
    })
}
