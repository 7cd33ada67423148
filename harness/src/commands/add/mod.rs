//! `harness add`

mod keyboard;
mod one;
mod trusted;

use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use clap::Args;

use self::trusted::Trusted;
use super::steps::Judging;
use super::{ProblemFlags, Status};
use super::{editor, steps};
use crate::base::{Notes, text};
use crate::compile::Builder;
use crate::problem::{Case, Cases, Choice, Problem};
use crate::process::Runner;
use crate::report::{self, Closed, Console, Rerun};
use crate::verdict::Verdict;

pub const EXAMPLES: &str = "\
Examples:
  harness add                                   paste an input, then its answer
  harness add edge --input in.txt --output out.txt
  python3 gen.py | harness add big --answer-with brute.cpp
  python3 gen.py | harness add max --no-answer
  harness add --missing --answer-with brute.cpp

The exit status says only whether the case was saved.";

#[derive(Args)]
pub struct Arguments {
    /// The case's name [default: the next free number]
    name: Option<String>,
    /// Read the input from this file; `-` is stdin [default: stdin]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Read the answer from this file; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "answer_with")]
    output: Option<PathBuf>,
    /// Take the answer from a solution that you trust
    #[arg(long, value_name = "SOLUTION")]
    answer_with: Option<PathBuf>,
    /// Save it with no answer, to test the limits alone
    #[arg(long, conflicts_with_all = ["output", "answer_with"])]
    no_answer: bool,
    /// Add no case, but give every case without an answer one
    #[arg(long, requires = "answer_with", conflicts_with_all = ["name", "input", "force"])]
    missing: bool,
    /// Replace the case of this name, input and answer together
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: ProblemFlags,
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let problem = args.flags.problem(None, Choice::Refuse, notes)?;
    let builder = steps::builder(&problem, &runner, notes);
    let trusted = match &args.answer_with {
        Some(source) => Some(Trusted::build(&builder, source)?),
        None => None,
    };
    if let Some(trusted) = &trusted
        && args.missing
    {
        // Advice about missing answers would be out of date by the time it is shown.
        let found = Notes::default();
        let cases = problem.cases(problem.solution(None).ok().as_deref(), &found)?;
        report::warnings(&found);
        return trusted.fill_in(&cases, args.flags.jobs_for(cases.list.len()));
    }

    if let Some(mut case) = one::add(args, &problem, trusted, notes)? {
        if args.no_answer && problem.settings.interactor.is_none() {
            editor::list_as_unanswered(&problem, slice::from_ref(&case.name))?;
            case.leave_unanswered();
        }
        // The case is saved, so nothing from here on changes the exit status.
        let _ = show(&problem, &builder, rerun, &case);
    }
    Ok(Status::Passed)
}

fn show(problem: &Problem, builder: &Builder, rerun: &Rerun, case: &Case) -> Result<()> {
    report::done("Saved", report::files_of(case))?;
    // This warns if the cases that it had were elsewhere, and are now left out.
    let _ = problem.cases(problem.solution(None).ok().as_deref(), builder.notes);
    match judge(problem, builder, rerun, case) {
        // Its report has said how to give it an answer.
        Ok(Verdict::NoAnswer) => return Ok(()),
        Ok(_) => {}
        Err(error) if error.is::<Closed>() => return Err(error),
        Err(error) => builder
            .notes
            .warn(format!("the case is saved, but was not judged: {error:#}")),
    }
    if case.answer.is_none() && !case.options.limits_only && !problem.settings.has_referee() {
        let answer = text::path(case.input.path.with_extension("out"));
        let command = rerun.command(report::Action::AddMissing(&problem.location.cases_folder));
        Console::Stdout.print(format!("It has no answer yet. Write {answer}, or run: {command}"))?;
    }
    Ok(())
}

fn judge(problem: &Problem, builder: &Builder, rerun: &Rerun, case: &Case) -> Result<Verdict> {
    let cases = Cases::from(case.clone());
    let solution = problem.solution(None)?;
    let evaluator = steps::evaluator(builder, false)?;
    let judging = Judging {
        builder,
        evaluator: &evaluator,
        solution: &solution,
        cases: &cases,
        console: Console::Stdout,
        rerun: rerun.clone(),
    };
    let (run, report) = judging.of_source()?;
    report.finish(&run, builder.notes)?;
    Ok(run.verdict)
}
