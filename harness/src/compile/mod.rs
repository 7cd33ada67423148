//! Turns a source into a program to run, from the cache when it can.
//!
//! `Builder::build` is the whole pipeline. It settles a `Job`, looks for that in the `cache`, and otherwise has the
//! job's compiler make it: by `c`, `rust`, `java`, or just the language's `build` command. That compiler is the judge's
//! own `toolchain` where there is one. Any other is held to the judge's `rules`.

mod c;
mod cache;
mod calls;
mod depfile;
mod inputs;
mod java;
mod job;
mod matching;
mod mismatch;
mod rules;
mod rust;
mod sources;
mod submission;
mod toolchain;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

pub use self::c::{precompile_in_background, precompile_now, serve_as_precompiler};
use self::cache::Entry;
use self::job::Job;
use self::sources::Sources;
pub use self::submission::Submission;
pub use self::toolchain::{Installation, Toolchain};
pub use self::tools::Unavailable;
use crate::base::{Notes, files, text};
use crate::process::{self, Invocation, Runner, Stamp, Watchlist};
use crate::settings::{Language, Limits, Settings};
use crate::source::Syntax;
use crate::source::c::Headers;
use crate::source::rust::{Dependencies, Library};

/// What a program is built for, which decides how much of the judge and of the user's machine it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Judged: built as the judge would, and with the user's `local-flags`.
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
    fn is_judged(self) -> bool {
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

impl Options {
    pub fn plain(purpose: Purpose, limits: Limits) -> Self {
        let debug = false;
        Self { purpose, limits, debug }
    }
}

pub struct Builder<'a> {
    pub settings: &'a Settings,
    pub runner: &'a Runner,
    pub notes: &'a Notes,
    /// Learns of every file that a build reads.
    pub watchlist: Arc<Watchlist>,
    /// Whether to build even what the cache has.
    pub force_rebuild: bool,
    /// Tells the user of a wait that is longer than a build.
    pub print_status: fn(&str),
}

#[derive(Default)]
pub struct Build {
    /// None if the compiler, or the judge, refused the source.
    pub program: Option<Program>,
    pub log: String,
    pub is_cached: bool,
    /// How long the compiler took, if one ran and the program is ready.
    pub time: Option<Duration>,
    /// The files that the compiler says it read, beside the source.
    pub read: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Program {
    pub source: PathBuf,
    pub invocation: Invocation,
    /// Texts on stderr by which its runtime says that it crashed, or ran out of memory.
    pub crash_marks: Vec<String>,
    pub out_of_memory_marks: Vec<String>,
    /// Where it was compiled, if that was from the user's own files. The paths in its crashes start there.
    pub source_folder: Option<PathBuf>,
    /// Why it may act otherwise than its author expects. That is said if it fails.
    pub caveat: Option<String>,
    /// For one that runs from its source: that file as it was.
    script: Option<(PathBuf, Option<Stamp>)>,
    /// Keep its files from being swept away.
    _entries: Vec<Entry>,
}

impl Program {
    /// Fails if cases may have met different versions of it.
    pub fn require_unchanged(&self) -> Result<()> {
        if let Some((path, stamp)) = &self.script
            && Stamp::of(path) != *stamp
        {
            bail!(
                "{} was saved while it was being judged; run again",
                text::path(&self.source)
            );
        }
        Ok(())
    }
}

impl Builder<'_> {
    /// `path` is a source, an executable, or a folder that holds a program. An error means that it could not be put
    /// to a compiler, never that it is wrong.
    pub fn build(&self, path: &Path, options: Options) -> Result<Build> {
        self.watchlist.add(path);
        if sources::is_scripted(path) {
            return sources::build_by_script(self, path);
        }
        let Some(language) = self.language_of(path)? else {
            let program = self.ready_made(path, self.executable(path)?);
            return Ok(Build {
                program: Some(program),
                ..Build::default()
            });
        };
        self.build_job(self.job(path, language, options)?)
    }

    /// Builds the text that `solution` was made into, away from the user's files. `judge_folders` is where this
    /// machine has the judge's own headers.
    pub fn build_alone(
        &self,
        solution: &Path,
        code: &[u8],
        judge_folders: &[PathBuf],
        options: Options,
    ) -> Result<Build> {
        let language = self.source_language(solution)?;
        let new_job = || {
            Job::new(
                self,
                language,
                Sources::alone(self, solution, code, judge_folders)?,
                options,
            )
        };
        let mut job = new_job()?;
        if let Some(foreign) = job.foreign_compiler() {
            let checked = self.build_job(new_job()?.into_check_by(foreign)?)?;
            if checked.program.is_none() {
                return Ok(checked);
            }
            job.is_approved = true;
        }
        self.build_job(job)
    }

