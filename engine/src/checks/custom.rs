//! Finds the checks in users' modules, by Trivy's conventions and by conftest's.

use std::collections::BTreeMap;

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;

use super::{CheckSources, foreign, idle, library_for, metadata};
use crate::rego::annotation::{Annotations, is_for_document};
use crate::rego::{Context, Entry, Library, Limits, Machine, Program, RuleInfo, Shape};
use crate::value::{Arena, OwnedValue, Value};
use crate::{Check, Problem, Severity};

/// A rule yields findings if it has one of these names, alone or before `_`.
const FINDING_RULES: [&str; 3] = ["deny", "violation", "warn"];

/// The rules that give a package's metadata and its input's.
const METADATA_RULES: [&str; 2] = ["__rego_metadata__", "__rego_input__"];

/// Users' modules, and the checks in them.
pub(super) struct Loaded {
    pub library: Library,
    /// All of their rules but the exceptions, which have a compiler of their own.
    pub program: Program,
    pub drafts: Vec<Draft>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// A check's metadata, and the program's entry point for each of its `rules`.
pub(super) struct Draft {
    pub check: Check,
    pub entries: Vec<usize>,
}

pub(super) fn load(sources: &CheckSources, data: &OwnedValue) -> Loaded {
    let modules = sources.modules.iter().filter(|module| !module.name.ends_with("_test.rego"));
    let mut modules: Vec<_> = modules.cloned().collect();
    modules.sort_by(|a, b| a.name.cmp(&b.name));
    let given = modules.len();
    let library = library_for(modules);
    let mut by_name = BTreeMap::<String, Vec<usize>>::new();
    for module in 0..given {
        let name = library.package(module).collect::<Vec<_>>().join(".");
        by_name.entry(name).or_default().push(module);
    }
    let mut entries = Vec::new();
    let packages: BTreeMap<_, _> = (by_name.iter())
        .map(|(name, modules)| (name, Package::new(name, modules, &library, sources, &mut entries)))
        .collect();
    // The rest are lowered to find their mistakes. They come last, so that one which passes a limit
    // of the program breaks no check.
    entries.extend(library.rules_apart_from(Some("exception")));
    let program = library.compile(data, &entries);

    let mut errors = library.problems_in(&program);
    let (mut drafts, mut warnings) = (Vec::new(), Vec::new());
    let mut accounted_for = AHashSet::new();
    for package @ Package { name, modules, .. } in packages.values() {
        let arena = Arena::new();
        let metadata = package.metadata(&program, &arena).unwrap_or_else(|problem| {
            errors.push(problem);
            Value::Null
        });
        if let Some(kind) = metadata::foreign_type(metadata) {
            warnings.push(
                package.problem(format!("`{name}` never runs: it is a check for `{kind}` input")),
            );
            let own = |problem: &Problem| {
                // The modules of a ConfigMap share a name, and those of other packages still count.
                let files = modules.iter().map(|&module| library.file(module));
                files
                    .filter(|file| file.part.is_none())
                    .any(|f| problem.file.as_ref() == Some(&f.name))
            };
            errors.retain(|problem| !own(problem));
            accounted_for.insert(*name);
        } else if !metadata::is_set(metadata, "library") {
            drafts.extend(package.drafts(metadata, &mut errors));
        }
    }
    for (draft, input) in foreign::inputs(&library, &program, &drafts) {
        let check = &mut drafts[draft].check;
        check.enabled = false;
        let problem = packages[&check.package]
            .problem(format!("`{}` never runs: it reads {input}", check.id));
        warnings.push(problem.with_help("read the object itself from `input`, as in `input.kind`"));
    }

    let mut owners = AHashMap::new();
    for Draft { check, .. } in &drafts {
        if let Some(other) = owners.insert(&check.id, &check.package) {
            let message =
                format!("`{other}` and `{}` both have the ID `{}`", check.package, check.id);
            warnings.push(
                Problem::new(message).with_help("exceptions for that ID reach only one of them"),
            );
        }
    }
    let unaccounted = packages.values().filter(|package| !accounted_for.contains(package.name));
    let modules = unaccounted.flat_map(|package| package.modules.iter().copied());
    warnings.extend(modules.clone().flat_map(|m| library.dangling_references(m, data.get())));
    warnings.extend(idle::warnings(&library, &program, &entries, modules, &drafts));
    Loaded { library, program, drafts, errors, warnings }
}

pub fn is_finding_rule(name: &str) -> bool {
    let suffix = |start: &&str| name.strip_prefix(*start);
    FINDING_RULES
        .iter()
        .filter_map(suffix)
        .any(|suffix| suffix.is_empty() || suffix.starts_with('_'))
}

/// A rule's own metadata over its package's. The ID that it would have had stays as an alias.
fn overlaid(own: Check, inherited: Check) -> Check {
    let or = |own: String, inherited| if own.is_empty() { inherited } else { own };
    let former = (!own.id.is_empty()).then(|| inherited.id.clone());
    Check {
        id: or(own.id, inherited.id),
        aliases: own.aliases.into_iter().chain(inherited.aliases).chain(former).collect(),
        severity: own.severity,
        title: or(own.title, inherited.title),
        description: or(own.description, inherited.description),
        remediation: or(own.remediation, inherited.remediation),
        url: own.url.or(inherited.url),
        kinds: if own.kinds.is_empty() { inherited.kinds } else { own.kinds },
        enabled: own.enabled && inherited.enabled,
        ..inherited
    }
}

struct Package<'a> {
    name: &'a str,
    modules: &'a [usize],
    library: &'a Library,
    sources: &'a CheckSources,
    /// The entry point of each rule that gives findings or metadata.
    entries: BTreeMap<&'a str, usize>,
}

