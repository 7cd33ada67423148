//! Looks for an input on which a solution fails, and makes it smaller.

mod programs;
mod search;
mod shrink;
mod shrinking;
mod temporary;

pub use programs::{Generator, Stress, Validator};
pub use search::{Find, Seeds};
pub use shrinking::{Ending, SHRINKING_TIME, Shrunk};
pub use temporary::{TemporaryCase, TemporaryCases};

use crate::judge::CaseResult;

/// A case, and how the solution failed on it.
pub struct Failure {
    pub case: TemporaryCase,
    pub result: CaseResult,
}
