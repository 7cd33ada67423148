//! The console: Ctrl-C, and the closing of its window.

use std::io;
use std::process::{self, ExitStatus};
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{self as status, TRUE};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::error::check;
use crate::process::outcome::Exit;

// The numbers that these signals have elsewhere, for the exit status.
const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;

struct Listener {
    record: fn(i32, bool),
    react: fn(),
}

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// On an interrupt, calls `record` with the signal and whether a key sent it, and then `react`.
pub fn on_interrupt(record: fn(i32, bool), react: fn()) -> io::Result<()> {
    LISTENER.get_or_init(|| Listener { record, react });
    // SAFETY: the handler has the signature that the call wants, and is never unloaded.
    check(unsafe { SetConsoleCtrlHandler(Some(handle), TRUE) })
}

/// Runs on a thread of its own. When the window closes, the harness lives only until this returns.
extern "system" fn handle(event: u32) -> BOOL {
    if let Some(listener) = LISTENER.get() {
        let is_from_keyboard = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        let signal = if is_from_keyboard { SIGINT } else { SIGHUP };
        (listener.record)(signal, is_from_keyboard);
        (listener.react)();
    }
    TRUE
}

/// Does what Ctrl-C would, for a console in raw mode.
pub fn press_ctrl_c() {
    // SAFETY: the call takes no pointer. Group 0 is every process on this console.
    unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) };
}

/// There is no job control here.
pub fn suspend() {}

pub fn is_in_foreground() -> bool {
    true
}

pub fn die_by(signal: i32) -> ! {
    process::exit(128 + signal)
}

/// An exception gets the status of the signal that it would be on Unix.
pub fn status_for_shell(status: ExitStatus) -> i32 {
    const SIGABRT: i32 = 6;
    const SIGFPE: i32 = 8;
    const SIGSEGV: i32 = 11;
    match status.code().unwrap_or(-1) {
        status::STATUS_CONTROL_C_EXIT => 128 + SIGINT,
        status::STATUS_INTEGER_DIVIDE_BY_ZERO => 128 + SIGFPE,
        status::STATUS_ACCESS_VIOLATION | status::STATUS_STACK_OVERFLOW => 128 + SIGSEGV,
        code if is_exception(code) => 128 + SIGABRT,
        code => code,
    }
}

pub fn exit_of(status: ExitStatus) -> Exit {
    let name = match status.code().unwrap_or(-1) {
        status::STATUS_ACCESS_VIOLATION => "STATUS_ACCESS_VIOLATION (bad memory access)",
        status::STATUS_STACK_OVERFLOW => "STATUS_STACK_OVERFLOW",
        status::STATUS_INTEGER_DIVIDE_BY_ZERO => "STATUS_INTEGER_DIVIDE_BY_ZERO",
        status::STATUS_STACK_BUFFER_OVERRUN => "STATUS_STACK_BUFFER_OVERRUN (aborted)",
        status::STATUS_DLL_NOT_FOUND => "STATUS_DLL_NOT_FOUND",
        code if is_exception(code) => return Exit::Crash(format!("exception {code:#X}")),
        code => return Exit::Status(code),
    };
    Exit::Crash(name.into())
}

fn is_exception(code: i32) -> bool {
    code as u32 >> 28 == 0xC
}
