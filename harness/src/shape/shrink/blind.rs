//! Changes that know nothing of the format. A validator or a shape turns most of them down.

use std::iter;
use std::ops::Range;

use anyhow::Result;

use super::candidates::Candidates;

/// How many numbers of the first line are tried as the number of rows.
const MAX_COUNTS: usize = 4;

pub fn remove_lines(candidates: &mut Candidates) -> Result<()> {
    let text = candidates.best.clone();
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    candidates.thin_out(&mut lines, |lines| lines.concat())?;

    // Any number on the first line may count the rows, and must then go down with them.
    for index in 0..MAX_COUNTS {
        let text = candidates.best.clone();
        let (header, body) = text.split_at(text.find('\n').map_or(0, |end| end + 1));
        let Some((span, count)) = counts_in(header).nth(index) else {
            break;
        };
        let mut rows: Vec<&str> = body.split_inclusive('\n').collect();
        let original = rows.len();
        candidates.thin_out(&mut rows, |rows| {
            with_count(header, &span, count.saturating_sub(original - rows.len())) + &rows.concat()
        })?;
    }
    Ok(())
}

/// The tokens that could be a number of rows or values, each with its place.
fn counts_in(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    let spans = iter::successors(next_token(text, 0), |span| next_token(text, span.end));
    spans.filter_map(|span| Some((span.clone(), text[span].parse().ok()?)))
}

fn with_count(text: &str, span: &Range<usize>, count: usize) -> String {
    format!("{}{count}{}", &text[..span.start], &text[span.end..])
}

pub fn remove_tokens(candidates: &mut Candidates) -> Result<()> {
    let line_count = candidates.best.lines().count();
    for position in 0..line_count {
        if candidates.oracle.is_out_of_time() {
            break;
        }
        let text = candidates.best.clone();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let (before, after) = (lines[..position].concat(), lines[position + 1..].concat());
        let mut tokens: Vec<&str> = lines[position].split_ascii_whitespace().collect();
        let write = |before: &str, tokens: &[&str]| format!("{before}{}\n{after}", tokens.join(" "));
        // If an earlier number equals the length of the line, it is probably its count.
        if let Some((span, _)) = counts_in(&before).filter(|(_, count)| *count == tokens.len()).last() {
            candidates.thin_out(&mut tokens, |tokens| {
                write(&with_count(&before, &span, tokens.len()), tokens)
            })?;
        }
        if candidates.best == text {
            candidates.thin_out(&mut tokens, |tokens| write(&before, tokens))?;
        }
    }
    Ok(())
}

/// Brings numbers nearer to 0, and takes letters out of words.
pub fn lower_values(candidates: &mut Candidates) -> Result<()> {
    let mut start = 0;
    while let Some(span) = next_token(&candidates.best, start)
        && !candidates.oracle.is_out_of_time()
    {
        let text = candidates.best.clone();
        let before = &text[..span.start];
        let after = &text[span.end..];
        let token = &text[span];
        let with = |token: &str| format!("{before}{token}{after}");
        match token.parse::<i64>() {
            Ok(number) if number.to_string() == token => lower(candidates, number, with)?,
            _ => {
                let mut letters: Vec<char> = token.chars().collect();
                candidates.thin_out(&mut letters, |letters| with(&String::from_iter(letters)))?;
            }
        }
        start = candidates.best.len() - after.len();
    }
    Ok(())
}

fn next_token(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(|c: char| !c.is_ascii_whitespace())?;
    let length = text[start..].find(|c: char| c.is_ascii_whitespace());
    Some(start..length.map_or(text.len(), |length| start + length))
}

/// Tries the smallest values, where most searches end, and then bisects.
fn lower(candidates: &mut Candidates, number: i64, with: impl Fn(&str) -> String) -> Result<()> {
    const SMALL: u64 = 3;
    let mut accept = |size: u64| {
        let sign = if number < 0 && size > 0 { "-" } else { "" };
        candidates.accept(with(&format!("{sign}{size}")))
    };
    let mut failing = number.unsigned_abs();
    for size in 0..failing.min(SMALL + 1) {
        if accept(size)? {
            return Ok(());
        }
    }
    let mut passing = SMALL;
    while passing + 1 < failing {
        let middle = passing.midpoint(failing);
        if accept(middle)? {
            failing = middle;
        } else {
            passing = middle;
        }
    }
    Ok(())
}
