//! Removing every entry that a lint calls needless changes no result of the matcher.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use jiff::Timestamp;
use kubesift_engine::exceptions::MatchOptions;
use kubesift_engine::lint::{self, Objects, Options, Traces};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::{Audited, Container, Controller, FieldPath, Finding, Resource};

use crate::support::{CHECKS, load, native, now};

const SEEDS: u64 = 100;

pub const CLAIMS: [&str; 4] = ["duplicate", "never-matches", "shadowed", "unused"];

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

pub fn some(rng: &mut Rng, choices: &[&str]) -> String {
    let chosen = (0..rng.usize(1..=3).min(rng.usize(1..=3))).map(|_| pick(rng, choices));
    format!("{:?}", Vec::from_iter(chosen))
}

fn selector(rng: &mut Rng) -> String {
    let expression = |_| match pick(rng, &["In", "NotIn", "Exists", "DoesNotExist"]) {
        by @ ("In" | "NotIn") => {
            format!("{{key: k, operator: {by}, values: {}}}", some(rng, &["a", "b"]))
        }
        by => format!("{{key: k, operator: {by}}}"),
    };
    let expressions = [(); 2].map(expression);
    format!("{{matchExpressions: [{}]}}", expressions[..rng.usize(1..=2)].join(", "))
}

/// Few keys and values, so that entries often overlap.
fn fields(rng: &mut Rng, keys: &[&str], most: usize) -> String {
    let field = |_| {
        let key = pick(rng, keys);
        let value = match key {
            "kinds" => some(rng, &["Pod", "Deployment", "Rollout", "Workload", "ClusterRole", "*"]),
            "labels" | "namespaceLabels" => selector(rng),
            "files" => some(rng, &["a.yaml", "d", "d/*.yaml", "**/a.yaml", "/d", "**"]),
            _ => some(rng, &["a", "b", "ab", "a*", "*b", "*a*", "a*b", "?", "*"]),
        };
        (key, format!("{key}: {value}"))
    };
    let fields = BTreeMap::from_iter([(); 3].map(field).into_iter().take(rng.usize(1..=most)));
    format!("{{{}}}", Vec::from_iter(fields.into_values()).join(", "))
}

fn specs(rng: &mut Rng) -> Vec<String> {
    let all = "kinds namespaces names containers images keys labels namespaceLabels files";
    let all: Vec<_> = all.split(' ').collect();
    let keys = [(); 3].map(|()| pick(rng, &all));
    let spec = |_| {
        let checks = some(rng, &["KSV-0014", "KSV-0014", "KSV-0024", "KSV-0009", "KSV-0041", "*"]);
        let mut spec = format!("checks: {checks}, match: {}", fields(rng, &keys, 3));
        spec.extend((rng.u8(..3) == 0).then(|| format!(", exclude: {}", fields(rng, &keys, 2))));
        spec + pick(rng, &["", "", "", ", expires: 2020-01-01", ", expires: 2030-01-01"])
    };
    (0..12).map(spec).collect()
}

fn findings(rng: &mut Rng, kind: &str) -> Vec<Finding> {
    let ids: &[_] = match kind {
        "ClusterRole" => &["KSV-0041"],
        "Pod" | "Deployment" => &["KSV-0014", "KSV-0014", "KSV-0024", "KSV-0009"],
        _ => &[],
    };
    let finding = |id: &&str| {
        let [name, image, key] = [(); 3].map(|()| Box::from(pick(rng, &["a", "b", "ab", "ba"])));
        let container = Arc::new(Container { name, image: Some(image) });
        Finding {
            check: CHECKS.catalog().resolve(id).unwrap(),
            rule: 0,
            message: Default::default(),
            field: FieldPath::default(),
            container: ["KSV-0014", "KSV-0024"].contains(id).then_some(container),
            key: (*id == "KSV-0024").then(|| (*key).into()),
            position: None,
            excerpt: None,
            exception: None,
        }
    };
    ids.iter().map(finding).collect()
}

