//! Which watches run, what each is for, and what each has listed.

use std::collections::BTreeMap;

use ahash::AHashSet;
use kubesift_engine::WORKLOAD_KINDS;

use super::Id;
use super::fleet::Part;
use crate::api::{ApiKind, Selection, WatchId};
use crate::nodes::{JOB, NODE, POD};
use crate::reports::{REPORT_KINDS, ReportKind, compliance};
use crate::settings::{AUDIT_CONFIG_MAP, POLICIES_CONFIG_MAP, STARTUP_CONFIG_MAP, Settings};

static EXCEPTION_KINDS: [ApiKind; 2] = ApiKind::EXCEPTIONS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchCommand {
    Start(WatchId, Selection),
    Stop(WatchId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Role {
    AuditConfig,
    Policies,
    Exceptions(&'static ApiKind),
    Namespaces,
    Reports(&'static ReportKind),
    /// Objects to audit, or their owners.
    Objects(ApiKind),
    Fleet(Part),
    /// ClusterComplianceReports.
    Standards,
    /// CRDs, from when a kind to audit is first found missing.
    Definitions,
}

impl Role {
    /// Whether a snapshot is made from what it watches.
    pub fn is_policy(&self) -> bool {
        matches!(self, Self::AuditConfig | Self::Policies | Self::Exceptions(_) | Self::Standards)
    }

    /// Whether other kinds' reports would be wrong without it, so that a passing fault is worth
    /// waiting out.
    pub fn is_essential(&self) -> bool {
        match self {
            Self::Objects(kind) => WORKLOAD_KINDS.contains(&&*kind.kind),
            Self::Fleet(part) => *part == Part::Settings,
            Self::Reports(_) | Self::Standards | Self::Definitions => false,
            Self::AuditConfig | Self::Policies | Self::Exceptions(_) | Self::Namespaces => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// Its first list has not ended.
    Waiting,
    Listed,
    /// It cannot be listed, and nothing waits for it.
    Failed,
}

#[derive(Debug)]
pub(super) struct Watch {
    pub role: Role,
    pub selection: Selection,
    pub progress: Progress,
    pub members: AHashSet<Id>,
    /// During a list, the members that it has not shown yet.
    pub unseen: Option<AHashSet<Id>>,
}

#[derive(Debug, Default)]
pub(super) struct Watches {
    running: BTreeMap<WatchId, Watch>,
    started: u32,
    commands: Vec<WatchCommand>,
}

impl Watches {
    /// Starts those that do not depend on a snapshot.
    pub fn start_fixed(&mut self, settings: &Settings) {
        if !settings.audit_enabled {
            return;
        }
        let own = |kind: &ApiKind| Selection::new(kind, Some(&settings.namespace));
        let config_map =
            |name: &str| Selection { name: Some(name.into()), ..own(&ApiKind::CONFIG_MAP) };
        self.start(Role::AuditConfig, config_map(AUDIT_CONFIG_MAP));
        self.start(Role::Policies, config_map(POLICIES_CONFIG_MAP));
        if settings.collects_nodes() {
            self.start(Role::Fleet(Part::Settings), config_map(STARTUP_CONFIG_MAP));
            for (part, kind) in [(Part::Nodes, &NODE), (Part::Jobs, &JOB), (Part::Pods, &POD)] {
                self.start(Role::Fleet(part), own(kind));
            }
        }
        if settings.compliance_enabled {
            self.start(Role::Standards, own(&compliance::KIND));
        }
        let selection = |kind| Selection::new(kind, settings.sole_namespace());
        for kind in &EXCEPTION_KINDS {
            self.start(Role::Exceptions(kind), selection(kind));
        }
        self.start(Role::Namespaces, Selection::new(&ApiKind::NAMESPACE, None));
        for kind in &REPORT_KINDS {
            if settings.flags.report_formats.contains(&kind.format) {
                self.start(Role::Reports(kind), selection(&kind.api));
            }
        }
    }

    /// Starts a watch. One that has the same role is replaced, and so listed again.
    pub fn start(&mut self, role: Role, selection: Selection) {
        let members = self.stop(&role);
        let id = WatchId(self.started);
        self.started += 1;
        self.commands.push(WatchCommand::Start(id, selection.clone()));
        let watch = Watch { role, selection, progress: Progress::Waiting, members, unseen: None };
        self.running.insert(id, watch);
    }

    /// Stops a watch, and gives its members.
    pub fn stop(&mut self, role: &Role) -> AHashSet<Id> {
        let stopped = self.running.extract_if(.., |_, watch| watch.role == *role).next();
        let Some((id, watch)) = stopped else { return AHashSet::new() };
        self.commands.push(WatchCommand::Stop(id));
        watch.members
    }

    pub fn take_commands(&mut self) -> Vec<WatchCommand> {
        std::mem::take(&mut self.commands)
    }

    /// None for a watch that was stopped, whose last changes may still arrive.
    pub fn get_mut(&mut self, id: WatchId) -> Option<&mut Watch> {
        self.running.get_mut(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Watch> {
        self.running.values()
    }

    pub fn is_listed(&self, role: &Role) -> bool {
        self.iter().any(|watch| watch.role == *role && watch.progress == Progress::Listed)
    }

    /// None if objects of this kind are not watched.
    pub fn progress_of(&self, kind: &str) -> Option<Progress> {
        self.object_kinds().find(|(own, _)| own.kind == kind).map(|(_, progress)| progress)
    }

    /// The kinds whose objects are watched, and how far each has come.
    pub fn object_kinds(&self) -> impl Iterator<Item = (&ApiKind, Progress)> {
        self.iter().filter_map(|watch| match &watch.role {
            Role::Objects(kind) => Some((kind, watch.progress)),
            _ => None,
        })
    }

    /// Notes a member that we made ourselves, so that a list can show that it has gone again.
    pub fn add_member(&mut self, role: &Role, id: Id) {
        if let Some(watch) = self.running.values_mut().find(|watch| watch.role == *role) {
            watch.members.insert(id);
        }
    }
}
