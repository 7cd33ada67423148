//! The table that compares solutions, for a terminal or in Markdown.

mod row;

use anyhow::Result;
use colored::Colorize;
pub use row::Row;
use unicode_width::UnicodeWidthStr;

use super::{Console, Flags, heading, paint};
use crate::base::{Notes, text};
use crate::judge::{Judge, Verdict};
use crate::settings::Settings;

const BLANK: &str = "-";

/// Its heading and then a cell for each row, all filled up to one width.
struct Column {
    cells: Vec<String>,
    holds_numbers: bool,
}

impl Column {
    fn of_text(heading: &str, rows: &[Row], cell: impl Fn(&Row) -> String) -> Self {
        Self::new(heading, rows.iter().map(cell), false)
    }

    fn of_numbers(heading: &str, rows: &[Row], cell: impl Fn(&Row) -> Option<String>) -> Self {
        Self::new(heading, rows.iter().map(|row| cell(row).unwrap_or(BLANK.into())), true)
    }

    fn new(heading: &str, cells: impl Iterator<Item = String>, holds_numbers: bool) -> Self {
        let mut cells: Vec<String> = std::iter::once(heading.into()).chain(cells).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for cell in &mut cells {
            let padding = text::padding(cell, width);
            *cell = if holds_numbers {
                padding + cell
            } else {
                format!("{cell}{padding}")
            };
        }
        Self { cells, holds_numbers }
    }
}

const VERDICT_COLUMN: usize = 1;

fn columns(rows: &[Row], escape: fn(&str) -> String) -> Vec<Column> {
    let accepted = rows.iter().filter(|row| row.run.verdict() == Verdict::Accepted);
    let fastest = accepted.map(|row| row.run.usage().cpu).min();
    let mut columns = vec![
        Column::of_text("solution", rows, |row| escape(&text::path(&row.run.solution))),
        Column::of_text("verdict", rows, Row::verdict),
        Column::of_numbers("passed", rows, Row::passed),
    ];
    if rows.iter().any(|row| row.score.overall.is_some()) {
        columns.push(Column::of_numbers("score", rows, Row::score));
    }
    columns.extend([
        Column::of_numbers("cpu time", rows, Row::time),
        Column::of_numbers("relative", rows, |row| row.time_relative_to(fastest?)),
        Column::of_numbers("peak memory", rows, Row::memory),
    ]);
    columns
}

/// Line 0 has the headings.
fn line(columns: &[Column], number: usize, separator: &str) -> String {
    let cells: Vec<&str> = columns.iter().map(|column| &*column.cells[number]).collect();
    cells.join(separator)
}

pub fn print_heading(solutions: usize, cases: usize, settings: &Settings, judge: &Judge) -> Result<()> {
    let subject = format!(
        "{} on {}",
        text::count(solutions, "solution"),
        text::count(cases, "case")
    );
    Console::Stdout.print(heading::line(&subject, settings, judge, false))
}

/// `unjudged` counts what looks like a case and is none.
pub fn print(rows: &[Row], unjudged: usize, flags: &Flags, notes: &Notes) -> Result<()> {
    let mut columns = columns(rows, str::to_owned);
    for (row, cell) in rows.iter().zip(&mut columns[VERDICT_COLUMN].cells[1..]) {
        let colour_of = match row.reason {
            Some(_) => Verdict::NoAnswer,
            None if row.is_as_expected() => Verdict::Accepted,
            None => Verdict::WrongAnswer,
        };
        *cell = paint(colour_of, cell).to_string();
    }
    let mut lines = vec![line(&columns, 0, "  ").dimmed().to_string()];
    lines.extend((1..=rows.len()).map(|number| line(&columns, number, "  ")));

    let odd_rows: Vec<&Row> = rows.iter().filter(|row| !row.is_as_expected()).collect();
    for row in &odd_rows {
        lines.push(String::new());
        lines.extend(row.explain(flags));
    }
    if !odd_rows.is_empty() {
        lines.push(String::new());
    }
    lines.extend(super::advice(notes));
    lines.push(summary(rows, unjudged));
    Console::Stdout.print(lines.join("\n"))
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
    let mut columns = columns(rows, markdown_text);
    for column in &mut columns {
        let dashes = "-".repeat(column.cells[0].width() - 1);
        column
            .cells
            .insert(1, dashes + if column.holds_numbers { ":" } else { "-" });
    }
    let mut lines: Vec<String> = (0..rows.len() + 2)
        .map(|it| format!("| {} |", line(&columns, it, " | ")))
        .collect();
    for row in rows {
        if let Some(reason) = &row.reason {
            let sentence = format!("{} was not judged: {reason}", text::path(&row.run.solution));
            lines.extend([String::new(), markdown_text(&sentence)]);
        }
    }
    Console::Stdout.print(lines.join("\n"))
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
