//! The files of one program: a source, a folder of sources, or a copy in the cache.

use std::ffi::OsString;
use std::iter;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::cache::{self, Entry, FileTree};
use super::environment::Environment;
use super::options::Purpose;
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::settings::language::MAX_FILES;
use crate::settings::{Constants, Language};
use crate::source::{self, Syntax};

const MAIN_NAMES: [&str; 3] = ["__main__", "main", "solution"];
const C_EXTENSIONS: [&str; 6] = ["c", "C", "cc", "cpp", "cxx", "c++"];
const FOLDERS_WITHOUT_SOURCES: [&str; 4] = ["cases", "target", "node_modules", "__pycache__"];
const GRADER_COPIES: &str = "grader";
const MAX_FOLDER_SIZE: Size = Size::mib(256);

pub struct Sources {
    /// The file or the folder, as the user wrote it.
    pub named: PathBuf,
    /// This and the paths below are absolute.
    pub main: PathBuf,
    /// The text of `main`.
    pub code: Vec<u8>,
    /// The other sources that the compiler must be given.
    pub companions: Vec<PathBuf>,
    /// If there is one, it is among the sources.
    pub grader: Option<PathBuf>,
    pub include_flags: Vec<OsString>,
    /// What messages call the folder of `main`.
    pub shown_folder: PathBuf,
    /// The cache entry that holds the files, if they are copies.
    pub copies: Option<Arc<Entry>>,
}

impl Sources {
    /// Reads a file or a folder, with its package's constants and headers, and the problem's grader.
    pub fn find(path: &Path, language: &Language, purpose: Purpose, env: &Environment) -> Result<Self> {
        let extras = &env.settings.extras;
        let mut sources = if path.is_dir() {
            env.watchlist.add_tree(path);
            Self::in_folder(path, language)?
        } else {
            Self::file(path)?
        };
        if let Some(constants) = extras.constants_for(path) {
            sources.fill_in(constants)?;
        }
        for folder in &extras.include_folders {
            sources.add_include_folder("-I", &files::absolute(folder)?);
        }
        match &env.settings.grader {
            Some(grader) if purpose != Purpose::Tool && is_compiled_with(language, grader) => {
                sources.add_grader(grader)?
            }
            Some(grader) if purpose.is_judged() => bail!(
                "the grader {} and the solution must both be in C or C++, or both in Java",
                text::path(grader)
            ),
            // A reference in another language is built without the grader.
            _ => {}
        }
        Ok(sources)
    }

    /// Puts `code` in a folder of its own, under the name of `solution`. `grader_files` are the grader, if there is
    /// one, and then the headers that it includes. They are copied too, so that nothing else beside them is found.
    pub fn isolated(solution: &Path, code: &[u8], grader_files: &[PathBuf]) -> Result<Self> {
        let name = Path::new("solution").join(solution.file_name().unwrap_or_default());
        // The whole path is kept, because the grader may include `../task.h`.
        let name_of_copy = |path: &Path| -> PathBuf {
            let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
            Path::new(GRADER_COPIES).join(parts.collect::<PathBuf>())
        };
        let mut tree = FileTree::from([(name.clone(), code.into())]);
        for path in grader_files {
            tree.insert(name_of_copy(path), source::read(path)?);
        }
        let copies = cache::store_files(&tree)?;

        let mut sources = Self::file(solution)?;
        if text::line_at(&sources.code, sources.code.len()) != text::line_at(code, code.len()) {
            // Its line numbers are not those of the user's file.
            sources.shown_folder = PathBuf::new();
        }
        sources.main = copies.dir.output().join(name);
        sources.code = code.into();
        if let Some(grader) = grader_files.first() {
            sources.add_grader(&copies.dir.output().join(name_of_copy(grader)))?;
        }
        sources.copies = Some(copies);
        Ok(sources)
    }

    /// Makes messages name the grader's own files, and not their isolated copies.
    pub fn with_graders_real_paths(&self, log: &str) -> String {
        match &self.copies {
            Some(copies) => log.replace(&*copies.dir.output().join(GRADER_COPIES).to_string_lossy(), ""),
            None => log.into(),
        }
    }

    /// The solution may include the headers beside the grader.
    fn add_grader(&mut self, grader: &Path) -> Result<()> {
        files::require_regular(grader)?;
        let grader = files::absolute(grader)?;
        self.add_include_folder("-I", files::folder_of(&grader));
        if !self.all().contains(&grader) {
            self.companions.push(grader.clone());
        }
        self.grader = Some(grader);
        Ok(())
    }

    pub fn add_include_folder(&mut self, flag: &str, folder: &Path) {
        self.include_flags.extend([flag.into(), folder.into()]);
    }

