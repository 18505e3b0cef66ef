//! Compiles the checks, loads the exceptions and inspects the objects, for any command that needs
//! findings.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use kubesift_engine::audit::{Audit, AuditOptions, Inspected, Source};
use kubesift_engine::checks::{Evaluation, NEWEST_KUBE_VERSION};
use kubesift_engine::exceptions::{ExceptionSet, MatchOptions};
use kubesift_engine::manifest::Document;
use kubesift_engine::rego::SourceFile;
use kubesift_engine::report::Diagnostic;
use kubesift_engine::value::Value;
use kubesift_engine::{Checks, Report};

use crate::cluster::{ClusterArgs, Connected};
use crate::input::{self, InputArgs};
use crate::setup::{self, CheckArgs, ExceptionArgs};

/// The objects of a command that audits them.
#[derive(Debug, clap::Args)]
#[command(mut_arg("cluster", |cluster| cluster.conflicts_with("targets")))]
pub struct ObjectArgs {
    /// The namespace of manifests that state none; with --cluster, the only one to audit
    #[arg(short, long)]
    namespace: Option<String>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    cluster: ClusterArgs,

    /// Do not let `# kubesift:ignore:` and `# trivy:ignore:` comments except findings
    #[arg(long, help_heading = "Exceptions")]
    no_inline_exceptions: bool,
}

impl ObjectArgs {
    /// Whether a path or a cluster was named. If not, the scope is the working directory.
    pub fn names_any(&self) -> bool {
        !self.input.targets.is_empty() || self.cluster.cluster
    }

    pub fn scope(&self) -> Scope<'_> {
        let scope = Scope::new(Some(self.input.clone()), &self.cluster, self.namespace.as_deref());
        Scope { inline_exceptions: !self.no_inline_exceptions, ..scope }
    }
}

/// The objects of a command whose subject is exceptions.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Objects", mut_args(against))]
pub struct AgainstArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The namespace of manifests that state none; with --cluster, the only one to read
    #[arg(short, long)]
    pub namespace: Option<String>,

    #[command(flatten)]
    pub cluster: ClusterArgs,
}

/// Turns an audit's paths into `--against`, which the flags for charts then need.
fn against(arg: clap::Arg) -> clap::Arg {
    let help = "Manifests to try the exceptions on: files, folders, charts, overlays or `-` \
        (repeatable)";
    match arg.get_id().as_str() {
        "targets" => arg.long("against").help(help).conflicts_with("cluster"),
        "values" | "set" => arg.requires("targets"),
        _ => arg,
    }
}

impl AgainstArgs {
    pub fn scope(&self) -> Scope<'_> {
        let input = (!self.input.targets.is_empty()).then(|| self.input.clone());
        Scope::new(input, &self.cluster, self.namespace.as_deref())
    }
}

/// Which objects to inspect, and how.
#[derive(Clone, Debug)]
pub struct Scope<'a> {
    /// None to read no manifests.
    pub input: Option<InputArgs>,
    /// With `--cluster`, its objects are read instead, and its exception objects too.
    pub cluster: &'a ClusterArgs,
    pub namespace: Option<&'a str>,
    /// Whether findings carry their source line.
    pub excerpts: bool,
    pub inline_exceptions: bool,
    /// Whether to keep [`Survey::exception_files`].
    pub exception_texts: bool,
    /// Other exceptions to apply to the same findings, for [`Survey::rival`].
    pub rival: Option<&'a ExceptionArgs>,
}

impl<'a> Scope<'a> {
    pub fn new(
        input: Option<InputArgs>,
        cluster: &'a ClusterArgs,
        namespace: Option<&'a str>,
    ) -> Self {
        Self {
            input,
            cluster,
            namespace,
            excerpts: false,
            inline_exceptions: true,
            exception_texts: false,
            rival: None,
        }
    }
}

/// Objects that the checks have run on. Only the exceptions in their own comments have applied.
#[derive(Debug)]
pub struct Survey<'a> {
    pub checks: &'a Checks,
    pub exceptions: &'a ExceptionSet,
    pub exception_files: &'a [SourceFile],
    /// What is wrong with the cluster's exception objects. The report has them as warnings.
    pub cluster_faults: Vec<Diagnostic>,
    pub matching: &'a MatchOptions,
    /// [`Audit::collect`] gives a report before exceptions apply, and [`Audit::finish`] one after.
    pub audit: Audit<'a>,
    /// None if the scope names no objects.
    pub inspected: Option<Vec<Inspected>>,
    /// What could not be read or compiled, and the counts of files.
    pub report: Report,
    /// The finished report under the scope's rival exceptions, if there are objects.
    pub rival: Option<Report>,
    /// How long the checks took to compile, and the exceptions to load.
    pub compiling: Duration,
    pub loading: Duration,
}

impl Survey<'_> {
    /// The report of an audit, with owners and exceptions applied.
    pub fn finish(self) -> Report {
        self.audit.finish(self.inspected.unwrap_or_default(), self.report)
    }
}

