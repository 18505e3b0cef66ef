//! A control plane with an operator on it, and the counting of what that operator does.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use kubesift_testbed::{
    Account, AuditLog, ControlPlane, Method, Operator, Request, count, sum_of_series, wait_for,
};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Scale;
use super::usage::Usage;
use crate::bench::Bench;

const REQUESTS_AT_ONCE: usize = 32;
const EVALUATIONS: &str = "kubesift_evaluations_total";
const REPORT_WRITES: &str = "kubesift_report_writes_total";
const REPORT_QUEUE: &str = "kubesift_queue_depth{queue=\"reports\"}";

pub struct Stage {
    /// None until the first is started, and while it is killed.
    pub operator: Option<Operator>,
    pub plane: ControlPlane,
    pub account: Account,
    pub scale: Scale,
    /// The paths of the generated CronJobs.
    pub cron_jobs: Vec<String>,
    /// The paths of the generated Pods.
    pub pods: Vec<String>,
    binary: PathBuf,
    log: AuditLog,
}

/// What the operator did during some work.
pub struct Activity {
    pub evaluations: u64,
    /// By the audit log or by its own metric, whichever is more.
    pub report_writes: u64,
    pub requests: Vec<Request>,
}

impl Activity {
    /// The requests that are no watch and not for the Lease.
    pub fn other_requests(&self) -> BTreeMap<String, usize> {
        let others =
            self.requests.iter().filter(|it| it.verb != "watch" && it.resource != "leases");
        count(&Vec::from_iter(others.cloned()))
    }
}

impl Stage {
    pub fn new(bench: &Bench, scale: Scale) -> Result<Self> {
        let plane = ControlPlane::start()?;
        plane.install_crds(&String::from_utf8(bench.run("kubesift crds --reports").output()?)?)?;
        plane.create_namespace("kubesift")?;
        let grant = "--clusterrole=cluster-admin --serviceaccount=kubesift:default";
        let grant = format!("create clusterrolebinding kubesift {grant}");
        plane.kubectl(&Vec::from_iter(grant.split(' ')), "")?;
        let account = plane.service_account("kubesift", "default")?;
        Ok(Self {
            operator: None,
            log: plane.audit_log(&account)?,
            binary: bench.binary.clone(),
            cron_jobs: Vec::new(),
            pods: Vec::new(),
            plane,
            account,
            scale,
        })
    }

    pub fn start_operator(&self, arguments: &[&str]) -> Result<Operator> {
        let mut command = Command::new(&self.binary);
        command.args(["operator", "--leader-elect", "--audit-kinds=ConfigMap", "--kubeconfig"]);
        command.arg(&self.account.kubeconfig).args(arguments);
        // We poll its metrics, and a series for each report would make that most of its work.
        command.env("OPERATOR_METRICS_FINDINGS_ENABLED", "false");
        Operator::start(&mut command, self.plane.folder())
    }

    pub fn operator(&self) -> Result<&Operator> {
        self.operator.as_ref().context("no operator runs")
    }

    pub fn usage(&self) -> Result<Usage> {
        Usage::of(self.operator()?.process.id())
    }

    pub fn metrics(&self) -> Result<String> {
        let (operator, metrics) = (self.operator()?, self.operator()?.metrics());
        ensure!(!metrics.is_empty(), "the operator does not answer: {}", operator.process.log());
        Ok(metrics)
    }

    pub fn metric(&self, start: &str) -> Result<u64> {
        Ok(sum_of_series(&self.metrics()?, start))
    }

    /// Waits until the operator leads, and has evaluated nothing and had no report to write for a
    /// second.
    pub fn wait_for_reports(&self) -> Result<()> {
        self.wait_until_idle(REPORT_QUEUE, Duration::from_secs(1), Duration::from_secs(120))
    }

    pub fn wait_for_first_audit(&self) -> Result<()> {
        self.wait_until_idle(REPORT_QUEUE, Duration::from_secs(1), Duration::from_secs(480))
    }

    /// Also waits for the statuses of exceptions, which gather for 5 s.
    pub fn wait_for_everything(&self) -> Result<()> {
        let (quiet, patience) = (Duration::from_secs(6), Duration::from_secs(300));
        self.wait_until_idle("kubesift_queue_depth", quiet, patience)
    }

    fn wait_until_idle(&self, queue: &str, quiet: Duration, patience: Duration) -> Result<()> {
        let (start, mut before) = (Instant::now(), None);
        while start.elapsed() < patience {
            let metrics = self.metrics()?;
            let [leads, waiting, evaluations, writes] =
                ["kubesift_leader", queue, EVALUATIONS, REPORT_WRITES]
                    .map(|series| sum_of_series(&metrics, series));
            let idle = (leads == 1 && waiting == 0).then_some((evaluations, writes));
            if idle.is_some() && idle == before {
                return Ok(());
            }
            before = idle;
            sleep(if idle.is_some() { quiet } else { Duration::from_secs(1) });
        }
        bail!("the operator is still busy after {patience:?}: {}", self.metrics()?)
    }

    /// The operator's requests since the last call.
    pub fn requests(&mut self) -> Result<Vec<Request>> {
        self.log.take()
    }

    /// Does `work`, and waits for the reports that it leads to.
    pub fn count<T>(&mut self, work: impl FnOnce(&Self) -> Result<T>) -> Result<(T, Activity)> {
        self.requests()?;
        let before = self.metrics()?;
        let outcome = work(self)?;
        self.wait_for_reports()?;
        Ok((outcome, self.activity_since(&before)?))
    }

    /// Since the operator had these metrics, and since the last call of [`Self::requests`].
    pub fn activity_since(&mut self, before: &str) -> Result<Activity> {
        let (after, requests) = (self.metrics()?, self.requests()?);
        let growth = |series| sum_of_series(&after, series) - sum_of_series(before, series);
        let logged = requests.iter().filter(|it| it.is_write() && it.resource.ends_with("reports"));
        let report_writes = growth(REPORT_WRITES).max(logged.count() as u64);
        Ok(Activity { evaluations: growth(EVALUATIONS), report_writes, requests })
    }

    /// Sends each body to its path, many at a time.
    pub fn send_all(&self, method: &Method, requests: &[(String, Value)]) -> Result<()> {
        let pool = ThreadPoolBuilder::new().num_threads(REQUESTS_AT_ONCE).build()?;
        let send = |(path, body): &(String, Value)| {
            let outcome = wait_for(path, || match self.plane.send(method.clone(), path, body) {
                // A Pod is forbidden until its new namespace has a service account.
                Err(error) if error.is_passing() || error.is_forbidden() => None,
                // An earlier try got through.
                Err(error) if error.is_conflict() && method == Method::POST => Some(Ok(())),
                outcome => Some(outcome.map(drop)),
            });
            outcome?.with_context(|| format!("{method} {path}"))
        };
        pool.install(|| requests.par_iter().with_max_len(1).try_for_each(send))
    }

    pub fn patch_all(&self, paths: impl Iterator<Item = String>, patch: &Value) -> Result<()> {
        self.send_all(&Method::PATCH, &Vec::from_iter(paths.map(|path| (path, json!(patch)))))
    }
}
