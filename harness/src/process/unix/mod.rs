//! Linux and macOS. `windows` offers the same items.

mod helper;
mod launcher;
mod signals;
mod spawn;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
mod ulimit;
mod wire;

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use parking_lot::Mutex;
use rustix::process::Resource;

pub use self::launcher::{Child, Launcher, OutputPipe};
pub use self::signals::{die_by, exit_of, is_in_foreground, on_interrupt, press_ctrl_c, status_for_shell, suspend};
pub use self::system::{LONGEST_TYPED_LINE, PLAIN_LOCALE, set_clipboard};
pub use self::ulimit::{exit_if_full, shell_limits};
use super::hide_locale;
use crate::base::files;

pub type Stream = OwnedFd;

pub const END_OF_INPUT_KEYS: &str = "Ctrl-D";
pub const NATIVE_LINE_END: &str = "\n";
/// macOS makes a descriptor first and marks it as private afterwards. A helper that another thread
/// started in between would keep it open for good, so this is held for both.
static NO_FORK: Mutex<()> = Mutex::new(());

/// Returns whether the terminal understands ANSI colour codes.
pub fn enable_colour() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name != "dumb")
}

pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let _no_fork = NO_FORK.lock();
    io::pipe()
}

/// Undoes what a parent may have left the harness with.
pub fn prepare_harness() -> io::Result<()> {
    ulimit::lift_soft_limits();
    signals::prepare()
}

/// A copy of the harness that does `chore`, out of reach of the terminal's signals.
pub fn copy_of_harness(chore: &str) -> io::Result<Command> {
    let mut command = Command::new(system::own_program()?);
    command
        .arg0("harness")
        .arg(chore)
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    hide_locale(&mut command);
    Ok(command)
}

/// The child gets none of the harness's pipes.
pub fn spawn_apart(command: &mut Command) -> io::Result<std::process::Child> {
    let _no_fork = NO_FORK.lock();
    command.spawn()
}

/// From here on, this process and its children get only the time that nothing else wants.
pub fn yield_to_others() {
    let _ = rustix::process::nice(19);
}

pub fn serve(chore: &str) -> Option<Result<()>> {
    match chore {
        helper::CHORE => helper::serve(),
        _ => system::serve(chore),
    }
}

pub fn prepare_for_terminal(command: &mut Command, stack: u64) {
    // SAFETY: between `fork` and `exec` this makes only system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            system::end_with_parent();
            ulimit::set(Resource::Stack, stack)
        })
    };
}

/// Nothing to do: here the stack's size is set when a program starts.
pub fn reserve_stack(_program: &Path) -> io::Result<()> {
    Ok(())
}

/// `word` as one argument in the user's shell.
pub fn quote(word: &str) -> String {
    // A shell takes `-std=c++17` as it is, although shlex takes no chances.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=+,:".contains(c);
    if word.starts_with('-') && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::try_quote(word).map_or_else(|_| word.into(), Into::into)
}

/// Waits until no other harness holds `folder`, and holds it until the result is dropped.
/// `None` where there are no locks.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let handle = File::open(files::or_current(folder)).ok()?;
    handle.lock().ok()?;
    Some(handle)
}

/// The folder counts as in use for as long as the result is open.
pub fn claim_folder(path: &Path) -> io::Result<File> {
    let folder = File::open(path)?;
    // Where there are no locks, `if_unclaimed` gets none either.
    let _ = folder.lock();
    Ok(folder)
}

pub fn if_unclaimed(path: &Path, action: impl FnOnce(&Path)) {
    if let Ok(folder) = File::open(path)
        && folder.try_lock().is_ok()
    {
        action(path);
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Only a folder's permissions matter, and a file may be a hard link to one of the user's.
pub fn allow_removal(path: &Path) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() && metadata.mode() & 0o700 != 0o700 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Changes whenever a file is written or replaced, even if its size and date are kept.
pub fn change_mark(_path: &Path, metadata: &fs::Metadata) -> i128 {
    let nanoseconds = i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec());
    nanoseconds ^ (i128::from(metadata.ino()) << 64)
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
