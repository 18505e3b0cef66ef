//! Which documents are objects, which are errors and which are none of our business.

use super::*;
use crate::Resource;

fn map(text: &str) -> Mapped<String> {
    map_objects(text, |object, _| {
        let Resource { api_version, kind, name, .. } = Resource::of(object.value);
        format!("{api_version} {kind} {name} {}", object.position(&path("metadata.name")).line)
    })
}

#[test]
fn lists_are_unwrapped_at_any_depth() {
    let text = "apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: DeploymentList
  items:
  - metadata: {name: a}
- {apiVersion: v1, kind: PodList, items: null}
- {apiVersion: v1, kind: Pod, metadata: {name: b}}
- metadata: {name: c}
";
    let mapped = map(text);
    assert_eq!(mapped.items, ["apps/v1 Deployment a 7", "v1 Pod b 9"]);
    assert_eq!(mapped.errors[0].to_string(), "line 10: the document has no `kind`");
}

#[test]
fn items_hide_in_no_kind() {
    let text = "{apiVersion: v1, kind: ConfigMap, items: [{apiVersion: v1, kind: Pod}]}";
    assert_eq!(map(text).items, ["v1 ConfigMap  1", "v1 Pod  1"]);
    assert_eq!(map("{apiVersion: x/v1, kind: AllowList}").items, ["x/v1 AllowList  1"]);
}

#[test]
fn other_files_are_no_errors() {
    let texts = [
        "replicaCount: 1\nkind: DaemonSet\n",
        "on: push\njobs: {}\n",
        "apiVersion: v2\nname: chart\n",
        "{\n  // comment\n  \"compilerOptions\": {}\n}",
        "- hosts: {{ hosts }}\n",
        "apiVersion: v1\nkind: Config\nclusters: []\n",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
    ];
    for text in texts {
        let mapped = map(text);
        assert!(mapped.items.is_empty() && mapped.errors.is_empty(), "{text}: {mapped:?}");
    }
}

#[test]
fn what_would_slip_past_the_checks_is_an_error() {
    let pod = |spec: &str| format!("apiVersion: v1\nkind: Pod\nspec: {spec}");
    let cases = [
        ("apiVersion: v1\nKind: Pod".into(), "line 2: the document has no `kind`"),
        ("kind: Pod\nmetadata: {}".into(), "line 1: the document has no `apiVersion`"),
        ("apiVersion: v1\nkind: “Pod”".into(), "line 2: `kind` is not a valid name"),
        ("apiVersion: v1\nkind: Pod.".into(), "line 2: `kind` is not a valid name"),
        ("apiVersion: apps/v1\nkind: Deploymnet".into(), "line 2: Kubernetes has no kind"),
        ("apiVersion: v1\nkind: pod".into(), "line 2: Kubernetes has no kind `pod`"),
        ("apiVersion: v1\nkind: List\nitems: {}".into(), "line 3: a List needs a list of `items`"),
        (r#"[{"apiVersion": "v1", "kind": "Pod"}]"#.into(), "line 1: expected a Kubernetes object"),
        ("apiVersion:v1\nkind:Pod".into(), "line 1: expected a Kubernetes object"),
        (pod("\n\thostPID: true"), "line 4: invalid YAML"),
        (pod("{contianers: []}"), "line 3: Kubernetes has no field `contianers`"),
        (pod("{}\ncontainers: []"), "line 4: Kubernetes has no field `containers` at this level"),
        (pod("{template: {}}"), "line 3: Kubernetes has no field `template` at this level"),
        (
            pod("{containers: []}").replace("Pod", "Deployment"),
            "line 3: Kubernetes has no field `containers` at",
        ),
        (
            pod("{template: {containers: []}}").replace("Pod", "Job"),
            "line 3: Kubernetes has no field `containers` at",
        ),
        (
            pod("{template: {}}").replace("Pod", "CronJob"),
            "line 3: Kubernetes has no field `template` at",
        ),
        (pod("{hostPid: true}"), "line 3: Kubernetes has no field `hostPid`"),
        (
            pod("{containers: {name: a}}"),
            "line 3: `containers` is a map, where Kubernetes needs a list",
        ),
        (
            pod("{containers: [securityContext: {privileged: 'true'}]}"),
            "line 3: `privileged` is a string",
        ),
    ];
    for (text, error) in cases {
        let errors = map(&text).errors;
        assert!(
            errors.len() == 1 && errors[0].to_string().starts_with(error),
            "{text}: {errors:?}"
        );
    }
    assert_eq!(map("apiVersion: x.example/v1\nkind: Job\nspec: {template: a}").errors, []);
}

#[test]
fn a_misspelt_node_is_an_error() {
    let node = "apiVersion: v1\nkind: NodeInfo\ninfo:\n  mode:\n    values: [777]\n    error: 0\n";
    let errors = |text: &str| map_objects(text, |_, _| ()).errors.len();
    assert_eq!(errors(node), 0);
    for slip in
        [("NodeInfo", "nodeinfo"), ("info:", "Info:"), ("values", "VALUES"), ("[777]", "777")]
    {
        assert_eq!(errors(&node.replace(slip.0, slip.1)), 1, "{slip:?}");
    }
}
