//! Makes sense of a command line that clap alone would refuse or misread.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};

use crate::base::text;
use crate::process;

/// Scripts may judge an executable of one of these names, which came before the command did.
const YOUNGER_THAN_SCRIPTS: [&str; 2] = ["exec", "settings"];

/// Commands of other tools, and what to do here instead.
const HABITS: [(&[&str], &str); 6] = [
    (
        &["test", "t", "check", "judge", "build"],
        "to judge the solution, type just `harness`",
    ),
    (
        &["list", "ls", "cases", "show"],
        "`harness` lists the cases as it judges them, and `harness -v` shows each whole",
    ),
    (
        &["remove", "rm", "delete", "del"],
        "to remove a case, delete its files, such as cases/1.in and cases/1.out",
    ),
    (
        &["submit", "s"],
        "nothing is submitted for you; `harness copy` puts the solution on the clipboard",
    ),
    (
        &["download", "d", "dl", "fetch", "parse"],
        "take samples with `harness import --clipboard` or `--listen`",
    ),
    (&["watch"], "to judge again at every save, type `harness --watch`"),
];

/// Puts the command's name first, as clap wants it: `harness --cases tests compare` is allowed.
pub fn command_first(command: &Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let index = first_operand(command, &words);
    let Some(word) = words.get(index).and_then(|word| word.to_str()) else {
        return words;
    };
    if YOUNGER_THAN_SCRIPTS.contains(&word) && process::is_executable(Path::new(word)) {
        words.insert(1, "run".into());
    } else if command.find_subcommand(word).is_some() {
        words[1..=index].rotate_right(1);
    }
    words
}

/// The index of the first word that is neither a flag nor a flag's value.
fn first_operand(command: &Command, words: &[OsString]) -> usize {
    let mut index = 1;
    while let Some(word) = words.get(index).and_then(|word| word.to_str()) {
        if !word.starts_with('-') || word == "--" {
            break;
        }
        let takes_next_word = command
            .get_arguments()
            .any(|arg| is_called(arg, word) && takes_a_word(arg));
        index += if takes_next_word { 2 } else { 1 };
    }
    index
}

fn is_called(arg: &Arg, word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(long) => arg.get_long() == Some(long),
        None => arg.get_short().is_some_and(|short| word == format!("-{short}")),
    }
}

/// A switch takes a value only after `=`.
pub fn takes_a_word(arg: &Arg) -> bool {
    arg.get_action().takes_values() && !arg.is_require_equals_set()
}

/// Advice for a first operand that was meant as a command, and would be reported as a missing solution.
pub fn mistaken_command(command: &Command, words: &[OsString]) -> Option<String> {
    let word = words.get(first_operand(command, words))?.to_str()?;
    let is_a_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_a_word || word == "help" || command.find_subcommand(word).is_some() || Path::new(word).is_file() {
        return None;
    }
    let mut start = format!("`{word}` is neither a file nor a command");
    if let Some((_, advice)) = HABITS.iter().find(|(names, _)| names.contains(&word)) {
        return Some(format!("{start}; {advice}"));
    }
    if Path::new(word).exists() {
        return None;
    }
    let nearest = text::nearest(word, command.get_subcommands().map(Command::get_name))?;
    if strsim::damerau_levenshtein(&word.to_lowercase(), nearest) <= word.len() / 3 || nearest.starts_with(word) {
        start += &format!("; the nearest command is `harness {nearest}`");
    }
    Some(start)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn flags_may_come_before_the_command() {
        Cli::command().debug_assert();
        for (typed, read) in [
            (
                "h --cases copy -j 1 --raw compare a",
                "h compare --cases copy -j 1 --raw a",
            ),
            ("h --only add", "h --only add"),
            ("h -- add", "h -- add"),
        ] {
            let words = command_first(&Cli::command(), typed.split(' ').map(Into::into).collect());
            assert_eq!(words.join(" ".as_ref()), read);
        }
    }
}
