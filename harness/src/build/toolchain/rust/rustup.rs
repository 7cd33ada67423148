//! The compilers that rustup keeps.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files;
use crate::build::compilation::Compilation;
use crate::build::identity;
use crate::build::toolchain::bare;
use crate::process::Invocation;
use crate::profile::Version;

/// Among rustup's toolchains, or on PATH as `rustc-1.48`. Nothing is downloaded.
pub fn installed(version: Version) -> Option<PathBuf> {
    let toolchains = files::list(&identity::rustup_home().join("toolchains"));
    let is_that_version = |folder: &&PathBuf| files::name(folder).parse() == Ok(version);
    let compilers = toolchains.iter().filter(is_that_version);
    let mut compilers = compilers.map(|folder| compiler_in(folder));
    let found = compilers.rfind(|rustc| rustc.is_file());
    found.or_else(|| which::which_in(format!("rustc-{version}"), env::var_os("PATH"), "").ok())
}

/// Starts the compiler that rustup's proxy would, which saves a twentieth of a small build.
pub fn past_proxy(compilation: &Compilation, command: &Invocation) -> Result<Invocation> {
    let mut command = command.clone();
    let program = Path::new(&command.program);
    let rustup = program.with_file_name(format!("rustup{EXE_SUFFIX}"));
    let is_proxy = rustup.is_file() && files::size(&rustup) == files::size(program);
    let names_toolchain = command.args.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"+"));
    if !is_proxy || names_toolchain {
        return Ok(command);
    }

    let question = bare(&command).with_args(["--print=sysroot"]);
    // rustup may have an override for the folder, and the language's `env` may pick a toolchain.
    let circumstances = format!("{:?}", (compilation.recipe.sources.folder(), &command.env));
    let answer = compilation.probes.ask(&question, None, &circumstances)?;
    let toolchain = Path::new(answer.output.trim_end());
    if answer.succeeded && compiler_in(toolchain).is_file() {
        command.program = compiler_in(toolchain).into();
        // As the proxy does: on macOS, the tools that rustc starts find LLVM by it.
        let libraries = toolchain.join("lib");
        command
            .env
            .insert("DYLD_FALLBACK_LIBRARY_PATH".into(), libraries.into());
    }
    Ok(command)
}

fn compiler_in(toolchain: &Path) -> PathBuf {
    toolchain.join("bin").join(format!("rustc{EXE_SUFFIX}"))
}
