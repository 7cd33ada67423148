//! Gathers a problem's cases from wherever it has them, and puts them in groups.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::cases::{CaseOptions, Group};
use super::package::{Package, Test};
use super::{CASES, Case, CaseFile, Cases, Problem, location, package};
use crate::base::{Decoding, Notes, Points, files, text};
use crate::process::{self, Watchlist};
use crate::settings::Values;

/// Where other tools and habits put cases. `oj` saves them in the first.
const OTHER_FOLDERS: [&str; 3] = ["test", "tests", "data"];
/// The extensions of what a Kattis statement shows in place of a sample.
const SHOWN_ONLY: [&str; 3] = ["statement", "download", "interaction"];

impl Problem {
    /// At least one case. Without any in its cases folder, they may be found near `solution`.
    pub fn cases(&self, solution: Option<&Path>, notes: &Notes) -> Result<Cases> {
        let mut cases = self.gather(solution, notes)?;
        cases.list.iter_mut().for_each(|case| self.mark_if_for_limits(case));
        let lacks_answer = |case: &&Case| case.answer.is_none() && !case.options.limits_only;
        if self.package.is_none()
            && self.settings.checker.is_some()
            && cases.list.iter().any(|case| case.answer.is_some())
            && let Some(case) = cases.list.iter().find(lacks_answer)
        {
            let input = text::path(&case.input.path);
            notes.warn(format!(
                "unlike others, {input} has no answer, so the checker gets an empty one"
            ));
        }
        Ok(cases)
    }

    /// An answer that a case has is used all the same, and an interactor needs none.
    fn mark_if_for_limits(&self, case: &mut Case) {
        if self.settings.no_answer.contains(&case.name) && case.answer.is_none() && self.settings.interactor.is_none() {
            case.leave_unanswered();
        }
    }

    fn gather(&self, solution: Option<&Path>, notes: &Notes) -> Result<Cases> {
        if let Some(package) = &self.package
            && let Some(cases) = self.packaged_cases(package, notes)?
        {
            return Ok(cases);
        }
        let mut cases = self.plain_cases(solution, notes)?;
        if self.package.is_none() {
            notes.extend(package::mention_unread_metadata(&cases.folder));
        }
        group_by_folder(&mut cases, &self.settings.points);
        // `--cases` may name the folder of one group.
        if files::is_same(files::folder_of(&self.settings_file), &cases.folder) {
            for group in cases.groups.iter().filter(|group| group.size == 0) {
                self.warn_of_unknown_group(&group.name, notes);
            }
        }
        Ok(cases)
    }

    fn plain_cases(&self, solution: Option<&Path>, notes: &Notes) -> Result<Cases> {
        let folder = &self.location.cases_folder;
        let cases = Cases::find(folder, self.settings.decoding, notes)?;
        if cases.list.is_empty() {
            let cause = if folder.exists() {
                ""
            } else {
                ": there is no such folder"
            };
            return self.cases_elsewhere(solution, notes)?.with_context(|| {
                let advice = "save NAME.in and NAME.out there, or use `harness add` or `harness import`";
                format!("no cases in {}{cause}\n{advice}", text::path(folder))
            });
        }
        // These were judged for as long as the cases folder had none.
        if let Ok(Some(others)) = self.cases_elsewhere(solution, &Notes::default()) {
            let digests =
                |cases: &Cases| HashSet::<u128>::from_iter(cases.list.iter().flat_map(|case| case.input.digest()));
            if !digests(&others).is_subset(&digests(&cases)) {
                let other = text::path(&others.folder);
                notes.warn(format!(
                    "the cases in {other} are not judged, since {} has its own; add them with `harness import {}`",
                    text::path(folder),
                    process::quote(&other)
                ));
            }
        }
        Ok(cases)
    }

    fn cases_elsewhere(&self, solution: Option<&Path>, notes: &Notes) -> Result<Option<Cases>> {
        cases_near(&self.other_homes(solution), self.settings.decoding, notes)
    }

