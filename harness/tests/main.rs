//! Tests of the `harness` binary, each in a throwaway problem folder, with real compilers.

mod add;
mod cache;
mod case_files;
mod compare;
mod copy;
mod import;
mod knight_moves;
mod languages;
#[cfg(target_os = "linux")]
mod lifetime;
mod listen;
mod referees;
mod report;
mod settings;
mod stress;
mod support;
mod verdicts;
mod watch;
