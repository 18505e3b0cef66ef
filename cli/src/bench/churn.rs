//! Brings manifests to life as a cluster, changes it, and counts the operator's work.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use kubesift_engine::value::OwnedValue;
use kubesift_engine::{Problem, Resource};
use kubesift_operator::api::{ApiKind, Change};
use kubesift_operator::state::Files;
use serde_json::{Value, json};

use super::replay::{Cluster, Replay};
use super::results::{Churn, Phase, hit_rate};

/// Further manifests would make the replay longer, and its rates no different.
const MOST_MANIFESTS: usize = 20_000;

const PODS_EACH: usize = 2;

/// One workload in this many is changed.
const CHANGED: usize = 10;

/// What happens to the cluster, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Time {
    Start,
    Status,
    Restart,
    Rollout,
    Relist,
}

const PHASES: [(Time, &str); 5] = [
    (Time::Start, "First list"),
    (Time::Status, "Every status changes"),
    (Time::Restart, "10% replace their Pods"),
    (Time::Rollout, "10% get a new image"),
    (Time::Relist, "All is listed again"),
];

/// `namespace` is for the objects that state none.
pub fn replay(
    objects: &[OwnedValue],
    namespace: Option<&str>,
    files: Files,
    now: Timestamp,
) -> Result<Churn, Problem> {
    let applied = applied(objects, namespace.unwrap_or("default"));
    let (mut replay, mut before) = (Replay::new(files, now)?, World::default());
    let mut phases = Vec::new();
    for (time, name) in PHASES {
        let (world, start) = (World::at(time, &applied), replay.gauges());
        for kind in world.0.keys() {
            match time {
                Time::Relist => replay.relist(kind, &world),
                _ => replay.send(kind, world.changes_since(&before, kind)),
            }
        }
        replay.settle(&world);
        let end = replay.gauges();
        phases.push(Phase {
            name: name.to_owned(),
            events: std::mem::take(&mut replay.events),
            evaluations: end.evaluations - start.evaluations,
            cache_hits: end.cache_hits - start.cache_hits,
            report_writes: std::mem::take(&mut replay.report_writes),
            seconds: std::mem::take(&mut replay.seconds),
        });
        before = world;
    }
    Ok(Churn { objects: replay.gauges().objects, hit_rate: hit_rate(&phases[1..]), phases })
}

/// A manifest that the API server has accepted.
struct Applied {
    /// Its `metadata` is a map, with a name and a UID.
    object: Value,
    /// Whether it had no UID. An object from a real cluster comes with its own Pods.
    is_new: bool,
}

/// Those of built-in kinds, each name once, and their namespaces.
fn applied(objects: &[OwnedValue], default_namespace: &str) -> Vec<Applied> {
    let kinds = Vec::from_iter(ApiKind::AUDITED.into_iter().chain([ApiKind::NAMESPACE]));
    let (mut applied, mut seen) = (Vec::new(), BTreeSet::new());
    for (number, object) in objects.iter().take(MOST_MANIFESTS).enumerate() {
        let Resource { api_version, kind, namespace, name, uid, .. } = Resource::of(object.get());
        let kind = kinds.iter().find(|it| it.is(&api_version, &kind) && !name.is_empty());
        let (Some(kind), Ok(mut object)) = (kind, serde_json::to_value(object.get())) else {
            continue;
        };
        let namespace = kind.namespaced.then(|| namespace.unwrap_or(default_namespace.into()));
        let metadata = &mut object["metadata"];
        (metadata["name"], metadata["namespace"]) = (json!(name), json!(namespace));
        metadata["uid"] = uid.as_deref().map_or_else(|| format!("uid-{number}"), Into::into).into();
        if seen.insert((&*kind.kind, namespace, name)) {
            applied.push(Applied { object, is_new: uid.is_none() });
        }
    }
    let used = BTreeSet::from_iter(seen.iter().filter_map(|(_, namespace, _)| namespace.clone()));
    let missing =
        used.into_iter().filter(|name| !seen.contains(&("Namespace", None, name.clone())));
    applied.extend(missing.map(|name| Applied {
        object: json!({"kind": "Namespace", "metadata": {"name": name, "uid": name}}),
        is_new: true,
    }));
    applied
}

/// The JSON of each object, by kind and UID.
#[derive(Default)]
struct World(BTreeMap<String, BTreeMap<String, String>>);

