//! Runs a program on one input, through its standard streams or named files, and holds it against its limits.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Result, bail};

use super::attempt::{Attempt, Doubt};
use super::result::VerdictWithReason;
use super::{Preview, Verdict, advice, attempt};
use crate::base::{Size, Time, files, text};
use crate::compile::Program;
use crate::problem::CaseFile;
use crate::process::{self, Exit, Invocation, Outcome, Process, Runner, Workspace};
use crate::settings::{FileName, Limits, NamedFiles};

/// A program, and what it is run with.
pub struct Call<'a> {
    pub program: &'a Program,
    pub args: &'a [OsString],
    pub limits: Limits,
}

/// A program that has ended.
pub struct Finished {
    pub outcome: Outcome,
    pub output: Preview,
    /// The limit that it broke, or else its crash, or else the output file that it did not write.
    pub fault: Option<VerdictWithReason>,
    /// The name of a file that it wrote in place of its output.
    pub stray_file: Option<String>,
    pub ignored_stdin: bool,
}

/// How a program that is not judged failed.
pub struct ToolFailure {
    /// With the end of its stderr.
    pub text: String,
    pub exceeded_limit: bool,
}

impl Call<'_> {
    /// Saves what a generator or a validator prints. Those use the standard streams whatever the problem does.
    pub fn capture(&self, runner: &Runner, input: Option<&CaseFile>, output: &Path) -> Result<Finished> {
        attempt::fairly(runner, |attempt| {
            let stdin = input.map(CaseFile::copy).transpose()?;
            self.run(attempt, &mut runner.workspace()?, stdin, |stdout| {
                files::write(output, stdout)
            })
        })
    }

    /// Saves what a trusted solution answers, or else says why that is no answer.
    pub fn capture_answer(
        &self,
        runner: &Runner,
        named: &NamedFiles,
        input: &CaseFile,
        answer: &Path,
    ) -> Result<Option<ToolFailure>> {
        let finished = attempt::fairly(runner, |attempt| {
            self.solve(attempt, named, input, |output| files::write(answer, output))
        })?;
        // Its empty output would pass for the answer.
        let wrote_elsewhere = finished.stray_file.as_ref().map(|name| ToolFailure {
            text: format!("it {}\n", advice::on_stray_file(name, named)),
            exceeded_limit: false,
        });
        Ok(finished.failure().or(wrote_elsewhere))
    }

    /// As `run`, with the problem's named files. `consume` is not called if the output file is of no use.
    pub(super) fn solve(
        &self,
        attempt: &Attempt,
        named: &NamedFiles,
        input: &CaseFile,
        consume: impl FnOnce(&mut dyn Read) -> Result<()>,
    ) -> Result<Finished> {
        let mut workspace = attempt.runner.workspace()?;
        let mut stdin = None;
        match &named.input {
            Some(name) => files::write(&workspace.folder().join(name.as_str()), input.open()?)?,
            None => stdin = Some(input.copy()?),
        }
        let Some(name) = &named.output else {
            let mut finished = self.run(attempt, &mut workspace, stdin, consume)?;
            if finished.output.size == 0 {
                finished.stray_file = largest_new_file(workspace.folder(), named);
            }
            return Ok(finished);
        };

        let mut finished = self.run(attempt, &mut workspace, stdin, |_| Ok(()))?;
        let written = CaseFile::raw(workspace.folder().join(name.as_str()));
        // Anything but a regular file, such as a named pipe, might never end.
        if !written.path.symlink_metadata().is_ok_and(|file| file.is_file()) {
            let instead = match largest_new_file(workspace.folder(), named) {
                Some(other) => format!(", but {}", text::escape(other)),
                None if finished.output.size > 0 => ", but printed to stdout, which is not judged".into(),
                None => String::new(),
            };
            let cause = format!("it did not write the output file {name}{instead}");
            finished.fault.get_or_insert(Verdict::WrongAnswer.because(cause));
        } else if Size(finished.output.size) <= self.limits.output() {
            finished.output = Preview::of_output(&written)?;
            finished.fault = self.fault(&finished.outcome, &finished.output);
        }
        if finished.fault.is_none() {
            consume(&mut written.open()?)?;
        }
        Ok(finished)
    }

    /// `consume` reads as much of its stdout as it likes.
    pub(super) fn run(
        &self,
        attempt: &Attempt,
        workspace: &mut Workspace,
        stdin: Option<File>,
        consume: impl FnOnce(&mut dyn Read) -> Result<()>,
    ) -> Result<Finished> {
        // Both handles have one position in the file.
        let same_stdin = stdin.as_ref().map(File::try_clone).transpose()?;
        let process = workspace.start(&self.invocation(), attempt.bounds(self.limits), stdin)?;
        let mut output = LimitedOutput {
            process,
            seen: Preview::default(),
            limit: self.limits.output(),
            has_ended: false,
        };
        consume(&mut output)?;
        // A later crash or flood outranks an early wrong answer.
        if !output.has_ended {
            io::copy(
                &mut BufReader::with_capacity(files::CHUNK, &mut output),
                &mut io::sink(),
            )?;
        }
        let outcome = output.process.wait()?;
        if outcome.held_up {
            attempt.doubt(Doubt::Likely);
        }
        let mut finished = self.assess(attempt, outcome, output.seen)?;
        if let Some(mut stdin) = same_stdin {
            finished.ignored_stdin = stdin.stream_position()? == 0 && stdin.metadata()?.len() > 0;
        }
        Ok(finished)
    }

    pub(super) fn invocation(&self) -> Invocation {
        let mut invocation = self.program.invocation.with_args(self.args);
        invocation.marks = [&self.program.crash_marks[..], &self.program.out_of_memory_marks].concat();
        invocation
    }

    /// Fails if the user's shell ended it before anything could be known.
    pub(super) fn assess(&self, attempt: &Attempt, outcome: Outcome, output: Preview) -> Result<Finished> {
        let fault = self.fault(&outcome, &output);
        let finished = Finished {
            outcome,
            output,
            fault,
            stray_file: None,
            ignored_stdin: false,
        };
        if finished.outcome.exit == Exit::ShellLimit && finished.broken_limit().is_none() {
            let source = text::path(&self.program.source);
            bail!(
                "{source} was cut short: {}\nrun the harness in a shell without it",
                process::shell_limits().unwrap_or_default()
            );
        }
        if finished.has_fault(Verdict::TimeLimit) {
            attempt.doubt_timing(&finished.outcome, self.limits);
        }
        Ok(finished)
    }

    /// The first of these that holds is the verdict.
    fn fault(&self, outcome: &Outcome, output: &Preview) -> Option<VerdictWithReason> {
        let limits = self.limits;
        let usage = outcome.usage;
        Some(if Size(usage.memory) > limits.memory {
            Verdict::MemoryLimit.because(format!("used over {} of memory", limits.memory))
        } else if Size(output.size) > limits.output() {
            Verdict::OutputLimit.because(format!("printed over {}", limits.output()))
        } else if limits.counts_stderr && Size(output.size + outcome.stderr_size) > limits.output() {
            Verdict::OutputLimit.because(format!("printed over {}, stderr included", limits.output()))
        } else if outcome.exit == Exit::FileTooLarge {
            Verdict::OutputLimit.because(format!("wrote a file of over {}", limits.output()))
        } else if Time(usage.cpu) > limits.time {
            Verdict::TimeLimit.because(format!("used over {} of CPU time", limits.time))
        } else if outcome.exit == Exit::Stalled {
            Verdict::TimeLimit.because(format!("still sleeping or waiting after {}", Time(usage.wall)))
        } else if outcome.succeeded() {
            return None;
        } else if outcome.has_any_mark(&self.program.out_of_memory_marks) {
            Verdict::MemoryLimit.because(format!("ran out of its {} of memory", limits.memory))
        } else {
            Verdict::RuntimeError.because(outcome.exit.to_string())
        })
    }
}

