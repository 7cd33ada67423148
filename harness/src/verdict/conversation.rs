//! Runs a solution and an interactor, and relays and records what they send each other.
//!
//! If both fail, the blame depends on whether the interactor objected to what the solution sent, or only to the end of
//! its output. The clock cannot tell these apart. So the interactor's stdin stays open until the interactor is blocked
//! on it. Any decision before that is about what was sent.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::attempt::Attempt;
use super::call::Call;
use super::details::{Preview, Speaker};
use crate::base::Size;
use crate::process::{self, Exit, Outcome, Process, Workspace};

/// How long to wait for one program before looking at the other.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const PIPE_CAPACITY: Size = Size::kib(64);
/// Relaying slows each turn, so up to this much of a turn does not count towards the solution's backstop.
const RELAY_TIME_PER_TURN: Duration = Duration::from_micros(100);
/// Whatever does not count, a conversation ends at this multiple of the backstop.
const MAX_BACKSTOPS: u32 = 10;
const LINES_KEPT: usize = 10;
const MAX_LINE_LENGTH: usize = 256;

pub struct Ended {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// Whether the solution's output ended before the interactor decided.
    pub solution_stopped_first: bool,
    pub transcript: Transcript,
}

/// The interactor runs in `workspace`. `has_rejected` says whether its outcome means that the case earns no points.
pub fn run(
    attempt: &Attempt,
    solution: &Call,
    interactor: &Call,
    workspace: &mut Workspace,
    has_rejected: impl Fn(&Outcome) -> bool,
) -> Result<Ended> {
    let transcript = Arc::default();
    let questions = Relay::start(Speaker::Solution, &transcript).context("cannot open a pipe")?;
    let replies = Relay::start(Speaker::Interactor, &transcript).context("cannot open a pipe")?;
    // The solution sees the end of its input as soon as the interactor closes it.
    drop(replies.spare_writer);

    let bounds = attempt.bounds(interactor.limits);
    let interactor_process = workspace.connect(&interactor.invocation(), bounds, questions.stdin, replies.stdout)?;
    let mut solution_workspace = attempt.runner.workspace()?;
    let bounds = attempt.bounds(solution.limits);
    let mut conversation = Conversation {
        solution: solution_workspace.connect(&solution.invocation(), bounds, replies.stdin, questions.stdout)?,
        interactor: interactor_process,
        questions: questions.thread,
        replies: replies.thread,
        interactor_stdin: Some(questions.spare_writer),
        transcript,
        output_limit: solution.limits.output(),
        backstop: bounds.wall,
    };
    conversation.wait_for_interactor()?;
    conversation.finish(has_rejected)
}

struct Conversation<'a> {
    solution: Process<'a>,
    interactor: Process<'a>,
    /// Each thread ends when its sender has closed the pipe, and everything has been passed on.
    questions: JoinHandle<()>,
    replies: JoinHandle<()>,
    /// Dropping this lets the interactor see the end of its input.
    interactor_stdin: Option<PipeWriter>,
    transcript: Arc<Mutex<Transcript>>,
    output_limit: Size,
    backstop: Duration,
}

