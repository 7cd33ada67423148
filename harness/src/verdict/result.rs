//! What judging gives: a verdict for each case, and one for the run.

use std::cmp::Reverse;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{FailureDetails, Score};
use crate::base::Note;
use crate::compile::Build;
use crate::problem::{Case, Cases};
use crate::process::Usage;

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
pub enum Severity {
    Passed,
    /// Nothing is known against it.
    Undecided,
    Failed,
    /// The checker or interactor failed.
    JudgeError,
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

    pub fn severity(self) -> Severity {
        match self {
            Self::Accepted => Severity::Passed,
            Self::NoAnswer | Self::Skipped => Severity::Undecided,
            Self::JudgeError => Severity::JudgeError,
            _ => Severity::Failed,
        }
    }

    /// The first of those with the highest severity.
    pub(super) fn most_severe(verdicts: impl Iterator<Item = Self>) -> Option<Self> {
        verdicts.min_by_key(|verdict| Reverse(verdict.severity()))
    }

    pub(super) fn because(self, message: impl Into<String>) -> VerdictWithReason {
        VerdictWithReason {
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

/// A verdict, and one line of safe text that says why.
#[derive(Clone, Debug)]
pub struct VerdictWithReason {
    pub verdict: Verdict,
    pub message: String,
    pub points: Option<f64>,
}

impl VerdictWithReason {
    /// With a further clause in its message.
    pub fn adding(mut self, clause: &str) -> Self {
        self.message = format!("{}; {clause}", self.message);
        self
    }
}

#[derive(Debug)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    /// One line of safe text that says why.
    pub message: String,
    /// As the referee gave them, if it gave any.
    pub points: Option<f64>,
    pub usage: Usage,
    /// Whether it had something on stdin, and left all of that unread.
    pub ignored_stdin: bool,
    pub advice: Vec<Note>,
    /// `Keep` says which cases have it.
    pub details: Option<Box<FailureDetails>>,
}

impl CaseResult {
    /// With no measurements and no details yet.
    pub(super) fn new(case: &Case, verdict_with_reason: VerdictWithReason) -> Self {
        Self {
            name: case.name.clone(),
            verdict: verdict_with_reason.verdict,
            message: verdict_with_reason.message,
            points: verdict_with_reason.points,
            usage: Usage::default(),
            ignored_stdin: false,
            advice: Vec::new(),
            details: None,
        }
    }
}

/// One solution on a set of cases.
pub struct Run {
    pub solution: PathBuf,
    pub verdict: Verdict,
    pub build_log: String,
    pub is_cached: bool,
    /// One for each case, in their order.
    pub cases: Vec<CaseResult>,
    pub score: Score,
}

impl Run {
    /// The cases past the end of `results` are skipped. Without a `build`, it was never put to a compiler.
    pub fn new(solution: &Path, build: Option<&Build>, cases: &Cases, mut results: Vec<CaseResult>) -> Self {
        let not_reached = &cases.list[results.len()..];
        results.extend(
            not_reached
                .iter()
                .map(|case| CaseResult::new(case, Verdict::Skipped.because(""))),
        );
        let did_not_build = build.is_some_and(|build| build.program.is_none());
        let verdict_of = |result: &CaseResult| {
            if did_not_build {
                Verdict::CompileError
            } else {
                result.verdict
            }
        };
        let has_answers = cases.list.iter().any(|case| !case.limits_only);
        let most_severe = Verdict::most_severe(results.iter().map(verdict_of));
        Self {
            solution: solution.into(),
            verdict: most_severe
                .filter(|&it| has_answers || it != Verdict::Accepted)
                .unwrap_or(Verdict::NoAnswer),
            build_log: build.map(|build| build.log.clone()).unwrap_or_default(),
            is_cached: build.is_some_and(|build| build.is_cached),
            score: Score::of(cases, &results, verdict_of),
            cases: results,
        }
    }

    pub fn is_built(&self) -> bool {
        self.verdict != Verdict::CompileError
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }

    /// The times of all cases together, and the memory of the largest.
    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        for case in &self.cases {
            total.cpu += case.usage.cpu;
            total.wall += case.usage.wall;
            total.memory = total.memory.max(case.usage.memory);
        }
        total
    }
}
