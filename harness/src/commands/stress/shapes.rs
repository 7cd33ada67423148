//! The shape that the user gave, or else the inputs from which one is guessed.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};

use crate::base::{Notes, Size, text};
use crate::problem::{Case, Problem};
use crate::shape::{Example, Shape};

/// Inputs are studied up to this number, and until they pass this size together.
pub const MOST_SAMPLES: usize = 40;
pub const SIZE_OF_SAMPLES: Size = Size::mib(1);
pub const LARGEST_SAMPLE: Size = Size::mib(16);

/// The text of a case.
pub struct Sample {
    pub input: String,
    pub answer: Option<String>,
}

impl Sample {
    /// None if its input is too large, or is no text.
    pub fn of(case: &Case) -> Result<Option<Self>> {
        let answer = case
            .answer
            .as_ref()
            .map(|it| it.text(LARGEST_SAMPLE))
            .transpose()?
            .flatten();
        Ok(case.input.text(LARGEST_SAMPLE)?.map(|input| Self { input, answer }))
    }

    /// Of the smallest.
    pub fn of_cases(cases: &[Case]) -> Result<Vec<Self>> {
        let mut cases = Vec::from_iter(cases.iter().filter(|case| !case.options.is_missing));
        cases.sort_by_cached_key(|case| case.input.size());
        let mut samples = Vec::new();
        for case in cases.into_iter().take(MOST_SAMPLES) {
            samples.extend(Self::of(case)?);
            if Self::are_enough(&samples) {
                break;
            }
        }
        Ok(samples)
    }

    pub fn are_enough(samples: &[Self]) -> bool {
        let size: usize = samples.iter().map(|sample| sample.input.len()).sum();
        Size(size as u64) > SIZE_OF_SAMPLES
    }
}

pub fn guess(samples: &[Sample]) -> Option<Shape> {
    let filled = samples.iter().filter(|sample| !sample.input.trim().is_empty());
    let examples = Vec::from_iter(filled.map(|sample| Example::new(&sample.input, sample.answer.as_deref())));
    Shape::guess(&examples)
}

/// A slip in it would send the search astray, so every case must fit it.
pub fn given(problem: &Problem, solution: &Path) -> Result<Option<Shape>> {
    let Some(shape) = problem.settings.shape()? else {
        return Ok(None);
    };
    for case in cases_if_any(problem, solution)
        .iter()
        .filter(|case| !case.options.is_missing)
    {
        let input = case.input.read(Size(u64::MAX))?;
        shape.check(&text::lossless(&input)).with_context(|| {
            let name = text::escape(&case.name);
            format!(
                "the case {name} does not fit the shape: {}",
                text::path(&case.input.path)
            )
        })?;
    }
    Ok(Some(shape))
}

pub fn ask_for_one(problem: &Problem, solution: &Path, is_for_max: bool) -> Error {
    let need = if is_for_max {
        "--max needs a shape"
    } else {
        "stress needs a generator or a shape"
    };
    let samples = Sample::of_cases(&cases_if_any(problem, solution)).unwrap_or_default();
    match guess(&samples) {
        Some(shape) => anyhow!(
            "{need}; here is a guess from the cases, for you to give the statement's bounds\n--shape {}",
            crate::process::quote(&shape.to_string())
        ),
        None => anyhow!("{need}, such as --shape 'n = 1..100; a[n] = 1..1e9'\n`harness stress --help` has more"),
    }
}

/// What is wrong with them is for `run` to say.
fn cases_if_any(problem: &Problem, solution: &Path) -> Vec<Case> {
    let cases = problem.cases(Some(solution), &Notes::default());
    cases.map(|cases| cases.list).unwrap_or_default()
}
