//! Precompiles a source's opening, whose headers take most of the time of a C++ build.
//!
//! A build that finds none is a plain one, and leaves an `Order`. When the judging is over, a copy of the harness
//! fills that in the background. From then on, any source with this opening and these flags is built from the result
//! and a copy of its rest.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::flags::Driver;
use super::{include_path, preprocessed, sought_headers, with_prelude};
use crate::base::{Notes, files, text};
use crate::compile::cache::{Compilation, Entry, Input, Reception, Subject};
use crate::compile::job::Job;
use crate::compile::{Purpose, cache, calls, depfile, tools};
use crate::process::{self, Exit, Invocation, Runner};
use crate::source::c::preamble::{self, Split};

/// With fewer, as for `<cstdio>` alone, there is no time to save.
const MANY_HEADERS: usize = 100;
/// These put something before the opening, or may.
const UNFIT_FLAGS: [&str; 4] = ["-include", "-imacros", "-Wp,", "@"];
/// These macros would tell the two builds apart.
const UNFIT_WORDS: [&str; 3] = ["__BASE_FILE__", "__FAST_MATH__", "__OPTIMIZE__"];
/// GCC forgets these with the end of a precompiled header, so they are given again.
const LASTING_PRAGMAS: [&str; 7] = [
    "GCC optimize",
    "GCC target",
    "GCC push_options",
    "GCC pop_options",
    "GCC reset_options",
    "GCC diagnostic",
    "pack",
];
/// Given a `target` a second time, an older one inlines less than in a plain build.
const FIRST_TO_REPEAT_TARGETS: u32 = 12;
/// The products. The header exists only as its `.gch`, so that a build fails if GCC will not take that.
const HEADER: &str = "harness-precompiled.h";
const PRAGMAS: &str = "harness-pragmas.h";
const TEXT: &str = "harness-opening.h";
const CHORE: &str = "--helper-precompiler";
const TURN: &str = "precompiling";

/// The first of this run. One is enough for a save, and a comparison of many sources must not fill the cache.
static ORDER: Mutex<Option<Order>> = Mutex::new(None);

/// All that it takes to precompile an opening.
#[derive(Serialize, Deserialize)]
struct Order {
    key: u128,
    opening: Vec<u8>,
    /// With its flags, and no files.
    compiler: Invocation,
    major_version: u32,
    /// The source's, where relative flags start and version managers look.
    folder: PathBuf,
    include_path: BTreeSet<PathBuf>,
}

/// Gives what `job.call` would, in less time if the opening has been precompiled.
pub fn call(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let job = driver.job;
    // GCC would take a `.gch` of the user's, however stale; but only for the first header of all.
    let plain_build = || job.call(&with_prelude(job, command, "")?);
    let Some((order, rest)) = Order::of(driver, command)? else {
        return plain_build();
    };
    let Some(header) = job.builder.find(order.key) else {
        let compilation = plain_build()?;
        if compilation.read.len() >= MANY_HEADERS {
            ORDER.lock().get_or_insert(order);
        }
        return Ok(compilation);
    };
    if !header.compilation.is_accepted() {
        return plain_build();
    }
    let compilation = build_rest(job, command, &header, &rest)?;
    let may_be_our_doing = ["fatal error", "internal compiler error"].map(|it| compilation.log.contains(it));
    if may_be_our_doing.contains(&true) {
        return plain_build();
    }
    Ok(compilation)
}

