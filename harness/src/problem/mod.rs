//! A problem: where it is, the settings in force there, its cases and its solutions.

mod cases;
mod compared;
mod elsewhere;
mod groups;
mod location;
mod packaged;
pub mod scaffold;
pub mod side_by_side;
mod solutions;
mod sources;

use std::path::PathBuf;

use anyhow::Result;
pub use compared::Solution;
pub use location::Location;
pub use packaged::package_cases;
pub use side_by_side::Choice;

use crate::base::{Notes, text};
use crate::cases::Terms;
use crate::package::Package;
use crate::settings::{Layer, Settings, Values, problem as settings_file, user};

pub const CASES: &str = "cases";
pub const SOLUTION: &str = "solution";

/// Nothing changes it once it is open.
pub struct Problem {
    pub location: Location,
    /// Where its `problem.toml` is, or would be.
    pub settings_file: PathBuf,
    pub settings: Settings,
    pub package: Option<Package>,
    /// How the tests of each of the package's variants are judged.
    variants: Vec<Terms>,
    /// Whether it is a package whose time limit is only a default.
    lacks_time_limit: bool,
}

impl Problem {
    pub fn open(mut location: Location, flags: Values, notes: &Notes) -> Result<Self> {
        let package = match &location.package {
            Some(root) => Package::read(root, notes)?,
            None => None,
        };
        if package.is_none() {
            location.package = None;
        }
        let first_in = |folders: Vec<PathBuf>| folders.iter().find_map(|folder| settings_file::within(folder));
        let own_file = first_in(location.settings_folders());
        let file_in_package = first_in(location.package_settings_folders());

        let mut weaker = user::base_layers()?;
        if let Some(file) = &own_file {
            weaker.push(settings_file::read(file)?);
        }
        if package.is_some() {
            for layer in &mut weaker {
                packaged::forget_judging(&mut layer.values);
            }
        }
        let mut stronger = Vec::new();
        if let Some(file) = &file_in_package {
            stronger.push(settings_file::read(file)?);
        }
        stronger.push(Layer::flags(flags)?);

        let fold_around = |middle: Option<Layer>| {
            let layers = weaker.iter().cloned().chain(middle).chain(stronger.iter().cloned());
            Settings::fold(layers.collect(), notes)
        };
        let settings = fold_around(package.as_ref().map(|it| it.layer(&it.values)))?;
        let mut variants = Vec::new();
        if let Some(package) = &package {
            for values in &package.variants {
                variants.push(packaged::terms(&fold_around(Some(package.layer(values)))?));
            }
        }

        let found = file_in_package.or(own_file);
        if found.is_none() {
            warn_if_misplaced(&location, notes);
        }
        let has_time_limit = stronger.iter().any(|layer| layer.values.time_limit.is_some());
        Ok(Self {
            settings_file: found.unwrap_or_else(|| location.cases_folder.join(settings_file::NAME)),
            lacks_time_limit: !has_time_limit && package.as_ref().is_some_and(|it| it.values.time_limit.is_none()),
            location,
            settings,
            package,
            variants,
        })
    }
}

fn warn_if_misplaced(location: &Location, notes: &Notes) {
    if let Some(misplaced) = settings_file::within(&location.root) {
        let misplaced = text::path(misplaced);
        let place = text::path(&location.cases_folder);
        notes.warn(format!("{misplaced} is not read: its place is in {place}"));
    }
}
