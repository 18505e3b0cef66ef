use fastrand::Rng;
use kubesift_engine::Audited;
use kubesift_engine::exceptions::{CheckSet, ExceptionSet, MatchOptions};

use crate::support::*;

fn covers_file(set: &ExceptionSet, target: &str, file: &str) -> bool {
    let options = MatchOptions { targets: vec![target.into()], ..Default::default() };
    covers(set, &[Audited { file: Some(file.into()), ..object("Pod", "web") }], &options)
}

#[test]
fn a_list_is_read_as_people_write_it() {
    let text = "\u{feff}# Needed by\r\n# the proxy\r\nksv014 exp:2030-01-01\r\nCVE-2024-3094 any words\r\n\r\n  AVD-KSV-0017 # the CNI\r\nAVD-AWS-0001\r\nKSV001\r\n";
    let set = load(".trivyignore", text);
    assert_eq!((rules(&set), set.foreign()), (vec![], 2));
    let origins = set.exceptions().iter().map(|exception| &exception.provenance);
    let origins: Vec<_> =
        origins.map(|p| (p.position.unwrap().line, p.reason.as_deref())).collect();
    assert_eq!(origins, [(3, Some("Needed by the proxy")), (6, Some("the CNI")), (8, None)]);
    assert!(covers_file(&set, ".", "a.yaml"));
}

#[test]
fn a_faulty_line_excepts_nothing() {
    let lines = [
        ("KSV014 expires:2020-01-01", "unknown-key"),
        ("KSV014 deploy/web.yaml", "unknown-key"),
        ("KSV014 exp:", "invalid-date"),
        ("KSV014 exp:01/02/2030", "invalid-date"),
        ("KSV014 exp:2020-01-01", "expired"),
        ("KSV014 # exp:2020-01-01", "expired"),
        ("KSV0014", "unknown-check"),
        ("KSV*", "unknown-check"),
        ("AVD-KCV-9999", "unknown-check"),
        ("- KSV014", "unknown-check"),
        ("shared", "unknown-check"),
    ];
    for (line, rule) in lines {
        let set = load(".trivyignore", &format!("KSV001\n{line}\n"));
        assert_eq!(rules(&set), [rule], "{line}");
        assert!(!covers_file(&set, ".", "a.yaml"), "{line}");
    }
}

#[test]
fn yaml_is_known_by_its_content_and_paths_start_at_the_target() {
    let text = "vulnerabilities: [{id: CVE-1, purls: [a]}]\nmisconfigurations:\n- id: AVD-DS-0002\n\
        - id: KSV014\n  paths: [a/two.yaml, 'b/**', one.yaml]\n  expired_at: '2099-01-01'\n  statement: apiVersion\n";
    let set = load(".trivyignore", text);
    assert_eq!((rules(&set), set.foreign()), (vec![], 2));
    assert!(covers_file(&set, ".", "./a/two.yaml"));
    assert!(covers_file(&set, "/srv/app/", "/srv/app/b/c/d.yaml"));
    assert!(covers_file(&set, "deploy/one.yaml", "deploy/one.yaml"));
    assert!(!covers_file(&set, ".", "deploy/one.yaml"));
    assert!(!covers_file(&set, "a", "a/two.yaml"));
    assert!(clean("misconfigurations:\nsecrets: []\n").exceptions().is_empty());
}

#[test]
fn a_faulty_yaml_entry_excepts_nothing() {
    let entries = [
        ("- {id: KSV014, name: a, namespace: b}", &["unknown-key", "unknown-key"][..]),
        ("- {id: KSV014, paths: []}", &["invalid-value"]),
        ("- {id: KSV014, paths: [x], paths: ['**']}", &["duplicate-key"]),
        ("- &a {id: KSV014, paths: [x], paths: ['**']}\n- *a", &["duplicate-key"]),
        ("- {statement: why}", &["missing-key"]),
        ("- KSV014", &["invalid-value"]),
        ("- id: KSV014\npaths: [x]", &["unknown-key"]),
        ("- id: KSV014\nexpires: 2020-01-01", &["unknown-key"]),
    ];
    for (entry, expected) in entries {
        let set = load("ignore.yaml", &format!("misconfigurations:\n- id: KSV001\n{entry}\n"));
        assert_eq!((set.exceptions().len(), &rules(&set)[..]), (1, expected), "{entry}");
    }
    assert_eq!(rules(&load("a.yaml", "misconfiguration:\n- id: KSV014\n")), ["unknown-key"]);
}

