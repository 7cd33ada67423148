//! `harness compare`

mod entry;
mod python_2;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use entry::{Bench, Entry};

use super::{Judging, Status, steps};
use crate::base::{Notes, text};
use crate::judge::{Keep, Schedule};
use crate::package::Claim;
use crate::problem::Choice;
use crate::process::Runner;
use crate::report::table::{
    Row, {self},
};
use crate::report::{
    Flags, Progress, json, {self},
};

pub const EXAMPLES: &str = "\
Examples:
  harness compare                       every solution under solution/, or a package's
  harness compare fast.cpp brute.py
  harness compare --cases PACKAGE --format markdown

A solution should get AC, unless a comment such as `expect: TLE`, its Kattis folder or its
package says otherwise. The exit status is 0 if each one did as expected.";

#[derive(Args)]
pub struct Arguments {
    /// Solutions, or folders of them [default: solution]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the table
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
}

pub fn run(args: &Arguments, flags: &Flags, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let first = args.paths.first().map(PathBuf::as_path);
    let problem = args.judging.problem(first, Choice::Refuse, notes)?;
    // Cases that run side by side slow each other down.
    let schedule = Schedule {
        jobs: args.judging.jobs.unwrap_or(1),
        fail_fast: false,
    };
    if schedule.jobs > 1 {
        notes.warn("with more than one job the times are less fair to compare");
    }
    let solutions = problem.solutions(&args.paths, notes)?;
    if !solutions.without_main.is_empty() {
        let names: Vec<String> = solutions.without_main.iter().map(text::path).collect();
        report::status(&format!("left out for having no `main`: {}", names.join(", ")));
    }
    let cases = problem.cases(None, notes)?;
    let builder = steps::builder(&problem, &runner, notes);
    let mut judge = steps::judge(&builder, false)?;
    let mut claims = solutions.list.iter().filter_map(|solution| solution.claim.as_ref());
    if claims.any(Claim::asks_for_a_message) {
        judge.keep = Keep::Everything;
    }
    if args.format == Format::Human {
        table::print_heading(solutions.list.len(), cases.list.len(), &problem.settings, &judge)?;
    }

    // Everything is built first, so that no compiler runs beside a solution.
    let entries = solutions
        .list
        .into_iter()
        .map(|solution| Entry::prepare(solution, &builder, &judge));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let progress = Progress::bar("judging", entries.len() * cases.list.len());
    let bench = Bench {
        problem: &problem,
        cases: &cases.list,
        judge: &judge,
        runner: &runner,
        schedule,
        notes,
    };
    let rows = entries
        .into_iter()
        .map(|entry| bench.row(entry, &progress))
        .collect::<Result<Vec<_>>>()?;
    drop(progress);

    report::warnings(notes);
    match args.format {
        Format::Human => table::print(&rows, cases.unjudged, flags, notes)?,
        Format::Json => json::print_rows(&rows, &problem.settings, notes)?,
        Format::Markdown => table::print_markdown(&rows)?,
    }
    Ok(rows.iter().map(status).max().unwrap_or(Status::Passed))
}

fn status(row: &Row) -> Status {
    if row.reason.is_some() {
        Status::Unjudged
    } else if row.is_as_expected() {
        Status::Passed
    } else {
        Status::from(row.run.verdict()).max(Status::Failed)
    }
}
