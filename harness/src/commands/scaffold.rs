//! Lays out a new problem.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::{files, text};
use crate::problem::{CASES, Location, SOLUTION, location};
use crate::settings::layer::PROBLEM_FILE;
use crate::settings::{Language, Settings, layer};
use crate::{process, report, source};

pub const SETTINGS: &str = r#"# Remove the # from a line to use it. Paths are relative to this file.
# time-limit = "2s"
# memory-limit = "256M"
# tolerance = 1e-6
# checker = "../checker.cpp"
# shape = "tests 1..100; n = 1..2e5; a[n] = 1..1e9; sum n <= 2e5"
# generator = "../generator.py"
# reference = "../brute.py"
"#;

/// The first solution in each language: the language, the file's name, its text.
const TEMPLATES: [(&str, &str, &str); 7] = [
    ("rust", "main.rs", include_str!("templates/rust.txt")),
    ("c", "main.c", include_str!("templates/c.txt")),
    ("cpp", "main.cpp", include_str!("templates/cpp.txt")),
    ("python", "main.py", include_str!("templates/python.txt")),
    ("java", "Main.java", include_str!("templates/java.txt")),
    ("go", "main.go", include_str!("templates/go.txt")),
    ("javascript", "main.js", include_str!("templates/javascript.txt")),
];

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
        let (place, solution) = match form {
            Form::Folder => (
                Location::of_folder(name.into()),
                name.join(SOLUTION).join(&template.name),
            ),
            Form::SideBySide => {
                ensure!(name.file_name().is_some(), "{} cannot name a problem", text::path(name));
                let solution = name.with_added_extension(files::extension(&template.name));
                (Location::beside_others(location::cases_of(&solution)), solution)
            }
        };
        let mut existing = match form {
            Form::Folder => files::list(&name.join(SOLUTION)),
            Form::SideBySide => location::sources_of(&place.cases_folder, &settings.languages),
        };
        existing.extend(layer::problem_file_in(&place.cases_folder));
        if let Some(file) = existing.first() {
            bail!(
                "{} holds a problem already: {} exists",
                text::path(name),
                text::path(file)
            );
        }
        ensure!(
            !place.root.is_file(),
            "{} is a file, not a folder",
            text::path(&place.root)
        );
        ensure!(
            form == Form::SideBySide || !name.ends_with(CASES),
            "a problem called `{CASES}` would be taken for the cases of the folder above it"
        );
        let settings_file = place.cases_folder.join(PROBLEM_FILE);
        Ok(Self {
            location: place,
            solution,
            settings_file,
            code: template.code,
        })
    }

    pub fn create(&self, judge: Option<&str>) -> Result<()> {
        let judge = judge.map(|name| setting("judge", name) + "\n").unwrap_or_default();
        process::uninterrupted(|| {
            files::write_new(&self.solution, &self.code)?;
            files::write_new(&self.settings_file, (judge + SETTINGS).as_bytes())
        })?;
        let place = match self.location.side_by_side_folder() {
            Some(_) => String::new(),
            None => format!(" in {}", text::path(&self.location.root)),
        };
        report::done(
            "Created",
            format!(
                "a problem{place}: {}, {}",
                text::path(&self.solution),
                text::path(&self.settings_file)
            ),
        )
    }
}

/// A first solution.
pub struct Template {
    pub name: PathBuf,
    pub code: Vec<u8>,
}

impl Template {
    /// The user's own, else the built-in one.
    pub fn of(language: &Language) -> Result<Self> {
        let own = own_template("main", language).unwrap_or_default();
        if own.is_file() {
            return Ok(Self {
                name: files::name(&own).into(),
                code: source::read(&own)?,
            });
        }
        let Some(&(_, name, code)) = TEMPLATES.iter().find(|(name, ..)| *name == language.name) else {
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
}

/// Where the user's own template of this name is, or would be.
pub fn own_template(stem: &str, language: &Language) -> Option<PathBuf> {
    let folder = layer::user_folder()?.join("templates");
    let has_stem = |path: &Path| path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem));
    let mut all = files::list(&folder).into_iter();
    let found = all.find(|path| has_stem(path) && language.claims(path));
    Some(found.unwrap_or_else(|| folder.join(language.file_name(stem))))
}

/// A line of a settings file. JSON's escapes are TOML's too, but TOML has no bare DEL.
pub fn setting(key: &str, value: impl Into<serde_json::Value>) -> String {
    format!("{key} = {}", value.into()).replace('\x7F', r"\u007F")
}
