//! A cluster in a map, and a driver that runs the state against it until nothing is left to do.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value as Json, json};

use crate::api::{ApiError, ApiKind, Change, Method, Selection, WatchId};
use crate::events::Event;
use crate::nodes::NODE;
use crate::reports::{REPORT_KINDS, compliance};
use crate::settings::{Flags, Settings};
use crate::state::{Files, State, WatchCommand};

/// A custom kind, which discovery does not show.
pub const WIDGET: ApiKind = ApiKind::namespaced("example.com/v1", "Widget", "widgets");

pub struct World {
    pub state: State,
    pub now: Timestamp,
    /// The kinds that may not be listed.
    pub forbidden: Vec<&'static str>,
    /// Alters every report on its way in, as an admission webhook may.
    pub mutate: fn(&mut Json),
    /// All that has been announced.
    pub events: Vec<Event>,
    settings: Arc<Settings>,
    watches: BTreeMap<WatchId, Selection>,
    /// The watches that have nothing to show until they list again.
    refused: BTreeMap<WatchId, Selection>,
    /// By path.
    objects: BTreeMap<String, Json>,
    version: u64,
    evaluations: u64,
}

/// What one [`World::run`] did.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub evaluations: u64,
    pub lists: usize,
    /// As in `PUT pod-web`, sorted.
    pub writes: Vec<String>,
}

fn kind_of(object: &Json) -> ApiKind {
    let reports = REPORT_KINDS.iter().map(|kind| kind.api.clone());
    let kinds = ApiKind::AUDITED.into_iter().chain(ApiKind::EXCEPTIONS).chain(reports);
    kinds
        .chain([ApiKind::NAMESPACE, NODE.clone(), compliance::KIND.clone()])
        .chain([ApiKind::DEFINITION, WIDGET])
        .find(|kind| object["kind"] == *kind.kind)
        .unwrap()
}

fn path_of(object: &Json) -> String {
    let metadata = &object["metadata"];
    kind_of(object).object_path(metadata["namespace"].as_str(), metadata["name"].as_str().unwrap())
}

fn selects(selection: &Selection, object: &Json) -> bool {
    let is = |field, wanted: &Option<String>| {
        wanted.as_ref().is_none_or(|wanted| object["metadata"][field] == **wanted)
    };
    object["kind"] == *selection.kind.kind
        && is("namespace", &selection.namespace)
        && is("name", &selection.name)
}

fn state(settings: &Arc<Settings>) -> State {
    State::new(Arc::clone(settings), Vec::new(), Files::default())
}

impl World {
    /// With the namespaces `own`, which is the operator's, `shop` and `bank`.
    pub fn new(flags: Flags) -> Self {
        let settings = Arc::new(Settings::new(flags, "own", &|_| None).unwrap());
        let mut world = Self {
            state: state(&settings),
            now: "2030-01-01T00:00:00Z".parse().unwrap(),
            forbidden: Vec::new(),
            mutate: |_| {},
            events: Vec::new(),
            settings,
            watches: BTreeMap::new(),
            refused: BTreeMap::new(),
            objects: BTreeMap::new(),
            version: 0,
            evaluations: 0,
        };
        for name in ["own", "shop", "bank"] {
            world.put(json!({"kind": "Namespace", "metadata": {"name": name}}));
        }
        world
    }

    pub fn restart(&mut self) {
        (self.state, self.evaluations) = (state(&self.settings), 0);
        self.watches.clear();
        self.refused.clear();
    }

    pub fn restart_with(&mut self, change: impl FnOnce(&mut Settings)) {
        change(Arc::make_mut(&mut self.settings));
        self.restart();
    }

    /// Creates or replaces an object, and gives it as stored.
    pub fn put(&mut self, object: Json) -> Json {
        let object = self.store(object);
        self.tell(&object, Change::Applied);
        object
    }

    /// The object of this kind and name.
    pub fn get(&self, kind: &str, name: &str) -> Option<Json> {
        let is_it = |it: &&Json| it["kind"] == kind && it["metadata"]["name"] == name;
        self.objects.values().find(is_it).cloned()
    }

    pub fn edit(&mut self, kind: &str, name: &str, change: impl FnOnce(&mut Json)) {
        let mut object = self.get(kind, name).unwrap();
        change(&mut object);
        self.put(object);
    }

    /// No garbage collector follows.
    pub fn delete(&mut self, kind: &str, name: &str) {
        let object = self.store(self.get(kind, name).unwrap());
        self.objects.remove(&path_of(&object));
        self.tell(&object, Change::Deleted);
    }

