//! What a run earns in each group of cases, and in all.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{CaseResult, Severity, Verdict};
use crate::base::Points;
use crate::problem::cases::{Aggregation, Group, Member};
use crate::problem::{Case, Cases};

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

/// What one case of a group came to.
struct Share<'a> {
    case: &'a Case,
    worth: f64,
    verdict: Verdict,
    /// Whether it failed, and not just by missing some of its points.
    is_rejected: bool,
    /// From 0 to 1, unless nothing is known against the solution or for it.
    fraction: Option<f64>,
}

impl Score {
    pub(super) fn of(cases: &Cases, results: &[CaseResult], verdict_of: impl Fn(&CaseResult) -> Verdict) -> Self {
        let mut by_input = HashMap::new();
        if !cases.groups.is_empty() {
            by_input.extend(
                cases
                    .list
                    .iter()
                    .zip(results)
                    .map(|(case, result)| (&case.input.path, (case, result))),
            );
        }
        let share = |member: &Member| {
            let (case, result) = by_input.get(&member.input)?;
            Some(Share::new(case, member.worth, verdict_of(result), result.points))
        };
        let mut parts: Vec<Vec<Share>> = cases
            .groups
            .iter()
            .map(|group| group.members.iter().filter_map(share).collect())
            .collect();
        let mut groups: Vec<GroupResult> = cases
            .groups
            .iter()
            .zip(&mut parts)
            .map(|(it, parts)| tally(it, parts))
            .collect();
        hold_back(&cases.groups, &parts, &mut groups);
        let overall = add_up(&groups);
        groups.retain(|group| group.cases > 0);
        Self { overall, groups }
    }
}

impl<'a> Share<'a> {
    fn new(case: &'a Case, worth: f64, verdict: Verdict, points: Option<f64>) -> Self {
        let fraction = match (verdict.severity(), points, case.options.points) {
            (Severity::Passed, _, _) => Some(1.0),
            (Severity::Failed, Some(points), Some(full)) if full > 0.0 => Some((points / full).clamp(0.0, 1.0)),
            (Severity::Failed, _, _) => Some(0.0),
            (Severity::Undecided | Severity::JudgeError, _, _) => None,
        };
        Self {
            case,
            worth,
            verdict,
            is_rejected: verdict.severity() == Severity::Failed && points.is_none(),
            fraction,
        }
    }
}

fn tally(group: &Group, parts: &mut [Share]) -> GroupResult {
    let verdict = Verdict::most_severe(parts.iter().map(|part| part.verdict)).unwrap_or(Verdict::Skipped);
    if group.aggregation == Aggregation::SumUntilRejected {
        // The judge goes by the letters of their names.
        parts.sort_by_key(|part| &part.case.name);
        for part in parts.iter_mut().skip_while(|part| !part.is_rejected) {
            part.fraction = Some(0.0);
        }
    }
    GroupResult {
        name: group.name.clone(),
        verdict,
        earned: group
            .points
            .zip(fraction(group, parts))
            .map(|(points, fraction)| Points(points * fraction)),
        total: group.points.map(Points),
        passed: parts.iter().filter(|part| part.verdict == Verdict::Accepted).count(),
        cases: parts.len(),
        held_back_by: None,
    }
}

/// How much of its points a group earns, if its judged cases tell.
fn fraction(group: &Group, parts: &[Share]) -> Option<f64> {
    // One case without points settles it, whatever the others would have got.
    if group.aggregation == Aggregation::Worst && parts.iter().any(|part| part.fraction == Some(0.0)) {
        return Some(0.0);
    }
    if parts.len() != group.members.len() {
        return None;
    }
    let fractions: Vec<f64> = parts.iter().map(|part| part.fraction).collect::<Option<_>>()?;
    let worths = parts.iter().map(|part| part.worth);
    let whole_worth: f64 = worths.clone().sum();
    if group.aggregation == Aggregation::Worst || whole_worth == 0.0 {
        return fractions.into_iter().reduce(f64::min);
    }
    Some(
        worths
            .zip(fractions)
            .map(|(worth, fraction)| worth * fraction)
            .sum::<f64>()
            / whole_worth,
    )
}

/// Takes their points from the groups that the judge would not have run.
fn hold_back(groups: &[Group], parts: &[Vec<Share>], results: &mut [GroupResult]) {
    let has_rejection = |(_, parts): &(&Group, &Vec<Share>)| parts.iter().any(|part| part.is_rejected);
    let rejected: HashSet<&String> = groups
        .iter()
        .zip(parts)
        .filter(has_rejection)
        .map(|(it, _)| &it.name)
        .collect();
    let mut dependants: HashMap<&String, Vec<usize>> = HashMap::new();
    for (index, group) in groups.iter().enumerate() {
        if let Some(cause) = group.follows.iter().find(|earlier| rejected.contains(earlier)) {
            results[index].hold_back(cause);
        }
        for required in &group.requires {
            dependants.entry(required).or_default().push(index);
        }
    }

    // A group that is held back counts as failed for those that require it in turn.
    let mut failed = Vec::from_iter(
        (0..groups.len())
            .rev()
            .filter(|&it| results[it].verdict.severity() == Severity::Failed),
    );
    while let Some(cause) = failed.pop() {
        let cause = &groups[cause].name;
        for index in dependants.remove(cause).unwrap_or_default() {
            results[index].hold_back(cause);
            failed.push(index);
        }
    }
}

impl GroupResult {
    fn hold_back(&mut self, cause: &str) {
        self.earned = self.total.map(|_| Points(0.0));
        self.held_back_by.get_or_insert_with(|| cause.into());
        if self.verdict == Verdict::Accepted {
            self.verdict = Verdict::Skipped;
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
