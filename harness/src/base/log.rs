//! Keeps the start and the end of a stream, however long it is.

use std::collections::VecDeque;
use std::io::{self, Write};

pub struct Log {
    /// How many bytes are kept of each end.
    kept: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    has_gap: bool,
}

impl Log {
    pub fn keeping(kept: usize) -> Self {
        Self {
            kept,
            start: Vec::new(),
            end: VecDeque::new(),
            has_gap: false,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let room = self.kept - self.start.len();
        let (early, late) = bytes.split_at(room.min(bytes.len()));
        self.start.extend(early);
        self.end.extend(late);
        let excess = self.end.len().saturating_sub(self.kept);
        self.end.drain(..excess);
        self.has_gap |= excess > 0;
    }

    /// Returns the whole stream, or its start and end with a line `…` between them.
    pub fn finish(mut self) -> Vec<u8> {
        if self.has_gap {
            self.start.pop_if(|last| *last == b'\n');
            self.start.extend("\n…\n".as_bytes());
        }
        self.start.extend(self.end);
        self.start
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
