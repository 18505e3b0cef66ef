//! The built-in checks as build.rs compiled them, and the libraries that users may import.

use kubesift_policies::{CHECKS, LIBRARIES, Module};

use crate::rego::{Library, Program, SourceFile};
use crate::value::OwnedValue;
use crate::{Check, Examples};

/// The libraries that users' modules may import, each with the files that it needs.
const OFFERED: [(&str, &[&str]); 2] = [
    ("lib.kubernetes", &["lib/kubernetes/", "kubesift/lib/inheritance/"]),
    ("lib.utils", &["lib/utils/"]),
];

/// Every built-in check, in the order of the entry points of [`program`].
pub(super) fn checks() -> Vec<Check> {
    let mut checks: Vec<Check> =
        decode(include_bytes!(concat!(env!("OUT_DIR"), "/checks.postcard")));
    for (check, embedded) in checks.iter_mut().zip(CHECKS) {
        check.examples = Some(Examples { fail: embedded.fail, pass: embedded.pass });
    }
    checks
}

pub(super) fn program(data: &OwnedValue) -> Program {
    decode::<Program>(include_bytes!(concat!(env!("OUT_DIR"), "/program.postcard"))).with_data(data)
}

fn decode<T: serde::Deserialize<'static>>(bytes: &'static [u8]) -> T {
    postcard::from_bytes(bytes).expect("build.rs wrote it from the same types")
}

fn source(module: &Module) -> SourceFile {
    SourceFile::new(module.path, module.rego)
}

/// Users' modules, followed by those of our libraries that they import and do not bring.
pub fn library_for(modules: Vec<SourceFile>) -> Library {
    let imported = OFFERED
        .iter()
        .filter(|(package, _)| modules.iter().any(|module| module.text.contains(package)));
    let folders: Vec<_> = imported.flat_map(|(_, folders)| *folders).collect();
    let needed = LIBRARIES
        .iter()
        .filter(|module| folders.iter().any(|folder| module.path.starts_with(*folder)));
    Library::with_fallbacks(modules, needed.map(source).collect())
}
