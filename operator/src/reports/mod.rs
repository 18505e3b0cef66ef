//! The report objects that the operator writes: their kinds, metadata and bodies.

pub mod compliance;
pub mod naming;
mod open;
mod size;
mod stored;
pub(crate) mod trivy;

use std::collections::BTreeMap;
use std::str::FromStr;

use kubesift_engine::report::openreports;
use kubesift_engine::{Audited, Catalog, Check, Finding, Resource, WORKLOAD_KINDS};
use serde_json::{Value as Json, json};
use size::MOST_ENTRIES;
pub(crate) use size::cut;
pub(crate) use stored::Stored;

use crate::api::ApiKind;
use crate::nodes::job::{self, Record};
use crate::settings::Settings;

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// Lists the labels that the settings put on a report, so that one can go when its setting does.
const CONFIGURED_LABELS: &str = "kubesift.dev/labels";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Trivy,
    OpenReports,
    WgPolicy,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "trivy" => Ok(Self::Trivy),
            "openreports" => Ok(Self::OpenReports),
            "wgpolicy" => Ok(Self::WgPolicy),
            _ => Err("use `trivy`, `openreports` or `wgpolicy`"),
        }
    }
}

/// Which findings a report holds. Only trivy-operator's format divides them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Config,
    /// Those of Roles and ClusterRoles.
    Rbac,
    /// Those of nodes, and of the control-plane checks.
    Infra,
}

/// A kind of report object.
#[derive(Debug, PartialEq, Eq)]
pub struct ReportKind {
    pub api: ApiKind,
    pub format: Format,
    pub topic: Topic,
    pub short_names: &'static [&'static str],
}

const AQUA: &str = "aquasecurity.github.io/v1alpha1";
const OPEN: &str = "openreports.io/v1alpha1";
const WG: &str = "wgpolicyk8s.io/v1alpha2";

pub static REPORT_KINDS: [ReportKind; 10] = {
    use ApiKind as Kind;
    use Format::{OpenReports, Trivy, WgPolicy};
    const fn kind(format: Format, api: Kind, short_names: &'static [&'static str]) -> ReportKind {
        ReportKind { api, format, topic: Topic::Config, short_names }
    }
    const fn rbac(api: Kind, short_names: &'static [&'static str]) -> ReportKind {
        ReportKind { api, format: Trivy, topic: Topic::Rbac, short_names }
    }
    const fn infra(api: Kind, short_names: &'static [&'static str]) -> ReportKind {
        ReportKind { api, format: Trivy, topic: Topic::Infra, short_names }
    }
    [
        kind(
            Trivy,
            Kind::namespaced(AQUA, "ConfigAuditReport", "configauditreports"),
            &["configaudit", "configaudits"],
        ),
        kind(
            Trivy,
            Kind::cluster(AQUA, "ClusterConfigAuditReport", "clusterconfigauditreports"),
            &["clusterconfigaudit"],
        ),
        rbac(
            Kind::namespaced(AQUA, "RbacAssessmentReport", "rbacassessmentreports"),
            &["rbacassessment", "rbacassessments"],
        ),
        rbac(
            Kind::cluster(AQUA, "ClusterRbacAssessmentReport", "clusterrbacassessmentreports"),
            &["clusterrbacassessmentreport"],
        ),
        infra(
            Kind::namespaced(AQUA, "InfraAssessmentReport", "infraassessmentreports"),
            &["infraassessment", "infraassessments"],
        ),
        infra(
            Kind::cluster(AQUA, "ClusterInfraAssessmentReport", "clusterinfraassessmentreports"),
            &["clusterinfraassessment"],
        ),
        kind(OpenReports, Kind::namespaced(OPEN, "Report", "reports"), &["reps"]),
        kind(OpenReports, Kind::cluster(OPEN, "ClusterReport", "clusterreports"), &["creps"]),
        kind(WgPolicy, Kind::namespaced(WG, "PolicyReport", "policyreports"), &["polr"]),
        kind(
            WgPolicy,
            Kind::cluster(WG, "ClusterPolicyReport", "clusterpolicyreports"),
            &["cpolr"],
        ),
    ]
};

/// What a report says, in any format.
#[derive(Debug)]
pub(crate) struct Content<'a> {
    /// With failed and excepted findings in a fixed order, worst first.
    pub subject: Audited,
    pub catalog: &'a Catalog,
    /// The checks that could not be compiled or run, and why.
    pub broken: Vec<(&'a Check, &'a str)>,
    /// Empty unless passes are recorded.
    pub passed: Vec<&'a Check>,
    /// The findings of checks that run only for compliance specs. They are in no object's report.
    pub for_specs: Vec<Finding>,
    /// What a node's report is made from, and keeps for the next operator.
    pub record: Option<&'a Record>,
    /// Whether the object outlasts its own deletion.
    pub is_terminating: bool,
}

