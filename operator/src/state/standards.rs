//! ClusterComplianceReports: the sums of what checks showed, and each spec's status from those.
//!
//! A changed report moves its object from one sum to another. The statuses are worked out from the
//! sums once changes have gathered.

use std::collections::BTreeSet;
use std::sync::Arc;

use ahash::AHashMap;
use jiff::{SignedDuration, Timestamp};
use kubesift_engine::compliance::{Compliance, ControlResult, Evidence, Outcome, Spec, Tally};
use kubesift_engine::value::Arena;
use kubesift_engine::{Catalog, Digest, Resource};
use serde_json::{Value as Json, json};

use super::fleet::Part;
use super::ledger::compare_versions;
use super::snapshot::Snapshot;
use super::watches::{Progress, Role};
use super::{FEW, Id, State, Target, Write};
use crate::api::Method;
use crate::nodes::NODE_INFO;
use crate::queue::Priority;
use crate::reports::compliance::{self, Example, KIND, Standard};
use crate::reports::{Content, ReportKind};
use crate::settings::Settings;

/// How long changes gather. No status is written more often, unless its object is edited.
const GATHER: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug)]
struct Entry {
    stored: Standard,
    /// None until it has been worked out for the stored spec.
    wanted: Option<Wanted>,
    /// As in the ledger: the digests of the status last sent, and of what was stored for it.
    accepted: Option<(Digest, Digest)>,
    is_spec_sent: bool,
}

#[derive(Debug)]
struct Wanted {
    status: Json,
    digest: Digest,
    compliance: Option<Arc<Compliance>>,
}

#[derive(Debug, Default)]
pub(super) struct Standards {
    /// The built-in specs whose objects we keep.
    own: AHashMap<Id, Arc<Spec>>,
    entries: AHashMap<Id, Entry>,
    /// None until there is a snapshot.
    tally: Option<Tally>,
    /// By the object that has the report.
    evidence: AHashMap<Id, Arc<Evidence>>,
    /// Most objects' evidence is alike, and is stored once.
    alike: AHashMap<Arc<Evidence>, BTreeSet<Id>>,
    is_changed: bool,
    gather_until: Option<Timestamp>,
}

impl Standards {
    pub fn new(settings: &Settings) -> Self {
        let specs = settings.flags.compliance_specs.iter().filter(|_| settings.compliance_enabled);
        let own = specs.map(|spec| (Id::new(None, &spec.id), Arc::clone(spec))).collect();
        Self { own, ..Self::default() }
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.entries.keys().chain(self.own.keys()).copied()
    }

    /// Whether there is any spec, and so any use for evidence.
    pub fn is_in_use(&self) -> bool {
        self.ids().next().is_some()
    }

    pub fn check_names(&self) -> BTreeSet<String> {
        let specs = self.entries.values().flat_map(|entry| &entry.stored.spec);
        specs.chain(self.own.values()).flat_map(|it| it.check_names()).map(str::to_owned).collect()
    }

    pub fn results(&self) -> impl Iterator<Item = Arc<Compliance>> {
        self.entries.values().filter_map(|entry| entry.wanted.as_ref()?.compliance.clone())
    }

    /// Something that statuses depend on has changed.
    pub fn touch(&mut self) {
        self.is_changed = true;
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.gather_until
    }

    /// Evidence holds only for the checks that it was made with.
    pub fn start_over(&mut self, catalog: &Catalog) {
        (self.evidence, self.alike) = Default::default();
        self.tally = Some(Tally::new(catalog));
        self.entries.values_mut().for_each(|entry| entry.wanted = None);
    }

    pub fn assess(&mut self, subject: Id, evidence: Option<Evidence>) {
        let Some(tally) = &mut self.tally else { return };
        if let Some(former) = self.evidence.remove(&subject) {
            tally.remove(&former);
            let members = self.alike.get_mut(&former);
            if members.is_some_and(|members| members.remove(&subject) && members.is_empty()) {
                self.alike.remove(&former);
            }
            self.is_changed = true;
        }
        if let Some(evidence) = evidence {
            tally.add(&evidence);
            let known = self.alike.get_key_value(&evidence).map(|(known, _)| Arc::clone(known));
            let shared = known.unwrap_or_else(|| evidence.into());
            self.alike.entry(Arc::clone(&shared)).or_default().insert(subject);
            self.evidence.insert(subject, shared);
            self.is_changed = true;
        }
    }

