//! The programs of a stress test, and how each is run.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::temporary::{TemporaryCase, TemporaryCases};
use crate::base::files::cannot;
use crate::base::{Decoding, Notes, files, text};
use crate::commands::steps;
use crate::compile::{Builder, Program, Purpose};
use crate::problem::{Case, CaseFile};
use crate::process::{Exit, NATIVE_LINE_END, Runner};
use crate::report::Console;
use crate::settings::{Limits, Placeholders, Protocol};
use crate::shape::{Shape, SizeLimit};
use crate::verdict::{Call, CaseResult, Evaluator, Severity, ToolFailure};

/// The exit status with which a Kattis validator accepts.
const KATTIS_VALID: Exit = Exit::Status(42);

pub struct Stress<'a> {
    pub evaluator: Evaluator<'a>,
    pub solution: Program,
    /// The one that the user gave.
    pub shape: Option<Shape>,
    pub generator: Option<Program>,
    reference: Option<Program>,
    pub validator: Option<Program>,
    /// For the generator, the reference and the validator.
    limits: Limits,
    pub cases: TemporaryCases,
}

/// A case, and how the solution did on it.
pub struct Judged {
    pub case: TemporaryCase,
    pub result: CaseResult,
}

impl<'a> Stress<'a> {
    /// None, once that is reported, if the solution does not compile.
    pub fn build(builder: &Builder<'a>, source: &Path, shape: Option<Shape>, debug: bool) -> Result<Option<Self>> {
        let settings = builder.settings;
        let limits = settings.limits.for_reference();
        let tool = |role, path: &Option<PathBuf>, purpose| {
            path.as_ref()
                .map(|path| steps::tool(builder, role, path, purpose, limits))
                .transpose()
        };
        let generator = tool("generator", &settings.generator, Purpose::Tool)?;
        let reference = tool("reference", &settings.reference, Purpose::Reference)?;
        let validator = tool("validator", &settings.validator, Purpose::Tool)?;
        let evaluator = steps::evaluator(builder, debug)?;

        let options = evaluator.options(Purpose::Solution);
        let Some(solution) = steps::solution(builder, source, options, Console::Stdout)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            evaluator,
            solution,
            shape,
            generator,
            reference,
            validator,
            limits,
            cases: TemporaryCases::new(settings.decoding)?,
        }))
    }

    /// A line that names what is used beside the solution.
    pub fn helpers(&self) -> String {
        let named = |role, program: &Program| format!("{role} {}", text::path(&program.source));
        let mut parts = Vec::new();
        if let Some(generator) = &self.generator {
            let args = text::escape(self.evaluator.settings.generator_args.to_string());
            parts.push(format!("{} {args}", named("generator", generator)).trim_end().into());
        } else if let Some(shape) = &self.shape {
            parts.push(format!("shape {}", text::escape(shape.to_string().replace('\n', "; "))));
        }
        parts.extend(self.reference.as_ref().map(|program| named("reference", program)));
        parts.extend(self.validator.as_ref().map(|program| named("validator", program)));
        parts.join(" · ")
    }

    pub fn checks_answers(&self) -> bool {
        self.reference.is_some() || self.evaluator.settings.has_referee()
    }

    pub fn warn_of_what_cannot_be_found(&self, notes: &Notes) {
        match &self.reference {
            Some(reference) if files::is_same(&reference.source, &self.solution.source) => {
                notes.warn("the reference is the solution itself, so no wrong answer can be found");
            }
            Some(_) => {}
            None if self.evaluator.interactor.is_some() => {}
            None if self.evaluator.checker.is_some() => {
                notes.warn("there is no reference, so the checker gets empty answers");
            }
            None => notes.advise("with no --reference, answers were not checked: only crashes and limits were"),
        }
    }

    /// The inner error is a failure of the generator.
    pub fn generate(&self, runner: &Runner, seed: u64, size_limit: SizeLimit) -> Result<Result<TemporaryCase, String>> {
        let name = format!("seed {seed}");
        let Some(program) = &self.generator else {
            let shape = self.shape.as_ref().context("there is no generator and no shape")?;
            return self.cases.with_input(&name, &shape.generate(seed, size_limit)?).map(Ok);
        };
        let words = &self.evaluator.settings.generator_args;
        let mut args = words.expand(&Placeholders::from([("seed", seed.to_string().into())]), &[]);
        if !words.mentions("seed") {
            args.push(seed.to_string().into());
        }
        let case = self.cases.unwritten(&name);
        let call = Call {
            program,
            args: &args,
            limits: self.limits,
        };
        Ok(match call.capture(runner, None, &case.input.path)?.trouble() {
            Some(trouble) => {
                let generator = text::path(&program.source);
                Err(format!("the generator {generator} failed on {name}: {}", trouble.text))
            }
            None => Ok(case),
        })
    }

    /// Gives the case the reference's answer. In an interaction the reference must pass instead.
    pub fn consult_reference(&self, runner: &Runner, case: &mut TemporaryCase) -> Result<Option<ToolFailure>> {
        let Some(program) = &self.reference else {
            if !self.checks_answers() {
                case.leave_unanswered();
            }
            return Ok(None);
        };
        let trouble = if self.evaluator.interactor.is_some() {
            let result = self.evaluator.one_case(runner, program, self.limits, case)?;
            (result.verdict.severity() == Severity::Fault).then_some(ToolFailure {
                text: result.message,
                exceeded_limit: false,
            })
        } else {
            let answer = case.add_answer();
            let call = Call {
                program,
                args: &[],
                limits: self.limits,
            };
            call.capture_answer(runner, &self.evaluator.settings.named_files, &case.input, &answer.path)?
        };
        Ok(trouble.map(|trouble| ToolFailure {
            text: format!("the reference {} failed: {}", text::path(&program.source), trouble.text),
            ..trouble
        }))
    }

    pub fn judge_solution(&self, runner: &Runner, case: &Case) -> Result<CaseResult> {
        self.evaluator
            .one_case(runner, &self.solution, self.evaluator.limits, case)
    }

    /// The validator's objection, if there is a validator and it has one.
    pub fn validate(&self, runner: &Runner, input: &CaseFile) -> Result<Option<String>> {
        let Some(program) = &self.validator else {
            return Ok(None);
        };
        let settings = self.evaluator.settings;
        let mut spare = self.cases.unwritten("validation");
        let output = spare.add_answer();
        let mut input = input.clone();
        // testlib refuses any line end but the system's own.
        if NATIVE_LINE_END != "\n" && settings.protocol == Protocol::Testlib && input.decoding == Decoding::Text {
            let converted = CaseFile::raw(&spare.input.path);
            change_line_ends(&input, &converted, NATIVE_LINE_END)?;
            input = converted;
        }
        let call = Call {
            program,
            args: &settings.validator_args.expand(&Placeholders::new(), &[]),
            limits: self.limits,
        };
        let finished = call.capture(runner, Some(&input), &output.path)?;
        if finished.outcome.exit == KATTIS_VALID {
            return Ok(None);
        }
        Ok(finished.trouble().map(|trouble| trouble.text))
    }
}

fn change_line_ends(from: &CaseFile, to: &CaseFile, line_end: &str) -> Result<()> {
    let mut reader = BufReader::new(from.open()?);
    let mut writer = BufWriter::new(fs_err::File::create(&to.path)?);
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
        let from = CaseFile::new(folder.path().join("from"), Decoding::Text);
        let to = CaseFile::raw(folder.path().join("to"));
        fs::write(&from.path, "1\n\n2\r\n3").unwrap();
        change_line_ends(&from, &to, "\r\n").unwrap();
        assert_eq!(fs::read_to_string(&to.path).unwrap(), "1\r\n\r\n2\r\n3");
    }
}
