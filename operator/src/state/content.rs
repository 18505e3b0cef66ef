//! Gathers a report's content from its object and from what that object owns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ahash::AHashSet;
use kubesift_engine::compliance::Outcome;
use kubesift_engine::value::Arena;
use kubesift_engine::{Audited, ExceptionFormat, Finding};

use super::judge::Place;
use super::snapshot::Snapshot;
use super::{Id, State};
use crate::nodes::NODE;
use crate::reports::{Content, is_infra};

impl State {
    /// The content of an object's reports, unless it gets none, and for each finding in it the
    /// exception objects that cover it.
    pub(super) fn content<'a>(
        &'a self,
        id: Id,
        snapshot: &'a Snapshot,
    ) -> Option<(Content<'a>, Vec<Id>)> {
        let object = self.objects.get(id).filter(|object| object.judgement.place == Place::Own)?;
        let catalog = snapshot.catalog();
        let contributors = self.objects.contributors.get(id).filter_map(|id| self.objects.get(id));
        let contributors: Vec<_> = contributors.map(|member| &member.judgement).collect();

        // What several Pods have is shown once. A failure sorts before the same finding excepted.
        let mut added: Vec<_> = contributors.iter().flat_map(|member| member.findings()).collect();
        added.sort_unstable_by(|a, b| order(&a.0).cmp(&order(&b.0)));
        added.dedup_by(|a, b| order(&a.0).0 == order(&b.0).0);

        let (mut findings, mut covering) = (Vec::new(), Vec::new());
        for (finding, covers) in object.judgement.findings().chain(added) {
            findings.push(finding);
            let exceptions = covers.iter().map(|(_, exception)| exception);
            let objects =
                exceptions.filter(|it| it.file.is_none() && it.format == ExceptionFormat::Native);
            covering.extend(objects.map(|it| Id::new(it.namespace.as_deref(), &it.name)));
        }
        findings.sort_by_key(|finding| (Reverse(catalog[finding.check].severity), finding.check));
        let for_specs =
            findings.extract_if(.., |finding| !catalog[finding.check].enabled).collect();

        let mut failures = BTreeMap::new();
        let judgements = contributors.into_iter().chain([&object.judgement]);
        for failure in judgements.flat_map(|it| &it.evaluation).flat_map(|it| it.failures()) {
            let message = failures.entry(failure.check).or_insert(&*failure.message);
            *message = (*message).min(&*failure.message);
        }

        let subject = &object.facts.resource;
        let mut passed = Vec::new();
        if self.settings.record_passes {
            let fired = findings.iter().map(|finding| finding.check);
            let fired: AHashSet<_> = fired.chain(failures.keys().copied()).collect();
            let (compiled, arena) = (&snapshot.compiled, Arena::new());
            let value = object.value(&arena);
            let looked = compiled.assessor().evidence(compiled.evaluated(), value, &[], &[]);
            // A worker does not pass the checks of a control plane's files, nor etcd a scheduler's.
            let quiet = catalog.iter().filter(|(index, check)| {
                !fired.contains(index)
                    && (!is_infra(check) || looked.outcome(*index) == Some(Outcome::Passed))
            });
            passed.extend(
                quiet
                    .map(|(_, check)| check)
                    .filter(|check| check.enabled && check.applies_to(&subject.kind)),
            );
        }

        let unloaded =
            snapshot.compiled.unloaded.iter().filter(|(check, _)| check.applies_to(&subject.kind));
        let unloaded = unloaded.map(|(check, reason)| (check, &**reason));
        let failures = failures.into_iter().map(|(check, reason)| (&catalog[check], reason));
        let failures = failures.filter(|(check, _)| check.enabled);
        let broken = unloaded.chain(failures).collect();
        let mut subject = Audited { resource: subject.clone(), findings, ..Audited::default() };
        let record = self.fleet.record(id);
        if record.is_some() {
            // Checks and exceptions see a NodeInfo, but its report is the Node's.
            subject.resource.kind = (*NODE.kind).into();
        }
        let is_terminating = object.facts.terminating_since.is_some();
        let content =
            Content { subject, catalog, broken, passed, for_specs, record, is_terminating };
        Some((content, covering))
    }
}

/// What makes findings the same one, and then what picks the one to show.
fn order(finding: &Finding) -> (impl Ord, impl Ord) {
    let Finding { check, container, key, message, field, exception, .. } = finding;
    let exception = exception.as_ref().map(|it| (&it.namespace, &it.name));
    ((check, container, key, message), (exception, field))
}
