//! Plain files and folders, and the files of `--data` and its like.

use kubesift_engine::manifest::limits;

use super::*;

#[test]
fn a_folder_gives_its_manifests_in_order_and_counts_the_rest() {
    let tree = Tree::of(&[
        ("b.YAML", &format!("{}---\n{}", pod("b1"), pod("b2"))),
        (".hidden/a.yml", &pod("a")),
        (".git/c.yaml", &pod("c")),
        ("._b.yaml", "apiVersion: \0"),
        ("notes.txt", &pod("d")),
        ("values.yaml", "replicas: 1"),
        ("tsconfig.json", "{\"a\": 1, // b\n"),
        ("playbook.yaml", "- hosts: {{ hosts }}"),
        ("flux/kustomization.yaml", "apiVersion: flux.example/v1\nkind: Kustomization\n"),
    ]);
    let read = tree.read(&[""]);
    let flux = "flux/kustomization.yaml:1 Kustomization/";
    assert_eq!(read.items, [".hidden/a.yml:1 Pod/a", "b.YAML:1 Pod/b1", "b.YAML:5 Pod/b2", flux]);
    assert_eq!((read.files, read.skipped_files), (3, 3));
    assert_problems(&read.errors, &[]);
    assert_problems(&read.warnings, &["playbook.yaml:1:11: skipped"]);
}

#[test]
fn a_named_file_is_read_once_whatever_its_name_and_must_be_a_manifest() {
    let tree = Tree::of(&[("pod", &pod("a")), ("b.yaml", &pod("b")), ("values.yaml", "a: 1")]);
    let read = tree.read(&["", "pod", "b.yaml", "./b.yaml", "values.yaml", "absent.yaml"]);
    assert_eq!(read.items, ["b.yaml:1 Pod/b", "pod:1 Pod/a"]);
    assert_problems(
        &read.errors,
        &["absent.yaml: cannot be read", "values.yaml:1:1: the document"],
    );
}

#[test]
fn bad_input_is_an_error_and_the_rest_is_read() {
    let tree = Tree::of(&[("a.yaml", &format!("a: b: c\n---\n{}---\nstray: 1", pod("a")))]);
    tree.write("latin1.yaml", [pod("b").as_bytes(), b"# caf\xe9"].concat());
    tree.write("utf16.yaml", pod("c").bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>());
    let huge = fs::File::create(tree.path("huge.yaml")).unwrap();
    huge.set_len(limits::FILE_BYTES as u64 + 1).unwrap();
    let read = tree.read(&[""]);
    assert_eq!(read.items, ["a.yaml:3 Pod/a"]);
    let errors = [
        "a.yaml:1:5: invalid YAML",
        "a.yaml:7:1: the document has no `kind`",
        "huge.yaml: larger than the limit of 400 MiB",
        "latin1.yaml:4:6: the text is not valid UTF-8",
        "utf16.yaml:1:",
    ];
    assert_problems(&read.errors, &errors);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_repeat_nor_hang() {
    let tree = Tree::of(&[("in/z.yaml", &pod("z")), ("out/b.yaml", &pod("b"))]);
    let links = [(".", "loop"), ("z.yaml", "a.yaml"), ("../out", "more"), ("gone", "gone.yaml")];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, tree.path("in").join(name)).unwrap();
    }
    std::process::Command::new("mkfifo").arg(tree.path("in/pipe.yaml")).status().unwrap();
    let read = tree.read(&["in"]);
    assert_eq!(read.items, ["in/more/b.yaml:1 Pod/b", "in/z.yaml:1 Pod/z"]);
    assert_problems(
        &read.errors,
        &["in/gone.yaml: cannot be read", "in/pipe.yaml: cannot be read"],
    );
}

