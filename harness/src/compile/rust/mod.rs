//! Rust: the judge's edition and, if it is installed, the judge's own version. Without that, what it would refuse is
//! found by clippy for library calls, and by patterns for syntax.

mod cargo;
mod crates;
mod offer;

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

pub use self::crates::{Linked, libraries, link_crates};
use super::cache::{Compilation, Reception};
use super::job::Job;
use super::{Purpose, tools};
use crate::base::{files, text};
use crate::process::Invocation;
use crate::settings::{Judge, Rule, Version, judge};

/// Each with the first version that knows it, newest first.
const EDITIONS: [(&str, Version); 4] = [
    ("2024", Version::new(1, 85)),
    ("2021", Version::new(1, 56)),
    ("2018", Version::new(1, 31)),
    ("2015", Version::new(1, 0)),
];

const FIRST_WITH_STRIP: Version = Version::new(1, 59);
/// A judge that is fewer releases behind, two years' worth, is checked for only when a source is copied.
const FAR_BEHIND: u32 = 17;
/// What clippy says of an item that is too new.
const TOO_NEW: &str = "current MSRV";

/// Among rustup's toolchains, or on PATH as `rustc-1.48`. Nothing is downloaded.
pub fn installed(version: Version) -> Option<PathBuf> {
    let mut toolchains = tools::rustup_toolchains();
    toolchains.retain(|folder| files::name(folder).parse() == Ok(version));
    let found = toolchains
        .iter()
        .map(|folder| tools::rustc_in(folder))
        .rfind(|rustc| rustc.is_file());
    found.or_else(|| which::which(format!("rustc-{version}")).ok())
}

/// Only asked where there is a judge to compare it with.
fn own_version(job: &Job) -> Result<Option<Version>> {
    if job.judge.is_none() || !job.is_rustc() {
        return Ok(None);
    }
    Ok(tools::version_in(&job.self_description(&job.bare_compiler())?))
}

pub fn complete(job: &Job, mut command: Invocation) -> Result<Invocation> {
    if !job.is_rustc() {
        return Ok(command);
    }
    let args = &mut command.args;
    args.extend(
        job.theirs
            .defines
            .iter()
            .flatten()
            .map(|define| format!("--cfg={define}").into()),
    );
    args.extend(job.crates.iter().flat_map(|crates| crates.flags.clone()));
    if tools::values_of("--emit", args).is_empty() {
        let mut emit = OsString::from("--emit=link,dep-info=");
        emit.push(job.depfile());
        args.push(emit);
    }
    // An older compiler refuses the two together.
    if args.iter().any(|arg| arg == "-Copt-level=0") {
        args.retain(|arg| arg != "-O");
    }
    let Some(version) = own_version(job)? else {
        return Ok(command);
    };
    if let Some(theirs) = job.theirs.version.filter(|&theirs| is_far_behind(theirs, version)) {
        job.leave_out(&format!(
            "Rust {theirs} itself (only in part; run `rustup toolchain install {theirs}.0`)"
        ));
    }
    if version < FIRST_WITH_STRIP {
        tools::remove_flag(args, "-Cstrip");
    }
    if let Some(edition) = edition(job, version) {
        tools::remove_flag(args, "--edition");
        args.push(format!("--edition={edition}").into());
    }
    Ok(command)
}

fn is_far_behind(theirs: Version, ours: Version) -> bool {
    ours.minor.saturating_sub(theirs.minor) >= FAR_BEHIND
}

/// None leaves the choice to the user's flags.
fn edition<'a>(job: &'a Job, version: Version) -> Option<&'a str> {
    job.strict_judge()?;
    let (newest, _) = EDITIONS.into_iter().find(|(_, first)| *first <= version)?;
    let Some(wanted) = &job.theirs.standard else {
        return (newest < "2021").then_some(newest);
    };
    if EDITIONS.iter().any(|(name, first)| name == wanted && *first > version) {
        job.leave_out(&format!(
            "edition {wanted} (Rust {version} has {newest}; run `rustup update`)"
        ));
        return Some(newest);
    }
    Some(wanted)
}

pub fn compile(job: &Job, command: &Invocation) -> Result<Compilation> {
    let mut compilation = job.call_and_check(command)?;
    if !compilation.is_accepted() {
        explain_outside_crates(job, &mut compilation);
    }
    let (Some(ours), Some(theirs)) = (own_version(job)?, job.theirs.version) else {
        return Ok(compilation);
    };
    let title = job.judges_title();
    let is_far_behind = is_far_behind(theirs, ours);
    if !compilation.is_accepted() {
        if ours <= theirs || is_far_behind {
            compilation
                .advice
                .push(format!("{title} has Rust {theirs}, and this was built by {ours}"));
        }
        return Ok(compilation);
    }
    if !is_far_behind && (ours <= theirs || job.options.purpose != Purpose::Submission) {
        return Ok(compilation);
    }
    let mut log = newer_syntax(job, theirs, &mut compilation)?;
    log += &newer_items(job, command, theirs)?;
    Ok(if log.is_empty() {
        compilation
    } else {
        Compilation::new(Reception::Refused, log).over(compilation)
    })
}

