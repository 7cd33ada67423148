//! The table that compares solutions: for a terminal, in Markdown or as JSON.

use std::time::Duration;

use anyhow::Result;
use colored::Colorize;
use serde::Serialize;

use super::Rerun;
use crate::base::{Notes, Size, Time, text};
use crate::problem::expectation::Verdicts;
use crate::process::Usage;
use crate::report::json::JsonRun;
use crate::report::{self, Align, Columns, Console, failure, json};
use crate::settings::Settings;
use crate::verdict::expectation::{Mismatch, is_among};
use crate::verdict::{CaseResult, Run, Verdict};

const BLANK: &str = "-";
const VERDICT_COLUMN: usize = 1;

pub struct Row {
    pub run: Run,
    pub expected: Verdicts,
    pub mismatch: Option<Mismatch>,
    /// Why it could not be judged. Its cases are then skipped.
    pub reason: Option<String>,
}

impl Row {
    pub fn is_as_expected(&self) -> bool {
        self.mismatch.is_none() && self.reason.is_none()
    }

    fn verdict(&self) -> String {
        let Self { run, expected, .. } = self;
        let shown_case = match self.mismatch {
            _ if self.reason.is_some() => return "not judged".into(),
            None if run.verdict == Verdict::Accepted => return "AC".into(),
            // The expected failure need not be the run's first one.
            None => run
                .cases
                .iter()
                .find(|case| is_among(case, *expected - Verdicts::ACCEPTED)),
            Some(Mismatch::Case(index)) => run.cases.get(index),
            Some(_) => run.cases.iter().find(|case| case.verdict == run.verdict),
        };
        let got = shown_case.map_or(run.verdict, |case| case.verdict);
        if self.mismatch.is_none() {
            format!("{got}, as expected")
        } else if shown_case.is_some_and(|case| is_among(case, *expected)) {
            // The lines under the table say what is wrong with it.
            format!("{got}, not as expected")
        } else {
            format!("{got}, expected {expected}")
        }
    }

    /// Passed, score, time, time relative to the `fastest` that is right, memory.
    fn numbers(&self, fastest: Option<Duration>) -> [Option<String>; 5] {
        let run = &self.run;
        let Usage { cpu, memory, .. } = run.usage();
        let has_run = self.reason.is_none() && run.is_built();
        // The time of one that was stopped is only a lower bound.
        let at_least = if run.count(Verdict::TimeLimit) > 0 { "> " } else { "" };
        let fastest =
            fastest.filter(|it| !it.is_zero() && matches!(run.verdict, Verdict::Accepted | Verdict::TimeLimit));
        [
            self.reason
                .is_none()
                .then(|| format!("{}/{}", run.count(Verdict::Accepted), run.cases.len())),
            run.score
                .overall
                .map(|score| format!("{}/{}", score.earned, score.total)),
            has_run.then(|| format!("{at_least}{:#}", Time(cpu))),
            fastest.map(|fastest| format!("{at_least}{:.1}×", cpu.div_duration_f64(fastest))),
            has_run.then(|| format!("{:#}", Size(memory))),
        ]
    }

    /// The lines under the table for one that did not do as expected.
    fn explain(&self, rerun: &Rerun) -> String {
        let solution = text::path(&self.run.solution).bold();
        match (&self.reason, &self.mismatch) {
            (Some(reason), _) => format!("{solution} was not judged: {reason}"),
            (_, Some(Mismatch::Unmet(unmet))) => format!("{solution} {unmet}"),
            (_, Some(Mismatch::Case(index))) => {
                let CaseResult {
                    name, verdict, message, ..
                } = &self.run.cases[*index];
                let colon = if message.is_empty() { "" } else { ": " };
                let rerun = failure::labelled("rerun", &rerun.with(Some(&self.run.solution), false).of_case(name));
                format!(
                    "{solution} gets {verdict} on {}{colon}{message}\n{rerun}",
                    text::escape(name)
                )
            }
            _ => format!(
                "{solution} did not build\n{}",
                text::excerpt(&self.run.build_log).trim_end()
            ),
        }
    }
}

