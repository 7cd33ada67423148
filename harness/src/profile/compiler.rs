//! How a judge builds one language: a `[judges.NAME.languages.NAME]` table.

use std::fmt::{
    Display, {self},
};
use std::str::FromStr;

use anyhow::Result;
use serde::Deserialize;

use crate::language::Words;

/// Standard C++ headers, under the version of GCC that brought them.
const NEWER_HEADERS: [(u32, &[&str]); 9] = [
    (7, &["any", "optional", "string_view", "variant"]),
    (8, &["charconv", "filesystem"]),
    (9, &["bit", "execution", "memory_resource", "version"]),
    (10, &["compare", "concepts", "coroutine", "numbers", "ranges", "span"]),
    (11, &["source_location"]),
    (12, &["expected", "spanstream", "stacktrace"]),
    (13, &["format", "stdfloat"]),
    (14, &["generator", "print"]),
    (15, &["flat_map", "flat_set"]),
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Compiler {
    menu: Option<String>,
    /// Of GCC, or of Rust.
    pub version: Option<Version>,
    /// A standard of C or C++, an edition of Rust, or a release of Java.
    pub standard: Option<String>,
    /// If set, `ONLINE_JUDGE` is defined only when it is among them.
    pub defines: Option<Vec<String>>,
    pub flags: Option<Words>,
    pub bits: Option<Bits>,
    /// How the names of its own libraries' headers start.
    pub headers: Vec<String>,
    missing_headers: Option<Vec<String>>,
    /// As Cargo's `[dependencies]`.
    pub crates: toml::Table,
    pub main_class: Option<String>,
}

impl Compiler {
    /// The entry to pick in the judge's menu.
    pub fn menu(&self) -> Option<&str> {
        self.menu.as_deref()
    }

    /// Whether a header belongs to one of the judge's own libraries.
    pub fn has_header(&self, name: &str) -> bool {
        self.headers.iter().any(|start| name.starts_with(start))
    }

    /// Those that are listed as missing, and the standard ones that its GCC is too old for.
    pub(super) fn lacking_headers(&self, language: &str) -> Vec<&str> {
        let mut lacking: Vec<&str> = self.missing_headers.iter().flatten().map(String::as_str).collect();
        if let Some(version) = self.version.filter(|_| language == "cpp") {
            let newer = NEWER_HEADERS.iter().filter(|(since, _)| *since > version.major);
            lacking.extend(newer.flat_map(|(_, names)| *names));
        }
        lacking
    }

    pub fn lacks_macro(&self, name: &str) -> bool {
        let is_it = |define: &String| define.split('=').next() == Some(name);
        self.defines.as_ref().is_some_and(|defines| !defines.iter().any(is_it))
    }

    /// What it offers, without what it insists on. Its standard still counts where it is the newer one.
    pub fn libraries_only(self) -> Self {
        Self {
            standard: self.standard,
            headers: self.headers,
            crates: self.crates,
            ..Self::default()
        }
    }

    pub(super) fn over(mut self, mut base: Self) -> Self {
        if let Some(standard) = self.flags.as_ref().and_then(standard_in) {
            self.standard = Some(standard);
        }
        // Another standard is another entry of the menu, which may well be another compiler.
        if self.standard.is_some() && base.standard.is_some() && self.standard != base.standard {
            base.menu = None;
            base.version = None;
        }
        Self {
            menu: self.menu.or(base.menu),
            version: self.version.or(base.version),
            standard: self.standard.or(base.standard),
            defines: self.defines.or(base.defines),
            flags: self.flags.or(base.flags),
            bits: self.bits.or(base.bits),
            headers: [base.headers, self.headers].concat(),
            missing_headers: self.missing_headers.or(base.missing_headers),
            crates: base.crates.into_iter().chain(self.crates).collect(),
            main_class: self.main_class.or(base.main_class),
        }
    }
}

/// None for a header that is old, or not a standard one.
pub fn gcc_that_brought(header: &str) -> Option<Version> {
    let (major, _) = NEWER_HEADERS.iter().find(|(_, names)| names.contains(&header))?;
    Some(Version::new(*major, 0))
}

/// The last standard or edition that flags ask for.
pub fn standard_in(flags: &Words) -> Option<String> {
    let mut words = flags.as_slice().iter().map(String::as_str);
    let mut standard = None;
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').unzip();
        if ["-std", "--std", "--edition", "--release"].contains(&flag.unwrap_or(word)) {
            standard = attached.or_else(|| words.next());
        }
    }
    standard.map(String::from)
}

/// The width of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub enum Bits {
    ThirtyTwo,
    SixtyFour,
}

impl TryFrom<i64> for Bits {
    type Error = &'static str;

    fn try_from(bits: i64) -> Result<Self, Self::Error> {
        match bits {
            32 => Ok(Self::ThirtyTwo),
            64 => Ok(Self::SixtyFour),
            _ => Err("expected 32 or 64"),
        }
    }
}

/// A compiler's version, without its patch level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.trim().split(['.', '-']).map(str::parse);
        match (parts.next(), parts.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self { major, minor }),
            (Some(Ok(major)), None) => Ok(Self { major, minor: 0 }),
            _ => Err("expected a version such as \"1.48\""),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
