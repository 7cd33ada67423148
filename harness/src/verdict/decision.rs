//! What a checker or interactor decided, in either protocol, and the verdict that follows from it.

use super::result::{Judgement, Verdict};
use crate::base::Points;

/// Points are printed in decimal, so full marks may be off by this fraction.
const ROUNDING: f64 = 1e-9;

pub enum Decision {
    Accepted,
    /// Accepted, with a score that has no known maximum.
    AcceptedWith(f64),
    /// Points, which pass only if they reach a known maximum.
    Points(f64),
    /// A fraction of the maximum, from 0 to 1.
    Fraction(f64),
    Wrong,
    Presentation,
    /// It reports that it has failed.
    Failed,
    /// It gave no valid decision. The text continues a sentence that starts with "the checker".
    Invalid(String),
}

impl Decision {
    /// `message` is the checker's own, and `maximum` is the case's points, if they are known.
    pub fn judgement(self, role: &str, message: Option<String>, maximum: Option<f64>) -> Judgement {
        let rejection = || message.clone().unwrap_or_else(|| format!("the {role} rejected it"));
        match self {
            Self::Accepted => Verdict::Accepted.because(message.unwrap_or_default()),
            Self::AcceptedWith(points) => scored(true, points, maximum, message),
            Self::Points(points) => {
                // A score of 0 does not show that the output is right, even if the maximum is 0.
                let is_full = maximum.is_some_and(|maximum| points > 0.0 && points >= maximum * (1.0 - ROUNDING));
                scored(is_full, points, maximum, message)
            }
            Self::Fraction(fraction) => {
                let maximum = maximum.unwrap_or(1.0);
                scored(fraction >= 1.0 - ROUNDING, fraction * maximum, Some(maximum), message)
            }
            Self::Wrong => Verdict::WrongAnswer.because(rejection()),
            Self::Presentation => Verdict::Presentation.because(rejection()),
            Self::Failed => {
                let reason = message.as_deref().unwrap_or("it gave no reason");
                Verdict::JudgeError.because(format!("the {role} failed: {reason}"))
            }
            Self::Invalid(what) => Verdict::JudgeError.because(format!("the {role} {what}")),
        }
    }
}

/// Returns `score` if it is from 0 to `maximum`, or else the text for `Decision::Invalid`.
pub fn in_range(score: f64, maximum: f64) -> Result<f64, String> {
    if !(0.0..=maximum * (1.0 + ROUNDING)).contains(&score) {
        return Err(format!("gave a score of {score}, where 0 to {maximum} are possible"));
    }
    Ok(score)
}

fn scored(passes: bool, points: f64, maximum: Option<f64>, message: Option<String>) -> Judgement {
    let earned = Points(points).rounded();
    let score = match maximum {
        Some(maximum) => format!("{earned} of {} points", Points(maximum).rounded()),
        None if passes => format!("{earned} points"),
        None => format!("{earned} points of an unknown maximum"),
    };
    Judgement {
        verdict: if passes {
            Verdict::Accepted
        } else {
            Verdict::WrongAnswer
        },
        message: message.map_or(score.clone(), |message| format!("{score}: {message}")),
        points: Some(points),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_full_marks_pass() {
        for (decision, maximum, code, points) in [
            (Decision::Points(20.0), Some(20.0), "AC", 20.0),
            (Decision::Points(3.3333333333), Some(10.0 / 3.0), "AC", 3.3333333333),
            (Decision::Points(19.999), Some(20.0), "WA", 19.999),
            (Decision::Points(100.0), None, "WA", 100.0),
            (Decision::Points(0.0), Some(0.0), "WA", 0.0),
            (Decision::Fraction(0.5), Some(20.0), "WA", 10.0),
            (Decision::Fraction(1.0), Some(20.0), "AC", 20.0),
        ] {
            let judgement = decision.judgement("checker", None, maximum);
            assert_eq!((judgement.verdict.code(), judgement.points), (code, Some(points)));
        }
    }
}
