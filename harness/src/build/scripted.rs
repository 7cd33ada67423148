//! A folder that builds and runs itself, by scripts called `build` and `run`, as in Kattis's packages.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::cache::Cache;
use super::entry::{Entry, Remarks};
use super::tree::{Tree, constants_for};
use super::{Build, Builder, Commands, Made, Program, tools};
use crate::base::files;
use crate::base::files::cannot;
use crate::process::{
    Exit, Invocation, {self},
};

const BUILD: &str = "build";
const RUN: &str = "run";

pub fn is_scripted(folder: &Path) -> bool {
    [BUILD, RUN].iter().any(|name| folder.join(name).is_file())
}

pub fn commands(folder: &Path) -> Commands {
    let script = |name: &str| tools::starting(Path::new("BUILD").join(name));
    Commands {
        build: folder.join(BUILD).is_file().then(|| script(BUILD)),
        run: script(RUN),
    }
}

/// The scripts run in a copy, so that nothing is written into the folder.
pub fn build(builder: &Builder, folder: &Path) -> Result<Build> {
    builder.watchlist.add_tree(folder);
    let mut tree = Tree::read(folder)?;
    if let Some(constants) = constants_for(folder, builder) {
        tree.fill_in(constants)?;
    }
    let cache = Cache::of_builds();
    let key = tree.key("scripts");
    if !builder.rebuilds
        && let Some((entry, remarks)) = cache.find(key, |_| true)
    {
        return ready(builder, folder, entry, remarks, Made::FromCache);
    }

    let started = Instant::now();
    let mut entry = cache.create(key, builder.notes)?;
    let copy = entry.products();
    tree.write_into(&copy)?;
    copy_permissions(folder, &copy)?;
    let mut remarks = Remarks::default();
    if copy.join(BUILD).is_file() {
        let (exit, log) = tools::call(launch(&copy.join(BUILD))?, &copy, builder.runner)?;
        if exit != Exit::Status(0) {
            let log = format!("{log}its `build` script failed: {exit}\n");
            return Ok(Build::Rejected { log });
        }
        remarks.log = log;
    }
    if !copy.join(RUN).is_file() {
        let log = remarks.log + "its `build` script made no file called `run`\n";
        return Ok(Build::Rejected { log });
    }
    entry.publish(Vec::new(), &remarks);
    ready(builder, folder, entry, remarks, Made::Compiled(started.elapsed()))
}

fn ready(builder: &Builder, folder: &Path, entry: Entry, remarks: Remarks, made: Made) -> Result<Build> {
    let invocation = launch(&entry.products().join(RUN))?;
    let program = Program {
        _entries: vec![entry.into()],
        ..builder.ready_made(folder, invocation)
    };
    let log = remarks.log;
    Ok(Build::Ready { program, log, made })
}

/// Keeps programs executable. What is read-only there may be overwritten in the copy.
fn copy_permissions(folder: &Path, copy: &Path) -> Result<()> {
    for path in files::walk(folder, &[]).filter(|path| process::is_executable(path)) {
        let target = copy.join(path.strip_prefix(folder)?);
        fs::set_permissions(&target, fs::metadata(&path)?.permissions()).with_context(cannot("write", &target))?;
    }
    Ok(())
}

/// A zip loses the right to execute, so a script is handed to the interpreter that its first line names.
fn launch(file: &Path) -> Result<Invocation> {
    let content = fs::read(file).with_context(cannot("read", file))?;
    let first_line = content.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let interpreter = match first_line.strip_prefix(b"#!") {
        Some(interpreter) => String::from_utf8_lossy(interpreter),
        None if content.contains(&0) => "".into(),
        None => "sh".into(),
    };
    let mut words = interpreter.split_whitespace();
    let Some(program) = words.next() else {
        return Ok(tools::starting(file));
    };
    let invocation = tools::starting(tools::interpreter(program)?);
    Ok(invocation.with_args(words).with_args([file]))
}
