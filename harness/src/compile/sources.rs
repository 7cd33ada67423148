//! The files of one program: a source, a folder of them, a copy that the cache keeps, or a folder with its own scripts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, iter};

use anyhow::{Context, Result, bail, ensure};

use super::cache::{self, Compilation, Entry, Reception};
use super::{Build, Builder, Program, Unavailable, c, tools};
use crate::base::files::cannot;
use crate::base::{Notes, Size, files, text};
use crate::process::{self, Exit, Invocation, Runner};
use crate::settings::language::MAX_FILES;
use crate::settings::{Constants, Language};
use crate::source::{self, Syntax};

const MAIN_NAMES: [&str; 3] = ["__main__", "main", "solution"];
const LARGEST: Size = Size::mib(256);

pub struct Sources {
    /// The file or the folder, as the user wrote it.
    pub named: PathBuf,
    /// Absolute, as are the other paths.
    pub main: PathBuf,
    /// Others that the compiler must be given with it.
    pub companions: Vec<PathBuf>,
    pub include_flags: Vec<OsString>,
    /// What messages call the folder of `main`.
    pub shown_folder: PathBuf,
    /// Holds the files, if they are copies.
    pub staging: Option<Entry>,
}

impl Sources {
    /// A file or a folder, with its package's constants and headers.
    pub fn find(builder: &Builder, path: &Path, language: &Language) -> Result<Self> {
        let extras = &builder.settings.extras;
        let mut sources = if path.is_dir() {
            builder.watchlist.add_tree(path);
            Self::in_folder(path, language)?
        } else {
            Self::file(path)?
        };
        if let Some(constants) = extras.constants_for(path) {
            sources.fill_in(constants, builder)?;
        }
        for folder in &extras.include_folders {
            sources.search("-I", &files::absolute(folder)?);
        }
        Ok(sources)
    }

    /// A text, away from all other files. The same text gets the same place, and so the same build.
    pub fn alone(builder: &Builder, solution: &Path, code: &[u8], judge_folders: &[PathBuf]) -> Result<Self> {
        let name = PathBuf::from(solution.file_name().unwrap_or_default());
        let staging = stage(&Tree::from([(name.clone(), code.into())]), builder.notes)?;
        let mut sources = Self::file(solution)?;
        sources.main = staging.products().join(name);
        sources.staging = Some(staging);
        if source::read(solution)? != code {
            // Its lines are not those of the user's file.
            sources.shown_folder = PathBuf::new();
        }
        for folder in judge_folders {
            sources.search("-idirafter", folder);
        }
        Ok(sources)
    }

    /// The solution may include the headers beside it.
    pub fn add_grader(&mut self, grader: &Path) -> Result<()> {
        files::require_regular(grader)?;
        let grader = files::absolute(grader)?;
        self.search("-I", files::folder_of(&grader));
        if !self.all().contains(&grader) {
            self.companions.push(grader);
        }
        Ok(())
    }

