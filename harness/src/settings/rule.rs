//! The rules that describe how a judge's compiler differs from this machine's. `compile` matches them.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use regex_lite::Regex;
use serde::{Deserialize, Deserializer};

use super::Version;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let regex = Regex::new(&pattern).map_err(|error| format!("this is not a regular expression: {error}"))?;
        Ok(Self(regex))
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.as_str().hash(hasher);
    }
}

/// Major versions of GCC, written as `13-14`, `14-` or `-12`; or `any`, which also holds where the version is unknown.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum GccVersions {
    #[default]
    Any,
    Only(RangeInclusive<u32>),
}

impl GccVersions {
    pub fn includes(&self, version: Option<Version>) -> bool {
        match self {
            Self::Any => true,
            Self::Only(majors) => version.is_some_and(|version| majors.contains(&version.major)),
        }
    }
}

impl TryFrom<String> for GccVersions {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const EXPECTED: &str = "expected versions such as \"13-14\", \"14-\" or \"-12\", or \"any\"";
        if text == "any" {
            return Ok(Self::Any);
        }
        let end = |text: &str, open: u32| match text {
            "" => Ok(open),
            _ => text.parse().map_err(|_| EXPECTED),
        };
        let (first, last) = text.split_once('-').ok_or(EXPECTED)?;
        Ok(Self::Only(end(first, 0)?..=end(last, u32::MAX)?))
    }
}

/// Something that a judge refuses to compile, or compiles and then gets wrong.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    pub languages: Option<Vec<String>>,
    /// The rule applies only while one of these compilers is imitated.
    pub gcc: GccVersions,
    /// Names that only this machine's C library declares. A build hides them, so that the compiler finds each use.
    #[serde(deserialize_with = "identifiers")]
    pub names: Vec<String>,
    /// The names are missing only under this condition of the preprocessor.
    pub when: Option<String>,
    /// The pattern to find in the source. A match counts if it starts outside a literal.
    pub code: Option<Pattern>,
    /// A match of `code` that overlaps one of this does not count.
    pub except: Option<Pattern>,
    /// No match counts in a source that has this anywhere.
    pub unless: Option<Pattern>,
    /// The pattern to find in the messages of this machine's compiler.
    pub message: Option<Pattern>,
    pub why: String,
    /// For a pitfall that always gives a wrong answer on the judge.
    pub stops_copy: bool,
}

impl Rule {
    pub(super) fn is_complete(&self) -> bool {
        let is_off = self.languages.as_ref().is_some_and(Vec::is_empty);
        let has_subject = self.code.is_some() || self.message.is_some() || !self.names.is_empty();
        is_off || (has_subject && !self.why.is_empty())
    }
}

/// Reads a string of identifiers that are separated by spaces.
fn identifiers<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    let names = String::deserialize(value)?;
    if !names
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_' || c.is_whitespace())
    {
        return Err(serde::de::Error::custom("expected names with spaces between them"));
    }
    Ok(names.split_whitespace().map(String::from).collect())
}

/// Something in C or C++ that the judge's compiler accepts, and this machine's only after a change.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Allowance {
    pub languages: Option<Vec<String>>,
    pub gcc: GccVersions,
    /// If set, the change is made only after a build has failed with such a message.
    pub message: Option<Pattern>,
    pub code: Option<Pattern>,
    /// Whether `code` is looked for inside literals, in place of outside them.
    pub in_strings: bool,
    pub replacement: Option<String>,
    /// Code to put before the source.
    pub add: Option<String>,
}
