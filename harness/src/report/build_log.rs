//! What a compiler said, cut down to what matters: its first error, or a line for each warning.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::{Console, more};
use crate::base::text;
use crate::compile::Build;

/// The rows of an error's log, unless the terminal has fewer.
const MOST_ROWS: usize = 40;
/// The rows that a report needs besides: its first and last lines, the count of the rest, a prompt.
const OTHER_ROWS: usize = 6;
const LONGEST_LINE: usize = 400;
/// How many lines may lead up to an error, saying where it was met.
const MOST_LEAD_IN: usize = 4;
const MOST_WARNINGS: usize = 5;
/// How many lines `--verbose` shows.
const MOST_LINES: usize = 1000;

/// Errors always, and warnings only from the build that found them.
pub fn news(build: &Build, console: Console) -> Vec<String> {
    if build.program.is_none() {
        errors(&build.log, console)
    } else if build.time.is_some() {
        warnings(&build.log)
    } else {
        Vec::new()
    }
}

/// One line for each of the first warnings of a build that succeeded.
fn warnings(log: &str) -> Vec<String> {
    let lines = text::log_lines(log.as_bytes());
    let mut warnings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !is_warning(line) || line.ends_with(" emitted") {
            continue;
        }
        // rustc names the place on the next line.
        let place = lines.get(index + 1).and_then(|next| next.trim().strip_prefix("--> "));
        warnings.push(match place {
            Some(place) => format!("{place}: {line}"),
            None => line.clone(),
        });
    }
    if warnings.is_empty() {
        return first(&lines, MOST_WARNINGS, "line");
    }
    let shown = first(&warnings, MOST_WARNINGS, "warning");
    let label = "warning:".yellow().bold().to_string();
    shown.iter().map(|line| line.replacen("warning:", &label, 1)).collect()
}

pub fn whole(log: &str) -> Vec<String> {
    first(&text::log_lines(log.as_bytes()), MOST_LINES, "line")
}

fn first(lines: &[String], most: usize, noun: &str) -> Vec<String> {
    let start = lines.iter().take(most);
    let mut shown: Vec<String> = start.map(|line| text::clip(line, LONGEST_LINE)).collect();
    if lines.len() > most {
        shown.push(more(lines.len() - most, noun));
    }
    shown
}

/// The log of a failed build from its first error on, and no more than keeps that on the screen.
fn errors(log: &str, console: Console) -> Vec<String> {
    let width = console.width();
    let most_rows = console.height().saturating_sub(OTHER_ROWS).clamp(OTHER_ROWS, MOST_ROWS);
    let lines = text::log_lines(log.as_bytes());
    let error = lines.iter().position(|line| is_error(line)).unwrap_or(0);
    let (before, from_error) = lines.split_at(error);
    let mut shown = Vec::new();
    let mut rows = 0;
    for line in lead_in(before).into_iter().chain(from_error) {
        let line = text::clip(line, LONGEST_LINE.min(3 * width));
        rows += line.width().div_ceil(width).max(1);
        if rows > most_rows {
            break;
        }
        shown.push(line);
    }
    if shown.len() < lines.len() {
        shown.push(more(lines.len() - shown.len(), "line"));
    }
    shown
}

/// Of the lines before the first error, those that belong to it.
fn lead_in(before: &[String]) -> Vec<&String> {
    let has_warnings = before.iter().any(|line| is_warning(line));
    if !has_warnings && before.len() <= MOST_LEAD_IN {
        return before.iter().collect();
    }
    // An error within a template is in a library's file, and this line names the user's.
    let since_warning = before.iter().rev().take_while(|line| !is_warning(line));
    since_warning
        .filter(|line| line.ends_with("required from here"))
        .take(1)
        .collect()
}

pub fn is_error(line: &str) -> bool {
    has_label(line, "error") || has_label(line, "fatal error") || line.contains("undefined reference to")
}

fn is_warning(line: &str) -> bool {
    has_label(line, "warning")
}

/// As in `a.c:1:2: error: …` or `error[E0308]: …`. A quoted line of source is indented or numbered.
fn has_label(line: &str, label: &str) -> bool {
    let is_quoted = line.starts_with(' ') || line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
    let labels = [format!("{label}:"), format!("{label}[")];
    !is_quoted && (labels.iter().any(|it| line.starts_with(it)) || line.contains(&format!(": {label}: ")))
}
