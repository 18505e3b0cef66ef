//! Who owns an object, and which of its findings its owners have too.

use ahash::{AHashMap, AHashSet};
use smallvec::SmallVec;

use super::facts::MatchOptions;
use crate::{Audited, Finding, Labels, Resource};

/// Real chains have two or three links. One that is longer than this, as a cycle is, is ignored.
pub(super) const MOST_OWNERS: usize = 15;

/// Up to this many findings, scanning an owner's beats hashing them.
const SCAN_LIMIT: usize = 64;

/// An object and all its findings, those that its owners have too included.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    pub resource: &'a Resource,
    pub file: Option<&'a str>,
    pub findings: &'a [Finding],
}

/// An object with what matching needs to know of its surroundings.
#[derive(Clone, Debug)]
pub struct Lineage<'a> {
    pub object: Object<'a>,
    /// Its controller, that one's controller, and so on. Matching stops at the first whose UID or
    /// namespace is not the one claimed.
    pub owners: SmallVec<[Object<'a>; 2]>,
    /// None if they are not known.
    pub namespace_labels: Option<&'a Labels>,
}

/// Finds owners and namespaces among the objects of one audit.
#[derive(Debug)]
pub struct Inventory<'a> {
    objects: &'a [Audited],
    options: &'a MatchOptions,
    /// By namespace and UID. None where several objects claim to be the one.
    owners: AHashMap<(Option<&'a str>, &'a str), Option<&'a Audited>>,
    pub(super) namespaces: Namespaces,
}

/// The labels of the Namespace objects of an audit. None where two of one name disagree.
#[derive(Debug, Default)]
pub(super) struct Namespaces(AHashMap<Box<str>, Option<Labels>>);

impl<'a> From<&'a Audited> for Object<'a> {
    fn from(object: &'a Audited) -> Self {
        Self {
            resource: &object.resource,
            file: object.file.as_deref(),
            findings: &object.findings,
        }
    }
}

impl Namespaces {
    fn of(objects: &[Audited]) -> Self {
        let mut namespaces = AHashMap::new();
        let resources = objects.iter().map(|object| &object.resource);
        for namespace in resources.filter(|r| &*r.kind == "Namespace" && &*r.api_version == "v1") {
            let known = namespaces.entry(namespace.name.clone());
            let known = known.or_insert_with(|| Some(namespace.labels.clone()));
            known.take_if(|labels| *labels != namespace.labels);
        }
        Self(namespaces)
    }

    pub fn labels(&self, resource: &Resource, options: &MatchOptions) -> Option<&Labels> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(options.known_namespace(resource)?)?.as_ref()
    }
}

impl<'a> Inventory<'a> {
    pub fn new(objects: &'a [Audited], options: &'a MatchOptions) -> Self {
        let controllers = objects.iter().filter_map(|object| object.resource.controller.as_ref());
        let claimed: AHashSet<&str> = controllers.map(|controller| &*controller.uid).collect();
        let mut owners = AHashMap::with_capacity(claimed.len());
        for object in objects.iter().take_while(|_| !claimed.is_empty()) {
            if let Some(uid) = object.resource.uid.as_deref().filter(|uid| claimed.contains(uid)) {
                let known = owners.entry((options.known_namespace(&object.resource), uid));
                known.and_modify(|owner| *owner = None).or_insert(Some(object));
            }
        }
        Self { objects, options, owners, namespaces: Namespaces::of(objects) }
    }

    /// The lineage of the object at `index`.
    pub fn lineage(&self, index: usize) -> Lineage<'_> {
        let object = &self.objects[index];
        let chain = std::iter::successors(self.owner(object), |owner| self.owner(owner));
        let mut owners: SmallVec<_> = chain.take(MOST_OWNERS + 1).map(Object::from).collect();
        if owners.len() > MOST_OWNERS {
            owners.clear();
        }
        let namespace_labels = self.namespaces.labels(&object.resource, self.options);
        Lineage { object: object.into(), owners, namespace_labels }
    }

    fn owner(&self, Audited { resource, .. }: &'a Audited) -> Option<&'a Audited> {
        let uid = &*resource.controller.as_ref()?.uid;
        *self.owners.get(&(self.options.known_namespace(resource), uid))?
    }
}

impl<'a> Lineage<'a> {
    /// The object, then each owner for as long as the claims hold.
    pub(super) fn verified(&self, options: &MatchOptions) -> SmallVec<[Object<'a>; 3]> {
        let mut chain = SmallVec::new();
        let mut owned = self.object;
        chain.push(owned);
        for &owner in self.owners.iter().take(MOST_OWNERS) {
            let claimed = owned.resource.controller.as_ref().map(|controller| &controller.uid);
            if claimed.is_none()
                || claimed != owner.resource.uid.as_ref()
                || options.known_namespace(owned.resource)
                    != options.known_namespace(owner.resource)
            {
                break;
            }
            chain.push(owner);
            owned = owner;
        }
        chain
    }
}

/// Gives the index of each of `findings` that is among an owner's.
pub(super) fn shared(findings: &[Finding], owners: &[Finding], mut found: impl FnMut(usize)) {
    let set: Option<AHashSet<_>> =
        (owners.len() > SCAN_LIMIT).then(|| owners.iter().map(Finding::identity).collect());
    for (index, wanted) in findings.iter().map(Finding::identity).enumerate() {
        let is_shared = match &set {
            Some(set) => set.contains(&wanted),
            None => owners.iter().any(|finding| finding.identity() == wanted),
        };
        if is_shared {
            found(index);
        }
    }
}