    /// The judge's own compiler or interpreter, if that has the last word on whether this solution builds.
    pub fn toolchain_of_judge(&self, solution: &Path, purpose: Purpose) -> Result<Option<Toolchain>> {
        let Some(language) = self.settings.languages.of_program(solution) else {
            return Ok(None);
        };
        let Some(theirs) = self
            .settings
            .judge
            .as_ref()
            .and_then(|it| it.languages.get(&language.name))
        else {
            return Ok(None);
        };
        match Toolchain::foreign(theirs, language) {
            Some(foreign) if purpose == Purpose::Submission => Ok(Some(foreign)),
            _ => Toolchain::for_building(
                theirs,
                language,
                &files::absolute(files::folder_of(solution))?,
                self.runner,
            ),
        }
    }

    fn build_job(&self, mut job: Job) -> Result<Build> {
        job.warn_of_mismatch()?;
        if job.language.syntax == Syntax::Rust
            && let Some(log) = rust::link_crates(&mut job)?
        {
            return Ok(Build {
                log,
                ..Build::default()
            });
        }
        let command_for_key = job.command()?;
        let known = job.known_inputs(&command_for_key);
        let key = job.key(&command_for_key, &known);
        if let Some(entry) = self.find(key) {
            return Ok(Build {
                is_cached: true,
                ..job.finish(entry)
            });
        }

        let started = Instant::now();
        let mut entry = cache::create(key, self.notes)?;
        entry.compilation = job.compile(&entry)?;
        let is_accepted = entry.compilation.is_accepted();
        if is_accepted && job.knows_all_inputs(&entry.compilation) {
            entry.publish(known);
        }
        Ok(Build {
            time: is_accepted.then(|| started.elapsed()),
            ..job.finish(entry)
        })
    }

    /// The commands that would build and run it.
    pub fn commands(&self, path: &Path, options: Options) -> Result<(Option<Invocation>, Invocation)> {
        if sources::is_scripted(path) {
            let script = |name: &str| Invocation::of(Path::new(job::NO_FOLDER_YET).join(name));
            return Ok((path.join("build").is_file().then(|| script("build")), script("run")));
        }
        let Some(language) = self.language_of(path)? else {
            return Ok((None, self.executable(path)?));
        };
        let mut job = self.job(path, language, options)?;
        job.tells_of_machine = true;
        let build = if language.build.is_empty() {
            None
        } else {
            Some(job.command()?)
        };
        Ok((build, job.run_command()))
    }

    /// What the compiler says of the headers of a C or C++ solution.
    pub fn headers(&self, solution: &Path) -> Result<Headers> {
        c::headers(self.job_on_this_machine(solution)?)
    }

    /// The same for the build of the submitted text, which has no `local-flags`.
    fn submission_headers(&self, solution: &Path) -> Result<Headers> {
        let options = Options::plain(Purpose::Submission, self.settings.limits());
        c::headers(self.job(solution, self.source_language(solution)?, options)?)
    }

    /// What Cargo says of the crates that a Rust solution names, and of the user's libraries among them.
    pub fn libraries(&self, solution: &Path) -> Result<(Dependencies, Vec<Library>)> {
        rust::libraries(&self.job_on_this_machine(solution)?)
    }

    pub fn source_language(&self, path: &Path) -> Result<&Language> {
        files::require_regular(path)?;
        let language = self.settings.languages.of(path);
        language.with_context(|| format!("{} is not source code in a known language", text::path(path)))
    }

    fn job<'a>(&'a self, path: &Path, language: &'a Language, options: Options) -> Result<Job<'a>> {
        Job::new(self, language, Sources::find(self, path, language)?, options)
    }

    fn job_on_this_machine(&self, solution: &Path) -> Result<Job<'_>> {
        let options = Options::plain(Purpose::Solution, self.settings.limits());
        let mut job = self.job(solution, self.source_language(solution)?, options)?;
        job.is_local = false;
        Ok(job)
    }

    fn find(&self, key: u128) -> Option<Entry> {
        if self.force_rebuild { None } else { cache::find(key) }
    }

    /// None for a file that may be an executable.
    fn language_of(&self, path: &Path) -> Result<Option<&Language>> {
        let languages = &self.settings.languages;
        let language = languages.of_program(path);
        if !path.is_dir() {
            files::require_regular(path)?;
        } else if language.is_none() {
            bail!(
                "{} is a folder with no `run` script, and no source in a known language ({})",
                text::path(path),
                languages.names()
            );
        }
        Ok(language)
    }

    fn executable(&self, path: &Path) -> Result<Invocation> {
        ensure!(
            process::is_executable(path),
            "{} is neither executable nor in a known language ({})\n\
             add its language to problem.toml as [languages.NAME]",
            text::path(path),
            self.settings.languages.names()
        );
        Ok(Invocation::of(files::absolute(path)?))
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
