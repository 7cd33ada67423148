//! A problem: where it is, the settings in force there, its solution and its cases.
//!
//! `Location::find` says which problem is meant, and `Problem::open` reads its settings and its package.
//! `Problem::cases`, in `gather`, then picks the folders to look in, and `cases` pairs the files there.

pub mod cases;
pub mod expectation;
mod gather;
pub mod location;
pub mod package;
pub mod solutions;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::cases::CaseOptions;
pub use self::cases::{Case, CaseFile, Cases};
pub use self::gather::cases_of_package;
pub use self::location::{Choice, Location};
use self::package::{Package, PackageSettings};
use crate::base::{Notes, files, text};
use crate::check::Tolerance;
use crate::process;
use crate::settings::layer::PROBLEM_FILE;
use crate::settings::{Layer, Origin, Settings, Values, Words, layer};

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
    variants: Vec<CaseOptions>,
    /// Whether it is a package whose time limit is only a default.
    lacks_time_limit: bool,
}

impl Problem {
    pub fn open(mut location: Location, flags: Values, notes: &Notes) -> Result<Self> {
        let package = match &location.package {
            Some(root) => Package::read(root)?,
            None => None,
        };
        notes.extend(package.iter().flat_map(|package| package.notes.clone()));
        if package.is_none() {
            location.package = None;
        }
        let first_in = |folders: Vec<PathBuf>| folders.iter().find_map(|folder| layer::problem_file_in(folder));
        let own_file = first_in(location.settings_folders());
        let file_in_package = first_in(location.package_settings_folders());
        let has_matching_flag = flags.sets_matching();

        let mut layers = Layers {
            weaker: Layer::under_every_problem()?,
            stronger: Vec::new(),
        };
        if let Some(file) = &own_file {
            layers.weaker.push(Layer::of_problem(file)?);
        }
        if let Some(file) = &file_in_package {
            layers.stronger.push(Layer::of_problem(file)?);
        }
        layers.stronger.push(Layer::of_flags(flags)?);
        let settings = layers.fold_around(package.as_ref().map(|package| values_of(package, &package.settings)))?;
        let mut variants = Vec::new();
        for values in package
            .iter()
            .flat_map(|it| it.variants.iter().map(|variant| values_of(it, variant)))
        {
            let variant = layers.fold_around(Some(values))?;
            variants.push(CaseOptions {
                rules: Some(variant.rules),
                referee_args: Some(variant.referee_args.0),
                ..CaseOptions::default()
            });
        }

        if has_matching_flag && settings.has_referee() {
            notes.warn("--match, --tolerance and --ignore-case do nothing beside a checker or interactor");
        }
        if let Some(other) = &location.passed_over {
            let other = process::quote(&text::path(other));
            notes.warn(format!(
                "the solution lies in the problem {other}, but the cases here are taken; for its own, add -p {other}"
            ));
        }
        let found = file_in_package.or(own_file);
        if found.is_none()
            && let Some(misplaced) = layer::problem_file_in(&location.root)
        {
            let place = text::path(&location.cases_folder);
            notes.warn(format!(
                "{} is not read: its place is in {place}",
                text::path(misplaced)
            ));
        }
        let has_time_limit = layers.stronger.iter().any(|layer| layer.values.time_limit.is_some());
        Ok(Self {
            settings_file: found.unwrap_or_else(|| location.cases_folder.join(PROBLEM_FILE)),
            lacks_time_limit: !has_time_limit && package.as_ref().is_some_and(|it| it.settings.time_limit.is_none()),
            location,
            settings,
            package,
            variants,
        })
    }

