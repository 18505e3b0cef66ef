//! Prometheus metrics: ours, which name no object, and trivy-operator's, which name every report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use kubesift_engine::compliance::Outcome;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

use crate::reports::compliance::failures;
use crate::reports::cut;
use crate::reports::trivy::CATEGORY;
use crate::state::{Gauges, ReportRow};
use crate::{admission, relay};

type Pairs<'a> = Vec<(&'a str, &'a str)>;

const SEVERITIES: [&str; 4] = ["Critical", "High", "Medium", "Low"];

/// What is counted outside the state. Clones share their counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    pub report_writes: Counter,
    pub status_writes: Counter,
    pub event_writes: Counter,
    pub job_writes: Counter,
    pub write_errors: Counter,
    dropped: Family<[(&'static str, &'static str); 2], Counter>,
}

impl Counters {
    pub fn dropped(&self, queue: &'static str, reason: &'static str) -> Counter {
        self.dropped.get_or_create(&[("queue", queue), ("reason", reason)]).clone()
    }
}

/// The figures of one moment.
#[derive(Debug)]
pub(crate) struct Scrape {
    pub counters: Counters,
    pub gauges: Gauges,
    pub admission: Option<admission::Metrics>,
    pub relay: Option<relay::Metrics>,
    pub is_leader: bool,
    pub queue_depths: Vec<(&'static str, usize)>,
}

impl Scrape {
    /// In the OpenMetrics text format.
    pub fn into_text(self) -> Result<String, fmt::Error> {
        let mut registry = Registry::default();
        let ours = registry.sub_registry_with_prefix("kubesift");
        let Counters {
            report_writes,
            status_writes,
            job_writes,
            event_writes,
            write_errors,
            dropped,
        } = self.counters.clone();
        let Gauges { evaluations, cache_hits, .. } = self.gauges;
        ours.register("evaluations", "Objects that checks ran on", ConstCounter::new(evaluations));
        ours.register(
            "cache_hits",
            "Objects that needed no evaluation",
            ConstCounter::new(cache_hits),
        );
        ours.register("report_writes", "Reports created, updated or deleted", report_writes);
        ours.register(
            "status_writes",
            "Writes to exceptions and compliance reports",
            status_writes,
        );
        ours.register("job_writes", "Collector Jobs created or deleted", job_writes);
        ours.register("event_writes", "Events created or counted up", event_writes);
        ours.register("write_errors", "Writes that failed and will be retried", write_errors);
        ours.register("dropped", "Messages given up", dropped);
        if let Some(admission) = &self.admission {
            admission.clone().register(ours);
        }
        if let Some(relay) = &self.relay {
            relay.clone().register(ours);
        }
        registry.register_collector(Box::new(self));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    }

    fn encode_ours(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let Gauges { objects, exceptions, load_errors, unlisted, .. } = &self.gauges;
        let plain = [
            ("kubesift_leader", "Whether this replica writes.", usize::from(self.is_leader)),
            ("kubesift_objects", "Objects held in memory.", *objects),
            ("kubesift_load_errors", "Faults in checks and exception files.", *load_errors),
        ];
        for (name, help, value) in plain {
            out.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&value)?;
        }
        let depths =
            self.queue_depths.iter().copied().chain(self.relay.iter().map(|it| it.depth()));
        let depths = depths.map(|(queue, depth)| (vec![("queue", queue)], depth as i64));
        gauge(out, "kubesift_queue_depth", "Writes that wait or are under way.", depths)?;
        let states =
            Vec::from_iter(exceptions.iter().map(|(it, n)| (format!("{it:?}"), *n as i64)));
        let states = states.iter().map(|(state, count)| (vec![("state", &**state)], *count));
        gauge(out, "kubesift_exceptions", "Exception objects.", states)?;
        let unrelayed = self.relay.iter().flat_map(relay::Metrics::unlisted);
        let unlisted = BTreeSet::from_iter(unrelayed.chain(unlisted.iter().cloned()));
        let nodes = self.gauges.nodes.iter();
        let nodes =
            nodes.map(|(&[state, reason], &n)| (vec![("state", state), ("reason", reason)], n));
        gauge(out, "kubesift_nodes", "Nodes, by how far their collection has come.", nodes)?;
        let unlisted = unlisted.iter().map(|resource| (vec![("resource", &**resource)], 1));
        gauge(out, "kubesift_unlisted", "Resources that cannot be listed.", unlisted)
    }

