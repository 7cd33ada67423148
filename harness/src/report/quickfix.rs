//! The report for an editor: a `path:line:column: error: text` for each compile error, crash and failed case.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::crash::Crash;
use super::site::Site;
use super::{Console, build_log};
use crate::base::text;
use crate::verdict::{Run, Verdict};

/// What a compiler ends with, which is no error of its own.
const SUMMARIES: [&str; 3] = [
    "error: aborting due to",
    "error: could not compile",
    "error: ld returned",
];

pub fn print(run: &Run) -> Result<()> {
    let mut errors = if run.is_built() {
        Vec::new()
    } else {
        compile_errors(&text::log_lines(run.build_log.as_bytes()), &run.solution)
    };
    for case in run
        .cases
        .iter()
        .filter(|case| !matches!(case.verdict, Verdict::Accepted | Verdict::Skipped))
    {
        let crash = Crash::of(case);
        let site = crash.in_solution.or(crash.innermost);
        let message = format!(
            "{} on case {}: {}",
            case.verdict,
            text::escape(&case.name),
            case.message
        );
        errors.push((site.unwrap_or_else(|| Site::start_of(&run.solution)), message));
    }
    let lines = errors.iter().map(|(site, message)| format!("{site}: error: {message}"));
    // Each source that includes a header repeats its errors.
    let mut seen = HashSet::new();
    Console::Stdout.print_lines(&Vec::from_iter(lines.filter(|line| seen.insert(line.clone()))))
}

fn compile_errors(log: &[String], solution: &Path) -> Vec<(Site, String)> {
    let site_in = |line: &String| Site::in_line(line, "".as_ref());
    let start = || Site::start_of(solution);
    let mut errors = Vec::new();
    for (index, line) in log.iter().enumerate() {
        if !build_log::is_error(line) || SUMMARIES.iter().any(|summary| line.contains(summary)) {
            continue;
        }
        // rustc names the place on the next line. An error in a library's header comes after the user's line.
        let next = log.get(index + 1).filter(|next| next.trim_start().starts_with("--> "));
        let site = next
            .and_then(site_in)
            .or_else(|| log[..=index].iter().rev().find_map(site_in));
        let message = line.split_once("error: ").or(line.split_once("]: "));
        errors.push((
            site.unwrap_or_else(start),
            message.map_or(line.as_str(), |(_, text)| text).into(),
        ));
    }
    if errors.is_empty() {
        // Go has a line for each, with no label. Python and Node.js stop at the first, and name it further down.
        let named = log
            .iter()
            .rfind(|line| !line.starts_with(' ') && line.contains("Error: "));
        let placed = log.iter().filter_map(|line| {
            let message = named
                .map(String::as_str)
                .or(line.split_once(": ").map(|(_, text)| text))?;
            Some((site_in(line)?, message.into()))
        });
        errors.extend(placed.take(if named.is_some() { 1 } else { usize::MAX }));
    }
    if errors.is_empty() {
        errors.push((start(), log.last().cloned().unwrap_or("it did not build".into())));
    }
    errors
}
