//! The value of an expression in the current frame.

use super::{Machine, Repeats, defined};
use crate::rego::builtins::{Builtin, Pattern, budget, walk};
use crate::rego::context::{Outcome, Stop};
use crate::rego::ir::{Branch, Collection, Each, Expr, Op, Sieve, Stmt};
use crate::rego::nest::nest;
use crate::value::{OwnedValue, Value};

impl<'a> Machine<'a> {
    /// Whether a value is anything but `false`, without making one for the commonest tests.
    #[inline(always)]
    pub(super) fn holds(&mut self, expr: &'a Expr) -> Result<bool, Stop> {
        match expr {
            Expr::Apply(Op::Equal, sides) if sides.len() == 2 => self.equal(&sides[0], &sides[1]),
            Expr::Not(body) => Ok(!self.has_solution(body)?),
            Expr::Apply(Op::Builtin(builtin), operands) => truth(&self.builtin(builtin, operands)),
            _ => truth(&self.operand(expr)),
        }
    }

    /// As `eval`, without a call for the commonest expressions.
    #[inline(always)]
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Outcome<'a> {
        match expr {
            Expr::Local(slot) => Ok(self.stack[self.frame + *slot as usize]),
            Expr::Const(value) => Ok(value.get()),
            Expr::Field(base, names) => {
                let base = match **base {
                    Expr::Local(slot) => self.stack[self.frame + slot as usize],
                    ref other => self.eval(other)?,
                };
                base.follow(names).ok_or(Stop::Undefined)
            }
            _ => self.eval(expr),
        }
    }

    pub(super) fn eval(&mut self, expr: &'a Expr) -> Outcome<'a> {
        match expr {
            Expr::Undefined => Err(Stop::Undefined),
            Expr::Const(_) | Expr::Local(_) | Expr::Field(..) => self.operand(expr),
            Expr::Input => self.input.ok_or(Stop::Undefined),
            Expr::Rule(id) => self.rule(*id),
            Expr::Apply(op, operands) => match (op, &operands[..]) {
                (Op::Equal, [left, right]) => self.equal(left, right).map(Value::Bool),
                (Op::Builtin(builtin), _) => self.builtin(builtin, operands),
                _ => self.apply(*op, operands),
            },
            Expr::Not(body) => Ok(Value::Bool(!self.has_solution(body)?)),
            Expr::Every(each, body) => self.every(each, body),
            Expr::Comprehension(collection, branch) => self.comprehension(*collection, branch),
            Expr::First(branches) => self.first(branches),
            Expr::Record(fields) => self.record(fields),
            Expr::Overlay(base, layers) => self.overlay(base, layers),
        }
    }

    #[inline(never)]
    fn equal(&mut self, left: &'a Expr, right: &'a Expr) -> Result<bool, Stop> {
        self.context.tally();
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        budget::equal(&self.context, left, right)
    }

    #[inline(always)]
    fn builtin(&mut self, builtin: &Builtin, operands: &'a [Expr]) -> Outcome<'a> {
        self.context.tally();
        let [Expr::Local(slot)] = operands else { return self.builtin_of(builtin, operands) };
        let argument = &self.stack[self.frame + *slot as usize];
        (builtin.function)(&self.context, std::slice::from_ref(argument))
    }

    #[inline(never)]
    fn builtin_of(&mut self, builtin: &Builtin, operands: &'a [Expr]) -> Outcome<'a> {
        match operands {
            [only] => self.call(builtin, [only]),
            [first, second] => self.call(builtin, [first, second]),
            [first, second, third] => self.call(builtin, [first, second, third]),
            _ => {
                let start = self.push(operands)?;
                let outcome = (builtin.function)(&self.context, &self.stack[start..]);
                self.stack.truncate(start);
                outcome
            }
        }
    }

    #[inline(always)]
    fn call<const N: usize>(&mut self, builtin: &Builtin, operands: [&'a Expr; N]) -> Outcome<'a> {
        let mut arguments = [Value::Null; N];
        for (argument, operand) in arguments.iter_mut().zip(operands) {
            *argument = self.operand(operand)?;
        }
        (builtin.function)(&self.context, &arguments)
    }

    #[inline(never)]
    fn apply(&mut self, op: Op, operands: &'a [Expr]) -> Outcome<'a> {
        self.context.tally();
        match (op, operands) {
            (Op::Index, [collection, key]) => {
                let (collection, key) = (self.operand(collection)?, self.operand(key)?);
                budget::lookup(&self.context, collection, key)?.ok_or(Stop::Undefined)
            }
            (Op::IndexStored, [collection, key]) => self.index_stored(collection, key),
            (Op::IsSized(collection, size), [value]) => {
                Ok(Value::Bool(match (collection, self.operand(value)?) {
                    (Collection::Array, Value::Array(items)) => items.len() == size,
                    (Collection::Object, Value::Object(entries)) => entries.len() == size,
                    _ => false,
                }))
            }
            (Op::Walk { paths, only }, [root, term @ ..]) => self.walk(root, paths, only, term),
            (Op::Build(collection), _) => self.build(collection, operands),
            (Op::Call(function), _) => {
                let start = self.push(operands)?;
                self.enter(&self.program.rules[function.0], start)
            }
            // Lowering gives each of the others its number of operands.
            _ => Err(Stop::Undefined),
        }
    }

    #[inline(never)]
    fn walk(&mut self, root: &'a Expr, paths: bool, only: Sieve, term: &'a [Expr]) -> Outcome<'a> {
        let (root, context) = (self.eval(root)?, &self.context);
        match (only, term.first().and_then(Expr::as_const).and_then(Value::as_str)) {
            (Sieve::Strings, _) => {
                walk::by_path(context, root, paths, |it| Ok(it.as_str().is_some()))
            }
            (Sieve::WithKey, Some(key)) => {
                // What a set holds is left to the statement that follows.
                let may_have =
                    |it: Value<'_>| Ok(matches!(it, Value::Set(_)) || it.field(key).is_some());
                walk::by_path(context, root, paths, may_have)
            }
            (Sieve::Matching, Some(source)) => {
                let mut pattern = Pattern::new(source);
                walk::by_path(context, root, paths, |it| {
                    it.as_str().map_or(Ok(false), |text| pattern.is_match(context, text))
                })
            }
            _ => walk::by_path(context, root, paths, |_| Ok(true)),
        }
    }

    /// Puts the operands' values on the stack, and gives where they start.
    #[inline]
    fn push(&mut self, operands: &'a [Expr]) -> Result<usize, Stop> {
        let start = self.stack.len();
        for operand in operands {
            let value = self.operand(operand).inspect_err(|_| self.stack.truncate(start))?;
            self.stack.push(value);
        }
        Ok(start)
    }

    #[inline(never)]
    fn first(&mut self, branches: &'a [Branch]) -> Outcome<'a> {
        self.context.spend(1)?;
        for branch in branches {
            if self.has_solution(&branch.body)? {
                match self.operand(&branch.value) {
                    Err(Stop::Undefined) => {}
                    outcome => return outcome,
                }
            }
        }
        Err(Stop::Undefined)
    }

    #[inline(never)]
    fn record(&mut self, fields: &'a [(OwnedValue, Expr)]) -> Outcome<'a> {
        self.context.spend(fields.len())?;
        let bump = self.context.arena.bump();
        let entries =
            bump.alloc_slice_fill_iter(fields.iter().map(|(key, _)| (key.get(), Value::Null)));
        for (entry, (_, field)) in entries.iter_mut().zip(fields) {
            entry.1 = self.operand(field)?;
        }
        Ok(Value::Object(entries))
    }

    #[inline(never)]
    fn index_stored(&mut self, collection: &'a Expr, key: &'a Expr) -> Outcome<'a> {
        let (collection, key) = (self.eval(collection)?, self.eval(key)?);
        let spelled = || collection.field(itoa::Buffer::new().format(key.as_int()?));
        budget::lookup(&self.context, collection, key)?.or_else(spelled).ok_or(Stop::Undefined)
    }

    #[inline(never)]
    pub(super) fn build(&mut self, collection: Collection, operands: &'a [Expr]) -> Outcome<'a> {
        let (arena, start) = (self.context.arena, self.push(operands)?);
        let parts = &self.stack[start..];
        let built = match collection {
            Collection::Array => Ok(Value::Array(arena.bump().alloc_slice_copy(parts))),
            Collection::Set => budget::set(&self.context, arena.collect(parts.iter().copied())),
            Collection::Object => (parts.iter().step_by(2))
                .try_for_each(|key| budget::weigh(&self.context, *key).map(drop))
                .map(|()| arena.object(parts.chunks_exact(2).map(|pair| (pair[0], pair[1])))),
        };
        self.stack.truncate(start);
        self.context.spend(operands.len()).and(built)
    }

    #[inline(never)]
    fn every(&mut self, each: &'a Each, body: &'a [Stmt]) -> Outcome<'a> {
        let domain = self.eval(&each.domain)?;
        for (key, value) in domain.children() {
            self.context.spend(1 + body.len())?;
            self.store(each.key, key);
            self.store(each.value, value);
            if !self.has_solution(body)? {
                return Ok(Value::Bool(false));
            }
        }
        Ok(Value::Bool(matches!(domain, Value::Array(_) | Value::Set(_) | Value::Object(_))))
    }

    #[inline(never)]
    fn comprehension(&mut self, collection: Collection, branch: &'a Branch) -> Outcome<'a> {
        let arena = self.context.arena;
        match collection {
            Collection::Set => self.set([branch]),
            Collection::Array => {
                let mut items = arena.list();
                self.gather(branch, Repeats::Count, &mut items)?;
                Ok(Value::array(items))
            }
            Collection::Object => {
                let mut leaves = arena.list();
                self.gather_leaves(branch, &mut leaves)?;
                let conflict = || self.context.fault("a comprehension gives one key two values");
                nest(&mut leaves, &self.context)?.ok_or_else(conflict)
            }
        }
    }

    #[inline(never)]
    fn overlay(&mut self, base: &'a Expr, layers: &'a [(OwnedValue, Expr)]) -> Outcome<'a> {
        let base = defined(self.eval(base))?.and_then(Value::as_entries).unwrap_or_default();
        self.context.spend(base.len() + layers.len())?;
        let mut entries = self.context.arena.collect(base.iter().copied());
        for (key, layer) in layers {
            entries.extend(defined(self.eval(layer))?.map(|value| (key.get(), value)));
        }
        Ok(Value::object(entries))
    }
}

/// By reference, since a copy of a `bool` that was just written stalls the processor.
#[inline(always)]
fn truth(outcome: &Outcome<'_>) -> Result<bool, Stop> {
    match outcome {
        Ok(Value::Bool(flag)) => Ok(*flag),
        Ok(_) => Ok(true),
        Err(stop) => Err(*stop),
    }
}
