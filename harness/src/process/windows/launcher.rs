//! Starts a program in a job of its own, with threads that watch it and read its stderr.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::marker::PhantomData;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{process, thread};

use parking_lot::Mutex;
use windows_sys::Win32::Foundation::{WAIT_FAILED, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, WaitForSingleObject};

use super::console::exit_of;
use super::job::{Job, peak_working_set};
use crate::base::files::CHUNK;
use crate::process::invocation::{Bounds, Invocation};
use crate::process::outcome::{Exit, Outcome};
use crate::process::stderr::StderrLog;
use crate::process::watchdog::{Sample, State, Watchdog};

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

        let shared = Arc::new(Shared::default());
        let watched = Watched {
            job,
            leader,
            main_thread,
            shared: Arc::clone(&shared),
        };
        let log = StderrLog::new(&invocation.stderr_patterns);
        let (sender, ended) = mpsc::channel();
        thread::Builder::new().spawn(move || drop(sender.send(watched.watch(bounds, log, stderr))))?;
        Ok(Child {
            ended,
            outcome: None,
            shared,
            launcher: PhantomData,
        })
    }
}

/// What a `Child` shares with the thread that watches it.
#[derive(Default)]
struct Shared {
    must_stop: AtomicBool,
    latest: Mutex<Sample>,
}

pub struct Child<'a> {
    ended: Receiver<io::Result<Outcome>>,
    outcome: Option<Outcome>,
    shared: Arc<Shared>,
    launcher: PhantomData<&'a mut Launcher>,
}

impl Child<'_> {
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<&Outcome>> {
        if self.outcome.is_none() {
            match self.ended.recv_timeout(timeout) {
                Ok(outcome) => self.outcome = Some(outcome?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(lost) => return Err(io::Error::other(lost)),
            }
        }
        Ok(self.outcome.as_ref())
    }

    /// Returns the latest sample, or `None` once the program has ended.
    pub fn sample(&mut self) -> io::Result<Option<Sample>> {
        Ok(self.outcome.is_none().then(|| *self.shared.latest.lock()))
    }

    pub fn stop(&mut self) {
        self.shared.must_stop.store(true, Ordering::SeqCst);
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        self.stop();
        let _ = self.ended.recv();
    }
}

struct Watched {
    job: Job,
    leader: process::Child,
    main_thread: OwnedHandle,
    shared: Arc<Shared>,
}

impl Watched {
    fn watch(mut self, bounds: Bounds, mut log: StderrLog, stderr: PipeReader) -> io::Result<Outcome> {
        let mut watchdog = Watchdog::new(bounds);
        let reading = thread::Builder::new().spawn(move || {
            while log.read_from(&stderr) {}
            log
        })?;
        let ended_by_itself = self.sample_until_end(&mut watchdog)?;
        self.job.terminate()?;
        let status = self.leader.wait()?;

        let exit = if ended_by_itself {
            exit_of(status)
        } else {
            Exit::Stopped
        };
        watchdog.record(self.job.cpu(&self.main_thread)?, peak_working_set(&self.leader)?);
        let log = reading.join().map_err(|_| io::Error::other("cannot read its stderr"))?;
        Ok(watchdog.finish(exit, log))
    }

    /// Returns true when the program has ended, and false when it must be stopped.
    fn sample_until_end(&self, watchdog: &mut Watchdog) -> io::Result<bool> {
        let mut last_progress = Instant::now();
        while self.outlasts(watchdog.until_due())? {
            let cpu = self.job.cpu(&self.main_thread)?;
            if cpu > watchdog.latest.cpu {
                last_progress = Instant::now();
            }
            let is_runnable = last_progress.elapsed() < RECENT;
            let working_sets = self.job.working_sets()?;
            let sample = Sample {
                cpu,
                memory: peak_working_set(&self.leader)?.max(working_sets.iter().sum()),
                processes: working_sets.len(),
                state: if is_runnable { State::Runnable } else { State::Asleep },
                discards_children: false,
            };
            *self.shared.latest.lock() = sample;
            if !watchdog.allows(sample) || self.shared.must_stop.load(Ordering::SeqCst) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn outlasts(&self, time: Duration) -> io::Result<bool> {
        // SAFETY: the handle is open while it is borrowed.
        match unsafe { WaitForSingleObject(self.leader.as_raw_handle(), time.as_millis() as u32) } {
            WAIT_FAILED => Err(io::Error::last_os_error()),
            result => Ok(result == WAIT_TIMEOUT),
        }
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
    pub fn read(&mut self, _child: &mut Child, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        if self.unread.is_empty() {
            match self.chunks.recv_timeout(timeout) {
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
