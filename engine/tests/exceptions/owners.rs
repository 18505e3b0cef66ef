use kubesift_engine::exceptions::{ExceptionSet, Lineage, MatchOptions, Matcher};
use kubesift_engine::value::Arena;
use kubesift_engine::{Audited, CheckSources, Checks, Finding, Resource, manifest};

use crate::support::*;

const FOR_WEB: &str = "match: {kinds: [Deployment], names: [web]}";

fn chain() -> Vec<Audited> {
    let replicas = owned_by("web", object("ReplicaSet", "web-1"));
    vec![owned_by("web-1", object("Pod", "web-1-a")), replicas, object("Deployment", "web")]
}

/// The findings that remain as `object/container`, with a `+` for each that is excepted.
fn report(spec: &str, mut objects: Vec<Audited>) -> Vec<String> {
    clean(&native(spec)).apply(&mut objects, &MatchOptions::default());
    let line = |object: &Audited, finding: &Finding| {
        let mark = if finding.exception.is_some() { "+" } else { "" };
        format!("{mark}{}/{}", object.resource.name, finding.container.as_ref().unwrap().name)
    };
    objects.iter().flat_map(|o| o.findings.iter().map(|finding| line(o, finding))).collect()
}

#[test]
fn a_finding_is_reported_once_on_the_owner() {
    assert_eq!(report(FOR_WEB, chain()), ["+web/app"]);
    assert_eq!(report("match: {kinds: [Pod]}", chain()), ["web/app"]);
    let mut large = chain();
    let findings: Vec<_> =
        (0..100).map(|n| in_container(PRIVILEGED, &format!("c{n}"), "a")).collect();
    large.iter_mut().for_each(|object| object.findings.extend(findings.clone()));
    assert_eq!(report(FOR_WEB, large).len(), 101);
}

#[test]
fn a_finding_of_the_pod_alone_must_be_named() {
    let mut injected = chain();
    injected[0].findings.push(in_container(READ_ONLY, "proxy", "mesh/proxy:1"));
    let of_pod = |more: &str| {
        let spec = format!("match: {{kinds: [Deployment], names: [web], {more}");
        report(&spec, injected.clone()).remove(0)
    };
    assert_eq!(of_pod("}"), "web-1-a/proxy");
    assert_eq!(of_pod("containers: ['*']}"), "web-1-a/proxy");
    assert_eq!(of_pod("containers: [proxy]}"), "+web-1-a/proxy");
    assert_eq!(of_pod("images: ['mesh/*']}"), "+web-1-a/proxy");
    assert_eq!(of_pod("containers: [proxy]}, exclude: {names: [web-1-a]}"), "web-1-a/proxy");
    let spares_web = "match: {containers: [proxy]}, exclude: {names: [web]}";
    assert_eq!(report(spares_web, injected)[0], "web-1-a/proxy");
}

#[test]
fn a_false_claim_passes_nothing_on() {
    let forgeries: [fn(&mut Vec<Audited>); 5] = [
        |objects| objects[0].findings[0] = in_container(READ_ONLY, "app", "tools:1"),
        |objects| objects[0].findings[0].key = Some("SYS_ADMIN".into()),
        |objects| objects[0].resource.namespace = Some("other".into()),
        |objects| objects[0].resource.controller.as_mut().unwrap().uid = "unknown".into(),
        |objects| objects.push(objects[1].clone()),
    ];
    for forge in forgeries {
        let mut objects = chain();
        forge(&mut objects);
        assert_eq!(report(FOR_WEB, objects), ["web-1-a/app", "+web/app"]);
    }
}

#[test]
fn only_an_owner_that_can_have_made_a_pod_answers_for_its_token() {
    const TOKEN: &str = "projected: {sources: [{serviceAccountToken: {path: token}}]}";
    let (checks, _) = Checks::compile(&CheckSources::default());
    let set = ExceptionSet::builder(checks.catalog(), now()).build();
    let token = checks.catalog().resolve("KSV-0036").unwrap();
    let audited = |text: String| {
        let arena = Arena::new();
        let object = manifest::documents(&text, &arena).next().unwrap().unwrap().value;
        let findings = checks.evaluate_only(object, now(), |it| it == token).findings;
        Audited { resource: Resource::of(object), findings, ..Audited::default() }
    };
    let findings = |version: &str, kind: &str, automount: &str, volume: &str| {
        let owner = format!(
            "apiVersion: {version}\nkind: {kind}\nmetadata: {{name: web, uid: u}}\n\
            spec: {{template: {{spec: {{automountServiceAccountToken: {automount}}}}}}}"
        );
        let pod = format!(
            "apiVersion: v1
kind: Pod
metadata:
  name: web-a
  ownerReferences: [{{kind: {kind}, name: web, uid: u, controller: true}}]
spec:
  containers:
  - name: app
    volumeMounts:
    - {{name: kube-api-access-x, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}}
  volumes: [{{name: kube-api-access-x, {volume}}}, {{name: other, {TOKEN}}}]"
        );
        let mut objects = [pod, owner].map(&audited);
        set.apply(&mut objects, &MatchOptions::default());
        objects[0].findings.len()
    };
    for (version, kind, expected) in [
        ("apps/v1", "DaemonSet", 0),
        ("apps/v1", "ReplicaSet", 0),
        ("apps/v1", "StatefulSet", 0),
        ("batch/v1", "Job", 0),
        ("v1", "ReplicationController", 0),
        ("apps/v1", "Deployment", 1),
        ("batch/v1", "CronJob", 1),
        ("example.com/v1", "Job", 1),
    ] {
        assert_eq!(findings(version, kind, "null", TOKEN), expected, "{version} {kind}");
    }
    for (automount, volume, expected) in [
        ("true", TOKEN, 0),
        ("false", TOKEN, 1),
        ("true", "secret: {secretName: admin}", 1),
        ("true", "projected: {sources: [{configMap: {name: admin}}]}", 1),
        ("true", "projected: {sources: [{serviceAccountToken: {}}, {secret: {name: admin}}]}", 1),
    ] {
        let found = findings("apps/v1", "ReplicaSet", automount, volume);
        assert_eq!(found, expected, "{automount} {volume}");
    }
}

#[test]
fn a_cycle_hides_no_finding() {
    for length in [1, 2, 40] {
        let link =
            |n: usize| owned_by(&format!("p{}", (n + 1) % length), object("Pod", &format!("p{n}")));
        assert_eq!(report(FOR_WEB, (0..length).map(link).collect()).len(), length);
    }
}

#[test]
fn one_object_can_be_matched_by_its_owners() {
    let (set, options, objects) = (clean(&native(FOR_WEB)), MatchOptions::default(), chain());
    let verdict = |owners: &[Audited]| {
        let owners = owners.iter().map(Into::into).collect();
        let lineage = Lineage { object: (&objects[0]).into(), owners, namespace_labels: None };
        let verdict = Matcher::new(&set, &options).verdicts(&lineage)[0];
        (verdict.exception, verdict.is_repeated())
    };
    assert_eq!(verdict(&objects[1..]), (Some(0), true));
    assert_eq!(verdict(&objects[1..2]), (None, true));
    assert_eq!(verdict(&objects[2..]), (None, false));
}