    /// Where the compiler runs.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.main)
    }

    pub fn all(&self) -> Vec<PathBuf> {
        iter::once(&self.main).chain(&self.companions).cloned().collect()
    }

    /// The main source by its bare name, which keeps messages short.
    pub fn argument(&self) -> OsString {
        let name = self.main.file_name().unwrap_or_default();
        let is_plain = name.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphanumeric);
        // Any other could be taken for a flag.
        if is_plain {
            name.into()
        } else {
            Path::new(".").join(name).into()
        }
    }

    /// An error names the file as the user knows it.
    pub fn read_main(&self) -> Result<Vec<u8>> {
        if self.staging.is_some() {
            return source::read(&self.main);
        }
        source::read(&self.shown_folder.join(self.main.file_name().unwrap_or_default()))
    }

    fn file(path: &Path) -> Result<Self> {
        Ok(Self {
            named: path.into(),
            main: files::absolute(path)?,
            companions: Vec::new(),
            include_flags: Vec::new(),
            shown_folder: files::folder_of(path).into(),
            staging: None,
        })
    }

    fn in_folder(folder: &Path, language: &Language) -> Result<Self> {
        let is_compiled_along = |path: &Path| match language.syntax {
            Syntax::C => c::is_source(path),
            Syntax::Java => files::extension(path) == "java",
            _ => false,
        };
        let mut candidates = list(folder)?;
        candidates.retain(|path| language.has_extension_of(path) || is_compiled_along(path));
        let main = main_among(&candidates, folder, language)?.clone();
        let mut sources = Self {
            named: folder.into(),
            ..Self::file(&main)?
        };
        sources.search("-I", &files::absolute(folder)?);
        for path in candidates
            .iter()
            .filter(|path| **path != main && is_compiled_along(path))
        {
            sources.companions.push(files::absolute(path)?);
        }
        Ok(sources)
    }

    /// Moves to a copy of the files, if any of them names a constant.
    fn fill_in(&mut self, constants: &Constants, builder: &Builder) -> Result<()> {
        let named = files::absolute(&self.named)?;
        let filled = read_tree(&named, Some(constants))?;
        if filled == read_tree(&named, None)? {
            return Ok(());
        }
        let staging = stage(&filled, builder.notes)?;
        let root = if named.is_dir() {
            &named
        } else {
            files::folder_of(&named)
        };
        // What lies beside a lone file, or above a folder, is still found.
        let original_folder = self.folder().to_owned();
        self.include_flags.clear();
        self.search("-I", &staging.products());
        self.search("-I", &original_folder);
        for path in iter::once(&mut self.main).chain(&mut self.companions) {
            *path = staging.products().join(path.strip_prefix(root)?);
        }
        self.staging = Some(staging);
        Ok(())
    }

    fn search(&mut self, flag: &str, folder: &Path) {
        self.include_flags.extend([flag.into(), folder.into()]);
    }
}

/// The only source; else the one with a usual name; else the one with a `main`, or that no other imports.
fn main_among<'a>(sources: &'a [PathBuf], folder: &Path, language: &Language) -> Result<&'a PathBuf> {
    if let [only] = sources {
        return Ok(only);
    }
    let own = || sources.iter().filter(|path| language.has_extension_of(path));
    for name in MAIN_NAMES {
        let has_name = |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
        if let Some(main) = own().filter(has_name).min_by_key(|path| path.components().count()) {
            return Ok(main);
        }
    }
    let syntax = language.syntax;
    let code = |path: &Path| source::read(path).unwrap_or_default();
    let is_start = |path: &&PathBuf| {
        if syntax.needs_main() {
            return source::has_main(&code(path), syntax);
        }
        !own().any(|other| other != *path && source::imports(&code(other), syntax, path))
    };
    let starts: Vec<&PathBuf> = own().filter(is_start).collect();
    match (starts.as_slice(), own().next()) {
        ([only], _) => Ok(only),
        // The linker finds it.
        (_, Some(first)) if syntax == Syntax::C => Ok(first),
        _ => bail!(
            "cannot tell which file of {} starts the program; call it main.{}",
            text::path(folder),
            text::escape(files::extension(&sources[0]))
        ),
    }
}

/// The contents of files, by their relative paths.
pub type Tree = BTreeMap<PathBuf, Vec<u8>>;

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

