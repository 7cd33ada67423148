//! Reads a compiler's own list of what it read, which is in Make's syntax.

use std::path::Path;
use std::{fs, mem};

use super::dependencies::Dependencies;

/// `folder` is where the compiler ran.
pub fn read(path: &Path, folder: &Path) -> Dependencies {
    parse(&String::from_utf8_lossy(&fs::read(path).unwrap_or_default()), folder)
}

pub fn parse(rules: &str, folder: &Path) -> Dependencies {
    let mut dependencies = Dependencies::default();
    for line in rules.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
        // Only rustc lists variables.
        if let Some(setting) = line.strip_prefix("# env-dep:") {
            let name = setting.split_once('=').map_or(setting, |(name, _)| name);
            dependencies.variables.push(name.into());
        } else if !line.starts_with('#') {
            let names = prerequisites(line);
            dependencies.sources.extend(names.iter().map(|name| folder.join(name)));
        }
    }
    dependencies.is_incomplete = dependencies.sources.is_empty();
    dependencies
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
        let expected = ["main.c", "my lib.h", "C:\\x#$.h", "b.rs"].map(Path::new);
        assert_eq!(parse(rules, "".as_ref()).sources, expected);
    }
}
