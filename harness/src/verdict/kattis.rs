//! Kattis's protocol for checkers and interactors, which report by their status and by files in a feedback folder.

use std::fs::File;
use std::io;
use std::path::Path;

use super::decision::{Decision, in_range};
use crate::base::{Log, Size, files};
use crate::problem::cases::{CaseOptions, ScoreRule};

pub const ACCEPTED: i32 = 42;
const WRONG: i32 = 43;
/// A checker asks for another pass by writing this file.
pub const NEXT_INPUT: &str = "nextpass.in";
const MESSAGE_KEPT_AT_EACH_END: usize = 4096;

/// An error is the text for `Decision::Invalid`.
pub fn decision(status: i32, feedback: &Path, options: &CaseOptions) -> Result<Decision, String> {
    let next_input = feedback.join(NEXT_INPUT).symlink_metadata().ok();
    match (status, next_input) {
        (ACCEPTED, None) => score(feedback, options),
        (WRONG, None) => Ok(Decision::Wrong),
        (_, None) => Err(format!("exited with {status}, where Kattis wants 42 or 43")),
        // Only the last pass is scored.
        (ACCEPTED, Some(input)) if input.is_file() => Ok(Decision::Accepted),
        (ACCEPTED, Some(_)) => Err(format!("left a {NEXT_INPUT} that is not a regular file")),
        (_, Some(_)) => Err(format!("wrote {NEXT_INPUT} but exited with {status}, not 42")),
    }
}

fn score(feedback: &Path, options: &CaseOptions) -> Result<Decision, String> {
    let multiplier = number(feedback, "score_multiplier.txt")?;
    let points = number(feedback, "score.txt")?;
    if let Some(multiplier) = multiplier {
        if points.is_some() {
            return Err("wrote both score.txt and score_multiplier.txt".into());
        }
        if options.score_rule != ScoreRule::Ignored {
            return in_range(multiplier, 1.0).map(Decision::Fraction);
        }
    }
    let maximum = options.points.filter(|&maximum| maximum > 0.0);
    Ok(match (points, maximum, options.score_rule) {
        (Some(points), Some(maximum), ScoreRule::Bounded) => Decision::Points(in_range(points, maximum)?),
        (Some(points), Some(_), _) => Decision::Points(points),
        (Some(points), None, _) => Decision::AcceptedWith(points),
        (None, Some(maximum), ScoreRule::Otherwise(points)) if points < maximum => Decision::Points(points),
        (None, _, _) => Decision::Accepted,
    })
}

fn number(feedback: &Path, name: &str) -> Result<Option<f64>, String> {
    let path = feedback.join(name);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let bytes = files::read(&path, Size::kib(4)).unwrap_or_default();
    match String::from_utf8_lossy(&bytes).trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Some(number)),
        _ => Err(format!("wrote a {name} that is not one number")),
    }
}

/// Returns `judgemessage.txt`, or the start and the end of a long one. It is empty if there is no such file.
pub fn message(feedback: &Path) -> Vec<u8> {
    let path = feedback.join("judgemessage.txt");
    let mut log = Log::keeping(MESSAGE_KEPT_AT_EACH_END);
    if path.is_file()
        && let Ok(mut file) = File::open(path)
    {
        let _ = io::copy(&mut file, &mut log);
    }
    log.finish()
}
