//! `with`: what each statement replaces, known while its rules are lowered.

use std::sync::Arc;

use super::Lowerer;
use super::body::{Blocked, BodyLowerer, Lowered};
use crate::Position;
use crate::rego::ast::{Callee, Term, With};
use crate::rego::ir::{Expr, Rule, RuleId, RuleKind, Stmt, WorldId};
use crate::rego::tree::{DefinitionId, NodeId, Tree};
use crate::value::OwnedValue;

/// The most `with` statements that may be in force at once.
const MAX_DEPTH: usize = 32;

/// Each is lowered again for every one around it, so their number can double with each level.
const MAX_NESTED: usize = 20_000;

/// The replacements in force where code is lowered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub world: Option<WorldId>,
    /// Inside a replacement function, as in OPA, no function is replaced.
    pub in_mock: bool,
}

#[derive(Clone, Default)]
pub struct World {
    input: Option<RuleId>,
    data: Option<RuleId>,
    /// Packages and rules that the data stands in for.
    replaced: Vec<NodeId>,
    mocks: Vec<(Callee, Mock)>,
    /// The statements that led here. One that comes round again is recursion.
    origins: Vec<(DefinitionId, Position)>,
}

#[derive(Clone, Copy)]
pub enum Mock {
    Function(Callee),
    Value(RuleId),
}

impl Lowerer<'_> {
    fn world(&self, scope: Scope) -> Option<&World> {
        scope.world.map(|id| &self.worlds[id.0])
    }

    pub(super) fn input(&self, scope: Scope) -> Expr {
        self.world(scope).and_then(|world| world.input).map_or(Expr::Input, Expr::Rule)
    }

    pub(super) fn base_data(&self, scope: Scope) -> Expr {
        let supplied = self.world(scope).and_then(|world| world.data);
        supplied.map_or_else(|| self.data.clone(), Expr::Rule)
    }

    pub(super) fn is_replaced(&self, node: NodeId, scope: Scope) -> bool {
        let covers = |above: &NodeId| self.tree[node].path.starts_with(&self.tree[*above].path);
        self.world(scope).is_some_and(|world| world.replaced.iter().any(covers))
    }

    pub(super) fn mock(&self, callee: Callee, scope: Scope) -> Option<Mock> {
        let mocks = &self.world(scope).filter(|_| !scope.in_mock)?.mocks;
        mocks.iter().rev().find(|(target, _)| *target == callee).map(|(_, mock)| *mock)
    }
}

impl BodyLowerer<'_, '_> {
    /// Emits the statements that set a new world up, and gives the scope inside it.
    pub(super) fn enter_world(&mut self, withs: &[With]) -> Lowered<Scope> {
        let mut world = self.program.world(self.scope).cloned().unwrap_or_default();
        if world.origins.contains(&(self.definition, self.at)) {
            return Err(self.mistake("this statement depends on itself, and Rego has no recursion"));
        }
        let depth = world.origins.len();
        self.program.nested_worlds += usize::from(depth > 0);
        if depth >= MAX_DEPTH || depth > 0 && self.program.nested_worlds > MAX_NESTED {
            return Err(self.mistake("too many `with` statements are reached through other ones"));
        }
        world.origins.push((self.definition, self.at));
        if self.scope.in_mock {
            world.mocks.clear();
        }
        for with in withs {
            self.replace(with, &mut world)?;
        }
        let id = WorldId(self.program.worlds.len());
        self.program.worlds.push(world);
        self.output.push(Stmt::Forget(id));
        Ok(Scope { world: Some(id), in_mock: false })
    }

    fn replace(&mut self, with: &With, world: &mut World) -> Lowered {
        let (root, keys) = with.target.as_ref();
        if let (Term::Function(target), Term::Function(mock)) = (root, &with.value) {
            world.mocks.push((*target, Mock::Function(*mock)));
            return Ok(());
        }
        let value = self.value(&with.value)?;
        let value = self.spill(value);
        let path: Option<Vec<_>> =
            keys.iter().map(|key| key.as_const().map(OwnedValue::new)).collect();
        let path = path.ok_or_else(|| self.mistake("`with` needs a constant path"))?;
        match root {
            Term::Function(target) => world.mocks.push((*target, Mock::Value(self.supply(value)))),
            Term::Input => {
                let input = world.input.map_or(Expr::Input, Expr::Rule);
                world.input = Some(self.supply(upsert(input, &path, value)));
            }
            _ => {
                world.replaced.extend(self.replaced_node(&path)?);
                let data =
                    world.data.map_or_else(|| self.program.base_data(Scope::default()), Expr::Rule);
                world.data = Some(self.supply(upsert(data, &path, value)));
            }
        }
        Ok(())
    }

    fn replaced_node(&self, path: &[OwnedValue]) -> Result<Option<NodeId>, Blocked> {
        let (tree, mut node) = (self.program.tree, Tree::ROOT);
        for key in path {
            if tree[node].shape.is_some() {
                return Err(self.mistake("`with` cannot replace a part of a rule's value"));
            }
            let Some(child) = tree.child(node, key) else { return Ok(None) };
            node = child;
        }
        Ok(Some(node))
    }

    fn supply(&mut self, value: Expr) -> RuleId {
        let id = self.program.add(Some(Rule::new(Arc::default(), RuleKind::Supplied)));
        self.output.push(Stmt::Supply(id, value));
        id
    }
}

/// `base` with `value` at `path`.
fn upsert(base: Expr, path: &[OwnedValue], value: Expr) -> Expr {
    let Some((key, below)) = path.split_first() else { return value };
    let inner = upsert(base.clone().index(Expr::Const(key.clone())), below, value);
    Expr::Overlay(Box::new(base), vec![(key.clone(), inner)])
}
