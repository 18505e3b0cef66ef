//! Checks: built-in and users' Rego, compiled once and shared by every thread.

mod builtin;
mod custom;
mod foreign;
mod metadata;
mod origin;
mod plan;
mod result;
pub mod testing;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

pub use self::builtin::library_for;
pub(crate) use self::custom::is_finding_rule;
pub use self::metadata::kinds;
use self::plan::{Inputs, Plan};
use crate::compliance::{self, Spec};
use crate::rego::{Entry, Library, Program, ReadSet, SourceFile, is_envelope};
use crate::value::{OwnedValue, Value};
use crate::{Catalog, Check, CheckIndex, Finding, Problem, Severity};

/// The newest Kubernetes version that the built-in checks know.
pub const NEWEST_KUBE_VERSION: &str = "1.37.0";

/// Plans for further kinds are made for each object, so that invented kinds cannot fill memory.
const MAX_PLANS: usize = 2048;

/// All that decides which checks run and what they see.
#[derive(Clone, Debug)]
pub struct CheckSources {
    pub builtin: bool,
    /// Users' modules.
    pub modules: Vec<SourceFile>,
    /// The kinds to which the checks of some of those modules are confined, by [`SourceFile::id`].
    pub kinds_by_file: BTreeMap<Arc<str>, Vec<String>>,
    pub data: OwnedValue,
    /// Becomes `data.k8s.version`. Without it, the data's own value stands, else the newest.
    pub kube_version: Option<String>,
    /// Names of checks to run that are off by default.
    pub enable: Vec<String>,
    /// Run only checks of these severities; empty for all.
    pub severities: Vec<Severity>,
    /// Its checks run in place of the built-in ones that are on by default.
    pub profile: Option<Arc<Spec>>,
}

impl Default for CheckSources {
    fn default() -> Self {
        Self {
            builtin: true,
            modules: Vec::new(),
            kinds_by_file: BTreeMap::new(),
            data: OwnedValue::default(),
            kube_version: None,
            enable: Vec::new(),
            severities: Vec::new(),
            profile: None,
        }
    }
}

/// What the checks say of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evaluation {
    /// In the order of their checks, and without positions.
    pub findings: Vec<Finding>,
    pub failures: Vec<CheckFailure>,
}

/// A check that did not run to its end. It has neither passed nor failed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CheckFailure {
    pub check: CheckIndex,
    pub cause: FailureCause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureCause {
    /// It did not compile, which [`Checks::compile`] has reported.
    Broken,
    /// It ran out of steps or memory.
    Exhausted,
    /// Its rules conflict, or the like.
    Fault,
}

/// A check before it is compiled: its metadata, and an entry for each of its `rules`.
struct Draft {
    check: Check,
    entries: Vec<Entry>,
}

/// A kind's plan for each of the [`Inputs`], made when it is first needed.
type Plans = [OnceLock<Plan>; 2];

/// Checks that share a program. Users' modules have their own, so they cannot touch ours.
#[derive(Debug)]
struct Unit {
    program: Program,
    /// The check and the rule number of each entry point.
    entries: Vec<(CheckIndex, u16)>,
    builtin: bool,
}

/// Compiled checks. The plan for a kind is made when the first object of that kind is evaluated.
///
/// [`Checks::evaluate`] gives an object's findings before any exception applies:
///
/// ```
/// use kubesift_engine::rego::SourceFile;
/// use kubesift_engine::value::Arena;
/// use kubesift_engine::{CheckSources, Checks, Timestamp, manifest};
///
/// let rego = r#"
/// package teams
///
/// deny contains "names no team" if not input.metadata.labels.team
/// "#;
/// let modules = vec![SourceFile::new("teams.rego", rego)];
/// let sources = CheckSources { builtin: false, modules, ..CheckSources::default() };
/// let (checks, errors) = Checks::compile(&sources);
/// assert!(errors.is_empty());
///
/// let arena = Arena::new();
/// let text = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
/// let namespace = manifest::documents(text, &arena).next().unwrap()?;
/// let finding = &checks.evaluate(namespace.value, Timestamp::now()).findings[0];
/// assert_eq!(checks.catalog()[finding.check].id, "teams.deny");
/// assert_eq!(&*finding.message, "names no team");
/// # Ok::<(), kubesift_engine::Problem>(())
/// ```
#[derive(Debug)]
pub struct Checks {
    catalog: Arc<Catalog>,
    /// Ours, then users'.
    units: [Unit; 2],
    sources: CheckSources,
    library: Library,
    data: OwnedValue,
    warnings: Vec<Problem>,
    digest: [u8; 32],
    plans: RwLock<AHashMap<Box<str>, Arc<Plans>>>,
}

