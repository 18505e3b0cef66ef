//! Finds the definitions that are exceptions, and the modules that nothing would read.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::{AHashMap, AHashSet};

use super::RegoExceptions;
use super::plan::{Found, Planner};
use super::policy::{self, Policy};
use super::reader::Reader;
use crate::checks::{self, library_for};
use crate::exceptions::{rule, terms};
use crate::policies_config::PoliciesConfig;
use crate::rego::ir::{Program, RuleKind};
use crate::rego::{Entry, Library, RuleInfo, Shape, SourceFile};
use crate::report::{Diagnostic, Level};
use crate::value::{OwnedValue, Value};
use crate::{Catalog, CheckIndex, Checks, ExceptionFormat, Problem};

const NAMESPACE_PACKAGE: &str = "namespace.exceptions";

/// The roots of the packages of Trivy's own checks.
const TRIVY_ROOTS: [&str; 3] = ["builtin.", "appshield.", "defsec."];

/// The modules that were given as exceptions.
#[derive(Clone, Debug, Default)]
pub(crate) struct RegoSources {
    pub modules: Vec<SourceFile>,
    /// As [`crate::CheckSources::kinds_by_file`]. An empty list allows no kind.
    pub kinds_by_file: BTreeMap<Arc<str>, Vec<String>>,
}

impl RegoSources {
    pub fn add_policies(&mut self, config: &PoliciesConfig) {
        config.add_to(&mut self.modules, &mut self.kinds_by_file);
    }
}

/// Whether a file holds Rego, whatever it is called.
pub fn is_module(name: &str, text: &str) -> bool {
    let mut code = text.lines().map(str::trim).filter(|l| !l.is_empty() && !l.starts_with('#'));
    name.to_ascii_lowercase().ends_with(".rego")
        || code.next().is_some_and(|line| line.starts_with("package "))
}

/// The modules of a library that users wrote.
struct Modules<'a> {
    library: &'a Library,
    /// How many there are. Those of the checks come first.
    count: usize,
    of_checks: usize,
    sources: &'a RegoSources,
    checks: &'a Checks,
}

impl RegoExceptions {
    /// Compiles the exceptions in `sources` and those among the checks' own modules.
    pub(crate) fn compile(checks: &Checks, sources: &RegoSources) -> Self {
        let is_code = |module: &&SourceFile| !module.name.ends_with("_test.rego");
        let theirs = checks.sources().modules.iter().filter(is_code);
        let mut seen: AHashSet<_> = theirs.clone().map(SourceFile::id).collect();
        let own = sources.modules.iter().filter(is_code).filter(|own| seen.insert(own.id()));
        let (own, of_checks): (Vec<_>, _) = (own.cloned().collect(), theirs.count());
        let count = of_checks + own.len();
        let theirs = (0..of_checks).map(|module| checks.library().file(module).clone());
        let joined = (!own.is_empty()).then(|| {
            let mut modules: Vec<_> = theirs.chain(own).collect();
            modules.extend(policy::library_for(&modules));
            library_for(modules)
        });
        let library = joined.as_ref().unwrap_or(checks.library());
        Modules { library, count, of_checks, sources, checks }.compile()
    }
}

impl<'a> Modules<'a> {
    fn compile(&self) -> RegoExceptions {
        let catalog = self.checks.catalog();
        let mut set = RegoExceptions { catalog: Arc::clone(catalog), ..Default::default() };
        let [in_packages, by_namespace, of_policy] = self.definitions();
        let mut used = AHashSet::new();
        let mut compile = |found: Vec<Found<'a>>, data: &OwnedValue| {
            let (found, program) = self.program(found, data);
            used.extend(found.iter().map(|own| own.rule.node));
            used.extend(program.rules.iter().filter_map(|rule| rule.site.node));
            (found, program)
        };
        let data = self.checks.data();
        let mut groups = Vec::new();
        if !in_packages.is_empty() {
            groups.push(compile(in_packages, data));
        }
        if !by_namespace.is_empty() {
            groups.push(compile(by_namespace, &with_namespaces(data, catalog)));
        }
        let may_read_clock =
            (0..self.library.len()).any(|module| self.library.file(module).text.contains("now_ns"));
        for (found, program) in groups {
            let folded = program.specialise(None);
            // Freeing thousands of definitions takes long enough to leave to another thread.
            let plan = || Planner::new(&mut set).group(&found, folded, may_read_clock);
            let (group, ()) = rayon::join(plan, || drop(program));
            set.groups.push(group);
        }
        if !of_policy.is_empty() {
            let (found, program) = compile(of_policy, data);
            set.policy = Some(Policy::new(&mut set, &found, program.specialise(None)));
        }

