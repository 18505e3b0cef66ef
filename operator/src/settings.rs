//! The operator's settings: its own flags, and trivy-operator's variables and ConfigMaps.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use globset::{Glob, GlobSet, GlobSetBuilder};
use kubesift_engine::compliance::Spec;
use kubesift_engine::value::Value;
use kubesift_engine::{Labels, Problem, Severity, WORKLOAD_KINDS, policies_config};

use crate::nodes::{CollectorFlags, JobLimits};
use crate::reports::Format;
use crate::reports::naming::{is_label_key, is_label_value};

/// Read once, at the start. Only what it says of the node collector is followed.
pub const STARTUP_CONFIG_MAP: &str = "trivy-operator";
pub const AUDIT_CONFIG_MAP: &str = "trivy-operator-trivy-config";
pub const POLICIES_CONFIG_MAP: &str = policies_config::NAME;

/// A ConfigMap's `data`.
pub type Data = BTreeMap<String, String>;

const DEFAULT_KINDS: &str = "Workload,Service,Role,ClusterRole,NetworkPolicy,Ingress,LimitRange,\
    ResourceQuota,PersistentVolume,PersistentVolumeClaim";

/// What the command line says.
#[derive(Clone, Debug)]
pub struct Flags {
    pub beside_trivy_operator: bool,
    pub report_formats: Vec<Format>,
    /// Whether a Deployment gets the report, instead of its ReplicaSets.
    pub report_on_owner: bool,
    /// Kinds to audit besides those of `trivy.supportedConfigAuditKinds`.
    pub audit_kinds: Vec<String>,
    /// The checks that an `AuditException` may except, where not the default.
    pub namespaced_exception_checks: Option<Vec<String>>,
    pub collector: CollectorFlags,
    /// The built-in specs to keep a ClusterComplianceReport for.
    pub compliance_specs: Vec<Arc<Spec>>,
    pub write_qps: u32,
    pub webhook_qps: u32,
    pub webhook_buffer_bytes: usize,
    pub leader_elect: bool,
    pub lease_duration: Duration,
    pub metrics_addr: Option<String>,
    pub health_addr: Option<String>,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            beside_trivy_operator: false,
            report_formats: vec![Format::Trivy],
            report_on_owner: false,
            audit_kinds: Vec::new(),
            namespaced_exception_checks: None,
            collector: CollectorFlags::default(),
            compliance_specs: Vec::new(),
            write_qps: 100,
            webhook_qps: 100,
            webhook_buffer_bytes: 128 << 20,
            leader_elect: false,
            lease_duration: Duration::from_secs(15),
            metrics_addr: None,
            health_addr: None,
        }
    }
}

/// All that is fixed while the operator runs.
#[derive(Clone, Debug)]
pub struct Settings {
    pub flags: Flags,
    /// Where the ConfigMaps and the Lease are.
    pub namespace: String,
    target_namespaces: Vec<String>,
    excluded_namespaces: GlobSet,
    target_workloads: Vec<String>,
    pub audit_enabled: bool,
    rbac_enabled: bool,
    pub infra_enabled: bool,
    pub compliance_enabled: bool,
    pub job_limits: JobLimits,
    pub only_current_revisions: bool,
    pub merge_rbac: bool,
    /// The Lease's name, if there is an election.
    pub lease: Option<String>,
    pub metrics_addr: String,
    pub health_addr: String,
    pub summary_metrics: bool,
    pub config_audit_info_metrics: bool,
    pub rbac_info_metrics: bool,
    pub infra_info_metrics: bool,
    pub compliance_info_metrics: bool,
    pub metric_label_prefix: String,
    pub record_passes: bool,
    /// The keys of labels that reports and metrics take from their objects.
    pub copied_labels: Vec<String>,
    pub extra_labels: Labels,
    pub skip_labels: Vec<String>,
}