    /// The folders in which cases outside the cases folder are this problem's.
    fn other_homes(&self, solution: Option<&Path>) -> Vec<PathBuf> {
        if self.location.is_named || self.location.side_by_side_folder().is_some() {
            return Vec::new();
        }
        let mut homes = vec![self.location.root.clone()];
        homes.extend(solution.map(|path| files::folder_of(path).into()));
        homes.dedup();
        homes
    }

    /// Its tests and the user's own cases, unless `--cases` names a folder without tests.
    fn packaged_cases(&self, package: &Package, notes: &Notes) -> Result<Option<Cases>> {
        let location = &self.location;
        let decoding = self.settings.decoding;
        let is_picked = location.is_named || location.cases_folder == package.root;
        let folder = if is_picked {
            &location.cases_folder
        } else {
            &package.tests_folder
        };
        let Some(selection) = Selection::new(package, folder, decoding) else {
            return Ok(None);
        };
        let added = if is_picked {
            selection.added_cases(notes)?
        } else {
            Cases::find(&location.cases_folder, decoding, notes)?
        };
        let mut cases = selection.join(added, &self.variants, notes)?;

        for (name, points) in &self.settings.points {
            // `small` and `data/secret/small` both name Kattis's `secret/small`.
            let spellings = [name.clone(), format!("secret/{name}"), name.replacen("data/", "", 1)];
            match cases.groups.iter_mut().find(|group| spellings.contains(&group.name)) {
                Some(group) => group.points = Some(points.0),
                None => self.warn_of_unknown_group(name, notes),
            }
        }
        if !is_picked || files::is_same(folder, &package.root) {
            cases.unjudged += warn_of_cases_passed_over(package, &cases, decoding, notes)?;
        }
        if self.lacks_time_limit {
            let limit = self.settings.limits.time;
            notes.advise(format!(
                "the package gives no time limit, so {limit} is used; --time-limit sets another"
            ));
        }
        Ok(Some(cases))
    }

    fn warn_of_unknown_group(&self, name: &str, notes: &Notes) {
        let file = text::path(&self.settings_file);
        notes.warn(format!(
            "{file} gives points to {}, which is no group of cases",
            text::quoted(name)
        ));
    }

    /// Adds what a run depends on, beyond its location and its builds.
    pub fn watch(&self, solution: Option<&Path>, watchlist: &Watchlist) {
        if solution.is_none() {
            // A new file may be the one.
            self.location
                .solution_folders()
                .iter()
                .for_each(|folder| watchlist.add(folder));
        }
        for home in self.other_homes(solution) {
            OTHER_FOLDERS
                .iter()
                .for_each(|name| watchlist.add_tree(&home.join(name)));
            let loose = Cases::find_loose(&home, self.settings.decoding).unwrap_or_default();
            loose
                .list
                .iter()
                .flat_map(Case::files)
                .for_each(|file| watchlist.add(&file.path));
        }
    }
}

/// The first that there are: in a usual folder of one of `homes`, else loose among the sources.
pub(super) fn cases_near(homes: &[PathBuf], decoding: Decoding, notes: &Notes) -> Result<Option<Cases>> {
    let folders = homes.iter().flat_map(|home| OTHER_FOLDERS.map(|name| home.join(name)));
    for folder in folders.filter(|folder| folder.is_dir()) {
        let its_notes = Notes::default();
        let cases = Cases::find(&folder, decoding, &its_notes)?;
        // A folder without cases has some other purpose, and nothing in it deserves a warning.
        if !cases.list.is_empty() {
            notes.extend(its_notes.all().into_iter().map(crate::base::Note::warning));
            return Ok(Some(cases));
        }
    }
    for home in homes {
        let loose = Cases::find_loose(home, decoding)?;
        if !loose.list.is_empty() {
            return Ok(Some(loose));
        }
    }
    Ok(None)
}

