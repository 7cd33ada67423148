//! `harness compare`

mod expectation;
mod solutions;
mod table;

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use self::expectation::{Expectation, Observed};
use self::solutions::Solution;
use self::table::Row;
use super::{ProblemFlags, Status, steps};
use crate::base::{Notes, files, text};
use crate::compile::{Build, Builder, Purpose, Unavailable};
use crate::problem::{Case, Cases, Choice, Problem};
use crate::process::Runner;
use crate::report::{self, Console, Progress, Rerun};
use crate::source;
use crate::verdict::{Evaluator, Keep, Run, Verdict};

const PYTHON_2: &str = "it is in Python 2, and only Python 3 is run";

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
    /// Stop a solution at the first case that settles its row
    #[arg(long)]
    fail_fast: bool,
    /// The form of the table
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    flags: ProblemFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
}

pub fn run(args: &Arguments, rerun: &Rerun, notes: &Notes) -> Result<Status> {
    let runner = Runner::new()?;
    let first = args.paths.first().map(PathBuf::as_path);
    let problem = args.flags.problem(first, Choice::Refuse, notes)?;
    // Cases that run side by side slow each other down.
    let jobs = args.flags.jobs.unwrap_or(1);
    if jobs > 1 {
        notes.warn("with more than one job the times are less fair to compare");
    }
    let solutions = solutions::find(&problem, &args.paths, notes)?;
    let cases = problem.cases(None, notes)?;
    let builder = steps::builder(&problem, &runner, notes);
    let mut evaluator = Evaluator {
        jobs,
        ..steps::evaluator(&builder, false)?
    };
    if solutions.iter().any(asks_for_a_message) {
        evaluator.keep = Keep::Everything;
    }
    if args.format == Format::Human {
        let subject = format!(
            "{} on {}",
            text::count(solutions.len(), "solution"),
            text::count(cases.list.len(), "case")
        );
        Console::Stdout.print(report::heading(&subject, None, &evaluator))?;
    }

    let bench = Bench {
        problem: &problem,
        cases: &cases,
        evaluator: &evaluator,
        builder: &builder,
        fail_fast: args.fail_fast,
    };
    // Everything is built first, so that no compiler runs beside a solution.
    let entries: Vec<Contender> = solutions
        .into_iter()
        .map(|solution| bench.prepare(solution))
        .collect::<Result<_>>()?;
    let progress = Progress::bar("judging", entries.len() * cases.list.len());
    let rows: Vec<Row> = entries
        .into_iter()
        .map(|entry| bench.row(entry, &progress))
        .collect::<Result<_>>()?;
    drop(progress);

    let fails_in_python = |row: &Row| {
        files::extension(&row.run.solution) == "py"
            && matches!(row.run.verdict, Verdict::CompileError | Verdict::RuntimeError)
    };
    if problem.package.is_some() && rows.iter().any(fails_in_python) {
        notes.advise(
            "only Python 3 is run; a solution in Python 2 is left out if its first line is `#!/usr/bin/env python2`",
        );
    }
    report::warnings(notes);
    match args.format {
        Format::Human => table::print(&rows, cases.unjudged, rerun, notes)?,
        Format::Json => table::print_json(&rows, &problem.settings, notes)?,
        Format::Markdown => table::print_markdown(&rows)?,
    }
    Ok(rows.iter().map(status).max().unwrap_or(Status::Passed))
}

/// What every solution is judged with.
struct Bench<'a> {
    problem: &'a Problem,
    cases: &'a Cases,
    evaluator: &'a Evaluator<'a>,
    builder: &'a Builder<'a>,
    fail_fast: bool,
}

/// A solution, before it is judged.
struct Contender<'a> {
    solution: Solution<'a>,
    expected: Expectation,
    /// Or the reason why it cannot be built here.
    build: Result<Build, String>,
}

