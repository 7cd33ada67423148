//! The folders of the source import only downwards. `harness/docs/architecture.md` gives the reasons.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::ROOT;

/// Each folder, and those that it may import.
const MAY_IMPORT: [(&str, &str); 13] = [
    (
        "commands",
        "import stress report verdict compile problem settings shape source process check base",
    ),
    ("import", "problem settings process base"),
    ("stress", "verdict compile problem settings shape process base"),
    ("report", "verdict compile problem settings process check base"),
    ("verdict", "compile problem settings shape process check base"),
    ("compile", "settings source process base"),
    ("problem", "settings source process check base"),
    ("settings", "shape source process check base"),
    ("shape", "base"),
    ("source", "base"),
    ("process", "base"),
    ("check", "base"),
    ("base", ""),
];

#[test]
fn each_folder_imports_only_what_it_may() {
    for (folder, allowed) in MAY_IMPORT {
        let entries = walkdir::WalkDir::new(format!("{ROOT}/harness/src/{folder}"))
            .into_iter()
            .map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let code = fs::read_to_string(file.path()).unwrap();
            for path in code.split("crate::").skip(1) {
                let path = path.split(';').next().unwrap();
                let first_names = match path.strip_prefix('{') {
                    Some(list) => list.trim_end_matches('}').split(", ").collect(),
                    None => Vec::from_iter(path.split("::").next()),
                };
                for (other, _) in MAY_IMPORT.iter().filter(|(other, _)| first_names.contains(other)) {
                    assert!(*other == folder || allowed.contains(other), "{file:?}: {path}");
                }
                assert!(folder != "verdict" || !path.contains("package"), "{file:?}: {path}");
            }
        }
    }
}

/// The file that a path such as `["compile", "cache", "Entry"]` leads to.
fn file_of(path: &[String]) -> Option<PathBuf> {
    (1..=path.len()).rev().find_map(|length| {
        let module = Path::new(ROOT).join("harness/src").join(path[..length].join("/"));
        [module.with_extension("rs"), module.join("mod.rs")]
            .into_iter()
            .find(|file| file.is_file())
    })
}

/// The files that the `use` lines of a file lead to.
fn imports_of(file: &Path) -> Vec<PathBuf> {
    let relative = file
        .strip_prefix(format!("{ROOT}/harness/src"))
        .unwrap()
        .with_extension("");
    let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
    let module: Vec<String> = names.filter(|name| name != "mod").collect();
    let code = fs::read_to_string(file).unwrap();
    let uses = regex_lite::Regex::new(r"(?m)^(?:pub\S* )?use ((?:crate|super|self)[\w:]*)(?:\{([^}]*)\})?").unwrap();
    let mut imports = Vec::new();
    for found in uses.captures_iter(&code) {
        for last in found.get(2).map_or("", |list| list.as_str()).split(',') {
            let mut path = module.clone();
            for name in found[1].split("::").chain([last.trim()]) {
                match name {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" | "" => {}
                    _ => path.push(name.into()),
                }
            }
            imports.extend(file_of(&path).filter(|other| other != file));
        }
    }
    imports
}

#[test]
fn files_do_not_import_each_other_in_a_circle() {
    // `process` is left out, because its modules for each system are mounted with `#[path]`.
    for folder in ["compile", "verdict", "source", "shape", "check"] {
        let entries = walkdir::WalkDir::new(format!("{ROOT}/harness/src/{folder}")).into_iter();
        let mut files: BTreeMap<PathBuf, Vec<PathBuf>> = entries
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.extension().is_some_and(|it| it == "rs"))
            .map(|path| (path.clone(), imports_of(&path)))
            .collect();
        assert!(files.values().flatten().any(|import| files.contains_key(import)));
        // Remove the files that import none of the remaining ones. Only a circle, and what imports it, is left.
        while let Some((leaf, _)) = files
            .iter()
            .find(|(_, imports)| !imports.iter().any(|it| files.contains_key(it)))
        {
            files.remove(&leaf.clone());
        }
        assert!(files.is_empty(), "{:#?}", files.keys());
    }
}
