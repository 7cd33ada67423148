//! A compiler's own list of what it read, in Make's syntax.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, mem};

use crate::base::files;

#[derive(Default)]
pub struct Depfile {
    pub files: BTreeSet<PathBuf>,
    /// Environment variables, which only `rustc` lists.
    pub variables: Vec<String>,
}

impl Depfile {
    /// `folder` is where the compiler ran. None if it wrote no list.
    pub fn read(path: &Path, folder: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let mut depfile = Self::default();
        for line in logical_lines(&String::from_utf8_lossy(&bytes)) {
            if let Some(setting) = line.strip_prefix("# env-dep:") {
                let name = setting.split_once('=').map_or(setting, |(name, _)| name);
                depfile.variables.push(name.into());
            } else if !line.starts_with('#') {
                let paths = prerequisites(&line).into_iter().map(|file| folder.join(file));
                depfile.files.extend(paths.map(|path| files::tidy(&path)));
            }
        }
        Some(depfile)
    }
}

/// Joins each line that ends in a backslash with the next.
fn logical_lines(text: &str) -> Vec<String> {
    let joined = text.replace("\\\r\n", " ").replace("\\\n", " ");
    joined.lines().map(String::from).collect()
}

/// The files that a rule depends on. Its target is not split, as `rustc` leaves spaces in it unescaped.
fn prerequisites(rule: &str) -> Vec<String> {
    let (_, list) = rule.rsplit_once(": ").unwrap_or_default();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut chars = list.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.push(chars.next_if(|next| " #".contains(*next)).unwrap_or('\\')),
            '$' => word.push(chars.next_if_eq(&'$').unwrap_or('$')),
            ' ' => words.push(mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn make_rules_are_read() {
        let rules = "C:\\out\\a\\ b.exe: main.c my\\ lib.h \\\r\n C:\\x\\#$$.h\n\nmain.c:\n/a cache/x: b.rs\n";
        let files: Vec<String> = logical_lines(rules)
            .iter()
            .flat_map(|rule| prerequisites(rule))
            .collect();
        assert_eq!(files, ["main.c", "my lib.h", "C:\\x#$.h", "b.rs"]);
    }
}
