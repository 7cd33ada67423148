//! One line of styled text that is safe to print.

use std::ops::{Add, AddAssign};
use std::sync::LazyLock;

use colored::ColoredString;
use regex_lite::Regex;
use unicode_width::UnicodeWidthStr;

use crate::base::text;

static COLOUR_CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1B\[[0-9;]*m").expect("the pattern is valid"));

/// Every piece is escaped as it is added, so a line never holds a line break or a terminal command.
///
/// Join pieces with `+`, as in `Line::from("Saved".green()) + " " + name`. Don't put a styled piece through `format!`,
/// because its colour codes would then be escaped like any other text.
#[derive(Clone, Default)]
pub struct Line {
    plain: String,
    /// The same text with ANSI colour codes.
    styled: String,
}

impl Line {
    pub fn join(pieces: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let mut line = Self::default();
        for (index, piece) in pieces.into_iter().enumerate() {
            if index > 0 {
                line += separator;
            }
            line += piece;
        }
        line
    }

    /// Splits a program's stderr into lines. Debug macros print in colour, so colour codes alone are not escaped.
    pub(super) fn from_stderr(stderr: &[u8]) -> Vec<Self> {
        let stderr = text::lossless(stderr).replace('\t', "    ");
        let mut lines = Vec::new();
        for text in stderr.trim_end().lines() {
            let mut line = Self::default();
            let mut start = 0;
            for code in COLOUR_CODE.find_iter(text) {
                line += &text[start..code.start()];
                line.styled += code.as_str();
                start = code.end();
            }
            line += &text[start..];
            if start > 0 {
                line.styled += "\x1B[0m";
            }
            lines.push(line);
        }
        lines
    }

    pub fn plain(&self) -> &str {
        &self.plain
    }

    pub(super) fn styled(&self) -> &str {
        &self.styled
    }

    /// The number of terminal columns that the line takes.
    pub fn width(&self) -> usize {
        self.plain.width()
    }

    /// Shortens the line to `width` columns. A line that has to be shortened loses its styles.
    pub fn clip(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        text::clip(&self.plain, width).into()
    }
}

impl<T: Into<ColoredString>> From<T> for Line {
    fn from(piece: T) -> Self {
        let mut piece: ColoredString = piece.into();
        piece.input = text::escape(&piece.input);
        Self {
            styled: piece.to_string(),
            plain: piece.input,
        }
    }
}

impl<T: Into<Self>> AddAssign<T> for Line {
    fn add_assign(&mut self, piece: T) {
        let piece = piece.into();
        self.plain += &piece.plain;
        self.styled += &piece.styled;
    }
}

impl<T: Into<Self>> Add<T> for Line {
    type Output = Self;

    fn add(mut self, piece: T) -> Self {
        self += piece;
        self
    }
}

#[cfg(test)]
mod tests {
    use colored::Colorize;

    use super::*;

    #[test]
    fn every_piece_is_escaped_and_measured_as_shown() {
        let line = Line::from("a\n".bold()) + "\x1B[2J" + String::from("骑");
        assert_eq!(line.plain(), r"a\n\x1B[2J骑");
        assert_eq!(line.width(), 12);
        assert!(!line.styled().contains('\n') && !line.styled().contains("\x1B[2J"));
    }

    #[test]
    fn a_colour_from_stderr_ends_with_its_line() {
        let lines = Line::from_stderr(b"\x1B[33mx\x1B[2J\ny\n");
        assert_eq!(lines[0].styled(), "\x1B[33mx\\x1B[2J\x1B[0m");
        assert_eq!(lines[0].plain(), r"x\x1B[2J");
        assert_eq!(lines[1].styled(), "y");
    }
}
