//! Runs the problem's programs on the inputs that `shape` proposes.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::programs::{Judged, Stress};
use super::shapes::{self, Sample};
use crate::base::{Time, text};
use crate::process::{self, Runner};
use crate::report::{Console, Progress};
use crate::shape::{self, Oracle, Validity};
use crate::verdict::{CaseResult, Verdict};

const SHRINKING_TIME: Duration = Duration::from_secs(20);

/// Put after an input, to see whether the reference reads past its end.
const JUNK: &str = "\n2 1 3\n1 2\n3 2 1\n2 3\n1 1 2\n2 2\n1 3 2\n3 1\n";

struct Shrinker<'a> {
    stress: &'a Stress<'a>,
    runner: &'a Runner,
    original: &'a Judged,
    deadline: Instant,
    /// What the reference does on the original. Under a guess, it must do so on a smaller input too.
    manners: Manners,
    smaller: Option<Judged>,
}

/// Signs that the reference has read just the input that it expects.
#[derive(Clone, Copy, Default)]
struct Manners {
    prints_something: bool,
    ignores_junk: bool,
}

impl Stress<'_> {
    /// Takes away what it can while the input stays valid and the solution fails the same way.
    /// After an interrupt it gives the best so far. None if nothing could be taken away.
    pub fn shrink(
        &self,
        runner: &Runner,
        original: &Judged,
        samples: impl FnOnce() -> Result<Vec<Sample>>,
    ) -> Result<Option<Judged>> {
        let mut shrinker = Shrinker {
            stress: self,
            runner,
            original,
            deadline: Instant::now() + SHRINKING_TIME,
            manners: Manners::default(),
            smaller: None,
        };
        let outcome = shrinker.run(samples);

        let mut ending = String::new();
        if process::is_interrupted() {
            ending += " before the interrupt";
        } else {
            outcome?;
            if shrinker.is_out_of_time() {
                ending += &format!(" in the {} that shrinking may take", Time(SHRINKING_TIME));
            } else if shrinker.smaller.is_none() && self.validator.is_none() && self.shape.is_none() {
                ending += " safely; a --shape or a --validator allows more";
            }
        }
        let before = original.case.input.size();
        Console::Stdout.print(match &shrinker.smaller {
            Some(smaller) => format!(
                "Shrunk the input from {before} to {}{ending}",
                smaller.case.input.size()
            ),
            None => format!("The input of {before} could not be shrunk{ending}"),
        })?;
        Ok(shrinker.smaller)
    }
}

impl Shrinker<'_> {
    fn run(&mut self, samples: impl FnOnce() -> Result<Vec<Sample>>) -> Result<()> {
        let Stress { shape, validator, .. } = self.stress;
        let Some(original) = Sample::of(&self.original.case)? else {
            return Ok(());
        };
        let input = original.input.clone();
        let mut guess = None;
        if shape.is_none() {
            if validator.is_none() {
                self.manners = self.manners_on(&original)?;
            }
            guess = shapes::guess(&Vec::from_iter([original].into_iter().chain(samples()?)));
        }
        if let Some(guess) = &guess {
            let setting = format!("shape = {}", toml::Value::from(guess.to_string()));
            Console::Stdout.print(format!(
                "Shrinking by a guess, to correct and keep: {}",
                text::escape(setting)
            ))?;
        }
        let validity = match (validator, shape.as_ref().or(guess.as_ref())) {
            (Some(_), guide) => Validity::Validator(guide),
            (None, Some(shape)) => Validity::Shape(shape),
            (None, None) => return Ok(()),
        };
        let _spinner = Progress::spinner("shrinking");
        shape::shrink(&input, validity, self).map(drop)
    }

    fn manners_on(&self, Sample { input, answer }: &Sample) -> Result<Manners> {
        let Some(answer) = answer else {
            return Ok(Manners::default());
        };
        let mut case = self
            .stress
            .cases
            .with_input("probe", format!("{input}{JUNK}").as_bytes())?;
        let is_answered = self.stress.consult_reference(self.runner, &mut case)?.is_none();
        let with_junk = Sample::of(&case)?.and_then(|sample| sample.answer);
        Ok(Manners {
            prints_something: !answer.trim().is_empty(),
            ignores_junk: is_answered && with_junk.as_ref() == Some(answer),
        })
    }

    fn seems_valid(&self, case: &Judged) -> Result<bool> {
        let wanted = self.manners;
        if !wanted.prints_something && !wanted.ignores_junk {
            return Ok(true);
        }
        let Some(sample) = Sample::of(&case.case)? else {
            return Ok(false);
        };
        let shown = self.manners_on(&sample)?;
        Ok((shown.prints_something || !wanted.prints_something) && (shown.ignores_junk || !wanted.ignores_junk))
    }
}

impl Oracle for Shrinker<'_> {
    fn still_fails(&mut self, input: &str) -> Result<bool> {
        let Self { stress, runner, .. } = *self;
        let mut case = stress.cases.with_input(&self.original.case.name, input.as_bytes())?;
        if stress.validate(runner, &case.input)?.is_some() || stress.consult_reference(runner, &mut case)?.is_some() {
            return Ok(false);
        }
        let result = stress.judge_solution(runner, &case)?;
        let judged = Judged { case, result };
        let is_kept = fails_alike(&judged.result, &self.original.result) && self.seems_valid(&judged)?;
        if is_kept {
            self.smaller = Some(judged);
        }
        Ok(is_kept)
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() > self.deadline || process::is_interrupted()
    }
}

fn fails_alike(a: &CaseResult, b: &CaseResult) -> bool {
    a.verdict == b.verdict && (a.verdict != Verdict::RuntimeError || a.message == b.message)
}
