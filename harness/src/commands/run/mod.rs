//! `harness run`, which is also what `harness` alone does.

mod keys;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use self::watch::{Round, Task};
use super::steps;
use super::steps::Judging;
use super::{ProblemFlags, Status, copy};
use crate::base::{Notes, text};
use crate::compile::Builder;
use crate::problem::{Choice, Location, Problem};
use crate::process::Runner;
use crate::report::json::JsonRun;
use crate::report::{Console, Rerun, json, junit, quickfix};
use crate::verdict::{Evaluator, Keep, Verdict};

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
    flags: ProblemFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
    Quickfix,
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let location = args.flags.place.locate(args.solution.as_deref(), Choice::Latest)?;
    let first = Round {
        task: Task::Judge,
        debug: args.debug,
        runner: &runner,
        watchlist: Arc::default(),
        notes,
    };
    let perform = |round: &Round| perform(args, rerun, &location, round);
    if args.watch {
        watch::repeat(&first, args.format == Format::Human, perform)
    } else {
        perform(&first)
    }
}

fn perform(args: &Arguments, rerun: &Rerun, location: &Location, round: &Round) -> Result<Status> {
    if args.watch {
        location.watch(&round.watchlist);
    }
    let problem = args.flags.open(location.clone(), round.notes)?;
    let solution = problem.solution(args.solution.as_deref());
    if args.watch {
        problem.watch(solution.as_deref().ok(), &round.watchlist);
        // It may be missing for a moment, as during a save.
        if let Some(named) = args.solution.as_ref().or(problem.settings.solution.as_ref()) {
            round.watchlist.add(named);
        }
    }
    let solution = solution?;
    if round.task == Task::Judge {
        return run_and_report(args, rerun, &problem, &solution, round);
    }
    let args = copy::Arguments::plain(&solution, &args.flags, round.task == Task::Submit);
    copy::copy(&args, &problem, &solution, rerun, round.runner, round.notes)
}

fn run_and_report(
    args: &Arguments,
    rerun: &Rerun,
    problem: &Problem,
    solution: &Path,
    round: &Round,
) -> Result<Status> {
    let notes = round.notes;
    let mut cases = problem.cases(Some(solution), notes)?;
    cases.keep_only(&args.only)?;

    let builder = Builder {
        watchlist: round.watchlist.clone(),
        rebuilds: args.rebuild,
        ..steps::builder(problem, round.runner, notes)
    };
    let evaluator = Evaluator {
        keep: match args.format {
            Format::Human if args.verbose => Keep::Everything,
            Format::Human => steps::keep_for(Console::Stdout),
            Format::Junit | Format::Quickfix => Keep::EveryFailure,
            Format::Json => Keep::FirstFailures,
        },
        jobs: args.flags.jobs_for(cases.list.len()),
        fail_fast: args.fail_fast,
        ..steps::evaluator(&builder, round.debug)?
    };

    // The next run may take another of the problems that stand side by side.
    let was_chosen = args.flags.place.problem.is_none() && problem.location.side_by_side_folder().is_some();
    let must_name = args.solution.is_some() || was_chosen;
    let rerun = super::rerun_with(rerun, must_name.then_some(solution), round.debug);
    let console = if args.format == Format::Human {
        Console::Stdout
    } else {
        Console::Nowhere
    };
    let judging = Judging {
        builder: &builder,
        evaluator: &evaluator,
        solution,
        cases: &cases,
        console,
        rerun,
    };
    let (run, report) = judging.of_source()?;
    if run.verdict != Verdict::Accepted
        && let Some(lack) = problem.settings.lack_of_included_files(solution, run.is_built())
    {
        bail!("{} cannot be judged: {lack}", text::path(solution));
    }
    match args.format {
        Format::Human => report.finish(&run, notes)?,
        Format::Json => json::print(&JsonRun::new(&run, &problem.settings, notes))?,
        Format::Junit => junit::print(&run)?,
        Format::Quickfix => quickfix::print(&run)?,
    }
    Ok(run.verdict.into())
}
