//! Which changes become events.

use super::*;

/// The events since the last call, as in `NewFinding lone`.
fn news(world: &mut World) -> Vec<String> {
    world.run(60);
    let events = world.events.drain(..);
    let mut news = Vec::from_iter(events.map(|it| format!("{} {}", it.reason, it.regarding.name)));
    news.sort();
    news
}

const NONE: [&str; 0] = [];

#[test]
fn what_was_there_already_is_no_news() {
    let mut world = shop(Flags::default());
    let lost = json!({"kind": "ReplicaSet", "metadata": {"name": "lost", "uid": "lost"}});
    world.put(workload("Pod", "late", Some(&lost)));
    world.put(exception(None, "no-such-check", json!({"names": ["web"]})));
    assert_eq!(news(&mut world), NONE);
    assert!(fails(&world, "pod-late", PRIVILEGED));
    world.restart();
    assert_eq!(news(&mut world), NONE);
    world.unobserved(|_| {});
    assert_eq!(news(&mut world), NONE);

    for forbidden in [vec!["Pod", "ClusterAuditException"], vec![]] {
        world.forbidden = forbidden;
        world.unobserved(|_| {});
        assert_eq!(news(&mut world), NONE);
    }

    let metadata = json!({"name": "env", "namespace": "shop"});
    world.put(json!({"kind": "ConfigMap", "metadata": metadata, "data": {"password": "horse-1"}}));
    let kinds = json!({"trivy.supportedConfigAuditKinds": "Workload,ConfigMap"});
    world.put(config_map(AUDIT_CONFIG_MAP, kinds));
    assert_eq!(news(&mut world), NONE, "a kind that is newly audited");
    assert!(fails(&world, "configmap-env", "AVD-KSV-0109"));
}

#[test]
fn an_object_that_gains_findings_gets_one_event() {
    let mut world = audited_shop();
    world.edit("Pod", "lone", |pod| {
        (pod["spec"]["hostPID"], pod["spec"]["hostIPC"]) = (true.into(), true.into());
    });
    world.run(0);
    let message = &world.events[0].message;
    assert!(message.starts_with("now fails KSV-0008 (HIGH): "), "{message}");
    assert!(message.ends_with("; also KSV-0010"), "{message}");
    assert_eq!(news(&mut world), ["NewFinding lone"]);

    world.edit("Pod", "lone", |pod| pod["spec"]["hostPID"] = false.into());
    world.edit("Pod", "lone", |pod| pod["spec"]["containers"][0]["image"] = "shop/app:2".into());
    world.put(workload("Pod", "web-1-b", world.get("ReplicaSet", "web-1").as_ref()));
    assert_eq!(news(&mut world), NONE, "a fix, a release and a scale event");

    world.edit("Pod", "web-1-b", |it| it["spec"]["ephemeralContainers"] = json!([container("x")]));
    world.unobserved(|world| _ = world.put(workload("Pod", "new", None)));
    assert_eq!(news(&mut world), ["NewFinding new", "NewFinding web-1"]);
}

#[test]
fn an_exception_gets_one_event_when_it_expires_or_turns_invalid() {
    let mut world = audited_shop();
    let mut wide = exception(None, PRIVILEGED, json!({"names": ["lone"]}));
    wide["spec"]["expires"] = "2030-01-01T00:02:30Z".into();
    world.put(wide);
    assert_eq!(news(&mut world), NONE);
    assert_eq!(news(&mut world), ["ExceptionExpired wide", "NewFinding lone"]);

    world.put(exception(Some("shop"), PRIVILEGED, json!({"names": ["lone"]})));
    world.run(1);
    assert!(world.events[0].message.contains("may not except KSV-0017"));
    assert_eq!(news(&mut world), ["ExceptionInvalid own"]);
    world.delete("ClusterAuditException", "wide");
    assert_eq!(news(&mut world), NONE);
}
