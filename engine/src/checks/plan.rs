//! The checks as they are for one kind.

use std::sync::{Arc, OnceLock};

use super::Unit;
use crate::rego::ReadSet;
use crate::{Catalog, CheckIndex};

/// Which objects of its kind a plan is right for.
#[derive(Clone, Copy)]
pub enum Inputs {
    Any,
    /// Those that are no admission review.
    Manifests,
}

#[derive(Debug)]
pub struct Plan {
    /// Each holds only the entry points that can yield something.
    pub(super) units: Vec<Unit>,
    read_set: OnceLock<Arc<ReadSet>>,
    reads_clock: OnceLock<bool>,
}

impl Plan {
    pub(super) fn new(kind: &str, inputs: Inputs, units: &[Unit], catalog: &Catalog) -> Self {
        let for_kind = |unit: &Unit| {
            let applying = (0..unit.entries.len())
                .filter(|&entry| catalog[unit.entries[entry].0].applies_to(kind));
            let mut program = match inputs {
                Inputs::Any => unit.program.plan(Some(kind), applying.clone()),
                Inputs::Manifests => unit.program.plan_for_manifests(kind, applying.clone()),
            };
            let live = applying
                .zip(&program.entries)
                .filter(|(_, rule)| !program.rules[rule.0].is_empty());
            let (entries, rules) = live.map(|(entry, rule)| (unit.entries[entry], *rule)).unzip();
            program.entries = rules;
            Unit { program, entries, builtin: unit.builtin }
        };
        let units = units.iter().map(for_kind).filter(|unit| !unit.entries.is_empty()).collect();
        Self { units, read_set: OnceLock::new(), reads_clock: OnceLock::new() }
    }

    pub fn checks(&self) -> Vec<CheckIndex> {
        let mut checks: Vec<_> =
            self.units.iter().flat_map(|unit| &unit.entries).map(|entry| entry.0).collect();
        checks.sort_unstable();
        checks.dedup();
        checks
    }

    pub fn read_set(&self) -> Arc<ReadSet> {
        let read_set = self.read_set.get_or_init(|| {
            let mut read_set = ReadSet::default();
            // It was folded away, and chooses the plan.
            read_set.insert(&["kind"]);
            self.units.iter().for_each(|unit| read_set.union(&unit.program.read_set()));
            Arc::new(read_set)
        });
        read_set.clone()
    }

    pub fn reads_clock(&self) -> bool {
        *self.reads_clock.get_or_init(|| self.units.iter().any(|unit| unit.program.reads_clock()))
    }
}
