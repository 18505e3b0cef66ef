//! The body and identity labels of trivy-operator's reports. Excepted findings are left out.

use kubesift_engine::{Check, Container, Finding, Resource, Severity};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{Content, MOST_ENTRIES, Topic, cut, naming};

pub const TIMESTAMP: &str = "updateTimestamp";
pub const NAME_KEY: &str = "trivy-operator.resource.name";
pub const TIME_TO_LIVE: &str = "trivy-operator.aquasecurity.github.io/report-ttl";
pub const CATEGORY: &str = "Kubernetes Security Check";

/// The outcome of auditing one object's configuration.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Body<'a> {
    scanner: Scanner,
    pub summary: Summary,
    /// One entry for each finding, so an ID may repeat.
    pub checks: Vec<Entry<'a>>,
}

/// The program that wrote the report.
#[derive(Debug, Serialize, JsonSchema)]
struct Scanner {
    name: &'static str,
    vendor: &'static str,
    version: &'static str,
}

/// How many findings there are of each severity.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub critical_count: i64,
    pub high_count: i64,
    pub medium_count: i64,
    pub low_count: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry<'a> {
    #[serde(rename = "checkID")]
    pub check_id: &'a str,
    pub severity: &'static str,
    pub success: bool,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub title: &'a str,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub description: &'a str,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    remediation: &'a str,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    category: &'static str,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    messages: Vec<String>,
}

impl<'a> Body<'a> {
    pub(crate) fn new(content: &Content<'a>, topic: Topic) -> Self {
        let broken = content.broken.iter().map(|&(check, reason)| (check, None, Some(reason)));
        let failed = content.subject.findings.iter().filter(|finding| finding.exception.is_none());
        let failed = failed.map(|finding| {
            (&content.catalog[finding.check], finding.container.as_deref(), Some(&*finding.message))
        });
        let passed = content.passed.iter().map(|&check| (check, None, None));

        let (mut summary, mut checks) = (Summary::default(), Vec::new());
        let all = broken.chain(failed).chain(passed);
        for (check, container, message) in all.filter(|entry| content.is_on(topic, entry.0)) {
            if message.is_some() {
                summary.count(check.severity);
            }
            if checks.len() < MOST_ENTRIES {
                checks.push(Entry::new(check, container, message));
            }
        }
        let version = env!("CARGO_PKG_VERSION");
        Self { scanner: Scanner { name: "kubesift", vendor: "kubesift", version }, summary, checks }
    }
}

impl Summary {
    fn count(&mut self, severity: Severity) {
        match severity {
            Severity::Critical => self.critical_count += 1,
            Severity::High => self.high_count += 1,
            Severity::Medium => self.medium_count += 1,
            Severity::Low => self.low_count += 1,
            Severity::Unknown => {}
        }
    }
}

impl<'a> Entry<'a> {
    pub(super) fn of(check: &'a Check, finding: &Finding) -> Self {
        Self::new(check, finding.container.as_deref(), Some(&finding.message))
    }

    /// A pass, if there is no message.
    fn new(check: &'a Check, container: Option<&Container>, message: Option<&str>) -> Self {
        // An entry has no field for the container, and our messages leave it to one.
        let message = message.map(|message| match container.filter(|_| check.builtin) {
            Some(container) => format!("container `{}`: {}", container.name, cut(message)),
            None => cut(message).to_owned(),
        });
        Self {
            check_id: check.aliases.first().unwrap_or(&check.id),
            severity: check.severity.as_str(),
            success: message.is_none(),
            title: &check.title,
            description: &check.description,
            remediation: &check.remediation,
            category: CATEGORY,
            messages: Vec::from_iter(message),
        }
    }
}

/// Adds the labels that say which object a report is about.
pub(super) fn identify(subject: &Resource, metadata: &mut Json) {
    let labels = &mut metadata["labels"];
    labels["trivy-operator.resource.kind"] = json!(subject.kind);
    labels["trivy-operator.resource.namespace"] = json!(subject.namespace.as_deref().unwrap_or(""));
    if naming::is_label_value(&subject.name) {
        labels[NAME_KEY] = json!(subject.name);
    } else {
        labels["trivy-operator.resource.name-hash"] = naming::hash(&subject.name).into();
        metadata["annotations"] = json!({NAME_KEY: cut(&subject.name)});
    }
}
