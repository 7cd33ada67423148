//! Looks for a smaller input on which the solution fails in the same way.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Judged, Stress};
use crate::base::Size;
use crate::problem::cases::TemporaryCase;
use crate::process::{self, Runner};
use crate::shape::{self, Oracle, SizeLimit};
use crate::verdict::Verdict;

pub const SHRINKING_TIME: Duration = Duration::from_secs(20);
/// How long the generator is asked for smaller inputs.
const GENERATING_TIME: Duration = Duration::from_secs(1);
const MAX_INPUT_SIZE: Size = Size::mib(16);

struct Shrinker<'a> {
    stress: &'a Stress<'a>,
    runner: &'a Runner,
    original: &'a Judged,
    deadline: Instant,
    smallest: Option<Judged>,
}

impl Stress<'_> {
    /// Only a shape or a validator knows whether a changed input is still valid.
    pub fn can_change_inputs(&self) -> bool {
        self.shape.is_some() || self.validator.is_some()
    }

    /// Returns None if it found nothing smaller. After Ctrl-C it returns the smallest so far. If inputs cannot be
    /// changed, it tries those that the generator makes for the seeds after `seed`.
    pub fn shrink(&self, runner: &Runner, original: &Judged, seed: u64) -> Result<Option<Judged>> {
        let time = if self.can_change_inputs() {
            SHRINKING_TIME
        } else {
            GENERATING_TIME
        };
        let mut shrinker = Shrinker {
            stress: self,
            runner,
            original,
            deadline: Instant::now() + time,
            smallest: None,
        };
        let outcome = if self.can_change_inputs() {
            shrinker.change_input()
        } else {
            shrinker.try_later_seeds(seed)
        };
        if !process::is_interrupted() {
            outcome?;
        }
        Ok(shrinker.smallest)
    }
}

impl Shrinker<'_> {
    fn change_input(&mut self) -> Result<()> {
        if let Some(input) = self.original.case.input.text(MAX_INPUT_SIZE)? {
            let Stress { shape, validator, .. } = self.stress;
            shape::shrink(&input, shape.as_ref(), validator.is_some(), self)?;
        }
        Ok(())
    }

    fn try_later_seeds(&mut self, mut seed: u64) -> Result<()> {
        while self.stress.generator.is_some() && !self.is_out_of_time() {
            seed = seed.wrapping_add(1);
            // The generator need not accept a seed that the user did not ask for.
            let Ok(case) = self.stress.generate(self.runner, seed, SizeLimit::NONE) else {
                break;
            };
            if case.input.size() < self.smallest.as_ref().unwrap_or(self.original).case.input.size() {
                self.keep_if_failing(case)?;
            }
        }
        Ok(())
    }

    fn keep_if_failing(&mut self, mut case: TemporaryCase) -> Result<bool> {
        let Self { stress, runner, .. } = *self;
        if stress.run_validator(runner, &case)?.is_some() || stress.run_reference(runner, &mut case)?.is_some() {
            return Ok(false);
        }
        let judged = stress.run_solution(runner, case)?;
        let original = &self.original.result;
        let is_same_crash = original.verdict != Verdict::RuntimeError || judged.result.message == original.message;
        let fails_alike = judged.result.verdict == original.verdict && is_same_crash;
        if fails_alike {
            self.smallest = Some(judged);
        }
        Ok(fails_alike)
    }
}

impl Oracle for Shrinker<'_> {
    fn still_fails(&mut self, input: &str) -> Result<bool> {
        self.keep_if_failing(
            self.stress
                .cases
                .with_input(&self.original.case.name, input.as_bytes())?,
        )
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() > self.deadline || process::is_interrupted()
    }
}
