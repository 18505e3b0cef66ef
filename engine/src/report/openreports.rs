//! An object's findings as an OpenReports `Report`, or as the `PolicyReport` that it succeeds.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::views::{AsText, ResourceJson, TermsJson};
use super::{Audited, Report, chunks, json};
use crate::{Catalog, Check, Finding, Problem, Resource, Severity};

const SOURCE: &str = "kubesift";
const CATEGORY: &str = "Configuration audit";
/// With the digest after it, a name fits where Kubernetes allows only 63 characters.
const LONGEST_STEM: usize = 50;

/// The two API groups that share this shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    OpenReports,
    WgPolicy,
}

impl Api {
    pub fn api_version(self) -> &'static str {
        match self {
            Self::OpenReports => "openreports.io/v1alpha1",
            Self::WgPolicy => "wgpolicyk8s.io/v1alpha2",
        }
    }

    pub fn kind(self, namespaced: bool) -> &'static str {
        match (self, namespaced) {
            (Self::OpenReports, true) => "Report",
            (Self::OpenReports, false) => "ClusterReport",
            (Self::WgPolicy, true) => "PolicyReport",
            (Self::WgPolicy, false) => "ClusterPolicyReport",
        }
    }
}

/// A report as Kubernetes stores it. It holds no time, so equal findings give equal reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyReport<'a> {
    api_version: &'static str,
    kind: &'static str,
    pub metadata: Metadata<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<ResourceJson<'a>>,
    summary: Counts,
    results: Vec<PolicyResult<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Metadata<'a> {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<&'a str>,
    labels: Labels,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Labels {
    #[serde(rename = "app.kubernetes.io/managed-by")]
    managed_by: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
struct Counts {
    pass: usize,
    fail: usize,
    warn: usize,
    error: usize,
    skip: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Fail,
    Warn,
    Error,
    Skip,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct PolicyResult<'a> {
    source: &'static str,
    category: &'static str,
    policy: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    rule: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<&'static str>,
    result: Outcome,
    message: Cow<'a, str>,
    properties: Properties<'a>,
}

/// The schema allows only strings here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
struct Properties<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    container: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    field: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<AsText<u32>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    remediation: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exception: Option<&'a str>,
    #[serde(flatten)]
    terms: Option<TermsJson<'a>>,
}

impl<'a> PolicyReport<'a> {
    /// The report on one object. An excepted finding is a `skip`, and passes are left out.
    pub fn of(api: Api, catalog: &'a Catalog, object: &'a Audited) -> Self {
        Self::of_occurrence(api, catalog, object, 0)
    }

    /// Records that a check could not run on the object.
    pub fn push_error(&mut self, check: &'a Check, message: impl Into<Cow<'a, str>>) {
        self.push(PolicyResult::of_check(check, Outcome::Error, message.into()));
    }

    fn of_occurrence(api: Api, catalog: &'a Catalog, object: &'a Audited, occurrence: u32) -> Self {
        let name = name_of(&object.resource, object.file.as_deref(), occurrence);
        let mut report = Self::empty(api, name, object.resource.namespace.as_deref());
        report.scope = Some((&object.resource).into());
        report.results.reserve(object.findings.len());
        for finding in &object.findings {
            report.push(PolicyResult::of_finding(&catalog[finding.check], object, finding));
        }
        report
    }

    fn empty(api: Api, name: String, namespace: Option<&'a str>) -> Self {
        Self {
            api_version: api.api_version(),
            kind: api.kind(namespace.is_some()),
            metadata: Metadata { name, namespace, labels: Labels { managed_by: SOURCE } },
            scope: None,
            summary: Counts::default(),
            results: Vec::new(),
        }
    }

    fn push(&mut self, result: PolicyResult<'a>) {
        *match result.result {
            Outcome::Fail => &mut self.summary.fail,
            Outcome::Warn => &mut self.summary.warn,
            Outcome::Error => &mut self.summary.error,
            Outcome::Skip => &mut self.summary.skip,
        } += 1;
        self.results.push(result);
    }
}

