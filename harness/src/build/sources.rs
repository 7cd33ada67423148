//! The files of one program: a source, a folder of them, or a copy of either that the cache keeps.

use std::ffi::OsString;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Builder;
use super::entry::Entry;
use super::toolchain::Toolchain;
use super::tree::{
    Tree, constants_for, {self},
};
use crate::base::{files, text};
use crate::language::Language;
use crate::package::kattis::Constants;
use crate::source;

const MAIN_NAMES: [&str; 3] = ["__main__", "main", "solution"];

pub struct Sources {
    /// The file or the folder, as the user wrote it.
    pub named: PathBuf,
    /// Absolute, as are the other paths.
    pub main: PathBuf,
    /// Others that the compiler must be given with it.
    pub companions: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    /// Searched last, for the headers that the judge has.
    pub judge_folders: Vec<PathBuf>,
    /// What messages call the folder of `main`.
    pub shown_folder: PathBuf,
    /// Holds the files, if they are copies.
    pub staging: Option<Arc<Entry>>,
}

impl Sources {
    pub fn file(path: &Path) -> Result<Self> {
        Ok(Self {
            named: path.into(),
            main: files::absolute(path)?,
            companions: Vec::new(),
            include_folders: Vec::new(),
            judge_folders: Vec::new(),
            shown_folder: files::folder_of(path).into(),
            staging: None,
        })
    }

    /// A copy of a file, away from all others. The same text gets the same place, and so the same build.
    pub fn alone(builder: &Builder, path: &Path) -> Result<Self> {
        let name = Path::new(path.file_name().unwrap_or_default());
        let staging = Tree::of_one(name, source::read(path)?).stage(builder)?;
        let mut sources = Self::file(path)?;
        sources.main = staging.products().join(name);
        sources.staging = Some(staging.into());
        sources.judge_folders = builder.judge_folders.clone();
        if path.is_absolute() {
            // A temporary file is gone by the time that anybody reads of it.
            sources.shown_folder = PathBuf::new();
        }
        Ok(sources)
    }

    /// A file or a folder, with what its package supplies.
    pub fn find(builder: &Builder, path: &Path, language: &Language) -> Result<Self> {
        let mut sources = if path.is_dir() {
            builder.watchlist.add_tree(path);
            Self::in_folder(path, language)?
        } else {
            Self::file(path)?
        };
        for folder in builder.package.iter().flat_map(|package| &package.include_folders) {
            sources.include_folders.push(files::absolute(folder)?);
        }
        if let Some(constants) = constants_for(path, builder) {
            sources.fill_in(constants, builder)?;
        }
        Ok(sources)
    }

    fn in_folder(folder: &Path, language: &Language) -> Result<Self> {
        let toolchain = Toolchain::of(language);
        let mut candidates = tree::list(folder)?;
        candidates.retain(|path| language.claims(path) || toolchain.compiles_along(path));
        let main = main_among(&candidates, folder, language)?.clone();
        let mut sources = Self::file(&main)?;
        sources.named = folder.into();
        sources.include_folders.push(files::absolute(folder)?);
        for path in candidates {
            if path != main && toolchain.compiles_along(&path) {
                sources.companions.push(files::absolute(&path)?);
            }
        }
        Ok(sources)
    }

    /// Moves to a copy of the files, if any of them names a constant.
    fn fill_in(&mut self, constants: &Constants, builder: &Builder) -> Result<()> {
        let named = files::absolute(&self.named)?;
        let mut tree = Tree::read(&named)?;
        if !tree.fill_in(constants)? {
            return Ok(());
        }
        let staging = tree.stage(builder)?;
        let root = if named.is_dir() {
            &named
        } else {
            files::folder_of(&named)
        };
        let copies = staging.products();
        // What lies beside a lone file, or above a folder, is still found.
        self.include_folders.push(self.folder().into());
        for path in iter::once(&mut self.main).chain(&mut self.companions) {
            *path = copies.join(path.strip_prefix(root)?);
        }
        self.include_folders.insert(0, copies);
        self.staging = Some(staging.into());
        Ok(())
    }

    /// An error names the file as the user knows it.
    pub fn read_main(&self) -> Result<Vec<u8>> {
        if self.staging.is_some() {
            return source::read(&self.main);
        }
        source::read(&self.shown_folder.join(self.main.file_name().unwrap_or_default()))
    }

    /// Where the compiler runs.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.main)
    }

    pub fn include_flags(&self) -> Vec<OsString> {
        let mut flags = Vec::new();
        for (flag, folders) in [("-I", &self.include_folders), ("-idirafter", &self.judge_folders)] {
            flags.extend(folders.iter().flat_map(|folder| [flag.into(), folder.into()]));
        }
        flags
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        iter::once(&self.main).chain(&self.companions)
    }
}

/// The only source; else the one with a usual name; else the first with a `main`.
fn main_among<'a>(sources: &'a [PathBuf], folder: &Path, language: &Language) -> Result<&'a PathBuf> {
    if let [only] = sources {
        return Ok(only);
    }
    let own = || sources.iter().filter(|path| language.claims(path));
    for name in MAIN_NAMES {
        let has_name = |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
        if let Some(main) = own().filter(has_name).min_by_key(|path| path.components().count()) {
            return Ok(main);
        }
    }
    let is_start = |path: &&PathBuf| {
        let code = source::read(path).unwrap_or_default();
        match language.definition.syntax {
            Some(syntax) => source::has_main(&code, syntax),
            None => !own().any(|other| other != *path && imports(other, path)),
        }
    };
    let starts: Vec<&PathBuf> = own().filter(is_start).collect();
    match (starts.as_slice(), own().next()) {
        ([only], _) => Ok(only),
        // The linker finds it.
        (_, Some(first)) if Toolchain::of(language) == Toolchain::C => Ok(first),
        _ => bail!(
            "cannot tell which file of {} starts the program; call it main.{}",
            text::path(folder),
            text::escape(files::extension(&sources[0]))
        ),
    }
}

fn imports(script: &Path, module: &Path) -> bool {
    source::read(script).is_ok_and(|code| source::is_imported_by(module, &code))
}
