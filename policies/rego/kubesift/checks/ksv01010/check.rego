# METADATA
# title: Personal data or an access key in a ConfigMap
# description: >-
#   Login names, access keys, and contact or payment details help an attacker or harm their owner, and ConfigMaps
#   are widely readable.
# custom:
#   id: KSV-01010
#   aliases: [AVD-KSV-01010, configMap_with_sensitive]
#   severity: MEDIUM
#   recommended_action: Move the value to a Secret.
#   trivy_package: builtin.kubernetes.KSV01010
#   kinds: [ConfigMap]
package kubesift.checks.ksv01010

import data.kubesift.lib.configmap
import data.kubesift.lib.finding

deny contains finding.keyed(["data", key], key, sprintf("`%s` seems to hold private data", [key])) if some key in _keys

_keys contains key if {
	some key, names in configmap.names
	strings.any_suffix_match(names, _endings)
}

# An e-mail address, a payment card's number or an AWS access key's ID.
_keys contains key if {
	some key, value in configmap.entries
	trimmed := trim_space(configmap.text(value))
	regex.match(`^(?:[\w.+-]+@[\w.-]+\.[a-z]+|[3-6]\d{14,15}|AKIA[A-Z0-9]{16})$`, trimmed)
	configmap.is_literal(trimmed)
}

_endings := [
	"accesskey", "accesskeyid", "apikey", "email", "encryptionkey", "iban", "licensekey", "masterkey",
	"phone", "privatekey", "secretkey", "signingkey", "sshkey", "username",
]
