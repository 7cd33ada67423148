//! A compiler's own list of what it read, in Make's syntax.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, mem};

use super::cache::{Input, Subject};
use crate::base::files;

/// `folder` is where the compiler ran. Nothing if it wrote no list.
pub fn read(path: &Path, folder: &Path) -> Vec<Input> {
    let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    let mut paths = BTreeSet::new();
    let mut variables = Vec::new();
    for line in text.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
        // Only `rustc` lists these.
        if let Some(setting) = line.strip_prefix("# env-dep:") {
            let name = setting.split_once('=').map_or(setting, |(name, _)| name);
            variables.push(Subject::Variable(name.into()));
        } else if !line.starts_with('#') {
            paths.extend(
                prerequisites(line)
                    .iter()
                    .map(|file| files::normalize(&folder.join(file))),
            );
        }
    }
    paths
        .into_iter()
        .map(Subject::File)
        .chain(variables)
        .map(Input::of)
        .collect()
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
        let list = tempfile::NamedTempFile::new().unwrap();
        fs::write(&list, rules).unwrap();
        let read = read(list.path(), "".as_ref());
        let expected = ["C:\\x#$.h", "b.rs", "main.c", "my lib.h"].map(Path::new);
        assert_eq!(Vec::from_iter(read.iter().filter_map(Input::file)), expected);
    }
}
