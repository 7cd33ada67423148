//! Starts copies of the harness, without leaking descriptors into them.

use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;

use crate::process::invocation::Invocation;

/// macOS creates a descriptor first and sets close-on-exec afterwards. A copy that another thread started in between
/// would keep it open forever, so this lock is held for both.
static FORK_LOCK: Mutex<()> = Mutex::new(());

/// A copy of the harness with the one argument `flag`, out of reach of the terminal's signals.
pub fn copy_of_harness(flag: &str) -> io::Result<Command> {
    let program = if cfg!(target_os = "linux") {
        // This is still the same program after an upgrade has replaced its file.
        "/proc/self/exe".into()
    } else {
        std::env::current_exe()?
    };
    let mut command = Invocation::of(program).command();
    command.arg0("harness").arg(flag).process_group(0);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

/// The child gets none of the harness's pipes.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    let _lock = FORK_LOCK.lock();
    command.spawn()
}

pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let _lock = FORK_LOCK.lock();
    io::pipe()
}

pub fn socket_pair() -> io::Result<(UnixStream, UnixStream)> {
    let _lock = FORK_LOCK.lock();
    UnixStream::pair()
}
