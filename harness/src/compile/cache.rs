//! The one store of all that is kept between runs: programs, precompiled headers, crates, what compilers said.
//!
//! An entry is a folder called `KEY.RANDOM`, which counts once its manifest is written. Several harnesses may share
//! the store, and any of them may be killed. So whoever uses an entry holds a shared lock on it, and only one that
//! nobody holds is removed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::hash::Hash;
use std::ops::{Bound, RangeBounds};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::base::{Notes, Size, files};
use crate::process::{self, Exit, Runner, Scratch, Stamp};

const MOST_ENTRIES: usize = 256;
const LARGEST: Size = Size::gib(2);
/// A larger input is known by its stamp, and not read.
const LARGEST_TO_READ: Size = Size::mib(4);
const LOCK: &str = "lock";
const MANIFEST: &str = "manifest.json";
const HEADER_EXTENSIONS: [&str; 8] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"];

/// What came of calling a compiler.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Compilation {
    pub reception: Reception,
    pub log: String,
    pub advice: Vec<String>,
    /// What the compiler says that it read. It is empty if the compiler does not say.
    pub read: Vec<Input>,
}

/// The later of these outranks the earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reception {
    #[default]
    Accepted,
    /// By the compiler.
    Rejected,
    /// By the judge's rules, which need no further explanation.
    Refused,
}

impl Compilation {
    pub fn new(reception: Reception, log: String) -> Self {
        Self {
            reception,
            log,
            ..Self::default()
        }
    }

    /// Of a compiler that ended in this way.
    pub fn of(exit: &Exit, log: String) -> Self {
        match exit {
            Exit::Status(0) => Self::new(Reception::Accepted, log),
            _ => Self::new(Reception::Rejected, log),
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.reception == Reception::Accepted
    }

    pub fn is_refused(&self) -> bool {
        self.reception == Reception::Refused
    }

    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.read.iter().filter_map(Input::file)
    }
}

/// Something that a build depends on, and a digest of what it was.
#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    pub subject: Subject,
    digest: u128,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub enum Subject {
    File(PathBuf),
    Variable(String),
    /// The names of those in a folder, since a new one may hide another.
    Headers(PathBuf),
    /// Whether there is such a file.
    Presence(PathBuf),
}

impl Input {
    pub fn of(subject: Subject) -> Self {
        let digest = match &subject {
            Subject::File(path) if files::is_system(path) || files::size(path) > LARGEST_TO_READ => {
                key(Stamp::of(path))
            }
            Subject::File(path) => key(files::read(path, LARGEST_TO_READ).ok()),
            Subject::Variable(name) => key(env::var_os(name)),
            Subject::Headers(folder) => {
                let mut names = files::list(folder);
                names.retain(|path| may_be_header(path));
                key(names)
            }
            Subject::Presence(path) => key(path.is_file()),
        };
        Self { subject, digest }
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.subject {
            Subject::File(path) => Some(path),
            _ => None,
        }
    }

    fn is_current(&self) -> bool {
        Self::of(self.subject.clone()).digest == self.digest
    }
}

