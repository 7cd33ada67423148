//! The first difference between an output and an answer: a message, and enough text for a diff.

use std::io::{self, Read};

use super::cursor::{CONTEXT, Cursor, Token, is_space, tokens};
use super::rules::Rules;
use crate::base::text;

#[derive(Debug)]
pub struct Difference {
    pub message: String,
    pub got: Excerpt,
    pub expected: Excerpt,
    pub rules: Rules,
}

/// The text around a difference.
#[derive(Debug)]
pub struct Excerpt {
    pub text: Vec<u8>,
    /// The index of the difference in `text`.
    pub at: usize,
    /// The number of the line that has the difference.
    pub line: u64,
    pub starts_stream: bool,
    pub ends_stream: bool,
}

impl Excerpt {
    fn take(cursor: &mut Cursor<impl Read>) -> io::Result<Self> {
        let mut text = cursor.behind().to_vec();
        let at = text.len();
        text.extend(cursor.ahead(CONTEXT)?.iter().take(CONTEXT));
        Ok(Self {
            at,
            line: cursor.line(),
            starts_stream: at < CONTEXT,
            ends_stream: text.len() - at < CONTEXT,
            text,
        })
    }
}

impl Difference {
    pub(super) fn of_tokens(
        output: &mut Cursor<impl Read>,
        answer: &mut Cursor<impl Read>,
        rules: Rules,
    ) -> io::Result<Self> {
        let mut difference = Self::at(output, answer, rules)?;
        let (got, expected) = tokens(output, answer)?;
        let line = difference.got.line;
        difference.message = match (quote(&got), quote(&expected)) {
            (Some(got), Some(expected)) => format!("line {line}: expected {expected}, got {got}"),
            (Some(got), None) => format!("line {line}: expected no more output, got {got}"),
            (None, expected) => {
                let line = difference.expected.line;
                format!(
                    "line {line}: expected {}, but the output ended",
                    expected.unwrap_or_default()
                )
            }
        };
        Ok(difference)
    }

    pub(super) fn of_layout(
        output: &mut Cursor<impl Read>,
        answer: &mut Cursor<impl Read>,
        rules: Rules,
    ) -> io::Result<Self> {
        let mut difference = Self::at(output, answer, rules)?;
        let got = describe(output.peek()?);
        let expected = describe(answer.peek()?);
        let line = difference.got.line;
        difference.message = if got == expected {
            format!("line {line}: the spacing differs")
        } else {
            format!("line {line}: expected {expected}, got {got}")
        };
        Ok(difference)
    }

    fn at(output: &mut Cursor<impl Read>, answer: &mut Cursor<impl Read>, rules: Rules) -> io::Result<Self> {
        Ok(Self {
            message: String::new(),
            got: Excerpt::take(output)?,
            expected: Excerpt::take(answer)?,
            rules,
        })
    }
}

/// Cuts a long token down to the part around the difference. Returns `None` at the end of the stream.
fn quote(token: &Token) -> Option<String> {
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
