//! Lends out places to run programs in, follows each program to its end, and cancels what runs.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::watchdog::Stillness;
use super::{Bounds, Exit, Invocation, Launch, Outcome, Scratch, interrupt, os};
use crate::base::files::cannot;

/// A small case is over within this, and so wakes the harness once instead of for each write.
const HEAD_START: Duration = Duration::from_millis(2);
/// How long to wait for the program before looking for a cancellation again.
const PATIENCE: Duration = Duration::from_millis(20);

/// Starting a launcher and making a folder cost more than a small case, so both are reused.
struct Reusable {
    launcher: os::Launcher,
    scratch: Scratch,
}

impl Reusable {
    fn new() -> Result<Self> {
        let scratch = Scratch::new()?;
        let launcher = os::Launcher::new(scratch.path()).context("cannot start a helper process")?;
        Ok(Self { launcher, scratch })
    }
}

#[derive(Clone)]
pub struct Runner {
    idle: Arc<Mutex<Vec<Reusable>>>,
    /// The flags of the runners that this one came from, then its own.
    cancelled: Vec<Arc<AtomicBool>>,
}

impl Runner {
    /// Prepares one workspace at once, so that it starts up while the caller looks for work.
    pub fn new() -> Result<Self> {
        Ok(Self {
            idle: Arc::new(Mutex::new(vec![Reusable::new()?])),
            cancelled: vec![Arc::default()],
        })
    }

    /// A runner that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.cancelled.push(Arc::default());
        child
    }

    /// Stops this runner's programs. Whoever waits for one gets an error, never an outcome.
    pub fn cancel(&self) {
        if let Some(own) = self.cancelled.last() {
            own.store(true, Ordering::SeqCst);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        interrupt::is_interrupted() || self.cancelled.iter().any(|flag| flag.load(Ordering::SeqCst))
    }

    pub fn workspace(&self) -> Result<Workspace<'_>> {
        ensure!(!self.is_cancelled(), "cancelled");
        let idle = self.idle.lock().pop();
        let reusable = match idle {
            // A program may have removed its folder, or locked us out of it.
            Some(reusable) if reusable.scratch.empty().is_ok() => reusable,
            _ => Reusable::new()?,
        };
        Ok(Workspace {
            runner: self,
            reusable: Some(reusable),
        })
    }
}

/// A scratch folder, empty at first, in which one program can run at a time.
pub struct Workspace<'a> {
    runner: &'a Runner,
    /// `None` only while it is dropped.
    reusable: Option<Reusable>,
}

impl Workspace<'_> {
    pub fn folder(&self) -> &Path {
        match &self.reusable {
            Some(reusable) => reusable.scratch.path(),
            None => Path::new(""),
        }
    }

    /// Starts a program that reads `stdin`, or nothing. Its output is read from the result.
    pub fn start(&mut self, what: &Invocation, bounds: Bounds, stdin: Option<File>) -> Result<Process<'_>> {
        let stdin: os::Stream = match stdin {
            Some(file) => file.into(),
            None => os::pipe().context("cannot open a pipe")?.0.into(),
        };
        let (ours, theirs) = if what.output_to_file {
            let file = tempfile::tempfile_in(self.folder()).with_context(cannot("write in", self.folder()))?;
            (Stdout::Spooling(file.try_clone()?), file.into())
        } else {
            let (reader, writer) = os::pipe().context("cannot open a pipe")?;
            (Stdout::Pipe(os::OutputPipe::new(reader)?), writer.into())
        };
        let mut process = self.launch(what, bounds, [stdin, theirs], ours)?;
        process.ends_within(HEAD_START)?;
        Ok(process)
    }

    /// Starts a program between two of the caller's pipes.
    pub fn connect(
        &mut self,
        what: &Invocation,
        bounds: Bounds,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> Result<Process<'_>> {
        self.launch(what, bounds, [stdin.into(), stdout.into()], Stdout::Elsewhere)
    }

    fn launch(
        &mut self,
        what: &Invocation,
        bounds: Bounds,
        streams: [os::Stream; 2],
        stdout: Stdout,
    ) -> Result<Process<'_>> {
        let reusable = self.reusable.as_mut().context("the workspace was given back")?;
        let launch = Launch {
            what: what.clone(),
            bounds,
            scratch: reusable.scratch.path().into(),
        };
        let child = reusable.launcher.start(launch, streams);
        let child = child.with_context(cannot("run", what.program.as_ref()))?;
        Ok(Process {
            child,
            stdout,
            bounds,
            runner: self.runner,
            stillness: Stillness::default(),
            attended: Duration::ZERO,
            is_given_up: false,
        })
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        self.runner.idle.lock().extend(self.reusable.take());
    }
}

