//! What a build has read, so that a change to any of it rebuilds.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::depfile::Depfile;
use super::recipe::Recipe;
use super::toolchain::Toolchain;
use crate::base::files;
use crate::language::Language;
use crate::process::{Stamp, Watchlist};
use crate::source::{Bundler, SYSTEM_FOLDERS};

/// Around a source in a folder with more files than this, such as `~`, nothing is cached.
const MOST_NEIGHBOURS: usize = 2000;
const NOT_SOURCES: [&str; 4] = ["cases", "target", "node_modules", "__pycache__"];
const BINARIES: [&str; 8] = ["gch", "pch", "a", "so", "dylib", "lib", "rlib", "jar"];
/// Ways to take in a file or a variable that the bundler does not follow.
const EMBEDDING: [&str; 5] = ["include!", "include_str!", "include_bytes!", "env!", "go:embed"];
/// File times lag a little behind the clock.
const CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// A digest of a file, or its absence.
    Content(PathBuf, Option<u128>),
    /// A system header, a library or a precompiled header: too many or too large to read each time.
    Stamped(PathBuf, Option<Stamp>),
    Variable(String, Option<String>),
}

impl Input {
    pub fn file(path: &Path) -> Self {
        if SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) || is_binary(path) {
            Self::Stamped(path.into(), Stamp::of(path))
        } else if path.is_file() {
            Self::Content(path.into(), File::open(path).and_then(files::digest).ok())
        } else {
            Self::Content(path.into(), None)
        }
    }

    fn variable(name: &str) -> Self {
        Self::Variable(name.into(), env::var(name).ok())
    }

    pub fn is_current(&self) -> bool {
        match self {
            Self::Content(path, _) | Self::Stamped(path, _) => *self == Self::file(path),
            Self::Variable(name, _) => *self == Self::variable(name),
        }
    }
}

/// Whether a survey has found all that a build reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// The rest is in the compiler's list.
    WithDepfile,
    /// Nothing would report the rest, so the build is not cached.
    Partial,
}

/// The inputs that can be known before the compiler runs.
pub struct Inputs<'a> {
    known: Vec<Input>,
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    /// The main source, then the user's files that it takes in or may import.
    local_sources: Vec<PathBuf>,
    coverage: Coverage,
    surveyed_at: SystemTime,
    watchlist: &'a Watchlist,
}

impl<'a> Inputs<'a> {
    pub fn survey(recipe: &Recipe, toolchain: Toolchain, watchlist: &'a Watchlist) -> Self {
        let sources = &recipe.sources;
        let named = recipe.files_named();
        let mut coverage = toolchain.coverage(&named);

        let mut bundler = Bundler::new(recipe.include_path());
        for source in sources.all() {
            let bundled = bundler.bundle(source, recipe.language.definition.syntax);
            if coverage == Coverage::Whole && !bundled.is_ok_and(|code| !embeds(&code)) {
                coverage = Coverage::WithDepfile;
            }
        }
        let mut taken_in = bundler.consulted;
        if !toolchain.lists_its_inputs() {
            watchlist.add(sources.folder());
            let neighbours = Neighbours::of(sources.folder(), recipe.language);
            if !neighbours.are_all {
                coverage = Coverage::Partial;
            }
            taken_in.extend(neighbours.files);
        }

        let mut local_sources: Vec<PathBuf> = sources.all().cloned().collect();
        for path in &taken_in {
            if path.is_file() && !is_binary(path) && !local_sources.contains(path) {
                local_sources.push(path.clone());
            }
        }
        let paths: BTreeSet<&PathBuf> = sources.all().chain(&named).chain(&taken_in).collect();
        for path in &paths {
            watchlist.add(path);
        }
        Self {
            stamps: paths.iter().map(|&path| (path.clone(), Stamp::of(path))).collect(),
            known: paths.iter().map(|path| Input::file(path)).collect(),
            local_sources,
            coverage,
            surveyed_at: SystemTime::now(),
            watchlist,
        }
    }

    pub fn local_sources(&self) -> Vec<PathBuf> {
        self.local_sources.clone()
    }

    /// Whether an earlier build read these very files, as they are now.
    pub fn match_those_of(&self, build: &[Input]) -> bool {
        if self.coverage == Coverage::Partial {
            return false;
        }
        let Some(reported) = build.strip_prefix(self.known.as_slice()) else {
            return false;
        };
        self.watch(reported);
        reported.iter().all(Input::is_current)
    }

    /// Adds what the compiler says that it read. None if the product may not match the result.
    pub fn confirm(&self, depfile: Option<Depfile>) -> Option<Vec<Input>> {
        if depfile.is_none() && self.coverage == Coverage::WithDepfile {
            return None;
        }
        let mut depfile = depfile.unwrap_or_default();
        depfile.files.retain(|path| !self.stamps.contains_key(path));
        let mut reported: Vec<Input> = depfile.files.iter().map(|path| Input::file(path)).collect();
        reported.extend(depfile.variables.iter().map(|name| Input::variable(name)));
        self.watch(&reported);

        let is_certain = self.coverage != Coverage::Partial
            && self.are_unchanged()
            && depfile.files.iter().all(|path| self.predates_the_build(path));
        is_certain.then(|| [self.known.clone(), reported].concat())
    }

    fn are_unchanged(&self) -> bool {
        let keep_their_stamps = self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        keep_their_stamps && self.known.iter().all(Input::is_current)
    }

    fn predates_the_build(&self, path: &Path) -> bool {
        let build = self.surveyed_at - CLOCK_LAG..=SystemTime::now();
        files::modified(path).is_some_and(|time| !build.contains(&time))
    }

    fn watch(&self, inputs: &[Input]) {
        for input in inputs {
            if let Input::Content(path, _) = input {
                self.watchlist.add(path);
            }
        }
    }
}

/// With no way to read a source's imports, any file of its language nearby may be one.
struct Neighbours {
    files: Vec<PathBuf>,
    /// False among too many files, and in a project, whose dependencies may be anywhere.
    are_all: bool,
}

impl Neighbours {
    fn of(folder: &Path, language: &Language) -> Self {
        let project_file = language.definition.project_file.as_ref();
        let project = project_file.and_then(|name| folder.ancestors().find(|above| above.join(name).is_file()));
        let mut nearby = files::walk(project.unwrap_or(folder), &NOT_SOURCES);
        let first = nearby.by_ref().take(MOST_NEIGHBOURS);
        Self {
            files: first.filter(|path| language.claims(path)).collect(),
            are_all: project.is_none() && nearby.next().is_none(),
        }
    }
}

fn is_binary(path: &Path) -> bool {
    BINARIES.contains(&files::extension(path))
}

fn embeds(code: &[u8]) -> bool {
    EMBEDDING
        .iter()
        .any(|mark| memmem::find(code, mark.as_bytes()).is_some())
}
