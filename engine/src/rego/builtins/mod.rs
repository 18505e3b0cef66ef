//! Rego's built-in functions, with OPA's meaning.

mod arrays;
mod bridge;
pub mod budget;
mod display;
mod encoding;
mod graph;
mod json;
mod net;
mod numbers;
mod objects;
mod operand;
mod paths;
mod patterns;
mod ratio;
mod refusals;
mod sets;
mod sprintf;
mod strings;
mod table;
mod time;
mod time_layout;
mod units;
mod versions;
pub(super) mod walk;
mod yaml;

pub(super) use patterns::regex::Pattern;
pub use patterns::{translate_glob, translate_regex};

use super::context::{Context, Outcome};
use crate::value::Value;

/// Is given exactly as many arguments as the built-in's arity.
pub type Function = for<'a> fn(&Context<'a>, &[Value<'a>]) -> Outcome<'a>;

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    pub function: Function,
    /// Whether its arguments alone decide its result, so that it may run at compile time.
    pub pure: bool,
}

/// The built-in that Rego calls `name`. Operators go by OPA's names, such as `plus` and `or`.
pub fn find(name: &str) -> Option<&'static Builtin> {
    let index = table::BUILTINS.binary_search_by_key(&name, |builtin| builtin.name).ok()?;
    Some(&table::BUILTINS[index])
}

/// Why one of OPA's built-ins is not offered; none for a name that OPA lacks too.
pub fn refusal(name: &str) -> Option<&'static str> {
    refusals::REFUSALS.iter().find(|(_, names)| names.contains(&name)).map(|(reason, _)| *reason)
}

#[cfg(test)]
mod tests;