/// A folder or a standard header has no extension, but nor has a program that the user built by hand.
fn may_be_header(path: &Path) -> bool {
    match files::extension(path) {
        "" => !process::is_executable(path),
        extension => HEADER_EXTENSIONS.contains(&extension),
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    compilation: Compilation,
    /// The inputs that were known before the compiler ran.
    known: Vec<Input>,
    /// A digest of their stamps.
    products: u128,
}

pub struct Entry {
    folder: PathBuf,
    pub compilation: Compilation,
    is_published: bool,
    lock: File,
    /// Holds the folder, where the cache cannot be written.
    scratch: Option<Scratch>,
}

/// Stands for a value in the names of the cache's files.
pub fn key(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// An entry that is intact, and whose inputs are as they were.
pub fn find(key: u128) -> Option<Entry> {
    let mut candidates = entries(&store().ok()?);
    candidates.retain(|folder| key_of(folder) == Some(key));
    candidates.into_iter().find_map(Entry::open)
}

/// A new entry in place of any with this key; or else a temporary one, with a warning.
pub fn create(key: u128, notes: &Notes) -> Result<Entry> {
    create_in_store(key).or_else(|error| {
        notes.warn(format!(
            "cannot cache builds: {error:#}; set HARNESS_CACHE_DIR to a writable folder"
        ));
        let scratch = Scratch::new()?;
        let mut entry = Entry::create(scratch.path().into())?;
        entry.scratch = Some(scratch);
        Ok(entry)
    })
}

/// Waits until no other harness is at the work of this name, which is then ours until the result is dropped.
pub fn take_turn(work: &str, runner: &Runner) -> Result<Option<File>> {
    let Ok(turn) = turn_file(work) else {
        return Ok(None);
    };
    while let Err(TryLockError::WouldBlock) = turn.try_lock() {
        ensure!(!runner.is_cancelled(), "cancelled");
        thread::sleep(Duration::from_millis(20));
    }
    Ok(Some(turn))
}

/// Whoever has locked it has the turn.
pub fn turn_file(work: &str) -> Result<File> {
    Ok(fs_err::File::create(store()?.join(work))?.into())
}

impl Entry {
    fn create(folder: PathBuf) -> Result<Self> {
        let lock = File::create_new(folder.join(LOCK))?;
        lock.lock_shared()?;
        let entry = Self {
            folder,
            compilation: Compilation::default(),
            is_published: false,
            lock,
            scratch: None,
        };
        fs_err::create_dir_all(entry.products())?;
        fs_err::create_dir_all(entry.workshop())?;
        Ok(entry)
    }

    fn open(folder: PathBuf) -> Option<Self> {
        let path = folder.join(LOCK);
        let lock = File::options()
            .read(true)
            .write(true)
            .open(&path)
            .or_else(|_| File::open(&path))
            .ok()?;
        lock.try_lock_shared().ok()?;
        let manifest: Manifest = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        let entry = Self {
            folder,
            compilation: manifest.compilation,
            is_published: true,
            lock,
            scratch: None,
        };
        let mut inputs = manifest.known.iter().chain(&entry.compilation.read);
        if !inputs.all(Input::is_current) || entry.stamp_products() != manifest.products {
            return None;
        }
        // The lock's date is that of the last use.
        let _ = entry.lock.set_modified(SystemTime::now());
        Some(entry)
    }

    /// What is here never changes once the entry is published.
    pub fn products(&self) -> PathBuf {
        self.folder.join("out")
    }

    /// For files that are no products.
    pub fn workshop(&self) -> PathBuf {
        self.folder.join("work")
    }

    /// Offers it to later runs, unless an input was saved while it was made. If that fails, they make it again.
    pub fn publish(&mut self, known: Vec<Input>) {
        let Some(started) = files::modified(&self.folder.join(LOCK)) else {
            return;
        };
        let meanwhile = (Bound::Excluded(started), Bound::Included(SystemTime::now()));
        let is_settled = |path: &Path| files::modified(path).is_some_and(|time| !meanwhile.contains(&time));
        if self.scratch.is_some()
            || !known.iter().all(Input::is_current)
            || !self.compilation.files_read().all(is_settled)
        {
            return;
        }
        let manifest = Manifest {
            compilation: self.compilation.clone(),
            known,
            products: self.stamp_products(),
        };
        // Half a manifest does not parse, so it needs no rename.
        self.is_published =
            serde_json::to_vec(&manifest).is_ok_and(|json| fs::write(self.folder.join(MANIFEST), json).is_ok());
    }

    fn stamp_products(&self) -> u128 {
        let products = self.products();
        let stamps = files::walk(&products, &[]).map(|path| (path.clone(), Stamp::of(&path)));
        key(stamps.collect::<BTreeMap<_, _>>())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if !self.is_published {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// Makes the folder if need be.
pub fn store() -> Result<PathBuf> {
    let root = files::app_folder("HARNESS_CACHE_DIR", dirs::cache_dir).context("there is no home folder")?;
    let store = files::absolute(&root)?.join("builds");
    fs_err::create_dir_all(&store)?;
    Ok(store)
}

/// Anything with another kind of name is not ours to touch.
fn entries(store: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(store).into_iter().flatten().flatten();
    listed
        .map(|entry| entry.path())
        .filter(|path| key_of(path).is_some())
        .collect()
}

fn key_of(folder: &Path) -> Option<u128> {
    let (key, _) = files::name(folder).split_once('.')?;
    if key.len() != 32 {
        return None;
    }
    u128::from_str_radix(key, 16).ok()
}

fn create_in_store(key: u128) -> Result<Entry> {
    let store = store()?;
    // Otherwise a sweep could take a new entry before it is locked.
    let turn = fs_err::File::create(store.join(LOCK))?;
    turn.lock()?;
    let (outdated, others): (Vec<_>, Vec<_>) = entries(&store).into_iter().partition(|it| key_of(it) == Some(key));
    // Most saves replace an entry, and need not weigh the others.
    if outdated.is_empty() {
        sweep(others);
    }
    outdated.iter().for_each(|folder| retire(folder));
    Entry::create(
        tempfile::Builder::new()
            .prefix(&format!("{key:032x}."))
            .tempdir_in(&store)?
            .keep(),
    )
}

/// Removes what was left unfinished, and what has gone unused for longest.
fn sweep(mut folders: Vec<PathBuf>) {
    folders.sort_by_cached_key(|folder| Reverse(files::modified(&folder.join(LOCK))));
    let mut size = 0;
    for (newer, folder) in folders.iter().enumerate() {
        size += files::walk(folder, &[]).map(|path| files::size(&path).0).sum::<u64>();
        if newer + 1 >= MOST_ENTRIES || size >= LARGEST.0 || !folder.join(MANIFEST).exists() {
            remove_unless_held(folder);
        }
    }
}

/// Withdraws an entry from later runs.
fn retire(folder: &Path) {
    let _ = fs::remove_file(folder.join(MANIFEST));
    remove_unless_held(folder);
}

fn remove_unless_held(folder: &Path) {
    let lock = File::open(folder.join(LOCK));
    if !lock.as_ref().is_ok_and(|lock| lock.try_lock().is_err()) {
        let _ = fs::remove_dir_all(folder);
    }
}
