//! `harness stress`

mod modes;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use colored::Colorize;
use serde::Serialize;
use toml::Table;

use self::modes::StressRun;
use super::Status;
use super::flags::{self, ProblemFlags, from_one_to};
use super::session::Session;
use crate::base::{Notes, text};
use crate::compile::{Program, Purpose};
use crate::problem::cases::TemporaryCases;
use crate::problem::{FlatChoice, Location};
use crate::process::Runner;
use crate::report::{self, Console};
use crate::settings::Words;
use crate::stress::{self, Seeds, Stress};

pub const EXAMPLES: &str = "\
Examples:
  harness stress                        with the shape and reference of problem.toml
  harness stress -r brute.py --shape 'tests 1..100; n = 1..2e5; a[n] = 1..1e9; sum n <= 2e5'
  harness stress --max                  time the largest inputs of the shape
  harness stress --case big             shrink a case that fails
  harness stress -r brute.py -g gen.py --generator-args '-n 8 --seed {seed}'

A shape has the lines of the input, separated by `;`:
  n m = 1..2e5, k = 1..n                a[n] = 1..n distinct         s = [a-z]{1..n}
  repeat q: 1, x = 1..n or \"POP\"        tree n, w = 1..9             graph n m connected
  tests until end                       x = 0..99 if x % 2 == 0      sum n*m <= 1e6";

#[derive(Args)]
pub struct Arguments {
    /// A source file or an executable [default: solution/main.*]
    solution: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolFlags,
    /// Measure time and memory on the largest inputs of the shape
    #[arg(long)]
    max: bool,
    /// Shrink this case, on which the solution fails
    #[arg(long, value_name = "NAME", conflicts_with_all = ["max", "no_shrink"])]
    case: Option<String>,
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

// The flags of this command that are also keys of a settings file.
#[derive(Args, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
struct ToolFlags {
    /// A solution that you trust, however slow
    #[arg(short, long, value_name = "SOLUTION")]
    reference: Option<PathBuf>,
    /// Prints an input for a seed, in place of a --shape
    #[arg(short, long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// Its arguments; the seed goes in place of {seed}, or else last
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = parse_words)]
    generator_args: Option<Words>,
    /// Reads an input, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
}

/// Parses the words as a settings file does, which catches a mistyped `{seed}`.
fn parse_words(text: &str) -> Result<Words, String> {
    Words::try_from(toml::Value::from(text))
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<Status> {
    let seeds = Seeds::new(args.seed, args.runs)?;
    let runner = Runner::new()?;
    let mut keys = Table::try_from(&args.flags.keys)?;
    let mut tools = args.tools.clone();
    tools.reference = tools.reference.as_deref().map(Location::solution_of).transpose()?;
    keys.extend(Table::try_from(&tools)?);
    let location = args
        .flags
        .location
        .locate(args.solution.as_deref(), FlatChoice::Refuse)?;
    let problem = flags::open_problem(location, &keys, notes)?;
    let mut session = Session::new(&problem, &runner, notes);
    session.rerun = args.flags.rerun(&problem.location, args.debug);
    let Some(stress) = build(args, &session)? else {
        return Ok(Status::Failed);
    };

    let source = &stress.solution.source;
    let toolchain = session.builder.toolchain_of_judge(source, Purpose::Solution)?;
    Console::Stdout.print(report::heading(&text::path(source), toolchain, &stress.evaluator))?;
    Console::Stdout.print(describe_tools(&stress).dimmed())?;
    let run = StressRun {
        session: &session,
        stress: &stress,
        shrinks: !args.no_shrink,
    };
    match (&args.case, &stress.shape) {
        (Some(name), _) => run.shrink_case(name),
        (None, Some(shape)) if args.max => run.try_largest(shape, args.seed),
        _ => run.try_seeds(seeds),
    }
}

/// Builds only the programs that this mode uses. Returns None after printing the solution's compile error.
fn build<'a>(args: &Arguments, session: &Session<'a>) -> Result<Option<Stress<'a>>> {
    let settings = &session.problem.settings;
    let source = session.problem.solution()?;
    let shape = stress::checked_shape(session.problem)?;
    let generator = settings.generator.as_ref().filter(|_| !args.max && args.case.is_none());
    let reference = settings.reference.as_ref().filter(|_| !args.max);
    if shape.is_none() && generator.is_none() && args.case.is_none() {
        let need = if args.max {
            "--max needs a shape"
        } else {
            "stress needs a generator or a shape"
        };
        bail!("{need}, such as --shape 'n = 1..100; a[n] = 1..1e9'\n`harness stress --help` has more");
    }

    let limits = settings.limits().for_reference();
    let tool = |role, source: Option<&PathBuf>, purpose| {
        source
            .map(|source| session.build_tool(role, source, purpose, limits))
            .transpose()
    };
    let generator = tool("generator", generator, Purpose::Tool)?;
    let reference = tool("reference", reference, Purpose::Reference)?;
    let validator = tool("validator", settings.validator.as_ref(), Purpose::Tool)?;
    // The largest inputs are timed, so they run one at a time.
    let jobs = if args.max { 1 } else { args.flags.jobs_for(args.runs) };
    let evaluator = session.evaluator(args.debug, jobs)?;
    let Some(solution) = session.build_solution(&source, evaluator.options(Purpose::Solution))? else {
        return Ok(None);
    };
    let cases = TemporaryCases::new(settings.decoding())?;
    Ok(Some(Stress {
        evaluator,
        solution,
        shape,
        generator,
        reference,
        validator,
        cases,
    }))
}

fn describe_tools(stress: &Stress) -> String {
    let describe = |role, program: &Program| format!("{role} {}", text::path(&program.source));
    let mut parts = Vec::new();
    if let Some(generator) = &stress.generator {
        let args = &stress.evaluator.settings.generator_args;
        parts.push(format!("{} {args}", describe("generator", generator)).trim_end().into());
    } else if let Some(shape) = &stress.shape {
        parts.push(format!("shape {}", shape.source.replace('\n', "; ")));
    }
    parts.extend(stress.reference.as_ref().map(|program| describe("reference", program)));
    parts.extend(stress.validator.as_ref().map(|program| describe("validator", program)));
    parts.join(" · ")
}
