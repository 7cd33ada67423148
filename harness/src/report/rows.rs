//! The table of a run, with a row for each case as its result arrives.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::badge;
use crate::base::{Size, Time, text};
use crate::cases::Case;
use crate::judge::{CaseResult, Verdict};

/// With more cases than this, those that pass get no row.
const MOST_PASSES: usize = 200;
const MOST_FAILURES: usize = 20;
const WIDEST_NAME: usize = 40;
const NARROWEST_MESSAGE: usize = 24;
/// As wide as a badge and the gap after it.
const MARGIN: &str = "     ";

pub struct Rows {
    name_width: usize,
    shows_passes: bool,
    has_headings: bool,
    failures: usize,
}

pub fn short_name(case: &str) -> String {
    text::clip_start(&text::escape(case), WIDEST_NAME)
}

impl Rows {
    pub fn new(cases: &[Case]) -> Self {
        let widths = cases.iter().map(|case| short_name(&case.name).width());
        Self {
            name_width: widths.fold("case".len(), usize::max),
            shows_passes: cases.len() <= MOST_PASSES,
            has_headings: false,
            failures: 0,
        }
    }

    /// The lines to print for a result, which may be none.
    pub fn add(&mut self, case: &CaseResult, width: usize) -> Vec<String> {
        let is_shown = if case.verdict == Verdict::Accepted {
            self.shows_passes
        } else {
            self.failures += 1;
            self.failures <= MOST_FAILURES
        };
        if !is_shown {
            return Vec::new();
        }
        let mut lines = Vec::new();
        if !self.has_headings {
            self.has_headings = true;
            let headings = self.columns("case", "cpu", "wall", "memory");
            lines.push(format!("{MARGIN}{headings}").dimmed().to_string());
        }
        lines.push(self.row(case, width));
        lines
    }

    /// A line for the failures that got no row.
    pub fn rest(&self) -> Option<String> {
        let rest = self.failures.saturating_sub(MOST_FAILURES);
        (rest > 0).then(|| {
            format!("{MARGIN}… and {rest} more that did not pass")
                .dimmed()
                .to_string()
        })
    }

    fn row(&self, case: &CaseResult, width: usize) -> String {
        let cpu = format!("{:#}", Time(case.usage.cpu));
        let wall = format!("{:#}", Time(case.usage.wall));
        let memory = format!("{:#}", Size(case.usage.memory));
        let mut row = self.columns(&short_name(&case.name), &cpu, &wall, &memory);
        if !case.message.is_empty() {
            row += "  ";
            let room = width.saturating_sub(MARGIN.len() + row.width());
            row += &text::clip(&case.message, room.max(NARROWEST_MESSAGE));
        }
        format!("{}  {row}", badge(case.verdict))
    }

    fn columns(&self, name: &str, cpu: &str, wall: &str, memory: &str) -> String {
        let padding = text::padding(name, self.name_width);
        format!("{name}{padding}  {cpu:>8}  {wall:>8}  {memory:>9}")
    }
}
