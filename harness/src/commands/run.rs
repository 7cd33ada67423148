//! `harness run`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Judging, Session, Status, watch};
use crate::build::Caching;
use crate::problem::Problem;
use crate::report::human::Report;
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

pub fn run(args: &Arguments, flags: &Flags) -> Result<Status> {
    if !args.watch {
        return once(args, flags, Session::open(&args.judging)?);
    }
    watch::repeat(|runner, watchlist| {
        Problem::watch(args.judging.cases.as_deref(), &watchlist);
        once(args, flags, Session::open_with(&args.judging, runner, watchlist)?)
    })
}

fn once(args: &Arguments, flags: &Flags, session: Session) -> Result<Status> {
    let mut session = session.debug(args.debug);
    session.fail_fast = args.fail_fast;
    if args.rebuild {
        session.options.caching = Caching::Rebuild;
    }
    let named = args.solution.as_deref();
    let solution = session.solution(named)?;
    let cases = session.cases(&args.only)?;
    let report = (args.format == Format::Human).then(|| Report::new(Console::Stdout, flags, named, &cases));
    let run = session.run(&solution, &solution, &cases, report)?;
    match args.format {
        Format::Human => {}
        Format::Json => json::print_run(&run)?,
        Format::Junit => junit::print(&run)?,
    }
    Ok(run.verdict().into())
}
