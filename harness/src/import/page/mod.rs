//! Reads the samples and limits from a problem's page, which may be HTML, Markdown or plain text.
//!
//! A sample is a code block under a known heading or, in plain text, all the lines between two known headings.
//! If that could be more or less than the sample, the whole page is refused.

mod blocks;
mod heading;
mod html;
mod plain;
mod samples;
mod statement;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow, ensure};

use self::statement::{MEMORY_LABELS, TIME_LABELS, limit};
use crate::base::{Size, Time};

/// The limit on a page's text. HTML tags do not count.
pub const MAX_SIZE: Size = Size::mib(1);
const ADVICE: &str = "use `harness import --clipboard` or import the page's HTML, end the paste at the sample, \
    or enter the sample with `harness add`";

#[derive(Debug)]
pub struct Page {
    /// Empty only for an interactive problem, whose examples are transcripts and not cases.
    pub samples: Vec<Sample>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub is_interactive: bool,
}

#[derive(Debug, PartialEq)]
pub struct Sample {
    pub input: String,
    pub answer: String,
}

pub fn parse(text: &str) -> Result<Page> {
    let (blocks, is_plain) = blocks::split(text);
    let size = blocks::join(&blocks).len() as u64;
    ensure!(size <= MAX_SIZE.0, "a page can have at most {MAX_SIZE} of text");

    let (before, mut after) = samples::split_at_first(&blocks);
    let is_interactive = statement::is_interactive(before);
    let mut samples = Vec::new();
    if !is_interactive {
        (samples, after) = samples::read(after, is_plain).map_err(|error| anyhow!("{error:#}\n{ADVICE}"))?;
    }
    // Some judges show the limits in a sidebar, which is copied last.
    let statement = [before, after].concat();
    Ok(Page {
        samples,
        time_limit: limit(&statement, TIME_LABELS),
        memory_limit: limit(&statement, MEMORY_LABELS),
        input_file: statement::file_name(&statement, "input|ввод"),
        output_file: statement::file_name(&statement, "output|вывод"),
        is_interactive,
    })
}

/// Whether text that was pasted as a case's input is clearly a page. `parse` may still refuse it.
pub fn looks_like_page(text: &str) -> bool {
    let (blocks, _) = blocks::split(text);
    let (before, after) = samples::split_at_first(&blocks);
    // A list of words can contain any heading, but it usually starts with a count or is in lower case.
    let starts_with_data = text.starts_with(|c: char| c.is_numeric() || c.is_lowercase());
    let has_examples = !after.is_empty() || statement::is_interactive(before);
    has_examples && (!starts_with_data || limit::<Time>(before, TIME_LABELS).is_some())
}
