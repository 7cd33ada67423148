//! What counts as the same output.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::tolerance::Tolerance;

/// `Lines` ignores blanks at the end of a line and blank lines at the end, `Exact` nothing, and
/// `Tokens` all differences in whitespace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    #[default]
    Lines,
    Exact,
    Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub mode: Match,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
    pub strict: Strict,
}

/// A difference that `lines` accepts, but some judges do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Leniency {
    #[serde(rename = "last-newline")]
    NoFinalNewline,
    #[serde(rename = "trailing-blanks")]
    TrailingBlanks,
    #[serde(rename = "blank-lines")]
    TrailingBlankLines,
}

/// The leniencies of `lines` that a judge refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<Leniency>")]
pub struct Strict {
    /// The output must end its last line, if the answer does.
    pub last_newline: bool,
    /// No line may end in blanks that the answer's does not have.
    pub trailing_blanks: bool,
    /// The output may not go on with blank lines after the answer has ended.
    pub blank_lines: bool,
}

impl Strict {
    pub fn refuses(self, leniency: Leniency) -> bool {
        match leniency {
            Leniency::NoFinalNewline => self.last_newline,
            Leniency::TrailingBlanks => self.trailing_blanks,
            Leniency::TrailingBlankLines => self.blank_lines,
        }
    }
}

impl From<Vec<Leniency>> for Strict {
    fn from(refused: Vec<Leniency>) -> Self {
        Self {
            last_newline: refused.contains(&Leniency::NoFinalNewline),
            trailing_blanks: refused.contains(&Leniency::TrailingBlanks),
            blank_lines: refused.contains(&Leniency::TrailingBlankLines),
        }
    }
}