#[test]
fn a_stray_dash_does_not_leave_its_entry_unlimited() {
    for (entries, kept) in [
        ("- id: KSV014\n- paths: [x]\n- id: KSV001", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- expired_at: 2020-01-01", "KSV001"),
        ("- id: KSV014\n  paths: ['**']\n- expired_at: 2020-01-01", ""),
        ("- id: KSV014\n- statement: why\n- path: [x]", ""),
        ("- {id: KSV014}\n- {paths: [x], statement: why}\n- {id: KSV001}", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- expires: 2020-01-01", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- files: [x]", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- paths:[x]", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- - paths: [x]", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- in: [deploy]", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- if: x", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- ids: x", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- expired_at 2020-01-01", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- 'deploy/*.yaml'", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- k8s", "KSV001"),
        ("- id: KSV001\n- id: KSV014\n- 20200101", "KSV001"),
        ("- id: KSV001\n- ids: CVE-2024-1\n- Id: ksv014", "KSV001"),
        ("- paths: [x]\n- id: KSV014\n- id: KSV001", "KSV001"),
        ("- id: KSV001\n  paths: [z]\n- paths: [x]\n- id: KSV014", "KSV001"),
        ("- paths: [z]\n  id: KSV001\n- expired_at: 2020-01-01\n- id: KSV014", ""),
        ("- id: KSV001\n- id: CVE-2024-1\n- paths: [x]", "KSV001"),
        ("- id: KSV001\n- ID: KSV014\n  paths: [x]", "KSV001"),
    ] {
        let set = load(".trivyignore.yaml", &format!("misconfigurations:\n{entries}\n"));
        let names = Vec::from_iter(set.exceptions().iter().map(|it| &*it.provenance.name));
        assert_eq!(names.join(" "), kept, "{entries}");
        assert!(rules(&set).contains(&"missing-key"), "{entries}");
    }
}

/// Drops, doubles, replaces or swaps a character in `word`'s first place in `text`.
fn misspelt(rng: &mut Rng, text: &str, word: &str) -> String {
    let mut typed: Vec<_> = word.chars().collect();
    let at = rng.usize(..typed.len());
    match rng.u8(..4) {
        0 => drop(typed.remove(at)),
        1 => typed.insert(at, typed[at]),
        2 => typed[at] = rng.choice(*b"aeSx_-./ ").unwrap().into(),
        _ => typed.swap(at, at.saturating_sub(1)),
    }
    text.replacen(word, &String::from_iter(typed), 1)
}

/// Each entry is confined to a folder or has expired, so none may cover `other/a.yaml`.
#[test]
fn no_slip_makes_an_entry_wider_than_its_text() {
    let native = native("match: {kinds: [Pod], names: [api]}");
    let entries = [
        (".trivyignore", "KSV014 exp:2020-11-21\n", &["exp:", "2020-11-21"][..]),
        (
            "a.yaml",
            "misconfigurations:\n  - id: KSV014\n    expired_at: 2020-11-21\n",
            &["expired_at:", "2020-11-21"],
        ),
        (
            "a.yaml",
            "misconfigurations:\n  - id: KSV014\n    paths:\n      - deploy/**\n",
            &["paths:", "id:", "misconfigurations:"],
        ),
        (
            ".trivyignore",
            "misconfigurations:\n  - id:\n      KSV014\n    paths: [deploy/**]\n",
            &["misconfigurations:"],
        ),
        ("a.yaml", &native, &["names:", "match:", "spec:", "kind:"]),
    ];
    let mut rng = Rng::with_seed(4);
    for (name, text, words) in entries {
        assert_eq!(load(name, text).exceptions().len(), 1);
        for _ in 0..300 {
            let word = rng.choice(words).unwrap();
            let typed = misspelt(&mut rng, text, word);
            let set = load(name, &typed);
            // Swapped digits can give a later date, and then the text says so.
            let says_later =
                set.next_expiry().is_some_and(|date| typed.contains(&date.to_string()[..10]));
            assert!(says_later || !covers_file(&set, ".", "other/a.yaml"), "{typed}");
        }
        for cut in (0..text.len()).map(|length| &text[..length]) {
            let set = load(name, cut);
            let is_whole_entry = cut.trim_end().ends_with("KSV014");
            assert_eq!(covers_file(&set, ".", "other/a.yaml"), is_whole_entry, "{cut}");
            let only_its_check = CheckSet::from_iter([READ_ONLY]);
            assert!(set.exceptions().iter().all(|entry| entry.checks == only_its_check), "{cut}");
        }
    }
}

#[test]
fn an_expiry_on_its_own_line_does_not_leave_its_entry_unlimited() {
    for (text, kept) in [
        ("KSV001\nKSV014\n  exp:2020-01-01\nKSV003\n", 2),
        ("KSV014\nexpired_at: 2020-01-01\n", 0),
        ("KSV001\nCVE-2024-1\nexp:2020-01-01\n", 1),
    ] {
        let set = load(".trivyignore", text);
        assert_eq!((rules(&set), set.exceptions().len()), (vec!["unknown-key"], kept), "{text}");
        assert!(!covers_file(&set, ".", "a.yaml"), "{text}");
    }
}