    /// The same few of the objects that fail a control, whatever order they came in.
    fn failing(&self, result: &ControlResult, most: usize) -> BTreeSet<Id> {
        let mut few = BTreeSet::new();
        for (evidence, members) in &self.alike {
            if result.checks.iter().any(|it| evidence.outcome(it.check) == Some(Outcome::Failed)) {
                few.extend(members.iter().take(most));
                while few.len() > most {
                    few.pop_last();
                }
            }
        }
        few
    }
}

impl State {
    /// Notes an object as it is stored, or its deletion. A list is the truth, and other news counts
    /// if it is newer than what we know.
    pub(super) fn set_standard(&mut self, id: Id, stored: Option<Standard>, in_list: bool) {
        let was_in_use = self.standards.is_in_use();
        let entries = &mut self.standards.entries;
        match (entries.get_mut(&id), stored) {
            (Some(known), Some(stored))
                if !in_list && compare_versions(&stored.version, &known.stored.version).is_le() =>
            {
                return;
            }
            (Some(known), Some(stored)) if known.stored.asks_the_same(&stored) => {
                // Someone else's edit of the status is repaired with the next gathering.
                self.standards.is_changed |= known.stored.status != stored.status
                    && known.wanted.as_ref().is_none_or(|it| it.digest != stored.status);
                known.stored = stored;
                return;
            }
            (_, Some(stored)) => {
                if let Err(problem) = &stored.spec {
                    let error = problem.to_string();
                    tracing::warn!(error, "the compliance spec `{}` is not valid", stored.name);
                }
                let (wanted, accepted, is_spec_sent) = Default::default();
                entries.insert(id, Entry { stored, wanted, accepted, is_spec_sent });
            }
            (_, None) => _ = entries.remove(&id),
        }
        self.sources.set_spec_checks(self.standards.check_names());
        self.due.push((Target::Compliance(id), FEW));
        if self.standards.is_in_use() != was_in_use {
            self.redraft.extend(self.ledger.wanted().map(|(_, subject)| (subject, Priority::Bulk)));
        }
    }

    /// What checks showed of an object that has a report, and of all that joins that report.
    pub(super) fn evidence(
        &self,
        id: Id,
        content: &Content<'_>,
        snapshot: &Snapshot,
    ) -> Option<Evidence> {
        let (object, compiled, arena) = (self.objects.get(id)?, &snapshot.compiled, Arena::new());
        let members = self.objects.contributors.get(id).filter_map(|id| self.objects.get(id));
        let evaluations = members.chain([object]).filter_map(|member| member.cached.as_ref());
        let failures = Vec::from_iter(evaluations.flat_map(|it| it.evaluation.failures()).cloned());
        let findings = [&content.subject.findings[..], &content.for_specs].concat();
        let evidence = compiled.assessor().evidence(
            compiled.evaluated(),
            object.value(&arena),
            &findings,
            &failures,
        );
        Some(evidence.settled(&findings))
    }

    /// Works out the statuses of new specs at once, and all when changes have gathered.
    pub(super) fn review_standards(&mut self, snapshot: &Snapshot, now: Timestamp) {
        let standards = &mut self.standards;
        let is_time = standards.gather_until.take_if(|until| *until <= now).is_some();
        let is_due = |(_, entry): &(&Id, &Entry)| is_time || entry.wanted.is_none();
        let due = Vec::from_iter(standards.entries.iter().filter(is_due).map(|(&id, _)| id));
        standards.is_changed &= due.len() < standards.entries.len();
        if standards.is_changed {
            standards.gather_until.get_or_insert(now + GATHER);
        }
        let tally = standards.tally.as_ref().filter(|_| !due.is_empty());
        let Some(mut tally) = tally.cloned() else { return };

        // What should have been looked at and was not keeps its controls from passing.
        let assessor = snapshot.compiled.assessor();
        let unlisted = self.watches.object_kinds().filter(|(_, it)| *it == Progress::Failed);
        unlisted.for_each(|(kind, _)| tally.add(&assessor.unread(&kind.kind)));
        let nodes = [assessor.unread_worker(), assessor.unread(&NODE_INFO.kind)];
        let may_miss_nodes =
            self.settings.collects_nodes() && !self.watches.is_listed(&Role::Fleet(Part::Nodes));
        let gaps = self.fleet.gaps().chain(may_miss_nodes.then_some(true));
        gaps.for_each(|is_control_plane| tally.add(&nodes[usize::from(is_control_plane)]));

        for id in due {
            let wanted = self.wanted_status(&self.standards.entries[&id].stored, &tally, snapshot);
            self.standards.entries.entry(id).and_modify(|entry| entry.wanted = Some(wanted));
            self.due.push((Target::Compliance(id), FEW));
        }
    }

