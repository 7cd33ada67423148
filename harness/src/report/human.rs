//! The report of one run: a heading, a row for each case, the first failures in full, a summary.

use std::path::Path;

use anyhow::Result;
use colored::Colorize;

use super::crash::Crash;
use super::rows::Rows;
use super::{Console, Rerun, advice, badge, build_log, columns, failure, rows};
use crate::base::{Decoding, Notes, Size, Time, files, text};
use crate::compile::{Build, Toolchain};
use crate::problem::{CASES, Cases};
use crate::settings::Settings;
use crate::verdict::{self, CaseResult, Evaluator, Keep, Run, Severity, Verdict};

/// The command above a report, and the prompt below it.
const ROWS_AROUND: usize = 2;

pub struct Report<'a> {
    console: Console,
    cases: &'a Cases,
    /// For the commands that it suggests.
    rerun: Rerun,
    rows: Rows,
    /// It shows each case in full as it arrives, in place of its row, and all that the compiler said.
    is_verbose: bool,
    /// Whether a debug build would tell more of a crash.
    suggests_debug: bool,
    suggests_answers: bool,
    /// Of the screen.
    rows_left: usize,
}

impl<'a> Report<'a> {
    /// Prints the heading.
    pub fn start(
        console: Console,
        solution: &Path,
        toolchain: Option<Toolchain>,
        evaluator: &Evaluator,
        cases: &'a Cases,
        rerun: Rerun,
    ) -> Result<Self> {
        // A runtime that has marks of a crash prints its own trace.
        let debug_helps = evaluator
            .settings
            .languages
            .of(solution)
            .is_some_and(|it| it.can_debug() && it.crash.is_empty());
        let mut line = heading(&text::path(solution), toolchain, evaluator);
        match &cases.folder {
            folder if folder.ends_with(CASES) => {}
            folder if files::is_same(files::or_current(folder), Path::new(".")) => line += " · cases in this folder",
            folder => line += &format!(" · cases in {}", text::path(folder.join(""))),
        }
        let mut report = Self {
            console,
            cases,
            rerun,
            rows: Rows::new(&cases.list, console.height()),
            is_verbose: evaluator.keep == Keep::Everything,
            suggests_debug: debug_helps && !evaluator.debug,
            suggests_answers: !evaluator.lacks_interactor(),
            rows_left: console.height().saturating_sub(ROWS_AROUND),
        };
        report.print(&[line])?;
        Ok(report)
    }

    fn print(&mut self, lines: &[String]) -> Result<()> {
        self.rows_left = self.rows_left.saturating_sub(self.height_of(lines));
        self.console.print_lines(lines)
    }

    fn height_of(&self, lines: &[String]) -> usize {
        let rows = |line: &str| columns::width(line).div_ceil(self.console.width()).max(1);
        lines.iter().flat_map(|text| text.split('\n')).map(rows).sum()
    }

    pub fn built(&mut self, build: &Build) -> Result<()> {
        let mut lines = if self.is_verbose {
            build_log::whole(&build.log)
        } else {
            build_log::news(build, self.console)
        };
        lines.extend(
            build
                .time
                .map(|time| format!("built in {:#}", Time(time)).dimmed().to_string()),
        );
        self.print(&lines)
    }

    pub fn case(&mut self, case: &CaseResult) -> Result<()> {
        if !self.is_verbose {
            let lines = self.rows.add(case, self.console);
            return self.print(&lines);
        }
        let mut lines = vec![String::new()];
        lines.extend(failure::describe_fully(case, self.console.width()));
        if case.verdict != Verdict::Accepted {
            lines.extend(self.next_steps(case));
        }
        self.console.print_lines(&lines)
    }

    pub fn finish(&self, run: &Run, notes: &Notes) -> Result<()> {
        let mut ending = Vec::new();
        if run.is_built() {
            ending.extend(rows::groups(&run.score.groups));
        }
        ending.extend(advice(notes));
        ending.push(if run.is_built() {
            self.summary(run)
        } else {
            did_not_build(&run.solution)
        });

        let mut lines = Vec::from_iter(self.rows.rest());
        if !self.is_verbose {
            let taken = self.height_of(&lines) + 1 + self.height_of(&ending);
            lines.extend(self.failures(run, self.rows_left.saturating_sub(taken)));
        }
        if !lines.is_empty() || (self.is_verbose && run.is_built()) {
            lines.push(String::new());
        }
        self.console.print_lines(&[lines, ending].concat())
    }

