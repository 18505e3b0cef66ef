//! Makes the API server answer an account with 429s.

use anyhow::Result;
use serde_json::json;

use crate::{Account, ControlPlane, wait_for};

const LEVELS: &str = "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations";
const SCHEMAS: &str = "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas";

impl ControlPlane {
    /// During `work`, lets one of the account's namespaced requests through at a time, and
    /// refuses the others.
    pub fn throttled<T>(&self, account: &Account, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let limited = json!({
            "nominalConcurrencyShares": 0,
            "borrowingLimitPercent": 0,
            "limitResponse": {"type": "Reject"},
        });
        let spec = json!({"type": "Limited", "limited": limited});
        self.create(LEVELS, &json!({"metadata": {"name": "throttled"}, "spec": spec}))?;
        let all = ["*"];
        let rule = json!({"verbs": all, "apiGroups": all, "resources": all, "namespaces": all});
        let spec = json!({
            "matchingPrecedence": 2,
            "priorityLevelConfiguration": {"name": "throttled"},
            "rules": [{
                "subjects": [{"kind": "User", "user": {"name": account.user}}],
                "resourceRules": [rule],
            }],
        });
        self.create(SCHEMAS, &json!({"metadata": {"name": "throttled"}, "spec": spec}))?;
        // The server writes its status once it is in effect.
        let schema = format!("{SCHEMAS}/throttled");
        let status = || self.get(&schema).ok()?["status"].get("conditions").cloned();
        let outcome = wait_for("the limit", status).and_then(|_| work());
        self.delete(&schema)?;
        self.delete(&format!("{LEVELS}/throttled"))?;
        outcome
    }
}
