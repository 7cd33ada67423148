//! What the exit and the feedback folder of a validator mean under Kattis's protocol.

use std::fs::{
    File, {self},
};
use std::io::{
    Read, Seek, SeekFrom, {self},
};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::decision::Decision;
use crate::base::files::cannot;
use crate::base::{Size, files};

pub const ACCEPTED_STATUS: i32 = 42;
pub const WRONG_STATUS: i32 = 43;

/// How much of the start of `judgemessage.txt` is kept, and how much of the end.
const MESSAGE_KEPT: u64 = 4096;

/// `maximum` is the most that the case can score, if that is known.
pub fn decision(status: i32, feedback: &Path, maximum: Option<f64>) -> Decision {
    match status {
        ACCEPTED_STATUS => score(feedback, maximum).unwrap_or_else(Decision::Nonsense),
        _ if wants_another_pass(feedback) => {
            Decision::Nonsense(format!("wrote nextpass.in but exited with {status}, not 42"))
        }
        WRONG_STATUS => Decision::Wrong,
        _ => Decision::Nonsense(format!("exited with {status}, where Kattis wants 42 or 43")),
    }
}

fn score(feedback: &Path, maximum: Option<f64>) -> Result<Decision, String> {
    // Only the last pass is scored.
    if wants_another_pass(feedback) {
        return Ok(Decision::Accepted);
    }
    if let Some(share) = number(feedback, "score_multiplier.txt")? {
        return Ok(Decision::Share(share));
    }
    Ok(match (number(feedback, "score.txt")?, maximum) {
        (None, _) => Decision::Accepted,
        (Some(points), Some(maximum)) if maximum > 0.0 => Decision::Points(points),
        (Some(points), _) => Decision::AcceptedWith(points),
    })
}

fn number(feedback: &Path, name: &str) -> Result<Option<f64>, String> {
    let path = feedback.join(name);
    if !path.exists() {
        return Ok(None);
    }
    let bytes = files::read(&path, Size::kib(4)).unwrap_or_default();
    match String::from_utf8_lossy(&bytes).trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Some(number)),
        _ => Err(format!("wrote a {name} that is not one number")),
    }
}

pub fn wants_another_pass(feedback: &Path) -> bool {
    next_input(feedback).is_file()
}

/// Moves the input of the next pass out of the feedback folder.
pub fn take_next_input(feedback: &Path, to: &Path) -> Result<()> {
    fs::rename(next_input(feedback), to).with_context(cannot("write", to))
}

fn next_input(feedback: &Path) -> PathBuf {
    feedback.join("nextpass.in")
}

/// `judgemessage.txt`, or the start and the end of a long one. Empty if there is none.
pub fn message(feedback: &Path) -> Vec<u8> {
    let path = feedback.join("judgemessage.txt");
    if !path.is_file() {
        return Vec::new();
    }
    read_both_ends(&path).unwrap_or_default()
}

fn read_both_ends(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut text = Vec::new();
    if file.metadata()?.len() > 2 * MESSAGE_KEPT {
        file.by_ref().take(MESSAGE_KEPT).read_to_end(&mut text)?;
        text.extend("\n…\n".as_bytes());
        file.seek(SeekFrom::End(-(MESSAGE_KEPT as i64)))?;
    }
    file.read_to_end(&mut text)?;
    Ok(text)
}

/// Validators log as they go and give their reason last, unless a line plainly announces it.
pub fn headline(lines: &[String]) -> Option<&String> {
    let announces_it = |line: &&String| line.to_lowercase().starts_with("wrong answer ");
    lines.iter().rfind(announces_it).or(lines.last())
}
