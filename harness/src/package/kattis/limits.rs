//! The limits, from `problem.yaml` and from the two files that DOMjudge keeps a time limit in.

use anyhow::{Context, Result};

use super::DOMJUDGE_METADATA;
use super::problem::{Problem, mention_unknown_keys};
use crate::base::{Notes, Size, Time};
use crate::package::folder::{Folder, place, quantity};
use crate::settings::Values;

/// What the specification calls the typical default of a judge.
const USUAL_MEMORY: Size = Size::gib(2);
const USUAL_PASSES: u16 = 2;

const KEYS: [&str; 14] = [
    "time_limit",
    "memory",
    "output",
    "validation_passes",
    "time_multiplier",
    "time_multipliers",
    "time_safety_margin",
    "time_resolution",
    "code",
    "compilation_time",
    "compilation_memory",
    "validation_time",
    "validation_memory",
    "validation_output",
];

pub fn read(problem: &Problem, folder: &Folder, notes: &Notes) -> Result<Values> {
    let mut values = Values {
        memory_limit: Some(USUAL_MEMORY),
        passes: problem.kind.is_multi_pass.then_some(USUAL_PASSES),
        ..Values::default()
    };
    if let Some(limits) = problem.top.get("limits") {
        mention_unknown_keys(limits, &KEYS, notes)?;
        if let Some(time) = limits.get("time_limit") {
            values.time_limit = Some(time.read(|it| quantity(it, "s"))?);
        }
        if let Some(memory) = limits.get("memory") {
            values.memory_limit = Some(memory.read(|it| quantity(it, "MiB"))?);
        }
        if let Some(output) = limits.get("output") {
            values.output_limit = Some(output.read(|it| quantity(it, "MiB"))?);
        }
        if let Some(passes) = limits.get("validation_passes") {
            values.passes = Some(passes.read(count_of_passes)?);
        }
    }
    if values.time_limit.is_none() {
        values.time_limit = from_its_own_file(folder)?;
    }
    if values.time_limit.is_none() {
        values.time_limit = from_domjudge(folder)?;
    }
    Ok(values)
}

fn count_of_passes(text: &str) -> Result<u16> {
    let passes = text.parse().ok().filter(|passes| (1..=1000).contains(passes));
    passes.context("expected a count of passes from 1 to 1000")
}

fn from_its_own_file(folder: &Folder) -> Result<Option<Time>> {
    let file = folder.root.join(".timelimit");
    if !file.exists() {
        return Ok(None);
    }
    quantity(&folder.read(&file)?, "s")
        .map(Some)
        .with_context(|| place(&file, 1))
}

fn from_domjudge(folder: &Folder) -> Result<Option<Time>> {
    let file = folder.root.join(DOMJUDGE_METADATA);
    if !file.exists() {
        return Ok(None);
    }
    for (index, line) in folder.read(&file)?.lines().enumerate() {
        let without_comment = line.split([';', '#']).next().unwrap_or_default();
        if let Some((key, value)) = without_comment.split_once('=')
            && key.trim() == "timelimit"
        {
            let number = value.trim().trim_matches(['\'', '"']);
            return quantity(number, "s").map(Some).with_context(|| place(&file, index + 1));
        }
    }
    Ok(None)
}
