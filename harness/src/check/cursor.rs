//! A position in a stream, with a little of the text around it. CRLF reads as LF.

use std::io::{self, Read};

use memchr::memchr_iter;

use crate::base::decode::join_crlf;

/// How far a cursor can see behind and ahead, however the stream was cut into chunks.
pub const REACH: usize = 2048;
/// Small cases are the common ones, so the buffer starts small and grows up to this.
const LARGEST_BUFFER: usize = 256 * 1024;

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The token around a position, cut off at `REACH` on either side.
pub struct Word<'a> {
    pub text: &'a [u8],
    /// How much of it lies ahead.
    pub rest: usize,
}

pub struct Cursor<R> {
    source: R,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    /// The last byte read was a CR, kept back until it is known whether an LF follows.
    pending_cr: bool,
    exhausted: bool,
    lines_dropped: u64,
}

impl<R: Read> Cursor<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: vec![0; 4 * REACH],
            at: 0,
            end: 0,
            pending_cr: false,
            exhausted: false,
            lines_dropped: 0,
        }
    }

    /// At least `wanted` bytes, up to `REACH`, unless the stream ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.end - self.at < wanted && !self.exhausted {
            self.fill()?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    pub fn behind(&self) -> &[u8] {
        &self.buffer[self.at.saturating_sub(REACH)..self.at]
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    pub fn previous(&self) -> Option<u8> {
        self.behind().last().copied()
    }

    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// Returns how many bytes it skipped.
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> io::Result<u64> {
        let mut skipped = 0;
        while self.peek()?.is_some_and(&skip) {
            self.at += 1;
            skipped += 1;
        }
        Ok(skipped)
    }

    fn token(&mut self, begun: bool) -> io::Result<Word<'_>> {
        let rest = token_length(self.ahead(REACH)?.iter().take(REACH));
        let passed = if begun {
            token_length(self.behind().iter().rev())
        } else {
            0
        };
        Ok(Word {
            text: &self.buffer[self.at - passed..self.at + rest],
            rest,
        })
    }

    /// Counted from 1.
    pub fn line(&self) -> u64 {
        1 + self.lines_dropped + count_lines(&self.buffer[..self.at])
    }

    #[cold]
    fn fill(&mut self) -> io::Result<()> {
        self.drop_what_is_out_of_reach();

        let mut filled = self.end;
        if self.pending_cr {
            self.buffer[filled] = b'\r';
            filled += 1;
        }
        let length = self.source.read(&mut self.buffer[filled..])?;
        filled += length;
        self.exhausted = length == 0;
        self.pending_cr = length > 0 && self.buffer[filled - 1] == b'\r';
        self.end += join_crlf(&mut self.buffer[self.end..filled], b'\r');
        if self.pending_cr {
            self.end -= 1;
        }
        if filled == self.buffer.len() && filled < LARGEST_BUFFER {
            self.buffer.resize(2 * filled, 0);
        }
        Ok(())
    }

    fn drop_what_is_out_of_reach(&mut self) {
        let dropped = self.at.saturating_sub(REACH);
        self.lines_dropped += count_lines(&self.buffer[..dropped]);
        self.buffer.copy_within(dropped..self.end, 0);
        self.at -= dropped;
        self.end -= dropped;
    }
}

/// Whether both are inside tokens. One that has ended may stand right after its last token.
pub fn in_tokens(a: &Cursor<impl Read>, b: &Cursor<impl Read>) -> bool {
    let is_in_token = |previous: Option<u8>| previous.is_some_and(|byte| !is_space(byte));
    is_in_token(a.previous()) && is_in_token(b.previous())
}

/// The tokens that the two are comparing.
pub fn tokens<'a>(a: &'a mut Cursor<impl Read>, b: &'a mut Cursor<impl Read>) -> io::Result<(Word<'a>, Word<'a>)> {
    let begun = in_tokens(a, b);
    Ok((a.token(begun)?, b.token(begun)?))
}

fn token_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|&&byte| !is_space(byte)).count()
}

fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}
