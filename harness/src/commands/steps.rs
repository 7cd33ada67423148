//! The steps that several commands take, each with what the user sees of it.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::base::{Notes, files, text};
use crate::compile::{Build, Builder, Options, Program, Purpose};
use crate::problem::{Cases, Problem};
use crate::process::Runner;
use crate::report::{self, Console, Progress, Report, Rerun, build_log};
use crate::settings::Limits;
use crate::verdict::{self, CaseResult, DETAILED, Evaluator, Keep, Run, Severity, Verdict};

/// One that uses the cache, for a command that watches nothing.
pub fn builder<'a>(problem: &'a Problem, runner: &'a Runner, notes: &'a Notes) -> Builder<'a> {
    Builder {
        settings: &problem.settings,
        runner,
        notes,
        watchlist: Arc::default(),
        rebuilds: false,
        tell: report::status,
    }
}

pub fn build(builder: &Builder, source: &Path, options: Options) -> Result<Build> {
    while_building(source, builder.notes, || builder.build(source, options))
}

pub fn while_building(source: &Path, notes: &Notes, build: impl FnOnce() -> Result<Build>) -> Result<Build> {
    report::warnings(notes);
    let spinner = Progress::spinner(&format!("building {}", text::escape(files::name(source))));
    let build = build();
    drop(spinner);
    report::warnings(notes);
    build
}

/// Builds a program that is not judged, so that its failure to build is an error.
pub fn tool(builder: &Builder, role: &str, source: &Path, purpose: Purpose, limits: Limits) -> Result<Program> {
    let Build { program, log, .. } = build(builder, source, Options::plain(purpose, limits))?;
    program.with_context(|| {
        format!(
            "the {role} {} did not build\n{}",
            text::path(source),
            text::excerpt(log)
        )
    })
}

/// Builds the problem's checker and interactor, if it has any.
pub fn evaluator<'a>(builder: &Builder<'a>, debug: bool) -> Result<Evaluator<'a>> {
    Evaluator::new(builder.settings, debug, |role, source, limits| {
        tool(builder, role, source, Purpose::Tool, limits)
    })
}

/// Builds the solution for a command that makes no report of it. None, once that is shown, if it does not compile.
pub fn solution(builder: &Builder, source: &Path, options: Options, console: Console) -> Result<Option<Program>> {
    let build = build(builder, source, options)?;
    console.print_lines(build_log::summary(&build, console))?;
    if build.program.is_none() {
        console.print(report::did_not_build(source))?;
    }
    Ok(build.program)
}

/// One solution on some cases, as the user follows it.
pub struct Judging<'a> {
    pub builder: &'a Builder<'a>,
    pub evaluator: &'a Evaluator<'a>,
    pub solution: &'a Path,
    pub cases: &'a Cases,
    pub console: Console,
    pub rerun: Rerun,
}

impl<'a> Judging<'a> {
    /// The report lacks its end, so that the caller can still add notes.
    pub fn of_source(self) -> Result<(Run, Report<'a>)> {
        self.of(Purpose::Solution, |options| build(self.builder, self.solution, options))
    }

    /// The same for whatever `build` makes of the solution.
    pub fn of(&self, purpose: Purpose, build: impl FnOnce(Options) -> Result<Build>) -> Result<(Run, Report<'a>)> {
        let Self {
            builder,
            evaluator,
            solution,
            cases,
            ..
        } = *self;
        let toolchain = builder.judges_own(solution, purpose)?;
        let mut report = Report::start(self.console, solution, toolchain, evaluator, cases, self.rerun.clone())?;
        let build = build(evaluator.options(purpose))?;
        report.built(&build)?;
        let results = match &build.program {
            Some(program) => self.try_on_cases(program, &mut report)?,
            None => Vec::new(),
        };
        report::warnings(builder.notes);
        let run = Run::new(solution, Some(&build), cases, results);
        if run.verdict == Verdict::NoAnswer && run.count(Verdict::Accepted) == run.cases.len() {
            let advice = "only the limits were tested, since no case that ran has an answer";
            builder.notes.advise(advice);
        }
        Ok((run, report))
    }

    fn try_on_cases(&self, program: &Program, report: &mut Report) -> Result<Vec<CaseResult>> {
        let Self { evaluator, cases, .. } = *self;
        let Builder { runner, notes, .. } = *self.builder;
        let progress = Progress::bar("judging", cases.list.len());
        let is_verbose = evaluator.keep == Keep::Everything;
        let mut faults = 0;
        let mut results = evaluator.all_cases(runner, program, &cases.list, notes, |case, result| {
            if result.verdict.severity() >= Severity::Fault {
                faults += 1;
            }
            if is_verbose && faults <= DETAILED {
                evaluator.find_failing_test(runner, program, case, result, notes);
            }
            progress.advance();
            report.case(result)?;
            if evaluator.fail_fast && faults > 0 {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if !is_verbose {
            for index in verdict::smallest_failures(&results) {
                evaluator.find_failing_test(runner, program, &cases.list[index], &mut results[index], notes);
            }
        }
        Ok(results)
    }
}

/// The details that a report for people needs.
pub fn keep_for(console: Console) -> Keep {
    if console.is_terminal() {
        Keep::SmallestFailures
    } else {
        Keep::FirstFailures
    }
}