impl Checks {
    /// Gives the checks and the errors. A check with an error fails on every object that it
    /// concerns, and the others run.
    pub fn compile(sources: &CheckSources) -> (Self, Vec<Problem>) {
        let data = with_version(&sources.data, sources.kube_version.as_deref());
        let (ours, users) = rayon::join(|| builtin::load(sources), || custom::load(sources, &data));
        let (mut errors, mut warnings) = (ours.errors, users.warnings);
        errors.extend(users.errors);

        let replaced = |own: &Draft| {
            users.drafts.iter().any(|draft| draft.check.id.eq_ignore_ascii_case(&own.check.id))
        };
        let (dropped, kept): (Vec<_>, Vec<_>) = ours.drafts.into_iter().partition(replaced);
        for Draft { check, .. } in dropped.iter().filter(|_| sources.builtin) {
            warnings
                .push(Problem::new(format!("a custom check replaces the built-in `{}`", check.id)));
        }
        let mut drafts: Vec<_> = kept.into_iter().chain(users.drafts).collect();
        drafts.sort_by(|a, b| a.check.id.cmp(&b.check.id));
        let (checks, entries): (Vec<_>, Vec<_>) =
            drafts.into_iter().map(|d| (d.check, d.entries)).unzip();
        let catalog = select(Catalog::new(checks), sources, &mut errors);

        let unit = |library: &Library, builtin: bool| {
            let own = catalog.iter().filter(|(_, check)| check.enabled && check.builtin == builtin);
            let rules = own.flat_map(|(index, _)| {
                entries[index.0 as usize]
                    .iter()
                    .zip(0..)
                    .map(move |(entry, rule)| (entry.clone(), (index, rule)))
            });
            let (wanted, entries): (Vec<_>, _) = rules.unzip();
            Unit { program: library.compile(&data, &wanted), entries, builtin }
        };
        let units = [unit(&ours.library, true), unit(&users.library, false)];
        let digest = digest(&catalog, &users.library, &units[1].program, &data);
        let units = units.map(|unit| Unit { program: unit.program.specialise(None), ..unit });
        let ours_broken =
            (0..units[0].entries.len()).filter_map(|entry| units[0].program.broken(entry));
        errors.extend(ours_broken.map(|problem| Problem::clone(problem)));
        let plans = RwLock::default();
        let (sources, library) = (sources.clone(), users.library);
        (
            Self {
                catalog: Arc::new(catalog),
                sources,
                library,
                units,
                data,
                warnings,
                digest,
                plans,
            },
            errors,
        )
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn profile(&self) -> Option<&Arc<Spec>> {
        self.sources.profile.as_ref()
    }

    pub fn sources(&self) -> &CheckSources {
        &self.sources
    }

    /// Users' modules less their tests, then our libraries that they import.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// What is odd about the modules, such as one that never runs.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The `data` that the checks see.
    pub fn data(&self) -> &OwnedValue {
        &self.data
    }

    /// Differs whenever the checks or their data do, and never with the order of files.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    pub fn evaluate(&self, object: Value<'_>, now: Timestamp) -> Evaluation {
        self.evaluate_only(object, now, |_| true)
    }

    pub fn evaluate_only(
        &self,
        object: Value<'_>,
        now: Timestamp,
        wanted: impl Fn(CheckIndex) -> bool,
    ) -> Evaluation {
        let kind = object.field("kind").and_then(Value::as_str).unwrap_or_default();
        let inputs = if is_envelope(object) { Inputs::Any } else { Inputs::Manifests };
        self.with_plan(kind, inputs, |plan| plan.evaluate(object, now, &wanted))
    }

    /// What the checks can observe of an object of this kind.
    pub fn read_set(&self, kind: &str) -> Arc<ReadSet> {
        self.with_plan(kind, Inputs::Any, Plan::read_set)
    }

    /// Whether the findings for this kind can change with time alone.
    pub fn reads_clock(&self, kind: &str) -> bool {
        self.with_plan(kind, Inputs::Any, Plan::reads_clock)
    }

