//! All that talks to a cluster or a socket.

pub mod admission;
pub mod api;
pub mod cluster;
pub mod crds;
mod endpoints;
pub mod events;
pub mod files;
mod lease;
pub mod logs;
mod metrics;
pub mod nodes;
pub mod queue;
mod relay;
pub mod reports;
pub mod run;
pub mod serve;
pub mod settings;
pub mod state;
pub mod tenants;
mod writer;

use std::sync::Arc;

use kubesift_engine::Problem;
use rustls::crypto::CryptoProvider;
use tokio::runtime::Runtime;
use tokio::signal;

/// A runtime for network traffic. Checks never run on its threads.
fn runtime(threads: usize) -> Result<Runtime, Problem> {
    let built =
        tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    built.map_err(|error| Problem::new(format!("cannot start threads: {error}")))
}

/// What our own TLS connections use.
#[expect(deprecated, reason = "it has no post-quantum key exchange, but it is what kube uses")]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Ends at Ctrl-C or SIGTERM.
async fn shutdown_signal() {
    #[cfg(unix)]
    if let Ok(mut term) = signal::unix::signal(signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = term.recv() => {}
            _ = signal::ctrl_c() => {}
        };
    }
    let _ = signal::ctrl_c().await;
}
