//! Tries one seed after another.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail};

use super::programs::{Judged, Stress};
use super::shapes::{MOST_SAMPLES, Sample};
use crate::base::{Notes, Time, text};
use crate::process::Runner;
use crate::report::{self, Progress};
use crate::shape::SizeLimit;
use crate::verdict::pool::Pool;
use crate::verdict::{ToolFailure, Verdict};

/// So many runs on one input are no chance.
const SUSPICIOUS_REPEATS: usize = 10;
const TIME_FOR_SAMPLES: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub struct Seeds {
    first: u64,
    count: usize,
}

impl Seeds {
    pub fn new(first: u64, count: usize) -> Result<Self> {
        let last = first.checked_add(count as u64 - 1);
        last.with_context(|| format!("--seed and --runs together pass the largest seed, {}", u64::MAX))?;
        Ok(Self { first, count })
    }
}

pub struct Searched {
    /// The lowest seed that fails, however many jobs there are.
    pub find: Option<(u64, Judged)>,
    /// What was tried, in words.
    pub tally: String,
}

/// What one seed gave.
enum Tried {
    /// With the digest of its input.
    Answered(u128, Box<Judged>),
    Unanswered(ToolFailure),
}

impl Stress<'_> {
    pub fn search(&self, runner: &Runner, seeds: Seeds, jobs: usize, notes: &Notes) -> Result<Searched> {
        report::warnings(notes);
        let started = Instant::now();
        let progress = Progress::bar("searching", seeds.count);
        let mut size_limit = SizeLimit::NONE;
        let mut passed = 0;
        let mut digests = HashSet::new();
        let mut slowest = Duration::ZERO;
        let mut find = None;
        // It starts anew, with smaller inputs, wherever the reference could not keep up.
        while passed < seeds.count && find.is_none() {
            let first = seeds.first + passed as u64;
            let current = size_limit;
            let try_one = |runner: &Runner, index: usize| self.try_seed(runner, first + index as u64, current);
            Pool::of(jobs).in_order(runner, seeds.count - passed, try_one, |tried| {
                let seed = seeds.first + passed as u64;
                let mut outcome = match tried {
                    Tried::Answered(digest, outcome) => {
                        digests.insert(digest);
                        outcome
                    }
                    Tried::Unanswered(trouble) => {
                        size_limit = self.ease(current, seed, &trouble, notes)?;
                        return Ok(ControlFlow::Break(()));
                    }
                };
                notes.extend(outcome.result.advice.drain(..));
                if outcome.result.verdict != Verdict::Accepted {
                    find = Some((seed, *outcome));
                    return Ok(ControlFlow::Break(()));
                }
                progress.advance();
                passed += 1;
                slowest = slowest.max(outcome.result.usage.cpu);
                Ok(ControlFlow::Continue(()))
            })?;
        }
        self.solution.require_unchanged()?;

        if self.generator.is_some() && passed >= SUSPICIOUS_REPEATS && digests.len() == 1 {
            notes.warn("the generator printed the same input for each seed; does it use its argument?");
        }
        if let Some((seed, failure)) = &find
            && let Some(objection) = self.validate(runner, &failure.case.input)?
        {
            let maker = if self.generator.is_some() { "generator" } else { "shape" };
            bail!("the validator rejects the {maker}'s input for seed {seed}: {objection}");
        }
        let first = seeds.first;
        let last = first + (seeds.count as u64 - 1);
        let tally = format!(
            "no failure in {}, seeds {first} to {last} · {} · slowest {:#} · {:#} in all",
            text::count(seeds.count, "run"),
            text::count(digests.len(), "different input"),
            Time(slowest),
            Time(started.elapsed()),
        );
        Ok(Searched { find, tally })
    }

    fn try_seed(&self, runner: &Runner, seed: u64, size_limit: SizeLimit) -> Result<Tried> {
        let mut case = self.generate(runner, seed, size_limit)?.map_err(Error::msg)?;
        if let Some(trouble) = self.consult_reference(runner, &mut case)? {
            return Ok(Tried::Unanswered(trouble));
        }
        let result = self.judge_solution(runner, &case)?;
        Ok(Tried::Answered(case.input.digest()?, Box::new(Judged { case, result })))
    }

    /// A shape states the problem's bounds, which brute force is not meant to reach.
    fn ease(&self, size_limit: SizeLimit, seed: u64, trouble: &ToolFailure, notes: &Notes) -> Result<SizeLimit> {
        let can_ease = trouble.exceeded_limit && self.generator.is_none();
        let Some(tighter) = size_limit.tightened(seed).filter(|_| can_ease) else {
            bail!("on seed {seed}, {}", trouble.text);
        };
        notes.advise(format!(
            "seed {seed} was too much for the reference, so the inputs were kept smaller from there on"
        ));
        Ok(tighter)
    }

    /// The generator's first inputs.
    pub fn samples(&self, runner: &Runner, seeds: Seeds, jobs: usize) -> Result<Vec<Sample>> {
        let started = Instant::now();
        let generate = |runner: &Runner, index: usize| {
            match self.generate(runner, seeds.first.wrapping_add(index as u64), SizeLimit::NONE)? {
                Ok(case) => Sample::of(&case),
                // The user may not have asked for this seed.
                Err(_) => Ok(None),
            }
        };
        let mut samples = Vec::new();
        Pool::of(jobs).in_order(runner, MOST_SAMPLES, generate, |sample: Option<Sample>| {
            samples.extend(sample);
            if Sample::are_enough(&samples) || started.elapsed() > TIME_FOR_SAMPLES {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(samples)
    }
}
