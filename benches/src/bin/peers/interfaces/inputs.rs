//! The inputs of the cases, each made when it is first needed.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use kubesift_benches::exceptions::{self, Recipe};
use kubesift_benches::rego_exceptions::{self, Test};
use kubesift_benches::{cluster, pipeline};
use kubesift_engine::Report;
use rayon::prelude::*;

use crate::bench::{workspace, write_file};

/// No other suite has this seed, so nothing was tuned to these objects.
const SEED: u64 = 2027;

/// The objects that go with a growing number of exceptions or checks, and the other way round.
const SAMPLE: usize = 1_000;

const CONTAINERS: usize = 50;
const OBJECTS_PER_OVERLAY: usize = 10;

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Files,
    Documents,
    YamlList,
    JsonList,
    JsonLines,
    /// Documents with an ignore comment each.
    Commented,
    WidePods,
    Crd,
    ConfigMapOfText,
    ConfigMapOfKeys,
    /// An API server's Pod, whose flags dozens of checks read.
    Flags,
    Chart,
    Overlay,
    /// As many overlays as it takes, with [`OBJECTS_PER_OVERLAY`] each.
    Overlays,
    /// [`SAMPLE`] files at any size, named as [`pipeline::file_name`] names them.
    Sample,
    Native,
    /// [`SAMPLE`] native exceptions at any size.
    SomeNative,
    OneNative,
    IgnoreYaml,
    IgnorePolicy,
    Conftest,
    OtherStyles,
    Checks,
    Tests,
    Query,
}

enum Content {
    File(String),
    Folder(Vec<(String, String)>),
}

pub struct Inputs {
    folder: PathBuf,
    /// The audit of [`Input::Sample`], which exceptions are made for.
    sample: OnceCell<Report>,
}

impl Inputs {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self { folder: folder.canonicalize()?, sample: OnceCell::new() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The input's path from the folder. One that is already there is used as it is.
    pub fn get(&self, input: Input, size: usize) -> Result<String> {
        let (input, size) = match input {
            Input::Sample => (input, SAMPLE),
            Input::SomeNative => (Input::Native, SAMPLE),
            Input::OneNative => (Input::Native, 1),
            Input::OtherStyles | Input::Query => (input, 1),
            _ => (input, size),
        };
        let name = name(input, size);
        if !self.folder.join(&name).exists() {
            // An interrupted run must leave no half of an input under its name.
            let drafts = tempfile::tempdir_in(&self.folder)?;
            let draft = drafts.path().join(&name);
            match self.content(input, size)? {
                Content::File(text) => fs::write(&draft, text)?,
                Content::Folder(files) => {
                    files.iter().try_for_each(|(file, text)| write_file(&draft.join(file), text))?
                }
            }
            fs::rename(draft, self.folder.join(&name))?;
        }
        Ok(name)
    }

