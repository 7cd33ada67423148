//! Keeps builds between runs. Several harnesses may share it, and any of them may be killed.

use std::cmp::Reverse;
use std::fs::{
    File, {self},
};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3Default;

use super::entry::{
    Entry, Remarks, {self},
};
use super::inputs::Input;
use crate::base::{Notes, Size, files, text};

/// The folder for all that the harness caches. None on a machine with no home folder.
pub fn root() -> Option<PathBuf> {
    let root = match env::var_os("HARNESS_CACHE_DIR") {
        Some(chosen) if !chosen.is_empty() => chosen.into(),
        _ => dirs::cache_dir()?.join(env!("CARGO_PKG_NAME")),
    };
    files::absolute(&root).ok()
}

/// Stands for a value in the names of the cache's files.
pub fn key(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// One shelf of the cache. Its entries are folders called `KEY.RANDOM`.
pub struct Cache {
    folder: Option<PathBuf>,
    most_entries: usize,
    largest: Size,
}

impl Cache {
    pub fn of_builds() -> Self {
        Self::shelf("builds", 64, Size::mib(512))
    }

    pub fn shelf(name: &str, most_entries: usize, largest: Size) -> Self {
        Self {
            folder: root().map(|root| root.join(name)),
            most_entries,
            largest,
        }
    }

    /// Makes the folder if need be.
    pub fn folder(&self) -> io::Result<&Path> {
        let folder = self.folder.as_ref();
        let folder = folder.ok_or_else(|| io::Error::other("there is no home folder"))?;
        fs::create_dir_all(folder)?;
        Ok(folder)
    }

    /// An entry that is intact, and whose inputs `are_fresh` accepts.
    pub fn find(&self, key: u128, are_fresh: impl Fn(&[Input]) -> bool) -> Option<(Entry, Remarks)> {
        for folder in files::list(self.folder.as_ref()?) {
            if key_of(&folder) == Some(key)
                && let Some((entry, manifest)) = Entry::open(folder)
                && are_fresh(&manifest.inputs)
                && entry.is_intact(&manifest)
            {
                return Some((entry, manifest.remarks));
            }
        }
        None
    }

    /// A new entry in place of any with this key; or else a temporary one, with a warning.
    pub fn create(&self, key: u128, notes: &Notes) -> Result<Entry> {
        self.try_create(key).or_else(|error| {
            let folder = self.folder.as_deref().map_or("your cache folder".into(), text::path);
            notes.warn(format!(
                "cannot cache builds in {folder}: {error}; set HARNESS_CACHE_DIR to a writable folder"
            ));
            Entry::temporary()
        })
    }

    pub fn try_create(&self, key: u128) -> io::Result<Entry> {
        let shelf = self.folder()?;
        // Otherwise a sweep could take a new entry before it is locked.
        let turn = File::create(shelf.join("lock"))?;
        turn.lock()?;
        self.make_room(shelf, key);
        let prefix = format!("{key:032x}.");
        Entry::create(tempfile::Builder::new().prefix(&prefix).tempdir_in(shelf)?.keep())
    }

    /// Makes room for a new entry with this key.
    fn make_room(&self, shelf: &Path, key: u128) {
        let mut folders = files::list(shelf);
        // Anything with another kind of name is not ours to touch.
        folders.retain(|folder| key_of(folder).is_some());
        let outdated: Vec<PathBuf> = folders.extract_if(.., |folder| key_of(folder) == Some(key)).collect();
        let replaces_one = outdated.iter().any(|folder| entry::is_published(folder));
        for folder in outdated {
            entry::retire(&folder);
        }
        // So most saves need not weigh the whole shelf.
        if !replaces_one {
            self.sweep(folders);
        }
    }

    /// Removes what is unfinished, and what has gone unused for longest.
    fn sweep(&self, mut folders: Vec<PathBuf>) {
        folders.sort_by_cached_key(|folder| Reverse(entry::last_use(folder)));
        let mut count = 0;
        let mut size = 0;
        for folder in folders {
            let is_finished = entry::is_published(&folder);
            if is_finished {
                count += 1;
                size += files::walk(&folder, &[]).map(|path| files::size(&path).0).sum::<u64>();
            }
            if !is_finished || count >= self.most_entries || size >= self.largest.0 {
                entry::retire(&folder);
            }
        }
    }
}

fn key_of(folder: &Path) -> Option<u128> {
    let (key, _) = files::name(folder).split_once('.')?;
    if key.len() != 32 {
        return None;
    }
    u128::from_str_radix(key, 16).ok()
}
