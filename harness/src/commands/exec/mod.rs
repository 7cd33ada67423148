//! `harness exec`

mod debugger;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, Args};
use colored::Colorize;

use self::debugger::Debugger;
use super::{ProblemFlags, Status, steps};
use crate::base::files::cannot;
use crate::base::{Notes, Size, files, text};
use crate::compile::{Options, Purpose};
use crate::problem::{Case, Choice, Problem};
use crate::process::{self, Exit, Invocation, Runner, Scratch};
use crate::report::{self, Console, console};
use crate::settings::{Language, Limits, NamedFiles};

pub const EXAMPLES: &str = "\
Examples:
  harness exec                          type the input yourself
  harness exec a.cpp < big.txt          read a file
  harness exec --case 2 --debug         feed it a case, with checks for bad indexes and overflow
  harness exec --case 2 --debugger      stop where it crashes

Exit status: the program's own, 128 plus the number of a signal, or 125 if it could not be
built or started.";

/// The flags of judging that mean something here. The rest are accepted, so that an alias can carry them.
const FLAGS_THAT_APPLY: [&str; 8] = [
    "problem",
    "grader",
    "local",
    "cases",
    "judge",
    "raw",
    "input_file",
    "output_file",
];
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
    flags: ProblemFlags,
}

/// Keeps the flags of judging that mean nothing here out of `--help`.
pub fn hide_if_idle(arg: Arg) -> Arg {
    let flags = ProblemFlags::augment_args(clap::Command::new(""));
    let is_of_problem = flags.get_arguments().any(|other| other.get_id() == arg.get_id());
    let applies = FLAGS_THAT_APPLY.contains(&arg.get_id().as_str());
    arg.hide(is_of_problem && !applies)
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<ExitCode> {
    let problem = args.flags.problem(args.solution.as_deref(), Choice::Latest, notes)?;
    let solution = problem.solution(args.solution.as_deref())?;
    let case = match &args.case {
        Some(name) => Some(problem.cases(Some(&solution), notes)?.into_one(name)?),
        None => None,
    };
    let debugger = args.debugger.then(Debugger::find).transpose()?;

    let options = build_options(args, problem.settings.limits);
    let runner = Runner::new()?;
    let builder = steps::builder(&problem, &runner, notes);
    let Some(program) = &steps::solution(&builder, &solution, options, Console::Stderr)? else {
        return Ok(Status::NotStarted.into());
    };
    drop(runner);
    if problem.settings.interactor.is_some() {
        notes.advise(
            "the interactor is not run here, so the replies must come from stdin; `harness --only CASE` runs it",
        );
    }
    report::remaining_notes(notes);

    let stage = Stage::set(case.as_ref(), &problem.settings.named_files)?;
    let invocation = Invocation {
        folder: stage.folder.clone().map(Into::into),
        ..program.invocation.clone()
    };
    let stack = options.limits.stack().0;
    let (exit, status) = if let Some(debugger) = debugger {
        process::run_on_terminal(
            &debugger.around(program, invocation, stage.stdin.as_deref())?,
            None,
            stack,
        )?
    } else {
        if case.is_none() {
            say_what_it_reads(&problem);
        }
        let stdin = match &stage.stdin {
            Some(path) => Some(File::open(path)?),
            None => copy_of_redirected_file()?,
        };
        process::run_on_terminal(&invocation, stdin, stack)?
    };
    if let (Some(folder), Some(name)) = (&stage.folder, &problem.settings.named_files.output) {
        print_output_file(&folder.join(name.as_str()), notes)?;
    }

    if matches!(exit, Exit::Crash(_)) && !STOPPED_BY_USER.contains(&status) && !process::is_interrupted() {
        let debug_would_help = !options.debug
            && problem
                .settings
                .languages
                .of(&solution)
                .is_some_and(Language::can_debug);
        let hint = if debug_would_help {
            "; add --debug to find the line at fault"
        } else {
            ""
        };
        let _ = Console::Stderr.print(report::Line::from(exit.to_string().red().bold()) + hint);
    }
    // Only Windows has statuses that do not fit, and they must not wrap round to success.
    Ok(u8::try_from(status).unwrap_or(u8::MAX).into())
}

/// After `harness exec < 1.in`, a program could open that file anew as `/dev/stdin`, and write to it.
fn copy_of_redirected_file() -> Result<Option<File>> {
    if !Path::new("/dev/stdin").is_file() {
        return Ok(None);
    }
    let copy = files::temporary_copy(io::stdin()).context("cannot copy stdin into the temporary folder")?;
    Ok(Some(copy))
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

/// Where a program finds its case. Without one it has the user's own stdin and working folder.
#[derive(Default)]
struct Stage {
    stdin: Option<PathBuf>,
    /// A folder of its own, so that named files replace none of the user's.
    folder: Option<PathBuf>,
    _scratch: Option<Scratch>,
}

impl Stage {
    fn set(case: Option<&Case>, named: &NamedFiles) -> Result<Self> {
        let Some(case) = case else { return Ok(Self::default()) };
        let scratch = Scratch::new()?;
        let stdin = scratch.join("stdin");
        let folder = scratch.join("work");
        fs_err::create_dir_all(&folder)?;
        fs_err::File::create(&stdin)?;
        let input = named
            .input
            .as_ref()
            .map_or(stdin.clone(), |name| folder.join(name.as_str()));
        files::write(&input, case.input.open()?)?;
        let has_named_files = named.input.is_some() || named.output.is_some();
        Ok(Self {
            stdin: Some(stdin),
            folder: has_named_files.then_some(folder),
            _scratch: Some(scratch),
        })
    }
}

/// As if the program had printed it, since it is about to go with its folder.
fn print_output_file(path: &Path, notes: &Notes) -> Result<()> {
    if !path.is_file() {
        notes.warn(format!("it did not write {}", text::escape(files::name(path))));
        return Ok(());
    }
    let mut output = File::open(path).with_context(cannot("read", path))?;
    let mut buffer = vec![0; files::CHUNK];
    loop {
        match output.read(&mut buffer)? {
            0 => return Ok(()),
            length => console::print_bytes(&buffer[..length])?,
        }
    }
}
