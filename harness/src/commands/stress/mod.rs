//! `harness stress`: looks for an input on which a solution fails, makes it smaller, and saves it.
//!
//! The input comes from a `search` through seeds, or is one of the cases. With `--max` it is one of the `largest`.

mod largest;
mod programs;
mod search;
mod shapes;
mod shrinking;
mod temporary;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use colored::Colorize;

use self::programs::{Judged, Stress};
use self::search::Seeds;
use self::shapes::Sample;
use super::{ProblemFlags, Status, editor, from_one_to, steps};
use crate::base::{Notes, text};
use crate::compile::Purpose;
use crate::problem::cases::merge::{self, Change, Merged};
use crate::problem::{Case, Choice, Problem};
use crate::process::{DeferredInterrupt, Runner};
use crate::report::{self, Console, Rerun, failure};
use crate::settings::Words;
use crate::verdict::{CaseResult, Severity, Verdict};

pub const EXAMPLES: &str = "\
Examples:
  harness stress                        with the shape and reference of problem.toml
  harness stress -r brute.py --shape 'tests 1..100; n = 1..2e5; a[n] = 1..1e9; sum n <= 2e5'
  harness stress --max                  time the largest inputs of the shape
  harness stress --case big             shrink a case that fails
  harness stress -r brute.py -g gen.py --generator-args '-n 8 --seed {seed}'

A shape has the lines of the input, parted by `;`:
  n m = 1..2e5, k = 1..n                a[n] = 1..n distinct         s = [a-z]{1..n}
  repeat q: 1, x = 1..n or \"POP\"        tree n, w = 1..9             graph n m connected
  tests until end                       x = 0..99 if x % 2 == 0      sum n*m <= 1e6";

#[derive(Args)]
pub struct Arguments {
    /// A source file or an executable [default: solution/main.*]
    solution: Option<PathBuf>,
    /// A solution that you trust, however slow
    #[arg(short, long, value_name = "SOLUTION")]
    reference: Option<PathBuf>,
    /// Prints an input for a seed, in place of a --shape
    #[arg(short, long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// Its arguments; the seed goes in place of {seed}, or else last
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = arguments)]
    generator_args: Option<Words>,
    /// Reads an input, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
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

impl Arguments {
    fn problem(&self, notes: &Notes) -> Result<Problem> {
        let mut flags = self.flags.clone();
        flags.values.generator = self.generator.clone();
        flags.values.generator_args = self.generator_args.clone();
        flags.values.reference = self.reference.clone();
        flags.values.validator = self.validator.clone();
        let mut problem = flags.problem(self.solution.as_deref(), Choice::Refuse, notes)?;
        // What is not used is not built.
        if self.max || self.case.is_some() {
            problem.settings.generator = None;
        }
        if self.max {
            problem.settings.reference = None;
        }
        Ok(problem)
    }
}

/// One use of the command.
struct Session<'a> {
    args: &'a Arguments,
    problem: &'a Problem,
    stress: Stress<'a>,
    runner: &'a Runner,
    rerun: Rerun,
    notes: &'a Notes,
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let seeds = Seeds::new(args.seed, args.runs)?;
    let runner = Runner::new()?;
    let problem = args.problem(notes)?;
    let source = problem.solution(args.solution.as_deref())?;
    let shape = shapes::given(&problem, &source)?;
    if shape.is_none() && problem.settings.generator.is_none() && args.case.is_none() {
        return Err(shapes::ask_for_one(&problem, &source, args.max));
    }
    let builder = steps::builder(&problem, &runner, notes);
    let Some(stress) = Stress::build(&builder, &source, shape, args.debug)? else {
        return Ok(Status::Failed);
    };
    let toolchain = builder.judges_own(&source, Purpose::Solution)?;
    Console::Stdout.print(report::heading(&text::path(&source), toolchain, &stress.evaluator))?;
    Console::Stdout.print(stress.helpers().dimmed())?;

    let session = Session {
        args,
        problem: &problem,
        stress,
        runner: &runner,
        rerun: super::rerun_with(rerun, args.solution.as_deref(), args.debug),
        notes,
    };
    match (&args.case, &session.stress.shape) {
        (Some(name), _) => session.shrink_case(name),
        (None, Some(shape)) if args.max => session.try_largest(shape),
        _ => session.try_seeds(seeds),
    }
}

