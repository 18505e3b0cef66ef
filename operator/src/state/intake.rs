//! Takes in a watch's changes: reduces each object on all threads, then files it.

use kubesift_engine::Resource;
use kubesift_engine::policies_config::PoliciesConfig;
use kubesift_engine::value::Arena;
use rayon::prelude::*;

use super::fleet::{Part, Piece};
use super::ledger::{Address, Sighting};
use super::objects::{Namespace, Reduced};
use super::policy::ExceptionObject;
use super::statuses::Status;
use super::watches::{Progress, Role};
use super::{FEW, Id, State, Target};
use crate::api::{ApiKind, Change, WatchId};
use crate::nodes::job::{Job, Record, Run};
use crate::nodes::{Node, Placement};
use crate::queue::Priority;
use crate::reports::Stored;
use crate::reports::compliance::Standard;
use crate::settings::{Data, config_map_data};

/// Fewer objects than this are not worth handing to another thread.
pub(super) const OBJECTS_PER_TASK: usize = 32;

/// What is kept of an object.
enum Arrival {
    AuditConfig(Data),
    Policies(PoliciesConfig),
    Exception(ExceptionObject, Status),
    Namespace(Namespace),
    Report(Address, Stored, Option<Box<Record>>),
    Object(Reduced),
    Fleet(Box<Piece>),
    Standard(Box<Standard>),
    /// None while the kind is not served.
    Definition(Option<ApiKind>),
}

impl State {
    /// Notes what a watch has seen. [`State::settle`] acts on it.
    pub fn apply(&mut self, watch_id: WatchId, changes: Vec<Change>) {
        let Some(watch) = self.watches.get_mut(watch_id) else { return };
        let (role, kind) = (watch.role.clone(), watch.selection.kind.clone());
        let arrivals: Vec<_> = (changes.par_iter().with_min_len(OBJECTS_PER_TASK))
            .map_init(Arena::new, |arena, change| {
                let (Change::Applied(json) | Change::Deleted(json)) = change else { return None };
                arena.reset();
                self.reduce(&role, &kind, json, arena)
            })
            .collect();

        for (change, arrival) in changes.into_iter().zip(arrivals) {
            let Some(watch) = self.watches.get_mut(watch_id) else { return };
            let mut gone = Vec::new();
            match (change, arrival) {
                (Change::Listing, _) => watch.unseen = Some(watch.members.clone()),
                (Change::Applied(_), Some((id, arrival))) => {
                    watch.members.insert(id);
                    let in_list = watch.unseen.as_mut().map(|unseen| unseen.remove(&id)).is_some();
                    let is_new = watch.progress == Progress::Listed && self.is_ready();
                    self.put(id, arrival, in_list, is_new);
                }
                (Change::Deleted(_), Some((id, Arrival::Report(_, last, _)))) => {
                    if self.ledger.remove(id, Some(&last)) {
                        watch.members.remove(&id);
                        self.due.push((Target::Report(id), Priority::Fresh));
                    }
                }
                (Change::Deleted(_), Some((id, _))) => {
                    watch.members.remove(&id);
                    gone.push(id);
                }
                (Change::Listed, _) => {
                    gone.extend(watch.unseen.take().into_iter().flatten());
                    gone.iter().for_each(|id| _ = watch.members.remove(id));
                    if std::mem::replace(&mut watch.progress, Progress::Listed) == Progress::Failed
                    {
                        self.availability_changed(&role);
                    }
                }
                (Change::Failed(error), _) => {
                    let is_waited_out = error.is_passing() && role.is_essential();
                    if !is_waited_out && watch.progress != Progress::Failed {
                        watch.progress = Progress::Failed;
                        // What we can no longer follow must not go on excepting.
                        if let Role::Exceptions(_) = role {
                            gone.extend(watch.members.drain());
                        }
                        self.availability_changed(&role);
                    }
                }
                (Change::Applied(_) | Change::Deleted(_), None) => {}
            }
            for id in gone {
                self.remove(&role, id);
            }
        }
    }

