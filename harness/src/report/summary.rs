//! The last line of a report.

use std::path::Path;

use colored::Colorize;

use super::{badge, groups, rows};
use crate::base::{Size, Time, text};
use crate::judge::{Judgement, Score, Verdict};

pub fn did_not_build(solution: &Path) -> String {
    let badge = badge(Verdict::CompileError);
    format!("{badge}  {} did not build", text::path(solution))
}

/// `unjudged` counts the files that look like a case and were not judged.
pub fn line(run: &Judgement, score: &Score, unjudged: usize) -> String {
    let verdict = run.verdict();
    if verdict == Verdict::CompileError {
        return did_not_build(&run.solution);
    }
    let mut parts = vec![tally(run)];
    parts.extend(groups::total(score));
    if unjudged > 0 {
        let files = text::count(unjudged, "case-like file");
        parts.push(format!("{files} not judged").yellow().bold().to_string());
    }
    if let Some(slowest) = run.cases().iter().max_by_key(|case| case.usage.cpu) {
        let name = rows::short_name(&slowest.name);
        parts.push(format!("slowest {:#} ({name})", Time(slowest.usage.cpu)));
    }
    parts.push(format!("peak {:#}", Size(run.usage().memory)));
    format!("{}  {}", badge(verdict), parts.join(" · "))
}

/// As in `3 of 5 passed, 2 WA`.
fn tally(run: &Judgement) -> String {
    let mut tally = format!("{} of {} passed", run.count(Verdict::Accepted), run.total());
    for verdict in Verdict::ALL {
        let count = run.count(verdict);
        if verdict != Verdict::Accepted && count > 0 {
            tally += &format!(", {count} {verdict}");
        }
    }
    tally
}
