//! Precompiles `bits/stdc++.h`, which takes most of the time of a C++ build, once for all problems.
//!
//! The result lies in a folder that is searched after the user's own, beside a header that only forwards to the real
//! one. GCC passes it over by itself where a macro or a flag makes it unfit.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::flags::Driver;
use super::preprocessed::VARIABLES;
use super::{searched_folders, with_opening};
use crate::base::files;
use crate::compile::cache::{Compilation, Entry};
use crate::compile::job::Job;
use crate::compile::sources::Tree;
use crate::compile::{Purpose, cache, depfile, sources, tools};
use crate::process::Invocation;
use crate::source::lexer::{self, Kind};
use crate::source::{self, EVERY_HEADER, Syntax};

const FORWARDER: &str = "#include_next <bits/stdc++.h>\n";
/// How the flags start that a header must be made with. The fewer they are, the more builds share it.
const SHAPING: [&str; 12] = [
    "-O",
    "-std=",
    "--std=",
    "-ansi",
    "-g",
    "-f",
    "-m",
    "-pthread",
    "-pedantic",
    "-Wpedantic",
    "-D_",
    "-DNDEBUG",
];
/// These put something before the header, or pick another library.
const UNFIT: [&str; 8] = [
    "-include",
    "-imacros",
    "--sysroot",
    "-isysroot",
    "-nostdinc",
    "-B",
    "-Wp,",
    "@",
];

/// Calls the compiler with our precompiled header where that makes no difference.
pub fn call(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let job = driver.job;
    if !starts_with_the_header(&job.code) {
        // GCC would take a `.gch` of the user's, however stale; but only for the first header of all.
        return job.call(&with_opening(job, command, "")?);
    }
    let Some(header) = find_or_make(driver, command)? else {
        return job.call(command);
    };
    let mut compilation = job.call(&command.with_args(["-isystem"]).with_args([header.products()]))?;
    // The compiler's list has the precompiled header in place of its parts.
    compilation
        .read
        .retain(|input| input.file().is_none_or(|path| !path.starts_with(header.products())));
    compilation.read.extend_from_slice(&header.compilation.read);
    Ok(compilation)
}

/// None wherever one cannot be had or might make a difference: the build then only takes longer.
fn find_or_make(driver: &Driver, command: &Invocation) -> Result<Option<Entry>> {
    let job = driver.job;
    let starts_with_any =
        |arg: &OsString, starts: &[&str]| starts.iter().any(|it| arg.to_string_lossy().starts_with(it));
    let is_fit = driver.is_cpp
        && job.options.purpose != Purpose::Debugger
        && !command.args.iter().any(|arg| starts_with_any(arg, &UNFIT));
    // Clang uses a precompiled header only by force, which would change what compiles.
    if !is_fit || driver.gcc_version()?.is_none() {
        return Ok(None);
    }
    let compiler = driver
        .start
        .with_args(command.args.iter().filter(|arg| starts_with_any(arg, &SHAPING)));
    let key = cache::key((EVERY_HEADER, job.identity, &compiler.args));
    // Two harnesses that start together make the header once.
    let _turn = cache::take_turn("precompiling", job.builder.runner)?;
    let header = match cache::find(key) {
        Some(header) => header,
        None => make(job, compiler, key)?,
    };
    let is_hidden = searched_folders(job, command)
        .iter()
        .any(|folder| hides_a_part(folder, &header));
    Ok((header.compilation.is_accepted() && !is_hidden).then_some(header))
}

fn make(job: &Job, mut compiler: Invocation, key: u128) -> Result<Entry> {
    (job.builder.tell)("precompiling bits/stdc++.h: this takes a few seconds, once for these flags");
    let mut entry = cache::create(key, job.builder.notes)?;
    sources::write_tree(
        &Tree::from([(EVERY_HEADER.into(), FORWARDER.into())]),
        &entry.products(),
    )?;
    let original = entry.workshop().join("original.h");
    let list = entry.workshop().join("original.d");
    files::write(
        &original,
        format!("#line 1 \"{EVERY_HEADER}\"\n#include <{EVERY_HEADER}>\n").as_bytes(),
    )?;
    compiler.unset = VARIABLES.map(String::from).into();
    compiler.env.retain(|name, _| !compiler.unset.contains(name));
    let compiler = compiler
        .with_args(["-x", "c++-header"])
        .with_args([&original])
        .with_args(["-MD", "-MF"])
        .with_args([&list])
        .with_args(["-o"])
        .with_args([entry.products().join(EVERY_HEADER).with_added_extension("gch")]);
    // In the source's folder, since a version manager may choose the compiler by it.
    let (exit, log) = tools::call(&compiler, job.sources.folder(), job.builder.runner)?;
    entry.compilation = Compilation::of(&exit, log);
    entry.compilation.read = depfile::read(&list, job.sources.folder());
    entry.compilation.read.retain(|input| input.file() != Some(&original));
    if entry.compilation.is_accepted() {
        entry.publish(Vec::new());
    }
    Ok(entry)
}

/// Whether the user has a header that the compiler would take for one of the library's.
fn hides_a_part(folder: &Path, header: &Entry) -> bool {
    files::list(folder).iter().map(|path| files::name(path)).any(|name| {
        let is_of_cpp = !name.contains('.') && header.compilation.files_read().any(|part| part.ends_with(name));
        name == "bits" || is_of_cpp || source::c::is_standard(name)
    })
}

/// GCC takes a precompiled header only for the first `#include`, and before any code or pragma.
fn starts_with_the_header(code: &[u8]) -> bool {
    let tokens = lexer::significant(code, Syntax::C);
    for line in tokens.split(|token| token.kind == Kind::Newline) {
        match line {
            [] => {}
            [hash, name, operand @ ..] if hash.is("#") && name.is("include") => {
                let operand: Vec<u8> = operand.iter().flat_map(|token| token.text).copied().collect();
                return matches!(&operand[..], [b'<' | b'"', name @ .., _] if name == EVERY_HEADER.as_bytes());
            }
            [hash, name, ..] if hash.is("#") && !name.is("pragma") => {}
            _ => return false,
        }
    }
    false
}
