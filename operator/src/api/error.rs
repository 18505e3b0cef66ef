//! Why a request failed, and whether trying again can help.

use std::time::Duration;

use http::header::RETRY_AFTER;
use serde::Deserialize;

/// The API server's refusal, or the lack of an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The HTTP status; none if there was no usable answer.
    pub code: Option<u16>,
    pub message: String,
    pub retry_after: Option<Duration>,
    /// Whether the request was refused because its namespace is being deleted.
    pub namespace_terminating: bool,
    /// Whether it concerns an object by name. Otherwise "not found" means that the kind is not
    /// served, which passes when an API server has finished starting.
    pub names_object: bool,
    /// Where a list whose snapshot expired can go on, in a newer one.
    pub(super) resume: Option<String>,
}

/// Kubernetes' `Status`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    code: Option<u16>,
    message: Option<String>,
    metadata: super::list::ListMeta,
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    name: String,
    causes: Vec<Cause>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cause {
    reason: String,
}

impl ApiError {
    pub(crate) fn transport(message: String) -> Self {
        Self { message, ..Self::default() }
    }

    pub(super) fn from_status(json: &[u8]) -> Self {
        let status: Status = serde_json::from_slice(json).unwrap_or_default();
        let causes = &status.details.causes;
        Self {
            code: status.code,
            message: status.message.unwrap_or_default(),
            retry_after: None,
            namespace_terminating: causes.iter().any(|it| it.reason == "NamespaceTerminating"),
            names_object: !status.details.name.is_empty(),
            resume: status.metadata.next_page(),
        }
    }

    pub(super) fn from_answer(head: &http::response::Parts, body: &[u8]) -> Self {
        let mut error = Self::from_status(body);
        error.code = Some(head.status.as_u16());
        if error.message.is_empty() {
            error.message = format!("the server answered {}", head.status);
        }
        let seconds = head.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        error.retry_after = seconds.map(|seconds: u64| Duration::from_secs(seconds.min(60)));
        error
    }

    /// Whether the same request may well succeed soon.
    pub fn is_passing(&self) -> bool {
        self.code.is_none_or(|code| code == 429 || code >= 500)
    }

    pub fn is_not_found(&self) -> bool {
        self.code == Some(404)
    }

    pub fn is_forbidden(&self) -> bool {
        self.code == Some(403)
    }

    /// Whether the authorizer refused it, and not a quota or admission, whose status is the same.
    /// Only the wording tells: `User "u" cannot create resource "jobs" in API group …`.
    pub fn lacks_permission(&self) -> bool {
        let rest = self.message.split_once("\" cannot ").and_then(|(_, rest)| rest.split_once(' '));
        self.is_forbidden() && rest.is_some_and(|(_verb, rest)| rest.starts_with("resource \""))
    }

    pub fn is_conflict(&self) -> bool {
        self.code == Some(409)
    }
}

/// The innermost cause says it best: "connection refused", not "client error".
pub(crate) fn innermost_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |it| it.source()).last().unwrap_or(error).to_string()
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        Self::transport(innermost_cause(&error))
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        Self::transport(format!("the answer is not what Kubernetes sends: {error}"))
    }
}
