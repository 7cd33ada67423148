//! Joins a Rust program, its modules and its libraries into one file, and finds the crates that it names.
//!
//! `modules` and `names` run on every build and must see into macro calls, so they work on tokens and accept any text.
//! `trim` and `prune` run only on the libraries of a copied program, and work on the syntax tree from `syn`.
//! Every step edits the original text by byte range, which keeps the user's comments and formatting.

mod libraries;
mod modules;
mod names;
mod parse;
mod prune;
mod relocate;
#[cfg(test)]
mod tests;
mod tokens;
mod trim;

pub use self::libraries::{Crate, Dependencies, Library, append_libraries};
pub(super) use self::modules::join_modules;
pub use self::names::{crate_names, named_in_macros};
