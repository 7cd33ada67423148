//! Follows a running program by samples: decides when to stop it, and tells whether it is waiting for input.

use std::io::Read;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Bounds, Exit, Outcome, Usage};
use crate::base::{Log, text};

/// The time between samples. A runaway gains some tens of megabytes in it.
const TICK: Duration = Duration::from_millis(10);
/// For when samples are the only record of what children use.
const QUICK_TICK: Duration = Duration::from_millis(1);
/// Less CPU time than this between two looks is a runtime's housekeeping, not the program's work.
const HOUSEKEEPING: Duration = Duration::from_millis(1);
/// How much of each end of stderr is kept.
const STDERR_KEPT: usize = 32 * 1024;

/// A program and all that it started, at one moment.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub processes: usize,
    /// Whether some thread is running, or would be if it had a core.
    pub runnable: bool,
    /// Whether the system will forget what some process's children used, as soon as they end.
    pub disowns_children: bool,
}

pub struct Watchdog {
    bounds: Bounds,
    started: Instant,
    tick: Duration,
    /// As of the latest sample.
    usage: Usage,
    previous_memory: u64,
    runnable: Duration,
}

impl Watchdog {
    pub fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            started: Instant::now(),
            tick: TICK,
            usage: Usage::default(),
            previous_memory: 0,
            runnable: Duration::ZERO,
        }
    }

    /// The time left until the next sample.
    pub fn until_due(&self) -> Duration {
        (self.usage.wall + self.tick).saturating_sub(self.started.elapsed())
    }

    /// Takes in a sample, and says so if the program must end.
    pub fn check(&mut self, sample: &Sample) -> Option<Exit> {
        if sample.runnable {
            self.runnable += self.started.elapsed() - self.usage.wall;
        }
        if sample.disowns_children {
            self.tick = QUICK_TICK;
        }
        // A child shares its parent's memory until it execs, so a sum counts only if it lasts.
        let memory = if sample.processes > 1 {
            sample.memory.min(self.previous_memory)
        } else {
            sample.memory
        };
        self.previous_memory = sample.memory;
        self.record(sample.cpu, memory);

        if self.usage.cpu > self.bounds.cpu || self.usage.memory > self.bounds.memory {
            Some(Exit::Stopped)
        } else if self.usage.wall > self.bounds.wall {
            Some(Exit::Stalled)
        } else {
            None
        }
    }

    /// `cpu` and `memory` are the system's final count, which may miss children that samples saw.
    pub fn finish(mut self, exit: Exit, cpu: Duration, memory: u64, stderr: Stderr) -> Outcome {
        self.record(cpu, memory);
        Outcome {
            exit,
            usage: self.usage,
            stderr: stderr.log.finish(),
            stderr_size: stderr.size,
            marks: stderr.found,
            runnable: self.runnable,
            held_up: false,
        }
    }

    fn record(&mut self, cpu: Duration, memory: u64) {
        let wall = self.started.elapsed();
        self.usage = self.usage.max(Usage { cpu, wall, memory });
    }
}

/// What is kept of a program's stderr, and which marks were anywhere in it.
pub struct Stderr {
    log: Log,
    size: u64,
    sought: Vec<String>,
    found: Vec<String>,
    /// The latest bytes, in which a mark may have begun.
    window: Vec<u8>,
}

impl Stderr {
    pub fn seeking(marks: &[String]) -> Self {
        Self {
            log: Log::keeping(STDERR_KEPT),
            size: 0,
            sought: marks.to_vec(),
            found: Vec::new(),
            window: Vec::new(),
        }
    }

    /// Reads once, and says whether there may be more.
    pub fn read_from(&mut self, mut stream: impl Read) -> bool {
        let mut buffer = [0; 16 * 1024];
        let length = stream.read(&mut buffer).unwrap_or(0);
        self.log.push(&buffer[..length]);
        self.size += length as u64;
        self.window.extend(&buffer[..length]);
        self.found
            .extend(self.sought.extract_if(.., |mark| text::contains(&self.window, mark)));
        let longest = self.sought.iter().map(String::len).max().unwrap_or(0);
        self.window.drain(..self.window.len().saturating_sub(longest));
        length > 0
    }
}

/// What a program and all that it started are doing, at one moment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Activity {
    pub state: State,
    /// All that it has used so far.
    pub cpu: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// It will go on by itself: it is running, or waits for a core or a timer.
    Busy,
    ReadingPipe,
    /// Asleep, and the system does not say why.
    Asleep,
}

/// How long a program has made no progress.
#[derive(Default)]
pub struct Stillness {
    since: Option<Instant>,
    cpu: Duration,
}

impl Stillness {
    /// Takes in a look at the program, and says whether it is waiting for input.
    pub fn is_waiting(&mut self, activity: Activity) -> bool {
        let has_worked = activity.cpu > self.cpu + HOUSEKEEPING;
        self.cpu = activity.cpu;
        if has_worked {
            self.since = None;
        }
        let long_enough = match activity.state {
            State::Busy => {
                self.since = None;
                return false;
            }
            State::ReadingPipe => Duration::from_millis(20),
            State::Asleep => Duration::from_secs(1),
        };
        self.since.get_or_insert_with(Instant::now).elapsed() >= long_enough
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn log_of(text: &[u8], chunk_size: usize, marks: &[String]) -> (Vec<u8>, Vec<String>) {
        let mut log = Stderr::seeking(marks);
        for chunk in text.chunks(chunk_size) {
            log.read_from(chunk);
        }
        (log.log.finish(), log.found)
    }

    #[test]
    fn a_log_is_whole_up_to_64_kib_and_then_loses_its_middle() {
        let whole = "1234567\n".repeat(8192);
        assert_eq!(log_of(whole.as_bytes(), 1000, &[]).0, whole.as_bytes());

        let (start, end) = whole.split_at(STDERR_KEPT);
        let longer = format!("{start}{}{end}", "lost\n".repeat(50_000));
        assert_eq!(
            log_of(longer.as_bytes(), 1000, &[]).0,
            format!("{start}…\n{end}").as_bytes()
        );
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn a_mark_is_found_however_the_stream_is_cut(text in "[ab]{0,60}", mark in "[ab]{1,7}", chunk_size in 1..9usize) {
            let (_, found) = log_of(text.as_bytes(), chunk_size, std::slice::from_ref(&mark));
            prop_assert_eq!(found.contains(&mark), text.contains(&mark));
        }
    }
}
