//! The helper process: starts each program, watches it, ends all that it started, and counts what they used.

use std::fs::File;
use std::io::{PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;
use std::{io, mem, thread};

use anyhow::Result;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

use super::messages::{self, Reply, Request};
use super::spawn::Spawner;
use super::system::{self, ProcessTree};
use super::{files, signals, ulimit};
use crate::process::invocation::{Bounds, Invocation};
use crate::process::outcome::{Exit, Outcome};
use crate::process::stderr::StderrLog;
use crate::process::watchdog::Watchdog;

pub const FLAG: &str = "--helper-launcher";
const ANY_CHILD: i32 = -1;

struct Helper {
    socket: UnixStream,
    /// Gets a byte whenever a child ends.
    child_ended: UnixStream,
    spawner: Spawner,
}

/// A program that is running.
struct Watched {
    leader: Pid,
    tree: ProcessTree,
    watchdog: Watchdog,
    stderr: PipeReader,
    log: StderrLog,
}

/// Serves the harness until it closes the socket on stdin, or dies. Returns `None` if there is no socket.
pub fn serve() -> Option<Result<()>> {
    let stdin = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    if !stdin.metadata().ok()?.file_type().is_socket() {
        return None;
    }
    Some(Helper::new(OwnedFd::from(stdin).into()).and_then(Helper::serve))
}

impl Helper {
    fn new(socket: UnixStream) -> Result<Self> {
        for signal in signals::INTERRUPTS {
            signals::catch_and_ignore(signal)?;
        }
        system::adopt_orphans()?;
        let (child_ended, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        Ok(Self {
            socket,
            child_ended,
            spawner: Spawner::new()?,
        })
    }

    fn serve(mut self) -> Result<()> {
        let mut scratch = None;
        while let Ok((request, streams)) = messages::receive(&self.socket) {
            match request {
                Request::RemoveAtEnd(folder) => scratch = Some(folder),
                Request::Start(invocation, bounds) => {
                    let outcome = self
                        .run(&invocation, bounds, streams)
                        .map_err(|error| error.to_string());
                    let _ = messages::send(&self.socket, &Reply::Ended(outcome), &[]);
                }
                // The harness sent these before it learned that the program had ended.
                Request::Sample | Request::Stop => {}
            }
        }
        if let Some(folder) = scratch {
            files::remove_folder(folder.as_ref())?;
        }
        Ok(())
    }

    fn run(&mut self, invocation: &Invocation, bounds: Bounds, streams: Vec<OwnedFd>) -> io::Result<Outcome> {
        // The system drops descriptors that the receiver has no room for.
        let Ok([stdin, stdout]) = <[OwnedFd; 2]>::try_from(streams) else {
            return Err(io::Error::from_raw_os_error(libc::EMFILE));
        };
        // `stderr_writer` stays open to the end, so that the pipe wakes us for data alone.
        let (stderr, stderr_writer) = io::pipe()?;
        let childs_stderr = if invocation.merge_stderr {
            stdout.as_fd()
        } else {
            stderr_writer.as_fd()
        };
        let watchdog = Watchdog::new(bounds);
        let streams = [stdin.as_fd(), stdout.as_fd(), childs_stderr];
        let spawned = self.spawner.spawn(invocation, bounds, streams)?;
        drop((stdin, stdout));

        let mut watched = Watched {
            leader: spawned.pid,
            tree: ProcessTree::new(spawned.pid),
            watchdog,
            stderr,
            log: StderrLog::new(&invocation.stderr_patterns),
        };
        let ended_by_itself = self.watch(&mut watched);
        let reaped = kill_all(watched.leader, &watched.tree)?;
        spawned.require_started()?;
        while messages::is_readable(&watched.stderr, Duration::ZERO)? && watched.log.read_from(&watched.stderr) {}

        let usage = watched.watchdog.record(reaped.cpu, reaped.memory);
        let exit = if !ended_by_itself? {
            Exit::Stopped
        } else if ulimit::killed(reaped.status, usage, bounds) {
            Exit::ShellLimit
        } else {
            signals::exit_of(reaped.status)
        };
        Ok(watched.watchdog.finish(exit, watched.log))
    }

    /// Returns true when the program has ended, and false when it must be stopped.
    fn watch(&mut self, watched: &mut Watched) -> io::Result<bool> {
        loop {
            let streams = [self.child_ended.as_fd(), self.socket.as_fd(), watched.stderr.as_fd()];
            let [child_ended, has_request, has_stderr] = messages::readable(streams, watched.watchdog.until_due())?;
            let is_due = watched.watchdog.until_due().is_zero();
            if child_ended {
                let _ = self.child_ended.read(&mut [0; 64])?;
            }
            if (child_ended || is_due) && has_ended(watched.leader)? {
                return Ok(true);
            }
            if is_due && !watched.watchdog.allows(watched.tree.sample()) {
                return Ok(false);
            }
            if has_request {
                // Anything else is a request to stop, or the death of the harness.
                let Ok((Request::Sample, _)) = messages::receive(&self.socket) else {
                    return Ok(false);
                };
                messages::send(&self.socket, &Reply::Running(watched.watchdog.latest), &[])?;
            }
            if has_stderr {
                watched.log.read_from(&watched.stderr);
            }
        }
    }
}

/// Does not reap the child, so that its id, which is also its group's id, is not reused.
fn has_ended(child: Pid) -> io::Result<bool> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(child), options)?.is_some())
}

struct Reaped {
    status: ExitStatus,
    cpu: Duration,
    /// Peak resident bytes.
    memory: u64,
}

/// Kills and reaps the whole tree. Returns the leader's status, and the usage of all.
fn kill_all(leader: Pid, tree: &ProcessTree) -> io::Result<Reaped> {
    let _ = kill_process_group(leader, Signal::KILL);
    let _ = kill_process(leader, Signal::KILL);
    let mut total = reap(leader.as_raw_pid(), 0)?.ok_or(io::ErrorKind::NotFound)?;
    // This fails once there are no children left, which is nearly always at once.
    while let Ok(ended) = reap(ANY_CHILD, libc::WNOHANG) {
        if let Some(orphan) = ended {
            total.cpu += orphan.cpu;
            total.memory = total.memory.max(orphan.memory);
        } else if kill_each(tree.members()) {
            thread::sleep(Duration::from_micros(200));
        } else {
            break;
        }
    }
    Ok(total)
}

/// Returns whether any could be killed.
fn kill_each(members: Vec<Pid>) -> bool {
    let mut has_killed = false;
    for member in members {
        has_killed |= kill_process(member, Signal::KILL).is_ok();
    }
    has_killed
}

/// Returns `None` if, under `WNOHANG`, no child has ended yet.
fn reap(pid: i32, options: i32) -> io::Result<Option<Reaped>> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, so all zeros is a valid value.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals of the types that the call fills in.
    match unsafe { libc::wait4(pid, &mut status, options, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        _ => Ok(Some(Reaped {
            status: ExitStatus::from_raw(status),
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            memory: usage.ru_maxrss as u64 * system::MAXRSS_UNIT,
        })),
    }
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}
