//! What a CustomResourceDefinition says of its kind, for those who follow kinds that come later.

use serde::Deserialize;

use super::ApiKind;

#[derive(Deserialize)]
struct Definition {
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
struct Spec {
    group: String,
    scope: String,
    names: Names,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Names {
    kind: String,
    plural: String,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    served: bool,
}

#[derive(Default, Deserialize)]
struct Status {
    conditions: Option<Vec<Condition>>,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl ApiKind {
    /// The kind that a CRD defines, in the version that discovery prefers, and whether the server
    /// serves it yet.
    pub(crate) fn defined_by(json: &str) -> Option<(Self, bool)> {
        let Definition { spec, status } = serde_json::from_str(json).ok()?;
        let rank = |it: &&Version| (it.served, kube::core::Version::parse(&it.name).priority());
        let version = spec.versions.iter().max_by_key(rank)?;
        let mut conditions = status.conditions.iter().flatten();
        let is_established = conditions.any(|it| it.r#type == "Established" && it.status == "True");
        let kind = Self {
            api_version: format!("{}/{}", spec.group, version.name).into(),
            kind: spec.names.kind.into(),
            plural: spec.names.plural.into(),
            namespaced: spec.scope == "Namespaced",
        };
        Some((kind, version.served && is_established))
    }
}
