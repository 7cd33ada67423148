//! The solutions under `submissions/`, with what their folders and `submissions.yaml` claim.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_saphyr::Spanned;

use super::yaml::{List, Yaml};
use crate::base::{files, text};
use crate::problem::package::{Claim, Demand, Folder, Glob, Submission, Verdicts};

const MOST_SUBMISSIONS: usize = 1000;
/// Patterns in `submissions.yaml`, for solutions and tests together.
const MOST_PATTERNS: usize = 1000;
/// To Kattis a test with part of its points is accepted.
const PASSED: Verdicts = Verdicts::ACCEPTED.or(Verdicts::PARTIAL);
const FAILED: Verdicts = Verdicts::WRONG.or(Verdicts::TOO_SLOW).or(Verdicts::CRASH);

/// Any other key of a rule is a pattern for tests.
const KEYS: &str = "permitted required score message language entrypoint authors model_solution use_for_time_limit";

/// What a folder of this name claims. The legacy version allows more beside the named fault.
pub fn claim_of_folder(name: &str, is_legacy: bool) -> Option<Claim> {
    let demand = match name {
        "accepted" => Demand::permitting(Verdicts::ACCEPTED),
        "wrong_answer" if is_legacy => Demand::failing(Verdicts::WRONG.or(Verdicts::PARTIAL)),
        "wrong_answer" => Demand::failing_beside(Verdicts::WRONG, PASSED),
        "time_limit_exceeded" if is_legacy => Demand::failing_beside(Verdicts::TOO_SLOW, PASSED.or(Verdicts::WRONG)),
        "time_limit_exceeded" => Demand::failing_beside(Verdicts::TOO_SLOW, PASSED),
        "run_time_error" if is_legacy => Demand::failing_beside(Verdicts::CRASH, Verdicts::ANY),
        "run_time_error" => Demand::failing_beside(Verdicts::CRASH, PASSED),
        "rejected" => Demand::failing_beside(FAILED, PASSED),
        "brute_force" => Demand::failing_beside(Verdicts::TOO_SLOW.or(Verdicts::CRASH), PASSED),
        "partially_accepted" => {
            let misses_some = Demand::failing(Verdicts::FAILURE);
            let passes_some = Demand::failing_beside(PASSED, Verdicts::ANY);
            return Some(Claim(vec![misses_some, passes_some]));
        }
        _ => return None,
    };
    Some(demand.into())
}

/// One key of `submissions.yaml`, with all under it.
struct Clause {
    glob: Glob,
    keys: BTreeMap<String, List>,
    /// The first is about all tests.
    demands: Vec<Demand>,
}

/// `hides_points` says that a test may pass with part of its points, since no maximum is known.
pub fn read(folder: &Folder, is_legacy: bool, hides_points: bool) -> Result<Vec<Submission>> {
    let top = folder.root.join("submissions");
    let file = top.join("submissions.yaml");
    let rules = if file.exists() {
        rules(&file, &folder.read(&file)?)?
    } else {
        Vec::new()
    };
    let mut submissions = Vec::new();
    for path in files::list(&top).iter().flat_map(|verdict| files::list(verdict)) {
        ensure!(
            submissions.len() < MOST_SUBMISSIONS,
            "{} is over the limit of {MOST_SUBMISSIONS} submissions",
            text::path(&top)
        );
        folder.confine(&path)?;
        let verdict = files::name(files::folder_of(&path));
        let name = format!("{verdict}/{}", files::name(&path));
        let mut claim = match verdict {
            "partially_accepted" if hides_points => Claim::default(),
            _ => claim_of_folder(verdict, is_legacy).unwrap_or_default(),
        };
        // Only a rule for the folder itself replaces what the folder claims, so it goes first.
        let (own, others): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.glob.written == verdict);
        own.iter().for_each(|rule| rule.replace_in(&mut claim));
        let mut submission = Submission {
            claim,
            is_python_2: files::extension(&path) == "py2",
            path,
        };
        for rule in own.iter().chain(&others).filter(|rule| rule.glob.matches(&name)) {
            rule.apply_to(&mut submission, folder)
                .with_context(|| text::path(&file))?;
        }
        submissions.push(submission);
    }
    Ok(submissions)
}

