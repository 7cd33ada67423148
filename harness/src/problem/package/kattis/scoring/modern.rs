//! Scores in the version `2025-09`. A folder does not inherit these keys.

use anyhow::{Result, bail};

use super::{ScoredGroup, TestCounts, parse_points, unsupported};
use crate::base::text;
use crate::problem::cases::{Aggregation, Group, ScoreRule};
use crate::problem::package::kattis::data::{Config, Data, ancestors};
use crate::problem::package::kattis::yaml;

const SECRET: &str = "secret";
const DEFAULT_POINTS: f64 = 100.0;

pub fn groups(data: &Data, counts: &TestCounts) -> Result<Vec<ScoredGroup>> {
    let mut has_subgroups = false;
    for (name, config) in &data.folders {
        let Some(config) = config else { continue };
        let depth = name.matches('/').count();
        has_subgroups |= depth == 1 && name.starts_with(SECRET);
        if depth > 1 && config.scoring().max_score.is_some() {
            return unsupported(name, "is inside another group");
        }
    }
    match aggregation_of(SECRET, data) {
        "pass-fail" => has_subgroups = false,
        "sum" => {}
        _ if has_subgroups => return unsupported(SECRET, "does not sum its subgroups"),
        _ => {}
    }

    let mut group_counts = TestCounts::new();
    for (folder, count) in counts {
        // Deeper folders only organize the tests of a group.
        let name = match Vec::from_iter(ancestors(folder))[..] {
            [.., subgroup, SECRET, ""] if has_subgroups => subgroup,
            [.., top, ""] => top,
            _ => folder,
        };
        *group_counts.entry(name).or_default() += count;
    }
    let groups = group_counts.into_iter().map(|(name, count)| group(name, count, data));
    groups.collect()
}

fn aggregation_of<'a>(name: &str, data: &'a Data) -> &'a str {
    let default = if name == SECRET { "sum" } else { "pass-fail" };
    let scoring = data.own_config(name).map(Config::scoring);
    let stated = scoring.and_then(|scoring| scoring.score_aggregation.as_deref());
    stated.unwrap_or(default)
}

fn group(name: &str, count: usize, data: &Data) -> Result<ScoredGroup> {
    if name == "sample" {
        return Ok(ScoredGroup::without_points(name, ScoreRule::Ignored));
    }
    let total = if let Some(config) = data.own_config(name)
        && let Some(score) = &config.scoring().max_score
    {
        if score == "unbounded" {
            return unsupported(name, "has an unbounded score");
        }
        parse_points(&yaml::scalar(score), config)?
    } else if name == SECRET {
        DEFAULT_POINTS
    } else {
        return unsupported(name, "has no `max_score`");
    };
    let worth = total / count as f64;
    let (aggregation, full_marks) = match aggregation_of(name, data) {
        "sum" => (Aggregation::Sum, Some(worth)),
        "min" => (Aggregation::Worst, Some(total)),
        "pass-fail" => (Aggregation::Worst, None),
        other => return unsupported(name, &format!("has the aggregation {}", text::quoted(other))),
    };
    Ok(ScoredGroup {
        group: Group {
            name: name.into(),
            points: Some(total),
            aggregation,
            requires: [required_groups(name, data)?, required_groups(SECRET, data)?].concat(),
            ..Group::default()
        },
        worth,
        full_marks,
        rule: ScoreRule::Bounded,
    })
}

fn required_groups(name: &str, data: &Data) -> Result<Vec<String>> {
    let Some(config) = data.own_config(name) else {
        return Ok(Vec::new());
    };
    let mut groups = Vec::new();
    for word in yaml::words(&config.scoring().require_pass) {
        let candidates = [word.clone(), format!("{SECRET}/{word}")];
        match candidates.into_iter().find(|name| data.folders.contains_key(name)) {
            Some(group) => groups.push(group),
            None if word == "sample" => {}
            None => bail!(
                "{}: there is no group {}",
                text::path(&config.file),
                text::quoted(&word)
            ),
        }
    }
    Ok(groups)
}
