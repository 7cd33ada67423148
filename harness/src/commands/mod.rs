//! One file for each command, joining the stages.

pub mod add;
pub mod compare;
pub mod copy;
pub mod exec;
pub mod import;
pub mod new;
pub mod run;
pub mod settings;
mod steps;
pub mod stress;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;

use anyhow::Result;
use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::base::Notes;
use crate::judge::{Standing, Verdict};
use crate::problem::{Choice, Location, Problem};
use crate::report;
use crate::settings::Values;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    Unjudged = 2,
    /// What a shell reports for a program that a closed pipe has killed.
    OutputClosed = 141,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict.standing() {
            Standing::Passed => Self::Passed,
            Standing::Fault => Self::Failed,
            Standing::Open | Standing::Broken => Self::Unjudged,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

// The flags of every command that judges.
#[derive(Args, Clone)]
pub struct Judging {
    /// Where the cases are [default: cases]
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// How many cases run at once [default: one for each core; 1 for compare]
    #[arg(short, long, value_name = "N", value_parser = from_one_to(1024))]
    jobs: Option<usize>,
    #[command(flatten)]
    values: Values,
}

impl Judging {
    /// `solution` is the one that the command line named.
    fn locate(&self, solution: Option<&Path>, choice: Choice, notes: &Notes) -> Result<Location> {
        Location::find(self.cases.as_deref(), solution, choice, notes)
    }

    fn open(&self, location: Location, notes: &Notes) -> Result<Problem> {
        let problem = Problem::open(location, self.values.clone(), notes)?;
        report::warnings(notes);
        Ok(problem)
    }

    fn problem(&self, solution: Option<&Path>, choice: Choice, notes: &Notes) -> Result<Problem> {
        self.open(self.locate(solution, choice, notes)?, notes)
    }

    /// How many of `tasks` run at once.
    fn jobs_for(&self, tasks: usize) -> usize {
        match self.jobs {
            Some(jobs) => jobs,
            // Asking how many cores there are takes a while, next to one small case.
            None if tasks <= 1 => 1,
            None => thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

fn from_one_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}
