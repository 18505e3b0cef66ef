//! The narrowest `match` for a finding that still holds when its lines move.

use super::facts::MatchOptions;
use super::spec::{ExceptionSpec, Matching};
use super::write::{literal, literal_kind, only};
use crate::{Finding, Resource};

/// An object, as far as a `match` can tell it from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Identity<'a> {
    /// None if it has none, or none that is known.
    pub namespace: Option<&'a str>,
    pub kind: &'a str,
    pub name: &'a str,
}

/// Which part of an object a finding concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Part<'a> {
    pub container: Option<&'a str>,
    pub key: Option<&'a str>,
}

impl<'a> Identity<'a> {
    pub fn of(resource: &'a Resource, options: &'a MatchOptions) -> Self {
        Self {
            namespace: options.known_namespace(resource),
            kind: &resource.kind,
            name: &resource.name,
        }
    }

    pub fn matching(self) -> Matching {
        Matching {
            kinds: Some(only(literal_kind(self.kind))),
            namespaces: self.namespace.map(literal).map(only),
            names: Some(only(literal(self.name))),
            ..Matching::default()
        }
    }
}

impl<'a> Part<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        let container = finding.container.as_ref().map(|container| &*container.name);
        Self { container, key: finding.key.as_deref() }
    }

    /// Confines an exception to this part. Leaving a field out would match any container or key,
    /// so one that the finding lacks is excluded.
    pub fn confine(self, spec: &mut ExceptionSpec) {
        spec.r#match.containers = self.container.map(literal).map(only);
        spec.r#match.keys = self.key.map(literal).map(only);
        let any_unless = |own: Option<_>| own.is_none().then(|| only("*"));
        spec.exclude = self.container.and(self.key).is_none().then(|| Matching {
            containers: any_unless(self.container),
            keys: any_unless(self.key),
            ..Matching::default()
        });
    }
}
