//! Runs the IR on an unknown input, to learn the conditions under which a definition yields.
//!
//! Every real solution is described by one of the [`Case`]s that come out. What is not understood
//! becomes [`Known::Nothing`] and makes a case inexact, so giving up costs speed and nothing else.

use std::rc::Rc;
use std::sync::Arc;

use ahash::AHashMap;
use smallvec::{SmallVec, smallvec};

use super::condition::{InputCondition, InputPath, View, Way};
use crate::exceptions::Pattern;
use crate::rego::ir::{Branch, Collection, Each, Expr, Program, RuleId, RuleKind, Slot, Stmt};
use crate::value::{Address, Arena, OwnedValue, Value};

/// The work that each definition may cause, in calls, cases and patterns.
const OWN_ALLOWANCE: usize = 1024;

/// The work that all definitions share beyond that, which long lists take.
const SHARED_ALLOWANCE: usize = 4_000_000;

/// The most cases that one body is split into.
const MOST_CASES: usize = 250_000;

const MOST_DEPTH: usize = 32;

/// What is known of a value.
#[derive(Clone, Debug)]
pub(super) enum Known<'a> {
    Nothing,
    Const(Value<'a>),
    /// The value at a path if there is one: itself for [`View::Text`], else in one letter case.
    Input(InputPath, View),
    /// The object at a path, with other values at these keys.
    Patched(InputPath, Rc<[Value<'a>]>),
    Array(Rc<[Known<'a>]>),
    /// A set or an array that holds only these.
    Members(Collection, Rc<[Case<'a>]>),
}

/// A value, and when it may arise.
pub(super) type Case<'a> = (Way, Known<'a>);

pub(super) type Cases<'a> = SmallVec<[Case<'a>; 1]>;

/// A variable's value, and whether it has no other when the conditions so far hold.
type Variable<'a> = (Known<'a>, bool);

/// One route through a body.
#[derive(Clone)]
pub(super) struct Route<'a> {
    pub way: Way,
    variables: Vec<Variable<'a>>,
    pub shortcut: Shortcut,
}

/// What need not be run of a definition's body when a route's conditions hold.
#[derive(Clone, Debug, Default)]
pub(super) struct Shortcut {
    /// Bit n is set if statement n is a test that then holds.
    pub decided: u64,
    /// The loops over constants, by statement, each with the key of its one turn that counts.
    pub pinned: Vec<(usize, OwnedValue)>,
}

/// A constant that the input was compared with.
pub(super) struct Comparison<'a> {
    pub path: InputPath,
    pub text: &'a str,
    /// Whether it is being different that counts.
    pub negated: bool,
}

pub(super) struct Deriver<'a> {
    program: &'a Program,
    pub(super) arena: &'a Arena,
    /// Whether inputs can have this field.
    has_field: fn(&str) -> bool,
    rules: AHashMap<RuleId, Rc<Cases<'a>>>,
    pub(super) lists: AHashMap<Address, Option<Arc<[Pattern]>>>,
    pub(super) regexes: AHashMap<&'a str, Option<Pattern>>,
    /// Gathered only if it is set.
    pub comparisons: Option<Vec<Comparison<'a>>>,
    pub(super) negated: bool,
    own_allowance: usize,
    shared_allowance: usize,
    depth: usize,
}

pub(super) fn unknown<'a>() -> Cases<'a> {
    smallvec![(Way::MAYBE, Known::Nothing)]
}

pub(super) fn surely(known: Known<'_>) -> Cases<'_> {
    smallvec![(Way::ALWAYS, known)]
}

impl Known<'_> {
    /// `way`, and that this value is defined.
    pub(super) fn defined(&self, mut way: Way) -> Way {
        if let Self::Input(path, view) = self
            && (!path.0.is_empty() || *view != View::Text)
        {
            let view = if *view == View::Text { View::Present } else { *view };
            way.conditions.push(InputCondition::new(path, view, Pattern::ANY));
        }
        way
    }

    /// Whether it stands for one value of a given input.
    fn is_single(&self) -> bool {
        match self {
            Self::Nothing | Self::Patched(..) => false,
            Self::Const(_) | Self::Members(..) => true,
            Self::Input(path, _) => !path.is_wild(),
            Self::Array(items) => items.iter().all(Self::is_single),
        }
    }
}

