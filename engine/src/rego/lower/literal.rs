//! Statements: tests, negation, `some` and `every`.

use super::body::{Blocked, BodyLowerer, Lowered};
use crate::rego::ast::{Callee, Literal, LiteralKind, Loop, Term};
use crate::rego::ir::{Collection, Each, Expr, Op, Sieve, Slot, Stmt};
use crate::rego::resolve::arity;

impl BodyLowerer<'_, '_> {
    pub(super) fn literal(&mut self, literal: &Literal) -> Lowered {
        self.at = literal.at;
        if !literal.withs.is_empty() {
            self.scope = self.enter_world(&literal.withs)?;
        }
        match &literal.kind {
            LiteralKind::Test(term) => self.test(term),
            LiteralKind::Not(term) => self.negation(term),
            LiteralKind::Unify(left, right) | LiteralKind::Assign(left, right) => {
                self.unify(left, right)
            }
            LiteralKind::Declare(_) => Ok(()),
            LiteralKind::SomeIn(each) => {
                let domain = self.value(&each.domain)?;
                self.iterate(domain, each.key.as_ref(), Some(&each.value)).map(drop)
            }
            LiteralKind::Every(each, body) => self.every(each, body),
        }
    }

    fn test(&mut self, term: &Term) -> Lowered {
        if let Some((callee, arguments, result)) = self.call_with_result(term) {
            if let Some(walked) = self.walk(callee, arguments, result) {
                return walked;
            }
            let arguments = self.values(arguments)?;
            let value = self.call(callee, arguments)?;
            return self.bind(result, value);
        }
        let value = self.value(term)?;
        self.output.push(Stmt::Test(value));
        Ok(())
    }

    /// `walk` into a pair of patterns, as one loop that builds no pairs, nor paths that go unread.
    pub(super) fn walk(
        &mut self,
        callee: Callee,
        arguments: &[Term],
        result: &Term,
    ) -> Option<Lowered> {
        let Term::Array(pair) = result else { return None };
        let [path, node] = &pair[..] else { return None };
        (is_walk(callee) && self.program.mock(callee, self.scope).is_none()).then(|| {
            let paths = !self.is_wildcard(path);
            let walked = Expr::Apply(Op::Walk { paths, only: Sieve::All }, self.values(arguments)?);
            self.iterate(walked, Some(path), Some(node)).map(drop)
        })
    }

    /// The parts of a call whose last argument stands for its result.
    fn call_with_result<'t>(&self, term: &'t Term) -> Option<(Callee, &'t [Term], &'t Term)> {
        let Term::Call(head, arguments) = term else { return None };
        let (Term::Function(callee), Some((result, inputs))) = (&**head, arguments.split_last())
        else {
            return None;
        };
        (inputs.len() == arity(self.program.tree, *callee)).then_some((*callee, inputs, result))
    }

    /// OPA evaluates a negated call's arguments, and the keys of a negated reference, outside the
    /// negation. So `not f(input.missing)` is undefined, while `not input.missing == 1` holds.
    fn negation(&mut self, term: &Term) -> Lowered {
        self.require_bound(term, true)?;
        let mut hoisted = term.clone();
        match &mut hoisted {
            Term::Call(head, sides) if sides.len() == 2 && is_equal(head) => {
                sides.iter_mut().try_for_each(|side| self.hoist_inside(side))?;
            }
            Term::Call(_, arguments) => {
                arguments.iter_mut().try_for_each(|term| self.hoist(term))?
            }
            other => self.hoist_inside(other)?,
        }
        let outer_output = std::mem::take(&mut self.output);
        let outcome = self.test(&hoisted);
        let negated = std::mem::replace(&mut self.output, outer_output);
        self.output.push(Stmt::Test(Expr::Not(negated)));
        outcome
    }

    /// A negation binds nothing, except inside the calls that OPA takes out of it first.
    fn require_bound(&self, term: &Term, outermost: bool) -> Lowered {
        let inside =
            |terms: &[Term]| terms.iter().try_for_each(|term| self.require_bound(term, false));
        match term {
            Term::Local(slot) if !self.is_bound(*slot) => Err(Blocked::Unbound(*slot, self.at)),
            Term::Ref(head, keys) => self.require_bound(head, false).and_then(|()| inside(keys)),
            Term::Array(terms) | Term::Set(terms) | Term::Object(terms) => inside(terms),
            Term::Call(_, arguments) if outermost => inside(arguments),
            _ => Ok(()),
        }
    }

    fn hoist_inside(&mut self, term: &mut Term) -> Lowered {
        match term {
            Term::Input | Term::Data => Ok(()),
            Term::Ref(head, keys) => {
                self.hoist_inside(head)?;
                keys.iter_mut().try_for_each(|key| self.hoist(key))
            }
            other => self.hoist(other),
        }
    }

    /// Evaluates the term now, and leaves a variable in its place.
    fn hoist(&mut self, term: &mut Term) -> Lowered {
        if !matches!(term, Term::Const(_) | Term::Local(_)) {
            let (value, slot) = (self.value(term)?, self.temporary());
            self.output.push(Stmt::Let(slot, value));
            self.mark_bound(slot);
            *term = Term::Local(slot);
        }
        Ok(())
    }

    fn every(&mut self, each: &Loop, body: &[Literal]) -> Lowered {
        let domain = self.value(&each.domain)?;
        let bound = self.trail.len();
        let key = self.loop_slot(each.key.as_ref());
        let value = self.loop_slot(Some(&each.value));
        let body = self.closure(body, &[])?.body;
        self.unbind_from(bound);
        self.output.push(Stmt::Test(Expr::Every(Box::new(Each { key, value, domain }), body)));
        Ok(())
    }

    /// A free variable's own slot, now bound; else a new one.
    fn loop_slot(&mut self, pattern: Option<&Term>) -> Slot {
        match pattern {
            Some(&Term::Local(slot)) if !self.is_bound(slot) => {
                self.mark_bound(slot);
                slot
            }
            _ => self.temporary(),
        }
    }

    /// Loops over `domain`, matching each key and value with a pattern. Gives the value.
    pub(super) fn iterate(
        &mut self,
        domain: Expr,
        key: Option<&Term>,
        value: Option<&Term>,
    ) -> Lowered<Expr> {
        let slots = [self.loop_slot(key), self.loop_slot(value)];
        self.output.push(Stmt::Each(Each { key: slots[0], value: slots[1], domain }));
        for (pattern, slot) in [key, value].into_iter().zip(slots) {
            match pattern {
                Some(Term::Local(own)) if *own == slot => {}
                Some(pattern) => self.bind(pattern, Expr::Local(slot))?,
                None => {}
            }
        }
        Ok(Expr::Local(slots[1]))
    }

    pub(super) fn comprehension(
        &mut self,
        collection: Collection,
        head: &[Term],
        body: &[Literal],
    ) -> Lowered<Expr> {
        let branch = self.closure(body, &head.iter().collect::<Vec<_>>())?;
        Ok(Expr::Comprehension(collection, Box::new(branch)))
    }
}

pub(super) fn is_walk(callee: Callee) -> bool {
    matches!(callee, Callee::Builtin(builtin) if builtin.name == "walk")
}

fn is_equal(head: &Term) -> bool {
    matches!(head, Term::Function(Callee::Builtin(builtin)) if builtin.name == "equal")
}
