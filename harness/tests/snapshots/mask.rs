//! Replaces what differs from run to run, or from machine to machine, in what the harness prints.

use std::ops::Range;

use crate::support::*;

/// What follows a measured number, and what is shown in place of both.
const UNITS: [(&str, &str); 6] = [
    (" ms", "#.# ms"),
    (" s", "#.# ms"),
    (" KiB", "#.# MiB"),
    (" MiB", "#.# MiB"),
    (" GiB", "#.# MiB"),
    ("×", "#.#×"),
];

/// What stands before and after other text that varies.
const SURROUNDINGS: [(&str, &str); 7] = [
    ("slowest #.# ms (", ")"),
    ("#.# ms · ", " runs/s"),
    ("\"cached\":", ","),
    ("\"cpu_ms\":", ","),
    ("\"wall_ms\":", ","),
    ("\"memory_kib\":", ","),
    (" time=\"", "\""),
];

pub fn all(text: &str, project: &Project) -> String {
    let text = paths(text, project);
    let mut masked = String::new();
    // Whether there is a build depends on which test came first.
    for line in text.lines().filter(|line| !line.contains("built in ")) {
        let mut line = measurements(line);
        for (before, after) in SURROUNDINGS {
            line = between(&line, before, after, "#");
        }
        if line.starts_with("  status    ") {
            line = "  status    DEPENDS ON THE SYSTEM".into();
        }
        masked += &line;
        masked += "\n";
    }
    masked
}

pub fn paths(text: &str, project: &Project) -> String {
    let home = project.path("..").canonicalize().unwrap();
    text.replace(HARNESS, "harness")
        .replace(ACTOR, "ACTOR")
        .replace(home.to_str().unwrap(), "HOME")
        .replace(ROOT, "ROOT")
}

/// A limit has no decimals, and stays.
pub fn measurements(text: &str) -> String {
    let mut masked = String::new();
    let mut rest = text;
    while let Some((found, mask)) = first_measurement(rest) {
        let before = &rest[..found.start];
        if before.ends_with("  ") {
            // It is aligned to the right in a column, whose edge must stay where it is.
            let kept = before.trim_end_matches(' ');
            let width = rest[kept.len()..found.end].chars().count();
            masked += &format!("{kept}{mask:>width$}");
        } else {
            masked += &format!("{before}{mask}");
        }
        rest = &rest[found.end..];
    }
    masked + rest
}

fn first_measurement(text: &str) -> Option<(Range<usize>, &'static str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices('.').find_map(|(point, _)| {
        let start = text[..point].trim_end_matches(is_digit).len();
        let after = text[point + 1..].trim_start_matches(is_digit);
        let (unit, mask) = UNITS.into_iter().find(|(unit, _)| after.starts_with(unit))?;
        let end = text.len() - after.len() + unit.len();
        (start < point).then_some((start..end, mask))
    })
}

/// Puts `mask` in place of whatever stands between `before` and `after`.
fn between(line: &str, before: &str, after: &str, mask: &str) -> String {
    let mut masked = String::new();
    let mut rest = line;
    while let Some((head, tail)) = rest.split_once(before)
        && let Some(end) = tail.find(after)
    {
        masked += &format!("{head}{before}{mask}");
        rest = &tail[end..];
    }
    masked + rest
}
