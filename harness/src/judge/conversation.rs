//! Sees a solution and an interactor through to the end of both.
//!
//! When both fail, the blame depends on whether the interactor objected to what the solution said
//! or only to its silence. The clock cannot tell these apart. So the interactor is not shown the
//! end of its input until it can go no further: any ruling before that is about what was said.

use std::io::{
    PipeWriter, {self},
};
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::Referee;
use super::transcript::{Speaker, Transcript};
use super::wiring::Wire;
use crate::base::Size;
use crate::process::{Bounds, Exit, Invocation, Outcome, Process, Workspace};

/// How long to wait for one program before looking at the other.
const STEP: Duration = Duration::from_millis(10);
/// How often to look whether each is waiting for the other, where no relay knows.
const DEADLOCK_CHECK: Duration = Duration::from_millis(100);
/// As much as a pipe holds.
const PIPEFUL: Size = Size::kib(64);
/// A conversation this long is slowed by a relay, and by a busy machine, at every turn.
pub const MANY_TURNS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recording {
    Whole,
    /// Ends in the error `TooLong` after `MANY_TURNS`.
    WhileShort,
    Off,
}

#[derive(Debug)]
pub struct TooLong;

impl std::fmt::Display for TooLong {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the conversation is too long to record")
    }
}

impl std::error::Error for TooLong {}

/// One of the two programs, before it starts.
pub struct Party<'a, 'runner> {
    pub workspace: &'a mut Workspace<'runner>,
    pub invocation: Invocation,
    pub bounds: Bounds,
}

pub struct Setup<'a> {
    pub recording: Recording,
    /// For the solution, while it is recorded.
    pub output_limit: Size,
    pub interactor: &'a Referee,
}

/// How a conversation ended.
pub struct Outcomes {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// The solution had nothing more to say, and the interactor had not ruled.
    pub solution_left_first: bool,
    pub transcript: Option<Transcript>,
}

pub fn hold(solution: Party, interactor: Party, setup: &Setup) -> Result<Outcomes> {
    let transcript = (setup.recording != Recording::Off).then(Arc::default);
    let questions = Wire::lay(Speaker::Solution, transcript.as_ref()).context("cannot open a pipe")?;
    let replies = Wire::lay(Speaker::Interactor, transcript.as_ref()).context("cannot open a pipe")?;
    // The solution sees the end of its input as soon as the interactor closes it.
    drop(replies.spare_writer);

    let mut conversation = Conversation {
        interactor: interactor.workspace.connect(
            &interactor.invocation,
            interactor.bounds,
            questions.ends.listener,
            replies.ends.speaker,
        )?,
        solution: solution.workspace.connect(
            &solution.invocation,
            solution.bounds,
            replies.ends.listener,
            questions.ends.speaker,
        )?,
        questions: questions.wire,
        replies: replies.wire,
        withheld_end: Some(questions.spare_writer),
        last_deadlock_check: Instant::now(),
        transcript,
        setup,
    };
    conversation.until_interactor_ends()?;
    conversation.finish()
}

struct Conversation<'a> {
    solution: Process<'a>,
    interactor: Process<'a>,
    questions: Wire,
    replies: Wire,
    /// Dropping it lets the interactor see the end of its input.
    withheld_end: Option<PipeWriter>,
    last_deadlock_check: Instant,
    transcript: Option<Arc<Mutex<Transcript>>>,
    setup: &'a Setup<'a>,
}

impl Conversation<'_> {
    fn until_interactor_ends(&mut self) -> Result<()> {
        loop {
            let has_solution_ended = self.solution.ends_within(STEP)?;
            if has_solution_ended {
                self.replies.listener_has_ended()?;
            }
            if self.was_stopped_with_backlog()? {
                self.withheld_end = None;
                self.interactor.stop();
            }
            if self.withheld_end.is_some() && self.may_show_the_end()? {
                self.withheld_end = None;
            }
            let patience = if has_solution_ended { STEP } else { Duration::ZERO };
            if self.interactor.ends_within(patience)? {
                return Ok(self.questions.listener_has_ended()?);
            }
            self.enforce_lengths()?;
        }
    }

    /// A solution that asks without listening can leave more questions than the interactor has time for.
    fn was_stopped_with_backlog(&mut self) -> io::Result<bool> {
        let outcome = self.solution.outcome()?;
        let was_stopped = outcome.is_some_and(|outcome| matches!(outcome.exit, Exit::Stalled | Exit::Stopped));
        let has_said_much = match &self.transcript {
            Some(transcript) => Size(transcript.lock().solutions_output.size) > PIPEFUL,
            None => true,
        };
        Ok(was_stopped && has_said_much)
    }

    fn may_show_the_end(&mut self) -> io::Result<bool> {
        let outcome = self.solution.outcome()?;
        let has_ended = outcome.is_some();
        // After a clean end there is no blame to share out.
        if outcome.is_some_and(Outcome::succeeded) {
            return Ok(true);
        }
        let is_solution_silent = match self.questions.has_delivered_all() {
            Some(has_delivered_all) => has_delivered_all,
            None if has_ended => true,
            // It may have closed its stdout, and be waiting for the reply to that.
            None => self.is_deadlock_check_due() && self.solution.is_waiting_for_input()?,
        };
        Ok(is_solution_silent && self.interactor.is_waiting_for_input()?)
    }

    fn is_deadlock_check_due(&mut self) -> bool {
        let is_due = self.last_deadlock_check.elapsed() >= DEADLOCK_CHECK;
        if is_due {
            self.last_deadlock_check = Instant::now();
        }
        is_due
    }

    fn enforce_lengths(&mut self) -> Result<()> {
        let Some(transcript) = &self.transcript else {
            return Ok(());
        };
        let transcript = transcript.lock();
        if self.setup.recording == Recording::WhileShort && transcript.turns > MANY_TURNS {
            return Err(TooLong.into());
        }
        if Size(transcript.solutions_output.size) > self.setup.output_limit {
            self.solution.stop();
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Outcomes> {
        let solution_left_first = self.withheld_end.take().is_none();
        let outcome = self.interactor.outcome()?;
        let has_rejected = outcome.is_some_and(|outcome| self.setup.interactor.has_rejected(outcome));
        // Nothing that the solution does after a rejection of its words matters.
        if has_rejected && !solution_left_first {
            self.solution.stop();
        }
        while !self.solution.ends_within(STEP)? {
            self.enforce_lengths()?;
        }
        self.replies.listener_has_ended()?;
        self.questions.finish();
        self.replies.finish();
        Ok(Outcomes {
            solution: self.solution.wait()?,
            interactor: self.interactor.wait()?,
            solution_left_first,
            transcript: self.transcript.map(|shared| mem::take(&mut *shared.lock())),
        })
    }
}
