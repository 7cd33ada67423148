//! The programs of a stress test, and how each is run.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::temporary::{TemporaryCase, TemporaryCases};
use crate::base::files::cannot;
use crate::base::{Decoding, files, text};
use crate::commands::steps;
use crate::compile::{Builder, Program, Purpose};
use crate::problem::{Case, CaseFile};
use crate::process::{Exit, NATIVE_LINE_END, Runner};
use crate::report::{self, Console, build_log};
use crate::settings::{Limits, Placeholders, Protocol};
use crate::verdict::{Call, CaseResult, Jury, Standing};

/// The exit status with which a Kattis validator accepts.
const KATTIS_VALID: Exit = Exit::Status(42);

pub struct Stress<'a> {
    pub jury: Jury<'a>,
    pub solution: Program,
    generator: Program,
    reference: Option<Program>,
    pub validator: Option<Program>,
    /// For the generator, the reference and the validator.
    limits: Limits,
    pub cases: TemporaryCases,
}

/// How a program other than the solution failed, in words for the user.
pub type Trouble = String;

impl<'a> Stress<'a> {
    /// None, once that is reported, if the solution does not compile.
    pub fn build(builder: &Builder<'a>, source: &Path, debug: bool) -> Result<Option<Self>> {
        let Builder { settings, notes, .. } = builder;
        let limits = settings.limits.for_reference();
        let tool = |role, path: &Option<PathBuf>, purpose| {
            path.as_ref()
                .map(|path| steps::tool(builder, role, path, purpose, limits))
                .transpose()
        };
        let missing = |role| format!("stress needs a {role}: give --{role} FILE, or set `{role}` in problem.toml");

        let generator = tool("generator", &settings.generator, Purpose::Tool)?.with_context(|| missing("generator"))?;
        match &settings.reference {
            Some(reference) if files::is_same(reference, source) => {
                notes.warn("the reference is the solution itself, so no wrong answer can be found");
            }
            Some(_) => {}
            None if settings.interactor.is_some() => {}
            None if settings.checker.is_some() => {
                notes.warn("there is no reference, so the checker gets empty answers")
            }
            None => bail!(missing("reference")),
        }
        let reference = tool("reference", &settings.reference, Purpose::Reference)?;
        let validator = tool("validator", &settings.validator, Purpose::Tool)?;
        let jury = steps::jury(builder, debug)?;

        let build = steps::build(builder, source, jury.options(Purpose::Solution))?;
        let Some(solution) = build.program else {
            Console::Stdout.print_lines(&build_log::news(&build, Console::Stdout))?;
            Console::Stdout.print(report::did_not_build(source))?;
            return Ok(None);
        };
        Ok(Some(Self {
            jury,
            solution,
            generator,
            reference,
            validator,
            limits,
            cases: TemporaryCases::new(settings.decoding)?,
        }))
    }

    /// A line that names the programs beside the solution.
    pub fn helpers(&self) -> String {
        let mut line = format!("generator {}", text::path(&self.generator.source));
        let args = &self.jury.settings.generator_args;
        if !args.is_empty() {
            line += &format!(" {}", text::escape(args.to_string()));
        }
        for (role, program) in [("reference", &self.reference), ("validator", &self.validator)] {
            line.extend(
                program
                    .as_ref()
                    .map(|program| format!(" · {role} {}", text::path(&program.source))),
            );
        }
        line
    }

    pub fn generate(&self, runner: &Runner, seed: u64) -> Result<Result<TemporaryCase, Trouble>> {
        let words = &self.jury.settings.generator_args;
        let mut args = words.expand(&Placeholders::from([("seed", seed.to_string().into())]), &[]);
        if !words.mentions("seed") {
            args.push(seed.to_string().into());
        }
        let case = self.cases.unwritten(&format!("seed {seed}"));
        let call = Call {
            program: &self.generator,
            args: &args,
            limits: self.limits,
        };
        Ok(match call.capture(runner, None, &case.input.path)?.trouble() {
            Some(trouble) => Err(format!(
                "the generator {} failed on seed {seed}: {trouble}",
                text::path(&self.generator.source)
            )),
            None => Ok(case),
        })
    }

    /// Gives the case the reference's answer. In an interaction the reference must pass instead.
    pub fn consult_reference(&self, runner: &Runner, case: &mut TemporaryCase) -> Result<Option<Trouble>> {
        let Some(program) = &self.reference else {
            return Ok(None);
        };
        let trouble = if self.jury.interactor.is_some() {
            let result = self.jury.one_case(runner, program, self.limits, case)?;
            (result.verdict.standing() == Standing::Fault).then_some(result.message)
        } else {
            let answer = case.add_answer();
            let call = Call {
                program,
                args: &[],
                limits: self.limits,
            };
            call.capture_answer(runner, &self.jury.settings.named_files, &case.input, &answer.path)?
        };
        Ok(trouble.map(|trouble| format!("the reference {} failed: {trouble}", text::path(&program.source))))
    }

    pub fn judge_solution(&self, runner: &Runner, case: &Case) -> Result<CaseResult> {
        self.jury.one_case(runner, &self.solution, self.jury.limits, case)
    }

    /// The validator's objection, if there is a validator and it has one.
    pub fn validate(&self, runner: &Runner, input: &CaseFile) -> Result<Option<Trouble>> {
        let Some(program) = &self.validator else {
            return Ok(None);
        };
        let settings = self.jury.settings;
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
        let from = CaseFile::new(folder.path().join("from"), Decoding::Text);
        let to = CaseFile::raw(folder.path().join("to"));
        fs::write(&from.path, "1\n\n2\r\n3").unwrap();
        change_line_ends(&from, &to, "\r\n").unwrap();
        assert_eq!(fs::read_to_string(&to.path).unwrap(), "1\r\n\r\n2\r\n3");
    }
}
