//! One solution on one case: against the answer, or before a referee for as many passes as it asks.

use std::io::Read;

use anyhow::Result;

use super::attempt::{
    Attempt, {self},
};
use super::call::Call;
use super::copies::Copies;
use super::interactive::Referees;
use super::referee::Opinion;
use super::{CaseResult, Evidence, Judge, Keep, Method, Preview, Referee, Remark, Standing, Verdict, kattis, pasted};
use crate::base::files;
use crate::build::Program;
use crate::cases::{Case, CaseFile, Decoding};
use crate::check::{
    Comparison, Rules, {self},
};
use crate::process::{Runner, Usage};
use crate::settings::{Limits, Protocol};

const NO_ANSWER: &str = "there is no answer file";

pub struct CaseJudge<'a> {
    pub judge: &'a Judge,
    pub program: &'a Program,
    pub case: &'a Case,
    /// With the output limit that this case's answer calls for.
    pub limits: Limits,
}

impl<'a> CaseJudge<'a> {
    pub fn new(judge: &'a Judge, program: &'a Program, case: &'a Case, mut limits: Limits) -> Self {
        let answer_size = case.answer.as_ref().map(CaseFile::size).unwrap_or_default();
        limits.output = Some(limits.output_for(answer_size));
        Self {
            judge,
            program,
            case,
            limits,
        }
    }

    /// `wants_evidence` is asked once the verdict is known.
    pub fn result(&self, runner: &Runner, wants_evidence: impl FnOnce(Standing) -> bool) -> Result<CaseResult> {
        let mut result = attempt::fairly(runner, |attempt| self.attempt(attempt))?;
        let standing = result.verdict.standing();
        if standing >= Standing::Fault {
            let is_interactive = matches!(self.judge.method, Method::Interactor { .. });
            result.remarks.extend(pasted::remarks(self.case, is_interactive));
        }
        if result.verdict == Verdict::WrongAnswer && result.points.is_some() && self.case.terms.points.is_none() {
            result.remarks.push(Remark::NoKnownMaximum);
        }

        let is_shown_in_full = standing != Standing::Passed || self.judge.keep == Keep::Everything;
        let evidence = result.evidence.take();
        if let Some(mut evidence) = evidence
            && wants_evidence(standing)
            && (is_shown_in_full || !evidence.stderr.is_empty())
        {
            if is_shown_in_full {
                self.complete(&mut evidence, &result, runner)?;
            }
            evidence.cut_down_for(self.judge.keep);
            result.evidence = Some(evidence);
        }
        Ok(result)
    }

    /// Adds the evidence that costs something to get.
    fn complete(&self, evidence: &mut Evidence, result: &CaseResult, runner: &Runner) -> Result<()> {
        let length = self.judge.keep.preview_length();
        evidence.input = Preview::of_file(&self.case.input, length)?;
        if let Some(answer) = &self.case.answer {
            evidence.answer = Some(Preview::of_file(answer, length)?);
        }
        if let Method::Interactor { interactor, checker } = &self.judge.method
            && evidence.conversation.is_none()
        {
            let checker = checker.as_deref();
            self.record_again(runner, Referees { interactor, checker }, result, evidence)?;
        }
        Ok(())
    }

    fn attempt(&self, attempt: &Attempt) -> Result<CaseResult> {
        let lacks_answer = self.case.terms.needs_answer && self.case.answer.is_none();
        match &self.judge.method {
            Method::Checker(_) if lacks_answer => self.against_answer(attempt, Rules::default()),
            Method::Interactor { .. } if lacks_answer => Ok(CaseResult {
                verdict: Verdict::NoAnswer,
                message: NO_ANSWER.into(),
                ..CaseResult::skipped(&self.case.name)
            }),
            Method::Answer(rules) => self.against_answer(attempt, self.case.terms.rules.unwrap_or(*rules)),
            Method::Checker(checker) => self.in_passes(attempt, checker, |copies, input| {
                self.before_checker(attempt, checker, copies, input)
            }),
            Method::Interactor { interactor, checker } => {
                let checker = checker.as_deref();
                self.with_interactor(attempt, Referees { interactor, checker })
            }
        }
    }

