//! What a folder offers, as it is or in a zip.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::archive::Archive;
use super::{Offer, package};
use crate::base::files::cannot;
use crate::base::{Notes, text};
use crate::cases::layout::{Files, Layout};
use crate::cases::{Case, Cases, Decoding};
use crate::problem::CASES;
use crate::process::Scratch;
use crate::settings::problem as settings_file;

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
    let settings = archive.places().filter(|place| place.ends_with(settings_file::NAME));
    let mut wanted: HashSet<PathBuf> = of_cases.chain(settings).cloned().collect();
    // Only its metadata can tell which files of a package matter.
    if archive.places().any(|place| crate::package::is_metadata(place)) {
        wanted.extend(archive.regular_places().cloned());
    }
    wanted
}

pub fn read(folder: &Path, decoding: Decoding) -> Result<Offer> {
    let notes = Notes::default();
    let mut offer = match package::read(folder, decoding, &notes)? {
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
    if let Some(file) = homes.iter().find_map(|home| settings_file::within(home)) {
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
    let values = match settings_file::read(file) {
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
