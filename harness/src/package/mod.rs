//! Reads a contest package: a layer of settings, and what only a package knows.

mod claim;
mod folder;
mod glob;
pub mod kattis;
mod library_checker;
mod polygon;
mod unread;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use claim::{Claim, Demand, Observed, Outcome, Outcomes, Submission};
use folder::Folder;
pub use unread::mention_unread_metadata;

use crate::base::{Notes, files};
use crate::cases::Group;
use crate::settings::{Layer, Origin, Values};

/// More tests than this are refused.
const MOST_TESTS: usize = 100_000;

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
    /// Where its C and C++ programs find their headers.
    pub include_folders: Vec<PathBuf>,
    pub constants: kattis::Constants,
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
}

struct Format {
    /// The names of the files that may describe one.
    metadata: &'static [&'static str],
    is_in: fn(&Path) -> bool,
    /// Gives nothing for another tool's file of the same name.
    read: fn(&Folder, &Notes) -> Result<Option<Package>>,
}

const FORMATS: [Format; 3] = [
    Format {
        metadata: &[kattis::METADATA, kattis::DOMJUDGE_METADATA],
        is_in: kattis::is_in,
        read: kattis::read,
    },
    Format {
        metadata: &[polygon::METADATA],
        is_in: polygon::is_in,
        read: polygon::read,
    },
    Format {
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
        let folder = Folder::new(root)?;
        for format in FORMATS {
            if (format.is_in)(root)
                && let Some(mut package) = (format.read)(&folder, notes)?
            {
                package.count_tests_of_groups();
                return Ok(Some(package));
            }
        }
        Ok(None)
    }

    fn count_tests_of_groups(&mut self) {
        let mut sizes = HashMap::new();
        for name in self.tests.iter().filter_map(|test| test.group.as_ref()) {
            *sizes.entry(name).or_insert(0) += 1;
        }
        for group in &mut self.groups {
            group.size = sizes.get(&group.name).copied().unwrap_or(0);
        }
    }

    /// `values` are its own, or one of its variants.
    pub fn layer(&self, values: &Values) -> Layer {
        Layer::new(Origin::Package(self.metadata.clone()), values.clone())
    }

    /// What its metadata calls the test that has this input.
    pub fn name_of(&self, input: &Path) -> String {
        folder::name_from(&self.root, &input.with_extension(""))
    }
}
