//! Decides one request. It does no I/O, has no clock and waits for nothing.

use ahash::{AHashMap, AHashSet};
use jiff::Timestamp;
use kubesift_engine::checks::{CheckFailure, Evaluation};
use kubesift_engine::exceptions::{Lineage, MatchOptions, Matcher, Object};
use kubesift_engine::value::{Arena, Value};
use kubesift_engine::{Catalog, Check, Finding, Labels, Resource};

use super::review::{Operation, Request};
use super::wording::{self, Objection};
use super::{Mode, Rules, template};
use crate::settings::Settings;
use crate::state::{Owner, Policy, View};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// With these warnings.
    Admit(Vec<String>),
    Refuse {
        message: String,
        doubt: Option<Doubt>,
    },
    /// Checks, exceptions or owners have not been listed yet.
    NotReady,
}

/// Why a refusal may be due only to our watches, which run a little behind the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// We have not seen the controller's object, or a namespace whose labels matter.
    Unseen,
    /// The controller may be acting on a newer state of its object than ours.
    Outdated,
}

pub(super) struct Judge {
    pub rules: Rules,
    pub settings: Settings,
}

/// One request's use of one snapshot.
struct Hearing<'a> {
    judge: &'a Judge,
    policy: &'a Policy,
    arena: &'a Arena,
    now: Timestamp,
}

impl Judge {
    pub fn decide(&self, request: &Request<'_>, view: &View, now: Timestamp) -> Verdict {
        if !request.is_edit() || !self.settings.selects(request.namespace()) {
            return Verdict::Admit(Vec::new());
        }
        if request.is_core_kind("Secret") {
            return Verdict::unchecked("it reads no Secret");
        }
        match (view.policy(), self.rules.mode) {
            (Some(policy), _) => {
                let arena = Arena::new();
                Hearing { judge: self, policy: &policy, arena: &arena, now }.decide(request, view)
            }
            (None, Mode::Warn) => Verdict::unchecked("it is still starting"),
            (None, Mode::Deny) => Verdict::NotReady,
        }
    }
}

impl Verdict {
    fn unchecked(reason: &str) -> Self {
        Self::Admit(vec![wording::unchecked(reason)])
    }
}

