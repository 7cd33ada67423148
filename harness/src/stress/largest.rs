//! Makes the largest inputs that a shape allows.

use std::collections::HashSet;
use std::mem;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use super::Stress;
use crate::problem::cases::TemporaryCase;
use crate::shape::{Extreme, Shape};

impl Stress<'_> {
    /// Returns one case for each kind of largest input, without duplicates. They test only the limits.
    pub fn largest_cases(&self, shape: &Shape, seed: u64) -> Result<Vec<TemporaryCase>> {
        // This is usually the largest of them, so a shape that is over the size limit fails at once.
        let mut most_tests = shape.largest(Extreme::MostTests, seed)?;
        let mut digests = HashSet::new();
        let mut cases = Vec::new();
        for (extreme, name) in Extreme::ALL {
            let input = match extreme {
                Extreme::MostTests => mem::take(&mut most_tests),
                _ => shape.largest(extreme, seed)?,
            };
            if digests.insert(xxh3_128(&input)) {
                let mut case = self.cases.with_input(name, input.as_slice())?;
                case.limits_only = true;
                cases.push(case);
            }
        }
        Ok(cases)
    }
}
