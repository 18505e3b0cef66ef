//! Replays the watches of a cluster of Deployments through the operator's state.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use kubesift::bench::replay::{Cluster, Replay};
use kubesift_operator::api::Change;
use kubesift_operator::state::Files;
use serde_json::{Value, json};

use super::population;
use super::usage::Usage;

const PODS_EACH: usize = 10;
const NAMESPACES: usize = 100;

/// Objects are made as they are sent, so that the replay's own memory does not count.
struct Deployments {
    pods: usize,
    specs: Vec<Value>,
}

/// Lists Deployments with this many Pods in all, then changes every Pod's status. Prints the
/// seconds that this took and the peak of memory in MiB.
pub fn replay(pods: usize) -> Result<()> {
    let samples = population::generate(100, &[]);
    let specs = samples.iter().filter_map(population::pod_spec).cloned().collect();
    let cluster = Deployments { pods, specs };
    let mut replay = Replay::new(Files::default(), Timestamp::now())?;
    replay.settle(&cluster);
    replay.send("Pod", cluster.objects("Pod", "Running").map(|json| Change::Applied(json.into())));
    replay.settle(&cluster);
    let reports = replay.report_writes;
    ensure!(reports == cluster.count("ReplicaSet") as u64, "{reports} reports were written");
    println!("{} {}", replay.seconds, Usage::of(std::process::id())?.peak_mebibytes);
    Ok(())
}

impl Cluster for Deployments {
    fn list(&self, kind: &str) -> impl Iterator<Item = String> {
        self.objects(kind, "Pending")
    }
}

impl Deployments {
    fn count(&self, kind: &str) -> usize {
        match kind {
            "Namespace" => NAMESPACES,
            "Deployment" | "ReplicaSet" => self.pods.div_ceil(PODS_EACH),
            "Pod" => self.pods,
            _ => 0,
        }
    }

    fn objects(&self, kind: &str, phase: &str) -> impl Iterator<Item = String> {
        (0..self.count(kind)).map(move |number| self.object(kind, number, phase).to_string())
    }

    fn object(&self, kind: &str, number: usize, phase: &str) -> Value {
        let (app, owner) = match kind {
            "Namespace" => return json!({"metadata": {"name": format!("team-{number}")}}),
            "Pod" => (number / PODS_EACH, Some("ReplicaSet")),
            "ReplicaSet" => (number, Some("Deployment")),
            _ => (number, None),
        };
        let identity = |kind: &str, number: usize| {
            let name = format!("{}-{number}", kind.to_lowercase());
            json!({"uid": format!("{name:0>36}"), "name": name})
        };
        let mut metadata = identity(kind, number);
        metadata["namespace"] = format!("team-{}", app % NAMESPACES).into();
        metadata["generation"] = 1.into();
        metadata["labels"] = json!({"app.kubernetes.io/name": format!("app-{app}")});
        if let Some(kind) = owner {
            let mut owner = identity(kind, app);
            (owner["kind"], owner["controller"]) = (kind.into(), true.into());
            metadata["ownerReferences"] = json!([owner]);
        }
        let mut spec = self.specs[app % self.specs.len()].clone();
        spec["containers"][0]["image"] = format!("registry.example/app-{app}:1.0").into();
        if kind != "Pod" {
            spec = json!({"replicas": PODS_EACH, "template": {"spec": spec}});
        }
        json!({"metadata": metadata, "spec": spec, "status": {"phase": phase}})
    }
}
