//! Verdicts, on a state that is fed by a cluster in a map.

use std::sync::Arc;

use kubesift_engine::Severity;
use kubesift_engine::rego::SourceFile;
use serde_json::{Value as Json, json};

use super::review::Request;
use super::verdict::{Doubt, Judge, Verdict};
use super::{CONTROLLERS, Mode, Rules};
use crate::settings::{Flags, Settings};
use crate::state::tests::world::World;
use crate::state::tests::{container, exception, with_token, workload};
use crate::state::{Files, View};

const USER: &str = "someone";
const CONTROLLER: &str = CONTROLLERS[0];
const CLEAN: Verdict = Verdict::Admit(Vec::new());

struct Court {
    world: World,
    view: Arc<View>,
    judge: Judge,
}

impl Court {
    /// Nothing is listed yet.
    fn starting() -> Self {
        let (mut world, view) = (World::new(Flags::default()), Arc::new(View::default()));
        world.state.publish_to(Arc::clone(&view));
        let controllers = CONTROLLERS.map(str::to_owned).into();
        let rules = Rules { mode: Mode::Deny, fail_on: Severity::High, controllers };
        let excluded = |name: &str| name.ends_with("EXCLUDE_NAMESPACES").then(|| "ci".to_owned());
        let settings = Settings::new(Flags::default(), "own", &excluded).unwrap();
        Self { world, view, judge: Judge { rules, settings } }
    }

    fn new() -> Self {
        let mut court = Self::starting();
        court.world.run(1);
        court
    }

    /// With one more check, which is high, and a Rego exception for it.
    fn with_rego(check: &str, exception: Option<&str>) -> Self {
        let header = "# METADATA\n# custom: {id: OWN-1, severity: HIGH}\npackage own\n";
        let mut files = Files::default();
        files.checks.modules.push(SourceFile::new("own.rego", format!("{header}{check}")));
        files
            .exceptions
            .extend(exception.map(|text| SourceFile::new("except.rego", text.to_owned())));
        let mut court = Self::starting();
        court.world.state.set_files(files);
        court.world.run(1);
        court
    }

    fn store(&mut self, object: Json) -> Json {
        let stored = self.world.put(object);
        self.world.run(1);
        stored
    }

    fn except(&mut self, matching: Json) {
        self.store(exception(None, "*", matching));
    }

    fn ask(&self, request: Json) -> Verdict {
        let body = review(request);
        self.judge.decide(&Request::parse(body.as_bytes()).unwrap(), &self.view, self.world.now)
    }

    fn create(&self, user: &str, object: &Json) -> Verdict {
        self.ask(request(user, object, None))
    }

    fn update(&self, old: &Json, change: impl FnOnce(&mut Json)) -> Verdict {
        let mut new = old.clone();
        change(&mut new);
        self.ask(request(USER, &new, Some(old)))
    }
}

impl Verdict {
    #[track_caller]
    fn refusal(self) -> String {
        let Self::Refuse { message, .. } = self else { panic!("not refused: {self:?}") };
        message
    }

    #[track_caller]
    fn doubt(self) -> Option<Doubt> {
        let Self::Refuse { doubt, .. } = self else { panic!("not refused: {self:?}") };
        doubt
    }

    #[track_caller]
    fn warnings(self) -> Vec<String> {
        match self {
            Self::Admit(warnings) if !warnings.is_empty() => warnings,
            other => panic!("not warned about: {other:?}"),
        }
    }
}

fn review(request: Json) -> String {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}

fn request(user: &str, object: &Json, old: Option<&Json>) -> Json {
    let group = match object["kind"].as_str() {
        Some("Deployment" | "ReplicaSet") => "apps",
        Some("Role") => "rbac.authorization.k8s.io",
        _ => "",
    };
    json!({
        "uid": "7",
        "kind": {"group": group, "version": "v1", "kind": object["kind"]},
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "namespace": object["metadata"]["namespace"],
        "userInfo": {"username": user},
        "object": object,
        "oldObject": old,
    })
}

