//! Finds the user's own line in the stack trace of a C or C++ debug build.

use std::env;
use std::path::{Path, PathBuf};

use colored::Colorize;

use crate::base::{Size, files, text};

const LARGEST_SOURCE: Size = Size::mib(16);

/// A line of a source file.
pub struct CrashSite {
    file: PathBuf,
    line: usize,
}

impl CrashSite {
    /// As in `a.cpp:7: v[n] = 1;`.
    pub fn describe(&self, width: usize) -> String {
        let here = env::current_dir().unwrap_or_default();
        let file = self.file.strip_prefix(here).unwrap_or(&self.file);
        let place = format!("{}:{}", text::path(file), self.line).bold();
        match self.code() {
            Some(code) => format!("{place}: {}", text::clip(&code, width / 2)),
            None => place.to_string(),
        }
    }

    fn code(&self) -> Option<String> {
        let source = files::read(&self.file, LARGEST_SOURCE).ok()?;
        let line = source.split(|&byte| byte == b'\n').nth(self.line.checked_sub(1)?)?;
        Some(text::escape(line.trim_ascii()))
    }
}

/// The innermost call in the user's own code.
pub fn place_of_crash(stderr: &[String]) -> Option<CrashSite> {
    stderr.iter().find_map(|line| own_place(frame(line)?))
}

/// Leaves out the map of memory that ends a report, and the calls within libraries.
pub fn without_noise(mut stderr: Vec<String>) -> Vec<String> {
    if place_of_crash(&stderr).is_none() {
        return stderr;
    }
    if let Some(summary) = stderr.iter().position(|line| line.starts_with("SUMMARY: ")) {
        stderr.truncate(summary);
    }
    stderr.retain(|line| match frame(line) {
        Some(frame) => own_place(frame).is_some(),
        None => !is_boilerplate(line),
    });
    stderr
}

fn is_boilerplate(line: &str) -> bool {
    line == "AddressSanitizer:DEADLYSIGNAL"
        || line == "AddressSanitizer can not provide additional info."
        || line.chars().all(|c| c == '=')
}

/// What follows the number in a line such as `#5 0x55d0 in main /home/me/a.cpp:7:12`.
fn frame(line: &str) -> Option<&str> {
    let (number, frame) = line.trim_start().strip_prefix('#')?.split_once(" 0x")?;
    number.parse::<u32>().is_ok().then_some(frame)
}

fn own_place(frame: &str) -> Option<CrashSite> {
    let (rest, last) = without_number(frame)?;
    // Clang adds a column.
    let (rest, line) = without_number(rest).unwrap_or((rest, last));
    // The function's name and the path may both have spaces.
    let mut endings = rest.match_indices(' ').map(|(space, _)| &rest[space + 1..]);
    let file = endings.find(|ending| Path::new(ending).is_file())?;
    if files::is_system(&files::tidy(Path::new(file))) {
        return None;
    }
    let file = files::tidy(Path::new(file));
    Some(CrashSite { file, line })
}

/// Splits `a.cpp:7` at its last colon.
fn without_number(text: &str) -> Option<(&str, usize)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}