#[cfg(unix)]
#[test]
fn a_mounted_config_map_gives_each_file_once_by_its_own_name() {
    let tree = Tree::of(&[("..old/a.rego", "old"), ("..new/a.rego", "\u{feff}new")]);
    std::os::unix::fs::symlink("..new", tree.path("..data")).unwrap();
    std::os::unix::fs::symlink("..data/a.rego", tree.path("a.rego")).unwrap();
    let (files, problems) = input::read_files(&[tree.path("")], &["rego"], Some("none"));
    let name = tree.path("a.rego").to_string_lossy().into();
    assert_eq!((files, problems), (vec![input::TextFile { name, text: "new".into() }], vec![]));
}

#[test]
fn data_files_merge_at_the_root_unless_they_conflict() {
    let tree = Tree::of(&[
        ("a.yaml", "x: {a: 1, same: [1]}\nz: 1"),
        ("sub/b.json", "{\"x\": {\"b\": 2, \"same\": [1]},\n\"z\": 2}"),
        ("sub/c.yml", "- 1"),
    ]);
    let (data, problems) = input::load_data(&[tree.path("")]);
    assert_eq!(data.get().to_string(), r#"{"x":{"a":1,"b":2,"same":[1]},"z":1}"#);
    let [list, conflict] = &problems[..] else { panic!("{problems:?}") };
    assert_eq!(list.message, "a data file must hold a map");
    assert!(conflict.to_string().contains("b.json:2:1: `z` has another value in"), "{conflict}");
}

#[test]
fn the_sample_app_is_read_without_a_problem() {
    let read = read(fixtures(), &["manifests"], InputArgs::default(), "");
    assert_eq!((read.items.len(), read.errors, read.warnings), (8, vec![], vec![]));
}

#[test]
fn a_name_that_is_only_an_extension_counts() {
    let tree = Tree::of(&[(".yaml", &pod("a")), (".trivyignore", "KSV-0017"), ("yaml", &pod("b"))]);
    assert_eq!(tree.read(&[""]).items, [".yaml:1 Pod/a"]);
    assert_eq!(input::read_files(&[tree.path("")], &["trivyignore"], None).0[0].text, "KSV-0017");
}

#[test]
fn data_that_is_not_there_is_an_error() {
    let tree = Tree::of(&[("bare/a.txt", ""), ("empty.yaml", "\n"), ("meant.yaml", "# none yet")]);
    let (_, problems) =
        input::load_data(&["bare", "empty.yaml", "meant.yaml"].map(|it| tree.path(it)));
    let messages: Vec<_> = problems.iter().map(|problem| &problem.message).collect();
    assert_eq!(messages, ["there is no YAML or JSON file here", "the data file is empty"]);
}

#[test]
fn a_named_folder_with_nothing_to_read_gets_a_warning() {
    let tree = Tree::of(&[("full/sub/a.yaml", &pod("a")), ("full/bare/a.txt", ""), ("b/a.md", "")]);
    let read = tree.read(&["full", "b", "full/sub", "full/bare", "full/sub/a.yaml", "full"]);
    assert_eq!(read.items, ["full/sub/a.yaml:1 Pod/a"]);
    assert_problems(&read.warnings, &["b: there is no YAML", "full/bare: there is no YAML"]);
    assert_problems(&tree.read(&["b"]).warnings, &[]);
}

#[cfg(unix)]
#[test]
fn a_folder_holds_what_its_links_lead_to() {
    let tree = Tree::of(&[("real/a.rego", ""), ("a/.keep", ""), ("b/.keep", ""), ("c/.keep", "")]);
    for (target, name) in [("../b", "a/next"), ("../real", "b/next"), (".", "c/loop")] {
        std::os::unix::fs::symlink(target, tree.path(name)).unwrap();
    }
    let paths = ["real", "a", "b", "c"].map(|name| tree.path(name));
    let (files, problems) = input::read_files(&paths, &["rego"], Some("none"));
    let none = Problem::new("none").in_file(tree.path("c").to_string_lossy());
    assert_eq!((files.len(), problems), (1, vec![none]));
}