impl Finished {
    fn has_fault(&self, verdict: Verdict) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.verdict == verdict)
    }

    pub fn broken_limit(&self) -> Option<&VerdictWithReason> {
        let fault = self.fault.as_ref()?;
        let is_limit = matches!(
            fault.verdict,
            Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit
        );
        is_limit.then_some(fault)
    }

    pub fn failure(&self) -> Option<ToolFailure> {
        let fault = self.fault.as_ref()?;
        let lines = text::log_lines(&self.outcome.stderr);
        let last_lines = &lines[lines.len().saturating_sub(10)..];
        Some(ToolFailure {
            text: format!("{}\n{}", fault.message, text::excerpt(last_lines.join("\n"))),
            exceeded_limit: self.broken_limit().is_some(),
        })
    }
}

/// The largest file in `folder` that the harness did not put there.
fn largest_new_file(folder: &Path, named: &NamedFiles) -> Option<String> {
    let input_name = named.input.as_ref().map(FileName::as_str);
    let new = files::list(folder)
        .into_iter()
        .filter(|path| path.is_file() && Some(files::name(path)) != input_name);
    new.max_by_key(|path| files::size(path))
        .map(|path| files::name(&path).into())
}

/// A program's output, which ends, with the program, once it is over the limit.
struct LimitedOutput<'a> {
    process: Process<'a>,
    seen: Preview,
    limit: Size,
    has_ended: bool,
}

impl Read for LimitedOutput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || buffer.is_empty() {
            return Ok(0);
        }
        let length = self.process.read(buffer)?;
        self.seen.push(&buffer[..length]);
        self.has_ended = length == 0;
        if Size(self.seen.size) > self.limit {
            self.has_ended = true;
            self.process.stop();
        }
        Ok(length)
    }
}
