//! The folders in which a C compiler looks for headers.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::files;

pub const SYSTEM_FOLDERS: [&str; 2] = ["/usr/include", "/usr/lib"];
/// Compilers look here by themselves, but what it holds was put there by the user.
const LOCAL_FOLDER: &str = "/usr/local/include";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IncludePath {
    /// For `#include "name"` alone, before the others.
    quoted: Vec<PathBuf>,
    angled: Vec<PathBuf>,
    /// The folders that come with the compiler, where it has been asked.
    built_in: Vec<PathBuf>,
}

impl IncludePath {
    /// The variables that add to it.
    pub const VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];

    /// What the words of a command that runs in `folder`, and the environment, add to the compiler's own.
    pub fn of_command(words: &[OsString], folder: &Path) -> Self {
        let [any_language, cpp, c] = Self::VARIABLES.map(folders_in_variable);
        let angled = [
            folders_after("-I", words),
            any_language,
            folders_after("-isystem", words),
            cpp,
            c,
            folders_after("-idirafter", words),
        ];
        Self {
            quoted: resolve(folders_after("-iquote", words), folder),
            angled: resolve(angled.concat(), folder),
            built_in: Vec::new(),
        }
    }

    /// From what GCC or Clang prints for `-E -v` in `folder`: with the user's flags and variables, and without.
    pub fn of_listings(told: &str, untold: &str, folder: &Path) -> Option<Self> {
        const QUOTED: &str = "#include \"...\"";
        const ANGLED: &str = "#include <...>";
        Some(Self {
            quoted: resolve(listed_under(QUOTED, told)?, folder),
            angled: resolve(listed_under(ANGLED, told)?, folder),
            built_in: resolve(listed_under(ANGLED, untold)?, folder),
        })
    }

    /// In the order of the search.
    pub(super) fn folders(&self, is_quoted: bool) -> Vec<PathBuf> {
        if is_quoted {
            [&self.quoted[..], &self.angled[..]].concat()
        } else {
            self.angled.clone()
        }
    }

    /// Whether the headers in one of its folders come with the system or the compiler.
    pub(super) fn is_system(&self, folder: &Path) -> bool {
        let is_built_in = self.built_in.iter().any(|built_in| folder == built_in);
        let is_in_system = SYSTEM_FOLDERS.iter().any(|system| folder.starts_with(system));
        is_in_system || (is_built_in && folder != Path::new(LOCAL_FOLDER))
    }
}

fn resolve(folders: Vec<PathBuf>, base: &Path) -> Vec<PathBuf> {
    folders.iter().map(|folder| files::tidy(&base.join(folder))).collect()
}

/// Both `-Ifolder` and `-I folder`.
pub fn folders_after(flag: &str, words: &[OsString]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix(flag)) {
            Some("") => folders.extend(words.next().map(PathBuf::from)),
            Some(attached) => folders.push(attached.into()),
            None => {}
        }
    }
    folders
}

fn folders_in_variable(name: &str) -> Vec<PathBuf> {
    match env::var_os(name) {
        Some(list) if !list.is_empty() => env::split_paths(&list).collect(),
        _ => Vec::new(),
    }
}

/// The indented lines under a heading.
fn listed_under(heading: &str, listing: &str) -> Option<Vec<PathBuf>> {
    let mut lines = listing.lines();
    lines.find(|line| line.starts_with(heading))?;
    Some(lines.map_while(|line| line.strip_prefix(' ')).map(Into::into).collect())
}