        // A broken rule keeps no record of what it uses.
        let is_whole = set.diagnostics.iter().all(|found| found.rule != rule::SYNTAX);
        for module in 0..self.count {
            let unparsed = self.library.parse_problem(module);
            let is_used = |rule: RuleInfo<'_>| used.contains(&rule.node);
            set.diagnostics.extend(match unparsed {
                Some(problem) => Some(terms::error(rule::SYNTAX, problem)),
                None => self.unread(module, !is_whole, is_used),
            });
        }
        set
    }

    fn package(&self, module: usize) -> String {
        self.library.package(module).collect::<Vec<_>>().join(".")
    }

    /// Those in checks' packages, those that name packages, and those of the ignore policy.
    fn definitions(&self) -> [Vec<Found<'a>>; 3] {
        let mut by_package = AHashMap::<&str, Vec<CheckIndex>>::new();
        for (index, check) in self.checks.catalog().iter().filter(|_| self.count > 0) {
            by_package.entry(&check.package).or_default().push(index);
        }
        let mut groups: [Vec<_>; 3] = Default::default();
        for module in 0..self.count {
            let package = self.package(module);
            let of_package = by_package.get(&*package).map(|all| Reader::Package(all[..].into()));
            let file = self.library.file(module);
            let kinds = [&self.sources.kinds_by_file, &self.checks.sources().kinds_by_file];
            let kinds = kinds.iter().find_map(|stated| stated.get(file.id())).and_then(|stated| {
                let kinds = checks::kinds(stated.iter().map(String::as_str));
                (stated.is_empty() || !kinds.is_empty()).then(|| Arc::from(kinds))
            });
            let mut lines = Vec::new();
            for rule in self.library.rules(module) {
                let (group, reader) = match (rule.name, &*package, &of_package) {
                    _ if matches!(rule.shape, Shape::Function { .. }) => continue,
                    ("exception", NAMESPACE_PACKAGE, _) => (1, Reader::Namespaces),
                    ("exception", _, Some(reader)) => (0, reader.clone()),
                    ("ignore", "trivy", _) => (2, Reader::Policy),
                    _ => continue,
                };
                if lines.is_empty() {
                    lines.extend(file.text.lines());
                }
                let format = match reader {
                    Reader::Policy => ExceptionFormat::TrivyIgnorePolicy,
                    _ => ExceptionFormat::Rego,
                };
                let above = &lines[..lines.len().min(rule.position.line as usize - 1)];
                let provenance = terms::provenance(
                    format,
                    &format!("{}:{}", title(file), rule.position.line),
                    Some(&file.name),
                    Some(rule.position),
                    Some(&comment(above)),
                    None,
                );
                let line = lines.get(above.len()).copied().unwrap_or_default();
                groups[group].push(Found { rule, reader, provenance, kinds: kinds.clone(), line });
            }
        }
        groups
    }

    /// An entry point for each definition that is kept. Where a rule has one value that its
    /// definitions may disagree on, such as `default ignore := true`, one stands for the rule.
    fn program(&self, mut found: Vec<Found<'a>>, data: &OwnedValue) -> (Vec<Found<'a>>, Program) {
        let alone = |own: &Found<'_>| Entry::Definition(own.rule.node, own.rule.definition);
        let program = self.library.compile(data, &found.iter().map(alone).collect::<Vec<_>>());
        let entangled = found.iter().zip(&program.entries).filter(|(own, entry)| {
            let rule = &program.rules[entry.0];
            let usual = Some(Value::Bool(!own.rule.default));
            matches!(rule.kind, RuleKind::Single)
                && rule.branches().any(|branch| branch.value.as_const() != usual)
        });
        let entangled: AHashSet<_> = entangled.map(|(own, _)| own.rule.node).collect();
        if entangled.is_empty() {
            return (found, program);
        }
        let mut seen = AHashSet::new();
        found.retain(|own| !entangled.contains(&own.rule.node) || seen.insert(own.rule.node));
        let entry = |own: &mut Found<'_>| match entangled.contains(&own.rule.node) {
            true => {
                own.rule.default = false;
                Entry::Node(own.rule.node)
            }
            false => alone(own),
        };
        let program = self.library.compile(data, &found.iter_mut().map(entry).collect::<Vec<_>>());
        (found, program)
    }

    /// What is wrong with a module whose exceptions, or all of whose rules, nothing reads.
    fn unread(
        &self,
        module: usize,
        may_be_helper: bool,
        is_used: impl Fn(RuleInfo<'_>) -> bool,
    ) -> Option<Diagnostic> {
        let (file, package) = (self.library.file(module), self.package(module));
        let has = |name: &str| self.library.rules(module).any(|r| r.name == name && !is_used(r));
        let is_trivys = TRIVY_ROOTS.iter().any(|root| package.starts_with(root));
        let is_check = self.library.rules(module).any(|rule| checks::is_finding_rule(rule.name));
        let (is_own, is_idle) =
            (module >= self.of_checks, !self.library.rules(module).any(&is_used));
        let unread = |level, why: &str, help: &str| {
            let problem = Problem::new(format!("nothing reads this module: {why}"));
            Diagnostic { rule: rule::UNREAD_MODULE, level, problem: problem.with_help(help) }
        };
        let fault = if is_own && is_check && is_idle {
            // A ConfigMap holds checks beside exceptions, and either may be all that is wanted.
            let level = if file.part.is_some() { Level::Warning } else { Level::Error };
            unread(level, "it holds a check", "give it to `--checks`")
        } else if has("exception") && (is_own || is_trivys || !may_be_helper) {
            let message = format!("no check has the package `{package}`");
            let help = package_help(&package, self.checks.catalog());
            // Among checks, a library may give that name to a rule of its own.
            let level = if is_own || is_trivys { Level::Error } else { Level::Warning };
            Diagnostic { level, ..terms::fault(rule::UNKNOWN_CHECK, message, help) }
        } else if !is_own || !is_idle || self.library.rules(module).next().is_none() {
            return None;
        } else if has("ignore") {
            unread(Level::Error, "an ignore policy has another package", "write `package trivy`")
        } else if may_be_helper || file.part.as_ref().is_some_and(|id| id.contains("#library.")) {
            return None;
        } else {
            let help = "an exception is a rule called `exception` in a check's package, or `ignore` in `trivy`";
            unread(Level::Error, "it has no exception, and none uses it", help)
        };
        Some(terms::placed(fault, Some(&file.name), self.library.package_position(module)))
    }
}

