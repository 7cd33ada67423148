//! Everything that is printed, for people or for programs.

mod build_log;
pub mod cases;
mod console;
pub mod copy;
mod diff;
pub mod exec;
mod failure;
pub mod groups;
mod heading;
pub mod human;
pub mod json;
pub mod junit;
pub mod keyboard;
pub mod new;
mod progress;
mod rerun;
mod rows;
pub mod settings;
pub mod stress;
mod summary;
pub mod table;

use std::io;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue};
use colored::{ColoredString, Colorize};
pub use console::{Closed, Console, set_colour};
pub use progress::Progress;
pub use rerun::Flags;

use crate::base::{Notes, Urgency, text};
use crate::judge::Verdict;
use crate::process;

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
    let messages = notes.take_new(Urgency::Warning);
    for message in messages.iter().take(SHOWN) {
        warn(message);
    }
    if messages.len() > SHOWN {
        warn(&format!("and {} more like these", messages.len() - SHOWN));
    }
}

/// The advice that is new, as lines for the end of a report.
fn advice(notes: &Notes) -> Vec<String> {
    let label = "note:".cyan().bold();
    let advice = notes.take_new(Urgency::Advice);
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

/// Prints help or a usage error, and exits.
pub fn usage(mut error: clap::Error) -> ! {
    // What was typed may be a file name from a glob.
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if let Some(ContextValue::String(typed)) = error.get(kind).cloned()
            && text::escape(&typed) != typed
        {
            error.insert(kind, ContextValue::String(text::escape(typed)));
            error.remove(ContextKind::Suggested);
        }
    }
    error.exit()
}

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "harness", &mut script);
    console::print_bytes(&script)
}

fn paint(verdict: Verdict, text: &str) -> ColoredString {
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
fn badge(verdict: Verdict) -> ColoredString {
    paint(verdict, &format!("{verdict:3}"))
}
