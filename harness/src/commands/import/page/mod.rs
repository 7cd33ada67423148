//! Takes the samples and limits from the text of a problem's page, as a browser copies it.

mod explanation;
mod facts;
mod heading;
pub mod html;
mod order;
mod samples;
mod table;
#[cfg(test)]
mod tests;
mod words;

use anyhow::{Result, bail, ensure};

use self::heading::{Kind, Line};
use crate::base::{Size, Time, lookalike};

pub const LARGEST: Size = Size::mib(1);
const MOST_SAMPLES: usize = 100;

#[derive(Debug, PartialEq)]
pub struct Page {
    /// Never empty.
    pub samples: Vec<Sample>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub is_interactive: bool,
    pub warnings: Vec<String>,
}

/// Every line of both texts ends in a newline.
#[derive(Debug, PartialEq)]
pub struct Sample {
    pub input: String,
    pub answer: String,
}

/// Fails, and says why, where the text has no samples or can be read in more than one way.
pub fn parse(text: &str) -> Result<Page> {
    ensure!(
        text.len() as u64 <= LARGEST.0,
        "the text is over {LARGEST}, the limit for a problem's page"
    );
    let text = clean(text);
    let lines = read_lines(&text);
    let starts = samples::starts(&lines);
    let Some(&first) = starts.first() else {
        if facts::is_interactive(&lines) {
            bail!("the text has no samples to save: the problem is interactive");
        }
        bail!("the text has no samples: no line is a heading such as `Sample Input`, or `Input` under `Example`");
    };
    ensure!(
        starts.len() <= MOST_SAMPLES,
        "the text has over {MOST_SAMPLES} samples, the limit for a problem's page"
    );

    let statement = &lines[..first];
    let found = samples::read(&lines, &starts)?;
    // Some pages have their limits in a sidebar, which is copied last.
    let around_samples = [statement, found.rest].concat();
    Ok(Page {
        samples: found.samples,
        time_limit: facts::time_limit(&around_samples),
        memory_limit: facts::memory_limit(&around_samples),
        input_file: facts::input_file(&around_samples),
        output_file: facts::output_file(&around_samples),
        is_interactive: facts::is_interactive(statement),
        warnings: found.doubts,
    })
}

/// Whether text that was given as a test's input is beyond doubt a page instead.
pub fn looks_like_page(text: &str) -> bool {
    if text.len() as u64 > LARGEST.0 {
        return false;
    }
    let text = clean(text);
    let lines = read_lines(&text);
    let Some(&first) = samples::starts(&lines).first() else {
        return false;
    };
    let (statement, rest) = lines.split_at(first);
    if !rest.iter().any(|line| line.is(Kind::Output) || line.is(Kind::Table)) {
        return false;
    }
    if facts::time_limit(&lines).is_some() {
        return true;
    }

    // A list of words or phrases can hold any heading, but it starts with its length, or is in lower case.
    let opening = lines.iter().find(|line| !line.is_blank());
    let opens_with_number = opening.is_some_and(|line| !line.text.contains(char::is_alphabetic));
    let start = &rest[0];
    let is_lower_case = start.text.chars().all(|c| c.is_ascii() && !c.is_ascii_uppercase());
    let describes_input =
        statement.iter().any(|line| line.is(Kind::Input)) && statement.iter().any(|line| words::is_sentence(line.text));
    let has_data = rest.iter().any(|line| line.heading.is_none());
    // Commands such as `INPUT 1` are numbered too.
    let is_unmistakable = start
        .heading
        .is_some_and(|heading| heading.says_sample || heading.has_button);
    let is_labelled = is_unmistakable || !start.text.is_ascii() || describes_input;
    !opens_with_number && !is_lower_case && has_data && is_labelled
}

fn read_lines(text: &str) -> Vec<Line<'_>> {
    let lines = text.lines().filter(|line| !is_running_head(line)).map(Line::new);
    order::in_pairs(lines.collect())
}

/// UVa's PDFs repeat this on each page, so it can fall inside a sample.
fn is_running_head(line: &str) -> bool {
    line.trim_start().starts_with("Universidad de Valladolid OJ:")
}

/// Replaces what a page uses for its looks with what a judge's file would hold.
fn clean(text: &str) -> String {
    const PAGE_BREAK_AND_JOINERS: [char; 3] = ['\u{c}', '\u{200c}', '\u{200d}'];
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // HDU parts its sections with a line of one no-break space.
    let text = text.replace("\n\u{a0}\n", "\n\n");
    lookalike::replace_all(&text).replace(PAGE_BREAK_AND_JOINERS, "")
}
