//! Judges competitive-programming solutions locally. `harness/docs/architecture.md` is the map.

mod base;
mod build;
mod cases;
mod check;
mod cli;
mod commands;
mod import;
mod judge;
mod language;
mod package;
mod problem;
mod process;
mod profile;
mod report;
mod settings;
mod source;
mod stress;

use std::process::ExitCode;

use anyhow::Result;
use base::Notes;
use clap::CommandFactory;
use cli::{Cli, Command};
use commands::Status;
use report::Flags;

fn main() -> ExitCode {
    if let Some(status) = process::serve_as_helper() {
        return status;
    }
    let (cli, flags) = Cli::read();
    report::set_colour(cli.color);
    let notes = Notes::default();
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    let status_on_error: ExitCode = match command {
        Command::Exec(_) => commands::exec::NOT_STARTED.into(),
        _ => Status::Unjudged.into(),
    };
    let result = perform(command, &flags, &notes);
    process::exit_if_interrupted();
    report::remaining_notes(&notes);
    match result {
        Ok(status) => status,
        Err(error) if error.is::<report::Closed>() => Status::OutputClosed.into(),
        Err(error) => {
            report::error(&error);
            status_on_error
        }
    }
}

fn perform(command: Command, flags: &Flags, notes: &Notes) -> Result<ExitCode> {
    process::handle_interrupts()?;
    let status = match command {
        Command::Run(args) => commands::run::run(&args, flags, notes)?,
        Command::Exec(args) => return commands::exec::run(&args, notes),
        Command::Compare(args) => commands::compare::run(&args, flags, notes)?,
        Command::Copy(args) => commands::copy::run(&args, flags, notes)?,
        Command::Add(args) => commands::add::run(&args, flags, notes)?,
        Command::Import(args) => commands::import::run(&args, notes)?,
        Command::Stress(args) => commands::stress::run(&args, flags, notes)?,
        Command::New(args) => commands::new::run(&args, notes)?,
        Command::Settings(args) => commands::settings::run(&args, notes)?,
        Command::Completions { shell } => {
            report::completions(shell, Cli::command())?;
            Status::Passed
        }
    };
    Ok(status.into())
}
