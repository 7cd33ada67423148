//! The steps that several commands take, each with what the user sees of it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::base::{Notes, files, text};
use crate::build::{Build, Builder, Options, Program, Purpose};
use crate::cases::Case;
use crate::judge::{Judge, Judgement, Schedule, Score};
use crate::problem::Problem;
use crate::process::Runner;
use crate::report::human::Report;
use crate::report::{
    Progress, {self},
};
use crate::settings::Limits;

/// One that uses the cache, for a command that watches nothing.
pub fn builder<'a>(problem: &'a Problem, runner: &'a Runner, notes: &'a Notes) -> Builder<'a> {
    Builder {
        settings: &problem.settings,
        package: problem.package.as_ref(),
        judge_folders: Vec::new(),
        runner,
        notes,
        watchlist: Arc::default(),
        rebuilds: false,
        tell: report::status,
    }
}

pub fn build(builder: &Builder, source: &Path, options: Options) -> Result<Build> {
    report::warnings(builder.notes);
    let spinner = Progress::spinner(&format!("building {}", text::escape(files::name(source))));
    let build = builder.build(source, options);
    drop(spinner);
    report::warnings(builder.notes);
    build
}

/// Builds a program that is not on trial, so that its failure to build is an error.
pub fn tool(builder: &Builder, role: &str, source: &Path, purpose: Purpose, limits: Limits) -> Result<Program> {
    let options = Options {
        purpose,
        limits,
        debug: false,
    };
    match build(builder, source, options)? {
        Build::Ready { program, .. } => Ok(program),
        Build::Rejected { log } => bail!(
            "the {role} {} did not build\n{}",
            text::path(source),
            text::excerpt(log)
        ),
    }
}

/// Builds the problem's checker and interactor, if it has any.
pub fn judge(builder: &Builder, debug: bool) -> Result<Judge> {
    let referee = |role: &str, source: &Path, limits: Limits| tool(builder, role, source, Purpose::Tool, limits);
    Judge::new(builder.settings, debug, referee)
}

/// A solution to judge.
pub struct Subject<'a> {
    /// What reports call it.
    pub solution: &'a Path,
    /// What is built: the solution, or the one file that it was made into.
    pub source: &'a Path,
    pub purpose: Purpose,
    pub debug: bool,
}

impl<'a> Subject<'a> {
    pub fn solution(path: &'a Path, debug: bool) -> Self {
        Self {
            solution: path,
            source: path,
            purpose: Purpose::Solution,
            debug,
        }
    }
}

/// Builds and judges a solution, and tells the report of each event.
pub fn build_and_judge(
    judge: &Judge,
    builder: &Builder,
    subject: &Subject,
    cases: &[Case],
    schedule: Schedule,
    mut report: Option<Report>,
) -> Result<Judgement> {
    if let Some(report) = &mut report {
        report.start(subject.solution, builder.settings, judge, subject.debug)?;
    }
    let options = Options {
        purpose: subject.purpose,
        limits: judge.limits,
        debug: subject.debug,
    };
    let build = build(builder, subject.source, options)?;
    if let Some(report) = &report {
        report.built(&build)?;
    }

    let progress = Progress::bar("judging", cases.len());
    let results = judge.all_cases(builder.runner, &build, cases, schedule, builder.notes, |case| {
        progress.advance();
        match &mut report {
            Some(report) => report.case(case),
            None => Ok(()),
        }
    })?;
    drop(progress);
    let judgement = Judgement::new(subject.solution, &build, results);
    report::warnings(builder.notes);
    if let Some(report) = &report {
        report.finish(&judgement, &Score::of(cases, &judgement), builder.notes)?;
    }
    Ok(judgement)
}
