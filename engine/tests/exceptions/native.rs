use kubesift_engine::exceptions::{self, MatchOptions};
use kubesift_engine::report::Level;
use kubesift_engine::value::Arena;
use kubesift_engine::{Audited, Finding, manifest};

use crate::support::*;

fn web() -> Audited {
    object("Deployment", "web")
}

#[track_caller]
fn covered(spec: &str, objects: &[Audited]) -> bool {
    covers(&clean(&native(spec)), objects, &MatchOptions::default())
}

#[test]
fn every_field_matches_and_excludes() {
    let mut shop = object("Namespace", "shop");
    shop.resource.labels = [("env", "test")].into_iter().collect();
    let mut web = web();
    web.findings[0].key = Some("NET_ADMIN".into());
    let objects = [web, shop];
    let expression = |text| format!("{{matchExpressions: [{{{text}}}]}}");
    let fields = [
        ("kinds", "[Pod, deployment]", "[Pod]"),
        ("kinds", "[Workload]", "[Deploy]"),
        ("namespaces", "['sh*']", "[sh]"),
        ("names", "[web]", "['web-*']"),
        ("containers", "[app]", "[proxy]"),
        ("images", "['registry.example/*']", "['*/app:1']"),
        ("keys", "[NET_ADMIN]", "[NET_RAW]"),
        ("files", "[deploy/web.yaml]", "[web.yaml]"),
        ("labels", "{matchLabels: {tier: edge}}", "{matchLabels: {tier: edge, app: web}}"),
        (
            "labels",
            &expression("key: app, operator: NotIn, values: [a]"),
            &expression("key: app, operator: Exists"),
        ),
        (
            "labels",
            &expression("key: tier, operator: In, values: [edge]"),
            &expression("key: tier, operator: DoesNotExist"),
        ),
        ("namespaceLabels", "{matchLabels: {env: test}}", "{matchLabels: {tier: edge}}"),
        (
            "namespaceLabels",
            "{matchLabels: {kubernetes.io/metadata.name: shop}}",
            "{matchLabels: {env: ''}}",
        ),
    ];
    for (key, hit, miss) in fields {
        for (value, matches) in [(hit, true), (miss, false)] {
            let field = format!("{{{key}: {value}}}");
            assert_eq!(covered(&format!("match: {field}"), &objects), matches, "{field}");
            let spec = format!("match: {{names: [web]}}, exclude: {field}");
            assert_eq!(covered(&spec, &objects), !matches, "exclude {field}");
        }
    }
    assert!(!covered("match: {names: [web], kinds: [Pod]}", &objects));
    assert!(!covered(
        "match: {names: [web]}, exclude: {kinds: [Pod], containers: [app]}",
        &objects
    ));
}

#[test]
fn a_finding_without_a_container_or_key_matches_none() {
    let objects = [Audited { findings: vec![Finding::new(READ_ONLY)], ..web() }];
    for key in ["containers", "images", "keys"] {
        assert!(!covered(&format!("match: {{{key}: ['*']}}"), &objects));
        assert!(covered(&format!("match: {{names: [web]}}, exclude: {{{key}: ['*']}}"), &objects));
    }
}

#[test]
fn what_cannot_be_decided_excepts_nothing() {
    let mut homeless = web();
    homeless.resource.namespace = None;
    let homeless = [homeless];
    let not_prod = "match: {names: [web]}, exclude: {namespaces: [prod]}";
    assert!(!covered("match: {namespaces: ['*']}", &homeless));
    assert!(!covered(not_prod, &homeless));
    let in_shop = MatchOptions { namespace: Some("shop".into()), ..Default::default() };
    assert!(covers(&clean(&native(not_prod)), &homeless, &in_shop));

    let unlabelled = "{namespaceLabels: {matchExpressions: [{key: a, operator: DoesNotExist}]}}";
    let shop = object("Namespace", "shop");
    let mut other_shop = shop.clone();
    other_shop.resource.labels = Default::default();
    assert!(covered(&format!("match: {unlabelled}"), &[web(), shop.clone(), shop.clone()]));
    assert!(!covered(&format!("match: {unlabelled}"), &[web(), shop, other_shop]));
    assert!(!covered(&format!("match: {unlabelled}"), &[web()]));
    let exclude = "match: {names: [web]}, exclude: {namespaceLabels: {matchLabels: {a: b}}}";
    assert!(!covered(exclude, &[web()]));

    // It is decided that a ClusterRole has no namespace, whatever its manifest says.
    let role = [object("ClusterRole", "web")];
    assert!(covered(not_prod, &role) && covered(exclude, &role));
    assert!(!covered("match: {namespaces: ['*']}", &role));
    assert!(!covered(&format!("match: {unlabelled}"), &role));
}