impl Conversation<'_> {
    fn wait_for_interactor(&mut self) -> io::Result<()> {
        loop {
            // Only waiting counts towards a backstop, so the interactor's starts when the solution has ended.
            let mut timeout = Duration::ZERO;
            if self.solution.ends_within(POLL_INTERVAL)? {
                timeout = POLL_INTERVAL;
            }
            if self.was_stopped_with_backlog()? {
                self.interactor_stdin = None;
                self.interactor.stop();
            }
            if self.interactor_stdin.is_some() && self.may_close_interactor_stdin()? {
                self.interactor_stdin = None;
            }
            if self.interactor.ends_within(timeout)? {
                return Ok(());
            }
            self.enforce_limits()?;
        }
    }

    /// A solution that never reads its replies can leave more questions than the interactor has time for.
    fn was_stopped_with_backlog(&mut self) -> io::Result<bool> {
        let was_stopped = self.solution.outcome()?.is_some_and(|it| it.exit == Exit::Stopped);
        Ok(was_stopped && Size(self.transcript.lock().solution_output.size) > PIPE_CAPACITY)
    }

    fn may_close_interactor_stdin(&mut self) -> io::Result<bool> {
        // If the solution succeeded, it does not matter which of the two stopped first.
        if self.solution.outcome()?.is_some_and(Outcome::succeeded) {
            return Ok(true);
        }
        Ok(self.questions.is_finished() && self.interactor.is_waiting_for_input()?)
    }

    fn enforce_limits(&mut self) -> io::Result<()> {
        let interactor_cpu = self.interactor.cpu()?;
        let transcript = self.transcript.lock();
        if Size(transcript.solution_output.size) > self.output_limit {
            self.solution.stop();
        }
        // The solution is not to blame for the time that the relay and the interactor take.
        let extended = self.backstop + transcript.relay_time + interactor_cpu;
        self.solution.max_wait = extended.min(self.backstop * MAX_BACKSTOPS);
        Ok(())
    }

    fn finish(mut self, has_rejected: impl Fn(&Outcome) -> bool) -> Result<Ended> {
        let solution_stopped_first = self.interactor_stdin.take().is_none();
        // Nothing that the solution does after a rejection matters.
        if !solution_stopped_first && self.interactor.outcome()?.is_some_and(has_rejected) {
            self.solution.stop();
        }
        while !self.solution.ends_within(POLL_INTERVAL)? {
            self.enforce_limits()?;
        }
        // Wait for the last lines, but not forever, since a stray process may hold a pipe.
        let deadline = Instant::now() + Duration::from_secs(2);
        while !(self.questions.is_finished() && self.replies.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(100));
        }
        let transcript = mem::take(&mut *self.transcript.lock());
        let mut solution = self.solution.wait()?;
        let interactor = self.interactor.wait()?;
        // While the interactor waits for a core, so does the solution.
        let delay = interactor.waited_for_core.saturating_sub(transcript.relay_time);
        solution.waited_for_core = solution.waited_for_core.max(delay);
        Ok(Ended {
            solution,
            interactor,
            solution_stopped_first,
            transcript,
        })
    }
}

/// One direction of the conversation. The sender never gets a broken pipe.
struct Relay {
    /// The sender's end.
    stdout: PipeWriter,
    /// The receiver's end.
    stdin: PipeReader,
    /// As long as this is open, the receiver does not see the end of its input.
    spare_writer: PipeWriter,
    thread: JoinHandle<()>,
}

impl Relay {
    fn start(sender: Speaker, transcript: &Arc<Mutex<Transcript>>) -> io::Result<Self> {
        let (mut from, stdout) = process::pipe()?;
        let (stdin, mut to) = process::pipe()?;
        let spare_writer = to.try_clone()?;
        let transcript = Arc::clone(transcript);
        let thread = thread::Builder::new().spawn(move || {
            let mut buffer = [0; 16 * 1024];
            loop {
                let bytes = match from.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => &buffer[..length],
                };
                transcript.lock().record(sender, bytes);
                // The receiver may have ended.
                let _ = to.write_all(bytes);
            }
        })?;
        Ok(Self {
            stdout,
            stdin,
            spare_writer,
            thread,
        })
    }
}

#[derive(Default)]
pub struct Transcript {
    /// The start of each of the last lines.
    pub lines: VecDeque<(Speaker, Vec<u8>)>,
    pub solution_output: Preview,
    /// The sum of `RELAY_TIME_PER_TURN` over all turns, or of their own time where that is less.
    relay_time: Duration,
    last_turn: Option<Instant>,
    is_mid_line: bool,
}

impl Transcript {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if speaker == Speaker::Solution {
            self.solution_output.push(bytes);
        }
        if self.lines.back().is_some_and(|(last, _)| *last != speaker) {
            if let Some(earlier) = self.last_turn.replace(Instant::now()) {
                self.relay_time += earlier.elapsed().min(RELAY_TIME_PER_TURN);
            }
            self.is_mid_line = false;
        }
        // Earlier lines would be dropped at once.
        let start = memchr::memrchr_iter(b'\n', bytes).nth(LINES_KEPT).unwrap_or(0);
        for piece in bytes[start..].split_inclusive(|&byte| byte == b'\n') {
            if !self.is_mid_line {
                self.lines.push_back((speaker, Vec::new()));
            }
            self.is_mid_line = !piece.ends_with(b"\n");
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take(MAX_LINE_LENGTH - line.len()));
            }
        }
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }
}
