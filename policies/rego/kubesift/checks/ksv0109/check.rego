# METADATA
# title: Password or token in a ConfigMap
# description: >-
#   ConfigMaps are readable by far more people and programs than Secrets, are rarely encrypted at rest, and end up
#   in version control.
# custom:
#   id: KSV-0109
#   aliases: [AVD-KSV-0109, configMap_with_secrets]
#   severity: HIGH
#   recommended_action: Move the value to a Secret, and change it, since it may have been seen.
#   trivy_package: builtin.kubernetes.KSV0109
#   kinds: [ConfigMap]
package kubesift.checks.ksv0109

import data.kubesift.lib.configmap
import data.kubesift.lib.finding

deny contains finding.keyed(["data", key], key, sprintf("`%s` seems to hold a credential", [key])) if some key in _keys

_keys contains key if {
	some key, names in configmap.names
	some name in names
	strings.any_suffix_match(name, _endings)
	not strings.any_suffix_match(name, _lookalikes)
}

# A variable's name may go on after the word, as in `DB_PASSWORD_PROD`.
_keys contains key if {
	some key, setting in configmap.plain
	some word in ["password", "secret", "token"]
	contains(setting.name, word)
	not strings.any_suffix_match(setting.name, _lookalikes)
	not strings.any_suffix_match(setting.name, _descriptions)
	not contains(setting.value, "://")
	trim(setting.value, "0123456789smhd") != ""
}

_keys contains key if {
	some key, text in configmap.entries
	contains(text, "PRIVATE KEY-----")
}

_keys contains key if {
	some key, text in configmap.entries
	contains(text, "@")
	some [_, password] in regex.find_all_string_submatch_n(`://[^\s/:@"']*:([^\s/@"']+)@`, text, -1)
	configmap.is_literal(password)
}

_endings := [
	"pass", "passphrase", "passwd", "password", "pwd", "pword",
	"secret", "secretaccesskey", "secretkey", "token",
]

# Other words, and the names of Secret objects.
_lookalikes := ["bypass", "compass", "proxypass", "casecret", "certsecret", "existingsecret", "pullsecret", "tlssecret"]

# Settings about a credential.
_descriptions := [
	"algorithm", "arn", "audience", "backend", "dir", "encryption", "endpoint", "engine", "file", "format", "header",
	"id", "issuer", "json", "method", "mode", "model", "name", "namespace", "path", "policy", "prefix", "provider", "ref",
	"region", "secrets", "store", "tokenizer", "type", "uri", "url", "yaml", "yml",
]
