//! The command line. Each command's own arguments stand beside it in `commands`.

mod words;

use std::env;
use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::commands::{Judging, add, compare, copy, exec, import, new, run, settings, stress};
use crate::report::{
    Flags, {self},
};

const EXAMPLES: &str = "\
Examples:
  harness                        judge the solution on every case under cases/
  harness a.cpp --only sample    judge another file, on one case
  harness --watch                judge again at every save
  harness add tricky             paste in a new case
  harness copy                   judge, then put the solution on the clipboard
  harness new ../b -l cpp        start the next problem

Exit status: 0 accepted, 1 the solution failed, 2 it could not be judged.";

/// Judges a solution on your cases as an online judge would
#[derive(Parser)]
#[command(name = "harness", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    pub color: ColorChoice,
    #[command(flatten)]
    pub run: run::Arguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a solution and judge it on every case (the default)
    #[command(after_help = EXAMPLES)]
    Run(run::Arguments),
    /// Build a solution and run it on this terminal, with no limits and no judging
    #[command(after_help = exec::EXAMPLES, mut_args = exec::hide_if_idle)]
    Exec(exec::Arguments),
    /// Judge many solutions on the same cases, as a table
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Arguments),
    /// Judge a solution, then put it on the clipboard as one file
    #[command(after_help = copy::EXAMPLES)]
    Copy(copy::Arguments),
    /// Save a new case from a file, a pipe or the keyboard
    #[command(after_help = add::EXAMPLES)]
    Add(add::Arguments),
    /// Take cases from a problem's page, a folder, a zip or the browser extension
    #[command(after_help = import::EXAMPLES)]
    Import(import::Arguments),
    /// Search for an input that the solution fails on, and shrink it
    #[command(after_help = stress::EXAMPLES)]
    Stress(stress::Arguments),
    /// Start a new problem folder
    #[command(after_help = new::EXAMPLES)]
    New(new::Arguments),
    /// Show every setting in force, where it comes from, and the commands that it makes
    #[command(after_help = settings::EXAMPLES)]
    Settings(settings::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(harness completions bash)")]
    Completions { shell: Shell },
}

impl Cli {
    /// Also gives the judging flags as they were typed. Exits on bad usage and after `--help`.
    pub fn read() -> (Self, Flags) {
        let mut command = Self::command();
        let typed: Vec<OsString> = env::args_os().collect();
        if let Some(advice) = words::mistaken_command(&command, &typed) {
            report::usage(command.error(ErrorKind::InvalidSubcommand, advice));
        }
        let words = words::command_first(&command, typed);
        let matches = command
            .try_get_matches_from(words)
            .unwrap_or_else(|error| report::usage(error));
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| report::usage(error));
        let own_matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
        (cli, judging_flags(own_matches))
    }
}

/// The flags that decide verdicts, for a command that judges again.
fn judging_flags(matches: &ArgMatches) -> Flags {
    let debug = Arg::new("debug").long("debug").action(ArgAction::SetTrue);
    let judging = Judging::augment_args(clap::Command::new("")).arg(debug);
    let mut flags = Vec::new();
    for arg in judging.get_arguments() {
        let id = arg.get_id().as_str();
        let is_known = matches.ids().any(|own| own == id);
        if !is_known || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let long = arg.get_long().unwrap_or_default();
        let value = matches.get_raw(id).into_iter().flatten().next().unwrap_or_default();
        if words::takes_a_word(arg) {
            flags.push((long.into(), Some(value.into())));
        } else if value == "false" {
            flags.push((format!("{long}=false"), None));
        } else {
            flags.push((long.into(), None));
        }
    }
    Flags(flags)
}