impl<'a> Deriver<'a> {
    pub fn new(program: &'a Program, arena: &'a Arena, has_field: fn(&str) -> bool) -> Self {
        Self {
            program,
            arena,
            has_field,
            rules: AHashMap::new(),
            lists: AHashMap::new(),
            regexes: AHashMap::new(),
            comparisons: None,
            negated: false,
            own_allowance: 0,
            shared_allowance: SHARED_ALLOWANCE,
            depth: 0,
        }
    }

    /// Each route through an entry point, with the value or member that it yields.
    pub fn entry(&mut self, id: RuleId) -> Vec<(Route<'a>, Known<'a>)> {
        self.own_allowance = OWN_ALLOWANCE;
        let rule = &self.program.rules[id.0];
        let start = Route::new(Vec::new(), rule.slots);
        match (rule.branches().next(), rule.branches().nth(1)) {
            (None, _) => Vec::new(),
            (Some(branch), None) => self.routes(branch, start, true),
            _ => {
                let whole = |(way, value)| (Route { way, ..start.clone() }, value);
                self.rule(id).into_iter().map(whole).collect()
            }
        }
    }

    /// Takes the work from the allowances, unless they are too small.
    pub fn afford(&mut self, work: usize) -> bool {
        let mut allowances = [&mut self.own_allowance, &mut self.shared_allowance].into_iter();
        allowances.find(|left| **left >= work).map(|left| *left -= work).is_some()
    }

    /// Whether something may be split into this many cases.
    pub(super) fn can_split(&mut self, cases: usize) -> bool {
        cases <= 1 || cases <= MOST_CASES && self.afford(cases)
    }

    /// With `outermost`, also works out what each route need not run.
    fn routes(
        &mut self,
        branch: &'a Branch,
        start: Route<'a>,
        outermost: bool,
    ) -> Vec<(Route<'a>, Known<'a>)> {
        let mut yields = Vec::new();
        for mut route in self.body(&branch.body, start, outermost) {
            route.way.exact &= branch.keys.is_empty();
            let cases = self.expr(&branch.value, &route.variables);
            route.split(cases, |route, value| yields.push((route, value)));
        }
        yields
    }

