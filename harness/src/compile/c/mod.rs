//! C and C++, by GCC or Clang.

mod flags;
mod precompiled;
mod preprocessed;
mod standard;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use self::flags::Driver;
pub use self::flags::complete;
use self::preprocessed::Preprocessed;
pub use self::preprocessed::headers;
pub use self::standard::are_of_one_year;
use super::cache::{Compilation, Input, Reception, Subject};
use super::job::Job;
use super::rules::Listing;
use super::{cache, depfile, sources, tools};
use crate::base::{files, text};
use crate::process::{Exit, Invocation};
use crate::settings::{Allowance, Rule, judge};
use crate::source;

const EXTENSIONS: [&str; 6] = ["c", "C", "cc", "cpp", "cxx", "c++"];

pub fn is_source(path: &Path) -> bool {
    EXTENSIONS.contains(&files::extension(path))
}

/// The folders, beside the system's, in which a command looks for headers.
pub fn searched_folders(job: &Job, command: &Invocation) -> BTreeSet<PathBuf> {
    let mut folders = vec![PathBuf::new()];
    for flag in ["-I", "-iquote", "-isystem"] {
        folders.extend(tools::values_of(flag, &command.args).iter().map(PathBuf::from));
    }
    for name in preprocessed::VARIABLES {
        if let Some(list) = command.env.get(name).cloned().or_else(|| env::var_os(name)) {
            folders.extend(env::split_paths(&list));
        }
    }
    folders
        .iter()
        .map(|folder| files::tidy(&job.sources.folder().join(folder)))
        .collect()
}

pub fn compile(job: &Job, command: &Invocation) -> Result<Compilation> {
    let driver = Driver::of(job, command);
    let mut compilation = match &driver {
        Some(driver) => compile_as_judge(driver, &with_stand_ins(job, command)?)?,
        None => job.call(command)?,
    };
    if compilation.reception == Reception::Rejected {
        job.require_working_compiler(command, &job.sources.argument())?;
        searched_folders(job, command)
            .iter()
            .for_each(|folder| job.builder.watchlist.add(folder));
        explain(job, driver.as_ref(), &mut compilation)?;
    }
    // Given several sources, a compiler lists only what the last one read.
    if !compilation.read.is_empty() && job.files_named(command).iter().filter(|path| is_source(path)).count() > 1 {
        compilation.read = read_by_all_sources(job, command)?;
    }
    if !compilation.read.is_empty() {
        let sought = sought_headers(&job.users_files(&compilation), &searched_folders(job, command));
        compilation.read.extend(sought);
    }
    Ok(compilation)
}

/// Wherever a `__has_include` may have looked. The compiler's list has only what it found.
fn sought_headers(users_files: &[PathBuf], searched: &BTreeSet<PathBuf>) -> Vec<Input> {
    let mut sought = Vec::new();
    for path in users_files {
        for name in source::c::asked_for(&source::read(path).unwrap_or_default()) {
            let folders = searched.iter().map(PathBuf::as_path).chain([files::folder_of(path)]);
            sought.extend(folders.map(|folder| Input::of(Subject::Presence(folder.join(&name)))));
        }
    }
    sought
}

/// Nothing if the compiler will not say.
fn read_by_all_sources(job: &Job, command: &Invocation) -> Result<Vec<Input>> {
    let mut listing = command.with_args(["-MM", "-w"]);
    listing.args.retain(|arg| arg != "-MD");
    tools::remove_flag(&mut listing.args, "-o");
    tools::remove_flag(&mut listing.args, "-MF");
    let (exit, rules) = tools::call(&listing, job.sources.folder(), job.builder.runner)?;
    if exit != Exit::Status(0) {
        return Ok(Vec::new());
    }
    files::write(&job.depfile(), rules.as_bytes())?;
    Ok(depfile::read(&job.depfile(), job.sources.folder()))
}

/// Compiles again for as long as the errors, or the headers that the compiler names, call for further allowances.
fn compile_as_judge(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let job = driver.job;
    let Some(judge) = job.judge else {
        return precompiled::call(driver, command);
    };
    let mut files = job.sources.all();
    let mut written = job.listing(&files);
    let mut checked = check_reached(driver, command, &written)?;
    let mut waiting: Vec<&Allowance> = judge.allowances.values().filter(|it| it.is_for(job.language)).collect();
    let mut granted: Vec<&Allowance> = waiting.extract_if(.., |it| it.is_needed_by(&written.code)).collect();
    while !checked.is_refused() {
        let compilation = compile_with(&granted, driver, command)?;
        if job.users_files(&compilation) != files {
            files = job.users_files(&compilation);
            written = job.listing(&files);
            checked = check_reached(driver, command, &written)?;
        }
        let is_needed = |it: &mut &Allowance| {
            it.is_needed_by(&written.code) || (!compilation.is_accepted() && it.is_needed_after(&compilation.log))
        };
        let further: Vec<&Allowance> = waiting.extract_if(.., is_needed).collect();
        if further.is_empty() || checked.is_refused() {
            return Ok(checked.over(compilation));
        }
        granted.extend(further);
    }
    Ok(checked)
}

