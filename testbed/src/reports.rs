//! Reading and watching Trivy-style reports, and comparing them with an audit.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use kubesift_operator::api::{ApiKind, Change, Changes, Selection, WatchId};
use kubesift_operator::reports::{Format, REPORT_KINDS};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::ControlPlane;
use crate::process::PATIENCE;

/// A check that fails on a top owner, or on one of its containers.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub namespace: String,
    pub kind: String,
    pub name: String,
    pub check: String,
    pub container: String,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The failures in the output of `kubesift audit --format json`.
pub fn audited_failures(audit: &Value) -> Result<BTreeSet<Failure>> {
    let findings = audit["findings"].as_array().context("no findings")?.iter();
    let failures = findings.filter(|it| it["status"] == "failed").map(|finding| Failure {
        namespace: text(&finding["resource"]["namespace"]),
        kind: text(&finding["resource"]["kind"]),
        name: text(&finding["resource"]["name"]),
        check: text(&finding["check"]),
        container: text(&finding["container"]),
    });
    Ok(failures.collect())
}

/// Whether a report has an entry with this `checkID`.
pub fn has_check(report: &Value, id: &str) -> bool {
    report["report"]["checks"].as_array().into_iter().flatten().any(|it| it["checkID"] == id)
}

/// The kinds that are in one namespace, or all.
fn kinds(namespace: Option<&str>) -> impl Iterator<Item = &'static ApiKind> {
    let kinds = REPORT_KINDS.iter().filter(|it| it.format == Format::Trivy).map(|it| &it.api);
    kinds.filter(move |kind| kind.namespaced || namespace.is_none())
}

impl ControlPlane {
    /// The reports of one namespace, or of the whole cluster.
    pub fn reports(&self, namespace: Option<&str>) -> Result<Vec<Value>> {
        let mut reports = Vec::new();
        for kind in kinds(namespace) {
            let mut list = self.get(&kind.path(namespace))?;
            reports.append(list["items"].as_array_mut().context("no items")?);
        }
        Ok(reports)
    }

    pub fn reported_failures(&self, reports: &[Value]) -> Result<BTreeSet<Failure>> {
        let mut failures = BTreeSet::new();
        for report in reports {
            let namespace = text(&report["metadata"]["namespace"]);
            let mut owner = report["metadata"]["ownerReferences"][0].clone();
            if owner["kind"] == "ReplicaSet" {
                let name = text(&owner["name"]);
                let path = format!("/apis/apps/v1/namespaces/{namespace}/replicasets/{name}");
                owner = self.get(&path)?["metadata"]["ownerReferences"][0].clone();
            }
            for entry in report["report"]["checks"].as_array().context("no checks")? {
                let message = text(&entry["messages"][0]);
                let container =
                    message.strip_prefix("container `").and_then(|it| it.split('`').next());
                failures.insert(Failure {
                    namespace: namespace.clone(),
                    kind: text(&owner["kind"]),
                    name: text(&owner["name"]),
                    check: text(&entry["checkID"]).replace("AVD-", ""),
                    container: container.unwrap_or_default().into(),
                });
            }
        }
        Ok(failures)
    }

    /// Follows a namespace's reports, starting with those that exist.
    pub fn watch_reports(&self, namespace: &str) -> ReportWatch<'_> {
        let (sender, changes) = mpsc::channel(1024);
        let mut tasks = JoinSet::new();
        for kind in kinds(Some(namespace)) {
            let selection = Selection::new(kind, Some(namespace));
            let follow = self.api.clone().follow(selection, WatchId(0), sender.clone());
            tasks.spawn_on(follow, self.runtime.handle());
        }
        ReportWatch { plane: self, changes, unread: Vec::new().into_iter(), _tasks: tasks }
    }
}

pub struct ReportWatch<'a> {
    plane: &'a ControlPlane,
    changes: mpsc::Receiver<Changes>,
    unread: std::vec::IntoIter<Change>,
    _tasks: JoinSet<()>,
}

impl ReportWatch<'_> {
    /// The next version of the report `name` that `is_wanted`.
    pub fn next(&mut self, name: &str, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        let search = async {
            loop {
                for change in self.unread.by_ref() {
                    let Change::Applied(json) = change else { continue };
                    let report: Value = serde_json::from_str(&json)?;
                    if report["metadata"]["name"] == name && is_wanted(&report) {
                        return anyhow::Ok(report);
                    }
                }
                self.unread = self.changes.recv().await.context("the watch ended")?.1.into_iter();
            }
        };
        let bounded = async { tokio::time::timeout(PATIENCE, search).await };
        let found = self.plane.runtime.block_on(bounded).ok();
        found.with_context(|| format!("gave up waiting for the report `{name}`"))?
    }
}
