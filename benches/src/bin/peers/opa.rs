//! The same modules on the same objects, in kubesift and in `opa eval`, each on one core.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::{self, Command};

use anyhow::{Context, Result, ensure};
use kubesift_benches::pipeline;
use kubesift_engine::checks::NEWEST_KUBE_VERSION;
use kubesift_engine::rego::SourceFile;
use kubesift_engine::{CheckSources, Checks};
use serde_json::{Value, json};

use crate::bench::{Bench, Target, workspace};

/// An object's number, a check and a message.
type Findings = BTreeSet<(u64, String, String)>;

pub fn same_rego(bench: &mut Bench) -> Result<()> {
    // One object a line, so that a finding's line tells its object.
    let items: Vec<_> =
        pipeline::read(&bench.corpus).iter().map(|object| object.get().to_string()).collect();
    let list = format!(
        "{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n{}\n]}}",
        items.join(",\n")
    );
    bench.write("list.json", &list)?;
    let packs = [
        ("our checks", "policies/rego/kubesift", ""),
        ("a pack in other styles", "fixtures/checks/other-styles", "--v0-compatible"),
    ];
    for (name, pack, dialect) in packs {
        write_pack(bench, pack)?;
        let ours =
            bench.run("kubesift audit list.json --no-builtin-checks --checks pack --format json");
        let theirs = bench.run(&format!(
            "opa eval {dialect} -f raw -d pack -d driver -i list.json data.driver.all"
        ));
        let (found, expected) =
            (our_findings(&ours.output()?)?, their_findings(&theirs.output()?)?);
        let differences: Vec<_> = found.symmetric_difference(&expected).take(5).collect();
        ensure!(
            differences.is_empty() && !found.is_empty(),
            "OPA's findings differ: {differences:?}"
        );
        let name = format!("OPA, {name}, {} equal findings", found.len());
        on_one_core(|| bench.compare(&name, &ours, &theirs, Target::AtLeast(30.0)))?;
    }
    Ok(())
}

/// The processes that `work` starts inherit one core. With taskset before each, its start would be
/// timed too.
fn on_one_core(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let taskset = |mask: Option<&str>| {
        let own = process::id().to_string();
        let output = Command::new("taskset").arg("--pid").args(mask).arg(own).output();
        let output = output.context("cannot run taskset")?;
        ensure!(output.status.success(), "taskset failed: {output:?}");
        Ok(String::from_utf8(output.stdout)?)
    };
    let before = taskset(None)?;
    taskset(Some("1"))?;
    let outcome = work();
    taskset(before.split_whitespace().last())?;
    outcome
}

/// Copies a pack's modules to `pack`, and writes to `driver` the query that runs its checks in OPA:
/// `data.driver.findings` for one object, and `data.driver.all` for a List.
pub fn write_pack(bench: &Bench, pack: &str) -> Result<()> {
    _ = fs::remove_dir_all(bench.path("pack"));
    let modules = modules(&workspace().join(pack))?;
    modules
        .iter()
        .enumerate()
        .try_for_each(|(n, module)| bench.write(&format!("pack/{n}.rego"), &module.text))?;
    let (checks, errors) =
        Checks::compile(&CheckSources { builtin: false, modules, ..CheckSources::default() });
    ensure!(errors.is_empty(), "the pack does not compile: {errors:?}");

    let mut driver = String::from(
        "package driver\nimport rego.v1\n\
        all := [[i, f] | some i, object in input.items; found := findings with input as object; some f in found]\n",
    );
    for (_, check) in checks.catalog().iter().filter(|(_, check)| check.enabled) {
        let kinds: Vec<_> =
            check.kinds.iter().map(|kind| json!(kind.to_lowercase()).to_string()).collect();
        let guard = if kinds.is_empty() {
            String::new()
        } else {
            format!("kind in {{{}}}; ", kinds.join(", "))
        };
        for rule in &check.rules {
            let (id, package) = (json!(check.id), &check.package);
            writeln!(
                driver,
                "findings contains [{id}, r] if {{ {guard}some r in data.{package}.{rule} }}"
            )?;
        }
    }
    bench.write("driver/driver.rego", &(driver + "kind := lower(input.kind)\n"))?;
    bench.write("driver/data.json", &json!({"k8s": {"version": NEWEST_KUBE_VERSION}}).to_string())
}

pub fn modules(folder: &Path) -> Result<Vec<SourceFile>> {
    let mut modules = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let name = entry?.path().to_string_lossy().into_owned();
        if name.ends_with(".rego") && !name.ends_with("_test.rego") {
            modules.push(SourceFile::new(&*name, fs::read_to_string(&name)?));
        }
    }
    Ok(modules)
}

fn our_findings(report: &[u8]) -> Result<Findings> {
    let finding = |found: &Value| {
        let object = found["location"]["line"].as_u64()?.checked_sub(2)?;
        Some((object, found["check"].as_str()?.to_owned(), found["message"].as_str()?.to_owned()))
    };
    let report: Value = serde_json::from_slice(report)?;
    let findings = report["findings"].as_array().and_then(|all| all.iter().map(finding).collect());
    findings.context("kubesift's report has another shape")
}

fn their_findings(answer: &[u8]) -> Result<Findings> {
    let finding = |(object, (check, result)): (u64, (String, Value))| {
        Some((object, check, result.get("msg").unwrap_or(&result).as_str()?.to_owned()))
    };
    let findings: Option<_> =
        serde_json::from_slice::<Vec<_>>(answer)?.into_iter().map(finding).collect();
    findings.context("one of OPA's results has no message")
}
