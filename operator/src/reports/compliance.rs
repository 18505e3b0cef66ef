//! ClusterComplianceReport: what is kept of one, the object for a built-in spec, and statuses.
//!
//! trivy-operator's CRD keeps unknown fields only directly under `summaryReport` and
//! `detailReport`, so that is where the outcomes that it has no words for go.

use std::sync::Arc;

use jiff::Timestamp;
use kubesift_engine::compliance::{Compliance, Control, ControlResult, Outcome, Spec};
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Catalog, Digest, Finding, Problem, Resource};
use serde::de::DeserializeSeed;
use serde_json::{Value as Json, json};

use super::{AQUA, MANAGED_BY, MOST_ENTRIES, cut, size, trivy};
use crate::api::ApiKind;

pub static KIND: ApiKind =
    ApiKind::cluster(AQUA, "ClusterComplianceReport", "clustercompliancereports");

/// The most objects that a detailed report names for one control.
const MOST_EXAMPLES: usize = 10;

/// A stored object.
#[derive(Debug)]
pub(crate) struct Standard {
    pub name: Box<str>,
    pub uid: Box<str>,
    pub version: Box<str>,
    /// Whether we made it, for a built-in spec.
    pub is_managed: bool,
    pub spec: Result<Arc<Spec>, Problem>,
    pub is_detailed: bool,
    /// Of its status, but for the date.
    pub status: Digest,
}

impl Standard {
    pub fn of<'a>(object: Value<'a>, resource: Resource, arena: &'a Arena) -> Self {
        let text = |path: &[&str]| object.at(path).and_then(Value::as_str).unwrap_or_default();
        // A user's copy of one of ours has our label too.
        let is_built_in = Spec::builtin_names().any(|name| *name == *resource.name);
        let is_managed = is_built_in && resource.labels.get(MANAGED_BY) == Some("kubesift");
        let spec = Spec::read(object, &|_| None);
        let spec = if is_managed { spec } else { spec.map(Spec::mended) };
        Self {
            is_managed,
            name: resource.name,
            uid: resource.uid.unwrap_or_default(),
            version: text(&["metadata", "resourceVersion"]).into(),
            spec: spec.map(Arc::new),
            is_detailed: text(&["spec", "reportType"]) == "all",
            status: digest(object.field("status").unwrap_or(Value::Null), arena),
        }
    }

    pub fn asks_the_same(&self, other: &Self) -> bool {
        (&self.uid, &self.spec, self.is_detailed, self.is_managed)
            == (&other.uid, &other.spec, other.is_detailed, other.is_managed)
    }

    /// The body of an update of exactly this version's status.
    pub fn with_status(&self, status: &Json, now: Timestamp) -> Json {
        let metadata = json!({"name": self.name, "resourceVersion": self.version});
        let mut body = json!({
            "apiVersion": KIND.api_version, "kind": KIND.kind, "metadata": metadata, "status": status,
        });
        body["status"][trivy::TIMESTAMP] = format!("{now:.0}").into();
        body
    }
}

fn digest<'a>(status: Value<'a>, arena: &'a Arena) -> Digest {
    let dateless = status.children().filter(|(key, _)| key.as_str() != Some(trivy::TIMESTAMP));
    Digest::of(arena.object(dateless))
}

/// The digest that a status will have once it is stored.
pub(crate) fn digest_of(status: &Json) -> Digest {
    let arena = Arena::new();
    digest(arena.deserialize(status).unwrap_or(Value::Null), &arena)
}

/// The object for a built-in spec.
pub(crate) fn object(spec: &Spec) -> Json {
    let controls = spec.controls.iter().map(|control| {
        let mut fields = heading(control);
        fields["description"] = json!(control.description);
        fields["checks"] = control.checks.iter().map(|id| json!({"id": id})).collect();
        fields
    });
    json!({
        "apiVersion": KIND.api_version,
        "kind": KIND.kind,
        "metadata": {"name": spec.id, "labels": {MANAGED_BY: "kubesift"}},
        "spec": {
            // trivy-operator's CRD requires one. Nothing here runs on a schedule.
            "cron": "0 */6 * * *",
            "reportType": "summary",
            "compliance": {
                "id": spec.id,
                "title": spec.title,
                "description": spec.description,
                "version": spec.version,
                "platform": spec.platform,
                "type": spec.family,
                "relatedResources": spec.related_resources,
                "controls": Json::from_iter(controls),
            },
        },
    })
}

