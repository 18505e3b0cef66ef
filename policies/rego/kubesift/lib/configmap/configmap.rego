# The settings in a ConfigMap that hold a literal value: its own keys, and the
# `name: value` or `name=value` pairs inside the files that it holds.
package kubesift.lib.configmap

# Nothing is built for a key that has no finding to give, since there may be very many.
entries := input.data if input.kind == "ConfigMap"

# A value that is one literal line, as in an environment variable.
_line(value) := trimmed if {
	trimmed := trim_space(text(value))
	not contains(trimmed, "\n")
	is_literal(trimmed)
}

text(value) := value if {
	is_string(value)
} else := sprintf("%v", [value]) if {
	is_number(value)
}

# Keys whose value is such a line, and whose name has one of `_stems`.
plain[key] := {"name": name, "value": _line(value)} if {
	some key, value in entries
	name := _normal(key)
	regex.match(_stems, name)
}

# Every name that a check looks for has one of these.
_stems := `iban|key|mail|pass|phone|pw|secret|token|username`

# The names of each key's settings, in lower case and without separators.
names[key] contains setting.name if some key, setting in plain

names[key] contains _normal(name) if {
	some key, file in entries
	some [_, name, value] in regex.find_all_string_submatch_n(_assignment, lower(file), -1)
	is_literal(value)
}

# Not a switch, a placeholder, a reference, a path, a script's syntax or the start of a nested block.
is_literal(value) if {
	not lower(value) in {"", "~", "null", "nil", "none", "true", "false", "yes", "no", "on", "off", "0", "1"}
	not value in {"#", "=", "\\"}
	not strings.any_prefix_match(value, _reference_prefixes)
	not _is_path(value)
}

_reference_prefixes := ["$", "%", "<", "{", "[", "`", "**", "./", "env:", "file:", "os.environ", "vault:"]

_is_path(value) if {
	startswith(value, "/")
	value == lower(value)
}

_normal(name) := trim_right(strings.replace_n({"_": "", "-": "", ".": ""}, lower(name)), "0123456789")

# The first alternative swallows comment lines, where sample settings live.
_assignment := concat("", [
	`(?m)^[ \t]*(?:#|//|;).*|`,
	`([\w.-]*(?:pass|pw)[a-z]*|[\w.-]*(?:secret|token|key|user.?name|mail|phone|iban))`,
	`["']?[ \t]*[:=][ \t]*["']?([^\s"',;&]*)`,
])
