//! Gives each case one result. A verdict is a value; an error is the harness's own trouble.

mod attempt;
mod call;
mod capture;
mod case_judge;
mod conversation;
mod copies;
mod decision;
mod evidence;
mod expectation;
mod finished;
mod interactive;
mod kattis;
mod output;
mod pasted;
pub mod pool;
mod referee;
mod remark;
mod result;
mod score;
mod stray;
mod testlib;
mod transcript;
mod verdict;
mod wiring;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
pub use capture::{capture, capture_answer};
use case_judge::CaseJudge;
use evidence::Quota;
pub use evidence::{DETAILED, Evidence, Keep, Preview};
pub use expectation::{Expectation, Surprise};
pub use finished::Finished;
pub use referee::Referee;
pub use remark::{Remark, Remarks};
pub use result::{CaseResult, Judgement, Results};
pub use score::{GroupResult, Points, Score};
pub use transcript::Speaker;
pub use verdict::{Ruling, Standing, Verdict};

use crate::base::Notes;
use crate::build::{Build, Program};
use crate::cases::{Case, Decoding};
use crate::check::{Leniency, Rules};
use crate::process::Runner;
use crate::settings::{Limits, NamedFiles, Protocol, Settings};

/// Who decides whether an output is right.
pub enum Method {
    Answer(Rules),
    Checker(Referee),
    Interactor {
        interactor: Referee,
        checker: Option<Box<Referee>>,
    },
}

pub struct Judge {
    pub limits: Limits,
    pub method: Method,
    pub named_files: NamedFiles,
    /// Only to be shown: each file knows how it is read.
    pub decoding: Decoding,
    pub keep: Keep,
    /// The most passes that a referee may ask for.
    passes: u16,
    /// What the real judge is known to let pass, so that it needs no note.
    forgiven: Vec<Leniency>,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub jobs: usize,
    pub fail_fast: bool,
}

impl Judge {
    /// `build` makes a referee's program, from its role, its source and its limits.
    pub fn new(
        settings: &Settings,
        debug: bool,
        build: impl Fn(&str, &Path, Limits) -> Result<Program>,
    ) -> Result<Self> {
        let limits = settings.limits.for_referee();
        let referee = |role: &'static str, source: &Option<PathBuf>| -> Result<Option<Referee>> {
            let Some(source) = source else { return Ok(None) };
            Ok(Some(Referee {
                role,
                program: build(role, source, limits)?,
                protocol: settings.protocol,
                limits,
                extra_args: settings.referee_args.as_slice().to_vec(),
            }))
        };
        let interactor = referee("interactor", &settings.interactor)?;
        let checker = referee("checker", &settings.checker)?;
        let method = match (interactor, checker) {
            (Some(_), Some(_)) if settings.protocol == Protocol::Kattis => {
                bail!("a Kattis interactor decides alone, so leave out the checker")
            }
            (Some(interactor), checker) => Method::Interactor {
                interactor,
                checker: checker.map(Box::new),
            },
            (None, Some(checker)) => Method::Checker(checker),
            (None, None) => Method::Answer(settings.rules),
        };
        Ok(Self {
            limits: settings.limits.for_solution(debug),
            method,
            named_files: settings.named_files.clone(),
            decoding: settings.decoding,
            keep: Keep::FirstFailures,
            passes: settings.passes,
            forgiven: match &settings.profile {
                Some(profile) => profile.forgives.clone(),
                None => Vec::new(),
            },
        })
    }

    /// Judges what was built, if anything was: in parallel, showing `observe` each result in order.
    pub fn all_cases(
        &self,
        runner: &Runner,
        build: &Build,
        cases: &[Case],
        schedule: Schedule,
        notes: &Notes,
        observe: impl FnMut(&CaseResult) -> Result<()> + Send,
    ) -> Result<Results> {
        let Build::Ready { program, .. } = build else {
            return Ok(Results::NotBuilt {
                skipped: cases.iter().map(|case| case.name.clone()).collect(),
            });
        };
        let mut results = self.until_stopped(runner, program, cases, schedule, observe)?;
        program.script.require_unchanged()?;
        let mut remarks = Remarks::default();
        for result in &results {
            remarks.add(result);
        }
        remarks.advise(notes);
        remark::doubt_shrunk_cases(&results, notes);

        let not_reached = &cases[results.len()..];
        results.extend(not_reached.iter().map(|case| CaseResult::skipped(&case.name)));
        Ok(Results::Judged(results))
    }

    /// A reference may be given higher `limits` than the solution.
    pub fn one_case(&self, runner: &Runner, program: &Program, limits: Limits, case: &Case) -> Result<CaseResult> {
        CaseJudge::new(self, program, case, limits).result(runner, |_| true)
    }

    fn until_stopped(
        &self,
        runner: &Runner,
        program: &Program,
        cases: &[Case],
        schedule: Schedule,
        mut observe: impl FnMut(&CaseResult) -> Result<()> + Send,
    ) -> Result<Vec<CaseResult>> {
        let quota = Quota::new(self.keep);
        let judge_one = |runner: &Runner, index: usize| {
            // Asked now, so that results which wait for a slow case before them stay small.
            let is_wanted = |standing| quota.admits(index, standing) || self.keep == Keep::Everything;
            CaseJudge::new(self, program, &cases[index], self.limits).result(runner, is_wanted)
        };
        let mut results = Vec::with_capacity(cases.len());
        let deliver = |mut result: CaseResult| {
            observe(&result)?;
            let standing = result.verdict.standing();
            if !quota.admits(results.len(), standing) {
                result.evidence = None;
            }
            results.push(result);
            if schedule.fail_fast && standing >= Standing::Fault {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        };
        let pool = pool::Pool {
            jobs: schedule.jobs,
            longest_lead: self.keep.longest_lead(),
        };
        pool.in_order(runner, cases.len(), judge_one, deliver)?;
        Ok(results)
    }
}
