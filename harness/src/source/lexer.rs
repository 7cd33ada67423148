//! Splits source code into tokens, exactly as far as comments and literals go.

use std::ops::Range;

use memchr::memmem;

use super::Syntax;
use crate::base::text::BOM;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    Literal,
    Comment,
    /// Only where it ends a directive or a statement: in C and Python.
    Newline,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub start: usize,
}

impl<'a> Token<'a> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn word(&self) -> Option<&'a str> {
        self.text_of_kind(Kind::Word)
    }

    /// What stands between the quotes of a string.
    pub fn quoted(&self) -> Option<&'a str> {
        let (_prefix, rest) = self.text_of_kind(Kind::Literal)?.split_once(['"', '\''])?;
        let (inside, _suffix) = rest.rsplit_once(['"', '\''])?;
        Some(inside)
    }

    fn text_of_kind(&self, kind: Kind) -> Option<&'a str> {
        if self.kind != kind {
            return None;
        }
        str::from_utf8(self.text).ok()
    }
}

pub fn tokenize(code: &[u8], syntax: Syntax) -> Vec<Token<'_>> {
    let mut start = if code.starts_with(BOM) { BOM.len() } else { 0 };
    let mut tokens = Vec::new();
    while start < code.len() {
        let rest = &code[start..];
        let (kind, length) = next(rest, syntax);
        let text = &rest[..length.min(rest.len())];
        if let Some(kind) = kind {
            tokens.push(Token { kind, text, start });
        }
        start += length;
    }
    tokens
}

/// The tokens that are not comments.
pub fn significant(code: &[u8], syntax: Syntax) -> Vec<Token<'_>> {
    tokenize(code, syntax)
        .into_iter()
        .filter(|token| token.kind != Kind::Comment)
        .collect()
}

/// The kind and the length of what `rest` starts with; no kind for whitespace.
fn next(rest: &[u8], syntax: Syntax) -> (Option<Kind>, usize) {
    let (kind, length) = match (rest, syntax) {
        ([b'\n', ..], Syntax::C | Syntax::Python) => (Kind::Newline, 1),
        ([b'\\', b'\n', ..], Syntax::C | Syntax::Python) => return (None, 2),
        ([b'\\', b'\r', b'\n', ..], Syntax::C | Syntax::Python) => return (None, 3),
        ([byte, ..], _) if byte.is_ascii_whitespace() => return (None, 1),
        ([byte, ..], _) if is_word(*byte) => word_or_raw_string(rest, syntax),
        (_, Syntax::Unknown) | ([b'/', ..], Syntax::Python) => (Kind::Symbol, 1),
        ([b'#', ..], Syntax::Python) => (Kind::Comment, line_comment(rest, syntax)),
        ([b'/', b'/', ..], _) => (Kind::Comment, line_comment(rest, syntax)),
        ([b'/', b'*', ..], Syntax::Rust) => (Kind::Comment, nested_comment(rest)),
        ([b'/', b'*', ..], _) => (Kind::Comment, through(rest, 2, b"*/")),
        ([b'"', b'"', b'"', ..], Syntax::Java | Syntax::Python) | ([b'\'', b'\'', b'\'', ..], Syntax::Python) => {
            (Kind::Literal, quoted(rest, &rest[..3], true))
        }
        ([b'`', ..], Syntax::Go | Syntax::Javascript) => (Kind::Literal, through(rest, 1, b"`")),
        ([b'\'', after @ ..], Syntax::Rust) if is_lifetime(after) => (Kind::Symbol, 1),
        ([b'"' | b'\'', ..], _) => (Kind::Literal, quoted(rest, &rest[..1], syntax == Syntax::Rust)),
        _ => (Kind::Symbol, 1),
    };
    (Some(kind), length)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// `'a` has no closing quote after its first character, as `'a'` has.
fn is_lifetime(after: &[u8]) -> bool {
    let Some(&first) = after.first() else {
        return true;
    };
    let character_length = first.leading_ones().max(1) as usize;
    first != b'\\' && after.get(character_length) != Some(&b'\'')
}

/// The length of `rest` up to and with the first `end` after `from`.
fn through(rest: &[u8], from: usize, end: &[u8]) -> usize {
    memmem::find(&rest[from..], end).map_or(rest.len(), |at| from + at + end.len())
}

fn line_comment(rest: &[u8], syntax: Syntax) -> usize {
    for end in memchr::memchr_iter(b'\n', rest) {
        let line = &rest[..end];
        let is_continued = syntax == Syntax::C && (line.ends_with(b"\\") || line.ends_with(b"\\\r"));
        if !is_continued {
            return end;
        }
    }
    rest.len()
}

fn nested_comment(rest: &[u8]) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < rest.len() {
        if rest[at..].starts_with(b"/*") {
            depth += 1;
            at += 2;
        } else if rest[at..].starts_with(b"*/") {
            depth -= 1;
            at += 2;
        } else {
            at += 1;
        }
    }
    at
}

fn quoted(rest: &[u8], quote: &[u8], spans_lines: bool) -> usize {
    let mut at = quote.len();
    while at < rest.len() {
        if rest[at..].starts_with(quote) {
            return at + quote.len();
        }
        at += match rest[at..] {
            // An apostrophe in `#error don't` opens nothing.
            [b'\n', ..] if !spans_lines => return at,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    at
}

fn word_or_raw_string(rest: &[u8], syntax: Syntax) -> (Kind, usize) {
    // C++ writes a thousand as 1'000.
    let is_number = syntax == Syntax::C && rest[0].is_ascii_digit();
    let length = count_while(rest, |byte| is_word(byte) || (is_number && byte == b'\''));
    let (word, after) = rest.split_at(length);
    let raw_string = match (syntax, word) {
        (Syntax::Rust, b"r" | b"br" | b"cr") => rust_raw_string(after),
        (Syntax::C, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => cpp_raw_string(after),
        _ => None,
    };
    if let Some(string_length) = raw_string {
        return (Kind::Literal, length + string_length);
    }
    if let (Syntax::Rust, b"r", [b'#', name @ ..]) = (syntax, word, after) {
        return (Kind::Word, "r#".len() + count_while(name, is_word));
    }
    (Kind::Word, length)
}

/// The length of `##"text"##`.
fn rust_raw_string(rest: &[u8]) -> Option<usize> {
    let (hashes, after) = rest.split_at(count_while(rest, |byte| byte == b'#'));
    let end = [b"\"", hashes].concat();
    after.starts_with(b"\"").then(|| through(rest, hashes.len() + 1, &end))
}

/// The length of `"mark(text)mark"`.
fn cpp_raw_string(rest: &[u8]) -> Option<usize> {
    const LONGEST_MARK: usize = 16;
    let inside = rest.strip_prefix(b"\"")?;
    let mark_length = inside.iter().take(LONGEST_MARK + 1).position(|&byte| byte == b'(')?;
    let end = [b")", &inside[..mark_length], b"\""].concat();
    Some(through(rest, 1 + mark_length, &end))
}

fn count_while(bytes: &[u8], holds: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| holds(byte)).count()
}
