//! Finds the solutions that `compare` takes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::sources::Source;
use super::{CASES, Problem, SOLUTION};
use crate::base::{Notes, files, text};
use crate::package::{Claim, Submission};

const MOST_SOURCES: usize = 1000;

/// Files that are found among solutions and are none, in any language.
const NO_PROGRAMS: [&str; 27] = [
    "", "a", "ans", "class", "desc", "exe", "h", "hh", "hpp", "html", "in", "jar", "jpg", "json", "lock", "md", "mod",
    "o", "out", "pdf", "png", "pyc", "svg", "tex", "toml", "txt", "yaml",
];

pub struct Solution {
    pub path: PathBuf,
    /// What its package says that it gets.
    pub claim: Option<Claim>,
    /// Whether its package says so.
    pub is_python_2: bool,
}

#[derive(Default)]
pub struct Solutions {
    pub list: Vec<Solution>,
    /// Files without a `main` that nothing takes in, and so may be solutions with a slip.
    pub without_main: Vec<PathBuf>,
    in_unknown_languages: Vec<PathBuf>,
}

impl Solutions {
    fn add(&mut self, path: &Path, submission: Option<&Submission>) {
        // A package may link one source into several folders, each with its own label.
        let is_same = if submission.is_some() {
            is_same_entry
        } else {
            files::is_same
        };
        if !self.list.iter().any(|known| is_same(&known.path, path)) {
            self.list.push(Solution {
                path: path.into(),
                claim: submission.map(|it| it.claim.clone()),
                is_python_2: submission.is_some_and(|it| it.is_python_2),
            });
        }
    }

    fn leave_out(&mut self, path: &Path) {
        let is_program = path.is_dir() || !NO_PROGRAMS.contains(&files::extension(path));
        if is_program && !self.in_unknown_languages.iter().any(|known| known == path) {
            self.in_unknown_languages.push(path.into());
        }
    }

    fn mention_unknown_languages(&self, notes: &Notes) {
        const NAMED: usize = 5;
        let paths = &self.in_unknown_languages;
        if paths.is_empty() {
            return;
        }
        let mut names: Vec<String> = paths
            .iter()
            .take(NAMED)
            .map(|path| text::escape(files::name(path)))
            .collect();
        if paths.len() > NAMED {
            names.push("…".into());
        }
        let languages = if paths.len() == 1 {
            "an unknown language"
        } else {
            "unknown languages"
        };
        notes.advise(format!(
            "left out {} in {languages}: {}",
            text::count(paths.len(), "file"),
            names.join(", ")
        ));
    }
}

impl Problem {
    /// Files as they are, and for a folder the solutions in it.
    pub fn solutions(&self, paths: &[PathBuf], notes: &Notes) -> Result<Solutions> {
        let mut solutions = Solutions::default();
        if paths.is_empty() {
            self.add_folder(&self.usual_folder(), &mut solutions)?;
        }
        for path in paths {
            if path.is_dir() {
                self.add_folder(path, &mut solutions)?;
            } else {
                let submission = self.submissions().iter().find(|it| is_same_entry(&it.path, path));
                solutions.add(path, submission);
            }
        }
        solutions.mention_unknown_languages(notes);
        let place = paths.first().cloned().unwrap_or_else(|| self.usual_folder());
        ensure!(!solutions.list.is_empty(), none_in(&place));
        Ok(solutions)
    }

    fn submissions(&self) -> &[Submission] {
        self.package.as_ref().map_or(&[], |package| &package.submissions)
    }

    /// In a package, `solution/` holds an editorial.
    fn usual_folder(&self) -> PathBuf {
        let own = self.location.root.join(SOLUTION);
        match &self.package {
            Some(package)
                if !package.submissions.is_empty()
                    && (!own.is_dir() || files::is_same(&package.root, &self.location.root)) =>
            {
                package.root.clone()
            }
            _ => own,
        }
    }

    fn add_folder(&self, folder: &Path, solutions: &mut Solutions) -> Result<()> {
        let submissions = self.submissions_under(folder);
        if submissions.is_empty() {
            return self.add_sources(folder, solutions);
        }
        for submission in submissions {
            let path = &submission.path;
            let languages = &self.settings.languages;
            let language = if path.is_dir() {
                languages.of_folder(path)
            } else {
                languages.of(path)
            };
            // One that is missing gets a row that says so.
            if language.is_some() || !path.exists() || submission.is_python_2 {
                solutions.add(path, Some(submission));
            } else {
                solutions.leave_out(path);
            }
        }
        Ok(())
    }

    /// Nothing for a folder that only happens to hold the package.
    fn submissions_under(&self, folder: &Path) -> Vec<&Submission> {
        let Some(package) = &self.package else {
            return Vec::new();
        };
        let Some(below_root) = super::location::path_below(&package.root, folder) else {
            return Vec::new();
        };
        let under = package.root.join(below_root);
        package
            .submissions
            .iter()
            .filter(|it| it.path.starts_with(&under))
            .collect()
    }

    fn add_sources(&self, folder: &Path, solutions: &mut Solutions) -> Result<()> {
        let mut known = Vec::new();
        for path in files::walk(folder, &[CASES, "target", "node_modules"]).map(|path| files::tidy(&path)) {
            match self.settings.languages.of(&path) {
                _ if self.is_tool(&path) => {}
                Some(language) => known.push((path, language)),
                None if solutions.in_unknown_languages.len() < MOST_SOURCES => solutions.leave_out(&path),
                None => {}
            }
            ensure!(
                known.len() <= MOST_SOURCES,
                "{} has over {MOST_SOURCES} source files",
                text::path(folder)
            );
        }
        known.sort_by(|(a, _), (b, _)| a.cmp(b));
        solutions.in_unknown_languages.sort();
        let sources = known.into_iter().map(|(path, language)| Source::read(language, path));
        let sources = sources.collect::<Result<Vec<_>>>()?;

        let (found, modules): (Vec<_>, Vec<_>) = sources.iter().partition(|source| source.is_solution(&sources));
        ensure!(!found.is_empty(), none_in(folder));
        for source in found {
            solutions.add(&source.path, None);
        }
        for module in modules {
            if !sources.iter().any(|source| source.uses(module)) {
                solutions.without_main.push(module.path.clone());
            }
        }
        Ok(())
    }

    pub(super) fn is_tool(&self, path: &Path) -> bool {
        let settings = &self.settings;
        let tools = [
            &settings.checker,
            &settings.interactor,
            &settings.generator,
            &settings.validator,
        ];
        tools.into_iter().flatten().any(|tool| files::is_same(tool, path))
    }
}

/// Whether the two are one name in one folder, even if that is a link.
fn is_same_entry(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name() && files::is_same(files::folder_of(a), files::folder_of(b))
}

fn none_in(folder: &Path) -> String {
    format!(
        "no solutions in {}\nname some, as in `harness compare a.cpp b.py`",
        text::path(folder)
    )
}
