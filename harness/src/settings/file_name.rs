//! The files that a solution uses in place of stdin and stdout.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct NamedFiles {
    pub input: Option<FileName>,
    pub output: Option<FileName>,
}

/// The name of a file in a program's working folder. It cannot lead out of that folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FileName(String);

impl FileName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for FileName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = |c: char| !c.is_control() && !r"/\:".contains(c);
        if matches!(name, "" | "." | "..") || name.len() > 200 || !name.chars().all(is_plain) {
            return Err("expected a plain file name such as sort.in, with no folder in it");
        }
        Ok(Self(name.into()))
    }
}

impl TryFrom<String> for FileName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
