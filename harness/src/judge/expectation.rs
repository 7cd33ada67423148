//! What a solution is said to get, and whether it did.

use std::path::Path;

use anyhow::{Result, bail};
use memchr::memmem;

use super::{CaseResult, Judgement, Points, Score, Verdict};
use crate::base::{files, text};
use crate::language::Language;
use crate::package::{Claim, Demand, Observed, Outcome, Outcomes, kattis};
use crate::source;

pub struct Expectation {
    /// A verdict's code, or a few words.
    pub name: String,
    kind: Kind,
}

enum Kind {
    /// From a comment: some case gets it, and every other one AC.
    Stated(Verdict),
    Claimed(Claim),
}

/// How a run goes against what was expected.
pub enum Surprise {
    NotBuilt,
    /// This one of its cases got a verdict that it may not get.
    Case(usize),
    /// What it failed to do, as the end of a sentence that starts with its name.
    Lacks(String),
}

impl Expectation {
    /// From a comment in the source, else from its package, else from its Kattis folder, else AC.
    pub fn of(path: &Path, language: Option<&Language>, claim: Option<&Claim>) -> Result<Self> {
        if let Some(language) = language
            && path.is_file()
            && let Some(verdict) = stated_in(path, language)?
        {
            return Ok(Self {
                name: verdict.code().into(),
                kind: Kind::Stated(verdict),
            });
        }
        let claim = match claim {
            Some(claim) => claim.clone(),
            None => claim_of_place(path)?,
        };
        Ok(Self {
            name: claim.headline().to_string(),
            kind: Kind::Claimed(claim),
        })
    }

    /// `observed` has an entry for each case of the run.
    pub fn surprise(&self, run: &Judgement, observed: &[Observed], score: &Score) -> Option<Surprise> {
        match &self.kind {
            Kind::Stated(Verdict::CompileError) if run.verdict() == Verdict::CompileError => None,
            _ if run.verdict() == Verdict::CompileError => Some(Surprise::NotBuilt),
            &Kind::Stated(verdict) => {
                let is_odd = |case: &CaseResult| case.verdict != verdict && case.verdict != Verdict::Accepted;
                if let Some(index) = run.cases().iter().position(is_odd) {
                    return Some(Surprise::Case(index));
                }
                let lack = format!("passes every case, but should get {verdict}");
                (run.count(verdict) == 0).then_some(Surprise::Lacks(lack))
            }
            Kind::Claimed(claim) => {
                // A case that could not be judged is a surprise even where nothing is claimed.
                let anything = Demand::permitting(Outcomes::ANY);
                let demands = if claim.0.is_empty() {
                    std::slice::from_ref(&anything)
                } else {
                    &claim.0
                };
                demands.iter().find_map(|demand| unmet(demand, run, observed, score))
            }
        }
    }

    /// The verdict of the case that shows the expected fault, which need not be the run's first.
    pub fn fault_shown_by(&self, run: &Judgement) -> Option<Verdict> {
        let Kind::Claimed(claim) = &self.kind else { return None };
        let mut faults = run.cases().iter().filter(|case| case.verdict != Verdict::Accepted);
        faults
            .find(|case| ends_in(case, claim.headline()))
            .map(|case| case.verdict)
    }
}

fn stated_in(path: &Path, language: &Language) -> Result<Option<Verdict>> {
    for word in source::expectations(&source::read(path)?, language.definition.syntax) {
        let verdict = Verdict::ALL
            .into_iter()
            .find(|verdict| verdict.code().eq_ignore_ascii_case(&word));
        if verdict.is_some() {
            return Ok(verdict);
        }
        // Anything else is a sentence that happens to start so.
        if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()) {
            let codes = Verdict::ALL.map(Verdict::code).join(", ");
            bail!(
                "{}: `expect: {word}` names no verdict; there are {codes}",
                text::path(path)
            );
        }
    }
    Ok(None)
}

/// Outside a package the looser, legacy rules hold.
fn claim_of_place(path: &Path) -> Result<Claim> {
    // A submission may have a folder of its own inside the verdict's.
    let absolute = files::absolute(path)?;
    let mut folders = absolute.ancestors().skip(1).take(2).map(files::name);
    let claim = folders.find_map(|name| kattis::claim_of_folder(name, kattis::Version::Legacy));
    Ok(claim.unwrap_or_else(|| Demand::permitting(Outcomes::ACCEPTED).into()))
}

fn unmet(demand: &Demand, run: &Judgement, observed: &[Observed], score: &Score) -> Option<Surprise> {
    let is_in_scope = |&index: &usize| {
        demand
            .scope
            .as_ref()
            .is_none_or(|scope| scope.contains(&observed[index].test))
    };
    let indices: Vec<usize> = (0..run.cases().len()).filter(is_in_scope).collect();
    if indices.is_empty() {
        return None;
    }
    if let Some(&index) = indices
        .iter()
        .find(|&&index| !ends_in(&run.cases()[index], demand.permitted))
    {
        return Some(Surprise::Case(index));
    }

    let cases: Vec<&CaseResult> = indices.iter().map(|&index| &run.cases()[index]).collect();
    let place = match &demand.scope {
        Some(scope) => format!(" of {}", text::escape(&scope.written)),
        None => String::new(),
    };
    if let Some(required) = demand.required
        && !cases.iter().any(|case| ends_in(case, required))
    {
        let passes = cases.iter().all(|case| case.verdict == Verdict::Accepted);
        return Some(Surprise::Lacks(if passes {
            format!("passes every case{place}, but should get {required}")
        } else {
            format!("should get {required} on some case{place}, but does not")
        }));
    }
    if let Some(message) = &demand.message
        && !indices
            .iter()
            .any(|&index| memmem::find(&observed[index].said, message.as_bytes()).is_some())
    {
        let message = text::clip(&text::escape(&**message), 60);
        return Some(Surprise::Lacks(format!(
            "should make the checker say `{message}` on some case{place}"
        )));
    }
    let range = demand.score.as_ref()?;
    let earned = earned(demand, score)?;
    // A stated score is often a rounded one.
    if (range.start() - 1e-4..=range.end() + 1e-4).contains(&earned) {
        return None;
    }
    let mut wanted = range.start().to_string();
    if range.start() != range.end() {
        wanted += &format!(" to {}", range.end());
    }
    Some(Surprise::Lacks(format!(
        "earns {} points{place}, but should earn {wanted}",
        Points(earned)
    )))
}

fn earned(demand: &Demand, score: &Score) -> Option<f64> {
    let Some(scope) = &demand.scope else {
        return Some(score.overall?.earned.0);
    };
    let groups: Vec<_> = score
        .groups
        .iter()
        .filter(|group| scope.contains(&group.name))
        .collect();
    if groups.is_empty() {
        return None;
    }
    groups.iter().map(|group| group.earned.map(|points| points.0)).sum()
}

fn ends_in(case: &CaseResult, outcomes: Outcomes) -> bool {
    outcomes.contains(match case.verdict {
        Verdict::Accepted => Outcome::Accepted,

        Verdict::WrongAnswer if case.points.is_some() => Outcome::Partial,
        Verdict::WrongAnswer | Verdict::Presentation => Outcome::Wrong,
        Verdict::TimeLimit => Outcome::TooSlow,
        Verdict::MemoryLimit => Outcome::TooLarge,
        Verdict::OutputLimit => Outcome::TooMuchOutput,
        Verdict::RuntimeError => Outcome::Crash,
        Verdict::JudgeError => Outcome::CheckerFailed,
        Verdict::CompileError | Verdict::NoAnswer | Verdict::Skipped => return false,
    })
}
