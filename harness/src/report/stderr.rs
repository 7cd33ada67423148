//! A solution's stderr. Debug macros print in colour, which is kept; every other control is spelled out.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::text;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1B\[[0-9;]*m").expect("the pattern is valid"));
const RESET: &str = "\x1B[0m";

pub fn plain_lines(stderr: &[u8]) -> Vec<String> {
    text::log_lines(COLOUR.replace_all(&text::lossless(stderr), "").as_bytes())
}

/// Gives those of `lines` that are whole lines of `stderr` their colours back.
pub fn recolour(lines: Vec<String>, stderr: &[u8]) -> Vec<String> {
    let mut painted = HashMap::new();
    for line in text::lossless(stderr)
        .replace('\t', "    ")
        .lines()
        .filter(|line| COLOUR.is_match(line))
    {
        let pieces = Vec::from_iter(COLOUR.split(line).map(text::escape));
        let colours = COLOUR.find_iter(line).map(|colour| colour.as_str()).chain([RESET]);
        let coloured: String = pieces
            .iter()
            .zip(colours)
            .flat_map(|(piece, colour)| [piece, colour])
            .collect();
        painted.insert(pieces.concat().trim_end().to_owned(), coloured);
    }
    let repaint = |line: String| painted.get(line.trim_end()).cloned().unwrap_or(line);
    lines.into_iter().map(repaint).collect()
}
