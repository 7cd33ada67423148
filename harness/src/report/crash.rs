//! Finds the user's own lines in what a runtime says of a crash.

use std::path::Path;

use super::site::Site;
use super::stderr;
use crate::base::files;
use crate::verdict::{CaseResult, FailureDetails, Verdict};

/// What a line has that names a place of a crash: under the sanitizers, `assert`, Rust, Python and Go.
const MARKS: [&str; 5] = [": runtime error: ", "Assertion", " panicked at ", "File \"", " +0x"];

#[derive(Default)]
pub struct Crash {
    /// The innermost call in any of the user's files.
    pub innermost: Option<Site>,
    /// The innermost in the solution's own.
    pub in_solution: Option<Site>,
}

impl Crash {
    /// Nothing is known of a case that did not crash.
    pub fn of(case: &CaseResult) -> Self {
        if case.verdict != Verdict::RuntimeError {
            return Self::default();
        }
        let Some(FailureDetails {
            source: Some((solution, folder)),
            stderr,
            ..
        }) = case.details.as_deref()
        else {
            return Self::default();
        };
        let stderr = stderr::plain_lines(stderr);
        let mut lines = Vec::from_iter(stderr.iter().filter(|line| names_a_place(line)));
        if stderr
            .iter()
            .any(|line| line.starts_with("Traceback (most recent call last)"))
        {
            lines.reverse();
        }
        let site = |line: &&String| Site::in_line(line, folder).or_else(|| java_site(line, solution));
        let is_in_solution = |site: &Site| files::path_below(solution, &site.file).is_some();
        Self {
            innermost: lines.iter().find_map(site),
            in_solution: lines.iter().filter_map(site).find(is_in_solution),
        }
    }

    /// Leaves out the registers and the map of memory that end a report, and the calls within libraries.
    pub fn without_noise(&self, mut stderr: Vec<String>) -> Vec<String> {
        if self.innermost.is_none() {
            return stderr;
        }
        if let Some(end) = stderr.iter().position(|line| ends_what_is_worth_reading(line)) {
            stderr.truncate(end);
        }
        let is_in_library = |line: &str| is_frame(line) && Site::in_line(line, "".as_ref()).is_none();
        stderr.retain(|line| !is_in_library(line) && !is_boilerplate(line));
        stderr
    }
}

fn names_a_place(line: &str) -> bool {
    is_frame(line) || line.trim_start().starts_with("at ") || MARKS.iter().any(|mark| line.contains(mark))
}

/// A sanitizer's, such as `#5 0x55d0 in main /home/me/a.cpp:7:12`.
fn is_frame(line: &str) -> bool {
    let frame = line
        .trim_start()
        .strip_prefix('#')
        .and_then(|rest| rest.split_once(" 0x"));
    frame.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

fn ends_what_is_worth_reading(line: &str) -> bool {
    line.starts_with("SUMMARY: ") || line.starts_with("stack backtrace:") || line.ends_with("==Register values:")
}

fn is_boilerplate(line: &str) -> bool {
    line == "AddressSanitizer:DEADLYSIGNAL"
        || line == "AddressSanitizer can not provide additional info."
        || line.starts_with("note: run with `RUST_BACKTRACE=1`")
        || line.chars().all(|c| c == '=')
}

/// As in `at Main.main(Main.java:5)`, where the user's file has another name than its class. The JDK's own frames
/// have a module and a slash.
fn java_site(line: &str, solution: &Path) -> Option<Site> {
    if line.contains('/') {
        return None;
    }
    let (_, number) = line.strip_suffix(')')?.split_once(".java:")?;
    Some(Site {
        line: number.parse().ok()?,
        ..Site::start_of(solution)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_ends_before_its_dumps() {
        let crash = Crash {
            innermost: Some(Site::start_of("a.cpp".as_ref())),
            in_solution: None,
        };
        let headline = "==7==ERROR: AddressSanitizer: ABRT";
        for dump in ["==7==Register values:", "SUMMARY: AddressSanitizer", "stack backtrace:"] {
            let report = [headline, dump, "0x0000"].map(String::from);
            assert_eq!(crash.without_noise(report.into()), [headline]);
        }
    }
}
