//! Gives each case one result. A verdict is a value, and an error means that the harness could not judge.
//!
//! An `Evaluator` holds a problem's limits, checker and interactor. It makes a `CaseRun` of each case, and runs several
//! at once in a `Pool`.
//!
//! 1. The solution runs as a `Call`. `Call::fault` checks whether it exceeded a limit or crashed.
//! 2. If it did not, its output is compared with the answer, or is judged by a `Referee`: a checker or an interactor.
//! 3. If the load on the machine may have decided the result, `attempt` repeats both steps with nothing else running.
//!
//! Each case yields a `CaseResult`, and together they are a `Run`. If a failed input has several tests, `failing_test`
//! finds the one that failed.

mod advice;
mod attempt;
mod call;
mod case_run;
mod conversation;
mod details;
pub mod expectation;
mod failing_test;
mod interaction;
mod kattis;
pub mod pool;
mod referee;
mod result;
mod score;
mod testlib;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use self::call::{Call, ToolFailure};
use self::case_run::CaseRun;
pub use self::conversation::Speaker;
pub use self::details::{FailureDetails, Keep, MAX_DETAILED_FAILURES, Preview, smallest_failures};
use self::details::{Quota, Rank};
pub use self::failing_test::FailingTest;
use self::pool::Pool;
pub use self::referee::Referee;
pub use self::result::{CaseResult, Run, Severity, Verdict};
pub use self::score::{GroupResult, Score};
use crate::base::Notes;
use crate::compile::{Options, Program, Purpose};
use crate::problem::Case;
use crate::process::Runner;
use crate::settings::{Limits, Protocol, Settings};

pub struct Evaluator<'a> {
    pub settings: &'a Settings,
    /// The solution's limits.
    pub limits: Limits,
    /// Whether the solution is a debug build, for which the limits are relaxed.
    pub debug: bool,
    /// Without either of these, the output must match the answer.
    pub interactor: Option<Referee>,
    pub checker: Option<Referee>,
    pub keep: Keep,
    /// How many cases run at once.
    pub jobs: usize,
    pub fail_fast: bool,
}

impl<'a> Evaluator<'a> {
    /// `build` makes a referee's program, from its role, its source and its limits.
    pub fn new(
        settings: &'a Settings,
        debug: bool,
        build: impl Fn(&str, &Path, Limits) -> Result<Program>,
    ) -> Result<Self> {
        ensure!(
            settings.protocol != Protocol::Kattis || settings.interactor.is_none() || settings.checker.is_none(),
            "a Kattis interactor decides alone, so leave out the checker"
        );
        let referee = |role, source: &Option<PathBuf>| -> Result<Option<Referee>> {
            let Some(source) = source else { return Ok(None) };
            let limits = settings.referee_limits();
            let program = build(role, source, limits)?;
            Ok(Some(Referee {
                role,
                program,
                limits,
                protocol: settings.protocol,
                args: settings.referee_args.0.clone(),
            }))
        };
        Ok(Self {
            settings,
            limits: settings.limits().for_solution(debug),
            debug,
            interactor: referee("interactor", &settings.interactor)?,
            checker: referee("checker", &settings.checker)?,
            keep: Keep::FirstFailures,
            jobs: 1,
            fail_fast: false,
        })
    }

    /// Whether the problem is interactive but has no interactor, so that no case can be judged.
    pub fn lacks_interactor(&self) -> bool {
        self.settings.interactive && self.interactor.is_none()
    }

    /// How a solution is built for this evaluator.
    pub fn options(&self, purpose: Purpose) -> Options {
        Options {
            purpose,
            limits: self.limits,
            debug: self.debug,
        }
    }

    /// Judges the cases in parallel, and passes each result to `observe` in order, until that returns `Break`.
    pub fn judge_all(
        &self,
        runner: &Runner,
        program: &Program,
        cases: &[Case],
        notes: &Notes,
        mut observe: impl FnMut(&Case, &mut CaseResult) -> Result<ControlFlow<()>> + Send,
    ) -> Result<Vec<CaseResult>> {
        let quota = Quota::new(self.keep);
        let admits = |index: usize, severity| {
            let goes_by_size = self.keep == Keep::SmallestFailures && severity != Severity::Passed;
            let size = goes_by_size.then(|| cases[index].input.size());
            quota.admits(Rank { size, index }, severity)
        };
        let judge_one = |runner: &Runner, index: usize| {
            // Decide now whether to keep the details, so that results which wait for an earlier, slow case stay small.
            let wants_details = |severity| admits(index, severity) || self.keep == Keep::Everything;
            CaseRun::new(self, program, &cases[index], self.limits).run(runner, wants_details)
        };
        let mut results: Vec<CaseResult> = Vec::with_capacity(cases.len());
        let deliver = |mut result: CaseResult| {
            let flow = observe(&cases[results.len()], &mut result)?;
            notes.extend(result.advice.drain(..));
            results.push(result);
            for index in quota.take_displaced_before(results.len()) {
                results[index].details = None;
            }
            Ok(flow)
        };
        let pool = Pool {
            jobs: self.jobs,
            max_results_ahead: self.keep.max_results_ahead(),
        };
        pool.in_order(runner, cases.len(), judge_one, deliver)?;
        program.require_unchanged()?;
        Ok(results)
    }

    /// A reference may be given higher `limits` than the solution.
    pub fn judge_one(&self, runner: &Runner, program: &Program, limits: Limits, case: &Case) -> Result<CaseResult> {
        CaseRun::new(self, program, case, limits).run(runner, |_| true)
    }
}
