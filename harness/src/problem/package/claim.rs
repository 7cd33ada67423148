//! What a package says that each of its solutions gets.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::base::text;

const LONGEST: usize = 1000;

pub struct Submission {
    /// A source file, or a folder of them.
    pub path: PathBuf,
    pub claim: Claim,
    pub is_python_2: bool,
}

/// A solution must meet every demand.
#[derive(Clone, Debug, Default)]
pub struct Claim(pub Vec<Demand>);

impl Claim {
    /// The verdicts that sum it up: those that it requires, or else those that it permits.
    pub fn headline(&self) -> Verdicts {
        let overall = self.0.iter().filter(|demand| demand.scope.is_none());
        let permitted = overall
            .clone()
            .fold(Verdicts::ANY, |all, demand| all.and(demand.permitted));
        overall.filter_map(|demand| demand.required).next().unwrap_or(permitted)
    }

    pub fn asks_for_a_message(&self) -> bool {
        self.0.iter().any(|demand| demand.message.is_some())
    }
}

impl From<Demand> for Claim {
    fn from(demand: Demand) -> Self {
        Self(vec![demand])
    }
}

#[derive(Clone, Debug)]
pub struct Demand {
    /// The tests that it is about, by their names under `data`. Without it, all.
    pub scope: Option<Glob>,
    /// Every test must end in one of these.
    pub permitted: Verdicts,
    /// Some test must end in one of these.
    pub required: Option<Verdicts>,
    pub score: Option<RangeInclusive<f64>>,
    /// What the checker must say on some test.
    pub message: Option<String>,
}

impl Demand {
    pub fn permitting(permitted: Verdicts) -> Self {
        Self {
            scope: None,
            permitted,
            required: None,
            score: None,
            message: None,
        }
    }

    /// Some test ends so, and every other one is accepted.
    pub fn failing(required: Verdicts) -> Self {
        Self::failing_beside(required, Verdicts::ACCEPTED)
    }

    /// Some test ends as `required`, and others may end as `others`.
    pub fn failing_beside(required: Verdicts, others: Verdicts) -> Self {
        Self {
            required: Some(required),
            ..Self::permitting(required.or(others))
        }
    }
}

/// A set of the ways in which a test can end, as packages tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdicts(u8);

impl Verdicts {
    pub const NONE: Self = Self(0);
    pub const ACCEPTED: Self = Self(1);
    /// The checker gave it some of its points.
    pub const PARTIAL: Self = Self(1 << 1);
    pub const WRONG: Self = Self(1 << 2);
    pub const TOO_SLOW: Self = Self(1 << 3);
    pub const TOO_LARGE: Self = Self(1 << 4);
    pub const ABORTED: Self = Self(1 << 5);
    pub const CHECKER_FAILED: Self = Self(1 << 6);
    /// Where memory has no verdict of its own, too much of it is a crash.
    pub const CRASH: Self = Self::ABORTED.or(Self::TOO_LARGE);
    pub const FAILURE: Self = Self::PARTIAL.or(Self::WRONG).or(Self::TOO_SLOW).or(Self::CRASH);
    pub const ANY: Self = Self::ACCEPTED.or(Self::FAILURE);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn includes(self, other: Self) -> bool {
        self.or(other) == self
    }
}

impl Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // An earlier entry speaks for the later ones that it includes.
        let names = [
            (Self::ANY, "any verdict"),
            (Self::WRONG.or(Self::TOO_SLOW).or(Self::CRASH), "a failure"),
            (Self::ACCEPTED, "AC"),
            (Self::WRONG, "WA"),
            (Self::TOO_SLOW, "TLE"),
            (Self::CRASH, "RE"),
            (Self::TOO_LARGE, "MLE"),
            (Self::CHECKER_FAILED, "JE"),
        ];
        let mut named = Self::NONE;
        let mut words = Vec::new();
        for (verdicts, word) in names {
            if self.includes(verdicts) && !named.includes(verdicts) {
                named = named.or(verdicts);
                words.push(word);
            }
        }
        if words.is_empty() {
            words.push("no verdict");
        }
        f.write_str(&words.join(" or "))
    }
}

/// A pattern of `submissions.yaml`: `*` within a name, and `{a,b}`.
#[derive(Clone, Debug)]
pub struct Glob {
    pub written: String,
    regex: Regex,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        ensure!(
            pattern.len() <= LONGEST,
            "a pattern is over the limit of {LONGEST} bytes"
        );
        let mut regex = String::new();
        let mut depth = 0;
        for c in pattern.trim_end_matches('/').replace(", ", ",").chars() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match c {
                '*' => regex += "[^/]*",
                '{' => regex.push('('),
                '}' => regex.push(')'),
                ',' if depth > 0 => regex.push('|'),
                _ => regex += &regex_lite::escape(&c.to_string()),
            }
        }
        let regex = Regex::new(&format!("^{regex}(/|$)")).ok();
        let regex = regex.with_context(|| format!("the braces of {} do not pair up", text::quoted(pattern)))?;
        Ok(Self {
            written: pattern.into(),
            regex,
        })
    }

    /// Whether it matches the path, or a folder that the path is in.
    pub fn matches(&self, path: &str) -> bool {
        self.regex.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_a_path_or_its_folder() {
        for (pattern, path, expected) in [
            ("accepted", "accepted/a.py", true),
            ("accepted/*", "accepted/a.py", true),
            ("accept", "accepted/a.py", false),
            ("a.py", "accepted/a.py", false),
            ("*.py", "accepted/a.py", false),
            ("*/a.{c,py}", "accepted/a.py", true),
            ("*/{b,a.{c,py}}", "accepted/a.py", true),
            ("secret/*-*y", "secret/1-easy/2", true),
            ("a*a", "a", false),
            ("secret/1/2", "secret/1", false),
        ] {
            assert_eq!(
                Glob::new(pattern).unwrap().matches(path),
                expected,
                "{pattern} on {path}"
            );
        }
    }

    #[test]
    fn braces_cannot_blow_up() {
        assert!(Glob::new(&"{a,b}".repeat(100)).unwrap().matches(&"ab".repeat(50)));
    }
}
