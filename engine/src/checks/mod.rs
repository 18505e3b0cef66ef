//! Checks: built-in and users' Rego, compiled once and shared by every thread.

mod builtin;
mod custom;
mod evaluate;
mod foreign;
mod idle;
mod metadata;
mod origin;
mod plan;
mod result;
pub mod testing;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

pub use self::builtin::library_for;
pub(crate) use self::custom::is_finding_rule;
use self::evaluate::evaluate;
pub use self::metadata::kinds;
use self::plan::{Inputs, Plan};
use crate::compliance::{self, Spec};
use crate::rego::{Library, Program, ReadSet, SourceFile, is_envelope};
use crate::value::{OwnedValue, Value};
use crate::{Catalog, Check, CheckIndex, Finding, Problem, Severity};

/// The newest Kubernetes version that the built-in checks know.
pub const NEWEST_KUBE_VERSION: &str = "1.37.0";

/// Further kinds keep no plan, so that invented kinds cannot fill memory.
const MAX_PLANS: usize = 2048;

/// Making a plan costs about what it saves on this many objects, so the first ones go without.
const OBJECTS_BEFORE_PLAN: u32 = 32;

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

/// Where a check's rules are.
enum Code {
    /// At this entry point of the built-in program.
    Compiled(usize),
    /// At these entry points of the program of users' modules.
    Source(Vec<usize>),
}

#[derive(Debug, Default)]
struct KindPlans {
    /// One for each of the [`Inputs`], made when it is first needed.
    plans: [OnceLock<Plan>; 2],
    /// How many objects of the kind have come while there was none.
    unplanned: AtomicU32,
    /// By check: whether its metadata names the kind.
    applies: OnceLock<Vec<bool>>,
}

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
    plans: RwLock<AHashMap<Box<str>, Arc<KindPlans>>>,
}

impl Checks {
    /// Gives the checks and the errors. A check with an error fails on every object that it
    /// concerns, and the others run.
    pub fn compile(sources: &CheckSources) -> (Self, Vec<Problem>) {
        let data = with_version(&sources.data, sources.kube_version.as_deref());
        let (mut program, (ours, users)) = rayon::join(
            || if sources.builtin { builtin::program(&data) } else { Program::default() },
            || (builtin::checks(), custom::load(sources, &data)),
        );
        let custom::Loaded { library, program: custom, drafts, mut errors, mut warnings } = users;
        let mut is_replaced = |own: &Check| {
            let replaced = drafts.iter().any(|draft| draft.check.id.eq_ignore_ascii_case(&own.id));
            if replaced && sources.builtin {
                let message = format!("a custom check replaces the built-in `{}`", own.id);
                warnings.push(Problem::new(message));
            }
            replaced
        };
        let ours = ours.into_iter().enumerate().filter(|(_, check)| !is_replaced(check));
        let mut all: Vec<_> = ours.map(|(entry, check)| (check, Code::Compiled(entry))).collect();
        all.extend(drafts.into_iter().map(|draft| (draft.check, Code::Source(draft.entries))));
        all.sort_by(|a, b| a.0.id.cmp(&b.0.id));
        let (checks, code): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let catalog = select(Catalog::new(checks), sources, &mut errors);

        let (mut ours, mut users) = (Vec::new(), Vec::new());
        for ((index, _), code) in catalog.iter().zip(code).filter(|((_, check), _)| check.enabled) {
            match code {
                Code::Compiled(entry) => ours.push((program.entries[entry], (index, 0))),
                Code::Source(entries) => {
                    users.extend(entries.into_iter().zip((0..).map(|rule| (index, rule))));
                }
            }
        }
        let entries;
        (program.entries, entries) = ours.into_iter().unzip();
        let ours = Unit { program, entries, builtin: true };
        let (wanted, entries): (Vec<_>, _) = users.into_iter().unzip();
        let digest = digest(&catalog, &library, &custom, &wanted, &data);
        let users = Unit { program: custom.plan(None, wanted), entries, builtin: false };
        let checks = Self {
            catalog: Arc::new(catalog),
            units: [ours, users],
            sources: sources.clone(),
            plans: RwLock::default(),
            library,
            data,
            warnings,
            digest,
        };
        (checks, errors)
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
        let own = self.plans_for(kind);
        let plan = &own.plans[inputs as usize];
        if plan.get().is_none()
            && own.unplanned.fetch_add(1, Ordering::Relaxed) < OBJECTS_BEFORE_PLAN
        {
            let applies = (own.applies)
                .get_or_init(|| self.catalog.iter().map(|it| it.1.applies_to(kind)).collect());
            let applies = |check: CheckIndex| applies[check.0 as usize] && wanted(check);
            // A plan takes fewer steps, so only a plan may decide that a check has failed.
            let evaluation = evaluate(&self.units, object, now, &applies);
            if evaluation.failures.iter().all(|it| it.cause == FailureCause::Broken) {
                return evaluation;
            }
        }
        let plan = plan.get_or_init(|| Plan::new(kind, inputs, &self.units, &self.catalog));
        evaluate(&plan.units, object, now, &wanted)
    }

    /// What the checks can observe of an object of this kind.
    pub fn read_set(&self, kind: &str) -> Arc<ReadSet> {
        self.with_plan(kind, Plan::read_set)
    }

    /// Whether the findings for this kind can change with time alone.
    pub fn reads_clock(&self, kind: &str) -> bool {
        self.with_plan(kind, Plan::reads_clock)
    }

    /// The checks that can fire on this kind, as far as the compiler can tell.
    pub fn live_checks(&self, kind: &str) -> Vec<CheckIndex> {
        self.with_plan(kind, Plan::checks)
    }

    fn with_plan<T>(&self, kind: &str, use_plan: impl FnOnce(&Plan) -> T) -> T {
        let make = || Plan::new(kind, Inputs::Any, &self.units, &self.catalog);
        use_plan(self.plans_for(kind).plans[Inputs::Any as usize].get_or_init(make))
    }

    fn plans_for(&self, kind: &str) -> Arc<KindPlans> {
        let known = self.plans.read().unwrap_or_else(PoisonError::into_inner).get(kind).cloned();
        known.unwrap_or_else(|| {
            let mut plans = self.plans.write().unwrap_or_else(PoisonError::into_inner);
            if plans.len() < MAX_PLANS {
                plans.entry(kind.into()).or_default().clone()
            } else {
                Arc::default()
            }
        })
    }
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

/// The version stands for the built-in checks. Of users' modules only those that the `entries` use
/// count, so that editing an exception among them leaves cached findings valid.
fn digest(
    catalog: &Catalog,
    library: &Library,
    program: &Program,
    entries: &[usize],
    data: &OwnedValue,
) -> [u8; 32] {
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
    let nodes: AHashSet<_> = program.nodes_reached_from(entries.iter().copied()).collect();
    let is_used = |&module: &usize| library.rules(module).any(|rule| nodes.contains(&rule.node));
    let used = (0..library.len()).filter(is_used);
    let mut texts: Vec<_> = used.map(|module| &*library.file(module).text).collect();
    texts.sort_unstable();
    texts.into_iter().for_each(&mut add);
    for &entry in entries {
        add(&program.broken(entry).map(ToString::to_string).unwrap_or_default());
    }
    hasher.finalize().into()
}
