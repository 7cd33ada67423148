//! Finds compilers and interpreters, tells when one has changed, and calls them.

use std::env;
use std::env::consts::EXE_SUFFIX;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::cache;
use crate::base::{Size, files, text};
use crate::process::{Bounds, Exit, Invocation, Outcome, Runner, Stamp};
use crate::settings::{Language, Version};

const BOUNDS: Bounds = Bounds {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(300),
    memory: Size::gib(4).0,
    stack: Size::mib(8).0,
    file: Size::gib(1).0,
};
const LONGEST_LOG: Size = Size::kib(256);
/// Variables that change what a compiler makes.
const VARIABLES: [&str; 16] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "GCC_EXEC_PREFIX",
    "COMPILER_PATH",
    "SDKROOT",
    "DEVELOPER_DIR",
    "CLASSPATH",
    "JAVA_HOME",
    "JDK_JAVAC_OPTIONS",
    "GOFLAGS",
    "GOROOT",
    "GOARCH",
    "GOTOOLCHAIN",
    "RUSTUP_TOOLCHAIN",
];

/// The error for a program that cannot be judged on this machine, as when its compiler is not installed.
#[derive(Debug)]
pub struct Unavailable(pub String);

impl Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Unavailable {}

/// The first of `a|b|c` that is installed. `folder` is the source's, where version managers look for their settings.
pub fn locate(names: &str, language: &Language, folder: &Path, runner: &Runner) -> Result<PathBuf> {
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
        if candidates.len() == 1 {
            return Ok(tool);
        }
        if let Some(real) = behind_wrappers(tool, language, folder, runner)? {
            return Ok(real);
        }
    }
    let place = if candidates[0].contains('/') {
        format!("from {}, or is not executable", text::path(folder))
    } else {
        "on PATH".into()
    };
    bail!(Unavailable(format!(
        "`{}` was not found {place}\ninstall it, or name another command under [languages.{}] in problem.toml",
        text::escape(candidates[0]),
        text::escape(&language.name)
    )))
}

/// What is on PATH may be a wrapper that costs more than the solution, or a mere stub, for which there is None.
pub fn behind_wrappers(tool: PathBuf, language: &Language, folder: &Path, runner: &Runner) -> Result<Option<PathBuf>> {
    if language.locate.is_empty() {
        return Ok(Some(tool));
    }
    let (exit, answer) = call(&Invocation::of(tool).with_args(&language.locate.0), folder, runner)?;
    let real = PathBuf::from(answer.lines().last().unwrap_or_default());
    Ok((exit == Exit::Status(0) && real.is_file()).then_some(real))
}

/// The one in what a compiler or an interpreter says to `--version`. That of its packager may come before it.
pub fn version_in(answer: &str) -> Option<Version> {
    let mut words = answer.lines().flat_map(|line| line.split_whitespace().rev());
    words.find_map(|word| word.parse().ok().filter(|_| word.contains('.')))
}

/// Changes whenever the compiler does. Mostly that is known without starting it.
pub fn identity(tool: &Path, folder: &Path, runner: &Runner) -> Result<u128> {
    let is_beside_rustup = tool.with_file_name(format!("rustup{EXE_SUFFIX}")).exists();
    let mut version = None;
    // A version manager's script may stand for any compiler. A user's own, off PATH, may not know `--version`.
    if is_script(tool) && which::which(files::name(tool)).is_ok_and(|found| files::is_same(&found, tool)) {
        version = Some(call(&Invocation::of(tool).with_args(["--version"]), folder, runner)?.1);
    }
    let rustup = is_beside_rustup.then(|| rustup_state(folder));
    Ok(cache::key((
        VARIABLES.map(env::var_os),
        tool,
        Stamp::of(tool),
        rustup,
        version,
    )))
}

fn is_script(tool: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(tool).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

pub fn rustup_toolchains() -> Vec<PathBuf> {
    files::list(&rustup_home().join("toolchains"))
}

pub fn rustc_in(toolchain: &Path) -> PathBuf {
    toolchain.join("bin").join(format!("rustc{EXE_SUFFIX}"))
}

fn rustup_home() -> PathBuf {
    match env::var_os("RUSTUP_HOME") {
        Some(home) => home.into(),
        None => env::home_dir().unwrap_or_default().join(".rustup"),
    }
}

/// rustup's `rustc` is a proxy that never changes. These decide what it starts.
fn rustup_state(folder: &Path) -> u128 {
    let pins = folder
        .ancestors()
        .flat_map(|above| ["rust-toolchain", "rust-toolchain.toml"].map(|name| above.join(name)));
    let choices: Vec<Vec<u8>> = pins
        .chain([rustup_home().join("settings.toml")])
        .flat_map(fs::read)
        .collect();
    let compilers: Vec<_> = rustup_toolchains().iter().map(|it| Stamp::of(&rustc_in(it))).collect();
    cache::key((choices, compilers))
}

/// Runs a tool in `folder`, and gives the start of all that it printed.
pub fn call(command: &Invocation, folder: &Path, runner: &Runner) -> Result<(Exit, String)> {
    let command = Invocation {
        merge_stderr: true,
        ..command.clone()
    };
    let (outcome, log) = run(command, folder, BOUNDS, LONGEST_LOG, runner)?;
    Ok((outcome.exit, text::lossless(&log)))
}

/// Gives up to `longest` of its stdout.
pub fn run(
    mut command: Invocation,
    folder: &Path,
    bounds: Bounds,
    longest: Size,
    runner: &Runner,
) -> Result<(Outcome, Vec<u8>)> {
    let mut workspace = runner.workspace()?;
    command.folder = Some(folder.into());
    // So that a tool which is stopped leaves nothing elsewhere.
    for name in ["TMPDIR", "TMP"] {
        command.env.insert(name.into(), workspace.folder().into());
    }
    let mut process = workspace.start(&command, bounds, None)?;
    let mut stdout = Vec::new();
    process.by_ref().take(longest.0).read_to_end(&mut stdout)?;
    io::copy(&mut process, &mut io::sink())?;
    let outcome = process.wait()?;
    ensure!(
        !outcome.starved(),
        "the machine is too busy to run {}",
        text::path(command.program)
    );
    Ok((outcome, stdout))
}

/// Removes a flag with its value, which may be the next word or follow a `=`.
pub fn remove_flag(args: &mut Vec<OsString>, flag: &str) {
    while let Some(index) = args.iter().position(|arg| arg == flag) {
        args.drain(index..args.len().min(index + 2));
    }
    let attached = format!("{flag}=");
    args.retain(|arg| !arg.to_string_lossy().starts_with(&attached));
}

/// Both `-Ivalue` and `-I value`.
pub fn values_of<'a>(flag: &str, args: &'a [OsString]) -> Vec<&'a OsStr> {
    let mut values = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.to_str().and_then(|arg| arg.strip_prefix(flag)) {
            Some("") => values.extend(args.next().map(OsString::as_os_str)),
            Some(attached) => values.push(attached.as_ref()),
            None => {}
        }
    }
    values
}
