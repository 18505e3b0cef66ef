//! What ships beside the audit: completions, man pages, the GitHub Action and the pre-commit hooks.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{POD, audit, folder, run, workspace};

const BINARY: &str = env!("CARGO_BIN_EXE_kubesift");

const CLEAN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\n";

/// The exit status of a bash script and all that it prints, with `kubesift` on its PATH.
fn bash(folder: impl AsRef<Path>, script: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let programs = Path::new(BINARY).parent().unwrap();
    let mut command = Command::new("bash");
    command
        .args(["-ec", &format!("exec 2>&1; PATH=$PROGRAMS:$PATH; {script}")])
        .current_dir(folder);
    // Inside a hook of this repository, these would point git at it.
    for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(variable);
    }
    command.env("PROGRAMS", programs).env("CHECKOUT", workspace()).envs(variables.iter().copied());
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn each_shell_gets_the_commands_and_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let (status, script, _) = run(workspace(), &format!("completions {shell}"));
        let names = ["baseline", "collect-node", "fail-on"];
        assert!(status == 0 && names.iter().all(|name| script.contains(name)), "{shell}");
    }
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_flags_and_values() {
    let script = r#"eval "$(kubesift completions bash)"
        COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _kubesift kubesift "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}""#;
    for (line, expected) in [
        ("kubesift exceptions ba", "baseline\n"),
        ("kubesift audit --fail", "--fail-on\n"),
        ("kubesift collect-node --thr", "--threads\n"),
        ("kubesift audit --format j", "json junit\n"),
    ] {
        assert_eq!(bash(workspace(), script, &[("LINE", line)]), (0, expected.into()));
    }
}

#[test]
fn each_command_gets_a_man_page() {
    let files = folder(&[("taken", "")]);
    assert_eq!(run(&files, "man share/man1").0, 0);
    for (page, part) in [
        ("kubesift", "Exit status"),
        ("kubesift-audit", r"\-\-fail\-on"),
        ("kubesift-exceptions-baseline", r"\-\-expires"),
        ("kubesift-serve", "KUBESIFT_MAX_BODY_BYTES"),
    ] {
        let text = fs::read_to_string(files.path().join(format!("share/man1/{page}.1"))).unwrap();
        assert!(text.contains(part), "{page}: {text}");
    }
    let (status, _, stderr) = run(&files, "man taken");
    assert!(status == 2 && stderr.contains("`taken`"), "{stderr}");
}

/// Runs the action's audit step as a runner would, and gives its status and log.
fn action(files: &TempDir, inputs: &[(&str, &str)]) -> (i32, String) {
    let script = r#"export KUBESIFT=kubesift GITHUB_OUTPUT=outputs GITHUB_STEP_SUMMARY=summary
        "$CHECKOUT/integrations/action""#;
    let defaults =
        ["INPUT_PATHS", "INPUT_FAIL_ON", "INPUT_ARGS", "INPUT_SARIF_FILE"].map(|name| (name, ""));
    bash(files, script, &[&defaults, inputs].concat())
}

#[test]
#[ignore = "needs bash"]
fn the_action_annotates_sums_up_and_fails() {
    let files =
        folder(&[("my pods/pod.yaml", POD), ("-clean.yaml", CLEAN), ("ignore", "KSV-0017")]);
    let read = |name| fs::read_to_string(files.path().join(name)).unwrap();
    let (status, log) = action(&files, &[("INPUT_SARIF_FILE", "a b.sarif")]);
    assert!(status == 1 && log.contains("::error file=my pods/pod.yaml,line=9"), "{log}");
    assert!(read("summary").contains("KSV-0017") && read("a b.sarif").contains("KSV-0017"));
    assert_eq!(read("outputs"), "status=1\n");

    for (input, value, expected) in [
        ("INPUT_FAIL_ON", "CRITICAL", 0),
        ("INPUT_FAIL_ON", "severe", 2),
        ("INPUT_PATHS", "-clean.yaml", 0),
        ("INPUT_PATHS", "-clean.yaml\r\n  'my pods'\r\n\r\n", 1),
        ("INPUT_PATHS", "-clean.yaml 'my pods", 2),
        ("INPUT_PATHS", "gone", 2),
        ("INPUT_ARGS", "--severity CRITICAL\n--exceptions ignore", 0),
    ] {
        let (status, log) = action(&files, &[(input, value)]);
        assert_eq!(status, expected, "{input}={value}: {log}");
    }
}

#[test]
#[ignore = "needs bash"]
fn the_actions_inputs_stay_text() {
    let files = folder(&[("pod.yaml", POD)]);
    for input in ["INPUT_PATHS", "INPUT_FAIL_ON", "INPUT_ARGS", "INPUT_SARIF_FILE"] {
        for text in ["$(touch ran)", "`touch ran`", "x; touch ran", "x\ntouch ran"] {
            assert_ne!(action(&files, &[(input, text)]).0, 0, "{input}={text}");
            assert!(!files.path().join("ran").exists(), "{input}={text}");
        }
    }
    let definition = fs::read_to_string(workspace().join("action.yml")).unwrap();
    let is_variable = |line: &str| line.trim().starts_with(|it: char| it.is_ascii_uppercase());
    assert!(definition.lines().filter(|line| line.contains("${{ inputs.")).all(is_variable));
}

