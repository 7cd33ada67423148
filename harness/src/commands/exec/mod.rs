//! `harness exec`

mod debugger;
mod stage;

use std::io::{
    IsTerminal, {self},
};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Arg, Args};
use debugger::Debugger;
use stage::Stage;

use super::{Judging, steps};
use crate::base::{Notes, Size, text};
use crate::build::{Build, Options, Purpose};
use crate::cases::Case;
use crate::language::Language;
use crate::problem::{Choice, Problem};
use crate::process::{
    Exit, Runner, {self},
};
use crate::report;
use crate::settings::Limits;

pub const EXAMPLES: &str = "\
Examples:
  harness exec                          type the input yourself
  harness exec a.cpp < big.txt          read a file
  harness exec --case 2 --debug         feed it a case, with checks for bad indexes and overflow
  harness exec --case 2 --debugger      stop where it crashes

Exit status: the program's own, 128 plus the number of a signal, or 125 if it could not be
built or started.";

/// The exit status when there is no program's to give, as `env` and `timeout` have it.
pub const NOT_STARTED: u8 = 125;
/// The flags of judging that mean something here. The rest are accepted, so that an alias can carry them.
const FLAGS_THAT_APPLY: [&str; 5] = ["cases", "judge", "raw", "input_file", "output_file"];
/// A virtual machine must be given some limit.
const AMPLE_MEMORY: Size = Size::gib(8);
/// The statuses for Ctrl-C and for a closed pipe, which are no fault of the program.
const STOPPED_BY_USER: [i32; 2] = [130, 141];

#[derive(Args)]
pub struct Arguments {
    /// A source file or an executable [default: solution/main.*]
    solution: Option<PathBuf>,
    /// Feed it this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Build with overflow checks or sanitizers
    #[arg(long)]
    debug: bool,
    /// Run it under gdb or lldb, built for debugging
    #[arg(long)]
    debugger: bool,
    #[command(flatten)]
    judging: Judging,
}

/// Keeps the flags of judging that mean nothing here out of `--help`.
pub fn hide_if_idle(arg: Arg) -> Arg {
    let judging = Judging::augment_args(clap::Command::new(""));
    let is_of_judging = judging.get_arguments().any(|other| other.get_id() == arg.get_id());
    let applies = FLAGS_THAT_APPLY.contains(&arg.get_id().as_str());
    arg.hide(is_of_judging && !applies)
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<ExitCode> {
    let problem = args.judging.problem(args.solution.as_deref(), Choice::Latest, notes)?;
    let solution = problem.solution(args.solution.as_deref())?;
    let case = match &args.case {
        Some(name) => Some(find_case(&problem, &solution, name, notes)?),
        None => None,
    };
    let debugger = args.debugger.then(Debugger::find).transpose()?;

    let options = build_options(args, problem.settings.limits);
    let build = steps::build(&steps::builder(&problem, &Runner::new()?, notes), &solution, options)?;
    report::exec::built(&solution, &build)?;
    report::remaining_notes(notes);
    let Build::Ready { program, .. } = &build else {
        return Ok(NOT_STARTED.into());
    };

    let stage = Stage::set(case.as_ref(), &problem.settings.named_files)?;
    let invocation = stage.place(&program.invocation);
    let stack = options.limits.stack().0;
    let (exit, status) = if let Some(debugger) = debugger {
        process::run_on_terminal(&debugger.around(program, invocation, &stage)?, None, stack)?
    } else {
        if case.is_none() {
            say_what_it_reads(&problem);
        }
        process::run_on_terminal(&invocation, stage.open_stdin()?, stack)?
    };
    if let Some(output) = stage.open_output(notes) {
        report::exec::print_output(output)?;
    }
    let language = problem.settings.languages.of(&solution);
    tell_of_crash(
        &exit,
        status,
        !options.debug && language.is_some_and(Language::can_debug),
    );
    // Only Windows has statuses that do not fit, and they must not wrap round to success.
    Ok(u8::try_from(status).unwrap_or(u8::MAX).into())
}

fn find_case(problem: &Problem, solution: &Path, name: &str, notes: &Notes) -> Result<Case> {
    let mut cases = problem.cases(Some(solution), notes)?;
    cases.keep_only(&[name.into()])?;
    if let [first, second, ..] = &cases.list[..] {
        bail!(
            "`{}` matches {} cases, such as `{}` and `{}`\ngive the whole name of one",
            text::escape(name),
            cases.list.len(),
            text::escape(&first.name),
            text::escape(&second.name)
        );
    }
    Ok(cases.list.remove(0))
}

/// The stack stays the judge's, so that a recursion ends here as it does there.
fn build_options(args: &Arguments, limits: Limits) -> Options {
    let debug = args.debug || args.debugger;
    let limits = limits.for_solution(debug);
    Options {
        purpose: if args.debugger {
            Purpose::Debugger
        } else {
            Purpose::Solution
        },
        limits: Limits {
            memory: limits.memory.max(AMPLE_MEMORY),
            stack: Some(limits.stack()),
            ..limits
        },
        debug,
    }
}

/// A program that waits for the keyboard would look as if it hung.
fn say_what_it_reads(problem: &Problem) {
    match &problem.settings.named_files.input {
        Some(file) if !Path::new(file.as_str()).exists() => {
            report::status(&format!(
                "there is no {file} here for it to read; --case NAME supplies one"
            ));
        }
        None if io::stdin().is_terminal() => {
            report::status(&format!("running; {} ends the input", process::END_OF_INPUT_KEYS));
        }
        _ => {}
    }
}

fn tell_of_crash(exit: &Exit, status: i32, debug_would_help: bool) {
    let is_crash = matches!(exit, Exit::Crash(_)) && !STOPPED_BY_USER.contains(&status);
    if is_crash && !process::is_interrupted() {
        report::exec::crashed(exit, debug_would_help);
    }
}
