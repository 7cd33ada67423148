//! Moves through the text of a shape, and points at its mistakes.

use anyhow::{Error, Result, anyhow};
use unicode_width::UnicodeWidthStr;

use crate::base::text;

/// How much of a line is shown on either side of a mistake.
const CONTEXT: usize = 40;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    /// It is past any blanks, unless a word is being read.
    rest: &'a str,
}

/// A number as it was written: `1.50` has the digits 150, of which 2 are decimals.
pub struct Numeral {
    pub digits: i128,
    pub decimals: u32,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, rest: text };
        scanner.skip_blanks();
        scanner
    }

    pub fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Passes over no blanks.
    pub fn next_char(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    pub fn sees(&self, symbol: &str) -> bool {
        self.rest.starts_with(symbol)
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.skip_blanks();
        taken
    }

    /// Takes a symbol or a whole word, if that comes next.
    pub fn take(&mut self, wanted: &str) -> bool {
        let comes_next = match self.peek_name() {
            Some(name) => name == wanted,
            None => self.sees(wanted),
        };
        if comes_next {
            self.advance(wanted.len());
        }
        comes_next
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.take(wanted) {
            return Ok(());
        }
        Err(self.expected(&format!("`{wanted}`")))
    }

    /// Takes all the `;` and newlines that come next.
    pub fn take_line_ends(&mut self) -> bool {
        let before = self.rest.len();
        while self.take(";") || self.take("\n") {}
        self.rest.len() < before
    }

    pub fn peek_name(&self) -> Option<&'a str> {
        let name = self
            .rest
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()?;
        name.starts_with(|c: char| !c.is_ascii_digit()).then_some(name)
    }

    /// Anything up to a blank or the end of the line, such as a part of `0 0`. Quotes are dropped.
    pub fn bare_word(&mut self) -> Option<&'a str> {
        let word = self
            .rest
            .split(|c: char| c.is_whitespace() || ";:".contains(c))
            .next()?;
        Some(self.advance(word.len()).trim_matches('"')).filter(|word| !word.is_empty())
    }

    /// Such as `7`, `0.50`, `2e5` or `1e-6`.
    pub fn numeral(&mut self) -> Result<Option<Numeral>> {
        let start = *self;
        let whole = self.digits_after("");
        if whole.is_empty() {
            return Ok(None);
        }
        let fraction = self.digits_after(".");
        let down = self.digits_after("e-");
        let up = self.digits_after("e");
        self.skip_blanks();
        let numeral = || {
            let exponent = |digits: &str| format!("0{digits}").parse::<u8>().ok().map(u32::from);
            let decimals = fraction.len() as u32 + exponent(down)?;
            let zeros = exponent(up)?;
            let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
            Some(Numeral {
                digits: digits.checked_mul(10_i128.checked_pow(zeros.saturating_sub(decimals))?)?,
                decimals: decimals.saturating_sub(zeros),
            })
        };
        numeral()
            .map(Some)
            .ok_or_else(|| start.expected("a number of at most 38 digits"))
    }

    /// Takes `prefix` too, but only if digits follow it.
    fn digits_after(&mut self, prefix: &str) -> &'a str {
        let after = self.rest.strip_prefix(prefix).unwrap_or_default();
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
        if rest.len() < after.len() {
            self.rest = rest;
        }
        &after[..after.len() - rest.len()]
    }

    /// The text from `start` to here.
    pub fn since(&self, start: Self) -> String {
        start.rest[..start.rest.len() - self.rest.len()].trim().into()
    }

    pub fn expected(&self, what: &str) -> Error {
        self.mistake(&format!("expected {what}"))
    }

    /// The message, with this line of the shape and a caret under it.
    pub fn mistake(&self, message: &str) -> Error {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let before = text::clip_start(&text::escape(before), CONTEXT);
        let after = self.rest.lines().next().unwrap_or_default();
        let after = text::clip(&text::escape(after), CONTEXT);
        anyhow!("{message}\n  {before}{after}\n  {}^", " ".repeat(before.width()))
    }
}
