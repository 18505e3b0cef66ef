//! Kubernetes' own kinds, and which of them are in a namespace.

use crate::{Catalog, Resource, WORKLOAD_KINDS};

/// The built-in kinds that have no namespace.
pub(crate) const CLUSTER_SCOPED_KINDS: [&str; 31] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "ClusterTrustBundle",
    "ComponentStatus",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "IPAddress",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

/// Kubernetes' own kinds that are in a namespace and are not workloads.
pub(crate) const OTHER_KINDS: [&str; 20] = [
    "CSIStorageCapacity",
    "ConfigMap",
    "ControllerRevision",
    "EndpointSlice",
    "Endpoints",
    "Event",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Lease",
    "LimitRange",
    "NetworkPolicy",
    "PersistentVolumeClaim",
    "PodDisruptionBudget",
    "PodTemplate",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "Secret",
    "Service",
    "ServiceAccount",
];

/// Kubernetes' own kinds, then those of the checks.
pub(crate) fn known_kinds(catalog: &Catalog) -> impl Iterator<Item = &str> {
    let checked = catalog.iter().flat_map(|(_, check)| &check.kinds).map(String::as_str);
    CLUSTER_SCOPED_KINDS.into_iter().chain(OTHER_KINDS).chain(WORKLOAD_KINDS).chain(checked)
}

/// Whether it is of a built-in kind that has no namespace.
pub(crate) fn is_cluster_scoped(resource: &Resource) -> bool {
    let is_built_in = || {
        let group = resource.api_version.split_once('/').map_or("", |(group, _)| group);
        !group.contains('.') || group.ends_with(".k8s.io")
    };
    CLUSTER_SCOPED_KINDS.contains(&&*resource.kind) && is_built_in()
}
