//! Judges competitive-programming solutions locally. `harness/docs/architecture.md` describes the modules.
//!
//! A case goes down through `commands`, `problem`, `compile` and `verdict`, and comes back through `report`.

mod base;
mod check;
mod commands;
mod compile;
mod import;
mod problem;
mod process;
mod report;
mod settings;
mod shape;
mod source;
mod stress;
mod verdict;

use std::process::ExitCode;

use self::base::Notes;
use self::commands::{Command, Status};

fn main() -> ExitCode {
    if let Some(status) = process::serve_as_helper().or_else(compile::serve_as_precompiler) {
        return status;
    }
    let command = Command::from_command_line();
    let notes = Notes::default();
    let result = process::handle_interrupts().and_then(|()| command.run(&notes));

    process::exit_if_interrupted();
    report::remaining_notes(&notes);
    match result {
        Ok(status) => status,
        Err(error) if error.is::<report::Closed>() => Status::OutputClosed.into(),
        Err(error) => {
            report::error(&error);
            command.status_on_error().into()
        }
    }
}
