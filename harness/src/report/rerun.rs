//! Commands that the user can paste back into their shell.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use crate::base::{files, text};
use crate::process;

/// The flags that decide verdicts, as they were typed: long names and their values.
#[derive(Clone, Default)]
pub struct Flags(pub Vec<(String, Option<OsString>)>);

impl Flags {
    /// The command that judges one case again. `solution` is None for the default one.
    pub fn rerun(&self, solution: Option<&Path>, case: &str) -> String {
        let mut words = vec![own_command()];
        words.extend(solution.map(argument));
        words.extend(self.words());
        words.push(flag("only", Some(text::escape(case))));
        words.join(" ")
    }

    /// The command that gives cases their missing answers. `folder` is None for `cases/`.
    pub fn add_missing(&self, folder: Option<&Path>) -> String {
        let mut words = vec![own_command(), "add --missing --answer-with SOLUTION".into()];
        words.extend(self.with_debug(false).words());
        let names_folder = self.0.iter().any(|(long, _)| long == "cases");
        if let Some(folder) = folder
            && !names_folder
        {
            words.push(flag("cases", Some(text::path(folder))));
        }
        words.join(" ")
    }

    pub fn with_debug(&self, debug: bool) -> Self {
        let mut flags = self.clone();
        flags.0.retain(|(long, _)| long != "debug");
        if debug {
            flags.0.push(("debug".into(), None));
        }
        flags
    }

    fn words(&self) -> Vec<String> {
        let flags = self.0.iter();
        flags
            .map(|(long, value)| flag(long, value.as_ref().map(text::path)))
            .collect()
    }
}

/// How the harness was started.
fn own_command() -> String {
    let program = env::args_os().next().unwrap_or_default();
    let is_under_cargo = env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == env!("CARGO_PKG_NAME"));
    let profile = files::name(files::folder_of(program.as_ref()));
    match profile {
        "debug" if is_under_cargo => "cargo run --".into(),
        "release" if is_under_cargo => "cargo run --release --".into(),
        _ => process::quote(&text::path(&program)),
    }
}

/// A path that can be taken neither for a flag nor for a command.
pub fn argument(path: &Path) -> String {
    let shown = text::path(path);
    let is_plain = !shown.starts_with('-') && (path.is_dir() || shown.contains(['.', '/', '\\']));
    if is_plain {
        process::quote(&shown)
    } else {
        process::quote(&text::path(Path::new(".").join(path)))
    }
}

fn flag(long: &str, value: Option<String>) -> String {
    match value {
        Some(value) if value.starts_with('-') => format!("--{long}={}", process::quote(&value)),
        Some(value) => format!("--{long} {}", process::quote(&value)),
        None => format!("--{long}"),
    }
}