/// How each column is aligned, and the cells, with the headings first.
fn cells(rows: &[Row], escape: fn(&str) -> String) -> (Vec<Align>, Vec<Vec<String>>) {
    const SCORE_COLUMN: usize = 3;
    let fastest = rows
        .iter()
        .filter(|row| row.run.verdict == Verdict::Accepted)
        .map(|row| row.run.usage().cpu)
        .min();
    let headings = [
        "solution",
        "verdict",
        "passed",
        "score",
        "cpu time",
        "relative",
        "peak memory",
    ];
    let mut cells = vec![Vec::from(headings.map(String::from))];
    for row in rows {
        let mut line = vec![escape(&text::path(&row.run.solution)), row.verdict()];
        line.extend(row.numbers(fastest).map(|number| number.unwrap_or(BLANK.into())));
        cells.push(line);
    }
    if rows.iter().all(|row| row.run.score.overall.is_none()) {
        cells.iter_mut().for_each(|line| drop(line.remove(SCORE_COLUMN)));
    }
    let mut aligns = vec![Align::Left; 2];
    aligns.resize(cells[0].len(), Align::Right);
    (aligns, cells)
}

/// `unjudged` counts what looks like a case and is none.
pub fn print(rows: &[Row], unjudged: usize, rerun: &Rerun, notes: &Notes) -> Result<()> {
    let (aligns, mut cells) = cells(rows, str::to_owned);
    for (row, line) in rows.iter().zip(&mut cells[1..]) {
        let colour_of = match row.reason {
            Some(_) => Verdict::NoAnswer,
            None if row.is_as_expected() => Verdict::Accepted,
            None => Verdict::WrongAnswer,
        };
        line[VERDICT_COLUMN] = report::paint(colour_of, &line[VERDICT_COLUMN]).to_string();
    }
    let mut lines = Columns::lines(&aligns, &cells);
    lines[0] = lines[0].dimmed().to_string();
    let odd_rows = Vec::from_iter(
        rows.iter()
            .filter(|row| !row.is_as_expected())
            .map(|row| row.explain(rerun)),
    );
    if !odd_rows.is_empty() {
        lines.push(format!("\n{}\n", odd_rows.join("\n\n")));
    }
    lines.extend(report::advice(notes));
    lines.push(summary(rows, unjudged));
    Console::Stdout.print_lines(&lines)
}

fn summary(rows: &[Row], unjudged_files: usize) -> String {
    let as_expected = rows.iter().filter(|row| row.is_as_expected()).count();
    let mut summary = format!("{as_expected} of {} did as expected", rows.len());
    let not_judged = rows.iter().filter(|row| row.reason.is_some()).count();
    if not_judged > 0 {
        summary += &format!(", {not_judged} could not be judged");
    }
    if unjudged_files > 0 {
        summary += &format!(" · {} not judged", text::count(unjudged_files, "case-like file"));
    }
    summary
}

pub fn print_markdown(rows: &[Row]) -> Result<()> {
    let (aligns, mut cells) = cells(rows, markdown_text);
    let columns = Columns::fitting(&aligns, &cells);
    let rule =
        |(align, width): (&Align, &usize)| "-".repeat(width - 1) + if *align == Align::Right { ":" } else { "-" };
    cells.insert(1, aligns.iter().zip(&columns.widths).map(rule).collect());
    let mut lines = Vec::from_iter(
        cells
            .iter()
            .map(|line| format!("| {} |", columns.pad(line).join(" | "))),
    );
    for row in rows {
        if let Some(reason) = &row.reason {
            let sentence = format!("{} was not judged: {reason}", text::path(&row.run.solution));
            lines.extend([String::new(), markdown_text(&sentence)]);
        }
    }
    Console::Stdout.print_lines(&lines)
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for (index, c) in text.char_indices() {
        // Inside a word an underscore marks nothing.
        let is_inside_word = c == '_'
            && text[..index].ends_with(char::is_alphanumeric)
            && text[index + 1..].starts_with(char::is_alphanumeric);
        if c.is_ascii_punctuation() && !"/.-".contains(c) && !is_inside_word {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[derive(Serialize)]
struct JsonRow<'a> {
    #[serde(flatten)]
    run: JsonRun<'a>,
    expected: String,
    as_expected: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: &'a Option<String>,
}

pub fn print_json(rows: &[Row], settings: &Settings, notes: &Notes) -> Result<()> {
    json::print(&Vec::from_iter(rows.iter().map(|row| JsonRow {
        run: JsonRun::new(&row.run, settings, notes),
        expected: row.expected.to_string(),
        as_expected: row.is_as_expected(),
        reason: &row.reason,
    })))
}
