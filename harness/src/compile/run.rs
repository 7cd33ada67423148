//! Runs a compiler or another build tool under limits.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::base::{Size, text};
use crate::process::{Bounds, Exit, Invocation, Outcome, Runner};

pub const COMPILER_BOUNDS: Bounds = Bounds {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(300),
    memory: Size::gib(4).0,
    stack: Size::mib(8).0,
    file: Size::gib(1).0,
    sample_interval: Duration::from_millis(100),
};
const MAX_LOG: Size = Size::kib(256);
const MAX_STDOUT: Size = Size::mib(256);

/// Runs a tool in `folder`, and returns the start of all that it printed.
pub fn for_log(command: &Invocation, folder: &Path, runner: &Runner) -> Result<(Exit, String)> {
    let mut command = command.clone();
    command.merge_stderr = true;
    let (outcome, log) = run(command, folder, COMPILER_BOUNDS, MAX_LOG, runner)?;
    Ok((outcome.exit, text::lossless(&log)))
}

/// Runs a tool in `folder`, and returns its stdout apart from its stderr.
pub fn for_stdout(command: Invocation, folder: &Path, bounds: Bounds, runner: &Runner) -> Result<(Outcome, Vec<u8>)> {
    run(command, folder, bounds, MAX_STDOUT, runner)
}

fn run(
    mut command: Invocation,
    folder: &Path,
    bounds: Bounds,
    max_stdout: Size,
    runner: &Runner,
) -> Result<(Outcome, Vec<u8>)> {
    let mut workspace = runner.workspace()?;
    command.folder = Some(folder.into());
    let mut process = workspace.start(&command, bounds, None)?;
    let mut stdout = Vec::new();
    process.by_ref().take(max_stdout.0).read_to_end(&mut stdout)?;
    io::copy(&mut process, &mut io::sink())?;
    let outcome = process.wait()?;
    ensure!(
        !outcome.starved(),
        "the machine is too busy to run {}",
        text::path(command.program)
    );
    Ok((outcome, stdout))
}
