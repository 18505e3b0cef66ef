use kubesift_engine::exceptions::{InlineExceptions, MatchOptions};
use kubesift_engine::value::Arena;
use kubesift_engine::{FieldPath, Finding, Step, manifest};

use crate::support::*;

/// A comment can stand in place of any `@name`.
const POD: &str = "\
@top
apiVersion: v1
kind: Pod
spec:
  @host
  hostPID: true @beside-host
  @all
  containers:
  @app
  - name: app @beside-app
    @context
    securityContext:
      add:
      @item
      - NET_ADMIN
      - SYS_ADMIN
  - name: other
    image: a
    @stray
";

fn findings() -> Vec<(&'static str, Finding)> {
    let at = |path: &'static str, finding| {
        let step = |step: &'static str| step.parse().map_or(Step::Key(step.into()), Step::Index);
        Finding { field: FieldPath::new(path.split('.').map(step)), ..finding }
    };
    let (app, other) = (in_container(READ_ONLY, "app", "a"), in_container(READ_ONLY, "other", "a"));
    let added = |key: &str| {
        at(
            "spec.containers.0.securityContext.add",
            Finding { key: Some(key.into()), ..app.clone() },
        )
    };
    vec![
        ("host", at("spec.hostPID", Finding::new(READ_ONLY))),
        ("net", added("NET_ADMIN")),
        ("sys", added("SYS_ADMIN")),
        ("inherited", at("spec.securityContext", app.clone())),
        ("other", at("spec.containers.1.securityContext", other)),
        (
            "privileged",
            at("spec.containers.0.securityContext", in_container(PRIVILEGED, "app", "a")),
        ),
    ]
}

fn read(place: &str, comment: &str) -> InlineExceptions {
    let line = |line: &str| match line.split_once('@') {
        Some((before, name)) if name == place => format!("{before}# {comment}\n"),
        Some((before, _)) if before.trim().is_empty() => String::new(),
        other => format!("{}\n", other.map_or(line, |(before, _)| before)),
    };
    let (text, arena) = (POD.lines().map(line).collect::<String>(), Arena::new());
    let document = manifest::documents(&text, &arena).next().unwrap().unwrap();
    InlineExceptions::read(&document, None, &CATALOG, now())
}

