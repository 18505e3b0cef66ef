//! Shapes of code that have a cheaper equivalent.

use crate::rego::ir::{Branch, Collection, Each, Expr, Op, Rule, RuleKind, Sieve, Slot, Stmt};
use crate::value::{OwnedValue, Value};

/// The outcome of a loop that looks for one constant among others.
pub enum Found {
    Never,
    /// With the values of the loop's variables.
    Once([(Slot, OwnedValue); 2]),
}

/// Works out `kinds[_] == "Pod"`, which is a loop and then a test.
pub fn searched_for(previous: Option<&Stmt>, test: &Expr) -> Option<Found> {
    let (Some(Stmt::Each(each)), Expr::Apply(Op::Equal, sides)) = (previous, test) else {
        return None;
    };
    let ([Expr::Local(slot), Expr::Const(wanted)] | [Expr::Const(wanted), Expr::Local(slot)]) =
        &sides[..]
    else {
        return None;
    };
    let domain = each.domain.as_const().filter(|_| *slot == each.value)?;
    let mut keys =
        domain.children().filter(|(_, value)| *value == wanted.get()).map(|(key, _)| key);
    match (keys.next(), keys.next()) {
        (None, _) => Some(Found::Never),
        (Some(key), None) => {
            Some(Found::Once([(each.key, OwnedValue::new(key)), (each.value, wanted.clone())]))
        }
        (Some(_), Some(_)) => None,
    }
}

/// Makes a walk pass over the values on which the `next` statement is sure
/// to fail. True if that leaves the statement nothing to do.
pub fn sieve_walk(stmt: &mut Stmt, next: &Stmt) -> bool {
    let Stmt::Each(each) = stmt else { return false };
    let Expr::Apply(Op::Walk { only, .. }, operands) = &mut each.domain else { return false };
    if let (Sieve::All | Sieve::Strings, Some(pattern)) = (*only, needed_match(next, each.value)) {
        *only = Sieve::Matching;
        operands.push(pattern.clone());
    }
    if *only != Sieve::All {
        return false;
    }
    match next {
        Stmt::Test(Expr::Apply(Op::Builtin(test), tested))
            if test.name == "is_string"
                && matches!(tested[..], [Expr::Local(slot)] if slot == each.value) =>
        {
            *only = Sieve::Strings;
        }
        Stmt::Let(_, expr) | Stmt::Test(expr) | Stmt::Each(Each { domain: expr, .. }) => {
            if let Some(key) = needed_key(expr, each.value) {
                *only = Sieve::WithKey;
                operands.push(Expr::Const(OwnedValue::new(Value::String(key))));
            }
        }
        Stmt::Forget(_) | Stmt::Supply(..) => {}
    }
    *only == Sieve::Strings
}

/// A constant pattern that must match the variable for the statement to have a solution.
fn needed_match(stmt: &Stmt, variable: Slot) -> Option<&Expr> {
    let (call, searches) = match stmt {
        Stmt::Test(test) => (test, ["regex.match", "re_match"]),
        Stmt::Each(each) => (&each.domain, ["regex.find_n", "regex.find_all_string_submatch_n"]),
        _ => return None,
    };
    let Expr::Apply(Op::Builtin(search), operands) = call else { return None };
    let [pattern, Expr::Local(text), ..] = &operands[..] else { return None };
    let is_constant = pattern.as_const().and_then(Value::as_str).is_some();
    (searches.contains(&search.name) && is_constant && *text == variable).then_some(pattern)
}

/// A key that the variable must have for the expression to be defined.
fn needed_key(expr: &Expr, variable: Slot) -> Option<&str> {
    match expr {
        Expr::Field(base, names) => match **base {
            Expr::Local(slot) if slot == variable => names.first().map(|name| &**name),
            ref base => needed_key(base, variable),
        },
        Expr::Apply(_, operands) => operands.iter().find_map(|it| needed_key(it, variable)),
        _ => None,
    }
}

/// Whether a function's first value is its only one, so that no conflict need be looked for.
pub fn first_value_wins(rule: &Rule) -> bool {
    let mut branches = rule.definitions.iter().flatten();
    let constant = branches.clone().next().and_then(|branch| branch.value.as_const());
    matches!(rule.kind, RuleKind::Function)
        && match rule.definitions.len() {
            0 | 1 => branches.all(|branch| !branch.loops() || branch.value.as_const().is_some()),
            _ => constant.is_some() && branches.all(|branch| branch.value.as_const() == constant),
        }
}

/// Sorts an object's keys once and for all, if they are constants.
pub fn record(parts: Vec<Expr>) -> Expr {
    let key = |part: &Expr| if let Expr::Const(key) = part { Some(key.clone()) } else { None };
    let keys: Option<Vec<_>> = parts.iter().step_by(2).map(key).collect();
    let distinct =
        |keys: &Vec<OwnedValue>| keys.iter().collect::<ahash::AHashSet<_>>().len() == keys.len();
    let Some(keys) = keys.filter(distinct) else {
        return Expr::Apply(Op::Build(Collection::Object), parts);
    };
    let mut fields: Vec<_> = keys.into_iter().zip(parts.into_iter().skip(1).step_by(2)).collect();
    fields.sort_by(|a, b| a.0.get().compare(b.0.get()));
    Expr::Record(fields)
}

pub fn always_yields(branch: &Branch) -> bool {
    branch.body.is_empty() && branch.value.as_const().is_some()
}

/// The value of a rule that only gives another name to a part of the input or of another rule.
pub fn plain_reference(rule: &Rule) -> Option<Expr> {
    let (RuleKind::Single, [definition], None) = (&rule.kind, &rule.definitions[..], &rule.default)
    else {
        return None;
    };
    let [Branch { body, value, .. }] = &definition[..] else { return None };
    // A longer path is worth remembering.
    (body.is_empty() && matches!(value, Expr::Input | Expr::Rule(_))).then(|| value.clone())
}
