//! The folder in the cache where Cargo builds for one compiler. Several harnesses may share it.
//!
//! It holds Cargo's `target`, and a small package with a receipt for each set of crates that a source has named.
//! Cargo changes files in place, so it runs under an exclusive lock, and `rustc` reads them under a shared one.

use std::cmp::Reverse;
use std::fs::{
    File, TryLockError, {self},
};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, thread};

use anyhow::{Context, Result, ensure};

use super::Cargo;
use super::receipt::Receipt;
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::process::Watchlist;

const MOST_STORES: usize = 4;
/// One that has grown past this starts again.
const LARGEST: Size = Size::gib(1);
const LOCK: &str = "lock";
const POLL: Duration = Duration::from_millis(20);
/// A wait for another harness is mentioned after this many polls.
const QUIET_POLLS: usize = 50;

pub struct Store {
    folder: PathBuf,
    lock: File,
}

impl Store {
    pub fn open(cargo: &Cargo) -> Result<Self> {
        let identity = format!("{:?}", (&cargo.rustc.program, cargo.identity, cargo.shared_flags()));
        let name = format!("{:016x}", files::digest(identity.as_bytes())? as u64);
        let folder = cargo.cache.join("crates").join(name);
        let lock = open_lock(&folder).with_context(|| {
            format!(
                "cannot write {}; set HARNESS_CACHE_DIR to a writable folder",
                text::path(&folder)
            )
        })?;
        // The lock's date is that of the last use.
        let _ = lock.set_modified(SystemTime::now());
        Ok(Self { folder, lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn target(&self) -> PathBuf {
        self.folder.join("target")
    }

    fn sets(&self) -> PathBuf {
        self.folder.join("sets")
    }

    pub fn lock_for_reading(&self, cargo: &Cargo) -> Result<()> {
        self.wait_for(File::try_lock_shared, cargo)
    }

    pub fn lock_for_writing(&self, cargo: &Cargo) -> Result<()> {
        self.lock.unlock()?;
        self.wait_for(File::try_lock, cargo)
    }

    fn wait_for(&self, try_lock: fn(&File) -> Result<(), TryLockError>, cargo: &Cargo) -> Result<()> {
        let mut polls = 0;
        loop {
            match try_lock(&self.lock) {
                Ok(()) => return Ok(()),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot("lock", &self.folder)),
            }
            ensure!(!cargo.runner.is_cancelled(), "cancelled");
            polls += 1;
            if polls == QUIET_POLLS {
                (cargo.announce)("waiting for the crates that another build is using");
            }
            thread::sleep(POLL);
        }
    }

    pub fn current_receipt(&self, set: &str, watchlist: &Watchlist) -> Option<Receipt> {
        let receipt = Receipt::load(&self.sets().join(set))?;
        receipt.watch(watchlist);
        receipt.is_current().then_some(receipt)
    }

    /// Clears away all that is outdated, and gives the folder of a package with an empty library.
    pub fn begin_set(&self, set: &str) -> Result<PathBuf> {
        self.empty_unused_stores();
        let size: u64 = files::walk(&self.folder, &[]).map(|path| files::size(&path).0).sum();
        if size > LARGEST.0 {
            self.empty();
        }
        for folder in files::list(&self.sets()) {
            match Receipt::load(&folder) {
                Some(receipt) if receipt.is_current() => continue,
                Some(receipt) => receipt.remove_outdated_products(),
                None => {}
            }
            let _ = fs::remove_dir_all(folder);
        }

        let folder = self.sets().join(set);
        fs::create_dir_all(&folder).with_context(cannot("write", &folder))?;
        files::create(&folder.join("lib.rs"))?;
        Ok(folder)
    }

    /// The lock stays, since another harness may have it open.
    fn empty(&self) {
        let _ = fs::remove_dir_all(self.sets());
        let _ = fs::remove_dir_all(self.target());
    }

    fn empty_unused_stores(&self) {
        let mut folders = files::list(files::folder_of(&self.folder));
        folders.retain(|folder| folder.join(LOCK).is_file());
        folders.sort_by_cached_key(|folder| Reverse(files::modified(&folder.join(LOCK))));
        for folder in folders.into_iter().skip(MOST_STORES) {
            if let Ok(lock) = open_lock(&folder)
                && lock.try_lock().is_ok()
            {
                Self { folder, lock }.empty();
            }
        }
    }
}

fn open_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(folder.join(LOCK))
}
