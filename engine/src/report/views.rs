//! The JSON forms of what several reports show: a place, an object and an exception.

use std::fmt::Display;

use jiff::Timestamp;
use serde::Serialize;

use crate::{ExceptionFormat, Position, Provenance, Resource};

/// Serialises as a string, without building one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsText<T>(pub T);

impl<T: Display> Serialize for AsText<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

#[derive(Serialize)]
pub struct Location<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
}

impl<'a> Location<'a> {
    pub fn new(file: Option<&'a str>, position: Option<Position>) -> Option<Self> {
        let (line, column) = position.map(|at| (at.line, at.column)).unzip();
        (file.is_some() || position.is_some()).then_some(Self { file, line, column })
    }
}

/// An object's identity, as Kubernetes spells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceJson<'a> {
    api_version: &'a str,
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    uid: Option<&'a str>,
}

impl<'a> From<&'a Resource> for ResourceJson<'a> {
    fn from(resource: &'a Resource) -> Self {
        Self {
            api_version: &resource.api_version,
            kind: &resource.kind,
            namespace: resource.namespace.as_deref(),
            name: &resource.name,
            uid: resource.uid.as_deref(),
        }
    }
}

/// An exception's provenance.
#[derive(Serialize)]
pub struct ExceptionJson<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    #[serde(flatten)]
    terms: TermsJson<'a>,
    format: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location<'a>>,
}

impl<'a> From<&'a Provenance> for ExceptionJson<'a> {
    fn from(exception: &'a Provenance) -> Self {
        Self {
            name: &exception.name,
            namespace: exception.namespace.as_deref(),
            terms: exception.into(),
            format: match exception.format {
                ExceptionFormat::Native => "native",
                ExceptionFormat::TrivyIgnore => "trivyignore",
                ExceptionFormat::TrivyIgnoreYaml => "trivyignore-yaml",
                ExceptionFormat::TrivyIgnorePolicy => "trivy-ignore-policy",
                ExceptionFormat::Rego => "rego",
                ExceptionFormat::InlineComment => "inline-comment",
            },
            location: Location::new(exception.file.as_deref(), exception.position),
        }
    }
}

/// Why an exception exists, who answers for it, and until when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct TermsJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<Timestamp>,
}

impl<'a> From<&'a Provenance> for TermsJson<'a> {
    fn from(exception: &'a Provenance) -> Self {
        Self {
            reason: exception.reason.as_deref(),
            owner: exception.owner.as_deref(),
            ticket: exception.ticket.as_deref(),
            expires: exception.expires,
        }
    }
}