    /// The compiler runs in this folder.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.main)
    }

    pub fn all(&self) -> Vec<PathBuf> {
        iter::once(&self.main).chain(&self.companions).cloned().collect()
    }

    /// The main source as the compiler is given it. Its bare name keeps messages short.
    pub fn argument(&self) -> OsString {
        let name = self.main.file_name().unwrap_or_default();
        // Any other name could be mistaken for a flag.
        if name.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
            name.into()
        } else {
            Path::new(".").join(name).into()
        }
    }

    fn file(path: &Path) -> Result<Self> {
        Ok(Self {
            named: path.into(),
            main: files::absolute(path)?,
            code: source::read(path)?,
            companions: Vec::new(),
            grader: None,
            include_flags: Vec::new(),
            shown_folder: files::folder_of(path).into(),
            copies: None,
        })
    }

    fn in_folder(folder: &Path, language: &Language) -> Result<Self> {
        let mut candidates = list(folder)?;
        candidates.retain(|path| language.has_extension_of(path) || is_compiled_with(language, path));
        let main = find_main(&candidates, folder, language)?;
        let mut sources = Self::file(main)?;
        sources.named = folder.into();
        sources.add_include_folder("-I", &files::absolute(folder)?);
        for path in &candidates {
            if path != main && is_compiled_with(language, path) {
                sources.companions.push(files::absolute(path)?);
            }
        }
        Ok(sources)
    }

    /// Switches to a copy of the files, if any of them uses a constant.
    fn fill_in(&mut self, constants: &Constants) -> Result<()> {
        let named = files::absolute(&self.named)?;
        let filled = read_files(&named, Some(constants))?;
        if filled == read_files(&named, None)? {
            return Ok(());
        }
        let copies = cache::store_files(&filled)?;
        let root = if named.is_dir() {
            &named
        } else {
            files::folder_of(&named)
        };
        // Headers beside a single file, or above a folder, must still be found.
        let original_folder = self.folder().to_owned();
        self.include_flags.clear();
        self.add_include_folder("-I", &copies.dir.output());
        self.add_include_folder("-I", &original_folder);
        for path in iter::once(&mut self.main).chain(&mut self.companions) {
            *path = copies.dir.output().join(path.strip_prefix(root)?);
        }
        self.code = source::read(&self.main)?;
        self.copies = Some(copies);
        Ok(())
    }
}

/// Whether one compiler command can take this file together with a source in `language`.
pub fn is_compiled_with(language: &Language, path: &Path) -> bool {
    match language.syntax {
        Syntax::C => C_EXTENSIONS.contains(&files::extension(path)),
        Syntax::Java => files::extension(path) == "java",
        _ => false,
    }
}

/// The files in `language` under a folder, which a program there might import.
pub fn nearby<'a>(folder: &'a Path, language: &'a Language) -> impl Iterator<Item = PathBuf> + 'a {
    let paths = files::walk(folder, &FOLDERS_WITHOUT_SOURCES).take(MAX_FILES);
    paths.filter(|path| language.has_extension_of(path))
}

/// Reads the files of a folder, or one file.
pub fn read_files(path: &Path, constants: Option<&Constants>) -> Result<FileTree> {
    let (root, paths) = if path.is_dir() {
        (path, list(path)?)
    } else {
        (files::folder_of(path), vec![path.into()])
    };
    let size: u64 = paths.iter().map(|path| files::size(path).0).sum();
    ensure!(
        size <= MAX_FOLDER_SIZE.0,
        "{} is over the limit of {MAX_FOLDER_SIZE}",
        text::path(path)
    );
    let mut tree = FileTree::new();
    for path in paths {
        let mut content = files::read(&path, MAX_FOLDER_SIZE)?;
        if let Some(constants) = constants
            && let Ok(text) = str::from_utf8(&content)
            && text.contains("{{")
        {
            content = constants.fill(text).with_context(cannot("build", &path))?.into();
        }
        tree.insert(path.strip_prefix(root)?.into(), content);
    }
    Ok(tree)
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = files::walk(folder, &[]).take(MAX_FILES + 1).collect();
    ensure!(
        paths.len() <= MAX_FILES,
        "{} has over {MAX_FILES} files, too many for one program",
        text::path(folder)
    );
    paths.sort();
    Ok(paths)
}

/// Returns the source with a usual name, or else the only one that has a `main` or that no other imports.
fn find_main<'a>(paths: &'a [PathBuf], folder: &Path, language: &Language) -> Result<&'a PathBuf> {
    if let [only] = paths {
        return Ok(only);
    }
    let candidates = || paths.iter().filter(|path| language.has_extension_of(path));
    for name in MAIN_NAMES {
        let named = candidates().filter(|path| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name)));
        if let Some(main) = named.min_by_key(|path| path.components().count()) {
            return Ok(main);
        }
    }
    let syntax = language.syntax;
    let code = |path: &Path| source::read(path).unwrap_or_default();
    let is_entry_point = |path: &&PathBuf| {
        if syntax.needs_main() {
            return source::has_main(&code(path), syntax);
        }
        !candidates().any(|other| other != *path && source::imports(&code(other), syntax, path))
    };
    let entry_points: Vec<&PathBuf> = candidates().filter(is_entry_point).collect();
    match (entry_points.as_slice(), candidates().next()) {
        ([only], _) => Ok(only),
        // The linker will find it.
        (_, Some(first)) if syntax == Syntax::C => Ok(first),
        _ => bail!(
            "cannot tell which file of {} starts the program; call it {}",
            text::path(folder),
            language.file_name("main")
        ),
    }
}
