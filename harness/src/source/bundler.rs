//! Joins a source file and the files that it takes in, and keeps account of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::c::Headers;
use super::{DEEPEST, LARGEST, Syntax, c, read, rust};
use crate::base::{decode, files, text};

#[derive(Default)]
pub struct Bundler {
    /// Whether to turn a file that is saved in a legacy encoding into UTF-8.
    pub wants_utf8: bool,
    /// Every file that was read, also if joining failed.
    pub read: Vec<PathBuf>,
    /// Those that were turned into UTF-8.
    pub converted: BTreeSet<PathBuf>,
    /// The files that are being taken in, outermost first.
    open: Vec<PathBuf>,
    bytes_read: u64,
}

impl Bundler {
    /// A source with its modules, or the headers beside it. One that needs none comes out as it is.
    pub fn bundle(&mut self, path: &Path, syntax: Syntax) -> Result<Vec<u8>> {
        match syntax {
            Syntax::Rust => rust::join_modules(self, path, None),
            Syntax::C => Ok(c::inline(self, path, &Headers::default())?.code),
            _ => self.enter(path, |_, code| Ok(code.into())),
        }
    }

    pub(super) fn is_open(&self, path: &Path) -> bool {
        self.open.iter().any(|open| files::is_same(open, path))
    }

    /// Whether the file at hand was taken in by another.
    pub(super) fn is_nested(&self) -> bool {
        self.open.len() > 1
    }

    /// Hands the code of a file to `inline`, which may enter further files.
    pub(super) fn enter(
        &mut self,
        path: &Path,
        inline: impl FnOnce(&mut Self, &[u8]) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let is_first = self.bytes_read == 0;
        let code = self.load(path)?;
        let code = if is_first { &code } else { text::without_bom(&code) };
        ensure!(
            self.open.len() < DEEPEST,
            "{} is nested over {DEEPEST} files deep",
            text::path(path)
        );

        self.open.push(path.into());
        let inlined = inline(self, code);
        self.open.pop();
        inlined
    }

    fn load(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.read.push(files::normalize(path));
        let code = read(path)?;
        // Even an empty file counts, so that files which include each other twice over end too.
        self.bytes_read += code.len().max(1024) as u64;
        ensure!(
            self.bytes_read <= LARGEST.0,
            "with {} the source is over the limit of {LARGEST}",
            text::path(path)
        );
        if !self.wants_utf8 || str::from_utf8(&code).is_ok() {
            return Ok(code);
        }
        self.converted.insert(path.into());
        Ok(decode::text(&code).into_owned().into())
    }
}
