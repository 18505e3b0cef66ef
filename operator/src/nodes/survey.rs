//! Reads each node's state from a cluster, for `kubesift nodes`, by the operator's own rules.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Problem, Resource};
use serde::Serialize;

use super::job::{self, Job, Record, Run};
use super::{JOB, Member, NODE, Node, POD, Phase, Placement};
use crate::api::{Api, ApiKind, Connection, Selection};
use crate::reports::REPORT_KINDS;
use crate::settings::{Flags, STARTUP_CONFIG_MAP, Settings, config_map_data};

#[derive(Debug)]
pub struct Survey {
    /// Where the operator is taken to be.
    pub namespace: String,
    /// Whether its ConfigMap is there.
    pub has_config_map: bool,
    /// By name.
    pub nodes: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: Box<str>,
    pub state: &'static str,
    /// For a skipped node, in one word.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub reason: &'static str,
    pub message: String,
    /// When the Job behind its report was created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collected: Option<Timestamp>,
}

/// `variable` looks up the environment, as for the operator.
pub fn survey(
    connection: &Connection,
    flags: Flags,
    variable: &dyn Fn(&str) -> Option<String>,
    now: Timestamp,
) -> Result<Survey, Problem> {
    crate::runtime(1)?.block_on(async {
        let api = Api::connect(connection).await?;
        api.version().await?;
        let settings = Settings::new(flags, api.default_namespace(), variable)?;
        let own = |kind: &ApiKind| Selection::new(kind, Some(&settings.namespace));

        let mut data = None;
        let name = Some(STARTUP_CONFIG_MAP.to_owned());
        let config_map = Selection { name, ..own(&ApiKind::CONFIG_MAP) };
        each(&api, config_map, |object, _| data = Some(config_map_data(object))).await?;

        let mut members = BTreeMap::<Box<str>, Member>::new();
        each(&api, own(&NODE), |object, resource| {
            let member = members.entry(job::name_for(&resource.name).into()).or_default();
            member.node = Some(Node::of(object, resource));
        })
        .await?;
        // In the order in which a result travels, so that it is seen in one place or the next.
        each(&api, own(&JOB), |object, resource| {
            let job = Job::of(object, &resource);
            members.entry(resource.name).and_modify(|member| member.set_job(job));
        })
        .await?;
        each(&api, own(&POD), |object, resource| {
            if let Some(run) = Run::of(object, resource) {
                members.entry(run.job_name.clone()).and_modify(|member| member.runs.push(run));
            }
        })
        .await?;
        // The cluster may have, and we may read, only the formats that the operator writes.
        let mut lists = Vec::new();
        for kind in REPORT_KINDS.iter().filter(|kind| kind.is_for_nodes()) {
            let list = each(&api, own(&kind.api), |object, _| {
                if let Some(record) = Record::of(object) {
                    let member = members.entry(job::name_for(&record.order.node).into());
                    member.and_modify(|member| member.restore(record, true));
                }
            });
            lists.push(list.await);
        }
        if lists.iter().all(Result::is_err) {
            lists.swap_remove(0)?;
        }

        let has_config_map = data.is_some();
        let placement = Placement::of(&data.unwrap_or_default());
        let rows = members.into_values().filter_map(|it| row(it, &placement, &settings, now));
        let mut nodes = Vec::from_iter(rows);
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Survey { namespace: settings.namespace, has_config_map, nodes })
    })
}

fn row(
    mut member: Member,
    placement: &Placement,
    settings: &Settings,
    now: Timestamp,
) -> Option<Row> {
    let phase = member.advance(placement, settings, now)?;
    let (state, reason) = (phase.name(), phase.reason());
    let name = member.node.as_ref()?.resource.name.clone();
    let message = match phase {
        Phase::Skipped(skip) => skip.message,
        Phase::Waiting { why } => why.to_owned(),
        Phase::Collecting { .. } => format!("the Job `{}` is under way", job::name_for(&name)),
        Phase::Collected { until } => format!("due again at {until:.0}"),
        Phase::Failed { why, .. } => why,
    };
    let collected = member.record().map(|record| record.order.started);
    Some(Row { name, state, reason, message, collected })
}

async fn each(
    api: &Api,
    selection: Selection,
    mut visit: impl FnMut(Value<'_>, Resource),
) -> Result<(), Problem> {
    let (mut token, mut arena) = (None, Arena::new());
    loop {
        let page = api.page_patiently(&selection, token).await.map_err(|error| {
            Problem::new(format!("cannot list `{}`: {error}", selection.kind.resource()))
        })?;
        for json in &page.items {
            arena.reset();
            let object = selection.kind.read(json, &arena)?;
            visit(object, Resource::of(object));
        }
        token = page.next;
        if token.is_none() {
            return Ok(());
        }
    }
}
