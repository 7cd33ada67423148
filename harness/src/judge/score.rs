//! What a run earns in each group of cases, and in all.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt::{
    Display, {self},
};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{CaseResult, Judgement, Standing, Verdict};
use crate::cases::{Aggregation, Case, Group};

#[derive(Default, Serialize)]
pub struct Score {
    /// Known only if there are points, and every case that counts was judged.
    #[serde(rename = "score")]
    pub overall: Option<Overall>,
    /// Those with a case in the run.
    pub groups: Vec<GroupResult>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Overall {
    pub earned: Points,
    pub total: Points,
}

#[derive(Serialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub earned: Option<Points>,
    pub total: Option<Points>,
    #[serde(skip)]
    pub passed: usize,
    #[serde(skip)]
    pub cases: usize,
    /// A group that it requires and that did not pass.
    #[serde(skip)]
    pub held_back_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points(pub f64);

/// What one case of a group came to.
struct Part {
    verdict: Verdict,
    worth: f64,
    /// From 0 to 1, unless nothing is known against the solution or for it.
    fraction: Option<f64>,
}

impl Score {
    pub fn of(cases: &[Case], run: &Judgement) -> Self {
        let Some(groups) = cases.iter().find_map(|case| Some(&case.terms.share.as_ref()?.groups)) else {
            return Self::default();
        };
        let results: HashMap<&str, &CaseResult> = run.cases().iter().map(|result| (&*result.name, result)).collect();
        let mut parts: Vec<Vec<Part>> = groups.iter().map(|_| Vec::new()).collect();
        for case in cases {
            if let Some(share) = &case.terms.share {
                parts[share.index].push(Part::new(case, share.worth, results.get(&*case.name).copied()));
            }
        }

        let mut results: Vec<GroupResult> = groups.iter().zip(&parts).map(|(it, parts)| tally(it, parts)).collect();
        hold_back_dependants(groups, &mut results);
        let overall = add_up(&results);
        results.retain(|group| group.cases > 0);
        Self {
            overall,
            groups: results,
        }
    }
}

impl Part {
    /// A solution that did not build has no results.
    fn new(case: &Case, worth: f64, result: Option<&CaseResult>) -> Self {
        let verdict = result.map_or(Verdict::CompileError, |result| result.verdict);
        let given = result.and_then(|result| result.points);
        let fraction = match (verdict.standing(), given, case.terms.points) {
            (Standing::Passed, _, _) => Some(1.0),
            (Standing::Fault, Some(given), Some(full)) if full > 0.0 => Some((given / full).clamp(0.0, 1.0)),
            (Standing::Fault, _, _) => Some(0.0),
            (Standing::Open | Standing::Broken, _, _) => None,
        };
        Self {
            verdict,
            worth,
            fraction,
        }
    }
}

fn tally(group: &Group, parts: &[Part]) -> GroupResult {
    let verdicts = parts.iter().map(|part| part.verdict);
    let first_of_highest = verdicts.clone().min_by_key(|verdict| Reverse(verdict.standing()));
    let earned = match (group.points, fraction(group, parts)) {
        (Some(points), Some(fraction)) => Some(Points(points * fraction)),
        _ => None,
    };
    GroupResult {
        name: group.name.clone(),
        verdict: first_of_highest.unwrap_or(Verdict::Skipped),
        earned,
        total: group.points.map(Points),
        passed: verdicts.filter(|&verdict| verdict == Verdict::Accepted).count(),
        cases: parts.len(),
        held_back_by: None,
    }
}

/// How much of its points a group earns, if its judged cases tell.
fn fraction(group: &Group, parts: &[Part]) -> Option<f64> {
    let fractions: Option<Vec<f64>> = parts.iter().map(|part| part.fraction).collect();
    let is_whole = !parts.is_empty() && parts.len() == group.size;
    let whole_worth: f64 = parts.iter().map(|part| part.worth).sum();
    let is_summed = group.aggregation == Aggregation::Sum && whole_worth > 0.0;
    match fractions {
        Some(fractions) if is_whole && is_summed => {
            let earned: f64 = parts
                .iter()
                .zip(fractions)
                .map(|(part, fraction)| part.worth * fraction)
                .sum();
            Some(earned / whole_worth)
        }
        Some(fractions) if is_whole => fractions.into_iter().reduce(f64::min),
        // One case without points settles it, whatever the others would have got.
        _ if group.aggregation == Aggregation::Worst && parts.iter().any(|part| part.fraction == Some(0.0)) => {
            Some(0.0)
        }
        _ => None,
    }
}

/// A group that is held back counts as failed for those that require it in turn.
fn hold_back_dependants(groups: &[Group], results: &mut [GroupResult]) {
    let mut dependants: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, group) in groups.iter().enumerate() {
        for required in &group.requires {
            dependants.entry(required).or_default().push(index);
        }
    }
    let has_failed = |&index: &usize| results[index].verdict.standing() == Standing::Fault;
    let mut failed: Vec<usize> = (0..groups.len()).rev().filter(has_failed).collect();
    let mut seen: HashSet<usize> = failed.iter().copied().collect();
    while let Some(cause) = failed.pop() {
        let name = &groups[cause].name;
        for &index in dependants.get(&**name).into_iter().flatten() {
            let result = &mut results[index];
            result.earned = result.total.map(|_| Points(0.0));
            result.held_back_by.get_or_insert_with(|| name.clone());
            // The judge would not have run it.
            if result.verdict == Verdict::Accepted {
                result.verdict = Verdict::Skipped;
            }
            if seen.insert(index) {
                failed.push(index);
            }
        }
    }
}

fn add_up(groups: &[GroupResult]) -> Option<Overall> {
    let mut earned = 0.0;
    let mut total = 0.0;
    for group in groups {
        if let Some(Points(points)) = group.total
            && points > 0.0
        {
            earned += group.earned?.0;
            total += points;
        }
    }
    (total > 0.0).then_some(Overall {
        earned: Points(earned),
        total: Points(total),
    })
}

impl Points {
    /// Thirds that add up to 99.99999999999999 are 100.
    pub fn rounded(self) -> f64 {
        (self.0 * 1e6).round() / 1e6
    }
}

impl Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Cut and not rounded, so that less than full marks never reads as full.
        let hundredths = Self(self.0 * 100.0).rounded().floor();
        write!(f, "{}", hundredths / 100.0)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let points = self.rounded();
        if points.fract() == 0.0 {
            serializer.serialize_u64(points as u64)
        } else {
            serializer.serialize_f64(points)
        }
    }
}
