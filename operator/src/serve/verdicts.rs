//! What the engine says of a body: an audit or a lint. All of this is synchronous.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use http::StatusCode;
use jiff::Timestamp;
use kubesift_engine::audit::{Audit, AuditOptions, Source};
use kubesift_engine::cache::Cache;
use kubesift_engine::checks::Evaluation;
use kubesift_engine::exceptions::{ExceptionSet, MatchOptions, rule};
use kubesift_engine::lint;
use kubesift_engine::manifest::{self, Mapped};
use kubesift_engine::rego::SourceFile;
use kubesift_engine::report::json;
use kubesift_engine::value::Value;
use kubesift_engine::{Problem, Report};

use super::answer::Answer;
use super::snapshot::Snapshot;
use super::workers::too_slow;

/// About what a report's summary takes, and a finding's keys, check and field.
const SUMMARY_BYTES: usize = 512;
const FINDING_BYTES: usize = 300;

/// A request's query, and its time.
pub(super) struct Question {
    /// What the answer calls the body.
    pub file: Arc<str>,
    /// The namespace of manifests that state none.
    pub namespace: Option<String>,
    pub now: Timestamp,
    pub deadline: Instant,
}

/// The report on the manifests in `body`, unless it would take much more than `most_bytes`.
pub(super) fn audit(
    body: &[u8],
    Question { file, namespace, now, deadline }: Question,
    snapshot: &Snapshot,
    cache: &Cache,
    most_bytes: usize,
) -> Answer {
    let policy = &snapshot.policy;
    // Whoever sends a manifest must not be able to except it.
    let matching = MatchOptions { namespace, ..MatchOptions::default() };
    let options = AuditOptions { now, excerpts: false, inline_exceptions: false, matching };
    let audit = Audit::new(&policy.checks, &policy.exceptions, options);
    let bytes = AtomicUsize::new(SUMMARY_BYTES);
    let fits = || bytes.load(Ordering::Relaxed) <= most_bytes;

    let mut read = match manifest::decode(body) {
        Ok(text) => manifest::map_objects(&text, |document, arena| {
            (fits() && Instant::now() < deadline).then_some(())?;
            let evaluation = cache.evaluate(&policy.checks, document.value, arena, now);
            bytes.fetch_add(report_bytes(document.value, &evaluation, &file), Ordering::Relaxed);
            let locate = &|field: &_| Some(document.position(field));
            let source = Source { file: Some(&file), locate, is_exact: true, is_own: false };
            fits().then(|| audit.locate(document, source, evaluation))
        }),
        Err(problem) => Mapped { errors: vec![problem], ..Mapped::default() },
    };
    if !fits() {
        let message = format!("the report would be larger than {} MiB", most_bytes >> 20);
        return Answer::error(StatusCode::PAYLOAD_TOO_LARGE, message, "send the body in parts");
    }
    read.expect_manifests();
    let Mapped { items, mut errors, warnings, .. } = read;
    let Some(inspected) = items.into_iter().collect::<Option<Vec<_>>>() else { return too_slow() };
    if inspected.is_empty() && errors.is_empty() {
        let help = "send Kubernetes manifests as the body, in YAML or JSON";
        errors.push(Problem::new("there is nothing to audit").with_help(help));
    }

    let in_body = |problem: Problem| problem.in_file(Arc::clone(&file));
    let report = Report {
        files: 1,
        errors: errors.into_iter().map(in_body).chain(policy.errors.iter().cloned()).collect(),
        warnings: warnings.into_iter().map(in_body).collect(),
        exception_sources: policy.exception_sources.clone(),
        ..Report::default()
    };
    let report = audit.finish(inspected, report);
    let status = status(snapshot.load_errors > 0, !report.errors.is_empty());
    Answer::json(status, bytes.load(Ordering::Relaxed), |out| json::write(&report, out))
}

/// Each finding repeats the names of its object and container, so a small body can ask for a huge
/// report.
fn report_bytes(object: Value<'_>, evaluation: &Evaluation, file: &str) -> usize {
    let length = |value: Option<Value<'_>>| value.and_then(Value::as_str).map_or(0, str::len);
    let types = ["apiVersion", "kind"].map(|key| length(object.field(key)));
    let names = ["name", "generateName", "namespace", "uid"];
    let names = names.map(|key| length(object.at(&["metadata", key])));
    let each = FINDING_BYTES + file.len() + types.iter().chain(&names).sum::<usize>();
    let findings = evaluation.findings.iter().map(|finding| {
        let container = finding.container.as_deref();
        let container = container.map(|it| it.name.len() + it.image.as_deref().map_or(0, str::len));
        each + finding.message.len() + container.unwrap_or(0)
    });
    findings.sum()
}

/// The diagnostics of the exceptions in `body`, which do not take effect.
pub(super) fn lint(
    body: &[u8],
    Question { file, now, .. }: Question,
    snapshot: &Snapshot,
) -> Answer {
    let policy = &snapshot.policy;
    let lint = |text: String| {
        let source = SourceFile::new(Arc::clone(&file), text);
        let mut builder =
            ExceptionSet::builder(policy.checks.catalog(), now).with_checks(&policy.checks);
        builder.add_file(&source.name, &source.text);
        let set = builder.build_lazily();
        if set.is_empty() {
            let help = "send exceptions for kubesift's checks as the body";
            return Err(Problem::new("there is nothing to lint").with_help(help));
        }
        Ok(lint::lint(&set, &[source], &policy.checks, None, &lint::Options::at(now)).diagnostics)
    };
    let mut errors = policy.errors.clone();
    let diagnostics = manifest::decode(body).and_then(|text| lint(text.into_owned()));
    let diagnostics = diagnostics.unwrap_or_else(|problem| {
        errors.push(problem.in_file(Arc::clone(&file)));
        Vec::new()
    });
    let is_unread = !errors.is_empty() || diagnostics.iter().any(|it| it.rule == rule::SYNTAX);
    let status = status(!policy.errors.is_empty(), is_unread);
    Answer::json(status, 0, |out| json::write_diagnostics(&diagnostics, &errors, out))
}

/// Where the command would exit with 2 the status is not 200, so that a client which looks only at
/// the findings cannot take a fault for a pass.
fn status(is_server_broken: bool, has_errors: bool) -> StatusCode {
    match (is_server_broken, has_errors) {
        (true, _) => StatusCode::INTERNAL_SERVER_ERROR,
        (false, true) => StatusCode::UNPROCESSABLE_ENTITY,
        (false, false) => StatusCode::OK,
    }
}
