//! Runs programs against limits, in such a way that a busy machine causes no TLE.

use std::cell::Cell;
use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::RwLock;

use super::{Finished, Preview, Verdict};
use crate::base::Size;
use crate::build::Program;
use crate::process::{Bounds, Invocation, Outcome, Runner};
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
    let (result, doubt) = beside_others(runner, &work)?;
    if doubt == Doubt::None {
        return Ok(result);
    }
    let _whole_machine = MACHINE.write();
    let attempt = Attempt {
        runner,
        is_alone: true,
        doubt: Cell::new(Doubt::None),
    };
    let result = work(&attempt)?;
    ensure!(
        attempt.doubt.get() < Doubt::Likely,
        "the machine is too busy to tell whether a program is within its time limit\ntry again with less running"
    );
    Ok(result)
}

pub fn beside_others<T>(runner: &Runner, work: impl Fn(&Attempt) -> Result<T>) -> Result<(T, Doubt)> {
    let _share = MACHINE.read();
    let attempt = Attempt {
        runner,
        is_alone: false,
        doubt: Cell::new(Doubt::None),
    };
    let result = work(&attempt)?;
    Ok((result, attempt.doubt.get()))
}

/// The command for a program, which also looks out for its runtime's last words.
pub fn invocation(program: &Program, args: &[OsString]) -> Invocation {
    let mut invocation = program.invocation.with_args(args);
    invocation.marks = [&program.crash_marks[..], &program.out_of_memory_marks].concat();
    invocation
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
            file: limits.output_for(Size(0)).max(Size::mib(1)).0.saturating_add(1),
        }
    }

    /// Holds a program that has ended against its limits, and takes note if its timing is in doubt.
    pub fn assess(&self, program: &Program, limits: Limits, outcome: Outcome, output: Preview) -> Result<Finished> {
        let finished = Finished::new(program, limits, outcome, output)?;
        if finished.has_fault(Verdict::TimeLimit) {
            let cpu = finished.outcome.usage.cpu;
            let is_over = cpu > limits.time.0;
            if is_over && cpu <= self.bounds(limits).cpu {
                self.doubt(Doubt::Possible);
            } else if !is_over && finished.outcome.starved() {
                self.doubt(Doubt::Likely);
            }
        }
        Ok(finished)
    }
}
