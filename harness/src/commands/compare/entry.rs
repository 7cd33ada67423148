//! Takes one solution from its source to its row of the table.

use anyhow::Result;

use super::python_2;
use crate::base::Notes;
use crate::build::{Build, Builder, MissingToolchain, Options, Purpose};
use crate::cases::Case;
use crate::commands::steps;
use crate::judge::{CaseResult, Expectation, Judge, Judgement, Results, Schedule, Score};
use crate::package::{Claim, Observed};
use crate::problem::{Problem, Solution};
use crate::process::Runner;
use crate::report::Progress;
use crate::report::table::Row;

/// A solution, before it is judged.
pub struct Entry {
    solution: Solution,
    expected: Expectation,
    /// Or the reason why it cannot be built here.
    build: Result<Build, String>,
}

impl Entry {
    pub fn prepare(solution: Solution, builder: &Builder, judge: &Judge) -> Result<Self> {
        let path = &solution.path;
        let language = builder.settings.languages.of(path);
        let expected = Expectation::of(path, language, solution.claim.as_ref())?;
        let options = Options {
            purpose: Purpose::Solution,
            limits: judge.limits,
            debug: false,
        };
        let build = if solution.claim.is_some() && !path.exists() {
            Err("the package names it, but there is no such file".into())
        } else if solution.is_python_2 && language.is_none() {
            Err(python_2::REASON.into())
        } else {
            match steps::build(builder, path, options) {
                Ok(build) => Ok(build),
                Err(error) => match error.downcast_ref::<MissingToolchain>() {
                    Some(missing) => Err(missing.to_string().replace('\n', "; ")),
                    None => return Err(error),
                },
            }
        };
        Ok(Self {
            solution,
            expected,
            build,
        })
    }
}

/// What every solution is judged with.
pub struct Bench<'a> {
    pub problem: &'a Problem,
    pub cases: &'a [Case],
    pub judge: &'a Judge,
    pub runner: &'a Runner,
    pub schedule: Schedule,
    pub notes: &'a Notes,
}

impl Bench<'_> {
    pub fn row(&self, entry: Entry, progress: &Progress) -> Result<Row> {
        let Entry {
            solution,
            expected,
            build,
        } = entry;
        let build = match build {
            Ok(build) => build,
            Err(reason) => return Ok(self.not_judged(solution, expected, reason)),
        };
        let needs_messages = solution.claim.as_ref().is_some_and(Claim::asks_for_a_message);
        let mut observed: Vec<Observed> = self.cases.iter().map(|case| self.unobserved(case)).collect();
        let mut waiting = observed.iter_mut();
        let results = self
            .judge
            .all_cases(self.runner, &build, self.cases, self.schedule, self.notes, |result| {
                if needs_messages
                    && let Some(observed) = waiting.next()
                    && let Some(evidence) = &result.evidence
                {
                    observed.said.clone_from(&evidence.referee);
                }
                progress.advance();
                Ok(())
            })?;

        let run = Judgement::new(&solution.path, &build, results);
        let score = Score::of(self.cases, &run);
        let surprise = expected.surprise(&run, &observed, &score);
        if python_2::explains(&solution, &run, surprise.is_some()) {
            return Ok(self.not_judged(solution, expected, python_2::REASON.into()));
        }
        Ok(Row {
            run,
            score,
            expected,
            surprise,
            reason: None,
        })
    }

    fn unobserved(&self, case: &Case) -> Observed {
        let test = match &self.problem.package {
            Some(package) => package.name_of(&case.input.path),
            None => case.name.clone(),
        };
        Observed { test, said: Vec::new() }
    }

    fn not_judged(&self, solution: Solution, expected: Expectation, reason: String) -> Row {
        let skipped = self.cases.iter().map(|case| CaseResult::skipped(&case.name));
        let run = Judgement {
            solution: solution.path,
            log: String::new(),
            is_cached: false,
            results: Results::Judged(skipped.collect()),
        };
        Row {
            score: Score::of(self.cases, &run),
            run,
            expected,
            surprise: None,
            reason: Some(reason),
        }
    }
}
