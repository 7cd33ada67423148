//! What a package says that each of its solutions gets.

use std::fmt::{
    Display, {self},
};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::glob::Glob;

pub struct Submission {
    /// A source file, or a folder of them.
    pub path: PathBuf,
    pub claim: Claim,
    pub is_python_2: bool,
}

/// A solution must meet every demand.
#[derive(Clone, Debug, Default)]
pub struct Claim(pub Vec<Demand>);

#[derive(Clone, Debug)]
pub struct Demand {
    /// The tests that it is about, by their names under `data`. Without it, all.
    pub scope: Option<Arc<Scope>>,
    /// Every test must end in one of these.
    pub permitted: Outcomes,
    /// Some test must end in one of these.
    pub required: Option<Outcomes>,
    pub score: Option<RangeInclusive<f64>>,
    /// What the checker must say on some test.
    pub message: Option<Arc<str>>,
}

#[derive(Debug)]
pub struct Scope {
    pub written: String,
    glob: Glob,
}

impl Scope {
    pub(super) fn new(written: &str) -> anyhow::Result<Self> {
        Ok(Self {
            written: written.into(),
            glob: Glob::new(written)?,
        })
    }

    /// `name` is that of a test or a group, from the package's root or from its `data`.
    pub fn contains(&self, name: &str) -> bool {
        self.glob.matches(name.strip_prefix("data/").unwrap_or(name))
    }
}

/// What a demand may ask of a case, beyond its result.
pub struct Observed {
    /// Its name in the package.
    pub test: String,
    /// All that the checker said.
    pub said: Vec<u8>,
}

/// How a test can end, as packages tell it apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    /// The checker gave it some of its points.
    Partial,
    Wrong,
    TooSlow,
    Crash,
    TooLarge,
    TooMuchOutput,
    CheckerFailed,
}

/// A set, with a bit for each outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcomes(u8);

impl Outcomes {
    pub const NONE: Self = Self(0);
    pub const ACCEPTED: Self = Self::only(Outcome::Accepted);
    pub const PARTIAL: Self = Self::only(Outcome::Partial);
    pub const WRONG: Self = Self::only(Outcome::Wrong);
    pub const TOO_SLOW: Self = Self::only(Outcome::TooSlow);
    pub const TOO_LARGE: Self = Self::only(Outcome::TooLarge);
    /// Where memory and output have no verdict of their own, too much of either is a crash.
    pub const CRASH: Self = Self::only(Outcome::Crash)
        .or(Self::TOO_LARGE)
        .or(Self::only(Outcome::TooMuchOutput));
    pub const FAILURE: Self = Self::PARTIAL.or(Self::WRONG).or(Self::TOO_SLOW).or(Self::CRASH);
    pub const ANY: Self = Self::ACCEPTED.or(Self::FAILURE);

    pub const fn only(outcome: Outcome) -> Self {
        Self(1 << outcome as u8)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn contains(self, outcome: Outcome) -> bool {
        self.includes(Self::only(outcome))
    }

    fn includes(self, other: Self) -> bool {
        self.or(other) == self
    }
}

impl Display for Outcomes {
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
            (Self::only(Outcome::CheckerFailed), "JE"),
        ];
        let mut named = Self::NONE;
        let mut words = Vec::new();
        for (outcomes, word) in names {
            if self.includes(outcomes) && !named.includes(outcomes) {
                named = named.or(outcomes);
                words.push(word);
            }
        }
        if words.is_empty() {
            words.push("no verdict");
        }
        f.write_str(&words.join(" or "))
    }
}

impl Demand {
    pub fn permitting(permitted: Outcomes) -> Self {
        Self {
            scope: None,
            permitted,
            required: None,
            score: None,
            message: None,
        }
    }

    /// Some test ends so, and every other one is accepted.
    pub fn failing(required: Outcomes) -> Self {
        Self::failing_beside(required, Outcomes::ACCEPTED)
    }

    /// Some test ends as `required`, and others may end as `others`.
    pub fn failing_beside(required: Outcomes, others: Outcomes) -> Self {
        Self {
            required: Some(required),
            ..Self::permitting(required.or(others))
        }
    }
}

impl Claim {
    /// The outcomes that sum it up: those that it requires, or else those that it permits.
    pub fn headline(&self) -> Outcomes {
        let overall = self.0.iter().filter(|demand| demand.scope.is_none());
        let permitted = overall
            .clone()
            .fold(Outcomes::ANY, |all, demand| all.and(demand.permitted));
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
