//! What a solution is said to get, and whether it did.

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::{Result, bail};

use super::solutions::Solution;
use crate::base::{Points, files, text};
use crate::problem::package::{Claim, Demand, Verdicts, kattis};
use crate::settings::Language;
use crate::source;
use crate::verdict::{CaseResult, Run, Severity, Verdict};

pub enum Expectation {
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

/// What a claim may ask about a case, beyond its result.
pub struct Observed {
    /// Its name in the package's metadata.
    pub test: String,
    /// What the checker said, if a claim asks for that.
    pub said: Vec<u8>,
}

impl Expectation {
    /// From a comment in the source, else from its package, else from its Kattis folder, else AC.
    pub fn of(solution: &Solution, language: Option<&Language>) -> Result<Self> {
        let path = &solution.path;
        if let Some(language) = language
            && path.is_file()
            && let Some(verdict) = stated_in(path, language)?
        {
            return Ok(Self::Stated(verdict));
        }
        Ok(Self::Claimed(match solution.submission {
            Some(submission) => submission.claim.clone(),
            None => claim_of_place(path)?,
        }))
    }

    /// `observed` has an entry for each case of the run.
    pub fn surprise(&self, run: &Run, observed: &[Observed]) -> Option<Surprise> {
        match self {
            Self::Stated(Verdict::CompileError) if !run.is_built() => None,
            _ if !run.is_built() => Some(Surprise::NotBuilt),
            &Self::Stated(verdict) => {
                let odd = run
                    .cases
                    .iter()
                    .position(|case| ![verdict, Verdict::Accepted, Verdict::Skipped].contains(&case.verdict));
                let lack = format!("passes every case, but should get {verdict}");
                odd.map(Surprise::Case)
                    .or((run.count(verdict) == 0).then_some(Surprise::Lacks(lack)))
            }
            // A case that could not be judged is a surprise even where nothing is claimed.
            Self::Claimed(claim) if claim.0.is_empty() => unmet(&Demand::permitting(Verdicts::ANY), run, observed),
            Self::Claimed(claim) => claim.0.iter().find_map(|demand| unmet(demand, run, observed)),
        }
    }

    /// Whether the case shows the fault that is expected, or one that is not allowed. A claim about groups, scores
    /// or messages takes all the cases.
    pub fn is_settled_by(&self, case: &CaseResult) -> bool {
        let is_fault = case.verdict.severity() >= Severity::Fault;
        let Self::Claimed(claim) = self else { return is_fault };
        let is_plain = |demand: &Demand| demand.scope.is_none() && demand.score.is_none() && demand.message.is_none();
        let is_forbidden = claim.0.iter().any(|demand| !ends_in(case, demand.permitted));
        let is_all_that_is_asked = claim
            .0
            .iter()
            .flat_map(|demand| demand.required)
            .all(|it| ends_in(case, it));
        is_fault && claim.0.iter().all(is_plain) && (is_forbidden || is_all_that_is_asked)
    }

    /// Whether the verdict is one that its name speaks of.
    pub fn names(&self, verdict: Verdict) -> bool {
        match self {
            Self::Stated(stated) => *stated == verdict,
            Self::Claimed(claim) => is_among(verdict, false, claim.headline()),
        }
    }

    /// The verdict of the case that shows the expected fault, which need not be the run's first.
    pub fn fault_shown_by(&self, run: &Run) -> Option<Verdict> {
        let Self::Claimed(claim) = self else { return None };
        let mut faults = run.cases.iter().filter(|case| case.verdict != Verdict::Accepted);
        faults
            .find(|case| ends_in(case, claim.headline()))
            .map(|case| case.verdict)
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stated(verdict) => verdict.fmt(f),
            Self::Claimed(claim) => claim.headline().fmt(f),
        }
    }
}

fn stated_in(path: &Path, language: &Language) -> Result<Option<Verdict>> {
    for word in source::expectations(&source::read(path)?, language.syntax) {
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
    let claim = folders.find_map(|name| kattis::claim_of_folder(name, true));
    Ok(claim.unwrap_or_else(|| Demand::permitting(Verdicts::ACCEPTED).into()))
}

fn unmet(demand: &Demand, run: &Run, observed: &[Observed]) -> Option<Surprise> {
    let is_in_scope = |name: &str| {
        demand
            .scope
            .as_ref()
            .is_none_or(|it| it.matches(name.strip_prefix("data/").unwrap_or(name)))
    };
    let judged = (0..run.cases.len()).filter(|&index| run.cases[index].verdict != Verdict::Skipped);
    let indices = Vec::from_iter(judged.filter(|&index| is_in_scope(&observed[index].test)));
    if indices.is_empty() {
        return None;
    }
    if let Some(&index) = indices
        .iter()
        .find(|&&index| !ends_in(&run.cases[index], demand.permitted))
    {
        return Some(Surprise::Case(index));
    }

    let cases = || indices.iter().map(|&index| &run.cases[index]);
    let place = demand
        .scope
        .as_ref()
        .map(|scope| format!(" of {}", text::escape(&scope.written)))
        .unwrap_or_default();
    if let Some(required) = demand.required
        && !cases().any(|case| ends_in(case, required))
    {
        return Some(Surprise::Lacks(
            if cases().all(|case| case.verdict == Verdict::Accepted) {
                format!("passes every case{place}, but should get {required}")
            } else {
                format!("should get {required} on some case{place}, but does not")
            },
        ));
    }
    if let Some(message) = &demand.message
        && !indices
            .iter()
            .any(|&index| text::contains(&observed[index].said, message))
    {
        return Some(Surprise::Lacks(format!(
            "should make the checker say {} on some case{place}",
            text::quoted(message)
        )));
    }

    let range = demand.score.as_ref()?;
    let earned = if demand.scope.is_some() {
        let groups = run.score.groups.iter().filter(|group| is_in_scope(&group.name));
        groups
            .map(|group| Some(group.earned?.0))
            .reduce(|sum, points| Some(sum? + points?))??
    } else {
        run.score.overall?.earned.0
    };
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

fn ends_in(case: &CaseResult, verdicts: Verdicts) -> bool {
    is_among(case.verdict, case.points.is_some(), verdicts)
}

fn is_among(verdict: Verdict, has_points: bool, verdicts: Verdicts) -> bool {
    verdicts.includes(match verdict {
        Verdict::Accepted => Verdicts::ACCEPTED,
        Verdict::WrongAnswer if has_points => Verdicts::PARTIAL,
        Verdict::WrongAnswer | Verdict::Presentation => Verdicts::WRONG,
        Verdict::TimeLimit => Verdicts::TOO_SLOW,
        Verdict::MemoryLimit => Verdicts::TOO_LARGE,
        Verdict::RuntimeError | Verdict::OutputLimit => Verdicts::ABORTED,
        Verdict::JudgeError => Verdicts::CHECKER_FAILED,
        Verdict::CompileError | Verdict::NoAnswer | Verdict::Skipped => return false,
    })
}
