//! Starts programs through a small helper process, whose other end is `helper`.
//!
//! A child's peak memory, as the kernel reports it, is never below its parent's, so the parent
//! has to be small. The helper also outlives a killed harness for long enough to tidy up.

use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use anyhow::Result;

use super::wire::{self, Reply, Request};
use super::{NO_FORK, copy_of_harness, helper, system};
use crate::base::text;
use crate::process::watchdog::Activity;
use crate::process::{Launch, Outcome};

/// A read of this much suggests that much more is coming.
const BULK: usize = 32 * 1024;
/// How long a widened pipe is left to fill, once it has been emptied.
const NAP: Duration = Duration::from_micros(500);
const HELPER_LOST: &str = "the helper process that watched it was killed";

pub struct Launcher {
    socket: UnixStream,
    helper: process::Child,
}

impl Launcher {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let no_other_fork = NO_FORK.lock();
        let (socket, theirs) = UnixStream::pair()?;
        let helper = copy_of_harness(helper::CHORE)?.stdin(OwnedFd::from(theirs)).spawn()?;
        drop(no_other_fork);
        wire::send(&socket, &Request::RemoveAtEnd(scratch.into()), &[])?;
        Ok(Self { socket, helper })
    }

    pub fn start(&mut self, launch: Launch, [stdin, stdout]: [OwnedFd; 2]) -> io::Result<Child<'_>> {
        let program = PathBuf::from(&launch.what.program);
        wire::send(
            &self.socket,
            &Request::Start(Box::new(launch)),
            &[stdin.as_fd(), stdout.as_fd()],
        )?;
        Ok(Child {
            socket: &self.socket,
            program,
            is_stopping: false,
            ended: None,
        })
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.helper.wait();
    }
}

pub struct Child<'a> {
    socket: &'a UnixStream,
    program: PathBuf,
    is_stopping: bool,
    ended: Option<Result<Outcome, String>>,
}

impl Child<'_> {
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<&Outcome>> {
        if self.ended.is_none() && wire::is_readable(self.socket, timeout)? {
            self.receive();
        }
        match &self.ended {
            None => Ok(None),
            Some(Ok(outcome)) => Ok(Some(outcome)),
            Some(Err(cause)) => {
                let program = text::path(&self.program);
                Err(io::Error::other(format!("cannot run {program}: {cause}")))
            }
        }
    }

    /// `None` once it has ended.
    pub fn activity(&mut self) -> io::Result<Option<Activity>> {
        if self.ended.is_some() || self.is_stopping {
            return Ok(None);
        }
        wire::send(self.socket, &Request::Look, &[])?;
        Ok(self.receive())
    }

    pub fn stop(&mut self) {
        if self.ended.is_none() && !self.is_stopping {
            self.is_stopping = true;
            let _ = wire::send(self.socket, &Request::Stop, &[]);
        }
    }

    /// Takes the next reply, which is either an activity or the end.
    fn receive(&mut self) -> Option<Activity> {
        self.ended = match wire::receive(self.socket) {
            Ok((Reply::Running(activity), _)) => return Some(activity),
            Ok((Reply::Ended(outcome), _)) => Some(outcome),
            Err(_) => Some(Err(HELPER_LOST.into())),
        };
        None
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if self.ended.is_none() {
            self.stop();
            self.receive();
        }
    }
}

/// Our end of a program's stdout.
pub struct OutputPipe {
    pipe: PipeReader,
    is_widened: bool,
}

impl OutputPipe {
    pub fn new(pipe: PipeReader) -> io::Result<Self> {
        Ok(Self {
            pipe,
            is_widened: false,
        })
    }

    /// Reads some output; `None` if there is none within `timeout`.
    pub fn read(&mut self, child: &mut Child, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        if child.ended.is_some() {
            // Whoever else may hold the pipe is not waited for.
            if !wire::is_readable(&self.pipe, Duration::ZERO)? {
                return Ok(Some(0));
            }
            return self.pipe.read(buffer).map(Some);
        }
        // A reader that each write wakes is drawn onto the writer's core, where the two take turns.
        if self.is_widened {
            if wire::is_readable(&self.pipe, Duration::ZERO)? {
                return self.pipe.read(buffer).map(Some);
            }
            wire::is_readable(child.socket, NAP)?;
        }
        let [has_output, has_ended] = wire::readable([self.pipe.as_fd(), child.socket.as_fd()], timeout)?;
        if !has_output {
            if has_ended {
                child.receive();
            }
            return Ok(None);
        }
        let length = self.pipe.read(buffer)?;
        if length >= BULK && !self.is_widened {
            self.is_widened = true;
            system::widen(&self.pipe);
        }
        Ok(Some(length))
    }
}