impl Bench<'_> {
    fn prepare<'a>(&self, solution: Solution<'a>) -> Result<Contender<'a>> {
        let path = &solution.path;
        let language = self.problem.settings.languages.of(path);
        let expected = Expectation::of(&solution, language)?;
        let build = if solution.submission.is_some() && !path.exists() {
            Err("the package names it, but there is no such file".into())
        } else if language.is_none() && solution.submission.is_some_and(|it| it.is_python_2) {
            Err(PYTHON_2.into())
        } else {
            match steps::build(self.builder, path, self.evaluator.options(Purpose::Solution)) {
                Err(error) if error.is::<Unavailable>() => Err(error.root_cause().to_string().replace('\n', "; ")),
                build => Ok(build?),
            }
        };
        Ok(Contender {
            solution,
            expected,
            build,
        })
    }

    fn row(&self, contender: Contender, progress: &Progress) -> Result<Row> {
        let solution = &contender.solution;
        let mut row = Row {
            run: Run::new(&solution.path, None, self.cases, Vec::new()),
            expected: contender.expected,
            surprise: None,
            reason: None,
        };
        match contender.build {
            Err(reason) => row.reason = Some(reason),
            Ok(build) => {
                let (run, observed) = self.judge(solution, &row.expected, &build, progress)?;
                row.reason = self.excuse(solution, &run);
                if row.reason.is_none() {
                    row.surprise = row.expected.surprise(&run, &observed);
                    row.run = run;
                }
            }
        }
        Ok(row)
    }

    /// Why its failure here says nothing about it.
    fn excuse(&self, solution: &Solution, run: &Run) -> Option<String> {
        if run.verdict == Verdict::Accepted {
            return None;
        }
        if is_python_2(solution) {
            return Some(PYTHON_2.into());
        }
        let settings = &self.problem.settings;
        settings.lack_of_included_files(&solution.path, run.is_built())
    }

    fn judge(
        &self,
        solution: &Solution,
        expected: &Expectation,
        build: &Build,
        progress: &Progress,
    ) -> Result<(Run, Vec<Observed>)> {
        let Builder { runner, notes, .. } = self.builder;
        let name_of = |case: &Case| {
            self.problem
                .package
                .as_ref()
                .map_or(case.name.clone(), |it| it.name_of(&case.input.path))
        };
        let mut observed = Vec::from_iter(self.cases.list.iter().map(|case| Observed {
            test: name_of(case),
            said: Vec::new(),
        }));
        let mut results = Vec::new();
        if let Some(program) = &build.program {
            let mut waiting = observed.iter_mut();
            results = self
                .evaluator
                .all_cases(runner, program, &self.cases.list, notes, |_, result| {
                    if let (Some(observed), Some(details)) = (waiting.next(), &result.details)
                        && asks_for_a_message(solution)
                    {
                        observed.said.clone_from(&details.referee);
                    }
                    progress.advance();
                    if self.fail_fast && expected.is_settled_by(result) {
                        return Ok(ControlFlow::Break(()));
                    }
                    Ok(ControlFlow::Continue(()))
                })?;
        }
        Ok((Run::new(&solution.path, Some(build), self.cases, results), observed))
    }
}

fn asks_for_a_message(solution: &Solution) -> bool {
    solution.submission.is_some_and(|it| it.claim.asks_for_a_message())
}

/// Old packages have solutions in Python 2, which has the extension of Python 3 and fails under it.
fn is_python_2(solution: &Solution) -> bool {
    let says_so = |script: PathBuf| {
        let code = source::read(&script).unwrap_or_default();
        let first_line = code.split(|&byte| byte == b'\n').next().unwrap_or_default();
        first_line.starts_with(b"#!") && (text::contains(first_line, "python2") || text::contains(first_line, "pypy2"))
    };
    let mut scripts = files::walk(&solution.path, &[])
        .filter(|path| files::extension(path) == "py")
        .peekable();
    scripts.peek().is_some() && (solution.submission.is_some_and(|it| it.is_python_2) || scripts.any(says_so))
}

fn status(row: &Row) -> Status {
    if row.reason.is_some() {
        Status::Unjudged
    } else if row.is_as_expected() {
        Status::Passed
    } else {
        Status::from(row.run.verdict).max(Status::Failed)
    }
}
