//! The lines on groups of cases, and the score.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::paint;
use crate::base::text;
use crate::judge::{GroupResult, Score};

const MOST_LINES: usize = 100;
const WIDEST_NAME: usize = 40;

/// A single group has nothing to add to the last line.
pub fn lines(score: &Score) -> Vec<String> {
    if score.groups.len() < 2 {
        return Vec::new();
    }
    let shown = &score.groups[..score.groups.len().min(MOST_LINES)];
    let names: Vec<String> = shown
        .iter()
        .map(|it| text::clip_start(&text::escape(&it.name), WIDEST_NAME))
        .collect();
    let width = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (group, name) in shown.iter().zip(names) {
        let verdict = paint(group.verdict, &format!("{:4}", group.verdict));
        lines.push(format!(
            "{verdict} group {name}{}  {}",
            text::padding(&name, width),
            describe(group)
        ));
    }
    if score.groups.len() > shown.len() {
        let rest = text::count(score.groups.len() - shown.len(), "more group");
        lines.push(format!("     … and {rest}").dimmed().to_string());
    }
    lines
}

fn describe(group: &GroupResult) -> String {
    let mut parts = vec![format!("{} of {} passed", group.passed, group.cases)];
    if let (Some(earned), Some(total)) = (group.earned, group.total)
        && total.0 > 0.0
    {
        parts.push(format!("{earned} of {total} points"));
    }
    if let Some(required) = &group.held_back_by {
        parts.push(format!("needs group {}", text::escape(required)));
    }
    parts.join(" · ")
}

/// For the last line.
pub fn total(score: &Score) -> Option<String> {
    let overall = score.overall?;
    Some(format!("score {} of {}", overall.earned, overall.total))
}