fn build_rest(job: &Job, command: &Invocation, header: &Entry, rest: &[u8]) -> Result<Compilation> {
    let source = job.sources.argument();
    let products = header.products();
    let copy = job.workshop.join(&source);
    let start = format!(
        "#include \"{HEADER}\"\n#include \"{PRAGMAS}\"\n{}",
        first_line_of(source.as_ref())
    );
    files::write(&copy, [start.as_bytes(), rest].concat().as_slice())?;
    let mut command = command.with_args(["-iquote"]).with_args([&products]);
    for arg in command.args.iter_mut().filter(|arg| **arg == source) {
        *arg = copy.clone().into();
    }

    let mut compilation = job.call(&command)?;
    compilation.log = format!("{}{}", header.compilation.log, compilation.log)
        .replace(&*products.join(TEXT).to_string_lossy(), &source.to_string_lossy());
    compilation
        .read
        .retain(|input| input.file().is_none_or(|path| !path.starts_with(&products)));
    compilation.read.extend_from_slice(&header.compilation.read);
    Ok(compilation)
}

/// The directive by which messages take what follows for the start of this file.
fn first_line_of(file: &Path) -> String {
    let name = file.to_string_lossy().replace('\\', r"\\");
    format!("#line 1 \"{}\"\n", name.replace('"', "\\\"").replace('\n', r"\n"))
}

impl Order {
    /// With the rest of the source. None where a precompiled header might make a difference.
    fn of(driver: &Driver, command: &Invocation) -> Result<Option<(Self, Vec<u8>)>> {
        let job = driver.job;
        let is_unfit = |arg: &OsString| UNFIT_FLAGS.iter().any(|it| arg.to_string_lossy().starts_with(it));
        let is_fit = driver.is_cpp
            && job.options.purpose != Purpose::Debugger
            && command.args.contains(&job.sources.argument())
            && !command.args.iter().any(is_unfit)
            && !UNFIT_WORDS.iter().any(|word| text::contains(&job.code, word));
        if !is_fit {
            return Ok(None);
        }
        // Clang's precompiled headers work in another way.
        let Some(version) = driver.gcc_version()? else {
            return Ok(None);
        };
        let Some(Split {
            preamble: opening,
            body: rest,
        }) = preamble::split(&job.code, &job.sources.main)
        else {
            return Ok(None);
        };
        let compiler = without_files(driver, command);
        let include_path = include_path(job, command);
        let order = Self {
            key: cache::key((HEADER, job.identity, &compiler.args, &include_path, &opening)),
            opening,
            compiler,
            major_version: version.major,
            folder: job.sources.folder().into(),
            include_path,
        };
        Ok(Some((order, rest)))
    }

    /// That the opening is unfit is kept too, so that it is not tried at every save.
    fn fill(&self, runner: &Runner) -> Result<()> {
        let mut entry = cache::create(self.key, &Notes::default())?;
        let text = entry.products().join(TEXT);
        files::write(&text, self.opening.as_slice())?;
        let pragmas = self.lasting_pragmas(&text, &entry.workshop(), runner)?;
        let quiet_pragmas = format!("#pragma GCC system_header\n{pragmas}");
        files::write(&entry.products().join(PRAGMAS), quiet_pragmas.as_bytes())?;

        let (exit, log) = self.compile(&entry, runner)?;
        let is_lasting = calls::is_lasting(&exit, &log);
        entry.compilation = Compilation::of(&exit, log);
        if pragmas.contains("GCC target") && self.major_version < FIRST_TO_REPEAT_TARGETS {
            entry.compilation.reception = Reception::Rejected;
        }
        let mut read = depfile::read(&entry.workshop().join("read"), &self.folder);
        read.retain(|input| input.file().is_none_or(|path| !path.starts_with(entry.workshop())));
        if is_lasting && !read.is_empty() {
            let known = self.what_may_hide(&read, text);
            entry.compilation.read = read;
            entry.publish(known);
        }
        Ok(())
    }

    /// The preprocessor says which of them are reached, also in the user's headers.
    fn lasting_pragmas(&self, text: &Path, workshop: &Path, runner: &Runner) -> Result<String> {
        let output = workshop.join("preprocessed");
        let command = self
            .compiler
            .with_args(["-E", "-x", "c++"])
            .with_args([text, "-o".as_ref(), &output]);
        tools::call(&command, &self.folder, runner)?;
        let mut lasting = String::new();
        for pragma in preprocessed::pragmas(fs::read(output)?) {
            if LASTING_PRAGMAS.iter().any(|start| pragma.starts_with(start)) {
                lasting += &format!("#pragma {pragma}\n");
            }
        }
        Ok(lasting)
    }