impl Cluster for World {
    fn list(&self, kind: &str) -> impl Iterator<Item = String> {
        self.0.get(kind).into_iter().flat_map(BTreeMap::values).cloned()
    }
}

impl World {
    fn at(time: Time, applied: &[Applied]) -> Self {
        let (mut world, mut workloads, mut controllers) = (Self::default(), 0.., 0..);
        let is_chosen = |turn: Option<usize>| turn.is_some_and(|it| it.is_multiple_of(CHANGED));
        for Applied { object, is_new } in applied {
            let (mut object, mut revision) = (object.clone(), 1);
            if let Some(image) = first_image(&mut object)
                && is_chosen(workloads.next())
                && time >= Time::Rollout
            {
                image.push_str("-next");
                revision += 1;
            }
            let generation = object["metadata"]["generation"].as_u64().unwrap_or_default();
            object["metadata"]["generation"] = generation.saturating_add(revision).into();
            let kind = object["kind"].as_str().unwrap_or_default();
            if *is_new && matches!(kind, "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
            {
                let is_restarted = is_chosen(controllers.next()) && time >= Time::Restart;
                for owned in owned_by(&object, revision, is_restarted) {
                    world.add(time, owned);
                }
            }
            world.add(time, object);
        }
        world
    }

    fn add(&mut self, time: Time, mut object: Value) {
        let has_changed = time >= Time::Status;
        object["metadata"]["resourceVersion"] = if has_changed { "2" } else { "1" }.into();
        if let Some(status) =
            object.as_object_mut().map(|it| it.entry("status").or_insert(json!({})))
            && let Some(status) = status.as_object_mut()
        {
            status.insert("observedGeneration".into(), u8::from(has_changed).into());
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let of_kind = self.0.entry(text(&object["kind"])).or_default();
        of_kind.insert(text(&object["metadata"]["uid"]), object.to_string());
    }

    fn changes_since(&self, before: &Self, kind: &str) -> impl Iterator<Item = Change> {
        let (old, new) = (before.0.get(kind), &self.0[kind]);
        let gone = old.into_iter().flatten().filter(|(uid, _)| !new.contains_key(*uid));
        let changed =
            new.iter().filter(move |(uid, json)| old.and_then(|it| it.get(*uid)) != Some(json));
        let gone = gone.map(|(_, json)| Change::Deleted(json.as_str().into()));
        gone.chain(changed.map(|(_, json)| Change::Applied(json.as_str().into())))
    }
}

fn first_image(object: &mut Value) -> Option<&mut String> {
    let specs = ["/spec/jobTemplate/spec/template/spec", "/spec/template/spec", "/spec"];
    let mut places = specs.into_iter().map(|spec| format!("{spec}/containers/0/image"));
    let place = places.find(|place| object.pointer(place).is_some())?;
    match object.pointer_mut(&place)? {
        Value::String(image) => Some(image),
        _ => None,
    }
}

/// A controller's Pods and, for a Deployment, the ReplicaSet between.
fn owned_by(controller: &Value, revision: u64, is_restarted: bool) -> Vec<Value> {
    let template = &controller["spec"]["template"];
    let child = |owner: &Value, kind: &str, suffix: &str, spec: &Value| {
        let own = &owner["metadata"];
        let suffixed = |key| format!("{}-{suffix}", own[key].as_str().unwrap_or_default());
        let reference = json!({"apiVersion": "apps/v1", "kind": owner["kind"], "name": own["name"],
            "uid": own["uid"], "controller": true});
        json!({"kind": kind, "spec": spec, "metadata": {
            "name": suffixed("name"), "uid": suffixed("uid"), "namespace": own["namespace"],
            "labels": template["metadata"]["labels"], "ownerReferences": [reference],
            "annotations": template["metadata"]["annotations"],
        }})
    };
    let replica_set = (controller["kind"] == "Deployment").then(|| {
        let spec = json!({"replicas": PODS_EACH, "template": template});
        child(controller, "ReplicaSet", &format!("r{revision}"), &spec)
    });
    let owner = replica_set.as_ref().unwrap_or(controller);
    let first = if is_restarted { PODS_EACH } else { 0 };
    let pod = |number| child(owner, "Pod", &format!("p{revision}{number}"), &template["spec"]);
    let mut owned = Vec::from_iter((first..first + PODS_EACH).map(pod));
    owned.extend(replica_set);
    owned
}
