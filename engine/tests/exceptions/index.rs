//! The index must find all that a linear scan does, and little else.

use fastrand::Rng;
use kubesift_engine::exceptions::glob::{self, Syntax};
use kubesift_engine::exceptions::index::IndexBuilder;
use kubesift_engine::exceptions::{Inventory, MatchOptions, Matcher, Pattern};
use kubesift_engine::{Audited, CheckIndex, Finding};

use crate::patterns::{random_regex, text_of};
use crate::support::*;

fn random_glob(rng: &mut Rng) -> String {
    text_of(rng, &["a", "b", "a", "b", "ab", "abba", "abbababa", "*", "*", "?", "{a,b}"], 3)
}

fn random_value(rng: &mut Rng) -> String {
    text_of(rng, &["a", "b", "ab", "abba", "abbababa"], 3)
}

#[test]
fn every_matching_item_is_a_candidate() {
    let mut rng = Rng::with_seed(3);
    let pattern = |rng: &mut Rng| match rng.u8(..4) {
        0 => vec![Pattern::regex(&random_regex(rng)).unwrap()],
        _ => glob::parse(&random_glob(rng), Syntax::Text).unwrap().into_vec(),
    };
    let condition = |rng: &mut Rng| -> (u8, Vec<Pattern>) {
        (rng.u8(..3), (0..rng.u8(1..3)).flat_map(|_| pattern(rng)).collect())
    };
    let items: Vec<Vec<_>> =
        (0..600).map(|_| (0..rng.u8(..4)).map(|_| condition(&mut rng)).collect()).collect();
    let mut builder = IndexBuilder::default();
    for (number, item) in items.iter().enumerate() {
        builder.add(number, item.iter().map(|(subject, patterns)| (*subject, &patterns[..])));
    }
    let index = builder.build();
    let (mut search, mut matched) = (index.search(), 0);
    for _ in 0..200 {
        let values = [(); 3].map(|()| random_value(&mut rng));
        (0u8..).zip(&values).for_each(|(subject, value)| search.value(subject, value));
        let mut found = vec![false; items.len()];
        search.candidates(|number| found[number] = true);
        for (item, found) in items.iter().zip(found) {
            let holds = |(subject, patterns): &(u8, Vec<Pattern>)| {
                patterns.iter().any(|pattern| pattern.matches(&values[*subject as usize]))
            };
            if item.iter().all(holds) {
                assert!(found, "{item:?} for {values:?}");
                matched += item.len();
            }
        }
    }
    assert!(matched > 5000, "{matched}");
}

fn random_fields(rng: &mut Rng, most: usize) -> String {
    let mut keys = [
        "names",
        "namespaces",
        "containers",
        "images",
        "keys",
        "files",
        "kinds",
        "labels",
        "namespaceLabels",
    ];
    rng.shuffle(&mut keys);
    let count = rng.usize(1..=most);
    let mut field = |key: &&str| {
        if !key.to_lowercase().ends_with("labels") {
            let globs: Vec<_> = (0..rng.u8(1..3)).map(|_| random_glob(rng)).collect();
            return format!("{key}: {globs:?}");
        }
        let (label, value) = (["a", "b"][rng.usize(..2)], random_value(rng));
        let tests = ["Exists", "DoesNotExist", "In, values: [a, ab]", "NotIn, values: [a, b]"];
        match tests.get(rng.usize(..6)) {
            Some(test) => {
                format!("{key}: {{matchExpressions: [{{key: {label}, operator: {test}}}]}}")
            }
            None => format!("{key}: {{matchLabels: {{{label}: {value}}}}}"),
        }
    };
    keys[..count].iter().map(&mut field).collect::<Vec<_>>().join(", ")
}

/// Checks that share the index's bit for them are among those used.
fn random_check(rng: &mut Rng) -> CheckIndex {
    CheckIndex(rng.u32(..6) + 64 * rng.u32(..2))
}

fn random_object(rng: &mut Rng) -> Audited {
    let mut random = match rng.u8(..8) {
        0 => object("Namespace", &random_value(rng)),
        _ => object(&random_value(rng).to_uppercase(), &random_value(rng)),
    };
    random.resource.namespace = (rng.u8(..5) > 0).then(|| random_value(rng).into());
    random.resource.labels =
        ["a", "b"][..rng.usize(..3)].iter().map(|key| (*key, random_value(rng))).collect();
    random.file = (rng.u8(..5) > 0).then(|| format!("./{}", random_value(rng)).into());
    let count = if rng.u8(..20) == 0 { 70 } else { 4 };
    let mut random_finding = |_| {
        let check = random_check(rng);
        let base = match rng.bool() {
            true => in_container(check, &random_value(rng), &random_value(rng)),
            false => Finding::new(check),
        };
        Finding { key: rng.bool().then(|| random_value(rng).into()), ..base }
    };
    random.findings = (0..count).map(&mut random_finding).collect();
    random
}

