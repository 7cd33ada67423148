//! Finds the solutions to compare, and tells them from the modules that they take in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::{Notes, files, text};
use crate::problem::package::Submission;
use crate::problem::{CASES, Problem, SOLUTION, location};
use crate::settings::Language;
use crate::source::Bundler;
use crate::{report, source};

const MOST_SOURCES: usize = 1000;

/// Files that are found among solutions and are none, in any language.
const NO_PROGRAMS: [&str; 27] = [
    "", "a", "ans", "class", "desc", "exe", "h", "hh", "hpp", "html", "in", "jar", "jpg", "json", "lock", "md", "mod",
    "o", "out", "pdf", "png", "pyc", "svg", "tex", "toml", "txt", "yaml",
];
/// How many of those that are left out are named.
const MOST_NAMED: usize = 5;

pub struct Solution<'a> {
    pub path: PathBuf,
    /// What its package says of it.
    pub submission: Option<&'a Submission>,
}

/// Files as they are, and for a folder the solutions in it.
pub fn find<'a>(problem: &'a Problem, paths: &[PathBuf], notes: &Notes) -> Result<Vec<Solution<'a>>> {
    let mut search = Search {
        problem,
        found: Vec::new(),
        in_unknown_languages: BTreeSet::new(),
    };
    let usual = search.usual_folder();
    if paths.is_empty() {
        match problem.location.side_by_side_folder().filter(|_| !usual.exists()) {
            Some(cases) => {
                let own = location::sources_of(&cases, &problem.settings.languages);
                own.iter()
                    .chain(&problem.settings.reference)
                    .for_each(|path| search.add(path, None));
            }
            None => search.add_folder(&usual)?,
        }
    }
    for path in paths {
        if path.is_dir() {
            search.add_folder(path)?;
        } else {
            search.add(path, search.submissions().find(|it| is_same_entry(&it.path, path)));
        }
    }

    let left_out = &search.in_unknown_languages;
    if !left_out.is_empty() {
        let mut names = Vec::from_iter(
            left_out
                .iter()
                .take(MOST_NAMED)
                .map(|path| text::escape(files::name(path))),
        );
        names.extend((left_out.len() > MOST_NAMED).then(|| "…".into()));
        let languages = if left_out.len() == 1 {
            "an unknown language"
        } else {
            "unknown languages"
        };
        notes.advise(format!(
            "left out {} in {languages}: {}",
            text::count(left_out.len(), "file"),
            names.join(", ")
        ));
    }
    ensure!(!search.found.is_empty(), none_in(paths.first().unwrap_or(&usual)));
    Ok(search.found)
}

struct Search<'a> {
    problem: &'a Problem,
    found: Vec<Solution<'a>>,
    in_unknown_languages: BTreeSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn submissions(&self) -> impl Iterator<Item = &'a Submission> + use<'a> {
        self.problem.package.iter().flat_map(|package| &package.submissions)
    }

    fn usual_folder(&self) -> PathBuf {
        let root = &self.problem.location.root;
        let own = root.join(SOLUTION);
        match &self.problem.package {
            // In a package, `solution/` holds an editorial.
            Some(package)
                if !package.submissions.is_empty() && (!own.is_dir() || files::is_same(&package.root, root)) =>
            {
                package.root.clone()
            }
            _ => own,
        }
    }

    fn add(&mut self, path: &Path, submission: Option<&'a Submission>) {
        // A package may link one source into several folders, each with its own label.
        let is_same = if submission.is_some() {
            is_same_entry
        } else {
            files::is_same
        };
        if !self.found.iter().any(|known| is_same(&known.path, path)) {
            self.found.push(Solution {
                path: path.into(),
                submission,
            });
        }
    }

    fn leave_out(&mut self, path: &Path) {
        let is_program = path.is_dir() || !NO_PROGRAMS.contains(&files::extension(path));
        if is_program && self.in_unknown_languages.len() < MOST_SOURCES {
            self.in_unknown_languages.insert(path.into());
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        // Nothing for a folder that only happens to hold the package.
        let in_package = self
            .problem
            .package
            .as_ref()
            .and_then(|it| Some(it.root.join(files::path_below(&it.root, folder)?)));
        let is_under = |submission: &&Submission| in_package.as_ref().is_some_and(|it| submission.path.starts_with(it));
        let submissions = Vec::from_iter(self.submissions().filter(is_under));
        if submissions.is_empty() {
            return self.add_sources(folder);
        }
        for submission in submissions {
            let path = &submission.path;
            // One that is missing gets a row that says so.
            if self.problem.settings.languages.of_program(path).is_some() || !path.exists() || submission.is_python_2 {
                self.add(path, Some(submission));
            } else {
                self.leave_out(path);
            }
        }
        Ok(())
    }

    fn add_sources(&mut self, folder: &Path) -> Result<()> {
        let mut known = BTreeMap::new();
        for path in files::walk(folder, &[CASES, "target", "node_modules"]).map(|path| files::normalize(&path)) {
            match self.problem.settings.languages.of(&path) {
                _ if self.problem.is_tool(&path) => {}
                Some(language) => drop(known.insert(path, language)),
                None => self.leave_out(&path),
            }
            ensure!(
                known.len() <= MOST_SOURCES,
                "{} has over {MOST_SOURCES} source files",
                text::path(folder)
            );
        }
        let sources: Vec<Candidate> = known
            .into_iter()
            .map(|(path, language)| Candidate::read(path, language))
            .collect::<Result<_>>()?;

        let mut has_any = false;
        let mut without_main = Vec::new();
        for source in &sources {
            let is_taken_in =
                || source.path.ends_with("__init__.py") || sources.iter().any(|other| other.takes_in(source));
            let syntax = source.language.syntax;
            let is_solution = if syntax.needs_main() {
                source::has_main(&source.code, syntax)
            } else {
                !is_taken_in() || source::runs_as_script(&source.code, syntax)
            };
            if is_solution {
                has_any = true;
                self.add(&source.path, None);
            } else if !is_taken_in() {
                // It may be a solution with a slip.
                without_main.push(text::path(&source.path));
            }
        }
        ensure!(has_any, none_in(folder));
        if !without_main.is_empty() {
            report::status(&format!("left out for having no `main`: {}", without_main.join(", ")));
        }
        Ok(())
    }
}

struct Candidate<'a> {
    path: PathBuf,
    language: &'a Language,
    /// With its headers, since one of them may hold its `main`.
    code: Vec<u8>,
    included: Vec<PathBuf>,
}

impl<'a> Candidate<'a> {
    fn read(path: PathBuf, language: &'a Language) -> Result<Self> {
        let mut bundler = Bundler::default();
        // One that lacks a module is still a solution, and gets its CE.
        let code = bundler
            .bundle(&path, language.syntax)
            .or_else(|_| source::read(&path))?;
        Ok(Self {
            path,
            language,
            code,
            included: bundler.read,
        })
    }

    fn takes_in(&self, other: &Self) -> bool {
        let is_in_reach =
            self.language.name == other.language.name && other.path.starts_with(files::folder_of(&self.path));
        let imports_it = || is_in_reach && source::imports(&self.code, self.language.syntax, &other.path);
        self.path != other.path && (self.included.contains(&other.path) || imports_it())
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
