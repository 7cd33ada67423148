//! Completes a build command with warnings, a standard that the compiler has, and the judge's flags.

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;

use super::standard;
use crate::base::{files, text};
use crate::compile::job::{Job, ONLINE_JUDGE};
use crate::compile::{Purpose, tools};
use crate::process::{Exit, Invocation, Stamp};
use crate::settings::{Rule, Version};
use crate::source::c::LOCAL_FOLDER;

/// Mistakes that cost a penalty: a missing `return`, a variable that is never set, a wrong format.
const WARNINGS: [&str; 3] = ["-Wreturn-type", "-Wuninitialized", "-Wformat"];

/// A judge's flags that are not worth a note where the compiler lacks them.
const NOT_MISSED: [&str; 3] = ["-W", "-march", "-l"];

/// A compiler that takes GCC's flags.
pub struct Driver<'a> {
    pub job: &'a Job<'a>,
    /// The start of the build command, up to the compiler's name: `g++`, or `ccache g++`.
    pub start: Invocation,
    pub is_cpp: bool,
}

impl<'a> Driver<'a> {
    /// None if the command starts something else, such as `make`, which is then left as it is.
    pub fn of(job: &'a Job, command: &Invocation) -> Option<Self> {
        let mut start = job.bare_compiler();
        if !is_compiler(&command.program) {
            start
                .args
                .push(command.args.first().filter(|word| is_compiler(word))?.clone());
        }
        let is_cpp = files::extension(&job.sources.main) != "c" && job.language.name != "c";
        Some(Self { job, start, is_cpp })
    }

    /// Clang only warns about a flag that it does not know, so it must say nothing.
    pub fn takes(&self, flags: &[OsString]) -> Result<bool> {
        // Only the linker knows a library.
        let is_library = flags.iter().any(|flag| flag.to_string_lossy().starts_with("-l"));
        let goal = if is_library { "-oprogram" } else { "-fsyntax-only" };
        let answer = self
            .job
            .cached_probe((&self.start.args, self.is_cpp, flags, goal), |folder| {
                self.compile_sample(
                    "int main(void) { return 0; }\n",
                    &self.start.with_args(flags).with_args([goal]),
                    folder,
                )
            })?;
        Ok(answer.is_accepted() && !answer.log.contains("unknown warning option"))
    }

    /// Whether a program that uses the standard library links for 32 bits, and runs.
    fn has_32_bits(&self, flags: &[OsString]) -> Result<bool> {
        // These change when the libraries are installed or removed, which leaves the compiler itself as it was.
        let places = [
            "/usr/lib32",
            "/usr/lib/i386-linux-gnu",
            "/usr/include/gnu",
            "/usr/include/asm",
        ];
        let libraries = places.map(|place| Stamp::of(place.as_ref()));
        let code = if self.is_cpp {
            "#include <cerrno>\n#include <new>\nint main() { operator delete(operator new(1)); }\n"
        } else {
            "#include <errno.h>\n#include <stdio.h>\nint main(void) { return 0; }\n"
        };
        let answer = self
            .job
            .cached_probe((&self.start.args, code, flags, libraries), |folder| {
                let program = folder.join(format!("program{EXE_SUFFIX}"));
                let command = self
                    .start
                    .with_args(flags)
                    .with_args(["-m32", "-o"])
                    .with_args([&program]);
                let (exit, log) = self.compile_sample(code, &command, folder)?;
                if exit != Exit::Status(0) {
                    return Ok((exit, log));
                }
                let runner = self.job.builder.runner;
                match tools::call(
                    &Invocation {
                        program: program.into(),
                        args: Vec::new(),
                        ..command
                    },
                    folder,
                    runner,
                ) {
                    Err(error) if !runner.is_cancelled() => Ok((Exit::Status(1), error.to_string())),
                    result => result,
                }
            })?;
        Ok(answer.is_accepted())
    }

    fn compile_sample(&self, code: &str, command: &Invocation, folder: &Path) -> Result<(Exit, String)> {
        files::write(&folder.join("probe"), code.as_bytes())?;
        let language = if self.is_cpp { "c++" } else { "c" };
        tools::call(
            &command.with_args(["-x", language, "probe"]),
            folder,
            self.job.builder.runner,
        )
    }

    /// None for Clang.
    pub fn gcc_version(&self) -> Result<Option<Version>> {
        let answer = self.job.self_description(&self.start)?;
        if answer.contains("clang") {
            return Ok(None);
        }
        Ok(tools::version_in(&answer))
    }
}

fn is_compiler(program: &OsString) -> bool {
    let name = files::name(Path::new(program)).to_lowercase();
    let mut parts = name.trim_end_matches(".exe").split('-');
    let is_other_dialect = name.starts_with("clang-cl");
    !is_other_dialect && parts.any(|part| ["gcc", "g++", "cc", "c++", "clang", "clang++"].contains(&part))
}