/// Namespaces, roles and workloads, some with a Pod, and some in no known namespace or file.
fn world(rng: &mut Rng, count: usize) -> Vec<Audited> {
    let object = |rng: &mut Rng, kind: &str, uid: usize| {
        let labels = rng.bool().then(|| ("k", pick(rng, &["a", "b", "c"])));
        let resource = Resource {
            api_version: "v1".into(),
            kind: kind.into(),
            namespace: (rng.u8(..4) > 0).then(|| pick(rng, &["a", "b", "ab"]).into()),
            name: pick(rng, &["a", "b", "ab", "ba", "c"]).into(),
            uid: Some(uid.to_string().into()),
            labels: labels.into_iter().collect(),
            ..Resource::default()
        };
        let file =
            (rng.u8(..5) > 0).then(|| pick(rng, &["a.yaml", "d/a.yaml", "d/e/b.yaml"]).into());
        Audited { resource, file, position: None, findings: findings(rng, kind) }
    };
    let mut objects = vec![object(rng, "Namespace", 0), object(rng, "Namespace", 1)];
    while objects.len() < count {
        let kind = pick(rng, &["Pod", "Deployment", "Deployment", "Rollout", "ClusterRole"]);
        let owner = object(rng, kind, objects.len());
        if kind != "ClusterRole" && rng.bool() {
            let mut pod = object(rng, "Pod", objects.len() + 1);
            let (uid, name) = (owner.resource.uid.clone().unwrap(), owner.resource.name.clone());
            pod.resource.controller = Some(Box::new(Controller { kind: kind.into(), name, uid }));
            pod.resource.namespace.clone_from(&owner.resource.namespace);
            pod.findings.extend(owner.findings.first().cloned());
            objects.push(pod);
        }
        objects.push(owner);
    }
    objects
}

fn excepted(specs: &[String], objects: &[Audited], at: Timestamp, by: &MatchOptions) -> Vec<bool> {
    let mut objects = objects.to_vec();
    load(&CHECKS, &[SourceFile::new("e.yaml", native(specs))], at).apply(&mut objects, by);
    objects.iter().flat_map(|it| &it.findings).map(|finding| finding.exception.is_some()).collect()
}

/// The specs that remain, and counts each claim in `made`.
fn pruned(specs: &[String], objects: Option<&[Audited]>, made: &mut [usize; 4]) -> Vec<String> {
    let set = load(&CHECKS, &[SourceFile::new("e.yaml", native(specs))], now());
    assert_eq!(set.exceptions().len(), specs.len(), "{:?}", set.diagnostics());
    let (matching, traces) = (&MatchOptions::default(), &Traces::default());
    let objects = objects.map(|audited| Objects {
        audited,
        traces,
        matching,
        is_complete: true,
        skips_checks: false,
    });
    let mut kept: Vec<_> = specs.iter().cloned().map(Some).collect();
    for found in lint::lint(&set, &[], &CHECKS, objects.as_ref(), &Options::at(now())).diagnostics {
        if let Some(claim) = CLAIMS.iter().position(|&rule| rule == found.rule) {
            made[claim] += 1;
            kept[found.problem.position.unwrap().line as usize - 1] = None;
        }
    }
    kept.into_iter().flatten().collect()
}

#[test]
fn claims_made_without_objects_hold_for_any_objects_at_any_later_time() {
    let mut made = [0; 4];
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (all, objects) = (specs(rng), world(rng, 80));
        let kept = pruned(&all, None, &mut made);
        for time in [now(), "2031-01-01T00:00:00Z".parse().unwrap()] {
            let results = |specs| excepted(specs, &objects, time, &MatchOptions::default());
            assert!(results(&all) == results(&kept), "seed {seed}: {all:#?} to {kept:#?}");
        }
    }
    assert!(made[..3].iter().all(|&count| count >= 3), "{made:?}");
}

#[test]
fn claims_made_with_objects_hold_whatever_namespace_they_are_put_in() {
    let mut made = [0; 4];
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (all, objects) = (specs(rng), world(rng, 6));
        let kept = pruned(&all, Some(&objects), &mut made);
        for namespace in [None, Some("a"), Some("ab")] {
            let by = MatchOptions { namespace: namespace.map(String::from), ..Default::default() };
            let results = |specs| excepted(specs, &objects, now(), &by);
            assert!(results(&all) == results(&kept), "seed {seed}: {all:#?} to {kept:#?}");
        }
    }
    assert!(made.iter().all(|&count| count >= 3), "{made:?}");
}
