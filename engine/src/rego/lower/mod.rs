//! Pass 3: resolved syntax to IR, for the rules that the entry points reach.

mod body;
mod document;
mod literal;
mod term;
mod world;

use std::sync::Arc;

use ahash::AHashMap;

use self::body::BodyLowerer;
use self::world::{Scope, World};
use super::ast::{Form, Mistake};
use super::ir::{Expr, Program, Rule, RuleId, RuleKind, Site};
use super::library::{Entry, Library};
use super::link::link;
use super::tree::{DefinitionId, NodeId, Shape, Tree};
use crate::Problem;
use crate::value::OwnedValue;

/// Each `with` lowers the rules that it reaches again, so nested ones can multiply.
const MAX_RULES: usize = 500_000;

const LATE_DATA: RuleId = RuleId(0);

/// Without data, the rule that is to hold it is one more entry point.
pub fn lower(library: &Library, data: Option<&OwnedValue>, entries: &[Entry]) -> Program {
    let mut lowerer = Lowerer {
        library,
        tree: library.tree(),
        data: data.cloned().map_or(Expr::Rule(LATE_DATA), Expr::Const),
        rules: vec![Some(Rule::new(Arc::default(), RuleKind::Supplied))],
        instances: AHashMap::new(),
        pending: Vec::new(),
        worlds: Vec::new(),
        nested_worlds: 0,
    };
    // The limits are the whole program's. Each entry is finished before the next is begun, so that
    // it cannot be broken by one that comes later.
    let finish = |entry| {
        let entry = lowerer.entry(entry);
        while let Some((id, node, scope)) = lowerer.pending.pop() {
            lowerer.rules[id.0] = Some(lowerer.rule(node, None, scope));
        }
        entry
    };
    let mut entries: Vec<_> = entries.iter().map(finish).collect();
    entries.extend(data.is_none().then_some(LATE_DATA));
    link(lowerer.rules, &entries, lowerer.worlds.len())
}

struct Lowerer<'l> {
    library: &'l Library,
    tree: &'l Tree,
    data: Expr,
    /// None while a rule is pending.
    rules: Vec<Option<Rule>>,
    instances: AHashMap<(NodeId, Scope), RuleId>,
    pending: Vec<(RuleId, NodeId, Scope)>,
    worlds: Vec<World>,
    nested_worlds: usize,
}

impl Lowerer<'_> {
    fn add(&mut self, rule: Option<Rule>) -> RuleId {
        self.rules.push(rule);
        RuleId(self.rules.len() - 1)
    }

    fn entry(&mut self, entry: &Entry) -> RuleId {
        let rule = match entry {
            Entry::Node(node) => return self.instance(*node, Scope::default()),
            Entry::Definition(node, only) => self.rule(*node, Some(*only), Scope::default()),
            Entry::Path(path) => {
                let keys: Vec<_> = path.iter().cloned().map(Some).collect();
                let (document, used) = self.data_prefix(&keys, Scope::default());
                let value =
                    path[used..].iter().cloned().map(Expr::Const).fold(document, Expr::index);
                Rule::of_value(Arc::default(), value)
            }
        };
        self.add(Some(rule))
    }

    /// The rule at `node` as it is in `scope`.
    fn instance(&mut self, node: NodeId, scope: Scope) -> RuleId {
        if let Some(&id) = self.instances.get(&(node, scope)) {
            return id;
        }
        let id = self.add(None);
        self.instances.insert((node, scope), id);
        self.pending.push((id, node, scope));
        id
    }

    fn rule(&mut self, node: NodeId, only: Option<DefinitionId>, scope: Scope) -> Rule {
        let first = only.or(self.tree[node].definitions.first().copied());
        let site = Arc::new(Site {
            name: self.tree[node].name(),
            node: Some(node),
            file: first.map(|first| self.library.file(first.module).name.clone()),
            position: first.map(|first| self.library.definition(first).at),
        });
        let kind = match self.tree[node].shape {
            Some(Shape::Function { .. }) => RuleKind::Function,
            Some(Shape::Set) => RuleKind::Set,
            Some(Shape::Object) => RuleKind::Object,
            Some(Shape::Single) | None => RuleKind::Single,
        };
        let mut rule = Rule { world: scope.world, ..Rule::new(site, kind) };
        match self.fill(&mut rule, node, only, scope) {
            Ok(()) => rule,
            Err(problem) => Rule::new(rule.site, RuleKind::Broken(Arc::new(*problem))),
        }
    }

    /// Adds the node's definitions. An object with computed keys also takes in those of the rules
    /// below it, since any of them may land in the same place.
    fn fill(
        &mut self,
        rule: &mut Rule,
        top: NodeId,
        only: Option<DefinitionId>,
        scope: Scope,
    ) -> Result<(), Box<Problem>> {
        let (tree, library) = (self.tree, self.library);
        let mut nodes = vec![top];
        while let Some(node) = nodes.pop() {
            if let Some((module, mistake)) = &tree[node].broken {
                return Err(library.problem(*module, mistake).into());
            }
            if node != top && matches!(tree[node].shape, Some(Shape::Function { .. })) {
                continue;
            }
            nodes.extend(&tree[node].children);
            let prefix = &tree[node].path[tree[top].path.len()..];
            let definitions =
                only.as_ref().map_or(&tree[node].definitions[..], std::slice::from_ref);
            for &id in definitions {
                self.define(rule, id, prefix, scope).map_err(|m| library.problem(id.module, &m))?;
            }
            if only.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn define(
        &mut self,
        rule: &mut Rule,
        id: DefinitionId,
        prefix: &[OwnedValue],
        scope: Scope,
    ) -> Result<(), Mistake> {
        let source = self.library.resolved(id)?;
        let refuse = |message: &str| Err(Mistake::new(source.at, message));
        if self.rules.len() > MAX_RULES {
            return refuse("the rules are too many, counting those that each `with` reaches");
        }
        let mut branches = Vec::with_capacity(source.branches.len());
        for branch in &source.branches {
            let mut lowerer = BodyLowerer::new(self, id, source, scope);
            let mut lowered = lowerer.branch(branch)?;
            rule.slots = rule.slots.max(lowerer.slots());
            lowered.keys.splice(0..0, prefix.iter().cloned().map(Expr::Const));
            lowered.member = source.form == Form::Member;
            branches.push(lowered);
        }
        match (source.default, &rule.kind, &rule.default) {
            (false, ..) => rule.definitions.push(branches),
            (true, RuleKind::Object, _) => {
                return refuse("a default cannot lie under a computed key");
            }
            (true, _, Some(_)) => return refuse("this rule has a default already"),
            (true, _, None) => rule.default = branches.pop(),
        }
        Ok(())
    }
}
