//! Makes a failing input smaller without making it invalid: first by `cut`, then by `blind` changes.

mod blind;
mod candidates;
mod cut;

use anyhow::Result;

use self::candidates::Candidates;
pub use self::candidates::Oracle;
use super::Shape;

/// Who says that a smaller input is valid.
#[derive(Clone, Copy)]
pub enum Validity<'a> {
    Shape(&'a Shape),
    /// A validator, inside the oracle. A shape only shows where to cut.
    Validator(Option<&'a Shape>),
}

/// The smallest input found on which the solution still fails.
pub fn shrink(original: &str, validity: Validity, oracle: &mut dyn Oracle) -> Result<String> {
    let (guide, filter) = match validity {
        Validity::Shape(shape) => (Some(shape), Some(shape)),
        Validity::Validator(guide) => (guide, None),
    };
    let mut candidates = Candidates::new(original, filter, oracle);
    loop {
        let before = candidates.best.clone();
        if let Some(shape) = guide {
            cut::all(shape, &mut candidates)?;
        }
        // Cuts cost the fewest runs, so the rest waits until they have found all that they can.
        if candidates.best == before {
            if filter.is_none() {
                blind::remove_lines(&mut candidates)?;
                blind::remove_tokens(&mut candidates)?;
            }
            blind::lower_values(&mut candidates)?;
        }
        if candidates.best == before {
            return Ok(before);
        }
    }
}
