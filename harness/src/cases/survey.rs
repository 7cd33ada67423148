//! Lists the files under a cases folder, and sorts them into cases.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use super::layout::{Layout, is_packed, plain};
use crate::base::{files, text};

/// `keep` gets each file's path below the folder. A folder that does not exist has no files.
pub fn survey(folder: &Path, keep: impl Fn(&Path) -> bool) -> Result<Layout> {
    let folder = files::openable(folder);
    if folder.symlink_metadata().is_err() {
        return Ok(Layout::default());
    }
    let advice = if is_packed(folder) { "\nunpack it first" } else { "" };
    ensure!(folder.is_dir(), "{} is not a folder{advice}", text::path(folder));
    let is_hidden = |path: &Path| path != folder && (files::is_hidden(path) || path.ends_with("__MACOSX"));
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| !is_hidden(entry.path()));

    let mut paths = Vec::new();
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let is_unwanted = path != folder && !keep(path.strip_prefix(folder)?);
                // Emacs locks a file with a hidden link that leads nowhere.
                if is_hidden(path) || is_unwanted {
                    continue;
                }
                return Err(explain(&error, path));
            }
        };
        let path = entry.path().strip_prefix(folder)?;
        if entry.file_type().is_dir() || !keep(path) {
            continue;
        }
        if entry.file_type().is_file() {
            paths.push(path.to_owned());
        } else if plain::role(path).is_some() {
            files::require_regular(entry.path())?;
        }
    }
    Ok(Layout::of(paths))
}

fn explain(error: &walkdir::Error, path: &Path) -> anyhow::Error {
    let mut cause = error.io_error().map(ToString::to_string).unwrap_or_default();
    if let Some(ancestor) = error.loop_ancestor() {
        cause = format!("it is a link that loops back to {}", text::path(ancestor));
    } else if path.is_symlink() {
        cause = format!("it is a broken link: {cause}");
    }
    anyhow!("cannot read {}: {cause}", text::path(path))
}
