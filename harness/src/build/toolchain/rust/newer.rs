//! Without an old Rust at hand, finds what it would refuse: library calls by clippy, syntax by patterns.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::base::files;
use crate::build::compilation::Compilation;
use crate::build::toolchain::remove_flag;
use crate::process::Invocation;
use crate::profile::{Rule, Version};

/// What clippy says of an item that is too new.
const TOO_NEW: &str = "current MSRV";

#[derive(Deserialize)]
struct Novelties {
    syntax: Vec<Novelty>,
}

#[derive(Deserialize)]
struct Novelty {
    since: Version,
    rule: Rule,
}

pub struct Check {
    /// Lines for the log.
    pub refusals: String,
    /// Whether library calls were checked too.
    pub has_library: bool,
}

pub fn check(compilation: &mut Compilation, rustc: &Invocation, version: Version) -> Result<Check> {
    let listing = compilation.listing_of(&compilation.local_sources);
    let mut refusals = String::new();
    let novelties: Novelties = toml::from_str(include_str!("newer.toml"))?;
    // What stands under a condition, or in a macro, may never reach the compiler.
    let is_certain = !listing.code.contains("#[cfg(") && !listing.code.contains("macro_rules");
    for Novelty { since, rule } in novelties.syntax.iter().filter(|novelty| novelty.since > version) {
        let Some(place) = listing.find(rule).into_iter().next() else {
            continue;
        };
        let why = format!("{} came with Rust {since}, and it has {version}", rule.why);
        if is_certain {
            refusals += &compilation.refusal(&place, &why);
        } else {
            compilation
                .advice
                .push(format!("{place}: the judge may refuse this: {why}"));
        }
    }

    let items = newer_items(compilation, rustc, version)?;
    for (place, since) in items.iter().flatten() {
        refusals += &compilation.refusal(place, &format!("it has Rust {version}, but {since}"));
    }
    let has_library = items.is_some();
    Ok(Check { refusals, has_library })
}

/// The place of each, with what clippy says of it. None if there is no clippy to ask.
fn newer_items(
    compilation: &Compilation,
    rustc: &Invocation,
    version: Version,
) -> Result<Option<Vec<(String, String)>>> {
    let driver = Path::new(&rustc.program).with_file_name(format!("clippy-driver{EXE_SUFFIX}"));
    if !driver.is_file() {
        return Ok(None);
    }
    let folder = compilation.temporary;
    files::write(&folder.join("clippy.toml"), format!("msrv = \"{version}\"").as_bytes())?;
    let mut clippy = rustc.clone();
    clippy.program = driver.into();
    clippy.env.insert("CLIPPY_CONF_DIR".into(), folder.into());
    for flag in ["--emit", "--out-dir", "-o", "--error-format"] {
        remove_flag(&mut clippy.args, flag);
    }
    let flags = [
        "--emit=metadata",
        "--error-format=short",
        "-Aclippy::all",
        "-Dclippy::incompatible_msrv",
        "--out-dir",
    ];
    let attempt = compilation.call(&clippy.with_args(flags).with_args([OsString::from(folder)]))?;

    let mut items = Vec::new();
    for line in attempt.log.lines().filter(|line| line.contains(TOO_NEW)) {
        if let Some((place, message)) = line.split_once(": error: ")
            && let Some((_, since)) = message.split_once(" but ")
        {
            items.push((place.into(), since.into()));
        }
    }
    let has_worked = attempt.is_accepted || !items.is_empty();
    Ok(has_worked.then_some(items))
}
