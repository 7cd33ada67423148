//! Finds which problem is meant, from the working folder and the command line.
//!
//! A problem has a folder of its own, or shares one with others: `a.cpp` with `a.cases/`, `b.cpp` with `b.cases/`.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use anyhow::{Result, bail, ensure};

use super::{CASES, SOLUTION, gather, package};
use crate::base::{Decoding, Notes, files, text};
use crate::process::{self, Watchlist};
use crate::settings::layer::PROBLEM_FILE;
use crate::settings::{Languages, Layer, Settings, layer};

/// What to do where several problems could be meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// Take the one whose source was saved last. For a command that changes nothing.
    Latest,
    /// List them. A guess could put a case in the wrong problem, or the wrong source in a judge.
    Refuse,
    /// Take none, for a command that is about the folder.
    Leave,
}

/// Where a problem's files are. It is found once, so that `--watch` stays with its problem.
#[derive(Clone, Debug)]
pub struct Location {
    /// The problem folder, or the folder that problems share side by side.
    pub root: PathBuf,
    /// Where new cases are saved, and where cases are looked for first.
    pub cases_folder: PathBuf,
    /// Whether `--cases` named that folder.
    pub is_named: bool,
    /// The folder of the package that the cases belong to.
    pub package: Option<PathBuf>,
    /// Another problem, which the solution lies in.
    pub passed_over: Option<PathBuf>,
}

impl Location {
    /// `cases` and `solution` are what the command line named.
    pub fn find(cases: Option<&Path>, solution: Option<&Path>, choice: Choice) -> Result<Self> {
        let root = problem_around("".as_ref()).unwrap_or_default();
        if let Some(folder) = cases {
            let package = package_around(folder);
            return Ok(Self {
                root,
                cases_folder: folder.into(),
                is_named: true,
                package,
                passed_over: None,
            });
        }
        let own_folder = solution.map(cases_of).filter(|folder| folder.is_dir());
        if let Some(folder) = own_folder {
            return Ok(Self::beside_others(folder));
        }
        let solutions_folder = solution.map(|path| if path.is_dir() { path } else { files::folder_of(path) });
        let solutions_root = solutions_folder
            .and_then(problem_around)
            .filter(|own| holds_problem(own) && !files::is_same(own, &root));
        if let Some(own) = solutions_root.clone()
            && !holds_problem(&root)
        {
            // Cases in another tool's layout, here or beside the solution, give way only to a package.
            let has_others =
                || has_cases(&root) || solutions_folder.is_some_and(|it| !holds_problem(it) && has_cases(it));
            if package::is_root(&own) || !has_others() {
                return Ok(Self::of_folder(own));
            }
        }
        if !root.join(CASES).is_dir()
            && let Some(folder) = choose(&root, solution, choice)?
        {
            return Ok(Self::beside_others(folder));
        }
        // A file deep in some project is no solution of the problem at its top.
        let is_its_solution = |own: &PathBuf| {
            let below = solution.and_then(|path| files::path_below(own, path));
            below.is_some_and(|path| path.starts_with(SOLUTION) || path.components().count() == 1)
        };
        Ok(Self {
            passed_over: solutions_root.filter(is_its_solution),
            ..Self::of_folder(root)
        })
    }

    /// `NAME.cases`, else the folder `NAME`, else the cases that `NAME.EXT` is still to get.
    pub fn named(name: &Path) -> Result<Self> {
        let folder = files::folder_of(name);
        let cases = if name.is_file() {
            cases_of(name)
        } else {
            files::normalize(name).with_added_extension(CASES)
        };
        let has_source = || {
            files::list(folder)
                .iter()
                .any(|path| path.is_file() && cases_of(path) == cases)
        };
        if cases.is_dir() || (!name.is_dir() && has_source()) {
            return Ok(Self::beside_others(cases));
        }
        let shown = text::path(name);
        ensure!(
            name.is_dir(),
            "there is no problem {shown}: no {shown}.EXT, {shown}.{CASES} or folder {shown}"
        );
        Ok(Self::of_folder(name.into()))
    }

    /// A problem with a folder of its own.
    pub fn of_folder(root: PathBuf) -> Self {
        Self {
            cases_folder: root.join(CASES),
            is_named: false,
            package: [root.clone(), root.join(CASES)]
                .into_iter()
                .find(|folder| package::is_root(folder)),
            root,
            passed_over: None,
        }
    }

    /// A problem whose cases are in `NAME.cases`.
    pub fn beside_others(cases_folder: PathBuf) -> Self {
        Self {
            root: files::folder_of(&cases_folder).into(),
            is_named: false,
            package: package::is_root(&cases_folder).then(|| cases_folder.clone()),
            passed_over: None,
            cases_folder,
        }
    }

    /// The `NAME.cases` folder that its cases are in, if it stands beside other problems.
    pub fn side_by_side_folder(&self) -> Option<PathBuf> {
        self.top_of_cases().filter(|folder| is_cases_folder(folder))
    }

    /// Where a `main.*` is looked for.
    pub fn solution_folders(&self) -> [PathBuf; 2] {
        [self.root.join(SOLUTION), self.root.clone()]
    }

