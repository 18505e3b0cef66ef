//! The values that conditions are tested against, and which of them are not known.

use smol_str::{SmolStr, StrExt};

use super::kinds::is_cluster_scoped;
use super::model::Subject;
use super::paths::FileNames;
use crate::{Finding, Labels, Resource};

/// The label that Kubernetes puts on every namespace, whatever its manifest says.
pub(super) const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// How the objects at hand were chosen.
#[derive(Clone, Debug, Default)]
pub struct MatchOptions {
    /// The namespace of manifests that state none: `--namespace`.
    pub namespace: Option<String>,
    /// The files and folders to audit, as the user named them.
    pub targets: Vec<String>,
    /// Whether the objects come from an API server, where one with no namespace has none.
    pub from_cluster: bool,
}

/// What a subject is for one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact<'a> {
    Value(&'a str),
    /// Two spellings of one value.
    Either(&'a str, &'a str),
    Absent,
    /// Not even its absence can be tested: the namespace labels of an object in no namespace.
    Inapplicable,
    Unknown,
}

impl<'a> From<Option<&'a str>> for Fact<'a> {
    fn from(value: Option<&'a str>) -> Self {
        value.map_or(Self::Absent, Self::Value)
    }
}

/// One object as conditions see it.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    pub(super) resource: &'a Resource,
    pub(super) kind: SmolStr,
    pub(super) namespace: Fact<'a>,
    pub(super) namespace_labels: Option<&'a Labels>,
    pub(super) file: Option<&'a FileNames>,
}

impl<'a> Facts<'a> {
    pub(super) fn new(
        resource: &'a Resource,
        file: Option<&'a FileNames>,
        namespace_labels: Option<&'a Labels>,
        options: &'a MatchOptions,
    ) -> Self {
        let kind = resource.kind.to_ascii_lowercase_smolstr();
        Self { resource, kind, namespace: options.namespace_of(resource), namespace_labels, file }
    }

    #[inline]
    pub fn get<'f>(&'f self, subject: &Subject, finding: &'f Finding) -> Fact<'f> {
        let container = finding.container.as_deref();
        match subject {
            Subject::Name => Fact::Value(&self.resource.name),
            Subject::Kind => Fact::Value(&self.kind),
            Subject::Namespace => self.namespace,
            Subject::Label(key) => self.resource.labels.get(key).into(),
            Subject::NamespaceLabel(key) => match (self.namespace, self.namespace_labels) {
                (Fact::Absent, _) => Fact::Inapplicable,
                (name @ Fact::Value(_), Some(_)) if key == NAMESPACE_NAME_LABEL => name,
                (Fact::Value(_), Some(labels)) => labels.get(key).into(),
                _ => Fact::Unknown,
            },
            Subject::File => {
                self.file.map_or(Fact::Unknown, |file| Fact::Either(&file.relative, &file.absolute))
            }
            Subject::FileInTarget => {
                self.file.map_or(Fact::Unknown, |file| Fact::Value(file.in_target()))
            }
            Subject::Container => container.map(|container| &*container.name).into(),
            Subject::Image => container.and_then(|container| container.image.as_deref()).into(),
            Subject::Key => finding.key.as_deref().into(),
        }
    }
}

impl MatchOptions {
    /// As [`Self::namespace_of`], with none if the object has none or it is not known.
    pub(super) fn known_namespace<'a>(&'a self, resource: &'a Resource) -> Option<&'a str> {
        if let Fact::Value(namespace) = self.namespace_of(resource) {
            Some(namespace)
        } else {
            None
        }
    }

    /// The namespace that the object is in or would be put in.
    pub(crate) fn namespace_of<'a>(&'a self, resource: &'a Resource) -> Fact<'a> {
        match resource.namespace.as_deref() {
            stated if self.from_cluster => stated.into(),
            // The API server drops a namespace that the manifest of such a kind states.
            _ if is_cluster_scoped(resource) => Fact::Absent,
            stated => stated.or(self.namespace.as_deref()).map_or(Fact::Unknown, Fact::Value),
        }
    }
}
