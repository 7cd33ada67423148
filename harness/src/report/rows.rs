//! The table of a run, with a row for each case as its result arrives, and one for each group at the end.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::{Align, Columns, Console, badge, more, paint};
use crate::base::{Size, Time, text};
use crate::problem::Case;
use crate::process::Usage;
use crate::verdict::{CaseResult, GroupResult, Verdict};

/// With more cases than this, those that pass get no row.
const MOST_PASSES: usize = 200;
const MOST_FAILURES: usize = 20;
const MOST_GROUPS: usize = 100;
const WIDEST_NAME: usize = 40;
const NARROWEST_MESSAGE: usize = 24;
/// As wide as a badge and the gap after it.
const MARGIN: &str = "     ";

pub struct Rows {
    columns: Columns,
    shows_passes: bool,
    most_failures: usize,
    has_headings: bool,
    failures: usize,
}

pub fn short_name(case: &str) -> String {
    text::clip_start(&text::escape(case), WIDEST_NAME)
}

impl Rows {
    /// On a screen of this `height` it leaves room for a failure.
    pub fn new(cases: &[Case], height: usize) -> Self {
        let room = (height / 2).saturating_sub(3).max(3);
        let mut columns = Columns::fitting(&[Align::Left, Align::Right, Align::Right, Align::Right], &[]);
        let name_width = cases
            .iter()
            .map(|case| short_name(&case.name).width())
            .fold("case".len(), usize::max);
        // The numbers are not known yet.
        columns.widths = vec![name_width, "999.9 ms".len(), "999.9 ms".len(), "999.9 MiB".len()];
        Self {
            columns,
            shows_passes: cases.len() <= room.min(MOST_PASSES),
            most_failures: room.min(MOST_FAILURES),
            has_headings: false,
            failures: 0,
        }
    }

    /// The lines to print for a result, which may be none.
    pub fn add(&mut self, case: &CaseResult, console: Console) -> Vec<String> {
        let is_shown = if case.verdict == Verdict::Accepted {
            self.shows_passes
        } else {
            self.failures += 1;
            self.failures <= self.most_failures
        };
        let mut lines = Vec::new();
        if is_shown && !self.has_headings {
            self.has_headings = true;
            let headings = self
                .columns
                .pad(&["case", "cpu", "wall", "memory"].map(String::from))
                .join("  ");
            lines.push(format!("{MARGIN}{headings}").dimmed().to_string());
        }
        lines.extend(is_shown.then(|| self.row(case, console.width())));
        lines
    }

    /// A line for the failures that got no row.
    pub fn rest(&self) -> Option<String> {
        let rest = self.failures.saturating_sub(self.most_failures);
        (rest > 0).then(|| {
            format!("{MARGIN}… and {rest} more that did not pass")
                .dimmed()
                .to_string()
        })
    }

    fn row(&self, case: &CaseResult, width: usize) -> String {
        let Usage { cpu, wall, memory } = case.usage;
        let cells = [
            short_name(&case.name),
            format!("{:#}", Time(cpu)),
            format!("{:#}", Time(wall)),
            format!("{:#}", Size(memory)),
        ];
        let mut row = self.columns.pad(&cells).join("  ");
        if !case.message.is_empty() {
            row += "  ";
            let room = width.saturating_sub(MARGIN.len() + row.width());
            row += &text::clip(&case.message, room.max(NARROWEST_MESSAGE));
        }
        format!("{}  {row}", badge(case.verdict))
    }
}

/// A single group has nothing to add to the last line.
pub fn groups(groups: &[GroupResult]) -> Vec<String> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let row = |group: &GroupResult| {
        let verdict = paint(group.verdict, &format!("{:4}", group.verdict));
        vec![format!("{verdict} group {}", short_name(&group.name)), describe(group)]
    };
    let mut lines = Columns::lines(
        &[Align::Left; 2],
        &Vec::from_iter(groups.iter().take(MOST_GROUPS).map(row)),
    );
    if groups.len() > MOST_GROUPS {
        lines.push(format!("{MARGIN}{}", more(groups.len() - MOST_GROUPS, "group")));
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
