//! Reads a contest package: a layer of settings, and what only a package knows. It is a stranger's, so no path may
//! lead out of it.

mod claim;
pub mod kattis;
mod library_checker;
mod polygon;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::claim::{Claim, Demand, Glob, Submission, Verdicts};
use super::Cases;
use super::cases::{Group, ScoreRule};
use crate::base::files::cannot;
use crate::base::{Notes, Size, decode, files, text};
use crate::process;
use crate::settings::Values;

/// More tests than this are refused.
const MOST_TESTS: usize = 100_000;
const LARGEST_METADATA: Size = Size::mib(4);
/// How the names start of the folders that packages have beside their tests. Cases in any other are the user's.
const OWN_FOLDERS: [&str; 22] = [
    "answer_",
    "attachments",
    "check",
    "data/bad",
    "data/fuzz",
    "data/invalid",
    "data/testing_tool",
    "data/valid_",
    "files/",
    "gen",
    "grader",
    "include/",
    "input_",
    "out/",
    "output_",
    "problem_s",
    "scripts/",
    "sol",
    "stat",
    "stresses/",
    "submissions/",
    "visualizer",
];

/// Metadata that may lie near cases, and why it is not read.
const UNREAD: [(&str, &str); 12] = [
    ("config.yaml", "it is Hydro's"),
    ("config.yml", "it is Luogu's"),
    ("data.yml", "it is SYZOJ's"),
    ("init.yml", "it is DMOJ's"),
    ("problem.conf", "it is UOJ's"),
    ("problem.cfg", "it is ejudge's"),
    ("valuer.cfg", "it is ejudge's"),
    ("task.yaml", "it is CMS's"),
    ("problem.json", "it is TPS's"),
    ("problem.yaml", "it has no data/ beside it, as Kattis's has"),
    ("domjudge-problem.ini", "it has no data/ beside it"),
    ("problem.xml", "it is not Polygon's"),
];

#[derive(Default)]
pub struct Package {
    pub root: PathBuf,
    /// The file that says most about it.
    pub metadata: PathBuf,
    pub values: Values,
    /// What takes the place of `values` for the tests that are judged otherwise.
    pub variants: Vec<Values>,
    /// The folder that tests are named from, unless `--cases` names another.
    pub tests_folder: PathBuf,
    /// Also those that were not generated.
    pub tests: Vec<Test>,
    /// What makes the tests and answers that are missing.
    pub generator: Option<&'static str>,
    pub groups: Vec<Group>,
    pub submissions: Vec<Submission>,
    /// The folders, from its root, of tests that are not judged.
    other_tests: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Test {
    /// From the package's root, with `/` between folders.
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// An index into `variants`.
    pub variant: Option<usize>,
    pub group: Option<String>,
    /// What it adds to a group that sums its tests.
    pub worth: f64,
    /// The points with which a checker says that it is solved in full.
    pub full_marks: Option<f64>,
    pub score_rule: ScoreRule,
}

struct PackageFormat {
    /// The names of the files that may describe one.
    metadata: &'static [&'static str],
    is_in: fn(&Path) -> bool,
    /// Gives nothing for another tool's file of the same name.
    read: fn(&Folder, &Notes) -> Result<Option<Package>>,
}

const FORMATS: [PackageFormat; 3] = [
    PackageFormat {
        metadata: &[kattis::METADATA, kattis::DOMJUDGE_METADATA],
        is_in: kattis::is_in,
        read: kattis::read,
    },
    PackageFormat {
        metadata: &[polygon::METADATA],
        is_in: polygon::is_in,
        read: polygon::read,
    },
    PackageFormat {
        metadata: &[library_checker::METADATA],
        is_in: library_checker::is_in,
        read: library_checker::read,
    },
];

/// Whether the folder holds a file that has the name of a package's metadata.
pub fn is_root(folder: &Path) -> bool {
    FORMATS.iter().any(|format| (format.is_in)(folder))
}

/// Whether a file has the name of a package's metadata.
pub fn is_metadata(file: &Path) -> bool {
    FORMATS
        .iter()
        .any(|format| format.metadata.contains(&files::name(file)))
}

