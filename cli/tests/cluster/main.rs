//! The real binary against a real control plane. Requests are counted in the API server's audit log.
#![cfg(unix)]

mod admission;
mod audit;
mod chart;
mod compliance;
mod events;
mod lint;
mod nodes;
mod operator;
mod pod_security;
mod report_webhook;
mod rig;