impl Settings {
    /// `variable` looks up the environment. `namespace` is used if that names none.
    pub fn new(
        flags: Flags,
        namespace: &str,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Problem> {
        let text = |name: &str| {
            let value = variable(&format!("OPERATOR_{name}"))?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let items = |name| list(text(name).as_ref());
        let switch = |name, default| match text(name) {
            Some(value) => boolean(&format!("OPERATOR_{name}"), &value),
            None => Ok(default),
        };
        let alone = !flags.beside_trivy_operator;
        // Beside trivy-operator, the Lease and the ports that its variables name are taken.
        let unshared = |name, default: &str, beside: &str| match text(name) {
            _ if !alone => beside.to_owned(),
            value => value.unwrap_or_else(|| default.to_owned()),
        };
        if switch("ALTERNATE_REPORT_STORAGE_ENABLED", false)? {
            tracing::warn!("alternate report storage is not supported: reports go to the cluster");
        }
        let target_workloads = items("TARGET_WORKLOADS");
        let is_workload =
            |name: &str| WORKLOAD_KINDS.iter().any(|it| it.eq_ignore_ascii_case(name));
        if let Some(name) = target_workloads.iter().find(|name| !is_workload(name)) {
            let message = format!("`{name}` in `OPERATOR_TARGET_WORKLOADS` is no kind of workload");
            let help = format!("use any of {}", WORKLOAD_KINDS.join(", "));
            return Err(Problem::new(message).with_help(help));
        }
        Ok(Self {
            namespace: text("NAMESPACE").unwrap_or_else(|| namespace.to_owned()),
            target_namespaces: items("TARGET_NAMESPACES"),
            excluded_namespaces: globs(&items("EXCLUDE_NAMESPACES")).map_err(|error| {
                Problem::new(format!("`OPERATOR_EXCLUDE_NAMESPACES` is not valid: {error}"))
            })?,
            target_workloads,
            audit_enabled: !alone || switch("CONFIG_AUDIT_SCANNER_ENABLED", true)?,
            rbac_enabled: switch("RBAC_ASSESSMENT_SCANNER_ENABLED", true)?,
            infra_enabled: switch("INFRA_ASSESSMENT_SCANNER_ENABLED", true)?,
            compliance_enabled: alone
                && flags.report_formats.contains(&Format::Trivy)
                && switch("CLUSTER_COMPLIANCE_ENABLED", true)?,
            // Its values for image scans need not suit us, if we run no Jobs.
            job_limits: JobLimits::new(|name| flags.collector.image.as_ref().and(text(name)))?,
            only_current_revisions: switch(
                "CONFIG_AUDIT_SCANNER_SCAN_ONLY_CURRENT_REVISIONS",
                true,
            )?,
            merge_rbac: switch("MERGE_RBAC_FINDING_WITH_CONFIG_AUDIT", false)?,
            lease: (flags.leader_elect || switch("LEADER_ELECTION_ENABLED", false)?)
                .then(|| unshared("LEADER_ELECTION_ID", "trivyoperator-lock", "kubesift-lock")),
            metrics_addr: (flags.metrics_addr.clone())
                .unwrap_or_else(|| unshared("METRICS_BIND_ADDRESS", ":8080", ":8081")),
            health_addr: (flags.health_addr.clone())
                .unwrap_or_else(|| unshared("HEALTH_PROBE_BIND_ADDRESS", ":9090", ":9091")),
            summary_metrics: alone && switch("METRICS_FINDINGS_ENABLED", true)?,
            config_audit_info_metrics: switch("METRICS_CONFIG_AUDIT_INFO_ENABLED", false)?,
            rbac_info_metrics: switch("METRICS_RBAC_ASSESSMENT_INFO_ENABLED", false)?,
            infra_info_metrics: switch("METRICS_INFRA_ASSESSMENT_INFO_ENABLED", false)?,
            compliance_info_metrics: switch("METRICS_CLUSTER_COMPLIANCE_INFO_ENABLED", false)?,
            metric_label_prefix: "k8s_label_".to_owned(),
            record_passes: false,
            copied_labels: Vec::new(),
            extra_labels: Labels::default(),
            skip_labels: Vec::new(),
            flags,
        })
    }

    /// Takes in [`STARTUP_CONFIG_MAP`]. Without one, the values are those of its Helm chart.
    pub fn read_config_map(&mut self, data: &Data) -> Result<(), Problem> {
        self.record_passes = !switch_in(data, "report.recordFailedChecksOnly", false)?;
        self.copied_labels = list(data.get("report.resourceLabels"));
        self.skip_labels = list(data.get("skipResourceByLabels"));
        if let Some(prefix) = data.get("metrics.resourceLabelsPrefix") {
            self.metric_label_prefix = prefix.trim().to_owned();
        }
        self.extra_labels = pairs_in(data, "report.additionalLabels")?.into_iter().collect();
        // The API server would refuse every report.
        let is_valid = |&(key, value): &(&str, &str)| is_label_key(key) && is_label_value(value);
        if let Some((key, value)) = self.extra_labels.iter().find(|pair| !is_valid(pair)) {
            let message = format!("`{key}={value}` in `report.additionalLabels` is no valid label");
            let help = "use up to 63 letters, digits, `-`, `_` and `.` for a key and for a value";
            return Err(Problem::new(message).with_help(help));
        }
        Ok(())
    }

    pub fn collects_nodes(&self) -> bool {
        self.infra_enabled && self.flags.collector.image.is_some()
    }

    /// Whether the objects of a namespace, or of none, are audited.
    pub fn selects(&self, namespace: Option<&str>) -> bool {
        namespace.is_none_or(|namespace| match &self.target_namespaces[..] {
            [] => !self.excluded_namespaces.is_match(namespace),
            targets => targets.iter().any(|target| target == namespace),
        })
    }

    /// The namespace to confine watches to, if only one is audited.
    pub fn sole_namespace(&self) -> Option<&str> {
        if let [sole] = &self.target_namespaces[..] { Some(sole) } else { None }
    }

    /// Reads [`AUDIT_CONFIG_MAP`]. A value that is wrong is logged, and hides nothing.
    pub fn scope(&self, data: &Data) -> Scope {
        let or_log = |problem: Problem| {
            tracing::warn!(error = problem.message, "ignoring a value in `{AUDIT_CONFIG_MAP}`");
        };
        let severities = list(data.get("trivy.severity")).into_iter().map(|name| name.parse());
        let severities = (severities.collect::<Result<Vec<_>, String>>())
            .map_err(|error| or_log(Problem::new(error)))
            .unwrap_or_default();
        let uses = |key, default| switch_in(data, key, default).map_err(or_log).unwrap_or(true);

        let mut kinds = list(data.get("trivy.supportedConfigAuditKinds"));
        if kinds.is_empty() {
            kinds = list(Some(&DEFAULT_KINDS.to_owned()));
        }
        kinds.extend_from_slice(&self.flags.audit_kinds);
        if kinds.extract_if(.., |kind| kind.eq_ignore_ascii_case("Workload")).count() > 0 {
            kinds.extend(WORKLOAD_KINDS.map(str::to_owned));
        }
        kinds.retain(|kind| self.audit_enabled && self.allows(kind));
        Scope {
            kinds,
            severities,
            builtin_checks: uses("trivy.useEmbeddedRegoPolicies", true)
                || uses("trivy.useBuiltinRegoPolicies", false),
        }
    }

    fn allows(&self, kind: &str) -> bool {
        let is = |other: &str| other.eq_ignore_ascii_case(kind);
        if is("Role") || is("ClusterRole") {
            return self.rbac_enabled;
        }
        // A Deployment is reported on itself or on its ReplicaSets, so each stands for both.
        let is_paired = |kind: &str| {
            ["Deployment", "ReplicaSet"].iter().any(|own| own.eq_ignore_ascii_case(kind))
        };
        let is_target = |target: &String| is(target) || is_paired(kind) && is_paired(target);
        !WORKLOAD_KINDS.into_iter().any(is)
            || self.target_workloads.is_empty()
            || self.target_workloads.iter().any(is_target)
    }
}

/// What is audited, which may change while the operator runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// In any letter case.
    pub kinds: Vec<String>,
    /// Empty for all.
    pub severities: Vec<Severity>,
    pub builtin_checks: bool,
}

impl Scope {
    pub fn has_kind(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own.eq_ignore_ascii_case(kind))
    }
}

