//! A few lines of diff around the first difference, with the changed words emphasised.

use colored::{Color, Colorize};
use similar::{Algorithm, ChangeTag, DiffTag, TextDiff, capture_diff_slices};

use crate::base::text;
use crate::check::{Difference, Excerpt, Match};

/// How many equal lines are shown beside a change.
const CONTEXT: usize = 2;
/// How many lines of one side of one change are shown.
const CHANGED: usize = 3;
const MOST_ROWS: usize = 9;
/// The columns that a row's sign and rule take, as in `- 12 │ `.
const GUTTER: usize = 5;

struct DiffLine {
    number: u64,
    text: String,
}

#[derive(Clone, Copy)]
enum Whose {
    Expected,
    Got,
}

/// How the rows of one diff are drawn.
struct Style {
    /// The width of the column of line numbers.
    digits: usize,
    /// The columns that are left for a line's text.
    width: usize,
    shows_spacing: bool,
    hides_trailing_spaces: bool,
}

/// With `is_layout`, spaces and line ends are the difference, and are drawn.
pub fn render(difference: &Difference, is_layout: bool, width: usize) -> Vec<String> {
    let Difference { got, expected, .. } = difference;
    let highest_number = got.line.max(expected.line) + MOST_ROWS as u64;
    let digits = highest_number.to_string().len();
    let style = Style {
        digits,
        width: width - digits - GUTTER,
        shows_spacing: is_layout,
        hides_trailing_spaces: difference.rules.mode == Match::Lines,
    };
    // Under these rules, later lines may differ as text and still be right.
    let stops_early = difference.rules.mode == Match::Tokens || difference.rules.ignore_case;
    let is_cut_short = stops_early && (goes_on(expected) || goes_on(got));
    let (before, expected) = style.split(expected, difference, stops_early);
    let (_, got) = style.split(got, difference, stops_early);

    let mut rows = vec![format!("{} {}", "- expected".green(), "+ got".red())];
    rows.extend(style.equal_rows(&before[before.len().saturating_sub(CONTEXT)..]));
    for operation in capture_diff_slices(Algorithm::Myers, &texts(&expected), &texts(&got)) {
        let expected = &expected[operation.old_range()];
        let got = &got[operation.new_range()];
        // It stops at the first gap: what follows may only be where the two excerpts were cut.
        if operation.tag() == DiffTag::Equal {
            rows.extend(style.equal_rows(expected));
            if expected.len() > CONTEXT {
                break;
            }
        } else {
            rows.extend(style.changed_rows(Whose::Expected, expected, got));
            rows.extend(style.changed_rows(Whose::Got, got, expected));
            if expected.len() > CHANGED || got.len() > CHANGED {
                rows.push("  …".dimmed().to_string());
                break;
            }
        }
        if rows.len() >= MOST_ROWS {
            break;
        }
    }
    if is_cut_short {
        rows.push(
            "  … the lines after the first difference are not shown"
                .dimmed()
                .to_string(),
        );
    }
    rows
}

/// Whether anything follows the line with the difference.
fn goes_on(excerpt: &Excerpt) -> bool {
    let mut later_lines = excerpt.text[excerpt.at..].split(|&byte| byte == b'\n').skip(1);
    !excerpt.ends_stream || later_lines.any(|line| !line.trim_ascii().is_empty())
}

fn texts(lines: &[DiffLine]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}

impl Style {
    /// One side's lines before the difference, and those from there on.
    fn split(&self, excerpt: &Excerpt, difference: &Difference, stops_early: bool) -> (Vec<DiffLine>, Vec<DiffLine>) {
        let Difference { got, expected, .. } = difference;
        let mut lines = self.lines(excerpt);
        if stops_early {
            lines.retain(|line| line.number <= excerpt.line);
        }
        let sides_are_level = got.line.abs_diff(expected.line) <= CONTEXT as u64;
        let first = if sides_are_level {
            got.line.min(expected.line)
        } else {
            excerpt.line
        };
        lines.into_iter().partition(|line| line.number < first)
    }

