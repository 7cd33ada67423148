//! Tells the user about metadata that lies near the cases but has no effect on judging.

use std::path::Path;

use walkdir::WalkDir;

use crate::base::{Note, files, text};
use crate::process;

/// Each file name, and why the file is not read.
const UNREAD: [(&str, &str); 12] = [
    ("config.yaml", "it is Hydro's"),
    ("config.yml", "it is Luogu's"),
    ("data.yml", "it is SYZOJ's"),
    ("init.yml", "it is DMOJ's"),
    ("problem.conf", "it is UOJ's"),
    ("problem.cfg", "it is ejudge's"),
    ("valuer.cfg", "it is ejudge's"),
    ("task.yaml", "it is CMS's"),
    ("problem.json", "it is TPS's"),
    ("problem.yaml", "it has no data/ beside it"),
    ("domjudge-problem.ini", "it has no data/ beside it"),
    ("problem.xml", "it is not Polygon's"),
];

/// A download wraps a package in a few folders at most, as in `contest/problems/a`.
const MAX_PACKAGE_DEPTH: usize = 4;

/// Call this only for cases that are not in a package.
pub fn mention_unread_metadata(cases_folder: &Path) -> Vec<Note> {
    let mut notes = Vec::new();
    for (name, reason) in UNREAD {
        let mut file = cases_folder.join(name);
        // Many tools have a `config` file, so it counts only inside the cases folder.
        if !file.is_file() && !name.starts_with("config.") {
            file = files::normalize(&cases_folder.join("..").join(name));
        }
        if file.is_file() {
            notes.push(Note::advice(format!(
                "{} is not read, since {reason}; give its limits and checker in problem.toml",
                text::path(file)
            )));
        }
    }

    let walk = WalkDir::new(cases_folder).min_depth(1).max_depth(MAX_PACKAGE_DEPTH);
    let folders = walk.into_iter().filter_entry(|entry| !files::is_hidden(entry.path()));
    let folders = folders.flatten().filter(|entry| !entry.file_type().is_file());
    let paths = folders.map(|entry| files::normalize(entry.path()));
    if let Some(package) = paths.filter(|path| super::is_root(path)).min() {
        let package = text::path(package);
        notes.push(Note::advice(format!(
            "{package} is a package, whose metadata is read only with --cases {}",
            process::quote(&package)
        )));
    }
    notes
}
