//! Searches for an input on which a solution fails, and makes that input smaller.
//!
//! `Stress` holds the programs. `search` tries one seed after another, `largest` makes the largest inputs of a shape,
//! and `shrink` reduces a failing input. Saving and printing are left to the caller.

mod largest;
mod search;
mod shrink;

use anyhow::{Context, Result, bail};

pub use self::search::Seeds;
pub use self::shrink::SHRINKING_TIME;
use crate::base::{Decoding, Note, Size, files, text};
use crate::compile::Program;
use crate::problem::cases::{TemporaryCase, TemporaryCases};
use crate::problem::{Case, CaseFile, Problem};
use crate::process::{Exit, NATIVE_LINE_END, Runner};
use crate::settings::{Placeholders, Protocol};
use crate::shape::{Shape, SizeLimit};
use crate::verdict::{Call, CaseResult, Evaluator, Severity, ToolFailure};

/// The exit status with which a Kattis validator accepts an input.
const KATTIS_VALID: Exit = Exit::Status(42);

pub struct Stress<'a> {
    pub evaluator: Evaluator<'a>,
    pub solution: Program,
    pub shape: Option<Shape>,
    pub generator: Option<Program>,
    pub reference: Option<Program>,
    pub validator: Option<Program>,
    pub cases: TemporaryCases,
}

/// A case, and the solution's result on it.
pub struct Judged {
    pub case: TemporaryCase,
    pub result: CaseResult,
}

/// Returns the problem's shape. Every case must fit it, because a mistake in it would mislead the search.
pub fn checked_shape(problem: &Problem) -> Result<Option<Shape>> {
    let Some(shape) = problem.settings.shape()? else {
        return Ok(None);
    };
    for case in problem
        .cases_if_any()?
        .list
        .iter()
        .filter(|case| !case.options.is_missing)
    {
        let input = text::lossless(&case.input.read(Size(u64::MAX))?);
        let path = text::path(&case.input.path);
        shape
            .check(&input)
            .with_context(|| format!("the case {} does not fit the shape: {path}", case.name))?;
    }
    Ok(Some(shape))
}

impl Stress<'_> {
    pub fn checks_answers(&self) -> bool {
        self.reference.is_some() || self.evaluator.settings.has_referee()
    }

    /// Says which faults a search cannot find with these programs.
    pub fn limitation(&self) -> Option<Note> {
        if let Some(reference) = &self.reference {
            let warning = "the reference is the solution itself, so no wrong answer can be found";
            return files::is_same(&reference.source, &self.solution.source).then(|| Note::warning(warning));
        }
        match (&self.evaluator.interactor, &self.evaluator.checker) {
            (Some(_), _) => None,
            (None, Some(_)) => Some(Note::warning(
                "there is no reference, so the checker gets empty answers",
            )),
            (None, None) => Some(Note::advice(
                "with no --reference, answers were not checked: only crashes and limits were",
            )),
        }
    }

    fn call<'a>(&self, program: &'a Program, args: &'a [std::ffi::OsString]) -> Call<'a> {
        Call {
            program,
            args,
            limits: self.evaluator.settings.limits().for_reference(),
        }
    }

    /// Makes the input of a seed, with the generator or else from the shape.
    fn generate(&self, runner: &Runner, seed: u64, size_limit: SizeLimit) -> Result<TemporaryCase> {
        let name = format!("seed {seed}");
        let Some(generator) = &self.generator else {
            let shape = self.shape.as_ref().context("there is no generator and no shape")?;
            return self
                .cases
                .with_input(&name, shape.generate(seed, size_limit)?.as_slice());
        };
        let words = &self.evaluator.settings.generator_args;
        let mut args = words.expand(&Placeholders::from([("seed", seed.to_string().into())]), &[]);
        if !words.mentions("seed") {
            args.push(seed.to_string().into());
        }
        let case = self.cases.unwritten(&name);
        if let Some(failure) = self
            .call(generator, &args)
            .capture(runner, None, &case.input.path)?
            .failure()
        {
            bail!(
                "the generator {} failed on {name}: {}",
                text::path(&generator.source),
                failure.text
            );
        }
        Ok(case)
    }

    /// Gives the case the reference's answer. In an interactive problem, the reference must pass instead.
    pub fn run_reference(&self, runner: &Runner, case: &mut TemporaryCase) -> Result<Option<ToolFailure>> {
        let Some(reference) = &self.reference else {
            case.limits_only |= !self.checks_answers();
            return Ok(None);
        };
        let call = self.call(reference, &[]);
        let mut failure = if self.evaluator.interactor.is_some() {
            let result = self.evaluator.judge_one(runner, reference, call.limits, case)?;
            (result.verdict.severity() == Severity::Failed).then_some(ToolFailure {
                text: result.message,
                exceeded_limit: false,
            })
        } else {
            let answer = case.add_answer();
            case.limits_only = false;
            call.capture_answer(
                runner,
                &self.evaluator.settings.named_files(),
                &case.input,
                &answer.path,
            )?
        };
        if let Some(failure) = &mut failure {
            failure.text = format!(
                "the reference {} failed: {}",
                text::path(&reference.source),
                failure.text
            );
        }
        Ok(failure)
    }

    pub fn run_solution(&self, runner: &Runner, case: TemporaryCase) -> Result<Judged> {
        let result = self
            .evaluator
            .judge_one(runner, &self.solution, self.evaluator.limits, &case)?;
        Ok(Judged { case, result })
    }

    /// Returns the validator's reason for rejecting the input, if there is a validator and it does.
    pub fn run_validator(&self, runner: &Runner, case: &Case) -> Result<Option<String>> {
        let Some(validator) = &self.validator else {
            return Ok(None);
        };
        let settings = self.evaluator.settings;
        let mut scratch = self.cases.unwritten("validation");
        let output = scratch.add_answer();
        let mut input = case.input.clone();
        // testlib rejects any line end but the system's own.
        if NATIVE_LINE_END != "\n" && settings.protocol == Protocol::Testlib && input.decoding == Decoding::Text {
            let content = input.read(Size(u64::MAX))?;
            let lines: Vec<&[u8]> = content.split(|&byte| byte == b'\n').collect();
            input = CaseFile::raw(&scratch.input.path);
            fs_err::write(&input.path, lines.join(NATIVE_LINE_END.as_bytes()))?;
        }
        let args = settings.validator_args.expand(&Placeholders::new(), &[]);
        let finished = self
            .call(validator, &args)
            .capture(runner, Some(&input), &output.path)?;
        if finished.outcome.exit == KATTIS_VALID {
            return Ok(None);
        }
        Ok(finished.failure().map(|failure| failure.text))
    }
}
