//! The command that runs a program under gdb or lldb.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::{files, text};
use crate::compile::Program;
use crate::process::{self, Invocation};

/// A sanitizer would otherwise exit after its report, and leave nothing to look at.
const SANITIZER_OPTIONS: [&str; 2] = ["ASAN_OPTIONS", "UBSAN_OPTIONS"];
const STOP_AT_ERROR: &str = ":abort_on_error=1:handle_abort=0";

pub enum Debugger {
    Gdb(PathBuf),
    Lldb(PathBuf),
}

impl Debugger {
    pub fn find() -> Result<Self> {
        if let Ok(path) = which::which("gdb") {
            return Ok(Self::Gdb(path));
        }
        if let Ok(path) = which::which("lldb") {
            return Ok(Self::Lldb(path));
        }
        bail!("--debugger needs gdb or lldb, and neither is on PATH\ninstall one, or use --debug")
    }

    /// With a case the program starts at once, so that the first prompt is at its crash.
    pub fn wrap(self, program: &Program, mut invocation: Invocation, stdin: Option<&Path>) -> Result<Invocation> {
        ensure!(
            invocation.args.is_empty(),
            "{} is run by {}, and --debugger is for programs that are compiled to machine code",
            text::path(&program.source),
            files::name(invocation.program.as_ref())
        );
        let (path, mut args) = match self {
            Self::Gdb(path) => (path, gdb_arguments(stdin)?),
            Self::Lldb(path) => (path, lldb_arguments(stdin)?),
        };
        args.push(invocation.program);
        invocation.program = path.into();
        invocation.args = args;
        for name in SANITIZER_OPTIONS {
            invocation.env.entry(name.into()).or_default().push(STOP_AT_ERROR);
        }
        Ok(invocation)
    }
}

fn gdb_arguments(stdin: Option<&Path>) -> Result<Vec<OsString>> {
    let mut args = vec!["--quiet".into()];
    if let Some(stdin) = stdin {
        // gdb hands these words to a shell, and keeps them for every later `run`.
        let redirect = format!("set args < {}", process::quote(as_text(stdin)?));
        args.extend(["-ex", &redirect, "-ex", "run"].map(OsString::from));
    }
    Ok(args)
}

fn lldb_arguments(stdin: Option<&Path>) -> Result<Vec<OsString>> {
    let mut args = Vec::new();
    if let Some(stdin) = stdin {
        let redirect = format!("settings set target.input-path {}", as_text(stdin)?);
        args.extend(["-o", &redirect, "-o", "run"].map(OsString::from));
    }
    Ok(args)
}

/// A debugger's command is one line of text.
fn as_text(path: &Path) -> Result<&str> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.with_context(|| format!("a debugger cannot be given the path {}", text::path(path)))
}
