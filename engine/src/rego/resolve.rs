//! Pass 2: names to what they mean. Variables get slots, rules and imports become paths below
//! `data` or `input`, and calls find their functions.

use ahash::{AHashMap, AHashSet};

use super::annotation::{Annotated, Annotations};
use super::ast::{Callee, Import, Literal, LiteralKind, Loop, Mistake, Name, Rule, Term, With};
use super::builtins;
use super::ir::Slot;
use super::tree::{NodeId, Shape, Tree};
use crate::value::{OwnedValue, Value};
use crate::{Position, Problem};

type Resolved<T = ()> = Result<T, Mistake>;

/// The names that a module sees besides its variables.
#[derive(Clone, Copy)]
pub struct Globals<'a> {
    pub tree: &'a Tree,
    pub package: NodeId,
    /// The first name of each rule in the package, whichever module defines it.
    pub rules: &'a AHashSet<Name>,
    pub imports: &'a [Import],
    pub annotations: &'a Annotations<'a>,
}

/// Resolves one definition. A function's arguments take the first slots.
pub fn resolve(rule: &mut Rule, globals: Globals<'_>) -> Resolved {
    let mut resolver = Resolver {
        globals,
        variables: vec![Name::from("_"); rule.parameters.len()],
        scopes: vec![Scope::default()],
        undeclared: AHashMap::new(),
        dangling: Vec::new(),
        at: rule.at,
        annotated: Annotated {
            module: globals.annotations,
            position: rule.at,
            package: &globals.tree[globals.package].path,
            path: &rule.path,
        },
    };
    for (slot, parameter) in rule.parameters.iter_mut().enumerate() {
        resolver.parameter(parameter, slot as Slot)?;
    }
    for branch in &mut rule.branches {
        resolver.scoped(|resolver| {
            resolver.body(&mut branch.body)?;
            resolver.at = rule.at;
            resolver.terms(&mut rule.keys)?;
            resolver.term(&mut branch.value)
        })?;
    }
    (rule.variables, rule.dangling) = (resolver.variables, resolver.dangling);
    Ok(())
}

#[derive(Default)]
struct Scope {
    declared: AHashMap<Name, Slot>,
    used_undeclared: AHashSet<Name>,
}

struct Resolver<'a> {
    globals: Globals<'a>,
    variables: Vec<Name>,
    scopes: Vec<Scope>,
    /// As in OPA, a name that nothing declares is one variable throughout its definition.
    undeclared: AHashMap<Name, Slot>,
    dangling: Vec<(Position, Vec<OwnedValue>)>,
    at: Position,
    annotated: Annotated<'a>,
}

