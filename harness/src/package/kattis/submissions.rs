//! The solutions under `submissions/`, with what their folders and `submissions.yaml` claim.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::problem::{Problem, Version};
use crate::base::{files, text};
use crate::package::claim::Scope;
use crate::package::folder::{Folder, quote};
use crate::package::glob::Glob;
use crate::package::yaml::Node;
use crate::package::{Claim, Demand, Outcomes, Submission};

const MOST_SUBMISSIONS: usize = 1000;
/// Patterns in `submissions.yaml`, for solutions and tests together.
const MOST_PATTERNS: usize = 1000;
/// To Kattis a test with part of its points is accepted.
const PASSED: Outcomes = Outcomes::ACCEPTED.or(Outcomes::PARTIAL);
const FAILED: Outcomes = Outcomes::WRONG.or(Outcomes::TOO_SLOW).or(Outcomes::CRASH);

/// Any other key of an entry is a pattern for tests.
const KEYS: [&str; 9] = [
    "permitted",
    "required",
    "score",
    "message",
    "language",
    "entrypoint",
    "authors",
    "model_solution",
    "use_for_time_limit",
];

/// What a folder of this name claims. The legacy version allows more beside the named fault.
pub fn claim_of_folder(name: &str, version: Version) -> Option<Claim> {
    let is_legacy = version == Version::Legacy;
    let demand = match name {
        "accepted" => Demand::permitting(Outcomes::ACCEPTED),
        "wrong_answer" if is_legacy => Demand::failing(Outcomes::WRONG.or(Outcomes::PARTIAL)),
        "wrong_answer" => Demand::failing_beside(Outcomes::WRONG, PASSED),
        "time_limit_exceeded" if is_legacy => Demand::failing_beside(Outcomes::TOO_SLOW, PASSED.or(Outcomes::WRONG)),
        "time_limit_exceeded" => Demand::failing_beside(Outcomes::TOO_SLOW, PASSED),
        "run_time_error" if is_legacy => Demand::failing_beside(Outcomes::CRASH, Outcomes::ANY),
        "run_time_error" => Demand::failing_beside(Outcomes::CRASH, PASSED),
        "rejected" => Demand::failing_beside(FAILED, PASSED),
        "brute_force" => Demand::failing_beside(Outcomes::TOO_SLOW.or(Outcomes::CRASH), PASSED),
        "partially_accepted" => {
            let misses_some = Demand::failing(Outcomes::FAILURE);
            let passes_some = Demand::failing_beside(PASSED, Outcomes::ANY);
            return Some(Claim(vec![misses_some, passes_some]));
        }
        _ => return None,
    };
    Some(demand.into())
}

/// One key of `submissions.yaml`, with all under it.
struct Rule {
    pattern: String,
    glob: Glob,
    node: Node,
    overall: Demand,
    scoped: Vec<Demand>,
}

/// `hides_points` says that a test may pass with part of its points, since no maximum is known.
pub(super) fn read(problem: &Problem, folder: &Folder, hides_points: bool) -> Result<Vec<Submission>> {
    let top = folder.root.join("submissions");
    let rules = rules(folder, top.join("submissions.yaml"))?;
    let mut submissions = Vec::new();
    for verdict_folder in files::list(&top) {
        for path in files::list(&verdict_folder) {
            ensure!(
                submissions.len() < MOST_SUBMISSIONS,
                "{} is over the limit of {MOST_SUBMISSIONS} submissions",
                text::path(&top)
            );
            folder.confine(&path)?;
            let folder_name = files::name(&verdict_folder);
            let claim = match folder_name {
                "partially_accepted" if hides_points => Claim::default(),
                _ => claim_of_folder(folder_name, problem.version).unwrap_or_default(),
            };
            let name = format!("{folder_name}/{}", files::name(&path));
            let is_python_2 = files::extension(&path) == "py2";
            let mut submission = Submission {
                path,
                claim,
                is_python_2,
            };
            // Only a rule for the folder itself replaces what the folder claims, so it goes first.
            let (own, others): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.pattern == folder_name);
            for rule in own {
                rule.replace_in(&mut submission.claim);
                rule.apply_to(&mut submission, folder)?;
            }
            for rule in others.iter().filter(|rule| rule.glob.matches(&name)) {
                rule.apply_to(&mut submission, folder)?;
            }
            submissions.push(submission);
        }
    }
    Ok(submissions)
}

