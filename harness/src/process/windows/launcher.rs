//! Starts a program in a job of its own, and samples it whenever the harness waits for it or reads its output.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{process, thread};

use windows_sys::Win32::Foundation::{WAIT_FAILED, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, WaitForSingleObject};

use super::console::exit_of;
use super::job::{Job, peak_working_set};
use crate::base::files::CHUNK;
use crate::process::invocation::{Bounds, Invocation};
use crate::process::outcome::{Exit, Outcome};
use crate::process::stderr::StderrLog;
use crate::process::watchdog::{SAMPLE_INTERVAL, Sample, State, Watchdog};

/// How much memory a program may commit beyond its bound. Memory that is never touched does not count.
const UNTOUCHED_MEMORY: u64 = 4 << 30;
/// A job does not report the states of its threads, so a program counts as runnable if it used the CPU this recently.
const RECENT: Duration = Duration::from_millis(200);

pub struct Launcher(());

impl Launcher {
    pub fn new(_scratch: &Path) -> io::Result<Self> {
        // SAFETY: this only sets a flag. Programs inherit it, so that a crash opens no dialog.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        Ok(Self(()))
    }

    pub fn start(
        &mut self,
        invocation: Invocation,
        bounds: Bounds,
        streams: [OwnedHandle; 2],
    ) -> io::Result<Child<'_>> {
        let job = Job::new(bounds.memory.saturating_add(UNTOUCHED_MEMORY))?;
        let [stdin, stdout] = streams;
        let (stderr, stderr_writer) = io::pipe()?;
        let childs_stderr = if invocation.merge_stderr {
            stdout.try_clone()?
        } else {
            stderr_writer.into()
        };
        let mut command = invocation.command();
        command.stdin(stdin).stdout(stdout).stderr(childs_stderr);
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let mut leader = command.spawn()?;
        let main_thread = job.adopt_and_resume(&leader).inspect_err(|_| drop(leader.kill()))?;

        let (sender, stderr_log) = mpsc::channel();
        let mut log = StderrLog::new(&invocation.stderr_patterns);
        thread::Builder::new().spawn(move || {
            while log.read_from(&stderr) {}
            sender.send(log).is_ok()
        })?;
        Ok(Child {
            job,
            leader,
            main_thread,
            watchdog: Watchdog::new(bounds),
            last_progress: Instant::now(),
            stderr_log,
            was_stopped: false,
            outcome: None,
            _launcher: self,
        })
    }
}

pub struct Child<'a> {
    job: Job,
    leader: process::Child,
    main_thread: OwnedHandle,
    watchdog: Watchdog,
    last_progress: Instant,
    stderr_log: Receiver<StderrLog>,
    was_stopped: bool,
    outcome: Option<Outcome>,
    _launcher: &'a Launcher,
}

impl Child<'_> {
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<&Outcome>> {
        let deadline = Instant::now() + timeout;
        while self.outcome.is_none() {
            let time_left = deadline.saturating_duration_since(Instant::now());
            if !self.outlasts(time_left.min(self.watchdog.until_due()))? {
                self.outcome = Some(self.finish()?);
            } else if self.watchdog.until_due().is_zero() {
                self.take_sample()?;
            }
            if time_left.is_zero() {
                break;
            }
        }
        Ok(self.outcome.as_ref())
    }

    /// Returns the latest sample, or `None` once the program has ended.
    pub fn sample(&mut self) -> io::Result<Option<Sample>> {
        Ok(self.outcome.is_none().then_some(self.watchdog.latest))
    }

    pub fn pin(&mut self, _core: Option<usize>) {}

    pub fn stop(&mut self) {
        self.was_stopped |= self.outlasts(Duration::ZERO).unwrap_or(true);
        let _ = self.job.terminate();
    }

    fn take_sample(&mut self) -> io::Result<()> {
        let cpu = self.job.cpu(&self.main_thread)?;
        if cpu > self.watchdog.latest.cpu {
            self.last_progress = Instant::now();
        }
        let is_runnable = self.last_progress.elapsed() < RECENT;
        let working_sets = self.job.working_sets()?;
        let sample = Sample {
            cpu,
            memory: peak_working_set(&self.leader)?.max(working_sets.iter().sum()),
            processes: working_sets.len(),
            threads: 0,
            state: if is_runnable { State::Runnable } else { State::Asleep },
            discards_children: false,
        };
        if !self.watchdog.allows(sample) {
            self.stop();
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<Outcome> {
        self.job.terminate()?;
        let status = self.leader.wait()?;
        let exit = if self.was_stopped {
            Exit::Stopped
        } else {
            exit_of(status)
        };
        let cpu = self.job.cpu(&self.main_thread)?;
        self.watchdog.record(cpu, peak_working_set(&self.leader)?);
        let log = self.stderr_log.recv().map_err(io::Error::other)?;
        Ok(self.watchdog.finish(exit, log))
    }

    fn outlasts(&self, time: Duration) -> io::Result<bool> {
        // SAFETY: the handle is open while it is borrowed.
        match unsafe { WaitForSingleObject(self.leader.as_raw_handle(), time.as_micros().div_ceil(1000) as u32) } {
            WAIT_FAILED => Err(io::Error::last_os_error()),
            result => Ok(result == WAIT_TIMEOUT),
        }
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        // Its folder cannot be removed until it has ended.
        self.stop();
        let _ = self.leader.wait();
    }
}

/// The harness's end of a program's stdout. A pipe cannot be read with a timeout here, but a channel can.
pub struct OutputPipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    unread: VecDeque<u8>,
}

impl OutputPipe {
    pub fn new(pipe: PipeReader) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(2);
        thread::Builder::new().spawn(move || forward(pipe, &sender))?;
        Ok(Self {
            chunks,
            unread: VecDeque::new(),
        })
    }

    /// Reads some output. Returns `None` if there is none within `timeout`.
    pub fn read(&mut self, child: &mut Child, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        child.wait(Duration::ZERO)?;
        if self.unread.is_empty() {
            match self.chunks.recv_timeout(timeout.min(SAMPLE_INTERVAL)) {
                Ok(chunk) => self.unread = chunk?.into(),
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => return Ok(Some(0)),
            }
        }
        self.unread.read(buffer).map(Some)
    }
}

fn forward(mut pipe: PipeReader, chunks: &SyncSender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; CHUNK];
    loop {
        let chunk = match pipe.read(&mut buffer) {
            Ok(0) => return,
            Ok(length) => Ok(buffer[..length].to_vec()),
            Err(error) => Err(error),
        };
        if chunks.send(chunk).is_err() {
            return;
        }
    }
}
