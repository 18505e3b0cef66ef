//! The reports that the tests write.

use std::sync::Arc;

use kubesift_engine::report::{Diagnostic, Level};
use kubesift_engine::{
    Audited, Catalog, Check, CheckIndex, Container, ExceptionFormat, FieldPath, Finding, Position,
    Problem, Provenance, Report, Resource, Severity, Step,
};

/// Markup, terminal escapes, a bidi override, line ends and workflow commands.
pub const HOSTILE: &str = "::error::x </script><img src=x onerror=alert(1)> \"&]]> `a` | \
    [l](http://x.example) @team {0} 5%0A \x1b[2J\u{9b}\u{202e}\0\u{ffff}\r\n::add-mask::y\n\
    ##[error]z ##vso[task.complete]";

fn at(line: u32) -> Option<Position> {
    Some(Position { line, column: 5 })
}

fn check(id: &str, severity: Severity, title: &str, remediation: &str) -> Check {
    Check {
        id: id.into(),
        severity,
        title: title.into(),
        description: format!("{title} widens an attack."),
        remediation: remediation.into(),
        builtin: true,
        enabled: true,
        ..Check::default()
    }
}

fn catalog() -> Arc<Catalog> {
    Arc::new(Catalog::new(vec![
        check("KSV-0011", Severity::Low, "No CPU limit", "Set `resources.limits.cpu`."),
        check("KSV-0014", Severity::High, "Writable root", "Set `readOnlyRootFilesystem`."),
        check("KSV-0022", Severity::Medium, "Added capability", "Remove the capability."),
        check("KSV-0046", Severity::Critical, "All resources", "Name the resources."),
        check("KSV-0099", Severity::Low, "Never fires", "Nothing."),
        Check { id: "main.deny".into(), enabled: true, ..Check::default() },
    ]))
}

fn finding(check: u32, message: &str, field: &[&str]) -> Finding {
    Finding {
        message: message.into(),
        field: FieldPath::of_keys(field),
        ..Finding::new(CheckIndex(check))
    }
}

fn in_container(check: u32, message: &str, index: usize, key: &str, line: u32) -> Finding {
    let name = ["app", "proxy"][index];
    let image = Some(format!("registry.example/{name}:1").into());
    let step = |key: &str| Step::Key(key.to_owned().into());
    Finding {
        field: FieldPath::new([step("spec"), step("containers"), Step::Index(index), step(key)]),
        container: Some(Arc::new(Container { name: name.into(), image })),
        position: at(line),
        excerpt: Some(format!("  - name: {name}").into()),
        ..finding(check, message, &[])
    }
}

fn exception(format: ExceptionFormat, name: &str) -> Provenance {
    Provenance {
        format,
        name: name.into(),
        namespace: None,
        file: None,
        position: None,
        reason: None,
        owner: None,
        ticket: None,
        expires: None,
    }
}

fn object(kind: &str, namespace: Option<&str>, name: &str, file: Option<&str>) -> Audited {
    let (kind, namespace, name) = (kind.into(), namespace.map(Into::into), name.into());
    Audited {
        resource: Resource {
            api_version: "v1".into(),
            kind,
            namespace,
            name,
            ..Resource::default()
        },
        file: file.map(Into::into),
        position: file.and(at(1)),
        findings: Vec::new(),
    }
}

fn pod_findings() -> Vec<Finding> {
    let mesh = Provenance {
        file: Some("exceptions/mesh.yaml".into()),
        position: at(4),
        reason: Some("The proxy writes\nits certificates.\n".into()),
        owner: Some("platform".into()),
        ticket: Some("SEC-142".into()),
        expires: Some("2030-06-30T00:00:00Z".parse().unwrap()),
        ..exception(ExceptionFormat::Native, "mesh-proxy")
    };
    let inline = exception(ExceptionFormat::InlineComment, "inline comment");
    let added = |capability: &str| Finding {
        key: Some(capability.into()),
        excerpt: Some("add: [NET_ADMIN, SYS_TIME]".into()),
        ..in_container(2, &format!("adds `{capability}`"), 0, "securityContext", 10)
    };
    let no_limit = |index, line| in_container(0, "has no CPU limit", index, "resources", line);
    let writable =
        |index, line| in_container(1, "can write its root", index, "securityContext", line);
    vec![
        no_limit(0, 7),
        Finding { exception: Some(inline.into()), ..no_limit(1, 12) },
        writable(0, 7),
        Finding { exception: Some(mesh.into()), ..writable(1, 12) },
        added("NET_ADMIN"),
        added("SYS_TIME"),
    ]
}

