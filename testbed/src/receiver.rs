//! A receiver of the report webhook on loopback, which records requests and fails on demand.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::AppendHeaders;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::{free_ports, wait_for};

/// A status, and the headers that go with it.
pub type Answer = (u16, &'static [(&'static str, &'static str)]);

/// A request, and the status that it was answered with.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub time: Instant,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// None for a bare report.
    pub verb: Option<String>,
    pub report: Value,
    pub status: StatusCode,
}

impl Delivery {
    pub fn is_delete(&self) -> bool {
        self.verb.as_deref() == Some("delete")
    }
}

/// Reports by their UID.
pub fn by_uid<'a>(reports: impl IntoIterator<Item = &'a Value>) -> BTreeMap<String, Value> {
    reports.into_iter().map(|report| (uid(report), report.clone())).collect()
}

fn uid(report: &Value) -> String {
    report["metadata"]["uid"].as_str().unwrap_or_default().to_owned()
}

struct Record {
    deliveries: Vec<Delivery>,
    answer: Box<dyn FnMut() -> Answer + Send>,
}

pub struct Receiver {
    pub port: u16,
    record: Arc<Mutex<Record>>,
    /// None during an outage.
    server: Option<Runtime>,
}

impl Receiver {
    /// It takes every request until it is told otherwise.
    pub fn start() -> Result<Self> {
        let [port] = free_ports()?;
        let record = Record { deliveries: Vec::new(), answer: Box::new(|| (200, &[])) };
        let mut receiver = Self { port, record: Arc::new(Mutex::new(record)), server: None };
        receiver.resume()?;
        Ok(receiver)
    }

    pub fn answer_with(&self, answer: impl FnMut() -> Answer + Send + 'static) {
        lock(&self.record).answer = Box::new(answer);
    }

    /// Closes its port and its connections.
    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn resume(&mut self) -> Result<()> {
        let record = Arc::clone(&self.record);
        let receive = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let mut report: Value = serde_json::from_slice(&body).unwrap_or_default();
            let verb = report["verb"].as_str().map(str::to_owned);
            if verb.is_some() {
                report = report["operatorObject"].take();
            }
            let mut record = lock(&record);
            let (status, answer_headers) = (record.answer)();
            let (time, status) = (Instant::now(), StatusCode::from_u16(status).unwrap_or_default());
            record.deliveries.push(Delivery { time, uri, headers, body, verb, report, status });
            (status, AppendHeaders(answer_headers.iter().copied()))
        };
        let routes = axum::Router::new().fallback(receive).layer(DefaultBodyLimit::disable());
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        // A child process holds a copy of the former socket between its fork and its exec.
        let bind = || runtime.block_on(tokio::net::TcpListener::bind(("127.0.0.1", self.port)));
        let listener = wait_for("the receiver's port", || bind().ok())?;
        runtime.spawn(axum::serve(listener, routes).into_future());
        self.server = Some(runtime);
        Ok(())
    }

    /// The requests since the last call, those that it failed too.
    pub fn take(&self) -> Vec<Delivery> {
        std::mem::take(&mut lock(&self.record).deliveries)
    }
}

fn lock(record: &Mutex<Record>) -> MutexGuard<'_, Record> {
    record.lock().unwrap_or_else(PoisonError::into_inner)
}
