//! Puts smaller inputs to the test, and keeps the last that failed.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use crate::shape::Shape;

/// What only the problem's programs can tell.
pub trait Oracle {
    /// Whether the input may be valid, and the solution fails on it as on the original.
    fn still_fails(&mut self, input: &str) -> Result<bool>;

    fn is_out_of_time(&self) -> bool;
}

pub struct Candidates<'a> {
    pub oracle: &'a mut dyn Oracle,
    pub best: String,
    /// What does not fit it is not put to the oracle.
    filter: Option<&'a Shape>,
    tried: HashSet<u128>,
}

impl<'a> Candidates<'a> {
    pub fn new(original: &str, filter: Option<&'a Shape>, oracle: &'a mut dyn Oracle) -> Self {
        Self {
            oracle,
            best: original.into(),
            filter,
            tried: HashSet::from([xxh3_128(original.as_bytes())]),
        }
    }

    /// Whether `candidate` is the best from now on.
    pub fn accept(&mut self, candidate: String) -> Result<bool> {
        let is_new = self.tried.insert(xxh3_128(candidate.as_bytes()));
        if !is_new || candidate.trim().is_empty() || self.oracle.is_out_of_time() {
            return Ok(false);
        }
        let fails = self.filter.is_none_or(|shape| shape.fits(&candidate)) && self.oracle.still_fails(&candidate)?;
        if fails {
            self.best = candidate;
        }
        Ok(fails)
    }

    /// Offers `remove` halves of `count` items, then quarters and so on, but never all that are left.
    /// It says whether the items are gone.
    pub fn remove_runs(
        &mut self,
        mut count: usize,
        mut remove: impl FnMut(&mut Self, Range<usize>) -> Result<bool>,
    ) -> Result<()> {
        let mut length = count;
        while length > 1 {
            length = length.min(count).div_ceil(2);
            // From the end, so that a removal moves none of the items that are still to be offered.
            let mut end = count;
            while end > 0 && !self.oracle.is_out_of_time() {
                let run = end.saturating_sub(length)..end;
                end = run.start;
                if run.len() < count && remove(self, run.clone())? {
                    count -= run.len();
                }
            }
        }
        Ok(())
    }

    /// Removes what it can from `items`. `write` makes an input of those that are left.
    pub fn thin_out<T: Clone>(&mut self, items: &mut Vec<T>, write: impl Fn(&[T]) -> String) -> Result<()> {
        self.remove_runs(items.len(), |candidates, run| {
            let fewer = [&items[..run.start], &items[run.end..]].concat();
            let is_accepted = candidates.accept(write(&fewer))?;
            if is_accepted {
                *items = fewer;
            }
            Ok(is_accepted)
        })
    }
}
