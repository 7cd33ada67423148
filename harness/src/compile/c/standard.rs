//! The standards of C and C++, as `-std=` spells them, and the choice of one that the compiler has.

use std::ffi::OsString;
use std::fmt::{self, Display};

use anyhow::Result;

use super::flags::Driver;
use crate::compile::tools;
use crate::settings::Words;

/// Oldest first. Each has its name, then what compilers called it while it was a draft.
const OF_C: [&[&str]; 5] = [
    &["90", "89"],
    &["99", "9x"],
    &["11", "1x"],
    &["17", "18"],
    &["23", "2x"],
];

const OF_CPP: [&[&str]; 7] = [
    &["98", "03"],
    &["11", "0x"],
    &["14", "1y"],
    &["17", "1z"],
    &["20", "2a"],
    &["23", "2b"],
    &["26", "2c"],
];

/// That of 2017, which most compilers take when they are asked for none.
const USUAL_RANK: usize = 3;

/// Asks for the judge's standard, else the package's, else the built-in one, as nearly as the compiler has it. The
/// user's own choice is left to the compiler, to take or to refuse.
pub fn choose(driver: &Driver, args: &mut Vec<OsString>) -> Result<()> {
    let job = driver.job;
    let written = Words(args.iter().map(|arg| arg.to_string_lossy().into()).collect());
    let asked = written.standard().and_then(Standard::parse);
    if let Some(name) = &job.theirs.standard {
        let Some(wanted) = Standard::parse(name) else {
            // It may be newer than this program, so the compiler decides.
            args.push(format!("-std={name}").into());
            return Ok(());
        };
        let is_strict = job.strict_judge().is_some();
        if is_strict || wanted.rank >= asked.map_or(USUAL_RANK, |asked| asked.rank) {
            let taken = wanted.ask_for_nearest(driver, args)?;
            if let Some(taken) = taken
                && taken != wanted
                && is_strict
            {
                job.leave_out(&format!(
                    "{wanted} (this compiler's nearest is {taken}; install a newer GCC)"
                ));
            }
            return Ok(());
        }
    }
    let of_package = job
        .builder
        .settings
        .extras
        .standard_of(&job.sources.named)
        .and_then(Standard::parse);
    let is_built_in = job.own_standard().is_none() && job.language.build.standard().is_none();
    if let Some(standard) = of_package.or(asked.filter(|_| is_built_in)) {
        standard.ask_for_nearest(driver, args)?;
    }
    Ok(())
}

/// Whether two names differ at most in their spelling and their extensions.
pub fn are_of_one_year(first: &str, second: &str) -> bool {
    match (Standard::parse(first), Standard::parse(second)) {
        (Some(first), Some(second)) => first.rank == second.rank,
        _ => first == second,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Standard {
    is_cpp: bool,
    has_gnu_extensions: bool,
    /// Its place among those of its language.
    rank: usize,
}

impl Standard {
    fn parse(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("gnu").or_else(|| name.strip_prefix('c'))?;
        let year = rest.trim_start_matches("++");
        let is_cpp = year != rest;
        Some(Self {
            is_cpp,
            has_gnu_extensions: name.starts_with("gnu"),
            rank: all(is_cpp).iter().position(|years| years.contains(&year))?,
        })
    }

    /// Asks for the newest standard, up to this one, that the compiler has, and says which that is.
    fn ask_for_nearest(self, driver: &Driver, args: &mut Vec<OsString>) -> Result<Option<Self>> {
        let dialect = if self.has_gnu_extensions { "gnu" } else { "c" };
        for rank in (0..=self.rank).rev() {
            for year in all(self.is_cpp)[rank] {
                let flag = [format!("-std={dialect}{}{year}", self.pluses()).into()];
                if driver.takes(&flag)? {
                    tools::remove_flag(args, "-std");
                    args.extend(flag);
                    return Ok(Some(Self { rank, ..self }));
                }
            }
        }
        Ok(None)
    }

    fn pluses(self) -> &'static str {
        if self.is_cpp { "++" } else { "" }
    }
}

impl Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "C{}{}", self.pluses(), all(self.is_cpp)[self.rank][0])
    }
}

fn all(is_cpp: bool) -> &'static [&'static [&'static str]] {
    if is_cpp { &OF_CPP } else { &OF_C }
}
