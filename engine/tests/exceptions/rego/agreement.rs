//! On generated modules and objects, the index agrees with running every definition whole.

use fastrand::Rng;
use kubesift_engine::exceptions::rego::Runaways;
use kubesift_engine::{Audited, Resource};

use super::*;

const WORDS: [&str; 7] = ["a", "ab", "b", "ba", "A", "a.b", "default"];

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// Fills `$T` with a term, `$W` a word, `$L` a list of words, `$C` a condition and `$H` a helper
/// that comes before `helpers`. `$V` is a variable that the whole template shares.
fn fill(template: &str, rng: &mut Rng, helpers: usize, depth: usize) -> String {
    let variable = format!("v{}", rng.u32(..));
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (hole, rest) = part.split_at(1);
        let options: &[&str] = match hole {
            "V" => &[&variable],
            "W" => &[&format!("{:?}", pick(rng, &WORDS))],
            "H" => &[&rng.usize(..helpers).to_string()],
            "L" => &["[$W, $W]", "{$W, $W, $W}", "{$W: $W}", "[$W, 1, true]", "[]"],
            "T" if helpers > 0 && rng.u8(..4) == 0 => &["value$H", "choice$H", "pass$H($T)"],
            "T" => &TERMS,
            _ if depth > 2 => &SIMPLE,
            _ if helpers > 0 && rng.u8(..3) == 0 => &THROUGH_HELPERS,
            _ if rng.bool() => &COMPOUND,
            _ => &SIMPLE,
        };
        text += &fill(pick(rng, options), rng, helpers, depth + usize::from(hole == "C"));
        text += rest;
    }
    text
}

const TERMS: [&str; 14] = [
    "input.metadata.name",
    "input.metadata.name",
    "input.metadata.namespace",
    "input.metadata.labels.app",
    "input.metadata.labels[$W]",
    "input.spec.containers[0].image",
    "input.spec.extra",
    "kubernetes.name",
    "kubernetes.namespace",
    "lower($T)",
    "upper(input.metadata.name)",
    "trim_suffix($T, $W)",
    "object.get(input.metadata, \"namespace\", $W)",
    "object.get({$W: $W}, input.metadata.name, $W)",
];

const SIMPLE: [&str; 22] = [
    "$T == $W",
    "$W = $T",
    "$T != $W",
    "$T == $T",
    "$T",
    "not $T",
    "not $T == $W",
    "$T in $L",
    "not $T in $L",
    "$W in input.metadata.labels",
    "{$W, $W}[$T]",
    "[$T, $T] in {[$W, $W], [$W, $W]}",
    "startswith($T, $W)",
    "endswith($T, $W) == false",
    "contains($T, $W)",
    "strings.any_prefix_match($T, [$W, $W])",
    "strings.any_suffix_match($T, $W)",
    "regex.match(concat(\"\", [\"^(\", $W, \"|x).*\"]), $T)",
    "glob.match(concat(\"\", [$W, \"*\"]), [], $T)",
    "input.kind in {\"Pod\", \"Role\"}",
    "input.spec.extra == true",
    "input.spec.containers[_].name == $W",
];

const COMPOUND: [&str; 16] = [
    "$V := $T; $C",
    "$V := $T; $V == $W",
    "$V := $T; not $V == $W; startswith($V, $W)",
    "some $V in $L; startswith($T, $V)",
    "some $V in $L; $T == $V; $T != $V",
    "some $V in input.spec.containers; $V.name == $W; $V.image == $W",
    "some $V in kubernetes.containers; endswith($V.image, $W)",
    "some $V in [$T, $T]; $V == $W; $V != $T",
    "some $V, $V_ in input.metadata.labels; $V == $W; $V_ == $W",
    "$V := {\"a\": [$W], \"b\": [$W, $W]}[$T]; $T in $V",
    "count([1 | $C]) > 0",
    "count([$T | $C]) > 0",
    "count({$V.securityContext.x | some $V in input.spec.containers}) != 0",
    "some $V in [$T | true]",
    "every $V in input.spec.containers { $V.name == $W }",
    "$T == $W with input.metadata.name as $W",
];

const THROUGH_HELPERS: [&str; 9] = [
    "holds$H",
    "not holds$H",
    "flag$H == false",
    "accepts$H($T)",
    "accepts$H(input.spec.containers[_].name)",
    "members$H[$T]",
    "some $V in members$H; $T == $V; $V != $W",
    "$V := choice$H; not $V == $W; $T == $V",
    "holds$H with input.metadata.namespace as $W",
];

const HELPERS: &str = "holds# if { $C }\nholds# if { $C; $C }\n\
    default flag# := false\nflag# if { $C }\n\
    default value# := $W\nvalue# := $T if { $C }\n\
    choice# := $W if { $C } else := $T\n\
    pass#(x) := x if { $C } else := $W\n\
    accepts#($W) if { $C }\naccepts#(x) if { endswith(x, $W) }\n\
    members# contains $W if { $C }\nmembers# contains $T\n";

