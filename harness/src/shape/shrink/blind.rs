//! Changes that know nothing of the format. A validator or a shape turns most of them down.

use std::ops::Range;

use anyhow::Result;

use super::candidates::Candidates;

pub fn remove_lines(candidates: &mut Candidates) -> Result<()> {
    let text = candidates.best.clone();
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    candidates.thin_out(&mut lines, |lines| lines.concat())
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
        candidates.thin_out(&mut tokens, |tokens| format!("{before}{}\n{after}", tokens.join(" ")))?;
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
