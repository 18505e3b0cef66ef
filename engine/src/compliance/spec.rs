//! A profile's controls, read from the spec of a ClusterComplianceReport.

use ahash::AHashSet;
use kubesift_policies::PROFILES;

use crate::value::{Arena, Value};
use crate::{FieldPath, Position, Problem, Severity, Step, manifest, spelling};

const SHORT_NAMES: [(&str, &str); 2] =
    [("pss-baseline", "k8s-pss-baseline-0.1"), ("pss-restricted", "k8s-pss-restricted-0.1")];

/// `commands` choose what trivy-operator's node collector runs. Ours always collects everything.
const CONTROL_KEYS: [&str; 7] =
    ["id", "name", "description", "severity", "checks", "commands", "defaultStatus"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spec {
    pub id: String,
    pub title: String,
    pub description: String,
    pub version: String,
    pub platform: String,
    /// The spec's `type`, such as `cis`.
    pub family: String,
    pub related_resources: Vec<String>,
    pub controls: Vec<Control>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Control {
    pub id: String,
    pub name: String,
    pub description: String,
    pub severity: Severity,
    /// The names of its checks, as the spec spells them.
    pub checks: Vec<String>,
    /// As the spec states it. It is no evidence, and so decides nothing.
    pub default_status: String,
}

impl Spec {
    /// The names that [`Self::builtin`] knows.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        SHORT_NAMES.iter().map(|(short, _)| *short).chain(PROFILES.iter().map(|profile| profile.id))
    }

    /// The built-in profile with this name, in any letter case.
    pub fn builtin(name: &str) -> Option<Self> {
        let short = SHORT_NAMES.iter().find(|(short, _)| short.eq_ignore_ascii_case(name));
        let id = short.map_or(name, |(_, id)| id);
        let profile = PROFILES.iter().find(|profile| profile.id.eq_ignore_ascii_case(id))?;
        Self::parse(profile.yaml).ok()
    }

    /// Reads the one spec in a YAML or JSON text.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let arena = Arena::new();
        let documents: Vec<_> = manifest::documents(text, &arena).collect::<Result<_, _>>()?;
        let mut documents = documents.iter().filter(|document| document.value != Value::Null);
        let document = documents.next().ok_or_else(|| Problem::new("there is no spec here"))?;
        if let Some(second) = documents.next() {
            let problem = Problem::new("a profile is one document, and this is a second");
            return Err(problem.at(second.root().position()).with_help("give each its own file"));
        }
        if let Some(duplicate) = document.duplicate_keys().first() {
            return Err(duplicate.problem());
        }
        Self::read(document.value, &|field| Some(document.position(field)))
    }

    /// Reads a ClusterComplianceReport, or one of Trivy's files, which lack the key `compliance`.
    pub fn read(
        object: Value<'_>,
        locate: &dyn Fn(&FieldPath) -> Option<Position>,
    ) -> Result<Self, Problem> {
        let spec = Field { value: object, path: FieldPath::default(), locate }.get("spec");
        let is_bare = spec.value.field("compliance").is_none() && object.field("kind").is_none();
        let spec = if is_bare { spec } else { spec.get("compliance") };
        if spec.value.as_entries().is_none() {
            let help = "give a ClusterComplianceReport, or the name of a built-in profile";
            return Err(spec.fault("is missing, or is no mapping").with_help(help));
        }
        let id = spec.get("id").required()?;
        let related = spec.get("relatedResources").items()?;
        Ok(Self {
            title: spec.get("title").text()?.unwrap_or_else(|| id.clone()),
            id,
            description: spec.get("description").text()?.unwrap_or_default(),
            version: spec.get("version").text()?.unwrap_or_default(),
            platform: spec.get("platform").text()?.unwrap_or_default(),
            family: spec.get("type").text()?.unwrap_or_default(),
            related_resources: related.iter().map(Field::required).collect::<Result<_, _>>()?,
            controls: controls(&spec)?,
        })
    }

    /// A copy of a built-in spec, as trivy-operator's chart leaves in a cluster, with our checks
    /// for its controls. Any other spec stays as it is.
    pub fn mended(mut self) -> Self {
        let ours = Self::builtin(&self.id).filter(|ours| ours.id.eq_ignore_ascii_case(&self.id));
        for Control { id, checks, .. } in ours.unwrap_or_default().controls {
            if let Some(control) = self.controls.iter_mut().find(|control| control.id == id) {
                control.checks = checks;
            }
        }
        self
    }

    /// The names of the checks of all its controls, with repeats.
    pub fn check_names(&self) -> impl Iterator<Item = &str> {
        self.controls.iter().flat_map(|control| &control.checks).map(String::as_str)
    }
}

