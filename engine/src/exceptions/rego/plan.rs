//! Turns each definition's routes into trials for the index, and says what is odd about it.

use std::sync::Arc;

use ahash::AHashMap;

use super::condition::{InputCondition, View};
use super::derive::{Deriver, Known, Shortcut};
use super::group::{Definition, Group, Trial, yields_members};
use super::operators::REVIEW;
use super::reader::{self, Reader};
use super::{Alternative, RegoException, RegoExceptions};
use crate::exceptions::{CheckSet, Pattern, rule, terms};
use crate::rego::{Program, RuleInfo, Shape};
use crate::report::{Diagnostic, Level};
use crate::value::{Arena, Value};
use crate::{Catalog, CheckIndex, Problem, Provenance};

/// Routes that no condition tells apart run as one whole definition if there are more than this.
const MOST_ALIKE: usize = 8;

/// A list this short is always worth indexing.
const SHORT_LIST: usize = 16;

/// The most characters of a line that a diagnostic shows.
const MOST_SHOWN: usize = 200;

/// A definition as it stands in its module.
pub(super) struct Found<'a> {
    pub rule: RuleInfo<'a>,
    pub reader: Reader,
    pub provenance: Arc<Provenance>,
    pub kinds: Option<Arc<[String]>>,
    pub line: &'a str,
}

/// One route through a definition.
pub(super) struct Outcome<'a> {
    pub alternative: Alternative,
    shortcut: Shortcut,
    /// The rule's value, as far as this route makes it, if that is constant.
    pub value: Option<Value<'a>>,
}

/// The checks that a constant names in part or whole, and the same if it names all of them whole.
type Named = (CheckSet, Option<CheckSet>);

pub(super) struct Planner<'s> {
    pub set: &'s mut RegoExceptions,
    definitions: Vec<Definition>,
    trials: Vec<Trial>,
}

impl<'s> Planner<'s> {
    pub fn new(set: &'s mut RegoExceptions) -> Self {
        Self { set, definitions: Vec::new(), trials: Vec::new() }
    }