/// A run of a whole package judges only its tests and its `cases`. Gives the number of others that it holds.
fn warn_of_cases_passed_over(package: &Package, judged: &Cases, decoding: Decoding, notes: &Notes) -> Result<usize> {
    let inputs = judged.list.iter().flat_map(|case| files::absolute(&case.input.path));
    let mut known: HashSet<PathBuf> = inputs.collect();
    let mut count = 0;
    for home in BTreeSet::from([&package.root, &package.tests_folder]) {
        let its_notes = Notes::default();
        let selection = Selection::new(package, home, decoding);
        let Some(others) = selection.and_then(|it| it.added_cases(&its_notes).ok()) else {
            continue;
        };
        if *home == package.tests_folder && judged.unjudged == 0 {
            notes.extend(its_notes.all().into_iter().map(crate::base::Note::warning));
            count += others.unjudged;
        }
        for case in others.list.iter().filter(|case| case.answer.is_some()) {
            if known.insert(files::absolute(&case.input.path)?) {
                let input = text::path(&case.input.path);
                let home = process::quote(&text::path(home));
                notes.warn(format!(
                    "{input} is none of the package's tests, and is judged only with --cases {home}"
                ));
                count += 1;
            }
        }
    }
    Ok(count)
}

/// Each case belongs to the nearest folder above it that has points, else to the one that it is in.
fn group_by_folder(cases: &mut Cases, points: &BTreeMap<String, Points>) {
    let new_group = |name: &str| Group {
        name: name.into(),
        points: points.get(name).map(|it| it.0),
        ..Group::default()
    };
    let mut terms_of = HashMap::<String, Arc<CaseOptions>>::new();
    for case in &mut cases.list {
        let mut above = case.name.rmatch_indices('/').map(|(end, _)| &case.name[..end]);
        let own = above.clone().next();
        let Some(name) = above.find(|name| points.contains_key(*name)).or(own) else {
            continue;
        };
        let options = terms_of.entry(name.into()).or_insert_with(|| {
            let group = new_group(name);
            let options = CaseOptions {
                points: group.points.filter(|&it| it > 0.0),
                group: Some(cases.groups.len()),
                ..CaseOptions::default()
            };
            cases.groups.push(group);
            options.into()
        });
        case.options = options.clone();
        if let Some(index) = options.group {
            cases.groups[index].size += 1;
        }
    }
    // These stay in the list, so that no score is given without them.
    cases.groups.extend(
        points
            .keys()
            .filter(|name| !terms_of.contains_key(*name))
            .map(|name| new_group(name)),
    );
}

/// The cases that were generated under a folder of a package, with its settings. None of its programs is run.
pub fn cases_of_package(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Option<(Cases, Values)>> {
    let Some(root) = location::package_around(folder) else {
        return Ok(None);
    };
    let Some(package) = Package::read(&root)? else {
        return Ok(None);
    };
    notes.extend(package.notes.clone());
    let Some(selection) = Selection::new(&package, folder, decoding) else {
        return Ok(None);
    };
    let mut cases = selection.join(selection.added_cases(notes)?, &[], notes)?;
    cases.list.retain(|case| !case.options.is_missing);
    Ok(Some((cases, super::values_of(&package, &package.settings))))
}

/// Those of a package's tests that lie under one folder.
struct Selection<'a> {
    package: &'a Package,
    folder: &'a Path,
    /// The way to that folder from the package's root.
    below_root: PathBuf,
    tests: Vec<&'a Test>,
    decoding: Decoding,
}

impl<'a> Selection<'a> {
    /// Nothing for a folder that the package has no tests in or under: that one is the user's.
    fn new(package: &'a Package, folder: &'a Path, decoding: Decoding) -> Option<Self> {
        let below_root = if folder == package.tests_folder {
            // It is missing where nothing was generated.
            folder.strip_prefix(&package.root).ok()?.into()
        } else {
            files::path_below(&package.root, folder)?
        };
        let under = package.root.join(&below_root);
        let tests: Vec<&Test> = package
            .tests
            .iter()
            .filter(|test| test.input.starts_with(&under))
            .collect();
        let has_tests = !tests.is_empty() || package.tests_folder.starts_with(&under);
        has_tests.then_some(Self {
            package,
            folder,
            below_root,
            tests,
            decoding,
        })
    }

