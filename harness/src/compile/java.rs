//! Java: `javac` wants a file named after its class, and text in the encoding that it was told.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use super::cache::{Compilation, Reception};
use super::job::{Job, ONLINE_JUDGE};
use super::sources::Tree;
use super::{sources, tools};
use crate::base::{decode, files, text};
use crate::process::Invocation;
use crate::source;

/// Every `javac` that knows `--release` can build for this one.
const COMMON_RELEASE: u32 = 8;

/// Asks for the judge's release, or the nearest that this `javac` has.
pub fn complete(job: &Job, mut command: Invocation) -> Result<Invocation> {
    let Some(standard) = job.strict_judge().and(job.theirs.standard.as_ref()) else {
        return Ok(command);
    };
    let wanted: Option<u32> = standard.trim_start_matches("1.").parse().ok();
    let shown = text::escape(standard);
    for release in wanted
        .into_iter()
        .flat_map(|wanted| wanted..=wanted.max(COMMON_RELEASE))
    {
        let flag = ["--release".to_owned(), release.to_string()];
        if job
            .cached_output(&job.bare_compiler().with_args(&flag).with_args(["-version"]))?
            .is_accepted()
        {
            if Some(release) != wanted {
                job.leave_out(&format!("Java {shown} (this javac's nearest is {release})"));
            }
            tools::remove_flag(&mut command.args, "--release");
            return Ok(command.with_args(flag).with_args(["-Xlint:-options"]));
        }
    }
    job.leave_out(&format!("Java {shown} (this javac cannot build for it)"));
    Ok(command)
}

/// Java's macros are properties of the running program.
pub fn define(job: &Job, run: &mut Invocation) {
    let Some(defines) = &job.theirs.defines else { return };
    tools::remove_flag(&mut run.args, &format!("-D{ONLINE_JUDGE}"));
    for define in defines {
        let value = if define.contains('=') { "" } else { "=true" };
        run.args.insert(0, format!("-D{define}{value}").into());
    }
}

/// It is copies in UTF-8 that are compiled.
pub fn compile(job: &Job, command: &Invocation) -> Result<Compilation> {
    let sources = &job.sources;
    let classes = source::java::classes(&job.code);
    let name = files::name(&sources.main);
    if let Some(required) = &job.theirs.main_class
        && (classes.main != *required || classes.file != format!("{required}.java"))
    {
        let why = format!("it starts the class `{required}`, which must be in no package, and the only public one");
        return Ok(Compilation::new(Reception::Refused, job.refusal(name, &why)));
    }

    let main = job.workshop.join(&classes.file);
    files::write(&main, as_utf8(&job.code).as_bytes())?;
    let copies = job.workshop.join("copies");
    let mut others = Tree::new();
    for path in job.neighbours().iter().filter(|path| **path != sources.main) {
        if let (Ok(relative), Ok(code)) = (path.strip_prefix(sources.folder()), source::read(path)) {
            others.insert(relative.into(), as_utf8(&code).into());
        }
    }
    sources::write_tree(&others, &copies)?;

    let mut command = command.clone();
    let mut follows_source_path = false;
    for arg in &mut command.args {
        if *arg == sources.argument() {
            *arg = main.clone().into();
        } else if follows_source_path {
            *arg = env::join_paths([copies.clone()].into_iter().chain(env::split_paths(arg)))?;
        }
        follows_source_path = arg == "-sourcepath";
    }
    let copy_of = |path: &PathBuf| {
        path.strip_prefix(sources.folder())
            .map_or(path.clone(), |it| copies.join(it))
    };
    let mut compilation = job.call(&command.with_args(sources.companions.iter().map(copy_of)))?;
    if !compilation.is_accepted() {
        job.require_working_compiler(&command, &main.clone().into())?;
    }
    let log = compilation.log.replace(&*main.to_string_lossy(), name);
    compilation.log = log.replace(&*copies.join("").to_string_lossy(), "");
    Ok(job.check_code(&sources.all()).over(compilation))
}

fn as_utf8(code: &[u8]) -> String {
    decode::text(code).into()
}
