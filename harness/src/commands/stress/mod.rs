//! `harness stress`: looks for an input on which a solution fails, and makes it smaller.

mod programs;
mod search;
mod shrinking;
mod temporary;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use colored::Colorize;

use self::programs::Stress;
use self::search::{Failure, Find, Seeds};
use super::{ProblemFlags, Status, from_one_to, steps};
use crate::base::{Notes, Time, text};
use crate::problem::cases::merge::{self, Change, Merged};
use crate::problem::{Case, Choice, Problem};
use crate::process::{Reprieve, Runner};
use crate::report::{self, Console, Progress, Rerun, failure};
use crate::settings::Words;
use crate::verdict::{CaseResult, Verdict};

pub const EXAMPLES: &str = "\
Examples:
  harness stress                        with the generator and reference of problem.toml
  harness stress a.cpp --generator gen.py --reference brute.py --runs 10000
  harness stress --generator-args '-n 8 --seed {seed}'

The generator gets a seed as its last argument, and prints an input.";

#[derive(Args)]
pub struct Arguments {
    /// A source file or an executable [default: solution/main.*]
    solution: Option<PathBuf>,
    /// Prints an input for a seed
    #[arg(long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// Its arguments; the seed goes in place of {seed}, or else last
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = arguments)]
    generator_args: Option<Words>,
    /// A solution that you trust, however slow
    #[arg(long, value_name = "SOLUTION")]
    reference: Option<PathBuf>,
    /// Reads an input, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
    /// How many inputs to try
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = from_one_to(1_000_000_000))]
    runs: usize,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Save the failing input as it is
    #[arg(long)]
    no_shrink: bool,
    /// Build with overflow checks or sanitizers, and relax the limits
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    flags: ProblemFlags,
}

impl Arguments {
    fn problem(&self, notes: &Notes) -> Result<Problem> {
        let mut flags = self.flags.clone();
        flags.values.generator = self.generator.clone();
        flags.values.generator_args = self.generator_args.clone();
        flags.values.reference = self.reference.clone();
        flags.values.validator = self.validator.clone();
        flags.problem(self.solution.as_deref(), Choice::Refuse, notes)
    }
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let seeds = Seeds {
        first: args.seed,
        count: args.runs,
    };
    ensure!(
        seeds.last().is_some(),
        "--seed and --runs together pass the largest seed, {}",
        u64::MAX
    );
    let runner = Runner::new()?;
    let problem = args.problem(notes)?;
    let source = problem.solution(args.solution.as_deref())?;
    let builder = steps::builder(&problem, &runner, notes);
    let Some(stress) = Stress::build(&builder, &source, args.debug)? else {
        return Ok(Status::Failed);
    };

    Console::Stdout.print(report::heading(&text::path(&source), &stress.jury))?;
    Console::Stdout.print(stress.helpers().dimmed())?;
    let started = Instant::now();
    let jobs = args.flags.jobs_for(args.runs);
    let progress = Progress::bar("searching", args.runs);
    let find = stress.search(&runner, seeds, jobs, notes, || progress.advance())?;
    drop(progress);
    report::warnings(notes);
    let Some(Find { seed, failure }) = find else {
        say_that_all_passed(seeds, started.elapsed(), notes)?;
        return Ok(Status::Passed);
    };
    if failure.result.verdict == Verdict::JudgeError {
        show(&failure.result)?;
        return Ok(Status::Unjudged);
    }

    // From here on there is something to lose, so Ctrl-C only ends the shrinking.
    let _reprieve = Reprieve::begin();
    Console::Stdout.print(format!(
        "{}  seed {seed}: {}",
        report::badge(failure.result.verdict),
        failure.result.message
    ))?;
    let smaller = if args.no_shrink {
        None
    } else {
        stress.shrink(&runner, &failure, seeds.first, jobs)?
    };
    let cases = cases_to_save(seed, &failure, smaller.as_ref(), &stress, notes);
    let merged = merge::merge(&problem.location.cases_folder, &cases, problem.settings.decoding);

    // The failure is shown even if it could not be saved.
    let mut result = smaller.unwrap_or(failure).result;
    if let Ok(merged) = &merged {
        result.name.clone_from(&merged[0].case.name);
    }
    show(&result)?;
    for Merged { case, change, .. } in merged? {
        match change {
            Change::AlreadyThere => {
                Console::Stdout.print(format!("It is a case already: {}", report::files_of(&case)))?
            }
            _ => report::done("Saved", &report::files_of(&case))?,
        }
    }
    Console::Stdout.print_lines(&report::advice(notes))?;
    Console::Stdout.print(format!(
        "Rerun it with: {}",
        rerun.with(args.solution.as_deref(), args.debug).of_case(&result.name)
    ))?;
    Ok(Status::Failed)
}

fn say_that_all_passed(seeds: Seeds, time: Duration, notes: &Notes) -> Result<()> {
    let runs = text::count(seeds.count, "run");
    let last = seeds.last().unwrap_or(u64::MAX);
    let rate = seeds.count as f64 / time.as_secs_f64();
    let badge = report::badge(Verdict::Accepted);
    Console::Stdout.print_lines(&report::advice(notes))?;
    Console::Stdout.print(format!(
        "{badge}  no failure in {runs}, seeds {} to {last} · {:#} · {rate:.0} runs/s",
        seeds.first,
        Time(time)
    ))
}

fn show(result: &CaseResult) -> Result<()> {
    Console::Stdout.print(format!(
        "\n{}\n",
        failure::describe(result, Console::Stdout.width()).join("\n")
    ))
}

/// The smallest comes first.
fn cases_to_save(
    seed: u64,
    original: &Failure,
    smaller: Option<&Failure>,
    stress: &Stress,
    notes: &Notes,
) -> Vec<Case> {
    let name = format!("stress-{seed}");
    let Some(smaller) = smaller else {
        return vec![original.case.named(name)];
    };
    let mut cases = vec![smaller.case.named(name.clone())];
    if stress.validator.is_none() {
        cases.push(original.case.named(format!("{name}-original")));
        notes.advise("no validator vouched for the smaller input, so the original is kept too");
    }
    cases
}

/// Reads them as a settings file does, which catches a mistyped `{seed}`.
fn arguments(text: &str) -> Result<Words, String> {
    Words::try_from(toml::Value::from(text))
}
