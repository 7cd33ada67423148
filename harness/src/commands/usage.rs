//! What the command line allows beyond clap's own rules, and what is said when it is wrong.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args};

use super::ProblemFlags;
use crate::base::text;
use crate::problem::location;
use crate::process;
use crate::report::Rerun;

/// The commands whose operand is a solution, or else the name of a problem.
const TAKE_A_SOLUTION: [&str; 5] = ["run", "copy", "stress", "exec", "settings"];

/// Flags may come before the command, as in `harness --cases tests compare`.
pub fn parse(mut cli: clap::Command, mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let index = first_operand(&cli, &words);
    let word = words.get(index).map(PathBuf::from).unwrap_or_default();
    let name = word.to_str().unwrap_or_default();
    let command = cli.find_subcommand(name).filter(|_| !is_older_than_command(name));
    let mut operand = Some(index);
    // Without a judge after it, `setup` is a solution or a problem, if one has that name.
    let is_last_operand = || index + first_operand(&cli, &words[index..]) >= words.len();
    if name == "setup" && is_last_operand() && (word.exists() || location::is_name(&word)) {
        words.insert(1, "run".into());
        operand = Some(index + 1);
    } else if let Some(command) = command {
        words[1..=index].rotate_right(1);
        operand = TAKE_A_SOLUTION
            .contains(&name)
            .then(|| 1 + first_operand(command, &words[1..]));
    } else if is_older_than_command(name) {
        words.insert(1, "run".into());
        operand = None;
    }
    let has_cases_flag = words.iter().any(|word| word.as_encoded_bytes().starts_with(b"--cases"));
    let names_problem =
        operand.filter(|&at| !has_cases_flag && words.get(at).is_some_and(|word| location::is_name(word.as_ref())));
    if let Some(at) = names_problem {
        words.insert(at, "--problem".into());
    }

    // After a flag that clap does not know, the word may be that flag's value.
    let matches = cli.try_get_matches_from_mut(words);
    let has_unknown_flag = matches.as_ref().is_err_and(
        |error| matches!(error.get(ContextKind::InvalidArg), Some(ContextValue::String(arg)) if arg.starts_with('-')),
    );
    let is_a_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_known = cli.find_subcommand(name).is_some() || name == "help" || word.exists() || names_problem.is_some();
    if is_a_word && !is_known && !has_unknown_flag {
        let commands = Vec::from_iter(cli.get_subcommands().map(clap::Command::get_name)).join(", ");
        let message = format!("`{name}` is neither a file, a problem nor a command; the commands are {commands}");
        return Err(cli.error(ErrorKind::InvalidSubcommand, message));
    }
    matches
}

/// Scripts may judge a program that had the name before the command did.
fn is_older_than_command(name: &str) -> bool {
    match name {
        "exec" | "settings" => process::is_executable(name.as_ref()),
        "stub" => Path::new(name).exists(),
        _ => false,
    }
}

/// The index of the first word that is neither a flag nor a flag's value.
fn first_operand(cli: &clap::Command, words: &[OsString]) -> usize {
    let with_value = || cli.get_arguments().filter(|arg| takes_a_word(arg));
    let mut index = 1;
    while let Some(flag) = words.get(index).and_then(|word| word.to_str()?.strip_prefix('-'))
        && flag != "-"
    {
        let takes_next_word = match flag.strip_prefix('-') {
            Some(long) => with_value().any(|arg| arg.get_long() == Some(long)),
            // In `-vj 2` it does, but not in `-vj2`.
            None => flag
                .find(|short| with_value().any(|arg| arg.get_short() == Some(short)))
                .is_some_and(|at| at + 1 == flag.len()),
        };
        index += if takes_next_word { 2 } else { 1 };
    }
    index
}

/// A switch takes a value only after `=`.
fn takes_a_word(arg: &Arg) -> bool {
    arg.get_action().takes_values() && !arg.is_require_equals_set()
}

/// The flags that decide verdicts, for a command that judges again.
pub fn judging_flags(matches: &ArgMatches) -> Rerun {
    let mut typed = Vec::new();
    for arg in ProblemFlags::augment_args(clap::Command::new("")).get_arguments() {
        let id = arg.get_id().as_str();
        let was_typed =
            matches.ids().any(|own| own == id) && matches.value_source(id) == Some(ValueSource::CommandLine);
        // A shape is long, and decides no verdict.
        if !was_typed || id == "shape" {
            continue;
        }
        let long = arg.get_long().unwrap_or_default();
        let value = matches.get_raw(id).into_iter().flatten().next().unwrap_or_default();
        if takes_a_word(arg) {
            typed.push((long.into(), text::path(value)));
        } else {
            typed.push((long.into(), (value != "false").to_string()));
        }
    }
    Rerun {
        flags: typed,
        ..Rerun::default()
    }
}

/// Prints help or a usage error, and exits.
pub fn exit<T>(mut error: clap::Error) -> T {
    // What was typed may be a file name from a glob.
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if let Some(ContextValue::String(typed)) = error.get(kind).cloned()
            && text::escape(&typed) != typed
        {
            error.insert(kind, ContextValue::String(text::escape(typed)));
            error.remove(ContextKind::Suggested);
        }
    }
    error.exit()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    #[test]
    fn flags_may_come_before_the_command() {
        Cli::command().debug_assert();
        for (typed, command) in [
            ("h --cases copy -j 1 --raw compare a", Some("compare")),
            ("h -vj 2 run", Some("run")),
            ("h -vj2 run", Some("run")),
            ("h --only add", None),
            ("h -- add", None),
        ] {
            let matches = parse(Cli::command(), typed.split(' ').map(Into::into).collect()).unwrap();
            assert_eq!(matches.subcommand_name(), command, "{typed}");
        }
    }
}
