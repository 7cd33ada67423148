//! Finds what the judge's older Rust would refuse: syntax by patterns, and library items by asking Clippy.

use std::env::consts::EXE_SUFFIX;

use anyhow::Result;
use serde::Deserialize;

use crate::base::files;
use crate::compile::cache::BuildDir;
use crate::compile::dependencies::Dependencies;
use crate::compile::options::Purpose;
use crate::compile::plan::Plan;
use crate::compile::rules::Findings;
use crate::compile::tool::Tool;
use crate::compile::{arguments, run};
use crate::process::Invocation;
use crate::settings::{Rule, Version};

/// This many releases are two years. A judge that is less far behind is checked for only when a source is copied.
const FAR_BEHIND: u32 = 17;

#[derive(Deserialize)]
struct Features {
    syntax: Vec<Feature>,
}

#[derive(Deserialize)]
struct Feature {
    since: Version,
    rule: Rule,
}

pub fn is_far_behind(judges: Version, ours: Version) -> bool {
    ours.minor.saturating_sub(judges.minor) >= FAR_BEHIND
}

/// `command` has just built the program.
pub fn check(plan: &Plan, dir: &BuildDir, command: &Invocation, dependencies: &Dependencies) -> Result<Findings> {
    let mut findings = Findings::default();
    let (Some(rustc), Some(judges)) = (plan.tools.compiler_named("rustc"), plan.profile.version) else {
        return Ok(findings);
    };
    let ours = rustc.version(plan.env)?.unwrap_or(judges);
    if is_far_behind(judges, ours) || (ours > judges && plan.options.purpose == Purpose::Submission) {
        findings.errors = newer_syntax(plan, dependencies, judges)? + &newer_items(plan, dir, rustc, command, judges)?;
    }
    Ok(findings)
}

fn newer_syntax(plan: &Plan, dependencies: &Dependencies, judges: Version) -> Result<String> {
    let listing = plan.listing(dependencies);
    let features: Features = toml::from_str(include_str!("newer.toml"))?;
    let mut errors = String::new();
    for Feature { since, rule } in features.syntax.iter().filter(|feature| feature.since > judges) {
        if let Some(place) = listing.find(rule).first() {
            let why = format!("{} came with Rust {since}, and it has {judges}", rule.why);
            errors += &plan.rules.error_line(place, &why);
        }
    }
    Ok(errors)
}

/// Finds nothing if Clippy is not installed.
fn newer_items(plan: &Plan, dir: &BuildDir, rustc: &Tool, command: &Invocation, judges: Version) -> Result<String> {
    let mut errors = String::new();
    let driver = rustc.path.with_file_name(format!("clippy-driver{EXE_SUFFIX}"));
    if !driver.is_file() {
        return Ok(errors);
    }
    files::write(
        &dir.temp().join("clippy.toml"),
        format!("msrv = \"{judges}\"").as_bytes(),
    )?;
    let mut clippy = command.clone();
    clippy.program = driver.into();
    clippy.env.insert("CLIPPY_CONF_DIR".into(), dir.temp().into());
    for flag in ["--emit", "--out-dir", "-o", "--error-format"] {
        arguments::remove_flag(&mut clippy.args, flag);
    }
    let clippy = clippy
        .with_args(["--emit=metadata", "--error-format=short"])
        .with_args(["-Aclippy::all", "-Dclippy::incompatible_msrv"])
        .with_args(["--out-dir".into(), dir.temp()]);
    let (_, log) = run::for_log(&clippy, plan.sources.folder(), plan.env.runner)?;
    for line in log.lines().filter(|line| line.contains("current MSRV")) {
        if let Some((place, message)) = line.split_once(": error: ")
            && let Some((_, since)) = message.split_once(" but ")
        {
            errors += &plan
                .rules
                .error_line(place, &format!("it has Rust {judges}, but {since}"));
        }
    }
    Ok(errors)
}