    fn compile(&self, entry: &Entry, runner: &Runner) -> Result<(Exit, String)> {
        let start = format!(
            "#pragma GCC push_options\n{}",
            first_line_of(&entry.products().join(TEXT))
        );
        let code = [start.as_bytes(), &self.opening, b"#pragma GCC pop_options\n"].concat();
        let input = entry.workshop().join("input");
        files::write(&input, code.as_slice())?;
        // As in a plain build, it keeps out a `.gch` of the user's.
        let prelude = entry.workshop().join("prelude");
        files::write(&prelude, io::empty())?;
        let command = self
            .compiler
            .with_args(["-c", "-x", "c++-header"])
            .with_args([input, "-include".into(), prelude])
            .with_args(["-MD".into(), "-MF".into(), entry.workshop().join("read")])
            .with_args(["-o".into(), entry.products().join(HEADER).with_added_extension("gch")]);
        tools::call(&command, &self.folder, runner)
    }

    /// The places where a new file would change what the opening means.
    fn what_may_hide(&self, read: &[Input], text: PathBuf) -> Vec<Input> {
        let users = read
            .iter()
            .filter_map(Input::file)
            .filter(|path| !files::is_system(path));
        let mut users_files: Vec<PathBuf> = users.map(PathBuf::from).collect();
        let mut folders = self.include_path.clone();
        folders.extend(users_files.iter().map(|path| files::folder_of(path).into()));
        users_files.push(text);
        let listings = folders.into_iter().map(|folder| Input::of(Subject::Headers(folder)));
        listings
            .chain(sought_headers(&users_files, &self.include_path))
            .collect()
    }
}

/// What is left of a build command without its inputs and its outputs.
fn without_files(driver: &Driver, command: &Invocation) -> Invocation {
    let job = driver.job;
    let mut compiler = command.clone();
    let mut flags = compiler.args.split_off(driver.start.args.len());
    for flag in ["-o", "-MF", "-x"] {
        tools::remove_flag(&mut flags, flag);
    }
    let products = job.products.to_string_lossy();
    let is_file =
        |arg: &OsString| job.sources.folder().join(arg).is_file() || arg.to_string_lossy().contains(&*products);
    flags.retain(|arg| !is_file(arg) && arg != "-MD" && arg != "-MMD");
    compiler.with_args(flags)
}

/// For when nothing is being timed. If it fails, or another harness is at it, a later run tries again.
pub fn precompile_in_background() {
    if let Some(order) = ORDER.lock().take() {
        let _ = hand_over(&order);
    }
}

fn hand_over(order: &Order) -> Result<()> {
    let turn = cache::turn_file(TURN)?;
    turn.try_lock()?;
    let order = files::temporary_copy(serde_json::to_vec(order)?.as_slice())?;
    Ok(process::start_in_background(CHORE, order, turn, &cache::store()?)?)
}

/// Whether there was anything to do.
pub fn precompile_now(runner: &Runner) -> Result<bool> {
    let Some(order) = ORDER.lock().take() else {
        return Ok(false);
    };
    order.fill(runner)?;
    Ok(true)
}

/// If this process was started to fill an order, does that.
pub fn serve_as_precompiler() -> Option<ExitCode> {
    let serve = || -> Result<()> {
        process::yield_to_others();
        process::handle_interrupts()?;
        let order: Order = serde_json::from_reader(io::stdin().lock())?;
        order.fill(&Runner::new()?)
    };
    let is_asked = env::args_os().skip(1).eq([CHORE]);
    is_asked.then(|| serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