impl<'a> PolicyResult<'a> {
    fn new(policy: &'a str, result: Outcome, message: Cow<'a, str>) -> Self {
        let (source, category, properties) = (SOURCE, CATEGORY, Properties::default());
        Self { source, category, policy, rule: "", severity: None, result, message, properties }
    }

    fn of_check(check: &'a Check, result: Outcome, message: Cow<'a, str>) -> Self {
        let severity = match check.severity {
            Severity::Critical => Some("critical"),
            Severity::High => Some("high"),
            Severity::Medium => Some("medium"),
            Severity::Low => Some("low"),
            Severity::Unknown => None,
        };
        Self { rule: &check.title, severity, ..Self::new(&check.id, result, message) }
    }

    fn of_finding(check: &'a Check, object: &'a Audited, finding: &'a Finding) -> Self {
        let (container, exception) = (finding.container.as_deref(), finding.exception.as_deref());
        let properties = Properties {
            container: container.map(|container| &*container.name),
            image: container.and_then(|container| container.image.as_deref()),
            key: finding.key.as_deref(),
            field: finding.field.as_str(),
            file: object.file.as_deref(),
            line: object.position_of(finding).map(|at| AsText(at.line)),
            remediation: &check.remediation,
            exception: exception.map(|exception| &*exception.name),
            terms: exception.map(TermsJson::from),
        };
        let result = if exception.is_some() { Outcome::Skip } else { Outcome::Fail };
        Self { properties, ..Self::of_check(check, result, Cow::Borrowed(&finding.message)) }
    }

    fn of_problem(problem: &'a Problem, result: Outcome) -> Self {
        let properties = Properties {
            file: problem.file.as_deref(),
            line: problem.position.map(|at| AsText(at.line)),
            remediation: problem.help.as_deref().unwrap_or_default(),
            ..Properties::default()
        };
        Self { properties, ..Self::new(SOURCE, result, Cow::Borrowed(&problem.message)) }
    }
}

/// The name of the report on an object of a cluster.
pub fn report_name(resource: &Resource) -> String {
    name_of(resource, None, 0)
}

/// A valid name, whatever the object is called, and a different one for each object.
fn name_of(resource: &Resource, file: Option<&str>, occurrence: u32) -> String {
    let group = resource.api_version.rsplit_once('/').map_or("", |(group, _)| group);
    let namespace = resource.namespace.as_deref().unwrap_or_default();
    let parts = [group, &resource.kind, namespace, &resource.name, file.unwrap_or_default()];
    let digest = super::digest(parts, occurrence);
    let readable = resource.kind.chars().chain(['-']).chain(resource.name.chars());
    let mut name: String = readable
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
        .skip_while(|&c| c == '-')
        .take(LONGEST_STEM)
        .collect();
    name.truncate(name.trim_end_matches('-').len());
    format!("{name}{}{:012x}", if name.is_empty() { "" } else { "-" }, digest >> 80)
}

/// Writes a `List` with a report for each object, after one for the errors and warnings, if any.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let api = Api::OpenReports;
    let mut problems = PolicyReport::empty(api, format!("{SOURCE}-problems"), None);
    for (list, result) in [(&report.errors, Outcome::Error), (&report.warnings, Outcome::Warn)] {
        list.iter().for_each(|problem| problems.push(PolicyResult::of_problem(problem, result)));
    }
    let lead = (!problems.results.is_empty()).then_some(None);
    let objects = report.objects.iter().zip(report.occurrences()).map(Some);
    let items = Vec::from_iter(lead.into_iter().chain(objects));
    let render = |item: &Option<(&Audited, u32)>, buffer: &mut Vec<u8>| {
        chunks::next_element(buffer);
        let Some((object, nth)) = *item else { return json::to_writer(buffer, &problems) };
        json::to_writer(buffer, &PolicyReport::of_occurrence(api, &report.catalog, object, nth))
    };
    out.write_all(b"{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": ")?;
    let records = |item: &Option<(&Audited, _)>| item.map_or(0, |(o, _)| o.findings.len());
    chunks::write_array(out, &items, records, render)?;
    out.write_all(b"\n}\n")
}
