//! Tries one seed after another.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Judged, Stress};
use crate::base::Notes;
use crate::process::Runner;
use crate::shape::SizeLimit;
use crate::verdict::pool::Pool;
use crate::verdict::{ToolFailure, Verdict};

/// A generator that prints one input this many times probably ignores its seed.
const SUSPICIOUS_REPEATS: usize = 10;

#[derive(Clone, Copy)]
pub struct Seeds {
    pub first: u64,
    pub last: u64,
    pub count: usize,
}

impl Seeds {
    pub fn new(first: u64, count: usize) -> Result<Self> {
        let last = first.checked_add(count as u64 - 1);
        let last = last.with_context(|| format!("--seed and --runs together pass the largest seed, {}", u64::MAX))?;
        Ok(Self { first, last, count })
    }
}

#[derive(Default)]
pub struct SearchResult {
    /// The lowest seed that fails, for any number of jobs.
    pub failure: Option<(u64, Judged)>,
    /// The digest of each input that was tried.
    pub inputs: HashSet<u128>,
    pub slowest: Duration,
}

enum Attempt {
    Judged { judged: Box<Judged>, input_digest: u128 },
    ReferenceFailed(ToolFailure),
}

impl Stress<'_> {
    /// `on_pass` is called after each seed that passes.
    pub fn search(
        &self,
        runner: &Runner,
        seeds: Seeds,
        notes: &Notes,
        on_pass: impl Fn() + Sync,
    ) -> Result<SearchResult> {
        let mut result = SearchResult::default();
        let mut size_limit = SizeLimit::NONE;
        let mut passed = 0;
        // The pool restarts with smaller inputs whenever the reference exceeds its limits.
        while passed < seeds.count && result.failure.is_none() {
            let first = seeds.first + passed as u64;
            let current_limit = size_limit;
            let attempt = |runner: &Runner, index: usize| self.try_seed(runner, first + index as u64, current_limit);
            Pool::of(self.evaluator.jobs).in_order(runner, seeds.count - passed, attempt, |attempt| {
                let seed = seeds.first + passed as u64;
                let mut judged = match attempt {
                    Attempt::Judged { judged, input_digest } => {
                        result.inputs.insert(input_digest);
                        judged
                    }
                    Attempt::ReferenceFailed(failure) => {
                        size_limit = self.tighten(current_limit, seed, &failure, notes)?;
                        return Ok(ControlFlow::Break(()));
                    }
                };
                notes.extend(judged.result.advice.drain(..));
                if judged.result.verdict != Verdict::Accepted {
                    result.failure = Some((seed, *judged));
                    return Ok(ControlFlow::Break(()));
                }
                on_pass();
                passed += 1;
                result.slowest = result.slowest.max(judged.result.usage.cpu);
                Ok(ControlFlow::Continue(()))
            })?;
        }
        self.solution.require_unchanged()?;

        if self.generator.is_some() && passed >= SUSPICIOUS_REPEATS && result.inputs.len() == 1 {
            notes.warn("the generator printed the same input for each seed; does it use its argument?");
        }
        if let Some((seed, judged)) = &result.failure
            && let Some(reason) = self.run_validator(runner, &judged.case)?
        {
            let source = if self.generator.is_some() { "generator" } else { "shape" };
            bail!("the validator rejects the {source}'s input for seed {seed}: {reason}");
        }
        Ok(result)
    }

    fn try_seed(&self, runner: &Runner, seed: u64, size_limit: SizeLimit) -> Result<Attempt> {
        let mut case = self.generate(runner, seed, size_limit)?;
        if let Some(failure) = self.run_reference(runner, &mut case)? {
            return Ok(Attempt::ReferenceFailed(failure));
        }
        let input_digest = case.input.digest()?;
        Ok(Attempt::Judged {
            judged: Box::new(self.run_solution(runner, case)?),
            input_digest,
        })
    }

    /// A shape has the problem's real bounds, which a brute-force reference is not expected to reach.
    fn tighten(&self, size_limit: SizeLimit, seed: u64, failure: &ToolFailure, notes: &Notes) -> Result<SizeLimit> {
        match size_limit.tightened(seed) {
            Some(tighter) if failure.exceeded_limit && self.generator.is_none() => {
                notes.advise(format!(
                    "seed {seed} was too much for the reference, so the inputs were kept smaller from there on"
                ));
                Ok(tighter)
            }
            _ => bail!("on seed {seed}, {}", failure.text),
        }
    }
}