    /// The solution that is named, or else the one that is meant.
    pub fn solution(&self, named: Option<&Path>) -> Result<PathBuf> {
        if let Some(path) = named.or(self.settings.solution.as_deref()) {
            return existing(path);
        }
        let shared = self.location.side_by_side_folder();
        let mut candidates = match &shared {
            Some(folder) => location::sources_of(folder, &self.settings.languages),
            None => Vec::new(),
        };
        if candidates.is_empty() && (shared.is_none() || self.location.is_named) {
            let preferred = self.location.root.join(SOLUTION).join("main.rs");
            if preferred.is_file() {
                return Ok(preferred);
            }
            candidates = self.sources().into_iter().filter(|path| is_main(path)).collect();
        }
        ensure!(
            candidates.len() < 2,
            "several files could be the solution: {}\nname one, or set `solution` in {}",
            Vec::from_iter(candidates.iter().map(text::path)).join(", "),
            text::path(&self.settings_file)
        );
        candidates.pop().with_context(|| {
            let wanted = shared.map_or("solution/main.* or main.*".into(), |it| {
                text::path(it.with_extension("*"))
            });
            let example = location::saved_last(self.sources().into_iter().filter(|path| !self.is_tool(path)));
            format!(
                "no solution here: there is no {wanted}\n\
                 name a file, as in `harness {}`, or start a problem with `harness new DIR`",
                process::quote(&text::path(example.unwrap_or("a.cpp".into())))
            )
        })
    }

    pub fn is_tool(&self, path: &Path) -> bool {
        let Settings {
            checker,
            interactor,
            generator,
            validator,
            grader,
            ..
        } = &self.settings;
        [checker, interactor, generator, validator, grader]
            .into_iter()
            .flatten()
            .any(|tool| files::is_same(tool, path))
    }

    /// Those in the folders where a solution is looked for.
    fn sources(&self) -> Vec<PathBuf> {
        let listed = self
            .location
            .solution_folders()
            .into_iter()
            .flat_map(|folder| files::list(&folder));
        listed
            .filter(|path| self.settings.languages.of(path).is_some())
            .collect()
    }
}

fn values_of(package: &Package, settings: &PackageSettings) -> Values {
    let settings = settings.clone();
    Values {
        time_limit: settings.time_limit,
        memory_limit: settings.memory_limit,
        output_limit: settings.output_limit,
        mode: settings.mode,
        tolerance: settings
            .tolerance
            .map(|it| Tolerance::of_package(it.absolute, it.relative)),
        ignore_case: settings.ignore_case,
        input_file: settings.input_file,
        output_file: settings.output_file,
        checker: settings.checker,
        interactor: settings.interactor,
        protocol: settings.protocol,
        referee_args: settings.referee_args.map(Words),
        passes: settings.passes,
        validator: settings.validator,
        validator_args: settings.validator_args.map(Words),
        extras: Some(package.extras.clone()),
        ..Values::default()
    }
}

fn existing(path: &Path) -> Result<PathBuf> {
    if path.symlink_metadata().is_ok() {
        return Ok(path.into());
    }
    let beside = files::list(files::folder_of(path));
    let is_alike = |other: &&PathBuf| other.extension() == path.extension() || other.file_stem() == path.file_stem();
    let names = beside
        .iter()
        .filter(is_alike)
        .filter(|other| other.is_file())
        .map(|other| files::name(other));
    let nearest = text::nearest(files::name(path), names).map(|name| path.with_file_name(name));
    let hint = nearest.map(|nearest| format!("; the nearest is {}", text::path(nearest)));
    bail!(
        "cannot read {}: there is no such file{}",
        text::path(path),
        hint.unwrap_or_default()
    )
}

fn is_main(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main"))
}

/// The settings on either side of a package's own.
struct Layers {
    /// The built-in ones, the user's, and a `problem.toml` outside any package.
    weaker: Vec<Layer>,
    /// A `problem.toml` inside the package, and the flags.
    stronger: Vec<Layer>,
}

impl Layers {
    fn fold_around(&self, of_package: Option<Values>) -> Result<Settings> {
        let mut layers = self.weaker.clone();
        if let Some(values) = of_package {
            layers.iter_mut().for_each(|layer| forget_judging(&mut layer.values));
            layers.push(Layer::new(Origin::Package, values));
        }
        layers.extend_from_slice(&self.stronger);
        Settings::fold(layers)
    }
}

/// A package that has no checker, tolerance or named file has said so, and a file outside it cannot add one.
fn forget_judging(values: &mut Values) {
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
