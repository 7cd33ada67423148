//! Turns bytes from cases, programs and file names into text that is safe to show.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::path::Path;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// Returns one line of text in which invalid bytes, invisible characters and terminal commands are escaped.
pub fn escape(bytes: impl AsRef<[u8]>) -> String {
    escape_unless(bytes.as_ref(), is_visible)
}

/// Like `String::from_utf8_lossy`, but different invalid bytes stay different. A valid `Vec` is not copied.
pub fn lossless<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> String {
    String::from_utf8(bytes.into().into_owned()).unwrap_or_else(|error| escape_unless(error.as_bytes(), |_| true))
}

/// Formats a path for a message. The empty path is the working folder.
pub fn path(path: impl AsRef<Path>) -> String {
    let shown = escape(path.as_ref().as_os_str().as_encoded_bytes());
    if shown.is_empty() { ".".into() } else { shown }
}

/// The escaped lines of a log, where tabs and line ends are only layout and need no escape.
pub fn log_lines(log: &[u8]) -> Vec<String> {
    let log = lossless(log).replace('\t', "    ");
    log.trim_end().lines().map(escape).collect()
}

/// The start of a log, indented to go under a message.
pub fn excerpt(log: impl AsRef<[u8]>) -> String {
    log_lines(log.as_ref())
        .iter()
        .take(20)
        .map(|line| format!("  {}\n", clip(line, 200)))
        .collect()
}

fn is_visible(c: char) -> bool {
    matches!(c, ' '..='~') || (c.escape_debug().len() == 1 && c.width() > Some(0))
}

fn escape_unless(bytes: &[u8], keep: impl Fn(char) -> bool) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                c if keep(c) => text.write_char(c),
                '\t' | '\n' | '\r' => write!(text, "{}", c.escape_default()),
                c if c.is_ascii() => write!(text, "\\x{:02X}", u32::from(c)),
                c => write!(text, "{}", c.escape_unicode()),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// At most `width` columns from the start of `text`, with an ellipsis for the rest.
pub fn clip(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    fitting(text.chars(), width).chain(['…']).collect()
}

/// At most `width` columns from the end of `text`, with an ellipsis for the rest.
pub fn clip_start(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let reversed: Vec<char> = fitting(text.chars().rev(), width).chain(['…']).collect();
    reversed.into_iter().rev().collect()
}

fn fitting(chars: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 0;
    chars.take_while(move |c| {
        used += c.width().unwrap_or(0);
        used < width
    })
}

/// Splits at `index`, or just before it if that is inside a UTF-8 character.
pub fn split_at_character(bytes: &[u8], index: usize) -> (&[u8], &[u8]) {
    let starts_character = |&at: &usize| bytes.get(at).is_none_or(|byte| !is_continuation(*byte));
    // A character has at most four bytes.
    let mut candidates = index.saturating_sub(3)..=index;
    bytes.split_at(candidates.rfind(starts_character).unwrap_or(index))
}

fn is_continuation(byte: u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}

/// Quotes a word from a file for a message, and shortens it if it is long.
pub fn quoted(word: &str) -> String {
    format!("`{}`", clip(&escape(word.trim()), 60))
}

/// The number of the line that holds a byte, from 1.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    let before = text.as_ref().iter().take(offset);
    1 + before.filter(|&&byte| byte == b'\n').count()
}

/// Counts the lines that are not blank.
pub fn filled_lines(text: &[u8]) -> usize {
    let lines = text.split(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).count()
}

/// The start of a message about one line of a file.
pub fn place(file: &Path, line: impl Display) -> String {
    format!("{}: line {line}", path(file))
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// "1 case", "2 cases".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The candidate that `word` is most likely a typo for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let similarity = |candidate: &str| strsim::jaro_winkler(&word, candidate);
    candidates
        .into_iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(escape(b"a\xFF\x1b[2J\t\r\0"), r"a\xFF\x1B[2J\t\r\x00");
        assert_eq!(
            escape("1\u{a0}2\u{200b}\u{202e}\u{9b}"),
            r"1\u{a0}2\u{200b}\u{202e}\u{9b}"
        );
        assert_eq!(escape("é 骑士 \"'\\"), "é 骑士 \"'\\");
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(clip("骑士骑士", 6), "骑士…");
        assert_eq!(clip_start("abcdef", 4), "…def");
        assert_eq!(clip("abcd", 4), "abcd");
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn escaped_text_is_inert_and_stable(bytes: Vec<u8>) {
            let text = escape(&bytes);
            prop_assert!(!text.contains(char::is_control));
            prop_assert_eq!(escape(&text), text);
        }
    }
}
