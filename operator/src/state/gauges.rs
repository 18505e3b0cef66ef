//! The figures that metrics show, read from the state when they are scraped.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubesift_engine::Resource;
use kubesift_engine::compliance::Compliance;

use super::watches::Progress;
use super::{ExceptionState, State};
use crate::reports::{Format, ReportKind, Topic, trivy};
use crate::settings::Settings;

#[derive(Debug)]
pub struct Gauges {
    pub settings: Arc<Settings>,
    /// How many objects checks have run on.
    pub evaluations: u64,
    /// How many updates needed no evaluation.
    pub cache_hits: u64,
    pub objects: usize,
    pub exceptions: BTreeMap<ExceptionState, usize>,
    /// How many checks and exception files could not be loaded.
    pub load_errors: usize,
    /// The resources that cannot be listed.
    pub unlisted: Vec<String>,
    /// How many nodes have each state and reason.
    pub nodes: BTreeMap<[&'static str; 2], i64>,
    pub reports: Vec<ReportRow>,
    pub compliance: Vec<Arc<Compliance>>,
}

/// One report in trivy-operator's format.
#[derive(Debug)]
pub struct ReportRow {
    pub kind: &'static ReportKind,
    pub name: Box<str>,
    pub subject: Resource,
    /// From critical to low.
    pub counts: [i64; 4],
    /// ID, title, description, severity and success of each distinct check, if asked for.
    pub checks: Vec<[String; 5]>,
}

impl State {
    /// With rows for the reports only if `with_reports`.
    pub fn gauges(&self, with_reports: bool) -> Gauges {
        let failed = self.watches.iter().filter(|watch| watch.progress == Progress::Failed);
        let mut gauges = Gauges {
            settings: Arc::clone(&self.settings),
            evaluations: self.cache.evaluations(),
            cache_hits: self.cache.hits() + self.objects.unchanged,
            objects: self.objects.len(),
            exceptions: BTreeMap::new(),
            load_errors: 0,
            unlisted: failed.map(|watch| watch.selection.kind.resource()).collect(),
            nodes: self.fleet.counts(),
            reports: Vec::new(),
            compliance: self.standards.results().filter(|_| with_reports).collect(),
        };
        gauges.unlisted.dedup();
        let Some(snapshot) = &self.snapshot else { return gauges };
        gauges.load_errors = snapshot.problems.len() + snapshot.stopped().len();
        for status in self.statuses.ids().filter_map(|id| self.statuses.wanted(id, snapshot)) {
            *gauges.exceptions.entry(status.state).or_default() += 1;
        }
        for (address, subject) in self.ledger.wanted().take_while(|_| with_reports) {
            let kind = address.kind;
            let content = (kind.format == Format::Trivy).then(|| self.content(subject, snapshot));
            let Some((content, _)) = content.flatten() else { continue };
            let trivy::Body { summary, checks, .. } = trivy::Body::new(&content, kind.topic);
            let with_checks = match kind.topic {
                Topic::Config => self.settings.config_audit_info_metrics,
                Topic::Rbac => self.settings.rbac_info_metrics,
                Topic::Infra => self.settings.infra_info_metrics,
            };
            let checks = checks.iter().filter(|_| with_checks).map(|entry| {
                let success = if entry.success { "true" } else { "false" };
                [entry.check_id, entry.title, entry.description, entry.severity, success]
            });
            let checks: BTreeMap<_, _> = checks.map(|texts| (texts[0], texts)).collect();
            let trivy::Summary { critical_count, high_count, medium_count, low_count } = summary;
            gauges.reports.push(ReportRow {
                kind,
                name: address.name.clone(),
                subject: content.subject.resource.clone(),
                counts: [critical_count, high_count, medium_count, low_count],
                checks: checks.into_values().map(|texts| texts.map(str::to_owned)).collect(),
            });
        }
        gauges
    }
}
