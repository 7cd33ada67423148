//! Finds a problem's solutions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{CASES, Problem, SOLUTION};
use crate::source::{self, Bundler};
use crate::{files, text};

const MOST_SOLUTIONS: usize = 1000;

impl Problem {
    /// Where a `main.*` is looked for.
    pub fn solution_folders(&self) -> [PathBuf; 2] {
        [self.root.join(SOLUTION), self.root.clone()]
    }

    /// The solution that is named, or else the one that is meant.
    pub fn solution(&self, named: Option<&Path>) -> Result<PathBuf> {
        let folders = self.solution_folders();
        let preferred = Some(folders[0].join("main.rs")).filter(|path| path.is_file());
        if let Some(path) = named.or(self.settings.solution.as_deref()).or(preferred.as_deref()) {
            return Ok(path.into());
        }
        let is_main = |path: &PathBuf| {
            path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main")) && self.languages.of(path).is_some()
        };
        let mut mains: Vec<PathBuf> = folders.iter().flat_map(|folder| files::list(folder)).filter(is_main).collect();
        let names: Vec<String> = mains.iter().map(text::path).collect();
        ensure!(
            mains.len() < 2,
            "several files could be the solution: {}\nname one, or set `solution` in {}",
            names.join(", "),
            text::path(&self.settings_file)
        );
        mains.pop().context(
            "no solution here: there is no solution/main.* or main.*\n\
             name a file, as in `harness a.cpp`, or start a problem with `harness new DIR`",
        )
    }

    /// Files as they are, and for a folder the solutions in it. No path means `solution/`.
    pub fn solutions(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut solutions: Vec<PathBuf> = Vec::new();
        for path in paths.iter().chain(paths.is_empty().then_some(&self.root.join(SOLUTION))) {
            let found = if path.is_dir() || paths.is_empty() { self.solutions_in(path)? } else { vec![path.clone()] };
            for solution in found {
                if !solutions.iter().any(|known| files::is_same(known, &solution)) {
                    solutions.push(solution);
                }
            }
        }
        Ok(solutions)
    }

    /// Leaves out the problem's tools, and modules that other files take in.
    fn solutions_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let settings = &self.settings;
        let tools = [&settings.checker, &settings.interactor, &settings.generator, &settings.validator];
        let is_tool = |path: &Path| tools.iter().copied().flatten().any(|tool| files::is_same(tool, path));
        let paths = files::walk(folder, &[CASES, "target", "node_modules"])
            .map(|path| files::tidy(&path))
            .filter(|path| !is_tool(path));
        let mut sources: Vec<_> =
            paths.filter_map(|path| Some((self.languages.of(&path)?, path))).take(MOST_SOLUTIONS + 1).collect();
        ensure!(sources.len() <= MOST_SOLUTIONS, "{} has over {MOST_SOLUTIONS} source files", text::path(folder));
        sources.sort_by(|(_, a), (_, b)| a.cmp(b));
        let codes = sources.iter().map(|(_, path)| source::read(path)).collect::<Result<Vec<_>>>()?;

        let mut solutions = Vec::new();
        for ((language, path), code) in sources.iter().zip(&codes) {
            let mut others =
                sources.iter().zip(&codes).filter(|((kin, other), _)| kin.name == language.name && other != path);
            let is_solution = match language.definition.syntax {
                // Its `main` may be in a header. One that lacks a module is a solution with a CE.
                Some(syntax) => source::has_main(
                    &Bundler::new(Vec::new()).bundle(path, Some(syntax)).unwrap_or(code.clone()),
                    syntax,
                ),
                None => {
                    files::name(path) != "__init__.py" && !others.any(|(_, other)| source::is_imported_by(path, other))
                }
            };
            solutions.extend(is_solution.then(|| path.clone()));
        }
        ensure!(
            !solutions.is_empty(),
            "no solutions in {}\nname some, as in `harness compare a.cpp b.py`",
            text::path(folder)
        );
        Ok(solutions)
    }
}
