//! CustomResourceDefinitions, generated from Rust types.

use kubesift_engine::exceptions::spec::ExceptionSpec;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value as Json, json};

use crate::api::ApiKind;
use crate::reports::{Format, REPORT_KINDS, ReportKind, compliance, trivy};
use crate::state::ExceptionStatus;

/// Without this the API server would drop a misspelt key, and leave an exception that covers more
/// than it seems to. With it, the operator sees the key and marks the exception invalid.
const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

/// The CRDs of `AuditException` and `ClusterAuditException`.
pub fn exceptions() -> Vec<Json> {
    let mut spec = schema::<ExceptionSpec>();
    RecursiveTransform(|schema: &mut Schema| {
        if schema.get("properties").is_some() {
            schema.insert(KEEP_UNKNOWN.to_owned(), true.into());
        }
    })
    .transform(&mut spec);
    let schema = json!({
        "type": "object",
        "description": "Excepts findings of kubesift's checks.",
        "required": ["spec"],
        "properties": {"spec": spec, "status": schema::<ExceptionStatus>()},
    });
    let columns = [
        column("State", "string", ".status.state", 0),
        column("Findings", "integer", ".status.findings", 0),
        column("Checks", "string", ".spec.checks", 0),
        column("Expires", "string", ".spec.expires", 0),
        column("Owner", "string", ".spec.owner", 1),
        column("Message", "string", ".status.message", 1),
        age(),
    ];
    let crds = ApiKind::EXCEPTIONS
        .into_iter()
        .zip(["aex", "caex"])
        .map(|(kind, short_name)| with_status(definition(&kind, &[short_name], &schema, &columns)));
    crds.collect()
}

/// The CRDs of the reports in these formats, for a cluster that has none.
pub fn reports(formats: &[Format]) -> Vec<Json> {
    let kinds = REPORT_KINDS.iter().filter(|kind| formats.contains(&kind.format));
    kinds.map(report).chain(formats.contains(&Format::Trivy).then(compliance_report)).collect()
}

/// The operator reads the spec strictly, and says in the status what is wrong with it.
fn compliance_report() -> Json {
    let open =
        |description| json!({"type": "object", "description": description, KEEP_UNKNOWN: true});
    let mut spec = open("A standard, and how much to say of it.");
    spec["required"] = json!(["compliance"]);
    spec["properties"] = json!({
        "compliance": open("Its `id`, `title` and `controls`."),
        "reportType": {"type": "string", "enum": ["summary", "all"]},
    });
    let properties = json!({"spec": spec, "status": open("How each control came out.")});
    let schema = json!({"type": "object", "required": ["spec"], "properties": properties});
    // A status has either a `summaryReport` or a `detailReport`.
    let count = |name, key| column(name, "integer", &format!(".status.*.totals.{key}"), 0);
    let columns = [
        count("Fail", "failed"),
        count("Pass", "passed"),
        count("Excepted", "excepted"),
        count("Not-Assessed", "notAssessed"),
        column("Error", "string", ".status.summaryReport.error", 1),
        age(),
    ];
    with_status(definition(&compliance::KIND, &["compliance"], &schema, &columns))
}

fn with_status(mut crd: Json) -> Json {
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    crd
}

/// Other tools write these kinds too, with fields that we do not, so every schema keeps those.
fn report(kind: &ReportKind) -> Json {
    let mut schema = json!({"type": "object", KEEP_UNKNOWN: true});
    let mut columns = Vec::new();
    let count = |name: &str, path: &str, suffix: &str, priority| {
        column(name, "integer", &format!("{path}.{}{suffix}", name.to_lowercase()), priority)
    };
    if kind.format == Format::Trivy {
        let mut body = self::schema::<trivy::Body<'_>>().to_value();
        body[KEEP_UNKNOWN] = true.into();
        body["properties"]["checks"]["items"][KEEP_UNKNOWN] = true.into();
        schema["properties"] = json!({"report": body});
        schema["required"] = json!(["report"]);
        columns.extend([column("Scanner", "string", ".report.scanner.name", 0), age()]);
        let severities = ["Critical", "High", "Medium", "Low"];
        columns.extend(severities.map(|name| count(name, ".report.summary", "Count", 1)));
    } else {
        columns.push(column("Kind", "string", ".scope.kind", 1));
        columns.push(column("Subject", "string", ".scope.name", 1));
        let outcomes = ["Pass", "Fail", "Warn", "Error", "Skip"];
        columns.extend(outcomes.map(|name| count(name, ".summary", "", 0)));
        columns.push(age());
    }
    definition(&kind.api, kind.short_names, &schema, &columns)
}

fn definition(kind: &ApiKind, short_names: &[&str], schema: &Json, columns: &[Json]) -> Json {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": kind.resource()},
        "spec": {
            "group": kind.group(),
            "names": {"kind": kind.kind, "plural": kind.plural, "shortNames": short_names},
            "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
            "versions": [{
                "name": kind.api_version.rsplit('/').next(),
                "served": true,
                "storage": true,
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

/// A structural schema. Optional fields are nullable, so that the API server keeps the null of a
/// key left empty, and the operator refuses it.
fn schema<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema
}

fn column(name: &str, r#type: &str, path: &str, priority: u8) -> Json {
    json!({"name": name, "type": r#type, "jsonPath": path, "priority": priority})
}

fn age() -> Json {
    column("Age", "date", ".metadata.creationTimestamp", 0)
}
