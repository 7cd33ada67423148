//! Lends out folders to run programs in, and starts programs there.

use std::fs::File;
use std::io::{PipeReader, PipeWriter};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::invocation::{Bounds, Invocation};
use super::os;
use super::running::{Cancellation, Process, Stdout};
use super::scratch::Scratch;
use crate::base::files::cannot;

/// A small case ends within this time, and then wakes the harness once and not for each write.
const HEAD_START: Duration = Duration::from_millis(2);

/// Starting a launcher and making a folder cost more than a small case, so both are reused.
struct Slot {
    launcher: os::Launcher,
    scratch: Scratch,
}

impl Slot {
    fn new() -> Result<Self> {
        let scratch = Scratch::new()?;
        let launcher = os::Launcher::new(scratch.path()).context("cannot start a helper process")?;
        Ok(Self { launcher, scratch })
    }
}

#[derive(Clone)]
pub struct Runner {
    idle: Arc<Mutex<Vec<Slot>>>,
    cancellation: Arc<Cancellation>,
}

impl Runner {
    /// Prepares one workspace at once, so that it starts up while the caller looks for work.
    pub fn new() -> Result<Self> {
        Ok(Self {
            idle: Arc::new(Mutex::new(vec![Slot::new()?])),
            cancellation: Arc::default(),
        })
    }

    /// Returns a runner that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self {
            idle: self.idle.clone(),
            cancellation: self.cancellation.child(),
        }
    }

    /// Stops this runner's programs. Whoever waits for one gets an error, never an outcome.
    pub fn cancel(&self) {
        self.cancellation.request();
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_requested()
    }

    pub fn workspace(&self) -> Result<Workspace<'_>> {
        ensure!(!self.is_cancelled(), "cancelled");
        let idle = self.idle.lock().pop();
        let slot = match idle {
            Some(slot) if slot.scratch.clear().is_ok() => slot,
            _ => Slot::new()?,
        };
        Ok(Workspace {
            runner: self,
            slot: Some(slot),
        })
    }
}

/// A scratch folder, empty at first, in which one program can run at a time.
pub struct Workspace<'a> {
    runner: &'a Runner,
    /// This is `None` only during `drop`.
    slot: Option<Slot>,
}

impl Workspace<'_> {
    pub fn scratch(&self) -> &Scratch {
        &self.slot.as_ref().expect("only `drop` takes the slot").scratch
    }

    pub fn folder(&self) -> &Path {
        self.scratch().path()
    }

    /// Starts a program that reads `stdin`, or nothing. Its output is read from the result.
    pub fn start(&mut self, invocation: &Invocation, bounds: Bounds, stdin: Option<File>) -> Result<Process<'_>> {
        let stdin: os::Stream = match stdin {
            Some(file) => file.into(),
            None => os::pipe().context("cannot open a pipe")?.0.into(),
        };
        let (reader, writer) = if invocation.output_to_file {
            let file = tempfile::tempfile_in(self.folder()).with_context(cannot("write in", self.folder()))?;
            (Stdout::UnfinishedFile(file.try_clone()?), file.into())
        } else {
            let (reader, writer) = os::pipe().context("cannot open a pipe")?;
            (Stdout::Pipe(os::OutputPipe::new(reader)?), writer.into())
        };
        let mut process = self.launch(invocation, bounds, [stdin, writer], reader)?;
        process.ends_within(HEAD_START)?;
        Ok(process)
    }

    /// Starts a program between two of the caller's pipes.
    pub fn connect(
        &mut self,
        invocation: &Invocation,
        bounds: Bounds,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> Result<Process<'_>> {
        self.launch(invocation, bounds, [stdin.into(), stdout.into()], Stdout::Redirected)
    }

    fn launch(
        &mut self,
        invocation: &Invocation,
        bounds: Bounds,
        streams: [os::Stream; 2],
        stdout: Stdout,
    ) -> Result<Process<'_>> {
        let Slot { launcher, scratch } = self.slot.as_mut().expect("only `drop` takes the slot");
        let mut in_folder = invocation.clone();
        in_folder.folder.get_or_insert_with(|| scratch.path().into());
        let child = launcher.start(in_folder, bounds, streams);
        let child = child.with_context(cannot("run", invocation.program.as_ref()))?;
        let cancellation = &self.runner.cancellation;
        Ok(Process::new(child, stdout, bounds.wall, scratch, cancellation))
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        self.runner.idle.lock().extend(self.slot.take());
    }
}
