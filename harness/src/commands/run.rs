//! `harness run`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::steps::{
    Subject, {self},
};
use super::watch::{
    Round, Task, {self},
};
use super::{Judging, Status, copy};
use crate::base::Notes;
use crate::build::Builder;
use crate::judge::{Keep, Schedule, Score};
use crate::problem::{Choice, Location, Problem};
use crate::process::Runner;
use crate::report::human::Report;
use crate::report::keyboard::Keyboard;
use crate::report::{Console, Flags, json, junit};

#[derive(Args)]
pub struct Arguments {
    /// A source file or an executable [default: solution/main.*]
    pub solution: Option<PathBuf>,
    /// Only the case of this name, or else those whose name contains it; may repeat
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge again whenever the solution, a file that it includes or a case changes
    #[arg(long)]
    watch: bool,
    /// Build with overflow checks or sanitizers, and relax the limits
    #[arg(long)]
    debug: bool,
    /// Show the input, output, answer and stderr of each case, passing ones too
    #[arg(short, long)]
    verbose: bool,
    /// Build even if nothing has changed
    #[arg(long)]
    rebuild: bool,
    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
}

impl Arguments {
    /// The cases whose evidence the report shows.
    fn evidence(&self) -> Keep {
        match self.format {
            Format::Human if self.verbose => Keep::Everything,
            Format::Junit => Keep::EveryFailure,
            _ => Keep::FirstFailures,
        }
    }
}

pub fn run(args: &Arguments, flags: &Flags, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let location = args.judging.locate(args.solution.as_deref(), Choice::Latest, notes)?;
    let first = Round {
        task: Task::Judge,
        debug: args.debug,
        runner: &runner,
        watchlist: None,
        notes,
    };
    if !args.watch {
        return perform(args, flags, &location, &first);
    }
    let keyboard = if args.format == Format::Human {
        Keyboard::take()
    } else {
        None
    };
    watch::repeat(&first, keyboard, |round| perform(args, flags, &location, round))
}

fn perform(args: &Arguments, flags: &Flags, location: &Location, round: &Round) -> Result<Status> {
    if let Some(watchlist) = round.watchlist {
        location.watch(watchlist);
    }
    let problem = args.judging.open(location.clone(), round.notes)?;
    let solution = problem.solution(args.solution.as_deref());
    if let Some(watchlist) = round.watchlist {
        problem.watch(solution.as_deref().ok(), watchlist);
    }
    let solution = solution?;
    match round.task {
        Task::Judge => judge(args, &flags.with_debug(round.debug), &problem, &solution, round),
        Task::Copy => {
            let flags = flags.with_debug(false);
            copy::to_clipboard(&problem, &solution, &args.judging, &flags, round.runner, round.notes)
        }
    }
}

fn judge(args: &Arguments, flags: &Flags, problem: &Problem, solution: &Path, round: &Round) -> Result<Status> {
    let mut cases = problem.cases(Some(solution), round.notes)?;
    cases.keep_only(&args.only)?;

    let builder = Builder {
        watchlist: round.watchlist.cloned().unwrap_or_default(),
        rebuilds: args.rebuild,
        ..steps::builder(problem, round.runner, round.notes)
    };
    let schedule = Schedule {
        jobs: args.judging.jobs_for(cases.list.len()),
        fail_fast: args.fail_fast,
    };
    // The next run may take another of the problems that stand side by side.
    let must_name = args.solution.is_some() || problem.location.shared_form().is_some();
    let report = Report::new(Console::Stdout, flags, must_name.then_some(solution), &cases.list).found_in(&cases);
    let report = (args.format == Format::Human).then_some(report.verbose(args.verbose));
    let subject = Subject::solution(solution, round.debug);
    let mut judge = steps::judge(&builder, round.debug)?;
    judge.keep = args.evidence();
    let judgement = steps::build_and_judge(&judge, &builder, &subject, &cases.list, schedule, report)?;
    match args.format {
        Format::Human => {}
        Format::Json => {
            let score = Score::of(&cases.list, &judgement);
            json::print_run(&judgement, &score, &problem.settings, round.notes)?;
        }
        Format::Junit => junit::print(&judgement)?,
    }
    Ok(judgement.verdict().into())
}
