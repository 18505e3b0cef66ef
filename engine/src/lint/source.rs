//! Moves each claim to the field that it is about, and gives it the source to show.

use ahash::AHashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::claim::Claim;
use crate::exceptions::{is_trivy_list, rule};
use crate::manifest::{self, Document, Node};
use crate::rego::SourceFile;
use crate::report::Diagnostic;
use crate::{FieldPath, Position, Step};

const MOST_BYTES: usize = 120;

/// The claims of one file that are still to be placed.
type Waiting<'c> = AHashMap<Position, SmallVec<[&'c mut Claim; 2]>>;

pub fn show<'f>(
    mut claims: Vec<Claim>,
    files: impl Iterator<Item = &'f SourceFile>,
) -> Vec<Diagnostic> {
    let texts: AHashMap<&str, &str> = files.map(|it| (&*it.name, &*it.text)).collect();
    let mut by_file = AHashMap::<_, Waiting<'_>>::new();
    // What is in no format of exceptions may be anything, such as a file of passwords.
    for claim in claims.iter_mut().filter(|claim| claim.rule() != rule::UNKNOWN_FORMAT) {
        let problem = &claim.diagnostic.problem;
        let file = problem.file.as_deref().and_then(|file| texts.get_key_value(file));
        if let (Some((&name, _)), Some(at), None) = (file, problem.position, &problem.excerpt) {
            by_file.entry(name).or_default().entry(at).or_default().push(claim);
        }
    }
    let by_file = Vec::from_iter(by_file).into_par_iter();
    by_file.for_each(|(name, waiting)| show_in(name, texts[name], waiting));
    claims.into_iter().map(|claim| claim.diagnostic).collect()
}

/// YAML is shown as manifests are, cut to the field and masked: a Secret may be among the files.
fn show_in(name: &str, text: &str, mut waiting: Waiting<'_>) {
    let text = text.trim_start_matches('\u{feff}');
    let is_yaml = !name.ends_with(".rego") && !is_trivy_list(name, text);
    if is_yaml {
        let mut lines = Vec::from_iter(waiting.keys().map(|position| position.line));
        lines.sort_unstable();
        manifest::visit_documents_on(text, &lines, |document| {
            visit(document, document.root(), &mut Vec::new(), &mut waiting);
        });
    }
    if waiting.is_empty() {
        return;
    }
    let lines: Vec<_> = text.lines().flat_map(|line| line.split('\r')).collect();
    for (position, claims) in waiting {
        let line = lines.get((position.line as usize).wrapping_sub(1)).map_or("", |it| it.trim());
        let shown = &line[..line.floor_char_boundary(MOST_BYTES)];
        let more = if shown.len() < line.len() { "…" } else { "" };
        let is_code = |claim: &&mut Claim| !is_yaml || !is_about_yaml(claim);
        for claim in claims.into_iter().filter(is_code).filter(|_| !line.is_empty()) {
            claim.diagnostic.problem.excerpt = Some(format!("{shown}{more}").into());
        }
    }
}

/// The other claims that point at no field of a YAML file are about Rego within a ConfigMap.
fn is_about_yaml(claim: &Claim) -> bool {
    [rule::SYNTAX, rule::DUPLICATE_KEY].contains(&claim.rule())
}

fn visit<'a>(
    document: &Document<'a>,
    node: Node<'a>,
    path: &mut Vec<Step<'a>>,
    waiting: &mut Waiting<'_>,
) {
    let claims = waiting.remove(&node.position()).into_iter().flatten();
    for claim in claims.filter(|claim| claim.rule() != rule::SYNTAX) {
        let below = claim.field.iter().map(|&key| Step::Key(key.into()));
        let field = FieldPath::new(path.iter().cloned().chain(below));
        claim.diagnostic.problem.position = Some(document.position(&field));
        claim.diagnostic.problem.excerpt = Some(document.excerpt(&field).as_str().into());
    }
    for (step, child) in node.children() {
        path.push(step);
        visit(document, child, path, waiting);
        path.pop();
    }
}
