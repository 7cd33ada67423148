//! A program's output, which ends, with the program, once it is over the limit.

use std::io::{
    Read, {self},
};

use super::Preview;
use crate::base::{Size, files};
use crate::process::{Outcome, Process};

pub struct Output<'a> {
    process: Process<'a>,
    seen: Preview,
    limit: Size,
    has_ended: bool,
}

impl<'a> Output<'a> {
    pub fn new(process: Process<'a>, limit: Size) -> Self {
        Self {
            process,
            seen: Preview::default(),
            limit,
            has_ended: false,
        }
    }

    /// Reads the rest, since a later crash or flood outranks an early wrong answer.
    pub fn finish(mut self) -> io::Result<(Outcome, Preview)> {
        if !self.has_ended {
            let mut buffer = vec![0; files::CHUNK];
            while self.read(&mut buffer)? > 0 {}
        }
        Ok((self.process.wait()?, self.seen))
    }
}

impl Read for Output<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || buffer.is_empty() {
            return Ok(0);
        }
        let length = self.process.read(buffer)?;
        self.seen.push(&buffer[..length]);
        self.has_ended = length == 0;
        if Size(self.seen.size) > self.limit {
            self.has_ended = true;
            self.process.stop();
        }
        Ok(length)
    }
}
