//! What is kept of a case to show the user, and for how many cases, so that memory stays bounded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use parking_lot::Mutex;

use super::{Culprit, Speaker, Standing};
use crate::base::{Log, Size};
use crate::check::Difference;
use crate::problem::{Case, CaseFile};

/// How many failures a report shows in full.
pub const DETAILED: usize = 3;
const MOST_FAILURES_KEPT: usize = 10_000;
const SHORT_PREVIEW: usize = 4 * 1024;
const LONG_PREVIEW: usize = 64 * 1024;

/// Which cases come with their evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The first `DETAILED` of each standing. Of a pass, only one that wrote to stderr has any.
    FirstFailures,
    /// Up to 10,000, with less of each one's stderr.
    EveryFailure,
    /// Every case while it is observed, with longer previews. Afterwards, as `FirstFailures`.
    Everything,
}

impl Keep {
    /// How far work may run ahead of a slow case, while its results wait for their turn.
    pub(super) fn longest_lead(self) -> usize {
        match self {
            Self::FirstFailures | Self::EveryFailure => usize::MAX,
            Self::Everything => 200,
        }
    }

    fn preview_length(self) -> usize {
        match self {
            Self::FirstFailures | Self::EveryFailure => SHORT_PREVIEW,
            Self::Everything => LONG_PREVIEW,
        }
    }
}

/// The earliest cases of each standing, whatever the order in which they finish.
pub(super) struct Quota {
    keep: Keep,
    earliest: Mutex<BTreeMap<Standing, BTreeSet<usize>>>,
}

impl Quota {
    pub fn new(keep: Keep) -> Self {
        Self {
            keep,
            earliest: Mutex::default(),
        }
    }

    /// Whether the case is among the earliest so far. Once all before it are in, that is final.
    pub fn admits(&self, index: usize, standing: Standing) -> bool {
        let room = if self.keep == Keep::EveryFailure && standing != Standing::Passed {
            MOST_FAILURES_KEPT
        } else {
            DETAILED
        };
        let mut earliest = self.earliest.lock();
        let admitted = earliest.entry(standing).or_default();
        admitted.insert(index);
        if admitted.len() > room {
            admitted.pop_last();
        }
        admitted.contains(&index)
    }
}

/// The start of a stream, and its whole size.
#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub head: Vec<u8>,
    pub size: u64,
}

impl Preview {
    fn of_file(file: &CaseFile, most: usize) -> Result<Self> {
        let mut head = file.read(Size(most as u64))?;
        head.shrink_to_fit();
        let length = head.len() as u64;
        let size = if head.len() < most {
            length
        } else {
            file.size().0.max(length)
        };
        Ok(Self { head, size })
    }

    pub(super) fn of_output(file: &CaseFile) -> Result<Self> {
        Self::of_file(file, LONG_PREVIEW)
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        let room = LONG_PREVIEW - self.head.len();
        self.head.extend(&bytes[..bytes.len().min(room)]);
        self.size += bytes.len() as u64;
    }
}

#[derive(Debug, Default)]
pub struct Evidence {
    pub input: Preview,
    pub output: Preview,
    pub answer: Option<Preview>,
    pub stderr: Vec<u8>,
    pub difference: Option<Difference>,
    pub culprit: Option<Culprit>,
    /// All that the checker or interactor had to say.
    pub referee: Vec<u8>,
    /// The last lines that the solution and the interactor sent each other.
    pub conversation: Option<Vec<(Speaker, Vec<u8>)>>,
}

impl Evidence {
    /// Adds what costs something to get, and cuts the rest down. Of a pass, only its stderr is of interest.
    pub(super) fn complete(
        mut self: Box<Self>,
        case: &Case,
        standing: Standing,
        keep: Keep,
    ) -> Result<Option<Box<Self>>> {
        let length = keep.preview_length();
        if standing != Standing::Passed || keep == Keep::Everything {
            self.input = Preview::of_file(&case.input, length)?;
            self.answer = case
                .answer
                .as_ref()
                .map(|answer| Preview::of_file(answer, length))
                .transpose()?;
        } else if self.stderr.is_empty() {
            return Ok(None);
        }
        self.output.head.truncate(length);
        self.output.head.shrink_to_fit();
        if keep == Keep::EveryFailure {
            for whole in [&mut self.stderr, &mut self.referee] {
                let mut ends = Log::keeping(SHORT_PREVIEW);
                ends.push(whole);
                *whole = ends.finish();
            }
        }
        Ok(Some(self))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn the_earliest_are_admitted_in_any_order_of_finishing(order in Just(Vec::from_iter(0..12)).prop_shuffle()) {
            let quota = Quota::new(Keep::FirstFailures);
            for index in order {
                prop_assert!(quota.admits(index, Standing::Fault) || index >= DETAILED);
            }
            for index in 0..12 {
                prop_assert_eq!(quota.admits(index, Standing::Fault), index < DETAILED);
            }
        }
    }

    #[test]
    fn failures_behind_a_slow_first_case_are_turned_away_at_once() {
        let quota = Quota::new(Keep::FirstFailures);
        let admitted = (1..6000).filter(|&index| quota.admits(index, Standing::Fault));
        assert_eq!(admitted.count(), DETAILED);
    }
}
