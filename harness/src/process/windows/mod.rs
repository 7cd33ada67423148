//! Windows. `unix` offers the same items.

mod console;
mod error;
mod files;
mod job;
mod launcher;

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::{env, io};

use anyhow::Result;
use arboard::Clipboard;
pub use io::pipe;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, IDLE_PRIORITY_CLASS, SetPriorityClass,
};

pub use self::console::{die_by, exit_of, is_in_foreground, on_interrupt, press_ctrl_c, status_for_shell, suspend};
pub use self::files::{
    changed_at, claim_folder, file_id, free_space, if_unclaimed, is_executable, lock_folder, make_private,
    remove_folder, reserve_stack,
};
pub use self::launcher::{Child, Launcher, OutputPipe};

pub type Stream = OwnedHandle;

pub const END_OF_INPUT_KEYS: &str = "Ctrl-Z, then Enter";
pub const NATIVE_LINE_END: &str = "\r\n";
/// The console refuses the rest of a longer line.
pub const LONGEST_TYPED_LINE: usize = 4094;
pub const SHARED_MEMORY_FOLDER: Option<&str> = None;

/// Only Linux has Landlock.
pub fn can_confine() -> bool {
    false
}

/// Programs are pinned only on Linux.
pub fn cores_to_pin() -> Vec<usize> {
    Vec::new()
}

pub fn pin_this_thread(_core: Option<usize>) {}

/// Switches on ANSI colour codes in the console, and returns whether that worked.
pub fn enable_colour() -> bool {
    crossterm::ansi_support::supports_ansi()
}

/// A shell sets no limits here.
pub fn shell_limits() -> Option<String> {
    None
}

pub fn max_file_size() -> u64 {
    u64::MAX
}

/// A copy of the harness with the one argument `flag`, out of reach of the console's Ctrl-C.
pub fn copy_of_harness(flag: &str) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(flag).creation_flags(CREATE_NO_WINDOW).stderr(Stdio::null());
    Ok(command)
}

/// The child gets none of the harness's pipes, whose reader would otherwise wait for it.
pub fn spawn_detached(command: &mut Command) -> io::Result<std::process::Child> {
    for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call only changes a flag of the handle, and fails if that is not valid.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command.spawn()
}

/// Gives this process and its future children the lowest priority.
pub fn yield_to_others() {
    // SAFETY: the handle of the current process is always valid.
    unsafe { SetPriorityClass(GetCurrentProcess(), IDLE_PRIORITY_CLASS) };
}

/// No program needs a helper here: a job object does that work.
pub fn serve_as_helper() -> Option<ExitCode> {
    None
}

pub fn prepare_harness() -> io::Result<()> {
    Ok(())
}

/// Nothing to do: `reserve_stack` has written the stack's size into the program.
pub fn prepare_for_terminal(_command: &mut Command, _stack: u64) {}

pub fn set_clipboard(clipboard: &mut Clipboard, text: &str) -> Result<()> {
    Ok(clipboard.set_text(text)?)
}

/// Quotes `word` as one argument in PowerShell and, unless it needs single quotes, in `cmd`.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"-_./\:=".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    if !word.contains(['"', '$', '`', '%', '“', '”', '„']) {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        // PowerShell takes any of these for a single quote, unless it is doubled.
        if "'‘’‚‛".contains(c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}
