//! Turns a source into a program to run, from the cache when it can.

mod cache;
mod compilation;
mod crates;
mod depfile;
mod entry;
mod identity;
mod imitation;
mod inputs;
mod listing;
mod paths;
mod plan;
mod precompiled;
mod probes;
mod program;
mod recipe;
mod rules;
mod scripted;
mod sources;
mod toolchain;
mod tools;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use compilation::Compilation;
use plan::Plan;
pub use program::{Build, Made, Program};
use recipe::Recipe;
use sources::Sources;
use toolchain::Toolchain;
pub use tools::MissingToolchain;

use crate::base::{Notes, files, text};
use crate::language::{
    Language, {self},
};
use crate::package::Package;
use crate::process::{
    Invocation, Runner, Watchlist, {self},
};
use crate::settings::{Limits, Settings};
use crate::source::IncludePath;

/// What a program is built for, which decides how much of the judge and of the user's machine it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// On trial: built as the judge would, and with the user's `local-flags`.
    Solution,
    /// As a solution, and so that a debugger can follow it line by line.
    Debugger,
    /// The one file that will be pasted: built alone, as the judge would, and no otherwise.
    Submission,
    /// A trusted solution: it gets what the judge offers, but none of its refusals.
    Reference,
    /// A checker, interactor, generator or validator, which never meets the judge.
    Tool,
}

impl Purpose {
    fn is_on_trial(self) -> bool {
        matches!(self, Self::Solution | Self::Debugger | Self::Submission)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub purpose: Purpose,
    /// A virtual machine has to be told the limits.
    pub limits: Limits,
    pub debug: bool,
}

/// How a source would be built and run.
pub struct Commands {
    pub build: Option<Invocation>,
    pub run: Invocation,
}

pub struct Builder<'a> {
    pub settings: &'a Settings,
    /// It may supply headers and constants.
    pub package: Option<&'a Package>,
    /// Where this machine has the judge's own headers, for a submission, which has left its folder and `local-flags`.
    pub judge_folders: Vec<PathBuf>,
    pub runner: &'a Runner,
    pub notes: &'a Notes,
    /// Learns of every file that a build reads.
    pub watchlist: Arc<Watchlist>,
    /// Whether to build even what the cache has.
    pub rebuilds: bool,
    /// Tells the user of a wait that is longer than a build, while it lasts.
    pub tell: fn(&str),
}

impl Builder<'_> {
    /// `path` is a source, an executable, or a folder that holds a program.
    /// An error means that it could not be put to a compiler, never that it is wrong.
    pub fn build(&self, path: &Path, options: Options) -> Result<Build> {
        self.watchlist.add(&files::absolute(path)?);
        if scripted::is_scripted(path) {
            return scripted::build(self, path);
        }
        let Some(language) = self.language_of(path)? else {
            return Ok(Build::Ready {
                program: self.executable(path)?,
                log: String::new(),
                made: Made::Elsewhere,
            });
        };
        self.warn_of_mismatch(language, options);

        let sources = if options.purpose == Purpose::Submission {
            let in_place = Plan::new(self, language, Sources::file(path)?, options)?;
            if let Some(build) = in_place.find_if_built_alone() {
                return Ok(build);
            }
            Sources::alone(self, path)?
        } else {
            Sources::find(self, path, language)?
        };
        let plan = Plan::new(self, language, sources, options)?;
        match plan.find() {
            Some(build) => Ok(build),
            None => plan.compile(),
        }
    }

    /// Builds nothing. The folder of the products is called `BUILD`.
    pub fn commands(&self, path: &Path, options: Options) -> Result<Commands> {
        if scripted::is_scripted(path) {
            return Ok(scripted::commands(path));
        }
        let Some(language) = self.language_of(path)? else {
            let run = self.executable(path)?.invocation;
            return Ok(Commands { build: None, run });
        };
        let mut recipe = Recipe::new(self, language, Sources::find(self, path, language)?, options)?;
        let toolchain = Toolchain::of(language);
        toolchain.prepare(&mut recipe);
        let products = Path::new("BUILD");
        let mut compilation = Compilation::new(self, &recipe, products, products, Vec::new());
        let build = recipe.has_build().then(|| toolchain.command(&mut compilation));
        Ok(Commands {
            build: build.transpose()?,
            run: toolchain.run_command(&recipe, products, &recipe.sources.main),
        })
    }

    /// Where the compiler looks for the headers of a C or C++ solution on this machine.
    pub fn include_path(&self, path: &Path) -> Result<IncludePath> {
        let language = self.language_of(path)?;
        let Some(language) = language.filter(|language| Toolchain::of(language) == Toolchain::C) else {
            return Ok(IncludePath::default());
        };
        let options = Options {
            purpose: Purpose::Solution,
            limits: self.settings.limits,
            debug: false,
        };
        let recipe = Recipe::new(self, language, Sources::find(self, path, language)?, options)?;
        toolchain::include_path(&recipe, self.runner)
    }

    /// None for a file that may be an executable.
    fn language_of(&self, path: &Path) -> Result<Option<&Language>> {
        let languages = &self.settings.languages;
        if !path.is_dir() {
            files::require_regular(path)?;
            return Ok(languages.of(path));
        }
        match languages.of_folder(path) {
            Some(language) => Ok(Some(language)),
            None => bail!(
                "{} is a folder with no `run` script, and no source in a known language ({})",
                text::path(path),
                languages.names()
            ),
        }
    }

    fn warn_of_mismatch(&self, language: &Language, options: Options) {
        if options.debug && !language.can_debug() {
            let name = text::escape(&language.name);
            self.notes.warn(format!(
                "--debug adds no checks: [languages.{name}] needs `debug-flags`, and {{flags}} in a command"
            ));
        }
        if let Some(profile) = &self.settings.profile
            && options.purpose == Purpose::Solution
            && !profile.takes(&language.name)
        {
            self.notes.advise(format!(
                "{} has no {}; it takes {}",
                profile.title,
                language::title(&language.name),
                profile.language_list()
            ));
        }
    }

    fn executable(&self, path: &Path) -> Result<Program> {
        if !process::is_executable(path) {
            bail!(
                "{} is neither executable nor in a known language ({})\nadd its language to problem.toml as [languages.NAME]",
                text::path(path),
                self.settings.languages.names()
            );
        }
        Ok(self.ready_made(path, tools::starting(files::absolute(path)?)))
    }

    /// An executable may be a script in any language.
    fn ready_made(&self, source: &Path, invocation: Invocation) -> Program {
        Program {
            source: source.into(),
            invocation,
            crash_marks: self.settings.languages.crash_marks(),
            ..Program::default()
        }
    }
}
