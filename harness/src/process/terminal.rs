//! Runs a program for the user to talk to: on the harness's own terminal, with no limits.

use std::fs::File;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};

use super::interrupt::{self, Cleanup};
use super::{Exit, Invocation, hide_locale, os};
use crate::base::files::cannot;

/// The program reads `stdin`, or else what the harness would. `stack` is in bytes. Ctrl-C is the program's alone,
/// while a termination signal ends both. Beside the exit it gives the status as a shell would.
pub fn run_on_terminal(what: &Invocation, stdin: Option<File>, stack: u64) -> Result<(Exit, i32)> {
    let mut command = Command::new(&what.program);
    hide_locale(&mut command);
    command.args(&what.args).envs(&what.env);
    if let Some(folder) = &what.folder {
        command.current_dir(folder);
    }
    if let Some(file) = stdin {
        command.stdin(file);
    }
    os::prepare_for_terminal(&mut command, stack);

    // Makes a termination signal wait until the program has been ended.
    let _running = Cleanup::as_last_resort(|| ());
    let status = interrupt::lending_keyboard(|| wait(command.spawn()?));
    let status = status.with_context(cannot("run", what.program.as_ref()))?;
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
