//! The judge's own GCC or Python: where `harness setup` keeps it, and whether a build uses it.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::environment::Environment;
use super::run;
use super::tool::{self, Tool};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::process::{Exit, Invocation, Runner, Scratch};
use crate::settings::{Compiler, Language, Version};

/// This file holds the version. It is written last, so an installation without it is incomplete.
const MARKER: &str = "harness-version";
/// Where a package has its programs, on Unix and on Windows.
const PROGRAM_FOLDERS: [&str; 3] = ["bin", "Library/bin", ""];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// GCC, with the name of its driver for the language.
    Gcc(&'static str),
    Python,
}

impl Kind {
    fn of(language: &Language) -> Option<Self> {
        match language.name.as_str() {
            "c" => Some(Self::Gcc("gcc")),
            "cpp" => Some(Self::Gcc("g++")),
            "python" => Some(Self::Python),
            _ => None,
        }
    }

    /// The name that distributions give to this version.
    fn versioned_name(self, version: Version) -> String {
        match self {
            Self::Gcc(driver) => format!("{driver}-{}", version.major),
            Self::Python => format!("python{version}"),
        }
    }

    /// In a package, GCC has its target before its name, as in `x86_64-conda-linux-gnu-g++`.
    fn is_main_program(self, program: &Path) -> bool {
        let name = files::name(program).trim_end_matches(".exe");
        match self {
            Self::Gcc(driver) => name.ends_with(&format!("-{driver}")),
            Self::Python => name == "python",
        }
    }
}

/// A compiler or an interpreter of the judge's version.
pub struct Toolchain {
    pub program: PathBuf,
    /// If not, it was found on PATH.
    pub is_from_setup: bool,
    kind: Kind,
    version: Version,
}

impl Toolchain {
    pub fn exists_for(language: &Language) -> bool {
        Kind::of(language).is_some()
    }

    /// Returns the one that `setup` installed, or else the one on PATH. A command of the user's wins over both.
    pub(super) fn native(
        profile: &Compiler,
        language: &Language,
        folder: &Path,
        env: &Environment,
    ) -> Result<Option<Self>> {
        if language.has_own_command {
            return Ok(None);
        }
        if let Some(installed) = Self::installed(profile, language)
            .into_iter()
            .find(|it| !it.is_cross_compiler())
        {
            return Ok(Some(installed));
        }
        let (Some(kind), Some(wanted)) = (Kind::of(language), profile.version) else {
            return Ok(None);
        };
        let name = kind.versioned_name(wanted);
        let Some(tool) = Tool::on_path(&name, language, folder, env)? else {
            return Ok(None);
        };
        let version = tool.version(env)?.filter(|it| kind.versioned_name(*it) == name);
        Ok(version.map(|version| Self {
            program: tool.path,
            is_from_setup: false,
            kind,
            version,
        }))
    }

    /// Returns the installed one if its programs do not run here. It is only asked whether the pasted text compiles.
    pub fn cross_compiler(profile: &Compiler, language: &Language) -> Option<Self> {
        Self::installed(profile, language)
            .into_iter()
            .find(Self::is_cross_compiler)
    }

    pub fn is_cross_compiler(&self) -> bool {
        let target = files::name(&self.program);
        self.is_from_setup && self.kind != Kind::Python && !(target.starts_with(ARCH) && target.contains(OS))
    }

    /// Such as `GCC 13.3`.
    pub fn title(&self) -> String {
        let name = match self.kind {
            Kind::Gcc(_) if files::name(&self.program).contains("mingw") => "MinGW GCC",
            Kind::Gcc(_) => "GCC",
            Kind::Python => "Python",
        };
        format!("{name} {}", self.version)
    }

    fn installed(profile: &Compiler, language: &Language) -> Vec<Self> {
        let installations = Installation::all_of(profile, language).unwrap_or_default();
        installations.iter().filter_map(Installation::toolchain).collect()
    }
}

/// The place of a profile's `package` on this machine, whether or not it is installed yet.
pub struct Installation<'a> {
    pub folder: PathBuf,
    pub package: &'a [String],
    pub language: &'a Language,
    kind: Kind,
}

impl<'a> Installation<'a> {
    /// Returns none if there is nothing to install.
    pub fn all_of(profile: &'a Compiler, language: &'a Language) -> Result<Vec<Self>> {
        let mut installations = Vec::new();
        for package in [&profile.package, &profile.cross_package] {
            let Some(kind) = Kind::of(language).filter(|_| !package.is_empty()) else {
                continue;
            };
            let data = files::app_folder("HARNESS_DATA_DIR", dirs::data_local_dir)
                .context("there is no home folder; set HARNESS_DATA_DIR")?;
            // Compilers and linkers give a `=` in a path a meaning of their own.
            let name = package.join("+").replace('=', "-");
            installations.push(Self {
                folder: files::absolute(&data)?.join("toolchains").join(name),
                package,
                language,
                kind,
            });
        }
        Ok(installations)
    }

    /// Returns None unless the installation is complete.
    pub fn toolchain(&self) -> Option<Toolchain> {
        Some(Toolchain {
            version: fs::read_to_string(self.folder.join(MARKER)).ok()?.parse().ok()?,
            program: self.program()?,
            is_from_setup: true,
            kind: self.kind,
        })
    }

    /// Tests what the installer left, and marks the installation as complete if it works.
    pub fn finish(&self, runner: &Runner) -> Result<Toolchain> {
        // On Ctrl-C, Micromamba undoes its work and then reports success.
        let program = self
            .program()
            .context("the installer was stopped, or the package holds no compiler for this language")?;
        let scratch = Scratch::new()?;
        let call = |arg| run::for_log(&Invocation::of(&program).with_args([arg]), scratch.path(), runner);
        let (exit, answer) = call("--version")?;
        let version = tool::parse_version(&answer)
            .filter(|_| exit == Exit::Status(0))
            .with_context(|| format!("{} does not run here\n{}", text::path(&program), text::excerpt(answer)))?;
        if let (Kind::Gcc(_), Some(probe)) = (self.kind, &self.language.probe) {
            files::write(&scratch.join("probe.c"), probe.as_bytes())?;
            let (exit, log) = call("probe.c")?;
            ensure!(
                exit == Exit::Status(0),
                "it cannot build an empty program; if its path has a space, set HARNESS_DATA_DIR to one without\n{}",
                text::excerpt(log)
            );
        }
        files::write(&self.folder.join(MARKER), version.to_string().as_bytes())?;
        self.toolchain().with_context(cannot("read", &self.folder))
    }

    fn program(&self) -> Option<PathBuf> {
        let mut programs = PROGRAM_FOLDERS
            .iter()
            .flat_map(|name| files::list(&self.folder.join(name)));
        programs.find(|program| self.kind.is_main_program(program))
    }
}
