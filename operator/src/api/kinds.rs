//! Kinds of objects, where they are served, and how their JSON becomes a check's input.

use std::borrow::Cow;

use kube::core::discovery::v2::{ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscoveryList};
use kubesift_engine::Problem;
use kubesift_engine::value::{Arena, Value};
use serde::de::DeserializeSeed;

use super::{Api, ApiError, Method, depth};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// A kind of object in one version of its group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApiKind {
    pub api_version: Cow<'static, str>,
    pub kind: Cow<'static, str>,
    pub plural: Cow<'static, str>,
    pub namespaced: bool,
}

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const OURS: &str = "kubesift.dev/v1alpha1";

impl ApiKind {
    pub const NAMESPACE: Self = Self::cluster("v1", "Namespace", "namespaces");
    pub const CONFIG_MAP: Self = Self::namespaced("v1", "ConfigMap", "configmaps");

    pub const DEFINITION: Self = Self::cluster(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "customresourcedefinitions",
    );

    pub const EXCEPTIONS: [Self; 2] = [
        Self::namespaced(OURS, "AuditException", "auditexceptions"),
        Self::cluster(OURS, "ClusterAuditException", "clusterauditexceptions"),
    ];

    /// The workload, RBAC and configuration kinds that the built-in checks concern.
    pub const AUDITED: [Self; 20] = [
        Self::namespaced("v1", "Pod", "pods"),
        Self::namespaced("v1", "ReplicationController", "replicationcontrollers"),
        Self::namespaced("apps/v1", "ReplicaSet", "replicasets"),
        Self::namespaced("apps/v1", "Deployment", "deployments"),
        Self::namespaced("apps/v1", "StatefulSet", "statefulsets"),
        Self::namespaced("apps/v1", "DaemonSet", "daemonsets"),
        Self::namespaced("batch/v1", "Job", "jobs"),
        Self::namespaced("batch/v1", "CronJob", "cronjobs"),
        Self::namespaced("v1", "Service", "services"),
        Self::CONFIG_MAP,
        Self::namespaced("v1", "LimitRange", "limitranges"),
        Self::namespaced("v1", "ResourceQuota", "resourcequotas"),
        Self::namespaced("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
        Self::cluster("v1", "PersistentVolume", "persistentvolumes"),
        Self::namespaced("networking.k8s.io/v1", "Ingress", "ingresses"),
        Self::namespaced("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),
        Self::namespaced(RBAC, "Role", "roles"),
        Self::namespaced(RBAC, "RoleBinding", "rolebindings"),
        Self::cluster(RBAC, "ClusterRole", "clusterroles"),
        Self::cluster(RBAC, "ClusterRoleBinding", "clusterrolebindings"),
    ];

    pub const fn namespaced(
        api_version: &'static str,
        kind: &'static str,
        plural: &'static str,
    ) -> Self {
        Self::new(api_version, kind, plural, true)
    }

    pub const fn cluster(
        api_version: &'static str,
        kind: &'static str,
        plural: &'static str,
    ) -> Self {
        Self::new(api_version, kind, plural, false)
    }

    const fn new(
        api_version: &'static str,
        kind: &'static str,
        plural: &'static str,
        namespaced: bool,
    ) -> Self {
        Self {
            api_version: Cow::Borrowed(api_version),
            kind: Cow::Borrowed(kind),
            plural: Cow::Borrowed(plural),
            namespaced,
        }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// Whether an owner reference with this `apiVersion` and `kind` means this kind.
    pub fn is(&self, api_version: &str, kind: &str) -> bool {
        self.kind == kind && self.group() == group_of(api_version)
    }

    /// The name that RBAC and kubectl know it by, such as `deployments.apps`.
    pub fn resource(&self) -> String {
        match self.group() {
            "" => self.plural.to_string(),
            group => format!("{}.{group}", self.plural),
        }
    }

    /// The path of the objects in one namespace, or in all.
    pub fn path(&self, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let Self { api_version, plural, .. } = self;
        match namespace.filter(|_| self.namespaced) {
            Some(name) => format!("/{root}/{api_version}/namespaces/{}/{plural}", segment(name)),
            None => format!("/{root}/{api_version}/{plural}"),
        }
    }

    pub fn object_path(&self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.path(namespace), segment(name))
    }

    /// An object of this kind as checks see it: with the `apiVersion` and `kind` that lists leave
    /// out, and without managed fields or the last-applied annotation.
    pub fn read<'a>(&self, json: &str, arena: &'a Arena) -> Result<Value<'a>, Problem> {
        self.read_whole(json, arena).or_else(|_| {
            let object = self.read_whole(&depth::cut(json), arena)?;
            if depth::is_cut(&object.to_string()) {
                return Err(self.unreadable(depth::fault()));
            }
            Ok(object)
        })
    }

