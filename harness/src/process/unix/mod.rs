//! Linux and macOS. `windows` offers the same items.

#[cfg(target_os = "linux")]
mod affinity;
mod clipboard;
mod files;
mod fork_server;
mod helper;
#[cfg(target_os = "linux")]
mod landlock;
mod launcher;
mod messages;
mod reap;
mod self_copy;
mod signals;
mod spawn;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
mod ulimit;

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, io};

use rustix::process::Resource;

pub use self::clipboard::set_clipboard;
pub use self::files::{
    changed_at, claim_folder, file_id, free_space, if_unclaimed, is_executable, lock_folder, make_private,
    remove_folder, reserve_stack,
};
pub use self::launcher::{Child, Launcher, OutputPipe};
pub use self::self_copy::{copy_of_harness, pipe, spawn_detached};
pub use self::signals::{die_by, exit_of, is_in_foreground, on_interrupt, press_ctrl_c, status_for_shell, suspend};
pub use self::system::{LONGEST_TYPED_LINE, SHARED_MEMORY_FOLDER, can_confine, cores_to_pin, pin_this_thread};
pub use self::ulimit::{max_file_size, shell_limits};

pub type Stream = std::os::fd::OwnedFd;

pub const END_OF_INPUT_KEYS: &str = "Ctrl-D";
pub const NATIVE_LINE_END: &str = "\n";

/// Returns whether the terminal understands ANSI colour codes.
pub fn enable_colour() -> bool {
    env::var_os("TERM").is_some_and(|name| name != "dumb")
}

/// Resets the limits and signals that the harness inherited.
pub fn prepare_harness() -> io::Result<()> {
    ulimit::lift_soft_limits();
    signals::prepare()
}

/// Gives this process and its future children the lowest priority.
pub fn yield_to_others() {
    let _ = rustix::process::nice(19);
}

/// If another harness started this process as a helper, does the helper's work and returns its status.
pub fn serve_as_helper() -> Option<ExitCode> {
    let args = Vec::from_iter(env::args_os().skip(1));
    let result = match &args[..] {
        [flag] if flag == helper::FLAG => helper::serve()?,
        [flag] if flag == clipboard::FLAG => clipboard::serve(),
        _ => return None,
    };
    Some(result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

pub fn prepare_for_terminal(command: &mut Command, stack: u64) {
    // SAFETY: between `fork` and `exec` this makes only system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            system::end_with_parent(libc::SIGKILL);
            ulimit::set(Resource::Stack, stack)
        })
    };
}

/// Quotes `word` as one argument in the user's shell.
pub fn quote(word: &str) -> String {
    // A shell takes `-std=c++17` as it is, although shlex would quote it.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=+,:".contains(c);
    if word.starts_with('-') && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::try_quote(word).map_or_else(|_| word.into(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_quoted_only_where_a_shell_would_change_it() {
        assert_eq!(quote("-std=c++17"), "-std=c++17");
        assert_eq!(quote("-Wl,-z,stack-size=1"), "-Wl,-z,stack-size=1");
        for word in ["-I/my lib", "-DX=$HOME", "-DX={a,b}", "-DX='a'", "-I*", "-a;b", ""] {
            let line = format!("printf '[%s]' {}", quote(word));
            let echoed = Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
            assert_eq!(String::from_utf8(echoed).unwrap(), format!("[{word}]"));
        }
    }
}
