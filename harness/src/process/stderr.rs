//! Collects a program's stderr in bounded memory, and searches all of it for patterns.

use std::io::Read;

use crate::base::{Log, text};

const KEPT_AT_EACH_END: usize = 32 * 1024;

pub struct StderrLog {
    pub log: Log,
    pub size: u64,
    pub found: Vec<String>,
    not_found: Vec<String>,
    /// The latest bytes, in which a pattern may have begun.
    window: Vec<u8>,
}

impl StderrLog {
    pub fn new(patterns: &[String]) -> Self {
        Self {
            log: Log::keeping(KEPT_AT_EACH_END),
            size: 0,
            found: Vec::new(),
            not_found: patterns.to_vec(),
            window: Vec::new(),
        }
    }

    /// Reads once, and returns whether there may be more.
    pub fn read_from(&mut self, mut stream: impl Read) -> bool {
        let mut buffer = [0; 16 * 1024];
        let length = stream.read(&mut buffer).unwrap_or(0);
        self.log.push(&buffer[..length]);
        self.size += length as u64;
        self.window.extend(&buffer[..length]);
        let found = self.not_found.extract_if(.., |it| text::contains(&self.window, it));
        self.found.extend(found);
        let longest = self.not_found.iter().map(String::len).max().unwrap_or(0);
        self.window.drain(..self.window.len().saturating_sub(longest));
        length > 0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn log_of(text: &[u8], chunk_size: usize, patterns: &[String]) -> (Vec<u8>, Vec<String>) {
        let mut log = StderrLog::new(patterns);
        for chunk in text.chunks(chunk_size) {
            log.read_from(chunk);
        }
        (log.log.finish(), log.found)
    }

    #[test]
    fn a_log_is_whole_up_to_64_kib_and_then_loses_its_middle() {
        let whole = "1234567\n".repeat(8192);
        assert_eq!(log_of(whole.as_bytes(), 1000, &[]).0, whole.as_bytes());

        let (start, end) = whole.split_at(KEPT_AT_EACH_END);
        let longer = format!("{start}{}{end}", "lost\n".repeat(50_000));
        assert_eq!(
            log_of(longer.as_bytes(), 1000, &[]).0,
            format!("{start}…\n{end}").as_bytes()
        );
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn a_pattern_is_found_however_the_stream_is_cut(text in "[ab]{0,60}", pattern in "[ab]{1,7}", chunk_size in 1..9usize) {
            let (_, found) = log_of(text.as_bytes(), chunk_size, std::slice::from_ref(&pattern));
            prop_assert_eq!(found.contains(&pattern), text.contains(&pattern));
        }
    }
}