fn with(mut object: Json, key: &str, value: impl Into<Json>) -> Json {
    object[key] = value.into();
    object
}

/// A privileged one.
fn pod() -> Json {
    workload("Pod", "lone", None)
}

fn sound_pod() -> Json {
    let mut pod = pod();
    pod["spec"]["containers"][0]["securityContext"] = json!({"readOnlyRootFilesystem": true});
    pod
}

/// The exception that a refusal proposes.
fn proposed(refusal: &str) -> Json {
    let spec = refusal.rsplit_once("`spec`: ").unwrap().1;
    with(exception(None, "", Json::Null), "spec", spec.parse::<Json>().unwrap())
}

#[test]
fn a_refusal_names_check_container_and_field_and_an_exception_that_works() {
    let mut court = Court::new();
    assert_eq!(court.create(USER, &sound_pod()), CLEAN);
    let refusal = court.create(USER, &pod()).refusal();
    let line = refusal.lines().find(|line| line.starts_with("- KSV-0017 (HIGH)")).unwrap();
    assert!(line.contains("container `app` at spec.containers[0].securityContext.privileged: "));
    assert_eq!(court.ask(with(request(USER, &pod(), None), "dryRun", true)).refusal(), refusal);

    court.store(proposed(&refusal));
    assert_eq!(court.create(USER, &pod()), CLEAN);
    court.create(USER, &workload("Pod", "other", None)).refusal();
}

#[test]
fn the_mode_and_the_threshold_decide_what_is_said() {
    let mut court = Court::new();
    court.judge.rules.mode = Mode::Warn;
    let warnings = court.create(USER, &pod()).warnings();
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| &it[..8])), ["KSV-0014", "KSV-0017"]);
    court.judge.rules.fail_on = Severity::Critical;
    assert_eq!(court.create(USER, &pod()), CLEAN);
    court.judge.rules = Rules { mode: Mode::Deny, fail_on: Severity::Low, ..court.judge.rules };
    court.create(USER, &sound_pod()).refusal();
}

#[test]
fn nothing_is_clean_before_the_lists_end_and_no_delete_waits_for_them() {
    let mut court = Court::starting();
    assert_eq!(court.create(USER, &sound_pod()), Verdict::NotReady);
    assert_eq!(court.ask(with(request(USER, &pod(), None), "operation", "DELETE")), CLEAN);
    court.judge.rules.mode = Mode::Warn;
    assert!(court.create(USER, &sound_pod()).warnings()[0].contains("did not check"));
}

#[test]
fn only_an_added_finding_refuses_an_update() {
    let (court, mut old) = (Court::new(), pod());
    old["metadata"]["finalizers"] = json!(["example.com/hold"]);
    old["spec"]["initContainers"] = json!([sound_pod()["spec"]["containers"][0]]);
    old["spec"]["initContainers"][0]["name"] = "setup".into();
    court.update(&old, |pod| pod["metadata"]["finalizers"] = json!([])).warnings();
    court.update(&old, |pod| pod["spec"]["initContainers"][0]["image"] = "b:2".into()).warnings();
    court.update(&old, |pod| pod["spec"]["containers"][0]["image"] = "b:2".into()).refusal();
    let refusal = court.update(&old, |pod| pod["spec"]["hostPID"] = true.into()).refusal();
    assert!(refusal.contains("KSV-0010") && !refusal.contains("KSV-0017"), "{refusal}");

    let data = json!({"password": "hunter2-hunter2"});
    let map = json!({"kind": "ConfigMap", "metadata": pod()["metadata"], "data": data});
    court.update(&map, |map| map["data"]["password"] = "hunter3-hunter3".into()).warnings();
    let refusal = court.update(&map, |map| map["data"]["db_password"] = "hunter4-hunter4".into());
    let refusal = refusal.refusal();
    assert!(refusal.contains("db_password") && !refusal.contains("hunter"), "{refusal}");
}

