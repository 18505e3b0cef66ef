//! What the relay counts. Nothing here names a report or the receiver.

use std::sync::{Arc, Mutex, PoisonError};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

/// Clones share their counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metrics {
    pub(super) deliveries: Counter,
    pub(super) errors: Counter,
    pub(super) bytes: Gauge,
    pub(super) depth: Gauge,
    unlisted: Arc<Mutex<Vec<String>>>,
}

impl Metrics {
    pub fn register(self, registry: &mut Registry) {
        registry.register("webhook_deliveries", "Reports that the receiver took", self.deliveries);
        registry.register("webhook_errors", "Sends that failed and will be retried", self.errors);
        registry.register("webhook_buffer_bytes", "Compressed reports in memory", self.bytes);
    }

    pub fn depth(&self) -> (&'static str, usize) {
        (super::QUEUE, self.depth.get() as usize)
    }

    /// The resources that cannot be listed.
    pub fn unlisted(&self) -> Vec<String> {
        self.unlisted.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set_unlisted(&self, resources: Vec<String>) {
        *self.unlisted.lock().unwrap_or_else(PoisonError::into_inner) = resources;
    }
}