/// Gives `then` the survey. Call it once or twice in a process: it never frees what it compiled.
pub fn run<T>(
    scope: &Scope<'_>,
    check_args: &CheckArgs,
    exception_args: &ExceptionArgs,
    now: Timestamp,
    then: impl FnOnce(Survey<'_>) -> Result<T>,
) -> Result<T> {
    let mut report = Report::default();
    let cluster = scope.cluster.connect(scope.namespace)?;
    let kube_version = check_args.kube_version.clone().or(cluster.as_ref().map(|it| it.version()));
    let start = Instant::now();
    let checks = CheckArgs { kube_version, ..check_args.clone() }.compile(&mut report.errors);
    let compiling = start.elapsed();
    let load = |args: &ExceptionArgs, report: &mut Report| {
        let mut files = args.files(&mut report.errors);
        let mut exceptions = setup::exceptions_of(&files, &checks, now);
        files.retain(|_| scope.exception_texts);
        let cluster_faults = cluster.as_ref().map_or_else(Vec::new, |cluster| {
            cluster.add_exceptions(&mut exceptions, checks.catalog(), report)
        });
        let has_objects = scope.input.is_some() || cluster.is_some();
        let set = if has_objects { exceptions.build() } else { exceptions.build_lazily() };
        (set, files, cluster_faults)
    };
    let (exceptions, files, cluster_faults) = load(exception_args, &mut report);
    let rival = scope.rival.map(|args| load(args, &mut report).0);
    report.exception_sources = names(&exception_args.paths());
    let loading = start.elapsed() - compiling;

    let matching = MatchOptions {
        namespace: scope.namespace.map(str::to_owned),
        targets: scope.input.as_ref().map_or_else(Vec::new, |input| names(&input.targets)),
        from_cluster: cluster.is_some(),
    };
    let Scope { excerpts, inline_exceptions, namespace, .. } = *scope;
    let options = AuditOptions { now, excerpts, inline_exceptions, matching: matching.clone() };
    let audit = Audit::new(&checks, &exceptions, options.clone());
    let kube_version = Some(check_args.kube_version.as_deref().unwrap_or(NEWEST_KUBE_VERSION));
    let rendering = input::Options { kube_version, namespace };
    let reader = Reader { cluster, input: scope.input.as_ref(), rendering, checks: &checks };
    let (inspected, rival) = match &rival {
        None => {
            let inspect = |it: Read<'_, '_>| it.complete(&audit, audit.evaluate(it.value));
            (reader.read(&mut report, inspect), None)
        }
        Some(exceptions) => {
            let rival = Audit::new(&checks, exceptions, options);
            let pairs = reader.read(&mut report, |it| {
                let evaluation = audit.evaluate(it.value);
                (it.complete(&audit, evaluation.clone()), it.complete(&rival, evaluation))
            });
            let (own, theirs) = pairs.map(|pairs| pairs.into_iter().unzip()).unzip();
            (own, theirs.map(|theirs| rival.finish(theirs, report.clone())))
        }
    };

    let outcome = then(Survey {
        checks: &checks,
        exceptions: &exceptions,
        exception_files: &files,
        cluster_faults,
        matching: &matching,
        audit,
        inspected,
        report,
        rival,
        compiling,
        loading,
    });
    // The process is about to end, so freeing each exception first would be wasted time.
    std::mem::forget((exceptions, checks));
    outcome
}

fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// Reads the objects of a cluster or, with none, of files.
struct Reader<'a> {
    cluster: Option<Connected<'a>>,
    input: Option<&'a InputArgs>,
    rendering: input::Options<'a>,
    checks: &'a Checks,
}

/// One object, with its document if it is in a file.
#[derive(Clone, Copy)]
struct Read<'r, 'v> {
    value: Value<'v>,
    written: Option<(&'r Document<'v>, Source<'r>)>,
}

impl Reader<'_> {
    /// None if there is neither a cluster nor an input.
    fn read<T: Send>(
        self,
        report: &mut Report,
        inspect: impl Fn(Read<'_, '_>) -> T + Sync,
    ) -> Option<Vec<T>> {
        if let Some(cluster) = self.cluster {
            let inspect = |value: Value<'_>| inspect(Read { value, written: None });
            return Some(cluster.read(self.checks.catalog(), report, inspect));
        }
        let read = input::read(self.input?, &self.rendering, |document, _, origin| {
            let source = Source {
                file: Some(origin.file),
                locate: &|field| origin.position(document, field),
                is_exact: origin.is_exact(),
                is_own: !origin.is_dependency,
            };
            inspect(Read { value: document.value, written: Some((document, source)) })
        });
        report.errors.extend(read.errors);
        report.warnings.extend(read.warnings);
        (report.files, report.skipped_files) = (read.files, read.skipped_files);
        Some(read.items)
    }
}

impl Read<'_, '_> {
    fn complete(self, audit: &Audit<'_>, evaluation: Evaluation) -> Inspected {
        match self.written {
            Some((document, source)) => audit.locate(document, source, evaluation),
            None => audit.complete_value(self.value, evaluation),
        }
    }
}
