//! Runs a program on one input, through its standard streams or through named files.

use std::ffi::OsString;
use std::fs::{
    File, {self},
};
use std::io::Read;

use anyhow::{Context, Result};

use super::attempt::{
    Attempt, Doubt, {self},
};
use super::output::Output;
use super::stray::StrayFile;
use super::{Finished, Preview, Verdict};
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::build::Program;
use crate::cases::{CaseFile, Decoding};
use crate::process::{Outcome, Workspace};
use crate::settings::{Limits, NamedFiles};

/// A program, and what it is run with.
pub struct Call<'a> {
    pub program: &'a Program,
    pub args: &'a [OsString],
    pub limits: Limits,
}

impl Call<'_> {
    /// `consume` reads as much of its stdout as it likes.
    pub fn run<T>(
        &self,
        attempt: &Attempt,
        workspace: &mut Workspace,
        stdin: Option<File>,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<(T, Finished)> {
        let output = self.start(attempt, workspace, stdin)?;
        let (consumed, outcome, printed) = finish(attempt, output, consume)?;
        Ok((consumed, attempt.assess(self.program, self.limits, outcome, printed)?))
    }

    /// As `run`, with the problem's named files. `consume` is not called if there is no output.
    pub fn solve<T>(
        &self,
        attempt: &Attempt,
        named: &NamedFiles,
        input: &CaseFile,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<(Option<T>, Finished)> {
        let mut workspace = attempt.runner.workspace()?;
        let stdin = match &named.input {
            Some(name) => {
                files::write(&workspace.folder().join(name.as_str()), input.open()?)?;
                None
            }
            None => Some(input.copy()?),
        };
        if let Some(name) = &named.output {
            let (consumed, mut finished) = self.run_to_file(attempt, &mut workspace, stdin, name.as_str(), consume)?;
            if consumed.is_none() && finished.fault.is_none() {
                let cause = why_no_file(name.as_str(), &finished, StrayFile::find(workspace.folder(), named));
                finished.fault = Some(Verdict::WrongAnswer.because(cause));
            }
            return Ok((consumed, finished));
        }
        let (consumed, mut finished) = self.run(attempt, &mut workspace, stdin, consume)?;
        if finished.output.size == 0 {
            finished.stray_file = StrayFile::find(workspace.folder(), named);
        }
        Ok((Some(consumed), finished))
    }

    fn run_to_file<T>(
        &self,
        attempt: &Attempt,
        workspace: &mut Workspace,
        stdin: Option<File>,
        name: &str,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<(Option<T>, Finished)> {
        let output = self.start(attempt, workspace, stdin)?;
        let ((), outcome, printed) = finish(attempt, output, |_| Ok(()))?;

        let written = Decoding::Raw.file(workspace.folder().join(name));
        // Anything but a regular file, such as a named pipe, might never end.
        let is_written = fs::symlink_metadata(&written.path).is_ok_and(|file| file.is_file());
        let has_flooded_stdout = Size(printed.size) > self.output_limit();
        if !is_written || has_flooded_stdout {
            return Ok((None, attempt.assess(self.program, self.limits, outcome, printed)?));
        }
        let finished = attempt.assess(self.program, self.limits, outcome, Preview::of_output(&written)?)?;
        if finished.fault.is_some() {
            return Ok((None, finished));
        }
        let mut file = File::open(&written.path).with_context(cannot("read", &written.path))?;
        Ok((Some(consume(&mut file)?), finished))
    }

    fn start<'w>(&self, attempt: &Attempt, workspace: &'w mut Workspace, stdin: Option<File>) -> Result<Output<'w>> {
        let invocation = attempt::invocation(self.program, self.args);
        let process = workspace.start(&invocation, attempt.bounds(self.limits), stdin)?;
        Ok(Output::new(process, self.output_limit()))
    }

    fn output_limit(&self) -> Size {
        self.limits.output_for(Size(0))
    }
}

fn finish<T>(
    attempt: &Attempt,
    mut output: Output,
    consume: impl FnOnce(&mut dyn Read) -> Result<T>,
) -> Result<(T, Outcome, Preview)> {
    let consumed = consume(&mut output)?;
    let (outcome, printed) = output.finish()?;
    if outcome.held_up {
        attempt.doubt(Doubt::Likely);
    }
    Ok((consumed, outcome, printed))
}

fn why_no_file(name: &str, finished: &Finished, stray_file: Option<StrayFile>) -> String {
    let missing = format!("it did not write the output file {}", text::escape(name));
    match stray_file {
        Some(other) => format!("{missing}, but {}", text::escape(other.name)),
        None if finished.output.size > 0 => format!("{missing}, but printed to stdout, which is not judged"),
        None => missing,
    }
}
