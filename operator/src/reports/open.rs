//! The body of an OpenReports or wgpolicy report, cut to a size that the cluster stores.

use kubesift_engine::report::openreports::{Api, PolicyReport};
use serde_json::{Value as Json, json};

use super::{Content, size};

pub(super) fn body(content: &Content<'_>, api: Api) -> Json {
    let mut report = PolicyReport::of(api, content.catalog, &content.subject);
    for &(check, reason) in &content.broken {
        report.push_error(check, reason);
    }
    let mut report = json!(report);
    if let Some(results) = report["results"].as_array_mut() {
        // Errors, then failures, then skips.
        results.sort_by(|a, b| a["result"].as_str().cmp(&b["result"].as_str()));
        size::fit(results);
    }
    size::cut_texts(&mut report["scope"]);
    report
}
