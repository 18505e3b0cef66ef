//! Pass 4: folding what is known before the input is, `input.kind` included.
//!
//! Constants are worked out by the executor itself, so folding cannot change a rule's meaning.
//! Definitions that can never hold go, and with them the rules that only they used.

mod shapes;

use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;

use self::shapes::{
    Found, always_yields, first_value_wins, plain_reference, record, searched_for, sieve_walk,
};
use super::builtins::budget;
use super::context::{Context, Limits, Outcome, Stop};
use super::execute::Machine;
use super::ir::{Branch, Collection, Each, Expr, Op, Program, Rule, RuleId, RuleKind, Slot, Stmt};
use super::link::link;
use crate::value::{Arena, OwnedValue, Value};

/// What one constant may cost. A dearer one is left to run time, under the usual limits.
const FOLD_LIMITS: Limits = Limits { steps: 1_000_000, bytes: 32 << 20 };

/// Folding stops for good after this many constants were too dear.
const MAX_ABANDONED: u32 = 4;

/// Folding stops for good, too, once its constants take this many bytes.
const MAX_FOLDED_BYTES: usize = 64 << 20;

/// The most expressions that a function may have and still be inlined.
const MAX_INLINED_SIZE: usize = 80;

/// Where Gatekeeper and the API server put the object. Many libraries look there first, which
/// would hide the kind from the compiler.
const ENVELOPE_KEYS: [&str; 2] = ["request", "review"];

/// Whether an input may be an admission review around an object.
pub fn is_envelope(input: Value<'_>) -> bool {
    ENVELOPE_KEYS.iter().any(|key| input.field(key).is_some())
}

/// What a program is folded for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Analysis,
    AnyInput,
    Manifests,
}

impl Goal {
    fn inlines(self) -> bool {
        self != Self::Analysis
    }
}

impl Program {
    /// The same program, faster, for any input or for inputs of one `kind`.
    pub fn specialise(&self, kind: Option<&str>) -> Self {
        self.specialise_entries(kind, 0..self.entries.len())
    }

    /// As [`Self::specialise`], keeping only these entry points.
    pub fn specialise_entries(
        &self,
        kind: Option<&str>,
        kept: impl IntoIterator<Item = usize>,
    ) -> Self {
        self.fold(kind, kept, Goal::Analysis)
    }

    /// As [`Self::specialise_entries`], and with small functions inlined: the form to execute.
    pub fn plan(&self, kind: Option<&str>, kept: impl IntoIterator<Item = usize>) -> Self {
        self.fold(kind, kept, Goal::AnyInput)
    }

    /// As [`Self::plan`], for inputs that are no [envelope](is_envelope).
    pub fn plan_for_manifests(&self, kind: &str, kept: impl IntoIterator<Item = usize>) -> Self {
        self.fold(Some(kind), kept, Goal::Manifests)
    }

    fn fold(&self, kind: Option<&str>, kept: impl IntoIterator<Item = usize>, goal: Goal) -> Self {
        let kept = Vec::from_iter(kept);
        let needed = self.reached_from(kept.iter().copied());
        let mut folder = Folder {
            kind: kind.map(|kind| OwnedValue::new(Value::String(kind))),
            folded: Self::default(),
            facts: Vec::with_capacity(self.rules.len()),
            goal,
            slots: Vec::new(),
            offset: 0,
            size: 0,
            closed: true,
            arena: Arena::new(),
            abandoned: 0,
            folded_bytes: 0,
        };
        let unneeded = Rule::new(Arc::default(), RuleKind::Supplied);
        for (rule, needed) in self.rules.iter().zip(needed) {
            folder.rule(if needed { rule } else { &unneeded });
        }
        let named = |entry: RuleId| match folder.facts[entry.0].alias {
            Some(Expr::Rule(other)) if goal.inlines() => other,
            _ => entry,
        };
        let entries: Vec<_> = kept.iter().map(|&entry| named(self.entries[entry])).collect();
        link(folder.folded.rules.into_iter().map(Some).collect(), &entries, self.worlds.len())
    }
}

/// What is known about a rule that has been folded.
#[derive(Default)]
struct Facts {
    /// An expression that can stand wherever the rule is used.
    alias: Option<Expr>,
    /// Whether nothing but its arguments decides its value.
    closed: bool,
    /// A function's branches as [`Expr::First`] runs them, and the size of its frame.
    inlinable: Option<(Rc<[Branch]>, Slot)>,
}

