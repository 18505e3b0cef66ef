//! Exceptions: what excuses a finding, and the index that finds it.
//!
//! ```text
//! native, trivy_list, trivy_yaml ─ load ─▶ Exception ─▶ ExceptionSet and its index
//!                                                              │
//!                     Audited ─ owners ─▶ Lineage ─▶ Matcher ◀─┘ ─▶ a Verdict per finding
//! ```
//!
//! Every source lowers to an [`Exception`], and [`Exception::miss`] says what one means. The
//! [`index`] only chooses which to try. Everything fails closed: an entry with any fault, and a
//! condition that cannot be decided, except nothing.

pub mod baseline;
pub mod diff;
mod directive;
pub mod explain;
mod facts;
pub mod glob;
pub mod import;
pub mod index;
mod inline;
mod kinds;
mod lazy_regex;
mod load;
mod matcher;
mod model;
mod native;
mod obstacle;
mod owners;
mod paths;
mod pattern;
mod pin;
mod preload;
pub mod rego;
pub mod rule;
mod set;
pub mod spec;
mod strict;
mod terms;
mod trivy_list;
mod trivy_yaml;
mod write;

pub use facts::{Fact, Facts, MatchOptions};
pub use inline::{InlineException, InlineExceptions};
pub(crate) use kinds::{CLUSTER_SCOPED_KINDS, OTHER_KINDS, is_cluster_scoped, known_kinds};
pub use lazy_regex::LazyRegex;
pub use load::{Builder, read_object};
pub use matcher::{Matcher, Verdict};
pub use model::{CheckSet, Condition, Exception, Miss, Subject, Truth};
pub use native::{API_VERSION, CLUSTER_KIND, NAMESPACED_KIND};
pub use owners::{Inventory, Lineage, Object};
pub(crate) use pattern::{Literal, Place};
pub use pattern::{Pattern, Patterns};
pub use set::{ExceptionSet, Reads};
pub use terms::find_check;
pub(crate) use terms::{date, suggest};
pub(crate) use trivy_list::is_list as is_trivy_list;
pub use write::Destination;
