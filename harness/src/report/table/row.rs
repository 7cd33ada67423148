//! What the table says of one solution.

use std::time::Duration;

use colored::Colorize;

use crate::base::{Size, Time, text};
use crate::judge::{Expectation, Judgement, Score, Surprise, Verdict};
use crate::report::{Flags, failure};

pub struct Row {
    pub run: Judgement,
    pub score: Score,
    pub expected: Expectation,
    pub surprise: Option<Surprise>,
    /// Why it could not be judged. Its cases are then skipped.
    pub reason: Option<String>,
}

impl Row {
    pub fn is_as_expected(&self) -> bool {
        self.surprise.is_none() && self.reason.is_none()
    }

    pub(super) fn verdict(&self) -> String {
        let verdict = self.run.verdict();
        let expected = &self.expected.name;
        match &self.surprise {
            _ if self.reason.is_some() => "not judged".into(),
            None if verdict == Verdict::Accepted => "AC".into(),
            None => format!(
                "{}, as expected",
                self.expected.fault_shown_by(&self.run).unwrap_or(verdict)
            ),
            Some(surprise) => {
                let got = match surprise {
                    &Surprise::Case(index) => self.run.cases()[index].verdict,
                    _ => verdict,
                };
                // The verdict is the right one, and the lines under the table say what is not.
                if expected.contains(got.code()) || expected.starts_with("any") {
                    format!("{got}, not as expected")
                } else {
                    format!("{got}, expected {expected}")
                }
            }
        }
    }

    fn has_run(&self) -> bool {
        self.reason.is_none() && self.run.verdict() != Verdict::CompileError
    }

    pub(super) fn passed(&self) -> Option<String> {
        let passed = self.run.count(Verdict::Accepted);
        self.reason.is_none().then(|| format!("{passed}/{}", self.run.total()))
    }

    pub(super) fn score(&self) -> Option<String> {
        let overall = self.score.overall?;
        Some(format!("{}/{}", overall.earned, overall.total))
    }

    /// The time of one that was stopped is only a lower bound.
    fn at_least(&self) -> &str {
        if self.run.count(Verdict::TimeLimit) > 0 {
            "> "
        } else {
            ""
        }
    }

    pub(super) fn time(&self) -> Option<String> {
        self.has_run()
            .then(|| format!("{}{:#}", self.at_least(), Time(self.run.usage().cpu)))
    }

    pub(super) fn time_relative_to(&self, fastest: Duration) -> Option<String> {
        let is_comparable = matches!(self.run.verdict(), Verdict::Accepted | Verdict::TimeLimit) && !fastest.is_zero();
        is_comparable.then(|| {
            format!(
                "{}{:.1}×",
                self.at_least(),
                self.run.usage().cpu.div_duration_f64(fastest)
            )
        })
    }

    pub(super) fn memory(&self) -> Option<String> {
        self.has_run().then(|| format!("{:#}", Size(self.run.usage().memory)))
    }

    /// The lines under the table for one that did not do as expected.
    pub(super) fn explain(&self, flags: &Flags) -> Vec<String> {
        let solution = text::path(&self.run.solution).bold();
        if let Some(reason) = &self.reason {
            return vec![format!("{solution} was not judged: {reason}")];
        }
        match &self.surprise {
            None => Vec::new(),
            Some(Surprise::NotBuilt) => {
                vec![
                    format!("{solution} did not build"),
                    text::excerpt(&self.run.log).trim_end().into(),
                ]
            }
            Some(Surprise::Lacks(lack)) => vec![format!("{solution} {lack}")],
            Some(Surprise::Case(index)) => {
                let case = &self.run.cases()[*index];
                let mut line = format!("{solution} gets {} on {}", case.verdict, text::escape(&case.name));
                if !case.message.is_empty() {
                    line += &format!(": {}", case.message);
                }
                vec![
                    line,
                    failure::labelled("rerun", &flags.rerun(Some(&self.run.solution), &case.name)),
                ]
            }
        }
    }
}
