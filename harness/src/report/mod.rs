//! How a judged run looks, and the `Console` that everyone prints through.
//!
//! `Report` is for people; `json`, `junit` and `quickfix` are for programs.
//! This file has the errors and notes that any command ends with.

pub mod build_log;
mod columns;
pub mod console;
mod crash;
mod diff;
pub mod failure;
mod human;
pub mod json;
pub mod junit;
mod progress;
pub mod quickfix;
mod rerun;
mod rows;
mod site;
mod stderr;

use std::io::{self, IsTerminal};

use anyhow::Result;
use colored::{ColoredString, Colorize};

pub use self::columns::{Align, Columns};
pub use self::console::{Closed, Console};
pub use self::human::{Report, did_not_build, heading};
pub use self::progress::Progress;
pub use self::rerun::{Rerun, this_command_with};
pub use self::rows::Rows;
use crate::base::{NoteKind, Notes, text};
use crate::problem::Case;
use crate::process;
use crate::verdict::Verdict;

pub fn error(error: &anyhow::Error) {
    let mut message = format!("{error:#}");
    if error.root_cause().is::<io::Error>()
        && let Some(hint) = process::shell_limits()
    {
        message += &format!("\n{hint}");
    }
    labelled("error:".red().bold(), &message);
}

/// Shows the warnings that are new.
pub fn warnings(notes: &Notes) {
    // A folder of misnamed files should not push the report off the screen.
    const SHOWN: usize = 20;
    let warn = |message: &str| labelled("warning:".yellow().bold(), message);
    let messages = notes.take_new(NoteKind::Warning);
    for message in messages.iter().take(SHOWN) {
        warn(message);
    }
    if messages.len() > SHOWN {
        warn(&format!("and {} more like these", messages.len() - SHOWN));
    }
}

/// The advice that is new, as lines for the end of a report.
pub fn advice(notes: &Notes) -> Vec<String> {
    let label = "note:".cyan().bold();
    let advice = notes.take_new(NoteKind::Advice);
    advice.iter().map(|text| with_label(&label, text)).collect()
}

/// Shows on stderr whatever no report has shown, so that no note is lost.
pub fn remaining_notes(notes: &Notes) {
    warnings(notes);
    for line in advice(notes) {
        let _ = Console::Stderr.print(line);
    }
}

/// A remark on what the harness is doing, which is no part of its result.
pub fn status(message: &str) {
    let _ = Console::Stderr.print(text::escape(message).dimmed());
}

fn labelled(label: ColoredString, message: &str) {
    let _ = Console::Stderr.print(with_label(&label, message));
}

/// Further lines of the message are indented.
fn with_label(label: &ColoredString, message: &str) -> String {
    format!("{label} {}", text::log_lines(message.as_bytes()).join("\n  "))
}

/// As in `Saved cases/1.in`.
pub fn done(verb: &str, what: &str) -> Result<()> {
    Console::Stdout.print(format!("{} {what}", verb.green().bold()))
}

/// Says nothing where stdin is no terminal.
pub fn prompt(request: &str) -> Result<()> {
    if !io::stdin().is_terminal() {
        return Ok(());
    }
    let keys = process::END_OF_INPUT_KEYS;
    Console::Stderr.print(format!("{}, then press {keys} on an empty line:", request.bold()))
}

/// The paths of a case's files.
pub fn files_of(case: &Case) -> String {
    Vec::from_iter(case.files().map(|file| text::path(&file.path))).join(" and ")
}

/// Stands for what is not shown.
pub fn more(count: usize, noun: &str) -> String {
    format!("… {}", text::count(count, &format!("more {noun}")))
        .dimmed()
        .to_string()
}

pub fn paint(verdict: Verdict, text: &str) -> ColoredString {
    let coloured = match verdict {
        Verdict::Accepted => text.green(),
        Verdict::NoAnswer | Verdict::Presentation => text.yellow(),
        Verdict::JudgeError => text.magenta(),
        Verdict::Skipped => text.dimmed(),
        _ => text.red(),
    };
    coloured.bold()
}

/// A verdict's code, as wide as the widest that is shown.
pub fn badge(verdict: Verdict) -> ColoredString {
    paint(verdict, &format!("{verdict:3}"))
}
