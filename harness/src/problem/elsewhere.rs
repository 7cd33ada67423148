//! Cases outside `cases/`, where other tools and habits put them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::{Notes, files, text};
use crate::cases::{Case, Cases, Decoding};
use crate::process;

/// `oj` saves its cases in the first.
const FOLDERS: [&str; 3] = ["test", "tests", "data"];

/// The folders under `home` in which cases may turn up.
pub fn folders(home: &Path) -> [PathBuf; 3] {
    FOLDERS.map(|name| home.join(name))
}

/// The first cases that there are: in a usual folder of one of `homes`, else loose in one.
pub fn find(homes: &[PathBuf], decoding: Decoding, notes: &Notes) -> Result<Option<Cases>> {
    for folder in homes
        .iter()
        .flat_map(|home| folders(home))
        .filter(|folder| folder.is_dir())
    {
        let its_notes = Notes::default();
        let cases = Cases::find(&folder, decoding, &its_notes)?;
        // A folder without cases has some other purpose, and nothing in it deserves a warning.
        if !cases.list.is_empty() {
            notes.take_over(its_notes);
            return Ok(Some(cases));
        }
    }
    for home in homes {
        let loose = Cases::find_loose(home, decoding)?;
        if !loose.list.is_empty() {
            return Ok(Some(loose));
        }
    }
    Ok(None)
}

/// Warns if cases that were judged before `cases/` had any are now left out.
pub fn warn_if_left_out(homes: &[PathBuf], judged: &Cases, decoding: Decoding, notes: &Notes) {
    let Ok(Some(others)) = find(homes, decoding, &Notes::default()) else {
        return;
    };
    let digest = |case: &Case| case.input.digest().ok();
    let known: HashSet<u128> = judged.list.iter().filter_map(digest).collect();
    let is_left_out = |case: &Case| digest(case).is_some_and(|digest| !known.contains(&digest));
    if others.list.iter().any(is_left_out) && !files::is_same(&others.folder, &judged.folder) {
        let folder = text::path(&others.folder);
        notes.warn(format!(
            "the cases in {folder} are not judged, since {} has its own; add them with `harness import {}`",
            text::path(&judged.folder),
            process::quote(&folder)
        ));
    }
}