struct Folder {
    kind: Option<OwnedValue>,
    folded: Program,
    facts: Vec<Facts>,
    goal: Goal,
    /// The constant or other variable that each slot of the current rule is known to hold.
    slots: Vec<Option<Expr>>,
    /// Where the frame of the function being inlined starts in the current rule's.
    offset: Slot,
    /// How many expressions of the current rule have been folded.
    size: usize,
    /// Whether the current rule is closed so far.
    closed: bool,
    arena: Arena,
    abandoned: u32,
    folded_bytes: usize,
}

impl Folder {
    fn rule(&mut self, source: &Rule) {
        self.closed = !matches!(source.kind, RuleKind::Supplied | RuleKind::Broken(_));
        let mut rule = Rule {
            slots: source.slots,
            world: source.world,
            ..Rule::new(source.site.clone(), source.kind.clone())
        };
        self.size = 0;
        for definition in &source.definitions {
            let fold = |folder: &mut Self, branch: &Branch| {
                folder.top_branch(branch, source.slots, &mut rule.slots)
            };
            let branches = self.live_branches(definition, fold);
            if !branches.is_empty() {
                rule.definitions.push(branches);
            }
        }
        rule.default = source
            .default
            .as_ref()
            .and_then(|default| self.top_branch(default, source.slots, &mut rule.slots));

        let alias = match rule.kind {
            RuleKind::Function => rule.branches().next().is_none().then_some(Expr::Undefined),
            _ if self.closed => self.evaluate(|machine, rule| machine.constant_rule(rule), &rule),
            _ => plain_reference(&rule),
        };
        if let Some(value) = alias.clone().filter(|_| !matches!(rule.kind, RuleKind::Function)) {
            rule = Rule { world: rule.world, ..Rule::of_value(rule.site, value) };
        }
        let small = self.goal.inlines() && self.size <= MAX_INLINED_SIZE;
        let inlinable = (small && first_value_wins(&rule))
            .then(|| (rule.branches().cloned().collect(), rule.slots));
        self.facts.push(Facts { alias, closed: self.closed, inlinable });
        self.folded.rules.push(rule);
    }

    fn evaluate<T>(
        &mut self,
        run: impl for<'a> FnOnce(&mut Machine<'a>, &'a T) -> Outcome<'a>,
        subject: &T,
    ) -> Option<Expr> {
        if self.abandoned >= MAX_ABANDONED || self.folded_bytes > MAX_FOLDED_BYTES {
            return None;
        }
        self.arena.reset();
        let context = Context::new(&self.arena, Timestamp::UNIX_EPOCH, FOLD_LIMITS);
        let mut machine = Machine::new(&self.folded, None, context);
        // The copy is paid for first: a small value may share its parts many times over.
        match run(&mut machine, subject)
            .and_then(|value| budget::weigh(&machine.context, value).map(|bytes| (value, bytes)))
        {
            Ok((value, bytes)) => {
                self.folded_bytes += bytes;
                Some(Expr::Const(OwnedValue::new(value)))
            }
            Err(Stop::Undefined) => Some(Expr::Undefined),
            Err(Stop::Fault) => {
                self.abandoned += 1;
                None
            }
        }
    }

    fn top_branch(&mut self, branch: &Branch, slots: Slot, frame: &mut Slot) -> Option<Branch> {
        self.slots.clear();
        self.slots.resize(slots as usize, None);
        let folded = self.branch(branch);
        *frame = (*frame).max(self.slots.len() as Slot);
        folded
    }

    /// None if the branch never yields. What it read then no longer counts.
    fn branch(&mut self, branch: &Branch) -> Option<Branch> {
        let closed = self.closed;
        let folded = self.body(&branch.body).and_then(|body| {
            let keys = branch.keys.iter().map(|key| self.defined(key)).collect::<Option<_>>()?;
            Some(Branch { body, keys, value: self.defined(&branch.value)?, member: branch.member })
        });
        if folded.is_none() {
            self.closed = closed;
        }
        folded
    }

