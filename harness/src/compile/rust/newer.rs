//! Finds what the judge's older Rust would refuse: syntax by patterns, and library items by asking Clippy.

use std::env::consts::EXE_SUFFIX;

use anyhow::Result;

use crate::base::files;
use crate::compile::cache::BuildDir;
use crate::compile::dependencies::Dependencies;
use crate::compile::options::Purpose;
use crate::compile::plan::Plan;
use crate::compile::rules::Findings;
use crate::compile::tool::Tool;
use crate::compile::{arguments, newer, run};
use crate::process::Invocation;
use crate::settings::Version;

/// This many releases are two years. A judge that is less far behind is checked for only when a source is copied.
const FAR_BEHIND: u32 = 17;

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
        findings.errors = newer::features_used(include_str!("newer.toml"), plan, dependencies, judges)?;
        findings.errors += &newer_items(plan, dir, rustc, command, judges)?;
    }
    Ok(findings)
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