/// A rule counts if it applies to the source both as it is written and as the preprocessor leaves it.
fn check_reached(driver: &Driver, command: &Invocation, written: &Listing) -> Result<Compilation> {
    let job = driver.job;
    let is_suspected = |rule: &Rule| !rule.find(&written.code).is_empty();
    if job.refusals().iter().chain(&job.pitfalls()).any(is_suspected)
        && let Ok(reached) = Preprocessed::new(driver, &command.with_args(["-dI"]))?
    {
        return Ok(job.check(|rule| {
            if is_suspected(rule) {
                reached.listing.find(rule)
            } else {
                Vec::new()
            }
        }));
    }
    Ok(Compilation::default())
}

/// A trusted program gets only those of the judge's headers that this machine lacks.
fn with_stand_ins(job: &Job, command: &Invocation) -> Result<Invocation> {
    let Some(judge) = job.judge.filter(|judge| !judge.stand_ins.is_empty()) else {
        return Ok(command.clone());
    };
    let folder = job.workshop.join("judge");
    let headers = judge
        .stand_ins
        .iter()
        .map(|(name, text)| (name.into(), format!("{text}\n").into()));
    sources::write_tree(&headers.collect(), &folder)?;
    let flag = if job.strict_judge().is_some() {
        "-isystem"
    } else {
        "-idirafter"
    };
    Ok(command.with_args([flag]).with_args([folder]))
}

/// The user's files stay as they are: what is rewritten is the preprocessor's output.
fn compile_with(allowances: &[&Allowance], driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let additions: Vec<&str> = allowances.iter().filter_map(|it| it.add.as_deref()).collect();
    let mut command = command.clone();
    if !additions.is_empty() {
        command = with_opening(driver.job, &command, &additions.join("\n"))?;
    }
    if !allowances.iter().any(|allowance| allowance.rewrites()) {
        return precompiled::call(driver, &command);
    }
    match Preprocessed::new(driver, &command)? {
        Ok(preprocessed) => preprocessed.compile_rewritten(allowances, driver, &command),
        Err(failure) => Ok(failure),
    }
}

/// Puts code before the source.
fn with_opening(job: &Job, command: &Invocation, code: &str) -> Result<Invocation> {
    let header = job.workshop.join(format!("{:x}.h", cache::key(code)));
    files::write(&header, format!("#pragma GCC system_header\n{code}\n").as_bytes())?;
    // Before any of the user's own.
    let mut command = command.clone();
    let start = command
        .args
        .iter()
        .position(|arg| arg == "-include")
        .unwrap_or(command.args.len());
    command.args.splice(start..start, ["-include".into(), header.into()]);
    Ok(command)
}

/// Names a cause that is on this machine. Fails if the judge would have what is missing, so that there is no verdict.
fn explain(job: &Job, driver: Option<&Driver>, compilation: &mut Compilation) -> Result<()> {
    if let Some(header) = missing_header(&compilation.log) {
        let remedy = remedy(header);
        let is_standard_there = judge::gcc_that_brought(header).is_some_and(|since| job.theirs.version >= Some(since));
        if is_standard_there || source::c::is_listed(header, &job.theirs.headers) {
            bail!(
                "cannot build {}: {} has <{}>, but this machine does not\n{}",
                text::path(&job.sources.named),
                job.judges_title(),
                text::escape(header),
                remedy.unwrap_or("install it, and name its folder with -I in `local-flags`")
            );
        }
        if let Some(remedy) = remedy {
            compilation.log += &format!("note: {remedy}\n");
            return Ok(());
        }
    }
    if compilation.log.contains("undefined reference to `main'") && job.builder.settings.grader.is_none() {
        let advice = "it has no `main`; if the task comes with a grader, give --grader FILE";
        compilation.advice.push(advice.into());
    }
    // An older compiler may give any error at all for what it does not know.
    if let (Some(theirs), Some(driver)) = (job.theirs.version, driver)
        && let Some(ours) = driver.gcc_version()?
        && ours.major < theirs.major
    {
        compilation.advice.push(format!(
            "this machine's GCC {ours} is older than {}'s {theirs}, so a newer feature would fail only here",
            job.judges_title()
        ));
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
    } else if judge::gcc_that_brought(header).is_some() {
        Some("this header needs a newer compiler")
    } else {
        None
    }
}
