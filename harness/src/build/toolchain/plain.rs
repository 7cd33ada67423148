//! A language that is only a table. If it runs from its source, a copy is run, which no editor can change.

use std::path::{Path, PathBuf};
use std::{fs, slice};

use anyhow::{Context, Result, ensure};
use memchr::memmem;

use crate::base::files::cannot;
use crate::base::{files, text};
use crate::build::compilation::{Attempt, Compilation};
use crate::build::recipe::Recipe;
use crate::process::{Invocation, Stamp};
use crate::source;

/// The folder of the copies, among the products.
const COPIES: &str = "script";
/// Ways in which a script finds files by its own place, so that a copy would miss them.
const SENSES_OF_PLACE: [&str; 11] = [
    "__file__",
    "__dirname",
    "__filename",
    "__dir__",
    "__FILE__",
    "import.meta",
    "argv[0]",
    "sys.path",
    "$0",
    "BASH_SOURCE",
    "../",
];
/// These decide how the scripts below them are read.
const PROJECT_FILES: [&str; 2] = ["package.json", "node_modules"];

pub fn prepare(recipe: &mut Recipe) {
    let flags = recipe.judge.as_ref().and_then(|judge| judge.compiler.flags.clone());
    recipe.flags.extend(flags);
}

pub fn command(compilation: &Compilation) -> Invocation {
    let recipe = compilation.recipe;
    recipe.build_command(recipe.source_argument(), compilation.products)
}

pub fn compile(compilation: &mut Compilation) -> Result<Attempt> {
    let recipe = compilation.recipe;
    if let Some(refusal) = compilation.apply_code_rules(slice::from_ref(&recipe.sources.main)) {
        return Ok(refusal);
    }
    if recipe.runs_its_source() && recipe.sources.staging.is_none() {
        copy_script(compilation)?;
    }
    if !recipe.has_build() {
        return Ok(Attempt::accepted());
    }
    compilation.call_on(&recipe.source_argument(), &command(compilation))
}

fn copy_script(compilation: &Compilation) -> Result<()> {
    let folder = compilation.recipe.sources.folder();
    let Some(scripts) = movable_scripts(compilation) else {
        return Ok(());
    };
    for script in scripts {
        let copy = compilation.products.join(COPIES).join(script.strip_prefix(folder)?);
        fs::create_dir_all(files::folder_of(&copy)).with_context(cannot("write", &copy))?;
        fs::copy(script, &copy).with_context(cannot("write", &copy))?;
    }
    Ok(())
}

/// The script and those that it may import. None if they might not work from another folder.
fn movable_scripts<'a>(compilation: &'a Compilation) -> Option<Vec<&'a PathBuf>> {
    let folder = compilation.recipe.sources.folder();
    let is_project = |above: &Path| PROJECT_FILES.iter().any(|name| above.join(name).exists());
    // An interpreter looks for imports beside the file that a link leads to.
    if folder.ancestors().any(is_project) || compilation.recipe.sources.main.is_symlink() {
        return None;
    }
    let beside = files::list(folder);
    let (main, others) = compilation.local_sources.split_first()?;
    let mut others: Vec<&PathBuf> = others.iter().filter(|path| path.starts_with(folder)).collect();
    let mut taken = vec![main];
    let mut next = 0;
    while let Some(script) = taken.get(next) {
        let code = source::read(script).ok()?;
        let has = |text: &str| memmem::find(&code, text.as_bytes()).is_some();
        if SENSES_OF_PLACE.into_iter().any(has) {
            return None;
        }
        taken.extend(others.extract_if(.., |path| has(module_name(path, folder))));
        let is_taken = |path: &PathBuf| taken.iter().any(|script| script.starts_with(path));
        let is_missed =
            |path: &PathBuf| !is_taken(path) && source::is_imported_by(module_name(path, folder).as_ref(), &code);
        if beside.iter().any(is_missed) {
            return None;
        }
        next += 1;
    }
    Some(taken)
}

/// What an import of a file in or under `folder` must name: `a` for `a.py`, and for `a/b.py`.
fn module_name<'a>(path: &'a Path, folder: &Path) -> &'a str {
    let first = path
        .strip_prefix(folder)
        .ok()
        .and_then(|relative| relative.iter().next());
    let name = first.and_then(|name| name.to_str()).unwrap_or_default();
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Where a program's source is while it runs.
#[derive(Default)]
pub enum Script {
    /// The program does not need it.
    #[default]
    Compiled,
    Copied {
        copy: PathBuf,
        /// What messages call the folder of the original.
        shown_folder: PathBuf,
    },
    InPlace {
        path: PathBuf,
        stamp: Option<Stamp>,
    },
}

impl Script {
    pub(in crate::build) fn of(recipe: &Recipe, products: &Path) -> Self {
        let sources = &recipe.sources;
        if !recipe.runs_its_source() {
            return Self::Compiled;
        }
        let copy = if sources.staging.is_some() {
            sources.main.clone()
        } else {
            products.join(COPIES).join(sources.main.file_name().unwrap_or_default())
        };
        if copy.is_file() {
            let shown_folder = sources.shown_folder.clone();
            return Self::Copied { copy, shown_folder };
        }
        Self::InPlace {
            path: sources.main.clone(),
            stamp: Stamp::of(&sources.main),
        }
    }

    pub(in crate::build) fn copy(&self) -> Option<&Path> {
        match self {
            Self::Copied { copy, .. } => Some(copy),
            Self::Compiled | Self::InPlace { .. } => None,
        }
    }

    /// What a program wrote, such as a traceback, with the user's files named in place of their copies.
    pub fn with_own_paths(&self, stderr: Vec<u8>) -> Vec<u8> {
        let Self::Copied { copy, shown_folder } = self else {
            return stderr;
        };
        let copies = files::folder_of(copy).join("");
        let originals = shown_folder.join("");
        let copies = copies.as_os_str().as_encoded_bytes();
        let mut result = Vec::new();
        let mut done = 0;
        for start in memmem::find_iter(&stderr, copies) {
            result.extend(&stderr[done..start]);
            result.extend(originals.as_os_str().as_encoded_bytes());
            done = start + copies.len();
        }
        result.extend(&stderr[done..]);
        result
    }

    /// Fails if cases may have met different versions of it.
    pub fn require_unchanged(&self) -> Result<()> {
        if let Self::InPlace { path, stamp } = self {
            let shown = text::path(path);
            ensure!(
                Stamp::of(path) == *stamp,
                "{shown} was saved while it was being judged; run again"
            );
        }
        Ok(())
    }
}
