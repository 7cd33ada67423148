//! Reads source code just far enough to join its files into one, and to find a few facts in it.

mod bundler;
mod c;
pub mod cargo;
mod facts;
pub mod java;
pub mod lexer;
pub mod rust;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};
pub use bundler::{Bundler, Part};
pub use c::{IncludePath, SYSTEM_FOLDERS, folders_after};
pub use facts::{expectations, has_main, is_imported_by};
use serde::Deserialize;

use crate::base::{Size, files, text};

/// For a source file, and for all that one takes in. No judge accepts as much.
const LARGEST: Size = Size::mib(16);
/// How deep files, or modules, may be nested.
const DEEPEST: usize = 100;
/// People keep a copy of this to precompile, but the judge has its own.
pub const EVERY_HEADER: &str = "bits/stdc++.h";

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Rust,
    C,
    Java,
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let code = files::read(path, LARGEST)?;
    let is_utf16 = code.starts_with(b"\xFF\xFE") || code.starts_with(b"\xFE\xFF");
    ensure!(
        !is_utf16,
        "{} is saved as UTF-16, which compilers cannot read; save it as UTF-8",
        text::path(path)
    );
    Ok(code)
}

/// Puts whole lines between two texts. A last line may be a comment, which would swallow what came after it.
fn enclose(before: &str, code: &[u8], after: &str) -> Vec<u8> {
    let newline: &[u8] = if code.ends_with(b"\n") { b"" } else { b"\n" };
    [before.as_bytes(), code, newline, after.as_bytes()].concat()
}
