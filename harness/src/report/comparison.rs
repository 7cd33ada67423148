//! The table that compares solutions: for a terminal, in Markdown or as JSON.

use std::time::Duration;

use anyhow::Result;
use colored::Colorize;
use serde::Serialize;

use super::json::{self, JsonRun};
use super::{Action, Align, Columns, Console, Line, Rerun, advice, failure, paint};
use crate::base::{Notes, Size, Time, text};
use crate::problem::expectation::Verdicts;
use crate::process::Usage;
use crate::settings::Settings;
use crate::verdict::expectation::{Mismatch, is_among};
use crate::verdict::{Run, Verdict};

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

    /// `fastest` is the time of the fastest solution that passed.
    fn cells(&self, fastest: Option<Duration>, has_scores: bool) -> Vec<String> {
        let run = &self.run;
        let Usage { cpu, memory, .. } = run.usage();
        let has_run = self.reason.is_none() && run.is_built();
        // The time of a solution that was stopped is only a lower bound.
        let at_least = if run.count(Verdict::TimeLimit) > 0 { "> " } else { "" };
        let is_comparable = matches!(run.verdict, Verdict::Accepted | Verdict::TimeLimit);
        let fastest = fastest.filter(|time| is_comparable && !time.is_zero());

        let mut cells = vec![Some(text::path(&run.solution)), Some(self.verdict())];
        cells.push(
            self.reason
                .is_none()
                .then(|| format!("{}/{}", run.count(Verdict::Accepted), run.cases.len())),
        );
        if has_scores {
            cells.push(
                run.score
                    .overall
                    .map(|score| format!("{}/{}", score.earned, score.total)),
            );
        }
        cells.push(has_run.then(|| format!("{at_least}{:#}", Time(cpu))));
        cells.push(fastest.map(|fastest| format!("{at_least}{:.1}×", cpu.div_duration_f64(fastest))));
        cells.push(has_run.then(|| format!("{:#}", Size(memory))));
        cells.into_iter().map(|cell| cell.unwrap_or(BLANK.into())).collect()
    }

    /// Returns the lines under the table for a solution that did not do as expected.
    fn explain(&self, rerun: &Rerun) -> Vec<Line> {
        let solution = Line::from(text::path(&self.run.solution).bold());
        match (&self.reason, &self.mismatch) {
            (Some(reason), _) => vec![solution + format!(" was not judged: {reason}")],
            (_, Some(Mismatch::Unmet(unmet))) => vec![solution + format!(" {unmet}")],
            (_, Some(Mismatch::Case(index))) => {
                let case = &self.run.cases[*index];
                let colon = if case.message.is_empty() { "" } else { ": " };
                let rerun = Rerun {
                    solution: Some(self.run.solution.clone()),
                    ..rerun.clone()
                };
                vec![
                    solution + format!(" gets {} on {}{colon}{}", case.verdict, case.name, case.message),
                    failure::labelled("rerun", rerun.command(Action::RunCase(&case.name))),
                ]
            }
            _ => {
                let mut lines = vec![solution + " did not build"];
                lines.extend(text::excerpt(&self.run.build_log).lines().map(Line::from));
                lines
            }
        }
    }
}

/// Returns the alignment of each column, and the cells with the headings first.
fn table(rows: &[Row]) -> (Vec<Align>, Vec<Vec<String>>) {
    let passed = rows.iter().filter(|row| row.run.verdict == Verdict::Accepted);
    let fastest = passed.map(|row| row.run.usage().cpu).min();
    let has_scores = rows.iter().any(|row| row.run.score.overall.is_some());
    let mut headings = vec!["solution", "verdict", "passed"];
    headings.extend(has_scores.then_some("score"));
    headings.extend(["cpu time", "relative", "peak memory"]);
    let mut aligns = vec![Align::Left; 2];
    aligns.resize(headings.len(), Align::Right);
    let mut cells = vec![headings.into_iter().map(String::from).collect()];
    cells.extend(rows.iter().map(|row| row.cells(fastest, has_scores)));
    (aligns, cells)
}

/// `unjudged_files` counts the files that look like part of a case, but are in none.
pub fn print(rows: &[Row], unjudged_files: usize, rerun: &Rerun, notes: &Notes) -> Result<()> {
    let (aligns, cells) = table(rows);
    let mut cells: Vec<Vec<Line>> = cells
        .into_iter()
        .map(|row| row.into_iter().map(Line::from).collect())
        .collect();
    for (row, cells) in rows.iter().zip(&mut cells[1..]) {
        let colour_of = match row.reason {
            Some(_) => Verdict::NoAnswer,
            None if row.is_as_expected() => Verdict::Accepted,
            None => Verdict::WrongAnswer,
        };
        cells[VERDICT_COLUMN] = paint(colour_of, &row.verdict());
    }
    let mut lines = Columns::lines(&aligns, &cells);
    lines[0] = lines[0].plain().dimmed().into();
    for row in rows.iter().filter(|row| !row.is_as_expected()) {
        lines.push(Line::default());
        lines.extend(row.explain(rerun));
    }
    if !rows.iter().all(Row::is_as_expected) {
        lines.push(Line::default());
    }
    lines.extend(advice(notes));
    lines.push(summary(rows, unjudged_files).into());
    Console::Stdout.print_lines(lines)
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
    let (aligns, mut cells) = table(rows);
    for row in &mut cells[1..] {
        row[0] = markdown_text(&row[0]);
    }
    let columns = Columns::fitting(&aligns, &cells);
    let rule =
        |(align, width): (&Align, &usize)| "-".repeat(width - 1) + if *align == Align::Right { ":" } else { "-" };
    cells.insert(1, aligns.iter().zip(&columns.widths).map(rule).collect());
    let mut lines: Vec<Line> = cells
        .iter()
        .map(|row| Line::from("| ") + Line::join(columns.pad(row), " | ") + " |")
        .collect();
    for row in rows {
        if let Some(reason) = &row.reason {
            let sentence = format!("{} was not judged: {reason}", text::path(&row.run.solution));
            lines.extend([Line::default(), markdown_text(&text::escape(sentence)).into()]);
        }
    }
    Console::Stdout.print_lines(lines)
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for (index, c) in text.char_indices() {
        // Inside a word an underscore has no meaning in Markdown.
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