impl<'p> Package<'p> {
    /// Adds the entries that it needs to those of the program.
    fn new(
        name: &'p str,
        modules: &'p [usize],
        library: &'p Library,
        sources: &'p CheckSources,
        entries: &mut Vec<Entry>,
    ) -> Self {
        let mut package = Self { name, modules, library, sources, entries: BTreeMap::new() };
        let of_metadata =
            package.rules().map(|it| it.name).filter(|it| METADATA_RULES.contains(it));
        for rule in package.finding_rules().chain(of_metadata) {
            package.entries.entry(rule).or_insert_with(|| {
                entries.push(Entry::path(library.package(modules[0]).chain([rule])));
                entries.len() - 1
            });
        }
        package
    }

    fn problem(&self, message: String) -> Problem {
        let first = self.modules[0];
        Problem::new(message)
            .in_file(self.library.file(first).name.clone())
            .at(self.library.package_position(first))
    }

    fn rules(&self) -> impl Iterator<Item = RuleInfo<'p>> + use<'p> {
        let library = self.library;
        self.modules.iter().flat_map(|&module| library.rules(module))
    }

    /// The package's annotation if that has an ID, else its `__rego_metadata__` if it has one.
    fn metadata<'a>(&self, program: &'a Program, arena: &'a Arena) -> Result<Value<'a>, Problem> {
        let mut annotation = None;
        for &module in self.modules {
            annotation = annotation.or(metadata::annotation(self.library.file(module), arena)?);
        }
        let has_id =
            annotation.is_some_and(|annotation| annotation.at(&["custom", "id"]).is_some());
        if has_id || !self.entries.contains_key(METADATA_RULES[0]) {
            return Ok(annotation.unwrap_or(Value::Null));
        }
        let context = Context::new(arena, Timestamp::UNIX_EPOCH, Limits::default());
        let mut machine = Machine::new(program, None, context);
        let [own, input] = METADATA_RULES.map(|name| {
            machine.detached(&program.rules[program.entries[*self.entries.get(name)?].0]).ok()?
        });
        let own = own.and_then(Value::as_entries).unwrap_or_default();
        Ok(arena
            .object(own.iter().copied().chain(input.map(|input| (Value::String("input"), input)))))
    }

