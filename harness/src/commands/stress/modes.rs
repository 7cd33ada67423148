//! The three modes of `harness stress`: random inputs, `--case` and `--max`. Each saves the failure that it finds.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use crate::base::{Size, Time, text};
use crate::commands::Status;
use crate::commands::session::Session;
use crate::problem::Case;
use crate::problem::cases::{Change, Writer};
use crate::process::{self, DeferredInterrupt};
use crate::report::{self, Action, Console, Line, Progress, Rows, failure};
use crate::shape::Shape;
use crate::stress::{Judged, SHRINKING_TIME, Seeds, Stress};
use crate::verdict::{CaseResult, Severity, Verdict};

pub struct StressRun<'a> {
    pub session: &'a Session<'a>,
    pub stress: &'a Stress<'a>,
    pub shrinks: bool,
}

impl StressRun<'_> {
    pub fn try_seeds(&self, seeds: Seeds) -> Result<Status> {
        let Session { runner, notes, .. } = *self.session;
        notes.extend(self.stress.limitation());
        report::warnings(notes);
        let started = Instant::now();
        let progress = Progress::bar("searching", seeds.count);
        let result = self.stress.search(runner, seeds, notes, || progress.advance())?;
        drop(progress);
        report::warnings(notes);
        if let Some((seed, failure)) = result.failure {
            return self.shrink_and_save(failure, &format!("stress-{seed}"), seed);
        }
        self.pass(format!(
            "no failure in {}, seeds {} to {} · {} · slowest {:#} · {:#} in all",
            text::count(seeds.count, "run"),
            seeds.first,
            seeds.last,
            text::count(result.inputs.len(), "different input"),
            Time(result.slowest),
            Time(started.elapsed()),
        ))
    }

    pub fn shrink_case(&self, name: &str) -> Result<Status> {
        let Self { session, stress, .. } = self;
        let mut case = stress.cases.copy_of(&session.cases()?.into_one(name)?)?;
        if case.answer.is_none()
            && let Some(failure) = stress.run_reference(session.runner, &mut case)?
        {
            bail!(failure.text);
        }
        let name = case.name.clone();
        let judged = stress.run_solution(session.runner, case)?;
        let verdict = judged.result.verdict;
        if verdict == Verdict::Accepted {
            return self.pass(format!("{name} passes, so there is nothing to shrink"));
        }
        ensure!(
            !matches!(verdict, Verdict::WrongAnswer | Verdict::Presentation) || stress.checks_answers(),
            "{name} is {verdict}, and a smaller input needs an answer of its own: give --reference FILE"
        );
        self.shrink_and_save(judged, &format!("stress-{}", name.replace('/', "-")), 0)
    }

    pub fn try_largest(&self, shape: &Shape, seed: u64) -> Result<Status> {
        let Session { runner, notes, .. } = *self.session;
        let spinner = Progress::spinner("making inputs");
        let inputs = self.stress.largest_cases(shape, seed)?;
        drop(spinner);
        let cases: Vec<Case> = inputs.iter().map(|input| Case::clone(input)).collect();
        let mut rows = Rows::new(&cases, usize::MAX);
        let results =
            self.stress
                .evaluator
                .judge_all(runner, &self.stress.solution, &cases, notes, |case, result| {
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
        let mut failed_cases = Vec::new();
        let mut first_failure = None;
        for (case, result) in cases
            .iter()
            .zip(results)
            .filter(|(_, result)| result.verdict != Verdict::Accepted)
        {
            if result.verdict.severity() != Severity::Failed {
                return show(&result).map(|()| Status::Unjudged);
            }
            if let Some(reason) = self.stress.run_validator(runner, case)? {
                bail!("the validator rejects the input {}: {reason}", case.name);
            }
            failed_cases.push(Case {
                name: format!("stress-max-{}", case.name),
                ..case.clone()
            });
            first_failure.get_or_insert(result);
        }
        match first_failure {
            Some(result) => self.save(&failed_cases, result),
            None => self.pass(format!(
                "within the limits on {}; answers were not checked · slowest {:#} · peak {:#}",
                text::count(cases.len(), "input"),
                Time(slowest),
                Size(peak)
            )),
        }
    }

    fn pass(&self, summary: String) -> Result<Status> {
        Console::Stdout.print_lines(report::advice(self.session.notes))?;
        Console::Stdout.print(report::badge(Verdict::Accepted) + "  " + summary)?;
        Ok(Status::Passed)
    }

    fn shrink_and_save(&self, mut failure: Judged, name: &str, seed: u64) -> Result<Status> {
        let Session { runner, notes, .. } = *self.session;
        let CaseResult { verdict, message, .. } = &failure.result;
        if verdict.severity() != Severity::Failed {
            return show(&failure.result).map(|()| Status::Unjudged);
        }
        // From here on Ctrl-C only ends the shrinking, so that the failure is still saved.
        let _deferred = DeferredInterrupt::begin();
        Console::Stdout.print(report::badge(*verdict) + format!("  {}: {message}", failure.case.name))?;
        let smaller = if self.shrinks {
            self.shrink(&failure, seed)?
        } else {
            None
        };
        if smaller.is_none() {
            let Judged { case, result } = &mut failure;
            self.stress
                .evaluator
                .find_failing_test(runner, &self.stress.solution, case, result, notes);
        }
        let Judged { case, result } = smaller.unwrap_or(failure);
        self.save(
            &[Case {
                name: name.into(),
                ..case.clone()
            }],
            result,
        )
    }

    fn shrink(&self, original: &Judged, seed: u64) -> Result<Option<Judged>> {
        let started = Instant::now();
        let spinner = Progress::spinner("shrinking");
        let smaller = self.stress.shrink(self.session.runner, original, seed)?;
        drop(spinner);
        let before = original.case.input.size();
        let mut message = match &smaller {
            Some(smaller) => format!("Shrunk the input from {before} to {}", smaller.case.input.size()),
            None => format!("The input of {before} could not be shrunk"),
        };
        if process::is_interrupted() {
            message += " before the interrupt";
        } else if !self.stress.can_change_inputs() {
            message += "; a --shape or a --validator allows a smaller one";
        } else if started.elapsed() > SHRINKING_TIME {
            message += &format!(" in the {} that shrinking may take", Time(SHRINKING_TIME));
        }
        Console::Stdout.print(message)?;
        Ok(smaller)
    }

    /// `result` is that of the first case.
    fn save(&self, cases: &[Case], mut result: CaseResult) -> Result<Status> {
        let Session { problem, notes, .. } = *self.session;
        let saved = Writer::open(problem).and_then(|mut writer| {
            let merged = writer.merge(cases)?;
            writer.commit().map(|()| merged)
        });
        // The failure is shown even if it could not be saved.
        if let Ok(saved) = &saved {
            result.name.clone_from(&saved[0].case.name);
        }
        show(&result)?;
        for merged in saved? {
            let files = report::files_of(&merged.case);
            match merged.change {
                Change::AlreadyThere => Console::Stdout.print(format!("It is a case already: {files}"))?,
                _ => report::done("Saved", files)?,
            }
        }
        if self.stress.shape.is_some() && self.stress.validator.is_none() {
            notes
                .advise("the shape may allow an input that the problem does not; check this one against the statement");
        }
        Console::Stdout.print_lines(report::advice(notes))?;
        Console::Stdout.print(format!(
            "Rerun it with: {}",
            self.session.rerun.command(Action::RunCase(&result.name))
        ))?;
        Ok(Status::Failed)
    }
}

fn show(result: &CaseResult) -> Result<()> {
    let lines = failure::describe(result, Console::Stdout.width());
    Console::Stdout.print_lines([vec![Line::default()], lines, vec![Line::default()]].concat())
}
