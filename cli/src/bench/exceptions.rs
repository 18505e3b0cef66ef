//! Large sets of exceptions for the findings of an audit, the same on every run.
//!
//! Some cover findings. The rest are near misses: they name checks that fire, in namespaces that
//! exist, and differ from a real name, label, image or file only by a serial number.

use std::collections::HashSet;
use std::fmt::Write;

use fastrand::Rng;
use kubesift_engine::exceptions::glob::escape;
use kubesift_engine::exceptions::{ExceptionSet, Inventory, MatchOptions, Matcher};
use kubesift_engine::{Audited, Catalog, Finding};
use serde_json::json;

/// What an exception picks its objects by, apart from their namespace and kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    ExactName,
    NamePrefix,
    NameSuffix,
    NameInfix,
    /// A name and a container, of which a near miss gets only the container wrong.
    Container,
    Label,
    Image,
    File,
}

impl Selector {
    pub const ALL: [Self; 8] = [
        Self::ExactName,
        Self::NamePrefix,
        Self::NameSuffix,
        Self::NameInfix,
        Self::Container,
        Self::Label,
        Self::Image,
        Self::File,
    ];

    /// All but [`Self::File`].
    const OF_OBJECTS: &[Self] = Self::ALL.split_at(Self::ALL.len() - 1).0;
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe<'a> {
    pub count: usize,
    /// Used in equal parts, as far as the objects have labels, containers and files.
    pub selectors: &'a [Selector],
    /// The share of the findings to cover. Too small a `count` covers fewer.
    pub share: f64,
    /// The absolute path that the audit runs in.
    pub directory: &'a str,
    pub seed: u64,
}

impl<'a> Recipe<'a> {
    /// Every selector, covering 30% of the findings.
    pub fn mixed(count: usize, directory: &'a str) -> Self {
        Self { count, selectors: &Selector::ALL, share: 0.3, directory, seed: 1 }
    }

    /// As [`Self::mixed`], but right for the objects wherever they are.
    pub fn anywhere(count: usize, seed: u64) -> Self {
        Self { selectors: Selector::OF_OBJECTS, seed, ..Self::mixed(count, "/") }
    }
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub text: String,
    /// How many findings it covers.
    pub covered: usize,
}

/// How many findings are drawn for each exception, at most, to find one that a selector suits.
const DRAWS: usize = 100;

/// `ClusterAuditException` documents for objects that no exception has been applied to.
pub fn native(objects: &[Audited], catalog: &Catalog, recipe: &Recipe<'_>) -> Generated {
    let document = |number: usize, spec: &str| {
        format!(
            "---\napiVersion: kubesift.dev/v1alpha1\nkind: ClusterAuditException\nmetadata:\n  \
            name: exception-{number}\nspec:\n{spec}  reason: Generated for a benchmark.\n"
        )
    };
    let render =
        |specs: &[String]| specs.iter().enumerate().map(|(n, spec)| document(n, spec)).collect();
    let spec = |rng: &mut Rng, object: &Audited, finding: &Finding, serial: &str| {
        let selector = *rng.choice(recipe.selectors)?;
        let (resource, condition) =
            (&object.resource, condition(rng, selector, object, finding, serial)?);
        let other = &catalog[rng.choice(&object.findings)?.check].id;
        let mut spec = format!("  checks: [{}", catalog[finding.check].id);
        spec.extend(rng.bool().then(|| format!(", {other}")));
        spec.push_str("]\n  match:\n");
        spec.extend(rng.bool().then(|| format!("    kinds: {}\n", json!([resource.kind]))));
        let namespace = resource.namespace.as_deref().map(escape);
        spec.extend(namespace.map(|namespace| format!("    namespaces: {}\n", json!([namespace]))));
        writeln!(spec, "    {condition}").ok()?;
        Some(spec)
    };
    generate(objects, catalog, recipe, &MatchOptions::default(), spec, render)
}

