# The checks that need more than an object of their kind to look at. Silence from one of
# them is a pass only where its subject is there. This is loaded for compliance alone.
package profiles.subjects

import data.kubesift.lib.controlplane

conditional contains id if {
	some ids in _by_program
	some id in ids
}

conditional contains id if some id, _ in _node_keys

conditional contains "KSV-0125"

present contains id if {
	some servers in [
		controlplane.api_servers, controlplane.controller_managers,
		controlplane.etcd_members, controlplane.schedulers,
	]
	some server in servers
	some id in _by_program[server.program]
}

# A file that the node does not have gives no value.
present contains id if {
	input.kind == "NodeInfo"
	some id, key in _node_files
	some value in input.info[key].values
	not value in {"", null}
}

# A setting with no value is one that the kubelet was not given.
present contains id if {
	input.kind == "NodeInfo"
	some id, key in _node_settings
	_is_reported(key)
}

present contains "KSV-0125" if count(data.ksv0125.trusted_registries) > 0

# What the collector should have said of this node, and did not.
unreported contains id if {
	input.kind == "NodeInfo"
	some id in _owed
	not _is_reported(_node_keys[id])
}

_is_reported(key) if is_array(input.info[key].values)

_owed := on_every_node if {
	input.type == "worker"
} else := object.keys(_node_keys)

# The node checks that concern a worker too.
on_every_node contains id if some id, _ in _node_settings

on_every_node contains id if {
	some id, key in _node_files
	strings.any_prefix_match(key, ["kubelet", "kubeconfig", "certificateAuthorities"])
}

_by_program := {
	"kube-apiserver": [
		"KCV-0001", "KCV-0002", "KCV-0003", "KCV-0004", "KCV-0005", "KCV-0006", "KCV-0007", "KCV-0008",
		"KCV-0009", "KCV-0010", "KCV-0011", "KCV-0012", "KCV-0013", "KCV-0014", "KCV-0015", "KCV-0016",
		"KCV-0017", "KCV-0018", "KCV-0019", "KCV-0020", "KCV-0021", "KCV-0022", "KCV-0024", "KCV-0025",
		"KCV-0026", "KCV-0027", "KCV-0028", "KCV-0029", "KCV-0030",
	],
	"kube-controller-manager": ["KCV-0033", "KCV-0034", "KCV-0035", "KCV-0036", "KCV-0037", "KCV-0038", "KCV-0039"],
	"kube-scheduler": ["KCV-0040", "KCV-0041"],
	"etcd": ["KCV-0042", "KCV-0043", "KCV-0044", "KCV-0045", "KCV-0046", "KCV-0047"],
}

_node_keys := object.union(_node_files, _node_settings)

_node_files := {
	"KCV-0048": "kubeAPIServerSpecFilePermission",
	"KCV-0049": "kubeAPIServerSpecFileOwnership",
	"KCV-0050": "kubeControllerManagerSpecFilePermission",
	"KCV-0051": "kubeControllerManagerSpecFileOwnership",
	"KCV-0052": "kubeSchedulerSpecFilePermission",
	"KCV-0053": "kubeSchedulerSpecFileOwnership",
	"KCV-0054": "kubeEtcdSpecFilePermission",
	"KCV-0055": "kubeEtcdSpecFileOwnership",
	"KCV-0056": "containerNetworkInterfaceFilePermissions",
	"KCV-0057": "containerNetworkInterfaceFileOwnership",
	"KCV-0058": "etcdDataDirectoryPermissions",
	"KCV-0059": "etcdDataDirectoryOwnership",
	"KCV-0060": "adminConfFilePermissions",
	"KCV-0061": "adminConfFileOwnership",
	"KCV-0062": "schedulerConfFilePermissions",
	"KCV-0063": "schedulerConfFileOwnership",
	"KCV-0064": "controllerManagerConfFilePermissions",
	"KCV-0065": "controllerManagerConfFileOwnership",
	"KCV-0066": "kubePKIDirectoryFileOwnership",
	"KCV-0067": "kubePKIKeyFilePermissions",
	"KCV-0068": "kubernetesPKICertificateFilePermissions",
	"KCV-0069": "kubeletServiceFilePermissions",
	"KCV-0070": "kubeletServiceFileOwnership",
	"KCV-0071": "kubeconfigFileExistsPermissions",
	"KCV-0072": "kubeconfigFileExistsOwnership",
	"KCV-0073": "kubeletConfFilePermissions",
	"KCV-0074": "kubeletConfFileOwnership",
	"KCV-0075": "certificateAuthoritiesFilePermissions",
	"KCV-0076": "certificateAuthoritiesFileOwnership",
	"KCV-0077": "kubeletConfigYamlConfigurationFilePermission",
	"KCV-0078": "kubeletConfigYamlConfigurationFileOwnership",
}

_node_settings := {
	"KCV-0079": "kubeletAnonymousAuthArgumentSet",
	"KCV-0080": "kubeletAuthorizationModeArgumentSet",
	"KCV-0081": "kubeletClientCaFileArgumentSet",
	"KCV-0082": "kubeletReadOnlyPortArgumentSet",
	"KCV-0083": "kubeletProtectKernelDefaultsArgumentSet",
	"KCV-0084": "kubeletMakeIptablesUtilChainsArgumentSet",
	"KCV-0085": "kubeletStreamingConnectionIdleTimeoutArgumentSet",
	"KCV-0086": "kubeletHostnameOverrideArgumentSet",
	"KCV-0087": "kubeletEventQpsArgumentSet",
	"KCV-0088": "kubeletTlsCertFileTlsArgumentSet",
	"KCV-0089": "kubeletTlsPrivateKeyFileArgumentSet",
	"KCV-0090": "kubeletRotateCertificatesArgumentSet",
	"KCV-0091": "kubeletRotateKubeletServerCertificateArgumentSet",
	"KCV-0092": "kubeletOnlyUseStrongCryptographic",
}
