//! What the exit and the feedback folder of a validator mean under Kattis's protocol.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::Result;

use super::referee::{CheckerDir, Decision, ROUNDING};
use crate::base::{Log, Size, files};
use crate::problem::cases::ScoreRule;

pub const ACCEPTED_STATUS: i32 = 42;
pub const WRONG_STATUS: i32 = 43;
/// How much of each end of `judgemessage.txt` is kept.
const MESSAGE_KEPT: usize = 4096;

pub fn decision(status: i32, dir: &CheckerDir) -> Decision {
    match (status, next_input(dir).is_file()) {
        (ACCEPTED_STATUS, false) => score(dir).unwrap_or_else(Decision::Nonsense),
        // Only the last pass is scored.
        (ACCEPTED_STATUS, true) => Decision::Accepted,
        (_, true) => Decision::Nonsense(format!("wrote nextpass.in but exited with {status}, not 42")),
        (WRONG_STATUS, false) => Decision::Wrong,
        (_, false) => Decision::Nonsense(format!("exited with {status}, where Kattis wants 42 or 43")),
    }
}

fn score(dir: &CheckerDir) -> Result<Decision, String> {
    let rule = dir.options.score_rule;
    let maximum = dir.options.points.filter(|&points| points > 0.0);
    let bounded = |score: f64, most: f64| {
        if rule == ScoreRule::Bounded && !(0.0..=most * (1.0 + ROUNDING)).contains(&score) {
            return Err(format!("gave a score of {score}, where 0 to {most} are possible"));
        }
        Ok(score)
    };
    if let Some(share) = number(dir, "score_multiplier.txt")?
        && rule != ScoreRule::Ignored
    {
        return bounded(share, 1.0).map(Decision::Share);
    }
    Ok(match (number(dir, "score.txt")?, maximum, rule) {
        (Some(points), Some(maximum), _) => Decision::Points(bounded(points, maximum)?),
        (Some(points), None, _) => Decision::AcceptedWith(points),
        (None, Some(maximum), ScoreRule::Otherwise(points)) if points < maximum => Decision::Points(points),
        (None, _, _) => Decision::Accepted,
    })
}

fn number(dir: &CheckerDir, name: &str) -> Result<Option<f64>, String> {
    let path = dir.feedback().join(name);
    if !path.exists() {
        return Ok(None);
    }
    let bytes = files::read(&path, Size::kib(4)).unwrap_or_default();
    match String::from_utf8_lossy(&bytes).trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Some(number)),
        _ => Err(format!("wrote a {name} that is not one number")),
    }
}

/// A validator asks for another pass by writing this file.
pub fn next_input(dir: &CheckerDir) -> PathBuf {
    dir.feedback().join("nextpass.in")
}

/// `judgemessage.txt`, or the start and the end of a long one. Empty if there is none.
pub fn message(dir: &CheckerDir) -> Vec<u8> {
    let path = dir.feedback().join("judgemessage.txt");
    let mut log = Log::keeping(MESSAGE_KEPT);
    if path.is_file()
        && let Ok(mut file) = File::open(path)
    {
        let _ = io::copy(&mut file, &mut log);
    }
    log.finish()
}
