//! What a folder offers, as it is or in a zip. A contest package offers its real cases and its limits.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use super::archive::Archive;
use super::offer::Offer;
use crate::base::files::cannot;
use crate::base::{Decoding, Notes, files, text};
use crate::check::Match;
use crate::problem::cases::layout::{Files, Layout};
use crate::problem::{CASES, Case, Cases, cases_of_package, package};
use crate::process::Scratch;
use crate::settings::layer::PROBLEM_FILE;
use crate::settings::{Layer, Values, layer};

/// A download wraps a package in a folder or two, as in `contest/problems/a`.
const MOST_WRAPPERS: usize = 3;

pub fn read_zip(path: &Path, decoding: Decoding) -> Result<Offer> {
    let unpacked = Scratch::new()?;
    let archive = Archive::open(path).with_context(cannot("import", path))?;
    let wanted = worth_unpacking(&archive);
    archive
        .unpack(&wanted, unpacked.path())
        .with_context(cannot("import", path))?;

    // Messages should name the file in the archive, not its temporary copy.
    let rename = |message: &str| message.replace(&text::path(unpacked.path()), &text::path(path));
    let mut offer = read(unpacked.path(), decoding).map_err(|error| anyhow!(rename(&format!("{error:#}"))))?;
    offer.warnings = offer.warnings.iter().map(|warning| rename(warning)).collect();
    offer.files = Some(unpacked);
    Ok(offer)
}

fn worth_unpacking(archive: &Archive) -> HashSet<PathBuf> {
    let layout = Layout::of(archive.places().cloned().collect());
    let of_cases = layout.named.values().flat_map(Files::all).chain(&layout.lookalikes);
    let settings = archive.places().filter(|place| place.ends_with(PROBLEM_FILE));
    let mut wanted: HashSet<PathBuf> = of_cases.chain(settings).cloned().collect();
    // Only its metadata can tell which files of a package matter.
    if archive.places().any(|place| package::is_metadata(place)) {
        wanted.extend(archive.regular_places().cloned());
    }
    wanted
}

pub fn read(folder: &Path, decoding: Decoding) -> Result<Offer> {
    let notes = Notes::default();
    let mut offer = match of_package(folder, decoding, &notes)? {
        Some(offer) => offer,
        None => Offer::of(Cases::find(folder, decoding, &notes)?),
    };
    offer.warnings.extend(notes.all());
    ensure!(
        !offer.cases.is_empty(),
        "no cases in {}\n{}",
        text::path(folder),
        text::excerpt(offer.warnings.join("\n"))
    );
    offer.check_files()?;

    let wrapper = folder.join(drop_shared_folders(&mut offer.cases));
    let homes = [wrapper, folder.join(CASES), folder.into()];
    if let Some(file) = homes.iter().find_map(|home| layer::problem_file_in(home)) {
        take_limits(&mut offer, &file);
    }
    Ok(offer)
}

/// The pairs that lie beside a problem's own sources, where a search of all its folders would find too much.
pub fn read_loose(folder: &Path, decoding: Decoding) -> Result<Option<Offer>> {
    let cases = Cases::find_loose(folder, decoding)?;
    Ok((!cases.list.is_empty()).then(|| Offer::of(cases)))
}

fn take_limits(offer: &mut Offer, file: &Path) {
    let values = match Layer::of_problem(file) {
        Ok(layer) => layer.values,
        Err(error) => return offer.warn(format!("no limits were imported: {error:#}")),
    };
    offer.time_limit = values.time_limit.or(offer.time_limit);
    offer.memory_limit = values.memory_limit.or(offer.memory_limit);
    if values.has_referee() || values.tolerance.is_some() {
        offer.warn("its checker, interactor or tolerance was not imported; only cases and limits are");
    }
}

/// Folders that all the cases are in say nothing about any of them. Returns what was dropped from their names.
fn drop_shared_folders(cases: &mut [Case]) -> PathBuf {
    let mut dropped = PathBuf::new();
    while let Some(folder) = shared_folder(cases) {
        for case in &mut *cases {
            case.name = case.name[folder.len() + 1..].into();
        }
        dropped.push(folder);
    }
    dropped
}

fn shared_folder(cases: &[Case]) -> Option<String> {
    let (folder, _) = cases.first()?.name.split_once('/')?;
    let prefix = format!("{folder}/");
    let is_shared = cases.iter().all(|case| case.name.starts_with(&prefix));
    is_shared.then(|| folder.into())
}

/// None unless the folder is in a package, or only wraps one.
fn of_package(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Option<Offer>> {
    let mut found = cases_of_package(folder, decoding, notes)?;
    if found.is_none()
        && let Some(root) = wrapped_package(folder, decoding)?
    {
        found = cases_of_package(&root, decoding, notes)?;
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
