//! The verdicts.

use std::fmt::{
    Display, {self},
};

use anyhow::Result;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    Presentation,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CompileError,
    NoAnswer,
    JudgeError,
    Skipped,
}

/// What a verdict says of the solution. A run takes the verdict of its highest-ranking case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Passed,
    /// Nothing is known against it.
    Open,
    Fault,
    /// The checker or interactor failed.
    Broken,
}

/// A verdict, and one line of safe text that says why.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub points: Option<f64>,
}

impl Ruling {
    /// With a further clause in its message.
    pub fn adding(mut self, clause: &str) -> Self {
        self.message = format!("{}; {clause}", self.message);
        self
    }
}

impl Verdict {
    pub const ALL: [Self; 11] = [
        Self::Accepted,
        Self::WrongAnswer,
        Self::Presentation,
        Self::TimeLimit,
        Self::MemoryLimit,
        Self::OutputLimit,
        Self::RuntimeError,
        Self::CompileError,
        Self::NoAnswer,
        Self::JudgeError,
        Self::Skipped,
    ];

    pub fn code(self) -> &'static str {
        match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::Presentation => "PE",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::OutputLimit => "OLE",
            Self::RuntimeError => "RE",
            Self::CompileError => "CE",
            Self::NoAnswer => "NA",
            Self::JudgeError => "JE",
            Self::Skipped => "SKIP",
        }
    }

    pub fn standing(self) -> Standing {
        match self {
            Self::Accepted => Standing::Passed,
            Self::NoAnswer | Self::Skipped => Standing::Open,
            Self::JudgeError => Standing::Broken,
            _ => Standing::Fault,
        }
    }

    pub fn because(self, message: impl Into<String>) -> Ruling {
        Ruling {
            verdict: self,
            message: message.into(),
            points: None,
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.code())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}