pub(crate) fn config_map_data(config_map: Value<'_>) -> Data {
    let pairs = config_map.field("data").into_iter().flat_map(Value::children);
    pairs.filter_map(|(key, value)| Some((key.as_str()?.into(), value.as_str()?.into()))).collect()
}

pub(crate) fn pairs_in(data: &Data, key: &str) -> Result<Vec<(String, String)>, Problem> {
    let pair = |pair: String| match pair.split_once('=') {
        Some((key, value)) => Ok((key.trim().to_owned(), value.trim().to_owned())),
        None => Err(Problem::new(format!("`{pair}` in `{key}` has no value"))
            .with_help("write `key=value`, with commas between")),
    };
    list(data.get(key)).into_iter().map(pair).collect()
}

pub(crate) fn list(text: Option<&String>) -> Vec<String> {
    let items = text.into_iter().flat_map(|text| text.split(',')).map(str::trim);
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn globs(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern)?);
    }
    set.build()
}

fn switch_in(data: &Data, key: &str, default: bool) -> Result<bool, Problem> {
    let value = data.get(key).map(|value| value.trim()).filter(|value| !value.is_empty());
    value.map_or(Ok(default), |value| boolean(key, value))
}

/// The spellings that Go accepts.
pub(crate) fn boolean(name: &str, value: &str) -> Result<bool, Problem> {
    match value.to_ascii_lowercase().as_str() {
        "1" | "t" | "true" => Ok(true),
        "0" | "f" | "false" => Ok(false),
        _ => Err(Problem::new(format!("`{name}` cannot be `{value}`"))
            .with_help("use `true` or `false`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(pairs: &[(&str, &str)]) -> Data {
        pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
    }

    fn settings(flags: Flags, variables: &[(&str, &str)]) -> Result<Settings, Problem> {
        Settings::new(flags, "own", &|name| data(variables).remove(&name["OPERATOR_".len()..]))
    }

    #[test]
    fn targets_win_over_exclusions() -> Result<(), Problem> {
        let excluded = ("EXCLUDE_NAMESPACES", "kube-*, ci");
        let selected = |settings: Settings| {
            [Some("kube-system"), Some("ci"), Some("shop"), None].map(|it| settings.selects(it))
        };
        assert_eq!(selected(settings(Flags::default(), &[excluded])?), [false, false, true, true]);
        let both = settings(Flags::default(), &[excluded, ("TARGET_NAMESPACES", "ci,")])?;
        assert_eq!(selected(both), [false, true, false, true]);
        Ok(())
    }

    #[test]
    fn beside_trivy_operator_nothing_of_its_own_is_taken() -> Result<(), Problem> {
        let variables = [
            ("CONFIG_AUDIT_SCANNER_ENABLED", "false"),
            ("LEADER_ELECTION_ENABLED", "True"),
            ("METRICS_BIND_ADDRESS", ":7000"),
        ];
        let alone = settings(Flags::default(), &variables)?;
        assert_eq!(
            (alone.lease.as_deref(), &*alone.metrics_addr),
            (Some("trivyoperator-lock"), ":7000")
        );
        assert!(alone.summary_metrics && alone.scope(&Data::new()).kinds.is_empty());
        let beside =
            settings(Flags { beside_trivy_operator: true, ..Flags::default() }, &variables)?;
        assert_eq!(
            (beside.lease.as_deref(), &*beside.metrics_addr),
            (Some("kubesift-lock"), ":8081")
        );
        assert!(!beside.summary_metrics && beside.scope(&Data::new()).has_kind("Pod"));
        Ok(())
    }

    #[test]
    fn the_scope_narrows_by_variables_and_a_wrong_value_hides_nothing() -> Result<(), Problem> {
        let variables =
            [("TARGET_WORKLOADS", "pod,replicaset"), ("RBAC_ASSESSMENT_SCANNER_ENABLED", "0")];
        let scope = settings(Flags::default(), &variables)?.scope(&data(&[
            ("trivy.supportedConfigAuditKinds", "Workload, Role, ConfigMap"),
            ("trivy.severity", "HIGH,SEVERE"),
            ("trivy.useEmbeddedRegoPolicies", "nope"),
        ]));
        assert_eq!(scope.kinds, ["ConfigMap", "Deployment", "Pod", "ReplicaSet"]);
        assert!(scope.severities.is_empty() && scope.builtin_checks);
        assert!(settings(Flags::default(), &[("LEADER_ELECTION_ENABLED", "yes")]).is_err());
        Ok(())
    }

    #[test]
    fn a_setting_that_would_leave_no_report_is_refused_or_understood() -> Result<(), Problem> {
        assert!(settings(Flags::default(), &[("TARGET_WORKLOADS", "pod,replicasets")]).is_err());
        let mut settings = settings(Flags::default(), &[("TARGET_WORKLOADS", "deployment")])?;
        assert!(settings.scope(&Data::new()).has_kind("ReplicaSet"));
        let mut takes = |labels| {
            settings.read_config_map(&data(&[("report.additionalLabels", labels)])).is_ok()
        };
        assert!(takes("example.com/Team=a_b, empty="));
        for labels in ["team=a b", "=a", "a/b/c=d", "Example.com/a=b", "/a=b"] {
            assert!(!takes(labels), "{labels}");
        }
        Ok(())
    }
}
