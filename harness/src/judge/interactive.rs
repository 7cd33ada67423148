//! Judges a solution that talks with an interactor, and works out which of them is to blame.

use anyhow::Result;

use super::attempt::{
    Attempt, Doubt, {self},
};
use super::case_judge::CaseJudge;
use super::conversation::{
    MANY_TURNS, Outcomes, Party, Recording, Setup, TooLong, {self},
};
use super::copies::Copies;
use super::{CaseResult, Evidence, Finished, Preview, Referee, Remark, Ruling, Verdict};
use crate::base::{Size, files};
use crate::process::{Bounds, Exit, Runner};

/// The referees of an interactive problem.
#[derive(Clone, Copy)]
pub struct Referees<'a> {
    pub interactor: &'a Referee,
    /// Reads the interactor's log.
    pub checker: Option<&'a Referee>,
}

impl CaseJudge<'_> {
    /// Most conversations are short, and are recorded. A long one starts afresh on bare pipes.
    pub fn with_interactor(&self, attempt: &Attempt, referees: Referees) -> Result<CaseResult> {
        match self.interact(attempt, referees, Recording::WhileShort) {
            Err(error) if error.is::<TooLong>() => self.interact(attempt, referees, Recording::Off),
            result => result,
        }
    }

    /// Gets the transcript of a long conversation from a further run, if that ends in the same way.
    pub fn record_again(
        &self,
        runner: &Runner,
        referees: Referees,
        result: &CaseResult,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let (again, _) = attempt::beside_others(runner, |attempt| self.interact(attempt, referees, Recording::Whole))?;
        // The message of a TLE holds the time.
        let is_alike =
            again.verdict == result.verdict && (again.message == result.message || again.verdict == Verdict::TimeLimit);
        if is_alike && let Some(recorded) = again.evidence {
            evidence.conversation = recorded.conversation;
            evidence.output = recorded.output;
        }
        Ok(())
    }

    fn interact(&self, attempt: &Attempt, referees: Referees, recording: Recording) -> Result<CaseResult> {
        self.in_passes(attempt, referees.interactor, |copies, _| {
            let outcomes = self.converse(attempt, referees.interactor, recording, copies)?;
            self.rule_on(outcomes, attempt, referees, copies)
        })
    }

    fn converse(
        &self,
        attempt: &Attempt,
        referee: &Referee,
        recording: Recording,
        copies: &mut Copies,
    ) -> Result<Outcomes> {
        let solution = Party {
            workspace: &mut attempt.runner.workspace()?,
            invocation: attempt::invocation(self.program, &[]),
            bounds: attempt.bounds(self.limits),
        };
        let args = referee.args(copies, &self.case.terms);
        let interactor = Party {
            workspace: &mut copies.workspace,
            invocation: attempt::invocation(&referee.program, &args),
            bounds: Bounds {
                // It must outlast a solution that waits in vain.
                wall: solution.bounds.wall + referee.limits.time.0,
                ..attempt.bounds(referee.limits)
            },
        };
        let setup = Setup {
            recording,
            output_limit: self.limits.output_for(Size(0)),
            interactor: referee,
        };
        conversation::hold(solution, interactor, &setup)
    }

    fn rule_on(
        &self,
        outcomes: Outcomes,
        attempt: &Attempt,
        referees: Referees,
        copies: &mut Copies,
    ) -> Result<CaseResult> {
        let is_long = outcomes.transcript.as_ref().is_none_or(|it| it.turns > MANY_TURNS);
        let (lines, output) = match outcomes.transcript {
            Some(transcript) => (Some(Vec::from(transcript.lines)), transcript.solutions_output),
            None => (None, Preview::default()),
        };
        let solution = attempt.assess(self.program, self.limits, outcomes.solution, output)?;
        let referee = referees.interactor;
        let interactor = attempt.assess(
            &referee.program,
            referee.limits,
            outcomes.interactor,
            Preview::default(),
        )?;

        let is_stalled = solution.outcome.exit == Exit::Stalled;
        let was_kept_waiting = is_long || interactor.outcome.runnable > solution.outcome.usage.wall / 4;
        if is_stalled && (was_kept_waiting || solution.outcome.held_up) {
            attempt.doubt(Doubt::Possible);
        }

        let mut opinion = referee.opinion(&interactor, copies, &self.case.terms);
        let verdict = opinion.ruling.verdict;
        let mut has_unread_log = false;
        if let Some(fault) = own_fault(&solution, &interactor, &opinion.ruling, outcomes.solution_left_first) {
            opinion.ruling = fault.clone();
            if is_stalled && !was_kept_waiting {
                opinion.ruling = opinion.ruling.adding("does it flush each line, and read each reply?");
            }
        } else if verdict == Verdict::JudgeError {
            if solution.outcome.succeeded() && interactor.broken_limit().is_none() {
                opinion.ruling = opinion.ruling.adding("the solution had ended, perhaps too early");
            }
        } else if verdict == Verdict::Accepted {
            match referees.checker {
                Some(checker) => opinion = checker.check(attempt, copies, &self.case.terms)?,
                None => has_unread_log = files::size(&copies.output()) > Size(0),
            }
        }

        let evidence = Evidence {
            referee: opinion.said,
            conversation: lines,
            ..Evidence::default()
        };
        let mut result = CaseResult::new(self.case, opinion.ruling, solution, evidence);
        if has_unread_log {
            result.remarks.push(Remark::UnreadLog);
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
