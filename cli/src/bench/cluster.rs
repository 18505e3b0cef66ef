//! Seeded manifests that look like a real cluster's: teams, applications, and uneven hardening.

use std::fmt::Write as _;

use fastrand::Rng;

const TEAMS: [&str; 8] =
    ["billing", "catalog", "checkout", "data", "identity", "media", "platform", "search"];
const APPS: [&str; 8] =
    ["api", "cache", "gateway", "indexer", "mailer", "scheduler", "web", "worker"];
const SIDECARS: [&str; 3] = ["log-shipper", "mesh-proxy", "metrics"];
const RESOURCES: [&str; 6] = ["configmaps", "endpoints", "events", "pods", "secrets", "services"];

/// `count` manifests, each one YAML document. About four in ten are workloads.
pub fn manifests(count: usize, seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    (0..count).map(|number| App::new(number, count, &mut random).manifest(&mut random)).collect()
}

/// `count` Pods that each have this many containers.
pub fn pods(count: usize, containers: usize, seed: u64) -> Vec<String> {
    let random = &mut Rng::with_seed(seed);
    let pod = |number| {
        let app = App::new(number, count, random);
        let container = |n| app.container(&format!("part-{n}"), &app.name, random);
        let containers = indented(&String::from_iter((0..containers).map(container)), 4);
        app.document("v1", "Pod", &format!("spec:\n  containers:\n{containers}"))
    };
    (0..count).map(pod).collect()
}

/// One manifest for a Pod with no hardening at all.
pub const SMALL_POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    \
    - name: app\n      image: registry.example/web:1.4\n      securityContext:\n        privileged: true\n";

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn indented(text: &str, spaces: usize) -> String {
    text.lines().flat_map(|line| [&"                "[..spaces], line, "\n"]).collect()
}

struct App {
    name: String,
    namespace: String,
    team: &'static str,
}

impl App {
    fn new(number: usize, count: usize, random: &mut Rng) -> Self {
        let team = pick(random, &TEAMS);
        let namespace = format!("{team}-{}", random.usize(..=count / 400));
        Self { name: format!("{team}-{}-{number}", pick(random, &APPS)), namespace, team }
    }

    fn labels(&self) -> String {
        format!(
            "app.kubernetes.io/name: {}\napp.kubernetes.io/managed-by: Helm\nteam: {}\n",
            self.name, self.team
        )
    }

    fn manifest(&self, random: &mut Rng) -> String {
        let Self { name, namespace, .. } = self;
        let selector = format!("app.kubernetes.io/name: {name}");
        let controller = |random: &mut Rng, extra: &str| {
            format!(
                "spec:\n{extra}  selector:\n    matchLabels:\n      {selector}\n{}",
                indented(&self.template(random), 2)
            )
        };
        let (api_version, kind, body) = match random.u8(..100) {
            0..22 => ("apps/v1", "Deployment", controller(random, "  replicas: 2\n")),
            22..26 => {
                ("apps/v1", "StatefulSet", controller(random, &format!("  serviceName: {name}\n")))
            }
            26..28 => ("apps/v1", "DaemonSet", controller(random, "")),
            28..33 => {
                let template =
                    indented(&self.template(random), 6) + "          restartPolicy: Never\n";
                (
                    "batch/v1",
                    "CronJob",
                    format!("spec:\n  schedule: 0 3 * * *\n  jobTemplate:\n    spec:\n{template}"),
                )
            }
            33..42 => ("v1", "Pod", self.pod_spec(random)),
            42..62 => {
                let port = "    - name: http\n      port: 80\n      targetPort: 8080\n";
                ("v1", "Service", format!("spec:\n  selector:\n    {selector}\n  ports:\n{port}"))
            }
            62..72 => (
                "v1",
                "ConfigMap",
                format!(
                    "data:\n  LOG_LEVEL: info\n  app.conf: |\n    listen = 8080\n    upstream = {name}.{namespace}\n"
                ),
            ),
            72..82 => ("v1", "ServiceAccount", "automountServiceAccountToken: false\n".to_owned()),
            82..90 => {
                let (resource, verbs) = (
                    pick(random, &RESOURCES),
                    pick(random, &["get, list, watch", "get", "create, update"]),
                );
                let rules = format!(
                    "rules:\n  - apiGroups: ['']\n    resources: [{resource}]\n    verbs: [{verbs}]\n"
                );
                ("rbac.authorization.k8s.io/v1", "Role", rules)
            }
            90..96 => {
                let role = format!(
                    "roleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: Role\n  name: {name}\n"
                );
                let subjects = format!(
                    "subjects:\n  - kind: ServiceAccount\n    name: {name}\n    namespace: {namespace}\n"
                );
                ("rbac.authorization.k8s.io/v1", "RoleBinding", role + &subjects)
            }
            _ => (
                "networking.k8s.io/v1",
                "NetworkPolicy",
                format!(
                    "spec:\n  podSelector:\n    matchLabels:\n      {selector}\n  policyTypes: [Ingress]\n"
                ),
            ),
        };
        self.document(api_version, kind, &body)
    }

    fn document(&self, api_version: &str, kind: &str, body: &str) -> String {
        let Self { name, namespace, .. } = self;
        let labels = indented(&self.labels(), 4);
        format!(
            "apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: {namespace}\n  labels:\n{labels}{body}"
        )
    }

    fn template(&self, random: &mut Rng) -> String {
        format!(
            "template:\n  metadata:\n    labels:\n{}{}",
            indented(&self.labels(), 6),
            indented(&self.pod_spec(random), 2)
        )
    }

    fn pod_spec(&self, random: &mut Rng) -> String {
        let mut spec = format!("spec:\n  serviceAccountName: {}\n", self.name);
        if random.u8(..3) == 0 {
            spec += "  securityContext:\n    runAsNonRoot: true\n    runAsUser: 20001\n    seccompProfile:\n      type: RuntimeDefault\n";
        }
        if random.u8(..20) == 0 {
            spec += "  volumes:\n    - name: logs\n      hostPath:\n        path: /var/log\n";
        }
        spec += "  containers:\n";
        spec += &indented(&self.container("app", &self.name, random), 4);
        if random.u8(..4) == 0 {
            let sidecar = pick(random, &SIDECARS);
            spec += &indented(&self.container(sidecar, sidecar, random), 4);
        }
        spec
    }

    fn container(&self, name: &str, image: &str, random: &mut Rng) -> String {
        let tag = if random.u8(..8) == 0 {
            "latest".to_owned()
        } else {
            format!("1.{}.0", random.u8(..40))
        };
        let mut text = format!(
            "- name: {name}\n  image: registry.example/{}/{image}:{tag}\n  ports:\n    - containerPort: 8080\n  env:\n",
            self.team
        );
        for setting in 0..random.u8(1..5) {
            _ = writeln!(text, "    - name: SETTING_{setting}\n      value: '{}'", random.u16(..));
        }
        if random.bool() {
            text += "  resources:\n    requests:\n      cpu: 100m\n      memory: 128Mi\n    limits:\n      memory: 256Mi\n";
        }
        text + match random.u8(..30) {
            0 => "  securityContext:\n    privileged: true\n",
            1 => "  securityContext:\n    capabilities:\n      add: [NET_ADMIN]\n",
            2..12 => {
                "  securityContext:\n    allowPrivilegeEscalation: false\n    readOnlyRootFilesystem: true\n    capabilities:\n      drop: [ALL]\n"
            }
            _ => "",
        }
    }
}
