//! Objects with made-up findings, and short ways to except them.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use kubesift_engine::exceptions::{ExceptionSet, MatchOptions};
use kubesift_engine::{
    Audited, Catalog, Check, CheckIndex, Container, Controller, Finding, Resource,
};

pub const READ_ONLY: CheckIndex = CheckIndex(13);
pub const PRIVILEGED: CheckIndex = CheckIndex(16);

/// `KSV-0001` to `KSV-0080`.
pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let check = |number| Check {
        id: format!("KSV-{number:04}"),
        aliases: vec![format!("KSV{number:03}"), format!("AVD-KSV-{number:04}"), "shared".into()],
        ..Check::default()
    };
    Catalog::new((1..=80).map(check).collect())
});

pub fn now() -> Timestamp {
    "2027-01-01T00:00:00Z".parse().unwrap()
}

pub fn in_container(check: CheckIndex, name: &str, image: &str) -> Finding {
    let container = Container { name: name.into(), image: Some(image.into()) };
    Finding { container: Some(Arc::new(container)), ..Finding::new(check) }
}

/// An object in `shop` whose UID is its name, with one finding in its container `app`.
pub fn object(kind: &str, name: &str) -> Audited {
    let resource = Resource {
        api_version: "v1".into(),
        kind: kind.into(),
        namespace: Some("shop".into()),
        name: name.into(),
        uid: Some(name.into()),
        labels: [("tier", "edge")].into_iter().collect(),
        ..Resource::default()
    };
    let findings = vec![in_container(READ_ONLY, "app", "registry.example/shop/app:1")];
    Audited { resource, file: Some("deploy/web.yaml".into()), position: None, findings }
}

pub fn owned_by(owner: &str, mut object: Audited) -> Audited {
    let controller = Controller { kind: "".into(), name: owner.into(), uid: owner.into() };
    object.resource.controller = Some(Box::new(controller));
    object
}

/// A `ClusterAuditException` for `KSV-0014`, whose `spec` goes on with `rest` on line 4.
pub fn native(rest: &str) -> String {
    format!(
        "apiVersion: kubesift.dev/v1alpha1\nkind: ClusterAuditException\n\
        metadata: {{name: test}}\nspec: {{checks: [KSV-0014], {rest}}}\n"
    )
}

/// The set of one file, read in `/home/test/repo`.
pub fn load(name: &str, text: &str) -> ExceptionSet {
    let mut builder = ExceptionSet::builder(&CATALOG, now()).in_directory("/home/test/repo");
    builder.add_file(name, text);
    builder.build()
}

/// The set of a file in which nothing is wrong.
#[track_caller]
pub fn clean(text: &str) -> ExceptionSet {
    let set = load("exceptions.yaml", text);
    assert_eq!(set.diagnostics(), [], "{text}");
    set
}

pub fn rules(set: &ExceptionSet) -> Vec<&'static str> {
    set.diagnostics().iter().map(|diagnostic| diagnostic.rule).collect()
}

/// Whether the first finding of the first object is excepted.
pub fn covers(set: &ExceptionSet, objects: &[Audited], options: &MatchOptions) -> bool {
    let mut objects = objects.to_vec();
    set.apply(&mut objects, options);
    objects[0].findings[0].exception.is_some()
}
