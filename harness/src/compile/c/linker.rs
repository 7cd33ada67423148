//! Links with a faster linker than GNU ld, where that cannot change the result.

use std::env::consts::OS;
use std::ffi::OsString;

use anyhow::Result;

use super::driver::Driver;
use crate::compile::compilation::Compilation;
use crate::compile::options::Purpose;
use crate::process::Invocation;

const FASTER_LINKERS: [&str; 2] = ["-fuse-ld=gold", "-fuse-ld=lld"];
/// With a flag that starts like this, the user or the judge has said how to link.
const LINKER_FLAGS: [&str; 7] = ["-fuse-ld", "-flto", "-static", "-Wl,", "-Xlinker", "-B", "@"];
/// A linker has said something if the log has one of these.
const LINKER_MESSAGES: [&str; 4] = ["collect2:", "ld.gold", "ld.lld", "warning: the `"];

/// Runs a command that compiles and links. Only the usual linker may reject a program or warn about it.
pub fn build(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let Driver { plan, dir, .. } = driver;
    if let Some(flag) = faster_linker(driver, command)? {
        let compilation = Compilation::run(plan, dir, &command.with_args([flag]))?;
        if !LINKER_MESSAGES.iter().any(|text| compilation.log.contains(text)) {
            return Ok(compilation);
        }
    }
    Compilation::run(plan, dir, command)
}

fn faster_linker(driver: &Driver, command: &Invocation) -> Result<Option<&'static str>> {
    let options = driver.plan.options;
    let is_for_linker = |arg: &OsString| LINKER_FLAGS.iter().any(|it| arg.to_string_lossy().starts_with(it));
    // The build that decides whether a text is handed over is linked as the judge links it.
    let is_decisive = options.purpose == Purpose::Submission && !options.debug;
    if OS != "linux" || is_decisive || command.args.iter().any(is_for_linker) {
        return Ok(None);
    }
    for flag in FASTER_LINKERS {
        if driver.accepts(&[flag.into()])? {
            return Ok(Some(flag));
        }
    }
    Ok(None)
}
