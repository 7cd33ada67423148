//! `harness copy`

mod advice;
mod submission;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use submission::Submission;

use super::steps::{
    Subject, {self},
};
use super::{Judging, Status};
use crate::base::{Notes, files, text};
use crate::build::{Builder, Purpose};
use crate::judge::{Judgement, Schedule};
use crate::problem::{Choice, Problem};
use crate::process::{Runner, Scratch, clipboard};
use crate::report::copy::Delivery;
use crate::report::human::Report;
use crate::report::{
    Closed, Console, Flags, {self},
};
use crate::source;

pub const EXAMPLES: &str = "\
Examples:
  harness copy
  harness copy solution/main.c --judge poj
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
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Arguments, flags: &Flags, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let problem = args.judging.problem(args.solution.as_deref(), Choice::Refuse, notes)?;
    let solution = problem.solution(args.solution.as_deref())?;
    copy(args, &problem, &solution, flags, &runner, notes)
}

/// As `harness copy SOLUTION` would.
pub(super) fn to_clipboard(
    problem: &Problem,
    solution: &Path,
    judging: &Judging,
    flags: &Flags,
    runner: &Runner,
    notes: &Notes,
) -> Result<Status> {
    let args = Arguments {
        solution: Some(solution.into()),
        stdout: false,
        force: false,
        judging: judging.clone(),
    };
    copy(&args, problem, solution, flags, runner, notes)
}

fn copy(
    args: &Arguments,
    problem: &Problem,
    solution: &Path,
    flags: &Flags,
    runner: &Runner,
    notes: &Notes,
) -> Result<Status> {
    const FORCE: &str = "nothing was copied; --force copies it all the same";
    let mut builder = steps::builder(problem, runner, notes);
    // A clipboard holds text, while stdout takes any bytes.
    let submission = Submission::make(&builder, solution, !args.stdout)?;
    builder.judge_folders = submission.judge_folders.clone();
    if let Some(refusal) = advice::refusal(&problem.settings, &submission) {
        if !args.force {
            report::warnings(notes);
            report::error(&anyhow!(refusal));
            notes.warn(FORCE);
            return Ok(Status::Failed);
        }
        notes.warn(refusal);
    }

    let status = match judge(args, problem, &builder, &submission, flags) {
        Ok(judgement) => {
            advice::explain_failure(&submission, &judgement, notes);
            judgement.verdict().into()
        }
        Err(error) if error.is::<Closed>() || runner.is_cancelled() => return Err(error),
        Err(error) => {
            report::warnings(notes);
            report::error(&error);
            Status::Unjudged
        }
    };
    if status != Status::Passed && !args.force {
        notes.warn(FORCE);
        return Ok(status);
    }

    let delivery = if args.stdout {
        report::copy::print_source(&submission.code)?;
        Delivery::Stdout
    } else {
        deliver(&submission.code).map_err(|error| {
            anyhow!("nothing was copied to the clipboard: {error:#}\nuse --stdout to print the source instead")
        })?
    };
    let menu = advice::menu_entry(&problem.settings, &submission);
    report::copy::delivered(solution, submission.code.len(), delivery, menu)?;
    advice::after_copying(&problem.settings, &submission, notes);
    if status != Status::Passed {
        notes.warn("it has not passed, and was handed over only because of --force");
    }
    Ok(status)
}

/// Judges the very text that will be pasted, away from the files that it was made of.
fn judge(
    args: &Arguments,
    problem: &Problem,
    builder: &Builder,
    submission: &Submission,
    flags: &Flags,
) -> Result<Judgement> {
    let solution = submission.solution;
    let cases = problem.cases(Some(solution), builder.notes)?;
    let folder = Scratch::new()?;
    // The solution itself may have been built already.
    let mut source = solution.to_owned();
    if submission.code != source::read(solution)? {
        source = folder.join(solution.file_name().unwrap_or_default());
        files::write(&source, &submission.code[..])?;
    }
    let subject = Subject {
        solution,
        source: &source,
        purpose: Purpose::Submission,
        debug: false,
    };
    let schedule = Schedule {
        jobs: args.judging.jobs_for(cases.list.len()),
        fail_fast: false,
    };
    let console = if args.stdout { Console::Stderr } else { Console::Stdout };
    let report = Report::new(console, flags, args.solution.as_deref(), &cases.list).found_in(&cases);
    let judge = steps::judge(builder, false)?;
    steps::build_and_judge(&judge, builder, &subject, &cases.list, schedule, Some(report))
}

fn deliver(code: &[u8]) -> Result<Delivery> {
    // A BOM marks a file's encoding, and is no part of its text.
    let text = str::from_utf8(text::without_bom(code))?;
    if !clipboard::is_remote() {
        match clipboard::copy(text) {
            Ok(()) => return Ok(Delivery::Clipboard),
            Err(error) if !report::copy::has_capable_terminal() => return Err(error),
            Err(_) => {}
        }
    }
    report::copy::send_to_terminal(text)?;
    Ok(Delivery::Terminal)
}
