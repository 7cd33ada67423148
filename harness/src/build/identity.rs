//! Tells when a compiler has changed, mostly without starting it.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::fs::{
    File, {self},
};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::tools::{call, starting};
use crate::base::files;
use crate::process::{Runner, Stamp};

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

/// `folder` is the source's, where version managers look for their settings.
pub fn of(tool: &Path, folder: &Path, runner: &Runner) -> Result<String> {
    let mut identity = format!("{:?}", VARIABLES.map(env::var_os));
    identity += &format!("{:?} {:?}", fs::canonicalize(tool).ok(), Stamp::of(tool));
    if tool.with_file_name(format!("rustup{EXE_SUFFIX}")).exists() {
        identity += &rustup_state(folder);
    }
    // A script may stand for any compiler, so it has to be asked.
    if is_script(tool) && is_shim(tool) {
        let (_, version) = call(starting(tool).with_args(["--version"]), folder, runner)?;
        identity += &version;
    }
    Ok(identity)
}

fn is_script(tool: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(tool).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

/// Whether it is on PATH, as a version manager's script is. A user's own may not know `--version`.
fn is_shim(tool: &Path) -> bool {
    let search_path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&search_path).any(|folder| files::is_same(&folder, files::folder_of(tool)))
}

pub fn rustup_home() -> PathBuf {
    match env::var_os("RUSTUP_HOME") {
        Some(home) => home.into(),
        None => env::home_dir().unwrap_or_default().join(".rustup"),
    }
}

/// rustup's `rustc` is a proxy that never changes. These decide what it starts.
fn rustup_state(folder: &Path) -> String {
    let home = rustup_home();
    let mut choices = vec![fs::read_to_string(home.join("settings.toml")).unwrap_or_default()];
    for above in folder.ancestors() {
        let pins = ["rust-toolchain", "rust-toolchain.toml"].map(|name| above.join(name));
        choices.extend(pins.iter().flat_map(fs::read_to_string));
    }
    let mut compilers = Vec::new();
    for toolchain in files::list(&home.join("toolchains")) {
        compilers.push(Stamp::of(&toolchain.join(format!("bin/rustc{EXE_SUFFIX}"))));
    }
    format!("{home:?}{choices:?}{compilers:?}")
}
