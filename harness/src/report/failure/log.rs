//! Cuts a long stderr down to its telling start and its end.

use colored::Colorize;

use super::Room;
use crate::base::text;

/// What a runtime says first about a crash, before it goes on at length.
const CRASH_HEADLINES: [&str; 7] = [
    "ERROR: AddressSanitizer",
    ": runtime error: ",
    "Assertion '",
    "Exception in thread",
    "panic: ",
    "fatal error: ",
    "' panicked at ",
];

pub fn shorten(mut lines: Vec<String>, room: Room) -> Vec<String> {
    lines.retain(|line| !line.is_empty());
    if room.holds(&lines) {
        return lines;
    }
    let end = lines.len().saturating_sub(room.lines_if_cut);
    // A headline among the last lines is shown anyway.
    let start = lines[..end].iter().position(|line| is_headline(line)).unwrap_or(0);
    let after_start = end.min(start + room.lines_if_cut);

    let mut shown = Vec::new();
    if start > 0 {
        shown.push(gap());
    }
    shown.extend(
        lines[start..after_start]
            .iter()
            .flat_map(|line| both_ends(line, room.width)),
    );
    if after_start < end {
        shown.push(gap());
    }
    shown.extend(lines[end..].iter().flat_map(|line| both_ends(line, room.width)));
    shown
}

fn is_headline(line: &str) -> bool {
    CRASH_HEADLINES.iter().any(|headline| line.contains(headline))
}

fn gap() -> String {
    "…".dimmed().to_string()
}

/// A long line keeps its start and its end, either of which may hold the news.
fn both_ends(line: &str, width: usize) -> Vec<String> {
    let clipped = text::clip(line, width);
    if clipped == line {
        return vec![clipped];
    }
    let start = clipped.strip_suffix('…').unwrap_or(&clipped);
    vec![start.into(), text::clip_start(&line[start.len()..], width)]
}