/// A folder's files, or one file.
fn read_tree(path: &Path, constants: Option<&Constants>) -> Result<Tree> {
    let (root, paths) = if path.is_dir() {
        (path, list(path)?)
    } else {
        (files::folder_of(path), vec![path.into()])
    };
    let size: u64 = paths.iter().map(|path| files::size(path).0).sum();
    ensure!(size <= LARGEST.0, "{} is over the limit of {LARGEST}", text::path(path));
    let mut tree = Tree::new();
    for path in paths {
        let mut content = files::read(&path, LARGEST)?;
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

pub fn write_tree(tree: &Tree, folder: &Path) -> Result<()> {
    for (name, content) in tree {
        let path = folder.join(name);
        fs_err::create_dir_all(files::folder_of(&path))?;
        files::write(&path, content.as_slice())?;
    }
    Ok(())
}

/// The same files get the same entry.
pub fn stage(tree: &Tree, notes: &Notes) -> Result<Entry> {
    let key = cache::key(("sources", tree));
    if let Some(entry) = cache::find(key) {
        return Ok(entry);
    }
    let mut entry = cache::create(key, notes)?;
    write_tree(tree, &entry.products())?;
    entry.publish(Vec::new());
    Ok(entry)
}

/// Whether a folder builds and runs itself, as in Kattis's packages.
pub fn is_scripted(folder: &Path) -> bool {
    folder.join("build").is_file() || folder.join("run").is_file()
}

/// The scripts run in a copy, so that nothing is written into the folder.
pub fn build_by_script(builder: &Builder, folder: &Path) -> Result<Build> {
    builder.watchlist.add_tree(folder);
    let tree = read_tree(folder, builder.settings.extras.constants_for(folder))?;
    let key = cache::key(("scripts", &tree));
    let mut build = Build::default();
    let entry = if let Some(entry) = builder.find(key) {
        build.is_cached = true;
        entry
    } else {
        let started = Instant::now();
        let mut entry = cache::create(key, builder.notes)?;
        write_tree(&tree, &entry.products())?;
        entry.compilation = run_build_script(folder, &entry.products(), builder.runner)?;
        if !entry.compilation.is_accepted() {
            build.log = entry.compilation.log.clone();
            return Ok(build);
        }
        entry.publish(Vec::new());
        build.time = Some(started.elapsed());
        entry
    };
    build.log = entry.compilation.log.clone();
    let program = builder.ready_made(folder, launch(&entry.products().join("run"))?);
    build.program = Some(Program {
        _entries: vec![entry],
        ..program
    });
    Ok(build)
}

fn run_build_script(original: &Path, copy: &Path, runner: &Runner) -> Result<Compilation> {
    // Programs stay executable. What is read-only in the original may be overwritten in the copy.
    for path in files::walk(original, &[]).filter(|path| process::is_executable(path)) {
        let target = copy.join(path.strip_prefix(original)?);
        fs_err::set_permissions(&target, fs::metadata(&path)?.permissions())?;
    }
    let mut exit = Exit::Status(0);
    let mut log = String::new();
    if copy.join("build").is_file() {
        (exit, log) = tools::call(&launch(&copy.join("build"))?, copy, runner)?;
    }
    Ok(if exit != Exit::Status(0) {
        Compilation::new(Reception::Rejected, format!("{log}its `build` script failed: {exit}\n"))
    } else if !copy.join("run").is_file() {
        Compilation::new(
            Reception::Rejected,
            format!("{log}its `build` script made no file called `run`\n"),
        )
    } else {
        Compilation::new(Reception::Accepted, log)
    })
}

/// A zip loses the right to execute, so a script is handed to the interpreter that its first line names.
fn launch(file: &Path) -> Result<Invocation> {
    let content = fs_err::read(file)?;
    let first_line = content.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let interpreter = match first_line.strip_prefix(b"#!") {
        Some(interpreter) => String::from_utf8_lossy(interpreter),
        None if content.contains(&0) => "".into(),
        None => "sh".into(),
    };
    let mut words = interpreter.split_whitespace();
    let Some(program) = words.next() else {
        return Ok(Invocation::of(file));
    };
    let found = which::which(program).or_else(|_| which::which(files::name(program.as_ref())));
    let found = found.map_err(|_| {
        Unavailable(format!(
            "{} was not found, and a script needs it",
            text::quoted(program)
        ))
    })?;
    Ok(Invocation::of(files::absolute(&found)?)
        .with_args(words)
        .with_args([file]))
}
