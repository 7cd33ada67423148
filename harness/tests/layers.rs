//! The folders of the source import only downwards. `harness/docs/architecture.md` gives the reasons.

use std::fs;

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
