//! Metadata that lies near the cases and is not read.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::{Notes, files, text};
use crate::cases::Cases;
use crate::process;

/// Each file's name, and why it is not read.
const FILES: [(&str, &str); 10] = [
    ("config.yaml", "it is Hydro's"),
    ("config.yml", "it is Luogu's"),
    ("data.yml", "it is SYZOJ's"),
    ("init.yml", "it is DMOJ's"),
    ("problem.conf", "it is UOJ's"),
    ("problem.cfg", "it is ejudge's"),
    ("valuer.cfg", "it is ejudge's"),
    ("task.yaml", "it is CMS's"),
    ("problem.yaml", "it has no data/ beside it, as Kattis's has"),
    ("problem.xml", "it is not Polygon's"),
];

/// For cases that are in no package.
pub fn mention_unread_metadata(cases: &Cases, notes: &Notes) {
    let above = files::tidy(&cases.folder.join(".."));
    for (name, reason) in FILES {
        let mut places = vec![cases.folder.join(name)];
        // Many tools have a `config` file, so only one among the cases is a judge's.
        if !name.starts_with("config.") {
            places.push(above.join(name));
        }
        if let Some(file) = places.iter().find(|file| file.is_file()) {
            let file = text::path(file);
            notes.advise(format!(
                "{file} is not read, since {reason}; give its limits and checker in problem.toml"
            ));
        }
    }
    if let Some(package) = package_among(cases) {
        let folder = text::path(package);
        notes.advise(format!(
            "{folder} is a package, whose metadata is read only with --cases {}",
            process::quote(&folder)
        ));
    }
}

fn package_among(cases: &Cases) -> Option<&Path> {
    let mut folders = BTreeSet::new();
    for case in &cases.list {
        let above = case.input.path.ancestors().skip(1);
        folders.extend(above.take_while(|folder| folder.starts_with(&cases.folder) && *folder != cases.folder));
    }
    folders.into_iter().find(|folder| super::is_root(folder))
}
