//! Paths to a field of an object, such as `spec.containers[0].image`.

use std::borrow::Cow;
use std::fmt;

use arcstr::ArcStr;

use crate::intern::intern;
use crate::value::Value;

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

impl<'a> Step<'a> {
    /// The step that a Rego key stands for.
    pub fn from_value(value: Value<'a>) -> Option<Self> {
        match value {
            Value::String(key) => Some(Self::Key(key.into())),
            Value::Int(index) => usize::try_from(index).ok().map(Self::Index),
            _ => None,
        }
    }
}

/// A path from an object's root, kept as the text that reports show. A key with other characters
/// than letters, digits, `_` and `-` is written as `["a.b/c"]`. The root's path is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(ArcStr);

impl FieldPath {
    pub fn new<'a>(steps: impl IntoIterator<Item = Step<'a>>) -> Self {
        let mut text = String::with_capacity(96);
        for step in steps {
            match step {
                Step::Key(key) if is_plain(&key) => {
                    if !text.is_empty() {
                        text.push('.');
                    }
                    text.push_str(&key);
                }
                Step::Key(key) => text.extend(["[", &Value::String(&key).to_string(), "]"]),
                Step::Index(index) => text.extend(["[", itoa::Buffer::new().format(index), "]"]),
            }
        }
        Self(intern(&text))
    }

    /// The path through the given keys.
    pub fn of_keys(keys: &[&str]) -> Self {
        Self::new(keys.iter().map(|key| Step::Key(Cow::Borrowed(key))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The texts of the paths that it lies within, the root's and its own included. A cut inside a
    /// quoted key adds a text that is no path.
    pub(crate) fn prefixes(&self) -> impl Iterator<Item = &str> {
        let cuts = self.0.match_indices(['.', '[']).map(|(at, _)| at).chain([0, self.0.len()]);
        cuts.map(|at| &self.0[..at])
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        let mut rest = &*self.0;
        std::iter::from_fn(move || {
            let (step, after) = first_step(rest)?;
            rest = after;
            Some(step)
        })
    }
}

fn is_plain(key: &str) -> bool {
    // A table, because every finding's every key comes through here.
    const PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
            byte += 1;
        }
        table
    };
    !key.is_empty() && key.bytes().all(|byte| PLAIN[usize::from(byte)])
}

#[inline(always)]
fn first_step(text: &str) -> Option<(Step<'_>, &str)> {
    if let Some(inside) = text.strip_prefix('[') {
        return bracketed_step(inside);
    }
    let text = text.strip_prefix('.').unwrap_or(text);
    let end = text.bytes().position(|b| b == b'.' || b == b'[').unwrap_or(text.len());
    let (key, rest) = text.split_at(end);
    (end > 0).then_some((Step::Key(key.into()), rest))
}

fn bracketed_step(inside: &str) -> Option<(Step<'_>, &str)> {
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key.into()), inside.get(strings.byte_offset() + 1..)?));
    }
    let (digits, after) = inside.split_at(inside.bytes().position(|byte| byte == b']')?);
    Some((Step::Index(digits.parse().ok()?), &after[1..]))
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_key_survives_the_text_form() {
        let key = |text: &'static str| Step::Key(text.into());
        let steps = [key("spec"), Step::Index(2), key("a.b/\"c\"]"), key(""), key("0"), key("x")];
        let path = FieldPath::new(steps.clone());
        assert_eq!(path.as_str(), r#"spec[2]["a.b/\"c\"]"][""].0.x"#);
        assert_eq!(path.steps().collect::<Vec<_>>(), steps);
    }

    #[test]
    fn a_longer_key_is_not_within_its_prefix() {
        let path = FieldPath::of_keys(&["spec", "hostPID"]);
        assert_eq!(Vec::from_iter(path.prefixes()), ["spec", "", "spec.hostPID"]);
    }
}