fn heading(control: &Control) -> Json {
    json!({"id": control.id, "name": control.name, "severity": control.severity.as_str()})
}

/// For each of a control's checks, the objects that fail it. None if it was not assessed: to
/// trivy-operator's consumers, zero is a pass.
pub(crate) fn failures(result: &ControlResult) -> Option<usize> {
    let counts = result.checks.iter().map(|check| check.objects.failed);
    (result.status != Outcome::NotAssessed).then(|| counts.sum())
}

/// The status for `reportType: summary`.
pub(crate) fn summary(compliance: &Compliance) -> Json {
    let controls = compliance.controls().map(|(control, result)| {
        let mut fields = heading(control);
        if let Some(count) = failures(result) {
            fields["totalFail"] = count.into();
        }
        fields
    });
    status(compliance, "summaryReport", json!({"controlCheck": Json::from_iter(controls)}))
}

/// One object's failure of a control.
pub(crate) struct Example {
    /// The namespace and name of its report.
    pub target: String,
    pub finding: Finding,
}

/// The status for `reportType: all`. `examples` gives at most so many for a control.
pub(crate) fn detail(
    compliance: &Compliance,
    catalog: &Catalog,
    examples: impl Fn(&ControlResult, usize) -> Vec<Example>,
) -> Json {
    let failed = compliance.summary().failed.max(1);
    let share = (MOST_ENTRIES / failed).clamp(1, MOST_EXAMPLES);
    let entry = |Example { target, finding }| {
        let mut entry = json!(trivy::Entry::of(&catalog[finding.check], &finding));
        entry["target"] = target.into();
        entry
    };
    let results = compliance.controls().map(|(control, result)| {
        let (status, checks) = match result.status {
            Outcome::Passed => ("PASS", json!([{"checkID": "", "severity": "", "success": true}])),
            Outcome::Failed => {
                let mut examples = examples(result, share);
                examples.sort_by(|a, b| a.target.cmp(&b.target));
                let mut entries = examples.into_iter().map(entry).collect();
                size::fit_among(&mut entries, failed);
                ("FAIL", entries.into())
            }
            Outcome::Excepted | Outcome::NotAssessed => ("WARN", json!([])),
        };
        let mut fields = heading(control);
        fields["description"] = json!(control.description);
        (fields["status"], fields["checks"]) = (status.into(), checks);
        fields
    });
    let spec = &compliance.spec;
    let report = json!({
        "description": spec.description,
        "version": spec.version,
        "relatedVersion": spec.related_resources,
        "results": Json::from_iter(results),
    });
    status(compliance, "detailReport", report)
}

fn status(compliance: &Compliance, key: &str, mut report: Json) -> Json {
    let totals = compliance.summary();
    let outcomes = compliance.controls().map(|(control, result)| match &result.reason {
        Some(reason) => json!({"id": control.id, "status": result.status, "reason": cut(reason)}),
        None => json!({"id": control.id, "status": result.status}),
    });
    (report["id"], report["title"]) = (json!(compliance.spec.id), json!(compliance.spec.title));
    (report["totals"], report["outcomes"]) = (json!(totals), outcomes.collect());
    let counts = [("passCount", totals.passed), ("failCount", totals.failed)];
    let counts = Json::from_iter(counts.into_iter().filter(|&(_, count)| count > 0));
    json!({"summary": counts, key: report})
}

/// The status of a spec that cannot be read, in which nothing passes.
pub(crate) fn refusal(name: &str, problem: &Problem) -> Json {
    json!({"summary": {}, "summaryReport": {"id": name, "error": cut(&problem.to_string())}})
}
