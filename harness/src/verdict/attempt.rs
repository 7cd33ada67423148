//! Sees to it that a busy machine causes no TLE.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::RwLock;

use crate::base::Size;
use crate::process::{Bounds, Outcome, Runner};
use crate::settings::Limits;

/// Shared by every attempt, and taken whole by one that must run alone.
static MACHINE: RwLock<()> = RwLock::new(());
/// A program that ends within this multiple of its time limit has only just missed it.
const NEAR_MISS: f64 = 1.2;
/// Alone, a program that was starved gets this many times the usual backstop.
const PATIENCE: u32 = 5;

/// How far the machine's load may have decided a result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    Possible,
    Likely,
}

/// One try at a piece of work, which may take several programs.
pub struct Attempt<'a> {
    pub runner: &'a Runner,
    is_alone: bool,
    doubt: Cell<Doubt>,
}

/// Does `work` beside others and, if its timing is in doubt, once more alone.
pub fn fairly<T>(runner: &Runner, work: impl Fn(&Attempt) -> Result<T>) -> Result<T> {
    let mut attempt = Attempt {
        runner,
        is_alone: false,
        doubt: Cell::new(Doubt::None),
    };
    let share = MACHINE.read();
    let result = work(&attempt)?;
    drop(share);
    if attempt.doubt.replace(Doubt::None) == Doubt::None {
        return Ok(result);
    }

    let _whole_machine = MACHINE.write();
    attempt.is_alone = true;
    let result = work(&attempt)?;
    ensure!(
        attempt.doubt.get() < Doubt::Likely,
        "the machine is too busy to tell whether a program is within its time limit\ntry again with less running"
    );
    Ok(result)
}

impl Attempt<'_> {
    pub fn doubt(&self, doubt: Doubt) {
        self.doubt.set(self.doubt.get().max(doubt));
    }

    pub fn bounds(&self, limits: Limits) -> Bounds {
        let backstop = limits.time.0 * 2 + Duration::from_secs(1);
        Bounds {
            cpu: limits.time.0.mul_f64(NEAR_MISS),
            wall: if self.is_alone { backstop * PATIENCE } else { backstop },
            memory: limits.memory.0,
            stack: limits.stack().0,
            // Runtimes write small files of their own. One byte more shows that an output file went past the limit.
            file: limits.output().max(Size::mib(1)).0.saturating_add(1),
        }
    }

    /// For a program that ran out of time.
    pub fn doubt_timing(&self, outcome: &Outcome, limits: Limits) {
        let cpu = outcome.usage.cpu;
        let is_over = cpu > limits.time.0;
        if is_over && cpu <= self.bounds(limits).cpu {
            self.doubt(Doubt::Possible);
        } else if !is_over && outcome.starved() {
            self.doubt(Doubt::Likely);
        }
    }
}
