//! What a contest package offers: its real cases and its limits, and none of its programs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::Offer;
use crate::base::{Notes, files, text};
use crate::cases::{Cases, Decoding};
use crate::check::Match;
use crate::package;
use crate::problem::package_cases;
use crate::settings::Values;

/// A download wraps a package in a folder or two, as in `contest/problems/a`.
const MOST_WRAPPERS: usize = 3;

/// None unless the folder is in a package, or only wraps one.
pub fn read(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Option<Offer>> {
    let mut found = package_cases(folder, decoding, notes)?;
    if found.is_none()
        && let Some(root) = wrapped_package(folder, decoding)?
    {
        found = package_cases(&root, decoding, notes)?;
    }
    let Some((cases, values)) = found else { return Ok(None) };

    let mut offer = Offer::of(cases);
    offer.time_limit = values.time_limit;
    offer.memory_limit = values.memory_limit;
    let left_behind = left_behind(&values);
    if !left_behind.is_empty() {
        offer.warn(format!(
            "not imported from the package: its {}\n\
             only cases and limits are; to judge as the package does, give its folder to --cases",
            left_behind.join(", ")
        ));
    }
    Ok(Some(offer))
}

fn wrapped_package(folder: &Path, decoding: Decoding) -> Result<Option<PathBuf>> {
    let mut roots: Vec<PathBuf> = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(MOST_WRAPPERS)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_type().is_dir() && !files::is_hidden(entry.path()))
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| package::is_root(path))
        .collect();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    match &roots[..] {
        [] => Ok(None),
        [root] => {
            let is_outside = |path: &Path| !folder.join(path).starts_with(root);
            let others = Cases::find_where(folder, decoding, &Notes::default(), is_outside)?;
            Ok(others.list.is_empty().then(|| root.clone()))
        }
        several => {
            let names: Vec<String> = several.iter().map(text::path).collect();
            bail!(
                "{} holds the packages of several problems; import the folder of one\n{}",
                text::path(folder),
                text::excerpt(names.join("\n"))
            )
        }
    }
}

fn left_behind(values: &Values) -> Vec<&'static str> {
    let has_own_matching = values.mode.is_some_and(|mode| mode != Match::Lines) || values.ignore_case == Some(true);
    let parts = [
        ("checker", values.checker.is_some()),
        ("interactor", values.interactor.is_some()),
        ("input validator", values.validator.is_some()),
        ("tolerance", values.tolerance.is_some()),
        ("rules for matching", has_own_matching && !values.has_referee()),
        (
            "named files",
            values.input_file.is_some() || values.output_file.is_some(),
        ),
    ];
    let present = parts.into_iter().filter(|(_, is_there)| *is_there);
    present.map(|(name, _)| name).collect()
}