fn package_help(package: &str, catalog: &Catalog) -> String {
    let id = package.rsplit('.').next().unwrap_or_default();
    let named = catalog.resolve(id).ok().map(|index| &catalog[index]);
    let named = named.or_else(|| terms::renumbered(catalog, id));
    let packages = catalog.iter().map(|(_, check)| (&*check.package, check));
    match named.or_else(|| crate::spelling::nearest(package, packages)) {
        Some(check) => format!("did you mean `{}`, the package of `{}`?", check.package, check.id),
        None => "use the package of a built-in check, or of one given to `--checks`".to_owned(),
    }
}

/// The data with `namespaces`, the packages of the checks.
fn with_namespaces(data: &OwnedValue, catalog: &Catalog) -> OwnedValue {
    OwnedValue::build(|arena| {
        let packages = arena.set(catalog.iter().map(|(_, check)| arena.string(&check.package)));
        let packages = Value::Array(packages.as_items().unwrap_or_default());
        arena.object(
            arena.copy(data.get()).children().chain([(Value::String("namespaces"), packages)]),
        )
    })
}

/// A module's short name: that of its file or of its key in a ConfigMap.
fn title(file: &SourceFile) -> &str {
    let name = file.id().rsplit(['/', '#']).next().unwrap_or_default();
    let name = name.strip_suffix(".rego").unwrap_or(name);
    name.strip_prefix("policy.").unwrap_or(name)
}

/// The text of the comment with which `lines` end.
fn comment(lines: &[&str]) -> String {
    let is_comment = |line: &&&str| line.trim_start().starts_with('#');
    let own = &lines[lines.len() - lines.iter().rev().take_while(is_comment).count()..];
    let texts = own.iter().map(|line| line.trim_start().trim_start_matches('#').trim());
    let texts =
        texts.filter(|text| !["", "METADATA"].contains(text) && !text.starts_with("regal "));
    texts.collect::<Vec<_>>().join(" ")
}