impl Package {
    pub fn read(root: &Path, notes: &Notes) -> Result<Option<Self>> {
        let folder = Folder {
            root: root.into(),
            real: fs::canonicalize(files::or_current(root)).with_context(cannot("read", root))?,
        };
        for format in FORMATS.iter().filter(|format| (format.is_in)(root)) {
            if let Some(mut package) = (format.read)(&folder, notes)? {
                let mut sizes = HashMap::new();
                for name in package.tests.iter().filter_map(|test| test.group.as_ref()) {
                    *sizes.entry(name).or_insert(0) += 1;
                }
                for group in &mut package.groups {
                    group.size = sizes.get(&group.name).copied().unwrap_or(0);
                }
                return Ok(Some(package));
            }
        }
        Ok(None)
    }

    /// Whether a path from its root is in one of its own folders, beside those of its tests.
    pub fn owns(&self, path: &Path) -> bool {
        let text = files::to_slash(path);
        OWN_FOLDERS.iter().any(|start| text.starts_with(start))
            || self.other_tests.iter().any(|it| path.starts_with(it))
    }

    /// What its metadata calls the test that has this input.
    pub fn name_of(&self, input: &Path) -> String {
        files::to_slash(&input.strip_prefix(&self.root).unwrap_or(input).with_extension(""))
    }
}

/// For cases that are in no package.
pub fn mention_unread_metadata(cases: &Cases, notes: &Notes) {
    let above = files::normalize(&cases.folder.join(".."));
    for (name, reason) in UNREAD {
        let mut places = vec![cases.folder.join(name)];
        // Many tools have a `config` file, so only one among the cases is a judge's.
        if !name.starts_with("config.") {
            places.push(above.join(name));
        }
        if let Some(file) = places.iter().find(|file| file.is_file()) {
            notes.advise(format!(
                "{} is not read, since {reason}; give its limits and checker in problem.toml",
                text::path(file)
            ));
        }
    }
    let folders = cases.list.iter().flat_map(|case| {
        let above = case.input.path.ancestors().skip(1);
        above.take_while(|folder| folder.starts_with(&cases.folder) && *folder != cases.folder)
    });
    if let Some(package) = BTreeSet::from_iter(folders).into_iter().find(|folder| is_root(folder)) {
        let folder = text::path(package);
        notes.advise(format!(
            "{folder} is a package, whose metadata is read only with --cases {}",
            process::quote(&folder)
        ));
    }
}

pub struct Folder {
    pub root: PathBuf,
    /// With its links resolved.
    real: PathBuf,
}

impl Folder {
    /// The file that metadata names, which need not exist.
    fn resolve(&self, written: &str) -> Result<PathBuf> {
        let refusal = || format!("the path `{}` leaves the package", text::escape(written));
        // A colon is that of a drive.
        ensure!(!written.starts_with(['/', '\\']) && !written.contains(':'), refusal());
        let mut parts = Vec::new();
        for part in written.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => ensure!(parts.pop().is_some(), refusal()),
                _ => parts.push(part),
            }
        }
        ensure!(!parts.is_empty(), "the path `{}` names no file", text::escape(written));
        let mut path = self.root.clone();
        path.extend(parts);
        self.confine(&path)?;
        Ok(path)
    }

    /// Refuses a path that a link leads out of the package.
    fn confine(&self, path: &Path) -> Result<()> {
        match fs::canonicalize(path) {
            Ok(real) if !real.starts_with(&self.real) => {
                bail!(
                    "{} leaves the package: it is a link to {}",
                    text::path(path),
                    text::path(real)
                )
            }
            _ => Ok(()),
        }
    }

    /// A file of metadata, however it was saved. A title in a legacy encoding does no harm.
    fn read(&self, path: &Path) -> Result<String> {
        self.confine(path)?;
        decode::file(path, LARGEST_METADATA)
    }

    /// The path from the root, as a test's name has it.
    fn name_of(&self, path: &Path) -> String {
        files::to_slash(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

/// Reads a number with the unit that its format implies, within the bounds of a setting.
fn quantity<T: std::str::FromStr<Err = String>>(number: &str, unit: &str) -> Result<T> {
    let number = number.trim();
    ensure!(
        number.parse::<f64>().is_ok(),
        "expected a number, not {}",
        text::quoted(number)
    );
    format!("{number} {unit}").parse().map_err(anyhow::Error::msg)
}

fn points(number: &str) -> Result<f64> {
    match number.trim().parse() {
        Ok(points @ 0.0..=1e15) => Ok(points),
        _ => bail!("expected points from 0 to 1e15, not {}", text::quoted(number)),
    }
}
