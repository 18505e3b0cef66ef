//! Label selectors, as `kubectl --selector` writes them.

use std::str::FromStr;

use kubesift_engine::Labels;

/// An empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: String,
    /// Empty for any value.
    values: Vec<String>,
    is_negated: bool,
}

impl Selector {
    /// Every key must match. A key that is given several times may have any of its values.
    pub(super) fn of_pairs(pairs: Vec<(String, String)>) -> Self {
        let mut all = Vec::<Requirement>::new();
        for (key, value) in pairs {
            match all.iter_mut().find(|known| known.key == key) {
                Some(known) => known.values.push(value),
                None => all.push(Requirement { key, values: vec![value], is_negated: false }),
            }
        }
        Self(all)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            let is_wanted = |own: &str| values.is_empty() || values.iter().any(|it| it == own);
            labels.get(key).is_some_and(is_wanted) != *is_negated
        })
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut is_in_set = false;
        let terms = text.split(|letter| {
            is_in_set = letter == '(' || is_in_set && letter != ')';
            letter == ',' && !is_in_set
        });
        let read = |term| {
            requirement(term).ok_or_else(|| {
                format!(
                    "`{term}` is not like `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` or `!a`"
                )
            })
        };
        let terms = terms.map(str::trim).filter(|term| !term.is_empty());
        terms.map(read).collect::<Result<_, _>>().map(Self)
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let (key, values, is_negated) = if let Some((head, set)) = term.split_once('(') {
        let (key, operator) = head.trim().split_once(' ')?;
        let is_negated = ["in", "notin"].iter().position(|it| *it == operator.trim())? == 1;
        (key, set.strip_suffix(')')?.split(',').collect(), is_negated)
    } else if let Some((key, value)) = term.split_once("!=") {
        (key, vec![value], true)
    } else if let Some((key, value)) = term.split_once("==").or_else(|| term.split_once('=')) {
        (key, vec![value], false)
    } else {
        (term.strip_prefix('!').unwrap_or(term), Vec::new(), term.starts_with('!'))
    };
    let key = key.trim().to_owned();
    let values = Vec::from_iter(values.into_iter().map(|value| value.trim().to_owned()));
    is_label(&key, &values).then_some(Requirement { key, values, is_negated })
}

/// Whether a label could have this key and each of these values.
pub(super) fn is_label(key: &str, values: &[String]) -> bool {
    use crate::reports::naming::is_label_value;
    let name = key.rsplit_once('/').map_or(key, |(_, name)| name);
    !name.is_empty() && is_label_value(name) && values.iter().all(|value| is_label_value(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_mean_what_they_mean_to_kubectl() {
        let labels = Labels::from_iter([("pool", "web"), ("example.com/zone", "a")]);
        let matches = |text: &str| text.parse::<Selector>().map(|it| it.matches(&labels));
        for text in ["", "pool", "!gpu", "gpu!=1", "pool == web,example.com/zone in (b, a)"] {
            assert_eq!(matches(text), Ok(true), "{text}");
        }
        for text in ["gpu", "pool=", "pool!=web", "pool notin (web,db)", "pool=web,gpu"] {
            assert_eq!(matches(text), Ok(false), "{text}");
        }
        for text in ["pool: web", "=web", "pool in (web", "pool at (web)", "pool=web db"] {
            assert!(matches(text).is_err(), "{text}");
        }
    }
}
