//! Finds the user's own source lines in the stack trace of a crash.

use std::path::Path;

use super::Line;
use super::location::SourceLocation;
use crate::base::files;
use crate::verdict::{CaseResult, Verdict};

/// Text in a line that gives a location, as printed by UBSan, `assert`, Rust, Python and Go.
const LOCATION_MARKERS: [&str; 5] = [": runtime error: ", "Assertion", " panicked at ", "File \"", " +0x"];

/// Text in the first line of a crash report.
const START_MARKERS: [&str; 7] = [
    "ERROR: AddressSanitizer",
    ": runtime error: ",
    "Assertion '",
    "Exception in thread",
    "panic: ",
    "fatal error: ",
    " panicked at ",
];

#[derive(Default)]
pub struct Crash {
    /// The innermost call in any of the user's files.
    pub innermost: Option<SourceLocation>,
    /// The innermost call in the solution's own file.
    pub in_solution: Option<SourceLocation>,
}

impl Crash {
    /// Both locations are None if the case did not crash.
    pub fn of(case: &CaseResult) -> Self {
        let mut crash = Self::default();
        if case.verdict == Verdict::RuntimeError
            && let Some(details) = &case.details
            && let Some((solution, folder)) = &details.source
        {
            let stderr = Line::from_stderr(&details.stderr);
            let mut lines = Vec::from_iter(stderr.iter().map(Line::plain));
            // Python prints the innermost call last.
            if lines.iter().any(|line| line.starts_with("Traceback (most recent call")) {
                lines.reverse();
            }
            let mut locations = lines
                .into_iter()
                .filter(|line| has_location(line))
                .filter_map(|line| SourceLocation::find(line, folder).or_else(|| java_location(line, solution)))
                .peekable();
            crash.innermost = locations.peek().cloned();
            crash.in_solution = locations.find(|it| files::path_below(solution, &it.file).is_some());
        }
        crash
    }

    /// Removes memory dumps and calls inside libraries from a trace, if the user's own line was found in it.
    pub fn without_noise(&self, mut stderr: Vec<Line>) -> Vec<Line> {
        if self.innermost.is_none() {
            return stderr;
        }
        if let Some(end) = stderr.iter().position(|line| starts_dump(line.plain())) {
            stderr.truncate(end);
        }
        stderr.retain(|line| !is_noise(line.plain()));
        stderr
    }
}

pub fn starts_report(line: &Line) -> bool {
    START_MARKERS.iter().any(|marker| line.plain().contains(marker))
}

fn has_location(line: &str) -> bool {
    is_frame(line) || line.trim_start().starts_with("at ") || LOCATION_MARKERS.iter().any(|it| line.contains(it))
}

/// Matches a sanitizer's stack frame, such as `#5 0x55d0 in main /home/me/a.cpp:7:12`.
fn is_frame(line: &str) -> bool {
    let frame = line.trim_start().strip_prefix('#').and_then(|it| it.split_once(" 0x"));
    frame.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

fn starts_dump(line: &str) -> bool {
    line.starts_with("SUMMARY: ") || line.starts_with("stack backtrace:") || line.ends_with("==Register values:")
}

fn is_noise(line: &str) -> bool {
    let is_library_frame = is_frame(line) && SourceLocation::find(line, Path::new("")).is_none();
    is_library_frame
        || line == "AddressSanitizer:DEADLYSIGNAL"
        || line == "AddressSanitizer can not provide additional info."
        || line.starts_with("note: run with `RUST_BACKTRACE=1`")
        || line.chars().all(|c| c == '=')
}

/// Reads `at Main.main(Main.java:5)`, which names the class and not the user's file.
fn java_location(line: &str, solution: &Path) -> Option<SourceLocation> {
    // The JDK's own frames start with a module, as in `java.base/`.
    if line.contains('/') {
        return None;
    }
    let (_, number) = line.strip_suffix(')')?.split_once(".java:")?;
    Some(SourceLocation::at_line(solution, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_ends_before_its_dumps() {
        let crash = Crash {
            innermost: Some(SourceLocation::at_line("a.cpp".as_ref(), 1)),
            in_solution: None,
        };
        let headline = "==7==ERROR: AddressSanitizer: ABRT";
        for dump in ["==7==Register values:", "SUMMARY: AddressSanitizer", "stack backtrace:"] {
            let kept = crash.without_noise([headline, dump, "0x0000"].map(Line::from).into());
            assert_eq!(Vec::from_iter(kept.iter().map(Line::plain)), [headline]);
        }
    }
}