    /// None if the body has no solution.
    fn body(&mut self, body: &[Stmt]) -> Option<Vec<Stmt>> {
        let mut folded = Vec::with_capacity(body.len());
        for stmt in body {
            match stmt {
                Stmt::Let(slot, value) => {
                    let value = self.defined(value)?;
                    folded.extend(self.assign(self.offset + slot, value));
                }
                Stmt::Test(test) => match self.defined(test)? {
                    Expr::Const(value) => (value.get() != Value::Bool(false)).then_some(())?,
                    test => match searched_for(folded.last(), &test) {
                        Some(Found::Once(known)) => {
                            folded.pop();
                            known.into_iter().for_each(|(slot, value)| self.settle(slot, value));
                        }
                        Some(Found::Never) => return None,
                        None => folded.push(Stmt::Test(test)),
                    },
                },
                Stmt::Each(each) => {
                    let each = self.each(each)?;
                    if each.domain.as_const().is_some_and(|domain| domain.children().len() == 0) {
                        return None;
                    }
                    folded.push(Stmt::Each(each));
                }
                Stmt::Forget(world) => {
                    self.closed = false;
                    folded.push(Stmt::Forget(*world));
                }
                Stmt::Supply(rule, value) => folded.push(Stmt::Supply(*rule, self.defined(value)?)),
            }
        }
        if self.goal.inlines() {
            folded.dedup_by(|next, previous| sieve_walk(previous, next));
        }
        Some(folded)
    }

    /// No statement is needed where the value can stand for the variable.
    fn assign(&mut self, slot: Slot, value: Expr) -> Option<Stmt> {
        // An input of a known kind is defined.
        let known = matches!(
            (&value, &self.kind),
            (Expr::Const(_) | Expr::Local(_), _) | (Expr::Input, Some(_))
        );
        self.slots[slot as usize] = known.then(|| value.clone());
        (!known).then_some(Stmt::Let(slot, value))
    }

    /// Gives a constant to a variable that is no longer assigned, and to its other names.
    fn settle(&mut self, slot: Slot, value: OwnedValue) {
        for (other, known) in (0..).zip(&mut self.slots) {
            if other == slot || matches!(known, Some(Expr::Local(named)) if *named == slot) {
                *known = Some(Expr::Const(value.clone()));
            }
        }
    }

    fn each(&mut self, each: &Each) -> Option<Each> {
        let domain = self.defined(&each.domain)?;
        let (key, value) = (self.offset + each.key, self.offset + each.value);
        self.slots[key as usize] = None;
        self.slots[value as usize] = None;
        Some(Each { key, value, domain })
    }

    fn defined(&mut self, expr: &Expr) -> Option<Expr> {
        Some(self.expr(expr)).filter(|folded| !matches!(folded, Expr::Undefined))
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        self.size += 1;
        let outer_closed = std::mem::replace(&mut self.closed, true);
        let folded = self.simplify(expr).unwrap_or(Expr::Undefined);
        let closed = match folded {
            Expr::Undefined | Expr::Const(_) => true,
            Expr::Input | Expr::Rule(_) => false,
            Expr::Field(ref base, _) if matches!(**base, Expr::Input | Expr::Rule(_)) => false,
            _ => self.closed,
        };
        self.closed = outer_closed && closed;
        folded
    }

