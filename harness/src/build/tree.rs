//! A program's files in memory, on their way to a copy in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Builder;
use super::cache::{
    Cache, {self},
};
use super::entry::{Entry, Remarks};
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::package::kattis::Constants;

const MOST_FILES: usize = 2000;
const LARGEST: Size = Size::mib(256);

/// Those of the package, if it has any and the program is one of its own.
pub fn constants_for<'a>(program: &Path, builder: &Builder<'a>) -> Option<&'a Constants> {
    let package = builder.package.filter(|package| !package.constants.0.is_empty())?;
    let root = fs::canonicalize(files::openable(&package.root)).ok()?;
    let is_inside = fs::canonicalize(program).ok()?.starts_with(root);
    is_inside.then_some(&package.constants)
}

pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = files::walk(folder, &[]).take(MOST_FILES + 1).collect();
    ensure!(
        paths.len() <= MOST_FILES,
        "{} has over {MOST_FILES} files, too many for one program",
        text::path(folder)
    );
    paths.sort();
    Ok(paths)
}

/// The contents of files, by their relative paths.
#[derive(Hash)]
pub struct Tree(Vec<(PathBuf, Vec<u8>)>);

impl Tree {
    pub fn of_one(name: &Path, content: Vec<u8>) -> Self {
        Self(vec![(name.into(), content)])
    }

    /// A folder's files, or one file.
    pub fn read(path: &Path) -> Result<Self> {
        let (root, paths) = if path.is_dir() {
            (path, list(path)?)
        } else {
            (files::folder_of(path), vec![path.into()])
        };
        let size: u64 = paths.iter().map(|path| files::size(path).0).sum();
        ensure!(size <= LARGEST.0, "{} is over the limit of {LARGEST}", text::path(path));
        let mut tree = Vec::new();
        for path in paths {
            tree.push((path.strip_prefix(root)?.into(), files::read(&path, LARGEST)?));
        }
        Ok(Self(tree))
    }

    /// Says whether anything changed.
    pub fn fill_in(&mut self, constants: &Constants) -> Result<bool> {
        let mut has_changed = false;
        for (name, content) in &mut self.0 {
            if let Ok(text) = str::from_utf8(content)
                && constants.0.keys().any(|constant| text.contains(constant))
            {
                *content = constants.fill(text).with_context(cannot("build", name))?.into();
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// `role` keeps apart entries that start from the same files.
    pub fn key(&self, role: &str) -> u128 {
        cache::key((role, self))
    }

    pub fn write_into(&self, folder: &Path) -> Result<()> {
        for (name, content) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(files::folder_of(&path)).with_context(cannot("write", &path))?;
            files::write(&path, content.as_slice())?;
        }
        Ok(())
    }

    /// The same files get the same entry.
    pub fn stage(&self, builder: &Builder) -> Result<Entry> {
        let cache = Cache::of_builds();
        let key = self.key("sources");
        if let Some((entry, _)) = cache.find(key, |_| true) {
            return Ok(entry);
        }
        let mut entry = cache.create(key, builder.notes)?;
        self.write_into(&entry.products())?;
        entry.publish(Vec::new(), &Remarks::default());
        Ok(entry)
    }
}