    /// Makes changes that no watch sees, after which every watch expires and lists again.
    pub fn unobserved(&mut self, change: impl FnOnce(&mut Self)) {
        let mut watches = std::mem::take(&mut self.watches);
        watches.append(&mut self.refused);
        change(self);
        watches.into_iter().for_each(|(id, selection)| self.list(id, selection));
    }

    /// Lets `seconds` pass, in steps that end at the state's own timers.
    pub fn run(&mut self, seconds: i64) -> Work {
        let end = self.now + SignedDuration::from_secs(seconds);
        let mut work = Work::default();
        loop {
            let effects = self.state.settle(self.now);
            self.events.extend(effects.events);
            if effects.watches.is_empty() && effects.due.is_empty() {
                let Some(next) = self.state.wake_at().filter(|&next| next <= end) else { break };
                assert!(next > self.now, "a timer is due and does nothing");
                self.now = next;
            }
            for command in effects.watches {
                match command {
                    WatchCommand::Stop(id) => _ = self.watches.remove(&id),
                    WatchCommand::Start(id, selection) => {
                        work.lists += 1;
                        self.list(id, selection);
                    }
                }
            }
            let mut targets = Vec::from_iter(effects.due.into_iter().map(|(target, _)| target));
            if work.lists > 0 {
                targets.extend(self.state.targets().map(|(target, _)| target));
            }
            for target in targets {
                let Some(write) = self.state.write(target, self.now) else { continue };
                let answer = self.serve(&write.method, &write.path, write.body.clone());
                self.state.written(target, &write, &answer.to_string());
                let name = answer["metadata"]["name"].as_str().unwrap();
                work.writes.push(format!("{} {name}", write.method));
                assert!(work.writes.len() < 100, "writes never end: {:?}", work.writes);
            }
        }
        self.now = end;
        let total = self.state.gauges(false).evaluations;
        work.evaluations = total - std::mem::replace(&mut self.evaluations, total);
        work.writes.sort();
        work
    }

    fn serve(&mut self, method: &Method, path: &str, mut body: Json) -> Json {
        let stored = self.objects.get(path.trim_end_matches("/status")).cloned();
        match (method.as_str(), stored) {
            ("DELETE", Some(stored)) => {
                let name = stored["metadata"]["name"].as_str().unwrap();
                self.delete(stored["kind"].as_str().unwrap(), name);
                stored
            }
            ("PATCH", Some(mut stored)) if !path.ends_with("/status") => {
                stored["spec"]["compliance"] = body["spec"]["compliance"].take();
                self.put(stored)
            }
            (_, Some(mut stored)) if path.ends_with("/status") => {
                stored["status"] = body["status"].take();
                self.put(stored)
            }
            _ => {
                let version =
                    |it: Option<&Json>| it.map(|it| it["metadata"]["resourceVersion"].clone());
                let expected = version(Some(&body).filter(|_| method == Method::PUT));
                assert_eq!(version(self.objects.get(&path_of(&body))), expected, "a conflict");
                (self.mutate)(&mut body);
                self.put(body)
            }
        }
    }

    fn store(&mut self, mut object: Json) -> Json {
        self.version += 1;
        let former = self.objects.get(&path_of(&object));
        let metadata = former.map_or(&Json::Null, |former| &former["metadata"]);
        let has_new_spec = former.is_none_or(|former| former["spec"] != object["spec"]);
        let generation = metadata["generation"].as_u64().unwrap_or(0) + u64::from(has_new_spec);
        let uid = metadata["uid"].as_str().map_or(format!("uid-{}", self.version), str::to_owned);
        object["metadata"]["uid"] = uid.into();
        object["metadata"]["generation"] = generation.into();
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        object["apiVersion"] = json!(kind_of(&object).api_version);
        self.objects.insert(path_of(&object), object.clone());
        object
    }

    fn tell(&mut self, object: &Json, change: fn(Box<str>) -> Change) {
        for (&id, _) in self.watches.iter().filter(|(_, selection)| selects(selection, object)) {
            self.state.apply(id, vec![change(object.to_string().into())]);
        }
    }

    fn list(&mut self, id: WatchId, selection: Selection) {
        if self.forbidden.contains(&&*selection.kind.kind) {
            let mut error = ApiError::default();
            error.code = Some(403);
            self.refused.insert(id, selection);
            return self.state.apply(id, vec![Change::Failed(error)]);
        }
        let selected = self.objects.values().filter(|object| selects(&selection, object));
        let selected = selected.map(|object| Change::Applied(object.to_string().into()));
        let changes = [Change::Listing].into_iter().chain(selected).chain([Change::Listed]);
        self.state.apply(id, changes.collect());
        self.watches.insert(id, selection);
    }
}
