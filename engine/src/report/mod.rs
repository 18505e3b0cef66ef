//! The result of an audit, and the forms of it that the CLI, the sidecar and the operator share.

pub mod chunks;
mod diagnostic;
pub mod json;
pub mod openreports;
mod summary;
pub mod text;
mod views;

use std::sync::Arc;

use ahash::AHashMap;
use sha2::{Digest, Sha256};

pub use diagnostic::{Diagnostic, Level};
pub use summary::{SeverityCounts, Summary};

use crate::compliance::Compliance;
use crate::{Catalog, Finding, Position, Problem, Resource};

/// One object and its findings, in the order of their checks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audited {
    pub resource: Resource,
    /// The file that it came from, as the user named it; none for an object of a cluster.
    pub file: Option<Arc<str>>,
    pub position: Option<Position>,
    pub findings: Vec<Finding>,
}

impl Audited {
    /// Where one of its findings is or, failing that, where the object starts.
    pub fn position_of(&self, finding: &Finding) -> Option<Position> {
        finding.position.or(self.position)
    }
}

/// Everything that an audit found, in an order that does not depend on the thread count.
///
/// Excepted findings are in it too, each with its [`Finding::exception`]. [`Report::summary`]
/// counts them, and [`json::write`] writes what `kubesift audit --format json` prints.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Index it with a [`Finding::check`] for the check's ID, severity and advice.
    pub catalog: Arc<Catalog>,
    /// Every audited object, clean ones too, by file and position.
    pub objects: Vec<Audited>,
    /// What could not be read, compiled or evaluated.
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// How many files were audited.
    pub files: usize,
    /// How many files in folders were passed over because they hold no manifest.
    pub skipped_files: usize,
    /// The files and folders that exceptions were read from.
    pub exception_sources: Vec<String>,
    /// How many entries of those sources are for other scanners.
    pub foreign_exceptions: usize,
    /// The controls of the profile, if the audit had one.
    pub compliance: Option<Compliance>,
}

impl Report {
    /// For each object, how many before it in its file have the same kind, namespace and name.
    /// With those, this tells objects apart in a way that survives moved lines.
    pub fn occurrences(&self) -> Vec<u32> {
        let mut seen = AHashMap::with_capacity(self.objects.len());
        let mut occurrences = Vec::with_capacity(self.objects.len());
        for Audited { file, resource, .. } in &self.objects {
            let identity = (file, &resource.kind, &resource.namespace, &resource.name);
            occurrences.push(*seen.entry(identity).and_modify(|count| *count += 1).or_insert(0));
        }
        occurrences
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Audited, &Finding)> {
        self.objects.iter().flat_map(|object| object.findings.iter().map(move |f| (object, f)))
    }
}

/// A digest of the `occurrence`th thing that `parts` name. Other tools store these, so it must not
/// change between releases.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>, occurrence: u32) -> u128 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        // No UTF-8 text holds this byte, so parts cannot run into each other.
        hasher.update([0xff]);
    }
    let whole = hasher.chain_update(occurrence.to_be_bytes()).finalize();
    u128::from_be_bytes(std::array::from_fn(|index| whole[index]))
}
