//! What is kept of a report in the cluster: a digest of our part, and what others have added.

use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Controller, Digest, Resource};
use serde::de::DeserializeSeed;
use serde_json::Value as Json;

use super::{CONFIGURED_LABELS, MANAGED_BY, ReportKind, trivy};
use crate::nodes::job;
use crate::settings::Settings;

/// We write no time to live, so a takeover removes it: `0s` would mark a live report as superseded.
const OUR_ANNOTATIONS: [&str; 4] =
    [trivy::NAME_KEY, job::ANNOTATION, CONFIGURED_LABELS, trivy::TIME_TO_LIVE];

#[derive(Clone, Debug)]
pub struct Stored {
    pub uid: Box<str>,
    pub version: Box<str>,
    /// Of the body but for its date, our labels and the owner.
    pub digest: Digest,
    /// Whether it is labelled as the operator's, and so ours to delete.
    pub is_managed: bool,
    pub owner: Option<Box<Controller>>,
    /// Others' labels, annotations and finalizers, as JSON, if there are any.
    additions: Option<Box<str>>,
}

impl Stored {
    pub fn of<'a>(
        report: Value<'a>,
        kind: &ReportKind,
        settings: &Settings,
        arena: &'a Arena,
    ) -> Self {
        let parts = Parts::of(report, settings, arena);
        let resource = Resource::of(report);
        let version = report.at(&["metadata", "resourceVersion"]).and_then(Value::as_str);
        Self {
            uid: resource.uid.unwrap_or_default(),
            version: version.unwrap_or_default().into(),
            digest: Digest::of(parts.ours),
            is_managed: resource.labels.get(MANAGED_BY) == Some(kind.manager()),
            owner: resource.controller,
            additions: parts.others.map(|additions| additions.to_string().into()),
        }
    }

    /// The digest that a draft will have once it is stored.
    pub fn digest_of(draft: &Json, settings: &Settings) -> Digest {
        let arena = Arena::new();
        let draft = arena.deserialize(draft).unwrap_or(Value::Null);
        Digest::of(Parts::of(draft, settings, &arena).ours)
    }

    /// Makes `draft` an update of exactly this version, which keeps what others have added.
    pub fn carry_into(&self, draft: &mut Json) {
        let metadata = &mut draft["metadata"];
        metadata["resourceVersion"] = (*self.version).into();
        let additions = self.additions.as_deref().and_then(|json| serde_json::from_str(json).ok());
        let additions: serde_json::Map<_, _> = additions.unwrap_or_default();
        for (field, added) in additions {
            match added {
                Json::Object(pairs) => {
                    pairs.into_iter().for_each(|(key, value)| metadata[&field][key] = value);
                }
                finalizers => metadata[field] = finalizers,
            }
        }
    }
}

struct Parts<'a> {
    ours: Value<'a>,
    others: Option<Value<'a>>,
}

impl<'a> Parts<'a> {
    fn of(report: Value<'a>, settings: &Settings, arena: &'a Arena) -> Self {
        let metadata = |field| report.at(&["metadata", field]).unwrap_or(Value::Null);
        let keep = |object: Value<'a>, wanted: &dyn Fn(&str) -> bool| {
            arena.object(object.children().filter(|(key, _)| key.as_str().is_some_and(wanted)))
        };
        let configured = metadata("annotations").field(CONFIGURED_LABELS).and_then(Value::as_str);
        let is_ours = |key: &str| {
            is_our_label(key, settings)
                || configured.is_some_and(|keys| keys.split(',').any(|own| own == key))
        };
        let ours = [
            keep(report, &|key| !matches!(key, "apiVersion" | "kind" | "metadata" | "report")),
            keep(report.field("report").unwrap_or(Value::Null), &|key| key != trivy::TIMESTAMP),
            keep(metadata("labels"), &is_ours),
            keep(metadata("annotations"), &|key| OUR_ANNOTATIONS.contains(&key)),
            metadata("ownerReferences"),
        ];
        let others = [
            ("labels", keep(metadata("labels"), &|key| !is_ours(key))),
            ("annotations", keep(metadata("annotations"), &|key| !OUR_ANNOTATIONS.contains(&key))),
            ("finalizers", metadata("finalizers")),
        ];
        let others = others.into_iter().filter(|(_, added)| added.children().len() > 0);
        let others = arena.object(others.map(|(field, added)| (Value::String(field), added)));
        Self { ours: arena.array(ours), others: (others.children().len() > 0).then_some(others) }
    }
}

/// trivy-operator's two hashes count as ours, so that a takeover removes them: left in place, they
/// would vouch for content that they do not describe.
fn is_our_label(key: &str, settings: &Settings) -> bool {
    matches!(key, MANAGED_BY | "resource-spec-hash" | "plugin-config-hash")
        || key.starts_with("trivy-operator.resource.")
        || settings.copied_labels.iter().any(|copied| copied == key)
        || settings.extra_labels.get(key).is_some()
}
