//! Compiles the built-in checks, so that no run has to parse them.
//!
//! A crate cannot be its own build dependency, so the compiler's modules are included by path.

#![expect(dead_code, unused_imports, reason = "only a part of each included module is needed")]

#[path = "src/catalog.rs"]
mod catalog;
#[path = "src/field.rs"]
mod field;
#[path = "src/intern.rs"]
mod intern;
#[path = "src/manifest/mod.rs"]
mod manifest;
#[path = "src/checks/metadata.rs"]
mod metadata;
#[path = "src/problem.rs"]
mod problem;
#[path = "src/rego/mod.rs"]
mod rego;
#[path = "src/spelling.rs"]
mod spelling;
#[path = "src/value/mod.rs"]
mod value;

use std::path::PathBuf;
use std::{env, fs};

use kubesift_policies::{CHECKS, LIBRARIES, Module};

use self::catalog::{Check, WORKLOAD_KINDS};
use self::field::{FieldPath, Step};
use self::problem::{Position, Problem};
use self::rego::{Entry, Library, SourceFile};
use self::value::{Arena, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let modules = || CHECKS.iter().map(|check| &check.module);
    let checks = modules().map(describe).collect::<Result<Vec<_>, _>>()?;

    let libraries = LIBRARIES.iter().filter(|module| module.path.starts_with("kubesift/"));
    let library = Library::new(libraries.chain(modules()).map(source).collect());
    if let Some(problem) = library.problems().first() {
        return Err(problem.to_string().into());
    }
    let deny = |module| Entry::path(package(module).chain(["deny"]));
    let program = library.compile_before_data(&Vec::from_iter(modules().map(deny)));

    let output = PathBuf::from(env::var("OUT_DIR")?);
    let encoded = [
        ("checks.postcard", postcard::to_allocvec(&checks)),
        ("program.postcard", postcard::to_allocvec(&program.plan(None, 0..program.entries.len()))),
    ];
    for (name, bytes) in encoded {
        fs::write(output.join(name), bytes.map_err(|error| error.to_string())?)?;
    }
    Ok(())
}

fn source(module: &Module) -> SourceFile {
    SourceFile::new(module.path, module.rego)
}

fn package(module: &Module) -> impl Iterator<Item = &str> {
    module.path.trim_end_matches("/check.rego").split('/')
}

fn describe(module: &Module) -> Result<Check, Problem> {
    let (file, arena) = (source(module), Arena::new());
    let annotation = metadata::annotation(&file, &arena)?.unwrap_or(Value::Null);
    let trivys = annotation.at(&["custom", "trivy_package"]).and_then(Value::as_str);
    Ok(Check {
        package: trivys.map_or_else(|| Vec::from_iter(package(module)).join("."), str::to_owned),
        rules: vec!["deny".to_owned()],
        builtin: true,
        ..metadata::check(annotation, &file)?
    })
}
