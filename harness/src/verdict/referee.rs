//! Checkers and interactors: how they are called, and what the way that they end means in either protocol.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::attempt::Attempt;
use super::call::Finished;
use super::result::VerdictWithReason;
use super::{Call, FailureDetails, Verdict, kattis, testlib};
use crate::base::files::cannot;
use crate::base::{Points, files, text};
use crate::compile::Program;
use crate::problem::Case;
use crate::problem::cases::CaseOptions;
use crate::process::{Exit, Outcome, Runner, Workspace};
use crate::settings::{Limits, Protocol};

const LONGEST_MESSAGE: usize = 300;
/// Points are printed in decimal, so full marks may fall short by this share.
pub const ROUNDING: f64 = 1e-9;

pub struct Referee {
    /// "checker" or "interactor".
    pub role: &'static str,
    pub program: Program,
    pub(super) protocol: Protocol,
    pub(super) limits: Limits,
    /// These follow the protocol's own arguments, unless the case has others.
    pub(super) args: Vec<String>,
}

/// Where a referee works on a case: on copies, so that one which mixes up its arguments harms nothing.
pub struct CheckerDir<'a> {
    pub workspace: Workspace<'a>,
    pub options: &'a CaseOptions,
}

impl<'a> CheckerDir<'a> {
    pub fn prepare(runner: &'a Runner, case: &'a Case) -> Result<Self> {
        let dir = Self {
            workspace: runner.workspace()?,
            options: &case.options,
        };
        files::write(&dir.input(), case.input.open()?)?;
        match &case.answer {
            Some(answer) => files::write(&dir.answer(), answer.open()?)?,
            None => files::write(&dir.answer(), io::empty())?,
        }
        fs_err::File::create(dir.output())?;
        fs_err::create_dir_all(dir.feedback())?;
        Ok(dir)
    }

    pub fn input(&self) -> PathBuf {
        self.workspace.folder().join("input")
    }

    fn answer(&self) -> PathBuf {
        self.workspace.folder().join("answer")
    }

    /// The solution's output, or the interactor's log.
    pub fn output(&self) -> PathBuf {
        self.workspace.folder().join("output")
    }

    /// With a separator at its end, as Kattis asks.
    pub fn feedback(&self) -> PathBuf {
        self.workspace.folder().join("feedback").join("")
    }
}

impl Referee {
    pub(super) fn arguments(&self, dir: &CheckerDir) -> Vec<OsString> {
        let paths = match self.protocol {
            Protocol::Testlib => [dir.input(), dir.output(), dir.answer()],
            Protocol::Kattis => [dir.input(), dir.answer(), dir.feedback()],
        };
        let further = dir.options.referee_args.as_ref().unwrap_or(&self.args);
        paths
            .into_iter()
            .map(OsString::from)
            .chain(further.iter().map(OsString::from))
            .collect()
    }

    /// Judges the output in the checker's folder.
    pub(super) fn check(
        &self,
        attempt: &Attempt,
        dir: &mut CheckerDir,
        details: &mut FailureDetails,
    ) -> Result<VerdictWithReason> {
        let stdin = match self.protocol {
            Protocol::Testlib => None,
            Protocol::Kattis => Some(File::open(dir.output()).with_context(cannot("read", &dir.output()))?),
        };
        let call = Call {
            program: &self.program,
            args: &self.arguments(dir),
            limits: self.limits,
        };
        let finished = call.run(attempt, &mut dir.workspace, stdin, |_| Ok(()))?;
        Ok(self.verdict_with_reason(&finished, dir, details))
    }

    /// All that it said goes into `details`.
    pub(super) fn verdict_with_reason(
        &self,
        finished: &Finished,
        dir: &CheckerDir,
        details: &mut FailureDetails,
    ) -> VerdictWithReason {
        let feedback = kattis::message(dir);
        // Checkers written for `oj` speak on stdout.
        let texts = [&feedback, &finished.outcome.stderr, &finished.output.head].map(|text| text.trim_ascii());
        details.referee = Vec::from_iter(texts.into_iter().filter(|text| !text.is_empty())).join(&b'\n');
        let message = if feedback.trim_ascii().is_empty() {
            testlib::headline(&text::log_lines(&details.referee)).map(|line| text::clip(line.trim(), LONGEST_MESSAGE))
        } else {
            Some(on_one_line(&feedback))
        };
        self.decision(finished, dir)
            .verdict_with_reason(self.role, message, dir.options.points)
    }

    /// Whether it ended in such a way that the case can earn nothing.
    pub(super) fn has_rejected(&self, outcome: &Outcome) -> bool {
        let Exit::Status(status) = outcome.exit else {
            return true;
        };
        match self.protocol {
            Protocol::Kattis => status != kattis::ACCEPTED_STATUS,
            Protocol::Testlib => match testlib::decision(status, &text::log_lines(&outcome.stderr)) {
                Decision::Accepted => false,
                Decision::Points(points) => points <= 0.0,
                _ => true,
            },
        }
    }