impl<'a> Hearing<'a> {
    fn decide(&self, request: &Request<'_>, view: &View) -> Verdict {
        let Rules { mode, controllers, .. } = &self.judge.rules;
        let is_create = request.operation == Operation::Create;
        let Some(object) = request.object(self.arena) else {
            // Nesting must not hide a change, nor trap an object that is stored like that.
            let reason = "it nests too deeply";
            return if *mode == Mode::Deny && (is_create || request.old_object(self.arena).is_some())
            {
                Verdict::Refuse { message: wording::unchecked(reason), doubt: None }
            } else {
                Verdict::unchecked(reason)
            };
        };
        let Evaluation { mut findings, failures } = self.evaluate(object);
        let resource = Resource::of(object);
        // Whoever creates an object writes its owner references, so only a controller's are true.
        let is_controller = controllers.iter().any(|user| user == request.requester());
        let claim = resource.controller.as_ref().filter(|_| is_controller);
        let is_owned = claim.is_some();
        if is_owned {
            findings.retain(|it| !self.policy.exceptions().is_injected_token(it));
        } else if !is_create {
            self.spare_stored_token(&mut findings, &resource, request, view);
        }
        let (catalog, unloaded) = (self.policy.checks().catalog(), self.policy.unloaded().iter());
        let unloaded = unloaded.filter(|(check, _)| check.applies_to(&resource.kind));
        let mut said = Vec::from_iter(unloaded.map(|(check, why)| Objection::Broken(check, why)));
        if findings.is_empty() && failures.is_empty() && said.is_empty() {
            return Verdict::Admit(Vec::new());
        }

        let owners = if is_owned { view.owners(&resource) } else { Vec::new() };
        let of_owner = |owner: &Owner| self.evaluate(owner.value(self.arena)).findings;
        let of_owners = Vec::from_iter(owners.iter().map(of_owner));
        let labels = request.namespace().and_then(|name| view.namespace_labels(name));
        let failing = self.failing((&resource, &findings), &owners, &of_owners, labels.as_deref());
        let objection = |&index: &usize| {
            let finding: &Finding = &findings[index];
            Objection::Finding(&catalog[finding.check], finding)
        };

        // If we can never see the owner, refusing would stop its controller for good.
        if *mode == Mode::Deny && !claim.is_some_and(|owner| view.is_blind_to(&owner.kind)) {
            let (mut added, mut unrun) = (failing.clone(), Vec::from_iter(&failures));
            if let Some(of_owner) = of_owners.first() {
                unrun.clear();
                retain_added(&mut added, &findings, of_owner);
                if !added.is_empty() && request.is_core_kind("Pod") {
                    self.retain_shown_by_a_template(&mut added, &findings, object);
                }
            }
            let has_grounds = !added.is_empty() || !unrun.is_empty();
            match has_grounds.then(|| request.old_object(self.arena)).flatten() {
                Some(old) if only_lets_go(old, object) => (added, unrun) = Default::default(),
                Some(old) => {
                    let before = self.evaluate(old);
                    retain_added(&mut added, &findings, &before.findings);
                    // Otherwise an update could hide a finding by making its check fail.
                    unrun.retain(|it| before.failures.iter().all(|known| known.check != it.check));
                }
                None => {}
            }
            let mut grounds = Vec::from_iter(added.iter().map(objection));
            grounds.extend(unrun.into_iter().map(|failure| broken(catalog, failure)));
            if is_create && owners.is_empty() {
                grounds.append(&mut said);
            }
            if !grounds.is_empty() {
                let lacks_owner = is_owned && owners.is_empty();
                let lacks_labels = request.namespace().is_some()
                    && labels.is_none()
                    && self.policy.exceptions().reads().namespace_labels;
                let doubt = match lacks_owner || lacks_labels {
                    true => Some(Doubt::Unseen),
                    false => is_owned.then_some(Doubt::Outdated),
                };
                let subject = wording::Subject {
                    resource: &resource,
                    name_prefix: object.at(&["metadata", "generateName"]).and_then(Value::as_str),
                    workload: owners.last().map(Owner::resource),
                    lacks_owner,
                };
                return Verdict::Refuse { message: wording::refusal(&subject, grounds), doubt };
            }
        }
        said.extend(failures.iter().map(|failure| broken(catalog, failure)));
        said.extend(failing.iter().map(objection));
        Verdict::Admit(wording::warnings(said))
    }

    /// Drops the token's mounts that an edited Pod had already and that reports leave to its owner.
    fn spare_stored_token(
        &self,
        findings: &mut Vec<Finding>,
        resource: &Resource,
        request: &Request<'_>,
        view: &View,
    ) {
        let is_token = |finding: &Finding| self.policy.exceptions().is_injected_token(finding);
        let Some(token) = findings.iter().find(|it| is_token(it)) else { return };
        if !view.owners(resource).first().is_some_and(|it| it.resource().makes_pods_with_token()) {
            return;
        }
        let old = request.old_object(self.arena);
        let Some(old) = old.filter(|&old| Resource::of(old).controller == resource.controller)
        else {
            return;
        };
        let id = &self.policy.checks().catalog()[token.check].id;
        let before = self.policy.evaluate(old, self.now, |check| check.id == *id).findings;
        // By name, since the image is what an edit may change.
        let containers = before.iter().filter(|it| is_token(it)).flat_map(|it| &it.container);
        let stored: AHashSet<_> = containers.map(|container| &container.name).collect();
        findings.retain(|it| {
            !(is_token(it) && it.container.as_ref().is_some_and(|own| stored.contains(&own.name)))
        });
    }

    /// Keeps the `places` of those of a Pod's `findings` that its template would have too. A custom
    /// check may be written for Pods alone, and then this is its only chance to refuse.
    fn retain_shown_by_a_template(
        &self,
        places: &mut Vec<usize>,
        findings: &[Finding],
        pod: Value<'a>,
    ) {
        let Some(maker) = template::maker_of(pod, self.arena) else { return };
        let is_wanted = |check: &Check| check.builtin && self.matters(check);
        let shown = self.policy.evaluate(maker, self.now, is_wanted).findings;
        let shown: AHashSet<_> = shown.iter().map(Finding::identity).collect();
        let is_custom = |finding: &Finding| !self.policy.checks().catalog()[finding.check].builtin;
        places.retain(|&at| is_custom(&findings[at]) || shown.contains(&findings[at].identity()));
    }