#[derive(Deserialize)]
struct Novelties {
    syntax: Vec<Novelty>,
}

#[derive(Deserialize)]
struct Novelty {
    since: Version,
    rule: Rule,
}

/// Lines for the log. What stands under a condition, or in a macro, may never reach the compiler, and gets a note.
fn newer_syntax(job: &Job, theirs: Version, compilation: &mut Compilation) -> Result<String> {
    let listing = job.listing(&job.users_files(compilation));
    let is_certain = !listing.code.contains("#[cfg(") && !listing.code.contains("macro_rules");
    let novelties: Novelties = toml::from_str(include_str!("newer.toml"))?;
    let mut log = String::new();
    for Novelty { since, rule } in novelties.syntax.iter().filter(|novelty| novelty.since > theirs) {
        let Some(place) = listing.find(rule).into_iter().next() else {
            continue;
        };
        let why = format!("{} came with Rust {since}, and it has {theirs}", rule.why);
        if is_certain {
            log += &job.refusal(&place, &why);
        } else {
            compilation
                .advice
                .push(format!("{place}: the judge may refuse this: {why}"));
        }
    }
    Ok(log)
}

/// Lines for the log, if there is a clippy to ask.
fn newer_items(job: &Job, rustc: &Invocation, theirs: Version) -> Result<String> {
    let driver = Path::new(&rustc.program).with_file_name(format!("clippy-driver{EXE_SUFFIX}"));
    let mut log = String::new();
    if !driver.is_file() {
        return Ok(log);
    }
    files::write(
        &job.workshop.join("clippy.toml"),
        format!("msrv = \"{theirs}\"").as_bytes(),
    )?;
    let mut clippy = Invocation {
        program: driver.into(),
        ..rustc.clone()
    };
    clippy.env.insert("CLIPPY_CONF_DIR".into(), job.workshop.clone().into());
    for flag in ["--emit", "--out-dir", "-o", "--error-format"] {
        tools::remove_flag(&mut clippy.args, flag);
    }
    let flags = [
        "--emit=metadata",
        "--error-format=short",
        "-Aclippy::all",
        "-Dclippy::incompatible_msrv",
        "--out-dir",
    ];
    let said = job.call(&clippy.with_args(flags).with_args([&job.workshop]))?.log;
    for line in said.lines().filter(|line| line.contains(TOO_NEW)) {
        if let Some((place, message)) = line.split_once(": error: ")
            && let Some((_, since)) = message.split_once(" but ")
        {
            log += &job.refusal(place, &format!("it has Rust {theirs}, but {since}"));
        }
    }
    Ok(log)
}

/// Explains an error that comes of a crate which is not on offer.
fn explain_outside_crates(job: &Job, compilation: &mut Compilation) {
    let purpose = job.options.purpose;
    // No judge's crates reach a tool.
    if purpose == Purpose::Tool {
        return;
    }
    for name in crates::names_in(job)
        .iter()
        .filter(|name| is_unresolved(name, &compilation.log))
    {
        let mut judges = judge::names().filter_map(|judge| Judge::find(judge, &[]).ok()?);
        let has_it = |judge: &Judge| {
            judge
                .languages
                .get("rust")
                .is_some_and(|rust| offer::offered(&rust.crates, name).is_some())
        };
        let reason = match (&job.builder.settings.judge, judges.find(has_it)) {
            (None, Some(judge)) => format!(
                "which {} has; to build as it does, add --judge {}",
                judge.title, judge.name
            ),
            // A name that no judge knows is more likely a misspelt module.
            (_, None) if purpose != Purpose::Submission => continue,
            (Some(judge), _) => format!("which {} does not have", judge.title),
            (None, None) => "and one pasted file can use only the standard library, or the crates of a --judge".into(),
        };
        compilation
            .advice
            .push(format!("`{}` is an outside crate, {reason}", text::escape(name)));
    }
}

/// Whether rustc could not find a crate of this name.
fn is_unresolved(name: &str, log: &str) -> bool {
    let is_about_it = |line: &&str| line.contains(&format!("`{name}`"));
    let mut lines = log.lines().filter(is_about_it);
    lines.any(|line| line.contains("crate") || line.contains("unresolved"))
}
