//! The little that the relay reads of a report. The rest is passed on as it is stored.

use std::sync::Arc;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Where a report is stored. Several may follow each other there.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub plural: Arc<str>,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
}

/// One state of one report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Version {
    pub uid: Box<str>,
    number: Box<str>,
}

pub(super) struct Head {
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub version: Version,
    /// trivy-operator gives a report on an old revision no time to live, and withholds it.
    pub is_superseded: bool,
}

impl Head {
    pub fn of(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Report {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            namespace: Option<Box<str>>,
            name: Box<str>,
            uid: Box<str>,
            resource_version: Box<str>,
            annotations: Option<Annotations>,
        }
        #[derive(Deserialize)]
        struct Annotations {
            #[serde(rename = "trivy-operator.aquasecurity.github.io/report-ttl")]
            time_to_live: Option<String>,
        }
        let Metadata { namespace, name, uid, resource_version, annotations } =
            serde_json::from_str::<Report>(json)?.metadata;
        let time_to_live = annotations.and_then(|it| it.time_to_live?.parse().ok());
        Ok(Self {
            namespace,
            name,
            version: Version { uid, number: resource_version },
            is_superseded: time_to_live == Some(SignedDuration::ZERO),
        })
    }
}

/// A report without its findings: enough to tell a receiver which one was deleted.
pub(super) fn outline(json: &str) -> serde_json::Result<Box<str>> {
    macro_rules! some_fields {
        ($name:ident { $($field:ident: $type:ty),* }) => {
            #[derive(Deserialize, Serialize)]
            #[serde(rename_all = "camelCase")]
            struct $name {
                $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<$type>),*
            }
        };
    }
    type Any = Box<RawValue>;
    some_fields!(Outline { api_version: Any, kind: Any, metadata: Metadata, report: Body });
    some_fields!(Metadata {
        namespace: Any,
        name: Any,
        uid: Any,
        resource_version: Any,
        creation_timestamp: Any,
        labels: Any,
        owner_references: Any
    });
    some_fields!(Body { registry: Any, artifact: Any, summary: Any });
    Ok(serde_json::to_string(&serde_json::from_str::<Outline>(json)?)?.into())
}