    fn matters(&self, check: &Check) -> bool {
        check.severity.reaches(self.judge.rules.fail_on)
    }

    /// The findings that are severe enough to matter, each with any Rego exception that covers it.
    /// A lesser custom check runs too, since one that cannot is an objection.
    ///
    /// Nothing is cached: no two Pods are alike, and an owner's key costs about what these do.
    fn evaluate(&self, object: Value<'a>) -> Evaluation {
        let (checks, rego) = (self.policy.checks(), self.policy.exceptions().rego());
        let is_wanted = |check: &Check| !check.builtin || self.matters(check);
        let mut evaluation = self.policy.evaluate(object, self.now, is_wanted);
        let findings = &mut evaluation.findings;
        findings.retain(|finding| self.matters(&checks.catalog()[finding.check]));
        let matches = rego.matches(object, findings, self.now, &self.policy.runaways());
        rego.record(&matches, findings);
        evaluation
    }

    /// The places of the findings that no exception covers.
    fn failing(
        &self,
        (resource, findings): (&Resource, &[Finding]),
        owners: &[Owner],
        of_owners: &[Vec<Finding>],
        namespace_labels: Option<&Labels>,
    ) -> Vec<usize> {
        let owners = owners.iter().map(Owner::resource).zip(of_owners);
        let owners = owners.map(|(resource, findings)| Object { resource, file: None, findings });
        let object = Object { resource, file: None, findings };
        let lineage = Lineage { object, owners: owners.collect(), namespace_labels };
        let options = MatchOptions { from_cluster: true, ..MatchOptions::default() };
        let mut matcher = Matcher::new(self.policy.exceptions(), &options);
        let verdicts = matcher.verdicts(&lineage);
        let inherited = of_owners.iter().flatten().filter(|finding| finding.exception.is_some());
        let inherited: AHashSet<_> = inherited.map(Finding::identity).collect();
        let fails = |&index: &usize| {
            verdicts[index].exception.is_none()
                && findings[index].exception.is_none()
                && !inherited.contains(&findings[index].identity())
        };
        (0..findings.len()).filter(fails).collect()
    }
}

fn broken<'a>(catalog: &'a Catalog, failure: &'a CheckFailure) -> Objection<'a> {
    Objection::Broken(&catalog[failure.check], &failure.message)
}

/// Keeps the `places` of those `findings` that are not among the `known`. Each known one answers
/// for one only, so a second fault that looks like the first is added too.
fn retain_added(places: &mut Vec<usize>, findings: &[Finding], known: &[Finding]) {
    let mut spare = AHashMap::<_, usize>::new();
    known.iter().for_each(|finding| *spare.entry(finding.identity()).or_default() += 1);
    // Of several that look alike, the one that is worded anew is the one to name.
    let messages: AHashSet<_> = known.iter().map(|it| (it.check, &it.message)).collect();
    places.sort_by_key(|&at| !messages.contains(&(findings[at].check, &findings[at].message)));
    places.retain(|&at| match spare.get_mut(&findings[at].identity()) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    });
    places.sort_unstable();
}

/// Whether an update only removes finalizers or owners, or changes only the metadata of an object
/// that is being deleted. Deletions wait for these, so not even a check that reads them may refuse.
fn only_lets_go<'a>(old: Value<'a>, new: Value<'a>) -> bool {
    const HOLDS: [&str; 2] = ["finalizers", "ownerReferences"];
    let is_same_but_for = |keys: &[&str], old: Value<'a>, new: Value<'a>| {
        let counts =
            |entry: &(Value<'a>, _)| !entry.0.as_str().is_some_and(|it| keys.contains(&it));
        old.children().filter(counts).eq(new.children().filter(counts))
    };
    let [before, after] = [old, new].map(|it| it.field("metadata").unwrap_or(Value::Null));
    let adds_none = |list: &str| {
        let [before, after] =
            [before, after].map(|it| it.field(list).and_then(Value::as_items).unwrap_or_default());
        // Whoever removes some keeps the order of the others.
        let mut before = before.iter();
        after.iter().all(|kept| before.any(|it| it == kept))
    };
    let is_going = before.field("deletionTimestamp").is_some_and(|time| time != Value::Null);
    is_same_but_for(&["metadata"], old, new)
        && (is_going || is_same_but_for(&HOLDS, before, after) && HOLDS.into_iter().all(adds_none))
}