/// A bit of everything.
pub fn mixed() -> Report {
    let role =
        vec![finding(3, "grants every resource", &["rules"]), finding(5, "has no team", &[])];
    let broken = Problem::new("a tab indents this line").in_file("deploy/broken.yaml").at(at(3));
    let expired = Problem::new("exception `old` has expired").in_file("exceptions/old.yaml");
    Report {
        catalog: catalog(),
        objects: vec![
            Audited {
                findings: pod_findings(),
                ..object("Pod", Some("shop"), "web", Some("./deploy/web app.yaml"))
            },
            object("Service", Some("shop"), "web", Some("./deploy/web app.yaml")),
            Audited { findings: role, ..object("ClusterRole", None, "system:ops", None) },
        ],
        errors: vec![broken.with_excerpt("\tname: web").with_help("indent with spaces")],
        warnings: vec![expired],
        files: 2,
        skipped_files: 3,
        exception_sources: vec!["exceptions".into(), ".trivyignore".into()],
        foreign_exceptions: 1,
        compliance: None,
    }
}

/// `pods` Pods with four failed findings and one excepted one each, in 20 namespaces.
pub fn large(pods: usize) -> Report {
    let mut findings = pod_findings();
    findings.remove(1);
    let pod = |n: usize| {
        let (namespace, file) = (format!("team-{}", n % 20), format!("apps/{n}.yaml"));
        let pod = object("Pod", Some(&namespace), &format!("web-{n}"), Some(&file));
        Audited { findings: findings.clone(), ..pod }
    };
    let objects = (0..pods).map(pod).collect();
    Report { catalog: catalog(), objects, files: pods, ..Report::default() }
}

/// A report with `text` wherever a user's text can be.
pub fn filled_with(text: &str) -> Report {
    let some = || Some(Box::from(text));
    let check =
        Check { url: Some(text.into()), builtin: false, ..check(text, Severity::High, text, text) };
    let failed = Finding {
        container: Some(Arc::new(Container { name: text.into(), image: some() })),
        key: Some(text.into()),
        excerpt: Some(text.into()),
        ..finding(0, text, &[text])
    };
    let excuse = Provenance {
        namespace: some(),
        file: Some(text.into()),
        reason: some(),
        owner: some(),
        ticket: some(),
        ..exception(ExceptionFormat::Native, text)
    };
    let findings = vec![failed.clone(), Finding { exception: Some(excuse.into()), ..failed }];
    let problem = Problem::new(text).with_help(text).with_excerpt(text);
    Report {
        catalog: Arc::new(Catalog::new(vec![check])),
        objects: vec![Audited { findings, ..object(text, Some(text), text, Some(text)) }],
        errors: vec![problem.clone().in_file(text).at(at(2))],
        warnings: vec![problem],
        exception_sources: vec![text.into()],
        ..Report::default()
    }
}

pub fn lint() -> (Vec<Diagnostic>, Vec<Problem>) {
    let problem = |message, line| Problem::new(message).in_file("ignore.yaml").at(at(line));
    let misspelt = problem("unknown key `pahts`", 9).with_help("did you mean `paths`?");
    let diagnostics = vec![
        Diagnostic { rule: "unused", level: Level::Warning, problem: problem("covers nothing", 2) },
        Diagnostic { rule: "unknown-key", level: Level::Error, problem: misspelt },
    ];
    (diagnostics, vec![Problem::new("cannot read it").in_file("gone.yaml")])
}
