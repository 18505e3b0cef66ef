//! A set of modules that see each other, parsed and resolved, from which programs are compiled.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ahash::{AHashMap, AHashSet};
use rayon::prelude::*;

use super::annotation::{Annotations, line_starts};
use super::ast::{self, Mistake, Name};
use super::ir::Program;
use super::resolve::{Globals, resolve};
use super::tree::{DefinitionId, NodeId, Shape, Tree, name_of};
use super::{lower, parse};
use crate::value::{OwnedValue, Value};
use crate::{Position, Problem};

/// Fewer rules than this are not worth handing to another thread.
const RULES_PER_TASK: usize = 512;

/// The most characters of a line that an error shows.
const MAX_EXCERPT: usize = 200;

/// A file's name, as users should see it, and its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub name: Arc<str>,
    pub text: Cow<'static, str>,
    /// Which of its file's modules it is, where a file holds several, as a ConfigMap does.
    pub part: Option<Arc<str>>,
}

impl SourceFile {
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), text: text.into(), part: None }
    }

    /// What tells it from every other module.
    pub fn id(&self) -> &Arc<str> {
        self.part.as_ref().unwrap_or(&self.name)
    }
}

/// What a program is asked to evaluate.
#[derive(Clone, Debug)]
pub enum Entry {
    /// The document at these keys below `data`.
    Path(Vec<OwnedValue>),
    /// A rule.
    Node(NodeId),
    /// One definition of a rule, as if it were the only one.
    Definition(NodeId, DefinitionId),
}

impl Entry {
    /// Reads a reference such as `data.main.deny` or `data.limits["a-b"][0]`.
    pub fn parse(reference: &str) -> Result<Self, Problem> {
        let (mut module, mistake) = parse::parse(&format!("package query\n{reference} := true"));
        match (mistake, module.rules.pop(), module.rules.is_empty()) {
            (None, Some(mut rule), true) if rule.keys.is_empty() && rule.parameters.is_empty() => {
                if rule.path[0].get() == Value::String("data") {
                    rule.path.remove(0);
                }
                Ok(Self::Path(rule.path))
            }
            _ => Err(Problem::new(format!("`{reference}` is not a rule's path"))
                .with_help("write one such as `data.main.deny`")),
        }
    }

    pub fn path<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Path(names.into_iter().map(|name| OwnedValue::new(Value::String(name))).collect())
    }
}

/// A definition of a rule whose head starts with `name`.
#[derive(Clone, Copy, Debug)]
pub struct RuleInfo<'l> {
    pub name: &'l str,
    pub node: NodeId,
    pub definition: DefinitionId,
    pub shape: Shape,
    pub default: bool,
    pub position: Position,
}

#[derive(Debug)]
struct Module {
    file: SourceFile,
    syntax: ast::Module,
    /// Why it did not parse.
    mistake: Option<Mistake>,
    /// Why some of its rules did not resolve.
    unresolved: AHashMap<usize, Mistake>,
    line_starts: OnceLock<Vec<usize>>,
}

#[derive(Debug)]
pub struct Library {
    modules: Vec<Module>,
    tree: Tree,
}

impl Library {
    /// A mistake in a module breaks the rules that depend on it, and no others.
    pub fn new(files: Vec<SourceFile>) -> Self {
        Self::with_fallbacks(files, Vec::new())
    }

    /// As [`Self::new`], followed by each fallback whose package the files do not define.
    pub fn with_fallbacks(mut files: Vec<SourceFile>, fallbacks: Vec<SourceFile>) -> Self {
        let given = files.len();
        files.extend(fallbacks);
        let mut modules: Vec<_> = files.into_par_iter().map(Module::parse).collect();
        for fallback in modules.split_off(given) {
            if !modules.iter().any(|module| module.syntax.package == fallback.syntax.package) {
                modules.push(fallback);
            }
        }
        Self::of(modules)
    }

    fn of(mut modules: Vec<Module>) -> Self {
        let tree =
            Tree::new(modules.iter().map(|module| (&module.syntax, module.mistake.as_ref())));
        let mut names = AHashMap::<NodeId, AHashSet<Name>>::new();
        for (index, module) in modules.iter().enumerate() {
            let heads = module.syntax.rules.iter().filter_map(|rule| rule.path[0].as_shared_str());
            names.entry(tree.package(index)).or_default().extend(heads);
        }
        for (index, module) in modules.iter_mut().enumerate() {
            let package = tree.package(index);
            let ast::Module { imports, rules, .. } = &mut module.syntax;
            let globals = Globals {
                tree: &tree,
                package,
                rules: &names[&package],
                imports,
                annotations: &Annotations::new(&module.file.text),
            };
            let rules = rules.par_iter_mut().enumerate().with_min_len(RULES_PER_TASK);
            let mistakes =
                rules.filter_map(|(index, rule)| Some((index, resolve(rule, globals).err()?)));
            module.unresolved = mistakes.collect::<Vec<_>>().into_iter().collect();
        }
        Self { modules, tree }
    }

    /// Lowers the entries and all that they use. An entry that cannot run is
    /// [broken](Program::broken). Earlier entries have the first claim on the limits of size.
    pub fn compile(&self, data: &OwnedValue, entries: &[Entry]) -> Program {
        lower::lower(self, Some(data), entries)
    }

