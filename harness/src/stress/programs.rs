//! The programs of a stress test, and how each is run.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, BufWriter, Write};

use anyhow::{Context, Result};

use super::{TemporaryCase, TemporaryCases};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::build::Program;
use crate::cases::{Case, CaseFile, Decoding};
use crate::judge::{
    CaseResult, Judge, Method, Standing, {self},
};
use crate::language::{Values, Words};
use crate::process::{Exit, Runner};
use crate::settings::Limits;

/// The exit status with which a Kattis validator accepts.
const KATTIS_VALID: Exit = Exit::Status(42);

pub struct Stress {
    pub judge: Judge,
    pub solution: Program,
    pub generator: Generator,
    pub reference: Option<Program>,
    pub validator: Option<Validator>,
    /// For the generator, the reference and the validator.
    pub limits: Limits,
    pub cases: TemporaryCases,
}

pub struct Generator {
    pub program: Program,
    pub args: Words,
}

pub struct Validator {
    pub program: Program,
    pub args: Words,
    /// testlib refuses any but the system's own.
    pub line_end: &'static str,
}

/// How a program other than the solution failed, in words for the user.
pub type Trouble = String;

impl Generator {
    fn args_for(&self, seed: u64) -> Vec<OsString> {
        let seed = OsString::from(seed.to_string());
        let mut args = self.args.expand(&Values::from([("seed", seed.clone())]), &[]);
        if !self.args.mentions("seed") {
            args.push(seed);
        }
        args
    }
}

impl Stress {
    pub(super) fn generate(&self, runner: &Runner, seed: u64) -> Result<Result<TemporaryCase, Trouble>> {
        let case = self.cases.unwritten(&format!("seed {seed}"));
        let program = &self.generator.program;
        let args = self.generator.args_for(seed);
        let finished = judge::capture(runner, program, &args, self.limits, None, &case.input.path)?;
        let Some(trouble) = finished.trouble() else {
            return Ok(Ok(case));
        };
        let generator = text::path(&program.source);
        Ok(Err(format!(
            "the generator {generator} failed on seed {seed}: {trouble}"
        )))
    }

    /// Gives the case the reference's answer. In an interaction the reference must pass instead.
    pub(super) fn consult_reference(&self, runner: &Runner, case: &mut TemporaryCase) -> Result<Option<Trouble>> {
        let Some(reference) = &self.reference else {
            return Ok(None);
        };
        let trouble = if matches!(self.judge.method, Method::Interactor { .. }) {
            let result = self.judge.one_case(runner, reference, self.limits, case)?;
            (result.verdict.standing() == Standing::Fault).then_some(result.message)
        } else {
            let answer = case.add_answer();
            let named_files = &self.judge.named_files;
            judge::capture_answer(runner, reference, self.limits, named_files, &case.input, &answer.path)?.trouble()
        };
        let reference = text::path(&reference.source);
        Ok(trouble.map(|trouble| format!("the reference {reference} failed: {trouble}")))
    }

    pub(super) fn judge_solution(&self, runner: &Runner, case: &Case) -> Result<CaseResult> {
        self.judge.one_case(runner, &self.solution, self.judge.limits, case)
    }

    /// The validator's objection, if there is a validator and it has one.
    pub(super) fn validate(&self, runner: &Runner, input: &CaseFile) -> Result<Option<Trouble>> {
        let Some(validator) = &self.validator else {
            return Ok(None);
        };
        let mut spare = self.cases.unwritten("validation");
        let output = spare.add_answer();
        let input = if validator.line_end == "\n" || input.decoding == Decoding::Raw {
            input.clone()
        } else {
            let converted = Decoding::Raw.file(&spare.input.path);
            change_line_ends(input, &converted, validator.line_end)?;
            converted
        };
        let args = validator.args.expand(&Values::new(), &[]);
        let finished = judge::capture(
            runner,
            &validator.program,
            &args,
            self.limits,
            Some(&input),
            &output.path,
        )?;
        if finished.outcome.exit == KATTIS_VALID {
            return Ok(None);
        }
        Ok(finished.trouble())
    }
}

fn change_line_ends(from: &CaseFile, to: &CaseFile, line_end: &str) -> Result<()> {
    let mut reader = BufReader::new(from.open()?);
    let mut writer = BufWriter::new(files::create(&to.path)?);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if line.pop_if(|byte| *byte == b'\n').is_some() {
            line.extend(line_end.bytes());
        }
        writer.write_all(&line).with_context(cannot("write", &to.path))?;
        line.clear();
    }
    writer.flush().with_context(cannot("write", &to.path))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn line_ends_are_changed_and_none_is_added() {
        let folder = tempfile::tempdir().unwrap();
        let from = Decoding::Text.file(folder.path().join("from"));
        let to = Decoding::Raw.file(folder.path().join("to"));
        fs::write(&from.path, "1\n\n2\r\n3").unwrap();
        change_line_ends(&from, &to, "\r\n").unwrap();
        assert_eq!(fs::read_to_string(&to.path).unwrap(), "1\r\n\r\n2\r\n3");
    }
}
