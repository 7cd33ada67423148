//! `harness copy`

mod delivery;
mod pasted;
mod submit;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;

use self::pasted::Pasted;
use self::submit::Submitter;
use super::steps;
use super::steps::Judging;
use super::{ProblemFlags, Status};
use crate::base::{Notes, text};
use crate::compile::{Builder, Purpose};
use crate::problem::{Choice, Problem};
use crate::process::Runner;
use crate::report::{self, Closed, Console, Rerun};
use crate::verdict::{Evaluator, Verdict};

pub const EXAMPLES: &str = "\
Examples:
  harness copy
  harness copy solution/main.c --judge poj
  harness copy b --submit       with submit = \"oj submit {url} {file}\" in config.toml
  harness copy --stdout > submission.rs

Your own modules, libraries and headers are inlined. The exit status is that of the judging,
also with --force.";

#[derive(Args)]
pub struct Arguments {
    /// A source file [default: solution/main.*]
    solution: Option<PathBuf>,
    /// Print the source instead; the report goes to stderr
    #[arg(long)]
    stdout: bool,
    /// Copy it even if it does not pass, or the judge would refuse it
    #[arg(long)]
    force: bool,
    /// After a pass, run the `submit` command of your config.toml instead
    #[arg(long, conflicts_with_all = ["stdout", "force"])]
    submit: bool,
    #[command(flatten)]
    flags: ProblemFlags,
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let problem = args.flags.problem(args.solution.as_deref(), Choice::Refuse, notes)?;
    let solution = problem.solution(args.solution.as_deref())?;
    copy(args, &problem, &solution, rerun, &runner, notes)
}

impl Arguments {
    /// Those of `harness copy`, or of `harness copy --submit`.
    pub fn plain(solution: &Path, flags: &ProblemFlags, submit: bool) -> Self {
        Self {
            solution: Some(solution.into()),
            stdout: false,
            force: false,
            submit,
            flags: flags.clone(),
        }
    }
}

pub fn copy(
    args: &Arguments,
    problem: &Problem,
    solution: &Path,
    rerun: &Rerun,
    runner: &Runner,
    notes: &Notes,
) -> Result<Status> {
    let submitter = args.submit.then(|| Submitter::of(problem)).transpose()?;
    let held_back = if args.submit {
        "nothing was submitted"
    } else {
        "nothing was copied; --force copies it all the same"
    };
    let builder = steps::builder(problem, runner, notes);
    // A clipboard holds text, while stdout takes any bytes.
    let pasted = Pasted::make(&builder, solution, !args.stdout)?;
    if let Some(refusal) = pasted.refusal() {
        if !args.force {
            report::warnings(notes);
            report::error(&anyhow!(refusal));
            notes.warn(held_back);
            return Ok(Status::Failed);
        }
        notes.warn(refusal);
    }

    let status = match judge(args, problem, solution, &builder, &pasted, rerun) {
        Ok(verdict) => verdict.into(),
        Err(error) if error.is::<Closed>() || runner.is_cancelled() => return Err(error),
        Err(error) => {
            report::warnings(notes);
            report::error(&error);
            Status::Unjudged
        }
    };
    if status != Status::Passed && !args.force {
        notes.warn(held_back);
        return Ok(status);
    }

    if let Some(submitter) = submitter {
        pasted.advise_after_copying();
        report::remaining_notes(notes);
        submitter.submit(solution, &pasted.code)?;
        return Ok(status);
    }
    let delivery = if args.stdout {
        delivery::print(&pasted.code)?
    } else {
        delivery::to_clipboard(&pasted.code).map_err(|error| {
            anyhow!("nothing was copied to the clipboard: {error:#}\nuse --stdout to print the source instead")
        })?
    };
    let what = format!("{} ({})", text::path(solution), text::count(pasted.code.len(), "byte"));
    delivery.announce(&what, pasted.menu_entry().unwrap_or_default())?;
    pasted.advise_after_copying();
    if status != Status::Passed {
        notes.warn("it has not passed, and was handed over only because of --force");
    }
    Ok(status)
}

fn judge(
    args: &Arguments,
    problem: &Problem,
    solution: &Path,
    builder: &Builder,
    pasted: &Pasted,
    rerun: &Rerun,
) -> Result<Verdict> {
    let cases = problem.cases(Some(solution), builder.notes)?;
    let console = if args.stdout { Console::Stderr } else { Console::Stdout };
    let evaluator = Evaluator {
        keep: steps::keep_for(console),
        jobs: args.flags.jobs_for(cases.list.len()),
        ..steps::evaluator(builder, false)?
    };
    let judging = Judging {
        builder,
        evaluator: &evaluator,
        solution,
        cases: &cases,
        console,
        rerun: super::rerun_with(rerun, args.solution.as_deref(), false),
    };
    let (run, report) = judging.of(Purpose::Submission, |options| pasted.build(options))?;
    pasted.comment_on(&run);
    report.finish(&run, builder.notes)?;
    Ok(run.verdict)
}
