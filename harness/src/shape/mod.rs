//! Makes a failing input smaller without making it invalid.
//!
//! The generator's other inputs show the format (`infer`), which numbers name things (`survey`), and which rules
//! all of them keep (`habits`). A cut takes out whole tests, or things that a number counts (`cut`).

mod blind;
mod candidates;
mod cut;
mod field;
mod flow;
mod format;
mod graph;
mod habits;
mod infer;
mod model;
mod survey;
#[cfg(test)]
mod tests;

use anyhow::Result;

use self::candidates::Candidates;
pub use self::candidates::Oracle;
use self::model::Model;

/// Who says that a smaller input is valid.
#[derive(Clone, Copy, PartialEq)]
pub enum Validity {
    /// A validator, inside the oracle.
    Checked,
    /// Nobody: it must be like the generator's inputs.
    Guessed,
}

/// The smallest input found on which the solution still fails. `others` are more inputs of the same generator.
pub fn shrink(original: &str, others: &[String], validity: Validity, oracle: &mut dyn Oracle) -> Result<String> {
    let mut candidates = Candidates::new(original, oracle);
    let model = Model::learn(original, others, validity, candidates.oracle)?;
    loop {
        let before = candidates.best.clone();
        if let Some(model) = &model {
            model.cut(&mut candidates)?;
        }
        // Cuts cost the fewest runs, so the rest waits until they have found all that they can.
        if validity == Validity::Checked && candidates.best == before {
            blind::remove_lines(&mut candidates)?;
            blind::remove_tokens(&mut candidates)?;
            blind::lower_values(&mut candidates)?;
        }
        if candidates.best == before {
            return Ok(before);
        }
    }
}
