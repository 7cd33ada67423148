//! A location in one of the user's files, as a compiler or a stack trace gives it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::{Size, files, text};

const MAX_SOURCE_SIZE: Size = Size::mib(16);
/// Only this many bytes of a line are searched, because each candidate path costs a system call.
const MAX_SEARCHED: usize = 2000;

/// What follows a path: `:7`, `:7:12`, or Python's `", line 7`.
static LINE_AND_COLUMN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?::|", line )(\d+)(?::(\d+))?"#).expect("the pattern is valid"));

#[derive(Clone, PartialEq)]
pub struct SourceLocation {
    /// Relative to the working folder, if it is inside that.
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl SourceLocation {
    pub fn at_line(file: &Path, line: usize) -> Self {
        let file = file.into();
        Self { file, line, column: 1 }
    }

    /// Finds the first location in a line of a log whose paths are relative to `folder`.
    pub fn find(line: &str, folder: &Path) -> Option<Self> {
        let line = &line[..line.floor_char_boundary(MAX_SEARCHED)];
        LINE_AND_COLUMN.captures_iter(line).find_map(|numbers| {
            // A path may contain spaces, so try each possible start until a file exists.
            let before = &line[..numbers.get(0)?.start()];
            let later_starts = before.match_indices([' ', '(', '"']).map(|(at, _)| at + 1);
            let starts = [0].into_iter().chain(later_starts);
            let mut paths = starts.map(|start| folder.join(&before[start..]));
            let file = files::normalize(&paths.find(|path| path.is_file())?);
            if files::is_system(&file) {
                return None;
            }
            Some(Self {
                file: file.strip_prefix(env::current_dir().ok()?).unwrap_or(&file).into(),
                line: numbers[1].parse().ok()?,
                column: numbers.get(2).and_then(|it| it.as_str().parse().ok()).unwrap_or(1),
            })
        })
    }

    /// Reads the source code on this line.
    pub fn code(&self) -> Option<String> {
        let source = files::read(&self.file, MAX_SOURCE_SIZE).ok()?;
        let line = source.split(|&byte| byte == b'\n').nth(self.line.checked_sub(1)?)?;
        Some(text::lossless(line.trim_ascii()))
    }
}