#[test]
fn an_audit_exception_stays_in_its_namespace() {
    let text = native("match: {namespaces: ['*']}").replace("ClusterAudit", "Audit");
    let in_namespace = |name| clean(&text.replace("test", &format!("test, namespace: '{name}'")));
    let options = MatchOptions::default();
    assert!(covers(&in_namespace("shop"), &[web()], &options));
    assert!(!covers(&in_namespace("other"), &[web()], &options));
    assert!(!covers(&in_namespace("*"), &[web()], &options));
    assert!(!covers(&in_namespace("shop"), &[object("ClusterRole", "web")], &options));
    assert_eq!(rules(&load("a.yaml", &text)), ["missing-key"]);
}

#[test]
fn files_match_however_the_target_is_spelt() {
    let is_covered = |source: &str, entry: &str, file: &str| {
        let set = load(source, &native(&format!("match: {{files: ['{entry}']}}")));
        covers(&set, &[Audited { file: Some(file.into()), ..web() }], &MatchOptions::default())
    };
    let absolute = "/home/test/repo/deploy/web.yaml";
    for file in ["deploy/web.yaml", "./deploy//web.yaml", absolute, "../repo/deploy/web.yaml"] {
        for entry in
            ["deploy/web.yaml", "./deploy/*.yaml", "deploy", "deploy/", "**/web.yaml", absolute]
        {
            assert!(is_covered("a.yaml", entry, file), "{entry} {file}");
        }
        for entry in ["web.yaml", "*.yaml", "dep", "**/test/**"] {
            assert!(!is_covered("a.yaml", entry, file), "{entry} {file}");
        }
    }
    assert!(is_covered("app/.kubesift/exceptions/a.yaml", "deploy/*", "app/deploy/web.yaml"));
    assert!(!is_covered("app/.kubesift/exceptions/a.yaml", "deploy/*", "deploy/web.yaml"));
    assert!(is_covered("/srv/a.yaml", "deploy/*", "/srv/deploy/web.yaml"));
    assert!(is_covered("ci/a.yaml", "deploy/*", "deploy/web.yaml"));
}

#[test]
fn a_faulty_entry_excepts_nothing_and_spares_the_others() {
    let good = native("match: {names: [web]}");
    let specs = [
        ("match: {name: [web]}", "unknown-key", "`names`"),
        ("match: {names: [web]}, exlude: {kinds: [Pod]}", "unknown-key", "`exclude`"),
        ("match: {names: [web]}, expire: 2020-01-01", "unknown-key", "`expires`"),
        ("match: {labels: {tier: edge}}", "unknown-key", "`matchLabels`"),
        ("match: {names: [a], names: [web]}", "duplicate-key", "remove"),
        ("reason: none", "missing-key", "match"),
        ("match: {}", "invalid-value", "mapping"),
        ("match: {names: [web], kinds: }", "invalid-value", "list"),
        ("match: {names: [web], kinds: []}", "invalid-value", "list"),
        ("match: {names: [web, '']}", "invalid-value", "text"),
        ("match: {names: web}", "invalid-value", "brackets"),
        ("match: {names: [web, no]}", "invalid-value", "quotes"),
        ("match: {names: [web, '[a']}", "invalid-value", "`\\`"),
        ("match: {names: [web], labels: {}}", "invalid-value", "mapping"),
        ("match: {names: [web], labels: {matchLabels: {}}}", "invalid-value", "mapping"),
        (
            "match: {labels: {matchExpressions: [{key: a, operator: Notin}]}}",
            "invalid-value",
            "`NotIn`",
        ),
        (
            "match: {labels: {matchExpressions: [{key: a, operator: NotIn}]}}",
            "missing-key",
            "values",
        ),
        (
            "match: {labels: {matchExpressions: [{key: a, operator: NotIn, values: ['e*']}]}}",
            "invalid-value",
            "globs",
        ),
        (
            "match: {labels: {matchExpressions: [{key: tier, operator: Exists, values: [a]}]}}",
            "invalid-value",
            "`In`",
        ),
        ("match: {names: [web]}, exclude: ", "invalid-value", "mapping"),
        ("match: {names: [web]}, expires: ", "invalid-value", "text"),
        ("match: {names: [web]}, expires: 2030-02-30", "invalid-date", "2030-06-30"),
        ("match: {names: [web]}, expires: '2030-01-01T10:00'", "invalid-date", "2030-06-30"),
    ];
    let edits = [
        ("KSV-0014", "KSV-0014, KSV0017", "unknown-check", "`KSV-0017`"),
        ("KSV-0014", "'*', shared", "unknown-check", "ID"),
        ("[KSV-0014]", "[]", "invalid-value", "list"),
        ("v1alpha1", "v1", "invalid-value", "v1alpha1"),
        ("ClusterAudit", "ClustrAudit", "invalid-value", "`ClusterAuditException`"),
        ("name: test", "name: test, namespace: shop", "invalid-value", "`AuditException`"),
        ("name: test", "name: test, namspace: shop", "unknown-key", "`namespace`"),
        ("metadata", "exclude: {}\nmetadata", "unknown-key", "`spec`"),
        ("[web]", "[web", "syntax", ""),
    ];
    let specs = specs.map(|(spec, rule, help)| (native(spec), rule, help));
    let edits = edits.map(|(from, to, rule, help)| (good.replace(from, to), rule, help));
    for (text, rule, help) in specs.into_iter().chain(edits) {
        let set = load("a.yaml", &[&*good, &text, &good].join("---\n"));
        assert_eq!((set.exceptions().len(), rules(&set)), (2, vec![rule]), "{text}");
        let problem = set.problems(Level::Error).next().unwrap();
        assert_eq!(problem.file.as_deref(), Some("a.yaml"));
        assert!((6..=10).contains(&problem.position.unwrap().line), "{problem}");
        assert!(problem.help.as_deref().unwrap_or_default().contains(help), "{problem:?}");
    }
}

