//! The end of a conversation between a solution and an interactor.

use std::collections::VecDeque;

const LINES_KEPT: usize = 10;
const LONGEST_LINE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

#[derive(Default)]
pub struct Transcript {
    pub lines: VecDeque<(Speaker, Vec<u8>)>,
    /// How often the speaker changed.
    pub turns: usize,
    is_mid_line: bool,
}

impl Transcript {
    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if self.lines.back().is_some_and(|(last, _)| *last != speaker) {
            (self.turns, self.is_mid_line) = (self.turns + 1, false);
        }
        let skipped = memchr::memrchr_iter(b'\n', bytes).nth(LINES_KEPT).unwrap_or(0);
        for piece in bytes[skipped..].split_inclusive(|&byte| byte == b'\n') {
            if !self.is_mid_line {
                self.lines.push_back((speaker, Vec::new()));
            }
            self.is_mid_line = !piece.ends_with(b"\n");
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(&piece[..piece.len().min(LONGEST_LINE - line.len())]);
            }
        }
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }
}