    /// Plans definitions whose input is the object.
    pub fn group(mut self, found: &[Found<'_>], program: Program, may_read_clock: bool) -> Group {
        let (arena, catalog) = (Arena::new(), Arc::clone(&self.set.catalog));
        let mut deriver = Deriver::new(&program, &arena, |field| field != REVIEW);
        let clocks = may_read_clock
            .then(|| program.observations().entries_that(|_, reads_clock| reads_clock));
        let mut names = AHashMap::<_, Named>::new();
        let mut asked = AHashMap::new();
        for (entry, own) in found.iter().enumerate() {
            let Some(mut outcomes) = self.outcomes(own, entry, &program, &mut deriver) else {
                continue;
            };
            let asked = asked.entry(own.rule.node).or_insert_with(|| own.reader.checks(&catalog));
            let (mut checks, mut odd) = (Vec::new(), None);
            outcomes.retain_mut(|Outcome { alternative, value, .. }| {
                let Some(value) = *value else { return true };
                let (some, whole) = names
                    .entry((own.rule.node, value))
                    .or_insert_with(|| named(&own.reader, value, asked, &catalog));
                alternative.checks.clone_from(whole);
                let CheckSet::Only(some) = some else { return true };
                checks.extend_from_slice(some);
                odd = odd.or(some.is_empty().then_some(value));
                !some.is_empty()
            });
            if outcomes.iter().any(|outcome| outcome.value.is_none()) {
                checks = asked.to_vec();
            }
            let reads_clock = clocks.as_ref().is_some_and(|clocks| clocks[entry]);
            let exception = self.add(own, entry, outcomes, checks, reads_clock);
            let (what, help) = match odd {
                Some(value) => names_nothing(own, value, asked, &catalog),
                None if exception.alternatives.is_empty() => contradiction(),
                None => continue,
            };
            let problem = exception.problem(&what).with_help(help);
            self.report(own, rule::NEVER_MATCHES, Level::Warning, problem);
        }
        drop((deriver, names));
        self.finish(program)
    }

    pub fn finish(self, program: Program) -> Group {
        Group::new(program, self.definitions, self.trials)
    }

    /// The routes through a definition; none for a default, or for one that did not compile.
    pub fn outcomes<'a>(
        &mut self,
        found: &Found<'_>,
        entry: usize,
        program: &Program,
        deriver: &mut Deriver<'a>,
    ) -> Option<Vec<Outcome<'a>>> {
        if let Some(problem) = program.broken(entry) {
            self.set.diagnostics.push(terms::error(rule::SYNTAX, Problem::clone(problem)));
            return None;
        }
        let id = Some(program.entries[entry]).filter(|_| !found.rule.default)?;
        let mut outcomes = Vec::new();
        for (route, value) in deriver.entry(id) {
            // A test whose condition was left out still has to run.
            let mut shortcut =
                if route.way.is_full() { Shortcut::default() } else { route.shortcut };
            let Some(mut way) = value.defined(route.way).settled() else { continue };
            let is_long = |own: &InputCondition| own.patterns.len() > SHORT_LIST;
            let long = way.conditions.iter().filter(|own| is_long(own));
            if !deriver.afford(long.map(|own| own.patterns.len()).sum()) {
                way.conditions.retain(|own| !is_long(own));
                (way.exact, shortcut) = (false, Shortcut::default());
            }
            let value = match value {
                Known::Const(member) if yields_members(&program.rules[id.0]) => {
                    Some(deriver.arena.array([member]))
                }
                Known::Const(value) => Some(value),
                _ => None,
            };
            let (conditions, exact) = (way.conditions.into(), way.exact);
            let alternative = Alternative { conditions, exact, checks: None };
            outcomes.push(Outcome { alternative, shortcut, value });
        }
        // A definition that needs no input has been worked out, and may have come to nothing.
        outcomes.retain(|own| !matches!(own.value, Some(Value::Set([]) | Value::Object([]))));
        Some(outcomes)
    }

    pub fn add(
        &mut self,
        found: &Found<'_>,
        entry: usize,
        outcomes: Vec<Outcome<'_>>,
        checks: Vec<CheckIndex>,
        reads_clock: bool,
    ) -> &RegoException {
        let alternatives = outcomes.iter().map(|own| own.alternative.clone()).collect();
        self.add_trials(found, outcomes);
        let exception = RegoException {
            provenance: Arc::clone(&found.provenance),
            checks: checks.into_iter().collect(),
            kinds: found.kinds.clone(),
            alternatives,
            reads_clock,
        };
        if !exception.is_indexed() && !matches!(found.reader, Reader::Policy) {
            let problem =
                exception.problem("has no condition to index, so it runs on every object");
            let help = "compare the name, namespace, a label or an image with a constant";
            self.report(found, rule::UNINDEXED, Level::Note, problem.with_help(help));
        }
        if reads_clock {
            let problem = exception.problem("reads the clock, so it has to run again and again");
            let help = "write a native exception with `expires`";
            self.report(found, rule::READS_CLOCK, Level::Note, problem.with_help(help));
        }
        let (reader, number) = (found.reader.clone(), self.set.exceptions.len() as u32);
        self.definitions.push(Definition { entry, exception: number, reader });
        self.set.exceptions.push(exception);
        &self.set.exceptions[number as usize]
    }

    fn add_trials(&mut self, found: &Found<'_>, mut outcomes: Vec<Outcome<'_>>) {
        let of_kinds = found.kinds.as_ref().filter(|_| !matches!(found.reader, Reader::Policy));
        let of_kinds = of_kinds.map(|kinds| {
            let mut patterns: Vec<_> =
                kinds.iter().map(|kind| Pattern::Exact(kind.to_lowercase().into())).collect();
            patterns.sort_unstable();
            let path = super::InputPath(Arc::new([Some("kind".into())]));
            InputCondition { path, view: View::Lower, patterns: patterns.into() }
        });
        let number = self.definitions.len();
        let mut add = |conditions: &Arc<[InputCondition]>, shortcut| {
            let conditions = match &of_kinds {
                Some(kinds) => conditions.iter().chain([kinds]).cloned().collect(),
                None => Arc::clone(conditions),
            };
            self.trials.push(Trial::new(number, conditions, shortcut));
        };
        outcomes.sort_by(|a, b| a.alternative.conditions.cmp(&b.alternative.conditions));
        for alike in
            outcomes.chunk_by_mut(|a, b| a.alternative.conditions == b.alternative.conditions)
        {
            if alike.len() > MOST_ALIKE && alike.iter().any(|own| !own.alternative.exact) {
                add(&alike[0].alternative.conditions, Shortcut::default());
                continue;
            }
            for own in alike {
                add(&own.alternative.conditions, std::mem::take(&mut own.shortcut));
            }
        }
    }

    pub fn report(
        &mut self,
        found: &Found<'_>,
        rule: &'static str,
        level: Level,
        problem: Problem,
    ) {
        let Provenance { file, position, .. } = &*found.provenance;
        let problem = problem.with_excerpt(found.line.chars().take(MOST_SHOWN).collect::<String>());
        self.set.diagnostics.push(terms::placed(
            Diagnostic { rule, level, problem },
            file.as_ref(),
            *position,
        ));
    }
}

