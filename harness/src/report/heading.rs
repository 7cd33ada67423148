//! The first line of a report: what is judged, and how.

use colored::Colorize;

use crate::base::text;
use crate::cases::Decoding;
use crate::check::{Match, Rules};
use crate::judge::{Judge, Method, Referee};
use crate::settings::Settings;

pub fn line(subject: &str, settings: &Settings, judge: &Judge, debug: bool) -> String {
    let mut terms = vec![subject.bold().to_string()];
    if let Some(name) = &settings.judge {
        terms.push(format!("judge {}", text::escape(name)));
    }
    terms.push(judge.limits.time.to_string());
    terms.push(judge.limits.memory.to_string());
    if let Some(limit) = judge.limits.output {
        terms.push(format!("output {limit}"));
    }
    if let Some(file) = &judge.named_files.input {
        terms.push(format!("reads {file}"));
    }
    if let Some(file) = &judge.named_files.output {
        terms.push(format!("writes {file}"));
    }
    match &judge.method {
        Method::Answer(rules) => terms.extend(matching(rules)),
        Method::Checker(checker) => terms.push(program(checker)),
        Method::Interactor { interactor, checker } => {
            terms.push(program(interactor));
            terms.extend(checker.as_deref().map(program));
        }
    }
    if judge.decoding == Decoding::Raw {
        terms.push("raw".into());
    }
    if debug {
        terms.push("debug build, so the limits are relaxed".yellow().to_string());
    }
    terms.join(" · ")
}

fn matching(rules: &Rules) -> Vec<String> {
    let mode = match rules.mode {
        Match::Lines => "lines",
        Match::Exact => "exact",
        Match::Tokens => "tokens",
    };
    let mut terms = match rules.tolerance {
        Some(tolerance) => vec![format!("tolerance {tolerance}")],
        None => vec![format!("match {mode}")],
    };
    if rules.ignore_case {
        terms.push("ignoring case".into());
    }
    terms
}

fn program(referee: &Referee) -> String {
    format!("{} {}", referee.role, text::path(&referee.program.source))
}
