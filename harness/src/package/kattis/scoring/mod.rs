//! Groups and their points. A score is a sum of groups; any other grading is not followed.

mod legacy;
mod modern;

use std::collections::BTreeMap;
use std::fmt::{
    Display, {self},
};

use anyhow::Result;

use super::data::Data;
use super::problem::{Problem, Version};
use crate::base::Notes;
use crate::cases::Group;
use crate::package::Test;
use crate::package::yaml::Node;

const LEGACY_KEYS: [&str; 4] = ["accept_score", "grader_flags", "grading", "range"];

/// Why there is no score.
#[derive(Debug)]
struct NotFollowed(String);

impl Display for NotFollowed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, so there are verdicts and no score", self.0)
    }
}

impl std::error::Error for NotFollowed {}

fn not_followed(key: &Node, what: &str) -> anyhow::Error {
    NotFollowed(format!("{}: {what} cannot be followed here", key.place())).into()
}

/// A group, and what each of its tests counts for.
struct Scored {
    group: Group,
    worth: f64,
    full_marks: Option<f64>,
}

/// Puts each test in its group. Without points, that is its folder.
pub fn read(problem: &Problem, data: &Data, tests: &mut [Test], notes: &Notes) -> Result<Vec<Group>> {
    let mut sizes = BTreeMap::new();
    for found in &data.tests {
        *sizes.entry(&*found.folder).or_insert(0) += 1;
    }
    let unscored = sizes.keys().map(|name| unscored(name).group).collect();
    if !problem.kind.is_scoring {
        return Ok(unscored);
    }
    let is_legacy =
        problem.version == Version::Legacy || data.folders.values().any(|config| config.get(&LEGACY_KEYS).is_some());
    let scored = if is_legacy {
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
        }
    }
    Ok(scored.into_iter().map(|it| it.group).collect())
}

fn unscored(name: &str) -> Scored {
    Scored {
        group: Group {
            name: name.into(),
            ..Group::default()
        },
        worth: 0.0,
        full_marks: None,
    }
}

/// `secret/a`, then `secret`.
fn folder_and_those_above(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| name.rsplit_once('/').map(|(above, _)| above))
}
