//! A program that has ended, and the limit that it broke.

use anyhow::{Result, bail};

use super::stray::StrayFile;
use super::{Preview, Ruling, Verdict};
use crate::base::{Size, Time, text};
use crate::build::Program;
use crate::process;
use crate::process::{Exit, Outcome};
use crate::settings::Limits;

pub struct Finished {
    pub outcome: Outcome,
    pub output: Preview,
    /// The limit that it broke, or else its crash, or else the output file that it did not write.
    pub fault: Option<Ruling>,
    /// A file that it wrote, if it printed nothing.
    pub(super) stray_file: Option<StrayFile>,
}

impl Finished {
    /// Fails if the user's shell ended it before anything could be known.
    pub(super) fn new(program: &Program, limits: Limits, mut outcome: Outcome, output: Preview) -> Result<Self> {
        outcome.stderr = program.script.with_own_paths(outcome.stderr);
        let mut fault = broken_limit(limits, &outcome, Size(output.size));
        if fault.is_none() && outcome.exit == Exit::ShellLimit {
            let hint = process::shell_limits().unwrap_or_default();
            bail!(
                "{} was cut short: {hint}\nrun the harness in a shell without it",
                text::path(&program.source)
            );
        }
        if fault.is_none() && !outcome.succeeded() {
            fault = Some(failure(program, limits, &outcome));
        }
        Ok(Self {
            outcome,
            output,
            fault,
            stray_file: None,
        })
    }

    pub fn has_fault(&self, verdict: Verdict) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.verdict == verdict)
    }

    pub fn broken_limit(&self) -> Option<&Ruling> {
        let fault = self.fault.as_ref()?;
        let is_limit = matches!(
            fault.verdict,
            Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit
        );
        is_limit.then_some(fault)
    }

    /// How it failed, if it did, with the end of its stderr.
    pub fn trouble(&self) -> Option<String> {
        let fault = self.fault.as_ref()?;
        let lines = text::log_lines(&self.outcome.stderr);
        let last_lines = &lines[lines.len().saturating_sub(10)..];
        Some(format!("{}\n{}", fault.message, text::excerpt(last_lines.join("\n"))))
    }
}

fn broken_limit(limits: Limits, outcome: &Outcome, printed: Size) -> Option<Ruling> {
    let usage = outcome.usage;
    let output_limit = limits.output_for(Size(0));
    if Size(usage.memory) > limits.memory {
        Some(Verdict::MemoryLimit.because(format!("used over {} of memory", limits.memory)))
    } else if printed > output_limit {
        Some(Verdict::OutputLimit.because(format!("printed over {output_limit}")))
    } else if outcome.exit == Exit::FileTooLarge {
        Some(Verdict::OutputLimit.because(format!("wrote a file of over {output_limit}")))
    } else if Time(usage.cpu) > limits.time {
        Some(Verdict::TimeLimit.because(format!("used over {} of CPU time", limits.time)))
    } else if outcome.exit == Exit::Stalled {
        Some(Verdict::TimeLimit.because(format!("still sleeping or waiting after {}", Time(usage.wall))))
    } else {
        None
    }
}

fn failure(program: &Program, limits: Limits, outcome: &Outcome) -> Ruling {
    let ruling = if outcome.has_any_mark(&program.out_of_memory_marks) {
        Verdict::MemoryLimit.because(format!("ran out of its {} of memory", limits.memory))
    } else {
        Verdict::RuntimeError.because(outcome.exit.to_string())
    };
    match process::shell_limits() {
        Some(hint) => ruling.adding(&hint),
        None => ruling,
    }
}
