//! Judges a solution that talks with an interactor, and works out which of them is to blame.

use anyhow::Result;

use super::attempt::{Attempt, Doubt};
use super::call::Finished;
use super::referee::Desk;
use super::result::Ruling;
use super::trial::Trial;
use super::{Call, CaseResult, Evidence, Preview, Referee, Verdict, conversation};
use crate::base::{Note, Size, files};
use crate::process::Exit;

impl Trial<'_> {
    pub fn interact(&self, attempt: &Attempt, referee: &Referee, desk: &mut Desk) -> Result<CaseResult> {
        let args = referee.arguments(desk);
        let call = Call {
            program: &referee.program,
            args: &args,
            limits: referee.limits,
        };
        let ended = conversation::hold(attempt, &self.solution, &call, &mut desk.workspace, |it| {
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

        let mut evidence = Evidence {
            conversation: Some(transcript.lines.into()),
            ..Evidence::default()
        };
        let mut ruling = referee.ruling(&interactor, desk, &mut evidence);
        let mut has_unread_log = false;
        if let Some(fault) = own_fault(&solution, &interactor, &ruling, ended.solution_left_first) {
            ruling = fault.clone();
            if is_stalled && !was_kept_waiting {
                ruling = ruling.adding("does it flush each line, and read each reply?");
            }
        } else if ruling.verdict == Verdict::JudgeError {
            if solution.outcome.succeeded() && interactor.broken_limit().is_none() {
                ruling = ruling.adding("the solution had ended, perhaps too early");
            }
        } else if ruling.verdict == Verdict::Accepted {
            match &self.jury.checker {
                Some(checker) => ruling = checker.check(attempt, desk, &mut evidence)?,
                None => has_unread_log = files::size(&desk.output()) > Size(0),
            }
        }

        let mut result = self.conclude(ruling, solution, evidence);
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
    ruling: &Ruling,
    solution_left_first: bool,
) -> Option<&'a Ruling> {
    let fault = solution.fault.as_ref()?;
    if interactor.broken_limit().is_some() {
        return None;
    }
    let has_no_objection = ruling.verdict == Verdict::Accepted || ruling.points.is_some_and(|points| points > 0.0);
    if solution_left_first || has_no_objection {
        return Some(fault);
    }
    // A rejection may make a solution crash or spin, but not flood, swell, or end cleanly and late.
    let is_unprovoked =
        matches!(fault.verdict, Verdict::MemoryLimit | Verdict::OutputLimit) || solution.outcome.succeeded();
    (is_unprovoked && ruling.verdict != Verdict::JudgeError).then_some(fault)
}
