//! What a build has read, so that a change to any of it rebuilds.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, mem};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};
use crate::language::Language;
use crate::source::{Bundler, Syntax};
use crate::watchlist::Watchlist;

/// Around a source in a folder with more files than this, such as `~`, nothing is cached.
const MOST_NEIGHBOURS: usize = 2000;
const NOT_SOURCES: [&str; 4] = ["cases", "target", "node_modules", "__pycache__"];
const C_SOURCES: [&str; 6] = ["c", "C", "cc", "cpp", "cxx", "c++"];
/// Ways to take in a file or a variable that the bundler does not follow.
const EMBEDDING: [&str; 6] = ["include!", "include_str!", "include_bytes!", "env!", "#embed", "go:embed"];

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// A digest of a file, or its absence.
    Content(PathBuf, Option<u128>),
    /// One of the hundreds of system headers, which only an upgrade changes.
    Stamped(PathBuf, Option<Stamp>),
    Variable(String, Option<String>),
}

impl Input {
    fn file(path: PathBuf) -> Self {
        if path.starts_with("/usr/include") || path.starts_with("/usr/lib") {
            let stamp = files::stamp(&path);
            return Self::Stamped(path, stamp);
        }
        let digest = path.is_file().then(|| File::open(&path).and_then(files::digest).ok()).flatten();
        Self::Content(path, digest)
    }

    fn variable(name: &str) -> Self {
        Self::Variable(name.into(), env::var(name).ok())
    }

    fn is_current(&self) -> bool {
        *self
            == match self {
                Self::Content(path, _) | Self::Stamped(path, _) => Self::file(path.clone()),
                Self::Variable(name, _) => Self::variable(name),
            }
    }
}

/// The inputs that can be known before the compiler runs.
pub struct Inputs<'a> {
    folder: &'a Path,
    known: Vec<Input>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// False if there may be others that nothing would report.
    is_complete: bool,
    /// Whether there may be others that only the compiler can report.
    needs_report: bool,
    taken: SystemTime,
    watchlist: &'a Watchlist,
}

impl<'a> Inputs<'a> {
    pub fn survey(source: &'a Path, language: &Language, here: &Path, watchlist: &'a Watchlist) -> Self {
        let (folder, definition) = (files::folder_of(source), &language.definition);
        let (include_folders, named) = (language.include_folders(here, source), language.files_named(here, source));
        // Given several sources, a C compiler reports only what the last one read.
        let mut is_complete = !named.iter().any(|path| C_SOURCES.contains(&files::extension(path)));
        let mut bundler = Bundler::new(include_folders.clone());
        let reads_unseen = |code: Vec<u8>| EMBEDDING.iter().any(|mark| memmem::find(&code, mark.as_bytes()).is_some());
        let needs_report =
            bundler.bundle(source, definition.syntax).map_or(true, reads_unseen) || !include_folders.is_empty();

        let mut paths: BTreeSet<PathBuf> = [source.into()].into_iter().chain(named).chain(bundler.consulted).collect();
        if !matches!(definition.syntax, Some(Syntax::Rust | Syntax::C)) {
            // With no way to read its imports, any file of the language nearby may be one.
            let project =
                definition.project_file.as_ref().and_then(|name| folder.ancestors().find(|it| it.join(name).is_file()));
            let mut nearby = files::walk(project.unwrap_or(folder), &NOT_SOURCES);
            paths.extend(nearby.by_ref().take(MOST_NEIGHBOURS).filter(|path| language.claims(path)));
            is_complete &= project.is_none() && nearby.next().is_none();
        }
        paths.iter().for_each(|path| watchlist.add(path));
        let stamps = paths.iter().map(|path| (path.clone(), files::stamp(path))).collect();
        let known = paths.into_iter().map(Input::file).collect();
        Self { folder, known, stamps, is_complete, needs_report, taken: SystemTime::now(), watchlist }
    }

    pub fn match_those_of(&self, build: &[Input]) -> bool {
        let Some(reported) = build.strip_prefix(&self.known[..]).filter(|_| self.is_complete) else { return false };
        self.watch(reported);
        reported.iter().all(Input::is_current)
    }

    /// Adds what the compiler says that it read. None if the product may not match the result.
    pub fn confirm(mut self, depfile: &Path) -> Option<Vec<Input>> {
        let rules = fs::read(depfile).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default();
        let mut paths: BTreeSet<PathBuf> =
            prerequisites(&rules).iter().map(|path| files::tidy(&self.folder.join(path))).collect();
        self.stamps.iter().for_each(|(known, _)| _ = paths.remove(known));
        let variables = rules.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
        let reported: Vec<Input> =
            paths.iter().cloned().map(Input::file).chain(variables.map(Input::variable)).collect();
        self.watch(&reported);

        // File times lag a little behind the clock.
        let meanwhile = self.taken - Duration::from_millis(20)..=SystemTime::now();
        let was_still = self.stamps.iter().all(|(path, stamp)| files::stamp(path) == *stamp)
            && self.known.iter().all(Input::is_current)
            && paths.iter().all(|path| files::stamp(path).is_some_and(|stamp| !meanwhile.contains(&stamp.modified)));
        self.known.extend(reported);
        (self.is_complete && was_still && !(self.needs_report && rules.is_empty())).then_some(self.known)
    }

    fn watch(&self, inputs: &[Input]) {
        for input in inputs {
            if let Input::Content(path, _) = input {
                self.watchlist.add(path);
            }
        }
    }
}

/// The files that rules in Make's syntax depend on.
fn prerequisites(rules: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    for line in rules.lines().filter(|line| !line.starts_with('#')) {
        let mut chars = line.trim_end_matches('\\').chars().chain([' ']).peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => word.push(chars.next_if(|next| " #".contains(*next)).unwrap_or(c)),
                '$' => word.push(chars.next_if_eq(&'$').unwrap_or(c)),
                ' ' if word.ends_with(':') => word.clear(),
                ' ' => words.push(mem::take(&mut word)),
                _ => word.push(c),
            }
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn make_rules_are_read() {
        let rules = "C:\\out\\a\\ b.exe: main.c my\\ lib.h \\\r\n C:\\x\\#$$.h\n\nmain.c:\n# env-dep:A=b c\n";
        assert_eq!(super::prerequisites(rules), ["main.c", "my lib.h", "C:\\x#$.h"]);
    }
}
