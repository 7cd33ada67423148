//! What `harness settings` prints.

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::Result;
use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::Console;
use crate::base::text;
use crate::build::Commands;
use crate::language::Language;
use crate::problem::Problem;
use crate::problem::scaffold::Template;
use crate::process::{
    Invocation, {self},
};
use crate::settings::{Entry, Origin, Settings, problem as settings_file, user};

/// Built-in keys of a language that nobody needs to look up. Its commands are shown in full below.
const INNER_KEYS: [&str; 10] = [
    "extensions",
    "build",
    "run",
    "env",
    "syntax",
    "locate",
    "project-file",
    "probe",
    "crash",
    "out-of-memory",
];

/// Of the built-in tables, only that of `language` is shown.
pub fn values(settings: &Settings, language: Option<&Language>) -> Result<()> {
    let is_shown = |entry: &&Entry| {
        let Some(key) = entry.key.strip_prefix("languages.") else {
            return true;
        };
        let (name, key) = key.rsplit_once('.').unwrap_or_default();
        let is_wanted = language.is_some_and(|language| language.name == name) && !INNER_KEYS.contains(&key);
        is_wanted || entry.origin != Origin::BuiltIn
    };
    let entries: Vec<&Entry> = settings.entries.iter().filter(is_shown).collect();
    let key_width = entries
        .iter()
        .map(|entry| text::escape(&entry.key).width())
        .max()
        .unwrap_or(0);
    let mut lines = vec![
        format!("{:key_width$}  {:8}  value", "key", "layer")
            .dimmed()
            .to_string(),
    ];
    for Entry { key, value, origin } in entries {
        let key = text::escape(key);
        let layer = format!("{:8}", origin.name());
        let layer = if *origin == Origin::BuiltIn {
            layer.dimmed()
        } else {
            layer.cyan()
        };
        lines.push(format!(
            "{key}{}  {layer}  {}",
            text::padding(&key, key_width),
            text::escape(value)
        ));
    }
    Console::Stdout.print(lines.join("\n"))
}

/// Each file that was looked for, and whether it is there.
pub fn files(problem: &Problem, language: Option<&Language>) -> Result<()> {
    let mut lines = vec![String::new(), "files".bold().to_string()];
    let mut add = |role: &str, path: PathBuf| {
        let state = if path.exists() { "" } else { " (not there)" };
        lines.push(format!(
            "  {}  {}{}",
            format!("{role:8}").dimmed(),
            text::path(&path),
            state.dimmed()
        ));
    };
    if let Some(file) = user::file() {
        add("user", file);
    }
    if let Some(template) = language.and_then(Template::own_file) {
        add("template", template);
    }
    if let Some(package) = &problem.package {
        add("package", package.metadata.clone());
    }
    for folders in [
        problem.location.settings_folders(),
        problem.location.package_settings_folders(),
    ] {
        for folder in folders {
            add("problem", settings_file::place_in(&folder));
            if settings_file::within(&folder).is_some() {
                break;
            }
        }
    }
    add("cases", problem.location.cases_folder.clone());
    Console::Stdout.print(lines.join("\n"))
}

pub fn commands(solution: &Path, commands: &Commands) -> Result<()> {
    let mut lines = vec![String::new(), text::path(solution).bold().to_string()];
    if let Some(build) = &commands.build {
        lines.push(format!("  {}  {}", "build   ".dimmed(), command_line(build)));
    }
    lines.push(format!("  {}  {}", "run     ".dimmed(), command_line(&commands.run)));
    Console::Stdout.print(lines.join("\n"))
}

fn command_line(invocation: &Invocation) -> String {
    let words = iter::once(&invocation.program).chain(&invocation.args);
    let quoted: Vec<String> = words
        .map(|word| quote(&text::escape(word.as_encoded_bytes())))
        .collect();
    quoted.join(" ")
}

/// A shell would take `-std=c++17` as it is, although `process::quote` takes no chances.
fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=+,:".contains(c));
    if is_plain { word.into() } else { process::quote(word) }
}
