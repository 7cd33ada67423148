//! File operations whose errors name the file.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Size, text};

/// How much to move at a time when there may be a lot.
pub const CHUNK: usize = 64 * 1024;

/// Parts of the paths under which systems and compilers keep their headers and libraries.
const SYSTEM_FOLDERS: [&str; 6] = [
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    ".sdk/",
];

pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce() -> String + 'a {
    move || format!("cannot {verb} {}", text::path(path))
}

/// Opening anything else, such as a named pipe, might wait for ever.
pub fn require_regular(path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).with_context(cannot("read", path))?;
    ensure!(!metadata.is_dir(), "{} is a folder, not a file", text::path(path));
    ensure!(metadata.is_file(), "{} is not a regular file", text::path(path));
    Ok(())
}

/// Reads a whole file, unless it is larger than any such file should be.
pub fn read(path: &Path, limit: Size) -> Result<Vec<u8>> {
    require_regular(path)?;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit.0 + 1).read_to_end(&mut bytes))
        .with_context(cannot("read", path))?;
    ensure!(
        bytes.len() as u64 <= limit.0,
        "{} is over the limit of {limit}",
        text::path(path)
    );
    Ok(bytes)
}

pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(cannot("write", path))
}

/// A file without a name that holds `content`, ready to be read.
pub fn temporary_copy(content: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut BufReader::with_capacity(CHUNK, content), &mut file)?;
    file.rewind()?;
    Ok(file)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(cannot("create", path))
}

pub fn write(path: &Path, content: impl Read) -> Result<()> {
    let mut content = BufReader::with_capacity(CHUNK, content);
    io::copy(&mut content, &mut create(path)?).with_context(cannot("write", path))?;
    Ok(())
}

/// A 128-bit digest, to tell contents apart without keeping them.
pub fn digest(mut content: impl Read) -> io::Result<u128> {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    io::copy(&mut content, &mut hasher)?;
    Ok(hasher.digest128())
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// Zero for a file that is not there.
pub fn size(path: &Path) -> Size {
    Size(fs::metadata(path).map_or(0, |file| file.len()))
}

/// The visible files under a folder, leaving out the folders that `skip` names.
pub fn walk(folder: &Path, skip: &[&str]) -> impl Iterator<Item = PathBuf> {
    let is_wanted =
        move |entry: &DirEntry| entry.depth() == 0 || !(is_hidden(entry.path()) || skip.contains(&name(entry.path())));
    let entries = WalkDir::new(openable(folder))
        .follow_links(true)
        .into_iter()
        .filter_entry(is_wanted);
    entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(DirEntry::into_path)
}

/// The empty path joins like the working folder, but does not open like it.
pub fn openable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The entries of a folder that are not hidden, in order; none if it cannot be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(openable(folder)) else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| folder.join(entry.file_name())).collect();
    paths.retain(|path| !is_hidden(path));
    paths.sort();
    paths
}

/// Shortens `cases/../main.rs` to `main.rs`, unless a link makes those differ.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => {
                tidy.pop();
            }
            _ => tidy.push(component),
        }
    }
    tidy
}

/// A leading `~` is the home folder, as in a shell.
pub fn with_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// The folder that a variable names, else the harness's own in one of the user's. None if there is no home folder.
pub fn own_folder(variable: &str, users: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    match std::env::var_os(variable) {
        Some(chosen) if !chosen.is_empty() => Some(chosen.into()),
        _ => Some(users()?.join(env!("CARGO_PKG_NAME"))),
    }
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(openable(path)).with_context(cannot("find", path))?;
    Ok(tidy(&absolute))
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    match (fs::canonicalize(openable(a)), fs::canonicalize(openable(b))) {
        (Ok(a), Ok(b)) => a == b,
        _ => false,
    }
}

/// The way from `top` down to a path under it, however the two are spelled.
pub fn path_below(top: &Path, path: &Path) -> Option<PathBuf> {
    let real = |path| fs::canonicalize(openable(path)).ok();
    real(path)?.strip_prefix(real(top)?).ok().map(PathBuf::from)
}

pub fn is_system(path: &Path) -> bool {
    let path = path.to_string_lossy().replace('\\', "/");
    SYSTEM_FOLDERS.iter().any(|folder| path.contains(folder))
}

/// A relative path as text, the same on every system.
pub fn slashed(path: &Path) -> String {
    let parts: Vec<String> = path
        .iter()
        .map(|part| text::lossless(part.as_encoded_bytes()))
        .collect();
    parts.join("/")
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
