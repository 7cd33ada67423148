//! Calls Cargo, and reads what it says.

use std::env::consts::EXE_SUFFIX;
use std::mem;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, Package, Target};

use crate::base::{Size, files, text};
use crate::compile::job::Job;
use crate::compile::tools;
use crate::process::{Bounds, Invocation, Outcome};

const BOUNDS: Bounds = Bounds {
    cpu: Duration::from_secs(3600),
    wall: Duration::from_secs(1800),
    memory: Size::gib(16).0,
    stack: Size::mib(8).0,
    file: Size::gib(4).0,
};
const LONGEST_ANSWER: Size = Size::mib(256);
pub const MANIFEST: &str = "Cargo.toml";
pub const LOCK_FILE: &str = "Cargo.lock";

/// The Cargo beside the compiler, or else any.
pub fn cargo(job: &Job) -> Result<Invocation> {
    let mut command = job.bare_compiler();
    let beside = Path::new(&command.program).with_file_name(format!("cargo{EXE_SUFFIX}"));
    let program = which::which(beside).or_else(|_| which::which("cargo")).ok();
    let program = program.context("`cargo` was not found on PATH; it comes with Rust, from https://rustup.rs")?;
    let rustc = mem::replace(&mut command.program, files::absolute(&program)?.into());
    command.env.extend([
        ("RUSTC".into(), rustc),
        // Prefers the versions that this compiler can build.
        ("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS".into(), "fallback".into()),
        ("CARGO_TERM_COLOR".into(), "never".into()),
    ]);
    Ok(command)
}

/// It runs in the source's folder, where Cargo and rustup look for their settings.
pub fn call(job: &Job, cargo: &Invocation, words: &[&str], manifest: &Path) -> Result<(Outcome, Vec<u8>)> {
    let command = cargo
        .with_args(words)
        .with_args(["--quiet", "--manifest-path"])
        .with_args([manifest]);
    tools::run(
        command,
        job.sources.folder(),
        BOUNDS,
        LONGEST_ANSWER,
        job.builder.runner,
    )
}

pub fn parse(stdout: &[u8]) -> Result<Metadata> {
    serde_json::from_slice(stdout).context("cannot read what `cargo metadata` says")
}

/// Its warnings come first, and are left out.
pub fn complaint(outcome: &Outcome) -> String {
    let stderr = text::lossless(&outcome.stderr);
    text::excerpt(&stderr[stderr.find("error").unwrap_or(0)..])
}

pub fn library_of(package: &Package) -> Option<&Target> {
    package
        .targets
        .iter()
        .find(|target| target.is_lib() || target.is_rlib() || target.is_proc_macro())
}

/// A package's name as code spells it.
pub fn identifier(name: &str) -> String {
    name.replace('-', "_")
}
