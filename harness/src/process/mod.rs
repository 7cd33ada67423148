//! Runs programs under limits and measures them. All code for one operating system is here.
//!
//! A `Runner` lends a `Workspace`, in which an `Invocation` starts as a `Process` within `Bounds`. Its output is read
//! as a stream, and it ends in an `Outcome`. `Bounds` only stop a program: the problem's `Limits`, which are tighter,
//! decide its verdict.

mod interrupt;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod outcome;
mod runner;
mod scratch;
mod terminal;
mod watchdog;
mod watchlist;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, io, thread};

use serde::{Deserialize, Serialize};

pub use self::interrupt::{
    Cleanup, DeferredInterrupt, exit_if_interrupted, handle_interrupts, is_interrupted, uninterrupted, while_idle,
};
pub use self::os::{
    END_OF_INPUT_KEYS, LONGEST_TYPED_LINE, NATIVE_LINE_END, enable_colour, is_executable, is_in_foreground,
    lock_folder, pipe, press_ctrl_c, quote, reserve_stack, set_clipboard, shell_limits, suspend, yield_to_others,
};
pub use self::outcome::{Exit, Outcome, Usage};
pub use self::runner::{Process, Runner, Workspace};
pub use self::scratch::Scratch;
pub use self::terminal::run_on_terminal;
pub use self::watchlist::{Stamp, Watchlist};

/// What to start. No shell stands between these words and the program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    /// An absolute path.
    pub program: OsString,
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, OsString>,
    /// Variables of the harness's own that it does not get.
    pub unset: Vec<String>,
    /// Where it runs, if not in the scratch folder.
    pub folder: Option<OsString>,
    /// Whether stderr joins stdout.
    pub merge_stderr: bool,
    /// Whether stdout is a file, for a runtime that at its exit drops what a pipe has not yet taken.
    pub output_to_file: bool,
    /// Texts to look for on stderr.
    pub marks: Vec<String>,
}

impl Invocation {
    pub fn of(program: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            ..Self::default()
        }
    }

    pub fn with_args(&self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let mut invocation = self.clone();
        invocation.args.extend(args.into_iter().map(Into::into));
        invocation
    }
}

/// Past these a program is stopped, with all that it started. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub stack: u64,
    /// The largest file that it may write.
    pub file: u64,
}

/// All that it takes to start a program, apart from its streams.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    what: Invocation,
    bounds: Bounds,
    scratch: OsString,
}

impl Launch {
    fn folder(&self) -> &Path {
        Path::new(self.what.folder.as_ref().unwrap_or(&self.scratch))
    }
}

/// Keeps the user's locale from `command`. A judge has none: there a number has a decimal point, and a compiler
/// speaks English. Text is still UTF-8.
fn hide_locale(command: &mut Command) {
    for (name, _) in env::vars_os() {
        if name == "LANG" || name == "LANGUAGE" || name.as_encoded_bytes().starts_with(b"LC_") {
            command.env_remove(name);
        }
    }
    let (name, value) = os::PLAIN_LOCALE;
    command.env(name, value);
}

/// Starts a copy of the harness that may outlive this one. It holds `lock` until it ends, and has its temporary files
/// in `folder`.
pub fn start_in_background(chore: &str, stdin: File, lock: File, folder: &Path) -> io::Result<()> {
    let mut command = os::copy_of_harness(chore)?;
    command
        .stdin(stdin)
        .stdout(lock)
        .envs(["TMPDIR", "TMP"].map(|name| (name, folder)));
    let mut child = os::spawn_apart(&mut command)?;
    // A harness that watches goes on for hours, and must leave no zombies.
    thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

/// The harness starts copies of itself for some chores. If this process is one, does the chore.
pub fn serve_as_helper() -> Option<ExitCode> {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    let [chore] = &args[..] else {
        return None;
    };
    match os::serve(chore.to_str()?)? {
        Ok(()) => Some(ExitCode::SUCCESS),
        Err(_) => Some(ExitCode::FAILURE),
    }
}
