//! Scores as `2025-09` has them. Its drafts have the same keys under `scoring`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{NotFollowed, Scored, Sizes, folder_and_those_above, not_followed, unscored};
use crate::base::text;
use crate::problem::cases::{Aggregation, Group, ScoreRule};
use crate::problem::package::kattis::data::Data;
use crate::problem::package::kattis::yaml::Stated;
use crate::problem::package::points;

const SECRET: &str = "secret";
const USUAL_POINTS: f64 = 100.0;

/// The keys of one folder, which those under it do not inherit.
#[derive(Default)]
struct ScoringKeys<'a> {
    max_score: Option<Stated<'a, String>>,
    aggregation: Option<Stated<'a, String>>,
    require_pass: Option<Stated<'a>>,
}

impl<'a> ScoringKeys<'a> {
    fn of(name: &str, data: &'a Data) -> Self {
        let Some(file) = data.folders.get(name).and_then(|configs| configs.own.as_ref()) else {
            return Self::default();
        };
        Self {
            max_score: file.get(|it| &it.max_score).or(file.get(|it| &it.scoring.max_score)),
            aggregation: file
                .get(|it| &it.score_aggregation)
                .or(file.get(|it| &it.scoring.aggregation)),
            require_pass: file
                .get(|it| &it.require_pass)
                .or(file.get(|it| &it.scoring.require_pass)),
        }
    }

    fn aggregation(&self, usual: &'a str) -> Result<&'a str> {
        let Some(stated) = &self.aggregation else {
            return Ok(usual);
        };
        match stated.value.as_str() {
            known @ ("pass-fail" | "sum" | "min") => Ok(known),
            other => Err(not_followed(
                stated,
                &format!("the aggregation {}", text::quoted(other)),
            )),
        }
    }

    fn requires(&self, data: &Data) -> Result<Vec<String>> {
        let Some(stated) = &self.require_pass else {
            return Ok(Vec::new());
        };
        let mut names = Vec::new();
        for word in &stated.value.words {
            let spellings = [word.clone(), format!("{SECRET}/{word}")];
            match spellings.into_iter().find(|name| data.folders.contains_key(name)) {
                Some(name) => names.push(name),
                None if word == "sample" => {}
                None => return Err(stated.error(format!("there is no group {}", text::quoted(word)))),
            }
        }
        Ok(names)
    }
}

pub fn groups(data: &Data, sizes: &Sizes) -> Result<Vec<Scored>> {
    let secret = ScoringKeys::of(SECRET, data);
    let mut has_groups = false;
    for (name, config) in &data.folders {
        let depth = name.matches('/').count();
        has_groups |= depth == 1 && name.starts_with(SECRET) && config.own.is_some();
        if depth > 1
            && let Some(score) = ScoringKeys::of(name, data).max_score
        {
            return Err(not_followed(&score, "a group inside a group"));
        }
    }
    if let Some(aggregation) = &secret.aggregation {
        match secret.aggregation("sum")? {
            "min" if has_groups => return Err(not_followed(aggregation, "a score that is not the sum of its groups")),
            "pass-fail" => has_groups = false,
            _ => {}
        }
    }

    let mut group_sizes = BTreeMap::new();
    for (folder, size) in sizes {
        let chain: Vec<&str> = folder_and_those_above(folder).collect();
        let name = match chain[..] {
            [.., group, SECRET] if has_groups => group,
            [.., top] => top,
            [] => continue,
        };
        *group_sizes.entry(name).or_insert(0) += size;
    }
    let mut groups = Vec::new();
    for (name, size) in group_sizes {
        groups.push(if name == "sample" {
            unscored(name)
        } else {
            group(name, size, data)?
        });
    }
    Ok(groups)
}

fn group(name: &str, size: usize, data: &Data) -> Result<Scored> {
    let keys = ScoringKeys::of(name, data);
    let total = match &keys.max_score {
        Some(score) if score.value == "unbounded" => return Err(not_followed(score, "a score without a bound")),
        Some(score) => score.read(points)?,
        None if name == SECRET => USUAL_POINTS,
        None => return Err(NotFollowed(format!("the group {} has no `max_score`", text::quoted(name))).into()),
    };
    let worth = total / size as f64;
    let (aggregation, full_marks) = match keys.aggregation(if name == SECRET { "sum" } else { "pass-fail" })? {
        "sum" => (Aggregation::Sum, Some(worth)),
        "min" => (Aggregation::Worst, Some(total)),
        _ => (Aggregation::Worst, None),
    };
    let mut requires = keys.requires(data)?;
    requires.extend(ScoringKeys::of(SECRET, data).requires(data)?);
    Ok(Scored {
        group: Group {
            name: name.into(),
            points: Some(total),
            aggregation,
            requires,
            ..Group::default()
        },
        worth,
        full_marks,
        rule: ScoreRule::Bounded,
    })
}
