//! `kubesift operator`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use kubesift_engine::compliance::Spec;
use kubesift_engine::{Problem, Severity};
use kubesift_operator::admission::{self, CONTROLLERS, Mode, Rules};
use kubesift_operator::files::WatchedFiles;
use kubesift_operator::nodes::CollectorFlags;
use kubesift_operator::reports::Format;
use kubesift_operator::run::Options;
use kubesift_operator::settings::Flags;
use kubesift_operator::state::Files;

use super::nodes::ScheduleArgs;
use crate::Status;
use crate::cluster::ConnectionArgs;
use crate::setup::{PolicyArgs, RunArgs, STACK_BYTES};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum ReportOn {
    /// Each ReplicaSet of a Deployment, as trivy-operator does
    Revision,
    /// The Deployment
    Owner,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "trivy-operator's OPERATOR_* variables and ConfigMaps apply too.")]
pub struct Args {
    /// The reports to write: trivy, openreports, wgpolicy, or several
    #[arg(long, env = "KUBESIFT_REPORT_FORMAT", value_name = "FORMAT")]
    #[arg(value_delimiter = ',', default_value = "trivy")]
    report_format: Vec<Format>,

    /// Which object gets the report of a Deployment
    #[arg(long, env = "KUBESIFT_REPORT_ON", value_name = "OBJECT", default_value = "revision")]
    report_on: ReportOn,

    /// Further kinds to audit, such as ConfigMap,RoleBinding
    #[arg(long, env = "KUBESIFT_AUDIT_KINDS", value_name = "KIND", value_delimiter = ',')]
    audit_kinds: Vec<String>,

    /// The built-in profiles to keep a ClusterComplianceReport for, or an empty value for none
    #[arg(long, env = "KUBESIFT_COMPLIANCE_SPECS", value_name = "NAME", value_delimiter = ',')]
    #[arg(default_value = "k8s-cis-1.23,k8s-nsa-1.0,k8s-pss-baseline-0.1,k8s-pss-restricted-0.1")]
    compliance_specs: Vec<String>,

    /// The most reports to write in a second
    #[arg(long, env = "KUBESIFT_WRITE_QPS", value_name = "COUNT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    write_qps: u32,

    /// Share trivy-operator's settings, but not its Lease, ports or metrics
    #[arg(long, env = "KUBESIFT_BESIDE_TRIVY_OPERATOR", value_parser = BoolishValueParser::new())]
    beside_trivy_operator: bool,

    /// Write only while holding a Lease, so that several replicas can run
    #[arg(long, env = "KUBESIFT_LEADER_ELECT", value_parser = BoolishValueParser::new())]
    leader_elect: bool,

    /// How long a standby waits for a silent leader
    #[arg(long, env = "KUBESIFT_LEASE_SECONDS", value_name = "SECONDS", default_value_t = 15)]
    #[arg(value_parser = clap::value_parser!(u64).range(3..=3600))]
    lease_seconds: u64,

    /// Where to serve /metrics, or 0 for nowhere [default: :8080]
    #[arg(long, env = "KUBESIFT_METRICS_ADDR", value_name = "ADDRESS")]
    metrics_addr: Option<String>,

    /// Where to serve /healthz and /readyz, or 0 for nowhere [default: :9090]
    #[arg(long, env = "KUBESIFT_HEALTH_ADDR", value_name = "ADDRESS")]
    health_addr: Option<String>,

    #[command(flatten)]
    webhook: WebhookArgs,

    /// An image of kubesift, to collect nodes with. Without one, none is collected
    #[arg(long, env = "KUBESIFT_COLLECTOR_IMAGE", value_name = "IMAGE", help_heading = "Nodes")]
    collector_image: Option<String>,

    /// The Secrets to pull that image with
    #[arg(long, env = "KUBESIFT_COLLECTOR_PULL_SECRETS", value_name = "NAME")]
    #[arg(value_delimiter = ',', help_heading = "Nodes")]
    collector_pull_secrets: Vec<String>,

    #[command(flatten)]
    schedule: ScheduleArgs,

    #[command(flatten)]
    admission: AdmissionArgs,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Report webhook")]
struct WebhookArgs {
    /// The most reports to send in a second to OPERATOR_WEBHOOK_BROADCAST_URL. They are signed if
    /// KUBESIFT_WEBHOOK_HMAC_KEY is set
    #[arg(long, env = "KUBESIFT_WEBHOOK_QPS", value_name = "COUNT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    webhook_qps: u32,

