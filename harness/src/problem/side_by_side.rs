//! Problems that share a folder: `a.cpp` with `a.cases/`, `b.cpp` with `b.cases/`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::CASES;
use crate::base::{Notes, files, text};
use crate::language::Languages;
use crate::process;
use crate::settings::{Settings, user};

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

pub fn is_cases_folder(folder: &Path) -> bool {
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

pub fn has_problems(folder: &Path) -> bool {
    !problems_in(folder).is_empty()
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
pub(super) fn choose(folder: &Path, solution: Option<&Path>, choice: Choice, notes: &Notes) -> Result<Option<PathBuf>> {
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
        let languages = Settings::fold(user::base_layers()?, notes)?.languages;
        if let Some(latest) = latest_source(folder, &languages) {
            return Ok(Some(cases_of(&latest)));
        }
    }
    let flag = |problem: &PathBuf| format!("--cases {}", process::quote(&text::path(problem)));
    let choices: Vec<String> = problems.iter().map(flag).collect();
    bail!(
        "there are several problems here; choose one with\n{}",
        choices.join("\n")
    )
}
