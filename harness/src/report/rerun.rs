//! Builds commands that the user can paste back into their shell.

use std::env;
use std::path::{Path, PathBuf};

use crate::base::{files, text};
use crate::problem::CASES;
use crate::process;

/// What a command must repeat to judge in the same way.
#[derive(Clone, Default)]
pub struct Rerun {
    /// None for the problem's default solution.
    pub solution: Option<PathBuf>,
    /// Long names and values. A switch has the value "true" or "false".
    pub flags: Vec<(String, String)>,
}

/// What a suggested command does.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Judges the case with this name.
    RunCase(&'a str),
    /// Writes the missing answers of the cases in this folder.
    AddMissing { folder: &'a Path, has_reference: bool },
}

impl Rerun {
    pub fn command(&self, action: Action) -> String {
        let mut words = vec![program()];
        match action {
            Action::RunCase(name) => {
                words.extend(self.solution.as_deref().map(operand));
                words.extend(self.flags.iter().map(flag));
                words.push(option("only", name));
            }
            Action::AddMissing { folder, has_reference } => {
                words.push("add --missing".into());
                words.extend((!has_reference).then(|| "--answer-with SOLUTION".into()));
                // `add` has no `--debug`.
                words.extend(self.flags.iter().filter(|(name, _)| name != "debug").map(flag));
                let names_folder = self.flags.iter().any(|(name, _)| name == "cases" || name == "problem");
                if !names_folder && folder != Path::new(CASES) {
                    words.push(option("cases", &text::path(folder)));
                }
            }
        }
        words.join(" ")
    }
}

/// Returns the command that started the harness.
fn program() -> String {
    let program = env::args_os().next().unwrap_or_default();
    let is_under_cargo = env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == env!("CARGO_PKG_NAME"));
    match files::name(files::folder_of(program.as_ref())) {
        "debug" if is_under_cargo => "cargo run --".into(),
        "release" if is_under_cargo => "cargo run --release --".into(),
        _ => process::quote(&text::path(&program)),
    }
}

/// Adds `./` to a path that would be read as a flag, a command or a problem's name.
fn operand(path: &Path) -> String {
    let shown = text::path(path);
    if !shown.starts_with('-') && (path.is_dir() || shown.contains(['.', '/', '\\'])) {
        process::quote(&shown)
    } else {
        process::quote(&text::path(Path::new(".").join(path)))
    }
}

fn flag((name, value): &(String, String)) -> String {
    match value.as_str() {
        "true" => format!("--{name}"),
        "false" => format!("--{name}=false"),
        _ => option(name, value),
    }
}

fn option(name: &str, value: &str) -> String {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    // Escaping adds backslashes, so it must come before quoting.
    format!("--{name}{separator}{}", process::quote(&text::escape(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switches_and_values_are_spelled_as_the_parser_needs() {
        let flags = [("raw", "true"), ("local", "false"), ("args", "-x"), ("debug", "true")];
        let rerun = Rerun {
            solution: Some("a.cpp".into()),
            flags: flags.map(|(name, value)| (name.into(), value.into())).into(),
        };
        let run = rerun.command(Action::RunCase("true"));
        assert!(run.ends_with(" a.cpp --raw --local=false --args=-x --debug --only true"));
        let add = rerun.command(Action::AddMissing {
            folder: "test".as_ref(),
            has_reference: false,
        });
        assert!(add.ends_with(" SOLUTION --raw --local=false --args=-x --cases test"));
    }
}
