//! What to do about a failed build whose cause is on this machine, and not in the source.

use anyhow::{Result, bail};

use super::driver::Driver;
use crate::base::text;
use crate::build::compilation::{Attempt, Compilation};
use crate::profile::gcc_that_brought;
use crate::source;

/// Fails if the judge would have what is missing, so that no verdict can be given.
pub fn add(compilation: &mut Compilation, driver: Option<&Driver>, attempt: &mut Attempt) -> Result<()> {
    let Some(header) = missing_header(&attempt.log).map(String::from) else {
        return blame_age(compilation, driver);
    };
    compilation.differences.clear();
    let remedy = remedy(&header);
    if let Some(judge) = &compilation.recipe.judge {
        let is_standard_there = gcc_that_brought(&header).is_some_and(|since| judge.compiler.version >= Some(since));
        if is_standard_there || judge.compiler.has_header(&header) {
            bail!(
                "cannot build {}: {} has <{}>, but this machine does not\n{}",
                text::path(&compilation.recipe.sources.named),
                judge.title,
                text::escape(&header),
                remedy.unwrap_or("install it, and name its folder with -I in `local-flags`")
            );
        }
    }
    if let Some(remedy) = remedy {
        attempt.log += &format!("note: {remedy}\n");
    } else if !header.contains('.') {
        // It may be a standard header that is newer than this program.
        blame_age(compilation, driver)?;
    }
    Ok(())
}

/// The header that GCC or Clang stopped at.
fn missing_header(log: &str) -> Option<&str> {
    let (_, message) = log.lines().find_map(|line| line.split_once("fatal error: "))?;
    let by_gcc = message.strip_suffix(": No such file or directory");
    by_gcc.or_else(|| message.strip_prefix('\'')?.strip_suffix("' file not found"))
}

fn remedy(header: &str) -> Option<&'static str> {
    if header == source::EVERY_HEADER {
        Some(
            "only GCC's library has bits/stdc++.h: include each header by its name, \
             or install GCC and name it in `build` under [languages.cpp]",
        )
    } else if header.ends_with("testlib.h") {
        Some("put testlib.h beside this source; it is at https://github.com/MikeMirzayanov/testlib")
    } else if header.starts_with("atcoder/") {
        Some("get it from https://github.com/atcoder/ac-library, and name its folder with -I in `local-flags`")
    } else if gcc_that_brought(header).is_some() {
        Some("this header needs a newer compiler")
    } else {
        None
    }
}

/// An older compiler may give any error at all for what it does not know.
fn blame_age(compilation: &mut Compilation, driver: Option<&Driver>) -> Result<()> {
    if let Some(judge) = &compilation.recipe.judge
        && let Some(theirs) = judge.compiler.version
        && let Some(driver) = driver
        && let Some(ours) = driver.gcc_version(compilation)?
        && ours.major < theirs.major
    {
        compilation.differences.push(format!(
            "this machine's GCC {ours} is older than {}'s {theirs}, so a newer feature would fail only here",
            judge.title
        ));
    }
    Ok(())
}
