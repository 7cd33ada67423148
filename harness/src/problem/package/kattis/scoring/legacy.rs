//! The default grader of the legacy version, as `testdata.yaml` sets it up.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::{NotFollowed, Scored, Sizes, folder_and_those_above, not_followed, unscored};
use crate::base::text;
use crate::problem::cases::{Aggregation, Group, ScoreRule};
use crate::problem::package::kattis::Kattis;
use crate::problem::package::kattis::data::{Configs, Data};
use crate::problem::package::kattis::yaml::Stated;
use crate::problem::package::points;

/// Each may depend on all before it.
const MOST_GROUPS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Sum,
    Average,
    Least,
    Greatest,
}

/// How one folder joins its parts, which are tests or groups.
struct Grader {
    mode: Mode,
    ignores_sample: bool,
    /// `on_reject: break`: the parts after a rejected one are not judged.
    breaks: bool,
    /// Whether it is accepted, and so keeps its points, although a part is rejected.
    forgives: bool,
}

pub fn groups(problem: &Kattis, data: &Data, sizes: &Sizes) -> Result<Vec<Scored>> {
    let grading = problem
        .metadata
        .get(|it| &it.grading)
        .or(problem.metadata.get(|it| &it.scoring));
    if let Some(grading) = grading
        && grading.value.named.get("objective").is_some_and(|it| it.text == "min")
    {
        return Err(not_followed(&grading, "a score that should be low"));
    }
    if sizes.len() > MOST_GROUPS {
        bail!(NotFollowed(format!("there are over {MOST_GROUPS} groups")));
    }
    let mut graders = HashMap::new();
    for (name, configs) in &data.folders {
        graders.insert(name.as_str(), Grader::read(configs)?);
    }
    let is_counted =
        |name: &&str| !(graders[""].ignores_sample && folder_and_those_above(name).last() == Some("sample"));
    let counted: Vec<&str> = sizes.keys().copied().filter(is_counted).collect();

    let mut groups = Vec::from_iter(sizes.keys().copied().filter(|name| !is_counted(name)).map(unscored));
    for (index, &name) in counted.iter().enumerate() {
        let mut scored = group(problem, name, &data.folders[name], &graders[name], sizes[name])?;
        for &earlier in &counted[..index] {
            let joint = folder_that_joins(earlier, name);
            if graders[joint].mode != Mode::Sum
                && let Some(flags) = data.folders[joint].get(|it| &it.grader_flags)
            {
                return Err(not_followed(&flags, "a score that is not the sum of its groups"));
            }
            let mut between = folder_and_those_above(earlier).take_while(|&above| above != joint);
            if graders[joint].breaks && !between.any(|above| graders[above].forgives) {
                scored.group.follows.push(earlier.into());
            }
        }
        groups.push(scored);
    }
    Ok(groups)
}

/// The innermost one that holds both.
fn folder_that_joins<'a>(one: &'a str, other: &str) -> &'a str {
    let holds_other = |above: &&str| folder_and_those_above(other).any(|it| it == *above);
    folder_and_those_above(one).find(holds_other).unwrap_or_default()
}

fn group(problem: &Kattis, name: &str, configs: &Configs, grader: &Grader, size: usize) -> Result<Scored> {
    if let Some(score) = configs.get(|it| &it.reject_score)
        && score.value.parse() != Ok(0.0)
    {
        return Err(not_followed(&score, "a score for a rejected test"));
    }
    if grader.mode == Mode::Greatest
        && size > 1
        && let Some(flags) = configs.get(|it| &it.grader_flags)
    {
        return Err(not_followed(&flags, "a score from the best test alone"));
    }

    // How many tests' scores make up the group's.
    let count = if grader.mode == Mode::Sum { size as f64 } else { 1.0 };
    let accept_score = configs
        .get(|it| &it.accept_score)
        .map(|score| score.read(points))
        .transpose()?;
    let top = configs.get(|it| &it.range).map(top_of_range).transpose()?.flatten();
    let has_own_range = configs.own.as_ref().is_some_and(|own| own.keys.range.is_some());
    let full_marks = match (accept_score, top) {
        _ if !problem.validator_scores => accept_score.unwrap_or(1.0),
        (_, Some(top)) if has_own_range => top / count,
        (Some(score), _) => score,
        (None, Some(top)) => top / count,
        (None, None) => bail!(NotFollowed(format!(
            "the group {} has no highest score",
            text::quoted(name)
        ))),
    };
    let total = full_marks * count;
    let aggregation = match grader.mode {
        Mode::Sum if grader.breaks && (grader.forgives || problem.validator_scores) => Aggregation::SumUntilRejected,
        Mode::Sum | Mode::Average if !grader.breaks || grader.forgives || problem.validator_scores => Aggregation::Sum,
        _ => Aggregation::Worst,
    };
    Ok(Scored {
        group: Group {
            name: name.into(),
            points: Some(total),
            aggregation,
            ..Group::default()
        },
        worth: total / size as f64,
        full_marks: (full_marks > 0.0).then_some(full_marks),
        rule: ScoreRule::Otherwise(accept_score.unwrap_or(1.0)),
    })
}

fn top_of_range(range: Stated) -> Result<Option<f64>> {
    match &range.value.words[..] {
        [_, top] if top.ends_with("inf") => Ok(None),
        [_, top] => points(top).map(Some).with_context(|| range.place()),
        _ => Err(range.error("expected two numbers")),
    }
}

impl Grader {
    fn read(configs: &Configs) -> Result<Self> {
        if let Some(grading) = configs.get(|it| &it.grading)
            && grading.value != "default"
        {
            return Err(not_followed(&grading, "the package's own grader"));
        }
        let breaks = configs.get(|it| &it.on_reject).is_none_or(|it| it.value != "continue");
        let mut grader = Self {
            mode: Mode::Sum,
            ignores_sample: false,
            breaks,
            forgives: false,
        };
        let Some(flags) = configs.get(|it| &it.grader_flags) else {
            return Ok(grader);
        };
        for flag in &flags.value.words {
            match flag.as_str() {
                "sum" => grader.mode = Mode::Sum,
                "avg" => grader.mode = Mode::Average,
                "min" => grader.mode = Mode::Least,
                "max" => grader.mode = Mode::Greatest,
                "ignore_sample" => grader.ignores_sample = true,
                "always_accept" | "accept_if_any_accepted" => grader.forgives = true,
                "worst_error" | "first_error" | "no_errors" => {}
                other => {
                    return Err(not_followed(
                        &flags,
                        &format!("the grader's flag {}", text::quoted(other)),
                    ));
                }
            }
        }
        Ok(grader)
    }
}
