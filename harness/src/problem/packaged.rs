//! Makes cases of a package's tests.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::{CASES, location};
use crate::base::{Notes, files, text};
use crate::cases::layout::slashed;
use crate::cases::{Case, Cases, Decoding, Group, Share, Terms};
use crate::package::{Package, Test};
use crate::process;
use crate::settings::{Settings, Values};

/// Those of a package's tests that lie under one folder.
pub struct Selection<'a> {
    package: &'a Package,
    folder: &'a Path,
    /// The way to that folder from the package's root.
    below_root: PathBuf,
    tests: Vec<&'a Test>,
}

impl<'a> Selection<'a> {
    /// Nothing for a folder that the package has no tests in or under: that one is the user's.
    pub fn new(package: &'a Package, folder: &'a Path) -> Option<Self> {
        let below_root = if folder == package.tests_folder {
            // It is missing where nothing was generated.
            folder.strip_prefix(&package.root).ok()?.into()
        } else {
            location::path_below(&package.root, folder)?
        };
        let under = package.root.join(&below_root);
        let tests: Vec<&Test> = package
            .tests
            .iter()
            .filter(|test| test.input.starts_with(&under))
            .collect();
        if tests.is_empty() && !package.tests_folder.starts_with(&under) {
            return None;
        }
        Some(Self {
            package,
            folder,
            below_root,
            tests,
        })
    }

    /// Those that were generated. `variants` has the terms for each of the package's variants.
    pub fn cases(&self, variants: &[Terms], groups: Vec<Group>, decoding: Decoding) -> Vec<Case> {
        let index_of: HashMap<String, usize> = groups.iter().map(|group| group.name.clone()).zip(0..).collect();
        let groups: Arc<[Group]> = groups.into();
        let prefix = slashed(&self.below_root) + "/";
        let mut list = Vec::new();
        for test in self.tests.iter().filter(|test| test.input.exists()) {
            let judged_so = test.variant.and_then(|variant| variants.get(variant));
            let index = test.group.as_ref().and_then(|name| index_of.get(name));
            let terms = Terms {
                points: test.full_marks,
                // An interactor can often do without one.
                needs_answer: self.package.values.interactor.is_none(),
                share: index.map(|&index| Share {
                    groups: groups.clone(),
                    index,
                    worth: test.worth,
                }),
                ..judged_so.cloned().unwrap_or_default()
            };
            list.push(Case {
                name: test.name.strip_prefix(&prefix).unwrap_or(&test.name).into(),
                input: decoding.file(&test.input),
                answer: test.answer.as_ref().map(|answer| decoding.file(answer)),
                terms: terms.into(),
            });
        }
        list
    }

    /// Joins its cases to the user's own, and says what is missing.
    pub fn join(&self, tests: Vec<Case>, mut added: Cases, notes: &Notes) -> Result<Cases> {
        if let Some(gaps) = self.describe_gaps(&tests) {
            if tests.is_empty() && added.list.is_empty() {
                bail!(gaps);
            }
            notes.advise(gaps);
        }
        let taken: HashSet<&str> = tests.iter().map(|test| &*test.name).collect();
        for case in added.list.iter_mut().filter(|case| taken.contains(&*case.name)) {
            case.name.insert_str(0, "cases/");
        }
        added.folder = self.folder.into();
        added.unjudged += self.tests.len() - tests.len();
        added.extend(tests);
        Ok(added)
    }

    /// What the user, `add` or `stress` has saved right in the folder, or in its `cases`.
    pub fn added_cases(&self, decoding: Decoding, notes: &Notes) -> Result<Cases> {
        let without_extension = |test: &&Test| test.input.with_extension("");
        let tests: HashSet<PathBuf> = self.tests.iter().map(without_extension).collect();
        let folder = self.package.root.join(&self.below_root);
        let is_added = |path: &Path| {
            let is_in_folder = path.components().count() == 1 && matches!(files::extension(path), "in" | "out" | "ans");
            let is_of_test = tests.contains(&folder.join(path).with_extension(""));
            path.starts_with(CASES) || (is_in_folder && !is_of_test)
        };
        Cases::find_where(self.folder, decoding, notes, is_added)
    }

    /// Warns of whole cases that were saved right in the folder, for a run that leaves them out. Gives their count.
    pub fn warn_of_added_cases(&self, decoding: Decoding, notes: &Notes) -> usize {
        let added = self.added_cases(decoding, &Notes::default()).unwrap_or_default();
        let is_left_out = |case: &&Case| case.answer.is_some() && !case.name.contains('/');
        let left_out: Vec<&Case> = added.list.iter().filter(is_left_out).collect();
        for case in &left_out {
            let input = text::path(&case.input.path);
            let folder = process::quote(&text::path(self.folder));
            notes.warn(format!(
                "{input} is none of the package's tests, and is judged only with --cases {folder}"
            ));
        }
        left_out.len()
    }

    /// Says in one sentence which tests and answers were not generated.
    fn describe_gaps(&self, present: &[Case]) -> Option<String> {
        let missing = self.tests.len() - present.len();
        let unanswered = present
            .iter()
            .filter(|case| case.terms.needs_answer && case.answer.is_none())
            .count();
        let all = text::count(self.tests.len(), "test");
        let mut gaps = match (missing, unanswered) {
            (0, 0) if present.is_empty() => format!("the package has no tests in {}", text::path(self.folder)),
            (0, 0) => return None,
            (_, 0) => format!("{missing} of the package's {all} were not generated"),
            (0, _) => format!("the answers to {unanswered} of the package's {all} were not generated"),
            _ => format!("{missing} of the package's {all}, and the answers to {unanswered} more, were not generated"),
        };
        if let Some(generator) = self.package.generator {
            gaps += &format!("; {generator} makes them");
        }
        Some(gaps)
    }
}

/// The cases under a folder of a package, with its settings. None of its programs is run.
pub fn package_cases(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Option<(Cases, Values)>> {
    let Some(root) = location::package_around(folder) else {
        return Ok(None);
    };
    let Some(package) = Package::read(&root, notes)? else {
        return Ok(None);
    };
    let Some(selection) = Selection::new(&package, folder) else {
        return Ok(None);
    };
    let tests = selection.cases(&[], Vec::new(), decoding);
    let cases = selection.join(tests, selection.added_cases(decoding, notes)?, notes)?;
    Ok(Some((cases, package.values)))
}

/// What may differ from one of a package's tests to the next.
pub fn terms(settings: &Settings) -> Terms {
    Terms {
        rules: Some(settings.rules),
        referee_args: Some(settings.referee_args.as_slice().to_vec()),
        ..Terms::default()
    }
}

/// A package that has no checker, tolerance or named file has said so, and a file outside it cannot add one.
pub fn forget_judging(values: &mut Values) {
    values.mode = None;
    values.tolerance = None;
    values.ignore_case = None;
    values.checker = None;
    values.interactor = None;
    values.protocol = None;
    values.referee_args = None;
    values.input_file = None;
    values.output_file = None;
    values.groups.clear();
}