fn module(rng: &mut Rng) -> String {
    let helper = |number: usize| fill(&HELPERS.replace('#', &number.to_string()), rng, number, 1);
    let mut text: String = (0..3).map(helper).collect();
    for _ in 0..25 {
        let body = pick(rng, &["$C", "$C", "$C; $C", "$C; $C; $C"]);
        let head = pick(rng, &["[\"\"]", "[\"\"]", "[\"deny\"]", "[trim($T, \"ab\")]"]);
        text += &fill(&format!("exception contains {head} if {{ {body} }}\n"), rng, 3, 0);
    }
    text
}

/// With `valid` false, fields may have any type.
fn object(rng: &mut Rng, valid: bool) -> serde_json::Value {
    let mut word = || match rng.u8(..if valid { 1 } else { 12 }) {
        1 => json!([pick(rng, &WORDS)]),
        2 => json!(rng.bool()),
        _ => json!(pick(rng, &WORDS)),
    };
    let mut object = json!({
        "apiVersion": "v1",
        "metadata": {"name": word(), "namespace": word(), "labels": {"app": word(), "a": word()}},
        "spec": {"extra": word(), "containers": [
            {"name": word(), "image": word()},
            {"name": word(), "image": word(), "securityContext": {}},
        ]},
    });
    object["kind"] = json!(pick(rng, &["Pod", "Pod", "Job"]));
    for key in ["namespace", "labels"].into_iter().filter(|_| rng.u8(..4) == 0) {
        object["metadata"].as_object_mut().unwrap().remove(key);
    }
    if !valid && rng.u8(..10) == 0 {
        object["review"] = json!({"object": self::object(rng, true)});
    }
    object
}

#[test]
fn the_index_the_projection_and_the_conversion_agree_with_a_scan() {
    let (findings, mut covered, mut converted) = (read_only(), 0, 0);
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let text = module(&mut rng);
        let set = legacy(&text);
        let rego = set.rego();
        assert_eq!(rego.exceptions().len(), 25, "{:?}\n{text}", set.diagnostics());
        let natives = (0..).zip(rego.exceptions()).filter_map(|(number, exception)| {
            let mut builder = ExceptionSet::builder(BUILTIN.catalog(), now());
            exception.to_native().ok()?.into_iter().for_each(|native| builder.add(native));
            Some((number, builder.build()))
        });
        let natives: Vec<_> = natives.collect();
        for valid in [true, false].repeat(15) {
            let (object, arena) = (value(&object(&mut rng, valid)), Arena::new());
            let expected = rego.scan(object.get(), &findings, now());
            let kind = object.get().field("kind").and_then(|kind| kind.as_str()).unwrap();
            for input in [object.get(), rego.read_set(kind).project(object.get(), &arena)] {
                let found = rego.matches(input, &findings, now(), &Runaways::default());
                assert_eq!(found, expected, "seed {seed}: {input}\n{HEADER}{text}");
            }
            covered += expected.covers.len();
            for (number, native) in natives.iter().filter(|_| valid) {
                let (resource, findings) = (Resource::of(object.get()), findings.to_vec());
                let audited = Audited { resource, findings, ..Audited::default() };
                let covers = crate::support::covers(native, &[audited], &MatchOptions::default());
                let expected = expected.covers.contains(&(0, *number));
                assert_eq!(covers, expected, "seed {seed}, {number}: {object:?}\n{text}");
                converted += usize::from(covers);
            }
        }
    }
    assert!(covered > 1000 && converted > 20, "{covered} covered, {converted} converted");
}

#[test]
fn an_undefined_value_is_no_member_of_a_comprehension() {
    for (field, covered) in [("command", 0), ("image", 2)] {
        let list = format!("[c.{field} | some c in input.spec.containers]");
        for helper in [format!("count({list}) > 0"), format!("some _ in {list}")] {
            let set = with_body("holds", &format!("holds if {{ {helper} }}"));
            assert_eq!(on_two_pods(&BUILTIN, &set).len(), covered, "{helper}");
        }
    }
}

#[test]
fn conditions_past_the_most_that_are_kept_still_count() {
    let (wide, narrow) = ("contains(input.kind, \"o\")", "input.metadata.name == \"log\"");
    let doubled = |n: usize| format!("h{n} if {{ h{0}; h{0} }}\n", n - 1);
    let helpers = format!("h0 if {wide}\n{}", String::from_iter((1..30).map(doubled)));
    for first in ["h29".to_owned(), [wide; 300].join("; ")] {
        let set = with_body(&format!("{first}; {narrow}"), &helpers);
        assert_eq!(on_two_pods(&BUILTIN, &set), ["KSV-0014 log"]);
    }
}