    /// The most memory for compressed reports that wait, or whose deletion may have to be sent
    #[arg(long, env = "KUBESIFT_WEBHOOK_BUFFER_MIB", value_name = "MIB", default_value_t = 128)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    webhook_buffer_mib: u16,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Admission")]
struct AdmissionArgs {
    /// Where to serve the validating webhook's /validate, such as :9443
    #[arg(long, env = "KUBESIFT_ADMISSION_ADDR", value_name = "ADDRESS")]
    #[arg(requires_all = ["tls_cert", "tls_key"])]
    admission_addr: Option<String>,

    /// The webhook's certificate chain, as PEM. It is read again when it changes
    #[arg(long, env = "KUBESIFT_TLS_CERT", value_name = "FILE", requires = "admission_addr")]
    tls_cert: Option<PathBuf>,

    /// That certificate's private key, as PEM
    #[arg(long, env = "KUBESIFT_TLS_KEY", value_name = "FILE", requires = "admission_addr")]
    tls_key: Option<PathBuf>,

    /// What the webhook does about a finding: warn or deny
    #[arg(long, env = "KUBESIFT_ADMISSION_MODE", value_name = "MODE", default_value = "warn")]
    #[arg(requires = "admission_addr")]
    admission_mode: Mode,

    /// The least severity that the webhook warns about or denies [default: HIGH, or LOW with
    /// --profile]
    #[arg(long, env = "KUBESIFT_FAIL_ON", value_name = "SEVERITY")]
    fail_on: Option<Severity>,

    /// The users whose owner references count [default: Kubernetes' workload controllers]
    #[arg(long, env = "KUBESIFT_ADMISSION_CONTROLLERS", value_name = "USER")]
    #[arg(value_delimiter = ',', default_values = CONTROLLERS, hide_default_value = true)]
    admission_controllers: Vec<String>,
}

impl AdmissionArgs {
    fn options(&self, has_profile: bool) -> Option<admission::Options> {
        // A standard is met only if all of its checks pass.
        let fail_on =
            self.fail_on.unwrap_or(if has_profile { Severity::Low } else { Severity::High });
        let controllers = stated(&self.admission_controllers).collect();
        Some(admission::Options {
            address: self.admission_addr.clone()?,
            certificate: self.tls_cert.clone()?,
            key: self.tls_key.clone()?,
            rules: Rules { mode: self.admission_mode, fail_on, controllers },
            stack_bytes: STACK_BYTES,
        })
    }
}

/// Without the blanks and empty items that a variable or a trailing comma leaves.
fn stated<'a>(texts: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = String> {
    texts.into_iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn builtin_spec(name: String) -> Result<Arc<Spec>, Problem> {
    Spec::builtin(&name).map(Arc::new).ok_or_else(|| {
        let names = Vec::from_iter(Spec::builtin_names()).join("`, `");
        Problem::new(format!("`{name}` in `--compliance-specs` is no built-in profile"))
            .with_help(format!("use `{names}`, or create a ClusterComplianceReport of your own"))
    })
}

pub fn run(args: &Args, run: RunArgs) -> Result<Status> {
    let flags = Flags {
        beside_trivy_operator: args.beside_trivy_operator,
        report_formats: args.report_format.clone(),
        report_on_owner: args.report_on == ReportOn::Owner,
        audit_kinds: args.audit_kinds.clone(),
        namespaced_exception_checks: args.connection.namespaced_exception_checks.clone(),
        collector: CollectorFlags {
            image: stated(&args.collector_image).next(),
            pull_secrets: stated(&args.collector_pull_secrets).collect(),
            ..args.schedule.flags()
        },
        compliance_specs: stated(&args.compliance_specs)
            .map(builtin_spec)
            .collect::<Result<_, _>>()?,
        write_qps: args.write_qps,
        webhook_qps: args.webhook.webhook_qps,
        webhook_buffer_bytes: usize::from(args.webhook.webhook_buffer_mib).saturating_mul(1 << 20),
        leader_elect: args.leader_elect,
        lease_duration: Duration::from_secs(args.lease_seconds),
        metrics_addr: args.metrics_addr.clone(),
        health_addr: args.health_addr.clone(),
    };
    let paths = [args.policy.checks.paths(), args.policy.exceptions.paths()].concat();
    let load = || {
        let (mut check_problems, mut exception_problems) = Default::default();
        let checks = args.policy.checks.refreshed(&mut check_problems).sources(&mut check_problems);
        let exceptions = args.policy.exceptions.files(&mut exception_problems);
        Files { checks, exceptions, check_problems, exception_problems }
    };
    kubesift_operator::run::run(Options {
        connection: args.connection.connection(),
        flags,
        admission: args.admission.options(args.policy.checks.profile.is_some()),
        watched: WatchedFiles::new(paths),
        load: &load,
        start_time: run.now,
        release_memory: || drop(rayon::broadcast(|_| mimalloc::collect(true))),
    })?;
    Ok(Status::Clean)
}
