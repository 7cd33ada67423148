//! Joins a Rust program, its modules and its libraries into one file, and tells which crates it names.

mod libraries;
mod mentions;
mod modules;
mod prune;
mod relocate;
mod tokens;
mod trim;

use std::collections::BTreeSet;

pub use self::libraries::{Crate, Dependencies, Library, append_libraries};
use self::mentions::{Mentions, mentions};
pub(super) use self::modules::join_modules;
use self::tokens::tokens;

/// Those of a library that are on.
pub type Features = BTreeSet<String>;

/// The names that start a path outside the tests, and that the code does not declare. Not every one is a crate.
pub fn crate_names(code: &[u8]) -> BTreeSet<String> {
    let code = trim::without_tests(code);
    names(mentions(&tokens(&code)))
}

/// The same in the bodies of exported macros, where a name is looked up by the crate that calls them.
pub fn named_in_macros(code: &[u8]) -> BTreeSet<String> {
    let tokens = tokens(code);
    let exported = relocate::macros(&tokens).into_iter().filter(|it| it.export.is_some());
    exported.flat_map(|it| names(mentions(it.body))).collect()
}

/// The same in a procedural macro, which writes code as tokens or as strings.
pub fn named_in_generated_code(code: &[u8]) -> BTreeSet<String> {
    let mut found = crate_names(code);
    for string in tokens(code).iter().filter_map(|token| token.quoted()) {
        found.extend(crate_names(string.as_bytes()));
    }
    found
}

fn names(mentions: Mentions) -> BTreeSet<String> {
    mentions.crates.iter().map(|mention| mention.name.into()).collect()
}
