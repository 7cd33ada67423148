//! Runs programs that are not on trial themselves, and saves what they print.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::attempt::fairly;
use super::call::Call;
use super::{Finished, Verdict};
use crate::base::files;
use crate::build::Program;
use crate::cases::CaseFile;
use crate::process::Runner;
use crate::settings::{Limits, NamedFiles};

/// For a generator or a validator, which use the standard streams whatever the problem does.
pub fn capture(
    runner: &Runner,
    program: &Program,
    args: &[OsString],
    limits: Limits,
    input: Option<&CaseFile>,
    output: &Path,
) -> Result<Finished> {
    let call = Call { program, args, limits };
    fairly(runner, |attempt| {
        let stdin = input.map(CaseFile::copy).transpose()?;
        let mut workspace = runner.workspace()?;
        let (_, finished) = call.run(attempt, &mut workspace, stdin, |stdout| files::write(output, stdout))?;
        Ok(finished)
    })
}

/// For a trusted solution. `answer` is of use only if the result has no `trouble`.
pub fn capture_answer(
    runner: &Runner,
    program: &Program,
    limits: Limits,
    named_files: &NamedFiles,
    input: &CaseFile,
    answer: &Path,
) -> Result<Finished> {
    let call = Call {
        program,
        args: &[],
        limits,
    };
    let (_, mut finished) = fairly(runner, |attempt| {
        call.solve(attempt, named_files, input, |output| files::write(answer, output))
    })?;
    // Its empty output would pass for the answer.
    if let (None, Some(file)) = (&finished.fault, &finished.stray_file) {
        finished.fault = Some(Verdict::WrongAnswer.because(format!("it {}", file.advice())));
    }
    Ok(finished)
}
