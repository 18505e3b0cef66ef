//! Many clients creating violating Pods in a namespace that is deleted under them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use kubesift_testbed::{ControlPlane, Request};
use serde_json::json;

const CLIENTS: usize = 100;

pub struct Flood {
    /// How many Pods the API server accepted.
    pub created: usize,
    /// When it accepted the deletion of the namespace.
    pub deleted: Instant,
}

/// Asks for `pods` privileged Pods, and deletes the namespace while the last fifth is on its way.
pub fn flood(plane: &ControlPlane, namespace: &str, pods: usize) -> Result<Flood> {
    let (asked, created, deleted) = (AtomicUsize::new(0), AtomicUsize::new(0), OnceLock::new());
    let namespace = format!("/api/v1/namespaces/{namespace}");
    let app = json!({"name": "app", "image": "app:1", "securityContext": {"privileged": true}});
    let client = || loop {
        let number = asked.fetch_add(1, Ordering::Relaxed);
        if number >= pods {
            return Ok(());
        }
        let spec = json!({"schedulerName": "none", "containers": [app]});
        let pod = json!({"metadata": {"name": format!("flood-{number}")}, "spec": spec});
        match plane.create(&format!("{namespace}/pods"), &pod) {
            Ok(_) if created.fetch_add(1, Ordering::Relaxed) == pods * 4 / 5 => {
                plane.delete(&namespace)?;
                deleted.get_or_init(Instant::now);
            }
            Err(error) if !error.namespace_terminating => return Err(error),
            _ => {}
        }
    };
    std::thread::scope(|scope| {
        let clients = Vec::from_iter((0..CLIENTS).map(|_| scope.spawn(client)));
        clients
            .into_iter()
            .try_for_each(|it| anyhow::Ok(it.join().map_err(|_| anyhow!("a panic"))??))
    })?;
    let deleted = deleted.into_inner().context("the namespace was not deleted")?;
    Ok(Flood { created: created.into_inner(), deleted })
}

pub fn failed_writes(requests: &[Request]) -> usize {
    requests.iter().filter(|request| request.is_write() && request.code >= 400).count()
}
