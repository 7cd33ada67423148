//! Python. Its build checks the syntax for the judge's version, and hides this machine's packages from a submission.

use anyhow::Result;

use super::cache::BuildDir;
use super::compilation::{Compilation, Status};
use super::options::Purpose;
use super::plan::{NO_USER_PACKAGES, Plan};
use super::rules::Findings;
use super::{newer, notes, other, run};
use crate::base::files;
use crate::process::{Exit, Invocation, Script};
use crate::settings::Version;

const FIRST_WITH_FEATURE_VERSION: Version = Version::new(3, 8);
/// Python imports a module of this name as it starts.
const STARTUP_MODULE: &str = "sitecustomize.py";
/// These flags of Python do not change what it runs.
const PLAIN_FLAGS: [&str; 8] = ["-B", "-E", "-I", "-O", "-OO", "-S", "-s", "-u"];

pub fn compile(plan: &Plan, dir: &BuildDir, command: &Invocation) -> Result<Compilation> {
    let mut compilation = other::compile(plan, dir, command)?;
    if compilation.is_built() {
        check_version(plan, &mut compilation)?;
    } else if plan.tools.compiler_named("pypy").is_some() {
        let note = "it was checked by this machine's PyPy, which may be older than the judge's";
        compilation.notes.push(note.into());
    }
    if plan.options.purpose == Purpose::Submission {
        write_startup_module(plan, dir)?;
    }
    Ok(compilation)
}

pub fn run_command(plan: &Plan, dir: &BuildDir) -> Invocation {
    let mut command = plan.run_command(dir);
    if dir.output().join(STARTUP_MODULE).is_file() {
        command.env.insert("PYTHONPATH".into(), dir.output().into());
        // That module hides packages by name, so the user's copy of one that the judge has can stay.
        command.env.remove(NO_USER_PACKAGES);
    }
    // A solution always gets a fresh start, because its time and memory are measured.
    if !plan.options.purpose.is_judged() {
        command.script = script_index(plan, &command).map(Script::at);
    }
    command
}

/// Returns None if a `run` command of the user's does more than give Python the source.
fn script_index(plan: &Plan, command: &Invocation) -> Option<usize> {
    let name = files::name(command.program.as_ref());
    let index = command.args.iter().position(|arg| *arg == plan.sources.main)?;
    let has_plain_flags = command.args[..index]
        .iter()
        .all(|arg| PLAIN_FLAGS.iter().any(|flag| arg == flag));
    (has_plain_flags && (name.starts_with("python") || name.starts_with("pypy"))).then_some(index)
}

fn check_version(plan: &Plan, compilation: &mut Compilation) -> Result<()> {
    let (Some(judges), Some(python)) = (plan.imitated_version, &plan.tools.compiler) else {
        return Ok(());
    };
    let Some(ours) = python.version(plan.env)?.filter(|ours| *ours > judges) else {
        return Ok(());
    };
    compilation.notes.push(format!(
        "{} has Python {judges} and this is {ours}, so some newer functions pass only here{}",
        plan.rules.title,
        notes::setup_hint(plan)
    ));
    if ours >= FIRST_WITH_FEATURE_VERSION {
        let Version { major, minor } = judges;
        let script = format!(
            "import ast, sys\nsys.tracebacklimit = 0\n\
             ast.parse(open(sys.argv[1], 'rb').read(), sys.argv[1], feature_version=({major}, {minor}))"
        );
        let command = Invocation::of(&python.path).with_args(["-I", "-S", "-c", &script]);
        let command = command.with_args([plan.sources.argument()]);
        let (exit, log) = run::for_log(&command, plan.sources.folder(), plan.env.runner)?;
        if exit != Exit::Status(0) {
            compilation.status = Status::Refused;
            compilation.log = log;
            return Ok(());
        }
    }
    compilation.add(Findings {
        errors: newer::features_used(include_str!("newer.toml"), plan, &compilation.dependencies, judges)?,
        notes: Vec::new(),
    });
    Ok(())
}

/// Python's flag `-S` would hide the packages too, but also `exit()` and the packages that the judge has.
fn write_startup_module(plan: &Plan, dir: &BuildDir) -> Result<()> {
    let question = ["-I", "-S", "-c", "import sys; print(ascii(sys.path))"];
    // A `run` command of the user's may start something other than Python.
    let Some(python) = &plan.tools.runtime else {
        return Ok(());
    };
    let Some(standard_path) = python.ask(&question, plan.env)? else {
        return Ok(());
    };
    let code = format!(
        "{}\nhide_modules({}, {})\n",
        include_str!("sitecustomize.py"),
        standard_path.lines().last().unwrap_or_default(),
        serde_json::to_string(&plan.profile.modules)?
    );
    files::write(&dir.output().join(STARTUP_MODULE), code.as_bytes())
}