/// Those of the profile that it `extends`, each replaced by its own of that ID, then its others.
fn controls(spec: &Field<'_>) -> Result<Vec<Control>, Problem> {
    let (extends, list) = (spec.get("extends"), spec.get("controls"));
    let base = extends.text()?.map(|name| {
        Spec::builtin(&name).ok_or_else(|| extends.fault("is not a built-in profile's name"))
    });
    let mut controls = base.transpose()?.unwrap_or_default().controls;
    let (inherited, mut ids) = (controls.len(), AHashSet::new());
    for field in list.items()? {
        let control = control(&field)?;
        if !ids.insert(control.id.clone()) {
            return Err(field.get("id").fault("is also an earlier control's"));
        }
        match controls[..inherited].iter_mut().find(|other| other.id == control.id) {
            Some(other) => *other = control,
            None => controls.push(control),
        }
    }
    if controls.is_empty() { Err(list.fault("is missing or empty")) } else { Ok(controls) }
}

fn control(field: &Field<'_>) -> Result<Control, Problem> {
    let entries = field.value.as_entries().ok_or_else(|| field.fault("must be a mapping"))?;
    let mut keys = entries.iter().filter_map(|(key, _)| key.as_str());
    if let Some(unknown) = keys.find(|key| !CONTROL_KEYS.contains(key)) {
        let help = match spelling::nearest(unknown, CONTROL_KEYS.map(|key| (key, key))) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("a control has `{}`", CONTROL_KEYS.join("`, `")),
        };
        return Err(field.get(unknown).fault("is not a key of a control").with_help(help));
    }
    let (id, severity) = (field.get("id"), field.get("severity"));
    if matches!(id.value, Value::Float(_)) {
        let problem = id.fault("is a number, and so `1.10` would be `1.1`");
        return Err(problem.with_help("put it in quotes"));
    }
    let name_of = |check: &Field<'_>| match check.value {
        Value::Object(_) => check.get("id").required(),
        _ => check.required(),
    };
    let misspelt = |message: String| Problem::new(message).at(severity.position());
    Ok(Control {
        id: id.required()?,
        name: field.get("name").required()?,
        description: field.get("description").text()?.unwrap_or_default(),
        severity: severity.required()?.parse().map_err(misspelt)?,
        checks: field.get("checks").items()?.iter().map(name_of).collect::<Result<_, _>>()?,
        default_status: field.get("defaultStatus").text()?.unwrap_or_default(),
    })
}

/// A part of a spec, which is null if it is missing.
struct Field<'a> {
    value: Value<'a>,
    path: FieldPath,
    locate: &'a dyn Fn(&FieldPath) -> Option<Position>,
}

impl<'a> Field<'a> {
    fn child(&self, step: Step<'_>, value: Value<'a>) -> Self {
        Self { value, path: FieldPath::new(self.path.steps().chain([step])), locate: self.locate }
    }

    fn get(&self, key: &str) -> Self {
        self.child(Step::Key(key.into()), self.value.field(key).unwrap_or(Value::Null))
    }

    fn items(&self) -> Result<Vec<Self>, Problem> {
        let item = |(index, &value)| self.child(Step::Index(index), value);
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.fault("must be a list")),
        }
    }

    fn text(&self) -> Result<Option<String>, Problem> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Value::Int(_) | Value::Float(_) => Ok(Some(self.value.to_string())),
            _ => Err(self.fault("must be text")),
        }
    }

    fn required(&self) -> Result<String, Problem> {
        self.text()?.ok_or_else(|| self.fault("is missing or empty"))
    }

    fn position(&self) -> Option<Position> {
        (self.locate)(&self.path)
    }

    fn fault(&self, what: &str) -> Problem {
        Problem::new(format!("`{}` {what}", self.path)).at(self.position())
    }
}
