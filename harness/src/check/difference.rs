//! Where an output and an answer part: a sentence, and enough text for a diff.

use std::io::{self, Read};

use super::Rules;
use super::cursor::{Cursor, REACH, Word, is_space, tokens};
use crate::base::text;

#[derive(Debug)]
pub struct Difference {
    pub message: String,
    pub got: Excerpt,
    pub expected: Excerpt,
    pub rules: Rules,
}

/// The text around the place of a difference.
#[derive(Debug)]
pub struct Excerpt {
    pub text: Vec<u8>,
    /// The place, as an index into `text`.
    pub at: usize,
    /// The number of the line that holds the place.
    pub line: u64,
    pub starts_stream: bool,
    pub ends_stream: bool,
}

impl Excerpt {
    fn take(cursor: &mut Cursor<impl Read>) -> io::Result<Self> {
        let mut text = cursor.behind().to_vec();
        let at = text.len();
        text.extend(cursor.ahead(REACH)?.iter().take(REACH));
        Ok(Self {
            at,
            line: cursor.line(),
            starts_stream: at < REACH,
            ends_stream: text.len() - at < REACH,
            text,
        })
    }

    fn next(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }
}

impl Difference {
    pub(super) fn of_tokens(
        output: &mut Cursor<impl Read>,
        answer: &mut Cursor<impl Read>,
        rules: Rules,
    ) -> io::Result<Self> {
        let got = Excerpt::take(output)?;
        let expected = Excerpt::take(answer)?;
        let (found, wanted) = tokens(output, answer)?;
        let message = match (quote(&found), quote(&wanted)) {
            (None, Some(wanted)) => format!("line {}: expected {wanted}, but the output ended", expected.line),
            (found, wanted) => {
                let found = found.unwrap_or_default();
                let wanted = wanted.as_deref().unwrap_or("no more output");
                format!("line {}: expected {wanted}, got {found}", got.line)
            }
        };
        Ok(Self {
            message,
            got,
            expected,
            rules,
        })
    }

    pub(super) fn of_layout(
        output: &mut Cursor<impl Read>,
        answer: &mut Cursor<impl Read>,
        rules: Rules,
    ) -> io::Result<Self> {
        let got = Excerpt::take(output)?;
        let expected = Excerpt::take(answer)?;
        let wanted = describe(expected.next());
        let found = describe(got.next());
        let what = if wanted == found {
            "the spacing differs".into()
        } else {
            format!("expected {wanted}, got {found}")
        };
        Ok(Self {
            message: format!("line {}: {what}", got.line),
            got,
            expected,
            rules,
        })
    }
}

/// A long token is cut to the part around the difference.
fn quote(token: &Word) -> Option<String> {
    let (same, rest) = text::split_at_character(token.text, token.text.len() - token.rest);
    let quoted = text::clip_start(&text::escape(same), 20) + &text::clip(&text::escape(rest), 20);
    (!quoted.is_empty()).then_some(quoted)
}

fn describe(next: Option<u8>) -> &'static str {
    match next {
        None => "the end of the output",
        Some(b'\n') => "a line break",
        Some(b' ') => "a space",
        Some(b'\t') => "a tab",
        Some(b'\r') => "a lone CR",
        Some(byte) if is_space(byte) => "a form feed or vertical tab",
        Some(_) => "more text",
    }
}