impl Resolver<'_> {
    fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> Resolved) -> Resolved {
        self.scopes.push(Scope::default());
        inside(self)?;
        self.scopes.pop();
        Ok(())
    }

    fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn fresh(&mut self, name: &Name) -> Slot {
        self.variables.push(name.clone());
        (self.variables.len() - 1) as Slot
    }

    fn declared(&self, name: &str) -> Option<Slot> {
        self.scopes.iter().rev().find_map(|scope| scope.declared.get(name).copied())
    }

    fn parameter(&mut self, parameter: &mut Term, slot: Slot) -> Resolved {
        match parameter {
            Term::Name(name, _) if self.declared(name).is_none() => {
                if &**name != "_" {
                    self.scope().declared.insert(name.clone(), slot);
                }
                *parameter = Term::Local(slot);
                Ok(())
            }
            pattern => self.declare(pattern, true),
        }
    }

    /// Declares the variables of a pattern. Only parameters may repeat one.
    fn declare(&mut self, pattern: &mut Term, may_repeat: bool) -> Resolved {
        match pattern {
            Term::Name(name, at) if &**name != "_" => {
                let scope = self.scope();
                let slot = match scope.declared.get(name).copied() {
                    Some(slot) if may_repeat => slot,
                    Some(_) => {
                        return Err(Mistake::new(*at, format!("`{name}` is declared above")));
                    }
                    None if scope.used_undeclared.contains(name) => {
                        return Err(Mistake::new(
                            *at,
                            format!("`{name}` is used before it is declared"),
                        ));
                    }
                    None => self.fresh(name),
                };
                self.scope().declared.insert(name.clone(), slot);
                *pattern = Term::Local(slot);
                Ok(())
            }
            Term::Array(items) => {
                items.iter_mut().try_for_each(|item| self.declare(item, may_repeat))
            }
            Term::Object(parts) => parts.chunks_exact_mut(2).try_for_each(|entry| {
                self.term(&mut entry[0])?;
                self.declare(&mut entry[1], may_repeat)
            }),
            other => self.term(other),
        }
    }

    fn body(&mut self, body: &mut [Literal]) -> Resolved {
        body.iter_mut().try_for_each(|literal| self.literal(literal))
    }

    fn literal(&mut self, literal: &mut Literal) -> Resolved {
        self.at = literal.at;
        literal.withs.iter_mut().try_for_each(|with| self.with(with))?;
        match &mut literal.kind {
            LiteralKind::Test(term) | LiteralKind::Not(term) => self.statement(term)?,
            LiteralKind::Unify(left, right) => {
                self.term(left)?;
                self.term(right)?;
            }
            LiteralKind::Assign(pattern, value) => {
                if !matches!(pattern, Term::Name(..) | Term::Array(_) | Term::Object(_)) {
                    return Err(Mistake::new(literal.at, "`:=` assigns only to variables"));
                }
                self.term(value)?;
                self.declare(pattern, false)?;
                let take = |term: &mut Term| std::mem::replace(term, Term::TRUE);
                literal.kind = LiteralKind::Unify(take(pattern), take(value));
            }
            LiteralKind::Declare(names) => {
                names.iter_mut().try_for_each(|name| self.declare(name, false))?;
            }
            LiteralKind::SomeIn(each) => {
                self.term(&mut each.domain)?;
                self.loop_variables(each)?;
            }
            LiteralKind::Every(each, body) => {
                self.term(&mut each.domain)?;
                self.scoped(|resolver| {
                    resolver.loop_variables(each)?;
                    resolver.body(body)
                })?;
            }
        }
        Ok(())
    }

    fn loop_variables(&mut self, each: &mut Loop) -> Resolved {
        each.key.iter_mut().chain([&mut each.value]).try_for_each(|term| self.declare(term, false))
    }

    /// A call that stands alone may take one more argument, for its result.
    fn statement(&mut self, term: &mut Term) -> Resolved {
        if matches!(term, Term::Call(..)) { self.call(term, 1) } else { self.term(term) }
    }

    fn with(&mut self, with: &mut With) -> Resolved {
        let replaces_function = self.as_function(&mut with.target);
        if !replaces_function {
            // A variable may shadow `input`, and yet the target is the document.
            match &with.target {
                Term::Name(name, _) if &**name == "input" => with.target = Term::Input,
                _ => self.unread(&mut with.target)?,
            }
            if !matches!(with.target.as_ref().0, Term::Input | Term::Data) {
                return Err(Mistake::new(
                    self.at,
                    "`with` replaces only input, data or a function",
                ));
            }
        }
        if !(replaces_function && self.as_function(&mut with.value)) {
            return self.term(&mut with.value);
        }
        match (&with.target, &with.value) {
            (Term::Function(old), Term::Function(new))
                if arity(self.globals.tree, *old) != arity(self.globals.tree, *new) =>
            {
                Err(Mistake::new(self.at, "the replacement takes another number of arguments"))
            }
            _ => Ok(()),
        }
    }

    /// Resolves the term if it names a function.
    fn as_function(&self, term: &mut Term) -> bool {
        let path = dotted(term).filter(|path| self.declared(path[0]).is_none());
        let callee = path.and_then(|path| self.callee(&path));
        let function = |callee: &Callee| match callee {
            Callee::Rule(node) => self.globals.tree[*node].shape != Some(Shape::Single),
            Callee::Builtin(_) => true,
        };
        callee.filter(function).map(|callee| *term = Term::Function(callee)).is_some()
    }

    fn terms(&mut self, terms: &mut [Term]) -> Resolved {
        terms.iter_mut().try_for_each(|term| self.term(term))
    }

    fn term(&mut self, term: &mut Term) -> Resolved {
        self.unread(term)?;
        self.refuse_file_details(term)
    }

    /// Resolves a term that is not read as a whole: a reference's head, or what `with` replaces.
    fn unread(&mut self, term: &mut Term) -> Resolved {
        match term {
            Term::Name(name, _) => *term = self.name(name),
            Term::Ref(head, keys) => {
                self.unread(head)?;
                self.terms(keys)?;
                *term = std::mem::replace(&mut **head, Term::TRUE).extended(std::mem::take(keys));
                self.dangling.extend(self.dangling_path(term).map(|path| (self.at, path)));
            }
            Term::Array(terms) | Term::Set(terms) | Term::Object(terms) => self.terms(terms)?,
            Term::Call(..) => self.call(term, 0)?,
            Term::Comprehension(_, head, body) => self.scoped(|resolver| {
                resolver.body(body)?;
                resolver.terms(head)
            })?,
            Term::Const(_) | Term::Local(_) | Term::Input | Term::Data | Term::Function(_) => {}
        }
        Ok(())
    }

    /// Other tools say in these where an object came from. Undefined, they would pass a check.
    fn refuse_file_details(&self, reference: &Term) -> Resolved {
        let is = |key: &Term, name| key.as_const().and_then(Value::as_str) == Some(name);
        let lacks =
            |path: &[&str]| self.globals.tree.find(Tree::ROOT, path.iter().copied()).is_none();
        let may_reach_file = |keys: &[Term]| match keys.first() {
            Some(key @ Term::Const(_)) => is(key, "file") && lacks(&["conftest", "file"]),
            _ => lacks(&["conftest"]),
        };
        let message = match reference.as_ref() {
            (Term::Data, [tool, keys @ ..]) if is(tool, "conftest") && may_reach_file(keys) => {
                "`data.conftest.file` is not available: Rego sees an object and not its file; \
                to spare some files, write an exception with `files`"
            }
            (_, keys) if keys.iter().any(|key| is(key, "__defsec_metadata")) => {
                "`__defsec_metadata` is not available: Rego sees an object and not its file; \
                to give a finding its line, use `result.new(msg, cause)`"
            }
            _ => return Ok(()),
        };
        Err(Mistake::new(self.at, message))
    }

    /// The start of a reference below `data.lib`, up to the key that no package has.
    fn dangling_path(&self, reference: &Term) -> Option<Vec<OwnedValue>> {
        let (Term::Data, keys) = reference.as_ref() else { return None };
        keys.first()?.as_const().filter(|first| *first == Value::String("lib"))?;
        let (tree, mut node) = (self.globals.tree, Some(Tree::ROOT));
        let mut path = Vec::new();
        for key in keys {
            let Term::Const(key) = key else { return None };
            if node.is_some_and(|node| tree[node].shape.is_some() || tree[node].broken.is_some()) {
                return None;
            }
            node = node.and_then(|node| tree.child(node, key));
            path.push(key.clone());
            if node.is_none() && path.len() > 1 {
                return Some(path);
            }
        }
        None
    }

    fn name(&mut self, name: &Name) -> Term {
        if &**name == "_" {
            return Term::Local(self.fresh(name));
        }
        if let Some(slot) = self.declared(name) {
            return Term::Local(slot);
        }
        if let Some((root, path)) = self.global(name) {
            return root.extended(path.into_iter().map(Term::string));
        }
        self.scope().used_undeclared.insert(name.clone());
        let slot = self.undeclared.get(name).copied().unwrap_or_else(|| self.fresh(name));
        self.undeclared.insert(name.clone(), slot);
        Term::Local(slot)
    }

    /// The root document and the path below it that a name stands for.
    fn global<'n>(&'n self, name: &'n str) -> Option<(Term, Vec<&'n str>)> {
        let root = |name: &str| if name == "input" { Term::Input } else { Term::Data };
        let Globals { tree, package, rules, imports, .. } = self.globals;
        if let Some(import) = imports.iter().rfind(|import| &*import.alias == name) {
            Some((root(&import.path[0]), import.path[1..].iter().map(|name| &**name).collect()))
        } else if rules.contains(name) {
            let package = tree[package].path.iter().filter_map(|key| key.get().as_str());
            Some((Term::Data, package.chain([name]).collect()))
        } else {
            matches!(name, "input" | "data").then(|| (root(name), Vec::new()))
        }
    }

    fn callee(&self, path: &[&str]) -> Option<Callee> {
        let tree = self.globals.tree;
        let node = match self.global(path[0]) {
            Some((Term::Data, start)) => {
                tree.find(Tree::ROOT, start.into_iter().chain(path[1..].iter().copied()))
            }
            Some(_) => None,
            None => return builtins::find(&path.join(".")).map(Callee::Builtin),
        };
        // `f() := 1` defines a plain rule, which may still be called.
        let callable = |node: &NodeId| {
            matches!(tree[*node].shape, Some(Shape::Function { .. } | Shape::Single))
        };
        node.filter(callable).map(Callee::Rule)
    }

    /// The value of a call that OPA's compiler replaces too.
    fn constant_call(&self, name: &str, arguments: usize) -> Option<Result<Term, Problem>> {
        match (name, arguments) {
            ("print", _) => Some(Ok(Term::TRUE)),
            ("rego.metadata.rule", 0) => Some(self.annotated.rule().map(Term::Const)),
            ("rego.metadata.chain", 0) => Some(self.annotated.chain().map(Term::Const)),
            _ => None,
        }
    }

    fn call(&mut self, call: &mut Term, extra_arguments: usize) -> Resolved {
        let Term::Call(head, arguments) = call else { return Ok(()) };
        if let (Term::Name(_, at), Some(path)) = (head.as_ref().as_ref().0, dotted(head)) {
            let (at, name) = (*at, path.join("."));
            let callee = self.callee(&path);
            if callee.is_none()
                && let Some(constant) = self.constant_call(&name, arguments.len())
            {
                *call = constant.map_err(|problem| {
                    Mistake::new(problem.position.unwrap_or(at), problem.message)
                })?;
                return Ok(());
            }
            let callee = callee.ok_or_else(|| match builtins::refusal(&name) {
                Some(reason) => Mistake::new(at, format!("`{name}` is not available: {reason}")),
                None => Mistake::new(at, format!("there is no function `{name}`")),
            })?;
            let (wanted, given) = (arity(self.globals.tree, callee), arguments.len());
            if !(wanted..=wanted + extra_arguments).contains(&given) {
                let plural = if wanted == 1 { "" } else { "s" };
                let message = format!("`{name}` takes {wanted} argument{plural}, not {given}");
                return Err(Mistake::new(at, message));
            }
            **head = Term::Function(callee);
        }
        self.terms(arguments)
    }
}

pub fn arity(tree: &Tree, callee: Callee) -> usize {
    match callee {
        Callee::Builtin(builtin) => builtin.arity,
        Callee::Rule(node) => match tree[node].shape {
            Some(Shape::Function { arity }) => arity,
            _ => 0,
        },
    }
}

fn dotted(term: &Term) -> Option<Vec<&str>> {
    let (Term::Name(name, _), keys) = term.as_ref() else { return None };
    let keys = keys.iter().map(|key| key.as_const().and_then(Value::as_str));
    [Some(&**name)].into_iter().chain(keys).collect()
}