#[test]
fn a_second_fault_that_looks_like_the_first_is_added() {
    let rule = r#"deny contains name if { some name in input.metadata.finalizers }"#;
    let (court, mut old) = (Court::with_rego(rule, None), sound_pod());
    old["metadata"]["finalizers"] = json!(["second"]);
    let add = |pod: &mut Json| pod["metadata"]["finalizers"] = json!(["first", "second"]);
    let refusal = court.update(&old, add).refusal();
    assert!(refusal.contains("first") && !refusal.contains("second"), "{refusal}");
}

#[test]
fn no_check_can_keep_a_finalizer_on_an_object_that_is_being_deleted() {
    let court =
        Court::with_rego(r#"deny contains "hold it" if not input.metadata.finalizers[0]"#, None);
    let mut old = sound_pod();
    old["metadata"]["finalizers"] = json!(["example.com/hold"]);
    old["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z".into();
    court.update(&old, |pod| pod["metadata"]["finalizers"] = json!([])).warnings();
    court.update(&old, |pod| pod["spec"]["hostPID"] = true.into()).refusal();
}

#[test]
fn removing_a_finalizer_or_an_owner_is_never_refused_and_carries_nothing_else_in() {
    let check = r#"
        deny contains "hold it" if not input.metadata.finalizers[0]
        deny contains "own it" if not input.metadata.ownerReferences[0]
        deny contains "label none" if input.metadata.labels"#;
    let (court, mut old) = (Court::with_rego(check, None), sound_pod());
    old["metadata"]["finalizers"] = json!(["example.com/hold"]);
    old["metadata"]["ownerReferences"] = json!([{"kind": "Job", "name": "a", "uid": "1"}]);
    for list in ["finalizers", "ownerReferences"] {
        let remove = |pod: &mut Json| _ = pod["metadata"].as_object_mut().unwrap().remove(list);
        court.update(&old, remove).warnings();
        for (part, key) in [("metadata", "labels"), ("spec", "hostPID")] {
            let smuggle = |pod: &mut Json| {
                remove(pod);
                pod[part][key] = true.into();
            };
            court.update(&old, smuggle).refusal();
        }
    }
}

#[test]
fn what_only_a_pod_can_show_of_its_template_stops_no_controller() {
    let mut court = Court::with_rego("deny contains 1 if input.spec.priority", None);
    court.judge.rules.fail_on = Severity::Medium;
    let mut spec = pod()["spec"].take();
    spec["hostNetwork"] = true.into();
    spec["automountServiceAccountToken"] = true.into();
    spec["containers"][0]["ports"] = json!([{"containerPort": 9100}]);
    let owner =
        with(workload("ReplicaSet", "web", None), "spec", json!({"template": {"spec": spec}}));
    spec["containers"][0]["ports"][0]["hostPort"] = 9100.into();
    let pod = with(workload("Pod", "web-a", Some(&court.store(owner))), "spec", spec);
    assert!(court.create(CONTROLLER, &pod).warnings().concat().contains("KSV-0024"));
    let refusal = court.create(USER, &pod).refusal();
    assert!(refusal.contains("KSV-0024") && refusal.contains("KSV-0036"), "{refusal}");

    for (key, value, check) in [
        ("hostNetwork", json!(false), "KSV-0024"),
        ("hostPID", json!(true), "KSV-0010"),
        ("priority", json!(1), "OWN-1"),
    ] {
        let mut changed = pod.clone();
        changed["spec"][key] = value;
        assert!(court.create(CONTROLLER, &changed).refusal().contains(check));
    }
}

#[test]
fn only_a_controller_is_spared_the_token_that_the_api_server_mounts() {
    let mut court = Court::new();
    court.judge.rules.fail_on = Severity::Medium;
    let owner = court.store(workload("ReplicaSet", "web", None));
    let pod = with_token(workload("Pod", "web-a", Some(&owner)));
    assert!(!court.create(CONTROLLER, &pod).warnings().concat().contains("KSV-0036"));
    assert!(court.create(USER, &pod).refusal().contains("KSV-0036"));
}

#[test]
fn an_edit_is_spared_the_token_that_reports_leave_to_the_owner() {
    let mut court = Court::new();
    court.judge.rules.fail_on = Severity::Medium;
    let owner = court.store(workload("ReplicaSet", "web", None));
    let pod = with_token(workload("Pod", "web-a", Some(&owner)));
    let set_image = |pod: &mut Json| pod["spec"]["containers"][0]["image"] = "shop/app:2".into();
    let names_token = |verdict: Verdict| format!("{verdict:?}").contains("KSV-0036");
    let checks = ["KSV-0001", "KSV-0012", "KSV-0014", "KSV-0017", "KSV-0104", "KSV-0118"];
    let mut others = exception(None, "*", json!({"kinds": ["Pod"]}));
    others["spec"]["checks"] = json!(checks);
    court.store(others);
    assert_eq!(court.update(&pod, set_image), CLEAN);
    assert_eq!(court.update(&pod, |pod| pod["metadata"]["labels"] = json!({"a": "b"})), CLEAN);

    let lone = with_token(workload("Pod", "web-a", None));
    assert!(names_token(court.update(&lone, set_image)));
    assert!(names_token(court.update(&lone, |it| it["metadata"] = pod["metadata"].clone())));
    let debug = |pod: &mut Json| {
        let debugger = with(pod["spec"]["containers"][0].clone(), "name", "debugger");
        pod["spec"]["ephemeralContainers"] = json!([debugger]);
    };
    assert!(court.update(&pod, debug).refusal().contains("KSV-0036"));
}

#[test]
fn an_update_cannot_hide_behind_a_check_that_it_makes_fail() {
    let check = "size := 1\nsize := 2 if input.spec.priority\ndeny contains 1 if size == 3";
    let (court, mut old) = (Court::with_rego(check, None), sound_pod());
    let refusal = court.update(&old, |pod| pod["spec"]["priority"] = 1.into()).refusal();
    assert!(refusal.contains("OWN-1 could not run"), "{refusal}");
    old["spec"]["priority"] = 1.into();
    court.update(&old, |pod| pod["spec"]["priority"] = 2.into()).warnings();
}

#[test]
fn subresources_are_judged_only_where_they_can_add_a_finding() {
    let mut court = Court::new();
    court.except(json!({"names": ["lone"], "containers": ["app"]}));
    let mut debugged = pod();
    debugged["spec"]["ephemeralContainers"] = json!([container("debug")]);
    let through =
        |part| court.ask(with(request(USER, &debugged, Some(&pod())), "subResource", part));
    assert!(through("ephemeralcontainers").refusal().contains("container `debug`"));
    through("resize").refusal();
    for part in ["status", "scale", "eviction", "binding"] {
        assert_eq!(through(part), CLEAN);
    }
}

#[test]
fn an_owner_counts_only_for_a_controller_by_uid_and_in_its_namespace() {
    let mut court = Court::new();
    court.except(json!({"kinds": ["Deployment"], "names": ["web"]}));
    let deployment = court.store(workload("Deployment", "web", None));
    let replica_set = workload("ReplicaSet", "web-1", Some(&deployment));
    assert_eq!(court.create(CONTROLLER, &replica_set), CLEAN);
    court.create(USER, &replica_set).refusal();

    let pod = workload("Pod", "web-1-a", Some(&court.store(replica_set)));
    assert_eq!(court.create(CONTROLLER, &pod), CLEAN);
    assert_eq!(court.create(USER, &pod).doubt(), None);
    for (field, value) in
        [("/metadata/namespace", "bank"), ("/metadata/ownerReferences/0/uid", "9")]
    {
        let mut stranger = pod.clone();
        *stranger.pointer_mut(field).unwrap() = value.into();
        assert_eq!(court.create(CONTROLLER, &stranger).doubt(), Some(Doubt::Unseen));
    }
    let debug = |pod: &mut Json| pod["spec"]["ephemeralContainers"] = json!([container("debug")]);
    assert!(!court.update(&pod, debug).refusal().contains("container `app`"));

    court.world.delete("ReplicaSet", "web-1");
    assert!(court.create(CONTROLLER, &pod).refusal().contains("has not seen its owner"));
}

#[test]
fn after_an_expiry_a_controllers_pod_is_refused_only_for_what_it_adds() {
    let mut court = Court::new();
    let mut lapsing = exception(None, "*", json!({"names": ["web"]}));
    lapsing["spec"]["expires"] = "2030-01-01T01:00:00Z".into();
    court.store(lapsing);
    let mut pod = workload("Pod", "web-a", Some(&court.store(workload("ReplicaSet", "web", None))));
    assert_eq!(court.create(CONTROLLER, &pod), CLEAN);
    court.world.run(3600);
    court.create(CONTROLLER, &pod).warnings();

    pod["spec"]["initContainers"] = json!([container("injected")]);
    assert_eq!(court.create(CONTROLLER, &pod).doubt(), Some(Doubt::Outdated));
    let proposed = proposed(&court.create(CONTROLLER, &pod).refusal());
    assert_eq!(proposed["spec"]["match"]["kinds"], json!(["ReplicaSet"]));
    court.store(proposed);
    assert!(!court.create(CONTROLLER, &pod).warnings().concat().contains("injected"));
}

#[test]
fn owners_that_cannot_be_listed_lock_out_no_controller_and_help_no_user() {
    let mut court = Court::starting();
    court.world.forbidden.push("ReplicaSet");
    court.world.run(1);
    let pod = workload("Pod", "web-a", Some(&court.store(workload("ReplicaSet", "web", None))));
    court.create(CONTROLLER, &pod).warnings();
    court.create(USER, &pod).refusal();
}

#[test]
fn a_rego_exception_counts_on_the_object_and_on_its_owner() {
    let exception = "package own\nexception contains [\"\"] if input.metadata.name == \"web\"";
    let mut court = Court::with_rego(r#"deny contains "never""#, Some(exception));
    let sound = |kind, name, owner| {
        let object = workload(kind, name, owner).to_string();
        object.replace("privileged", "readOnlyRootFilesystem").parse::<Json>().unwrap()
    };
    let owner = sound("ReplicaSet", "web", None);
    assert_eq!(court.create(USER, &owner), CLEAN);
    let owner = court.store(owner);
    let pod = sound("Pod", "web-a", Some(&owner));
    assert_eq!(court.create(CONTROLLER, &pod), CLEAN);
    assert!(court.create(USER, &pod).refusal().contains("OWN-1"));
}

#[test]
fn a_body_with_no_name_or_namespace_is_placed_by_its_request() {
    let mut court = Court::new();
    let nameless = with(pod(), "metadata", json!({"generateName": "job-"}));
    let ask =
        |court: &Court, name| court.ask(with(request(USER, &nameless, None), "namespace", name));
    let proposed = proposed(&ask(&court, "shop").refusal());
    assert_eq!(proposed["spec"]["match"]["names"], json!(["job-*"]));
    court.store(proposed);
    assert_eq!(ask(&court, "shop"), CLEAN);
    ask(&court, "bank").refusal();
    assert_eq!(ask(&court, "ci"), CLEAN, "it is not audited");

    court.except(json!({"namespaceLabels": {"matchLabels": {"stage": "test"}}}));
    assert_eq!(ask(&court, "shop").doubt(), None);
    assert_eq!(ask(&court, "new").doubt(), Some(Doubt::Unseen));
    let metadata = json!({"name": "new", "labels": {"stage": "test"}});
    court.store(json!({"kind": "Namespace", "metadata": metadata}));
    assert_eq!(ask(&court, "new"), CLEAN);
}

#[test]
fn no_label_or_claimed_uid_lets_an_object_pass() {
    let mut court = Court::new();
    let stored = court.store(sound_pod());
    let mut twin = with(pod(), "metadata", stored["metadata"].clone());
    assert_eq!(court.create(USER, &stored), CLEAN);
    court.create(USER, &twin).refusal();
    twin["metadata"]["namespace"] = "own".into();
    twin["metadata"]["labels"] = json!({"app.kubernetes.io/managed-by": "trivy-operator"});
    court.create(USER, &twin).refusal();
}

#[test]
fn a_check_that_cannot_run_refuses_a_create_and_locks_nothing_out() {
    let conflict = "size := 1 if input.kind\nsize := 2 if input.kind\ndeny contains \"no\" if size";
    for check in [conflict, "deny contains if {"] {
        let mut court = Court::with_rego(check, None);
        assert!(court.create(USER, &sound_pod()).refusal().contains("could not run"));
        assert!(court.update(&sound_pod(), |_| {}).warnings()[0].contains("could not run"));
        let owner = court.store(workload("ReplicaSet", "web", None));
        court.create(CONTROLLER, &workload("Pod", "web-a", Some(&owner))).warnings();
    }
}

#[test]
fn only_the_audit_stops_a_runaway_check_and_then_it_still_refuses() {
    let check = "deny contains 1 if count(numbers.range(1, input.spec.priority)) == 0";
    let mut court = Court::with_rego(check, None);
    let mut endless = sound_pod();
    endless["spec"]["priority"] = i32::MAX.into();
    let numbered = |number: u8| {
        let mut pod = endless.clone();
        pod["spec"]["containers"][0]["image"] = format!("app:{number}").into();
        pod["metadata"]["name"] = format!("p{number}").into();
        pod
    };
    (0..4).for_each(|number| _ = court.create(USER, &numbered(number)).refusal());
    assert_eq!(court.create(USER, &sound_pod()), CLEAN);
    (0..4).for_each(|number| _ = court.store(numbered(number)));
    let refusal = court.create(USER, &sound_pod()).refusal();
    assert!(refusal.contains("OWN-1 could not run: it was stopped"), "{refusal}");
}

#[test]
fn deep_nesting_hides_no_change_and_traps_no_object() {
    let court = Court::new();
    let deep = with(pod(), "extra", (0..200).fold(json!(1), |inner, _| json!([inner])));
    court.create(USER, &deep).refusal();
    court.update(&sound_pod(), |pod| *pod = deep.clone()).refusal();
    court.update(&deep, |_| {}).warnings();
}

#[test]
fn what_is_said_keeps_to_the_api_servers_limits() {
    let (mut court, mut pod) = (Court::new(), pod());
    let name = |number| format!("\n\u{1b}{number}{}", "é".repeat(300));
    pod["spec"]["containers"] = (0..200).map(|number| container(&name(number))).collect();
    assert!(court.create(USER, &pod).refusal().contains("and 380 more"));
    court.judge.rules.mode = Mode::Warn;
    let warnings = court.create(USER, &pod).warnings();
    assert!(warnings.iter().all(|warning| warning.chars().count() <= 256));
    assert!(warnings.concat().chars().count() < 4096);
    assert!(!warnings.concat().contains(char::is_control));
    assert!(warnings[warnings.len() - 1].starts_with("and 390 more"));
}

#[test]
fn a_secret_is_not_read() {
    let court = Court::with_rego("deny contains input.data.key", None);
    let secret = json!({"kind": "Secret", "metadata": {"name": "a"}, "data": {"key": "hunter2"}});
    assert_eq!(
        court.create(USER, &secret).warnings(),
        ["kubesift did not check this object: it reads no Secret"]
    );
}

#[test]
fn a_malformed_review_gets_an_error_that_quotes_none_of_it() {
    let sound = request(USER, &pod(), Some(&pod()));
    let changed = |key, value: Json| review(with(sound.clone(), key, value));
    for (body, fault) in [
        ("hunter2".to_owned(), "not valid JSON, at line 1"),
        (review(sound.clone())[..90].to_owned(), "cut off"),
        (pod().to_string(), "not an `AdmissionReview` of"),
        (review(Json::Null), "no `request`"),
        (changed("operation", "hunter2".into()), "wrong value"),
        (changed("object", "hunter2".into()), "`request.object`"),
        (changed("oldObject", Json::Null), "`request.oldObject`"),
    ] {
        let error = Request::parse(body.as_bytes()).err().unwrap();
        assert!(error.contains(fault) && !error.contains("hunter2"), "{error}");
    }
}