impl Rule {
    /// Takes from the folder's claim each key that the rule has too.
    fn replace_in(&self, claim: &mut Claim) {
        for demand in &mut claim.0 {
            if self.node.get("permitted").is_some() {
                demand.permitted = Outcomes::ANY;
            }
            if self.node.get("required").is_some() {
                demand.required = None;
            }
        }
    }

    fn apply_to(&self, submission: &mut Submission, folder: &Folder) -> Result<()> {
        let demands = &mut submission.claim.0;
        // A stated score says how much of its points an accepted solution gets.
        if self.overall.score.is_some() {
            for demand in demands
                .iter_mut()
                .filter(|demand| demand.permitted == Outcomes::ACCEPTED)
            {
                demand.permitted = PASSED;
            }
        }
        demands.push(self.overall.clone());
        demands.extend(self.scoped.iter().cloned());

        if let Some(language) = self.node.get("language") {
            submission.is_python_2 = language.text()? == "python2";
        }
        if let Some(entry) = self.node.get("entrypoint")
            && submission.path.is_dir()
        {
            let file = entry.read(|entry| folder.resolve(&format!("{}/{entry}", folder.name_of(&submission.path))))?;
            // Otherwise it names a class, which the build finds by itself.
            if file.is_file() {
                submission.path = file;
            }
        }
        Ok(())
    }
}

fn rules(folder: &Folder, file: PathBuf) -> Result<Vec<Rule>> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let mut rules = Vec::new();
    let mut patterns = 0;
    for entry in Node::parse(&file, &folder.read(&file)?)?.entries()? {
        let parts = entry.value.entries()?.iter().filter(|part| !KEYS.contains(&&*part.key));
        patterns += 1 + parts.clone().count();
        if patterns > MOST_PATTERNS {
            return Err(entry.value.error(format!("over the limit of {MOST_PATTERNS} patterns")));
        }
        let mut scoped = Vec::new();
        for part in parts {
            let scope = Scope::new(&part.key).with_context(|| part.value.place())?;
            if !part.value.is_map() {
                return Err(part
                    .value
                    .error(format!("`{}` is no known key, and no group", quote(&part.key))));
            }
            scoped.push(Demand {
                scope: Some(Arc::new(scope)),
                ..demand(&part.value)?
            });
        }
        rules.push(Rule {
            pattern: entry.key.clone(),
            glob: Glob::new(&entry.key).with_context(|| entry.value.place())?,
            node: entry.value.clone(),
            overall: demand(&entry.value)?,
            scoped,
        });
    }
    Ok(rules)
}

fn demand(node: &Node) -> Result<Demand> {
    let mut demand = Demand::permitting(Outcomes::ANY);
    if let Some(permitted) = node.get("permitted") {
        demand.permitted = outcomes(permitted)?;
    }
    demand.required = node.get("required").map(outcomes).transpose()?;
    demand.score = node.get("score").map(score).transpose()?;
    demand.message = node.get("message").map(Node::text).transpose()?.map(Arc::from);
    if let Some(bound) = node.get("use_for_time_limit") {
        match bound.text()? {
            "lower" if node.get("permitted").is_none() => {
                demand.permitted = PASSED.or(Outcomes::WRONG).or(Outcomes::CRASH);
            }
            "upper" if demand.required.is_none() => demand.required = Some(Outcomes::TOO_SLOW),
            _ => {}
        }
    }
    Ok(demand)
}

fn outcomes(node: &Node) -> Result<Outcomes> {
    let mut all = Outcomes::NONE;
    for word in node.words()? {
        all = all.or(match &*word {
            "AC" => PASSED,
            "WA" => Outcomes::WRONG,
            "TLE" => Outcomes::TOO_SLOW,
            "RTE" => Outcomes::CRASH,
            other => return Err(node.error(format!("`{}` is no verdict; there are AC, WA, TLE, RTE", quote(other)))),
        });
    }
    Ok(all)
}

fn score(node: &Node) -> Result<RangeInclusive<f64>> {
    let numbers: Result<Vec<f64>, _> = node.words()?.iter().map(|word| word.parse()).collect();
    match numbers.as_deref() {
        Ok(&[exact]) => Ok(exact..=exact),
        Ok(&[least, most]) => Ok(least..=most),
        _ => Err(node.error("expected a score, or a list of two")),
    }
}