    /// [`ApiKind::read`], but what is nested too deep is cut. See [`depth::is_cut`].
    pub(crate) fn read_cut<'a>(&self, json: &str, arena: &'a Arena) -> Result<Value<'a>, Problem> {
        self.read_whole(json, arena).or_else(|_| self.read_whole(&depth::cut(json), arena))
    }

    fn unreadable(&self, reason: impl std::fmt::Display) -> Problem {
        Problem::new(format!("cannot read one of `{}`: {reason}", self.resource()))
    }

    fn read_whole<'a>(&self, json: &str, arena: &'a Arena) -> Result<Value<'a>, Problem> {
        let object = arena.deserialize(&mut serde_json::Deserializer::from_str(json));
        let object = object.map_err(|error| self.unreadable(error))?;
        let metadata = object.field("metadata").unwrap_or(Value::Object(&[]));
        let metadata = metadata.children().filter_map(|(key, value)| match key.as_str() {
            Some("managedFields") => None,
            Some("annotations") if value.field(LAST_APPLIED).is_some() => {
                let rest = value.children().filter(|(key, _)| key.as_str() != Some(LAST_APPLIED));
                (value.children().len() > 1).then(|| (key, arena.object(rest)))
            }
            _ => Some((key, value)),
        });
        Ok(arena.object(object.children().chain([
            (Value::String("apiVersion"), arena.string(&self.api_version)),
            (Value::String("kind"), arena.string(&self.kind)),
            (Value::String("metadata"), arena.object(metadata)),
        ])))
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// A name as one segment of a path.
fn segment(name: &str) -> String {
    form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20")
}

/// The kinds that a cluster can list and watch, each in the version that it prefers. Secrets are
/// left out, so that no check or owner reference can lead us to read one.
#[derive(Debug)]
pub struct Discovery(Vec<ApiKind>);

impl Discovery {
    pub async fn ask(api: &Api) -> Result<Self, ApiError> {
        let mut kinds = Vec::new();
        for path in ["/api", "/apis"] {
            let answer = api.exchange(Method::GET, path, ACCEPT_AGGREGATED_DISCOVERY_V2, vec![]);
            let groups: APIGroupDiscoveryList = serde_json::from_slice(&answer.await?)?;
            add_kinds(groups, &mut kinds);
        }
        if kinds.is_empty() {
            return Err(ApiError::transport("discovery needs Kubernetes 1.30 or later".into()));
        }
        Ok(Self(kinds))
    }

    /// Words an error of [`Discovery::ask`].
    pub fn problem(error: ApiError) -> Problem {
        Problem::new(format!("cannot learn which kinds the cluster has: {error}"))
    }

    pub fn iter(&self) -> impl Iterator<Item = &ApiKind> {
        self.0.iter()
    }

    /// The kinds of any group with this name, in any letter case.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a ApiKind> {
        self.iter().filter(move |own| own.kind.eq_ignore_ascii_case(name))
    }
}

fn add_kinds(groups: APIGroupDiscoveryList, kinds: &mut Vec<ApiKind>) {
    for group in groups.items {
        let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
        let first_of_group = kinds.len();
        for version in group.versions {
            let number = version.version.unwrap_or_default();
            let api_version = if name.is_empty() { number } else { format!("{name}/{number}") };
            for resource in version.resources {
                let kind = resource.response_kind.and_then(|it| it.kind).unwrap_or_default();
                let is_secret = name.is_empty() && kind == "Secret";
                let is_known = kinds[first_of_group..].iter().any(|known| known.kind == kind);
                if !is_secret && !is_known && resource.verbs.iter().any(|verb| verb == "watch") {
                    kinds.push(ApiKind {
                        api_version: api_version.clone().into(),
                        kind: kind.into(),
                        plural: resource.resource.unwrap_or_default().into(),
                        namespaced: resource.scope.as_deref() == Some("Namespaced"),
                    });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_object_gains_its_type_and_loses_its_bookkeeping() {
        let arena = Arena::new();
        let read = |annotations: &str| {
            let json = format!(
                r#"{{"metadata": {{"managedFields": [{{}}], "annotations": {{{annotations}}}}}}}"#
            );
            ApiKind::CONFIG_MAP.read(&json, &arena).unwrap().to_string()
        };
        assert_eq!(
            read(&format!(r#""{LAST_APPLIED}": "{{}}""#)),
            r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{}}"#
        );
        assert_eq!(
            read(&format!(r#""{LAST_APPLIED}": "{{}}", "a": "b""#)),
            r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"annotations":{"a":"b"}}}"#
        );
    }

    #[test]
    fn only_managed_fields_may_be_nested_too_deep() {
        let (arena, deep) = (Arena::new(), "[".repeat(200) + &"]".repeat(200));
        let read = |key| {
            let json = format!(r#"{{"metadata": {{"{key}": {deep}}}}}"#);
            ApiKind::CONFIG_MAP.read(&json, &arena).map(drop).map_err(|problem| problem.message)
        };
        assert_eq!(read("managedFields"), Ok(()));
        assert!(read("other").unwrap_err().contains("nested deeper"));
    }

    #[test]
    fn a_name_stays_one_segment() {
        assert_eq!(
            ApiKind::CONFIG_MAP.object_path(Some("a/secrets?"), "b c"),
            "/api/v1/namespaces/a%2Fsecrets%3F/configmaps/b%20c"
        );
    }
}
