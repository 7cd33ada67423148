//! Holds the files of new cases until they are complete.

use std::fs;
use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::{CaseFile, Decoding};
use crate::base::files;
use crate::base::files::cannot;
use crate::process::{Cleanup, Scratch};

/// A file that is complete, and one step from its place among the cases.
pub struct Staged(TempPath);

impl Staged {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// It has been decoded already.
    pub fn as_case_file(&self) -> CaseFile {
        Decoding::Raw.file(self.path())
    }

    pub fn is_empty(&self) -> bool {
        files::size(&self.0).0 == 0
    }
}

/// A cases folder, made if need be, with a hidden place in it for staged files. A `Writer` moves them in.
pub struct Store {
    pub(super) folder: PathBuf,
    staging: Scratch,
    staged: AtomicUsize,
    _made: Option<RemovedIfEmpty>,
}

/// An empty `cases` left by a failed command would turn its parent into a problem folder.
struct RemovedIfEmpty {
    folder: PathBuf,
    _on_interrupt: Cleanup,
}

impl RemovedIfEmpty {
    fn new(folder: &Path) -> Self {
        let copy = folder.to_owned();
        Self {
            folder: folder.into(),
            _on_interrupt: Cleanup::register(move || remove_if_empty(&copy)),
        }
    }
}

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        remove_if_empty(&self.folder);
    }
}

fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let is_new = !files::openable(folder).exists();
        let made = is_new.then(|| RemovedIfEmpty::new(folder));
        fs::create_dir_all(folder).with_context(cannot("create", folder))?;
        Ok(Self {
            folder: folder.into(),
            staging: Scratch::within(folder)?,
            staged: AtomicUsize::new(0),
            _made: made,
        })
    }

    /// A place for a file that the caller writes.
    pub fn blank(&self) -> Result<Staged> {
        let number = self.staged.fetch_add(1, Ordering::Relaxed);
        let path = self.staging.join(number.to_string());
        Ok(Staged(TempPath::try_from_path(path)?))
    }

    pub fn stage(&self, mut content: impl Read) -> Result<Staged> {
        let staged = self.blank()?;
        let mut file = files::create(staged.path())?;
        io::copy(&mut content, &mut file).with_context(cannot("save a case in", &self.folder))?;
        Ok(staged)
    }
}
