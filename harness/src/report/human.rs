//! The report of one run: a heading, a row for each case, the first failures in full, a summary.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use colored::Colorize;

use super::rows::Rows;
use super::{Console, Rerun, advice, badge, build_log, failure, rows};
use crate::base::{Decoding, Notes, Size, Time, files, text};
use crate::compile::Build;
use crate::problem::{CASES, Cases};
use crate::settings::Settings;
use crate::verdict::{CaseResult, DETAILED, Jury, Keep, Run, Standing, Verdict};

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
}

impl<'a> Report<'a> {
    /// Prints the heading.
    pub fn start(console: Console, solution: &Path, jury: &Jury, cases: &'a Cases, rerun: Rerun) -> Result<Self> {
        // A runtime that has marks of a crash prints its own trace.
        let debug_helps = jury
            .settings
            .languages
            .of(solution)
            .is_some_and(|it| it.can_debug() && it.crash.is_empty());
        let mut line = heading(&text::path(solution), jury);
        match &cases.folder {
            folder if folder.ends_with(CASES) => {}
            folder if files::is_same(files::openable(folder), Path::new(".")) => line += " · cases in this folder",
            folder => line += &format!(" · cases in {}", text::path(folder.join(""))),
        }
        console.print(line)?;
        Ok(Self {
            console,
            cases,
            rerun,
            rows: Rows::new(&cases.list),
            is_verbose: jury.keep == Keep::Everything,
            suggests_debug: debug_helps && !jury.debug,
        })
    }

    pub fn built(&self, build: &Build) -> Result<()> {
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
        self.console.print_lines(&lines)
    }

    pub fn case(&mut self, case: &CaseResult) -> Result<()> {
        if !self.is_verbose {
            return self.console.print_lines(&self.rows.add(case, self.console));
        }
        let mut lines = vec![String::new()];
        lines.extend(failure::describe_fully(case, self.console.width()));
        if case.verdict != Verdict::Accepted {
            lines.extend(self.next_steps(case));
        }
        self.console.print_lines(&lines)
    }

    pub fn finish(&self, run: &Run, notes: &Notes) -> Result<()> {
        let mut lines = Vec::from_iter(self.rows.rest());
        if !self.is_verbose {
            for case in most_telling(run) {
                lines.push(String::new());
                lines.extend(failure::describe(case, self.console.width()));
                lines.extend(self.next_steps(case));
            }
        }
        if !lines.is_empty() || (self.is_verbose && run.is_built()) {
            lines.push(String::new());
        }
        if run.is_built() {
            lines.extend(rows::groups(&run.score.groups));
        }
        lines.extend(advice(notes));
        lines.push(if run.is_built() {
            self.summary(run)
        } else {
            did_not_build(&run.solution)
        });
        self.console.print_lines(&lines)
    }

    fn next_steps(&self, case: &CaseResult) -> Vec<String> {
        let mut lines = Vec::new();
        if case.verdict == Verdict::NoAnswer {
            let command = self.rerun.add_missing(&self.cases.folder);
            lines.push(failure::labelled(
                "answer",
                &format!("write its .out file, or run: {command}"),
            ));
        }
        if case.verdict.standing() >= Standing::Fault || self.cases.list.len() > 1 {
            lines.push(failure::labelled("rerun", &self.rerun.of_case(&case.name)));
        }
        if case.verdict == Verdict::RuntimeError && self.suggests_debug {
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

/// The cases that are shown in full, the gravest first.
fn most_telling(run: &Run) -> Vec<&CaseResult> {
    let mut cases: Vec<&CaseResult> = run.cases.iter().filter(|case| case.evidence.is_some()).collect();
    // A case that is run by itself is being debugged, so its stderr is wanted even if it passes.
    if run.cases.len() > 1 {
        cases.retain(|case| case.verdict != Verdict::Accepted);
    }
    cases.sort_by_key(|case| Reverse(case.verdict.standing()));
    cases.truncate(DETAILED);
    cases
}

/// The first line of a report: what is judged, and how.
pub fn heading(subject: &str, jury: &Jury) -> String {
    let Settings {
        judge,
        named_files,
        rules,
        decoding,
        ..
    } = jury.settings;
    let mut terms = vec![subject.bold().to_string()];
    terms.extend(
        judge
            .as_ref()
            .map(|judge| format!("judge {}", text::escape(&judge.name))),
    );
    terms.push(jury.limits.time.to_string());
    terms.push(jury.limits.memory.to_string());
    terms.extend(jury.limits.output.map(|limit| format!("output {limit}")));
    terms.extend(named_files.input.as_ref().map(|file| format!("reads {file}")));
    terms.extend(named_files.output.as_ref().map(|file| format!("writes {file}")));
    for referee in [&jury.interactor, &jury.checker].into_iter().flatten() {
        terms.push(format!("{} {}", referee.role, text::path(&referee.program.source)));
    }
    if !jury.settings.has_referee() {
        terms.push(match rules.tolerance {
            Some(tolerance) => format!("tolerance {tolerance}"),
            None => format!("match {:?}", rules.mode).to_lowercase(),
        });
        terms.extend(rules.ignore_case.then(|| "ignoring case".into()));
    }
    if *decoding == Decoding::Raw {
        terms.push("raw".into());
    }
    if jury.debug {
        terms.push("debug build, so the limits are relaxed".yellow().to_string());
    }
    terms.join(" · ")
}

pub fn did_not_build(solution: &Path) -> String {
    let badge = badge(Verdict::CompileError);
    format!("{badge}  {} did not build", text::path(solution))
}