    fn wanted_status(&self, stored: &Standard, tally: &Tally, snapshot: &Snapshot) -> Wanted {
        let catalog = snapshot.compiled.evaluated().catalog();
        let judged = stored.spec.as_ref().map(|spec| Compliance::new(spec.clone(), catalog, tally));
        let status = match &judged {
            Ok(judged) if stored.is_detailed => {
                compliance::detail(judged, catalog, |result, most| {
                    let failing = self.standards.failing(result, most).into_iter();
                    failing.filter_map(|id| self.example(id, result, snapshot)).collect()
                })
            }
            Ok(judged) => compliance::summary(judged),
            Err(problem) => compliance::refusal(&stored.name, problem),
        };
        Wanted {
            digest: compliance::digest_of(&status),
            status,
            compliance: judged.ok().map(Arc::new),
        }
    }

    fn example(&self, id: Id, result: &ControlResult, snapshot: &Snapshot) -> Option<Example> {
        let (Content { subject, for_specs, .. }, _) = self.content(id, snapshot)?;
        let mut findings = subject.findings.into_iter().chain(for_specs);
        let finding = findings.find(|it| it.exception.is_none() && result.has_check(it.check))?;
        let check = &snapshot.catalog()[finding.check];
        Some(Example { target: ReportKind::target(&subject.resource, check), finding })
    }

    pub(super) fn standard_write(&self, id: Id, now: Timestamp) -> Option<Write> {
        if !self.watches.is_listed(&Role::Standards) {
            return None;
        }
        let write =
            |method, path, body| Some(Write { kind: &KIND, namespace: None, method, path, body });
        let own = self.standards.own.get(&id);
        let Some(entry) = self.standards.entries.get(&id) else {
            return write(Method::POST, KIND.path(None), compliance::object(own?));
        };
        let (stored, path) = (&entry.stored, KIND.object_path(None, &entry.stored.name));
        match own {
            _ if !stored.is_managed || entry.is_spec_sent => {}
            None => {
                return write(Method::DELETE, path, json!({"preconditions": {"uid": stored.uid}}));
            }
            Some(own) if stored.spec.as_ref() != Ok(own) => {
                let spec = json!({"compliance": compliance::object(own)["spec"]["compliance"]});
                return write(Method::PATCH, path, json!({"spec": spec}));
            }
            Some(_) => {}
        }
        let wanted = entry.wanted.as_ref().filter(|_| self.is_current())?;
        if wanted.digest == stored.status || entry.accepted == Some((wanted.digest, stored.status))
        {
            return None;
        }
        write(Method::PUT, path + "/status", stored.with_status(&wanted.status, now))
    }

    pub(super) fn standard_written(&mut self, id: Id, write: &Write, answer: &str) {
        let arena = Arena::new();
        let object = KIND.read(answer, &arena).ok().filter(|_| write.method != Method::DELETE);
        let stored = object.map(|object| Standard::of(object, Resource::of(object), &arena));
        let sent = compliance::digest_of(&write.body["status"]);
        let accepted = stored.as_ref().map(|stored| (sent, stored.status));
        if stored.is_some() {
            self.watches.add_member(&Role::Standards, id);
            // The watch may have told of its deletion since.
            if write.method == Method::POST || self.standards.entries.contains_key(&id) {
                self.set_standard(id, stored, false);
            }
        }
        match self.standards.entries.get_mut(&id) {
            Some(entry) if write.method == Method::PUT => entry.accepted = accepted,
            // If a webhook alters the spec, sending it again would never help.
            Some(entry) => entry.is_spec_sent = true,
            None => {}
        }
    }
}
