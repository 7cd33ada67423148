//! One solution on one case: against the answer, or before a referee for as many passes as it asks.

use std::fs;
use std::io::Read;

use anyhow::{Context, Result};

use super::attempt::Attempt;
use super::call::Finished;
use super::referee::Desk;
use super::result::Ruling;
use super::{Call, CaseResult, Evidence, Jury, Referee, Standing, Verdict, advice, attempt, kattis};
use crate::base::files::cannot;
use crate::base::{Note, files};
use crate::check::{self, Comparison, Rules};
use crate::compile::Program;
use crate::problem::{Case, CaseFile};
use crate::process::{Runner, Usage};
use crate::settings::{Limits, Protocol};

const NO_ANSWER: &str = "there is no answer file";

pub struct Trial<'a> {
    pub jury: &'a Jury<'a>,
    pub case: &'a Case,
    /// With the output limit that this case's answer calls for.
    pub solution: Call<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(jury: &'a Jury, program: &'a Program, case: &'a Case, mut limits: Limits) -> Self {
        let answer_size = case.answer.as_ref().map(CaseFile::size).unwrap_or_default();
        limits.output = Some(limits.output_for(answer_size));
        Self {
            jury,
            case,
            solution: Call {
                program,
                args: &[],
                limits,
            },
        }
    }

    /// `wants_evidence` is asked once the verdict is known.
    pub fn run(&self, runner: &Runner, wants_evidence: impl FnOnce(Standing) -> bool) -> Result<CaseResult> {
        let mut result = attempt::fairly(runner, |attempt| self.attempt(attempt))?;
        let standing = result.verdict.standing();
        if standing >= Standing::Fault {
            result.advice.extend(advice::on_failure(self, &result));
        }
        result.evidence = match result.evidence.take() {
            Some(evidence) if wants_evidence(standing) => evidence.complete(self.case, standing, self.jury.keep)?,
            _ => None,
        };
        Ok(result)
    }

    fn attempt(&self, attempt: &Attempt) -> Result<CaseResult> {
        let terms = &self.case.terms;
        if terms.is_missing {
            return Ok(CaseResult::new(
                self.case,
                Verdict::NoAnswer.because("the test was not generated"),
            ));
        }
        if self.jury.lacks_interactor() {
            let mut result = CaseResult::new(self.case, Verdict::NoAnswer.because("there is no interactor"));
            let advice = "the problem is interactive; `harness stub interactor` writes an interactor to fill in";
            result.advice.push(Note::on("interactive", advice.into()));
            return Ok(result);
        }
        let lacks_answer = terms.needs_answer && self.case.answer.is_none();
        match (&self.jury.interactor, &self.jury.checker) {
            (Some(_), _) if lacks_answer => Ok(CaseResult::new(self.case, Verdict::NoAnswer.because(NO_ANSWER))),
            (Some(interactor), _) => {
                self.in_passes(attempt, interactor, |desk, _| self.interact(attempt, interactor, desk))
            }
            (None, Some(checker)) if !lacks_answer && !terms.is_for_limits => {
                self.in_passes(attempt, checker, |desk, input| {
                    self.before_checker(attempt, checker, desk, input)
                })
            }
            _ => self.against_answer(attempt),
        }
    }

    pub fn rules(&self) -> Rules {
        self.case.terms.rules.unwrap_or(self.jury.settings.rules)
    }

    fn against_answer(&self, attempt: &Attempt) -> Result<CaseResult> {
        let settings = self.jury.settings;
        let rules = self.rules();
        let answer = self.case.answer.as_ref().map(CaseFile::open).transpose()?;
        let mut comparison = None;
        let finished = self
            .solution
            .solve(attempt, &settings.named_files, &self.case.input, |output| {
                comparison = answer.map(|answer| check::compare(output, answer, rules)).transpose()?;
                Ok(())
            })?;

        let mut evidence = Evidence::default();
        let mut leniency = None;
        let ruling = match (finished.fault.clone(), comparison) {
            (Some(fault), _) => fault,
            (None, None) if self.case.terms.is_for_limits => Verdict::Accepted.because("the answer is not checked"),
            (None, None) => Verdict::NoAnswer.because(NO_ANSWER),
            (None, Some(Comparison::Same(needed))) => {
                leniency = needed;
                Verdict::Accepted.because("")
            }
            (None, Some(Comparison::Layout(difference))) => {
                Verdict::Presentation.because(&evidence.difference.insert(difference).message)
            }
            (None, Some(Comparison::Wrong(difference))) => {
                Verdict::WrongAnswer.because(&evidence.difference.insert(difference).message)
            }
        };
        let mut result = self.conclude(ruling, finished, evidence);
        result
            .advice
            .extend(leniency.and_then(|leniency| advice::on_leniency(self, leniency)));
        Ok(result)
    }

    fn before_checker(
        &self,
        attempt: &Attempt,
        checker: &Referee,
        desk: &mut Desk,
        input: &CaseFile,
    ) -> Result<CaseResult> {
        let save = |output: &mut dyn Read| files::write(&desk.output(), output);
        let finished = self
            .solution
            .solve(attempt, &self.jury.settings.named_files, input, save)?;
        let mut evidence = Evidence::default();
        let ruling = match &finished.fault {
            Some(fault) => fault.clone(),
            None => checker.check(attempt, desk, &mut evidence)?,
        };
        Ok(self.conclude(ruling, finished, evidence))
    }

    /// Calls `pass` with the case's input, and then with each further one that the referee leaves.
    fn in_passes(
        &self,
        attempt: &Attempt,
        referee: &Referee,
        mut pass: impl FnMut(&mut Desk, &CaseFile) -> Result<CaseResult>,
    ) -> Result<CaseResult> {
        let mut desk = Desk::prepare(attempt.runner, self.case)?;
        let mut input = self.case.input.clone();
        let mut peak = Usage::default();
        let mut number = 1;
        loop {
            let mut result = pass(&mut desk, &input)?;
            // The limits hold for each pass by itself.
            peak = peak.max(result.usage);
            result.usage = peak;
            let is_accepted = result.verdict == Verdict::Accepted;
            if !is_accepted && number > 1 {
                result.message = format!("pass {number}: {}", result.message);
            }
            if !is_accepted || referee.protocol != Protocol::Kattis || !kattis::next_input(&desk).is_file() {
                return Ok(result);
            }
            if number >= self.jury.settings.passes {
                let role = referee.role;
                result.verdict = Verdict::JudgeError;
                result.message = format!(
                    "the {role} asked for more passes than the limit of {number}; the setting `passes` raises it"
                );
                return Ok(result);
            }
            input = CaseFile::raw(desk.input());
            fs::rename(kattis::next_input(&desk), &input.path).with_context(cannot("write", &input.path))?;
            number += 1;
        }
    }

    pub fn conclude(&self, ruling: Ruling, solution: Finished, evidence: Evidence) -> CaseResult {
        let mut result = CaseResult::new(self.case, ruling);
        if result.verdict != Verdict::Accepted {
            result.advice.extend(advice::on_what_it_did(self, &solution));
        }
        result.advice.extend(advice::on_stderr(self, &solution));
        let program = self.solution.program;
        result.usage = solution.outcome.usage;
        result.ignored_stdin = solution.ignored_stdin;
        result.evidence = Some(Box::new(Evidence {
            output: solution.output,
            stderr: solution.outcome.stderr,
            source: program
                .source_folder
                .clone()
                .map(|folder| (program.source.clone(), folder)),
            ..evidence
        }));
        result
    }
}
