//! The report for an editor: one `path:line:column: error: text` for each compile error and failed case.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::crash::Crash;
use super::location::SourceLocation;
use super::{Console, build_log};
use crate::base::text;
use crate::verdict::{Run, Verdict};

/// A compiler's closing lines, which only repeat that there were errors.
const SUMMARIES: [&str; 3] = [
    "error: aborting due to",
    "error: could not compile",
    "error: ld returned",
];

pub fn print(run: &Run) -> Result<()> {
    let mut entries = Vec::new();
    if !run.is_built() {
        entries = compile_errors(&text::log_lines(run.build_log.as_bytes()), &run.solution);
    }
    for case in &run.cases {
        if !matches!(case.verdict, Verdict::Accepted | Verdict::Skipped) {
            let crash = Crash::of(case);
            let message = format!("{} on case {}: {}", case.verdict, case.name, case.message);
            entries.push(entry(crash.in_solution.or(crash.innermost), &run.solution, &message));
        }
    }
    // The errors in a header are repeated for each source that includes it.
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.clone()));
    Console::Stdout.print_lines(entries)
}

/// An error without a location is put on the first line of the solution.
fn entry(location: Option<SourceLocation>, solution: &Path, message: &str) -> String {
    let SourceLocation { file, line, column } = location.unwrap_or_else(|| SourceLocation::at_line(solution, 1));
    format!("{}:{line}:{column}: error: {message}", text::path(file))
}

/// GCC reports an error inside a macro at the `#define`. Its notes then lead outwards, to the line that uses the macro.
fn macro_use(after_error: &[String]) -> Option<&str> {
    let messages = after_error.iter().filter(|line| !line.starts_with(' '));
    let notes = messages.take_while(|line| line.contains(": note: in expansion of macro"));
    notes.last().map(String::as_str)
}

fn compile_errors(log: &[String], solution: &Path) -> Vec<String> {
    let locate = |line: &str| SourceLocation::find(line, Path::new(""));
    let mut entries = Vec::new();
    for (index, line) in log.iter().enumerate() {
        if build_log::is_error(line) && !SUMMARIES.iter().any(|summary| line.contains(summary)) {
            // For an error in a library's header, an earlier line names the user's file.
            let location = macro_use(&log[index + 1..])
                .or(build_log::rustc_location(log, index))
                .and_then(locate)
                .or_else(|| log[..=index].iter().rev().find_map(|line| locate(line)));
            let message = line.split_once("error: ").or(line.split_once("]: "));
            entries.push(entry(location, solution, message.map_or(line, |(_, text)| text)));
        }
    }
    if !entries.is_empty() {
        return entries;
    }
    // Python and Node.js report one error, with its message some lines below its location.
    if let Some(message) = log.iter().rfind(|it| !it.starts_with(' ') && it.contains("Error: ")) {
        return vec![entry(log.iter().find_map(|line| locate(line)), solution, message)];
    }
    // Go prints `path:line:column: message`, without the word "error".
    for line in log {
        if let (Some(location), Some((_, message))) = (locate(line), line.split_once(": ")) {
            entries.push(entry(Some(location), solution, message));
        }
    }
    if entries.is_empty() {
        entries.push(entry(None, solution, log.last().map_or("it did not build", |it| it)));
    }
    entries
}