pub fn complete(job: &Job, command: Invocation) -> Result<Invocation> {
    let mut command = command.with_args(&job.sources.companions);
    let Some(driver) = Driver::of(job, &command) else {
        if job.strict_judge().is_some() {
            job.leave_out("its compiler's flags and refusals (your `build` command starts neither GCC nor Clang)");
        }
        return Ok(command);
    };
    let args = &mut command.args;
    drop_idle_x_none(args, job.sources.folder());
    // Under `-Werror` they would change the verdict. They come first, so that the user can turn them off.
    if job.options.purpose.is_judged() && !args.iter().any(|arg| arg == "-Werror") {
        let start = driver.start.args.len();
        args.splice(start..start, WARNINGS.map(OsString::from));
    }
    args.extend_from_slice(&job.sources.include_flags);
    // One that brings its own system would not see what the user has installed.
    if job
        .toolchain
        .as_ref()
        .is_some_and(|it| it.is_from_setup && it.runs_here())
    {
        args.extend(["-idirafter".into(), LOCAL_FOLDER.into()]);
    }
    standard::choose(&driver, args)?;
    if job.strict_judge().is_some() {
        if job.refusals().iter().any(Rule::reads_messages) {
            // It would hide the warnings that are errors there.
            args.retain(|arg| arg != "-w");
        }
        add_defines(job, args);
        add_judges_flags(&driver, args)?;
        if job.theirs.bits == Some(32) {
            add_32_bits(&driver, args)?;
        }
    }
    if job.options.purpose == Purpose::Debugger {
        args.retain(|arg| arg != "-s");
    }
    if !job.language.build.mentions("depfile") {
        args.extend(["-MD".into(), "-MF".into(), job.depfile().into()]);
    }
    Ok(command)
}

/// `-x none` is there for further files among the flags. Without any, Clang warns about it.
fn drop_idle_x_none(args: &mut Vec<OsString>, folder: &Path) {
    if let Some(index) = args.windows(2).rposition(|pair| pair == ["-x", "none"])
        && !args[index + 2..].iter().any(|arg| folder.join(arg).is_file())
    {
        args.drain(index..index + 2);
    }
}

fn add_defines(job: &Job, args: &mut Vec<OsString>) {
    if job.theirs.lacks_macro(ONLINE_JUDGE) {
        overrule(&format!("-D{ONLINE_JUDGE}"), job, args);
        args.push(format!("-U{ONLINE_JUDGE}").into());
    }
    for define in job.theirs.defines.iter().flatten() {
        let name = define.split_once('=').map_or(define.as_str(), |(name, _)| name);
        overrule(&format!("-U{name}"), job, args);
        args.retain(|arg| !is_flag(arg, &format!("-D{name}")));
        args.push(format!("-D{define}").into());
    }
}

/// Removes a flag, with a note if it was the user's.
fn overrule(flag: &str, job: &Job, args: &mut Vec<OsString>) {
    if job
        .own_flags()
        .iter()
        .flat_map(|flags| &flags.0)
        .any(|word| is_flag(word, flag))
    {
        let flag = text::escape(flag);
        let judge = job.judges_title();
        job.builder.notes.advise(format!(
            "your flags have {flag}, but {judge} builds otherwise, and wins"
        ));
    }
    args.retain(|arg| !is_flag(arg, flag));
}

/// With or without a `=` and a value.
fn is_flag(arg: &impl AsRef<OsStr>, flag: &str) -> bool {
    arg.as_ref().to_string_lossy().split('=').next() == Some(flag)
}

/// Those that this compiler does not know are left out.
fn add_judges_flags(driver: &Driver, args: &mut Vec<OsString>) -> Result<()> {
    let job = driver.job;
    let mut wanted = job.theirs.flags.expand(&job.placeholders, &[]);
    tools::remove_flag(&mut wanted, "-std");
    // A word with no dash is the value of the flag before it.
    for flag in wanted.chunk_by(|_, next| !next.to_string_lossy().starts_with('-')) {
        let name = flag[0].to_string_lossy();
        if driver.takes(flag)? {
            args.extend_from_slice(flag);
        } else if !NOT_MISSED.iter().any(|start| name.starts_with(start)) {
            job.leave_out(&format!("{} (this compiler does not take it)", text::escape(&*name)));
        }
    }
    Ok(())
}

fn add_32_bits(driver: &Driver, args: &mut Vec<OsString>) -> Result<()> {
    // Each sanitizer needs a 32-bit library of its own.
    let sanitizers: Vec<OsString> = args.iter().filter(|arg| is_flag(arg, "-fsanitize")).cloned().collect();
    if driver.has_32_bits(&sanitizers)? {
        args.push("-m32".into());
    } else {
        driver
            .job
            .leave_out("its 32-bit `long` and pointers (install g++-multilib, on an x86 machine)");
    }
    Ok(())
}
