//! Cuts a compiler's log down to its first errors, or to one line for each warning.

use colored::Colorize;

use super::{Console, Line, more};
use crate::base::text;
use crate::compile::Build;

const MAX_ERROR_ROWS: usize = 40;
/// With this many, the first error is still visible on a terminal of 24 rows.
const MAX_ERROR_ROWS_ON_TERMINAL: usize = 18;
/// How many lines before the first error may be shown as its context.
const MAX_CONTEXT: usize = 4;
const MAX_WARNINGS: usize = 5;
const MAX_VERBOSE_LINES: usize = 1000;
const MAX_LINE_WIDTH: usize = 400;

/// Returns the errors of a failed build, or the warnings of a build that did not come from the cache.
pub fn summary(build: &Build, console: Console) -> Vec<Line> {
    if build.program.is_none() {
        errors(&text::log_lines(build.log.as_bytes()), console)
    } else if build.time.is_some() {
        warnings(&text::log_lines(build.log.as_bytes()))
    } else {
        Vec::new()
    }
}

pub fn whole(log: &str) -> Vec<Line> {
    let lines = text::log_lines(log.as_bytes()).into_iter().map(Line::from);
    truncated(lines.collect(), MAX_VERBOSE_LINES, "line")
}

fn truncated(lines: Vec<Line>, limit: usize, noun: &str) -> Vec<Line> {
    let omitted = lines.len().saturating_sub(limit);
    let mut shown = Vec::from_iter(lines.into_iter().take(limit).map(|line| line.clip(MAX_LINE_WIDTH)));
    shown.extend((omitted > 0).then(|| more(omitted, noun)));
    shown
}

fn warnings(log: &[String]) -> Vec<Line> {
    let mut warnings = Vec::new();
    for (index, line) in log.iter().enumerate() {
        if !is_warning(line) || line.ends_with(" emitted") {
            continue;
        }
        let prefix = rustc_location(log, index).map(|location| format!("{location}: "));
        let message = match line.split_once("warning:") {
            Some((before, after)) => Line::from(before) + "warning:".yellow().bold() + after,
            None => line.as_str().into(),
        };
        warnings.push(Line::from(prefix.unwrap_or_default()) + message);
    }
    if warnings.is_empty() {
        return truncated(log.iter().cloned().map(Line::from).collect(), MAX_WARNINGS, "line");
    }
    truncated(warnings, MAX_WARNINGS, "warning")
}

fn errors(log: &[String], console: Console) -> Vec<Line> {
    let width = console.width();
    let max_rows = if console.is_terminal() {
        MAX_ERROR_ROWS_ON_TERMINAL
    } else {
        MAX_ERROR_ROWS
    };
    let (before, from_error) = log.split_at(log.iter().position(|line| is_error(line)).unwrap_or(0));
    let mut shown = Vec::new();
    let mut rows = 0;
    for line in context(before).into_iter().chain(from_error) {
        let line = Line::from(line.as_str()).clip(MAX_LINE_WIDTH.min(3 * width));
        rows += line.width().div_ceil(width).max(1);
        if rows > max_rows {
            break;
        }
        shown.push(line);
    }
    if shown.len() < log.len() {
        shown.push(more(log.len() - shown.len(), "line"));
    }
    shown
}

/// Picks the lines before the first error that belong to it.
fn context(before: &[String]) -> Vec<&String> {
    if before.len() <= MAX_CONTEXT && !before.iter().any(|line| is_warning(line)) {
        return before.iter().collect();
    }
    // An error inside a template is reported in a library's file. Only this line names the user's file.
    let mut since_warning = before.iter().rev().take_while(|line| !is_warning(line));
    Vec::from_iter(since_warning.find(|line| line.ends_with("required from here")))
}

/// Returns the location of the message at `index`, which rustc prints on the next line.
pub(super) fn rustc_location(log: &[String], index: usize) -> Option<&str> {
    log.get(index + 1)?.trim().strip_prefix("--> ")
}

pub(super) fn is_error(line: &str) -> bool {
    has_label(line, "error") || has_label(line, "fatal error") || line.contains("undefined reference to")
}

fn is_warning(line: &str) -> bool {
    has_label(line, "warning")
}

/// Matches `a.c:1:2: error: …` and `error[E0308]: …`, but not quoted source code, which is indented or numbered.
fn has_label(line: &str, label: &str) -> bool {
    let is_source = line.starts_with(' ') || line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
    let starts_line = line.strip_prefix(label).is_some_and(|it| it.starts_with([':', '[']));
    !is_source && (starts_line || line.contains(&format!(": {label}: ")))
}
