//! The order of cases, and the choice of some by name.

use anyhow::{Result, bail};

use super::Case;
use crate::base::text;

/// For each case, whether some text picks it: the case of that name, or else those whose name contains it.
pub fn picked(cases: &[Case], texts: &[String]) -> Result<Vec<bool>> {
    let mut is_picked = vec![false; cases.len()];
    for wanted in texts {
        let mut found = positions(cases, |name| name == wanted);
        if found.is_empty() {
            found = positions(cases, |name| name.contains(wanted));
        }
        if found.is_empty() {
            let names = cases.iter().map(|case| case.name.as_str());
            let nearest = text::escape(text::nearest(wanted, names).unwrap_or_default());
            bail!("no case matches `{}`; the nearest is `{nearest}`", text::escape(wanted));
        }
        for index in found {
            is_picked[index] = true;
        }
    }
    Ok(is_picked)
}

fn positions(cases: &[Case], matches: impl Fn(&str) -> bool) -> Vec<usize> {
    let mut found = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        // The report spells out odd characters, and what it shows can be typed back.
        if matches(&case.name) || matches(&text::escape(&case.name)) {
            found.push(index);
        }
    }
    found
}

/// Sorts 2 before 10: each number is preceded by its length, less any leading zeros.
pub fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    let are_digits = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
    for run in name.as_bytes().chunk_by(are_digits) {
        match run[0] {
            b'0'..=b'9' => {
                let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
                let digits = &run[zeros..];
                key.push(b'0');
                key.push(u8::try_from(digits.len()).unwrap_or(u8::MAX));
                key.extend(digits);
            }
            // A folder's cases stay together.
            b'/' => key.push(0),
            other => key.push(other.to_ascii_lowercase()),
        }
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_is_natural() {
        let names = "0 1 02 3 10 99999999999999999999999 a/2 a/10 a-1 B c9x c10";
        assert!(names.split(' ').is_sorted_by_key(natural_key));
    }
}
