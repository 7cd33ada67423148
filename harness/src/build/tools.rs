//! Finds compilers and interpreters, and calls them.

use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::fmt::{
    Display, {self},
};
use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::identity;
use crate::base::{Size, files, text};
use crate::language::{Language, Values, Words};
use crate::process::{Bounds, Exit, Invocation, Runner, Stamp};

const BOUNDS: Bounds = Bounds {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(300),
    memory: Size::gib(4).0,
    stack: Size::mib(8).0,
    file: Size::gib(1).0,
};
pub const OVERRAN: &str = "needed over 120 s, 4 GiB of memory or 1 GiB of disk";
const LONGEST_LOG: Size = Size::kib(256);

/// The error for a compiler or an interpreter that is not installed.
#[derive(Debug)]
pub struct MissingToolchain(String);

impl Display for MissingToolchain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for MissingToolchain {}

/// The programs that a language's commands start with.
pub struct Tools {
    compiler: Option<Tool>,
    runtime: Option<Tool>,
    identity: String,
}

#[derive(Clone)]
struct Tool {
    /// The first word of the command.
    name: OsString,
    path: PathBuf,
}

impl Tools {
    /// `folder` is the source's, where version managers look for their settings.
    pub fn find(language: &Language, values: &Values, folder: &Path, runner: &Runner) -> Result<Self> {
        let definition = &language.definition;
        let find = |name: OsString| -> Result<Tool> {
            let path = locate(&name.to_string_lossy(), language, folder, runner)?;
            Ok(Tool { name, path })
        };
        let compiler = tool_named_by(&definition.build, values).map(find).transpose()?;
        let identity = match &compiler {
            Some(compiler) => identity::of(&compiler.path, folder, runner)?,
            None => String::new(),
        };
        let runtime = match (tool_named_by(&definition.run, values), &compiler) {
            (Some(name), Some(compiler)) if name == compiler.name => Some(compiler.clone()),
            (name, _) => name.map(find).transpose()?,
        };
        Ok(Self {
            compiler,
            runtime,
            identity,
        })
    }

    /// Takes another version of the compiler in its place.
    pub fn replace_compiler(&mut self, path: PathBuf) {
        if let Some(compiler) = &mut self.compiler {
            self.identity += &format!("{:?}", (&path, Stamp::of(&path)));
            compiler.path = path;
        }
    }

    pub fn resolve(&self, name: OsString) -> OsString {
        match self.compiler.iter().chain(&self.runtime).find(|tool| tool.name == name) {
            Some(tool) => tool.path.clone().into(),
            None => name,
        }
    }

    /// The folder that holds the compiler's `bin`, unless that is the root. A link in `~/bin` is followed.
    pub fn installation(&self) -> Option<PathBuf> {
        let compiler = std::fs::canonicalize(&self.compiler.as_ref()?.path).ok()?;
        let folder = compiler.parent()?.parent()?;
        folder.parent().is_some().then(|| folder.into())
    }

    /// Changes whenever the compiler does.
    pub fn identity(&self) -> &str {
        &self.identity
    }
}

/// None if the command starts with a placeholder that is still open, which is a product of the build.
fn tool_named_by(command: &Option<Words>, values: &Values) -> Option<OsString> {
    let name = command.as_ref()?.expand(values, &[]).into_iter().next()?;
    let is_product = name.as_encoded_bytes().starts_with(b"{");
    (!is_product).then_some(name)
}

/// The first of `a|b|c` that is installed.
fn locate(names: &str, language: &Language, folder: &Path, runner: &Runner) -> Result<PathBuf> {
    let candidates: Vec<&str> = if Path::new(names).is_absolute() {
        vec![names]
    } else {
        names.split('|').collect()
    };
    for name in &candidates {
        let Ok(tool) = which::which_in(name, env::var_os("PATH"), folder) else {
            continue;
        };
        let tool = files::absolute(&tool)?;
        match &language.definition.locate {
            Some(question) if candidates.len() > 1 => {
                if let Some(real) = ask_for_path(tool, question, folder, runner)? {
                    return Ok(real);
                }
            }
            _ => return Ok(tool),
        }
    }
    let place = if candidates[0].contains('/') {
        format!("from {}, or is not executable", text::path(folder))
    } else {
        "on PATH".into()
    };
    bail!(MissingToolchain(format!(
        "`{}` was not found {place}\ninstall it, or name another command under [languages.{}] in problem.toml",
        text::escape(candidates[0]),
        text::escape(&language.name)
    )))
}

/// What is on PATH may be a wrapper that costs more than the solution, or a mere stub.
fn ask_for_path(tool: PathBuf, question: &Words, folder: &Path, runner: &Runner) -> Result<Option<PathBuf>> {
    let question = starting(tool).with_args(question.expand(&Values::new(), &[]));
    let (exit, answer) = call(question, folder, runner)?;
    let path = PathBuf::from(answer.lines().last().unwrap_or_default());
    Ok((exit == Exit::Status(0) && path.is_file()).then_some(path))
}

/// The program that the first line of a script names.
pub fn interpreter(name: &str) -> Result<PathBuf> {
    let found = which::which(name).or_else(|_| which::which(files::name(name.as_ref())));
    let missing = || MissingToolchain(format!("`{}` was not found, and a script needs it", text::escape(name)));
    files::absolute(&found.map_err(|_| missing())?)
}

/// A program with no arguments yet.
pub fn starting(program: impl Into<OsString>) -> Invocation {
    Invocation {
        program: program.into(),
        ..Invocation::default()
    }
}

/// So that a tool which is stopped leaves nothing elsewhere.
pub fn with_temporary_folder(command: &Invocation, folder: &Path) -> Invocation {
    let mut command = command.clone();
    for name in ["TMPDIR", "TMP"] {
        command.env.insert(name.into(), folder.into());
    }
    command
}

/// Runs a tool in `folder`, and gives the start of all that it printed.
pub fn call(invocation: Invocation, folder: &Path, runner: &Runner) -> Result<(Exit, String)> {
    let invocation = Invocation {
        folder: Some(folder.into()),
        merge_stderr: true,
        ..invocation
    };
    let mut workspace = runner.workspace()?;
    let mut process = workspace.start(&invocation, BOUNDS, None)?;
    let mut log = Vec::new();
    process.by_ref().take(LONGEST_LOG.0).read_to_end(&mut log)?;
    io::copy(&mut process, &mut io::sink())?;
    let outcome = process.wait()?;
    ensure!(
        !outcome.starved() && !outcome.held_up,
        "the machine is too busy to run {}",
        text::path(invocation.program)
    );
    Ok((outcome.exit, text::lossless(&log)))
}