/// A `.trivyignore.yaml` for an audit of the folder `target`. It has no use for `selectors`.
pub fn trivy_ignore_yaml(
    objects: &[Audited],
    catalog: &Catalog,
    recipe: &Recipe<'_>,
    target: &str,
) -> Generated {
    let entry = |_: &mut Rng, object: &Audited, finding: &Finding, serial: &str| {
        let file = object.file.as_deref()?;
        let file = file
            .strip_prefix(target.trim_end_matches('/'))
            .and_then(|file| file.strip_prefix('/'))
            .unwrap_or(file);
        let (id, paths) = (&catalog[finding.check].id, json!([numbered_file(file, serial)]));
        Some(format!(
            "  - id: {id}\n    paths: {paths}\n    statement: Generated for a benchmark.\n"
        ))
    };
    let options = MatchOptions { targets: vec![target.to_owned()], ..MatchOptions::default() };
    let render = |entries: &[String]| format!("misconfigurations:\n{}", entries.concat());
    generate(objects, catalog, recipe, &options, entry, render)
}

/// The field of `match` that selects the finding or, given a `serial`, just misses it.
fn condition(
    rng: &mut Rng,
    selector: Selector,
    object: &Audited,
    finding: &Finding,
    serial: &str,
) -> Option<String> {
    let name = &*object.resource.name;
    let last = name.char_indices().last().map_or(0, |(at, _)| at);
    let second = name.chars().next().map_or(0, char::len_utf8).min(last);
    let names = |glob: String| format!("names: {}", json!([glob]));
    Some(match selector {
        Selector::ExactName => names(format!("{}{serial}", escape(name))),
        Selector::NamePrefix => names(format!("{}{serial}*", escape(&name[..last]))),
        Selector::NameSuffix => names(format!("*{serial}{}", escape(&name[second..]))),
        Selector::NameInfix => names(format!("*{}{serial}*", escape(&name[second..last]))),
        Selector::Container => {
            let container = format!("{}{serial}", escape(&finding.container.as_ref()?.name));
            format!("{}\n    containers: {}", names(escape(name).into()), json!([container]))
        }
        Selector::Label => {
            let is_valid =
                |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            let (key, value) = rng.choice(object.resource.labels.iter())?;
            (key.split('/').all(is_valid) && is_valid(value) && !key.is_empty()).then_some(())?;
            format!("labels:\n      matchLabels: {}", json!({key: format!("{value}{serial}")}))
        }
        Selector::Image => {
            let image = finding.container.as_ref()?.image.as_deref()?;
            let repository = image.rsplit_once(':').map_or(image, |(repository, _)| repository);
            format!("images: {}", json!([format!("{}{serial}*", escape(repository))]))
        }
        Selector::File => {
            format!("files: {}", json!([numbered_file(object.file.as_deref()?, serial)]))
        }
    })
}

fn numbered_file(file: &str, serial: &str) -> String {
    let (stem, extension) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    format!("{}{serial}{}", escape(stem), escape(extension))
}

/// Draws entries that cover findings, keeps them until the share is covered, and fills up with
/// near misses.
fn generate(
    objects: &[Audited],
    catalog: &Catalog,
    recipe: &Recipe<'_>,
    options: &MatchOptions,
    entry: impl Fn(&mut Rng, &Audited, &Finding, &str) -> Option<String>,
    render: impl Fn(&[String]) -> String,
) -> Generated {
    let findings: Vec<_> =
        objects.iter().flat_map(|o| o.findings.iter().map(move |f| (o, f))).collect();
    let mut rng = Rng::with_seed(recipe.seed);
    let mut draw = |serial: &str| {
        (0..DRAWS).find_map(|_| {
            let (object, finding) = rng.choice(&findings)?;
            entry(&mut rng, object, finding, serial)
        })
    };
    let wanted = (findings.len() as f64 * recipe.share).round() as usize;
    let mut distinct = HashSet::new();
    let drawn = (0..wanted.min(recipe.count) * 2).filter_map(|_| draw(""));
    let drawn: Vec<_> = drawn.filter(|entry| distinct.insert(entry.clone())).collect();

    let reaches = reaches(objects, catalog, recipe, options, &render(&drawn));
    assert_eq!(reaches.len(), drawn.len(), "every generated exception must load");
    let (mut entries, mut covered) = (Vec::new(), HashSet::new());
    for (entry, reach) in drawn.into_iter().zip(reaches) {
        let gained: Vec<_> = reach.into_iter().filter(|found| !covered.contains(found)).collect();
        // No single exception may do much of the covering, or few would be needed.
        let fits = gained.len() <= (wanted - covered.len()).min(wanted / 200 + 10);
        if fits && !gained.is_empty() && entries.len() < recipe.count {
            covered.extend(gained);
            entries.push(entry);
        }
    }
    let misses = (entries.len()..recipe.count).map_while(|number| draw(&format!("-x{number}x")));
    entries.extend(misses);
    rng.shuffle(&mut entries);
    Generated { text: render(&entries), covered: covered.len() }
}