    fn content(&self, input: Input, size: usize) -> Result<Content> {
        let manifests = || cluster::manifests(size, SEED);
        Ok(match input {
            Input::Files => Content::Folder(numbered("", "yaml", manifests())),
            Input::Sample => {
                let file = |(number, text)| (format!("{number:06}.yaml"), text);
                Content::Folder(manifests().into_iter().enumerate().map(file).collect())
            }
            Input::Documents => Content::File(manifests().join("---\n")),
            Input::YamlList => Content::File(yaml_list(&manifests())),
            Input::JsonList => Content::File(format!(
                "{{\"apiVersion\": \"v1\", \"items\": [\n{}\n], \"kind\": \"List\"}}\n",
                as_json(&manifests()).join(",\n")
            )),
            Input::JsonLines => Content::File(as_json(&manifests()).join("\n")),
            Input::Commented => {
                let comment = "---\n# kubesift:ignore:KSV-0014 It writes to its root.\n";
                Content::File(manifests().iter().flat_map(|text| [comment, text]).collect())
            }
            Input::WidePods => Content::File(
                cluster::pods(size.div_ceil(CONTAINERS), CONTAINERS, SEED).join("---\n"),
            ),
            Input::Crd => Content::File(filled(CRD, size, crd_property)),
            Input::ConfigMapOfText => {
                let line = |n| format!("    location /shop/{n} {{ proxy_pass http://web-{n}; }}\n");
                Content::File(filled(&format!("{CONFIG_MAP}  nginx.conf: |\n"), size, line))
            }
            Input::ConfigMapOfKeys => {
                Content::File(filled(CONFIG_MAP, size, |n| format!("  SETTING_{n}: value-{n}\n")))
            }
            Input::Flags => {
                Content::File(filled(API_SERVER, size, |n| format!("    - --f{n}=v\n")))
            }
            Input::Chart => chart(&manifests()),
            Input::Overlay => Content::Folder(overlay(".", &manifests()).into()),
            Input::Overlays => {
                let all = manifests();
                let files = |(number, own)| overlay(&format!("app-{number}"), own);
                Content::Folder(
                    all.chunks(OBJECTS_PER_OVERLAY).enumerate().flat_map(files).collect(),
                )
            }
            Input::Native | Input::SomeNative | Input::OneNative => {
                let Report { objects, catalog, .. } = self.sample();
                let recipe = Recipe::anywhere(size, SEED);
                Content::File(exceptions::native(objects, catalog, &recipe).text)
            }
            Input::IgnoreYaml => {
                let Report { objects, catalog, .. } = self.sample();
                let recipe = Recipe::mixed(size, pipeline::DIRECTORY);
                let entries = exceptions::trivy_ignore_yaml(objects, catalog, &recipe, "manifests");
                Content::File(entries.text)
            }
            Input::IgnorePolicy => {
                Content::File(rego_exceptions::ignore_policy(&self.sample().catalog, size, SEED))
            }
            Input::Conftest => {
                let named = self.sample().objects.iter().map(|it| it.resource.clone());
                let module =
                    rego_exceptions::conftest(&Vec::from_iter(named), Test::Prefix, size, SEED);
                folder([("check.rego", rego_exceptions::CONFTEST_CHECK), ("except.rego", &module)])
            }
            Input::OtherStyles => {
                let modules =
                    crate::opa::modules(&workspace().join("fixtures/checks/other-styles"))?;
                Content::Folder(numbered("", "rego", modules.iter().map(|it| it.text.to_string())))
            }
            Input::Checks => Content::Folder(numbered("", "rego", (0..size).map(check))),
            Input::Tests => {
                let tests = format!("package main\n{}", String::from_iter((0..size).map(test)));
                folder([("main.rego", rego_exceptions::CONFTEST_CHECK), ("main_test.rego", &tests)])
            }
            Input::Query => Content::File(QUERY.to_owned()),
        })
    }

