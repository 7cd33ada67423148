//! The result of a build.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::cache::Entry;
use crate::base::{Size, text};
use crate::process::{Invocation, Stamp};

#[derive(Default)]
pub struct Build {
    /// None if the compiler, or the judge, refused the source.
    pub program: Option<Program>,
    pub log: String,
    pub is_cached: bool,
    /// How long the compiler took, if one ran and the program is ready.
    pub time: Option<Duration>,
    /// For a submission: the files that the compiler read, apart from the system's, the cache's, and those that its
    /// command names.
    pub(super) imported: BTreeSet<PathBuf>,
}

#[derive(Default)]
pub struct Program {
    pub source: PathBuf,
    pub invocation: Invocation,
    pub is_debug: bool,
    /// Texts on stderr by which its runtime says that it crashed, or ran out of memory.
    pub crash_marks: Vec<String>,
    pub out_of_memory_marks: Vec<String>,
    /// Where it was compiled, if that was from the user's own files. The paths in a stack trace start there.
    pub source_folder: Option<PathBuf>,
    /// Why it may not do what its author expects. These are shown if it fails.
    pub caveats: Vec<String>,
    /// Whether it is meant for PyPy, but runs on the slower CPython.
    pub lacks_pypy: bool,
    /// The memory that the judge counts even if the program never uses it.
    pub static_memory: Size,
    /// For a program that runs from its source: that file, as it was when the build ended.
    pub(super) script: Option<(PathBuf, Option<Stamp>)>,
    /// These keep its files in the cache.
    pub(super) _entries: Vec<Arc<Entry>>,
}

impl Program {
    /// Fails if different cases may have run different versions of the program.
    pub fn require_unchanged(&self) -> Result<()> {
        if let Some((path, stamp)) = &self.script
            && Stamp::of(path) != *stamp
        {
            bail!(
                "{} was saved while it was being judged; run again",
                text::path(&self.source)
            );
        }
        Ok(())
    }
}
