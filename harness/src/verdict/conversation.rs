//! Relays what a solution and an interactor say, records it, and sees both through to their end.
//!
//! When both fail, the blame depends on whether the interactor objected to what the solution said
//! or only to its silence. The clock cannot tell these apart. So the interactor is not shown the
//! end of its input until it can go no further: any verdict_with_reason before that is about what was said.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::attempt::Attempt;
use super::{Call, Preview};
use crate::base::Size;
use crate::process::{self, Bounds, Exit, Outcome, Process, Workspace};

/// How long to wait for one program before looking at the other.
const STEP: Duration = Duration::from_millis(10);
/// As much as a pipe holds.
const PIPEFUL: Size = Size::kib(64);
/// A step that took longer than this met a harness that was suspended, as by Ctrl-Z.
const LONGEST_STEP: Duration = Duration::from_millis(500);
/// The relay slows each turn. So much of the pause before a message does not count towards the backstop.
const BRISK_PAUSE: Duration = Duration::from_micros(100);
/// However brisk it is, a conversation ends at this multiple of the backstop.
const MOST_BACKSTOPS: u32 = 10;
const LINES_KEPT: usize = 10;
const LONGEST_LINE: usize = 256;

pub struct Ended {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// The solution had nothing more to say, and the interactor had not ruled.
    pub solution_left_first: bool,
    pub transcript: Transcript,
}

/// The interactor runs in `workspace`. `has_rejected` tells from its end that the case can earn nothing.
pub fn hold(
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

    let backstop = attempt.bounds(solution.limits).wall;
    // It must outlast a solution that waits in vain.
    let interactors_backstop = backstop + interactor.limits.time.0;
    let bounds = |call: &Call, backstop: Duration| Bounds {
        wall: backstop * MOST_BACKSTOPS,
        ..attempt.bounds(call.limits)
    };
    let mut own_workspace = attempt.runner.workspace()?;
    let mut conversation = Conversation {
        interactor: workspace.connect(
            &interactor.invocation(),
            bounds(interactor, interactors_backstop),
            questions.listener,
            replies.speaker,
        )?,
        solution: own_workspace.connect(
            &solution.invocation(),
            bounds(solution, backstop),
            replies.listener,
            questions.speaker,
        )?,
        questions: questions.thread,
        replies: replies.thread,
        withheld_end: Some(questions.spare_writer),
        transcript,
        output_limit: solution.limits.output(),
        backstop,
        interactors_backstop,
        age: Duration::ZERO,
        last_step: Instant::now(),
    };
    conversation.until_interactor_ends()?;
    conversation.finish(has_rejected)
}

struct Conversation<'a> {
    solution: Process<'a>,
    interactor: Process<'a>,
    /// Each thread ends once its speaker has closed the pipe, and all has been passed on.
    questions: JoinHandle<()>,
    replies: JoinHandle<()>,
    /// Dropping it lets the interactor see the end of its input.
    withheld_end: Option<PipeWriter>,
    transcript: Arc<Mutex<Transcript>>,
    output_limit: Size,
    backstop: Duration,
    interactors_backstop: Duration,
    age: Duration,
    last_step: Instant,
}

