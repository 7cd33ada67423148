//! Lays out a new problem.

use std::fs::{
    File, {self},
};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::solutions::is_main;
use super::{CASES, Location, SOLUTION, side_by_side};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::language::Language;
use crate::settings::{Settings, edit, problem as settings_file, user};
use crate::{process, source};

const SETTINGS: &str = r#"# Remove the # from a line to use it. Paths are relative to this file.
# time-limit = "2s"
# memory-limit = "256M"
# tolerance = 1e-6
# checker = "../checker.cpp"
# generator = "../generator.py"
# reference = "../brute.py"
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `NAME/solution/main.EXT` and `NAME/cases/`.
    Folder,
    /// `NAME.EXT` and `NAME.cases/`.
    SideBySide,
}

/// A problem that is not written yet, and whose files are known to be free.
pub struct Plan {
    pub location: Location,
    pub solution: PathBuf,
    pub settings_file: PathBuf,
    code: Vec<u8>,
}

impl Plan {
    /// `settings` gives the languages, by which a solution that is there already is known.
    pub fn new(name: &Path, form: Form, language: &Language, settings: &Settings) -> Result<Self> {
        let template = Template::of(language)?;
        let (location, solution) = match form {
            Form::Folder => (
                Location::of_folder(name.into()),
                name.join(SOLUTION).join(&template.name),
            ),
            Form::SideBySide => {
                ensure!(name.file_name().is_some(), "{} cannot name a problem", text::path(name));
                let solution = name.with_added_extension(files::extension(&template.name));
                (Location::beside_others(side_by_side::cases_of(&solution)), solution)
            }
        };
        let mut existing = match form {
            Form::Folder => files::list(&name.join(SOLUTION)),
            Form::SideBySide => side_by_side::sources_of(&location.cases_folder, &settings.languages),
        };
        existing.extend(settings_file::within(&location.cases_folder));
        if let Some(file) = existing.first() {
            bail!(
                "{} holds a problem already: {} exists",
                text::path(name),
                text::path(file)
            );
        }
        ensure!(
            !location.root.is_file(),
            "{} is a file, not a folder",
            text::path(&location.root)
        );
        ensure!(
            form == Form::SideBySide || !name.ends_with(CASES),
            "a problem called `{CASES}` would be taken for the cases of the folder above it"
        );
        let settings_file = location.cases_folder.join(settings_file::NAME);
        Ok(Self {
            location,
            solution,
            settings_file,
            code: template.code,
        })
    }

    pub fn create(&self, judge: Option<&str>) -> Result<()> {
        let judge = judge.map(|name| edit::entry("judge", name)).unwrap_or_default();
        process::uninterrupted(|| {
            write_new(&self.solution, &self.code)?;
            write_new(&self.settings_file, (judge + SETTINGS).as_bytes())
        })
    }
}

fn write_new(path: &Path, content: &[u8]) -> Result<()> {
    fs::create_dir_all(files::folder_of(path)).with_context(cannot("write", path))?;
    File::create_new(path)
        .and_then(|mut file| file.write_all(content))
        .with_context(cannot("write", path))
}

/// A first solution.
pub struct Template {
    name: PathBuf,
    code: Vec<u8>,
}

impl Template {
    /// The user's own, else the built-in one.
    pub fn of(language: &Language) -> Result<Self> {
        let own = Self::own_file(language).unwrap_or_default();
        if own.is_file() {
            return Ok(Self {
                name: files::name(&own).into(),
                code: source::read(&own)?,
            });
        }
        let Some((name, code)) = language.template() else {
            bail!(
                "there is no template for {}\nsave one as {}",
                text::escape(&language.name),
                text::path(own)
            )
        };
        Ok(Self {
            name: name.into(),
            code: code.into(),
        })
    }

    /// Where the user's own is, or would be.
    pub fn own_file(language: &Language) -> Option<PathBuf> {
        let folder = user::templates_folder()?;
        let found = files::list(&folder)
            .into_iter()
            .find(|path| is_main(path) && language.claims(path));
        let extension = language.definition.extensions.first()?.trim_start_matches('.');
        Some(found.unwrap_or_else(|| folder.join(format!("main.{extension}"))))
    }
}