    /// The checks that can fire on this kind, as far as the compiler can tell.
    pub fn live_checks(&self, kind: &str) -> Vec<CheckIndex> {
        self.with_plan(kind, Inputs::Any, Plan::checks)
    }

    fn with_plan<T>(&self, kind: &str, inputs: Inputs, use_plan: impl FnOnce(&Plan) -> T) -> T {
        let known = self.plans.read().unwrap_or_else(PoisonError::into_inner).get(kind).cloned();
        let cell = known.unwrap_or_else(|| {
            let mut plans = self.plans.write().unwrap_or_else(PoisonError::into_inner);
            if plans.len() < MAX_PLANS {
                plans.entry(kind.into()).or_default().clone()
            } else {
                Arc::default()
            }
        });
        use_plan(
            cell[inputs as usize]
                .get_or_init(|| Plan::new(kind, inputs, &self.units, &self.catalog)),
        )
    }
}

/// The modules of one origin, and the checks in them.
struct Loaded {
    library: Library,
    drafts: Vec<Draft>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

/// The data with `k8s.version` set as [`CheckSources::kube_version`] describes.
pub fn with_version(data: &OwnedValue, version: Option<&str>) -> OwnedValue {
    let stated = data.get().at(&["k8s", "version"]).and_then(Value::as_str);
    let version = version.or(stated).unwrap_or(NEWEST_KUBE_VERSION);
    // As Trivy spells it for its checks.
    let version = version.trim_start_matches('v').replace('+', "-");
    OwnedValue::build(|arena| {
        let data = arena.copy(data.get());
        let cluster = data.field("k8s").unwrap_or(Value::Null);
        arena.with_field(data, "k8s", arena.with_field(cluster, "version", arena.string(&version)))
    })
}

/// Switches checks on and off as the sources ask.
fn select(catalog: Catalog, sources: &CheckSources, errors: &mut Vec<Problem>) -> Catalog {
    let mut enabled = Vec::new();
    for name in &sources.enable {
        match catalog.resolve(name) {
            Ok(index) => enabled.push(index),
            Err(error) => errors.push(Problem::new(error.to_string())),
        }
    }
    for control in sources.profile.iter().flat_map(|profile| &profile.controls) {
        for name in &control.checks {
            match compliance::resolve(&catalog, name) {
                Ok(index) => enabled.push(index),
                Err(error) => errors.push(
                    Problem::new(format!("in the profile's control `{}`, {error}", control.id))
                        .with_help("`kubesift checks` lists them, and `--checks` adds your own"),
                ),
            }
        }
    }
    let catalog = catalog.with_enabled(|index, check| {
        let available = sources.builtin || !check.builtin;
        let severe = sources.severities.is_empty() || sources.severities.contains(&check.severity);
        let by_default = check.enabled && !(check.builtin && sources.profile.is_some());
        available && severe && (by_default || enabled.contains(&index))
    });
    if !catalog.iter().any(|(_, check)| check.enabled) {
        errors.push(Problem::new("there is no check to run"));
    }
    catalog
}

/// The version stands for the built-in checks. Of users' modules only those that `program` uses
/// count, so that editing an exception among them leaves cached findings valid.
fn digest(catalog: &Catalog, library: &Library, program: &Program, data: &OwnedValue) -> [u8; 32] {
    let mut hasher = Sha256::new();
    let mut add = |text: &str| {
        hasher.update((text.len() as u64).to_le_bytes());
        hasher.update(text);
    };
    add(env!("CARGO_PKG_VERSION"));
    add(&data.get().to_string());
    for (_, check) in catalog.iter() {
        add(&check.id);
        add(match (check.enabled, check.builtin) {
            (false, _) => "off",
            (true, true) => "built-in",
            (true, false) => &check.package,
        });
        add(&check.kinds.join(","));
    }
    let nodes: AHashSet<_> = program.rules.iter().filter_map(|rule| rule.site.node).collect();
    let is_used = |&module: &usize| library.rules(module).any(|rule| nodes.contains(&rule.node));
    let used = (0..library.len()).filter(is_used);
    let mut texts: Vec<_> = used.map(|module| &*library.file(module).text).collect();
    texts.sort_unstable();
    texts.into_iter().for_each(&mut add);
    for entry in 0..program.entries.len() {
        add(&program.broken(entry).map(ToString::to_string).unwrap_or_default());
    }
    hasher.finalize().into()
}