/// For each exception of `text`, the objects and findings that it covers, by index.
fn reaches(
    objects: &[Audited],
    catalog: &Catalog,
    recipe: &Recipe<'_>,
    options: &MatchOptions,
    text: &str,
) -> Vec<Vec<(usize, usize)>> {
    let mut builder =
        ExceptionSet::builder(catalog, Default::default()).in_directory(recipe.directory);
    builder.add_file("exceptions.yaml", text);
    let set = builder.build();
    let (inventory, mut matcher) = (Inventory::new(objects, options), Matcher::new(&set, options));
    let mut reaches = vec![Vec::new(); set.exceptions().len()];
    for object in 0..objects.len() {
        matcher.covers(&inventory.lineage(object), |finding, exception| {
            reaches[exception as usize].push((object, finding));
        });
    }
    reaches
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use kubesift_engine::{Check, CheckIndex, Container, Resource};

    use super::*;

    fn object(number: usize) -> Audited {
        let name = format!("shop-{number}-web");
        let container = Arc::new(Container {
            name: "app".into(),
            image: Some(format!("r.example/{name}:1").into()),
        });
        let finding = |check| Finding {
            check: CheckIndex(check),
            rule: 0,
            message: "".into(),
            field: Default::default(),
            container: Some(Arc::clone(&container)),
            key: None,
            position: None,
            excerpt: None,
            exception: None,
        };
        let resource = Resource {
            kind: "Pod".into(),
            namespace: Some(format!("team-{}", number % 7).into()),
            name: name.as_str().into(),
            labels: [("app", name.as_str())].into_iter().collect(),
            ..Resource::default()
        };
        let file = Some(format!("all/{name}.yaml").into());
        Audited { resource, file, position: None, findings: (0..10).map(finding).collect() }
    }

    #[test]
    fn a_set_has_its_size_and_covers_its_share() {
        let check = |number| Check { id: format!("KSV-{number:04}"), ..Check::default() };
        let catalog = Catalog::new((0..10).map(check).collect());
        let objects: Vec<_> = (0..50).map(object).collect();
        let mixed = Recipe::mixed(400, "/repo");
        let single = Selector::ALL.chunks(1).map(|selectors| Recipe { selectors, ..mixed });
        let sets = single.chain([mixed]).map(|recipe| native(&objects, &catalog, &recipe));
        for generated in sets.chain([trivy_ignore_yaml(&objects, &catalog, &mixed, "all")]) {
            let mut builder =
                ExceptionSet::builder(&catalog, Default::default()).in_directory("/repo");
            builder.add_file("exceptions.yaml", &generated.text);
            let (set, mut objects) = (builder.build(), objects.clone());
            set.apply(
                &mut objects,
                &MatchOptions { targets: vec!["all".into()], ..Default::default() },
            );
            let findings = objects.iter().flat_map(|object| &object.findings);
            let covered = findings.filter(|finding| finding.exception.is_some()).count();
            assert_eq!((set.exceptions().len(), covered, generated.covered), (400, 150, 150));
        }
    }
}