#[test]
fn an_exception_lapses_at_the_start_of_its_day() {
    let until =
        |date| load("a.yaml", &native(&format!("match: {{names: [web]}}, expires: {date}")));
    let (lapsed, live) = (until("2027-01-01"), until("2026-12-31T23:30:00-01:00"));
    assert!(!covers(&lapsed, &[web()], &MatchOptions::default()));
    assert_eq!((rules(&lapsed), lapsed.next_expiry()), (vec!["expired"], None));
    assert_eq!(lapsed.problems(Level::Error).count(), 0);
    assert!(covers(&live, &[web()], &MatchOptions::default()));
    assert_eq!(live.next_expiry(), "2027-01-01T00:30:00Z".parse().ok());
}

#[test]
fn what_kubectl_prints_is_read() {
    let item = r#"{"apiVersion": "kubesift.dev/v1alpha1", "kind": "AuditException",
        "metadata": {"name": "a", "namespace": "shop", "uid": "1", "creationTimestamp": null},
        "spec": {"checks": ["ksv014"], "match": {"names": ["web"]}, "reason": "Why."},
        "status": {"conditions": []}}"#;
    let list = |items| format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{items}]}}"#);
    assert!(covers(&clean(&list(item)), &[web()], &MatchOptions::default()));
    assert!(clean(&list("")).exceptions().is_empty());

    let arena = Arena::new();
    let value = manifest::documents(item, &arena).next().unwrap().unwrap().value;
    let read = exceptions::read_object(value, &CATALOG).unwrap();
    assert_eq!(read.provenance.reason.as_deref(), Some("Why."));
    assert_eq!(read.conditions, clean(item).exceptions()[0].conditions);
}

#[test]
fn other_documents_are_errors() {
    for text in ["apiVersion: v1\nkind: Pod\n", "rules: [a]\n", "- KSV-0014\n", "KSV-0014\n"] {
        assert_eq!(rules(&load("a.yaml", text)), ["unknown-format"], "{text}");
    }
    assert!(clean("# none yet\n").exceptions().is_empty());
}

#[test]
fn an_exclusion_typed_as_a_list_or_an_expression_is_refused() {
    for exclusion in [
        "namespaces: ['shop, kube-system']",
        "namespaces: ['{kube-system, shop}']",
        "names: ['web|api']",
        "names: ['^web.*']",
        "containers: ['app ']",
        "images: ['!registry.example/*']",
        "kinds: ['Pod,Deployment']",
    ] {
        let set =
            load("a.yaml", &native(&format!("match: {{names: [web]}}, exclude: {{{exclusion}}}")));
        assert_eq!(
            (rules(&set), set.exceptions().len()),
            (vec!["invalid-value"], 0),
            "{exclusion}"
        );
    }
    let meant = r"names: ['a[\ ]b', '{a,b}', '[!w]*'], keys: ['a b'], files: ['a b']";
    assert!(covered(&format!("match: {{names: [web]}}, exclude: {{{meant}}}"), &[web()]));
}
