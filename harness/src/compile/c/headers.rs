//! Where a compiler looks for headers.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::driver::Driver;
use super::flags;
use crate::base::{files, parallel};
use crate::compile::cache::BuildDir;
use crate::compile::dependencies::Dependencies;
use crate::compile::listing::Place;
use crate::compile::plan::{ONLINE_JUDGE, Plan};
use crate::compile::{arguments, run};
use crate::process::Invocation;
use crate::source;
use crate::source::c::{Headers, LOCAL_FOLDER};

const PATH_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];
const PATH_VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
/// Flags that choose among the compiler's own folders.
const PLATFORM_FLAGS: [&str; 4] = ["-m", "-stdlib=", "--sysroot=", "--target="];
const QUOTED: &str = "#include \"...\"";
const ANGLED: &str = "#include <...>";

/// The folders that a command's flags and variables add to the search path. `folder` is where it runs.
pub fn added_folders(command: &Invocation, folder: &Path) -> BTreeSet<PathBuf> {
    let mut folders = Vec::new();
    let args = arguments::with_response_files(&command.args, folder).unwrap_or_default();
    for flag in PATH_FLAGS {
        folders.extend(arguments::values_of(flag, &args).iter().map(PathBuf::from));
    }
    for name in PATH_VARIABLES {
        folders.extend(arguments::folders_in_variable(name, command));
    }
    folders.iter().map(|it| files::normalize(&folder.join(it))).collect()
}

/// Adds the places where a new header would change the build. The compiler lists only the headers that it found.
pub fn add_places_searched(dependencies: &mut Dependencies, added_folders: &BTreeSet<PathBuf>) {
    dependencies.search_folders.extend(added_folders.iter().cloned());
    for path in dependencies.user_sources() {
        let own_folder = files::folder_of(&path);
        dependencies.search_folders.insert(own_folder.into());
        let code = source::read(&path).unwrap_or_default();
        let tested = source::c::tested_headers(&code);
        dependencies.is_incomplete |= tested.is_none();
        for header in tested.unwrap_or_default() {
            let usual = [own_folder, "/usr/include".as_ref(), LOCAL_FOLDER.as_ref()];
            let folders = added_folders.iter().map(PathBuf::as_path).chain(usual);
            dependencies
                .other_files
                .extend(folders.map(|folder| folder.join(header)));
        }
    }
}

/// Asks the compiler for its search path, because flags, variables and wrappers can all change it.
pub fn search_path(plan: &Plan) -> Result<Headers> {
    let dir = &BuildDir::placeholder();
    let command = &flags::build_command(plan, dir)?.invocation;
    let folder = plan.sources.folder();
    let mut headers = Headers {
        of_judge: plan.profile.headers.clone(),
        ..Headers::default()
    };
    let Some(driver) = Driver::of(plan, dir) else {
        headers.angled.push(folder.into());
        headers.angled.extend(added_folders(command, folder));
        return Ok(headers);
    };
    // The source is the empty stdin.
    let ask = |flags: &Invocation| {
        let command = flags.with_args(["-E", "-v", "-x", driver.language(), "-"]);
        run::for_log(&command, folder, plan.env.runner).map(|(_, log)| log)
    };
    let answer = ask(&driver.flags_only(command))?;
    headers.quoted = folders_under(QUOTED, &answer, folder);
    headers.angled = folders_under(ANGLED, &answer, folder);

    let is_platform_flag = |arg: &&OsString| PLATFORM_FLAGS.iter().any(|it| arg.to_string_lossy().starts_with(it));
    let mut bare = driver.start.with_args(command.args.iter().filter(is_platform_flag));
    bare.env.extend(PATH_VARIABLES.map(|name| (name.into(), "".into())));
    headers.built_in = folders_under(ANGLED, &ask(&bare)?, folder);

    // This runs the preprocessor on the whole standard library, so it is worth avoiding.
    if !headers.are_all_provided(&plan.sources.code, &plan.sources.main) {
        let local = local_includes(&driver, command)?.into_iter();
        headers.local_includes = local.map(|place| (folder.join(place.file), place.line)).collect();
    }
    Ok(headers)
}

/// Reads the indented lines under a heading of what `-v` prints.
fn folders_under(heading: &str, log: &str, folder: &Path) -> Vec<PathBuf> {
    let lines = log.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    let listed = lines.map_while(|line| line.strip_prefix(' '));
    listed.map(|name| files::normalize(&folder.join(name))).collect()
}

/// Finds the `#include` lines that are reached only with the macros of `local-flags`, or without `ONLINE_JUDGE`.
fn local_includes(driver: &Driver, command: &Invocation) -> Result<HashSet<Place>> {
    let Plan { language, profile, .. } = driver.plan;
    let reached_without = |macros: &[&str]| -> Result<Option<HashSet<Place>>> {
        let mut flags = vec!["-dI".into()];
        flags.extend(macros.iter().map(|name| format!("-U{name}").into()));
        let preprocessed = driver.preprocess(command, &flags)?;
        Ok(preprocessed.map(|it| it.directives("#include").map(|(place, _)| place.clone()).collect()))
    };
    let mut local_macros = language.local_flags.defines();
    local_macros.retain(|name| !language.flags.defines().contains(name));

    let mut local_builds = Vec::new();
    if profile.has_macro(ONLINE_JUDGE) {
        local_builds.push(&[ONLINE_JUDGE][..]);
    }
    if !local_macros.is_empty() {
        local_builds.push(&[]);
    }
    if local_builds.is_empty() {
        return Ok(HashSet::new());
    }
    let (here, on_judge) = parallel::join(
        || Result::<Vec<_>>::from_iter(local_builds.into_iter().map(reached_without)),
        || reached_without(&local_macros),
    );
    let here: HashSet<Place> = here?.into_iter().flatten().flatten().collect();
    Ok(on_judge?.map_or_else(HashSet::new, |on_judge| &here - &on_judge))
}
