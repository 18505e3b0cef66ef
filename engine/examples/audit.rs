//! Audits manifests with the built-in checks, and prints the findings that are not excepted.
//!
//! ```sh
//! cargo run --example audit -- fixtures/manifests/*.yaml --exceptions fixtures/exceptions/*.yaml
//! ```

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use kubesift_engine::audit::{Audit, AuditOptions};
use kubesift_engine::exceptions::ExceptionSet;
use kubesift_engine::{CheckSources, Checks, Report, Timestamp, manifest};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let manifests: Vec<_> = arguments.by_ref().take_while(|word| word != "--exceptions").collect();
    let now = Timestamp::now();

    let (checks, errors) = Checks::compile(&CheckSources::default());
    let mut exceptions = ExceptionSet::builder(checks.catalog(), now)
        .with_checks(&checks)
        .in_directory(&env::current_dir()?.to_string_lossy());
    for path in arguments {
        exceptions.add_file(&path, &read(&path)?);
    }
    let exceptions = exceptions.build();

    let audit = Audit::new(&checks, &exceptions, AuditOptions::at(now));
    let (mut inspected, mut report) = (Vec::new(), Report { errors, ..Report::default() });
    for path in manifests {
        inspected.extend(audit.inspect_file(&path, &read(&path)?, &mut report));
    }
    let report = audit.finish(inspected, report);

    for (object, finding) in report.findings().filter(|(_, finding)| finding.exception.is_none()) {
        let (check, resource) = (&report.catalog[finding.check], &object.resource);
        // Names and messages are users' text, so the debug form escapes them for a terminal.
        println!("{} {} {:?}: {:?}", check.severity, check.id, resource.name, finding.message);
    }
    for error in &report.errors {
        eprintln!("error: {:?}", error.to_string());
    }
    let passed = report.errors.is_empty() && report.summary().failed == 0;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(path: &str) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(manifest::decode(&bytes).map_err(|problem| problem.in_file(path).to_string())?.into_owned())
}
