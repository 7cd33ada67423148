//! Joins a source file and the files that it takes in, and keeps account of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{DEEPEST, IncludePath, LARGEST, Syntax, c, read, rust};
use crate::base::{Size, files, text};

/// The room that one file takes in a bundle, without the files that it takes in.
#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub path: PathBuf,
    /// The Rust library that it belongs to.
    pub library: Option<String>,
    pub size: usize,
}

#[derive(Default)]
pub struct Bundler {
    /// How the names of the judge's own headers start. Those stay an `#include`.
    pub judge_headers: Vec<String>,
    /// Whether to turn a file that is saved as GBK into UTF-8.
    pub wants_utf8: bool,
    /// If a bundle would be larger, its Rust libraries lose the modules that it has no use for.
    pub room: Option<Size>,

    /// Every file that was looked for, found or not, also if joining failed.
    pub consulted: Vec<PathBuf>,
    /// Where this machine has the judge's headers that were asked for.
    pub judge_folders: BTreeSet<PathBuf>,
    /// The files that were turned into UTF-8.
    pub converted: BTreeSet<PathBuf>,
    pub parts: Vec<Part>,
    /// Whether any module was left out to make room.
    pub has_pruned: bool,

    pub(super) include_path: IncludePath,
    /// The files that are being taken in, outermost first.
    open: Vec<PathBuf>,
    bytes_read: u64,
}

impl Bundler {
    pub fn new(include_path: IncludePath) -> Self {
        Self {
            include_path,
            ..Self::default()
        }
    }

    /// A source with its own modules or headers. One that needs none comes out as it is.
    pub fn bundle(&mut self, path: &Path, syntax: Option<Syntax>) -> Result<Vec<u8>> {
        match syntax {
            Some(Syntax::Rust) => rust::join_modules(self, path, None),
            Some(Syntax::C) => c::bundle(self, path),
            Some(Syntax::Java) | None => self.enter(path, |_, code| Ok(code.into())),
        }
    }

    /// The same, and with the libraries that a Rust source uses from its Cargo package.
    pub fn bundle_with_libraries(&mut self, path: &Path, syntax: Option<Syntax>) -> Result<Vec<u8>> {
        let code = self.bundle(path, syntax)?;
        match syntax {
            Some(Syntax::Rust) => rust::append_libraries(self, path, code),
            _ => Ok(code),
        }
    }

    pub(super) fn exists(&mut self, path: &Path) -> bool {
        self.consulted.push(files::tidy(path));
        path.is_file()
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

        let earlier_parts = self.parts.len();
        self.open.push(path.into());
        let inlined = inline(self, code);
        self.open.pop();
        let inlined = inlined?;

        let nested: usize = self.parts[earlier_parts..].iter().map(|part| part.size).sum();
        self.parts.push(Part {
            path: files::tidy(path),
            library: None,
            size: inlined.len().saturating_sub(nested),
        });
        Ok(inlined)
    }

    fn load(&mut self, path: &Path) -> Result<Vec<u8>> {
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
        let decoded = encoding_rs::GBK
            .decode_without_bom_handling_and_without_replacement(&code)
            .with_context(|| {
                format!(
                    "{} is neither UTF-8 nor GBK; save it as UTF-8, or use --stdout",
                    text::path(path)
                )
            })?;
        self.converted.insert(path.into());
        Ok(decoded.into_owned().into())
    }
}