    /// None for an expression that is never defined.
    fn simplify(&mut self, expr: &Expr) -> Option<Expr> {
        Some(match expr {
            Expr::Undefined | Expr::Const(_) | Expr::Input => expr.clone(),
            Expr::Local(slot) => {
                let slot = self.offset + slot;
                self.slots[slot as usize].clone().unwrap_or(Expr::Local(slot))
            }
            Expr::Rule(id) => self.facts[id.0].alias.as_ref().unwrap_or(expr).clone(),
            Expr::Field(base, names) => {
                let base = self.defined(base)?;
                self.field(base, names)?
            }
            Expr::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| self.defined(operand));
                let operands = operands.collect::<Option<_>>()?;
                self.apply(*op, operands)?
            }
            Expr::Not(body) => match self.body(body) {
                Some(body) if !body.is_empty() => Expr::Not(body),
                body => Expr::bool(body.is_none()),
            },
            Expr::Every(each, body) => {
                let each = Box::new(self.each(each)?);
                Expr::Every(
                    each,
                    self.body(body).unwrap_or_else(|| vec![Stmt::Test(Expr::bool(false))]),
                )
            }
            Expr::Comprehension(collection, branch) => match self.branch(branch) {
                Some(branch) => Expr::Comprehension(*collection, Box::new(branch)),
                None => self.apply(Op::Build(*collection), Vec::new())?,
            },
            Expr::First(branches) => self.first(branches)?,
            Expr::Record(fields) => {
                let parts = fields
                    .iter()
                    .map(|(key, field)| Some([Expr::Const(key.clone()), self.defined(field)?]));
                let parts = parts.collect::<Option<Vec<_>>>()?;
                self.apply(Op::Build(Collection::Object), parts.into_flattened())?
            }
            Expr::Overlay(base, layers) => {
                let base = Box::new(self.expr(base));
                let layers = layers
                    .iter()
                    .filter_map(|(key, layer)| Some((key.clone(), self.defined(layer)?)));
                Expr::Overlay(base, layers.collect())
            }
        })
    }

    fn field(&self, base: Expr, names: &[Arc<str>]) -> Option<Expr> {
        let (known, names) = match (&base, names, &self.kind) {
            (Expr::Const(value), ..) => (value, names),
            (Expr::Input, [first, rest @ ..], Some(kind)) if &**first == "kind" => (kind, rest),
            (Expr::Input, [first, ..], _)
                if self.goal == Goal::Manifests && ENVELOPE_KEYS.contains(&&**first) =>
            {
                return None;
            }
            _ => return Some(base.field(names.iter().cloned())),
        };
        known.part(|value| value.follow(names)).map(Expr::Const)
    }

    fn apply(&mut self, op: Op, operands: Vec<Expr>) -> Option<Expr> {
        let closed = match op {
            Op::Builtin(builtin) => builtin.pure,
            Op::Call(function) if self.facts[function.0].alias.is_some() => return None,
            Op::Call(function) => self.facts[function.0].closed,
            _ => true,
        };
        self.closed &= closed;
        if let (Op::Index | Op::IndexStored, [base, Expr::Const(key)]) = (op, &operands[..])
            && let Some(name) = key.as_shared_str()
        {
            return self.field(base.clone(), &[name]);
        }
        let constant = closed && operands.iter().all(|operand| operand.as_const().is_some());
        let expr = Expr::Apply(op, operands);
        let value = constant.then(|| self.evaluate(|machine, expr| machine.constant(expr), &expr));
        match (value.flatten(), expr) {
            (Some(value), _) => Some(value),
            (None, Expr::Apply(Op::Call(function), arguments)) => {
                match self.facts[function.0].inlinable.clone() {
                    Some((branches, slots)) => self.inline(&branches, slots, arguments),
                    None => Some(Expr::Apply(op, arguments)),
                }
            }
            (None, Expr::Apply(Op::Build(Collection::Object), parts)) if self.goal.inlines() => {
                Some(record(parts))
            }
            (None, expr) => Some(expr),
        }
    }

    /// Folds a function's branches into the current rule, with what is known of its arguments.
    fn inline(&mut self, branches: &[Branch], slots: Slot, arguments: Vec<Expr>) -> Option<Expr> {
        let start = self.slots.len() as Slot;
        self.slots.resize((start + slots) as usize, None);
        let mut body: Vec<_> =
            (start..).zip(arguments).filter_map(|(slot, value)| self.assign(slot, value)).collect();
        let callers = std::mem::replace(&mut self.offset, start);
        let value = self.first(branches);
        self.offset = callers;
        Some(match value? {
            value if body.is_empty() => value,
            Expr::First(mut only) if only.len() == 1 => {
                body.append(&mut only[0].body);
                only[0].body = body;
                Expr::First(only)
            }
            value => Expr::First(vec![Branch::new(body, value)]),
        })
    }

    fn first(&mut self, branches: &[Branch]) -> Option<Expr> {
        let mut live = self.live_branches(branches, Self::branch);
        match &live[..] {
            [] => None,
            [only] if only.body.is_empty() => live.pop().map(|only| only.value),
            _ => Some(Expr::First(live)),
        }
    }

    /// The branches that can yield, up to one that always does.
    fn live_branches(
        &mut self,
        branches: &[Branch],
        mut fold: impl FnMut(&mut Self, &Branch) -> Option<Branch>,
    ) -> Vec<Branch> {
        let mut live = Vec::new();
        for branch in branches {
            if !live.last().is_some_and(always_yields) {
                live.extend(fold(self, branch));
            }
        }
        live
    }
}
