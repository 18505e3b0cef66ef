//! The intermediate form that is specialised, analysed and executed.
//!
//! An [`Expr`] has one value or none. All searching is explicit in [`Stmt::Each`], and every slot
//! is written before it is read, so nothing is unified or undone at run time.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::builtins::{self, Builtin};
use super::tree::NodeId;
use crate::value::{OwnedValue, Value};
use crate::{Position, Problem};

/// A variable's place in its rule's frame.
pub type Slot = u32;

/// A rule's place in its [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RuleId(pub usize);

/// The replacements of one `with` statement. Each rule that it reaches is lowered again for it,
/// so code outside a `with` pays nothing for the feature and stays open to folding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WorldId(pub usize);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// Each rule comes after all that it uses.
    pub rules: Vec<Rule>,
    /// The rules that each rule uses.
    pub uses: Vec<Vec<RuleId>>,
    /// The rule for each entry point that was asked for.
    pub entries: Vec<RuleId>,
    /// The rules lowered for each world.
    pub worlds: Vec<Vec<RuleId>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub site: Arc<Site>,
    pub kind: RuleKind,
    pub definitions: Vec<Definition>,
    /// Gives the value when no definition does.
    pub default: Option<Branch>,
    /// The size of its frame, in which a function's arguments come first.
    pub slots: Slot,
    pub world: Option<WorldId>,
    /// A rule that each definition of this set loops over first: where that is empty, so is this.
    pub guard: Option<RuleId>,
}

/// A rule's name and first definition, for errors.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    #[serde(skip)]
    pub node: Option<NodeId>,
    pub file: Option<Arc<str>>,
    pub position: Option<Position>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RuleKind {
    /// All definitions must agree on one value.
    Single,
    /// As `Single`, for each call.
    Function,
    Set,
    Object,
    /// Its value is set by [`Stmt::Supply`].
    Supplied,
    /// It, or a rule that it uses, did not compile.
    #[serde(skip)]
    Broken(Arc<Problem>),
}