    /// The folders in which `problem.toml` is looked for, in order, leaving out a package's.
    pub fn settings_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if self.package.is_none() {
            let top = self.top_of_cases().unwrap_or_else(|| self.cases_folder.clone());
            folders = up_to(&self.cases_folder, &top);
        }
        let own = self.root.join(CASES);
        let is_in_package = self
            .package
            .as_ref()
            .is_some_and(|package| files::is_same(package, &self.root));
        if self.side_by_side_folder().is_none() && !is_in_package && !folders.contains(&own) {
            folders.push(own);
        }
        folders
    }

    /// The folders of its package in which `problem.toml` is looked for, in order.
    pub fn package_settings_folders(&self) -> Vec<PathBuf> {
        let Some(package) = &self.package else {
            return Vec::new();
        };
        let mut folders = up_to(&self.cases_folder, package);
        for folder in [package.join(CASES), package.clone()] {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    /// Puts the cases and the settings on the list, whatever state they are in.
    pub fn watch(&self, watchlist: &Watchlist) {
        watchlist.add_tree(&self.cases_folder);
        if let Some(package) = &self.package {
            watchlist.add_tree(package);
        }
        for folder in self.settings_folders() {
            watchlist.add(&layer::problem_file_in(&folder).unwrap_or_else(|| folder.join(PROBLEM_FILE)));
        }
        if let Some(file) = layer::user_file() {
            watchlist.add(&file);
        }
    }

    /// The `cases` or `NAME.cases` that its cases folder is, or is under.
    fn top_of_cases(&self) -> Option<PathBuf> {
        let is_top = |folder: &Path| folder.ends_with(CASES) || is_cases_folder(folder);
        if is_top(&self.cases_folder) {
            return Some(self.cases_folder.clone());
        }
        let real = fs::canonicalize(files::or_current(&self.cases_folder)).ok()?;
        let steps = real.ancestors().position(is_top)?;
        Some(above(&self.cases_folder, steps))
    }
}

/// Whether a word that stands where a solution may means a problem. A program of that name comes first.
pub fn is_name(word: &Path) -> bool {
    if word.is_dir() {
        let here = problem_around("".as_ref()).unwrap_or_default();
        return word.join(CASES).is_dir() && !has_cases(&here) && !cases_of(word).is_dir();
    }
    !word.exists() && word.extension().is_none() && Location::named(word).is_ok()
}

/// The nearest folder, from `start` upwards, that holds a problem.
fn problem_around(start: &Path) -> Option<PathBuf> {
    // Problems side by side do not claim the folders beside them, which may be problems too.
    let is_shared = |folder: &PathBuf| folder == start && !problems_in(folder).is_empty();
    let mut folders = folder_and_those_above(start).into_iter();
    folders.find(|folder| holds_problem(folder) || is_shared(folder))
}

fn holds_problem(folder: &Path) -> bool {
    folder.join(CASES).is_dir() || package::is_root(folder)
}

fn has_cases(folder: &Path) -> bool {
    let elsewhere = || gather::cases_near(&[folder.into()], Decoding::Raw, &Notes::default());
    holds_problem(folder) || !matches!(elsewhere(), Ok(None))
}

/// The root of the package that a folder is, or is under.
pub(super) fn package_around(folder: &Path) -> Option<PathBuf> {
    folder_and_those_above(folder)
        .into_iter()
        .find(|folder| package::is_root(folder))
}

fn above(folder: &Path, steps: usize) -> PathBuf {
    files::normalize(&folder.join(iter::repeat_n("..", steps).collect::<PathBuf>()))
}

/// Only the folder itself if it does not exist.
fn folder_and_those_above(folder: &Path) -> Vec<PathBuf> {
    let depth = fs::canonicalize(files::or_current(folder)).map_or(1, |real| real.ancestors().count());
    let higher = (1..depth).map(|steps| above(folder, steps));
    iter::once(folder.into()).chain(higher).collect()
}

/// A folder and those above it, as far as `top`.
fn up_to(folder: &Path, top: &Path) -> Vec<PathBuf> {
    if folder == top {
        return vec![folder.into()];
    }
    let mut folders = folder_and_those_above(folder);
    let steps = folders.iter().position(|folder| files::is_same(folder, top));
    folders.truncate(steps.unwrap_or(0) + 1);
    folders
}

fn is_cases_folder(folder: &Path) -> bool {
    files::extension(folder) == CASES
}

pub fn cases_of(source: &Path) -> PathBuf {
    source.with_extension(CASES)
}

/// The sources beside a `NAME.cases` folder that have its name.
pub fn sources_of(cases_folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let mut sources = files::list(files::folder_of(cases_folder));
    sources.retain(|path| path.file_stem() == cases_folder.file_stem() && languages.of(path).is_some());
    sources
}

/// The `NAME.cases` folders in a folder.
pub fn problems_in(folder: &Path) -> Vec<PathBuf> {
    let mut folders = files::list(folder);
    folders.retain(|path| is_cases_folder(path) && path.is_dir());
    folders
}

/// Of the problems in a folder, the source that was saved last.
pub fn latest_source(folder: &Path, languages: &Languages) -> Option<PathBuf> {
    let problems = problems_in(folder);
    saved_last(problems.iter().flat_map(|problem| sources_of(problem, languages)))
}

pub(super) fn saved_last(sources: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    sources.max_by_key(|source| files::modified(source))
}

/// The cases folder of the problem that is meant, if problems stand side by side in `folder`.
fn choose(folder: &Path, solution: Option<&Path>, choice: Choice) -> Result<Option<PathBuf>> {
    let problems = problems_in(folder);
    if problems.is_empty() || choice == Choice::Leave {
        return Ok(None);
    }
    if let Some(source) = solution {
        return Ok(Some(cases_of(source)));
    }
    if let [only] = &problems[..] {
        return Ok(Some(only.clone()));
    }
    if choice == Choice::Latest {
        let languages = Settings::fold(Layer::under_every_problem()?)?.languages;
        if let Some(latest) = latest_source(folder, &languages) {
            return Ok(Some(cases_of(&latest)));
        }
    }
    let flag = |problem: &PathBuf| format!("-p {}", process::quote(&text::path(problem.with_extension(""))));
    let choices: Vec<String> = problems.iter().map(flag).collect();
    bail!(
        "there are several problems here; choose one with\n{}",
        choices.join("\n")
    )
}
