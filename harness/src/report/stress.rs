//! What `stress` has found.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use colored::Colorize;

use super::cases::{file_names, saved};
use super::{Console, Flags, advice, badge, build_log, failure, heading, summary};
use crate::base::{Notes, Time, text};
use crate::cases::merge::{Change, Merged};
use crate::judge::{CaseResult, Verdict};
use crate::settings::Settings;
use crate::stress::{Ending, Failure, SHRINKING_TIME, Seeds, Shrunk, Stress};

const CONSOLE: Console = Console::Stdout;

pub fn start(stress: &Stress, settings: &Settings, debug: bool) -> Result<()> {
    let solution = text::path(&stress.solution.source);
    CONSOLE.print(heading::line(&solution, settings, &stress.judge, debug))?;

    let mut generator = format!("generator {}", text::path(&stress.generator.program.source));
    if !stress.generator.args.is_empty() {
        generator += &format!(" {}", text::escape(stress.generator.args.to_string()));
    }
    let mut programs = vec![generator];
    if let Some(reference) = &stress.reference {
        programs.push(format!("reference {}", text::path(&reference.source)));
    }
    if let Some(validator) = &stress.validator {
        programs.push(format!("validator {}", text::path(&validator.program.source)));
    }
    CONSOLE.print(programs.join(" · ").dimmed().to_string())
}

pub fn did_not_build(solution: &Path, log: &str) -> Result<()> {
    let mut lines = build_log::errors(log, CONSOLE);
    lines.push(summary::did_not_build(solution));
    CONSOLE.print(lines.join("\n"))
}

pub fn passed(seeds: Seeds, time: Duration, notes: &Notes) -> Result<()> {
    let runs = text::count(seeds.count, "run");
    let last = seeds.last().unwrap_or(u64::MAX);
    let rate = seeds.count as f64 / time.as_secs_f64();
    let mut lines = advice(notes);
    lines.push(format!(
        "{}  no failure in {runs}, seeds {} to {last} · {:#} · {rate:.0} runs/s",
        badge(Verdict::Accepted),
        seeds.first,
        Time(time)
    ));
    CONSOLE.print(lines.join("\n"))
}

pub fn found(seed: u64, result: &CaseResult) -> Result<()> {
    CONSOLE.print(format!("{}  seed {seed}: {}", badge(result.verdict), result.message))
}

pub fn shrunk(original: &Failure, shrunk: &Shrunk, has_validator: bool) -> Result<()> {
    let before = original.case.input.size();
    let result = match &shrunk.smaller {
        Some(smaller) => format!("Shrunk the input from {before} to {}", smaller.case.input.size()),
        None => format!("The input of {before} could not be shrunk"),
    };
    let reason = match shrunk.ending {
        Ending::OutOfTime => format!(" in the {} that shrinking may take", Time(SHRINKING_TIME)),
        Ending::Interrupted => " before the interrupt".into(),
        Ending::Finished if shrunk.smaller.is_none() && !has_validator => " safely; a --validator allows more".into(),
        Ending::Finished => String::new(),
    };
    CONSOLE.print(result + &reason)
}

pub fn details(result: &CaseResult) -> Result<()> {
    let lines = failure::describe(result, CONSOLE.width());
    CONSOLE.print(format!("\n{}\n", lines.join("\n")))
}

/// `cases` has the smallest input first, then the original if that was saved too.
pub fn kept(cases: &[Merged], flags: &Flags, named: Option<&Path>, notes: &Notes) -> Result<()> {
    for merged in cases {
        let files = file_names(&merged.case);
        match merged.change {
            Change::AlreadyThere => CONSOLE.print(format!("It is a case already: {files}"))?,
            _ => saved(&files)?,
        }
    }
    let mut lines = advice(notes);
    if let Some(smallest) = cases.first() {
        lines.push(format!("Rerun it with: {}", flags.rerun(named, &smallest.case.name)));
    }
    CONSOLE.print(lines.join("\n"))
}
