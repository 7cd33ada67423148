//! Temporary folders that outlive neither their owner nor an interrupt.
//!
//! A harness that is killed outright cannot remove its folders. So each is locked while it is in use, and the next
//! harness to make one in the same place sweeps away those that nobody holds.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::interrupt::{Cleanup, uninterrupted};
use super::os;
use crate::base::files;
use crate::base::files::cannot;

pub struct Scratch {
    path: PathBuf,
    /// Tells other harnesses that the folder is in use. `None` once it is being removed.
    claim: Option<File>,
    _cleanup: Cleanup,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::create(&env::temp_dir(), "harness-")
    }

    /// A hidden one inside `folder`, from which files can be moved there in one step.
    pub fn within(folder: &Path) -> Result<Self> {
        Self::create(folder, ".harness-")
    }

    fn create(parent: &Path, prefix: &str) -> Result<Self> {
        let absolute = files::absolute(parent)?;
        sweep_once(&absolute, prefix);
        uninterrupted(|| {
            let (path, claim) = create_claimed(&absolute, prefix).with_context(cannot("write in", parent))?;
            let doomed = path.clone();
            Ok(Self {
                path,
                claim: Some(claim),
                _cleanup: Cleanup::as_last_resort(move || drop(remove(&doomed))),
            })
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// Undoes whatever a program did to the folder.
    pub(super) fn empty(&self) -> io::Result<()> {
        remove_contents(&self.path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Windows removes no folder that is held open.
        self.claim = None;
        let _ = remove(&self.path);
    }
}

fn create_claimed(parent: &Path, prefix: &str) -> io::Result<(PathBuf, File)> {
    loop {
        let random = RandomState::new().hash_one(());
        let path = parent.join(signed_name(prefix, &format!("{:012x}", random >> 16)));
        os::create_private_folder(&path)?;
        let claim = os::claim_folder(&path);
        // Another harness may have swept it away before it was claimed.
        if path.exists() {
            return Ok((path, claim?));
        }
    }
}

/// The name ends in a checksum of itself, so that no folder of the user's is ever taken for ours.
fn signed_name(prefix: &str, stem: &str) -> String {
    format!("{prefix}{stem}-{:08x}", xxh3_64(stem.as_bytes()) >> 32)
}

fn is_signed(name: &str, prefix: &str) -> bool {
    let parts = name.strip_prefix(prefix).and_then(|rest| rest.split_once('-'));
    parts.is_some_and(|(stem, _)| name == signed_name(prefix, stem))
}

fn sweep_once(parent: &Path, prefix: &str) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SWEPT.lock().insert(parent.join(prefix)) {
        return;
    }
    let Ok(entries) = fs::read_dir(parent) else {
        return;
    };
    for entry in entries.flatten() {
        let is_ours = entry.file_name().to_str().is_some_and(|name| is_signed(name, prefix));
        if is_ours && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            os::if_unclaimed(&entry.path(), |folder| drop(remove(folder)));
        }
    }
}

/// Removes a folder, even if a program took away the permissions to do so.
pub fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) => {
            unlock(folder);
            fs::remove_dir_all(folder)
        }
    }
}

fn remove_contents(folder: &Path) -> io::Result<()> {
    // A program may have put a link in the folder's place.
    if folder.is_symlink() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    os::allow_removal(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove(&entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn unlock(path: &Path) {
    if path.is_symlink() || os::allow_removal(path).is_err() {
        return;
    }
    if let Ok(entries) = fs::read_dir(path) {
        for entry in entries.flatten() {
            unlock(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_of_our_own_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let (in_use, _claim) = create_claimed(parent.path(), ".harness-").unwrap();
        let abandoned = parent.path().join(signed_name(".harness-", "0123456789ab"));
        let lookalikes = [".harness-backup", ".harness-0123456789ab-01234567"].map(|name| parent.path().join(name));
        for folder in lookalikes.iter().chain([&abandoned]) {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join("1.in"), "1").unwrap();
        }

        let _scratch = Scratch::within(parent.path()).unwrap();
        assert!(!abandoned.exists());
        assert!(in_use.exists());
        assert!(lookalikes.iter().all(|folder| folder.join("1.in").exists()));
    }
}
