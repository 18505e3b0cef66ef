//! A call that would take too long or too much stops with a fault.

use super::{arguments, call, context, samples};
use crate::rego::builtins::{find, table};
use crate::rego::context::{Context, Limits, Stop};
use crate::value::{Arena, Value};

/// Small, so that the tests reach it quickly.
const LIMITS: Limits = Limits { steps: 20_000, bytes: 4 << 20 };

fn limited<'a>(arena: &'a Arena, name: &str, args: &[Value<'a>]) -> Result<(), Stop> {
    let before = arena.capacity();
    let context = Context::new(arena, context(arena).now, LIMITS);
    let outcome = (find(name).unwrap().function)(&context, args).map(drop);
    assert!(arena.capacity() - before <= 4 * LIMITS.bytes + 2 * before, "{name} took too much");
    outcome
}

#[test]
fn small_arguments_with_huge_results_are_refused() {
    let deep = format!(r#""{}{}""#, "[".repeat(300), "]".repeat(300));
    for (name, args) in [
        ("numbers.range", "1, 100000000"),
        ("numbers.range", "-9223372036854775808, 9223372036854775807"),
        ("numbers.range_step", "0, 1e30, 2"),
        ("bits.lsh", "1, 9000000000000"),
        ("bits.lsh", "1, 1e30"),
        ("net.cidr_expand", r#""10.0.0.0/8""#),
        ("net.cidr_expand", r#""::/0""#),
        ("units.parse", r#""1e999999""#),
        ("units.parse_bytes", r#""1e-999999""#),
        ("sprintf", r#""%9999999d%9999999[1]d%[1]d%9999999d%9999999d%9999999d", [1, 2, 3, 4, 5]"#),
        ("regex.match", r#""\\pL{1000}\\pL{1000}", "a""#),
        ("json.unmarshal", &deep),
        ("yaml.is_valid", &deep),
    ] {
        let arena = Arena::new();
        assert_eq!(call(&arena, name, arguments(&arena, args)), Err(Stop::Fault), "{name}({args})");
    }
}

#[test]
fn text_that_multiplies_is_refused() {
    let arena = Arena::new();
    let long = arena.string(&"a".repeat(10_000));
    let (a, many) = (Value::String("a"), arena.array(vec![long; 10_000]));
    assert_eq!(limited(&arena, "concat", &[a, many]), Err(Stop::Fault));
    assert_eq!(limited(&arena, "replace", &[long, a, long]), Err(Stop::Fault));
    assert_eq!(limited(&arena, "regex.replace", &[long, a, long]), Err(Stop::Fault));
    let pairs = arena.object([(a, long)]);
    assert_eq!(limited(&arena, "strings.replace_n", &[pairs, long]), Err(Stop::Fault));
    assert_eq!(
        limited(&arena, "array.flatten", &[arena.array(vec![many; 10_000])]),
        Err(Stop::Fault)
    );
}

/// The calls that find each match of a pattern.
fn searches<'a>(pattern: &'a str, text: &'a str) -> [(&'static str, Vec<Value<'a>>); 5] {
    let (pattern, text, all) = (Value::String(pattern), Value::String(text), Value::Int(-1));
    [
        ("regex.find_n", vec![pattern, text, all]),
        ("regex.find_all_string_submatch_n", vec![pattern, text, all]),
        ("regex.split", vec![pattern, text]),
        ("regex.replace", vec![text, pattern, Value::String("")]),
        ("regex.replace", vec![text, pattern, Value::String("$0")]),
    ]
}

#[test]
fn searches_pay_for_reading_past_their_matches() {
    let (arena, text) = (Arena::new(), "ba ".repeat(3000));
    let run = |name, args: &[Value<'_>]| {
        let context =
            Context::new(&arena, context(&arena).now, Limits { steps: 400_000, ..LIMITS });
        let args = Vec::from_iter(args.iter().map(|arg| arena.copy(*arg)));
        (find(name).unwrap().function)(&context, &args).map(drop)
    };
    for (pattern, outcome) in [
        ("a.*z|a", Err(Stop::Fault)),
        ("b.*z|a", Err(Stop::Fault)),
        ("a(?:.*z)?|", Err(Stop::Fault)),
        (r"a\w*z|a", Ok(())),
        (r"\b\w*", Ok(())),
    ] {
        for (name, args) in searches(pattern, &text) {
            assert_eq!(run(name, &args), outcome, "{name} of {pattern}");
        }
    }
}

#[test]
fn searches_find_what_the_plain_iterator_does() {
    let mut random = fastrand::Rng::with_seed(5);
    for pattern in ["", "a*", "a|", "|a", "b*é?", "^a", "(?m)^|$", r"\b", r"\B", "é+|ab"] {
        let plain = regex::Regex::new(&super::super::translate_regex(pattern).unwrap()).unwrap();
        for length in (0..30).chain([3000]) {
            let letters = (0..length).map(|_| random.choice(['a', 'b', 'é', '\n']).unwrap());
            let (arena, text) = (Arena::new(), String::from_iter(letters));
            let expected = arena.array(plain.find_iter(&text).map(|it| Value::String(it.as_str())));
            let [(name, args), ..] = searches(pattern, &text);
            assert_eq!(call(&arena, name, &args), Ok(expected), "{pattern} in {text}");
        }
    }
}

/// Gives every built-in such values in each position, which passes only if each call returns.
fn try_everywhere(
    make: impl for<'a> Fn(&'a Arena, fn(&'a Arena, Value<'a>) -> Value<'a>) -> Value<'a>,
) {
    let arena = Arena::new();
    let shapes: [for<'a> fn(&'a Arena, Value<'a>) -> Value<'a>; 3] = [
        |arena, inner| arena.array([inner, inner]),
        |arena, inner| arena.object([(Value::String("a"), inner), (Value::String("b"), inner)]),
        |arena, inner| arena.set([arena.array([inner, inner])]),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for shape in shapes {
        let (one, other) = (make(&arena, shape), make(&arena, shape));
        let both = arena.array([one, other]);
        for builtin in table::BUILTINS {
            let usual = arguments(&arena, &samples::arguments(&mut random, builtin));
            let mut lists =
                vec![[one, other, both, one], [both, one, other, one], [one, both, one, one]];
            for (position, odd) in (0..builtin.arity).flat_map(|at| [(at, one), (at, both)]) {
                lists.push(std::array::from_fn(|at| {
                    *usual.get(at).filter(|_| at != position).unwrap_or(&odd)
                }));
            }
            for args in lists {
                let _ = limited(&arena, builtin.name, &args[..builtin.arity]);
            }
        }
        for name in ["walk", "json.marshal", "yaml.marshal"] {
            assert_eq!(limited(&arena, name, &[one]), Err(Stop::Fault), "{name}");
        }
        assert_eq!(limited(&arena, "equal", &[one, other]), Err(Stop::Fault));
    }
}

#[test]
fn a_value_with_countless_shared_leaves_is_refused() {
    try_everywhere(|arena, wrap| (0..60).fold(Value::Null, |inner, _| wrap(arena, inner)));
}

#[test]
fn a_value_nested_past_any_stack_is_refused() {
    try_everywhere(|arena, wrap| (0..50_000).fold(Value::Null, |inner, _| wrap(arena, inner)));
}
