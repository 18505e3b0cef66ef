//! The fast paths give what the plain ones do.

use fastrand::Rng;

use super::*;

const ORIGIN: Position = Position { line: 1, column: 1 };

const SCALARS: &[&str] = &[
    "a",
    "b",
    "name",
    "two words",
    "yes",
    "~",
    "010",
    "-1.5",
    "é→",
    "a:b",
    "a#b",
    "a, b",
    "x]",
    "<<",
    "\"q: #\"",
    "\"a\\n\\\"\"",
    "'it''s'",
    "''",
    "\"\"",
    "-x",
    ".5",
    "http://h/?a=b",
    "a\tb",
    "env",
];

const NOISE: &[&str] = &[
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    "#",
    " # c",
    " #t:ignore:é",
    ":",
    ": ",
    "-",
    "- ",
    "\"",
    "'",
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">",
    "&a ",
    "*a",
    "!",
    "?",
    "...",
    "\r\n",
    "\r",
    "é",
    "%",
];

fn scalar(rng: &mut Rng) -> &'static str {
    SCALARS[rng.usize(..SCALARS.len())]
}

fn flow(rng: &mut Rng, depth: usize) -> String {
    let (count, gap) = (rng.usize(..4), [", ", ",", " ,\n       "][rng.usize(..3)]);
    let mut children = |key: bool| {
        let child = |_| match key {
            true => format!("{}: {}", scalar(rng), flow(rng, depth + 1)),
            false => flow(rng, depth + 1),
        };
        (0..count).map(child).collect::<Vec<_>>().join(gap)
    };
    match (depth, count) {
        (0..3, 0 | 2) => format!("{{{}}}", children(true)),
        (0..2, 1 | 3) => format!("[{}]", children(false)),
        _ => scalar(rng).to_owned(),
    }
}

/// A block collection whose first line is not yet indented.
fn block(rng: &mut Rng, indent: usize) -> String {
    let (is_list, pad) = (rng.u8(..3) == 0, " ".repeat(indent));
    let entry = |_| {
        let head = if is_list { "-".to_owned() } else { format!("{}:", scalar(rng)) };
        let deeper = indent + rng.usize(1..4);
        let below = " ".repeat(deeper);
        match rng.u8(..12) {
            0..3 if indent < 6 => format!("{head}\n{below}{}", block(rng, deeper)),
            3..5 if is_list && indent < 6 => format!("- {}", block(rng, indent + 2)),
            3 => format!("{head}\n{pad}- {}\n", scalar(rng)),
            5 => format!("{head} {}\n", flow(rng, 0)),
            6 => format!("{head} |{}\n{below}a\n\n{below} # b\n\n", ["", "-"][rng.usize(..2)]),
            7 => format!("{head} {}\n{below}{}\n", scalar(rng), scalar(rng)),
            8 => format!("{head} # c\n\n # d\n"),
            9 => format!("{head} a # t:ignore:b\n{pad}# t:ignore:c\n"),
            _ => format!("{head} {}\n", scalar(rng)),
        }
    };
    let count = 1 + indent % 2 + usize::from(indent < 3) * 2;
    (0..count).map(entry).collect::<Vec<_>>().join(&pad)
}

fn mangle(text: &mut String, noise: &[&str], rng: &mut Rng) {
    let at = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.ceil_char_boundary(at + rng.usize(..2));
    text.replace_range(at..end, noise[rng.usize(..noise.len())]);
}

/// What kubectl accepts, and so the fast path does, though YAML 1.2 does not.
fn is_leniency(fault: &Fault) -> bool {
    let reasons = ["comments must be separated", "tab", "cannot start with '-'", "unknown escape"];
    reasons.iter().any(|reason| fault.problem.message.contains(reason))
}

#[test]
fn common_yaml_reads_as_the_full_parser_reads_it() {
    let (mut rng, mut compared) = (Rng::with_seed(7), 0);
    for _ in 0..10_000 {
        let mut text = block(&mut rng, 0);
        (0..rng.usize(..3)).for_each(|_| mangle(&mut text, NOISE, &mut rng));
        if rng.u8(..8) == 0 {
            text = text.replace('\n', "\r\n");
        }
        let arena = Arena::new();
        documents(&text, &arena).flatten().for_each(|document| drop(describe(&document)));
        let Some(fast) = common::read(&text, ORIGIN, &arena) else { continue };
        match &yaml::read(&text, ORIGIN, &arena)[..] {
            // In `[a:]` kubectl and the fast path read the string `a:`, and YAML 1.2 a key.
            _ if [":]", ":}", ":,"].iter().any(|it| text.contains(it)) => continue,
            [Ok(full)] => assert_eq!(describe(&fast), describe(full), "{text:?}"),
            [Err(fault)] if is_leniency(fault) => continue,
            other => panic!("{text:?} gives {:?}", other.last().map(|it| it.as_ref().err())),
        }
        compared += 1;
    }
    assert!(compared > 1_000, "only {compared} took the fast path");
}

