//! The command line. Each command has a file or a folder with all that only it needs: its flags, its logic, its words.
//!
//! They share `steps` for building and judging, `scaffold` for making a problem, the `editor` of its settings, and the
//! `clipboard`.

mod add;
mod clipboard;
mod compare;
mod copy;
mod editor;
mod exec;
mod import;
mod new;
mod run;
mod scaffold;
mod settings;
mod setup;
mod steps;
mod stress;
mod stub;
mod usage;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, thread};

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use clap::{Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::base::Notes;
use crate::problem::{Choice, Location, Problem};
use crate::report::{self, Rerun};
use crate::settings::Values;
use crate::verdict::{Severity, Verdict};

const EXAMPLES: &str = "\
Examples:
  harness                        judge the solution on every case under cases/
  harness a.cpp --only sample    judge another file, on one case
  harness b                      judge b.cpp on b.cases/, or the problem in b/
  harness --watch                judge again at every save
  harness add tricky             paste in a new case
  harness copy                   judge, then put the solution on the clipboard
  harness new ../b -l cpp        start the next problem

Exit status: 0 accepted, 1 the solution failed, 2 it could not be judged.";

/// Judges a solution on your cases as an online judge would
#[derive(Parser)]
#[command(name = "harness", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    color: ColorChoice,
    #[command(flatten)]
    run: run::Arguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a solution and judge it on every case (the default)
    #[command(after_help = EXAMPLES)]
    Run(run::Arguments),
    /// Build a solution and run it on this terminal, with no limits and no judging
    #[command(after_help = exec::EXAMPLES, mut_args = exec::hide_if_idle)]
    Exec(exec::Arguments),
    /// Judge many solutions on the same cases, as a table
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Arguments),
    /// Judge a solution, then put it on the clipboard as one file
    #[command(after_help = copy::EXAMPLES)]
    Copy(copy::Arguments),
    /// Save a new case from a file, a pipe or the keyboard
    #[command(after_help = add::EXAMPLES)]
    Add(add::Arguments),
    /// Take cases from a problem's page, a folder, a zip or the browser extension
    #[command(after_help = import::EXAMPLES)]
    Import(import::Arguments),
    /// Search for an input that the solution fails on, and shrink it
    #[command(after_help = stress::EXAMPLES)]
    Stress(stress::Arguments),
    /// Write a reference, generator, checker or interactor to fill in
    #[command(after_help = stub::EXAMPLES)]
    Stub(stub::Arguments),
    /// Start a new problem folder
    #[command(after_help = new::EXAMPLES)]
    New(new::Arguments),
    /// Install the compiler that a judge runs, so that builds are the judge's own
    #[command(after_help = setup::EXAMPLES)]
    Setup(setup::Arguments),
    /// Show every setting in force, where it comes from, and the commands that it makes
    #[command(after_help = settings::EXAMPLES)]
    Settings(settings::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(harness completions bash)")]
    Completions { shell: Shell },
}

impl Cli {
    /// Also gives the judging flags as they were typed. Exits on bad usage and after `--help`.
    pub fn read() -> (Command, Rerun) {
        let matches = usage::parse(Self::command(), env::args_os().collect()).unwrap_or_else(usage::exit);
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(usage::exit);
        report::console::set_colour(cli.color);
        let own_matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
        (
            cli.command.unwrap_or(Command::Run(cli.run)),
            usage::judging_flags(own_matches),
        )
    }
}

fn rerun_with(rerun: &Rerun, solution: Option<&std::path::Path>, debug: bool) -> Rerun {
    let mut flags = rerun.flags.clone();
    flags.extend(debug.then(|| ("debug".into(), "true".into())));
    let solution = solution.map(Into::into);
    Rerun { solution, flags }
}

impl Command {
    pub fn perform(&self, rerun: &Rerun, notes: &Notes) -> Result<ExitCode> {
        let status = match self {
            Self::Run(args) => run::run(args, rerun, notes)?,
            Self::Exec(args) => return exec::run(args, notes),
            Self::Compare(args) => compare::run(args, rerun, notes)?,
            Self::Copy(args) => copy::run(args, rerun, notes)?,
            Self::Add(args) => add::run(args, rerun, notes)?,
            Self::Import(args) => import::run(args, notes)?,
            Self::Stress(args) => stress::run(args, rerun, notes)?,
            Self::Stub(args) => stub::run(args, notes)?,
            Self::New(args) => new::run(args)?,
            Self::Setup(args) => setup::run(args, notes)?,
            Self::Settings(args) => settings::run(args, notes)?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "harness", &mut script);
                report::console::print_bytes(&script)?;
                Status::Passed
            }
        };
        Ok(status.into())
    }

    pub fn status_on_error(&self) -> Status {
        if matches!(self, Self::Exec(_)) {
            Status::NotStarted
        } else {
            Status::Unjudged
        }
    }
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    Unjudged = 2,
    /// For `exec`, which otherwise gives its program's status. `env` and `timeout` have the same.
    NotStarted = 125,
    /// What a shell reports for a program that a closed pipe has killed.
    OutputClosed = 141,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict.severity() {
            Severity::Passed => Self::Passed,
            Severity::Fault => Self::Failed,
            Severity::Open | Severity::Broken => Self::Unjudged,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

// The flags that say which problem is meant.
#[derive(Args, Clone)]
pub struct PlaceFlags {
    /// The problem: NAME.EXT with NAME.cases/, or the folder NAME/
    #[arg(short, long, value_name = "NAME", conflicts_with = "cases")]
    problem: Option<PathBuf>,
    /// Where the cases are [default: cases]
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
}

impl PlaceFlags {
    /// `solution` is the one that the command line named.
    fn locate(&self, solution: Option<&Path>, choice: Choice) -> Result<Location> {
        match &self.problem {
            Some(name) => Location::named(name),
            None => Location::find(self.cases.as_deref(), solution, choice),
        }
    }
}

// The same, and how its cases are run.
#[derive(Args, Clone)]
pub struct ProblemFlags {
    #[command(flatten)]
    place: PlaceFlags,
    /// How many cases run at once [default: one for each core; 1 for compare]
    #[arg(short, long, value_name = "N", value_parser = from_one_to(1024))]
    jobs: Option<usize>,
    #[command(flatten)]
    values: Values,
}

impl ProblemFlags {
    fn open(&self, location: Location, notes: &Notes) -> Result<Problem> {
        let problem = Problem::open(location, self.values.clone(), notes)?;
        report::warnings(notes);
        Ok(problem)
    }

    fn problem(&self, solution: Option<&Path>, choice: Choice, notes: &Notes) -> Result<Problem> {
        self.open(self.place.locate(solution, choice)?, notes)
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
