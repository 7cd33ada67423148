//! One solution on one case: against the answer, or before a referee for as many passes as it asks.

use std::io::Read;

use anyhow::Result;

use super::attempt::Attempt;
use super::call::Finished;
use super::referee::CheckerDir;
use super::result::VerdictWithReason;
use super::{Call, CaseResult, Evaluator, FailureDetails, Referee, Severity, Verdict, advice, attempt, kattis};
use crate::base::{Note, files};
use crate::check::{self, Comparison, Rules};
use crate::compile::Program;
use crate::problem::{Case, CaseFile};
use crate::process::{Runner, Usage};
use crate::settings::{Limits, Protocol};

const NO_ANSWER: &str = "there is no answer file";

pub struct CaseRun<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub case: &'a Case,
    /// With the output limit that this case's answer calls for.
    pub solution: Call<'a>,
}

impl<'a> CaseRun<'a> {
    pub fn new(evaluator: &'a Evaluator, program: &'a Program, case: &'a Case, mut limits: Limits) -> Self {
        let answer_size = case.answer.as_ref().map(CaseFile::size).unwrap_or_default();
        limits.output = Some(limits.output_for(answer_size));
        Self {
            evaluator,
            case,
            solution: Call {
                program,
                args: &[],
                limits,
            },
        }
    }

    /// `wants_details` is asked once the verdict is known.
    pub fn run(&self, runner: &Runner, wants_details: impl FnOnce(Severity) -> bool) -> Result<CaseResult> {
        let mut result = attempt::fairly(runner, |attempt| self.attempt(attempt))?;
        let severity = result.verdict.severity();
        if severity >= Severity::Failed {
            result.advice.extend(advice::on_failure(self, &result));
        }
        result.details = match result.details.take() {
            Some(details) if wants_details(severity) => details.complete(self.case, severity, self.evaluator.keep)?,
            _ => None,
        };
        Ok(result)
    }

    fn attempt(&self, attempt: &Attempt) -> Result<CaseResult> {
        let options = &self.case.options;
        if options.is_missing {
            return Ok(CaseResult::new(
                self.case,
                Verdict::NoAnswer.because("the test was not generated"),
            ));
        }
        if self.evaluator.lacks_interactor() {
            let mut result = CaseResult::new(self.case, Verdict::NoAnswer.because("there is no interactor"));
            let advice = "the problem is interactive; `harness stub interactor` writes an interactor to fill in";
            result.advice.push(Note::on("interactive", advice.into()));
            return Ok(result);
        }
        let lacks_answer = options.needs_answer && self.case.answer.is_none();
        match (&self.evaluator.interactor, &self.evaluator.checker) {
            (Some(_), _) if lacks_answer => Ok(CaseResult::new(self.case, Verdict::NoAnswer.because(NO_ANSWER))),
            (Some(interactor), _) => {
                self.in_passes(attempt, interactor, |dir, _| self.interact(attempt, interactor, dir))
            }
            (None, Some(checker)) if !lacks_answer && !self.case.limits_only => {
                self.in_passes(attempt, checker, |dir, input| {
                    self.before_checker(attempt, checker, dir, input)
                })
            }
            _ => self.against_answer(attempt),
        }
    }

    pub fn rules(&self) -> Rules {
        self.case.options.rules.unwrap_or(self.evaluator.settings.rules())
    }

    fn against_answer(&self, attempt: &Attempt) -> Result<CaseResult> {
        let settings = self.evaluator.settings;
        let rules = self.rules();
        let answer = self.case.answer.as_ref().map(CaseFile::open).transpose()?;
        let mut comparison = None;
        let finished = self
            .solution
            .solve(attempt, &settings.named_files(), &self.case.input, |output| {
                comparison = answer.map(|answer| check::compare(output, answer, rules)).transpose()?;
                Ok(())
            })?;

        let mut details = FailureDetails::default();
        let mut leniency = None;
        let verdict_with_reason = match (finished.fault.clone(), comparison) {
            (Some(fault), _) => fault,
            (None, None) if self.case.limits_only => Verdict::Accepted.because("the answer is not checked"),
            (None, None) => Verdict::NoAnswer.because(NO_ANSWER),
            (None, Some(Comparison::Same(needed))) => {
                leniency = needed;
                Verdict::Accepted.because("")
            }
            (None, Some(Comparison::Layout(difference))) => {
                Verdict::Presentation.because(&details.difference.insert(difference).message)
            }
            (None, Some(Comparison::Wrong(difference))) => {
                Verdict::WrongAnswer.because(&details.difference.insert(difference).message)
            }
        };
        let mut result = self.conclude(verdict_with_reason, finished, details);
        result
            .advice
            .extend(leniency.and_then(|leniency| advice::on_leniency(self, leniency)));
        Ok(result)
    }

    fn before_checker(
        &self,
        attempt: &Attempt,
        checker: &Referee,
        dir: &mut CheckerDir,
        input: &CaseFile,
    ) -> Result<CaseResult> {
        let save = |output: &mut dyn Read| files::write(&dir.output(), output);
        let finished = self
            .solution
            .solve(attempt, &self.evaluator.settings.named_files(), input, save)?;
        let mut details = FailureDetails::default();
        let verdict_with_reason = match &finished.fault {
            Some(fault) => fault.clone(),
            None => checker.check(attempt, dir, &mut details)?,
        };
        Ok(self.conclude(verdict_with_reason, finished, details))
    }

    /// Calls `pass` with the case's input, and then with each further one that the referee leaves.
    fn in_passes(
        &self,
        attempt: &Attempt,
        referee: &Referee,
        mut pass: impl FnMut(&mut CheckerDir, &CaseFile) -> Result<CaseResult>,
    ) -> Result<CaseResult> {
        let mut dir = CheckerDir::prepare(attempt.runner, self.case)?;
        let mut input = self.case.input.clone();
        let mut peak = Usage::default();
        let mut number = 1;
        loop {
            let mut result = pass(&mut dir, &input)?;
            // The limits hold for each pass by itself.
            peak = peak.max(result.usage);
            result.usage = peak;
            let is_accepted = result.verdict == Verdict::Accepted;
            if !is_accepted && number > 1 {
                result.message = format!("pass {number}: {}", result.message);
            }
            if !is_accepted || referee.protocol != Protocol::Kattis || !kattis::next_input(&dir).is_file() {
                return Ok(result);
            }
            if number >= self.evaluator.settings.passes {
                let role = referee.role;
                result.verdict = Verdict::JudgeError;
                result.message = format!(
                    "the {role} asked for more passes than the limit of {number}; the setting `passes` raises it"
                );
                return Ok(result);
            }
            input = CaseFile::raw(dir.input());
            fs_err::rename(kattis::next_input(&dir), &input.path)?;
            number += 1;
        }
    }

    pub fn conclude(
        &self,
        verdict_with_reason: VerdictWithReason,
        solution: Finished,
        details: FailureDetails,
    ) -> CaseResult {
        let mut result = CaseResult::new(self.case, verdict_with_reason);
        if result.verdict != Verdict::Accepted {
            result.advice.extend(advice::on_what_it_did(self, &solution));
        }
        result.advice.extend(advice::on_stderr(self, &solution));
        let program = self.solution.program;
        result.usage = solution.outcome.usage;
        result.ignored_stdin = solution.ignored_stdin;
        result.details = Some(Box::new(FailureDetails {
            output: solution.output,
            stderr: solution.outcome.stderr,
            source: program
                .source_folder
                .clone()
                .map(|folder| (program.source.clone(), folder)),
            ..details
        }));
        result
    }
}
