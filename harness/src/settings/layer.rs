//! The values of one source of settings, and where they came from.

use std::collections::BTreeMap;
use std::fmt::{
    Display, {self},
};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Values;
use crate::base::text;
use crate::language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    User(PathBuf),
    Judge(String),
    /// The file that holds a package's metadata.
    Package(PathBuf),
    Problem(PathBuf),
    Flags,
}

impl Origin {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn => "built-in",
            Self::User(_) => "user",
            Self::Judge(_) => "judge",
            Self::Package(_) => "package",
            Self::Problem(_) => "problem",
            Self::Flags => "flags",
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::User(file) | Self::Package(file) | Self::Problem(file) => Some(file),
            Self::BuiltIn | Self::Judge(_) | Self::Flags => None,
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self, self.file()) {
            (Self::Judge(name), _) => write!(f, "judge {}", text::escape(name)),
            (_, Some(file)) => write!(f, "{} {}", self.name(), text::path(file)),
            (_, None) => f.write_str(self.name()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub origin: Origin,
    pub values: Values,
    /// The line of each key in its file, by its dotted name.
    pub(super) lines: BTreeMap<String, usize>,
}

impl Layer {
    pub fn new(origin: Origin, values: Values) -> Self {
        Self {
            origin,
            values,
            lines: BTreeMap::new(),
        }
    }

    pub fn built_in() -> Result<Self> {
        let values = Values {
            languages: language::built_in()?,
            ..Values::default()
        };
        Ok(Self::new(Origin::BuiltIn, values))
    }

    pub fn flags(values: Values) -> Result<Self> {
        values.validate()?;
        Ok(Self::new(Origin::Flags, values))
    }

    /// Where a key stands, to start a message about it.
    pub fn place_of(&self, key: &str) -> String {
        match (self.origin.file(), self.lines.get(key)) {
            (Some(file), Some(line)) => format!("{}: line {line}", text::path(file)),
            (Some(file), None) => text::path(file),
            (None, _) => self.origin.to_string(),
        }
    }
}
