//! Reads source code just far enough to join a program's files into one, and to find a few facts about it.
//!
//! `Bundler::bundle` takes a source file and returns one text with its own modules or headers. For the text that is
//! submitted, `c::inline` also searches the include path, and `rust::append_libraries` adds the user's crates.

mod bundler;
pub mod c;
mod facts;
pub mod java;
pub mod lexer;
pub mod outside;
pub mod rust;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::Result;

pub use self::bundler::{Bundler, read};
pub use self::facts::{expectations, has_main, imports, runs_as_script, shebang};
pub use self::lexer::Syntax;

impl Bundler {
    /// Returns a source with its modules, or with the headers beside it. One that has none is returned unchanged.
    pub fn bundle(&mut self, path: &Path, syntax: Syntax) -> Result<Vec<u8>> {
        match syntax {
            Syntax::Rust => rust::join_modules(self, path),
            Syntax::C => Ok(c::inline(self, path, &c::Headers::default())?.code),
            _ => self.enter(path, |_, code| Ok(code.into())),
        }
    }
}
