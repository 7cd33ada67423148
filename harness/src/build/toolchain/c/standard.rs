//! The standards of C and C++, as `-std=` spells them.

use std::fmt::{
    Display, {self},
};

/// Oldest first. Each has its name, then what compilers called it while it was a draft.
const OF_C: [&[&str]; 5] = [
    &["90", "89"],
    &["99", "9x"],
    &["11", "1x"],
    &["17", "18"],
    &["23", "2x"],
];
const OF_CPP: [&[&str]; 7] = [
    &["98", "03"],
    &["11", "0x"],
    &["14", "1y"],
    &["17", "1z"],
    &["20", "2a"],
    &["23", "2b"],
    &["26", "2c"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Standard {
    is_cpp: bool,
    has_gnu_extensions: bool,
    /// Its place among those of its language.
    rank: usize,
}

impl Standard {
    pub fn parse(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("gnu").or_else(|| name.strip_prefix('c'))?;
        let year = rest.trim_start_matches("++");
        let is_cpp = year != rest;
        Some(Self {
            is_cpp,
            has_gnu_extensions: name.starts_with("gnu"),
            rank: all(is_cpp).iter().position(|years| years.contains(&year))?,
        })
    }

    /// What most compilers take when they are asked for none: that of 2017.
    pub fn usual(is_cpp: bool) -> Self {
        let rank = all(is_cpp).iter().position(|years| years[0] == "17");
        Self {
            is_cpp,
            has_gnu_extensions: true,
            rank: rank.unwrap_or_default(),
        }
    }

    /// Whether two names differ at most in their spelling and their extensions.
    pub fn are_of_one_year(first: &str, second: &str) -> bool {
        let rank = |name| Self::parse(name).map(|standard| standard.rank);
        rank(first) == rank(second)
    }

    pub fn is_older_than(self, other: Self) -> bool {
        self.rank < other.rank
    }

    /// Itself, then each older one.
    pub fn and_older(self) -> impl Iterator<Item = Self> {
        (0..=self.rank).rev().map(move |rank| Self { rank, ..self })
    }

    /// The flags that ask for it, of which an older compiler knows only the last.
    pub fn flags(self) -> impl Iterator<Item = String> {
        let dialect = if self.has_gnu_extensions { "gnu" } else { "c" };
        let years = all(self.is_cpp)[self.rank].iter();
        years.map(move |year| format!("-std={dialect}{}{year}", self.pluses()))
    }

    fn pluses(self) -> &'static str {
        if self.is_cpp { "++" } else { "" }
    }
}

impl Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "C{}{}", self.pluses(), all(self.is_cpp)[self.rank][0])
    }
}

fn all(is_cpp: bool) -> &'static [&'static [&'static str]] {
    if is_cpp { &OF_CPP } else { &OF_C }
}