    fn decision(&self, finished: &Finished, dir: &CheckerDir) -> Decision {
        let outcome = &finished.outcome;
        if let Some(limit) = finished.broken_limit() {
            return Decision::Nonsense(format!("failed: {}", limit.message));
        }
        // An uncaught exception ends with a status that would reject or, from a thread, accept.
        if outcome.has_any_mark(&self.program.crash_marks) {
            return self.crash("crashed", &outcome.stderr);
        }
        let Exit::Status(status) = outcome.exit else {
            return self.crash(&format!("was {}", outcome.exit), &outcome.stderr);
        };
        match self.protocol {
            Protocol::Testlib => match testlib::decision(status, &text::log_lines(&outcome.stderr)) {
                // Rust's `assert!` ends in a status.
                Decision::Nonsense(how) => self.crash(&how, &outcome.stderr),
                decision => decision,
            },
            Protocol::Kattis => kattis::decision(status, dir),
        }
    }

    /// Checkers for `oj` often reject by `assert`, which cannot be told from a bug of theirs.
    fn crash(&self, how: &str, stderr: &[u8]) -> Decision {
        if !text::contains(&stderr.to_ascii_lowercase(), "assertion") {
            return Decision::Nonsense(how.into());
        }
        let status = match self.protocol {
            Protocol::Testlib => 1,
            Protocol::Kattis => kattis::WRONG_STATUS,
        };
        Decision::Nonsense(format!(
            "{how}; to reject an output it must exit with status {status}, not fail an assert"
        ))
    }
}

/// Validators log as they go and give their reason last, so a long text keeps more of its end.
fn on_one_line(log: &[u8]) -> String {
    let lines = text::log_lines(log);
    let whole = Vec::from_iter(lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty())).join(" / ");
    if whole.chars().count() <= LONGEST_MESSAGE {
        return whole;
    }
    format!(
        "{} {}",
        text::clip(&whole, LONGEST_MESSAGE / 3),
        text::clip_start(&whole, LONGEST_MESSAGE * 2 / 3 - 1)
    )
}

pub enum Decision {
    Accepted,
    /// Accepted with a score that is not known to fall short.
    AcceptedWith(f64),
    /// Points, which pass only if they reach a known maximum.
    Points(f64),
    /// A share of the maximum, from 0 to 1.
    Share(f64),
    Wrong,
    Presentation,
    /// It says that it has failed.
    OwnFailure,
    /// It gave no verdict, but did this.
    Nonsense(String),
}

impl Decision {
    /// `said` is its message, and `maximum` the case's points, if they are known.
    pub fn verdict_with_reason(self, role: &str, said: Option<String>, maximum: Option<f64>) -> VerdictWithReason {
        let rejection = || said.clone().unwrap_or_else(|| format!("the {role} rejected it"));
        match self {
            Self::Accepted => Verdict::Accepted.because(said.unwrap_or_default()),
            Self::AcceptedWith(points) => scored(Verdict::Accepted, points, maximum, said),
            Self::Points(points) => {
                // Where nothing can be earned, no points say nothing of the output.
                let is_full = maximum.is_some_and(|maximum| points > 0.0 && points >= maximum * (1.0 - ROUNDING));
                scored(passed_if(is_full), points, maximum, said)
            }
            Self::Share(share) => {
                let maximum = maximum.unwrap_or(1.0);
                scored(passed_if(share >= 1.0 - ROUNDING), share * maximum, Some(maximum), said)
            }
            Self::Wrong => Verdict::WrongAnswer.because(rejection()),
            Self::Presentation => Verdict::Presentation.because(rejection()),
            Self::OwnFailure => {
                let reason = said.as_deref().unwrap_or("it says so");
                Verdict::JudgeError.because(format!("the {role} failed: {reason}"))
            }
            Self::Nonsense(how) => Verdict::JudgeError.because(format!("the {role} {how}")),
        }
    }
}

fn passed_if(has_full_marks: bool) -> Verdict {
    if has_full_marks {
        Verdict::Accepted
    } else {
        Verdict::WrongAnswer
    }
}

fn scored(verdict: Verdict, points: f64, maximum: Option<f64>, said: Option<String>) -> VerdictWithReason {
    let rounded = |number: f64| Points(number).rounded();
    let message = match (maximum, said) {
        (Some(maximum), Some(said)) => format!("{} of {} points: {said}", rounded(points), rounded(maximum)),
        (Some(maximum), None) => format!("{} of {} points", rounded(points), rounded(maximum)),
        (None, Some(said)) => said,
        (None, None) => format!("{} points", rounded(points)),
    };
    VerdictWithReason {
        verdict,
        message,
        points: Some(points),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_full_marks_pass() {
        for (decision, maximum, code, points) in [
            (Decision::Points(20.0), Some(20.0), "AC", 20.0),
            (Decision::Points(3.3333333333), Some(10.0 / 3.0), "AC", 3.3333333333),
            (Decision::Points(19.999), Some(20.0), "WA", 19.999),
            (Decision::Points(100.0), None, "WA", 100.0),
            (Decision::Points(0.0), Some(0.0), "WA", 0.0),
            (Decision::Share(0.5), Some(20.0), "WA", 10.0),
            (Decision::Share(1.0), Some(20.0), "AC", 20.0),
        ] {
            let verdict_with_reason = decision.verdict_with_reason("checker", None, maximum);
            assert_eq!(
                (verdict_with_reason.verdict.code(), verdict_with_reason.points),
                (code, Some(points))
            );
        }
    }
}