#[test]
fn mangled_streams_cause_no_panic() {
    let seeds = [
        "apiVersion: v1\nkind: PodList\nitems:\n# t:ignore:é\n- &a {spec: {containers: [é]}}\n- <<: *a\n---\nb: |\n é\n",
        "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[{\"é\":\"\\u00e9\"},1e3]}\n{\"b\":-0}[]",
    ];
    let more =
        ["\n---", "\n--- ", "\u{feff}", "\0", "# t:ignore:a", "\n{", "!!binary ", "\n%YAML 1.1\n"];
    let (mut rng, noise) = (Rng::with_seed(11), [NOISE, &more].concat());
    for round in 0..3_000 {
        let mut text = seeds[round % 2].to_owned();
        (0..rng.usize(1..5)).for_each(|_| mangle(&mut text, &noise, &mut rng));
        let mapped = map_objects(&text, |object, _| describe(object));
        let arena = Arena::new();
        assert_eq!(mapped.items.len(), super::super::objects(&text, &arena).flatten().count());
        for list in split::pieces(&text).filter_map(|piece| list::CutList::new(&piece)) {
            list.items.iter().for_each(|item| drop(list::read_item(item, &arena)));
        }
    }
}

#[test]
fn json_reads_as_yaml_reads_it() {
    let text = "{\"é\": [1, -2.5, null, {\"a\\n\": \"b\\u00e9\"}],\n  \"z\": {}, \"→→\":\"é\",\t\"b\": true}";
    let arena = Arena::new();
    let json = json::read(text, ORIGIN, &arena).unwrap().unwrap();
    assert_eq!(describe(&json), describe(yaml::read(text, ORIGIN, &arena)[0].as_ref().unwrap()));
}

/// Maps a text in parallel, and checks the result against a plain reading.
fn assert_maps_as_it_reads(text: &str, count: usize) -> Mapped<Vec<String>> {
    let mapped = map_objects(text, |object, _| describe(object));
    let arena = Arena::new();
    let expected: Vec<_> =
        super::super::objects(text, &arena).map(|it| describe(&it.unwrap())).collect();
    assert_eq!((mapped.items.len(), &mapped.errors), (count, &Vec::new()));
    mapped.items.iter().zip(&expected).for_each(|(got, expected)| assert_eq!(got, expected));
    mapped
}

fn many(item: impl Fn(usize, &str) -> String) -> Vec<String> {
    (0..100).map(|index| item(index, &"x".repeat(700))).collect()
}

#[test]
fn a_large_stream_keeps_its_order_and_positions() {
    let yaml =
        many(|i, pad| format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: p{i}, x: {pad}}}\n"));
    assert_maps_as_it_reads(&yaml.join("---\n"), 100);
    let json = many(|i, pad| format!(r#"{{"apiVersion":"v1","kind":"Pod","é{i}":"{pad}"}}"#));
    assert_maps_as_it_reads(&json.join(" "), 100);
}

#[test]
fn a_large_list_reads_item_by_item_as_it_does_whole() {
    let is_cut = |text: &str| list::CutList::new(&split::pieces(text).next().unwrap()).is_some();
    for indent in ["", "  "] {
        let items = many(|i, pad| {
            let item = format!("# t:ignore:{i}\n- a: 1\n  a: |\n    - {pad}\n  # t:ignore:end\n\n");
            item.lines().map(|line| format!("{indent}{line}\n")).collect()
        });
        let text = format!("apiVersion: v1\nitems:\n{}kind: PodList\n", items.concat());
        assert!(is_cut(&text));
        let warnings = assert_maps_as_it_reads(&text, 100).warnings;
        assert!(warnings[99].message.starts_with("`items[99].a` is set twice"));
    }
    let items = many(|i, pad| format!(r#"{{"é{i}":"{pad}"}}"#)).join(",");
    let text = format!(r#"{{"apiVersion":"v1","items":[{items}],"kind":"PodList"}}"#);
    assert!(is_cut(&text));
    assert_maps_as_it_reads(&text, 100);
    let nested = text.replacen('{', r#"{"metadata":{"items":[{}]},"#, 1);
    assert_maps_as_it_reads(&nested, 100);
    for (good, bad) in [("}],", "},],"), ("}],", "}]"), ("},{", "}{"), ("List\"}", "List\"")] {
        let broken = text.replacen(good, bad, 1);
        let whole = super::super::objects(&broken, &Arena::new()).flatten().count();
        assert_eq!(map_objects(&broken, |_, _| ()).items.len(), whole, "{bad}");
    }
}

#[test]
fn a_list_that_is_cut_wrongly_is_read_whole() {
    let items = many(|_, pad| format!("- a: {pad}\n")).concat();
    for odd in ["- a: &x 1\n- a: *x\n", "- a: \"b\n- c\"\n- a: 2\n"] {
        assert_maps_as_it_reads(
            &format!("apiVersion: v1\nkind: PodList\nitems:\n{items}{odd}"),
            102,
        );
    }
    let broken = format!("apiVersion: v1\nkind: PodList\nitems:\n- a: b: c\n{items}");
    let mapped = map_objects(&broken, |_, _| ());
    assert_eq!((mapped.items.len(), mapped.errors.len()), (100, 1));
}
