//! Finds the one solution that a command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Problem, SOLUTION, side_by_side};
use crate::base::{files, text};
use crate::process;

impl Problem {
    /// The solution that is named, or else the one that is meant.
    pub fn solution(&self, named: Option<&Path>) -> Result<PathBuf> {
        if let Some(path) = named.or(self.settings.solution.as_deref()) {
            return Ok(path.into());
        }
        let shared = self.location.shared_form();
        let mut candidates = match &shared {
            Some(folder) => side_by_side::sources_of(folder, &self.settings.languages),
            None => Vec::new(),
        };
        if candidates.is_empty() && (shared.is_none() || self.location.is_named) {
            candidates = self.mains();
        }
        let names: Vec<String> = candidates.iter().map(text::path).collect();
        ensure!(
            candidates.len() < 2,
            "several files could be the solution: {}\nname one, or set `solution` in {}",
            names.join(", "),
            text::path(&self.settings_file)
        );
        let wanted = match shared {
            Some(folder) => text::path(folder.with_extension("*")),
            None => "solution/main.* or main.*".into(),
        };
        candidates.pop().with_context(|| {
            format!(
                "no solution here: there is no {wanted}\n\
                 name a file, as in `harness {}`, or start a problem with `harness new DIR`",
                process::quote(&text::path(self.likeliest_source()))
            )
        })
    }

    /// An example for a message: the source that was saved last, if there is any.
    fn likeliest_source(&self) -> PathBuf {
        let sources = self.sources().into_iter().filter(|path| !self.is_tool(path));
        side_by_side::saved_last(sources).unwrap_or("a.cpp".into())
    }

    fn mains(&self) -> Vec<PathBuf> {
        let preferred = self.location.root.join(SOLUTION).join("main.rs");
        if preferred.is_file() {
            return vec![preferred];
        }
        self.sources().into_iter().filter(|path| is_main(path)).collect()
    }

    /// Those in the folders where a solution is looked for.
    fn sources(&self) -> Vec<PathBuf> {
        let folders = self.location.solution_folders();
        let listed = folders.iter().flat_map(|folder| files::list(folder));
        listed
            .filter(|path| self.settings.languages.of(path).is_some())
            .collect()
    }
}

pub(super) fn is_main(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main"))
}