    /// None for an object that is none of our concern.
    fn reduce(
        &self,
        role: &Role,
        kind: &ApiKind,
        json: &str,
        arena: &Arena,
    ) -> Option<(Id, Arrival)> {
        let object = kind.read_cut(json, arena).map_err(|fault| tracing::warn!("{fault}")).ok()?;
        let resource = Resource::of(object);
        let namespace = resource.namespace.as_deref();
        let by_name = Id::new(namespace, &resource.name);
        Some(match role {
            Role::AuditConfig => (by_name, Arrival::AuditConfig(config_map_data(object))),
            Role::Policies => (by_name, Arrival::Policies(PoliciesConfig::of_object(object))),
            Role::Fleet(part) => {
                let name = resource.name.clone();
                let piece = match part {
                    Part::Settings => Piece::Settings(Placement::of(&config_map_data(object))),
                    Part::Nodes => Piece::Node(Node::of(object, resource)),
                    Part::Jobs => Piece::Job(Job::of(object, &resource)?),
                    Part::Pods => Piece::Run(Run::of(object, resource)?),
                };
                (piece.id(&name), Arrival::Fleet(piece.into()))
            }
            Role::Standards => {
                (by_name, Arrival::Standard(Standard::of(object, resource, arena).into()))
            }
            Role::Definitions => {
                let (kind, is_served) = ApiKind::defined_by(json)?;
                (by_name, Arrival::Definition(is_served.then_some(kind)))
            }
            _ if !self.settings.selects(namespace) => return None,
            Role::Namespaces => (by_name, Arrival::Namespace(Namespace::of(object, resource))),
            Role::Exceptions(kind) => {
                let status = Status::of(object, kind, &resource);
                (by_name, Arrival::Exception(ExceptionObject::of(object, resource, arena), status))
            }
            Role::Reports(kind) => {
                let address = Address { kind, namespace: resource.namespace, name: resource.name };
                let stored = Stored::of(object, kind, &self.settings, arena);
                let is_of_use = kind.is_for_nodes() && self.settings.collects_nodes();
                let record = is_of_use.then(|| Record::of(object)).flatten();
                (address.id(), Arrival::Report(address, stored, record.map(Box::new)))
            }
            Role::Objects(kind) => {
                let id = Id::new(namespace, resource.uid.as_deref()?);
                let kept = self.objects.kept(kind)?;
                (id, Arrival::Object(Reduced::of(object, resource, kept, &self.settings, arena)))
            }
        })
    }

    /// `is_new` says that an unknown object was made while we looked on.
    fn put(&mut self, id: Id, arrival: Arrival, in_list: bool, is_new: bool) {
        let priority = if in_list { Priority::Bulk } else { Priority::Fresh };
        match arrival {
            Arrival::AuditConfig(data) => self.sources.set_audit_config(data),
            Arrival::Policies(policies) => self.sources.set_policies(policies),
            Arrival::Exception(exception, status) => {
                let is_edit = self.sources.set_exception(id, Some(exception));
                self.statuses.put(id, status, is_edit && !in_list);
            }
            Arrival::Namespace(namespace) => {
                self.objects.set_namespace(id, Some(namespace));
                self.publish_namespace(id);
            }
            Arrival::Fleet(piece) => self.fleet.put(id, *piece),
            Arrival::Standard(stored) => self.set_standard(id, Some(*stored), in_list),
            Arrival::Definition(kind) => self.set_definition(id, kind),
            Arrival::Report(address, stored, record) => {
                if let Some(record) = record {
                    self.fleet.restore(*record, in_list);
                }
                let sighting = if in_list { Sighting::Listed } else { Sighting::Newer };
                self.ledger.put(address, stored, sighting);
                self.due.push((Target::Report(id), priority));
            }
            Arrival::Object(reduced) => {
                self.objects.put(id, reduced, priority, is_new);
                self.publish_object(id);
            }
        }
    }

    pub(super) fn remove(&mut self, role: &Role, id: Id) {
        match role {
            Role::AuditConfig => self.sources.set_audit_config(Data::new()),
            Role::Policies => self.sources.set_policies(PoliciesConfig::default()),
            Role::Fleet(part) => self.fleet.remove(*part, id),
            Role::Standards => self.set_standard(id, None, true),
            Role::Definitions => self.set_definition(id, None),
            Role::Exceptions(_) => {
                self.sources.set_exception(id, None);
                self.statuses.remove(id);
            }
            Role::Namespaces => {
                self.objects.set_namespace(id, None);
                self.publish_namespace(id);
            }
            Role::Reports(_) => {
                self.ledger.remove(id, None);
                self.due.push((Target::Report(id), Priority::Bulk));
            }
            Role::Objects(_) => {
                let reports = self.objects.remove(id).into_iter().flatten();
                self.redraft.extend(reports.map(|subject| (subject, Priority::Fresh)));
                self.publish_object(id);
            }
        }
    }

    /// A watch has begun to fail, or works again.
    fn availability_changed(&mut self, role: &Role) {
        self.fleet.review_all();
        self.standards.touch();
        match role {
            Role::Standards => {
                let all = self.standards.ids().map(Target::Compliance);
                self.due.extend(all.map(|target| (target, FEW)));
            }
            Role::Policies => self.sources.touch(true),
            Role::Reports(_) | Role::AuditConfig => self.review_reports(),
            Role::Namespaces | Role::Objects(_) => {
                self.objects.mark_all(false);
                self.review_reports();
            }
            Role::Exceptions(_) | Role::Fleet(_) | Role::Definitions => {}
        }
    }
}
