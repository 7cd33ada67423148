//! The steps that several commands take, each with what the user sees of it.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::base::{Notes, files, text};
use crate::compile::{Build, Builder, Options, Program, Purpose};
use crate::problem::{Case, Cases, Problem};
use crate::process::Runner;
use crate::report::{self, Progress, Report};
use crate::settings::Limits;
use crate::verdict::{self, CaseResult, DETAILED, Jury, Keep, Run, Standing, Verdict};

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

/// Builds a program that is not on trial, so that its failure to build is an error.
pub fn tool(builder: &Builder, role: &str, source: &Path, purpose: Purpose, limits: Limits) -> Result<Program> {
    let Build { program, log, .. } = build(
        builder,
        source,
        Options {
            purpose,
            limits,
            debug: false,
        },
    )?;
    program.with_context(|| {
        format!(
            "the {role} {} did not build\n{}",
            text::path(source),
            text::excerpt(log)
        )
    })
}

/// Builds the problem's checker and interactor, if it has any.
pub fn jury<'a>(builder: &Builder<'a>, debug: bool) -> Result<Jury<'a>> {
    Jury::new(builder.settings, debug, |role, source, limits| {
        tool(builder, role, source, Purpose::Tool, limits)
    })
}

/// Judges what was built, if anything was, and tells the report of each result.
pub fn try_on_cases(
    jury: &Jury,
    builder: &Builder,
    solution: &Path,
    build: &Build,
    cases: &Cases,
    report: &mut Report,
) -> Result<Run> {
    report.built(build)?;
    let mut results = Vec::new();
    if let Some(program) = &build.program {
        let progress = Progress::bar("judging", cases.list.len());
        let find_culprit = |case: &Case, result: &mut CaseResult| {
            jury.find_culprit(builder.runner, program, case, result, builder.notes);
        };
        let is_verbose = jury.keep == Keep::Everything;
        let mut faults = 0;
        results = jury.all_cases(builder.runner, program, &cases.list, builder.notes, |case, result| {
            faults += usize::from(result.verdict.standing() >= Standing::Fault);
            if is_verbose && faults <= DETAILED {
                find_culprit(case, result);
            }
            progress.advance();
            report.case(result)?;
            if jury.fail_fast && faults > 0 {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if !is_verbose {
            for index in verdict::most_telling(&results) {
                find_culprit(&cases.list[index], &mut results[index]);
            }
        }
    }
    report::warnings(builder.notes);
    let run = Run::new(solution, Some(build), cases, results);
    if run.verdict == Verdict::NoAnswer && run.count(Verdict::Accepted) == run.cases.len() {
        builder
            .notes
            .advise("only the limits were tested, since no case that ran has an answer");
    }
    Ok(run)
}
