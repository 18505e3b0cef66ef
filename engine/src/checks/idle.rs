//! Finds the modules that no check, exception or test uses.

use ahash::AHashSet;

use super::custom::{Draft, is_finding_rule};
use crate::Problem;
use crate::rego::{Entry, Library, Program, RuleInfo};
use crate::value::OwnedValue;

/// A warning for each idle one of `modules`. `entries` are those of `program`.
pub(super) fn warnings(
    library: &Library,
    program: &Program,
    entries: &[Entry],
    modules: impl Iterator<Item = usize>,
    drafts: &[Draft],
) -> Vec<Problem> {
    let checked: AHashSet<_> = drafts.iter().map(|draft| &draft.check.package).collect();
    let runs = |module| {
        let is_checked = checked.contains(&library.package(module).collect::<Vec<_>>().join("."));
        library.rules(module).any(|rule| is_root(&rule) || is_checked && is_finding_rule(rule.name))
    };
    let counted = |module| library.rules(module).filter(|rule| !rule.name.starts_with("__rego_"));
    let mut idle = Vec::from_iter(modules.filter(|&it| !runs(it) && counted(it).next().is_some()));
    let keep_unused = |idle: &mut Vec<usize>, used: AHashSet<_>| {
        idle.retain(|&module| counted(module).all(|rule| !used.contains(&rule.node)));
    };

    let all_rules = (0..library.len()).flat_map(|module| library.rules(module));
    let mut roots: AHashSet<_> = all_rules.filter(is_root).map(|rule| rule.node).collect();
    let lowered = (0..entries.len())
        .filter(|&entry| matches!(entries[entry], Entry::Node(node) if roots.remove(&node)));
    let of_checks = drafts.iter().flat_map(|draft| draft.entries.iter().copied());
    keep_unused(&mut idle, program.nodes_reached_from(of_checks.chain(lowered)).collect());
    // The other roots are exceptions, which can be thousands, so they are lowered only if need be.
    if !idle.is_empty() && !roots.is_empty() {
        let entries = Vec::from_iter(roots.into_iter().map(Entry::Node));
        let exceptions = library.compile(&OwnedValue::default(), &entries);
        keep_unused(&mut idle, exceptions.nodes_reached_from(0..entries.len()).collect());
    }

    let help =
        "a check is a rule called `deny`, `violation` or `warn`, or `deny_NAME` and the like";
    let warning = |module: usize| {
        Problem::new("this module never runs: it has no check, and no check uses it")
            .in_file(library.file(module).name.clone())
            .at(library.package_position(module))
            .with_help(help)
    };
    idle.into_iter().map(warning).collect()
}

fn is_root(rule: &RuleInfo<'_>) -> bool {
    matches!(rule.name, "exception" | "ignore") || rule.name.starts_with("test_")
}
