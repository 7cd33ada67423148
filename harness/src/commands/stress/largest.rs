//! `stress --max`: how long the solution takes on the largest inputs, and how much memory.

use std::collections::HashSet;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_128;

use super::Session;
use super::temporary::TemporaryCase;
use crate::base::{Size, Time, text};
use crate::commands::Status;
use crate::problem::Case;
use crate::report::{self, Console, Progress, Rows};
use crate::shape::{Extreme, Shape};
use crate::verdict::{Severity, Verdict};

impl Session<'_> {
    pub fn try_largest(&self, shape: &Shape) -> Result<Status> {
        let Self {
            stress, runner, notes, ..
        } = self;
        let inputs = self.largest_inputs(shape)?;
        let cases = Vec::from_iter(inputs.iter().map(|input| Case::clone(input)));
        let mut rows = Rows::new(&cases, Console::Stdout.width());
        let results = stress
            .evaluator
            .all_cases(runner, &stress.solution, &cases, notes, |case, result| {
                // The message has room for it, and a pass has no other news.
                if result.verdict == Verdict::Accepted {
                    result.message = format!("{:#} of input", case.input.size());
                }
                Console::Stdout.print_lines(rows.add(result))?;
                Ok(ControlFlow::Continue(()))
            })?;

        let slowest = results.iter().map(|result| result.usage.cpu).max().unwrap_or_default();
        let peak = results
            .iter()
            .map(|result| result.usage.memory)
            .max()
            .unwrap_or_default();
        let judged = cases.iter().zip(results);
        let mut failures = Vec::from_iter(judged.filter(|(_, result)| result.verdict != Verdict::Accepted));
        if let Some((_, broken)) = failures.iter().find(|(_, it)| it.verdict.severity() != Severity::Fault) {
            super::show(broken)?;
            return Ok(Status::Unjudged);
        }
        let mut to_save = Vec::new();
        for (case, _) in &failures {
            if let Some(objection) = stress.validate(runner, &case.input)? {
                bail!("the validator rejects the input {}: {objection}", case.name);
            }
            let name = format!("stress-max-{}", case.name);
            to_save.push(Case {
                name,
                ..Case::clone(case)
            });
        }
        if !failures.is_empty() {
            self.remind_of_promises();
            return self.save(&to_save, failures.swap_remove(0).1);
        }
        Console::Stdout.print_lines(report::advice(notes))?;
        Console::Stdout.print(
            report::badge(Verdict::Accepted)
                + format!(
                    "  within the limits on {}; answers were not checked · slowest {:#} · peak {:#}",
                    text::count(cases.len(), "input"),
                    Time(slowest),
                    Size(peak)
                ),
        )?;
        Ok(Status::Passed)
    }

    /// No two are the same.
    fn largest_inputs(&self, shape: &Shape) -> Result<Vec<TemporaryCase>> {
        let _spinner = Progress::spinner("making inputs");
        // If any is too large, this is, and it shows soonest.
        let mut with_most_tests = shape.largest(Extreme::MostTests, self.args.seed)?;
        let mut digests = HashSet::new();
        let mut cases = Vec::new();
        for extreme in Extreme::ALL {
            let input = match extreme {
                Extreme::MostTests => std::mem::take(&mut with_most_tests),
                _ => shape.largest(extreme, self.args.seed)?,
            };
            if digests.insert(xxh3_128(&input)) {
                let mut case = self.stress.cases.with_input(extreme.name(), &input)?;
                case.leave_unanswered();
                cases.push(case);
            }
        }
        Ok(cases)
    }
}
