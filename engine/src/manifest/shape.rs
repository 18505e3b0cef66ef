//! Fields whose wrong type, spelling or place would let an object slip past the checks.
//!
//! The API server refuses such an object, but a check that looks for `privileged == true` finds
//! nothing wrong with `"true"`. This is no schema validation: it knows only what checks rely on.

use super::Node;
use crate::value::Value;
use crate::{Problem, WORKLOAD_KINDS};

enum Shape {
    Any,
    Boolean,
    Integer,
    Text,
    /// A field that belongs at this other path, as after a slip in indentation.
    Misplaced(&'static str),
    List(&'static Shape),
    /// A map, and those of its fields that matter.
    Map(&'static [(&'static str, Shape)]),
    /// A map with any keys.
    Table(&'static Shape),
}

use Shape::{Any, Boolean, Integer, List, Map, Misplaced, Table, Text};

const TEXTS: Shape = List(&Text);
const PROFILE: Shape = Map(&[("type", Text)]);

const SECURITY_CONTEXT: Shape = Map(&[
    ("allowPrivilegeEscalation", Boolean),
    ("appArmorProfile", PROFILE),
    ("capabilities", Map(&[("add", TEXTS), ("drop", TEXTS)])),
    ("fsGroup", Integer),
    ("privileged", Boolean),
    ("readOnlyRootFilesystem", Boolean),
    ("runAsGroup", Integer),
    ("runAsNonRoot", Boolean),
    ("runAsUser", Integer),
    ("seLinuxOptions", PROFILE),
    ("seccompProfile", PROFILE),
    ("supplementalGroups", List(&Integer)),
    ("sysctls", List(&Map(&[]))),
    ("windowsOptions", Map(&[("hostProcess", Boolean)])),
]);

const CONTAINERS: Shape = List(&Map(&[
    ("image", Text),
    ("ports", List(&Map(&[("hostPort", Integer)]))),
    ("securityContext", SECURITY_CONTEXT),
]));

const POD: Shape = Map(&[
    ("containers", Misplaced("the Pod's `spec`")),
    (
        "spec",
        Map(&[
            ("containers", CONTAINERS),
            ("ephemeralContainers", CONTAINERS),
            ("hostIPC", Boolean),
            ("hostNetwork", Boolean),
            ("hostPID", Boolean),
            ("initContainers", CONTAINERS),
            ("securityContext", SECURITY_CONTEXT),
            ("template", Misplaced("a controller, such as a Deployment")),
            ("volumes", List(&Map(&[("hostPath", Map(&[("path", Text)]))]))),
        ]),
    ),
]);

const CONTROLLER: Shape = Map(&[
    (
        "spec",
        Map(&[
            ("containers", Misplaced("`template.spec`")),
            ("spec", Misplaced("`template`")),
            ("template", POD),
        ]),
    ),
    ("template", Misplaced("`spec`")),
]);
const CRON_JOB: Shape = Map(&[(
    "spec",
    Map(&[
        ("containers", Misplaced("`jobTemplate.spec.template.spec`")),
        ("jobTemplate", CONTROLLER),
        ("template", Misplaced("`jobTemplate.spec`")),
    ]),
)]);
const ROLE: Shape =
    Map(&[("rules", List(&Map(&[("apiGroups", TEXTS), ("resources", TEXTS), ("verbs", TEXTS)])))]);
const BINDING: Shape = Map(&[("roleRef", Map(&[])), ("subjects", List(&Map(&[])))]);
const SERVICE: Shape = Map(&[("spec", Map(&[("externalIPs", TEXTS)]))]);
const CONFIG_MAP: Shape = Map(&[("data", Map(&[]))]);
const NODE_INFO: Shape = Map(&[("info", Table(&Map(&[("error", Any), ("values", List(&Any))])))]);

const OTHER_KINDS: [&str; 7] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "NodeInfo",
    "Role",
    "RoleBinding",
    "Service",
];

