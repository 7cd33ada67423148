//! What is said of the files that an import wrote.

use std::path::Path;

use anyhow::Result;
use colored::Colorize;

use super::offer::{Identity, Offer};
use super::page;
use crate::base::text;
use crate::problem::CaseFile;
use crate::problem::cases::merge::{Change, Merged};
use crate::report::{self, Console, Rerun};

const MOST_ROWS: usize = 20;
/// Of a longer sample, this many lines are shown at each end.
const LINES_AT_AN_END: usize = 4;
const WIDEST_LINE: usize = 70;

/// `settings` are the lines that were written to `problem.toml`.
pub fn print(offer: &Offer, folder: &Path, merged: &[Merged], settings: &[String]) -> Result<()> {
    let mut new: Vec<&Merged> = merged.iter().filter(|it| it.change != Change::AlreadyThere).collect();
    let mut lines = Vec::new();
    lines.extend(lack_of_answers(&new, folder));
    lines.push(headline(
        offer.identity.as_ref(),
        folder,
        new.len(),
        merged.len() - new.len(),
    ));

    // Where not all fit, those with something to say come first.
    if new.len() > MOST_ROWS {
        new.sort_by_cached_key(|merged| remarks(merged).is_empty());
    }
    for merged in new.iter().take(MOST_ROWS) {
        let case = &merged.case;
        lines.push(format!("  {}{}", text::escape(&case.name), remarks(merged).yellow()));
        if offer.is_from_page {
            lines.extend(sample("input", &case.input)?);
            if let Some(answer) = &case.answer {
                lines.extend(sample("answer", answer)?);
            }
        }
    }
    if new.len() > MOST_ROWS {
        lines.push(format!("  … and {} more", new.len() - MOST_ROWS));
    }
    for setting in settings {
        lines.push(format!("  {} {}", "set".dimmed(), text::escape(setting)));
    }
    Console::Stdout.print(lines.join("\n"))
}

fn lack_of_answers(new: &[&Merged], folder: &Path) -> Option<String> {
    let lacking = new.iter().filter(|merged| merged.case.answer.is_none()).count();
    let which = match lacking {
        0 => return None,
        all if all == new.len() => text::count(all, "input"),
        some => format!("{some} of {} inputs", new.len()),
    };
    let label = "No answer".yellow().bold();
    let command = Rerun::default().add_missing(folder);
    Some(format!("{label} came with {which}; to make some, run: {command}"))
}

fn headline(post: Option<&Identity>, folder: &Path, new: usize, old: usize) -> String {
    let mut line = format!("{} {}", "Imported".green().bold(), text::count(new, "case"));
    if let Some(post) = post {
        line += &format!(" of {}", text::clip(&post.title(), 60));
    }
    line += &format!(" into {}", text::path(folder));
    match old {
        0 => line,
        1 => format!("{line}; 1 was there already"),
        _ => format!("{line}; {old} were there already"),
    }
}

fn remarks(merged: &Merged) -> String {
    let mut remarks = String::new();
    if merged.change == Change::Answered {
        remarks += " (only its answer was new)";
    } else if merged.offered_as != merged.case.name {
        remarks += &format!(" (the name {} was taken)", text::escape(&merged.offered_as));
    }
    if merged.change == Change::Contradicts {
        remarks += " (another case has this input with a different answer)";
    }
    if merged.case.answer.is_none() {
        remarks += " (no answer)";
    }
    remarks
}

/// Both ends of a sample's file, since a mistake in picking it out of a page is at one of them.
fn sample(label: &str, file: &CaseFile) -> Result<Vec<String>> {
    let content = file.read(page::MAX_SIZE)?;
    let mut lines: Vec<String> = text::lossless(&content)
        .lines()
        .map(|line| text::clip(&text::escape(line), WIDEST_LINE))
        .collect();
    if lines.is_empty() {
        lines.push("(empty)".dimmed().to_string());
    } else if lines.len() > 2 * LINES_AT_AN_END + 1 {
        let middle = LINES_AT_AN_END..lines.len() - LINES_AT_AN_END;
        let gap = report::more(middle.len(), "line");
        lines.splice(middle, [gap]);
    }

    let mut rows = Vec::new();
    let mut label = label;
    for line in lines {
        rows.push(format!("    {} {line}", format!("{label:6} │").dimmed()));
        label = "";
    }
    Ok(rows)
}
