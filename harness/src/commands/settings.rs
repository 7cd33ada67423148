//! `harness settings`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Judging, Status, steps};
use crate::base::Notes;
use crate::build::{Options, Purpose};
use crate::problem::Choice;
use crate::process::Runner;
use crate::report;

pub const EXAMPLES: &str = "\
Examples:
  harness settings
  harness settings a.cpp --judge poj

The layers, weakest first: built-in, user, judge, package, problem, flags.";

#[derive(Args)]
pub struct Arguments {
    /// The solution whose commands are shown [default: solution/main.*]
    solution: Option<PathBuf>,
    /// Show the commands of a debug build
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<Status> {
    let named = args.solution.as_deref();
    let problem = args.judging.problem(named, Choice::Latest, notes)?;
    let settings = &problem.settings;
    let solution = match problem.solution(named) {
        Ok(solution) => Some(solution),
        // Outside any problem there is none, yet the user's own settings are of interest.
        Err(_) if !problem.location.cases_folder.is_dir() => None,
        Err(error) => {
            notes.warn(format!("{error:#}"));
            None
        }
    };
    let language = match &solution {
        Some(solution) => settings.languages.of(solution),
        None => settings.languages.named(&settings.language).ok(),
    };
    report::settings::values(settings, language)?;
    report::settings::files(&problem, language)?;
    if let Some(solution) = &solution {
        let runner = Runner::new()?;
        let limits = settings.limits.for_solution(args.debug);
        let options = Options {
            purpose: Purpose::Solution,
            limits,
            debug: args.debug,
        };
        let commands = steps::builder(&problem, &runner, notes).commands(solution, options)?;
        report::settings::commands(solution, &commands)?;
    }
    Ok(Status::Passed)
}