    /// An excerpt's whole lines, and the one with the difference, as they are shown.
    fn lines(&self, excerpt: &Excerpt) -> Vec<DiffLine> {
        let lines_before = memchr::memchr_iter(b'\n', &excerpt.text[..excerpt.at]).count();
        let first_number = excerpt.line - lines_before as u64;
        let mut lines = Vec::new();
        let mut start = 0;
        for (number, whole) in (first_number..).zip(excerpt.text.split_inclusive(|&byte| byte == b'\n')) {
            let has_newline = whole.ends_with(b"\n");
            let bytes = whole.strip_suffix(b"\n").unwrap_or(whole);
            let lacks_start = start == 0 && !excerpt.starts_stream;
            let lacks_end = !has_newline && !excerpt.ends_stream;
            if number == excerpt.line {
                let text = self.scrolled(bytes, excerpt.at - start, lacks_start);
                lines.push(self.line(number, text, has_newline));
            } else if !lacks_start && !lacks_end {
                lines.push(self.line(number, text::escape(bytes), has_newline));
            }
            start += whole.len();
        }
        lines
    }

    /// The line from a little before the difference, if that would be out of sight.
    fn scrolled(&self, line: &[u8], difference_at: usize, lacks_start: bool) -> String {
        let (same, rest) = text::split_at_character(line, difference_at);
        let same = text::escape(same);
        // Decided by the part that both sides share, so that both scroll alike.
        if lacks_start || same.chars().count() > self.width * 3 / 4 {
            text::clip_start(&same, self.width / 2) + &text::escape(rest)
        } else {
            text::escape(line)
        }
    }

    fn line(&self, number: u64, mut text: String, has_newline: bool) -> DiffLine {
        if self.hides_trailing_spaces {
            text.truncate(text.trim_end_matches(' ').len());
        }
        if self.shows_spacing {
            text = text.replace(' ', "·");
            if has_newline {
                text.push('⏎');
            }
        }
        let text = text::clip(&text, self.width);
        DiffLine { number, text }
    }

    fn equal_rows(&self, lines: &[DiffLine]) -> Vec<String> {
        let digits = self.digits;
        let rows = lines.iter().take(CONTEXT);
        rows.map(|line| {
            format!("  {:>digits$} │ {}", line.number, line.text)
                .dimmed()
                .to_string()
        })
        .collect()
    }

    /// `partners` are the other side's lines of the same change.
    fn changed_rows(&self, side: Whose, lines: &[DiffLine], partners: &[DiffLine]) -> Vec<String> {
        let digits = self.digits;
        let (sign, colour) = match side {
            Whose::Expected => ('-', Color::Green),
            Whose::Got => ('+', Color::Red),
        };
        let mut rows = Vec::new();
        for (index, line) in lines.iter().take(CHANGED).enumerate() {
            let gutter = format!("{sign} {:>digits$} │", line.number).color(colour);
            let text = match partners.get(index) {
                Some(partner) => self.emphasised(&line.text, &partner.text, colour),
                None => line.text.color(colour).to_string(),
            };
            rows.push(format!("{gutter} {text}"));
        }
        rows
    }

    /// The line, in reverse video where its partner differs.
    fn emphasised(&self, line: &str, partner: &str, colour: Color) -> String {
        let diff = if self.shows_spacing {
            TextDiff::from_chars(line, partner)
        } else {
            TextDiff::from_words(line, partner)
        };
        let mut shown = String::new();
        for change in diff.iter_all_changes() {
            let piece = change.value().color(colour);
            match change.tag() {
                ChangeTag::Equal => shown += &piece.to_string(),
                ChangeTag::Delete => shown += &piece.bold().reversed().to_string(),
                ChangeTag::Insert => {}
            }
        }
        shown
    }
}
