//! Runs a program for the user to talk to: on the harness's own terminal, with no limits.

use std::fs::File;
use std::process::{Child, ExitStatus};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};

use super::interrupt::{self, Cleanup};
use super::invocation::Invocation;
use super::os;
use super::outcome::Exit;
use crate::base::files::cannot;

/// Returns how the program ended, and the status that a shell would report. It reads `stdin`, or else the harness's
/// own. `stack` is in bytes. Ctrl-C affects only the program, while a termination signal ends the harness too.
pub fn run_on_terminal(invocation: &Invocation, stdin: Option<File>, stack: u64) -> Result<(Exit, i32)> {
    let mut command = invocation.command();
    if let Some(file) = stdin {
        command.stdin(file);
    }
    os::prepare_for_terminal(&mut command, stack);

    // After a termination signal, the harness must live long enough to kill the program.
    let _running = Cleanup::after_grace_period(|| ());
    let status = interrupt::ignoring_ctrl_c(|| wait(command.spawn()?));
    let status = status.with_context(cannot("run", invocation.program.as_ref()))?;
    Ok((os::exit_of(status), os::status_for_shell(status)))
}

fn wait(mut child: Child) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if interrupt::is_interrupted() {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(5));
    }
}
