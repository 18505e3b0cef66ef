//! The rules for exceptions that are comments in manifests.
//!
//! One comment may apply many times, as in an anchor, a template or the head of a List. It is
//! needless only if it is so every time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ahash::AHashMap;

use super::claim::{Claim, Part};
use super::implication::{end, has_all_checks};
use super::usage::{self, Usage};
use super::{Objects, Options, hygiene, redundancy};
use crate::exceptions::{CheckSet, Exception, InlineException, rule};
use crate::{Catalog, CheckIndex, Position, Provenance};

/// How many comments on one field, the widest first, another is compared with.
const MOST_PER_FIELD: usize = 128;

/// One comment, over all the places where it applies.
struct Written<'a> {
    first: &'a InlineException,
    /// The checks whose findings it covers.
    needed: Vec<CheckIndex>,
    /// Why another makes it needless, if one does in every place.
    redundant: Option<Claim>,
}

/// A rendered comment has no position, so those that read alike in a template count as one.
type Identity<'a> = (Option<&'a str>, Option<Position>, &'a str);

fn identity(comment: &InlineException) -> Identity<'_> {
    let Provenance { file, position, name, .. } = &*comment.provenance;
    (file.as_deref(), *position, if position.is_some() { name } else { &comment.text })
}

/// `kept` are the set's exceptions that no claim removes.
pub fn judge<'a>(
    objects: &Objects<'a>,
    usage: &Usage<'_>,
    kept: impl Iterator<Item = &'a Exception>,
    catalog: &Catalog,
    options: &Options,
) -> Vec<Claim> {
    let blankets: Vec<_> =
        kept.filter(|it| it.conditions.is_empty() && it.exclusions.is_empty()).collect();
    let (mut claims, mut all) = (Vec::new(), BTreeMap::new());
    for (object, comments) in &objects.traces.comments {
        claims.extend(comments.diagnostics.iter().cloned().map(Claim::from));
        let key = |comment| (identity(comment), &*comment.provenance.name);
        let redundant = redundant(&comments.exceptions, &blankets);
        for (comment, redundant) in comments.exceptions.iter().zip(redundant) {
            let is_redundant = redundant.is_some();
            let new = Written { first: comment, needed: Vec::new(), redundant };
            all.entry(key(comment)).or_insert(new).redundant.take_if(|_| !is_redundant);
        }
        let findings = &objects.audited[*object].findings;
        comments.covers(findings, |finding, comment| {
            let check = findings[finding].check;
            all.entry(key(&comments.exceptions[comment])).and_modify(
                |Written { needed, .. }| {
                    needed.extend(Some(check).filter(|check| !needed.contains(check)));
                },
            );
        });
    }
    for Written { first, needed, redundant } in all.into_values() {
        let about = &first.provenance;
        let of_use = || match (usage.knows(&first.checks), needed.is_empty()) {
            (false, _) => None,
            (true, true) => {
                let (what, help) = ("covers no finding", "remove it, or move it above the field");
                Some(Claim::new(rule::UNUSED, about, Part::Whole, what, help))
            }
            (true, false) => usage::spare_checks(&first.checks, about, &needed, catalog),
        };
        let is_all = first.checks == CheckSet::All && first.field.is_root();
        let of_breadth = || {
            let (what, help) = ("switches off every check for the object", "name the checks");
            is_all.then(|| Claim::new(rule::TOO_BROAD, about, Part::Checks, what, help))
        };
        let main = redundant.filter(|it| options.wants(it.rule())).or_else(of_use);
        let found = [
            main.or_else(of_breadth),
            hygiene::missing_reason(about),
            hygiene::expiring(about, options),
        ];
        claims.extend(found.into_iter().flatten().map(|mut claim| {
            claim.diagnostic.problem.excerpt = Some(first.text.clone());
            claim
        }));
    }
    claims
}

/// For each comment of a document, why it is needless. Each is compared only with those before it
/// in an order that is the same wherever both apply, so two never remove each other.
fn redundant(comments: &[InlineException], blankets: &[&Exception]) -> Vec<Option<Claim>> {
    let mut order: Vec<_> = (0..comments.len()).collect();
    order.sort_by_key(|&index| {
        let InlineException { checks, field, provenance, .. } = &comments[index];
        let count = if let CheckSet::Only(checks) = checks { checks.len() } else { usize::MAX };
        (field.as_str().len(), Reverse((count, end(provenance))), identity(&comments[index]))
    });
    let mut claims = vec![None; comments.len()];
    let mut by_field = AHashMap::<&str, Vec<&InlineException>>::new();
    for index in order {
        let comment = &comments[index];
        let (field, about) = (comment.field.as_str(), &comment.provenance);
        let outlasts = |checks: &CheckSet, other: &Provenance| {
            has_all_checks(checks, &comment.checks) && end(other) >= end(about)
        };
        let includes = |wide: &&&InlineException| {
            // A container inherits settings from outside the fields that hold it.
            let has_containers = wide.field.is_root()
                || wide.field == comment.field
                || comment.containers.iter().all(|name| wide.containers.contains(name));
            outlasts(&wide.checks, &wide.provenance)
                && has_containers
                && identity(wide) != identity(comment)
        };
        let mut above = comment.field.prefixes().filter_map(|path| by_field.get(path)).flatten();
        claims[index] = match above.find(includes) {
            Some(wide) if (&wide.field, &wide.checks) == (&comment.field, &comment.checks) => {
                Some(redundancy::duplicate(about, &wide.provenance))
            }
            Some(wide) => Some(redundancy::shadowed(about, &[&wide.provenance])),
            None => (blankets.iter().find(|it| outlasts(&it.checks, &it.provenance)))
                .map(|blanket| redundancy::shadowed(about, &[&blanket.provenance])),
        };
        let beside = by_field.entry(field).or_default();
        if claims[index].is_none() && beside.len() < MOST_PER_FIELD {
            beside.push(comment);
        }
    }
    claims
}
