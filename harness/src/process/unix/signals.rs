//! Signals: those that interrupt the harness, and those that end a program.

use std::os::unix::process::ExitStatusExt;
use std::process::{self, ExitStatus};
use std::{io, mem, ptr, thread};

use libc::{SIGABRT, SIGBUS, SIGCHLD, SIGFPE, SIGHUP, SIGINT, SIGQUIT, SIGSEGV, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use crate::process::outcome::Exit;

pub const INTERRUPTS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// Makes a signal harmless without `SIG_IGN`, which programs would inherit.
pub fn catch_and_ignore(signal: i32) -> io::Result<()> {
    // SAFETY: an action that does nothing is safe in a signal handler.
    unsafe { low_level::register(signal, || ()) }.map(drop)
}

pub fn prepare() -> io::Result<()> {
    if is_ignored(SIGCHLD) {
        // Otherwise a child's exit status would be thrown away.
        catch_and_ignore(SIGCHLD)?;
    }
    // Under `ulimit -f`, a write then fails with an error that can be reported.
    catch_and_ignore(SIGXFSZ)
}

/// On an interrupt, calls `record` at once with the signal and whether it can come from the keyboard, and then
/// `react` on another thread. `record` must be safe in a signal handler.
pub fn on_interrupt(record: fn(i32, bool), react: fn()) -> io::Result<()> {
    let mut wanted = INTERRUPTS.to_vec();
    // Under `nohup` a closed terminal must not end the run.
    if is_ignored(SIGHUP) {
        wanted.retain(|&signal| signal != SIGHUP);
    }
    for &signal in &wanted {
        let is_from_keyboard = matches!(signal, SIGINT | SIGQUIT);
        // SAFETY: the one caller's `record` only loads and stores atomics.
        unsafe { low_level::register(signal, move || record(signal, is_from_keyboard)) }?;
    }
    let mut signals = Signals::new(wanted)?;
    thread::Builder::new().spawn(move || {
        for _ in signals.forever() {
            react();
        }
    })?;
    Ok(())
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Does what Ctrl-C would, for a terminal in raw mode.
pub fn press_ctrl_c() {
    let _ = low_level::raise(SIGINT);
}

/// Does what Ctrl-Z would, to `cargo run` as well, and returns once the job is resumed.
pub fn suspend() {
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

/// Whether the terminal on stdin can be read and set without the harness being stopped for it.
pub fn is_in_foreground() -> bool {
    // SAFETY: neither call takes a pointer, and a bad descriptor only gives -1.
    unsafe { libc::tcgetpgrp(libc::STDIN_FILENO) == libc::getpgrp() }
}

pub fn die_by(signal: i32) -> ! {
    let _ = low_level::emulate_default_handler(signal);
    process::exit(128 + signal)
}

pub fn status_for_shell(status: ExitStatus) -> i32 {
    match status.signal() {
        Some(signal) => 128 + signal,
        None => status.code().unwrap_or(-1),
    }
}

pub fn exit_of(status: ExitStatus) -> Exit {
    let Some(signal) = status.signal() else {
        return Exit::Status(status.code().unwrap_or(-1));
    };
    let cause = match signal {
        SIGXFSZ => return Exit::FileTooLarge,
        SIGSEGV | SIGBUS => " (bad memory access)",
        SIGFPE => " (arithmetic error, such as division by zero)",
        SIGABRT => " (aborted)",
        _ => "",
    };
    match low_level::signal_name(signal) {
        Some(name) => Exit::Crash(format!("{name}{cause}")),
        None => Exit::Crash(format!("signal {signal}")),
    }
}