    fn call(&self) -> Call<'_> {
        Call {
            program: self.program,
            args: &[],
            limits: self.limits,
        }
    }

    fn against_answer(&self, attempt: &Attempt, rules: Rules) -> Result<CaseResult> {
        let answer = self.case.answer.as_ref().map(CaseFile::open).transpose()?;
        let compare = |output: &mut dyn Read| match answer {
            Some(answer) => Ok(Some(check::compare(output, answer, rules)?)),
            None => Ok(None),
        };
        let (comparison, finished) = self
            .call()
            .solve(attempt, &self.judge.named_files, &self.case.input, compare)?;

        let mut evidence = Evidence::default();
        let mut leniency = None;
        let ruling = match (finished.fault.clone(), comparison.flatten()) {
            (Some(fault), _) => fault,
            (None, None) => Verdict::NoAnswer.because(NO_ANSWER),
            (None, Some(Comparison::Same(needed))) => {
                leniency = needed.filter(|needed| !self.judge.forgiven.contains(needed));
                Verdict::Accepted.because("")
            }
            (None, Some(Comparison::Layout(difference))) => {
                Verdict::Presentation.because(&evidence.difference.insert(difference).message)
            }
            (None, Some(Comparison::Wrong(difference))) => {
                Verdict::WrongAnswer.because(&evidence.difference.insert(difference).message)
            }
        };
        let mut result = CaseResult::new(self.case, ruling, finished, evidence);
        result.remarks.extend(leniency.map(Remark::Lenient));
        Ok(result)
    }

    fn before_checker(
        &self,
        attempt: &Attempt,
        checker: &Referee,
        copies: &mut Copies,
        input: &CaseFile,
    ) -> Result<CaseResult> {
        let save = |output: &mut dyn Read| files::write(&copies.output(), output);
        let (_, finished) = self.call().solve(attempt, &self.judge.named_files, input, save)?;
        let opinion = match &finished.fault {
            Some(fault) => Opinion {
                ruling: fault.clone(),
                said: Vec::new(),
            },
            None => checker.check(attempt, copies, &self.case.terms)?,
        };
        let evidence = Evidence {
            referee: opinion.said,
            ..Evidence::default()
        };
        Ok(CaseResult::new(self.case, opinion.ruling, finished, evidence))
    }

    /// Calls `pass` with the case's input, and then with each further one that the referee leaves.
    pub fn in_passes(
        &self,
        attempt: &Attempt,
        referee: &Referee,
        mut pass: impl FnMut(&mut Copies, &CaseFile) -> Result<CaseResult>,
    ) -> Result<CaseResult> {
        let mut copies = Copies::prepare(attempt.runner, self.case)?;
        let mut input = self.case.input.clone();
        let mut peak = Usage::default();
        let mut number = 1;
        loop {
            let mut result = pass(&mut copies, &input)?;
            // The limits hold for each pass by itself.
            peak = peak.max(result.usage);
            result.usage = peak;

            let is_accepted = result.verdict == Verdict::Accepted;
            if !is_accepted && number > 1 {
                result.message = format!("pass {number}: {}", result.message);
            }
            if !is_accepted || referee.protocol != Protocol::Kattis || !kattis::wants_another_pass(&copies.feedback()) {
                return Ok(result);
            }
            if number >= self.judge.passes {
                result.verdict = Verdict::JudgeError;
                result.message = format!(
                    "the {} asked for more passes than the limit of {number}; the setting `passes` raises it",
                    referee.role
                );
                return Ok(result);
            }
            kattis::take_next_input(&copies.feedback(), &copies.input())?;
            input = Decoding::Raw.file(copies.input());
            number += 1;
        }
    }
}