    fn sample(&self) -> &Report {
        self.sample.get_or_init(|| {
            let checks = pipeline::builtin_checks();
            let none = pipeline::load_exceptions(&checks, "");
            pipeline::audit(&checks, &none, &cluster::manifests(SAMPLE, SEED))
        })
    }
}

fn name(input: Input, size: usize) -> String {
    use Input::*;
    let extension = match input {
        Files | Sample | Chart | Overlay | Overlays => "",
        Conftest | OtherStyles | Checks | Tests => "",
        JsonList => ".json",
        JsonLines => ".jsonl",
        IgnorePolicy | Query => ".rego",
        _ => ".yaml",
    };
    format!("{input:?}-{size}{extension}").to_lowercase()
}

fn folder<const N: usize>(files: [(&str, &str); N]) -> Content {
    Content::Folder(files.map(|(name, text)| (name.to_owned(), text.to_owned())).into())
}

/// A hundred files to a folder.
fn numbered(
    prefix: &str,
    extension: &str,
    texts: impl IntoIterator<Item = String>,
) -> Vec<(String, String)> {
    let file = |(n, text)| (format!("{prefix}{:04}/{n:06}.{extension}", n / 100), text);
    texts.into_iter().enumerate().map(file).collect()
}

/// As kubectl prints it, with `kind` after the items.
fn yaml_list(manifests: &[String]) -> String {
    let lines = manifests.iter().flat_map(|manifest| manifest.lines().enumerate());
    let items = lines.flat_map(|(n, line)| [if n == 0 { "- " } else { "  " }, line, "\n"]);
    format!("apiVersion: v1\nitems:\n{}kind: List\n", String::from_iter(items))
}

fn as_json(manifests: &[String]) -> Vec<String> {
    let objects = manifests.par_chunks(100).flat_map_iter(pipeline::read);
    objects.map(|object| object.get().to_string()).collect()
}

/// `head`, then as many parts as make it `bytes` long.
fn filled(head: &str, bytes: usize, part: impl Fn(usize) -> String) -> String {
    let mut text = head.to_owned();
    for number in 0.. {
        text += &part(number);
        if text.len() >= bytes {
            break;
        }
    }
    text
}

fn chart(manifests: &[String]) -> Content {
    let template = |text: &String| text.replace("registry.example", "{{ .Values.registry }}");
    let mut files = numbered("templates/", "yaml", manifests.iter().map(template));
    files.push(("Chart.yaml".into(), "apiVersion: v2\nname: shop\nversion: 1.0.0\n".into()));
    files.push(("values.yaml".into(), "registry: registry.example\n".into()));
    Content::Folder(files)
}

fn overlay(folder: &str, manifests: &[String]) -> [(String, String); 3] {
    let objects = manifests.join("---\n");
    let files = [
        ("base/objects.yaml", &*objects),
        ("base/kustomization.yaml", "resources: [objects.yaml]\n"),
        ("kustomization.yaml", "resources: [base]\nlabels:\n  - pairs: {stage: test}\n"),
    ];
    files.map(|(name, text)| (format!("{folder}/{name}"), text.to_owned()))
}

fn check(number: usize) -> String {
    format!(
        "package team.check{number}\n\ndeny contains msg if {{\n\
        \tsome container in input.spec.template.spec.containers\n\
        \tsome variable in container.env\n\tvariable.value == \"{number}\"\n\
        \tmsg := sprintf(\"%s sets %s\", [container.name, variable.name])\n}}\n"
    )
}

fn test(number: usize) -> String {
    format!(
        "\ntest_pod_{number} if {{\n\tcount(deny_writable_root) == 1 with input as {{\
        \"kind\": \"Pod\", \"metadata\": {{\"name\": \"web-{number}\"}}, \
        \"spec\": {{\"containers\": [{{\"name\": \"app\"}}]}}}}\n}}\n"
    )
}

const QUERY: &str = "package survey\n\nimages contains container.image if {\n\
    \tsome object in input.items\n\tsome container in object.spec.template.spec.containers\n}\n";

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: large\ndata:\n";

const API_SERVER: &str = "apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver-one
  namespace: kube-system
  labels: {component: kube-apiserver, tier: control-plane}
spec:
  containers:
  - name: kube-apiserver
    image: registry.example/kube-apiserver:v1.34.3
    command:
    - kube-apiserver
";

const CRD: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shops.shop.example
spec:
  group: shop.example
  names: {kind: Shop, plural: shops}
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
";

/// With folded descriptions, as generators of CRDs write them.
fn crd_property(number: usize) -> String {
    format!(
        "          setting{number}:
            description: Setting {number} decides how the shop treats an order
              that arrives while its stock is being counted.
            type: object
            required: [mode]
            properties:
              mode:
                description: |-
                  What to do with the order.
                  The default is `Wait`.
                enum:
                - Wait
                - Refuse
                type: string
"
    )
}
