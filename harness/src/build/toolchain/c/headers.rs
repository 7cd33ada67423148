//! Asks a C compiler where it looks for headers, since flags, variables and wrappers all have a say.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::driver::Driver;
use crate::base::files;
use crate::build::recipe::Recipe;
use crate::build::tools;
use crate::process::{Invocation, Runner, Scratch};
use crate::source::IncludePath;

/// Flags that choose among the compiler's own folders.
const PLATFORM_FLAGS: [&str; 4] = ["-m", "-stdlib=", "--sysroot=", "--target="];

pub fn include_path(recipe: &Recipe, runner: &Runner) -> Result<IncludePath> {
    let scratch = Scratch::new()?;
    let empty = scratch.join("probe");
    let empty = empty.with_extension(recipe.sources.main.extension().unwrap_or_default());
    files::create(&empty)?;
    let mut command = recipe.build_command(empty.clone().into(), scratch.path());
    if Driver::of(&command, recipe).is_none() {
        return Ok(recipe.include_path());
    }
    command
        .args
        .retain(|arg| *arg == empty || !super::is_source(arg.as_ref()));
    command.args.extend(recipe.sources.include_flags());
    ask(&command, &empty, recipe.sources.folder(), runner)
}

/// `command` builds the empty file `probe`, which lies in a scratch folder. It runs in `folder`.
fn ask(command: &Invocation, probe: &Path, folder: &Path, runner: &Runner) -> Result<IncludePath> {
    let (_, told) = tools::call(command.with_args(["-E", "-v"]), folder, runner)?;

    let mut bare = command.clone();
    bare.args = platform_flags(&command.args);
    bare.args.extend(["-E".into(), "-v".into(), probe.into()]);
    for name in IncludePath::VARIABLES {
        bare.env.insert(name.into(), "".into());
    }
    let (_, untold) = tools::call(bare, files::folder_of(probe), runner)?;

    // Another kind of compiler is taken at its word.
    let listed = IncludePath::of_listings(&told, &untold, folder);
    Ok(listed.unwrap_or_else(|| IncludePath::of_command(&command.args, folder)))
}

fn platform_flags(args: &[OsString]) -> Vec<OsString> {
    let is_platform = |word: &str| PLATFORM_FLAGS.iter().any(|flag| word.starts_with(flag));
    let flags = args.iter().filter(|word| word.to_str().is_some_and(is_platform));
    flags.cloned().collect()
}
