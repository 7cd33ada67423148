//! C and C++, by GCC or Clang.

mod flags;
mod missing;
mod precompiled;
mod preprocessed;
mod stand_ins;
mod standard;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::flags::Driver;
pub use self::flags::complete;
pub use self::precompiled::{precompile_in_background, precompile_now, serve_as_precompiler};
use self::preprocessed::Preprocessed;
pub use self::preprocessed::headers;
pub use self::stand_ins::StandIns;
pub use self::standard::are_of_one_year;
use super::cache::{Compilation, Input, Reception, Subject};
use super::job::Job;
use super::rules::Listing;
use super::{cache, depfile, tools};
use crate::base::files;
use crate::process::{Exit, Invocation};
use crate::settings::{Allowance, Rule};
use crate::source;

const EXTENSIONS: [&str; 6] = ["c", "C", "cc", "cpp", "cxx", "c++"];
/// Where a library may be installed later on.
const SYSTEM_PATH: [&str; 2] = ["/usr/include", source::c::LOCAL_FOLDER];

pub fn is_source(path: &Path) -> bool {
    EXTENSIONS.contains(&files::extension(path))
}

/// The folders, beside the system's, in which a command looks for headers.
pub fn searched_folders(job: &Job, command: &Invocation) -> BTreeSet<PathBuf> {
    let mut folders = include_path(job, command);
    folders.insert(job.sources.folder().into());
    folders
}

/// Those that its flags and variables name.
fn include_path(job: &Job, command: &Invocation) -> BTreeSet<PathBuf> {
    let mut folders = Vec::new();
    for flag in ["-I", "-iquote", "-isystem", "-idirafter"] {
        folders.extend(tools::values_of(flag, &command.args).iter().map(PathBuf::from));
    }
    for name in preprocessed::VARIABLES {
        let inherited = env::var_os(name).filter(|_| !command.unset.iter().any(|it| it == name));
        if let Some(list) = command.env.get(name).cloned().or(inherited) {
            folders.extend(env::split_paths(&list));
        }
    }
    folders
        .iter()
        .map(|folder| files::normalize(&job.sources.folder().join(folder)))
        .collect()
}

pub fn compile(job: &Job, command: &Invocation) -> Result<Compilation> {
    let driver = Driver::of(job, command);
    let mut compilation = match &driver {
        Some(driver) => compile_with_stand_ins(driver, command)?,
        None => job.call(command)?,
    };
    if compilation.reception == Reception::Rejected {
        job.require_working_compiler(command, &job.sources.argument())?;
        searched_folders(job, command)
            .iter()
            .for_each(|folder| job.builder.watchlist.add(folder));
        missing::explain(job, driver.as_ref(), command, &mut compilation)?;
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
        for question in source::c::has_includes(&source::read(path).unwrap_or_default()) {
            let own = searched.iter().map(PathBuf::as_path).chain([files::folder_of(path)]);
            let places = own
                .chain(SYSTEM_PATH.map(Path::new))
                .map(|folder| folder.join(&question.header));
            sought.extend(places.map(|place| Input::of(Subject::Presence(place))));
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

/// A source falls back on this machine's library if it is trusted, or would have taken another branch on the judge.
fn compile_with_stand_ins(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let job = driver.job;
    let Some(stand_ins) = &job.stand_ins else {
        return compile_as_judge(driver, command);
    };
    let compilation = compile_as_judge(driver, &stand_ins.in_place_of_ours(command))?;
    let is_trusted = job.strict_judge().is_none() || job.is_approved;
    let mut broken = job.refusals();
    broken.retain(|rule| !rule.names.is_empty() && rule.find_message(&compilation.log).is_some());
    let is_excused = !broken.is_empty() && {
        let written = job.listing(&job.users_files(&compilation));
        broken.iter().all(|rule| rule.excuses(&written.code))
    };
    if is_excused || stand_ins.broke(&compilation.log) || (is_trusted && compilation.reception == Reception::Rejected) {
        return compile_as_judge(driver, &stand_ins.where_we_have_none(command));
    }
    Ok(compilation)
}

/// Compiles again for as long as the errors, or the headers that the compiler names, call for further allowances.
fn compile_as_judge(driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let job = driver.job;
    let Some(judge) = job.judge.filter(|_| !job.only_checks()) else {
        return precompiled::call(driver, command);
    };
    let mut files = job.sources.all();
    let mut written = job.listing(&files);
    let mut checked = check_reached(driver, command, &written)?;
    let mut waiting: Vec<&Allowance> = judge.allowances.values().collect();
    waiting.retain(|it| it.is_for(job.language, job.theirs.version));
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

/// The user's files stay as they are: what is rewritten is the preprocessor's output.
fn compile_with(allowances: &[&Allowance], driver: &Driver, command: &Invocation) -> Result<Compilation> {
    let additions: Vec<&str> = allowances.iter().filter_map(|it| it.add.as_deref()).collect();
    let mut command = command.clone();
    if !additions.is_empty() {
        command = with_prelude(driver.job, &command, &additions.join("\n"))?;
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
fn with_prelude(job: &Job, command: &Invocation, code: &str) -> Result<Invocation> {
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
