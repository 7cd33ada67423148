//! Groups and their points. A score is a sum of groups; any other grading is not followed.

mod legacy;
mod modern;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use anyhow::Result;

use super::Kattis;
use super::data::{Config, Data};
use super::yaml::Stated;
use crate::base::Notes;
use crate::problem::cases::{Group, ScoreRule};
use crate::problem::package::Test;

/// Why there is no score.
#[derive(Debug)]
struct NotFollowed(String);

impl Display for NotFollowed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, so there are verdicts and no score", self.0)
    }
}

impl std::error::Error for NotFollowed {}

fn not_followed<V>(key: &Stated<V>, what: &str) -> anyhow::Error {
    NotFollowed(format!("{}: {what} cannot be followed here", key.place())).into()
}

/// A group, and what each of its tests counts for.
#[derive(Default)]
struct Scored {
    group: Group,
    worth: f64,
    full_marks: Option<f64>,
    rule: ScoreRule,
}

/// How many tests each folder holds, if any.
type Sizes<'a> = BTreeMap<&'a str, usize>;

/// Puts each test in its group. Without points, that is its folder.
pub fn read(problem: &Kattis, data: &Data, tests: &mut [Test], notes: &Notes) -> Result<Vec<Group>> {
    let mut sizes = Sizes::new();
    for found in &data.tests {
        *sizes.entry(&*found.folder).or_insert(0) += 1;
    }
    let unscored = sizes.keys().map(|name| unscored(name).group).collect();
    if !problem.is_scoring {
        return Ok(unscored);
    }
    let mut files = data.folders.values().flat_map(|configs| &configs.own);
    let scored = if problem.is_legacy || files.any(|file| has_legacy_keys(&file.keys)) {
        legacy::groups(problem, data, &sizes)
    } else {
        modern::groups(data, &sizes)
    };
    let scored = match scored {
        Err(error) if error.is::<NotFollowed>() => {
            notes.advise(error.to_string());
            return Ok(unscored);
        }
        scored => scored?,
    };
    let by_name: BTreeMap<&str, &Scored> = scored.iter().map(|it| (&*it.group.name, it)).collect();
    for (test, found) in tests.iter_mut().zip(&data.tests) {
        if let Some(nearest) = folder_and_those_above(&found.folder).find_map(|name| by_name.get(name)) {
            test.group = Some(nearest.group.name.clone());
            test.worth = nearest.worth;
            test.full_marks = nearest.full_marks;
            test.score_rule = nearest.rule;
        }
    }
    Ok(scored.into_iter().map(|it| it.group).collect())
}

fn has_legacy_keys(config: &Config) -> bool {
    config.accept_score.is_some() || config.grader_flags.is_some() || config.grading.is_some() || config.range.is_some()
}

fn unscored(name: &str) -> Scored {
    Scored {
        group: Group {
            name: name.into(),
            ..Group::default()
        },
        rule: ScoreRule::Ignored,
        ..Scored::default()
    }
}

/// `secret/a`, then `secret`.
fn folder_and_those_above(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| name.rsplit_once('/').map(|(above, _)| above))
}
