//! Inputs and helpers for the benchmarks.

pub mod admission;
pub mod flood;
pub mod pipeline;
pub mod rego_exceptions;
pub mod serve_load;

pub use kubesift::bench::{cluster, exceptions};
