//! Tries one seed after another.

use std::ops::ControlFlow;

use anyhow::{Error, Result, bail};

use super::programs::Stress;
use super::temporary::TemporaryCase;
use crate::base::Notes;
use crate::process::Runner;
use crate::verdict::pool::Pool;
use crate::verdict::{CaseResult, Verdict};

/// How many inputs are compared to tell whether the generator heeds its seed.
const COMPARED: usize = 10;

#[derive(Clone, Copy)]
pub struct Seeds {
    pub first: u64,
    pub count: usize,
}

/// The lowest seed that fails.
pub struct Find {
    pub seed: u64,
    pub failure: Failure,
}

/// A case, and how the solution failed on it.
pub struct Failure {
    pub case: TemporaryCase,
    pub result: CaseResult,
}

/// What one seed gave.
struct SeedResult {
    seed: u64,
    /// Of the input, for the first few seeds.
    digest: Option<u128>,
    result: CaseResult,
    /// Only if the solution failed on it.
    case: Option<TemporaryCase>,
}

impl Seeds {
    /// None if there is no such number.
    pub fn last(self) -> Option<u64> {
        self.first.checked_add(self.count as u64 - 1)
    }
}

impl Stress<'_> {
    /// Finds the lowest seed that fails, however many jobs there are. It calls `advance` for each seed.
    pub fn search(
        &self,
        runner: &Runner,
        seeds: Seeds,
        jobs: usize,
        notes: &Notes,
        mut advance: impl FnMut() + Send,
    ) -> Result<Option<Find>> {
        let mut find = None;
        let mut digests = Vec::new();
        let try_one =
            |runner: &Runner, index: usize| self.try_seed(runner, seeds.first + index as u64, index < COMPARED);
        Pool::of(jobs).in_order(runner, seeds.count, try_one, |mut tried: SeedResult| {
            advance();
            digests.extend(tried.digest);
            tried.result.advice.drain(..).for_each(|note| notes.add(note));
            let Some(case) = tried.case else {
                return Ok(ControlFlow::Continue(()));
            };
            let result = tried.result;
            find = Some(Find {
                seed: tried.seed,
                failure: Failure { case, result },
            });
            Ok(ControlFlow::Break(()))
        })?;
        self.solution.require_unchanged()?;

        if digests.len() == COMPARED && digests.iter().all(|digest| *digest == digests[0]) {
            notes.warn("the generator printed the same input for each of the first seeds; does it use its argument?");
        }
        if let Some(Find { seed, failure }) = &find
            && let Some(objection) = self.validate(runner, &failure.case.input)?
        {
            bail!("the validator rejects the generator's input for seed {seed}: {objection}");
        }
        Ok(find)
    }

    fn try_seed(&self, runner: &Runner, seed: u64, is_compared: bool) -> Result<SeedResult> {
        let mut case = self.generate(runner, seed)?.map_err(Error::msg)?;
        let digest = if is_compared { Some(case.input.digest()?) } else { None };
        if let Some(trouble) = self.consult_reference(runner, &mut case)? {
            bail!("on seed {seed}, {trouble}");
        }
        let result = self.judge_solution(runner, &case)?;
        Ok(SeedResult {
            seed,
            digest,
            case: (result.verdict != Verdict::Accepted).then_some(case),
            result,
        })
    }
}
