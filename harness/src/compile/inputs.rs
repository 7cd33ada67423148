//! What a build depends on, and so when the cache may give it again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cache::{Compilation, Input, Subject};
use super::job::Job;
use super::{c, cache, tools};
use crate::base::files;
use crate::process::Invocation;
use crate::settings::language::MAX_FILES;
use crate::source::Syntax;

const NOT_SOURCES: [&str; 4] = ["cases", "target", "node_modules", "__pycache__"];

impl Job<'_> {
    pub fn has_own_list(&self) -> bool {
        matches!(self.language.syntax, Syntax::C | Syntax::Rust)
    }

    /// The files of its language that it may import, where no compiler lists them.
    pub fn neighbours(&self) -> Vec<PathBuf> {
        if self.has_own_list() {
            return Vec::new();
        }
        let nearby = self.files_nearby().take(MAX_FILES);
        nearby.filter(|path| self.language.has_extension_of(path)).collect()
    }

    fn project(&self) -> Option<&Path> {
        let name = self.language.project_file.as_ref()?;
        self.sources
            .folder()
            .ancestors()
            .find(|above| above.join(name).is_file())
    }

    fn files_nearby(&self) -> impl Iterator<Item = PathBuf> {
        files::walk(self.project().unwrap_or(self.sources.folder()), &NOT_SOURCES)
    }

    /// The files that a command names, as in `grader.c`, `@flags.txt` or `--extern=a=FILE`, and the libraries in its
    /// `-L` folders.
    pub fn files_named(&self, command: &Invocation) -> BTreeSet<PathBuf> {
        let folder = self.sources.folder();
        let mut paths: Vec<PathBuf> = command.args.iter().map(|arg| folder.join(arg)).collect();
        for arg in command.args.iter().filter_map(|arg| arg.to_str()) {
            paths.extend(
                arg.match_indices(['@', '=', ','])
                    .map(|(at, _)| folder.join(&arg[at + 1..])),
            );
        }
        for searched in tools::values_of("-L", &command.args) {
            let listed = files::list(&folder.join(searched)).into_iter();
            paths.extend(listed.filter(|path| files::name(path).starts_with("lib")));
        }
        paths
            .iter()
            .filter(|path| path.is_file())
            .map(|path| files::normalize(path))
            .collect()
    }

    /// What can be known before the compiler runs.
    pub fn known_inputs(&self, command: &Invocation) -> Vec<Input> {
        let mut paths = self.files_named(command);
        paths.extend(self.sources.all());
        paths.extend(self.neighbours());
        paths.iter().for_each(|path| self.builder.watchlist.add(path));
        let mut subjects: Vec<Subject> = paths.into_iter().map(Subject::File).collect();
        if self.language.syntax == Syntax::C {
            subjects.extend(c::searched_folders(self, command).into_iter().map(Subject::Headers));
        }
        subjects.into_iter().map(Input::of).collect()
    }

    /// If not, the build is not cached.
    pub fn knows_all_inputs(&self, compilation: &Compilation) -> bool {
        if self.has_own_list() {
            return !compilation.read.is_empty();
        }
        self.project().is_none() && self.files_nearby().nth(MAX_FILES).is_none()
    }

    /// Stands for all that decides the product, apart from what the inputs hold.
    pub fn key(&self, command: &Invocation, known: &[Input]) -> u128 {
        let subjects: Vec<&Subject> = known.iter().map(|input| &input.subject).collect();
        let for_judge = self
            .judge
            .map(|judge| format!("{judge:?} {:?} {}", self.options.purpose, self.is_approved));
        let Invocation { program, args, env, .. } = command;
        cache::key((
            env!("CARGO_PKG_VERSION"),
            self.identity,
            self.language.syntax,
            (program, args, env),
            subjects,
            for_judge,
        ))
    }

    /// The sources, then the other files of the user's that the compiler read.
    pub fn users_files(&self, compilation: &Compilation) -> Vec<PathBuf> {
        let mut paths = self.sources.all();
        let others: Vec<&Path> = compilation
            .files_read()
            .filter(|path| !files::is_system(path))
            .collect();
        for path in others {
            if !paths.iter().any(|known| known == path) {
                paths.push(path.into());
            }
        }
        paths
    }
}
