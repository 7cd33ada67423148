//! Java: `javac` wants a file named after its class, and text in the encoding that it was told.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs, slice};

use anyhow::{Context, Result};

use super::{bare, note_conflict, remove_flag};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::build::compilation::{Attempt, Compilation};
use crate::build::recipe::Recipe;
use crate::process::Invocation;
use crate::source::{
    java, {self},
};

/// Every `javac` that knows `--release` can build for this one.
const COMMON_RELEASE: u32 = 8;

pub fn prepare(recipe: &mut Recipe) {
    recipe.values.insert("class", java::classes(&recipe.code).main.into());
    super::plain::prepare(recipe);
}

/// Java's macros are properties of the running program.
pub fn define(recipe: &Recipe, run: &mut Invocation) {
    let Some(judge) = &recipe.judge else { return };
    let Some(defines) = &judge.compiler.defines else { return };
    remove_flag(&mut run.args, "-DONLINE_JUDGE");
    for define in defines {
        let value = if define.contains('=') { "" } else { "=true" };
        run.args.insert(0, format!("-D{define}{value}").into());
    }
}

pub fn command(compilation: &mut Compilation, source: OsString) -> Result<Invocation> {
    let recipe = compilation.recipe;
    let mut command = recipe.build_command(source, compilation.products);
    note_conflict(compilation, |asked, standard| asked == standard);
    if let Some(judge) = recipe.strict_judge()
        && let Some(standard) = &judge.compiler.standard
    {
        let wanted = standard.trim_start_matches("1.");
        let shown = text::escape(wanted);
        match nearest_release(compilation, &command, wanted)? {
            Some(release) => {
                if release != wanted {
                    let gap = format!("Java {shown} (this javac's nearest is {release})");
                    compilation.left_out.push(gap);
                }
                remove_flag(&mut command.args, "--release");
                command = command.with_args(["--release", &release, "-Xlint:-options"]);
                let difference = format!("{} has Java {shown}, and refuses what is newer", judge.title);
                compilation.differences.push(difference);
            }
            None => compilation
                .left_out
                .push(format!("Java {shown} (this javac cannot build for it)")),
        }
    }
    Ok(command)
}

fn nearest_release(compilation: &Compilation, command: &Invocation, wanted: &str) -> Result<Option<String>> {
    let Ok(oldest) = wanted.parse::<u32>() else {
        return Ok(None);
    };
    for release in oldest..=oldest.max(COMMON_RELEASE) {
        let release = release.to_string();
        let question = bare(command).with_args(["--release", &release, "-version"]);
        if compilation.probes.ask(&question, None, "")?.succeeded {
            return Ok(Some(release));
        }
    }
    Ok(None)
}

pub fn compile(compilation: &mut Compilation) -> Result<Attempt> {
    let recipe = compilation.recipe;
    let classes = java::classes(&recipe.code);
    let name = recipe.sources.main.file_name().unwrap_or_default().to_string_lossy();
    if let Some(judge) = &recipe.judge
        && let Some(required) = &judge.compiler.main_class
        && (classes.main != *required || classes.file != format!("{required}.java"))
    {
        let why = format!("it starts the class `{required}`, which must be in no package, and the only public one");
        return Ok(Attempt::rejected(compilation.refusal(&name, &why)));
    }
    if let Some(refusal) = compilation.apply_code_rules(slice::from_ref(&recipe.sources.main)) {
        return Ok(refusal);
    }

    let copy = compilation.temporary.join(&classes.file);
    files::write(&copy, as_utf8(&recipe.code).as_bytes())?;
    let mut command = command(compilation, copy.clone().into())?;
    let recoded = compilation.temporary.join("recoded");
    recode_neighbours(compilation, &recoded, &mut command)?;
    let mut attempt = compilation.call_on(&copy.clone().into(), &command)?;
    attempt.log = attempt.log.replace(&*copy.to_string_lossy(), &name);
    attempt.log = attempt.log.replace(&*recoded.join("").to_string_lossy(), "");
    Ok(attempt)
}

/// Hands `javac` the other sources, with a copy in place of each that it could not read.
fn recode_neighbours(compilation: &Compilation, recoded: &Path, command: &mut Invocation) -> Result<()> {
    let sources = &compilation.recipe.sources;
    for path in &compilation.local_sources[1..] {
        let code = source::read(path).unwrap_or_default();
        let text = as_utf8(&code);
        let mut readable = path.clone();
        if text.as_bytes() != code
            && let Ok(relative) = path.strip_prefix(sources.folder())
        {
            readable = recoded.join(relative);
            fs::create_dir_all(files::folder_of(&readable)).with_context(cannot("write", &readable))?;
            files::write(&readable, text.as_bytes())?;
        }
        if sources.companions.contains(path) {
            command.args.push(readable.into());
        }
    }
    let flag = command.args.iter().position(|arg| arg == "-sourcepath");
    if recoded.exists()
        && let Some(search_path) = flag.and_then(|index| command.args.get_mut(index + 1))
    {
        let folders = [recoded.into()].into_iter().chain(env::split_paths(search_path));
        *search_path = env::join_paths(folders)?;
    }
    Ok(())
}

/// What is not UTF-8 is most often GBK. Any other encoding is in comments, where it need only be legal.
fn as_utf8(code: &[u8]) -> String {
    let code = text::without_bom(code);
    if let Ok(text) = str::from_utf8(code) {
        return text.into();
    }
    match encoding_rs::GBK.decode_without_bom_handling_and_without_replacement(code) {
        Some(text) => text.into(),
        None => encoding_rs::WINDOWS_1252.decode_without_bom_handling(code).0.into(),
    }
}