    /// The most telling one is cut to fit the `room`. Others come only if they fit as they are.
    fn failures(&self, run: &Run, room: usize) -> Vec<String> {
        let width = self.console.width();
        let framed = |case, description| [vec![String::new()], description, self.next_steps(case)].concat();
        let mut cases = verdict::smallest_failures(&run.cases)
            .into_iter()
            .map(|index| &run.cases[index]);
        let mut lines = Vec::new();
        if let Some(first) = cases.next() {
            for description in failure::ever_shorter(first, width) {
                lines = framed(first, description);
                if self.height_of(&lines) <= room {
                    break;
                }
            }
        }
        for case in cases {
            let further = framed(case, failure::describe(case, width));
            if self.height_of(&lines) + self.height_of(&further) <= room {
                lines.extend(further);
            }
        }
        lines
    }

    fn next_steps(&self, case: &CaseResult) -> Vec<String> {
        let mut lines = Vec::new();
        if case.verdict == Verdict::NoAnswer && self.suggests_answers {
            let command = self.rerun.add_missing(&self.cases.folder);
            lines.push(failure::labelled(
                "answer",
                &format!("write its .out file, or run: {command}"),
            ));
        }
        if case.verdict.severity() >= Severity::Fault || self.cases.list.len() > 1 {
            lines.push(failure::labelled("rerun", &self.rerun.of_case(&case.name)));
        }
        if case.verdict == Verdict::RuntimeError && self.suggests_debug && Crash::of(case).in_solution.is_none() {
            lines.push(failure::labelled("hint", "add --debug to find the line at fault"));
        }
        lines
    }

    /// As in `WA   3 of 5 passed, 2 WA · slowest 1.2 ms (big) · peak 2.1 MiB`.
    fn summary(&self, run: &Run) -> String {
        let mut tally = format!("{} of {} passed", run.count(Verdict::Accepted), run.cases.len());
        for verdict in Verdict::ALL {
            let count = run.count(verdict);
            if verdict != Verdict::Accepted && count > 0 {
                tally += &format!(", {count} {verdict}");
            }
        }
        let mut parts = vec![tally];
        parts.extend(
            run.score
                .overall
                .map(|score| format!("score {} of {}", score.earned, score.total)),
        );
        if self.cases.unjudged > 0 {
            let files = text::count(self.cases.unjudged, "case-like file");
            parts.push(format!("{files} not judged").yellow().bold().to_string());
        }
        if let Some(slowest) = run.cases.iter().max_by_key(|case| case.usage.cpu) {
            parts.push(format!(
                "slowest {:#} ({})",
                Time(slowest.usage.cpu),
                rows::short_name(&slowest.name)
            ));
        }
        parts.push(format!("peak {:#}", Size(run.usage().memory)));
        format!("{}  {}", badge(run.verdict), parts.join(" · "))
    }
}

/// The first line of a report: what is judged, and how.
pub fn heading(subject: &str, toolchain: Option<Toolchain>, evaluator: &Evaluator) -> String {
    let Settings {
        judge,
        named_files,
        rules,
        decoding,
        ..
    } = evaluator.settings;
    let mut terms = vec![subject.bold().to_string()];
    terms.extend(
        judge
            .as_ref()
            .map(|judge| format!("judge {}", text::escape(&judge.name))),
    );
    terms.extend(toolchain.map(|toolchain| toolchain.title()));
    terms.push(evaluator.limits.time.to_string());
    terms.push(evaluator.limits.memory.to_string());
    terms.extend(evaluator.limits.output.map(|limit| format!("output {limit}")));
    terms.extend(named_files.input.as_ref().map(|file| format!("reads {file}")));
    terms.extend(named_files.output.as_ref().map(|file| format!("writes {file}")));
    for referee in [&evaluator.interactor, &evaluator.checker].into_iter().flatten() {
        terms.push(format!("{} {}", referee.role, text::path(&referee.program.source)));
    }
    if !evaluator.settings.has_referee() {
        terms.push(match rules.tolerance {
            Some(tolerance) => format!("tolerance {tolerance}"),
            None => format!("match {:?}", rules.mode).to_lowercase(),
        });
        terms.extend(rules.ignore_case.then(|| "ignoring case".into()));
    }
    terms.extend(
        evaluator
            .settings
            .grader
            .as_ref()
            .map(|grader| format!("grader {}", text::path(grader))),
    );
    terms.extend(evaluator.settings.local.then(|| "local".into()));
    if *decoding == Decoding::Raw {
        terms.push("raw".into());
    }
    if evaluator.debug {
        terms.push("debug build, so the limits are relaxed".yellow().to_string());
    }
    terms.join(" · ")
}

pub fn did_not_build(solution: &Path) -> String {
    let badge = badge(Verdict::CompileError);
    format!("{badge}  {} did not build", text::path(solution))
}
