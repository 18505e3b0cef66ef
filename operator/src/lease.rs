//! Leader election on a Lease, by compare-and-swap.
//!
//! No two clocks are compared. A standby times how long the Lease has stayed unchanged, and a
//! leader stops, by its own clock, well before any standby may take over.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::watch;

use crate::api::{Api, ApiError, ApiKind, Method, within};

const LEASE: ApiKind = ApiKind::namespaced("coordination.k8s.io/v1", "Lease", "leases");

/// Until when this replica may write. A past time, or none, makes it a standby.
pub(crate) type Term = Option<Instant>;

pub(crate) fn is_running(term: Term) -> bool {
    term.is_some_and(|end| Instant::now() < end)
}

pub(crate) struct Election {
    api: Api,
    namespace: String,
    name: String,
    identity: String,
    duration: Duration,
    /// The Lease as last seen, and since when it has been so.
    seen: Option<(Value, Instant)>,
    term: watch::Sender<Term>,
}

impl Election {
    pub fn new(api: Api, namespace: &str, name: &str, duration: Duration) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "kubesift".to_owned());
        Self {
            api,
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            identity: format!("{host}_{:016x}", fastrand::u64(..)),
            duration,
            seen: None,
            term: watch::Sender::new(None),
        }
    }

    /// Always holds the current term, but signals a change only when one starts or is cut short.
    pub fn term(&self) -> watch::Receiver<Term> {
        self.term.subscribe()
    }

    /// Stands for election until `stop` ends, then hands the Lease back.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        tokio::select! {
            () = self.campaign() => {}
            () = stop => {}
        }
        if is_running(self.term.send_replace(None)) {
            // If this fails, the Lease lapses by itself.
            let _ = within(Duration::from_secs(2), self.release()).await;
        }
    }

    async fn campaign(&mut self) {
        let (mut was_leader, mut announced) = (false, false);
        loop {
            // From before the request, since the server may have stored it at any time after.
            let end = Instant::now() + self.duration * 2 / 3;
            match within(self.duration / 3, self.try_to_hold()).await {
                Ok(holds) => {
                    announced = false;
                    self.term.send_if_modified(|term| {
                        is_running(std::mem::replace(term, holds.then_some(end))) != holds
                    });
                }
                Err(error) if error.is_conflict() || announced => {}
                Err(error) => {
                    announced = true;
                    let help = error.is_forbidden().then_some(
                        "grant `create`, `get` and `update` on Leases in the operator's namespace",
                    );
                    let name = &self.name;
                    tracing::warn!(error = error.message, help, "cannot use the Lease `{name}`");
                }
            }
            let is_leader = is_running(*self.term.borrow());
            match (std::mem::replace(&mut was_leader, is_leader), is_leader) {
                (false, true) => tracing::info!("leading as `{}`", self.identity),
                (true, false) => tracing::warn!("lost the Lease, and stopped writing"),
                _ => {}
            }
            tokio::time::sleep(self.duration * 2 / 15).await;
        }
    }

    async fn try_to_hold(&mut self) -> Result<bool, ApiError> {
        if self.is_ours() {
            match self.claim().await {
                Err(error) if error.is_conflict() || error.is_not_found() => {}
                outcome => return outcome.map(|()| true),
            }
        }
        self.look().await?;
        let is_free = self.seen.as_ref().is_none_or(|(lease, since)| {
            let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
            holder(lease).is_empty()
                || since.elapsed() > seconds.map_or(self.duration, Duration::from_secs)
        });
        if is_free || self.is_ours() {
            return self.claim().await.map(|()| true);
        }
        Ok(false)
    }

    fn is_ours(&self) -> bool {
        self.seen.as_ref().is_some_and(|(lease, _)| holder(lease) == self.identity)
    }

    fn path(&self) -> String {
        LEASE.object_path(Some(&self.namespace), &self.name)
    }

    async fn look(&mut self) -> Result<(), ApiError> {
        match self.api.get(&self.path()).await {
            Ok(json) => self.see(&json),
            Err(error) if error.is_not_found() => {
                self.seen = None;
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn see(&mut self, json: &[u8]) -> Result<(), ApiError> {
        let lease = serde_json::from_slice(json)?;
        if self.seen.as_ref().is_none_or(|(known, _)| *known != lease) {
            self.seen = Some((lease, Instant::now()));
        }
        Ok(())
    }

    async fn claim(&mut self) -> Result<(), ApiError> {
        let now = format!("{:.6}", jiff::Timestamp::now());
        let mut spec = self.seen.as_ref().map_or(json!({}), |(lease, _)| lease["spec"].clone());
        if !self.is_ours() {
            spec["leaseTransitions"] =
                spec["leaseTransitions"].as_u64().map_or(0, |n| n + 1).into();
            spec["acquireTime"] = now.clone().into();
        }
        spec["holderIdentity"] = self.identity.clone().into();
        spec["leaseDurationSeconds"] = self.duration.as_secs().into();
        spec["renewTime"] = now.into();
        self.swap(spec).await
    }

    async fn release(&mut self) -> Result<(), ApiError> {
        // A renewal may have been cut off after the server stored it.
        self.look().await?;
        let Some((lease, _)) = self.seen.as_ref().filter(|_| self.is_ours()) else { return Ok(()) };
        let mut spec = lease["spec"].clone();
        spec["holderIdentity"] = "".into();
        self.swap(spec).await
    }

    /// Stores `spec`, unless the Lease has changed since we saw it.
    async fn swap(&mut self, spec: Value) -> Result<(), ApiError> {
        let (method, path, metadata) = match &self.seen {
            Some((lease, _)) => (Method::PUT, self.path(), lease["metadata"].clone()),
            None => (Method::POST, LEASE.path(Some(&self.namespace)), json!({"name": self.name})),
        };
        let lease = json!({"metadata": metadata, "spec": spec});
        let answer = self.api.send(method, &path, lease.to_string().into()).await?;
        self.see(&answer)
    }
}

fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use http::StatusCode;

    use super::*;

    /// A server with one Lease, which refuses a write that is not based on its current version.
    fn server() -> Api {
        let stored = Arc::new(Mutex::new(Value::Null));
        let answer = move |method: Method, body: String| async move {
            let mut stored = stored.lock().unwrap();
            if method != Method::GET {
                let mut lease: Value = serde_json::from_str(&body).unwrap();
                let version = &mut lease["metadata"]["resourceVersion"];
                if *version != stored["metadata"]["resourceVersion"] {
                    return (StatusCode::CONFLICT, String::new());
                }
                *version = (version.as_u64().unwrap_or(0) + 1).into();
                *stored = lease;
            }
            let status = if stored.is_null() { StatusCode::NOT_FOUND } else { StatusCode::OK };
            (status, stored.to_string())
        };
        Api::scripted(axum::Router::new().fallback(answer))
    }

    #[tokio::test]
    async fn the_lease_passes_only_when_it_has_lapsed_or_been_released() {
        let (api, duration) = (server(), Duration::from_secs(15));
        let [mut first, mut second] =
            [(); 2].map(|()| Election::new(api.clone(), "default", "lock", duration));
        assert_eq!(first.try_to_hold().await, Ok(true));
        assert_eq!(second.try_to_hold().await, Ok(false));

        second.seen.as_mut().unwrap().1 -= duration;
        assert_eq!(first.try_to_hold().await, Ok(true));
        assert_eq!(second.try_to_hold().await, Ok(false), "it was renewed meanwhile");

        second.seen.as_mut().unwrap().1 -= duration;
        assert_eq!(second.try_to_hold().await, Ok(true));
        assert_eq!(first.try_to_hold().await, Ok(false));

        first.release().await.unwrap();
        assert_eq!(first.try_to_hold().await, Ok(false), "only the holder can release it");
        second.release().await.unwrap();
        assert_eq!(first.try_to_hold().await, Ok(true));
    }
}