impl Conversation<'_> {
    fn until_interactor_ends(&mut self) -> io::Result<()> {
        loop {
            let has_solution_ended = self.solution.ends_within(STEP)?;
            if self.was_stopped_with_backlog()? {
                self.withheld_end = None;
                self.interactor.stop();
            }
            if self.withheld_end.is_some() && self.may_show_the_end()? {
                self.withheld_end = None;
            }
            if self
                .interactor
                .ends_within(if has_solution_ended { STEP } else { Duration::ZERO })?
            {
                return Ok(());
            }
            self.enforce_limits();
        }
    }

    /// A solution that asks without listening can leave more questions than the interactor has time for.
    fn was_stopped_with_backlog(&mut self) -> io::Result<bool> {
        let was_stopped = self
            .solution
            .outcome()?
            .is_some_and(|it| matches!(it.exit, Exit::Stalled | Exit::Stopped));
        let transcript = self.transcript.lock();
        Ok(was_stopped && Size(transcript.solutions_output.size) > PIPEFUL)
    }

    fn may_show_the_end(&mut self) -> io::Result<bool> {
        // After a clean end there is no blame to share out.
        if self.solution.outcome()?.is_some_and(Outcome::succeeded) {
            return Ok(true);
        }
        Ok(self.questions.is_finished() && self.interactor.is_waiting_for_input()?)
    }

    fn enforce_limits(&mut self) {
        self.age += mem::replace(&mut self.last_step, Instant::now())
            .elapsed()
            .min(LONGEST_STEP);
        let transcript = self.transcript.lock();
        if Size(transcript.solutions_output.size) > self.output_limit {
            self.solution.stop();
        }
        let waited = self.age.saturating_sub(transcript.brisk_time);
        if waited > self.backstop {
            self.solution.give_up();
        }
        if waited > self.interactors_backstop {
            self.interactor.give_up();
        }
    }

    fn finish(mut self, has_rejected: impl Fn(&Outcome) -> bool) -> Result<Ended> {
        let solution_left_first = self.withheld_end.take().is_none();
        // Nothing that the solution does after a rejection of its words matters.
        if !solution_left_first && self.interactor.outcome()?.is_some_and(has_rejected) {
            self.solution.stop();
        }
        while !self.solution.ends_within(STEP)? {
            self.enforce_limits();
        }
        // The last words are waited for, but not a stray process that holds a pipe.
        let deadline = Instant::now() + Duration::from_secs(2);
        while !(self.questions.is_finished() && self.replies.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(100));
        }
        Ok(Ended {
            solution: self.solution.wait()?,
            interactor: self.interactor.wait()?,
            solution_left_first,
            transcript: mem::take(&mut *self.transcript.lock()),
        })
    }
}

/// One direction of the conversation. Its speaker never meets a closed pipe.
struct Relay {
    speaker: PipeWriter,
    listener: PipeReader,
    /// As long as this is open, the listener does not see the end of its input.
    spare_writer: PipeWriter,
    thread: JoinHandle<()>,
}

impl Relay {
    fn start(who: Speaker, transcript: &Arc<Mutex<Transcript>>) -> io::Result<Self> {
        let (mut from, speaker) = process::pipe()?;
        let (listener, mut to) = process::pipe()?;
        let spare_writer = to.try_clone()?;
        let transcript = Arc::clone(transcript);
        let thread = thread::Builder::new().spawn(move || {
            let mut buffer = [0; 16 * 1024];
            loop {
                let words = match from.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => &buffer[..length],
                };
                transcript.lock().record(who, words);
                // The listener may have gone.
                let _ = to.write_all(words);
            }
        })?;
        Ok(Self {
            speaker,
            listener,
            spare_writer,
            thread,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

#[derive(Default)]
pub struct Transcript {
    /// The last ones.
    pub lines: VecDeque<(Speaker, Vec<u8>)>,
    /// The part of the conversation's time in which turns followed each other at once.
    pub brisk_time: Duration,
    last_turn: Option<Instant>,
    pub solutions_output: Preview,
    is_mid_line: bool,
}

impl Transcript {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if speaker == Speaker::Solution {
            self.solutions_output.push(bytes);
        }
        if self.lines.back().is_some_and(|(last, _)| *last != speaker) {
            if let Some(earlier) = self.last_turn.replace(Instant::now()) {
                self.brisk_time += earlier.elapsed().min(BRISK_PAUSE);
            }
            self.is_mid_line = false;
        }
        // Lines before this would be dropped at once.
        let start = memchr::memrchr_iter(b'\n', bytes).nth(LINES_KEPT).unwrap_or(0);
        for piece in bytes[start..].split_inclusive(|&byte| byte == b'\n') {
            self.add_piece(speaker, piece);
        }
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }

    /// `piece` is a line, or a part of one.
    fn add_piece(&mut self, speaker: Speaker, piece: &[u8]) {
        if !self.is_mid_line {
            self.lines.push_back((speaker, Vec::new()));
        }
        self.is_mid_line = !piece.ends_with(b"\n");
        if let Some((_, line)) = self.lines.back_mut() {
            let room = LONGEST_LINE - line.len();
            line.extend(&piece[..piece.len().min(room)]);
        }
    }
}
