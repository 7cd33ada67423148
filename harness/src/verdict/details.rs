//! What is kept of a case to show the user, and for how many cases, so that memory stays bounded.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use parking_lot::Mutex;

use super::{CaseResult, FailingTest, Severity, Speaker};
use crate::base::{Log, Size};
use crate::check::Difference;
use crate::problem::{Case, CaseFile};

/// How many failures a report shows in full.
pub const MAX_DETAILED_FAILURES: usize = 3;
const MOST_FAILURES_KEPT: usize = 10_000;
const SHORT_PREVIEW: usize = 4 * 1024;
const LONG_PREVIEW: usize = 64 * 1024;

/// Which cases come with their details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The first `MAX_DETAILED_FAILURES` of each severity. Of a pass, only one that wrote to stderr has any.
    FirstFailures,
    /// The same, but those with the smallest inputs, for a screen.
    SmallestFailures,
    /// Up to 10,000, with less of each one's stderr.
    EveryFailure,
    /// Every case while it is observed, with longer previews. Afterwards, as `FirstFailures`.
    Everything,
}

impl Keep {
    /// How far work may run ahead of a slow case, while its results wait for their turn.
    pub(super) fn max_results_ahead(self) -> usize {
        match self {
            Self::FirstFailures | Self::SmallestFailures | Self::EveryFailure => usize::MAX,
            Self::Everything => 200,
        }
    }

    fn preview_length(self) -> usize {
        match self {
            Self::FirstFailures | Self::SmallestFailures | Self::EveryFailure => SHORT_PREVIEW,
            Self::Everything => LONG_PREVIEW,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub size: Option<Size>,
    pub index: usize,
}

/// The cases of each severity with the lowest ranks, whatever the order in which they finish.
pub(super) struct Quota {
    keep: Keep,
    admitted: Mutex<BTreeMap<Severity, BTreeSet<Rank>>>,
    displaced: Mutex<BTreeSet<usize>>,
}

impl Quota {
    pub fn new(keep: Keep) -> Self {
        Self {
            keep,
            admitted: Mutex::default(),
            displaced: Mutex::default(),
        }
    }

    /// Whether the case is among the lowest so far.
    pub fn admits(&self, rank: Rank, severity: Severity) -> bool {
        let room = if self.keep == Keep::EveryFailure && severity != Severity::Passed {
            MOST_FAILURES_KEPT
        } else {
            MAX_DETAILED_FAILURES
        };
        let mut all = self.admitted.lock();
        let admitted = all.entry(severity).or_default();
        admitted.insert(rank);
        if admitted.len() > room {
            self.displaced.lock().extend(admitted.pop_last().map(|last| last.index));
        }
        admitted.contains(&rank)
    }

    /// The indices below `end` of those that have lost their place, or never had one.
    pub fn take_displaced_before(&self, end: usize) -> Vec<usize> {
        self.displaced.lock().extract_if(..end, |_| true).collect()
    }
}

/// The indices of the cases to show in full: the most_severe first, and of those the smallest.
pub fn smallest_failures(results: &[CaseResult]) -> Vec<usize> {
    let mut ranked = Vec::new();
    for (index, result) in results.iter().enumerate() {
        let severity = result.verdict.severity();
        // A case that is run by itself is being debugged, so its stderr is wanted even if it passes.
        if let Some(details) = &result.details
            && (severity != Severity::Passed || results.len() == 1)
        {
            ranked.push((Reverse(severity), details.input.size, index));
        }
    }
    ranked.sort();
    ranked
        .iter()
        .take(MAX_DETAILED_FAILURES)
        .map(|&(_, _, index)| index)
        .collect()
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

    pub fn is_whole(&self) -> bool {
        self.head.len() as u64 >= self.size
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
pub struct FailureDetails {
    pub input: Preview,
    pub output: Preview,
    pub answer: Option<Preview>,
    pub stderr: Vec<u8>,
    /// The solution and the folder that it was compiled in, if the places in its stderr are in the user's files.
    pub source: Option<(PathBuf, PathBuf)>,
    pub difference: Option<Difference>,
    pub failing_test: Option<FailingTest>,
    /// All that the checker or interactor had to say.
    pub referee: Vec<u8>,
    /// The last lines that the solution and the interactor sent each other.
    pub conversation: Option<Vec<(Speaker, Vec<u8>)>>,
}

impl FailureDetails {
    /// Adds what costs something to get, and cuts the rest down. Of a pass, only its stderr is of interest.
    pub(super) fn complete(
        mut self: Box<Self>,
        case: &Case,
        severity: Severity,
        keep: Keep,
    ) -> Result<Option<Box<Self>>> {
        let length = keep.preview_length();
        if severity != Severity::Passed || keep == Keep::Everything {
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
        fn the_smallest_are_left_in_any_order_of_finishing(order in Just(Vec::from_iter(0..12)).prop_shuffle()) {
            let quota = Quota::new(Keep::FirstFailures);
            for index in order {
                let size = Some(Size(12 - index as u64));
                let is_admitted = quota.admits(Rank { size, index }, Severity::Failed);
                prop_assert!(is_admitted || index < 12 - MAX_DETAILED_FAILURES);
            }
            prop_assert_eq!(quota.take_displaced_before(12), Vec::from_iter(0..12 - MAX_DETAILED_FAILURES));
        }
    }

    #[test]
    fn failures_behind_a_slow_first_case_are_turned_away_at_once() {
        let quota = Quota::new(Keep::FirstFailures);
        let admitted = (1..6000).filter(|&index| quota.admits(Rank { size: None, index }, Severity::Failed));
        assert_eq!(admitted.count(), MAX_DETAILED_FAILURES);
    }
}