    /// As [`Self::compile`], for data that [`Program::with_data`] gives later.
    pub fn compile_before_data(&self, entries: &[Entry]) -> Program {
        lower::lower(self, None, entries)
    }

    /// Every mistake in the modules, whether or not anything uses the rule that has it.
    pub fn problems(&self) -> Vec<Problem> {
        let entries = self.rules_apart_from(None);
        self.problems_in(&self.compile(&OwnedValue::default(), &entries))
    }

    /// An entry for every rule, less those with a name that another reader compiles.
    pub(crate) fn rules_apart_from(&self, name: Option<&str>) -> Vec<Entry> {
        let is_named = |node: NodeId| {
            name.is_some() && self.tree[node].path.last().and_then(|key| key.get().as_str()) == name
        };
        let rules =
            self.tree.ids().filter(|&node| self.tree[node].shape.is_some() && !is_named(node));
        rules.map(Entry::Node).collect()
    }

    /// What did not parse, and what breaks the entry points of a program.
    pub(crate) fn problems_in(&self, program: &Program) -> Vec<Problem> {
        let entries = 0..program.entries.len();
        let broken = entries.filter_map(|entry| Some(Problem::clone(program.broken(entry)?)));
        let unparsed = (0..self.len()).filter_map(|module| self.parse_problem(module));
        let mut problems: Vec<_> = broken.chain(unparsed).collect();
        problems.sort();
        problems.dedup();
        problems
    }

    /// A warning for each name below `data.lib` that a module reads and nothing defines.
    pub fn dangling_references(&self, module: usize, data: Value<'_>) -> Vec<Problem> {
        let is_stored = |path: &[OwnedValue]| {
            path.iter().try_fold(data, |value, key| value.get(key.get())).is_some()
        };
        let mut seen = AHashSet::new();
        let references = self.modules[module].syntax.rules.iter().flat_map(|rule| &rule.dangling);
        let warning = |(at, path): &(Position, Vec<OwnedValue>)| {
            let message = format!("nothing defines `{}`, so it is always undefined", name_of(path));
            self.problem(module, &Mistake::new(*at, message))
                .with_help("check its spelling, or give its library to `--checks` too")
        };
        references.filter(|(_, path)| !is_stored(path) && seen.insert(path)).map(warning).collect()
    }

    /// The keys that a definition's head starts with.
    pub fn head(&self, id: DefinitionId) -> impl Iterator<Item = &str> {
        self.definition(id).path.iter().map_while(|key| key.get().as_str())
    }

    pub fn parse_problem(&self, module: usize) -> Option<Problem> {
        self.modules[module].mistake.as_ref().map(|mistake| self.problem(module, mistake))
    }

    /// The number of modules. They keep the order in which they were given.
    pub fn len(&self) -> usize {
        self.modules.len()
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty()
    }

    pub fn file(&self, module: usize) -> &SourceFile {
        &self.modules[module].file
    }

    /// The names in a module's `package` line; none if it could not be read.
    pub fn package(&self, module: usize) -> impl Iterator<Item = &str> + Clone {
        self.modules[module].syntax.package.iter().map(|name| &**name)
    }

    pub fn package_position(&self, module: usize) -> Option<Position> {
        self.modules[module].syntax.package_at
    }

    pub fn rules(&self, module: usize) -> impl Iterator<Item = RuleInfo<'_>> {
        self.modules[module].syntax.rules.iter().enumerate().filter_map(move |(index, rule)| {
            let mut keys = rule.path.iter();
            let node =
                keys.try_fold(self.tree.package(module), |node, key| self.tree.child(node, key))?;
            Some(RuleInfo {
                name: rule.path[0].get().as_str()?,
                node,
                definition: DefinitionId { module, rule: index },
                shape: Shape::of(rule),
                default: rule.default,
                position: rule.at,
            })
        })
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(super) fn definition(&self, id: DefinitionId) -> &ast::Rule {
        &self.modules[id.module].syntax.rules[id.rule]
    }

    pub(super) fn resolved(&self, id: DefinitionId) -> Result<&ast::Rule, Mistake> {
        let mistake = self.modules[id.module].unresolved.get(&id.rule);
        mistake.map_or(Ok(self.definition(id)), |mistake| Err(mistake.clone()))
    }

    pub(super) fn problem(&self, module: usize, mistake: &Mistake) -> Problem {
        let file = self.file(module);
        let starts = self.modules[module].line_starts.get_or_init(|| line_starts(&file.text));
        let start = starts.get(mistake.at.line.saturating_sub(1) as usize);
        let line = start.and_then(|&start| file.text[start..].lines().next());
        let excerpt = line.map(|line| line.chars().take(MAX_EXCERPT).collect());
        Problem { excerpt, ..Problem::new(&mistake.message) }
            .in_file(file.name.clone())
            .at(mistake.at)
    }
}

impl Module {
    fn parse(file: SourceFile) -> Self {
        let (syntax, mistake) = super::chunks::parse(&file.text);
        Self { file, syntax, mistake, unresolved: AHashMap::new(), line_starts: OnceLock::new() }
    }
}
