//! Completes a build command with warnings, a standard that the compiler has, and the judge's flags.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::dialect;
use super::driver::Driver;
use crate::base::text;
use crate::build::Purpose;
use crate::build::compilation::Compilation;
use crate::build::imitation::Imitation;
use crate::build::toolchain::remove_flag;
use crate::process::{Invocation, Stamp};
use crate::profile::{Bits, Rule, Version};

/// Mistakes that cost a penalty: a missing `return`, a variable that is never set, a wrong format.
const WARNINGS: [&str; 3] = ["-Wreturn-type", "-Wuninitialized", "-Wformat"];
/// What C compilers only warned about before GCC 14 and Clang 16.
const OLD_WARNINGS: [&str; 4] = [
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
];
/// A judge's flags that are not worth a note where the compiler lacks them.
const NOT_MISSED: [&str; 2] = ["-W", "-march"];
const FIRST_STRICT_GCC: Version = Version::new(14, 0);
const ONLINE_JUDGE: &str = "ONLINE_JUDGE";

pub fn complete(compilation: &mut Compilation, driver: &Driver, command: &mut Invocation) -> Result<()> {
    let recipe = compilation.recipe;
    let args = &mut command.args;
    drop_idle_x_none(args, recipe.sources.folder());
    // Under `-Werror` they would change the verdict. They come first, so that the user can turn them off.
    if recipe.options.purpose.is_on_trial() && !args.iter().any(|arg| arg == "-Werror") {
        args.splice(driver.length()..driver.length(), WARNINGS.map(OsString::from));
    }
    args.extend(recipe.sources.include_flags());
    dialect::choose(compilation, driver, args)?;
    if let Some(judge) = recipe.strict_judge() {
        if judge.refusals.iter().any(Rule::reads_messages) {
            // It would hide the warnings that are errors there.
            args.retain(|arg| arg != "-w");
        }
        add_defines(compilation, judge, args);
        add_judges_flags(compilation, judge, driver, args)?;
        if judge.compiler.bits == Some(Bits::ThirtyTwo) {
            add_32_bits(compilation, driver, args)?;
        }
    }
    if recipe.options.purpose == Purpose::Debugger {
        args.retain(|arg| arg != "-s");
    }
    Ok(())
}

/// `-x none` is there for further files among the flags. Without any, Clang warns about it.
fn drop_idle_x_none(args: &mut Vec<OsString>, folder: &Path) {
    if let Some(index) = args.windows(2).rposition(|pair| pair == ["-x", "none"])
        && !args[index + 2..].iter().any(|arg| folder.join(arg).is_file())
    {
        args.drain(index..index + 2);
    }
}

fn add_defines(compilation: &mut Compilation, judge: &Imitation, args: &mut Vec<OsString>) {
    if judge.compiler.lacks_macro(ONLINE_JUDGE) {
        overrule(&format!("-D{ONLINE_JUDGE}"), compilation, judge, args);
        args.push(format!("-U{ONLINE_JUDGE}").into());
    }
    for define in judge.compiler.defines.iter().flatten() {
        let name = define.split_once('=').map_or(define.as_str(), |(name, _)| name);
        overrule(&format!("-U{name}"), compilation, judge, args);
        args.retain(|arg| !is_flag(arg, &format!("-D{name}")));
        args.push(format!("-D{define}").into());
    }
}

/// Removes a flag, with a note if it was the user's.
fn overrule(flag: &str, compilation: &mut Compilation, judge: &Imitation, args: &mut Vec<OsString>) {
    let recipe = compilation.recipe;
    let mut own = recipe.flags.iter().flat_map(|flags| recipe.expand(flags));
    if own.any(|arg| is_flag(&arg, flag)) {
        let flag = text::escape(flag);
        let advice = format!("your flags have {flag}, but {} builds otherwise, and wins", judge.title);
        compilation.advice.push(advice);
    }
    args.retain(|arg| !is_flag(arg, flag));
}

/// With or without a `=` and a value.
fn is_flag(arg: &OsString, flag: &str) -> bool {
    arg.to_string_lossy().split('=').next() == Some(flag)
}

/// Those that this compiler does not know are left out.
fn add_judges_flags(
    compilation: &mut Compilation,
    judge: &Imitation,
    driver: &Driver,
    args: &mut Vec<OsString>,
) -> Result<()> {
    let written = judge.compiler.flags.clone().unwrap_or_default();
    let mut wanted = compilation.recipe.expand(&written);
    remove_flag(&mut wanted, "-std");
    if !driver.is_cpp && judge.compiler.version.is_some_and(|version| version < FIRST_STRICT_GCC) {
        wanted.extend(OLD_WARNINGS.map(OsString::from));
    }
    if wanted.is_empty() || driver.takes(&wanted, compilation)? {
        args.extend(wanted);
        return Ok(());
    }
    let mut unknown = Vec::new();
    // A word with no dash is the value of the flag before it.
    for flag in wanted.chunk_by(|_, next| !next.to_string_lossy().starts_with('-')) {
        let name = flag[0].to_string_lossy();
        if driver.takes(flag, compilation)? {
            args.extend_from_slice(flag);
        } else if !NOT_MISSED.iter().any(|start| name.starts_with(start)) {
            unknown.push(text::escape(&*name));
        }
    }
    if !unknown.is_empty() {
        let gap = format!("{} (this compiler does not take it)", unknown.join(" "));
        compilation.left_out.push(gap);
    }
    Ok(())
}

fn add_32_bits(compilation: &mut Compilation, driver: &Driver, args: &mut Vec<OsString>) -> Result<()> {
    // Each sanitizer needs a 32-bit library of its own.
    let sanitizers = args
        .iter()
        .filter(|arg| arg.to_string_lossy().starts_with("-fsanitize="));
    let flags: Vec<OsString> = sanitizers.cloned().chain(["-m32".into()]).collect();
    if driver.builds_with(&flags, &state_of_32_bit_libraries(), compilation)? {
        args.push("-m32".into());
    } else {
        let gap = "its 32-bit `long` and pointers (install g++-multilib, on an x86 machine)";
        compilation.left_out.push(gap.into());
    }
    Ok(())
}

/// Changes when they are installed or removed, which leaves the compiler itself as it was.
pub fn state_of_32_bit_libraries() -> String {
    let places = [
        "/usr/lib32",
        "/usr/lib/i386-linux-gnu",
        "/usr/include/gnu",
        "/usr/include/asm",
    ];
    format!("{:?}", places.map(|place| Stamp::of(place.as_ref())))
}
