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

use super::spawn::Spawner;
use super::wire::{self, Reply, Request};
use super::{signals, system, ulimit};
use crate::process::watchdog::{Stderr, Watchdog};
use crate::process::{Exit, Launch, Outcome, scratch};

pub const CHORE: &str = "--helper-launcher";
const ANY_CHILD: i32 = -1;

struct Helper {
    socket: UnixStream,
    /// Gets a byte whenever a child ends.
    child_ended: UnixStream,
    spawner: Spawner,
    family: system::Family,
}

/// A program that is running.
struct Watched {
    leader: Pid,
    watchdog: Watchdog,
    stderr: PipeReader,
    log: Stderr,
}

/// Serves the harness until it closes the socket on stdin, or dies. `None` if there is no socket.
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
            signals::disarm(signal)?;
        }
        let (child_ended, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        Ok(Self {
            socket,
            child_ended,
            spawner: Spawner::new()?,
            family: system::Family::new()?,
        })
    }

    fn serve(mut self) -> Result<()> {
        let mut scratch = None;
        while let Ok((request, streams)) = wire::receive(&self.socket) {
            match request {
                Request::RemoveAtEnd(folder) => scratch = Some(folder),
                Request::Start(launch) => {
                    let outcome = self.run(&launch, streams).map_err(|error| error.to_string());
                    let _ = wire::send(&self.socket, &Reply::Ended(outcome), &[]);
                }
                // These crossed the news of the program's end on their way.
                Request::Look | Request::Stop => {}
            }
        }
        if let Some(folder) = scratch {
            scratch::remove(folder.as_ref())?;
        }
        Ok(())
    }

    fn run(&mut self, launch: &Launch, streams: Vec<OwnedFd>) -> io::Result<Outcome> {
        // The system drops descriptors that the receiver has no room for.
        let Ok([stdin, stdout]) = <[OwnedFd; 2]>::try_from(streams) else {
            return Err(io::Error::from_raw_os_error(libc::EMFILE));
        };
        // `stderr_writer` stays open to the end, so that the pipe wakes us for data alone.
        let (stderr, stderr_writer) = io::pipe()?;
        let their_stderr = if launch.what.merge_stderr {
            stdout.as_fd()
        } else {
            stderr_writer.as_fd()
        };
        self.family.start_afresh();
        let watchdog = Watchdog::new(launch.bounds);
        let spawned = self
            .spawner
            .spawn(launch, [stdin.as_fd(), stdout.as_fd(), their_stderr])?;
        drop((stdin, stdout));

        let mut watched = Watched {
            leader: spawned.pid,
            watchdog,
            stderr,
            log: Stderr::seeking(&launch.what.marks),
        };
        let reason_to_stop = self.watch(&mut watched);
        let reaped = end_all(watched.leader, &mut self.family)?;
        spawned.confirm()?;
        while wire::is_readable(&watched.stderr, Duration::ZERO)? && watched.log.read_from(&watched.stderr) {}

        let exit = reason_to_stop?.unwrap_or_else(|| signals::exit_of(reaped.status));
        let mut outcome = watched.watchdog.finish(exit, reaped.cpu, reaped.memory, watched.log);
        if ulimit::was_met(reaped.status, outcome.usage, launch.bounds) {
            outcome.exit = Exit::ShellLimit;
        }
        Ok(outcome)
    }

    /// Returns when the program has ended, or with the reason why it must.
    fn watch(&mut self, watched: &mut Watched) -> io::Result<Option<Exit>> {
        loop {
            let streams = [self.child_ended.as_fd(), self.socket.as_fd(), watched.stderr.as_fd()];
            let [child_ended, has_request, has_stderr] = wire::readable(streams, watched.watchdog.until_due())?;
            let is_due = watched.watchdog.until_due().is_zero();
            if child_ended {
                let _ = self.child_ended.read(&mut [0; 64])?;
            }
            if (child_ended || is_due) && has_ended(watched.leader)? {
                return Ok(None);
            }
            if has_request {
                // Anything else is a request to stop, or the death of the harness.
                let Ok((Request::Look, _)) = wire::receive(&self.socket) else {
                    return Ok(Some(Exit::Stopped));
                };
                let activity = self.family.activity(watched.leader);
                wire::send(&self.socket, &Reply::Running(activity), &[])?;
            }
            if has_stderr {
                watched.log.read_from(&watched.stderr);
            }
            if is_due {
                let sample = self.family.sample(watched.leader);
                if let Some(exit) = watched.watchdog.check(&sample) {
                    return Ok(Some(exit));
                }
            }
        }
    }
}

/// Leaves it unreaped, so that its id, which is also its group's, is not reused.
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

/// The status is the leader's, and the usage everyone's.
fn end_all(leader: Pid, family: &mut system::Family) -> io::Result<Reaped> {
    let _ = kill_process_group(leader, Signal::KILL);
    let _ = kill_process(leader, Signal::KILL);
    let mut total = reap(leader.as_raw_pid(), 0)?.ok_or(io::ErrorKind::NotFound)?;
    // This fails once there are no children left, which is nearly always at once.
    while let Ok(ended) = reap(ANY_CHILD, libc::WNOHANG) {
        if let Some(orphan) = ended {
            total.cpu += orphan.cpu;
            total.memory = total.memory.max(orphan.memory);
        } else if kill_each(family.members(leader)) {
            thread::sleep(Duration::from_micros(200));
        } else {
            break;
        }
    }
    Ok(total)
}

/// Says whether any could be killed.
fn kill_each(members: Vec<Pid>) -> bool {
    let mut has_killed = false;
    for member in members {
        has_killed |= kill_process(member, Signal::KILL).is_ok();
    }
    has_killed
}

/// `None` if, under `WNOHANG`, no child has ended yet.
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
