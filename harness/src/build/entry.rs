//! The folder of one build, which never changes once its manifest is written.
//!
//! Whoever uses an entry holds a shared lock on it, and only one that nobody holds is removed.

use std::collections::BTreeMap;
use std::fs::{
    File, {self},
};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::inputs::Input;
use crate::base::files;
use crate::process::{
    Scratch, {self},
};

const LOCK: &str = "lock";
const MANIFEST: &str = "manifest.json";

/// What a build had to say, which is said again when it is reused.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub log: String,
    pub advice: Vec<String>,
    /// What it read beside its source, the system's files and the judge's.
    pub other_files: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub inputs: Vec<Input>,
    pub remarks: Remarks,
    products: BTreeMap<PathBuf, Product>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Product {
    digest: Option<u128>,
    is_executable: bool,
}

pub struct Entry {
    folder: PathBuf,
    hold: Hold,
}

enum Hold {
    Locked { _lock: File, is_published: bool },
    Temporary { _folder: Scratch },
}

impl Entry {
    /// One outside the cache.
    pub fn temporary() -> Result<Self> {
        let scratch = Scratch::new()?;
        Ok(Self {
            folder: scratch.path().into(),
            hold: Hold::Temporary { _folder: scratch },
        })
    }

    /// Takes an empty folder, which is removed again unless it is published.
    pub fn create(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create_new(folder.join(LOCK))?;
        lock.lock_shared()?;
        Ok(Self::locked(folder, lock, false))
    }

    /// None unless the folder holds a finished build.
    pub fn open(folder: PathBuf) -> Option<(Self, Manifest)> {
        let path = folder.join(LOCK);
        let writable = File::options().read(true).write(true).open(&path);
        let lock = writable.or_else(|_| File::open(&path)).ok()?;
        lock.try_lock_shared().ok()?;
        let manifest = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        // The lock's date is that of the last use.
        let _ = lock.set_modified(SystemTime::now());
        Some((Self::locked(folder, lock, true), manifest))
    }

    fn locked(folder: PathBuf, lock: File, is_published: bool) -> Self {
        let hold = Hold::Locked {
            _lock: lock,
            is_published,
        };
        Self { folder, hold }
    }

    pub fn products(&self) -> PathBuf {
        self.folder.join("out")
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.folder.join("tmp")
    }

    pub fn is_intact(&self, manifest: &Manifest) -> bool {
        self.examine() == manifest.products
    }

    /// Offers it to later runs. If that fails, they build again.
    pub fn publish(&mut self, inputs: Vec<Input>, remarks: &Remarks) {
        let manifest = Manifest {
            inputs,
            remarks: remarks.clone(),
            products: self.examine(),
        };
        if let Hold::Locked { is_published, .. } = &mut self.hold {
            *is_published = write_manifest(&self.folder, &manifest).is_ok();
        }
    }

    fn examine(&self) -> BTreeMap<PathBuf, Product> {
        let mut products = BTreeMap::new();
        for path in files::walk(&self.products(), &[]) {
            let product = Product {
                digest: File::open(&path).and_then(files::digest).ok(),
                is_executable: process::is_executable(&path),
            };
            products.insert(path, product);
        }
        products
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Hold::Locked { is_published, .. } = self.hold
            && !is_published
        {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

fn write_manifest(folder: &Path, manifest: &Manifest) -> io::Result<()> {
    let staged = folder.join("manifest.tmp");
    fs::write(&staged, serde_json::to_vec(manifest)?)?;
    fs::rename(&staged, folder.join(MANIFEST))
}

pub fn is_published(folder: &Path) -> bool {
    folder.join(MANIFEST).exists()
}

pub fn last_use(folder: &Path) -> Option<SystemTime> {
    files::modified(&folder.join(LOCK))
}

/// Withdraws an entry from later runs, and removes it unless somebody is using it.
pub fn retire(folder: &Path) {
    let _ = fs::remove_file(folder.join(MANIFEST));
    let lock = File::open(folder.join(LOCK));
    let is_in_use = lock.as_ref().is_ok_and(|lock| lock.try_lock().is_err());
    if !is_in_use {
        let _ = fs::remove_dir_all(folder);
    }
}
