//! Requests to the API server, as raw JSON: one path serves every kind.

mod definition;
pub(crate) mod depth;
mod error;
mod kinds;
mod list;
mod watch;

use std::path::PathBuf;
use std::time::Duration;

pub use axum::body::Bytes;
pub use error::ApiError;
pub(crate) use error::innermost_cause;
pub use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use http_body_util::BodyExt;
pub use kinds::{ApiKind, Discovery};
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kubesift_engine::Problem;
pub use list::{Page, Selection};
use serde::Deserialize;
pub use watch::{Change, Changes, WatchId};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Just over the minute after which the API server itself gives up.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(65);

const JSON: &str = "application/json";

pub(crate) const AGENT: &str = concat!("kubesift/", env!("CARGO_PKG_VERSION"));

/// Which cluster to talk to.
#[derive(Clone, Debug, Default)]
pub struct Connection {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

impl Connection {
    /// As kubectl chooses. Unlike kube's own inference, a broken kubeconfig is an error and never
    /// a reason to talk to another cluster.
    async fn config(&self) -> Result<kube::Config, String> {
        let listed = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
        let existing = listed.iter().flat_map(std::env::split_paths).filter(|path| path.exists());
        let existing = existing.map(Kubeconfig::read_from);
        let kubeconfig = match &self.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            // kubectl passes over the missing files of that list, and kube would not.
            None => existing.reduce(|all, next| all?.merge(next?)).unwrap_or_else(Kubeconfig::read),
        };
        let chosen = self.kubeconfig.is_some() || self.context.is_some() || listed.is_some();
        let config = match kubeconfig {
            Err(error @ (KubeconfigError::FindPath | KubeconfigError::ReadConfig(..)))
                if !chosen =>
            {
                return kube::Config::incluster().map_err(|_| error.to_string());
            }
            Err(error) => Err(error),
            Ok(kubeconfig) => {
                let options =
                    KubeConfigOptions { context: self.context.clone(), ..Default::default() };
                kube::Config::from_custom_kubeconfig(kubeconfig, &options).await
            }
        };
        config.map_err(|error| match error {
            // The parser quotes the lines around a fault, and those may hold credentials.
            KubeconfigError::Parse(error) => match error.location() {
                Some(at) => format!("the kubeconfig is not valid at line {}", at.line()),
                None => "the kubeconfig is not valid".to_owned(),
            },
            KubeconfigError::LoadContext(name) => format!("the kubeconfig has no context `{name}`"),
            error => error.to_string(),
        })
    }
}

/// A client that is cheap to clone. It never retries: its callers know which faults pass.
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    server: std::sync::Arc<str>,
}

impl Api {
    /// Reads the credentials; nothing is sent yet.
    pub async fn connect(connection: &Connection) -> Result<Self, Problem> {
        let problem = |reason: String| {
            Problem::new(format!("cannot connect to a cluster: {reason}"))
                .with_help("choose one with `--kubeconfig` and `--context`, as for kubectl")
        };
        let mut config = connection.config().await.map_err(problem)?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        config.default_retry = false;
        let url = &config.cluster_url;
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let server = format!("{}{port}", url.host().unwrap_or_default()).into();
        let client = config.try_into().map_err(|error: kube::Error| problem(error.to_string()))?;
        Ok(Self { client, server })
    }

    /// A client whose server is `routes`.
    #[cfg(test)]
    pub(crate) fn scripted(routes: axum::Router) -> Self {
        Self { client: kube::Client::new(routes, "default"), server: "scripted".into() }
    }

    /// The namespace of the kube context, or of the Pod that we run in.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// The server's version, such as `v1.34.3`. As the first request, it fails fast.
    pub async fn version(&self) -> Result<String, Problem> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            git_version: String,
        }
        let ask = async {
            let answer = within(2 * CONNECT_TIMEOUT, self.get("/version")).await?;
            Ok(serde_json::from_slice::<Version>(&answer)?.git_version)
        };
        ask.await.map_err(|error: ApiError| {
            Problem::new(format!("cannot reach the cluster at `{}`: {error}", self.server))
                .with_help("check that `kubectl version` works with the same context")
        })
    }

    pub async fn get(&self, path: &str) -> Result<Bytes, ApiError> {
        self.send(Method::GET, path, Vec::new()).await
    }

    /// Sends JSON, which for `PATCH` is a merge patch, and gives the body of a successful answer.
    pub async fn send(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Bytes, ApiError> {
        self.exchange(method, path, JSON, body).await
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        accept: &str,
        body: Vec<u8>,
    ) -> Result<Bytes, ApiError> {
        within(REQUEST_TIMEOUT, async {
            Ok(self.open(method, path, accept, body).await?.collect().await?.to_bytes())
        })
        .await
    }

    /// The body of a successful answer, still to be read.
    async fn open(
        &self,
        method: Method,
        path: &str,
        accept: &str,
        body: Vec<u8>,
    ) -> Result<Body, ApiError> {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { JSON };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header(ACCEPT, accept)
            .header(CONTENT_TYPE, media)
            .header(USER_AGENT, AGENT)
            .body(body.into())
            .map_err(kube::Error::HttpError)?;
        let (head, body) = self.client.send(request).await?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(ApiError::from_answer(&head, &body.collect().await?.to_bytes()))
    }
}

/// Gives up on a request after `limit`.
pub(crate) async fn within<T>(
    limit: Duration,
    request: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    let late = |_| Err(ApiError::transport(format!("no answer within {} s", limit.as_secs())));
    tokio::time::timeout(limit, request).await.unwrap_or_else(late)
}
