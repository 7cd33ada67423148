//! A place in one of the user's files, as a compiler or a runtime names it.

use std::env;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::{Size, files, text};

const LARGEST_SOURCE: Size = Size::mib(16);
const LONGEST_LINE: usize = 2000;

/// What follows a path: `:7`, `:7:12`, or Python's `", line 7`.
static NUMBERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?::|", line )(\d+)(?::(\d+))?"#).expect("the pattern is valid"));

#[derive(Clone, PartialEq)]
pub struct Site {
    /// From the working folder.
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl Site {
    pub fn start_of(file: &Path) -> Self {
        Self {
            file: file.into(),
            line: 1,
            column: 1,
        }
    }

    /// The first in a line whose paths start at `folder`. Only the disk can tell where a path with spaces begins.
    pub fn in_line(line: &str, folder: &Path) -> Option<Self> {
        let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
        NUMBERS.captures_iter(line).find_map(|numbers| {
            let before = &line[..numbers.get(0)?.start()];
            let later_starts = before.match_indices([' ', '(', '"']).map(|(at, _)| at + 1);
            let mut paths = [0]
                .into_iter()
                .chain(later_starts)
                .map(|start| folder.join(&before[start..]));
            let file = files::normalize(&paths.find(|path| path.is_file())?);
            let here = env::current_dir().ok()?;
            (!files::is_system(&file)).then_some(Self {
                file: file.strip_prefix(here).unwrap_or(&file).into(),
                line: numbers[1].parse().ok()?,
                column: numbers.get(2).and_then(|it| it.as_str().parse().ok()).unwrap_or(1),
            })
        })
    }

    /// The text of its line.
    pub fn code(&self) -> Option<String> {
        let source = files::read(&self.file, LARGEST_SOURCE).ok()?;
        let line = source.split(|&byte| byte == b'\n').nth(self.line.checked_sub(1)?)?;
        Some(text::escape(line.trim_ascii()))
    }
}

impl Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", text::path(&self.file), self.line, self.column)
    }
}