impl Content<'_> {
    fn is_on(&self, topic: Topic, check: &Check) -> bool {
        (topic == Topic::Infra) == (self.record.is_some() || is_infra(check))
    }

    /// Whether the object gets a report on this topic, in trivy-operator's format.
    fn has_topic(&self, topic: Topic, settings: &Settings) -> bool {
        let Resource { kind, namespace, name, .. } = &self.subject.resource;
        let is_rbac = !settings.merge_rbac && matches!(&**kind, "Role" | "ClusterRole");
        let is_control_plane = || {
            let programs = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"];
            namespace.as_deref() == Some("kube-system")
                && WORKLOAD_KINDS.contains(&&**kind)
                && programs.iter().any(|program| name.contains(program))
        };
        let fired = self.subject.findings.iter().map(|finding| &self.catalog[finding.check]);
        let mut fired = fired.chain(self.broken.iter().map(|&(check, _)| check));
        match topic {
            _ if self.record.is_some() => topic == Topic::Infra,
            Topic::Config => !is_rbac,
            Topic::Rbac => is_rbac,
            // Whatever its name, no finding may be lost.
            Topic::Infra => settings.infra_enabled && (is_control_plane() || fired.any(is_infra)),
        }
    }

    /// The kinds of the reports that the object gets.
    pub fn kinds(&self, settings: &Settings) -> impl Iterator<Item = &'static ReportKind> {
        ReportKind::possible(&self.subject.resource, settings)
            .filter(|kind| kind.format != Format::Trivy || self.has_topic(kind.topic, settings))
    }
}

pub(crate) fn is_infra(check: &Check) -> bool {
    check.id.trim_start_matches("AVD-").starts_with("KCV")
}

impl ReportKind {
    /// The kinds of the reports that an object might get.
    pub(crate) fn possible(
        subject: &Resource,
        settings: &Settings,
    ) -> impl Iterator<Item = &'static Self> {
        REPORT_KINDS.iter().filter(move |kind| {
            settings.flags.report_formats.contains(&kind.format)
                && kind.api.namespaced == subject.namespace.is_some()
        })
    }

    pub(crate) fn is_for_nodes(&self) -> bool {
        !self.api.namespaced && (self.format != Format::Trivy || self.topic == Topic::Infra)
    }

    /// How a compliance report names the report in which a check of this object belongs.
    pub(crate) fn target(subject: &Resource, check: &Check) -> String {
        let name = if is_infra(check) { naming::infra_report_name } else { naming::report_name };
        let namespace = subject.namespace.as_deref().unwrap_or_default();
        format!("{namespace}/{}", name(&subject.kind, &subject.name))
    }

    pub(crate) fn name_for(&self, subject: &Resource) -> String {
        match self.format {
            Format::Trivy if self.topic == Topic::Infra => {
                naming::infra_report_name(&subject.kind, &subject.name)
            }
            Format::Trivy => naming::report_name(&subject.kind, &subject.name),
            Format::OpenReports | Format::WgPolicy => openreports::report_name(subject),
        }
    }

    /// Who trivy-operator's dashboards, and Policy Reporter's, expect to manage it.
    fn manager(&self) -> &'static str {
        if self.format == Format::Trivy { "trivy-operator" } else { "kubesift" }
    }

    /// The whole report, but for what depends on the time or on the stored one.
    pub(crate) fn draft(&self, name: &str, content: &Content<'_>, settings: &Settings) -> Json {
        let subject = &content.subject.resource;
        let copied = settings.copied_labels.iter();
        let copied = copied.filter_map(|key| Some((&**key, subject.labels.get(key)?)));
        let mut labels: BTreeMap<_, _> = copied.chain(settings.extra_labels.iter()).collect();
        let configured = Vec::from_iter(labels.keys().copied()).join(",");
        labels.insert(MANAGED_BY, self.manager());
        let mut metadata = json!({"name": name, "labels": labels});
        // The garbage collector would undo a reference to what it is deleting, again and again, and
        // a Role's name may be too long to store. Such reports are left for us to delete.
        if !content.is_terminating && cut(&subject.name).len() == subject.name.len() {
            metadata["ownerReferences"] = json!([{
                "apiVersion": subject.api_version,
                "kind": subject.kind,
                "name": subject.name,
                "uid": subject.uid,
                "controller": true,
                "blockOwnerDeletion": false,
            }]);
        }
        if let Some(namespace) = &subject.namespace {
            metadata["namespace"] = json!(namespace);
        }
        let mut report = match self.format {
            Format::Trivy => {
                trivy::identify(subject, &mut metadata);
                let mut report = json!({"report": trivy::Body::new(content, self.topic)});
                report["report"]["checks"].as_array_mut().into_iter().for_each(size::fit);
                report
            }
            Format::OpenReports => open::body(content, openreports::Api::OpenReports),
            Format::WgPolicy => open::body(content, openreports::Api::WgPolicy),
        };
        if !configured.is_empty() {
            metadata["annotations"][CONFIGURED_LABELS] = configured.into();
        }
        if let Some(record) = content.record {
            metadata["annotations"][job::ANNOTATION] = json!(record).to_string().into();
        }
        report["apiVersion"] = json!(self.api.api_version);
        report["kind"] = json!(self.api.kind);
        report["metadata"] = metadata;
        report
    }

    /// Dates a draft that is about to be sent, if this kind has a date.
    pub(crate) fn stamp(&self, draft: &mut Json, now: jiff::Timestamp) {
        if self.format == Format::Trivy && self.topic == Topic::Config {
            draft["report"][trivy::TIMESTAMP] = format!("{now:.0}").into();
        }
    }
}