/// Where the harness finds a program's output.
enum Stdout {
    Pipe(os::OutputPipe),
    /// A file that can be read once the program has ended.
    Spooling(File),
    Spooled(File),
    /// It goes to a pipe of the caller's.
    Elsewhere,
}

/// Dropping it stops the program.
pub struct Process<'a> {
    child: os::Child<'a>,
    stdout: Stdout,
    bounds: Bounds,
    runner: &'a Runner,
    stillness: Stillness,
    /// Time spent waiting for the program. For the rest, it may have been waiting for us.
    attended: Duration,
    is_given_up: bool,
}

impl Process<'_> {
    pub fn stop(&mut self) {
        self.child.stop();
    }

    /// Stops it, as its wall-clock bound would.
    pub fn give_up(&mut self) {
        self.is_given_up |= matches!(self.outcome(), Ok(None));
        self.stop();
    }

    pub fn ends_within(&mut self, timeout: Duration) -> io::Result<bool> {
        self.attend(|child, _| Ok(child.wait(timeout)?.is_some()))
    }

    /// `None` if it is still running.
    pub fn outcome(&mut self) -> io::Result<Option<&Outcome>> {
        self.child.wait(Duration::ZERO)
    }

    /// Whether it can go no further without input. This takes more than one call to find out.
    pub fn is_waiting_for_input(&mut self) -> io::Result<bool> {
        let activity = self.child.activity()?;
        Ok(activity.is_some_and(|activity| self.stillness.is_waiting(activity)))
    }

    pub fn wait(mut self) -> io::Result<Outcome> {
        let mut outcome = loop {
            if let Some(outcome) = self.attend(|child, _| Ok(child.wait(PATIENCE)?.cloned()))? {
                break outcome;
            }
        };
        outcome.held_up = outcome.exit == Exit::Stalled && self.attended < outcome.usage.wall * 3 / 4;
        if self.is_given_up && outcome.exit == Exit::Stopped {
            outcome.exit = Exit::Stalled;
        }
        // A runtime may shrug off a write that was refused.
        if let Stdout::Spooling(file) | Stdout::Spooled(file) = &self.stdout
            && let Some(exit) = os::exit_if_full(file.metadata()?.len(), self.bounds)
        {
            outcome.exit = exit;
        }
        Ok(outcome)
    }

    fn attend<T>(&mut self, wait: impl FnOnce(&mut os::Child, &mut Stdout) -> io::Result<T>) -> io::Result<T> {
        if self.runner.is_cancelled() {
            return Err(io::Error::other("cancelled"));
        }
        let started = Instant::now();
        let result = wait(&mut self.child, &mut self.stdout);
        // Far longer than was asked for means that the harness was suspended, as by Ctrl-Z.
        self.attended += started.elapsed().min(PATIENCE * 25);
        result
    }
}

impl Read for Process<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(length) = self.attend(|child, stdout| stdout.read(child, buffer))? {
                return Ok(length);
            }
        }
    }
}

impl Stdout {
    /// `None` if there is nothing to read for now.
    fn read(&mut self, child: &mut os::Child, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match self {
            Self::Pipe(pipe) => pipe.read(child, buffer, PATIENCE),
            Self::Spooling(file) => {
                if child.wait(PATIENCE)?.is_some() {
                    file.rewind()?;
                    *self = Self::Spooled(file.try_clone()?);
                }
                Ok(None)
            }
            Self::Spooled(file) => file.read(buffer).map(Some),
            Self::Elsewhere => Ok(Some(0)),
        }
    }
}