    fn body(&mut self, body: &'a [Stmt], start: Route<'a>, outermost: bool) -> Vec<Route<'a>> {
        let mut routes = vec![start];
        for (index, stmt) in body.iter().enumerate() {
            let count = routes.len();
            for route in std::mem::take(&mut routes) {
                // Each route has an equal share, so that two long loops do not multiply.
                let room = MOST_CASES / count;
                self.statement(stmt, outermost.then_some(index), route, room, &mut routes);
            }
        }
        routes
    }

    /// `place` is that of a statement of the outermost body. Only there can a variable be unsure:
    /// any other body is run whole or not at all.
    fn statement(
        &mut self,
        stmt: &'a Stmt,
        place: Option<usize>,
        mut route: Route<'a>,
        room: usize,
        routes: &mut Vec<Route<'a>>,
    ) {
        let mut cases_of = |expr| {
            Some(self.expr(expr, &route.variables)).filter(|cases| cases.len() <= room.max(2))
        };
        match stmt {
            Stmt::Let(slot, expr) => {
                let cases = cases_of(expr).unwrap_or_else(unknown).into_iter();
                let cases = cases.filter_map(|(way, value)| {
                    let way = value.defined(way).settled()?;
                    let sure = place.is_none() || way.exact && value.is_single();
                    Some((way, (value, sure)))
                });
                route.split(cases, |mut route, variable| {
                    route.variables[*slot as usize] = variable;
                    routes.push(route);
                });
            }
            Stmt::Test(expr) => {
                let cases = cases_of(expr).unwrap_or_else(unknown).into_iter();
                let ways = cases.filter_map(|case| holding(case)?.settled());
                let bit = place.and_then(|index| 1u64.checked_shl(index as u32)).unwrap_or(0);
                let cases = ways.map(|way| (if way.exact { bit } else { 0 }, way));
                route.split(cases.map(|(bit, way)| (way, bit)), |mut route, bit| {
                    route.shortcut.decided |= bit;
                    routes.push(route);
                });
            }
            Stmt::Each(each) => {
                let domains = cases_of(&each.domain).unwrap_or_else(unknown);
                let room = room / domains.len().max(1);
                let domains = domains.into_iter().filter_map(|(way, domain)| {
                    let way = way.settled()?;
                    Some((way.clone(), (domain, way.exact)))
                });
                route.split(domains, |route, (domain, sure)| {
                    self.each(each, (domain, sure), place, route, room, routes);
                });
            }
            Stmt::Forget(_) | Stmt::Supply(..) => {
                route.way.exact = false;
                routes.push(route);
            }
        }
    }

    fn each(
        &mut self,
        each: &Each,
        (domain, sure): Variable<'a>,
        place: Option<usize>,
        route: Route<'a>,
        room: usize,
        routes: &mut Vec<Route<'a>>,
    ) {
        let mut turn = |mut route: Route<'a>, key, value, pinned: bool| {
            route.variables[each.key as usize] = (key, place.is_none() || pinned);
            route.variables[each.value as usize] = (value, place.is_none() || pinned);
            routes.push(route);
        };
        match domain {
            Known::Const(domain)
                if domain.children().len() <= room && self.can_split(domain.children().len()) =>
            {
                let turns = domain.children().map(|child| (Way::ALWAYS, child));
                route.split(turns, |mut route, (key, value)| {
                    let pin = place.filter(|_| sure).map(|index| (index, OwnedValue::new(key)));
                    route.shortcut.pinned.extend(pin);
                    turn(route, Known::Const(key), Known::Const(value), sure);
                });
            }
            _ => {
                let is_set = matches!(domain, Known::Members(Collection::Set, _));
                let members = Some(self.members(&domain)).filter(|all| all.len() <= room.max(1));
                route.split(members.unwrap_or_else(unknown), |route, value| {
                    turn(route, if is_set { value.clone() } else { Known::Nothing }, value, false);
                });
            }
        }
    }

    /// The values in a collection.
    pub(super) fn members(&mut self, collection: &Known<'a>) -> Cases<'a> {
        match collection {
            Known::Const(all) if self.can_split(all.children().len()) => {
                all.children().map(|(_, value)| (Way::ALWAYS, Known::Const(value))).collect()
            }
            Known::Input(path, View::Text) => {
                let member = Known::Input(path.then([None]), View::Text);
                smallvec![(member.defined(Way::ALWAYS), member)]
            }
            Known::Array(items) => items.iter().map(|item| (Way::ALWAYS, item.clone())).collect(),
            Known::Members(_, cases) if self.can_split(cases.len()) => Cases::from(&**cases),
            _ => unknown(),
        }
    }

    pub(super) fn expr(&mut self, expr: &'a Expr, variables: &[Variable<'a>]) -> Cases<'a> {
        match expr {
            Expr::Undefined => Cases::new(),
            Expr::Const(value) => surely(Known::Const(value.get())),
            Expr::Input => surely(Known::Input(InputPath::default(), View::Text)),
            Expr::Local(slot) => {
                let (value, sure) = variables[*slot as usize].clone();
                smallvec![(if sure { Way::ALWAYS } else { Way::MAYBE }, value)]
            }
            Expr::Rule(id) => self.rule(*id),
            Expr::Field(base, names) => {
                let bases = self.expr(base, variables).into_iter();
                bases.filter_map(|base| self.field(base, names)).collect()
            }
            Expr::Apply(op, operands) => self.apply(*op, operands, variables),
            Expr::Not(body) => {
                self.negated ^= true;
                let never = self.body(body, Route::new(variables.to_vec(), 0), false).is_empty();
                self.negated ^= true;
                let sure = never && variables.iter().all(|variable| variable.1);
                if sure { surely(Known::Const(Value::Bool(true))) } else { unknown() }
            }
            Expr::Comprehension(collection @ (Collection::Set | Collection::Array), branch) => {
                self.collect(*collection, [&**branch], &Route::new(variables.to_vec(), 0))
            }
            // Only inlining makes these, and exceptions are not inlined.
            Expr::First(_) | Expr::Record(_) => unknown(),
            Expr::Comprehension(..) | Expr::Every(..) | Expr::Overlay(..) => unknown(),
        }
    }

    /// None if it is never defined.
    pub(super) fn field(&self, (way, base): Case<'a>, names: &[Arc<str>]) -> Option<Case<'a>> {
        let below = |path: &InputPath| {
            let possible = !path.0.is_empty() || names.first().is_none_or(|n| (self.has_field)(n));
            possible.then(|| Known::Input(path.then(names.iter().cloned().map(Some)), View::Text))
        };
        let is_kept = |keys: &[Value<'_>]| {
            names.first().is_some_and(|name| !keys.contains(&Value::String(name)))
        };
        Some(match base {
            Known::Const(value) => {
                (way, Known::Const(names.iter().try_fold(value, |value, name| value.field(name))?))
            }
            Known::Input(path, View::Text) if path.0.len() < MOST_DEPTH => (way, below(&path)?),
            Known::Patched(path, keys) if is_kept(&keys) => (way.loosened(), below(&path)?),
            _ => (way.loosened(), Known::Nothing),
        })
    }

    fn branch(&mut self, branch: &'a Branch, start: Route<'a>) -> Cases<'a> {
        let yields = self.routes(branch, start, false).into_iter();
        yields.map(|(route, value)| (route.way, value)).collect()
    }

    /// What the branches yield, as one collection. A value that is undefined is no member.
    fn collect(
        &mut self,
        collection: Collection,
        branches: impl IntoIterator<Item = &'a Branch>,
        start: &Route<'a>,
    ) -> Cases<'a> {
        let members = branches.into_iter().flat_map(|branch| self.branch(branch, start.clone()));
        let members = members.map(|(way, member)| (member.defined(way), member));
        surely(Known::Members(collection, members.collect()))
    }

    fn rule(&mut self, id: RuleId) -> Cases<'a> {
        let cases = self.rules.get(&id).cloned().unwrap_or_else(|| {
            let cases = Rc::new(self.call(id, &[]));
            self.rules.insert(id, Rc::clone(&cases));
            cases
        });
        if self.can_split(cases.len()) { Cases::clone(&cases) } else { unknown() }
    }

    pub(super) fn call(&mut self, id: RuleId, arguments: &[Known<'a>]) -> Cases<'a> {
        let rule = &self.program.rules[id.0];
        if self.depth >= MOST_DEPTH || !self.afford(1 + rule.definitions.len()) {
            return unknown();
        }
        self.depth += 1;
        let start = Route::new(arguments.iter().map(|a| (a.clone(), true)).collect(), rule.slots);
        let cases = match rule.kind {
            RuleKind::Single | RuleKind::Function => self.single(id, &start),
            RuleKind::Set => self.collect(Collection::Set, rule.branches(), &start),
            RuleKind::Object | RuleKind::Supplied | RuleKind::Broken(_) => unknown(),
        };
        self.depth -= 1;
        cases
    }

    fn single(&mut self, id: RuleId, start: &Route<'a>) -> Cases<'a> {
        let (rule, mut cases) = (&self.program.rules[id.0], Cases::new());
        // An `else` or a default needs all before it to fail, which no condition can say.
        let mut add = |branch, after: usize, cases: &mut Cases<'a>| {
            let first = cases.len() == after;
            let own = self.branch(branch, start.clone()).into_iter();
            cases.extend(own.map(|(way, value)| (if first { way } else { way.loosened() }, value)));
        };
        for definition in &rule.definitions {
            let before = cases.len();
            definition.iter().for_each(|branch| add(branch, before, &mut cases));
        }
        let agree = match &cases[..] {
            [(_, only)] => only.is_single(),
            all => all.windows(2).all(|pair| {
                matches!(pair, [(_, Known::Const(one)), (_, Known::Const(other))] if one == other)
            }),
        };
        // Values that may differ may conflict, and then the rule has none.
        cases.iter_mut().for_each(|(way, _)| way.exact &= agree);
        rule.default.iter().for_each(|default| add(default, 0, &mut cases));
        cases
    }
}

/// When a case passes a test; none if never.
fn holding((way, value): Case<'_>) -> Option<Way> {
    let is_string = |path: &InputPath| {
        !path.is_wild() && way.conditions.iter().any(|c| c.path == *path && c.view == View::Text)
    };
    match value {
        Known::Const(Value::Bool(false)) => None,
        Known::Input(ref path, View::Text) if is_string(path) => Some(way),
        Known::Input(_, View::Text) | Known::Nothing => Some(value.defined(way).loosened()),
        _ => Some(value.defined(way)),
    }
}

impl<'a> Route<'a> {
    fn new(mut variables: Vec<Variable<'a>>, slots: Slot) -> Self {
        variables.resize(variables.len().max(slots as usize), (Known::Nothing, true));
        Self { way: Way::ALWAYS, variables, shortcut: Shortcut::default() }
    }

    /// Goes on once for each case, with that case's conditions added.
    fn split<T>(self, cases: impl IntoIterator<Item = (Way, T)>, mut go_on: impl FnMut(Self, T)) {
        let mut cases = cases.into_iter();
        let Some(mut case) = cases.next() else { return };
        let mut follow = |route: Self, (way, detail): (Way, T)| {
            go_on(Self { way: route.way.and(&way), ..route }, detail);
        };
        for next in cases {
            follow(self.clone(), std::mem::replace(&mut case, next));
        }
        follow(self, case);
    }
}
