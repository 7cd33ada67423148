//! How a program ended, and what it used.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    Status(i32),
    /// A signal or an exception, by name.
    Crash(String),
    FileTooLarge,
    /// Ended by a limit of the user's shell, before it met its own bounds.
    ShellLimit,
    /// Still running at the wall-clock bound.
    Stalled,
    /// Stopped for its CPU time or memory, or on request.
    Stopped,
}

impl Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::Crash(name) => write!(f, "killed by {name}"),
            Self::FileTooLarge => f.write_str("wrote too large a file"),
            Self::ShellLimit => f.write_str("ended by a limit of the shell"),
            Self::Stalled => f.write_str("did not finish in time"),
            Self::Stopped => f.write_str("stopped for using too much time or memory"),
        }
    }
}

/// What a program and all that it started used.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
}

impl Usage {
    /// The larger of each measure.
    pub fn max(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.max(other.cpu),
            wall: self.wall.max(other.wall),
            memory: self.memory.max(other.memory),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    pub usage: Usage,
    /// All that it wrote there or, past 64 KiB, the start and the end around a line `…`.
    pub stderr: Vec<u8>,
    pub stderr_size: u64,
    /// Those of its `Invocation::marks` that were anywhere on stderr.
    pub marks: Vec<String>,
    /// How long it was running or waiting for a core, going by samples.
    pub runnable: Duration,
    /// It stalled after much time in which nobody was ready to read its output.
    pub held_up: bool,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Status(0)
    }

    /// Whether it stalled after much time spent waiting for a core.
    pub fn starved(&self) -> bool {
        let waited_for_a_core = self.runnable.saturating_sub(self.usage.cpu);
        self.exit == Exit::Stalled && waited_for_a_core > self.usage.wall / 4
    }

    pub fn has_any_mark(&self, marks: &[String]) -> bool {
        marks.iter().any(|mark| self.marks.contains(mark))
    }
}
