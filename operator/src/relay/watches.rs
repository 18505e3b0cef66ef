//! Follows every report kind of trivy-operator's group, for as long as its CRD is installed.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use crate::api::{Api, ApiKind, Change, Changes, Selection, WatchId};

const GROUP: &str = "aquasecurity.github.io";

static DEFINITIONS: ApiKind = ApiKind::DEFINITION;

/// A running watch, which ends when this is dropped.
struct Watch {
    id: WatchId,
    task: AbortHandle,
    is_failing: bool,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Followed {
    kind: ApiKind,
    watch: Option<Watch>,
    /// False from the start of a list of CRDs until the list shows this one.
    is_listed: bool,
}

pub(super) struct Watches {
    api: Api,
    /// The only namespace to watch, if there is one.
    namespace: Option<String>,
    definitions: Option<Watch>,
    /// By plural.
    kinds: BTreeMap<Arc<str>, Followed>,
    started: u32,
    sender: mpsc::Sender<Changes>,
    pub changes: mpsc::Receiver<Changes>,
}

impl Watches {
    /// Nothing is watched yet. The kinds in `served` are followed even if CRDs cannot be listed.
    pub fn new(api: Api, namespace: Option<&str>, served: &[ApiKind]) -> Self {
        let kinds = served.iter().filter(|kind| is_report(kind)).map(|kind| {
            (
                Arc::from(&*kind.plural),
                Followed { kind: kind.clone(), watch: None, is_listed: true },
            )
        });
        let (sender, changes) = mpsc::channel(1);
        let (namespace, kinds) = (namespace.map(str::to_owned), kinds.collect());
        Self { api, namespace, definitions: None, kinds, started: 0, sender, changes }
    }

    pub fn kind(&self, plural: &str) -> Option<&ApiKind> {
        self.kinds.get(plural).map(|followed| &followed.kind)
    }

    /// The resources that cannot be listed.
    pub fn unlisted(&self) -> Vec<String> {
        let all = self.kinds.values().map(|followed| (&followed.kind, &followed.watch));
        let failing = all.chain([(&DEFINITIONS, &self.definitions)]);
        let failing = failing.filter(|(_, watch)| watch.as_ref().is_some_and(|it| it.is_failing));
        failing.map(|(kind, _)| kind.resource()).collect()
    }

    pub fn stop(&mut self) {
        self.definitions = None;
        self.kinds.values_mut().for_each(|followed| followed.watch = None);
    }

    /// Lists everything anew, and follows it.
    pub fn restart(&mut self) {
        self.definitions = Some(self.start(&DEFINITIONS));
        for followed in std::mem::take(&mut self.kinds).into_values() {
            self.follow(followed.kind);
        }
    }

    /// The changes to reports, by plural, that these changes mean.
    pub fn sort(&mut self, (id, changes): Changes) -> Vec<(Arc<str>, Vec<Change>)> {
        let reports = self.kinds.iter_mut().map(|(plural, it)| (Some(plural), &mut it.watch));
        // The last changes of a watch that was stopped may still arrive.
        let found = reports
            .chain([(None, &mut self.definitions)])
            .find_map(|(plural, it)| Some((plural, it.as_mut().filter(|it| it.id == id)?)));
        let Some((plural, watch)) = found else { return Vec::new() };
        watch.is_failing = matches!(changes.last(), Some(Change::Failed(_)));
        if let Some(plural) = plural {
            return vec![(Arc::clone(plural), changes)];
        }
        // A CRD's reports go with it, and their own watch may not have said so yet.
        let removed = changes.into_iter().flat_map(|change| self.take_definition(change));
        removed.map(|plural| (plural, vec![Change::Listing, Change::Listed])).collect()
    }

    /// Gives the plurals of the kinds that no longer exist.
    fn take_definition(&mut self, change: Change) -> Vec<Arc<str>> {
        match change {
            Change::Listing => self.kinds.values_mut().for_each(|it| it.is_listed = false),
            Change::Listed => {
                return self.kinds.extract_if(.., |_, it| !it.is_listed).map(|it| it.0).collect();
            }
            Change::Applied(json) => {
                let Some((kind, is_served)) = report_kind(&json) else { return Vec::new() };
                match self.kinds.get_mut(&*kind.plural) {
                    Some(known) if known.kind == kind || !is_served => known.is_listed = true,
                    _ if is_served => self.follow(kind),
                    _ => {}
                }
            }
            Change::Deleted(json) => {
                let known =
                    report_kind(&json).and_then(|it| self.kinds.remove_entry(&*it.0.plural));
                return Vec::from_iter(known.map(|(plural, _)| plural));
            }
            Change::Failed(_) => {}
        }
        Vec::new()
    }

    fn follow(&mut self, kind: ApiKind) {
        let watch = Some(self.start(&kind));
        self.kinds.insert(Arc::from(&*kind.plural), Followed { kind, watch, is_listed: true });
    }

    fn start(&mut self, kind: &ApiKind) -> Watch {
        self.started += 1;
        let (id, namespace) = (WatchId(self.started), self.namespace.as_deref());
        let selection = Selection { has_large_objects: true, ..Selection::new(kind, namespace) };
        let follow = self.api.clone().follow(selection, id, self.sender.clone());
        Watch { id, task: tokio::spawn(follow).abort_handle(), is_failing: false }
    }
}

fn is_report(kind: &ApiKind) -> bool {
    kind.group() == GROUP && kind.kind.ends_with("Report")
}

/// The kind of report that a CRD defines, if it does, and whether the server serves it yet.
fn report_kind(definition: &str) -> Option<(ApiKind, bool)> {
    ApiKind::defined_by(definition).filter(|(kind, _)| is_report(kind))
}
