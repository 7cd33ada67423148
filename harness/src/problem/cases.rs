//! Gathers a problem's cases from wherever it has them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::packaged::Selection;
use super::{Problem, elsewhere, groups};
use crate::base::{Notes, files, text};
use crate::cases::Cases;
use crate::package::{
    Package, {self},
};
use crate::process::Watchlist;

impl Problem {
    /// At least one case. Without any in its cases folder, they may be found near `solution`.
    pub fn cases(&self, solution: Option<&Path>, notes: &Notes) -> Result<Cases> {
        if let Some(package) = &self.package
            && let Some(cases) = self.cases_of_package(package, notes)?
        {
            return Ok(cases);
        }
        let mut cases = self.plain_cases(solution, notes)?;
        if self.package.is_none() {
            package::mention_unread_metadata(&cases, notes);
        }
        let unused = groups::by_folder(&mut cases.list, &self.settings.points);
        // `--cases` may name the folder of one group.
        if files::is_same(files::folder_of(&self.settings_file), &cases.folder) {
            self.warn_of_unknown_groups(&unused, notes);
        }

        let some_have_answers = cases.list.iter().any(|case| case.answer.is_some());
        if self.settings.checker.is_some()
            && some_have_answers
            && let Some(case) = cases.list.iter().find(|case| case.answer.is_none())
        {
            let input = text::path(&case.input.path);
            notes.warn(format!(
                "unlike others, {input} has no answer, so the checker gets an empty one"
            ));
        }
        Ok(cases)
    }

    fn plain_cases(&self, solution: Option<&Path>, notes: &Notes) -> Result<Cases> {
        let folder = &self.location.cases_folder;
        let decoding = self.settings.decoding;
        let homes = self.other_homes(solution);
        let cases = Cases::find(folder, decoding, notes)?;
        if !cases.list.is_empty() {
            elsewhere::warn_if_left_out(&homes, &cases, decoding, notes);
            return Ok(cases);
        }
        if let Some(others) = elsewhere::find(&homes, decoding, notes)? {
            return Ok(others);
        }
        let cause = if folder.exists() {
            ""
        } else {
            ": there is no such folder"
        };
        bail!(
            "no cases in {}{cause}\nsave NAME.in and NAME.out there, or use `harness add` or `harness import`",
            text::path(folder)
        )
    }

    /// Its tests and the user's own cases, unless `--cases` names a folder without tests.
    fn cases_of_package(&self, package: &Package, notes: &Notes) -> Result<Option<Cases>> {
        let location = &self.location;
        let decoding = self.settings.decoding;
        let is_picked = location.is_named || location.cases_folder == package.root;
        let folder = if is_picked {
            &location.cases_folder
        } else {
            &package.tests_folder
        };
        let Some(selection) = Selection::new(package, folder) else {
            return Ok(None);
        };
        let added = if is_picked {
            selection.added_cases(decoding, notes)?
        } else {
            Cases::find(&location.cases_folder, decoding, notes)?
        };
        let mut groups = package.groups.clone();
        self.warn_of_unknown_groups(&groups::set_points(&mut groups, &self.settings.points), notes);
        let mut cases = selection.join(selection.cases(&self.variants, groups, decoding), added, notes)?;

        // A run of the whole package passes over what was saved with `--cases` naming another of its folders.
        if !is_picked || files::is_same(folder, &package.root) {
            for home in BTreeSet::from([&package.root, &package.tests_folder]) {
                let is_judged = is_picked && files::is_same(home, folder);
                if !is_judged && let Some(others) = Selection::new(package, home) {
                    cases.unjudged += others.warn_of_added_cases(decoding, notes);
                }
            }
        }
        if self.lacks_time_limit {
            let limit = self.settings.limits.time;
            notes.advise(format!(
                "the package gives no time limit, so {limit} is used; --time-limit sets another"
            ));
        }
        Ok(Some(cases))
    }

    fn warn_of_unknown_groups(&self, names: &[String], notes: &Notes) {
        for name in names {
            let file = text::path(&self.settings_file);
            notes.warn(format!(
                "{file} gives points to `{}`, which is no group of cases",
                text::escape(name)
            ));
        }
    }

    /// Adds what a run depends on, beyond its location and its builds.
    pub fn watch(&self, solution: Option<&Path>, watchlist: &Watchlist) {
        if solution.is_none() {
            // A new file may be the one.
            for folder in self.location.solution_folders() {
                watchlist.add(&folder);
            }
        }
        for home in self.other_homes(solution) {
            for folder in elsewhere::folders(&home) {
                watchlist.add_tree(&folder);
            }
            let loose = Cases::find_loose(&home, self.settings.decoding).map(|cases| cases.list);
            for case in loose.unwrap_or_default() {
                case.files().for_each(|file| watchlist.add(&file.path));
            }
        }
    }

    /// The folders in which cases outside the cases folder are this problem's.
    fn other_homes(&self, solution: Option<&Path>) -> Vec<PathBuf> {
        if self.location.is_named || self.location.shared_form().is_some() {
            return Vec::new();
        }
        let mut homes = vec![self.location.root.clone()];
        if let Some(folder) = solution.map(files::folder_of)
            && !homes.iter().any(|home| home == folder)
        {
            homes.push(folder.into());
        }
        homes
    }
}
