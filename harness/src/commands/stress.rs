//! `harness stress`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::{Judging, Status, from_one_to, steps};
use crate::base::{Notes, files};
use crate::build::{Build, Builder, Options, Program, Purpose};
use crate::cases::Case;
use crate::cases::merge::merge;
use crate::judge::Verdict;
use crate::language::Words;
use crate::problem::{Choice, Problem};
use crate::process::{NATIVE_LINE_END, Reprieve, Runner};
use crate::report::{
    Flags, Progress, {self},
};
use crate::settings::Protocol;
use crate::stress::{Failure, Find, Generator, Seeds, Stress, TemporaryCases, Validator};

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
    judging: Judging,
}

impl Arguments {
    fn problem(&self, notes: &Notes) -> Result<Problem> {
        let mut judging = self.judging.clone();
        judging.values.generator = self.generator.clone();
        judging.values.generator_args = self.generator_args.clone();
        judging.values.reference = self.reference.clone();
        judging.values.validator = self.validator.clone();
        judging.problem(self.solution.as_deref(), Choice::Refuse, notes)
    }
}

pub fn run(args: &Arguments, flags: &Flags, notes: &Notes) -> Result<Status> {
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
    let Some(stress) = build(&builder, &source, args.debug)? else {
        return Ok(Status::Failed);
    };

    report::stress::start(&stress, &problem.settings, args.debug)?;
    let started = Instant::now();
    let jobs = args.judging.jobs_for(args.runs);
    let progress = Progress::bar("searching", args.runs);
    let find = stress.search(&runner, seeds, jobs, notes, || progress.advance())?;
    drop(progress);
    report::warnings(notes);
    let Some(Find { seed, failure }) = find else {
        report::stress::passed(seeds, started.elapsed(), notes)?;
        return Ok(Status::Passed);
    };
    if failure.result.verdict == Verdict::JudgeError {
        report::stress::details(&failure.result)?;
        return Ok(Status::Unjudged);
    }

    // From here on there is something to lose, so Ctrl-C only ends the shrinking.
    let _reprieve = Reprieve::begin();
    report::stress::found(seed, &failure.result)?;
    let smaller = if args.no_shrink {
        None
    } else {
        let spinner = Progress::spinner("shrinking");
        let shrunk = stress.shrink(&runner, &failure, seeds.first, jobs)?;
        drop(spinner);
        report::stress::shrunk(&failure, &shrunk, stress.validator.is_some())?;
        shrunk.smaller
    };

    let cases = cases_to_save(seed, &failure, smaller.as_ref(), &stress, notes);
    let merged = merge(&problem.location.cases_folder, &cases, problem.settings.decoding);

    // The failure is shown even if it could not be saved.
    let mut result = smaller.unwrap_or(failure).result;
    if let Ok(merged) = &merged {
        result.name.clone_from(&merged[0].case.name);
    }
    report::stress::details(&result)?;
    report::stress::kept(&merged?, flags, args.solution.as_deref(), notes)?;
    Ok(Status::Failed)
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

/// Builds every program. None, once that is reported, if the solution does not compile.
fn build(builder: &Builder, source: &Path, debug: bool) -> Result<Option<Stress>> {
    let settings = builder.settings;
    let limits = settings.limits.for_reference();
    let tool = |role, path: &Option<PathBuf>, purpose| -> Result<Option<Program>> {
        let Some(path) = path else { return Ok(None) };
        steps::tool(builder, role, path, purpose, limits).map(Some)
    };

    let generator = Generator {
        program: tool("generator", &settings.generator, Purpose::Tool)?.with_context(|| missing("generator"))?,
        args: settings.generator_args.clone(),
    };
    match &settings.reference {
        Some(reference) if files::is_same(reference, source) => {
            let warning = "the reference is the solution itself, so no wrong answer can be found";
            builder.notes.warn(warning);
        }
        Some(_) => {}
        None if settings.interactor.is_some() => {}
        None if settings.checker.is_some() => {
            builder
                .notes
                .warn("there is no reference, so the checker gets empty answers");
        }
        None => bail!(missing("reference")),
    }
    let reference = tool("reference", &settings.reference, Purpose::Reference)?;
    let validator = tool("validator", &settings.validator, Purpose::Tool)?.map(|program| Validator {
        program,
        args: settings.validator_args.clone(),
        line_end: if settings.protocol == Protocol::Kattis {
            "\n"
        } else {
            NATIVE_LINE_END
        },
    });
    let judge = steps::judge(builder, debug)?;

    let options = Options {
        purpose: Purpose::Solution,
        limits: judge.limits,
        debug,
    };
    let solution = match steps::build(builder, source, options)? {
        Build::Ready { program, .. } => program,
        rejected => {
            report::stress::did_not_build(source, rejected.log())?;
            return Ok(None);
        }
    };
    Ok(Some(Stress {
        judge,
        solution,
        generator,
        reference,
        validator,
        limits,
        cases: TemporaryCases::new(settings.decoding)?,
    }))
}

fn missing(role: &str) -> String {
    format!("stress needs a {role}: give --{role} FILE, or set `{role}` in problem.toml")
}
