//! How far a number in an output may be from the answer's.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// Longer tokens are compared as text. A cursor sees further than this, so it never cuts off a number.
const MAX_NUMBER_LENGTH: usize = 1024;

/// A number passes when it is within either of the two errors.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Tolerance {
    absolute: f64,
    /// A fraction of the number in the answer.
    relative: f64,
    /// Whether two integers must be equal, since they are likely to be counts.
    exact_integers: bool,
}

impl Tolerance {
    /// The tolerance of `--tolerance`.
    pub const fn new(error: f64) -> Self {
        Self {
            absolute: error,
            relative: error,
            exact_integers: true,
        }
    }

    /// The tolerance of Kattis's default validator, which also applies to integers. Either error may be 0.
    pub const fn of_package(absolute: f64, relative: f64) -> Self {
        Self {
            absolute,
            relative,
            exact_integers: false,
        }
    }

    pub(super) fn accepts(self, got: &[u8], expected: &[u8]) -> bool {
        if got.len().max(expected.len()) > MAX_NUMBER_LENGTH {
            return false;
        }
        if self.exact_integers
            && let (Some(got), Some(expected)) = (parse_integer(got), parse_integer(expected))
        {
            return got == expected;
        }
        let (Some(got), Some(expected)) = (parse_finite(got), parse_finite(expected)) else {
            return false;
        };
        let allowed = self.absolute.max(self.relative * expected.abs());
        // In binary, 0.4 - 0.3 is a little over 0.1. The slack covers only that rounding.
        let rounding = f64::EPSILON * expected.abs().max(got.abs());
        let slack = rounding.min(allowed / 1024.0);
        (got - expected).abs() - slack <= allowed
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // From 1 up, an output of 0 would pass for every answer: 1e6 is a typo for 1e-6.
        match text.trim().parse() {
            Ok(error @ 0.0..1.0) => Ok(Self::new(error)),
            _ => Err("expected a number from 0 to below 1, such as 1e-6".into()),
        }
    }
}

/// A settings table holds a number, or the two errors of a package's tolerance.
impl TryFrom<toml::Value> for Tolerance {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let error = |kind| value.get(kind)?.as_float();
        match (error("absolute"), error("relative"), value.as_str()) {
            (Some(absolute), Some(relative), _) => Ok(Self::of_package(absolute, relative)),
            (_, _, Some(text)) => text.parse(),
            _ => value.to_string().parse(),
        }
    }
}

/// This is for `--tolerance`. A package writes its two errors itself.
impl Serialize for Tolerance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { absolute, relative, .. } = *self;
        if absolute == relative {
            write!(f, "{absolute:e}")
        } else if relative == 0.0 {
            write!(f, "{absolute:e} absolute")
        } else if absolute == 0.0 {
            write!(f, "{relative:e} relative")
        } else {
            write!(f, "{absolute:e} absolute or {relative:e} relative")
        }
    }
}

/// Returns whether an integer of any length is negative, and its digits without leading zeros. Zero has no digits.
fn parse_integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let mut digits = match token {
        [b'-' | b'+', digits @ ..] => digits,
        digits => digits,
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    while let [b'0', rest @ ..] = digits {
        digits = rest;
    }
    Some((token.starts_with(b"-") && !digits.is_empty(), digits))
}

fn parse_finite(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}
