//! One line for each construct whose meaning is easy to get wrong.

use std::process::Command;

use crate::support::{answer, compile, run, value};

const INPUT: &str =
    r#"{"kind": "Pod", "n": 2, "off": false, "xs": [3, 1, 3], "m": {"a": 1, "b": 2}}"#;
const DATA: &str = r#"{"ports": {"80": "web"}, "t": {"stored": 1}}"#;

/// Rules of package `t`, and the value of `p`; empty where it is undefined.
const MEANINGS: &[(&str, &str)] = &[
    ("p if not input.gone == 1", "true"),
    ("p if not input.gone != 1", ""),
    ("p if not count(input.gone) == 1", ""),
    ("p if not input.m[input.gone]", ""),
    ("p if not [input.gone] == [1]", ""),
    ("p if not input.off", "true"),
    ("f(_) := false\np if not f(input.n)", "true"),
    ("p := [y | y = x + 1; x = input.xs[_]]", "[4,2,4]"),
    ("p contains i if { not input.xs[i] == 3; input.xs[i] }", "[1]"),
    ("p := ys if { ys = [x | x = k]; k = input.n }", "[2]"),
    ("p := [[x | x = input.m[_]], [x | x = input.xs[_]]]", "[[1,2],[3,1,3]]"),
    ("p := [a, b] if [a, 1] = [input.n, b]", "[2,1]"),
    ("p := v if {\"a\": v} = input.m", ""),
    ("p := v if {\"a\": _, \"b\": v} = input.m", "2"),
    ("p contains [i, input.xs[i]] if i > 1", "[[2,3]]"),
    ("p := [1 | input.xs[_]]", "[1,1,1]"),
    ("s := {[1, \"a\"], [2, \"b\"]}\np := x if s[[input.n, x]]", "\"b\""),
    ("s := {\"a\"}\np := s.a", "\"a\""),
    ("p if every k, v in input.m { input.m[k] == v }", "true"),
    ("p if every x in [] { x }", "true"),
    ("p contains k if { walk(input, [k, v]); is_string(v) }", r#"[["kind"]]"#),
    ("p contains k if { walk([input, {\"b\"}], [k, v]); v.b != 1 }", r#"[[0,"m"],[1]]"#),
    (
        "p := [k | walk([1, \"ab\", \"c\", [\"b\"]], [k, v]); regex.match(`[b1]$`, v)]",
        "[[1],[3,0]]",
    ),
    ("p := [v | walk([\"ab\", \"c\"], [_, v]); is_string(v); regex.match(`^a`, v)]", r#"["ab"]"#),
    (
        "p := [v | walk([\"ab\", \"c\"], [_, v]); is_string(v); not regex.match(`a+`, v)]",
        r#"["c"]"#,
    ),
    ("p := [m | walk([\"ab\", \"c\"], [_, v]); m := regex.match(`a+`, v)]", "[true,false]"),
    (
        "p := [m | walk([\"a1b2\", \"c\"], [_, v]); some m in regex.find_n(`\\d`, v, -1)]",
        r#"["1","2"]"#,
    ),
    ("p := [v | walk([\"a\", \"c\"], [_, v]); is_string(v); regex.match(v, \"a\")]", r#"["a"]"#),
    ("p := [v | walk([\"(\"], [_, v]); regex.match(`(`, v)]", "[]"),
    ("p := count([1 | walk(input.m, [_, v]); not v.a])", "2"),
    ("p := [x | walk(input, [_, v]); some x in v.xs]", "[3,1,3]"),
    ("p if every x in input.n { x }", ""),
    ("p := 1 if input.gone\nelse := input.gone if true\nelse := 3", "3"),
    ("default f(_) := 0\nf(x) := x if x > 5\np := [f(input.n), f(7)]", "[0,7]"),
    ("f([a, a], 1) := a\np := [x | some y in [[1, 2], [4, 4]]; x := f(y, 1)]", "[4]"),
    ("p[k].v := v if some k, v in input.m\np.c.w := 0", r#"{"a":{"v":1},"b":{"v":2},"c":{"w":0}}"#),
    ("p[x] contains i if some i, x in input.xs", r#"{"1":[1],"3":[0,2]}"#),
    ("q := input.n\np := [a, q] if a := q with input.n as 9", "[9,2]"),
    ("q := input.n\np := [y | some x in [5, 6]; y := q with input.n as x]", "[5,6]"),
    ("q := input.kind\np := k if k := q with input as {\"kind\": \"Job\"}", "\"Job\""),
    ("q := 1\nr := q + 1\np := x if x := r with q as 10", "11"),
    ("p := x if x := data.ports with data.ports.y as 1", r#"{"80":"web","y":1}"#),
    ("m(x) := count(x) * 10\nq := count(input.xs)\np := x if x := q with count as m", "30"),
    ("p := x if x := upper(\"a\") with upper as \"b\"", "\"b\""),
    ("p := [data.ports[80], data.t.stored]", r#"["web",1]"#),
    ("p := [v | walk(input.m, [_, v])]", r#"[{"a":1,"b":2},1,2]"#),
    ("p := [.5 + 0, 1.5, 1e+2 + 1]", "[0.5,1.5,101]"),
    ("p := [i, k] if { k := [\"Job\", \"Pod\"][i]; k == input.kind }", r#"[1,"Pod"]"#),
    ("p := [k | [k, 3] = walk(input)]", r#"[["xs",0],["xs",2]]"#),
    ("p := [x | x := walk(input.m)][1]", r#"[["a"],1]"#),
    ("p := y if plus(input.n, 1, y)", "3"),
    ("p := [-input.n + 5, 1 + -input.n * 2]", "[3,-3]"),
    ("p := $\"{input.n} of \\{{input.gone}} {$`{1 + 1}`}\"", r#""2 of {<undefined>} 2""#),
    ("p := [2e308 > 1e308, 2e308 < 10e308, sprintf(\"%v\", [3e400])]", r#"[true,true,"3e400"]"#),
    ("p := sort([set(), {}, [], \"\", 0, false, null])", r#"[null,false,0,"",[],{},[]]"#),
    (
        "# METADATA\n# title: T\n# authors: [A <a@b.example>]\np := rego.metadata.rule()",
        r#"{"authors":[{"email":"a@b.example","name":"A"}],"scope":"rule","title":"T"}"#,
    ),
    ("p := [rego.metadata.rule(), rego.metadata.chain()]", r#"[{},[{"path":["t","p"]}]]"#),
    ("# METADATA\n# scope: document\n# title: D\np := rego.metadata.rule()", "{}"),
    ("p if print(input.gone)", "true"),
    ("p if {\n  x := input.n # two\n  (x + 1) > 2\n}", "true"),
    ("f(x) := x\np := y if {\n  y := input.m.a\n  (f(y) + 1) = 2\n}", "1"),
    ("p if count(input.xs) % 2 = 1", "true"),
    ("p := z if {\n  y := input.n\n  y + 1 = z\n  not z * 2 = 5; 1 in input.xs = true\n}", "3"),
    ("q = 1 + 1\np = [x | input.xs[_] - q = x]", "[1,-1,1]"),
    ("p := [input.n-1*2, 1e-1 -1*0, - input.n]", "[0,0.1,-2]"),
    ("q := 1\rp := \"a\tb\"", r#""a\tb""#),
];

/// As [`MEANINGS`], in Rego v0.
const MEANINGS_V0: &[(&str, &str)] = &[
    ("p[x] { x := input.xs[_] } { x := 0 }", "[0,1,3]"),
    ("p.q { true }", r#"["q"]"#),
    ("contains(xs, x) { xs[_] == x }\np { contains(input.xs, 1) }", "true"),
    ("import future.keywords.in\np[every] { some every in input.xs }", "[1,3]"),
    ("p[\"a\"]\ndefault q = 1", r#"["a"]"#),
    ("import data.other.ports\nimport data.ports\np = ports[\"80\"]", r#""web""#),
    ("q = input\np = y { input := 5; y := q with input as input }", "5"),
    ("p = in { in := input.n }", "2"),
    ("p = x { input.off; x := 1 } else = 2 { true }", "2"),
];

fn printed(rules: &str) -> String {
    answer(rules, INPUT, DATA)
        .unwrap_or_else(|error| panic!("{rules}: {error}"))
        .unwrap_or_default()
}

#[test]
fn constructs_have_their_meaning() {
    for (rules, expected) in MEANINGS.iter().chain(MEANINGS_V0) {
        assert_eq!(printed(rules), *expected, "{rules}");
    }
}

#[test]
#[ignore = "needs opa"]
fn opa_gives_the_same_meanings() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("input.json", INPUT);
    write("data.json", DATA);
    for (cases, dialect) in [(MEANINGS, &[][..]), (MEANINGS_V0, &["--v0-compatible"])] {
        for (rules, expected) in cases {
            write("t.rego", &format!("package t\n{rules}"));
            let query = "eval -f raw -d t.rego -d data.json -i input.json json.marshal(data.t.p)";
            let mut opa = Command::new("opa");
            let output =
                opa.args(query.split(' ')).args(dialect).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{rules}: {output:?}");
            let text = String::from_utf8(output.stdout).unwrap();
            assert_eq!(
                text.trim().replace("\\u003c", "<").replace("\\u003e", ">"),
                *expected,
                "{rules}"
            );
        }
    }
}

#[test]
fn conflicts_are_errors() {
    for rules in [
        "p := x if some x in input.xs",
        "p := 1\np := 2 if input.n",
        "f(_) := 1\nf(x) := x\np := f(input.n)",
        "p[x] := i if some i, x in input.xs",
        "p[k] := 1 if some k, _ in input.m\np.a.b := 1",
        "p := {x: i | some i, x in input.xs}",
    ] {
        let error = answer(rules, INPUT, DATA).unwrap_err();
        assert!(error.contains("conflicting values") || error.contains("two values"), "{error}");
    }
}

#[test]
fn mistakes_name_their_line_and_construct() {
    for (rules, expected) in [
        ("p if {\n  x > 1\n}", "m0.rego:3:3: `x` is unsafe"),
        ("p if not input.xs[_]", "m0.rego:2:6: `_` is unsafe"),
        ("p if {\n  x := 1\n  x := 2\n}", "m0.rego:4:3: `x` is declared above"),
        ("p if lenght(input)", "m0.rego:2:6: there is no function `lenght`"),
        ("p := count(1, 2)", "m0.rego:2:6: `count` takes 1 argument, not 2"),
        ("p := http.send({})", "m0.rego:2:6: `http.send` is not available"),
        ("p if q\nq if p", "depends on itself"),
        ("p if p with input as 1", "depends on itself"),
        ("p := 1\np contains 2", "m0.rego:3:1: `data.t.p` is defined in ways"),
        ("default p := 1\ndefault p := 2", "m0.rego:3:9: this rule has a default already"),
        ("p := 1\n\"stray\"\nq := 2", "m0.rego:3:"),
        ("\n# METADATA\n# a: b: c\np := rego.metadata.rule()", "m0.rego:4:"),
        ("p", "m0.rego:2:1: a rule needs a value or a body"),
        ("p := 2 * -input.n + 1", "m0.rego:2:10: put this negated name in parentheses"),
        ("p if {\n  input.a ==\n}", "m0.rego:"),
    ] {
        let error = answer(rules, INPUT, DATA).unwrap_err();
        assert!(error.contains(expected), "{rules}: {error}");
    }
}

#[test]
fn a_computed_package_reaches_only_the_rule_that_is_named() {
    let modules = [
        "package t\np := {name: d | d := data[name].deny}",
        "package a\ndeny := 1\nclash := 1\nclash := 2",
        "package b\ndeny := 2",
    ];
    let program = compile(&modules, "data.t.p", "{}").unwrap();
    assert_eq!(run(&program, value("{}").get()), Ok(Some(r#"{"a":1,"b":2}"#.into())));
}
