//! Commands that the user can paste back into their shell.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::{files, text};
use crate::problem::CASES;
use crate::process;

/// What a command must repeat to judge in the same way.
#[derive(Clone, Default)]
pub struct Rerun {
    /// None for the default one.
    pub solution: Option<PathBuf>,
    /// The flags that decide verdicts, as they were typed: long names and their values.
    pub typed: Vec<(String, Option<OsString>)>,
    pub debug: bool,
}

impl Rerun {
    pub fn with(&self, solution: Option<&Path>, debug: bool) -> Self {
        Self {
            solution: solution.map(Into::into),
            typed: self.typed.clone(),
            debug,
        }
    }

    /// The command that judges one case again.
    pub fn of_case(&self, case: &str) -> String {
        let mut words = vec![own_command()];
        words.extend(self.solution.as_deref().map(argument));
        words.extend(self.words());
        words.extend(self.debug.then(|| "--debug".into()));
        words.push(flag("only", Some(text::escape(case))));
        words.join(" ")
    }

    /// The command that gives the cases in `folder` their missing answers.
    pub fn add_missing(&self, folder: &Path) -> String {
        let mut words = vec![own_command(), "add --missing --answer-with SOLUTION".into()];
        words.extend(self.words());
        let names_folder = self.typed.iter().any(|(long, _)| long == "cases" || long == "problem");
        if !names_folder && !folder.ends_with(CASES) {
            words.push(flag("cases", Some(text::path(folder))));
        }
        words.join(" ")
    }

    fn words(&self) -> Vec<String> {
        let flags = self.typed.iter();
        flags
            .map(|(long, value)| flag(long, value.as_ref().map(text::path)))
            .collect()
    }
}

/// The command that is running, with one more flag.
pub fn this_command_with(long: &str, value: &str) -> String {
    let typed = env::args_os().skip(1).map(|word| process::quote(&text::path(word)));
    let mut words = Vec::from_iter([own_command()].into_iter().chain(typed));
    words.push(flag(long, Some(value.into())));
    words.join(" ")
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
fn argument(path: &Path) -> String {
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