fn rules(file: &Path, text: &str) -> Result<Vec<Clause>> {
    let yaml = Yaml::<BTreeMap<String, Spanned<Option<BTreeMap<String, Spanned<List>>>>>>::parse(file, text)?;
    let mut in_order = Vec::from_iter(&yaml.keys);
    in_order.sort_by_key(|(_, body)| body.referenced.line());
    let mut rules = Vec::new();
    let mut patterns = 0;
    let mut glob = |pattern: &str| {
        patterns += 1;
        ensure!(patterns <= MOST_PATTERNS, "over the limit of {MOST_PATTERNS} patterns");
        Glob::new(pattern)
    };
    for (pattern, body) in in_order {
        let place = || yaml.locate(body).place();
        let parts = || body.value.iter().flatten();
        let keys = BTreeMap::from_iter(parts().map(|(key, part)| (key.clone(), part.value.clone())));
        let mut demands = vec![demand(&keys).with_context(place)?];
        for (key, part) in parts().filter(|(key, _)| !KEYS.split(' ').any(|it| it == *key)) {
            let place = || yaml.locate(part).place();
            ensure!(
                !part.value.named.is_empty(),
                "{}: {} is no known key, and no group",
                place(),
                text::quoted(key)
            );
            let scope = Some(glob(key).with_context(place)?);
            demands.push(Demand {
                scope,
                ..demand(&part.value.named).with_context(place)?
            });
        }
        rules.push(Clause {
            glob: glob(pattern).with_context(place)?,
            keys,
            demands,
        });
    }
    Ok(rules)
}

impl Clause {
    /// Takes from the folder's claim each key that the rule has too.
    fn replace_in(&self, claim: &mut Claim) {
        for demand in &mut claim.0 {
            if self.keys.contains_key("permitted") {
                demand.permitted = Verdicts::ANY;
            }
            if self.keys.contains_key("required") {
                demand.required = None;
            }
        }
    }

    fn apply_to(&self, submission: &mut Submission, folder: &Folder) -> Result<()> {
        let demands = &mut submission.claim.0;
        // A stated score says how much of its points an accepted solution gets.
        if self.keys.contains_key("score") {
            for demand in demands
                .iter_mut()
                .filter(|demand| demand.permitted == Verdicts::ACCEPTED)
            {
                demand.permitted = PASSED;
            }
        }
        demands.extend(self.demands.iter().cloned());
        if let Some(language) = self.keys.get("language") {
            submission.is_python_2 = language.text == "python2";
        }
        if let Some(entry) = self.keys.get("entrypoint")
            && submission.path.is_dir()
        {
            let file = folder.resolve(&format!("{}/{}", folder.name_of(&submission.path), entry.text))?;
            // Otherwise it names a class, which the build finds by itself.
            if file.is_file() {
                submission.path = file;
            }
        }
        Ok(())
    }
}

fn demand(keys: &BTreeMap<String, List>) -> Result<Demand> {
    let bound = keys.get("use_for_time_limit").map(|bound| bound.text.as_str());
    let in_time = if bound == Some("lower") {
        PASSED.or(Verdicts::WRONG).or(Verdicts::CRASH)
    } else {
        Verdicts::ANY
    };
    let too_slow = (bound == Some("upper")).then_some(Verdicts::TOO_SLOW);
    Ok(Demand {
        scope: None,
        permitted: keys.get("permitted").map(verdicts).transpose()?.unwrap_or(in_time),
        required: keys.get("required").map(verdicts).transpose()?.or(too_slow),
        score: keys.get("score").map(score).transpose()?,
        message: keys.get("message").map(|message| message.text.clone()),
    })
}

fn verdicts(list: &List) -> Result<Verdicts> {
    let mut all = Verdicts::NONE;
    for word in &list.words {
        all = all.or(match word.as_str() {
            "AC" => PASSED,
            "WA" => Verdicts::WRONG,
            "TLE" => Verdicts::TOO_SLOW,
            "RTE" => Verdicts::CRASH,
            other => bail!("{} is no verdict; there are AC, WA, TLE, RTE", text::quoted(other)),
        });
    }
    Ok(all)
}

fn score(list: &List) -> Result<RangeInclusive<f64>> {
    let numbers: Result<Vec<f64>, _> = list.words.iter().map(|word| word.parse()).collect();
    match numbers.as_deref() {
        Ok(&[exact]) => Ok(exact..=exact),
        Ok(&[least, most]) => Ok(least..=most),
        _ => bail!("expected a score, or a list of two"),
    }
}
