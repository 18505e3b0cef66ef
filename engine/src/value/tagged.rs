//! Owned values in serde formats, tagged with their types so that sets and keys survive.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Arena, OwnedValue, Value};

#[derive(Serialize, Deserialize)]
enum Tagged<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    BigInt(&'a str),
    String(&'a str),
    Array(Vec<Self>),
    Object(Vec<(Self, Self)>),
    Set(Vec<Self>),
}

impl<'a> Tagged<'a> {
    fn of(value: Value<'a>) -> Self {
        let all = |items: &[Value<'a>]| items.iter().copied().map(Self::of).collect();
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float),
            Value::BigInt(digits) => Self::BigInt(digits),
            Value::String(text) => Self::String(text),
            Value::Array(items) => Self::Array(all(items)),
            Value::Set(members) => Self::Set(all(members)),
            Value::Object(entries) => {
                Self::Object(entries.iter().map(|it| (Self::of(it.0), Self::of(it.1))).collect())
            }
        }
    }

    fn value(&self, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(int) => Value::Int(*int),
            Self::Float(float) => Value::float(*float).unwrap_or(Value::Null),
            Self::BigInt(digits) => Value::BigInt(digits),
            Self::String(text) => Value::String(text),
            Self::Array(items) => arena.array(items.iter().map(|item| item.value(arena))),
            Self::Set(members) => arena.set(members.iter().map(|member| member.value(arena))),
            Self::Object(entries) => {
                arena.object(entries.iter().map(|it| (it.0.value(arena), it.1.value(arena))))
            }
        }
    }
}

impl Serialize for OwnedValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Tagged::of(self.get()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for OwnedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::new(Tagged::deserialize(deserializer)?.value(&Arena::new())))
    }
}
