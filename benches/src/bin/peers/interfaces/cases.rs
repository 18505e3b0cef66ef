//! Every way of using kubesift that is timed.

use super::inputs::Input::{self, *};

const TO_100_000: &[usize] = &[1, 1_000, 10_000, 100_000];
const TO_10_000: &[usize] = &[1, 1_000, 10_000];
const TO_1_000: &[usize] = &[1, 100, 1_000];
const BYTES: &[usize] = &[100_000, 1_000_000, 10_000_000];

/// Up to about what a cluster stores as one object. Ten times that is past a check's budget.
const STORED_BYTES: &[usize] = &[10_000, 100_000, 1_000_000];

pub const FORMATS: [&str; 8] =
    ["json", "table", "sarif", "junit", "github", "markdown", "openreports", "html"];

pub const OBJECTS: &str = "objects";

pub struct Case {
    pub name: String,
    /// What `sizes` count.
    pub unit: &'static str,
    pub sizes: &'static [usize],
    pub action: Action,
    /// Each is made in the size at hand.
    pub inputs: Vec<Input>,
    /// Whether its input is one file of many objects, which must keep both cores busy.
    pub must_split: bool,
    /// The program that renders its input, if that program's own time grows faster than the input.
    /// The audit is then held to that time, and not to a growth.
    pub renderer: Option<&'static str>,
}

pub enum Action {
    /// A command line, in which each `{}` stands for the next input.
    Run(String),
    /// A command line that reads the input from a pipe.
    Pipe(&'static str),
    /// One request to a new server, with the input as its body.
    Post(&'static str),
    /// A request for each line of the input, over several connections.
    PostEach(&'static str),
    /// As many requests as the size says, over several connections.
    Get(&'static str),
}

impl Case {
    fn new(name: &str, action: Action, inputs: &[Input]) -> Self {
        let (name, inputs) = (name.to_owned(), inputs.to_vec());
        let (unit, sizes) = (OBJECTS, TO_100_000);
        Self { name, unit, sizes, action, inputs, must_split: false, renderer: None }
    }

    fn counting(self, unit: &'static str, sizes: &'static [usize]) -> Self {
        Self { unit, sizes, ..self }
    }

    fn rendered_by(self, renderer: &'static str) -> Self {
        Self { renderer: Some(renderer), ..self }
    }

    fn splitting(self) -> Self {
        Self { must_split: true, ..self }
    }
}

fn command(name: &str, arguments: &str, inputs: &[Input]) -> Case {
    Case::new(name, Action::Run(format!("kubesift {arguments}")), inputs)
}

pub fn all() -> Vec<Case> {
    [input_forms(), formats(), rego(), exceptions(), commands(), endpoints()]
        .into_iter()
        .flatten()
        .collect()
}

fn input_forms() -> Vec<Case> {
    let audit = |name: &str, input| command(&format!("input/{name}"), "audit {} -f json", &[input]);
    vec![
        audit("files", Files),
        audit("documents", Documents).splitting(),
        audit("yaml-list", YamlList).splitting(),
        audit("json-list", JsonList).splitting(),
        Case::new("input/stdin", Action::Pipe("kubesift audit - -f json"), &[Documents])
            .splitting(),
        audit("50-containers", WidePods).counting("containers", &[50, 1_000, 10_000, 100_000]),
        audit("crd", Crd).counting("bytes", BYTES),
        audit("configmap-text", ConfigMapOfText).counting("bytes", BYTES),
        audit("configmap-keys", ConfigMapOfKeys).counting("bytes", STORED_BYTES),
        audit("flags", Flags).counting("bytes", STORED_BYTES),
        audit("chart", Chart).counting("rendered objects", &[1, 100, 1_000, 10_000]),
        audit("overlays", Overlays).counting("rendered objects", &[10, 100, 1_000, 10_000]),
        audit("one-overlay", Overlay)
            .counting("rendered objects", TO_1_000)
            .rendered_by("kustomize build {}"),
    ]
}

/// JSON is `input/documents`.
fn formats() -> Vec<Case> {
    let case = |format| {
        command(&format!("format/{format}"), &format!("audit {{}} -f {format}"), &[Documents])
    };
    FORMATS.iter().filter(|format| **format != "json").map(case).collect()
}

fn rego() -> Vec<Case> {
    let own = "-f json --no-builtin-checks --checks {}";
    vec![
        command("rego/other-styles", &format!("audit {{}} {own}"), &[Documents, OtherStyles]),
        command("rego/many-checks", &format!("audit {{}} {own}"), &[Sample, Checks])
            .counting("checks", TO_1_000),
    ]
}

fn exceptions() -> Vec<Case> {
    let audit = |name: &str, input, sizes| {
        let arguments = "audit {} -f json --exceptions {}";
        command(&format!("exceptions/{name}"), arguments, &[Sample, input])
            .counting("exceptions", sizes)
    };
    let rego = "audit {} -f json --no-builtin-checks --checks {}";
    vec![
        audit("native", Native, TO_100_000),
        audit("trivyignore", IgnoreYaml, TO_100_000),
        audit("ignore-policy", IgnorePolicy, TO_10_000),
        command("exceptions/rego", rego, &[Sample, Conftest]).counting("exceptions", TO_10_000),
        command("exceptions/comments", "audit {} -f json", &[Commented]),
    ]
}

fn commands() -> Vec<Case> {
    let by_exceptions = |name, arguments, inputs: &[Input], sizes| {
        command(name, arguments, inputs).counting("exceptions", sizes)
    };
    let against = "lint {} -f json --against {}";
    let diff = "exceptions diff {} {} -f json --against {}";
    vec![
        by_exceptions("command/lint", "lint {} -f json", &[Native], TO_100_000),
        by_exceptions("command/lint-rego", "lint -f json --checks {}", &[Conftest], TO_10_000),
        by_exceptions("command/lint-many-against", against, &[Native, Sample], TO_100_000),
        command("command/lint-against-many", against, &[SomeNative, Documents]),
        by_exceptions("command/import", "exceptions import {}", &[IgnoreYaml], TO_100_000),
        command("command/baseline", "exceptions baseline {}", &[Documents]),
        command("command/diff", diff, &[OneNative, SomeNative, Documents]),
        command("command/explain-page", "explain KSV-0014", &[]).counting("runs", &[1]),
        command("command/explain", "explain KSV-0014 {} --exceptions {}", &[Documents, SomeNative]),
        command("command/checks", "checks --checks {}", &[Checks]).counting("checks", TO_1_000),
        command("command/test", "test {}", &[Tests]).counting("tests", TO_10_000),
        // Its input is one document, and 100,000 objects are past the limit of values for that.
        command("command/eval", "eval data.survey.images -m {} -i {}", &[Query, JsonList])
            .counting(OBJECTS, TO_10_000),
    ]
}

fn endpoints() -> Vec<Case> {
    let get = |path: &'static str| {
        Case::new(&format!("serve{path}"), Action::Get(path), &[]).counting("requests", TO_1_000)
    };
    let posts = [
        Case::new("serve/v1/audit", Action::Post("/v1/audit"), &[Documents]),
        Case::new("serve/v1/audit-each", Action::PostEach("/v1/audit"), &[JsonLines])
            .counting("requests", TO_10_000),
        Case::new("serve/v1/lint", Action::Post("/v1/lint"), &[Native])
            .counting("exceptions", TO_100_000),
    ];
    let gets = ["/v1/checks", "/openapi.json", "/healthz", "/readyz", "/metrics"].map(get);
    posts.into_iter().chain(gets).collect()
}
