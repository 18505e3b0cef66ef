//! The facts about an object that outlive its evaluation.

use std::borrow::Cow;

use arcstr::ArcStr;

use crate::intern::intern;
use crate::value::Value;

/// The kinds whose controllers make Pods themselves, each with its API groups.
const POD_MAKERS: [(&str, &[&str]); 5] = [
    ("DaemonSet", &["apps", "extensions"]),
    ("Job", &["batch"]),
    ("ReplicaSet", &["apps", "extensions"]),
    ("ReplicationController", &[""]),
    ("StatefulSet", &["apps"]),
];

/// Labels, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Box<[(ArcStr, ArcStr)]>);

impl Labels {
    pub fn get(&self, key: &str) -> Option<&str> {
        let index = self.0.binary_search_by(|(own, _)| (**own).cmp(key)).ok()?;
        Some(&self.0[index].1)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl<K: AsRef<str>, V: AsRef<str>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Box<[_]> =
            pairs.into_iter().map(|(k, v)| (intern(k.as_ref()), intern(v.as_ref()))).collect();
        pairs.sort();
        Self(pairs)
    }
}

/// The controller that an object claims to have. Whoever creates the object writes this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Controller {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
}

/// An object's identity, and what exceptions match it by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resource {
    pub api_version: Box<str>,
    pub kind: Box<str>,
    pub namespace: Option<Box<str>>,
    /// `metadata.name`, else `generateName`, else empty.
    pub name: Box<str>,
    pub uid: Option<Box<str>>,
    pub labels: Labels,
    pub controller: Option<Box<Controller>>,
    /// Whether its Pod template sets `automountServiceAccountToken: false`.
    pub declines_token: bool,
}

impl Resource {
    pub fn of(object: Value<'_>) -> Self {
        let metadata = object.field("metadata").unwrap_or(Value::Null);
        let labels = metadata.field("labels").and_then(Value::as_entries).unwrap_or_default();
        let automount = object.at(&["spec", "template", "spec", "automountServiceAccountToken"]);
        Self {
            api_version: text(object, "apiVersion").unwrap_or_default(),
            kind: text(object, "kind").unwrap_or_default(),
            namespace: text(metadata, "namespace"),
            name: text(metadata, "name").or(text(metadata, "generateName")).unwrap_or_default(),
            uid: text(metadata, "uid"),
            labels: labels.iter().map(|&(key, value)| (as_text(key), as_text(value))).collect(),
            controller: controller(metadata).map(Box::new),
            declines_token: automount == Some(Value::Bool(false)),
        }
    }

    /// Whether it is of a built-in kind that controls Pods directly, as a Deployment does not.
    pub fn makes_pods(&self) -> bool {
        let group = self.api_version.split_once('/').map_or("", |(group, _)| group);
        POD_MAKERS.iter().any(|(kind, groups)| *kind == &*self.kind && groups.contains(&group))
    }

    /// Whether it makes Pods in which the API server may mount a service account token.
    pub fn makes_pods_with_token(&self) -> bool {
        !self.declines_token && self.makes_pods()
    }
}

fn controller(metadata: Value<'_>) -> Option<Controller> {
    let owners = metadata.field("ownerReferences")?.as_items()?;
    let owner = *owners.iter().find(|o| o.field("controller") == Some(Value::Bool(true)))?;
    Some(Controller {
        kind: text(owner, "kind")?,
        name: text(owner, "name")?,
        uid: text(owner, "uid")?,
    })
}

fn text(object: Value<'_>, name: &str) -> Option<Box<str>> {
    object.field(name).map(as_text).filter(|text| !text.is_empty()).map(Box::from)
}

/// An unquoted `1` or `true` where Kubernetes wants a string still names what its author meant.
fn as_text(value: Value<'_>) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null | Value::Array(_) | Value::Object(_) | Value::Set(_) => Cow::default(),
        scalar => scalar.to_string().into(),
    }
}
