//! Errors and warnings about users' input, and where they point.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A place in a file. Both numbers start at 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Something wrong with an input. Its text never holds a secret value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Problem {
    pub file: Option<Arc<str>>,
    pub position: Option<Position>,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The source line concerned, where it is safe to show.
    pub excerpt: Option<Box<str>>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { file: None, position: None, message: message.into(), help: None, excerpt: None }
    }

    pub fn in_file(self, file: impl Into<Arc<str>>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn at(self, position: impl Into<Option<Position>>) -> Self {
        Self { position: position.into(), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_excerpt(self, excerpt: impl Into<Box<str>>) -> Self {
        Self { excerpt: Some(excerpt.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(at)) => write!(formatter, "{file}:{}:{}: ", at.line, at.column)?,
            (Some(file), None) => write!(formatter, "{file}: ")?,
            (None, Some(at)) => write!(formatter, "line {}: ", at.line)?,
            (None, None) => {}
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
