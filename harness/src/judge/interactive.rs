//! Lets a solution talk with an interactor, and works out which of them is to blame.
//!
//! The harness carries the bytes between them. That yields the transcript, spares both from
//! closed pipes, and lets it decide when each one learns that the other has gone.

use std::io::{self, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::referee::Desk;
use super::transcript::{Speaker, Transcript};
use super::trial::{Doubt, Output, Trial};
use super::{Evidence, Judge, Judged, Note, Referee, Verdict};
use crate::build::Program;
use crate::files;
use crate::problem::{Case, Limits, Protocol};
use crate::process::{Bounds, Exit};
use crate::units::Size;

/// How long an interactor gets to finish a rejection that made the solution fail.
const GRACE: Duration = Duration::from_millis(500);
/// A conversation this long is slowed by a busy machine at every turn.
const MANY_TURNS: usize = 1000;

pub fn judge(
    judge: &Judge,
    trial: &Trial,
    program: &Program,
    case: &Case,
    interactor: &Referee,
    checker: Option<&Referee>,
) -> Result<Judged> {
    let limits = judge.limits_for(case);
    let its_limits = Limits { output: Some(Size(u64::MAX)), ..interactor.limits };
    let bounds = trial.bounds(limits);
    // It must outlast a solution that waits in vain.
    let its_bounds = Bounds { wall: bounds.wall + its_limits.time.0, ..trial.bounds(interactor.limits) };
    let (rejected, transcript) = (AtomicBool::new(false), Mutex::default());

    let (mut desk, mut slot) = (Desk::prepare(trial.runner, case, judge.raw)?, trial.runner.slot()?);
    let invocation = interactor.program.invocation.with_args(interactor.args(&desk));
    let (its_running, to_interactor) = desk.slot.converse(&invocation, its_bounds)?;
    let (mut running, to_solution) = slot.converse(&program.invocation, bounds)?;
    running.stop_when(&rejected);
    let (mut solution, mut its_output) = (Output::new(running, limits), Output::new(its_running, its_limits));

    let accepts = Exit::Status(if interactor.protocol == Protocol::Kattis { 42 } else { 0 });
    let (ending, has_ended) = mpsc::channel::<()>();
    let (solution, its, failed_first) = thread::scope(|scope| {
        let its_side = thread::Builder::new().spawn_scoped(scope, || {
            let (_ending, mut to_solution) = (ending, to_solution);
            relay(&mut its_output, &mut to_solution, Speaker::Interactor, &transcript)?;
            drop(to_solution);
            let (outcome, output) = its_output.finish()?;
            rejected.store(outcome.exit != accepts, Ordering::SeqCst);
            io::Result::Ok((outcome, output))
        })?;
        let mut to_interactor = to_interactor;
        relay(&mut solution, &mut to_interactor, Speaker::Solution, &transcript)?;
        // An interactor that rules before it sees the end of its input is not reacting to that end.
        let has_failed = solution.running.outcome_within(GRACE)?.is_some_and(|outcome| !outcome.succeeded());
        let failed_first = has_failed && has_ended.recv_timeout(GRACE) == Err(mpsc::RecvTimeoutError::Timeout);
        drop(to_interactor);
        let solution = solution.finish()?;
        anyhow::Ok((solution, its_side.join().map_err(|_| anyhow!("lost the interactor"))??, failed_first))
    })?;

    let Transcript { lines, turns, .. } = transcript.into_inner().unwrap_or_else(PoisonError::into_inner);
    let ran = trial.assess(program, limits, solution.0, solution.1);
    let its = trial.assess(&interactor.program, its_limits, its.0, its.1);
    let is_stalled = ran.outcome.exit == Exit::Stalled;
    if is_stalled && (ran.outcome.held_up || turns > MANY_TURNS) {
        trial.doubt(Doubt::Possible);
    }

    let (mut ruling, mut referee) = interactor.ruling(&its, &desk, &[]);
    let overran = its.fault.as_ref().is_some_and(|fault| fault.verdict != Verdict::RuntimeError);
    // A rejection may make a solution crash or spin, but not flood, swell, or end cleanly and late.
    let is_own = |verdict| {
        let is_unprovoked = matches!(verdict, Verdict::MemoryLimit | Verdict::OutputLimit) || ran.outcome.succeeded();
        is_unprovoked && ruling.verdict != Verdict::JudgeError
    };
    let blamed = ran
        .fault
        .clone()
        .filter(|fault| !overran && (failed_first || ruling.verdict == Verdict::Accepted || is_own(fault.verdict)));
    let mut note = None;
    match (blamed, checker) {
        (Some(mut fault), _) => {
            if is_stalled && turns <= MANY_TURNS {
                fault.message += "; does it flush its output after each line?";
            }
            ruling = fault;
        }
        _ if ruling.verdict != Verdict::Accepted => {}
        (None, Some(checker)) => (ruling, referee) = checker.check(trial, &mut desk)?,
        (None, None) => note = files::stamp(&desk.output()).filter(|log| log.size > 0).map(|_| Note::UnreadLog),
    }
    Ok(Judged::new(
        case,
        ruling,
        note,
        ran,
        Evidence { referee, conversation: Some(lines.into()), ..Evidence::default() },
    ))
}

/// Passes on all that one side says, also once the other no longer listens.
fn relay(from: &mut Output, to: &mut PipeWriter, speaker: Speaker, transcript: &Mutex<Transcript>) -> io::Result<()> {
    let mut buffer = [0; 16 * 1024];
    loop {
        let length = from.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        transcript.lock().unwrap_or_else(PoisonError::into_inner).record(speaker, &buffer[..length]);
        let _ = to.write_all(&buffer[..length]);
    }
}