impl Session<'_> {
    fn try_seeds(&self, seeds: Seeds) -> Result<Status> {
        let Self { stress, notes, .. } = self;
        stress.warn_of_what_cannot_be_found(notes);
        let jobs = self.args.flags.jobs_for(self.args.runs);
        let searched = stress.search(self.runner, seeds, jobs, notes)?;
        report::warnings(notes);
        let Some((seed, failure)) = searched.find else {
            Console::Stdout.print_lines(report::advice(notes))?;
            Console::Stdout.print(report::badge(Verdict::Accepted) + format!("  {}", searched.tally))?;
            return Ok(Status::Passed);
        };
        self.remind_of_promises();
        let samples = || stress.samples(self.runner, seeds, jobs);
        self.shrink_and_save(failure, &format!("stress-{seed}"), false, samples)
    }

    fn shrink_case(&self, name: &str) -> Result<Status> {
        let Self { stress, notes, .. } = self;
        let cases = self.problem.cases(Some(&stress.solution.source), notes)?;
        let all = cases.list.clone();
        let mut case = stress.cases.copy_of(&cases.into_one(name)?)?;
        if case.answer.is_none()
            && let Some(trouble) = stress.consult_reference(self.runner, &mut case)?
        {
            bail!(trouble.text);
        }
        let result = stress.judge_solution(self.runner, &case)?;
        let name = text::escape(&case.name);
        if result.verdict == Verdict::Accepted {
            let badge = report::badge(result.verdict);
            Console::Stdout.print(badge + format!("  {name} passes, so there is nothing to shrink"))?;
            return Ok(Status::Passed);
        }
        let is_about_the_answer = matches!(result.verdict, Verdict::WrongAnswer | Verdict::Presentation);
        ensure!(
            !is_about_the_answer || stress.checks_answers(),
            "{name} is {}, and a smaller input needs an answer of its own: give --reference FILE",
            result.verdict
        );
        self.remind_of_promises();
        let new_name = format!("stress-{}", case.name.replace('/', "-"));
        self.shrink_and_save(Judged { case, result }, &new_name, true, || Sample::of_cases(&all))
    }

    /// `samples` gives further inputs, for a guess at the shape.
    fn shrink_and_save(
        &self,
        mut original: Judged,
        name: &str,
        is_stored: bool,
        samples: impl FnOnce() -> Result<Vec<Sample>>,
    ) -> Result<Status> {
        let Self { stress, notes, .. } = self;
        let CaseResult { verdict, message, .. } = &original.result;
        if verdict.severity() != Severity::Fault {
            show(&original.result)?;
            return Ok(Status::Unjudged);
        }
        // From here on there is something to lose, so Ctrl-C only ends the shrinking.
        let _deferred = DeferredInterrupt::begin();
        let badge = report::badge(*verdict);
        Console::Stdout.print(badge + format!("  {}: {message}", text::escape(&original.case.name)))?;
        let smaller = if self.args.no_shrink {
            None
        } else {
            stress.shrink(self.runner, &original, samples)?
        };

        let Some(smaller) = smaller else {
            if is_stored && stress.checks_answers() {
                notes
                    .advise("a reference that shares the solution's mistake lets nothing shrink; judge it on the case");
            }
            let Judged { case, result } = &mut original;
            stress
                .evaluator
                .find_failing_test(self.runner, &stress.solution, case, result, notes);
            return self.save(&[case.named(name.into())], original.result);
        };
        let mut cases = vec![smaller.case.named(name.into())];
        if stress.validator.is_none() && stress.shape.is_none() && !is_stored {
            cases.push(original.case.named(format!("{name}-original")));
            notes.advise("no validator vouched for the smaller input, so the original is kept too");
        }
        self.save(&cases, smaller.result)
    }

    /// `result` is that of the first case.
    fn save(&self, cases: &[Case], mut result: CaseResult) -> Result<Status> {
        let merged = merge::merge(
            &self.problem.location.cases_folder,
            cases,
            self.problem.settings.decoding,
        );
        // The failure is shown even if it could not be saved.
        if let Ok(merged) = &merged {
            result.name.clone_from(&merged[0].case.name);
        }
        show(&result)?;
        let merged = merged?;
        if cases[0].options.limits_only {
            let names = Vec::from_iter(merged.iter().map(|it| it.case.name.clone()));
            editor::list_as_unanswered(self.problem, &names)?;
        }
        for Merged { case, change, .. } in merged {
            let files = report::files_of(&case);
            match change {
                Change::AlreadyThere => Console::Stdout.print(format!("It is a case already: {files}"))?,
                _ => report::done("Saved", files)?,
            }
        }
        Console::Stdout.print_lines(report::advice(self.notes))?;
        Console::Stdout.print(format!(
            "Rerun it with: {}",
            self.rerun.command(report::Action::RunCase(&result.name))
        ))?;
        Ok(Status::Failed)
    }

    fn remind_of_promises(&self) {
        if self.stress.shape.is_some() && self.stress.validator.is_none() {
            self.notes
                .advise("the shape may allow an input that the problem does not; check this one against the statement");
        }
    }
}

fn show(result: &CaseResult) -> Result<()> {
    let lines = failure::describe(result, Console::Stdout.width());
    Console::Stdout.print_lines([vec!["".into()], lines, vec!["".into()]].concat())
}

/// Reads them as a settings file does, which catches a mistyped `{seed}`.
fn arguments(text: &str) -> Result<Words, String> {
    Words::try_from(toml::Value::from(text))
}
