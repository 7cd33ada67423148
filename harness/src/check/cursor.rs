//! A position in a stream, with a little of the text around it. CRLF reads as LF.

use std::io::{self, Read};

use memchr::memchr_iter;

use crate::base::decode::join_crlf;

/// How many bytes a cursor can see behind and ahead, however the stream arrives in chunks.
pub const CONTEXT: usize = 2048;
/// Small cases are the common ones, so the buffer starts small and grows up to this.
const MAX_BUFFER_SIZE: usize = 256 * 1024;

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The token around a position, cut off at `CONTEXT` on either side.
pub struct Token<'a> {
    pub text: &'a [u8],
    /// How many of its bytes are after the position.
    pub rest: usize,
}

pub struct Cursor<R> {
    source: R,
    buffer: Vec<u8>,
    position: usize,
    end: usize,
    /// The last byte read was a CR, and is held back until it is known whether an LF follows.
    pending_cr: bool,
    is_at_eof: bool,
    lines_dropped: u64,
}

impl<R: Read> Cursor<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: vec![0; 4 * CONTEXT],
            position: 0,
            end: 0,
            pending_cr: false,
            is_at_eof: false,
            lines_dropped: 0,
        }
    }

    /// Returns at least `wanted` bytes, up to `CONTEXT`, unless the stream ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.end - self.position < wanted && !self.is_at_eof {
            self.fill()?;
        }
        Ok(&self.buffer[self.position..self.end])
    }

    pub fn behind(&self) -> &[u8] {
        &self.buffer[self.position.saturating_sub(CONTEXT)..self.position]
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    pub fn previous(&self) -> Option<u8> {
        self.behind().last().copied()
    }

    pub fn advance(&mut self, length: usize) {
        self.position += length;
    }

    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.peek()?.is_some_and(&skip) {
            self.position += 1;
        }
        Ok(())
    }

    fn token(&mut self, has_begun: bool) -> io::Result<Token<'_>> {
        let rest = token_length(self.ahead(CONTEXT)?.iter().take(CONTEXT));
        let passed = if has_begun {
            token_length(self.behind().iter().rev())
        } else {
            0
        };
        Ok(Token {
            text: &self.buffer[self.position - passed..self.position + rest],
            rest,
        })
    }

    /// The number of the current line, from 1.
    pub fn line(&self) -> u64 {
        1 + self.lines_dropped + count_lines(&self.buffer[..self.position])
    }

    #[cold]
    fn fill(&mut self) -> io::Result<()> {
        self.discard_old_text();

        let mut filled = self.end;
        if self.pending_cr {
            self.buffer[filled] = b'\r';
            filled += 1;
        }
        let length = self.source.read(&mut self.buffer[filled..])?;
        filled += length;
        self.is_at_eof = length == 0;
        self.pending_cr = length > 0 && self.buffer[filled - 1] == b'\r';
        self.end += join_crlf(&mut self.buffer[self.end..filled], b'\r');
        if self.pending_cr {
            self.end -= 1;
        }
        if filled == self.buffer.len() && filled < MAX_BUFFER_SIZE {
            self.buffer.resize(2 * filled, 0);
        }
        Ok(())
    }

    fn discard_old_text(&mut self) {
        let dropped = self.position.saturating_sub(CONTEXT);
        self.lines_dropped += count_lines(&self.buffer[..dropped]);
        self.buffer.copy_within(dropped..self.end, 0);
        self.position -= dropped;
        self.end -= dropped;
    }
}

/// Whether both cursors have read a part of a token. A stream that has ended may be right after its last token.
pub fn in_tokens(a: &Cursor<impl Read>, b: &Cursor<impl Read>) -> bool {
    let is_in_token = |previous: Option<u8>| previous.is_some_and(|byte| !is_space(byte));
    is_in_token(a.previous()) && is_in_token(b.previous())
}

/// Returns the two tokens that are being compared.
pub fn tokens<'a>(a: &'a mut Cursor<impl Read>, b: &'a mut Cursor<impl Read>) -> io::Result<(Token<'a>, Token<'a>)> {
    let has_begun = in_tokens(a, b);
    Ok((a.token(has_begun)?, b.token(has_begun)?))
}

fn token_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|&&byte| !is_space(byte)).count()
}

fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}