/// A body and its `else` branches: the first that gives a value wins.
pub type Definition = Vec<Branch>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub body: Vec<Stmt>,
    /// Where the value goes in an object.
    pub keys: Vec<Expr>,
    pub value: Expr,
    /// Whether the value joins a set at those keys.
    pub member: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Stmt {
    /// Goes on if the value is defined.
    Let(Slot, Expr),
    /// Goes on if the value is defined and not `false`.
    Test(Expr),
    /// Runs the rest of the body for each key and value.
    Each(Each),
    /// Drops the remembered values of a world's rules.
    Forget(WorldId),
    Supply(RuleId, Expr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Each {
    pub key: Slot,
    pub value: Slot,
    pub domain: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
// A tag of its own is quicker to branch on than one hidden in a field.
#[repr(u8)]
pub enum Expr {
    Undefined,
    Const(OwnedValue),
    Input,
    Local(Slot),
    /// Evaluated at most once for each input.
    Rule(RuleId),
    /// The value at a path of string keys.
    Field(Box<Expr>, Vec<Arc<str>>),
    /// Undefined if any operand is.
    Apply(Op, Vec<Expr>),
    /// Whether the body has no solution.
    Not(Vec<Stmt>),
    /// Whether the body has a solution for each key and value of a collection.
    Every(Box<Each>, Vec<Stmt>),
    Comprehension(Collection, Box<Branch>),
    /// The first value that any of the branches yields: a function's body in its caller's frame.
    First(Vec<Branch>),
    /// An object whose keys are constants, sorted and distinct.
    Record(Vec<(OwnedValue, Expr)>),
    /// The first expression's entries, if it is an object, and over them each defined value.
    Overlay(Box<Expr>, Vec<(OwnedValue, Expr)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Collection {
    Array,
    Set,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Op {
    /// An object's operands are keys and values in turn.
    Build(Collection),
    /// `collection[key]`.
    Index,
    /// `Index` into a data document, where OPA lets a number stand for the key that spells it.
    IndexStored,
    Equal,
    /// Whether a value is an array or an object of this size, as a pattern demands.
    IsSized(Collection, usize),
    /// What `walk` gives, as an object from each path to its value or as an array of the values.
    Walk {
        paths: bool,
        only: Sieve,
    },
    Builtin(&'static Builtin),
    Call(RuleId),
}

/// Which values a walk gives, where the statement after it would fail on all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sieve {
    All,
    Strings,
    /// Those that may have the second operand as a key.
    WithKey,
    /// The strings in which the second operand, a regular expression, finds something.
    Matching,
}

impl Expr {
    pub const fn bool(flag: bool) -> Self {
        Self::Const(OwnedValue::from_static(Value::Bool(flag)))
    }

    pub const fn int(int: usize) -> Self {
        Self::Const(OwnedValue::from_static(Value::Int(int as i64)))
    }

    pub fn as_const(&self) -> Option<Value<'_>> {
        if let Self::Const(value) = self { Some(value.get()) } else { None }
    }

    /// `self[key]`, as a [`Expr::Field`] where the key is a constant string.
    pub fn index(self, key: Self) -> Self {
        let name = if let Self::Const(key) = &key { key.as_shared_str() } else { None };
        match name {
            Some(name) => self.field([name]),
            None => Self::Apply(Op::Index, vec![self, key]),
        }
    }

    pub fn field(self, names: impl IntoIterator<Item = Arc<str>>) -> Self {
        match self {
            Self::Field(base, mut path) => {
                path.extend(names);
                Self::Field(base, path)
            }
            base => Self::Field(Box::new(base), names.into_iter().collect()),
        }
    }
}

impl Branch {
    /// Whether its body can have more than one solution.
    pub fn loops(&self) -> bool {
        self.body.iter().any(|stmt| matches!(stmt, Stmt::Each(_)))
    }

    pub fn new(body: Vec<Stmt>, value: Expr) -> Self {
        Self { body, keys: Vec::new(), value, member: false }
    }
}

impl Rule {
    pub fn new(site: Arc<Site>, kind: RuleKind) -> Self {
        Self {
            site,
            kind,
            definitions: Vec::new(),
            default: None,
            slots: 0,
            world: None,
            guard: None,
        }
    }

    pub fn of_value(site: Arc<Site>, value: Expr) -> Self {
        let definitions = vec![vec![Branch::new(Vec::new(), value)]];
        Self { definitions, ..Self::new(site, RuleKind::Single) }
    }

    pub fn branches(&self) -> impl Iterator<Item = &Branch> {
        self.definitions.iter().flatten().chain(&self.default)
    }

    /// Whether it is known to be undefined, false or an empty set.
    pub fn is_empty(&self) -> bool {
        let nothing = |branch: &Branch| {
            matches!(branch.value, Expr::Undefined)
                || matches!(branch.value.as_const(), Some(Value::Bool(false) | Value::Set([])))
        };
        matches!(self.kind, RuleKind::Single) && self.branches().all(nothing)
    }

    /// Visits each mention of another rule.
    pub fn uses_mut(&mut self, visit: &mut impl FnMut(&mut RuleId)) {
        let branches = self.definitions.iter_mut().flatten().chain(&mut self.default);
        branches.for_each(|branch| branch.uses_mut(visit));
    }
}

impl Branch {
    fn uses_mut(&mut self, visit: &mut impl FnMut(&mut RuleId)) {
        body_uses_mut(&mut self.body, visit);
        self.keys.iter_mut().chain([&mut self.value]).for_each(|expr| expr.uses_mut(visit));
    }
}

fn body_uses_mut(body: &mut [Stmt], visit: &mut impl FnMut(&mut RuleId)) {
    for stmt in body {
        match stmt {
            Stmt::Let(_, expr) | Stmt::Test(expr) | Stmt::Each(Each { domain: expr, .. }) => {
                expr.uses_mut(visit);
            }
            Stmt::Supply(rule, expr) => {
                visit(rule);
                expr.uses_mut(visit);
            }
            Stmt::Forget(_) => {}
        }
    }
}

impl Expr {
    fn uses_mut(&mut self, visit: &mut impl FnMut(&mut RuleId)) {
        match self {
            Self::Undefined | Self::Const(_) | Self::Input | Self::Local(_) => {}
            Self::Rule(rule) => visit(rule),
            Self::Field(base, _) => base.uses_mut(visit),
            Self::Apply(op, operands) => {
                if let Op::Call(rule) = op {
                    visit(rule);
                }
                operands.iter_mut().for_each(|operand| operand.uses_mut(visit));
            }
            Self::Not(body) => body_uses_mut(body, visit),
            Self::Every(each, body) => {
                each.domain.uses_mut(visit);
                body_uses_mut(body, visit);
            }
            Self::Comprehension(_, branch) => branch.uses_mut(visit),
            Self::First(branches) => branches.iter_mut().for_each(|branch| branch.uses_mut(visit)),
            Self::Record(fields) => fields.iter_mut().for_each(|(_, field)| field.uses_mut(visit)),
            Self::Overlay(base, layers) => {
                base.uses_mut(visit);
                layers.iter_mut().for_each(|(_, layer)| layer.uses_mut(visit));
            }
        }
    }
}

impl Program {
    /// Why an entry point cannot run, if it cannot.
    pub fn broken(&self, entry: usize) -> Option<&Arc<Problem>> {
        match &self.rules[self.entries[entry].0].kind {
            RuleKind::Broken(problem) => Some(problem),
            _ => None,
        }
    }

    /// By rule: whether one of these entry points is it or uses it.
    pub fn reached_from(&self, entries: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.rules.len()];
        entries.into_iter().for_each(|entry| reached[self.entries[entry].0] = true);
        for (rule, uses) in self.uses.iter().enumerate().rev() {
            if reached[rule] {
                uses.iter().for_each(|used| reached[used.0] = true);
            }
        }
        reached
    }

    /// Where the rules that these entry points reach are defined.
    pub(crate) fn nodes_reached_from(
        &self,
        entries: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = NodeId> {
        let rules = self.rules.iter().zip(self.reached_from(entries));
        rules.filter_map(|(rule, is_reached)| rule.site.node.filter(|_| is_reached))
    }

    /// Gives a program from [`Library::compile_before_data`](super::Library::compile_before_data)
    /// its data.
    pub fn with_data(mut self, data: &OwnedValue) -> Self {
        if let Some(rule) = self.entries.pop() {
            self.rules[rule.0] = Rule::of_value(Arc::default(), Expr::Const(data.clone()));
        }
        self
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Builtin {}

impl Serialize for Builtin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static Builtin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let builtin = builtins::find(<&str>::deserialize(deserializer)?);
        builtin.ok_or_else(|| serde::de::Error::custom("unknown built-in"))
    }
}
