# METADATA
# title: Pod asks for its service account token
# description: >-
#   Whoever takes over a container that holds the token can call the Kubernetes API with the service
#   account's rights.
# custom:
#   id: KSV-0036
#   aliases: [AVD-KSV-0036, KSV036, no-auto-mount-service-token]
#   severity: MEDIUM
#   recommended_action: >-
#     Set `automountServiceAccountToken` to `false` and remove the mount, unless the program calls the
#     API.
#   trivy_package: builtin.kubernetes.KSV036
#   kinds: [Workload]
package kubesift.checks.ksv0036

import data.kubesift.lib.finding
import data.kubesift.lib.workload

deny contains finding.at(["spec", "automountServiceAccountToken"], "mounts its service account token") if _asks

deny contains _mounted(container, ["volumeMounts", i], mount) if {
	not _asks
	not workload.spec.automountServiceAccountToken == false
	some container in workload.containers
	some i, mount in container.spec.volumeMounts
	is_string(mount.mountPath)
	trim_right(mount.mountPath, "/") == "/var/run/secrets/kubernetes.io/serviceaccount"
}

# In a template, `true` is how charts give the token to just the workload that needs it.
_asks if {
	input.kind == "Pod"
	input.spec.automountServiceAccountToken == true
}

# The API server adds this mount to Pods alone. Anyone can claim a controller, so it is the
# engine that leaves a finding with this key to the template of an owner that it has seen.
_mounted(container, field, mount) := finding.keyed_in_container(container, field, "injected", _message) if {
	input.kind == "Pod"
	startswith(mount.name, "kube-api-access-")
	some volume in input.spec.volumes
	volume.name == mount.name
	_projects_own_token(volume.projected.sources)
} else := finding.in_container(container, field, _message)

# A Secret may hold the token of any account.
_projects_own_token(sources) if {
	some source in sources
	source.serviceAccountToken
	every other in sources {
		not other.secret
	}
}

_message := "mounts the service account token"
