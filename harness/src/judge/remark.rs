//! Reasons to trust a result less, and the notes that tell of them.

use std::collections::BTreeMap;

use super::stray::StrayFile;
use super::{CaseResult, Standing, Verdict};
use crate::base::{Notes, text};
use crate::check::Leniency;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Lenient(Leniency),
    /// The interactor left a log for a checker, and there is none.
    UnreadLog,
    /// The referee gave points, and they may be all that there are.
    NoKnownMaximum,
    /// The solution printed nothing, and wrote this.
    StrayFile(StrayFile),
    /// The input or answer of a failing case holds a character, by name, that pages put in a plain one's place.
    Pasted {
        file: &'static str,
        character: &'static str,
    },
    /// The input of a failing case.
    NoLastNewline,
}

/// Each remark once, with the name of the first case that drew it.
#[derive(Default)]
pub struct Remarks(BTreeMap<Remark, String>);

impl Remarks {
    pub fn add(&mut self, result: &CaseResult) {
        for remark in &result.remarks {
            let is_stray_file = |remark: &Remark| matches!(remark, Remark::StrayFile(_));
            // A solution may name its file anew for each case.
            if is_stray_file(remark) && self.0.keys().any(is_stray_file) {
                continue;
            }
            self.0
                .entry(remark.clone())
                .or_insert_with(|| text::escape(&result.name));
        }
    }

    pub fn advise(&self, notes: &Notes) {
        let mut habits = Vec::new();
        for (remark, case) in &self.0 {
            match remark {
                Remark::Lenient(leniency) => habits.push((habit(*leniency), case)),
                Remark::UnreadLog => notes.advise(
                    "the interactor wrote a log, which no checker has read; if the problem has one, add --checker",
                ),
                Remark::NoKnownMaximum => notes.advise(format!(
                    "points count as a pass only at full marks, and those of case {case} are not known"
                )),
                Remark::StrayFile(file) => notes.advise(format!("the solution {}", file.advice())),
                Remark::Pasted { file, character } => notes.advise(format!(
                    "the {file} of case {case} holds {}, as text pasted from a page may; a judge's would not",
                    with_article(character)
                )),
                Remark::NoLastNewline => notes.advise(format!(
                    "the input of case {case} lacks its last newline, which can fail a right solution"
                )),
            }
        }
        advise_on_habits(&habits, notes);
    }
}

/// A shrunk case has its original beside it when no validator vouched for it.
pub(super) fn doubt_shrunk_cases(results: &[CaseResult], notes: &Notes) {
    let passed = results.iter().filter(|case| case.verdict == Verdict::Accepted);
    let shrunk_names = passed.filter_map(|case| case.name.strip_suffix("-original"));
    for name in shrunk_names.filter(|name| name.starts_with("stress-")) {
        let shrunk = results.iter().find(|case| case.name == name);
        if shrunk.is_some_and(|case| case.verdict.standing() == Standing::Fault) {
            let name = text::escape(name);
            notes.advise(format!(
                "{name} may be invalid: it was shrunk from {name}-original, which passes; check its input against the statement"
            ));
        }
    }
}

fn habit(leniency: Leniency) -> &'static str {
    match leniency {
        Leniency::NoFinalNewline => "lacks the last newline",
        Leniency::TrailingBlanks => "has trailing spaces",
        Leniency::TrailingBlankLines => "ends in blank lines",
    }
}

/// One note for all of them.
fn advise_on_habits(habits: &[(&str, &String)], notes: &Notes) {
    let Some((_, case)) = habits.first() else {
        return;
    };
    let habits: Vec<&str> = habits.iter().map(|(habit, _)| *habit).collect();
    notes.advise(format!(
        "the output {} (first on {case}), which some judges reject",
        habits.join(" and ")
    ));
}

fn with_article(noun: &str) -> String {
    let article = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        "an"
    } else {
        "a"
    };
    format!("{article} {noun}")
}
