//! Manifests in, findings out: Rego checks and narrow exceptions for Kubernetes objects.
//!
//! The engine is synchronous, and knows no cluster, file system, terminal or clock. The caller
//! gives it text and the time.
//!
//! # An audit
//!
//! Compile the [`Checks`] and build the [`ExceptionSet`](exceptions::ExceptionSet) once. Both are
//! immutable, and threads can share them. An [`Audit`](audit::Audit) inspects each object, and
//! then finishes with a [`Report`].
//!
//! ```
//! use kubesift_engine::audit::{Audit, AuditOptions};
//! use kubesift_engine::exceptions::ExceptionSet;
//! use kubesift_engine::{CheckSources, Checks, Report, Timestamp};
//!
//! const POD: &str = "
//! apiVersion: v1
//! kind: Pod
//! metadata: {name: web, namespace: shop}
//! spec:
//!   containers:
//!     - {name: app, image: 'app:1.4', securityContext: {privileged: true}}
//!     - {name: vpn, image: 'vpn:2.0', securityContext: {privileged: true}}
//! ";
//! const EXCEPTION: &str = "
//! apiVersion: kubesift.dev/v1alpha1
//! kind: ClusterAuditException
//! metadata: {name: vpn}
//! spec:
//!   checks: [KSV-0017]
//!   match: {containers: [vpn]}
//!   reason: It creates a tunnel device.
//! ";
//!
//! let now = Timestamp::now();
//! let (checks, errors) = Checks::compile(&CheckSources::default());
//! let mut exceptions = ExceptionSet::builder(checks.catalog(), now).with_checks(&checks);
//! exceptions.add_file("vpn.yaml", EXCEPTION);
//! let exceptions = exceptions.build();
//!
//! let audit = Audit::new(&checks, &exceptions, AuditOptions::at(now));
//! let mut report = Report { errors, ..Report::default() };
//! let inspected = audit.inspect_file("web.yaml", POD, &mut report);
//! let report = audit.finish(inspected, report);
//!
//! assert!(report.errors.is_empty());
//! let privileged: Vec<_> = (report.findings().map(|(_, finding)| finding))
//!     .filter(|finding| report.catalog[finding.check].id == "KSV-0017")
//!     .map(|finding| (finding.position.unwrap().line, finding.exception.is_some()))
//!     .collect();
//! assert_eq!(privileged, [(7, false), (8, true)]);
//! ```
//!
//! `examples/audit.rs` does the same for files.
//!
//! # Errors
//!
//! A broken manifest, check or exception does not stop an audit. It becomes a [`Problem`] in
//! [`Report::errors`], and the rest is audited. So **objects have passed only if there is neither
//! an error nor a finding without an exception**.
//!
//! # Threads
//!
//! Compiling, reading a large text and matching many objects run on rayon's current pool. Rego
//! that nests as deeply as the limits allow needs more stack than a thread has by default. For
//! checks that you did not write, call the engine inside a pool with 64 MiB stacks, as the
//! `kubesift` command does.
//!
//! # Where to look
//!
//! | To | Use |
//! |---|---|
//! | Add your own Rego or data, or choose checks | [`CheckSources`] |
//! | List the checks, or find one by an alias | [`Catalog`] |
//! | Audit an object that is in no file | [`Audit::inspect_value`](audit::Audit::inspect_value) |
//! | Read YAML and JSON as kubectl does | [`manifest`] |
//! | Skip objects that have not changed | [`cache`] |
//! | Find exceptions that are broken, needless or too wide | [`lint`] |
//! | Judge a profile's controls | [`compliance`] |
//! | Write a report | [`report::json`], [`report::openreports`] |

pub mod audit;
pub mod cache;
mod catalog;
pub mod checks;
pub mod compliance;
mod digest;
pub mod exceptions;
mod field;
mod finding;
mod intern;
pub mod lint;
pub mod manifest;
pub mod policies_config;
mod problem;
pub mod rego;
pub mod report;
mod resource;
mod spelling;
pub mod value;

pub use arcstr::ArcStr;
pub use catalog::{Catalog, Check, CheckIndex, Examples, NameError, Severity, WORKLOAD_KINDS};
pub use checks::{CheckSources, Checks};
pub use digest::Digest;
pub use field::{FieldPath, Step};
pub use finding::{Container, ExceptionFormat, Finding, Provenance};
pub use jiff::Timestamp;
pub use problem::{Position, Problem};
pub use report::{Audited, Report};
pub use resource::{Controller, Labels, Resource};