#[test]
#[ignore = "needs git"]
fn untracked_files_are_skipped_unless_they_are_named() {
    let names = ["app/tracked.yaml", "app/draft.yaml", "build/out.yaml", "new/deep/pod.yaml"];
    let files = folder(&[&names.map(|name| (name, POD))[..], &[(".gitignore", "build")]].concat());
    let (status, report) = audit(&files, "--skip-untracked");
    assert!(status == 2 && report["errors"][0].to_string().contains("Git"), "{report}");

    assert_eq!(bash(&files, "git init --quiet; git add app/tracked.yaml", &[]).0, 0);
    for (directory, paths, expected) in [
        (".", ".", 1),
        ("app", "..", 1),
        (".", files.path().to_str().unwrap(), 1),
        (".", "app app/draft.yaml", 2),
        (".", "build new/deep", 2),
    ] {
        let (_, report) = audit(files.path().join(directory), &format!("--skip-untracked {paths}"));
        assert_eq!(report["summary"]["files"], expected, "{paths} in {directory}");
    }
}

#[test]
#[ignore = "needs pre-commit, git, helm and kustomize"]
fn the_hooks_judge_what_a_commit_does_to_charts_overlays_and_exceptions() {
    let files = folder(&[
        ("app/clean.yaml", CLEAN),
        ("app/pod.yaml", POD),
        ("app/.trivyignore", "KSV-0017\n"),
        ("app/chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("app/chart/values.yaml", "host: false\n"),
        ("app/chart/templates/pod.yaml", &format!("{POD}  hostPID: {{{{ .Values.host }}}}\n")),
        (
            "app/overlay/kustomization.yaml",
            "resources: [pod.yaml]\npatches: [{path: patch.yaml, target: {kind: Pod}}]\n",
        ),
        ("app/overlay/pod.yaml", POD),
        ("app/overlay/patch.yaml", "- {op: add, path: /spec/hostPID, value: false}\n"),
        // This `cargo install` spares the test a release build.
        (
            "bin/cargo",
            "#!/bin/bash\necho built >>\"$HOME/builds\"; test -f \"$5/Cargo.toml\" && mkdir -p \"$7/bin\" && ln -s \"$HOME/kubesift\" \"$7/bin\"\n",
        ),
        ("hooks/cli/Cargo.toml", ""),
    ]);
    symlink(BINARY, files.path().join("kubesift")).unwrap();
    let step = |script: &str| {
        let home = ("HOME", files.path().to_str().unwrap());
        let script = format!("PATH=~/bin:$PATH; export PRE_COMMIT_HOME=~/cache; cd app; {script}");
        bash(&files, &script, &[home])
    };
    let (status, log) = step(
        r#"chmod +x ~/bin/cargo
        git config --global user.name test; git config --global user.email test@example.com
        cp -R "$CHECKOUT"/{.pre-commit-hooks.yaml,integrations} ~/hooks
        for repository in ~/hooks ~/app; do
            cd "$repository"; git init --quiet; git add --all; git commit --quiet --message first
        done
        args='args: [--severity, HIGH, --exceptions, ../ignore, --exceptions, .trivyignore]'
        printf 'KSV-0014\nKSV-0118\n' >~/ignore
        echo "repos: [{repo: $HOME/hooks, rev: $(git -C ~/hooks rev-parse HEAD),
            hooks: [{id: kubesift, $args}, {id: kubesift-system, $args}]}]" >.pre-commit-config.yaml
        git add --all; git commit --quiet --message hooks; pre-commit install"#,
    );
    assert_eq!(status, 0, "{log}");

    for (change, finding) in [
        ("echo 'on: push' >workflow.yml; echo '{}' >package.json; git add --all", None),
        ("echo '# note' | tee -a chart/{values,templates/pod}.yaml overlay/patch.yaml", None),
        ("(cat pod.yaml; echo '  hostPID: true') >draft.yaml; echo >>clean.yaml", None),
        ("echo 'host: true' >chart/values.yaml", Some("KSV-0010")),
        ("echo '  hostIPC: true' >>chart/templates/pod.yaml", Some("KSV-0008")),
        ("sed -i s/false/true/ overlay/patch.yaml", Some("KSV-0010")),
        ("git rm --quiet .trivyignore", Some("KSV-0017")),
    ] {
        let (status, log) =
            step(&format!("git reset --quiet --hard; {change}; git commit --all --message next"));
        let verdict = if finding.is_some() { "Failed" } else { "Passed" };
        assert_eq!(
            (status, log.matches(verdict).count()),
            (i32::from(finding.is_some()), 2),
            "{change}: {log}"
        );
        assert!(log.contains(finding.unwrap_or_default()), "{change}: {log}");
    }
    assert_eq!(fs::read_to_string(files.path().join("builds")).unwrap(), "built\n");
}
