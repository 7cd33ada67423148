//! Judges a solution that talks with an interactor, and works out which of them is to blame.

use anyhow::Result;

use super::attempt::{Attempt, Doubt};
use super::call::Finished;
use super::case_run::CaseRun;
use super::referee::CheckerDir;
use super::result::VerdictWithReason;
use super::{Call, CaseResult, FailureDetails, Preview, Referee, Verdict, conversation};
use crate::base::{Note, Size, files};
use crate::process::Exit;

impl CaseRun<'_> {
    pub fn interact(&self, attempt: &Attempt, referee: &Referee, dir: &mut CheckerDir) -> Result<CaseResult> {
        let args = referee.arguments(dir);
        let call = Call {
            program: &referee.program,
            args: &args,
            limits: referee.limits,
        };
        let ended = conversation::hold(attempt, &self.solution, &call, &mut dir.workspace, |it| {
            referee.has_rejected(it)
        })?;
        let transcript = ended.transcript;
        let solution = self
            .solution
            .assess(attempt, ended.solution, transcript.solutions_output)?;
        let interactor = call.assess(attempt, ended.interactor, Preview::default())?;

        let is_stalled = solution.outcome.exit == Exit::Stalled;
        let time_for_interactor = interactor.outcome.runnable.saturating_sub(transcript.brisk_time);
        let was_kept_waiting = time_for_interactor > solution.outcome.usage.wall / 4;
        if is_stalled && (was_kept_waiting || solution.outcome.held_up) {
            attempt.doubt(Doubt::Possible);
        }

        let mut details = FailureDetails {
            conversation: Some(transcript.lines.into()),
            ..FailureDetails::default()
        };
        let mut verdict_with_reason = referee.verdict_with_reason(&interactor, dir, &mut details);
        let mut has_unread_log = false;
        if let Some(fault) = own_fault(&solution, &interactor, &verdict_with_reason, ended.solution_left_first) {
            verdict_with_reason = fault.clone();
            if is_stalled && !was_kept_waiting {
                verdict_with_reason = verdict_with_reason.adding("does it flush each line, and read each reply?");
            }
        } else if verdict_with_reason.verdict == Verdict::JudgeError {
            if solution.outcome.succeeded() && interactor.broken_limit().is_none() {
                verdict_with_reason = verdict_with_reason.adding("the solution had ended, perhaps too early");
            }
        } else if verdict_with_reason.verdict == Verdict::Accepted {
            match &self.evaluator.checker {
                Some(checker) => verdict_with_reason = checker.check(attempt, dir, &mut details)?,
                None => has_unread_log = files::size(&dir.output()) > Size(0),
            }
        }

        let mut result = self.conclude(verdict_with_reason, solution, details);
        if has_unread_log {
            let text = "the interactor wrote a log, which no checker has read; if the problem has one, add --checker";
            result.advice.push(Note::on("unread log", text.into()));
        }
        Ok(result)
    }
}

/// The solution's fault, unless the interactor's own verdict explains it.
fn own_fault<'a>(
    solution: &'a Finished,
    interactor: &Finished,
    verdict_with_reason: &VerdictWithReason,
    solution_left_first: bool,
) -> Option<&'a VerdictWithReason> {
    let fault = solution.fault.as_ref()?;
    if interactor.broken_limit().is_some() {
        return None;
    }
    let has_no_objection = verdict_with_reason.verdict == Verdict::Accepted
        || verdict_with_reason.points.is_some_and(|points| points > 0.0);
    if solution_left_first || has_no_objection {
        return Some(fault);
    }
    // A rejection may make a solution crash or spin, but not flood, swell, or end cleanly and late.
    let is_unprovoked =
        matches!(fault.verdict, Verdict::MemoryLimit | Verdict::OutputLimit) || solution.outcome.succeeded();
    (is_unprovoked && verdict_with_reason.verdict != Verdict::JudgeError).then_some(fault)
}
