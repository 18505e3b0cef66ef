//! Writes a generated cluster and its exceptions to a folder.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use kubesift_engine::{Audited, CheckSources, Checks, Problem, Resource, manifest};
use rayon::prelude::*;

use super::cluster;
use super::exceptions::{self, Recipe};
use super::results::Generated;

/// The names in the folder.
pub const MANIFESTS: &str = "manifests";
pub const EXCEPTIONS: &str = "exceptions.yaml";

const FILES_IN_A_FOLDER: usize = 500;

/// Refuses a folder that holds anything.
pub fn write(cluster: Generated, folder: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write to `{}`", folder.display());
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => {}
        Ok(Some(_)) => {
            let problem = Problem::new(format!("`{}` is not empty", folder.display()));
            return Err(problem.with_help("name a new or an empty folder").into());
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error).with_context(cannot_write),
    }
    let create = |path: &Path, text: &str| File::create_new(path)?.write_all(text.as_bytes());
    let manifests = cluster::manifests(cluster.objects, cluster.seed);
    let write_group = |(group, texts): (usize, &[String])| {
        let folder = folder.join(MANIFESTS).join(format!("{group:03}"));
        fs::create_dir_all(&folder)?;
        let mut numbered = (group * FILES_IN_A_FOLDER..).zip(texts);
        numbered.try_for_each(|(n, text)| create(&folder.join(format!("{n:06}.yaml")), text))
    };
    (manifests.par_chunks(FILES_IN_A_FOLDER).enumerate().try_for_each(write_group))
        .with_context(cannot_write)?;
    create(&folder.join(EXCEPTIONS), &exceptions_for(&manifests, cluster))
        .with_context(cannot_write)
}

/// They are for the built-in checks and name no file, so that the cluster depends neither on other
/// flags nor on where it is.
fn exceptions_for(manifests: &[String], cluster: Generated) -> String {
    let Generated { objects, exceptions: count, seed } = cluster;
    let head = format!(
        "# kubesift bench --objects {objects} --exception-count {count} --seed {seed} --write FOLDER\n"
    );
    if count == 0 {
        return head;
    }
    let checks = Checks::compile(&CheckSources::default()).0;
    let audit = |text: &String| {
        let audited = manifest::map_objects(text, |object, _| Audited {
            resource: Resource::of(object.value),
            findings: checks.evaluate(object.value, Timestamp::UNIX_EPOCH).findings,
            ..Audited::default()
        });
        audited.items
    };
    let mut objects: Vec<_> = manifests.par_iter().flat_map_iter(audit).collect();
    // Exceptions are modelled on findings, and a tiny cluster may have none.
    if objects.iter().all(|object| object.findings.is_empty()) {
        objects = audit(&cluster::SMALL_POD.to_owned());
    }
    head + &exceptions::native(&objects, checks.catalog(), &Recipe::anywhere(count, seed)).text
}