    /// The user's own: those right in the folder or in its `cases`, and any other pair that is not the package's.
    fn added_cases(&self, notes: &Notes) -> Result<Cases> {
        let tests: HashSet<PathBuf> = self.tests.iter().map(|test| test.input.with_extension("")).collect();
        let is_added = |path: &Path| {
            let from_root = self.below_root.join(path);
            let stem = self.package.root.join(&from_root).with_extension("");
            if tests.contains(&stem) || SHOWN_ONLY.contains(&files::extension(path)) {
                return false;
            }
            if path.components().count() == 1 && self.folder != self.package.tests_folder {
                return matches!(files::extension(path), "in" | "out" | "ans");
            }
            path.starts_with(CASES) || !self.package.owns(&from_root)
        };
        let mut cases = Cases::find_where(self.folder, self.decoding, notes, is_added)?;
        // Elsewhere, an input without an answer is what the authors made tests from.
        cases.list.retain(|case| {
            let path = case.input.path.strip_prefix(self.folder).unwrap_or(&case.input.path);
            case.answer.is_some() || path.components().count() == 1 || path.starts_with(CASES)
        });
        Ok(cases)
    }

    /// Adds its tests to the user's own cases. `variants` has the options for each of the package's variants.
    fn join(&self, mut cases: Cases, variants: &[CaseOptions], notes: &Notes) -> Result<Cases> {
        let groups = &self.package.groups;
        let index_of: HashMap<&String, usize> = groups.iter().map(|group| &group.name).zip(0..).collect();
        let prefix = files::to_slash(&self.below_root) + "/";
        let as_case = |test: &&Test| Case {
            name: test.name.strip_prefix(&prefix).unwrap_or(&test.name).into(),
            input: CaseFile::new(&test.input, self.decoding),
            answer: test.answer.as_ref().map(|answer| CaseFile::new(answer, self.decoding)),
            options: Arc::new(CaseOptions {
                points: test.full_marks,
                score_rule: test.score_rule,
                group: test.group.as_ref().and_then(|name| index_of.get(name)).copied(),
                worth: test.worth,
                // An interactor can often do without one.
                needs_answer: self.package.settings.interactor.is_none(),
                is_missing: !test.input.exists(),
                ..test
                    .variant
                    .and_then(|variant| variants.get(variant))
                    .cloned()
                    .unwrap_or_default()
            }),
        };
        let tests: Vec<Case> = self.tests.iter().map(as_case).collect();
        if let Some(gaps) = self.describe_gaps(&tests) {
            ensure!(
                !cases.list.is_empty() || tests.iter().any(|test| !test.options.is_missing),
                gaps
            );
            notes.advise(gaps);
        }

        let taken: HashSet<&str> = tests.iter().map(|test| &*test.name).collect();
        for case in cases.list.iter_mut().filter(|case| taken.contains(&*case.name)) {
            case.name.insert_str(0, "cases/");
        }
        cases.folder = self.folder.into();
        cases.groups = groups.clone();
        for name in self.package.tests.iter().filter_map(|test| test.group.as_ref()) {
            cases.groups[index_of[name]].size += 1;
        }
        cases.list.extend(tests);
        cases.sort();
        Ok(cases)
    }

    /// Says in one sentence which tests and answers were not generated.
    fn describe_gaps(&self, tests: &[Case]) -> Option<String> {
        let missing = tests.iter().filter(|test| test.options.is_missing).count();
        let lacks_answer =
            |test: &&Case| !test.options.is_missing && test.options.needs_answer && test.answer.is_none();
        let unanswered = tests.iter().filter(lacks_answer).count();
        let all = text::count(tests.len(), "test");
        let gaps = match (missing, unanswered) {
            (0, 0) if tests.is_empty() => format!("the package has no tests in {}", text::path(self.folder)),
            (0, 0) => return None,
            (_, 0) => format!("{missing} of the package's {all} were not generated"),
            (0, _) => format!("the answers to {unanswered} of the package's {all} were not generated"),
            _ => format!("{missing} of the package's {all}, and the answers to {unanswered} more, were not generated"),
        };
        Some(match self.package.generator {
            Some(generator) => format!("{gaps}; {generator} makes them"),
            None => gaps,
        })
    }
}