    /// One check for a package with an ID, as in Trivy; else one for each rule, as in conftest.
    fn drafts(&self, metadata: Value<'_>, errors: &mut Vec<Problem>) -> Vec<Draft> {
        let file = self.library.file(self.modules[0]);
        let mut check = metadata::check(metadata, file).unwrap_or_else(|problem| {
            errors.push(problem);
            Check { enabled: true, ..Check::default() }
        });
        check.package = self.name.to_owned();
        let names = Vec::from_iter(self.entries.keys().copied().filter(|it| is_finding_rule(it)));
        let draft = |check: Check, rules: &[&str]| Draft {
            entries: rules.iter().map(|rule| self.entries[rule]).collect(),
            check: Check {
                title: if check.title.is_empty() { check.id.clone() } else { check.title },
                kinds: self.confined(check.kinds, rules),
                rules: rules.iter().map(|&rule| rule.to_owned()).collect(),
                ..check
            },
        };
        if !check.id.is_empty() {
            return Vec::from_iter((!names.is_empty()).then(|| draft(check, &names)));
        }
        let of_module =
            |&module: &usize| (module, Annotations::new(&self.library.file(module).text));
        let annotations = self.modules.iter().map(of_module).collect();
        let of_rule = |&rule: &&str| {
            let implied = if rule.starts_with("warn") { Severity::Low } else { Severity::High };
            let severity =
                if check.severity == Severity::Unknown { implied } else { check.severity };
            let inherited =
                Check { id: format!("{}.{rule}", self.name), severity, ..check.clone() };
            let own =
                self.annotated(rule, &annotations, inherited.clone()).unwrap_or_else(|problem| {
                    errors.push(problem);
                    inherited
                });
            draft(own, &[rule])
        };
        names.iter().map(of_rule).collect()
    }

    /// The check with what the `METADATA` above its rule states. Of definitions that each have
    /// their own, only the highest severity counts.
    fn annotated(
        &self,
        rule: &str,
        annotations: &AHashMap<usize, Annotations<'_>>,
        mut check: Check,
    ) -> Result<Check, Problem> {
        let definitions: Vec<_> =
            self.rules().filter(|own| own.name == rule && !own.default).collect();
        let (arena, inherited, mut highest) = (Arena::new(), check.severity, Severity::Unknown);
        for definition in &definitions {
            let module = definition.definition.module;
            let file = self.library.file(module);
            let found = annotations[&module].of_rule(definition.position, &arena);
            let annotation =
                found.map_err(|problem| problem.in_file(file.name.clone()))?.unwrap_or(Value::Null);
            let own = metadata::check(annotation, file)?;
            let severity = if own.severity == Severity::Unknown { inherited } else { own.severity };
            highest = highest.max(severity);
            if definitions.len() == 1 || is_for_document(annotation) {
                return Ok(overlaid(Check { severity, ..own }, check));
            }
            check.severity = highest;
        }
        Ok(check)
    }

    /// With a name for each definition.
    fn finding_rules(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let Self { name, modules, library, .. } = *self;
        let rules = self.rules().filter(|rule| !matches!(rule.shape, Shape::Function { .. }));
        // A module that did not parse has no rules, but its check must not vanish from reports.
        let unparsed = (modules.iter())
            .filter(|&&module| !name.is_empty() && library.parse_problem(module).is_some());
        let guesses = unparsed
            .flat_map(|&module| library.file(module).text.lines())
            .filter_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        rules.map(|rule| rule.name).chain(guesses).filter(|name| is_finding_rule(name))
    }

    /// The kinds stated for the files that define these rules, where the metadata states none.
    fn confined(&self, own: Vec<String>, rules: &[&str]) -> Vec<String> {
        if !own.is_empty() {
            return own;
        }
        let defining = self.modules.iter().filter(|&&module| {
            self.library.parse_problem(module).is_some()
                || self.library.rules(module).any(|rule| rules.contains(&rule.name))
        });
        let stated =
            defining.map(|&module| self.sources.kinds_by_file.get(self.library.file(module).id()));
        let stated: Option<Vec<_>> = stated.collect();
        metadata::kinds(stated.into_iter().flatten().flatten().map(String::as_str))
    }
}