/// Adds a problem for each field of a built-in kind that has the wrong type, spelling or place.
pub(super) fn check(object: Node<'_>, problems: &mut Vec<Problem>) {
    let (Some(kind), Some(api_version)) = (object.field("kind"), object.field("apiVersion")) else {
        return;
    };
    let group = api_version.value.as_str().and_then(|version| version.split_once('/'));
    let group = group.map_or("", |(group, _)| group);
    if !matches!(group, "" | "apps" | "batch" | "extensions" | "rbac.authorization.k8s.io") {
        return;
    }
    let written = kind.value.as_str().unwrap_or_default();
    let mut kinds = WORKLOAD_KINDS.into_iter().chain(OTHER_KINDS);
    let exact = kinds.clone().find(|known| *known == written);
    let Some(known) = exact.or_else(|| kinds.find(|known| is_typo(written, known))) else { return };
    if known != written {
        problems.push(misspelt("kind", written, known, kind));
    }
    let shape = match known {
        "Pod" => &POD,
        "CronJob" => &CRON_JOB,
        "Role" | "ClusterRole" => &ROLE,
        "RoleBinding" | "ClusterRoleBinding" => &BINDING,
        "Service" => &SERVICE,
        "ConfigMap" => &CONFIG_MAP,
        "NodeInfo" => &NODE_INFO,
        _ => &CONTROLLER,
    };
    shape.check(object, "", false, problems);
}

impl Shape {
    fn check(&self, node: Node<'_>, key: &str, is_item: bool, problems: &mut Vec<Problem>) {
        match (self, node.value) {
            (_, Value::Null)
            | (Any, _)
            | (Boolean, Value::Bool(_))
            | (Integer, Value::Int(_))
            | (Text, Value::String(_)) => {}
            (List(shape), Value::Array(_)) => {
                node.items().for_each(|item| shape.check(item, key, true, problems));
            }
            (Table(shape), Value::Object(_)) => {
                node.entries().for_each(|(key, child)| shape.check(child, key, false, problems));
            }
            (Map(fields), Value::Object(_)) => {
                for (written, child) in node.entries() {
                    if let Some((known, shape)) = fields.iter().find(|(known, _)| *known == written)
                    {
                        shape.check(child, known, false, problems);
                    } else if let Some((known, _)) =
                        fields.iter().find(|(known, _)| is_typo(written, known))
                    {
                        problems.push(misspelt("field", written, known, child));
                    }
                }
            }
            _ => problems.push(self.mismatch(node, key, is_item)),
        }
    }

    fn mismatch(&self, node: Node<'_>, key: &str, is_item: bool) -> Problem {
        let (wanted, help) = match self {
            Misplaced(home) => {
                return Problem::new(format!("Kubernetes has no field `{key}` at this level"))
                    .at(node.position())
                    .with_help(format!("it belongs in {home}"));
            }
            Boolean => ("a boolean", "write `true` or `false`, without quotes"),
            Integer => ("a whole number", "write the number without quotes"),
            Text => ("a string", "put the value in quotes"),
            List(_) => ("a list", "start each item with `- `"),
            Map(_) | Table(_) | Any => {
                ("a map", "write `key: value` on each line, with no `- ` before it")
            }
        };
        let found = match node.value {
            Value::Array(_) => "list",
            Value::Object(_) => "map",
            scalar => scalar.type_name(),
        };
        let subject = if is_item { "an item of " } else { "" };
        Problem::new(format!("{subject}`{key}` is a {found}, where Kubernetes needs {wanted}"))
            .at(node.position())
            .with_help(help)
    }
}

/// No other built-in kind, and no field beside one of ours, is within one edit of it.
fn is_typo(written: &str, known: &str) -> bool {
    written.len().abs_diff(known.len()) <= 1
        && written.get(..1).is_some_and(|first| first.eq_ignore_ascii_case(&known[..1]))
        && strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase()) <= 1
}

fn misspelt(what: &str, written: &str, known: &str, node: Node<'_>) -> Problem {
    Problem::new(format!("Kubernetes has no {what} `{written}`"))
        .at(node.position())
        .with_help(format!("write `{known}`"))
}
