//! The report of one run: a heading, a row for each case, the first failures in full, a summary.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use colored::Colorize;

use super::rows::Rows;
use super::{Console, Flags, build_log, failure, groups, heading, summary};
use crate::base::{Notes, Time, files, text};
use crate::build::{Build, Made};
use crate::cases::{Case, Cases};
use crate::judge::{CaseResult, DETAILED, Judge, Judgement, Score, Standing, Verdict};
use crate::problem::CASES;
use crate::settings::Settings;

pub struct Report<'a> {
    console: Console,
    flags: &'a Flags,
    /// The solution, if a command must name it.
    named: Option<&'a Path>,
    rows: Rows,
    total: usize,
    /// Where the cases came from, if not from `cases/`.
    unusual_folder: Option<&'a Path>,
    /// How many files look like a case, and are not judged.
    unjudged: usize,
    is_verbose: bool,
    /// Whether a debug build would tell more of a crash.
    suggests_debug: bool,
}

impl<'a> Report<'a> {
    pub fn new(console: Console, flags: &'a Flags, named: Option<&'a Path>, cases: &[Case]) -> Self {
        Self {
            console,
            flags,
            named,
            rows: Rows::new(cases),
            total: cases.len(),
            unusual_folder: None,
            unjudged: 0,
            is_verbose: false,
            suggests_debug: false,
        }
    }

    /// Also tells where the cases are, and what was left out there.
    pub fn found_in(self, cases: &'a Cases) -> Self {
        let is_usual = cases.folder.ends_with(CASES);
        Self {
            unusual_folder: (!is_usual).then_some(&cases.folder),
            unjudged: cases.unjudged,
            ..self
        }
    }

    /// Shows each case in full as it arrives, in place of its row, and all that the compiler said.
    pub fn verbose(self, is_verbose: bool) -> Self {
        Self { is_verbose, ..self }
    }

    pub fn start(&mut self, solution: &Path, settings: &Settings, judge: &Judge, debug: bool) -> Result<()> {
        let language = settings.languages.of(solution);
        // A runtime that has marks of a crash prints its own trace.
        let debug_helps = language.is_some_and(|it| it.can_debug() && it.definition.crash.is_empty());
        self.suggests_debug = debug_helps && !debug;

        let mut line = heading::line(&text::path(solution), settings, judge, debug);
        if let Some(folder) = self.unusual_folder {
            if files::is_same(files::openable(folder), Path::new(".")) {
                line += " · cases in this folder";
            } else {
                line += &format!(" · cases in {}", text::path(folder.join("")));
            }
        }
        self.console.print(line)
    }

    pub fn built(&self, build: &Build) -> Result<()> {
        let mut lines = if self.is_verbose {
            build_log::whole(build.log())
        } else {
            build_log::news(build, self.console)
        };
        if let Build::Ready { made, .. } = build
            && let Made::Compiled(time) = *made
        {
            lines.push(format!("built in {:#}", Time(time)).dimmed().to_string());
        }
        self.console.print_lines(&lines)
    }

    pub fn case(&mut self, case: &CaseResult) -> Result<()> {
        let width = self.console.width();
        if !self.is_verbose {
            return self.console.print_lines(&self.rows.add(case, width));
        }
        let mut lines = vec![String::new()];
        lines.extend(failure::describe_fully(case, width));
        if case.verdict != Verdict::Accepted {
            lines.extend(self.next_steps(case));
        }
        self.console.print_lines(&lines)
    }

    pub fn finish(&self, run: &Judgement, score: &Score, notes: &Notes) -> Result<()> {
        let mut lines = Vec::new();
        if !self.is_verbose {
            lines.extend(self.rows.rest());
            for case in self.most_telling(run) {
                lines.push(String::new());
                lines.extend(failure::describe(case, self.console.width()));
                lines.extend(self.next_steps(case));
            }
        }
        let follows_details = !lines.is_empty() || (self.is_verbose && !run.cases().is_empty());
        if follows_details {
            lines.push(String::new());
        }
        if run.verdict() != Verdict::CompileError {
            lines.extend(groups::lines(score));
        }
        lines.extend(super::advice(notes));
        lines.push(summary::line(run, score, self.unjudged));
        self.console.print_lines(&lines)
    }

    /// The cases that are shown in full, the gravest first.
    fn most_telling<'r>(&self, run: &'r Judgement) -> Vec<&'r CaseResult> {
        let mut cases: Vec<&CaseResult> = run.cases().iter().filter(|case| case.evidence.is_some()).collect();
        // A case that is run by itself is being debugged, so its stderr is wanted even if it passes.
        if self.total > 1 {
            cases.retain(|case| case.verdict != Verdict::Accepted);
        }
        cases.sort_by_key(|case| Reverse(case.verdict.standing()));
        cases.truncate(DETAILED);
        cases
    }

    fn next_steps(&self, case: &CaseResult) -> Vec<String> {
        let mut lines = Vec::new();
        if case.verdict == Verdict::NoAnswer {
            let command = self.flags.add_missing(self.unusual_folder);
            let advice = format!("write its .out file, or run: {command}");
            lines.push(failure::labelled("answer", &advice));
        }
        if case.verdict.standing() >= Standing::Fault || self.total > 1 {
            lines.push(failure::labelled("rerun", &self.flags.rerun(self.named, &case.name)));
        }
        if case.verdict == Verdict::RuntimeError && self.suggests_debug {
            lines.push(failure::labelled("hint", "add --debug to find the line at fault"));
        }
        lines
    }
}
