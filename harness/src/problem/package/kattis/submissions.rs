//! The solutions under `submissions/`, and what their folders and `submissions.yaml` expect of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::yaml::{self, Value};
use crate::base::{files, text};
use crate::problem::expectation::{Condition, Expectation, Glob, Verdicts};
use crate::problem::package::{MAX_SUBMISSIONS, PackageDir, Submission};

/// Counts the patterns for solutions and for tests together.
const MAX_PATTERNS: usize = 1000;

/// The keys under one pattern of `submissions.yaml`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a map with keys such as `permitted`")]
struct Entry {
    permitted: Option<Value>,
    required: Option<Value>,
    score: Option<Value>,
    message: Option<Value>,
    use_for_time_limit: Value,
    entrypoint: Option<String>,
    /// Most of these are patterns for tests, each with an entry of its own.
    #[serde(flatten)]
    other_keys: BTreeMap<String, Value>,
}

struct Rule {
    solutions: Glob,
    entry: Entry,
    conditions: Vec<Condition>,
}

pub fn read(dir: &PackageDir, is_legacy: bool, hides_partial_scores: bool) -> Result<Vec<Submission>> {
    let top = dir.root.join("submissions");
    let file = top.join("submissions.yaml");
    let entries = yaml::parse(&file, &dir.read(&file)?)?;
    let rules = rules(entries, &dir.root).with_context(|| text::path(&file))?;

    let mut submissions = Vec::new();
    let paths = files::list(&top).into_iter().flat_map(|folder| files::list(&folder));
    // One more than the limit is enough for the package to be refused.
    for path in paths.take(MAX_SUBMISSIONS + 1) {
        dir.require_inside(&path)?;
        let folder = files::name(files::folder_of(&path));
        let expectation = match Expectation::of_kattis_folder(folder, is_legacy) {
            Some(expectation) if !(folder == "partially_accepted" && hides_partial_scores) => expectation,
            _ => Condition::permitting(Verdicts::ANY).into(),
        };
        let submission = apply_rules(&rules, &path, expectation, dir).with_context(|| text::path(&file))?;
        submissions.push(submission);
    }
    Ok(submissions)
}

fn apply_rules(rules: &[Rule], path: &Path, mut expectation: Expectation, dir: &PackageDir) -> Result<Submission> {
    let folder = files::name(files::folder_of(path));
    let name = format!("{folder}/{}", files::name(path));
    let mut program = path.to_owned();
    let mut added = Vec::new();
    for rule in rules.iter().filter(|rule| rule.solutions.matches(&name)) {
        // Only a rule for the folder itself replaces the folder's defaults. All other rules add to them.
        let replaces = rule.solutions.pattern == folder;
        for default in &mut expectation.conditions {
            if replaces && rule.entry.permitted.is_some() {
                default.permitted = Verdicts::ANY;
            }
            if replaces && rule.entry.required.is_some() {
                default.required = None;
            }
            // An accepted solution with a stated score need not earn full marks.
            if rule.entry.score.is_some() {
                default.permitted |= Verdicts::PARTIAL;
            }
        }
        added.extend(rule.conditions.iter().cloned());
        if let Some(entrypoint) = &rule.entry.entrypoint
            && path.is_dir()
        {
            let file = dir.resolve(&format!("submissions/{name}/{entrypoint}"))?;
            // Otherwise it names a class, which the build finds by itself.
            if file.is_file() {
                program = file;
            }
        }
    }
    expectation.conditions.extend(added);
    Ok(Submission {
        path: program,
        expectation,
    })
}

fn rules(entries: BTreeMap<String, Option<Entry>>, root: &Path) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut pattern_count = 0;
    for (pattern, entry) in entries {
        let entry = entry.unwrap_or_default();
        let mut conditions = vec![entry.condition().with_context(|| text::quoted(&pattern))?];
        for (key, value) in &entry.other_keys {
            if matches!(key.as_str(), "authors" | "language" | "model_solution") {
                continue;
            }
            let nested = Entry::deserialize(value).with_context(|| text::quoted(key))?;
            conditions.push(Condition {
                scope: Some(Glob::new(&root.join("data"), key)?),
                ..nested.condition().with_context(|| text::quoted(key))?
            });
        }
        pattern_count += conditions.len();
        ensure!(
            pattern_count <= MAX_PATTERNS,
            "it is over the limit of {MAX_PATTERNS} patterns"
        );
        rules.push(Rule {
            solutions: Glob::new(&root.join("submissions"), &pattern)?,
            entry,
            conditions,
        });
    }
    Ok(rules)
}

impl Entry {
    fn condition(&self) -> Result<Condition> {
        let mut condition = Condition::permitting(Verdicts::ANY);
        match self.use_for_time_limit.as_str() {
            Some("lower") => condition.permitted -= Verdicts::TIME_LIMIT,
            Some("upper") => condition.required = Some(Verdicts::TIME_LIMIT),
            _ => {}
        }
        if let Some(permitted) = &self.permitted {
            condition.permitted = verdicts(permitted)?;
        }
        if let Some(required) = &self.required {
            condition.required = Some(verdicts(required)?);
        }
        if let Some(score) = &self.score {
            let numbers: Result<Vec<f64>, _> = yaml::words(score).iter().map(|word| word.parse()).collect();
            condition.score = match numbers.as_deref() {
                Ok(&[exact]) => Some(exact..=exact),
                Ok(&[min, max]) => Some(min..=max),
                _ => bail!("`score` must be a number, or a list of two numbers"),
            };
        }
        condition.message = self.message.as_ref().map(yaml::scalar);
        Ok(condition)
    }
}

fn verdicts(codes: &Value) -> Result<Verdicts> {
    let mut verdicts = Verdicts::empty();
    for code in yaml::words(codes) {
        verdicts |= match code.as_str() {
            "AC" => Verdicts::PASSED,
            "WA" => Verdicts::WRONG,
            "TLE" => Verdicts::TIME_LIMIT,
            "RTE" => Verdicts::RUNTIME_ERROR,
            _ => bail!("{} is not one of the verdicts AC, WA, TLE and RTE", text::quoted(&code)),
        };
    }
    Ok(verdicts)
}
