//! Pass 5: running a program on one input. This file runs rules and searches their bodies.

mod expression;

use ahash::AHashMap;

use super::builtins::budget;
use super::context::{Context, Outcome, Stop};
use super::ir::{Branch, Collection, Each, Expr, Program, Rule, RuleId, RuleKind, Slot, Stmt};
use super::nest::{Leaf, nest};
use crate::value::{List, Value};

/// The most rules, calls and loops that may be open at once. It bounds the native stack.
const MAX_DEPTH: u32 = 1024;

/// Why a search ended before its last solution.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Halt {
    Enough,
    Fault,
}

/// Whether the same value twice counts for more than once. If not, the first solution of a branch
/// with a constant value is enough.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repeats {
    Count,
    Merge,
}

type Search = Result<(), Halt>;

/// Runs a program on one input, remembering each rule's value.
pub struct Machine<'a> {
    program: &'a Program,
    input: Option<Value<'a>>,
    pub context: Context<'a>,
    /// By rule: whether it has been evaluated, and its value if it has one.
    memo: Vec<Option<Option<Value<'a>>>>,
    /// The same for [`Self::detached`], which runs a few rules of a program of any size.
    sparse_memo: Option<AHashMap<RuleId, Option<Value<'a>>>>,
    /// The frames of all open rules. The current one is `frame..`.
    stack: Vec<Value<'a>>,
    frame: usize,
    depth: u32,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, input: Option<Value<'a>>, context: Context<'a>) -> Self {
        Self {
            program,
            input,
            context,
            memo: Vec::new(),
            sparse_memo: None,
            stack: Vec::with_capacity(64),
            frame: 0,
            depth: 0,
        }
    }

    /// The value of an entry point, on a fresh budget; or why it could not be evaluated.
    pub fn entry(&mut self, entry: usize) -> Result<Option<Value<'a>>, String> {
        self.context.renew();
        self.memo.resize(self.program.rules.len(), None);
        defined(self.rule(self.program.entries[entry])).map_err(|_| self.context.take_fault())
    }

    /// The value of a rule that may use the program's, on what is left of the budget.
    pub fn detached(&mut self, rule: &'a Rule) -> Result<Option<Value<'a>>, String> {
        defined(self.enter(rule, 0)).map_err(|_| self.context.take_fault())
    }

    /// The value of an expression that uses no variable and no rule but functions.
    pub(super) fn constant(&mut self, expr: &'a Expr) -> Outcome<'a> {
        self.eval(expr)
    }

    /// The value of a rule that uses no other but functions.
    pub(super) fn constant_rule(&mut self, rule: &'a Rule) -> Outcome<'a> {
        self.enter(rule, 0)
    }

    #[inline]
    fn rule(&mut self, id: RuleId) -> Outcome<'a> {
        if let Some(known) = self.recall(id) {
            return known.ok_or(Stop::Undefined);
        }
        let rule = &self.program.rules[id.0];
        let value = match rule.guard.and_then(|guard| self.recall(guard)) {
            Some(domain) if domain.is_none_or(|it| it.children().len() == 0) => {
                Some(Value::Set(&[]))
            }
            _ => defined(self.enter(rule, self.stack.len()))?,
        };
        self.remember(id, Some(value));
        value.ok_or(Stop::Undefined)
    }

    #[inline]
    fn recall(&self, id: RuleId) -> Option<Option<Value<'a>>> {
        let sparse = || self.sparse_memo.as_ref()?.get(&id).copied();
        self.memo.get(id.0).copied().unwrap_or_else(sparse)
    }

    #[inline(always)]
    fn remember(&mut self, id: RuleId, known: Option<Option<Value<'a>>>) {
        match self.memo.get_mut(id.0) {
            Some(place) => *place = known,
            None => self.remember_sparsely(id, known),
        }
    }

    #[inline(never)]
    fn remember_sparsely(&mut self, id: RuleId, known: Option<Option<Value<'a>>>) {
        let memo = self.sparse_memo.get_or_insert_default();
        match known {
            Some(value) => memo.insert(id, value),
            None => memo.remove(&id),
        };
    }

    /// Runs a rule in a frame that starts at `frame`, where its arguments already are.
    fn enter(&mut self, rule: &'a Rule, frame: usize) -> Outcome<'a> {
        let caller = std::mem::replace(&mut self.frame, frame);
        self.stack.resize(frame + rule.slots as usize, Value::Null);
        let outcome = self.descend().and_then(|()| match &rule.kind {
            RuleKind::Single | RuleKind::Function => self.single(rule),
            RuleKind::Set => self.set(rule.definitions.iter().flatten()),
            RuleKind::Object => self.object(rule),
            RuleKind::Supplied => Err(Stop::Undefined),
            RuleKind::Broken(problem) => Err(self.context.fault(problem.to_string())),
        });
        self.depth -= 1;
        self.stack.truncate(frame);
        self.frame = caller;
        outcome
    }

    #[inline]
    fn descend(&mut self) -> Result<(), Stop> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self
                .context
                .fault(format!("rules, calls and loops nest more than {MAX_DEPTH} deep")));
        }
        self.context.spend(1)
    }

    fn single(&mut self, rule: &'a Rule) -> Outcome<'a> {
        let mut found: Option<Value<'a>> = None;
        for definition in &rule.definitions {
            // A definition that can only repeat the value changes nothing.
            if found.is_some() && definition.iter().all(|branch| branch.value.as_const() == found) {
                continue;
            }
            for branch in definition {
                let mut yielded = false;
                self.solve(branch, Repeats::Merge, &mut |machine, value| {
                    yielded = true;
                    match found.replace(value) {
                        Some(other) if !budget::equal(&machine.context, other, value)? => {
                            Err(machine.conflict(rule))
                        }
                        _ => Ok(()),
                    }
                })?;
                if yielded {
                    break;
                }
            }
        }
        if let (None, Some(default)) = (found, &rule.default) {
            self.solve(default, Repeats::Merge, &mut |_, value| {
                found = Some(value);
                Ok(())
            })?;
        }
        found.ok_or(Stop::Undefined)
    }

    #[cold]
    fn conflict(&self, rule: &Rule) -> Stop {
        let site = &rule.site;
        let place = site.file.as_ref().zip(site.position);
        let place = place.map(|(file, at)| format!(" ({file}:{})", at.line)).unwrap_or_default();
        self.context.fault(format!("`{}`{place} gives conflicting values", site.name))
    }

    fn set(&mut self, branches: impl IntoIterator<Item = &'a Branch>) -> Outcome<'a> {
        let mut members = self.context.arena.list();
        for branch in branches {
            self.gather(branch, Repeats::Merge, &mut members)?;
        }
        budget::set(&self.context, members)
    }

    #[inline]
    fn gather(
        &mut self,
        branch: &'a Branch,
        repeats: Repeats,
        values: &mut List<'a, Value<'a>>,
    ) -> Result<(), Stop> {
        self.solve(branch, repeats, &mut |_, value| {
            values.push(value);
            Ok(())
        })
    }

    fn object(&mut self, rule: &'a Rule) -> Outcome<'a> {
        let mut leaves = self.context.arena.list();
        for definition in &rule.definitions {
            let before = leaves.len();
            for branch in definition {
                if leaves.len() == before {
                    self.gather_leaves(branch, &mut leaves)?;
                }
            }
        }
        nest(&mut leaves, &self.context)?.ok_or_else(|| self.conflict(rule))
    }

    fn gather_leaves(
        &mut self,
        branch: &'a Branch,
        leaves: &mut List<'a, Leaf<'a>>,
    ) -> Result<(), Stop> {
        self.solve(branch, Repeats::Count, &mut |machine, value| {
            let Some(Value::Array(keys)) = defined(machine.build(Collection::Array, &branch.keys))?
            else {
                return Ok(());
            };
            leaves.push(Leaf { keys, value, member: branch.member });
            budget::weigh(&machine.context, Value::Array(keys)).map(drop)
        })
    }

    /// Hands each value of a branch to `take`.
    #[inline]
    fn solve(
        &mut self,
        branch: &'a Branch,
        repeats: Repeats,
        take: &mut impl FnMut(&mut Self, Value<'a>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let once = repeats == Repeats::Merge && matches!(branch.value, Expr::Const(_));
        let search = self.search(&branch.body, &mut |machine| match machine.eval(&branch.value) {
            Ok(value) => match take(machine, value) {
                Ok(()) if once => Err(Halt::Enough),
                taken => go_on(taken),
            },
            Err(stop) => go_on(Err(stop)),
        });
        if search == Err(Halt::Fault) { Err(Stop::Fault) } else { Ok(()) }
    }

    #[inline]
    fn has_solution(&mut self, body: &'a [Stmt]) -> Result<bool, Stop> {
        if body.is_empty() {
            return Ok(true);
        }
        match self.search(body, &mut |_| Err(Halt::Enough)) {
            Ok(()) => Ok(false),
            Err(Halt::Enough) => Ok(true),
            Err(Halt::Fault) => Err(Stop::Fault),
        }
    }

    /// Calls `found` for each solution of a body, with its variables in their slots.
    fn search(&mut self, body: &'a [Stmt], found: &mut impl FnMut(&mut Self) -> Search) -> Search {
        let mut rest = body.iter();
        while let Some(stmt) = rest.next() {
            match stmt {
                Stmt::Let(slot, expr) => match self.operand(expr) {
                    Ok(value) => self.store(*slot, value),
                    Err(stop) => return go_on(Err(stop)),
                },
                Stmt::Test(expr) => match self.holds(expr) {
                    Ok(false) => return Ok(()),
                    Ok(true) => {}
                    Err(stop) => return go_on(Err(stop)),
                },
                Stmt::Each(each) => return self.each(each, rest.as_slice(), found),
                Stmt::Forget(_) | Stmt::Supply(..) => {
                    if let Err(stop) = self.set_up_world(stmt) {
                        return go_on(Err(stop));
                    }
                }
            }
        }
        found(self)
    }

    #[cold]
    fn set_up_world(&mut self, stmt: &'a Stmt) -> Result<(), Stop> {
        match stmt {
            Stmt::Forget(world) => {
                let rules = &self.program.worlds[world.0];
                rules.iter().for_each(|rule| self.remember(*rule, None));
                self.context.spend(rules.len())
            }
            Stmt::Supply(rule, expr) => {
                self.eval(expr).map(|value| self.remember(*rule, Some(Some(value))))
            }
            _ => Ok(()),
        }
    }

    fn each(
        &mut self,
        each: &'a Each,
        rest: &'a [Stmt],
        found: &mut impl FnMut(&mut Self) -> Search,
    ) -> Search {
        let domain = match self.operand(&each.domain) {
            Ok(domain) => domain,
            Err(stop) => return go_on(Err(stop)),
        };
        let search = go_on(self.descend()).and_then(|()| {
            domain.children().try_for_each(|(key, value)| {
                go_on(self.context.spend(1 + rest.len()))?;
                self.store(each.key, key);
                self.store(each.value, value);
                self.search(rest, found)
            })
        });
        self.depth -= 1;
        search
    }

    #[inline]
    fn store(&mut self, slot: Slot, value: Value<'a>) {
        self.stack[self.frame + slot as usize] = value;
    }
}

/// Keeps only a fault as an error.
#[inline]
fn defined(outcome: Outcome<'_>) -> Result<Option<Value<'_>>, Stop> {
    match outcome {
        Err(Stop::Undefined) => Ok(None),
        other => other.map(Some),
    }
}

/// An undefined value fails one solution, and the search goes on to the next.
#[inline]
fn go_on(outcome: Result<(), Stop>) -> Search {
    if outcome == Err(Stop::Fault) { Err(Halt::Fault) } else { Ok(()) }
}
