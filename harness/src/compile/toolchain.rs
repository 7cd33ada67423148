//! The judge's own GCC or Python: where `harness setup` keeps it, and whether a build takes it.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::tools;
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::process::{Exit, Invocation, Runner, Scratch};
use crate::settings::{Compiler, Language, Version};

/// Holds the version. It is written last, so an installation without it does not count.
const SEAL: &str = "harness-version";
/// Where a package has its programs, on Unix and on Windows.
const PROGRAM_FOLDERS: [&str; 3] = ["bin", "Library/bin", ""];

/// The kinds of toolchain that can be installed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brand {
    /// With the name of its driver for the language.
    Gcc(&'static str),
    Python,
}

impl Brand {
    fn of(language: &Language) -> Option<Self> {
        match language.name.as_str() {
            "c" => Some(Self::Gcc("gcc")),
            "cpp" => Some(Self::Gcc("g++")),
            "python" => Some(Self::Python),
            _ => None,
        }
    }

    /// What distributions call it, with as much of the version as decides what it takes.
    fn name_on_path(self, version: Version) -> String {
        match self {
            Self::Gcc(driver) => format!("{driver}-{}", version.major),
            Self::Python => format!("python{version}"),
        }
    }

    /// A GCC has its target before its name, as in `x86_64-conda-linux-gnu-g++`.
    fn is_its(self, program: &Path) -> bool {
        let name = files::name(program).trim_end_matches(".exe");
        match self {
            Self::Gcc(driver) => name.strip_suffix(driver).is_some_and(|target| target.ends_with('-')),
            Self::Python => name == "python",
        }
    }
}

/// A compiler or an interpreter of the judge's version.
pub struct Toolchain {
    pub program: PathBuf,
    /// If not, it is on PATH.
    pub is_from_setup: bool,
    brand: Brand,
    version: Version,
}

impl Toolchain {
    pub fn exists_for(language: &Language) -> bool {
        Brand::of(language).is_some()
    }

    /// If not, it is for another system, and can only say whether a source compiles.
    pub fn runs_here(&self) -> bool {
        let target = files::name(&self.program);
        !self.is_from_setup || self.brand == Brand::Python || (target.starts_with(ARCH) && target.contains(OS))
    }

    /// Such as `GCC 13.3`.
    pub fn title(&self) -> String {
        let name = match self.brand {
            Brand::Gcc(_) if files::name(&self.program).contains("mingw") => "MinGW GCC",
            Brand::Gcc(_) => "GCC",
            Brand::Python => "Python",
        };
        format!("{name} {}", self.version)
    }

    /// The one that builds: what `setup` installed, else that version on PATH. A command of the user's beats both.
    pub fn for_building(
        theirs: &Compiler,
        language: &Language,
        folder: &Path,
        runner: &Runner,
    ) -> Result<Option<Self>> {
        if language.has_own_command {
            return Ok(None);
        }
        match Self::installed(theirs, language) {
            Some(installed) if installed.runs_here() => Ok(Some(installed)),
            _ => Self::on_path(theirs, language, folder, runner),
        }
    }

    /// One for another system, which is only asked whether the pasted text compiles.
    pub fn foreign(theirs: &Compiler, language: &Language) -> Option<Self> {
        Self::installed(theirs, language).filter(|installed| !installed.runs_here())
    }

    fn installed(theirs: &Compiler, language: &Language) -> Option<Self> {
        Installation::of(theirs, language).ok()??.toolchain()
    }

    fn on_path(theirs: &Compiler, language: &Language, folder: &Path, runner: &Runner) -> Result<Option<Self>> {
        let (Some(brand), Some(wanted)) = (Brand::of(language), theirs.version) else {
            return Ok(None);
        };
        let name = brand.name_on_path(wanted);
        let Ok(found) = which::which(&name) else {
            return Ok(None);
        };
        let Ok(Some(program)) = tools::behind_wrappers(files::absolute(&found)?, language, folder, runner) else {
            return Ok(None);
        };
        let version = version_of(&program, folder, runner).ok();
        let version = version.filter(|version| brand.name_on_path(*version) == name);
        Ok(version.map(|version| Self {
            program,
            is_from_setup: false,
            brand,
            version,
        }))
    }
}

/// The place of a profile's `package` on this machine, whether or not it is there yet.
pub struct Installation<'a> {
    pub folder: PathBuf,
    pub package: &'a [String],
    pub language: &'a Language,
    brand: Brand,
}

impl<'a> Installation<'a> {
    /// None if there is nothing to install.
    pub fn of(theirs: &'a Compiler, language: &'a Language) -> Result<Option<Self>> {
        let Some(brand) = Brand::of(language).filter(|_| !theirs.package.is_empty()) else {
            return Ok(None);
        };
        let data = files::app_folder("HARNESS_DATA_DIR", dirs::data_local_dir)
            .context("there is no home folder; set HARNESS_DATA_DIR")?;
        // Compilers' flags and linkers' paths would take a `=` for their own.
        let name = theirs.package.join("+").replace('=', "-");
        Ok(Some(Self {
            folder: files::absolute(&data)?.join("toolchains").join(name),
            package: &theirs.package,
            language,
            brand,
        }))
    }

    /// None unless it is complete.
    pub fn toolchain(&self) -> Option<Toolchain> {
        Some(Toolchain {
            version: fs::read_to_string(self.folder.join(SEAL)).ok()?.parse().ok()?,
            program: self.program()?,
            is_from_setup: true,
            brand: self.brand,
        })
    }

    /// Tries what an installer has left, and offers it to builds if it works.
    pub fn seal(&self, runner: &Runner) -> Result<Toolchain> {
        // Micromamba takes back its work on Ctrl-C, and then reports success.
        let program = self
            .program()
            .context("the installer was stopped, or the package holds no compiler for this language")?;
        let scratch = Scratch::new()?;
        let version = version_of(&program, scratch.path(), runner)?;
        if let (Brand::Gcc(_), Some(probe)) = (self.brand, &self.language.probe) {
            files::write(&scratch.join("probe.c"), probe.as_bytes())?;
            let (exit, log) = tools::call(&Invocation::of(&program).with_args(["probe.c"]), scratch.path(), runner)?;
            ensure!(
                exit == Exit::Status(0),
                "it cannot build an empty program; if its path has a space, set HARNESS_DATA_DIR to one without\n{}",
                text::excerpt(log)
            );
        }
        files::write(&self.folder.join(SEAL), version.to_string().as_bytes())?;
        self.toolchain().with_context(cannot("read", &self.folder))
    }

    fn program(&self) -> Option<PathBuf> {
        let mut programs = PROGRAM_FOLDERS
            .iter()
            .flat_map(|name| files::list(&self.folder.join(name)));
        programs.find(|program| self.brand.is_its(program))
    }
}

fn version_of(program: &Path, folder: &Path, runner: &Runner) -> Result<Version> {
    let (exit, answer) = tools::call(&Invocation::of(program).with_args(["--version"]), folder, runner)?;
    let version = tools::version_in(&answer).filter(|_| exit == Exit::Status(0));
    version.with_context(|| format!("{} does not run here\n{}", text::path(program), text::excerpt(answer)))
}