fn covered(inline: &InlineExceptions) -> String {
    let (names, mut findings): (Vec<_>, Vec<_>) = findings().into_iter().unzip();
    inline.apply(&mut findings);
    let covered = names.into_iter().zip(findings).filter(|(_, found)| found.exception.is_some());
    covered.map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_comment_covers_what_is_below_it() {
    let places = [
        ("top", "host net sys inherited other"),
        ("host", "host"),
        ("beside-host", "host"),
        ("all", "net sys inherited other"),
        ("app", "net sys inherited"),
        ("beside-app", "net sys inherited"),
        ("context", "net sys"),
        ("item", "net"),
        ("stray", ""),
    ];
    for (place, expected) in places {
        let inline = read(place, "trivy:ignore:KSV014");
        assert_eq!(covered(&inline), expected, "{place}");
        assert_eq!(inline.diagnostics.len(), usize::from(place == "stray"));
    }
}

#[test]
fn a_comment_can_name_several_checks_an_expiry_and_a_reason() {
    for comment in
        ["trivy:ignore:*", "trivy:ignore:ksv01*", "kubesift:ignore:ksv014 trivy:ignore:KSV-0017"]
    {
        assert_eq!(covered(&read("context", comment)), "net sys privileged", "{comment}");
    }
    for expiry in [":exp:2030-01-01", " exp:2030-01-01T00:00:00Z"] {
        let inline = read("app", &format!("kubesift:ignore:KSV014{expiry} -- it keeps a cache"));
        let provenance = &inline.exceptions[0].provenance;
        assert_eq!(provenance.reason.as_deref(), Some("it keeps a cache"));
        assert_eq!(provenance.expires, "2030-01-01T00:00:00Z".parse().ok());
    }
    assert_eq!(read("app", "trivy:ignore:AVD-AWS-0001").foreign, 1);
}

#[test]
fn a_faulty_comment_excepts_nothing() {
    let comments = [
        ("trivy:ignore:KSV014:exp:2020-01-01", Some("expired")),
        ("trivy:ignore:KSV014:exp:2030-13-01", Some("invalid-date")),
        ("trivy:ignore:KSV014 exp: 2020-01-01", Some("invalid-date")),
        ("trivy:ignore:KSV014:ws:prod", Some("unknown-key")),
        ("trivy:ignore:KSV014 expires:2020-01-01", Some("unknown-key")),
        ("trivy:ignore:KSV014 epx:2020-01-01", Some("unknown-key")),
        ("trivy:ignore:KSV014[name=a]", Some("unknown-check")),
        ("trivy:ignore:", Some("unknown-check")),
        ("kubesift:ignore:read-only", Some("unknown-check")),
        ("# kubesift:ignore:KSV014", Some("never-matches")),
        ("Trivy:ignore:KSV014", Some("never-matches")),
        ("kubesfit:ignore:KSV014", Some("never-matches")),
        ("trivy:exp:2030-01-01:ignore:KSV014", Some("never-matches")),
        ("tfsec:ignore:KSV014", None),
        ("never write trivy:ignore:KSV014 here", None),
    ];
    for (comment, rule) in comments {
        let inline = read("top", comment);
        assert_eq!(covered(&inline), "", "{comment}");
        assert_eq!(inline.diagnostics.first().map(|found| found.rule), rule, "{comment}");
    }
}

#[test]
fn a_near_miss_gets_a_warning_that_names_the_cause() {
    for (comment, cause) in [
        ("kubesift: ignore:KSV014", "`kubesift: ignore:` in place of `kubesift:ignore:`"),
        ("kubesift: ignore: other", "`kubesift: ignore:` in"),
        ("kubesift :ignore:KSV014", "`kubesift :ignore:` in"),
        ("kubesift:ignore KSV014", "`kubesift:ignore` in"),
        ("kubesift:ignore", "`kubesift:ignore` in"),
        ("kubesift ignore KSV-0014", "`kubesift ignore` in"),
        ("kubesift-ignore: KSV014", "`kubesift-ignore:` in"),
        ("kubesift:ingore:KSV014", "`kubesift:ingore:` in"),
        ("kubesift:disable=KSV014", "`kubesift:disable=` in"),
        ("kubesift：ignore：KSV014", "`kubesift：ignore：` in"),
        ("kubesift:KSV014", "`kubesift:` in"),
        ("TRIVY:IGNORE:*", "`TRIVY:IGNORE:` in place of `trivy:ignore:`"),
        ("trivyignore: KSV014", "`trivyignore:` in"),
        ("noqa # trivy:ignore:KSV014", "other text before"),
        ("tfsec:ignore:a trivy:ignore:KSV014", "other text before"),
    ] {
        for place in ["top", "app", "beside-app"] {
            let inline = read(place, comment);
            assert_eq!(covered(&inline), "", "{comment}");
            let [warning] = &inline.diagnostics[..] else { panic!("{comment}: {inline:?}") };
            assert!(warning.problem.message.contains(cause), "{}", warning.problem);
        }
    }
    for prose in ["Trivy ignores this file", "Trivy: KSV014 wants it", "trivy-operator", "kubesift"]
    {
        assert!(read("app", prose).is_empty(), "{prose}");
    }
}

#[test]
fn a_comment_does_not_pass_over_what_is_commented_out() {
    let above = |place, lines| read(place, &format!("trivy:ignore:KSV014\n{lines}"));
    for (place, lines) in [
        ("app", "  # - name: old\n  #   image: a"),
        ("app", "#  - name: old"),
        ("app", "  # Not needed now.\n  #- image: a # old"),
        ("app", "  # - {name: old, image: a}"),
        ("app", "  # - <<: *sidecar"),
        ("host", "  # DB_PASSWORD: a"),
        ("host", "  # db-password: a"),
        ("host", "  # PASSWORD: old"),
        ("host", "  # Password: old"),
        ("host", "  # ApiKey: \"an old one\""),
        ("host", "  # DB-PASSWORD2: old"),
        ("host", "  # .env: |"),
        ("host", "  # 10-auth.conf: old"),
        ("host", "  # 10-auth: old"),
        ("host", "  # ConnectionStrings.Password: old"),
        ("host", "  # app.kubernetes.io/managed-by: x"),
        ("host", "  # Corefile: |"),
        ("host", "  # \"8080\": shop/web"),
        ("host", "  # \"app.properties\": |"),
        ("all", "  # initContainers:"),
        ("host", "  # hostIPC: true"),
        ("item", "      # - CHOWN"),
        ("top", "\n# apiVersion: v1\n# kind: Pod\n---"),
    ] {
        let inline = above(place, lines);
        assert_eq!(covered(&inline), "", "{lines}");
        assert!(inline.diagnostics[0].problem.message.contains("above YAML that is"), "{lines}");
    }
    for (place, lines) in [
        ("app", "  # It keeps a cache: see https://a.example\n  # - and a log too"),
        ("app", "  # reason: a cache\n  # TODO: fix\n  # trivy:ignore:KSV001"),
        ("app", "  # - name: old\n  # trivy:ignore:KSV014"),
        ("app", "  # OPS-12: a cache\n  # approved-by: ops"),
        ("app", "  # false-positive: a placeholder\n  # kube-linter: ignore"),
        ("app", "  # NOTE: a cache\n  # WARNING: large\n  # N.B.: old\n  # APPROVED-BY: ops"),
        ("app", "  # JIRA-123: a cache\n  # KSV014: a cache\n  # 2026-01-05: agreed"),
        ("app", "  # https://a.example/b: why\n  # Justification: a cache"),
        ("app", "  # Context: it keeps a cache\n  # Rationale: legacy\n  # Background:"),
        ("top", "# usage: kubectl apply"),
    ] {
        assert!(covered(&above(place, lines)).contains("net sys inherited"), "{lines}");
    }
}

#[test]
fn a_comment_on_a_pod_does_not_excuse_its_owner() {
    let mut objects = [object("ReplicaSet", "web"), owned_by("web", object("Pod", "web-a"))];
    read("top", "trivy:ignore:KSV014").apply(&mut objects[1].findings);
    assert!(objects[1].findings[0].exception.is_some());
    clean("").apply(&mut objects, &MatchOptions::default());
    assert_eq!((objects[0].findings[0].exception.as_ref(), objects[1].findings.len()), (None, 0));
}
