//! Builds the programs that a search needs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::text;
use crate::commands::session::Session;
use crate::compile::{Build, Options, Program, Purpose, Submission};
use crate::settings::Origin;
use crate::shape::Shape;
use crate::stress::{self, DebugBuilder, OnToolFailure, Stress};

/// The solution that is being tested.
pub struct Subject<'a> {
    pub session: &'a Session<'a>,
    pub source: &'a Path,
    /// With this, the solution is built as the judge gets it, so that debug prints and local flags cost no time.
    pub submission: Option<&'a Submission<'a>>,
}

impl Subject<'_> {
    pub fn build(&self, debug: bool) -> Result<Build> {
        let session = self.session;
        let limits = session.problem.settings.limits();
        let options = |purpose| Options {
            purpose,
            limits: limits.for_solution(debug),
            debug,
        };
        match self.submission {
            // Otherwise the user's own files give the same program, which is likely to be cached and has their lines.
            Some(submission) if submission.differs_from_local_build() => {
                session.with_spinner(self.source, || submission.build(options(Purpose::Submission), false))
            }
            _ => session.build(self.source, options(Purpose::Solution)),
        }
    }
}

impl DebugBuilder for Subject<'_> {
    fn solution(&self) -> Result<Program> {
        let Build { program, log, .. } = self.build(true)?;
        program.with_context(|| format!("it did not build\n{}", text::excerpt(log)))
    }

    fn reference(&self) -> Option<Program> {
        let settings = &self.session.problem.settings;
        let source = settings
            .reference
            .as_ref()
            .filter(|it| self.session.needs_debug_build(it))?;
        let options = Options::debug(Purpose::Reference, settings.limits().for_reference());
        self.session.build(source, options).ok()?.program
    }
}

/// Which of the problem's programs a mode runs.
#[derive(Clone, Copy)]
pub struct Needs {
    pub generator: bool,
    pub answers: bool,
}

/// Returns the problem's shape. A flag may narrow the ranges for one run, so a case need not fit that one.
pub fn shape(session: &Session) -> Result<Option<Shape>> {
    let problem = session.problem;
    let Some(shape) = problem.settings.shape()? else {
        return Ok(None);
    };
    match stress::check_shape(&shape, problem) {
        Err(error) if *problem.settings.origin_of(&["shape"]) == Origin::Flags => {
            session.notes.warn(format!("{error:#}"));
        }
        result => result?,
    }
    Ok(Some(shape))
}

pub fn add_tools(stress: &mut Stress, session: &Session, needs: Needs) -> Result<()> {
    let on_failure = stress.on_tool_failure;
    let settings = &session.problem.settings;
    let tool = |role, source: Option<&PathBuf>, purpose| {
        let limits = settings.limits().for_reference();
        let program = source.map(|source| session.build_tool(role, source, purpose, limits));
        tolerate(program.transpose(), session, on_failure)
    };
    stress.generator = tool(
        "generator",
        settings.generator.as_ref().filter(|_| needs.generator),
        Purpose::Tool,
    )?;
    stress.reference = tool(
        "reference",
        settings.reference.as_ref().filter(|_| needs.answers),
        Purpose::Reference,
    )?;
    stress.validator = tool("validator", settings.validator.as_ref(), Purpose::Tool)?;
    if settings.validator.is_some() && stress.validator.is_none() {
        // Nothing could tell a failure from an invalid input.
        stress.shape = None;
        stress.generator = None;
    }
    stress.judges_without_answers = settings.interactor.is_some()
        || (needs.answers && settings.checker.is_some() && stress.checker_works_without_answers(session.runner)?);
    Ok(())
}

/// Turns an error into a warning, if the search should go on without what failed.
pub fn tolerate<T>(result: Result<Option<T>>, session: &Session, on_failure: OnToolFailure) -> Result<Option<T>> {
    match result {
        Err(error) if on_failure == OnToolFailure::GoOn && !session.runner.is_cancelled() => {
            session.notes.warn(format!("{error:#}"));
            Ok(None)
        }
        result => result,
    }
}
