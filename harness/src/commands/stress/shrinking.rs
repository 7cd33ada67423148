//! Runs the problem's programs on the inputs that `shape` proposes.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::programs::Stress;
use super::search::Failure;
use crate::base::{Size, Time};
use crate::problem::CaseFile;
use crate::process::{self, Runner};
use crate::report::{Console, Progress};
use crate::shape::{self, Oracle, Validity};
use crate::verdict::pool::Pool;
use crate::verdict::{CaseResult, Verdict};

const SHRINKING_TIME: Duration = Duration::from_secs(20);
const LARGEST_TO_SHRINK: Size = Size::mib(16);

/// The generator's inputs are studied up to this number, this total size or this time, whichever comes first.
const MOST_EXAMPLES: usize = 40;
const SIZE_OF_EXAMPLES: Size = Size::mib(1);
const TIME_FOR_EXAMPLES: Duration = Duration::from_secs(8);

/// Put after an input, to see whether the reference reads past its end.
const JUNK: &str = "\n2 1 3\n1 2\n3 2 1\n2 3\n1 1 2\n2 2\n1 3 2\n3 1\n";

struct Shrinker<'a> {
    stress: &'a Stress<'a>,
    runner: &'a Runner,
    original: &'a Failure,
    deadline: Instant,
    /// Whether the reference answers the original alike with junk after it. Then it must do so for a smaller input.
    checks_junk: bool,
    smaller: Option<Failure>,
}

impl Stress<'_> {
    /// Takes away what it can while the input stays valid and the solution fails the same way.
    /// After an interrupt it gives the best so far. None if nothing could be taken away.
    pub fn shrink(&self, runner: &Runner, original: &Failure, first_seed: u64, jobs: usize) -> Result<Option<Failure>> {
        let mut shrinker = Shrinker {
            stress: self,
            runner,
            original,
            deadline: Instant::now() + SHRINKING_TIME,
            checks_junk: false,
            smaller: None,
        };
        let spinner = Progress::spinner("shrinking");
        let outcome = shrinker.run(first_seed, jobs);
        drop(spinner);

        let mut ending = String::new();
        if process::is_interrupted() {
            ending += " before the interrupt";
        } else {
            outcome?;
            if shrinker.is_out_of_time() {
                ending += &format!(" in the {} that shrinking may take", Time(SHRINKING_TIME));
            } else if shrinker.smaller.is_none() && self.validator.is_none() {
                ending += " safely; a --validator allows more";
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
    fn run(&mut self, first_seed: u64, jobs: usize) -> Result<()> {
        let case = &self.original.case;
        let Some(input) = text_of(&case.input)? else {
            return Ok(());
        };
        let examples = self.examples(first_seed, jobs)?;
        let validity = if self.stress.validator.is_some() {
            Validity::Checked
        } else {
            self.checks_junk = self.ignores_junk(&input, case.answer.as_ref())?;
            Validity::Guessed
        };
        shape::shrink(&input, &examples, validity, self)?;
        Ok(())
    }

    /// More of the generator's inputs.
    fn examples(&self, first_seed: u64, jobs: usize) -> Result<Vec<String>> {
        let started = Instant::now();
        let generate = |runner: &Runner, index: usize| {
            match self.stress.generate(runner, first_seed.wrapping_add(index as u64))? {
                Ok(case) => text_of(&case.input),
                // The user may not have asked for this seed.
                Err(_) => Ok(None),
            }
        };
        let mut examples = Vec::new();
        Pool::of(jobs).in_order(self.runner, MOST_EXAMPLES, generate, |example: Option<String>| {
            examples.extend(example);
            let size = Size(examples.iter().map(String::len).sum::<usize>() as u64);
            if size > SIZE_OF_EXAMPLES || started.elapsed() > TIME_FOR_EXAMPLES {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(examples)
    }

    /// None if the reference fails on the input, or gives no answers.
    fn answer_to(&self, input: &str) -> Result<Option<String>> {
        let mut case = self.stress.cases.with_input("probe", input.as_bytes())?;
        let trouble = self.stress.consult_reference(self.runner, &mut case)?;
        match (trouble, &case.answer) {
            (None, Some(answer)) => text_of(answer),
            _ => Ok(None),
        }
    }

    fn ignores_junk(&self, input: &str, answer: Option<&CaseFile>) -> Result<bool> {
        let Some(answer) = answer else {
            return Ok(false);
        };
        let with_junk = self.answer_to(&format!("{input}{JUNK}"))?;
        Ok(with_junk.is_some() && with_junk == text_of(answer)?)
    }

    /// Whether the reference's answer gives no sign that the input is invalid.
    fn seems_valid(&self, input: &str, answer: Option<&CaseFile>) -> Result<bool> {
        if is_blank(answer)? && !is_blank(self.original.case.answer.as_ref())? {
            return Ok(false);
        }
        Ok(!self.checks_junk || self.ignores_junk(input, answer)?)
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
        if !fails_alike(&result, &self.original.result) {
            return Ok(false);
        }
        if stress.validator.is_none() && !self.seems_valid(input, case.answer.as_ref())? {
            return Ok(false);
        }
        self.smaller = Some(Failure { case, result });
        Ok(true)
    }

    fn answers_separately(&mut self, first: &str, second: &str) -> Result<bool> {
        let Some(whole) = &self.original.case.answer else {
            return Ok(false);
        };
        let (Some(whole), Some(first), Some(second)) =
            (text_of(whole)?, self.answer_to(first)?, self.answer_to(second)?)
        else {
            return Ok(false);
        };
        let [whole, first, second] = [&whole, &first, &second].map(|text| Vec::from_iter(text.split_whitespace()));
        // The second part's tests are numbered anew, so only its length can be compared.
        Ok(!first.is_empty() && whole.starts_with(&first) && whole.len() == first.len() + second.len())
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() > self.deadline || process::is_interrupted()
    }
}

fn fails_alike(a: &CaseResult, b: &CaseResult) -> bool {
    a.verdict == b.verdict && (a.verdict != Verdict::RuntimeError || a.message == b.message)
}

/// None if the file is too large to shrink, or is no text.
fn text_of(file: &CaseFile) -> Result<Option<String>> {
    if file.size() > LARGEST_TO_SHRINK {
        return Ok(None);
    }
    Ok(String::from_utf8(file.read(Size(u64::MAX))?).ok())
}

fn is_blank(answer: Option<&CaseFile>) -> Result<bool> {
    let Some(answer) = answer else { return Ok(true) };
    Ok(text_of(answer)?.is_some_and(|text| text.trim().is_empty()))
}