#[test]
fn the_set_agrees_with_a_linear_scan() {
    let (mut excepted, mut failed) = (0, 0);
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mut exception = |_| {
            let mut spec = format!("match: {{{}}}", random_fields(&mut rng, 4));
            if rng.u8(..3) == 0 {
                spec += &format!(", exclude: {{{}}}", random_fields(&mut rng, 2));
            }
            let check = if rng.u8(..40) == 0 { "'*'" } else { &CATALOG[random_check(&mut rng)].id };
            native(&spec).replace("KSV-0014", check)
        };
        let set = clean(&(0..10 + seed * 40).map(&mut exception).collect::<Vec<_>>().join("---\n"));
        let objects: Vec<_> = (0..60).map(|_| random_object(&mut rng)).collect();
        let options =
            MatchOptions { namespace: rng.bool().then(|| "ab".into()), ..Default::default() };
        let mut applied = objects.clone();
        set.apply(&mut applied, &options);

        let (inventory, mut matcher) =
            (Inventory::new(&objects, &options), Matcher::new(&set, &options));
        for (index, object) in applied.iter().enumerate() {
            let lineage = inventory.lineage(index);
            let mut every = vec![Vec::new(); object.findings.len()];
            matcher.covers(&lineage, |finding, exception| every[finding].push(exception));
            let facts = matcher.facts(&lineage);
            for (finding, mut every) in object.findings.iter().zip(every) {
                let all = (0..).zip(set.exceptions());
                let scanned: Vec<_> =
                    all.filter(|(_, e)| e.miss(&facts, finding).is_none()).collect();
                every.dedup();
                assert_eq!(every, scanned.iter().map(|(number, _)| *number).collect::<Vec<_>>());
                assert_eq!(finding.exception.as_ref(), scanned.first().map(|(_, e)| &e.provenance));
                *if scanned.is_empty() { &mut failed } else { &mut excepted } += 1;
            }
        }
    }
    assert!(excepted > 1000 && failed > 1000, "{excepted} excepted, {failed} failed");
}

/// `#` in a `match` stands for a number of four digits, and `<` and `>` for its halves.
#[test]
fn candidates_stay_few_whatever_exceptions_share() {
    let shapes = [
        "names: [checkout-service-#-web]",
        "names: ['checkout-service-#-*']",
        "names: ['*-#-web']",
        "names: ['*-service-#-*']",
        "names: ['checkout-*-#-?eb']",
        "names: ['checkout-service-<*>-web']",
        "labels: {matchLabels: {tier: edge, app: app-#}}",
        "labels: {matchExpressions: [{key: has-#, operator: Exists}]}",
        "images: ['registry.example/shop/app-#:*']",
        "images: ['*.example/shop/app-#:*']",
        "files: ['**/app-#/*.yaml']",
        "keys: [key-#]",
        "namespaces: [team-<], labels: {matchLabels: {half: h>}}",
        "namespaces: [team-<, other], containers: [c>, other]",
    ];
    let fill = |text: &str, number: usize| {
        let digits = format!("{number:04}");
        text.replace('#', &digits).replace('<', &digits[..2]).replace('>', &digits[2..])
    };
    let mut wanted = object("Deployment", "checkout-service-1234-web");
    wanted.resource.namespace = Some("team-12".into());
    let labels = [("tier", "edge"), ("app", "app-1234"), ("has-1234", ""), ("half", "h34")];
    wanted.resource.labels = labels.into_iter().collect();
    wanted.file = Some("deploy/app-1234/web.yaml".into());
    let in_image = in_container(READ_ONLY, "c34", "registry.example/shop/app-1234:2");
    wanted.findings = vec![Finding { key: Some("key-1234".into()), ..in_image }];
    let (objects, options) = ([wanted], MatchOptions::default());
    for shape in shapes {
        let spec = format!("match: {{kinds: [Deployment], {shape}}}");
        let documents: Vec<_> = (0..1500).map(|number| native(&fill(&spec, number))).collect();
        let set = clean(&documents.join("---\n"));
        let mut matcher = Matcher::new(&set, &options);
        let winner = matcher.verdicts(&Inventory::new(&objects, &options).lineage(0))[0].exception;
        assert_eq!(winner, Some(1234), "{shape}");
        assert!(matcher.candidates_seen() <= 3, "{shape}: {}", matcher.candidates_seen());
    }
}

#[test]
fn many_keys_of_one_object_are_not_each_tried_against_all() {
    let documents: Vec<_> =
        (0..1000).map(|n| native(&format!("match: {{names: [big], keys: [k{n}]}}"))).collect();
    let set = clean(&documents.join("---\n"));
    let keyed = |n| Finding { key: Some(format!("k{n}").into()), ..Finding::new(READ_ONLY) };
    let objects =
        [Audited { findings: (0..1000).map(keyed).collect(), ..object("ConfigMap", "big") }];
    let options = MatchOptions::default();
    let mut matcher = Matcher::new(&set, &options);
    let verdicts = matcher.verdicts(&Inventory::new(&objects, &options).lineage(0));
    assert!((0..).zip(verdicts).all(|(n, verdict)| verdict.exception == Some(n)));
    assert_eq!(matcher.candidates_seen(), 1000);
}
