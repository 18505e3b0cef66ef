//! Types, merges and document boundaries. The expected values are those of kubectl 1.34.

use super::*;

#[test]
fn scalars_have_the_types_of_yaml_1_1() {
    let cases = [
        (
            "[yes, On, y, TRUE, no, OFF, n, 'yes', yEs]",
            r#"[true,true,true,true,false,false,false,"yes","yEs"]"#,
        ),
        (
            "[0644, 0o644, 0x1A4, 10_001, 0b11, -017, 089, +1, -0]",
            "[420,420,420,10001,3,-15,89,1,0]",
        ),
        ("[1e3, 1., .5, -.5, 1_0.5, .5_5]", "[1000,1,0.5,-0.5,10.5,0.55]"),
        (
            "[1:30, 0x, 1e999, _1, ._5, -inf, 2001-01-01]",
            r#"["1:30","0x","1e999","_1","._5","-inf","2001-01-01"]"#,
        ),
        ("[~, Null, 18446744073709551615]", "[null,null,18446744073709551615]"),
        (
            "[!!bool yes, !!str 1, !!int '1', !!float 1, !x 1, !!binary aGk=]",
            r#"[true,"1",1,1,"1","hi"]"#,
        ),
        ("{on: 1, 0x10: 2, 1.5: 3}", r#"{"1.5":3,"16":2,"true":1}"#),
        ("{\n\t\"b\": [-, \"\\'\"]#c\n}", r#"{"b":["-","'"]}"#),
        ("|\n  ---\n  x", r#""---\nx\n""#),
    ];
    for (yaml, json) in cases {
        assert_eq!(read(&format!("a: {yaml}")), [format!(r#"{{"a":{json}}}"#)]);
    }
}

#[test]
fn what_json_cannot_hold_is_an_error() {
    for text in ["a: .inf", "a: !!int x", "~: 1", "a: {{ x }}", "a: {<<: 1}", "a: &x [*x]"] {
        assert!(read(text)[0].starts_with("line 1: "), "{text}");
    }
}

#[test]
fn merged_keys_replace_those_above_and_yield_to_those_below() {
    let merged = |text: &str| {
        let arena = Arena::new();
        let text = format!("a: &a {{p: 1, q: 1}}\nb: &b {{p: 2, r: 2}}\nk: &k <<\nc: {text}");
        let document = documents(&text, &arena).next().unwrap().unwrap();
        (document.value.field("c").unwrap().to_string(), document.duplicate_keys().len())
    };
    assert_eq!(merged("{<<: *a, q: 3}"), (r#"{"p":1,"q":3}"#.into(), 0));
    assert_eq!(merged("{p: 3, <<: *a}"), (r#"{"p":1,"q":1}"#.into(), 1));
    assert_eq!(merged("{<<: [*a, *b]}"), (r#"{"p":1,"q":1,"r":2}"#.into(), 0));
    assert_eq!(merged("{!!merge '<<': *a}").0, r#"{"p":1,"q":1}"#);
    for key in ["'<<'", "!!str <<", "*k "] {
        assert_eq!(merged(&format!("{{{key}: *a}}")).0, r#"{"<<":{"p":1,"q":1}}"#);
    }
}

#[test]
fn the_last_duplicate_wins_and_is_reported() {
    let arena = Arena::new();
    let document = documents("a:\n- 0\n- b: 1\n  c: 2\n  b: 3\n", &arena).next().unwrap().unwrap();
    assert_eq!(document.value.to_string(), r#"{"a":[0,{"b":3,"c":2}]}"#);
    assert_eq!(
        document.duplicate_keys()[0].problem().to_string(),
        "line 5: `a[1].b` is set twice, and this value replaces that of line 3"
    );
}

#[test]
fn documents_part_where_kubectl_parts_them() {
    let separators = [
        "---\n",
        "--- \n",
        "---\t\r\n",
        "--- # c\n",
        "---#c\n",
        "...\n---\n",
        "---\n---\n# c\n---\n",
        "---\n\u{feff}",
        "\u{feff}---\n",
        "--- ",
        "...\n%YAML 1.1\n---\n",
    ];
    for separator in separators {
        let text = format!("---\na: 1\r\n{separator}{{b: 2}}\n...\n");
        assert_eq!(read(&text), [r#"{"a":1}"#, r#"{"b":2}"#], "{separator:?}");
    }
    assert_eq!(read("a: 1\r---\rb: 2\r"), [r#"{"a":1}"#, r#"{"b":2}"#]);
    assert_eq!(read("# c\n"), [""; 0]);
    assert_eq!(read("null"), ["null"]);
}

#[test]
fn json_is_read_in_any_layout() {
    let text = "{\n\t\"a\": \"\\ud83d\\ude00\\/\"\n}{\"b\":123456789012345678901234567890}\n---\n{\"c\": 1} # d";
    assert_eq!(
        read(text),
        [r#"{"a":"😀/"}"#, r#"{"b":123456789012345678901234567890}"#, r#"{"c":1}"#]
    );
    assert_eq!(read(r#"{"a": yes, "b": [1,],}"#), [r#"{"a":true,"b":[1]}"#]);
}

#[test]
fn a_broken_document_hides_no_other_and_quotes_no_value() {
    for broken in
        ["b: \"hunter2", "b: [hunter2", "b: hunter2: c", "b: *hunter2", "b: @hunter2", "b:\n\tc: d"]
    {
        let read = read(&format!("a: 1\n---\n{broken}\n---\nc: 3\n"));
        assert_eq!((&*read[0], &*read[read.len() - 1]), (r#"{"a":1}"#, r#"{"c":3}"#));
        assert!(read[1].starts_with("line ") && !read[1].contains("hunter2"), "{read:?}");
    }
    let lines = read("{\"a\": 1\n{\"b\": 2}\n{\"c\": hunter2}\n{\"d\": 4}");
    let errors =
        ["line 2: invalid JSON: expected `,` or `}`", "line 3: invalid JSON: expected value"];
    assert_eq!(lines, [errors[0], r#"{"b":2}"#, errors[1], r#"{"d":4}"#]);
}

#[test]
fn characters_that_mislead_the_eye_are_errors() {
    assert!(read("a: 1 # b\u{2028}privileged: true")[0].contains("invisible character"));
    assert!(read("spec:\n\u{a0}\u{a0}hostPID: true")[0].starts_with("line 2: a key starts with"));
    assert!(read("a: 1\n\0\nb: 2").last().unwrap().starts_with("line "));
}

#[test]
fn text_is_decoded_by_its_byte_order_mark() {
    let utf16: Vec<_> = "\u{feff}é: 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode(&utf16).unwrap(), "é: 1");
    assert_eq!(decode("\u{feff}a".as_bytes()).unwrap(), "a");
    assert_eq!(decode(b"a\nb\xe9").unwrap_err().position, Some(Position { line: 2, column: 2 }));
}

#[test]
fn a_field_is_where_its_key_or_nearest_ancestor_is() {
    let text = "z: 1\n---\nbase: &b\n  p: 1\nlist:\n  - é: {x: 1}\n  - <<: *b\n  - *b\n";
    let arena = Arena::new();
    let document = documents(text, &arena).nth(1).unwrap().unwrap();
    let cases = [
        ("", 3, 1),
        ("list.0.é.x", 6, 9),
        ("list.0.é.y.z", 6, 5),
        ("list.1.p", 4, 3),
        ("list.2", 8, 5),
    ];
    for (field, line, column) in cases {
        assert_eq!(document.position(&path(field)), Position { line, column }, "{field}");
    }
}

#[test]
fn a_fault_names_its_usual_cause() {
    let cases =
        [("a: {{ b }}", "template"), ("a:\u{a0}b\nc: d", "no-break"), ("```\na: b", "fence")];
    for (text, cause) in cases {
        let problem = documents(text, &Arena::new()).next().unwrap().unwrap_err();
        assert!(problem.help.unwrap().contains(cause), "{text}");
    }
}

#[test]
fn only_the_documents_near_some_lines_are_read() {
    let text = "a: 1\n---\nb: 1\nc: 1\nd: 1\n---\n{\"e\": 1} {\"f\": 1}\n---\n# no\ng: 1\n";
    let visited = |lines: &[u32]| {
        let mut keys = String::new();
        visit_documents_on(text, lines, |it| keys.extend(it.root().entries().map(|(key, _)| key)));
        keys
    };
    assert_eq!(["", "a", "bcd", "ag"], [&[][..], &[1], &[4, 5], &[1, 10]].map(visited));
    assert!(visited(&[7]).ends_with("ef"));
}