    fn encode_trivy_operators(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let Gauges { settings, reports, .. } = &self.gauges;
        let copied = settings.copied_labels.iter();
        let copied: BTreeMap<_, _> =
            copied.map(|key| (label_name(&settings.metric_label_prefix, key), key)).collect();
        let rows = |kind| reports.iter().filter(move |row| row.kind.api.kind == kind);

        for (name, kind) in [
            ("trivy_resource_configaudits", "ConfigAuditReport"),
            ("trivy_role_rbacassessments", "RbacAssessmentReport"),
            ("trivy_clusterrole_clusterrbacassessments", "ClusterRbacAssessmentReport"),
            ("trivy_resource_infraassessments", "InfraAssessmentReport"),
        ] {
            let series = rows(kind).flat_map(|row| {
                let counts = SEVERITIES.into_iter().zip(row.counts);
                counts.map(|(severity, count)| (labels(row, severity, &copied), count))
            });
            gauge(out, name, "Findings in a report.", series)?;
        }

        for (name, kind, prefix) in [
            ("trivy_configaudits_info", "ConfigAuditReport", "config_audit_"),
            ("trivy_rbacassessments_info", "RbacAssessmentReport", "rbac_assessment_"),
            ("trivy_infraassessments_info", "InfraAssessmentReport", "infra_assessment_"),
        ] {
            let keys = ["id", "title", "description", "category", "success"];
            let keys = keys.map(|key| format!("{prefix}{key}"));
            let checks = rows(kind).flat_map(|row| row.checks.iter().map(move |it| (row, it)));
            let series = checks.map(|(row, [id, title, description, severity, success])| {
                let severity = SEVERITIES.into_iter().find(|it| it.eq_ignore_ascii_case(severity));
                let mut pairs = labels(row, severity.unwrap_or("Unknown"), &copied);
                let values = [id, title, description, CATEGORY, success];
                pairs.extend(keys.iter().map(String::as_str).zip(values));
                (pairs, 1)
            });
            gauge(out, name, "Checks in a report.", series)?;
        }
        Ok(())
    }

    /// Specs may share a title, and a series may not repeat.
    fn encode_compliance(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let (mut totals, mut controls) = (BTreeMap::new(), BTreeMap::new());
        for compliance in &self.gauges.compliance {
            let labels = |outcome| {
                let status = match outcome {
                    Outcome::Passed => "Pass",
                    Outcome::Failed => "Fail",
                    Outcome::Excepted => "Excepted",
                    Outcome::NotAssessed => "NotAssessed",
                };
                let spec = &compliance.spec;
                vec![
                    ("title", &*spec.title),
                    ("description", &spec.description),
                    ("status", status),
                ]
            };
            for (outcome, count) in compliance.summary().iter() {
                *totals.entry(labels(outcome)).or_default() += count as i64;
            }
            let is_wanted = self.gauges.settings.compliance_info_metrics;
            for (control, result) in compliance.controls().filter(|_| is_wanted) {
                let mut pairs = labels(result.status);
                pairs.extend([
                    ("compliance_id", &*control.id),
                    ("compliance_name", &control.name),
                    ("severity", control.severity.as_str()),
                ]);
                controls.insert(pairs, failures(result).unwrap_or_default().max(1) as i64);
            }
        }
        gauge(out, "trivy_cluster_compliance", "Controls of a compliance report.", totals)?;
        gauge(out, "trivy_compliance_info", "A control's failures, or 1.", controls)
    }
}

impl Collector for Scrape {
    fn encode(&self, mut out: DescriptorEncoder<'_>) -> fmt::Result {
        self.encode_ours(&mut out)?;
        self.encode_trivy_operators(&mut out)?;
        self.encode_compliance(&mut out)
    }
}

/// Writes nothing if there is no series.
fn gauge<'a>(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    series: impl IntoIterator<Item = (Pairs<'a>, i64)>,
) -> fmt::Result {
    let mut series = series.into_iter().peekable();
    if series.peek().is_none() {
        return Ok(());
    }
    let mut metric = out.encode_descriptor(name, help, None, MetricType::Gauge)?;
    series.try_for_each(|(labels, value)| metric.encode_family(&labels)?.encode_gauge(&value))
}

/// `copied` maps the names of metric labels to the keys of the object's labels.
fn labels<'a>(
    row: &'a ReportRow,
    severity: &'a str,
    copied: &'a BTreeMap<String, &String>,
) -> Pairs<'a> {
    let subject = &row.subject;
    let mut pairs = Vec::from_iter(subject.namespace.as_deref().map(|name| ("namespace", name)));
    pairs.extend([
        ("name", &*row.name),
        ("resource_kind", &subject.kind),
        ("resource_name", cut(&subject.name)),
        ("severity", severity),
    ]);
    pairs.extend(copied.iter().map(|(name, key)| (&**name, subject.labels.get(key).unwrap_or(""))));
    pairs
}

/// A Kubernetes label's key in snake case. With no prefix it might repeat one of [`labels`] or start
/// with a digit, and Prometheus would refuse the whole scrape.
fn label_name(prefix: &str, key: &str) -> String {
    let (mut name, mut after_lower) = (String::new(), false);
    for letter in prefix.chars().chain(key.chars()) {
        if letter.is_ascii_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        name.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' });
    }
    let is_taken =
        ["namespace", "name", "resource_kind", "resource_name", "severity"].contains(&&*name);
    if is_taken || name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert_str(0, "label_");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copied_labels_are_snake_cased() {
        let name = label_name("k8s_label_", "app.kubernetes.io/partOf");
        assert_eq!(name, "k8s_label_app_kubernetes_io_part_of");
        let bare = ["team", "name", "3scale"].map(|key| label_name("", key));
        assert_eq!(bare, ["team", "label_name", "label_3scale"]);
    }
}
