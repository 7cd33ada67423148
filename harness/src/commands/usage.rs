//! What the command line allows beyond clap's own rules, and what is said when it is wrong.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args};

use super::ProblemFlags;
use crate::base::text;
use crate::process;
use crate::report::Rerun;

/// Scripts may judge an executable of one of these names, which came before the command did.
const YOUNGER_THAN_SCRIPTS: [&str; 2] = ["exec", "settings"];

/// Flags may come before the command, as in `harness --cases tests compare`.
pub fn parse(mut cli: clap::Command, mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let index = first_operand(&cli, &words);
    let word = words.get(index).and_then(|word| word.to_str()).unwrap_or_default();
    let is_a_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if YOUNGER_THAN_SCRIPTS.contains(&word) && process::is_executable(Path::new(word)) {
        words.insert(1, "run".into());
    } else if cli.find_subcommand(word).is_some() {
        words[1..=index].rotate_right(1);
    } else if is_a_word && word != "help" && !Path::new(word).exists() {
        let commands = Vec::from_iter(cli.get_subcommands().map(clap::Command::get_name)).join(", ");
        let message = format!("`{word}` is neither a file nor a command; the commands are {commands}");
        return Err(cli.error(ErrorKind::InvalidSubcommand, message));
    }
    cli.try_get_matches_from(words)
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
        if !matches.ids().any(|own| own == id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let long = arg.get_long().unwrap_or_default();
        let value = matches.get_raw(id).into_iter().flatten().next().unwrap_or_default();
        if takes_a_word(arg) {
            typed.push((long.into(), Some(value.into())));
        } else if value == "false" {
            typed.push((format!("{long}=false"), None));
        } else {
            typed.push((long.into(), None));
        }
    }
    Rerun {
        typed,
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