fn named(reader: &Reader, value: Value<'_>, asked: &[CheckIndex], catalog: &Catalog) -> Named {
    let rules = |index: CheckIndex| {
        let check = &catalog[index];
        check.rules.iter().map(move |rule| reader.excepts(value, check, rule))
    };
    let some = asked.iter().copied().filter(|&index| rules(index).any(|named| named));
    let is_whole = some.clone().all(|index| rules(index).all(|named| named));
    let some: CheckSet = some.collect();
    (some.clone(), is_whole.then_some(some))
}

pub(super) fn contradiction() -> (String, String) {
    let what = "can never hold: its conditions contradict each other, or one is never true";
    let help = "all lines of a body must hold at once, so write a rule for each alternative; \
        also look for an empty list, missing data or a malformed pattern";
    (what.to_owned(), help.to_owned())
}

/// What to say of a constant value that names no check, and the fix.
fn names_nothing(
    found: &Found<'_>,
    value: Value<'_>,
    asked: &[CheckIndex],
    catalog: &Catalog,
) -> (String, String) {
    let member = value.children().next().map_or(value, |(_, member)| member);
    let mut names = member.children().filter_map(|(_, name)| name.as_str());
    let rules = asked.iter().map(|&index| &catalog[index]).flat_map(|check| {
        let conftest = reader::is_conftest(check);
        check
            .rules
            .iter()
            .map(move |rule| if conftest { reader::conftest_name(rule) } else { rule })
    });
    let rules: Vec<_> = rules.collect();
    let is_conftest = asked.iter().any(|&index| reader::is_conftest(&catalog[index]));
    let example = if is_conftest { rules.first().copied().unwrap_or_default() } else { "" };
    let fix = format!("yield a list of rule names, such as `[\"{example}\"]`");
    let (why, help) = match (&found.reader, member) {
        _ if found.rule.shape == Shape::Object => {
            ("builds an object, not a set".into(), "write `exception contains rules if`".into())
        }
        (Reader::Namespaces, _) => (
            format!("yields `{member}`, which is no check's package"),
            "yield a package such as `\"builtin.kubernetes.KSV014\"`".into(),
        ),
        (_, Value::String(_)) => (format!("yields the bare string `{member}`"), fix),
        _ if names.any(|name| catalog.resolve(name).is_ok()) => {
            (format!("yields `{member}`, and a check's ID is not the name of its rule"), fix)
        }
        _ => {
            let typed = member.children().find_map(|(_, name)| name.as_str());
            let help = typed.filter(|_| is_conftest).map(|typed| terms::suggest(typed, &rules));
            (format!("yields `{member}`, which names no rule of its package"), help.unwrap_or(fix))
        }
    };
    (format!("excepts nothing where it {why}"), help)
}
