//! The examples in the README and in `docs/` do what their pages say.
//!
//! A page is followed from the top, in a folder of its own that starts with the [`SAMPLES`]. The
//! words after a block's opening fence say what becomes of it:
//!
//! | Block | Is |
//! |---|---|
//! | `sh run` | Run line by line. A line ends with 0 or 1, or as its `# exit status N` says. |
//! | `sh run-with-tools` | The same, in the test that has helm and kustomize. |
//! | `text output` | A part of what the last command printed. |
//! | `LANGUAGE FILE` | Written to that file. |
//!
//! A page hides what only the test needs in an HTML comment. In every `sh` block, run or not, the
//! arguments of `kubesift` must be ones that it takes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use clap::error::ErrorKind;
use walkdir::WalkDir;

use super::{folder, run, workspace};

/// What the manual's commands name, and the fixture that stands for it.
const SAMPLES: [(&str, &str); 6] = [
    ("fixtures", "."),
    ("deploy", "manifests"),
    ("chart", "charts/shop"),
    ("overlays", "overlays"),
    ("policies.yaml", "trivy-operator/policies.yaml"),
    ("workloads.yaml", "trivy-operator/workloads.yaml"),
];

/// A fixed day keeps the examples' exceptions from expiring.
const NOW: &str = "2028-01-01";

/// Makes `kubesift` and the README's `cargo run --release --` run the binary under test.
const PRELUDE: &str = r#"
    kubesift() { "$BINARY" --now "$NOW" "$@"; }
    cargo() { shift 3; kubesift "$@"; }
    exec 2>&1
"#;

struct Page {
    path: PathBuf,
    text: String,
}

struct Block<'p> {
    language: &'p str,
    label: &'p str,
    text: &'p str,
}

fn pages() -> impl Iterator<Item = Page> {
    let manual =
        WalkDir::new(workspace().join("docs")).into_iter().map(|it| it.unwrap().into_path());
    let paths = manual.filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths
        .chain(["README.md", "CHANGELOG.md"].map(|name| workspace().join(name)))
        .map(|path| Page { text: fs::read_to_string(&path).unwrap().replace('\r', ""), path })
}

impl Page {
    fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.text.split("```").skip(1).step_by(2).map(|block| {
            let (fence, text) = block.split_once('\n').unwrap();
            let (language, label) = fence.split_once(' ').unwrap_or((fence, ""));
            Block { language, label, text }
        })
    }

    /// The text outside blocks and code spans.
    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2))
    }

    /// Runs the blocks with these labels, and counts their commands.
    fn follow(&self, labels: &[&str]) -> usize {
        let (project, page) = (folder(&[]), self.path.display());
        for (name, fixture) in SAMPLES {
            let fixture = workspace().join("fixtures").join(fixture);
            let copied =
                Command::new("cp").arg("-R").arg(fixture).arg(project.path().join(name)).status();
            assert!(copied.unwrap().success());
        }
        let (mut printed, mut commands) = (String::new(), 0);
        for Block { language, label, text } in self.blocks() {
            match (language, label) {
                (_, "") => {}
                ("sh", _) => {
                    for line in text.lines().filter(|_| labels.contains(&label)) {
                        printed = self.run_line(line, project.path());
                        commands += 1;
                    }
                }
                ("text", "output") => assert!(
                    printed.contains(text),
                    "{page} shows:\n{text}\nbut this was printed:\n{printed}"
                ),
                (_, name) => {
                    let path = project.path().join(name);
                    fs::create_dir_all(path.parent().unwrap()).unwrap();
                    fs::write(path, text).unwrap();
                }
            }
        }
        commands
    }

    fn run_line(&self, line: &str, project: &Path) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{PRELUDE}{line}")]).current_dir(project);
        shell.envs([("BINARY", env!("CARGO_BIN_EXE_kubesift")), ("NOW", NOW)]);
        let output = shell.env("HOME", project).env_remove("CLICOLOR_FORCE").output().unwrap();
        let (status, printed) =
            (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap());
        let is_expected = match line.split_once("# exit status ") {
            Some((_, stated)) => stated.starts_with(&status.to_string()),
            None => status == 0 || (status == 1 && line.contains("kubesift ")),
        };
        assert!(is_expected, "{}: `{line}` ends with {status}:\n{printed}", self.path.display());
        printed
    }
}

/// Follows each page that has a block with the first of these labels.
fn follow_pages(labels: &[&str]) -> usize {
    let concerned = pages().filter(|page| page.blocks().any(|block| block.label == labels[0]));
    concerned.map(|page| page.follow(labels)).sum()
}

#[test]
fn commands_end_and_print_as_their_pages_say() {
    assert!(follow_pages(&["run"]) >= 20);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn commands_for_charts_and_overlays_do_too() {
    assert!(follow_pages(&["run-with-tools", "run"]) >= 2);
}

#[test]
fn every_command_has_arguments_that_kubesift_takes() {
    let mut commands = 0;
    for page in pages() {
        for block in page.blocks().filter(|block| block.language == "sh") {
            let script = block.text.replace("\\\n", " ");
            for command in script.split(['\n', '|', '&', ';']).map(str::trim) {
                let words = command.split_whitespace().map(|word| word.trim_matches(['\'', '"']));
                let mut words =
                    words.take_while(|word| !word.starts_with(['#', '>', '<'])).peekable();
                if words.peek() != Some(&"kubesift") {
                    continue;
                }
                commands += 1;
                let Err(error) = kubesift::Cli::try_parse_from(words) else { continue };
                // A value may name a file of the reader's.
                let harmless =
                    [ErrorKind::ValueValidation, ErrorKind::DisplayHelp, ErrorKind::DisplayVersion];
                assert!(
                    harmless.contains(&error.kind()),
                    "{}: {command}\n{error}",
                    page.path.display()
                );
            }
        }
    }
    assert!(commands >= 40);
}

#[test]
fn every_exception_that_is_shown_passes_the_lint() {
    let mut exceptions = 0;
    // The rules' own pages show faults, and the engine's tests lint those.
    for page in pages().filter(|page| !page.path.parent().unwrap().ends_with("lint")) {
        let is_exception = |block: &Block| {
            block.language == "yaml" && block.text.contains("AuditException\nmetadata:")
        };
        for block in page.blocks().filter(is_exception) {
            let files = folder(&[("shown.yaml", block.text)]);
            let (status, stdout, _) = run(&files, &format!("lint shown.yaml --now {NOW}"));
            assert_eq!(status, 0, "{}:\n{stdout}", page.path.display());
            exceptions += 1;
        }
    }
    assert!(exceptions >= 4);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for page in pages() {
        let links = page.prose().flat_map(|text| text.split("](").skip(1));
        for link in links.filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !(target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
